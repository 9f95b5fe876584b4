"""Laws of the threshold search, on small studies that are full of ties."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.pipeline.performance import Optimum, Performance
from npi_exact.analyses.pipeline.rows import papers_criterion
from npi_exact.core.decimals import for_parsers
from npi_exact.data.building import study
from npi_exact.thresholds.methods import METHODS
from npi_exact.verify.enumeration import BruteForceSearch, EnumeratedStudy
from npi_exact.verify.laws.law import EXACT_PATH, law, same
from npi_exact.verify.strategies import Samples, Shares, methods, results, studies


def _assess(
    data: Sequence[Sequence[Any]], m: list[int], proportions: Shares, **options: Any
) -> Performance:
    return compare({"test": data}, m_per_group=m, proportions=proportions, **options).results[0]


def _gaps(choice: Optimum) -> tuple[tuple[float, float], ...]:
    """The results on either side of each of an optimum's thresholds, as floats."""
    return tuple(
        (float(t.low.number) if t.low else -math.inf, float(t.high.number) if t.high else math.inf)
        for t in choice.thresholds
    )


def _searched(
    data: Samples, m: list[int], proportions: Shares, method: str, inside: int | None = None
) -> tuple[EnumeratedStudy, Performance]:
    """A study as the enumeration takes it, and the package's result."""
    name = None if inside is None else f"group {inside + 1}"
    trial = EnumeratedStudy(
        data, range(len(data)) if inside is None else (1 - inside, inside, 1 - inside)
    )
    return trial, _assess(data, m, proportions, thresholds=method, inside=name)


def check_search(trial: EnumeratedStudy, result: Performance) -> None:
    """Try every threshold, and apply the rules for equal optima as they are written."""
    required, method = papers_criterion(result).required, result.method
    by_gaps = {
        trial.gaps(choice): (trial.correct(choice), *trial.bounds(choice, result.m, required))
        for choice in trial.every_choice()
    }

    def rank(choice: Any) -> tuple[Fraction, ...]:
        _, lower, upper = by_gaps[choice]
        return (lower, upper) if method == "lower" else (upper, lower)

    if method in ("lower", "upper"):
        best = max(sorted(by_gaps), key=rank)
        others = [
            choice
            for choice in sorted(by_gaps)
            if choice != best and rank(choice)[0] == rank(best)[0] > 0
        ]
        same([_gaps(choice) for choice in result.optima], [best, *others], "the list of optima")
    else:
        check_method(result, trial, BruteForceSearch(method, result.m, required))
    for choice in result.optima:
        same(
            (choice.correct, choice.lower, choice.upper),
            by_gaps[_gaps(choice)],
            "counts and bounds",
        )
        values = [float(threshold.value.number) for threshold in choice.thresholds]
        same(values, sorted(values), "the order of the thresholds")
        same(trial.gaps(values), _gaps(choice), "where the printed thresholds lie")


@law(studies(), method=methods)
def chosen_thresholds_are_best(**case: Any) -> None:
    """The chosen thresholds beat all others, and equal optima are ranked and listed."""
    check_search(*_searched(**case))


@law(studies(), cuts=st.lists(st.integers(-2, 12), min_size=2, max_size=2))
def given_thresholds(data: Samples, m: list[int], proportions: Shares, cuts: list[int]) -> None:
    """Given thresholds, on observed values too, have the enumerated counts and bounds."""
    thresholds = sorted(cut / 2 for cut in cuts[: len(data) - 1])
    result = _assess(data, m, proportions, at={"test": thresholds})
    trial = EnumeratedStudy(data, range(len(data)))
    required = [math.ceil(share * size) for share, size in zip(proportions, m, strict=True)]
    same(result.correct, trial.correct(thresholds), "the count")
    same((result.lower, result.upper), trial.bounds(thresholds, m, required), "the pair of bounds")


@law(studies(groups=(2, 2)), cost=2)
def monotone_in_the_threshold(data: Samples, m: list[int], proportions: Shares) -> None:
    """As the threshold rises, the first group's bounds rise and the second group's fall."""
    steps = [_assess(data, m, proportions, at={"test": c}).group_bounds or () for c in range(-1, 6)]
    for (first, second), (next_first, next_second) in pairwise(steps):
        for bound in ("lower", "upper"):
            EXACT_PATH.ordered(getattr(first, bound), getattr(next_first, bound), f"{bound} rises")
            EXACT_PATH.ordered(
                getattr(next_second, bound), getattr(second, bound), f"{bound} falls"
            )


@law(studies(most=12, values=20), method=methods, seed=st.integers(0, 99))
def invariance(data: Samples, m: list[int], proportions: Shares, method: str, seed: int) -> None:
    """Nothing changes under an increasing transform, row order, or mirroring with the direction."""

    def summary(groups: Sequence[Sequence[Any]], **options: Any) -> list[Any]:
        result = _assess(groups, m, proportions, thresholds=method, **options)
        return [(choice.correct, choice.bounds) for choice in result.optima]

    expected = summary(data)
    transformed = [[Fraction(x**3, 7) - 2 for x in group] for group in data]
    same(summary(transformed), expected, "transformed, it")
    shuffled = [Random(seed).sample(group, len(group)) for group in data]
    same(summary(shuffled), expected, "shuffled, it")
    mirrored = [[-x for x in group] for group in data]
    same(summary(mirrored, decreasing="test"), expected, "mirrored, it")


@law(studies(groups=(4, 5), most=3, values=4), method=methods, cost=2)
def many_groups(**case: Any) -> None:
    """With four or five groups too, the chosen thresholds beat all others."""
    check_search(*_searched(**case))


@law(studies(groups=(2, 2)), method=methods, inside=st.integers(0, 1))
def inside_an_interval(**case: Any) -> None:
    """With either group between two thresholds, the chosen interval beats all others."""
    check_search(*_searched(**case))


@law(data=results(2, most=6), rival=results(2, most=6), cost=2)
def empirical_proportions(data: Samples, rival: Samples) -> None:
    """With empirical proportions and m = n, a group requires the fewest any test got right."""
    # The same people for both tests, and one more per group that both get right.
    pairs = [[(2 * g + 1, 2 * g + 1), *zip(data[g], rival[g], strict=False)] for g in (0, 1)]
    tests = {name: [[pair[i] for pair in group] for group in pairs] for i, name in enumerate("AB")}
    result = compare(study(tests), m_per_group="n", proportions="empirical", at={"A": 2, "B": 2})
    observed = [EnumeratedStudy(groups, (0, 1)).correct([2]) for groups in tests.values()]
    for performance in result.results:
        same(performance.required, tuple(map(min, *observed)), "the required count")


@law(studies(), method=methods, copies=st.sampled_from([1, 1500]), cost=4)
def float_choices(
    data: Samples, m: list[int], proportions: Shares, method: str, copies: int
) -> None:
    """The float path chooses the exact path's thresholds, and prints the same digits."""

    def summary(arithmetic: str) -> list[Any]:
        groups, sizes = [group * copies for group in data], [size * copies for size in m]
        result = _assess(groups, sizes, proportions, thresholds=method, arithmetic=arithmetic)
        return [(c.thresholds, for_parsers(c.lower), for_parsers(c.upper)) for c in result.optima]

    same(summary("float"), summary("exact"), "the float path's choice")


@st.composite
def _any_method(draw: st.DrawFn) -> dict[str, Any]:
    """A study with a method, and with a group inside an interval where that suits both."""
    method = draw(st.sampled_from([*METHODS, "specificity=0.5", "sensitivity=0.75"]))
    case = draw(studies(groups=(2, 2 if "=" in method else 3)))
    may_be_inside = len(case["data"]) == 2 and "=" not in method and method != "pairwise"
    inside = draw(st.sampled_from([None, 0, 1])) if may_be_inside else None
    return case | {"method": method, "inside": inside}


def check_method(result: Performance, trial: EnumeratedStudy, search: BruteForceSearch) -> None:
    """Each listed optimum attains the maximum, and a tie goes to the largest product of counts."""
    best = search.maximisers(trial, list(trial.every_choice()))
    best_counts = set(map(trial.correct, best))
    for choice in result.optima:
        values = tuple(float(threshold.value) for threshold in choice.thresholds)
        same(choice.correct, trial.correct(values), "the count at the printed thresholds")
        same(choice.correct in best_counts, True, "that the counts are best")
    if search.method not in ("lower", "upper", "pairwise"):
        same(result.maximised, (search.score(trial, best[0]),), "the maximised value")
        largest = max(map(math.prod, best_counts))
        same(math.prod(result.correct), largest, "the product of the correct counts")


@law(_any_method())
def every_method_finds_its_maximum(**case: Any) -> None:
    """Each threshold method reaches the largest value that any thresholds give, and reports it."""
    trial, result = _searched(**case)
    check_method(
        result,
        trial,
        BruteForceSearch(case["method"], case["m"], papers_criterion(result).required),
    )
