"""Reference quantities of several future order statistics, and of one in a region."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from npi_exact.errors import InputError
from npi_exact.hill.future import order_statistic
from npi_exact.hill.joint import joint_order_statistics
from npi_exact.hill.regions import order_statistic_in
from npi_exact.quantities.columns import DATA, ONE_M, ONE_N, Column, V, number, whole_numbers
from npi_exact.quantities.grids import extremes, made_studies
from npi_exact.quantities.hill import OFF_BY_ONE
from npi_exact.quantities.optima import Data
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Point, Quantity, lower_and_upper

RANKS = Column("ranks", "ranks", "rising ranks, separated by spaces", whole_numbers)
INTERVALS = Column("intervals", "intervals", "an interval for each of the ranks", whole_numbers)
LOW = Column("low", "low", "the region's lower end, which it leaves out", number)
HIGH = Column("high", "high", "the region's upper end, which it holds", number)


def _placed(ranks: list[int], intervals: list[int]) -> list[tuple[int, int]]:
    if len(ranks) != len(intervals) or ranks != sorted(set(ranks)):
        raise InputError("the ranks must rise, and have one interval each")
    return list(zip(ranks, intervals, strict=True))


def _joint(n: int, m: int, **places: list[int]) -> Fraction:
    return joint_order_statistics(dict(_placed(**places)), n=n, m=m)


def _joint_mistakes(n: int, m: int, ranks: list[int], intervals: list[int]) -> Mistakes:
    singly = (order_statistic(r, n=n, m=m, interval=j) for r, j in _placed(ranks, intervals))
    yield "the ranks taken as independent", math.prod(singly, start=Fraction(1))
    for step in (1, -1):
        if all(1 <= j + step <= n + 1 for j in intervals):
            yield OFF_BY_ONE, _joint(n, m, ranks=ranks, intervals=[j + step for j in intervals])


def _conditional(n: int, m: int, **places: list[int]) -> Fraction:
    first, *later = _placed(**places)
    return joint_order_statistics(dict(later), n=n, m=m, given=dict([first]))


def _conditional_mistakes(n: int, m: int, ranks: list[int], intervals: list[int]) -> Mistakes:
    yield "the joint probability", _joint(n, m, ranks=ranks, intervals=intervals)
    yield "the condition ignored", _joint(n, m, ranks=ranks[1:], intervals=intervals[1:])


def _joint_grid(point: Point) -> Iterator[Inputs]:
    n, m, middle = point.n, point.m + 2, point.n // 2 + 1
    # Apart, sharing an interval, and out of order.
    places = ([1, middle, n + 1], [middle] * 3, [1, 1, middle], [n + 1, 1, 1])
    for ranks, intervals in product(([1, m], [m - 1, m], [1, (m + 1) // 2, m]), places):
        yield {"n": n, "m": m, "ranks": ranks, "intervals": intervals[: len(ranks)]}


def _joint_cases() -> Iterator[Case]:
    for _, size, k, v in extremes():
        yield Case("far tail", {"n": size, "m": size, "ranks": [v, v + 5], "intervals": [k, k + 9]})


def _in_region(
    bound: str, data: Data, m: int, v: int, low: Fraction, high: Fraction, ends: str = "({}, {}]"
) -> Fraction:
    found = order_statistic_in(v, ends.format(low, high), data=data[0], m=m)
    return Fraction(getattr(found, bound))


def _region_mistakes(bound: str, **inputs: Any) -> Mistakes:
    for ends in ("[{}, {}]", "({}, {})"):
        yield "an end of the region misjudged", _in_region(bound, ends=ends, **inputs)


def _regions(data: list[list[int]], m: int) -> Iterator[Inputs]:
    """With ends at observations, and between them."""
    least, middle = data[0][0], data[0][len(data[0]) // 2]
    for v, shift in product(sorted({1, m}), (Fraction(0), Fraction(1, 2))):
        yield {"data": data, "m": m, "v": v, "low": least - shift, "high": middle + shift}


QUANTITIES = (
    *lower_and_upper(
        Quantity(
            name="order_statistic_in_{bound}",
            definition="The {bound} probability that the v-th smallest future value lies in (low,"
            " high]. The interval between equal observations is that point.",
            inputs=(DATA, ONE_M, V, LOW, HIGH),
            exact=_in_region,
            grid=lambda at: (row for data in made_studies(at, 1) for row in _regions(data, at.m)),
            hard_cases=lambda: (Case("ties", row) for row in _regions([[1, 1, 2, 2, 3]], 2)),
            mistakes=_region_mistakes,
            groups=range(1, 2),
            cost=10,
        )
    ),
    Quantity(
        name="joint_order_statistics",
        definition="The probability that the future value of each rank lies in its interval.",
        inputs=(ONE_N, ONE_M, RANKS, INTERVALS),
        exact=_joint,
        grid=_joint_grid,
        hard_cases=_joint_cases,
        mistakes=_joint_mistakes,
        cost=2,
    ),
    Quantity(
        name="conditional_order_statistics",
        definition="As joint_order_statistics, given that the first rank lies in its interval.",
        inputs=(ONE_N, ONE_M, RANKS, INTERVALS),
        exact=_conditional,
        grid=_joint_grid,
        hard_cases=_joint_cases,
        mistakes=_conditional_mistakes,
        cost=3,
    ),
)
