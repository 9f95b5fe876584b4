"""Does a verdict survive another sample? A bootstrap, which is ours and no part of NPI."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from npi_exact import limits
from npi_exact.analyses.performance import Conclusion, conclusion
from npi_exact.analyses.plan import DiagnosisPlan, make_arithmetic
from npi_exact.core import equations, parsing
from npi_exact.core.arithmetic import sortable
from npi_exact.core.criterion import Criterion
from npi_exact.data.readings import Reading
from npi_exact.data.study import Counts, Marker, Sample
from npi_exact.errors import option_context
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, each, rows
from npi_exact.thresholds.classifying import are_right
from npi_exact.thresholds.gaps import exact_thresholds
from npi_exact.thresholds.many_samples import Fits, ManyFitter, chunks, distinct


def fit_resamples(
    plan: DiagnosisPlan, criteria: Sequence[Criterion], resamples: int, seed: int
) -> tuple[dict[str, list[Counts]], dict[str, list[Fits]]]:
    """For each test and criterion: the correct counts, and the fits unless thresholds are given.

    A person's results stay together, if the study is paired.
    """
    markers = {test: plan.study.marker(test) for test in plan.study.tests}
    fitters = {
        test: ManyFitter(
            plan.rule, plan.method, marker.n, criteria, resamples, marker.keys[0].dtype
        )
        for test, marker in markers.items()
        if test not in plan.given
    }
    counted: dict[str, list[Counts]] = {test: [] for test in plan.given}
    generator = np.random.default_rng(seed)
    rows = max(sum(map(len, marker.keys)) for marker in markers.values())
    for chunk in tracked(chunks(resamples, rows)):
        draws: list[Counts] = []
        for test, marker in markers.items():
            if not draws or not plan.study.paired:
                draws = _draw(generator, marker, chunk.stop - chunk.start)
            if test in plan.given:
                counted[test].append(_count_right(plan, test, draws))
            elif marker.weights is None:
                fitters[test].add_rows(list(map(np.take, marker.keys, draws)))
            else:
                studies = zip(*draws, strict=True)
                fitters[test].add_samples(list(map(_sample, marker.keys, own)) for own in studies)
    fits = {test: fitter.fits for test, fitter in fitters.items()}
    correct = {test: [np.vstack(parts)] * len(criteria) for test, parts in counted.items()}
    return correct | {test: [fit.correct for fit in own] for test, own in fits.items()}, fits


def _draw(generator: "np.random.Generator", marker: Marker, resamples: int) -> list[Counts]:
    """For each group: who is drawn or, of a frequency table, how many from each row."""
    if marker.weights is None:
        return [generator.integers(n, size=(resamples, n)) for n in marker.n]
    groups = zip(marker.n, marker.weights, strict=True)
    return [generator.multinomial(n, weights / n, size=resamples) for n, weights in groups]


def _sample(keys: Any, weights: Counts) -> Sample:
    return Sample.of(keys[weights > 0], weights[weights > 0])


def _count_right(plan: DiagnosisPlan, test: str, draws: list[Counts]) -> Counts:
    marker, thresholds = plan.study.marker(test), plan.given[test].thresholds
    counts = []
    for group, drawn in enumerate(draws):
        is_right = are_right(marker, plan.rule, thresholds, group)
        counts.append(is_right[drawn].sum(axis=1) if marker.weights is None else drawn @ is_right)
    return np.column_stack(counts)


_Readings = Annotated[
    tuple[Reading, ...], each(FieldSerializer(fields.TEXT.schema, lambda x, _: str(x)))
]
_ForEachTest = Annotated[tuple[int, int], fields.COUNTS]


@dataclass(frozen=True)
class VerdictCounts:
    """How often each verdict on two tests came up among the resamples.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    m : tuple of int
        The number of future individuals in each group.
    strong, weak : tuple of int
        The resamples with that indication for each test.
    none : int
        Those with no indication.
    """

    tests: fields.Pair
    m: fields.FutureSizes
    strong: _ForEachTest
    weak: _ForEachTest
    none: fields.Count


@dataclass(frozen=True)
class Spread:
    """The spread of a test's thresholds over the resamples.

    Attributes
    ----------
    test : str
        The test's name.
    m : tuple of int
        The number of future individuals in each group.
    low, median, high : tuple of Reading
        Each threshold's 2.5%, 50% and 97.5% quantile.
    """

    test: fields.Text
    m: fields.FutureSizes
    low: _Readings
    median: _Readings
    high: _Readings


@dataclass(frozen=True)
class Resampling:
    """A bootstrap of a comparison, which is a simulation.

    Attributes
    ----------
    resamples, seed : int
        The number of resamples, and their seed.
    verdicts : tuple of VerdictCounts
        One for each pair of tests and m.
    thresholds : tuple of Spread
        One for each fitted test and m.
    """

    resamples: fields.Count
    seed: fields.Count
    verdicts: Annotated[tuple[VerdictCounts, ...], rows(VerdictCounts)]
    thresholds: Annotated[tuple[Spread, ...], rows(Spread)]


class _Places(NamedTuple):
    """Where a lower and an upper probability stand among all of one criterion."""

    lower: int
    upper: int


def resampled(
    plan: DiagnosisPlan,
    criteria: Sequence[Criterion],
    pairs: Sequence[tuple[str, str]],
    resamples: int,
    seed: int,
) -> Resampling:
    with option_context("seed"):
        seed = parsing.whole(seed, "the seed", least=0)
    with option_context("resample"):
        resamples = parsing.whole(resamples, "the number of resamples", least=1)
        markers = list(map(plan.study.marker, plan.study.tests))
        results = sum(len(keys) for marker in markers for keys in marker.keys)
        limits.check_resampling_size(
            resamples, results, (len(markers) + len(pairs)) * len(criteria)
        )
        for n in {marker.n for marker in markers}:
            limits.check_exact_size(n, max(plan.m), resamples * len(criteria))
    correct, fits = fit_resamples(plan, criteria, resamples, seed)
    places = [
        _places(plan, criterion, {test: counts[step] for test, counts in correct.items()})
        for step, criterion in enumerate(criteria)
    ]
    verdicts = [
        _count(tests, m, *(own[test] for test in tests))
        for tests in pairs
        for m, own in zip(plan.m, places, strict=True)
    ]
    spreads = [
        spread
        for test, own in fits.items()
        for spread in _spreads(test, plan.study.marker(test), plan.m, own)
    ]
    return Resampling(resamples, seed, tuple(verdicts), tuple(spreads))


def _places(
    plan: DiagnosisPlan, criterion: Criterion, correct: dict[str, Counts]
) -> dict[str, list[_Places]]:
    """Each test's bounds in each resample, as small integers that compare as the bounds do."""
    arithmetic = make_arithmetic("exact")

    @cache
    def bounds(n: tuple[int, ...], counts: tuple[int, ...]) -> tuple[object, object]:
        found = equations.bounds(equations.intervals(plan.rule, counts), n, criterion, arithmetic)
        return sortable(found.lower), sortable(found.upper)

    by_test = {}
    for test, rows_of_counts in correct.items():
        counts, which = distinct(rows_of_counts.T)
        by_test[test] = [bounds(plan.study.tests[test].n, own) for own in counts], which.tolist()
    values = sorted({p for own, _ in by_test.values() for ends in own for p in ends})  # type: ignore[type-var]
    place = {p: i for i, p in enumerate(values)}
    places = {}
    for test, (own, rows_own) in by_test.items():
        ranked = [_Places(place[lower], place[upper]) for lower, upper in own]
        places[test] = [ranked[i] for i in rows_own]
    return places


def _count(
    tests: tuple[str, str], m: tuple[int, ...], a: list[_Places], b: list[_Places]
) -> VerdictCounts:
    seen = Counter(map(conclusion, [tests] * len(a), a, b))
    first, second = tests
    return VerdictCounts(
        tests,
        m,
        strong=(seen[Conclusion("strong", first)], seen[Conclusion("strong", second)]),
        weak=(seen[Conclusion("weak", first)], seen[Conclusion("weak", second)]),
        none=seen[Conclusion("none", None)],
    )


def _spreads(
    test: str, marker: Marker, sizes: Sequence[tuple[int, ...]], fits: Sequence[Fits]
) -> list[Spread]:
    @cache
    def values(low: tuple[float, ...], high: tuple[float, ...]) -> list[Reading]:
        return [threshold.value for threshold in exact_thresholds(marker, low, high)]

    spreads = []
    for m, (_, low, high) in zip(sizes, fits, strict=True):
        gaps = Counter(zip(map(tuple, low.tolist()), map(tuple, high.tolist()), strict=True))
        by_threshold = zip(*(values(*gap) for gap in gaps), strict=True)
        points = (_quantiles(own, list(gaps.values())) for own in by_threshold)
        spreads.append(Spread(test, m, *zip(*points, strict=True)))
    return spreads


def _quantiles(values: Sequence[Reading], times: Sequence[int]) -> list[Reading]:
    """The values with a fortieth of all below, half below, and a fortieth above."""
    ordered = sorted(
        zip(values, times, strict=True), key=lambda pair: (pair[0].number, pair[0].side)
    )
    totals = np.cumsum([count for _, count in ordered])
    last = totals[-1] - 1
    ranks = totals[-1] // 40, last // 2, last - totals[-1] // 40
    return [ordered[i][0] for i in totals.searchsorted(ranks, "right")]
