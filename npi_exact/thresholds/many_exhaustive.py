"""The exhaustive search on the samples of a batch, or the resamples of a study."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Counts, Keys, Sample
from npi_exact.thresholds import corners, exhaustive
from npi_exact.thresholds.exhaustive import CountsBelow, ExhaustiveSearch, OwnMethod
from npi_exact.thresholds.many_samples import Interleaver, ManyFitter, SearchTables, chunks
from npi_exact.thresholds.methods import FitProblem, Method, OwnBound


class ManyExhaustiveFitter(ManyFitter):
    """A `ManyFitter` for a researcher's own criterion or rule."""

    _method: OwnMethod

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.takes_tallies = True

    @cached_property
    def _exhaustive_searches(self) -> list[ExhaustiveSearch]:
        problems = (
            FitProblem(self._rule, self._n, own, self._arithmetic) for own in self._criteria
        )
        return [ExhaustiveSearch(self._method, problem) for problem in problems]

    def add_rows(self, groups: Sequence[Keys]) -> None:
        if isinstance(self._method, OwnBound) and len(self._rule.sides) == 1:
            self._add_corners(*groups)
            return
        choices = exhaustive.count_choices(sum(self._n) + 1, self._rule, self._method)
        for rows in chunks(len(groups[0]), choices):
            self._add_every_point([np.sort(group[rows], axis=1) for group in groups])

    def add_tallies(self, results: Sequence[Keys], times: Sequence[Counts]) -> None:
        """The points of the study serve all its resamples."""
        tallies = list(map(corners.Tallies.of, results, times))
        samples = [Sample(own.results) for own in tallies]
        points = exhaustive.cut_points(samples, self._rule, self._method)
        up_to = [
            own.up_to[sample.up_to(points)] for own, sample in zip(tallies, samples, strict=True)
        ]
        resamples = times[0].shape[1]
        counts = np.empty((len(self._criteria), len(self._rule.sides), 2, resamples), np.int64)
        for part in chunks(
            resamples, exhaustive.count_choices(len(points), self._rule, self._method)
        ):
            below = exhaustive.counts_below(
                self._rule, [own[:, part].astype(np.int64) for own in up_to]
            )
            counts[..., part] = self._best(below)
        for step, below_best in enumerate(counts):
            self._store(step, below_best, lambda group, ranks: tallies[group].at(ranks))
        self._done += resamples

    def _add_corners(self, earlier: Keys, later: Keys) -> None:
        """Of two groups, a monotone criterion does best just under a result of the later one."""
        if not self._interleavers:
            self._interleavers = [Interleaver(len(earlier), sum(self._n))]
        pair = self._interleavers[0].interleave(earlier, later)
        rows, later_below = np.arange(len(earlier)), np.arange(self._n[1] + 1)[:, np.newaxis]
        best = self._best([(pair.earlier_below, later_below)])
        for fits, ((of_earlier, of_later),) in zip(self._fits, best, strict=True):
            self._fill(fits, rows, [pair], [(of_earlier, of_later)])
        self._refit_degenerate([earlier, later])
        self._done += len(earlier)

    def _add_every_point(self, groups: Sequence[Keys]) -> None:
        """Each group's rows are sorted."""
        pooled, samples = np.hstack(groups), len(groups[0])
        order = np.argsort(pooled, axis=1, kind="stable")
        ordered = np.take_along_axis(pooled, order, axis=1)
        labels = np.repeat(np.arange(len(groups)), self._n).take(order.T)
        up_to = np.zeros((len(groups), len(labels) + 1, samples), np.int64)
        for group, own in enumerate(up_to):
            np.cumsum(labels == group, axis=0, out=own[1:])
        if (is_tied := (ordered[:, :-1] == ordered[:, 1:]).T).any():
            # No threshold lies between equal results, so such a point repeats the one before it.
            up_to[:, 1:-1] *= ~is_tied
            np.maximum.accumulate(up_to, axis=1, out=up_to)
        ends = [np.pad(own, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf)) for own in groups]
        for step, below in enumerate(self._best(exhaustive.counts_below(self._rule, list(up_to)))):
            self._store(step, below, lambda group, ranks: ends[group][np.arange(samples), ranks])
        self._refit_degenerate(groups)
        self._done += samples

    def _best(self, below: CountsBelow) -> Counts:
        """By criterion, threshold, side and sample: the counts below the best thresholds."""
        counts = np.empty((len(self._criteria), len(below), 2, below[0][0].shape[1]), np.int64)
        for search, of_criterion in zip(self._exhaustive_searches, counts, strict=True):
            best = search.best(below)
            of_criterion[:, :, best.samples] = best.below
        return counts

    def _store(self, step: int, below: Counts, result_at: Callable[[int, Counts], Keys]) -> None:
        """`result_at` gives a group's result of a rank in each sample, infinite past the ends."""
        correct, low, high = (own[self._done :][: below.shape[-1]] for own in self._fits[step])
        correct[:] = np.transpose(self._rule.correct(list(below), self._n))
        for t, (sides, counts) in enumerate(zip(self._rule.sides, below, strict=True)):
            low[:, t] = np.maximum(*map(result_at, sides, counts))
            high[:, t] = np.minimum(*map(result_at, sides, counts + 1))

    def _refit_degenerate(self, groups: Sequence[Keys]) -> None:
        """Where a lower probability may be 0, a criterion's ties depend on which points are tried.

        Those samples are fitted alone, as `compare` would fit them.
        """
        if isinstance(self._method, OwnBound):
            for step, fits in enumerate(self._fits):
                correct = fits.correct[self._done :][: len(groups[0])]
                lower_k = correct + FitProblem(self._rule, self._n, None, self._arithmetic).shifts(
                    "lower"
                )
                for row in np.flatnonzero(lower_k.min(axis=1) <= 0).tolist():
                    self._fit_one([Sample.of(own[row]) for own in groups], self._done + row, [step])


def many_fitter(
    rule: Rule,
    method: Method,
    n: tuple[int, ...],
    criteria: Sequence[AnyCriterion],
    samples: int,
    dtype: np.dtype[Any],
    known: SearchTables | None = None,
) -> ManyFitter:
    kind = ManyExhaustiveFitter if isinstance(method, OwnMethod) else ManyFitter
    return kind(rule, method, n, criteria, samples, dtype, known)
