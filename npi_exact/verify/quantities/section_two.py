"""Reference quantities of one sample: order statistics and counts (the paper's Section 2)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.core import future, order_statistics, parsing, regions
from npi_exact.errors import InputError
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

OFF_BY_ONE = "an off-by-one interval"
WRONG_RANK = "rank v for m - v + 1"

COUNTS = q.InputColumn(
    "counts", "counts", "numbers of successes, separated by spaces", q.whole_numbers
)
RANKS = q.InputColumn("ranks", "ranks", "rising ranks, separated by spaces", q.whole_numbers)
INTERVALS = q.InputColumn(
    "intervals", "intervals", "an interval for each of the ranks", q.whole_numbers
)
LOW = q.InputColumn("low", "low", "the region's lower end, which it leaves out", q.number)
HIGH = q.InputColumn("high", "high", "the region's upper end, which it holds", q.number)


def _grid(least_k: int, point: q.GridPoint) -> Iterator[Inputs]:
    n, m = point.n, point.m
    ranks = sorted({*q.spread(1, m), parsing.required(point.share, m)})
    for k, v in product(q.spread(0, n + 1), ranks):
        if k >= least_k:
            yield {"n": n, "m": m, "k": k, "v": v}


def _extremes() -> Iterator[ReferenceCase]:
    for kind, size, k, v in q.extremes():
        yield ReferenceCase(kind, {"n": size, "m": size, "k": k, "v": v})


def _order_statistic(n: int, m: int, k: int, v: int) -> Fraction:
    return future.order_statistic(v, n=n, m=m, interval=k)


def _order_statistic_mistakes(n: int, m: int, k: int, v: int) -> Mistakes:
    for interval in (k + 1, k - 1):
        if 1 <= interval <= n + 1:
            yield OFF_BY_ONE, _order_statistic(n, m, interval, v)
    yield "ranks counted from the largest", _order_statistic(n, m, k, m + 1 - v)


def _at_least(n: int, m: int, k: int, v: int) -> Fraction:
    return future.at_least(v, n=n, m=m, intervals=k)


def _at_least_mistakes(n: int, m: int, k: int, v: int) -> Mistakes:
    for intervals in (k + 1, k - 1):
        yield OFF_BY_ONE, _at_least(n, m, intervals, v)
    yield "more than v in place of at least v", _at_least(n, m, k, v + 1)
    yield WRONG_RANK, _at_least(n, m, k, m + 1 - v)
    if n:
        yield "a missing n + 1", _at_least(n - 1, m, k, v)


def _count_in(bound: str, correct: int, n: int, m: int, counts: list[int]) -> Fraction:
    return Fraction(getattr(future.count_in(counts, successes=correct, n=n, m=m), bound))


def _count_in_mistakes(bound: str, counts: list[int], **sizes: int) -> Mistakes:
    singly = (_count_in(bound, counts=[count], **sizes) for count in counts)
    yield "the bounds of single counts added up", sum(singly, Fraction(0))


def _count_in_grid(point: q.GridPoint) -> Iterator[Inputs]:
    m = point.m
    for s, counts in product(q.few_counts(point.n), ([m // 2], [0, m], q.spread(1, m))):
        yield {"correct": s, "n": point.n, "m": m, "counts": counts}


def _placed(ranks: list[int], intervals: list[int]) -> list[tuple[int, int]]:
    """Each rank with its interval, if the two lists fit together."""
    if len(ranks) != len(intervals) or ranks != sorted(set(ranks)):
        raise InputError("the ranks must rise, and have one interval each")
    return list(zip(ranks, intervals, strict=True))


def _joint(n: int, m: int, **places: list[int]) -> Fraction:
    return order_statistics.joint_order_statistics(dict(_placed(**places)), n=n, m=m)


def _joint_mistakes(n: int, m: int, ranks: list[int], intervals: list[int]) -> Mistakes:
    singly = (future.order_statistic(r, n=n, m=m, interval=j) for r, j in _placed(ranks, intervals))
    yield "the ranks taken as independent", math.prod(singly, start=Fraction(1))
    for step in (1, -1):
        if all(1 <= j + step <= n + 1 for j in intervals):
            yield OFF_BY_ONE, _joint(n, m, ranks=ranks, intervals=[j + step for j in intervals])


def _conditional(n: int, m: int, **places: list[int]) -> Fraction:
    """The probability that the later ranks fall in their intervals, given that the first does."""
    first, *later = _placed(**places)
    return order_statistics.joint_order_statistics(dict(later), n=n, m=m, given=dict([first]))


def _conditional_mistakes(n: int, m: int, ranks: list[int], intervals: list[int]) -> Mistakes:
    yield "the joint probability", _joint(n, m, ranks=ranks, intervals=intervals)
    yield "the condition ignored", _joint(n, m, ranks=ranks[1:], intervals=intervals[1:])


def _joint_grid(point: q.GridPoint) -> Iterator[Inputs]:
    n, m, middle = point.n, point.m + 2, point.n // 2 + 1
    # Apart, sharing an interval, and out of order.
    places = ([1, middle, n + 1], [middle] * 3, [1, 1, middle], [n + 1, 1, 1])
    for ranks, intervals in product(([1, m], [m - 1, m], [1, (m + 1) // 2, m]), places):
        yield {"n": n, "m": m, "ranks": ranks, "intervals": intervals[: len(ranks)]}


def _joint_cases() -> Iterator[ReferenceCase]:
    for _, size, k, v in q.extremes():
        yield ReferenceCase(
            "far tail", {"n": size, "m": size, "ranks": [v, v + 5], "intervals": [k, k + 9]}
        )


def _in_region(
    bound: str,
    data: q.GroupSamples,
    m: int,
    v: int,
    low: Fraction,
    high: Fraction,
    ends: str = "({}, {}]",
) -> Fraction:
    """A bound on the v-th smallest future value lying between `low` and `high`."""
    bounds = regions.order_statistic_in(v, ends.format(low, high), data=data[0], m=m)
    return Fraction(getattr(bounds, bound))


def _region_mistakes(bound: str, **inputs: Any) -> Mistakes:
    for ends in ("[{}, {}]", "({}, {})"):
        yield "an end of the region misjudged", _in_region(bound, ends=ends, **inputs)


def _regions(data: list[list[int]], m: int) -> Iterator[Inputs]:
    """Rows whose regions end at observations, and between them."""
    least, middle = data[0][0], data[0][len(data[0]) // 2]
    for v, shift in product(sorted({1, m}), (Fraction(0), Fraction(1, 2))):
        yield {"data": data, "m": m, "v": v, "low": least - shift, "high": middle + shift}


QUANTITIES = (
    Quantity(
        name="order_statistic",
        definition="Equation (2): the probability that the v-th smallest future value lies in"
        " interval k.",
        inputs=(q.ONE_N, q.ONE_M, q.K, q.V),
        exact=_order_statistic,
        grid=partial(_grid, 1),
        hard_cases=_extremes,
        mistakes=_order_statistic_mistakes,
        is_basic=True,
    ),
    Quantity(
        name="at_least",
        definition="Equation (3): the probability of at least v future values in k intervals.",
        inputs=(q.ONE_N, q.ONE_M, q.K, q.V),
        exact=_at_least,
        grid=partial(_grid, 0),
        hard_cases=_extremes,
        mistakes=_at_least_mistakes,
        is_basic=True,
    ),
    Quantity(
        name="count_in_{bound}",
        definition="The {bound} probability that the number of future successes is one of the"
        " counts.",
        inputs=(q.ONE_CORRECT, q.ONE_N, q.ONE_M, COUNTS),
        exact=_count_in,
        grid=_count_in_grid,
        hard_cases=lambda: [
            ReferenceCase("edge", {"correct": 0, "n": 0, "m": 2, "counts": [0, 1]})
        ],
        mistakes=_count_in_mistakes,
        cost=4,
    ),
    Quantity(
        name="order_statistic_in_{bound}",
        definition="The {bound} probability that the v-th smallest future value lies in (low,"
        " high]. An interval between observations is open, except at a tied value.",
        inputs=(q.DATA, q.ONE_M, q.V, LOW, HIGH),
        exact=_in_region,
        grid=lambda at: (row for data in q.synthetic_data(at, 1) for row in _regions(data, at.m)),
        hard_cases=lambda: (ReferenceCase("ties", row) for row in _regions([[1, 1, 2, 2, 3]], 2)),
        mistakes=_region_mistakes,
        groups=range(1, 2),
        cost=10,
    ),
    Quantity(
        name="joint_order_statistics",
        definition="The probability that the future value of each rank lies in its interval.",
        inputs=(q.ONE_N, q.ONE_M, RANKS, INTERVALS),
        exact=_joint,
        grid=_joint_grid,
        hard_cases=_joint_cases,
        mistakes=_joint_mistakes,
        cost=2,
    ),
    Quantity(
        name="conditional_order_statistics",
        definition="As joint_order_statistics, given that the first rank lies in its interval.",
        inputs=(q.ONE_N, q.ONE_M, RANKS, INTERVALS),
        exact=_conditional,
        grid=_joint_grid,
        hard_cases=_joint_cases,
        mistakes=_conditional_mistakes,
        cost=3,
    ),
)
