"""When can several comparisons of order statistics hold at once?

X < Y and Y < Z may each be possible although both together are not. But close a set of
comparisons under transitivity, so that it holds X < Z too. If none then says that a value lies
below itself, they can all hold as soon as each one can: put every value as low as its interval
and the values before it allow. So a closed set can be judged one pair at a time.
"""

from collections.abc import Iterable
from itertools import pairwise, product
from typing import NamedTuple

from npi_exact import limits
from npi_exact.events.statements import (
    Junction,
    Precedes,
    Rank,
    Statement,
    conditions_in,
    joined,
    mentions,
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
        limits.admit(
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
