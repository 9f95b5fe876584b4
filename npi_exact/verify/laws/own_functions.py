"""Laws of a researcher's own criterion and rule for thresholds."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, prod
from operator import ge
from random import Random
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.verify.enumeration import EnumeratedStudy, orderings
from npi_exact.verify.laws.law import law, same
from npi_exact.verify.strategies import Samples, Shares, studies

_Counts = tuple[int, ...]


def _assess(data: Samples, m: list[int], inside: bool, **options: Any) -> Performance:
    name = "group 1" if inside and len(data) == 2 else None
    return compare({"test": data}, m_per_group=m, inside=name, held_out=False, **options).results[0]


def _enumerated(data: Samples, inside: bool) -> EnumeratedStudy:
    return EnumeratedStudy(data, (1, 0, 1) if inside and len(data) == 2 else range(len(data)))


@cache
def _ranges_of_counts(n: int, m: int, must: frozenset[int], may: frozenset[int]) -> Counter[range]:
    """How many of one group's orderings allow each range of numbers correct."""
    return Counter(
        range(sum(j in must for j in ordering), sum(j in may for j in ordering) + 1)
        for ordering in orderings(n, m)
    )


def _count_orderings(
    study: EnumeratedStudy,
    thresholds: Sequence[float],
    m: list[int],
    is_met: Callable[[_Counts], bool],
) -> tuple[Fraction, Fraction]:
    """The shares of all orderings in which the criterion must hold, and in which it may."""
    by_group = [
        _ranges_of_counts(len(data), size, *intervals)
        for data, size, intervals in zip(study.groups, m, study.intervals(thresholds), strict=True)
    ]
    must = may = total = 0
    for ranges in product(*by_group):
        ways = prod(counts[possible] for counts, possible in zip(by_group, ranges, strict=True))
        outcomes = set(map(is_met, product(*ranges)))
        must, may = must + ways * (False not in outcomes), may + ways * (True in outcomes)
        total += ways
    return Fraction(must, total), Fraction(may, total)


@law(studies(), inside=st.booleans(), upper=st.booleans(), seed=st.integers(0, 2**32), cost=4)
def own_criterion(
    data: Samples, m: list[int], proportions: Shares, inside: bool, upper: bool, seed: int
) -> None:
    """A monotone criterion has the bounds of all orderings, at the best of all thresholds."""
    draw, m = Random(seed), [min(size, 3) for size in m]
    # Every monotone criterion is met by the counts that reach one of some least tuples.
    tuples = list(product(*(range(size + 1) for size in m)))[1:]
    least_counts = draw.choices(tuples, k=draw.randint(1, 3))

    def is_met(correct: _Counts) -> bool:
        return any(all(map(ge, correct, counts)) for counts in least_counts)

    study, method = _enumerated(data, inside), "upper" if upper else "lower"
    result = _assess(data, m, inside, criterion=lambda s, _: is_met(s), thresholds=method)
    for choice in result.optima:
        thresholds = [float(threshold.value) for threshold in choice.thresholds]
        same(choice.correct, study.correct(thresholds), "the count")
        same(tuple(choice.bounds), _count_orderings(study, thresholds, m, is_met), "the bounds")
    order = -1 if upper else 1
    by_counts = {study.correct(choice): choice for choice in study.every_choice()}
    best = max(_count_orderings(study, choice, m, is_met)[::order] for choice in by_counts.values())
    same(tuple(result.bounds)[::order], best, "the best bounds")


@law(studies(groups=(2, 4)), inside=st.booleans(), method=st.sampled_from(["lower", "upper"]))
def papers_criterion_as_a_function(
    data: Samples, m: list[int], proportions: Shares, inside: bool, method: str
) -> None:
    """Given as a function, the paper's criterion has the same optima and bounds."""
    required = [ceil(share * size) for share, size in zip(proportions, m, strict=True)]
    options = {"criterion": lambda s, _: all(map(ge, s, required))}, {"proportions": proportions}
    by_function, papers = (
        _assess(data, m, inside, thresholds=method, **option) for option in options
    )
    same(by_function.optima, papers.optima, "the list of optima")


@law(studies(groups=(2, 4)), inside=st.booleans())
def youdens_index_as_a_function(
    data: Samples, m: list[int], proportions: Shares, inside: bool
) -> None:
    """Given as a function, Youden's index has the same optima."""
    by_function, youden = (
        _assess(data, m, inside, proportions=proportions, thresholds=method)
        for method in (lambda correct, n: sum(map(Fraction, correct, n)), "youden")
    )
    same(
        (by_function.optima, by_function.maximised),
        (youden.optima, youden.maximised),
        "the list of optima",
    )


@law(studies(), inside=st.booleans(), seed=st.integers(0, 2**32))
def own_rule(data: Samples, m: list[int], proportions: Shares, inside: bool, seed: int) -> None:
    """Any function of the counts, monotone or not, is maximised over all thresholds."""

    def value(correct: _Counts, _: object = None) -> int:
        return Random(f"{seed} {correct}").randrange(6)

    study = _enumerated(data, inside)
    result = _assess(data, m, inside, proportions=proportions, thresholds=value)
    best = max(value(study.correct(choice)) for choice in study.every_choice())
    for choice in result.optima:
        correct = study.correct([float(threshold.value) for threshold in choice.thresholds])
        same((choice.correct, value(correct)), (correct, best), "the counts and their value")
