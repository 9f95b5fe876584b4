"""Reference quantities of weighted totals."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import cycle, islice
from typing import Any

from npi_exact.analyses.totals.mathematics import totals
from npi_exact.data.study import Study
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import counted, paired
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

WEIGHTS = q.InputColumn(
    "weights", "weight_i", "the worth of a correct diagnosis in group i", q.number
)
OR_EQUAL = q.InputColumn("or_equal", "or_equal", "1 if an equal total counts too", q.switch)


def _lead(
    bound: str, study: Study, m: list[int], weights: list[Fraction], or_equal: int, **options: Any
) -> Fraction:
    """A bound on the test's total exceeding its rival's or, with `or_equal`, reaching it."""
    (lead,) = totals(study, m_per_group=m, weights=weights, **options).comparisons
    return Fraction(getattr(lead.at_least if or_equal else lead.greater, bound))


def _independent(
    bound: str, m: list[int], weights: list[Fraction], or_equal: int, **counts: Any
) -> Fraction:
    return _lead(bound, counted(**counts), m, weights, or_equal)


def _paired(
    bound: str, n: list[int], only_first: list[int], only_second: list[int], **options: Any
) -> Fraction:
    study, thresholds = paired(n, only_first, only_second)
    return _lead(bound, study, at=thresholds, **options)


def _shared_mistakes(exact: Callable[..., Fraction], bound: str, **inputs: Any) -> Mistakes:
    name = "equal totals left out" if inputs["or_equal"] else "equal totals counted"
    yield name, exact(bound, **inputs | {"or_equal": 1 - inputs["or_equal"]})
    yield "the weights ignored", exact(bound, **inputs | {"weights": [1] * len(inputs["m"])})


def _independent_mistakes(bound: str, **inputs: Any) -> Mistakes:
    yield from _shared_mistakes(_independent, bound, **inputs)
    # One more or less right moves an end group's k as the other bound does.
    rival = [s + (1 if bound == "upper" else -1) for s in inputs["rival_correct"]]
    inputs["rival_correct"] = rival
    yield "the same bound for both tests", _independent(bound, **inputs)


def _paired_mistakes(bound: str, **inputs: Any) -> Mistakes:
    yield from _shared_mistakes(_paired, bound, **inputs)
    # The extra interval is like one more person, whom one test got right.
    extra = "only_second" if bound == "lower" else "only_first"
    fewer = {name: [count - 1 for count in inputs[name]] for name in ("n", extra)}
    if min(fewer["n"]) > 0 and min(fewer[extra]) >= 0:
        yield "a missing n + 1", _paired(bound, **inputs | fewer)


def _grid(point: q.GridPoint) -> Iterator[Inputs]:
    n = point.n
    # The counts of two tests, from opposite to equal, in turn for the groups.
    counts = [(3 * n // 4, n // 2), (n, 0), (n // 2, n // 2), (0, n)]
    for start, weights in enumerate([(1, 1), (1, 1, 1), (point.share, 2), (1, 0, 3)]):
        groups = len(weights)
        first, second = map(list, zip(*islice(cycle(counts), start, start + groups), strict=True))
        yield q.alike(groups, n=n, rival_n=n + start % 2, m=point.m) | {
            "weights": list(map(Fraction, weights)),
            "correct": first,
            "rival_correct": second,
            "only_first": [s - min(s, t) // 2 for s, t in zip(first, second, strict=True)],
            "only_second": [min(t // 2, n - s) for s, t in zip(first, second, strict=True)],
        }


def _hard_cases() -> Iterator[ReferenceCase]:
    for kind, n, m, first, second, weights in (
        ("ties", 10, 10, 0, 0, (1, 1)),  # Two tests that agree on everybody.
        ("ties", 6, 3, 2, 2, ("0.1", "0.3")),  # In doubles, 3 * 0.1 exceeds 0.3.
        ("far tail", 100, 30, 1, 95, (1, 1)),
        ("near 1", 100, 30, 95, 1, (1, 1)),
    ):
        row = q.alike(2, n=n, rival_n=n, m=m, only_first=first, only_second=second)
        row |= q.alike(2, correct=n - second, rival_correct=n - first)
        yield ReferenceCase(kind, row | {"weights": list(map(Fraction, weights))})


def _or_equal(row: Inputs) -> list[Inputs]:
    return [row | {"or_equal": 0}, row | {"or_equal": 1}]


_total = partial(
    Quantity, grid=_grid, hard_cases=_hard_cases, variants=_or_equal, cost=40, largest_m=100
)

QUANTITIES = (
    _total(
        name="independent_total_{bound}",
        definition="The {bound} probability that the test's weighted total of correct future"
        " diagnoses exceeds its rival's, if each has its own people.",
        inputs=(q.CORRECT, q.N, q.RIVAL_CORRECT, q.RIVAL_N, q.M, WEIGHTS, OR_EQUAL),
        exact=_independent,
        mistakes=_independent_mistakes,
    ),
    _total(
        name="paired_total_{bound}",
        definition="The {bound} probability that the test's weighted total of correct future"
        " diagnoses exceeds its rival's, on the same people.",
        inputs=(q.N, q.ONLY_FIRST, q.ONLY_SECOND, q.M, WEIGHTS, OR_EQUAL),
        exact=_paired,
        mistakes=_paired_mistakes,
    ),
)
