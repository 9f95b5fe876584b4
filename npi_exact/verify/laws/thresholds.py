"""Laws of the threshold search, on small studies that are full of ties."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any, TypeAlias

from hypothesis import strategies as st

from npi_exact.diagnostic.comparison import compare
from npi_exact.diagnostic.performance import Optimum, Performance
from npi_exact.verify.enumeration import Trial
from npi_exact.verify.laws.law import law
from npi_exact.verify.laws.strategies import extended, methods, studies
from npi_exact.verify.subject import Subject, same

Data: TypeAlias = list[list[int]]
Shares: TypeAlias = list[Fraction]


def assessed(
    data: Sequence[Sequence[Any]], m: list[int], proportions: Shares, **options: Any
) -> Performance:
    return compare({"test": data}, m_per_group=m, proportions=proportions, **options).results[0]


def gaps(choice: Optimum) -> tuple[tuple[float, float], ...]:
    return tuple(
        (float(t.low.number) if t.low else -math.inf, float(t.high.number) if t.high else math.inf)
        for t in choice.thresholds
    )


def check_search(trial: Trial, result: Performance) -> None:
    """Try every threshold, and apply the rules for equal optima as they are written."""
    required, method = result.required, result.method
    found = {
        trial.gaps(c): (trial.correct(c), *trial.bounds(c, result.m, required))
        for c in trial.every_choice()
    }

    def rank(choice: Any) -> tuple[Fraction, ...]:
        correct, lower, upper = found[choice]
        if method == "youden":
            return (sum(map(Fraction, correct, result.n), Fraction(0)),)
        return (lower, upper) if method == "lower" else (upper, lower)

    best = max(sorted(found), key=rank)
    lists_others = method != "youden" and rank(best)[0] > 0
    others = [
        c for c in sorted(found) if lists_others and c != best and rank(c)[0] == rank(best)[0]
    ]
    same(
        [gaps(choice) for choice in (result, *result.others)], [best, *others], "the list of optima"
    )
    for choice in (result, *result.others):
        same((choice.correct, choice.lower, choice.upper), found[gaps(choice)], "counts and bounds")
        values = [float(threshold.value.number) for threshold in choice.thresholds]
        same(values, sorted(values), "the order of the thresholds")
        same(trial.gaps(values), gaps(choice), "where the printed thresholds lie")


@law(extended(studies(), method=methods))
def chosen_thresholds_are_best(
    _: Subject, data: Data, m: list[int], proportions: Shares, method: str
) -> None:
    """The chosen thresholds beat all others, and equal optima are ranked and listed."""
    check_search(Trial(data, range(len(data))), assessed(data, m, proportions, thresholds=method))


@law(extended(studies(), cuts=st.lists(st.integers(-2, 12), min_size=2, max_size=2)))
def given_thresholds(
    _: Subject, data: Data, m: list[int], proportions: Shares, cuts: list[int]
) -> None:
    """Given thresholds, on observed values too, have the enumerated counts and bounds."""
    thresholds = sorted(cut / 2 for cut in cuts[: len(data) - 1])
    result = assessed(data, m, proportions, at={"test": thresholds})
    trial = Trial(data, range(len(data)))
    required = [math.ceil(share * size) for share, size in zip(proportions, m, strict=True)]
    same(result.correct, trial.correct(thresholds), "the count")
    same((result.lower, result.upper), trial.bounds(thresholds, m, required), "the pair of bounds")


@law(studies(groups=(2, 2)), cost=2)
def monotone_in_the_threshold(
    subject: Subject, data: Data, m: list[int], proportions: Shares
) -> None:
    """As the threshold rises, the first group's bounds rise and the second group's fall."""
    steps = [assessed(data, m, proportions, at={"test": c}).group_bounds for c in range(-1, 6)]
    for (first, second), (next_first, next_second) in pairwise(steps):
        for bound in ("lower", "upper"):
            subject.ordered(getattr(first, bound), getattr(next_first, bound), f"{bound} rises")
            subject.ordered(getattr(next_second, bound), getattr(second, bound), f"{bound} falls")


@law(extended(studies(most=12, values=20), method=methods, seed=st.integers(0, 99)))
def invariance(
    _: Subject, data: Data, m: list[int], proportions: Shares, method: str, seed: int
) -> None:
    """Nothing changes under an increasing transform, row order, or mirroring with the direction."""

    def summary(groups: Sequence[Sequence[Any]], **options: Any) -> list[Any]:
        result = assessed(groups, m, proportions, thresholds=method, **options)
        return [(choice.correct, choice.bounds) for choice in (result, *result.others)]

    expected = summary(data)
    same(
        summary([[Fraction(x**3, 7) - 2 for x in group] for group in data]),
        expected,
        "transformed, it",
    )
    same(
        summary([Random(seed).sample(group, len(group)) for group in data]),
        expected,
        "shuffled, it",
    )
    same(
        summary([[-x for x in group] for group in data], decreasing="test"),
        expected,
        "mirrored, it",
    )
