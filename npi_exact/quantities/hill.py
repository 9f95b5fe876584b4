"""The quantities of Section 2."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from npi_exact.arithmetic.parsing import required, whole
from npi_exact.hill.future import at_least, order_statistic
from npi_exact.quantities.columns import ONE_M, ONE_N, Column
from npi_exact.quantities.grids import extremes, spread
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Point, Quantity

OFF_BY_ONE = "an off-by-one interval"
K = Column("k", "k", "an interval, counted from 1, or a number of intervals", whole)
V = Column("v", "v", "a rank, counted from the smallest, or a least count", whole)


def _grid(least_k: int, point: Point) -> Iterator[Inputs]:
    n, m = point.n, point.m
    ranks = sorted({*spread(1, m), required(point.share, m)})
    for k, v in product(spread(0, n + 1), ranks):
        if k >= least_k:
            yield {"n": n, "m": m, "k": k, "v": v}


def _extremes() -> Iterator[Case]:
    for kind, size, k, v in extremes():
        yield Case(kind, {"n": size, "m": size, "k": k, "v": v})


def _order_statistic(n: int, m: int, k: int, v: int) -> Fraction:
    return order_statistic(v, n=n, m=m, interval=k)


def _order_statistic_mistakes(n: int, m: int, k: int, v: int) -> Mistakes:
    for interval in (k + 1, k - 1):
        if 1 <= interval <= n + 1:
            yield OFF_BY_ONE, _order_statistic(n, m, interval, v)
    yield "ranks counted from the largest", _order_statistic(n, m, k, m + 1 - v)


def _at_least(n: int, m: int, k: int, v: int) -> Fraction:
    return at_least(v, n=n, m=m, intervals=k)


def _at_least_mistakes(n: int, m: int, k: int, v: int) -> Mistakes:
    for intervals in (k + 1, k - 1):
        yield OFF_BY_ONE, _at_least(n, m, intervals, v)
    yield "more than v in place of at least v", _at_least(n, m, k, v + 1)
    if n:
        yield "a missing n + 1", _at_least(n - 1, m, k, v)


QUANTITIES = (
    Quantity(
        name="order_statistic",
        definition="Equation (2): the probability that the v-th smallest future value lies in"
        " interval k.",
        inputs=(ONE_N, ONE_M, K, V),
        exact=_order_statistic,
        grid=partial(_grid, 1),
        hard_cases=_extremes,
        mistakes=_order_statistic_mistakes,
    ),
    Quantity(
        name="at_least",
        definition="Equation (3): the probability of at least v future values in k intervals.",
        inputs=(ONE_N, ONE_M, K, V),
        exact=_at_least,
        grid=partial(_grid, 0),
        hard_cases=_extremes,
        mistakes=_at_least_mistakes,
    ),
)
