"""Thresholds fitted to each of many samples."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from npi_exact.diagnosis.arithmetic import ExactArithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Rule
from npi_exact.simulation.array_search import ArraySearch
from npi_exact.simulation.interleaving import Interleaver, Interleaving
from npi_exact.studies.sample import Counts, Keys, Sample, neighbours
from npi_exact.thresholds.choosing import fitter_for
from npi_exact.thresholds.methods import LOWER, Fit, Method, Pairwise
from npi_exact.thresholds.optima import gaps_of

# The results in a chunk of samples: few enough for its arrays to stay in the processor's cache.
_CHUNK = 2**17
# The array search tabulates every count, and pairs those of a middle group.
_COUNTS_WORTH_A_SEARCH, _LARGEST_MIDDLE = 40, 1_000


class Fits(NamedTuple):
    """A row for each sample: its `correct` counts, and the `low` and `high` end of each gap."""

    correct: Counts
    low: Keys
    high: Keys


class ManyFitter:
    """Fits one test's thresholds to sample after sample, for each of some criteria."""

    def __init__(
        self,
        rule: Rule,
        method: Method,
        n: tuple[int, ...],
        criteria: Sequence[Criterion],
        samples: int,
        dtype: np.dtype[Any],
    ) -> None:
        self._rule, self._method, self._n = rule, method, n
        self._criteria = criteria if method.needs_criterion else criteria[:1]
        self._arithmetic, self._done = ExactArithmetic(), 0
        ends = (samples, len(rule.sides))
        self._fits = [
            Fits(
                np.empty((samples, len(n)), np.int64), np.empty(ends, dtype), np.empty(ends, dtype)
            )
            for _ in self._criteria
        ]
        self.fits = self._fits if method.needs_criterion else self._fits * len(criteria)
        self._searches: list[list[ArraySearch]] = []
        self._interleavers: list[Interleaver] = []
        self._uses_arrays = (
            rule.inside is None
            and sum(n) <= _COUNTS_WORTH_A_SEARCH * samples
            and max(n[1:-1], default=0) <= _LARGEST_MIDDLE
        )

    def add_rows(self, groups: Sequence[Keys]) -> None:
        """Fit the next samples. Each group has one in each row."""
        if not self._uses_arrays:
            self.add_samples(list(map(Sample.of, rows)) for rows in zip(*groups, strict=True))
            return
        if not self._searches:  # The first chunk is the largest.
            self._searches = list(map(self._searches_for, self._criteria))
            size, dtype = len(groups[0]), groups[0].dtype
            self._interleavers = [Interleaver(size, a + b, dtype) for a, b in pairwise(self._n)]
        pairs = list(map(Interleaver.interleave, self._interleavers, groups[:-1], groups[1:]))
        unsettled = np.ones((len(groups[0]), len(self._criteria)), dtype=bool)
        for step, (searches, fits) in enumerate(zip(self._searches, self._fits, strict=True)):
            unsettled[self._settle(searches, pairs, fits), step] = False
        for row in np.flatnonzero(unsettled.any(axis=1)).tolist():
            samples = [Sample.of(group[row]) for group in groups]
            self._fit_one(samples, self._done + row, np.flatnonzero(unsettled[row]))
        self._done += len(groups[0])

    def add_samples(self, studies: Iterable[Sequence[Sample]]) -> None:
        """Fit the next samples, one at a time."""
        for samples in studies:
            self._fit_one(samples, self._done, range(len(self._criteria)))
            self._done += 1

    def _searches_for(self, criterion: Criterion) -> list[ArraySearch]:
        """One search, or one for each pair of neighbouring groups."""
        if not isinstance(self._method, Pairwise):
            return [
                ArraySearch(self._method, Fit(self._rule, self._n, criterion, self._arithmetic))
            ]
        pairs = zip(pairwise(self._n), *map(pairwise, criterion), strict=True)
        return [
            ArraySearch(LOWER, Fit(Rule.of(2), n, Criterion(m, required), self._arithmetic))
            for n, m, required in pairs
        ]

    def _settle(self, searches: list[ArraySearch], pairs: list[Interleaving], fits: Fits) -> Counts:
        """Fill in the rows that the array search can settle, and say which those are."""
        below = [pair.earlier_below for pair in pairs]
        if len(searches) == 1:
            rows, later = searches[0].best(below)
        else:
            later = np.full((len(pairs), len(pairs[0].values)), -1)
            for search, own_below, own_later in zip(searches, below, later, strict=True):
                settled, (count,) = search.best([own_below])
                own_later[settled] = count
            rows = np.flatnonzero(later.min(axis=0) >= 0)
            later = later[:, rows]
        counts = [
            (own.take(count * own.shape[1] + rows), count)
            for own, count in zip(below, later, strict=True)
        ]
        gaps = [pair.gap_after(rows, a + b) for pair, (a, b) in zip(pairs, counts, strict=True)]
        low, high = np.transpose(gaps, (1, 2, 0))
        found = np.transpose(self._rule.correct(counts, self._n)), low, high
        for array, values in zip(fits, found, strict=True):
            array[self._done :][rows] = values
        # Pairwise thresholds that cross have yet to move.
        return rows.compress((low[:, :-1] <= low[:, 1:]).all(axis=1))

    def _fit_one(self, samples: Sequence[Sample], row: int, steps: Iterable[int]) -> None:
        fitter = fitter_for(samples, self._rule, self._method, self._arithmetic)
        for step in steps:
            fits, below = self._fits[step], gaps_of(fitter.best(self._criteria[step])[0])
            fits.correct[row] = self._rule.correct(below, self._n)
            pairs = ([samples[group] for group in sides] for sides in self._rule.sides)
            fits.low[row], fits.high[row] = np.transpose(list(map(neighbours, pairs, below)))


def chunks(samples: int, people: int) -> list[slice]:
    size = max(_CHUNK // people, 1)
    return [slice(start, min(start + size, samples)) for start in range(0, samples, size)]
