"""Brute force, straight from the definitions: list every ordering, and try every threshold.

This uses none of the closed formulas, and no code from the rest of the package.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import (
    accumulate,
    combinations,
    combinations_with_replacement,
    pairwise,
    permutations,
    product,
)
from typing import NamedTuple, TypeAlias

Group: TypeAlias = Sequence[float]
ThresholdTuple: TypeAlias = tuple[float, ...]
LowerUpper: TypeAlias = tuple[Fraction, Fraction]


@lru_cache(maxsize=256)
def orderings(n: int, m: int) -> tuple[tuple[int, ...], ...]:
    """Each ordering, as the interval (from 1) of the smallest, second smallest, ... future value.

    >>> orderings(1, 2)
    ((1, 1), (1, 2), (2, 2))
    """
    return tuple(
        tuple(place - rank + 1 for rank, place in enumerate(places))
        for places in combinations(range(n + m), m)
    )


def chance(n: int, m: int, event: Callable[[tuple[int, ...]], bool]) -> Fraction:
    """The share of the equally likely orderings in which the event happens."""
    return Fraction(sum(map(event, orderings(n, m))), len(orderings(n, m)))


def order_statistic(r: int, n: int, m: int, interval: int) -> Fraction:
    """The chance that the r-th smallest future value falls in this interval."""
    return chance(n, m, lambda future: future[r - 1] == interval)


def at_least(v: int, n: int, m: int, intervals: Collection[int]) -> Fraction:
    """The chance of at least v future values in the intervals with these numbers."""
    return chance(n, m, lambda future: sum(j in intervals for j in future) >= v)


_cached_at_least = lru_cache(maxsize=2**14)(at_least)


@lru_cache(maxsize=256)
def censored_orderings(is_censored: tuple[bool, ...], m: int) -> list[list[tuple[int, int]]]:
    """Each ordering of the n past and m future lifetimes that agrees with these sorted data.

    An event comes before the end of everyone who was observed later; a censoring does not. Each
    future lifetime, from the smallest, is given by the observations (from 1) that enclose it: the
    last that it must outlive, or 0, and the first event that it does not, or n + 1.

    >>> censored_orderings((True, False), 1)
    [[(0, 2)], [(1, 2)], [(2, 3)], [(0, 2)], [(2, 3)], [(2, 3)]]
    """
    n = len(is_censored)
    events = {j for j in range(1, n + 1) if not is_censored[j - 1]}
    return [
        [
            (max(past[: i - 1], default=0), min(events.intersection(past[i - 1 :]), default=n + 1))
            for i in future
        ]
        for past in permutations(range(1, n + 1))
        if not any(later in events and later < earlier for earlier, later in combinations(past, 2))
        for future in orderings(n, m)
    ]


def segment(value: float, thresholds: Group) -> int:
    """The segment of the scale that holds a value. One at a threshold goes to the earlier."""
    return sum(threshold < value for threshold in thresholds)


def correct_intervals(
    data: Group, thresholds: Group, right: Collection[int]
) -> tuple[frozenset[int], frozenset[int]]:
    """The intervals in which a future value must be in a `right` segment, and those where it may.

    A threshold lies just past its value, and a future value may lie anywhere in its interval.
    """
    must, may = set(), set()
    for j, (low, high) in enumerate(pairwise([-math.inf, *sorted(data), math.inf]), 1):
        last = len(thresholds) if high == math.inf else segment(high, thresholds)
        outcomes = [place in right for place in range(segment(low, thresholds), last + 1)]
        if all(outcomes):
            must.add(j)
        if any(outcomes):
            may.add(j)
    return frozenset(must), frozenset(may)


class EnumeratedStudy(NamedTuple):
    """Groups of results, and the group that each segment between thresholds stands for."""

    groups: Sequence[Group]
    segments: Sequence[int]

    def _right(self, group: int) -> list[int]:
        return [place for place, meant in enumerate(self.segments) if meant == group]

    def correct(self, thresholds: Group) -> tuple[int, ...]:
        return tuple(
            sum(self.segments[segment(value, thresholds)] == group for value in data)
            for group, data in enumerate(self.groups)
        )

    def intervals(self, thresholds: Group) -> list[tuple[frozenset[int], frozenset[int]]]:
        """For each group, the intervals that must be classified correctly, and those that may."""
        return [correct_intervals(d, thresholds, self._right(g)) for g, d in enumerate(self.groups)]

    def bounds(self, thresholds: Group, m: Sequence[int], required: Sequence[int]) -> LowerUpper:
        """The bounds on every group having its `required` number right, at these thresholds."""
        lower = upper = Fraction(1)
        groups = zip(self.groups, self.intervals(thresholds), m, required, strict=True)
        for data, (must, may), size, v in groups:
            lower *= _cached_at_least(v, len(data), size, must)
            upper *= _cached_at_least(v, len(data), size, may)
        return lower, upper

    def gaps(self, thresholds: Group) -> tuple[tuple[float, float], ...]:
        """For each threshold, the nearest values of the two groups that it separates."""
        enclosing = []
        for threshold, (a, b) in zip(thresholds, pairwise(self.segments), strict=True):
            values = [*self.groups[a], *self.groups[b]]
            below = max((value for value in values if value <= threshold), default=-math.inf)
            enclosing.append((below, min((v for v in values if v > threshold), default=math.inf)))
        return tuple(enclosing)

    def every_choice(self) -> Iterator[tuple[float, ...]]:
        """All thresholds that differ in effect, earliest first."""
        places = sorted({-math.inf, *(value for data in self.groups for value in data)})
        return combinations_with_replacement(places, len(self.segments) - 1)

    def best_bounds(self, m: Sequence[int], proportions: Sequence[Fraction]) -> LowerUpper:
        """The bounds at the thresholds with the largest lower probability, and then upper."""
        required = [
            math.ceil(proportion * size) for proportion, size in zip(proportions, m, strict=True)
        ]
        return max(self.bounds(choice, m, required) for choice in self.every_choice())

    def totals(
        self, thresholds: Group, m: Sequence[int], weights: Sequence[Fraction]
    ) -> list[Counter[Fraction]]:
        """The orderings by their least possible weighted total, and by their greatest."""
        counted = []
        for chosen in zip(*self.intervals(thresholds), strict=True):
            groups = zip(map(len, self.groups), m, chosen, weights, strict=True)
            scores = (
                [weight * sum(j in intervals for j in future) for future in orderings(n, size)]
                for n, size, intervals, weight in groups
            )
            counted.append(Counter(sum(parts, Fraction(0)) for parts in product(*scores)))
        return counted


def in_order(groups: Sequence[Group]) -> LowerUpper:
    """Bounds on the next values of two or three groups of whole numbers being in order.

    Each interval's mass goes to the half-integer where it does least good, and then most. A tie
    counts against the lower probability and for the upper.
    """
    values = [value for data in groups for value in data]
    start, stop = int(min(values)) - 1, int(max(values)) + 1
    # The intervals of each group. Z, if there is one, is the only entry of `more`.
    x, y, *more = (list(pairwise([start, *sorted(data), stop])) for data in groups)
    lower = upper = 0
    for low, high in y:
        points = [half / 2 for half in range(int(2 * low), int(2 * high) + 1)]
        lower += min(
            sum(b < t for _, b in x) * math.prod(sum(t < a for a, _ in z) for z in more)
            for t in points
        )
        upper += max(
            sum(a <= t for a, _ in x) * math.prod(sum(t <= b for _, b in z) for z in more)
            for t in points
        )
    cells = math.prod(len(data) + 1 for data in groups)
    return Fraction(lower, cells), Fraction(upper, cells)


class BruteForceSearch(NamedTuple):
    """A threshold method, by its name, done by trying every choice.

    `chance` is Equation (3) on a set of intervals.
    """

    method: str
    m: Sequence[int]
    required: Sequence[int]
    chance: Callable[[int, int, int, frozenset[int]], Fraction] = _cached_at_least

    def score(self, trial: EnumeratedStudy, thresholds: ThresholdTuple) -> Fraction:
        """What the method maximises, at these thresholds. One that breaks a constraint has -1."""
        n, correct = list(map(len, trial.groups)), trial.correct(thresholds)
        by_group = [Fraction(s, size or 1) for s, size in zip(correct, n, strict=True)]
        kind, _, least = self.method.partition("=")
        if least:
            group = ("specificity", "sensitivity").index(kind)
            is_met = correct[group] >= Fraction(least) * n[group]
            return by_group[1 - group] if is_met else Fraction(-1)
        if kind not in ("youden", "liu"):
            sets = [may if "upper" in kind else must for must, may in trial.intervals(thresholds)]
            by_group = list(map(self.chance, self.required, n, self.m, sets))
        return Fraction(sum(by_group) if "youden" in kind else math.prod(by_group))

    def maximisers(
        self, trial: EnumeratedStudy, choices: Sequence[ThresholdTuple]
    ) -> list[ThresholdTuple]:
        """All the choices that reach the method's maximum."""
        if self.method != "pairwise":
            scores = [self.score(trial, choice) for choice in choices]
            top = max(scores)
            return [choice for choice, score in zip(choices, scores, strict=True) if score == top]
        # Each pair of neighbouring groups chooses alone, and a threshold that lies below the one
        # before it moves up to that.
        places = sorted({choice[:1] for choice in choices})
        by_pair = (
            self._replace(method="lower", m=m, required=v).maximisers(
                EnumeratedStudy(pair, (0, 1)), places
            )
            for pair, m, v in zip(
                *map(pairwise, (trial.groups, self.m, self.required)), strict=True
            )
        )
        return [tuple(accumulate((c for (c,) in choice), max)) for choice in product(*by_pair)]


def critical_value(null: Counter[int], level: Fraction) -> int:
    """The least statistic whose tail in the `null` counts is at most the level."""
    critical, tail, allowed = max(null) + 1, 0, level * null.total()
    while (tail := tail + null[critical - 1]) <= allowed:
        critical -= 1
    return critical


def binomial_null(m: int, p: Fraction) -> Counter[int]:
    """The binomial distribution of successes in m trials, as whole weights."""
    a, b = p.numerator, p.denominator - p.numerator
    return Counter({s: math.comb(m, s) * a**s * b ** (m - s) for s in range(m + 1)})


def rejection(
    samples: Sequence[Group], m: Sequence[int], rejects: Callable[..., bool], top: float = math.inf
) -> LowerUpper:
    """The shares of orderings that reject with every choice of interval ends, and with some.

    `rejects` takes whether a tie is in favour, and then each sorted future sample. The scale runs
    from `-top` to `top`. No end is assumed to be the worse one.
    """
    by_sample = []
    for data, size in zip(samples, m, strict=True):
        ends, futures = [-top, *sorted(data), top], orderings(len(data), size)
        choices = (product(*(ends[j - 1 : j + 1] for j in future)) for future in futures)
        by_sample.append([{tuple(sorted(values)) for values in of_sample} for of_sample in choices])
    cases = list(product(*by_sample))
    must = sum(all(rejects(False, *future) for future in product(*case)) for case in cases)
    may = sum(any(rejects(True, *future) for future in product(*case)) for case in cases)
    return Fraction(must, len(cases)), Fraction(may, len(cases))


def pairs_in_order(ties_count: bool, x: Group, y: Group) -> int:
    """The Mann-Whitney statistic: the pairs with x below y and, if `ties_count`, tied ones."""
    return sum(a < b or (ties_count and a == b) for a, b in product(x, y))


def positive_ranks(ties_count: bool, values: Group) -> int:
    """The signed-rank statistic. If `ties_count`, the positive come last among tied sizes."""
    signed = [(abs(v), v > 0 or (ties_count and v == 0)) for v in values]
    signed.sort(key=lambda pair: (pair[0], pair[1] == ties_count))
    return sum(rank for rank, (_, is_positive) in enumerate(signed, 1) if is_positive)
