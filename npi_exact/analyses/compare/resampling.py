"""How the verdicts and the thresholds of a comparison vary over the bootstrap's resamples."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from npi_exact.analyses.pipeline.arithmetic import make_arithmetic
from npi_exact.analyses.pipeline.resampler import Resampler
from npi_exact.analyses.pipeline.verdicts import Conclusion, conclusion
from npi_exact.core import equations
from npi_exact.core.arithmetic import sortable
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.readings import Reading
from npi_exact.data.study import Counts
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, each, rows
from npi_exact.thresholds.gaps import exact_thresholds
from npi_exact.thresholds.scores import distinct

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
    none: fields.Integer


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

    test: fields.Test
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

    resamples: fields.Integer
    seed: fields.Integer
    verdicts: Annotated[tuple[VerdictCounts, ...], rows(VerdictCounts)]
    thresholds: Annotated[tuple[Spread, ...], rows(Spread)]


class _Places(NamedTuple):
    """Where a lower and an upper probability stand among all of one criterion."""

    lower: int
    upper: int


def summarise(resampler: Resampler, pairs: Sequence[tuple[str, str]]) -> Resampling:
    """Count each pair's verdicts, and find each test's spread of thresholds, over the resamples.

    A pair's resamples depend on those two tests alone, and a test's spread on itself alone.
    """
    verdicts = []
    for tests in tracked(pairs, activity="Resampling pairs"):
        refits = {
            test: resampler.refits(test, bootstrap)
            for test, bootstrap in resampler.together(tests).items()
        }
        for criterion in resampler.criteria[tests[0]]:
            correct = {test: refits[test][criterion].correct for test in tests}
            verdicts.append(_count(tests, criterion.m, *_places(resampler, criterion, correct)))
    # A combination's thresholds are on another scale in each resample.
    single = [test for test in resampler.study.markers if not resampler.has_fitted_weights(test)]
    spreads = [spread for test in single for spread in _spreads(resampler, test)]
    resamples = min(resampler.resamples.values())
    return Resampling(resamples, resampler.seed, tuple(verdicts), tuple(spreads))


def _places(
    resampler: Resampler, criterion: AnyCriterion, correct: dict[str, Counts]
) -> list[list[_Places]]:
    """Each test's bounds in each resample, as small integers that compare as the bounds do.

    The integers are the ranks among all bounds that occur. So each long fraction is worked out and
    sorted once, however many resamples have it.
    """
    arithmetic = make_arithmetic("exact")

    @cache
    def bounds(n: tuple[int, ...], counts: tuple[int, ...]) -> tuple[object, object]:
        joint = equations.bounds(
            equations.intervals(resampler.rule, counts), n, criterion, arithmetic
        )
        return sortable(joint.lower), sortable(joint.upper)

    distinct_bounds, rows_of_resamples = [], []
    for test, in_resamples in correct.items():
        distinct_counts, which = distinct(in_resamples.T)
        n = resampler.study.tests[test].n
        distinct_bounds.append([bounds(n, counts) for counts in distinct_counts])
        rows_of_resamples.append(which.tolist())
    probabilities = {p for of_test in distinct_bounds for ends in of_test for p in ends}
    place = {p: i for i, p in enumerate(sorted(probabilities))}  # type: ignore[type-var]
    places = []
    for of_test, which_rows in zip(distinct_bounds, rows_of_resamples, strict=True):
        ranked = [_Places(place[lower], place[upper]) for lower, upper in of_test]
        places.append([ranked[row] for row in which_rows])
    return places


def _count(
    tests: tuple[str, str], m: tuple[int, ...], a: list[_Places], b: list[_Places]
) -> VerdictCounts:
    """How often each verdict comes up between two tests' bounds, resample by resample."""
    seen = Counter(map(conclusion, [tests] * len(a), a, b))
    first, second = tests
    return VerdictCounts(
        tests,
        m,
        strong=(seen[Conclusion("strong", first)], seen[Conclusion("strong", second)]),
        weak=(seen[Conclusion("weak", first)], seen[Conclusion("weak", second)]),
        none=seen[Conclusion("none", None)],
    )


def _spreads(resampler: Resampler, test: str) -> Iterator[Spread]:
    """For each m, the quantiles of each of a test's thresholds over the resamples."""
    marker, keys = resampler.study.marker(test), resampler.ranks[test].keys

    @cache
    def values(*gaps: tuple[float, ...]) -> list[Reading]:
        """The thresholds in the gaps between two tuples of ranks: those below, and those above."""
        low, high = ([x if math.isinf(x) else keys[int(x)] for x in ranks] for ranks in gaps)
        return [threshold.value for threshold in exact_thresholds(marker, low, high)]

    for criterion in resampler.criteria[test]:
        if fits := resampler.own_refit(test, criterion).refit.fits:
            ends = (map(tuple, ranks.tolist()) for ranks in (fits.low, fits.high))
            # How many resamples chose each set of gaps. Each set is turned into thresholds once.
            gaps = Counter(zip(*ends, strict=True))
            by_threshold = zip(*(values(*gap) for gap in gaps), strict=True)
            points = (
                _quantiles(drawn_values, list(gaps.values())) for drawn_values in by_threshold
            )
            yield Spread(test, criterion.m, *zip(*points, strict=True))


def _quantiles(values: Sequence[Reading], times: Sequence[int]) -> list[Reading]:
    """The 2.5%, 50% and 97.5% quantiles of values that each occur so many `times`."""
    ordered = sorted(
        zip(values, times, strict=True), key=lambda pair: (pair[0].number, pair[0].side)
    )
    totals = np.cumsum([count for _, count in ordered])
    last = totals[-1] - 1
    ranks = totals[-1] // 40, last // 2, last - totals[-1] // 40
    return [ordered[i][0] for i in totals.searchsorted(ranks, "right")]
