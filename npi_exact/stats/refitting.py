"""Repeating a test's fit in each bootstrap resample, and classifying people by that fit.

A single test's fit is its thresholds, and a combination's is its weights too.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.combinations import SCORE_DECIMALS
from npi_exact.data.study import CorrectCounts, Counts, Marker
from npi_exact.floats.tails import Floats
from npi_exact.progress import DeferredProgress, tracked
from npi_exact.stats import weights
from npi_exact.stats.bootstrap import Draws, FrequencyCache, Ranks, ResampleBlock
from npi_exact.thresholds.classifying import assigned_groups
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector
from npi_exact.thresholds.many_exhaustive import many_fitter
from npi_exact.thresholds.many_samples import Fits, ManyFitter, SearchTables, chunks

# Ranks for a single test, and scores for a combination.
Results: TypeAlias = NDArray[np.int64] | NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Refit:
    """A test's thresholds in each resample, with a row for each.

    `cuts` has the highest rank at or below each threshold, and `correct` counts those of the
    resample's people whom they classify correctly. Fitted thresholds have their gaps in `fits`.
    """

    cuts: Results
    correct: Counts
    fits: Fits | None


class Workspace:
    """What the bootstraps of one request reuse, and the progress of their `expected_fits`."""

    def __init__(self, expected_fits: int = 0) -> None:
        self.frequencies = FrequencyCache()
        self.search_tables: SearchTables = {}
        self.progress = DeferredProgress("Resampling", expected_fits)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The resamples of one test, whose `ranks` list its people in the order that `draws` means."""

    data: Marker | CorrectCounts
    ranks: Ranks
    rule: Rule
    draws: Draws
    workspace: Workspace

    def frequencies(self) -> Iterable[ResampleBlock]:
        """How often each person is drawn: for each group, a column for each resample."""
        return self.workspace.frequencies.of(self.draws)

    def times_drawn(self) -> Iterator[ResampleBlock]:
        """How often each person is drawn: for each group, a row for each of a few resamples."""
        for block, times in self.frequencies():
            for part in chunks(block.stop - block.start, sum(self.data.n)):
                rows = slice(block.start + part.start, block.start + part.stop)
                yield rows, [group[:, part].T.astype(np.int64, order="C") for group in times]

    def with_progress(self, blocks: Iterable[ResampleBlock]) -> Iterator[ResampleBlock]:
        """Pass over the resamples, and count that as one fit of each."""
        for rows, arrays in blocks:
            yield rows, arrays
            self.workspace.progress.add(rows.stop - rows.start)

    def refit(self, selector: ThresholdSelector, criteria: Sequence[AnyCriterion]) -> list[Refit]:
        """For each criterion, the thresholds that the selector would take in each resample.

        Criteria that have the same thresholds by their nature share one `Refit`.
        """
        if not isinstance(selector, FittedThresholds):
            given = [self._given_cuts(selector, criterion) for criterion in criteria]
            recounted = {cuts: self._recount(cuts) for cuts in set(given)}
            return [recounted[cuts] for cuts in given]
        fitter = many_fitter(
            self.rule,
            selector.fitted_by,
            selector.n,
            criteria,
            self.draws.resamples,
            np.dtype(float),
            self.workspace.search_tables,
        )
        self._feed(fitter)
        distinct = fitter.fits if selector.needs_criterion else fitter.fits[:1]
        refits = [Refit(self._cuts(fits), fits.correct, fits) for fits in distinct]
        return refits if selector.needs_criterion else refits * len(criteria)

    def results(self, rows: slice | Counts, group: int) -> Results:
        """What the thresholds of some resamples apply to, for each of a group's people."""
        return self.ranks.by_group[group]

    def is_right(self, refit: Refit, rows: slice | Counts, group: int) -> NDArray[np.bool_]:
        """For some resamples, which of a group's people in the study their fits get right."""
        assigned = assigned_groups(self.rule, self.results(rows, group), refit.cuts[rows])
        return np.asarray(assigned == group)

    def correct_in_study(self, refit: Refit) -> Counts:
        """For each resample, how many of each of the study's own groups its fit gets right."""
        # up_to[group][r + 1] counts the group's people with a rank of at most r, from r = -1.
        places = len(self.ranks.keys) + 1
        up_to = [np.bincount(ranks + 1, minlength=places).cumsum() for ranks in self.ranks.by_group]
        below = [
            (up_to[earlier][cut], up_to[later][cut])
            for (earlier, later), cut in zip(self.rule.sides, refit.cuts.T + 1, strict=True)
        ]
        return np.column_stack(self.rule.correct(below, self.data.n))

    def _feed(self, fitter: ManyFitter) -> None:
        """Give the fitter every resample: as frequencies if it takes those, or else as rows."""
        if fitter.takes_frequencies:
            for _, times in self.with_progress(self.frequencies()):
                fitter.add_frequencies(
                    [ranks.astype(float) for ranks in self.ranks.by_group], times
                )
        else:
            self._feed_rows(fitter)

    def _feed_rows(self, fitter: ManyFitter) -> None:
        for rows, drawn in self.with_progress(self.draws.people()):
            fitter.add_rows(self._drawn_results(rows, drawn))

    def _drawn_results(self, rows: slice, drawn: list[Counts]) -> list[Floats]:
        """The results of the people drawn: for each group, a row for each resample."""
        groups = zip(self.ranks.by_group, drawn, strict=True)
        return [ranks.astype(float).take(people) for ranks, people in groups]

    def _cuts(self, fits: Fits) -> Results:
        """The middle of each gap in ranks, rounded down and up in turn so as to favour no group."""
        # Neighbouring gaps may overlap, and the thresholds must still be in order.
        first = np.maximum.accumulate(np.maximum(fits.low, -1), axis=1)
        above = np.minimum(fits.high, len(self.ranks.keys))
        last = np.minimum.accumulate(above[:, ::-1], axis=1)[:, ::-1] - 1
        turns = np.arange(len(first))[:, np.newaxis] % 2
        return np.asarray((first + last + turns) // 2, dtype=np.int64)

    def _given_cuts(
        self, selector: ThresholdSelector, criterion: AnyCriterion
    ) -> tuple[float, ...]:
        """The highest rank at or below each given threshold, or -1 if there is none."""
        marker = self.data
        if isinstance(marker, CorrectCounts):
            return tuple(range(len(self.rule.sides)))
        points = (marker.oriented(t.value) for t in selector.cuts(criterion)[0].thresholds)
        return tuple(bisect_right(self.ranks.keys, x, key=marker.reading) - 1 for x in points)

    def _recount(self, given: tuple[float, ...]) -> Refit:
        """The `given` thresholds in each resample: they stay, and only their counts change."""
        cuts, correct = np.tile(given, (self.draws.resamples, 1)), []
        for rows, drawn in self.with_progress(self.draws.people()):
            by_group = [
                np.count_nonzero(assigned_groups(self.rule, results, cuts[0]) == group, axis=1)
                for group, results in enumerate(self._drawn_results(rows, drawn))
            ]
            correct.append(np.column_stack(by_group))
        return Refit(cuts, np.vstack(correct), None)


@dataclass(frozen=True, eq=False)
class CombinationBootstrap(Bootstrap):
    """Each resample fits its own weights to the `values`, and so has its own scores.

    `values` has a row for each person, the first group's first, and a column for each test.
    """

    values: Floats
    by: str

    @cached_property
    def _coefficients(self) -> Floats:
        """For each resample, each column's coefficient, and then the constant that centres it."""
        resamples, controls = self.draws.resamples, self.data.n[0]
        coefficients = np.empty((resamples, self.values.shape[1] + 1))
        parts = tracked(chunks(resamples, len(self.values)), activity="Refitting weights")
        for rows, (_, by_group) in zip(parts, self.times_drawn(), strict=True):
            times = np.hstack(by_group)
            if self.by == "auc":
                fitted, _ = weights.by_auc(self.values, controls, times, stream=1 + rows.start)
            else:
                fitted = weights.by_logistic_regression(self.values, controls, times, 1e-3)
            means, deviations = weights.moments(self.values, times)
            coefficients[rows, :-1] = fitted / deviations
            coefficients[rows, -1] = -(fitted * means / deviations).sum(axis=1)
        return coefficients

    def results(self, rows: slice | Counts, group: int) -> Floats:
        """A group's scores by the weights of some resamples, with a row for each."""
        fitted, people = self._coefficients[rows], np.split(self.values, self.data.n[:1])[group]
        return np.round(fitted[:, :-1] @ people.T + fitted[:, -1:], SCORE_DECIMALS)

    def correct_in_study(self, refit: Refit) -> Counts:
        return np.block(
            [
                [self.is_right(refit, rows, group).sum(axis=1, keepdims=True) for group in (0, 1)]
                for rows in chunks(self.draws.resamples, len(self.values))
            ]
        )

    def _feed(self, fitter: ManyFitter) -> None:
        """Give the fitter rows: each resample orders the people by its own scores."""
        self._feed_rows(fitter)

    def _drawn_results(self, rows: slice, drawn: list[Counts]) -> list[Floats]:
        return [
            np.take_along_axis(self.results(rows, group), people, axis=1)
            for group, people in enumerate(drawn)
        ]

    def _cuts(self, fits: Fits) -> Floats:
        """The midpoints of the gaps, raised where needed to keep the thresholds in order."""
        return np.maximum.accumulate((fits.low + fits.high) / 2, axis=1)

    def _given_cuts(
        self, selector: ThresholdSelector, criterion: AnyCriterion
    ) -> tuple[float, ...]:
        return tuple(float(threshold.value) for threshold in selector.cuts(criterion)[0].thresholds)
