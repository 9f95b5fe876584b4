"""The lower and upper probability of an event.

Take one ordering of each sample. The event holds *possibly* if it does for some positions of the
future values within their intervals, and *surely* if it does for all. The upper and the lower
probability are the proportions of such combinations of orderings. An event holds surely just when
its complement does not hold possibly (conjugacy), so only upper probabilities are worked out.

X < Y and Y < Z may each be possible although both together are not. So comparisons are put in
disjunctive normal form, and each conjunction is replaced by its transitive closure, which holds
X < Z too. If none then says that a value lies below itself, they can all hold as soon as each one
can: put every value as low as its interval and the values before it allow.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

from npi_exact import limits
from npi_exact.core import integers, orderings
from npi_exact.core.bounds import Bounds
from npi_exact.errors import InputError, short_repr
from npi_exact.events import counting, inequalities, statements
from npi_exact.events.cases import SampleLayout
from npi_exact.events.elimination import TooMuchWork
from npi_exact.events.event import Event, NotAnEvent
from npi_exact.events.inequalities import Pending
from npi_exact.events.statements import CommonScale, Junction, Precedes, Rank, Statement
from npi_exact.progress import progress_bar, tracked


class _Conjunction(NamedTuple):
    """One way for a statement to hold: comparisons, closed, and statements about counts."""

    comparisons: frozenset[Precedes]
    counts: frozenset[Statement]


def _transitively_closed(statement: Statement) -> Statement:
    """Rewrite a statement as alternatives, each with all that its comparisons imply."""
    ranks = {mention for mention in statements.mentions(statement) if isinstance(mention, Rank)}
    # A sample's ranks are always in order. That is used for the closure, and left out after.
    in_order = (
        Precedes(lower, higher, strict=False)
        for sample in statements.samples_in(statement)
        for lower, higher in pairwise(sorted(rank for rank in ranks if rank.sample is sample))
    )
    known = _transitive_closure(frozenset(), in_order) or frozenset()
    ways = _conjunctions(statement, {_Conjunction(known, frozenset())})
    conjunctions = ([*(way.comparisons - known), *way.counts] for way in ways)
    return statements.joined(False, (statements.joined(True, parts) for parts in conjunctions))


def _conjunctions(statement: Statement, so_far: set[_Conjunction]) -> set[_Conjunction]:
    """The ways for the statement to hold together with one of those so far."""
    if not any(
        isinstance(condition, Precedes) for condition in statements.conditions_in(statement)
    ):
        return {_Conjunction(way.comparisons, way.counts | {statement}) for way in so_far}
    if not isinstance(statement, Junction):
        assert isinstance(statement, Precedes)
        extended = (
            (_transitive_closure(way.comparisons, [statement]), way.counts) for way in so_far
        )
        return {
            _Conjunction(closure, counts) for closure, counts in extended if closure is not None
        }
    if statement.needs_all:
        for part in statement.parts:
            so_far = _conjunctions(part, so_far)
        return so_far
    ways: set[_Conjunction] = set()
    for part in statement.parts:
        ways |= _conjunctions(part, so_far)
        rule = "an event and its complement may each order their order statistics in {} ways"
        limits.check_limit(len(ways), limits.EVENT_ALTERNATIVES, rule, "join fewer comparisons")
    return ways


def _transitive_closure(
    closure: frozenset[Precedes], more: Iterable[Precedes]
) -> frozenset[Precedes] | None:
    """A closed set with more comparisons, closed again. None if they contradict each other."""
    for new in more:
        # Nothing need be inferred through a number, as its place is fixed.
        before, after = [(new.first, False)], [(new.second, False)]
        if isinstance(new.first, Rank):
            before += [(old.first, old.strict) for old in closure if old.second == new.first]
        if isinstance(new.second, Rank):
            after += [(old.second, old.strict) for old in closure if old.first == new.second]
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
        closure |= implied
    return closure


def bounds(event: Event) -> Bounds:
    """The exact lower and upper probability of an event about future observations.

    Parameters
    ----------
    event : Event
        Comparisons of the order statistics and counts of `Future` samples.

    Returns
    -------
    Bounds
        The exact lower and upper probability.

    Raises
    ------
    InputError
        If the event is too large to count. The message gives its size and the limit.

    Notes
    -----
    Each sample's C(n + m, n) orderings are equally likely, by Equation (1), and samples are
    independent. Counting those in which an event must or may hold is how Coolen, Coolen-Maturi and
    Alqifari (2018) treat particular events. The general method is ours.

    An interval between observations is open, except at a tied value. Ties are looked for in a
    sample together with those whose order statistics the event compares with its own, directly or
    through others. With `levels`, an interval holds every grade from one end to the other.

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> from npi_exact.events import Future, bounds
    >>> X, Y = Future("X", [1, 4], m=2), Future("Y", [2, 3, 6], m=2)
    >>> bounds((X.order(1) < Y.order(1)) & (Y.order(2) < X.order(2)))
    Bounds(lower=1/60, upper=3/5)
    """
    if not isinstance(event, Event):
        raise NotAnEvent(f"bounds needs an event, such as X.order(1) > 2, not {short_repr(event)}")
    statement, samples = event._statement, statements.samples_in(event._statement)
    for name, count in Counter(sample.name for sample in samples).items():
        if count > 1:
            raise InputError(
                f"{count} different future samples are called {short_repr(name)}: use one `Future`"
                " throughout, or give independent samples names of their own"
            )
    mentioned = statements.mentions(statement)
    numbers = {mention.number for mention in mentioned if not isinstance(mention, Rank)}
    # On an ordinal scale every grade has a place, whether or not it was observed.
    numbers |= {
        Fraction(g)
        for sample in samples
        if sample._grades
        for g in range(len(sample._grades.levels))
    }
    scale = CommonScale(_pools(event), numbers)
    may_fail, may_hold = _upper(statements.negation(statement), scale), _upper(statement, scale)
    with progress_bar("Counting"):
        of_failing, of_holding = (job() for job in tracked([may_fail, may_hold]))
    return Bounds(integers.plain(1 - of_failing), integers.plain(of_holding))


def _pools(event: Event) -> list[list[statements.FutureSample]]:
    """The samples, with those that comparisons of order statistics link put together."""
    groups = _independent(list(event._comparisons))
    pools = [statements.samples_in(statements.joined(True, group)) for group in groups]
    compared = {sample for pool in pools for sample in pool}
    return pools + [
        [sample] for sample in statements.samples_in(event._statement) if sample not in compared
    ]


def _upper(statement: Statement, scale: CommonScale) -> Pending:
    """The upper probability, as a product wherever parts share no sample."""
    if not isinstance(statement, Junction) or len(groups := _independent(statement.parts)) == 1:
        return _upper_of_linked(statement, scale)
    jobs = [_upper(statements.joined(statement.needs_all, group), scale) for group in groups]
    one = integers.fast_fraction(1)
    if statement.needs_all:
        return lambda: math.prod((job() for job in tracked(jobs)), start=one)
    return lambda: 1 - math.prod((1 - job() for job in tracked(jobs)), start=one)


def _independent(parts: Sequence[Statement]) -> list[list[Statement]]:
    """The connected components of the parts, where those that share a sample are linked."""
    groups: dict[frozenset[statements.FutureSample], list[Statement]] = {}
    for part in parts:
        samples = frozenset(statements.samples_in(part))
        linked = [others for others in groups if others & samples]
        members = [member for others in linked for member in groups.pop(others)]
        groups[samples.union(*linked)] = [*members, part]
    return list(groups.values())


def _upper_of_linked(statement: Statement, scale: CommonScale) -> Pending:
    """The upper probability of a statement that does not fall into independent parts."""
    if isinstance(statement, Junction):
        spelt_out = {
            condition: statements.through_grades(condition)
            for condition in statements.conditions_in(statement)
        }
        if any(new is not old for old, new in spelt_out.items()):
            return _upper(statements.substituted(statement, spelt_out), scale)
    samples = statements.samples_in(statement)
    if isinstance(statement, statements.SumAtLeast) and len(samples) == 1:
        layout = SampleLayout(samples[0], [statement], scale)
        if len(layout.blocks) == 2:
            return partial(_equation_3, statement, layout)
    # Elimination is the quicker unless its numbers are long and its ranks far apart.
    # So it gets a small budget first, and its whole one only if the cases are too many to list.
    budget = limits.EVENT_ELIMINATION_BITS
    if pending := _by_elimination(statement, scale, budget // 40):
        return pending
    try:
        closed = _transitively_closed(_cheapest_form(statement, scale))
        if closed in (statements.ALWAYS, statements.NEVER):
            return _upper(closed, scale)
        return counting.Combinations(closed, scale).upper_probability
    except InputError:
        if pending := _by_elimination(statement, scale, budget):
            return pending
        raise


def _by_elimination(statement: Statement, scale: CommonScale, budget: int) -> Pending | None:
    """The upper probability by elimination, or None if that does not suit or fit the budget.

    The variables are the ranks' intervals, with n + 1 values each, or counts, with m + 1. If both
    suit, those with fewer values are tried first.
    """
    conditions = list(dict.fromkeys(statements.conditions_in(statement)))
    as_orders = {condition: statements.as_order(condition) for condition in conditions}

    def by_ranks() -> Pending:
        closed = _transitively_closed(statements.substituted(statement, as_orders))
        return inequalities.by_ranks(closed, scale, budget)

    ways: list[Callable[[], Pending]] = []
    if all(isinstance(order, Precedes) for order in as_orders.values()):
        ways.append(by_ranks)
    if all(map(inequalities.is_difference, conditions)):
        ways.append(partial(inequalities.by_counts, statement, scale, budget))
    samples = statements.samples_in(statement)
    for way in ways[::-1] if sum(sample.m - sample.n for sample in samples) <= 0 else ways:
        with suppress(TooMuchWork, InputError):  # The latter is for too many alternatives.
            return way()
    return None


def _equation_3(condition: statements.SumAtLeast, layout: SampleLayout) -> Fraction:
    """A sum of counts' upper probability, if it has two kinds of interval: Equation (3).

    The sum then reaches its target just when enough values fall in the better kind.
    """
    scores, sample = layout.scores[condition], layout.sample
    (low, _), (high, k) = sorted((scores[zone], count) for count, (zone,) in layout.blocks)
    # With i values in the better kind, the sum is low (m - i) + high i.
    required = math.ceil(Fraction(condition.least - low * sample.m, high - low))
    tail = orderings.Tail(sample.n, sample.m, required)
    return integers.fast_fraction(tail[k]) / tail.total


def _cheapest_form(statement: Statement, scale: CommonScale) -> Statement:
    """Say X(r) <= c of the rank or of the count, whichever gives that sample fewer placements."""
    as_counts = list(statements.conditions_in(statement))
    as_orders = list(map(statements.as_order, as_counts))
    by_rank = {
        sample
        for sample in statements.samples_in(statement)
        if SampleLayout(sample, as_orders, scale).size()
        < SampleLayout(sample, as_counts, scale).size()
    }
    chosen = (c for c in as_counts if by_rank.issuperset(statements.samples_in(c)))
    return statements.substituted(statement, {c: statements.as_order(c) for c in chosen})
