"""The exhaustive search on the samples of a batch, or the resamples of a study."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from npi_exact.core import equations
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Counts, Keys, Sample
from npi_exact.thresholds import corners, exhaustive
from npi_exact.thresholds.exhaustive import Choices, CountsBelow, ExhaustiveSearch, OwnMethod
from npi_exact.thresholds.many_samples import Interleaver, ManyFitter, SearchTables, chunks
from npi_exact.thresholds.methods import FitProblem, Method, OwnBound

# Settling ties takes many small steps, so it waits for this many choices.
_CHOICES_AT_ONCE = 2**16


class ManyExhaustiveFitter(ManyFitter):
    """A `ManyFitter` for a researcher's own criterion or rule."""

    _method: OwnMethod

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.takes_frequencies = True
        problems = (
            FitProblem(self._rule, self._n, criterion, self._arithmetic)
            for criterion in self._criteria
        )
        self._exhaustive = [ExhaustiveSearch(self._method, problem) for problem in problems]
        # For each criterion: the tied choices so far, as their rows, counts and gaps.
        self._unsettled: list[list[tuple[Any, ...]]] = [[] for _ in self._criteria]

    def add_rows(self, groups: Sequence[Keys]) -> None:
        """Fit the next samples. Each group has one in each row."""
        if isinstance(self._method, OwnBound) and len(self._rule.sides) == 1:
            # Of two groups, a monotone criterion does best just under a result of the later one.
            self._interleavers = self._interleavers or [Interleaver(len(groups[0]), sum(self._n))]
            pair = self._interleavers[0].interleave(*groups)
            at_corners = [(pair.earlier_below, np.arange(self._n[1] + 1)[:, np.newaxis])]

            def gaps_of(near: Choices) -> list[tuple[Keys, Keys]]:
                return [pair.gap_after(near.samples, near.below[0].sum(axis=0))]

            self._add(at_corners, groups, gaps_of)
            return
        choices = exhaustive.count_choices(sum(self._n) + 1, self._rule, self._method)
        for rows in chunks(len(groups[0]), choices):
            part = [np.sort(group[rows], axis=1) for group in groups]
            below = exhaustive.counts_below(self._rule, list(_counts_at_every_point(part)))
            self._add(below, part, partial(self._gaps, part))

    def add_frequencies(self, results: Sequence[Keys], times: Sequence[Counts]) -> None:
        """Fit the next resamples. Each is a column of how often it holds each of the `results`.

        A resample has no result that the study lacks, so the study's cut points serve for all.
        """
        groups = list(map(corners.ResampledGroup.of, results, times))
        samples, resamples = [Sample(group.results) for group in groups], times[0].shape[1]
        points = exhaustive.cut_points(samples, self._rule, self._method)
        up_to = [
            group.up_to[sample.up_to(points)] for group, sample in zip(groups, samples, strict=True)
        ]
        choices = exhaustive.count_choices(len(points), self._rule, self._method)
        # The best choice's counts below, by criterion, threshold, side and resample.
        counts = np.empty((len(self._criteria), len(self._rule.sides), 2, resamples), np.int64)
        for part in chunks(resamples, choices):
            part_up_to = [of_group[:, part].astype(np.int64) for of_group in up_to]
            below = exhaustive.counts_below(self._rule, part_up_to)
            for search, best in zip(self._exhaustive, counts, strict=True):
                near = search.near_best(below)
                chosen = near.take(search.settled(near))
                best[:, :, part.start + chosen.samples] = chosen.below
        for step, best in enumerate(counts):
            gaps = _gaps(self._rule, best, lambda group, ranks: groups[group].at(ranks))
            self._store(step, self._done + np.arange(resamples), best, np.array(gaps))
        self._done += resamples

    def _gaps(self, groups: Sequence[Keys], near: Choices) -> list[tuple[Keys, Keys]]:
        """The ends of the gaps of some choices, from each group's sorted rows."""
        ends = [
            np.pad(results, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
            for results in groups
        ]
        return _gaps(self._rule, near.below, lambda group, ranks: ends[group][near.samples, ranks])

    def _add(
        self,
        below: CountsBelow,
        groups: Sequence[Keys],
        gaps_of: Callable[[Choices], list[tuple[Keys, Keys]]],
    ) -> None:
        """Fit the next samples among the choices that have these counts `below` them.

        A sample with one choice near its best is stored at once. Tied choices are put aside, and
        settled together when there are enough of them or no samples are left.
        """
        start, stop = self._done, self._done + len(groups[0])
        for step, search in enumerate(self._exhaustive):
            near, unsettled = search.near_best(below), self._unsettled[step]
            if len(alone := self._degenerate_samples(near)):
                near = near.where(~np.isin(near.samples, alone))
            for row in alone.tolist():
                self._fit_one([Sample.of(group[row]) for group in groups], start + row, [step])
            is_tied = np.bincount(near.samples)[near.samples] > 1
            rows, counts, gaps = start + near.samples, near.below, np.array(gaps_of(near))
            self._store(step, rows, counts, gaps)  # A tie is stored anew when it is settled.
            unsettled.append(tuple(array.compress(is_tied, -1) for array in (rows, counts, gaps)))
            is_last = stop == len(self._fits[step].correct)
            if is_last or sum(len(rows) for rows, *_ in unsettled) > _CHOICES_AT_ONCE:
                rows, counts, gaps = (
                    np.concatenate(arrays, axis=-1) for arrays in zip(*unsettled, strict=True)
                )
                best = search.settled(Choices.of(rows, counts))
                self._store(step, rows[best], counts[..., best], gaps[..., best])
                unsettled.clear()
        self._done = stop

    def _degenerate_samples(self, near: Choices) -> Counts:
        """The samples that have a choice near their best with a lower k of 0.

        There a criterion's ties depend on which points are tried. So those samples are fitted
        alone, as `compare` would fit them.
        """
        if not isinstance(self._method, OwnBound):
            return near.samples[:0]
        lower = equations.intervals(self._rule, self._rule.correct(list(near.below), self._n)).lower
        return np.unique(near.samples[np.minimum.reduce(lower) <= 0])

    def _store(self, step: int, rows: Counts, below: Counts, gaps: Keys) -> None:
        """Write the correct counts and the gaps' ends into these `rows` of a criterion's fits."""
        columns: Any = self._rule.correct(list(below), self._n), gaps[:, 0], gaps[:, 1]
        for array, of_array in zip(self._fits[step], columns, strict=True):
            for column, values in zip(array.T, of_array, strict=True):
                column[rows] = values


def _counts_at_every_point(groups: Sequence[Keys]) -> Counts:
    """Each group's count up to the start of the scale, and up to each pooled result.

    The array is indexed by group, point and sample.
    """
    pooled, n = np.hstack(groups), [group.shape[1] for group in groups]
    order = np.argsort(pooled, axis=1, kind="stable")
    ordered = np.take_along_axis(pooled, order, 1)
    labels = np.repeat(range(len(n)), n).take(order.T)  # The group of each result, in that order.
    up_to = np.zeros((len(n), sum(n) + 1, len(pooled)), np.int64)
    for group, counts in enumerate(up_to):
        np.cumsum(labels == group, axis=0, out=counts[1:])
    if (is_tied := (ordered[:, :-1] == ordered[:, 1:]).T).any():
        # No threshold lies between equal results, so such a point repeats the one before it.
        up_to[:, 1:-1] *= ~is_tied
        np.maximum.accumulate(up_to, axis=1, out=up_to)
    return up_to


def _gaps(
    rule: Rule, below: Counts, result_at: Callable[[int, Counts], Keys]
) -> list[tuple[Keys, Keys]]:
    """The nearest results of each threshold's two groups on either side of it.

    `result_at` gives a group's result of a rank, which is infinite past the ends.
    """
    return [
        (np.maximum(*map(result_at, sides, counts)), np.minimum(*map(result_at, sides, counts + 1)))
        for sides, counts in zip(rule.sides, below, strict=True)
    ]


def many_fitter(
    rule: Rule,
    method: Method,
    n: tuple[int, ...],
    criteria: Sequence[AnyCriterion],
    samples: int,
    dtype: np.dtype[Any],
    known: SearchTables | None = None,
) -> ManyFitter:
    """The fitter of many samples that suits a method."""
    kind = ManyExhaustiveFitter if isinstance(method, OwnMethod) else ManyFitter
    return kind(rule, method, n, criteria, samples, dtype, known)
