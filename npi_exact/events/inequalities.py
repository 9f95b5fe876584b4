"""A statement as inequalities between two variables at a time, which elimination can count.

That is possible if it compares order statistics, or compares counts up to a number with each other
and with constants. A count between two numbers is such a comparison.

Once a conjunction is closed under what it implies, its comparisons can all hold as soon as each
one can. One can hold if it does with its left side at its least and its right side at its most:

1. By ranks, the variables are the intervals j and l that hold X(r) and Y(s). X(r) <= Y(s) can hold
   if first[j] <= last[l], in the places of `CommonScale`.
2. By counts, the variables are the numbers of future values in the first so many intervals. A
   count is at least that of the intervals wholly counted, `sure`, and at most that of those partly
   counted, `possible`. A + margin <= B can hold if sure(A) + margin <= possible(B).

Alternatives may overlap, so they are split into exclusive ones, whose numbers of orderings add.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import islice, pairwise, product
from typing import Any, TypeAlias

import numpy as np

from npi_exact import limits
from npi_exact.core.integers import fast_fraction
from npi_exact.core.orderings import count_orderings
from npi_exact.events import elimination, statements
from npi_exact.events.elimination import Inequality, Monotone, Path, TooMuchWork, fixed, value_at
from npi_exact.events.statements import CommonScale, CountBelow, Junction, Precedes, Rank, Statement

# Work that is known to be within the limits, but not yet done.
Pending: TypeAlias = Callable[[], Fraction]
# A count, or None for 0, plus a margin is at most another.
_DifferenceConstraint: TypeAlias = tuple[CountBelow | None, int, CountBelow | None]


def by_ranks(closed: Statement, scale: CommonScale, budget: int) -> Pending:
    """The upper probability of comparisons of order statistics that are transitively closed."""
    paths = {
        sample: Path(sample, sample.m + 1, sample.n) for sample in statements.samples_in(closed)
    }

    def side(end: Any, places: Any) -> Monotone:
        if isinstance(end, Rank):
            return Monotone((paths[end.sample], end.r), places[end.sample])
        return fixed(scale.place[end])

    def inequality(comparison: Precedes) -> Inequality:
        variable, lowest = side(comparison.first, scale.first)
        # Points are even and gaps are odd, so `| strict` moves a point alone.
        return Monotone(variable, lowest | comparison.strict), side(comparison.second, scale.last)

    return _probability(list(paths.values()), _alternatives(closed), inequality, budget)


def by_counts(statement: Statement, scale: CommonScale, budget: int) -> Pending:
    """The upper probability of a statement whose sums each add one count and subtract one."""
    paths = {
        sample: Path(sample, sample.n + 1, sample.m) for sample in statements.samples_in(statement)
    }
    conditions: list[Any] = list(statements.conditions_in(statement))
    counts = {count for condition in conditions for count, _ in condition.terms}
    if len(paths) == 1 and all(len(condition.terms) == len(counts) for condition in conditions):
        return _one_count(statement, next(iter(paths.values())), sorted(counts), scale, budget)

    def side(count: CountBelow | None, places: Any) -> Monotone:
        """The values that are surely counted, by the intervals' last places, or possibly."""
        if count is None:
            return fixed(0)
        intervals = places[count.sample].searchsorted(scale.last_counted(count), "right")
        return value_at(paths[count.sample], int(intervals))

    def inequality(difference: _DifferenceConstraint) -> Inequality:
        first, margin, second = difference
        return side(first, scale.last).plus(margin), side(second, scale.first)

    closed = (_closed(alternative) for alternative in _alternatives(statement))
    return _probability(
        list(paths.values()),
        [alternative for alternative in closed if alternative is not None],
        inequality,
        budget,
    )


def is_difference(condition: statements.Condition) -> bool:
    """Whether a condition bounds one count, or the difference of two."""
    multiples = [] if isinstance(condition, Precedes) else sorted(k for _, k in condition.terms)
    return multiples in ([1], [-1], [-1, 1])


def _one_count(
    statement: Statement, path: Path, ends: list[CountBelow], scale: CommonScale, budget: int
) -> Pending:
    """The upper probability that one count takes any value of a set.

    That can happen if a value of the set lies from the sure to the possible count.

    Intervals are exchangeable, so those that surely count come first, and then those that may.
    """
    first, last = scale.first[ends[0].sample], scale.last[ends[0].sample]
    # The places counted are start < place <= stop. With one end they begin at place 0.
    start = scale.last_counted(ends[0]) if len(ends) == 2 else -1
    stop = scale.last_counted(ends[-1])
    sure, possible = (first > start) & (last <= stop), (last > start) & (first <= stop)
    surely, possibly = (value_at(path, int(is_counted.sum())) for is_counted in (sure, possible))
    values = value_at(path._replace(length=2), 1).values  # 0 to m, if that is within the limit.

    def holds(part: Any) -> Any:
        if isinstance(part, Junction):
            return reduce(
                np.logical_and if part.needs_all else np.logical_or, map(holds, part.parts)
            )
        # The condition is count >= least or -count >= least, by the sign of the upper end.
        return dict(part.terms)[ends[-1]] * values >= part.least

    # One inequality: the first allowed value from the sure count on is at most the possible count.
    allowed = np.append(np.flatnonzero(holds(statement)), path.top + 1)
    next_allowed = Monotone(surely.variable, allowed[allowed.searchsorted(surely.values)])
    return _probability([path], [frozenset([0])], lambda _: (next_allowed, possibly), budget)


def _closed(conditions: frozenset[Any]) -> frozenset[_DifferenceConstraint] | None:
    """All that the conditions imply, by Floyd and Warshall's longest paths. None if that is absurd.

    They can then all hold as soon as each one can.
    """
    margins: dict[tuple[Any, Any], int] = {}
    for condition in conditions:
        by_sign = {sign: count for count, sign in condition.terms}
        pair = by_sign.get(-1), by_sign.get(1)
        margins[pair] = max(condition.least, margins.get(pair, condition.least))
    counts = sorted(
        {x for pair in margins for x in pair if x}, key=lambda x: (x.sample.name, *x[1:])
    )
    # `margins[a, b]` says that a + margin <= b. A sample's counts rise with their numbers.
    for a, b in pairwise(counts):
        if a.sample is b.sample:
            margins[a, b] = max(0, margins.get((a, b), 0))
    # Nothing need be inferred through 0, as it is fixed.
    for middle, a, b in product(counts, [None, *counts], [None, *counts]):
        if (a, middle) in margins and (middle, b) in margins:
            total = margins[a, middle] + margins[middle, b]
            margins[a, b] = max(total, margins.get((a, b), total))
    if any(a == b and margin > 0 for (a, b), margin in margins.items()):
        return None
    # Leave out what only says that a sample's counts rise, as its path does so anyway.
    return frozenset(
        (a, margin, b)
        for (a, b), margin in margins.items()
        if a != b and not (a and b and a.sample is b.sample and a < b and margin <= 0)
    )


def _alternatives(statement: Statement) -> list[frozenset[Any]]:
    """A statement's disjunctive normal form: it holds if all conditions of some set do."""
    if not isinstance(statement, Junction):
        return [frozenset([statement])]
    parts = list(map(_alternatives, statement.parts))
    if (math.prod if statement.needs_all else sum)(map(len, parts)) > limits.EVENT_CONJUNCTIONS:
        raise TooMuchWork
    if statement.needs_all:
        return [frozenset[Any]().union(*choice) for choice in product(*parts)]
    return [alternative for part in parts for alternative in part]


def _disjoint(alternatives: Sequence[frozenset[Hashable]]) -> Iterator[dict[Hashable, bool]]:
    """Shannon's expansion: exclusive ways to make some conditions true and others false."""
    if not alternatives:
        return
    if not (shortest := min(alternatives, key=len)):
        yield {}
        return
    # Split on the condition of the shortest alternative that the most alternatives share.
    condition = max(shortest, key=lambda candidate: sum(candidate in way for way in alternatives))
    yield from (
        way | {condition: True}
        for way in _disjoint([alternative - {condition} for alternative in alternatives])
    )
    rest = [alternative for alternative in alternatives if condition not in alternative]
    yield from (way | {condition: False} for way in _disjoint(rest))


def _probability(
    paths: Sequence[Path],
    alternatives: Sequence[frozenset[Any]],
    inequality: Callable[[Any], Inequality],
    budget: int,
) -> Pending:
    """The probability of any of the alternatives. A dry run first shows that it fits the budget."""
    if len(frozenset[Any]().union(*alternatives)) > limits.EVENT_CONJUNCTIONS:
        raise TooMuchWork
    ways = list(islice(_disjoint(alternatives), limits.EVENT_CONJUNCTIONS + 1))
    if len(ways) > limits.EVENT_CONJUNCTIONS:
        raise TooMuchWork
    built = cache(inequality)

    def count(counter: elimination.PathCounter) -> int:
        return sum(
            counter.count(
                [built(x) if holds else elimination.negated(built(x)) for x, holds in way.items()]
            )
            for way in ways
        )

    count(dry_run := elimination.PathCounter(paths, budget, expected=None))
    total = math.prod(count_orderings(path.length - 1, path.top) for path in paths)
    return lambda: (
        fast_fraction(count(elimination.PathCounter(paths, budget, dry_run.spent))) / total
    )
