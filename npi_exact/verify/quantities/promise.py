"""Reference quantities of promises."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from npi_exact.analyses.promise.mathematics import promise
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import counted
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

PROBABILITY = q.InputColumn(
    "probability", "probability", "the lower probability to reach", q.share, is_target=True
)
_LEVELS = (Fraction(1, 100), Fraction(2, 9), Fraction(9, 10))


def _largest(study: Any, m: list[int], probability: Fraction, **options: Any) -> Fraction:
    (result,) = promise(study, m_per_group=m, probability=probability, **options).results
    return result.proportion or Fraction(0)


def _from_counts(correct: list[int], n: list[int], **inputs: Any) -> Fraction:
    return _largest(counted(correct, n), **inputs)


def _from_data(data: list[list[int]], **inputs: Any) -> Fraction:
    return _largest({"test": data}, **inputs)


def _mistakes(exact: Callable[..., Fraction], probability: Fraction, **inputs: Any) -> Mistakes:
    barely_more = probability * (1 + Fraction(1, 10**30))
    yield "exceeding the probability, not reaching it", exact(probability=barely_more, **inputs)
    step = Fraction(1, max(inputs["m"]))
    yield "the first proportion that falls short", exact(probability=probability, **inputs) + step


def _data_mistakes(**inputs: Any) -> Mistakes:
    yield from _mistakes(_from_data, **inputs)
    yield "the thresholds of the youden method", _from_data(**inputs, thresholds="youden")


def _grid(point: q.GridPoint) -> Iterator[Inputs]:
    """Two groups with the second all correct, and then three groups with unequal m."""
    for s in q.few_counts(point.n):
        yield {"correct": [s, point.n], "n": [point.n] * 2, "m": [point.m] * 2}
    yield {"correct": [point.n] * 3, "n": [point.n] * 3, "m": [point.m, point.m + 1, 2]}


def _hard_cases() -> Iterator[ReferenceCase]:
    # The lower probability is just 2/9, which is one of the levels.
    yield ReferenceCase("ties", {"correct": [1, 2], "n": [2, 2], "m": [1, 1]})
    yield ReferenceCase("ceiling trap", {"correct": [12, 13], "n": [21, 22], "m": [25, 25]})


def _at_each_level(row: Inputs) -> Iterator[Inputs]:
    return (row | {"probability": level} for level in _LEVELS)


QUANTITIES = (
    Quantity(
        name="promise",
        definition="The largest proportion, common to all groups, whose joint lower probability"
        " reaches the probability. It is 0 if there is none.",
        inputs=(q.CORRECT, q.N, q.M, PROBABILITY),
        exact=_from_counts,
        grid=_grid,
        hard_cases=_hard_cases,
        mistakes=partial(_mistakes, _from_counts),
        variants=_at_each_level,
        cost=20,
    ),
    Quantity(
        name="best_promise",
        definition="The largest promise over all thresholds.",
        inputs=(q.DATA, q.M, PROBABILITY),
        exact=_from_data,
        grid=partial(q.data_grid, (2, 3)),
        hard_cases=partial(q.tied_cases, (2, 3)),
        mistakes=_data_mistakes,
        variants=_at_each_level,
        cost=60,
    ),
)
