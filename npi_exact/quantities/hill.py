"""The quantities of Section 2."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from npi_exact.arithmetic.parsing import required
from npi_exact.hill.bernoulli import count_in
from npi_exact.hill.future import at_least, order_statistic
from npi_exact.quantities.columns import ONE_CORRECT, ONE_M, ONE_N, Column, K, V, whole_numbers
from npi_exact.quantities.grids import extremes, few_counts, spread
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Point, Quantity, lower_and_upper

OFF_BY_ONE = "an off-by-one interval"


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


def _count_in(bound: str, correct: int, n: int, m: int, counts: list[int]) -> Fraction:
    return Fraction(getattr(count_in(counts, successes=correct, n=n, m=m), bound))


def _count_in_mistakes(bound: str, counts: list[int], **sizes: int) -> Mistakes:
    singly = (_count_in(bound, counts=[count], **sizes) for count in counts)
    yield "the bounds of single counts added up", sum(singly, Fraction(0))


def _count_in_grid(point: Point) -> Iterator[Inputs]:
    m = point.m
    for s, counts in product(few_counts(point.n), ([m // 2], [0, m], spread(1, m))):
        yield {"correct": s, "n": point.n, "m": m, "counts": counts}


_COUNT_IN = Quantity(
    name="count_in_{bound}",
    definition="The {bound} probability that the number of future successes is one of the counts.",
    inputs=(
        ONE_CORRECT,
        ONE_N,
        ONE_M,
        Column("counts", "counts", "numbers of successes, separated by spaces", whole_numbers),
    ),
    exact=_count_in,
    grid=_count_in_grid,
    hard_cases=lambda: [Case("edge", {"correct": 0, "n": 0, "m": 2, "counts": [0, 1]})],
    mistakes=_count_in_mistakes,
    cost=4,
)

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
        is_basic=True,
    ),
    Quantity(
        name="at_least",
        definition="Equation (3): the probability of at least v future values in k intervals.",
        inputs=(ONE_N, ONE_M, K, V),
        exact=_at_least,
        grid=partial(_grid, 0),
        hard_cases=_extremes,
        mistakes=_at_least_mistakes,
        is_basic=True,
    ),
    *lower_and_upper(_COUNT_IN),
)
