"""The bootstrap: draw people, have a fit repeated on them, and classify people by that fit.

A resample draws people with replacement within their groups. People are put in a canonical order,
results are replaced by their ranks, and draws come from a bit generator's raw stream. So the order
of the rows, the units and NumPy's version change nothing.

A test's fit is its thresholds, and a combination's is its weights too. `optimism` adds the choice
of the first test.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.analyses import weights
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.data.combinations import SCORE_DECIMALS
from npi_exact.data.study import CorrectCounts, Counts, Keys, Marker
from npi_exact.floats.tails import Floats
from npi_exact.progress import Meter, tracked
from npi_exact.thresholds.classifying import assigned_groups
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector
from npi_exact.thresholds.many_samples import Fits, ManyFitter, chunks

# So many chunks of draws are tallied as one block.
_CHUNKS_IN_BLOCK = 4


class Ranks(NamedTuple):
    """A test's distinct `keys` in order, and for each group each person's place among them."""

    keys: Keys
    by_group: list[Counts]

    @classmethod
    def of(cls, test: Marker | CorrectCounts, rule: Rule) -> "Ranks":
        if isinstance(test, CorrectCounts):
            # A person's rank is a segment of the scale: their group's own, or its neighbour.
            own = [rule.segments.index(group) for group in range(len(test.n))]
            groups = zip(own, test.correct, test.n, strict=True)
            ranks = [np.repeat([i, abs(i - 1)], [s, n - s]) for i, s, n in groups]
            return cls(np.arange(len(rule.segments), dtype=float), ranks)
        keys = np.unique(np.concatenate(test.keys))
        people = test.weights or [1] * len(test.n)
        return cls(keys, list(map(np.repeat, map(keys.searchsorted, test.keys), people)))


class Refit(NamedTuple):
    """A test's thresholds in each resample, with a row for each.

    `cuts` has the highest rank at or below each threshold, and `correct` counts those of the
    resample's people whom they classify correctly. Fitted thresholds have their gaps in `fits`.
    """

    cuts: Counts
    correct: Counts
    fits: Fits | None


class Shared:
    """What a request's bootstraps share: the latest tallies, the searches' tables, and a meter."""

    def __init__(self, fits: int) -> None:
        self.tallies: dict[Any, list[tuple[slice, list[Counts]]]] = {}
        self.searches: dict[Any, Any] = {}
        self.meter = Meter("Resampling", fits)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """So many `resamples` of one test's people. Tests with the same `stream` draw the same ones."""

    data: Marker | CorrectCounts
    ranks: Ranks
    rule: Rule
    resamples: int
    seed: int
    stream: int
    shared: Shared

    def draws(self) -> Iterator[tuple[slice, list[Counts]]]:
        """Some of the resamples at a time: for each group, a row of the people drawn in each."""
        n = self.data.n
        generators = [np.random.PCG64([self.seed, self.stream, group]) for group in range(len(n))]
        for rows in chunks(self.resamples, sum(n)):
            count = rows.stop - rows.start
            raw = map(np.random.PCG64.random_raw, generators, [(count, size) for size in n])
            yield rows, list(map(_below, raw, n))

    def tallies(self) -> Iterable[tuple[slice, list[Counts]]]:
        """How often each resample holds each person: for each group, a column for each resample."""
        key = self.data.n, self.resamples, self.stream
        most_kept = limits.default_resamples(sum(self.data.n), thresholds=1)
        if self.resamples > most_kept:
            return self._tallies()
        if key not in self.shared.tallies:
            self.shared.tallies = {key: list(self._tallies())}
        return self.shared.tallies[key]

    def metered(
        self, parts: Iterable[tuple[slice, list[Counts]]]
    ) -> Iterator[tuple[slice, list[Counts]]]:
        """For a pass over the resamples that counts as a fit of each."""
        for rows, part in parts:
            yield rows, part
            self.shared.meter.add(rows.stop - rows.start)

    def _tallies(self) -> Iterator[tuple[slice, list[Counts]]]:
        tallied = ((rows, list(map(_tally, drawn))) for rows, drawn in self.draws())
        while block := list(islice(tallied, _CHUNKS_IN_BLOCK)):
            by_group = zip(*(times for _, times in block), strict=True)
            columns = [np.ascontiguousarray(np.vstack(own).T) for own in by_group]
            yield slice(block[0][0].start, block[-1][0].stop), columns

    def times_drawn(self) -> Iterator[tuple[slice, list[Counts]]]:
        """The same in rows, and a few at a time."""
        for block, times in self.tallies():
            for part in chunks(block.stop - block.start, sum(self.data.n)):
                rows = slice(block.start + part.start, block.start + part.stop)
                yield rows, [own[:, part].T.astype(np.int64, order="C") for own in times]

    def refit(self, selector: ThresholdSelector, criteria: Sequence[Criterion]) -> list[Refit]:
        """For each criterion, the thresholds that the selector would take in each resample."""
        if not isinstance(selector, FittedThresholds):
            given = [self._given_cuts(selector, criterion) for criterion in criteria]
            recounted = {cuts: self._recount(cuts) for cuts in set(given)}
            return [recounted[cuts] for cuts in given]
        fitter = ManyFitter(
            self.rule,
            selector.fitted_by,
            selector.n,
            criteria,
            self.resamples,
            np.dtype(float),
            self.shared.searches,
        )
        self._feed(fitter)
        # A method that needs no criterion has one fit for all of them.
        distinct = {id(fits): fits for fits in fitter.fits}
        refits = {
            key: Refit(self._cuts(fits), fits.correct, fits) for key, fits in distinct.items()
        }
        return [refits[id(fits)] for fits in fitter.fits]

    def _feed(self, fitter: ManyFitter) -> None:
        if fitter.takes_tallies:
            for _, times in self.metered(self.tallies()):
                fitter.add_tallies([own.astype(float) for own in self.ranks.by_group], times)
        else:
            self._feed_rows(fitter)

    def _feed_rows(self, fitter: ManyFitter) -> None:
        for rows, drawn in self.metered(self.draws()):
            fitter.add_rows(self._drawn_results(rows, drawn))

    def is_right(self, cuts: Any, rows: slice | Counts, group: int) -> NDArray[np.bool_]:
        """For some resamples, which of a group's people their fits classify correctly."""
        return np.asarray(
            assigned_groups(self.rule, self.results(rows, group), cuts[rows]) == group
        )

    def results(self, rows: slice | Counts, group: int) -> Any:
        """What the thresholds of some resamples apply to, for each of a group's people."""
        return self.ranks.by_group[group]

    def _drawn_results(self, rows: slice, drawn: list[Counts]) -> list[Floats]:
        return [
            own.astype(float).take(i) for own, i in zip(self.ranks.by_group, drawn, strict=True)
        ]

    def _cuts(self, fits: Fits) -> Any:
        return _middle_ranks(fits, len(self.ranks.keys))

    def correct_in_study(self, cuts: Any) -> Counts:
        """The sums of `is_right` in each group, without going through the people."""
        places = len(self.ranks.keys) + 1
        up_to = [np.bincount(own + 1, minlength=places).cumsum() for own in self.ranks.by_group]
        below = [
            (up_to[earlier][cut], up_to[later][cut])
            for (earlier, later), cut in zip(self.rule.sides, cuts.T + 1, strict=True)
        ]
        return np.column_stack(self.rule.correct(below, self.data.n))

    def _given_cuts(self, selector: ThresholdSelector, criterion: Criterion) -> tuple[float, ...]:
        marker = self.data
        if isinstance(marker, CorrectCounts):
            return tuple(range(len(self.rule.sides)))
        points = (marker.oriented(t.value) for t in selector.cuts(criterion)[0].thresholds)
        return tuple(bisect_right(self.ranks.keys, x, key=marker.reading) - 1 for x in points)

    def _recount(self, given: tuple[float, ...]) -> Refit:
        cuts = np.tile(given, (self.resamples, 1))
        correct = [
            np.column_stack(
                [
                    np.count_nonzero(assigned_groups(self.rule, own, cuts[0]) == group, axis=1)
                    for group, own in enumerate(self._drawn_results(rows, drawn))
                ]
            )
            for rows, drawn in self.metered(self.draws())
        ]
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
        """Of the values, and then the constant that centres each resample's scores."""
        found, first = np.empty((self.resamples, self.values.shape[1] + 1)), self.data.n[0]
        parts = tracked(chunks(self.resamples, len(self.values)), activity="Refitting weights")
        for rows, (_, by_group) in zip(parts, self.times_drawn(), strict=True):
            times = np.hstack(by_group)
            if self.by == "auc":
                own, _ = weights.by_auc(self.values, first, times, stream=1 + rows.start)
            else:
                own = weights.by_logistic_regression(self.values, first, times, tolerance=1e-3)
            means, deviations = weights.moments(self.values, times)
            found[rows, :-1], found[rows, -1] = own / deviations, -(own * means / deviations).sum(1)
        return found

    def results(self, rows: slice | Counts, group: int) -> Floats:
        own, people = self._coefficients[rows], np.split(self.values, self.data.n[:1])[group]
        return np.round(own[:, :-1] @ people.T + own[:, -1:], SCORE_DECIMALS)

    def _drawn_results(self, rows: slice, drawn: list[Counts]) -> list[Floats]:
        return [
            np.take_along_axis(self.results(rows, g), own, axis=1) for g, own in enumerate(drawn)
        ]

    def _feed(self, fitter: ManyFitter) -> None:
        """Each resample puts the people in its own order, so tallies will not do."""
        self._feed_rows(fitter)

    def _cuts(self, fits: Fits) -> Floats:
        return np.maximum.accumulate((fits.low + fits.high) / 2, axis=1)

    def _given_cuts(self, selector: ThresholdSelector, criterion: Criterion) -> tuple[float, ...]:
        return tuple(float(each.value) for each in selector.cuts(criterion)[0].thresholds)

    def correct_in_study(self, cuts: Any) -> Counts:
        parts = chunks(self.resamples, len(self.values))
        return np.block(
            [[self.is_right(cuts, r, g).sum(1, keepdims=True) for g in (0, 1)] for r in parts]
        )


def in_canonical_order(ranks: Mapping[str, Ranks], paired: bool) -> dict[str, Ranks]:
    """Some tests and their people, in an order that those tests' results alone decide."""

    def content(test: str) -> tuple[list[bytes], str]:
        return [np.sort(own).astype(">i8").tobytes() for own in ranks[test].by_group], test

    ranks = {test: ranks[test] for test in sorted(ranks, key=content)}
    if not paired:
        return {t: Ranks(own.keys, list(map(np.sort, own.by_group))) for t, own in ranks.items()}
    orders = list(map(np.lexsort, zip(*(own.by_group for own in ranks.values()), strict=True)))
    return {
        t: Ranks(own.keys, list(map(np.take, own.by_group, orders))) for t, own in ranks.items()
    }


def _tally(drawn: Counts) -> Counts:
    rows, n = drawn.shape
    cells = drawn + n * np.arange(rows, dtype=np.int64)[:, np.newaxis]
    return (
        np.bincount(cells.ravel(), minlength=rows * n)
        .reshape(rows, n)
        .astype(np.min_scalar_type(n))
    )


def _below(raw: Any, n: int) -> Counts:
    """Whole numbers below n from 64 random bits each, by Lemire's multiply and shift."""
    raw >>= 32
    raw *= n
    raw >>= 32
    numbers: Counts = raw.view(np.int64)
    return numbers


def _middle_ranks(fits: Fits, distinct: int) -> Counts:
    """The middle of each gap in ranks, rounded down and up in turn so as to favour no group."""
    # Neighbouring gaps may overlap, and the thresholds must still be in order.
    first = np.maximum.accumulate(np.maximum(fits.low, -1), axis=1)
    last = np.minimum.accumulate(np.minimum(fits.high, distinct)[:, ::-1], axis=1)[:, ::-1] - 1
    turns = np.arange(len(first))[:, np.newaxis] % 2
    return np.asarray((first + last + turns) // 2, dtype=np.int64)
