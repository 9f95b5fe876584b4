"""The lower and upper probability of an event.

Take one ordering of each sample. The event holds *possibly* if it does for some positions of the
future values within their intervals, and *surely* if it does for all. The upper and the lower
probability are the shares of such combinations of orderings. An event holds surely just when its
complement does not hold possibly, so only upper probabilities are worked out.

When can several comparisons of order statistics hold at once?

X < Y and Y < Z may each be possible although both together are not. But close a set of
comparisons under transitivity, so that it holds X < Z too. If none then says that a value lies
below itself, they can all hold as soon as each one can: put every value as low as its interval
and the values before it allow. So a closed set can be judged one pair at a time.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.core.bounds import Bounds
from npi_exact.core.integers import fast_fraction, plain
from npi_exact.core.orderings import Tail
from npi_exact.errors import InputError, short_repr
from npi_exact.events.cases import SampleLayout
from npi_exact.events.counting import Combinations
from npi_exact.events.event import Event, NotAnEvent
from npi_exact.events.statements import (
    ALWAYS,
    NEVER,
    Below,
    CommonScale,
    GroupIntervals,
    Junction,
    Precedes,
    Rank,
    Reaches,
    Statement,
    as_order,
    conditions_in,
    joined,
    mentions,
    negation,
    rewritten,
    samples_in,
)


class _Way(NamedTuple):
    """One way for a statement to hold: comparisons, closed, and statements about counts."""

    comparisons: frozenset[Precedes]
    counts: frozenset[Statement]


def closed(statement: Statement) -> Statement:
    """The same statement, as alternatives whose comparisons are closed under transitivity."""
    ranks = {mention for mention in mentions(statement) if isinstance(mention, Rank)}
    in_order = (
        Precedes(lower, higher, strict=False)
        for sample in samples_in(statement)
        for lower, higher in pairwise(sorted(rank for rank in ranks if rank.sample is sample))
    )
    known = _with(frozenset(), in_order) or frozenset()
    ways = _ways(statement, {_Way(known, frozenset())})
    return joined(False, (joined(True, [*(way.comparisons - known), *way.counts]) for way in ways))


def _ways(statement: Statement, so_far: set[_Way]) -> set[_Way]:
    """The ways for the statement to hold together with one of those so far."""
    if not any(isinstance(condition, Precedes) for condition in conditions_in(statement)):
        return {_Way(way.comparisons, way.counts | {statement}) for way in so_far}
    if not isinstance(statement, Junction):
        assert isinstance(statement, Precedes)
        extended = ((_with(way.comparisons, [statement]), way.counts) for way in so_far)
        return {_Way(chain, counts) for chain, counts in extended if chain is not None}
    if statement.needs_all:
        for part in statement.parts:
            so_far = _ways(part, so_far)
        return so_far
    ways: set[_Way] = set()
    for part in statement.parts:
        ways |= _ways(part, so_far)
        limits.check_limit(
            len(ways),
            limits.EVENT_ALTERNATIVES,
            "an event and its complement may each order their order statistics in {} ways",
            "join fewer comparisons",
        )
    return ways


def _with(chain: frozenset[Precedes], more: Iterable[Precedes]) -> frozenset[Precedes] | None:
    """A closed set with more comparisons, closed again. None if they contradict each other."""
    for new in more:
        # Nothing need be inferred through a number, as its place is fixed.
        before, after = [(new.first, False)], [(new.second, False)]
        if isinstance(new.first, Rank):
            before += [(old.first, old.strict) for old in chain if old.second == new.first]
        if isinstance(new.second, Rank):
            after += [(old.second, old.strict) for old in chain if old.first == new.second]
        implied = set()
        for (first, strict_before), (second, strict_after) in product(before, after):
            strict = strict_before or new.strict or strict_after
            if first == second:
                if strict:
                    return None
            elif isinstance(first, Rank) or isinstance(second, Rank):
                implied.add(Precedes(first, second, strict))
            elif first > second:
                return None
        chain |= implied
    return chain


# Work that has been sized and admitted, but not yet done.
_Job: TypeAlias = Callable[[], Fraction]


def bounds(event: Event) -> Bounds:
    """The exact lower and upper probability of an event about future observations.

    Each sample's C(n + m, n) orderings are equally likely, by Equation (1), and samples are
    independent. Counting those in which an event must or may hold is how Coolen, Coolen-Maturi and
    Alqifari (2018), "Nonparametric predictive inference for future order statistics", Commun.
    Stat. Theory Methods 47, 2527-2548, treat particular events. The general method is ours.

    >>> from npi_exact.events import Future
    >>> X, Y = Future("X", [1, 4], m=2), Future("Y", [2, 3, 6], m=2)
    >>> bounds((X.order(1) < Y.order(1)) & (Y.order(2) < X.order(2)))
    Bounds(lower=1/60, upper=3/5)
    """
    if not isinstance(event, Event):
        raise NotAnEvent(f"bounds needs an event, such as X.order(1) > 2, not {short_repr(event)}")
    statement, samples = event.statement, samples_in(event.statement)
    for name, count in Counter(sample.name for sample in samples).items():
        if count > 1:
            raise InputError(
                f"{count} different future samples are called {short_repr(name)}: use one `Future`"
                " throughout, or give independent samples names of their own"
            )
    scale = CommonScale(
        samples, {each.number for each in mentions(statement) if isinstance(each, Below)}
    )
    may_fail, may_hold = _upper(negation(statement), scale), _upper(statement, scale)
    return Bounds(plain(1 - may_fail()), plain(may_hold()))


def _upper(statement: Statement, scale: CommonScale) -> _Job:
    """The upper probability, as a product wherever parts share no sample."""
    if not isinstance(statement, Junction):
        return _upper_of_linked(statement, scale)
    groups = _independent(statement.parts)
    if len(groups) == 1:
        return _upper_of_linked(statement, scale)
    jobs = [_upper(joined(statement.needs_all, group), scale) for group in groups]
    one = fast_fraction(1)
    if statement.needs_all:
        return lambda: math.prod((job() for job in jobs), start=one)
    return lambda: 1 - math.prod((1 - job() for job in jobs), start=one)


def _independent(parts: Sequence[Statement]) -> list[list[Statement]]:
    """The parts in as many groups as possible, no two of which share a sample."""
    groups: dict[frozenset[GroupIntervals], list[Statement]] = {}
    for part in parts:
        samples = frozenset(samples_in(part))
        linked = [others for others in groups if others & samples]
        members = [member for others in linked for member in groups.pop(others)]
        groups[samples.union(*linked)] = [*members, part]
    return list(groups.values())


def _upper_of_linked(statement: Statement, scale: CommonScale) -> _Job:
    """The upper probability of a statement that does not fall into independent parts."""
    if isinstance(statement, Reaches) and len(samples := samples_in(statement)) == 1:
        layout = SampleLayout(samples[0], [statement], scale)
        if len(layout.blocks) == 2:
            return partial(_equation_3, statement, layout)
    statement = closed(_cheapest_form(statement, scale))
    if statement in (ALWAYS, NEVER):
        return _upper(statement, scale)
    return Combinations(statement, scale).share


def _equation_3(condition: Reaches, layout: SampleLayout) -> Fraction:
    """With two kinds of interval, a sum of counts asks for enough values in the better kind."""
    worth, sample = layout.worth[condition], layout.sample
    (low, _), (high, k) = sorted((worth[zone], count) for count, (zone,) in layout.blocks)
    tail = Tail(
        sample.n, sample.m, math.ceil(Fraction(condition.least - low * sample.m, high - low))
    )
    return fast_fraction(tail[k]) / tail.total


def _cheapest_form(statement: Statement, scale: CommonScale) -> Statement:
    """Say X(r) <= c of the rank or of the count, whichever gives that sample fewer placements."""
    as_counts = list(conditions_in(statement))
    as_orders = list(map(as_order, as_counts))
    by_rank = {
        sample
        for sample in samples_in(statement)
        if SampleLayout(sample, as_orders, scale).size()
        < SampleLayout(sample, as_counts, scale).size()
    }
    return rewritten(statement, lambda c: as_order(c) if by_rank >= {*samples_in(c)} else c)
