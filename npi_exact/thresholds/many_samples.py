"""The threshold search for many small samples at once, as simulation and resampling need it.

It is the dynamic programme of `search`, without blocks, on arrays with a column for each sample.

1. A group of n with s right and the weight w(s) has the loss log(w(n) / w(s)), or a multiple of
   w(n) - w(s) if the weights add. The best choice has the least total loss. Samples have the same
   sizes, so they share one table of losses for each group.
2. A threshold is named by the number l of the later group below it. It does best just under that
   group's next result, where it has B(l) of the earlier group below it: see `Interleaving`.
3. The least loss of the groups before the first threshold is D(l) = loss(B(l)). At the next one,
   a group with s right has B(l) - s below the previous threshold, so

       D'(l) = min over s of D(B(l) - s) + loss(s)

   which is a min-plus convolution. The last group adds loss(n - l).
4. Going back, keep each partial choice whose loss so far, plus D, is within the rounding error of
   the least total. A loss takes one division and one logarithm of exact weights, so it is well
   within the error that `floats.log_tails` allows for. No optimum is lost.
5. Exact integers decide among the choices that are left.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact import limits
from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Counts, Keys, Sample, neighbours
from npi_exact.floats.log_tails import CEILING, plus_error_bound
from npi_exact.floats.tails import Floats
from npi_exact.thresholds import candidates, corners, fitting
from npi_exact.thresholds.linear import Scores
from npi_exact.thresholds.methods import (
    LOWER,
    FitProblem,
    Method,
    Objective,
    Pairwise,
    middle_optimum,
)
from npi_exact.thresholds.scores import distinct_columns

# A sample with more choices than this near its best is left to `search`.
_MOST_NEAR = 32


class ArraySearch:
    """The best thresholds of many samples of ordered groups, for one method and criterion."""

    def __init__(self, method: Method, fit: FitProblem) -> None:
        self._n, self._allows_empty_segment = fit.n, method.allows_empty_segment
        objectives = method.objective(fit), method.tie_break.objective(fit)
        self._takes_earliest = method.takes_earliest
        self._weights = [
            (objective.combine, _weights_by_count(objective)) for objective in objectives
        ]
        self._losses = _losses_by_count(*self._weights[0])

    def best(self, earlier_below: Sequence[Counts]) -> tuple[Counts, Counts]:
        """The samples that it can decide, and for each threshold the later group's count below."""
        rows, later = self._near_best(earlier_below)
        # The earlier group's count below each threshold is B(l), looked up in the flat table.
        earlier = [
            below.take(later_count * below.shape[1] + rows)
            for below, later_count in zip(earlier_below, later, strict=True)
        ]
        correct = np.array([*earlier, np.full(len(rows), self._n[-1])])
        correct[1:] -= later
        return self._decide(rows, later, correct)[:2]

    def best_corners(self, below: Sequence[tuple[Counts, Counts]]) -> tuple[Counts, Counts, Counts]:
        """The resamples that it can decide, the later groups' counts below, and the counts correct.

        `below` has, for each threshold, its two groups' counts below each corner.
        """
        rows, later, correct = corners.near_best(self._losses, below)
        few = np.bincount(rows)[rows] <= _MOST_NEAR
        return self._decide(rows[few], later[:, few], correct[:, few])

    def _decide(
        self, rows: Counts, later: Counts, correct: Counts
    ) -> tuple[Counts, Counts, Counts]:
        """Pick, from the choices near each sample's best, the one that `search` would take."""
        if self._allows_empty_segment and len(later) > 1:
            # Around an empty segment, the thresholds may be out of order.
            usable = ~np.isin(rows, rows[correct[1:-1].min(axis=0) <= 1])
            rows, later, correct = rows[usable], later[:, usable], correct[:, usable]
        is_tied = np.bincount(rows)[rows] > 1
        tied = np.flatnonzero(is_tied)
        ranks = self._ranks(correct.take(tied, axis=1))
        # Sort the tied choices by sample, then from the best exact score, then from the earliest.
        order = np.lexsort([*later[::-1].take(tied, axis=1), -ranks, rows[tied]])
        tied, ranks = tied[order], ranks[order]
        starts = np.flatnonzero(np.diff(rows[tied], prepend=-1))  # Each sample's earliest optimum.
        winners = tied[starts]
        if len(tied) and not self._takes_earliest:
            is_best = ranks == np.repeat(ranks[starts], np.diff(starts, append=len(tied)))
            positions = (correct[0] + later[0])[tied]
            counts = np.add.reduceat(is_best, starts, dtype=np.int64)
            winners = tied[starts + middle_optimum(counts, lambda i: positions[starts + i])]
            # With a count of 0 the tie-break is blind, so such a sample is left to `search`.
            winners = winners[correct[:, winners].min(axis=0) > 0]
        chosen = np.concatenate([np.flatnonzero(~is_tied), winners])
        return rows[chosen], later.take(chosen, axis=1), correct.take(chosen, axis=1)

    def best_inside(self, outside_missed: Counts, inside: int) -> tuple[Counts, Counts]:
        """The samples with one best count of the group inside an interval, and those counts.

        `outside_missed[s, row]` is the least number of the other group in an interval that holds s.
        """
        totals = self._losses[1 - inside][::-1].take(outside_missed)
        totals += self._losses[inside][:, np.newaxis]
        is_near = totals <= plus_error_bound(totals.min(axis=0), sum(self._n))
        rows = np.flatnonzero((is_near.sum(axis=0) == 1) & ~is_near[:2].any(axis=0))
        return rows, is_near.argmax(axis=0)[rows]

    def _near_best(self, earlier_below: Sequence[Counts]) -> tuple[Counts, Counts]:
        """Every choice whose loss is within the rounding error of its sample's least."""
        first, *middles, last = self._losses
        # For each threshold: the least loss of the groups before it, by the later group's count.
        before = [first.take(earlier_below[0])]
        for middle_losses, below in zip(middles, earlier_below[1:], strict=True):
            before.append(
                np.take_along_axis(_min_plus_convolution(before[-1], middle_losses), below, axis=0)
            )
        totals = np.add(before[-1], last[::-1, np.newaxis], out=before[-1])
        allowed = plus_error_bound(totals.min(axis=0), sum(self._n))
        count, rows = np.divmod(np.flatnonzero(totals <= allowed), totals.shape[1])
        # Step 4, from the last threshold back. `after` is each partial choice's loss so far.
        later, after = count[np.newaxis], last[::-1][count]
        for threshold in reversed(range(len(before))):
            if (near_best := np.bincount(rows, minlength=1)).max() > _MOST_NEAR:
                few = near_best[rows] <= _MOST_NEAR
                rows, later, after = rows[few], later[:, few], after[few]
            if threshold:
                # Try every count of the middle group below the previous threshold: one row each.
                middle_losses = middles[threshold - 1]
                top = earlier_below[threshold][later[0], rows]
                correct = top - np.arange(len(middle_losses))[:, np.newaxis]
                onward = np.append(middle_losses, math.inf).take(np.maximum(correct, -1)) + after
                near = before[threshold - 1].take(rows, axis=1) + onward <= allowed[rows]
                count, path = np.divmod(np.flatnonzero(near), len(rows) or 1)
                rows, after = rows[path], onward[count, path]
                later = np.vstack([count, later[:, path]])
        return rows, later

    def _ranks(self, correct: Counts) -> Counts:
        """Numbers that compare as the exact scores of these counts do, tie-break and all."""
        counts, which = distinct_columns(correct)
        scores = (
            reduce(combine, map(np.take, weights, counts)) for combine, weights in self._weights
        )
        first, second = (np.unique(score, return_inverse=True)[1] for score in scores)
        return (first.astype(np.int64) * len(second) + second).take(which)


def _min_plus_convolution(before: Floats, losses: Floats) -> Floats:
    """The least loss with one more group, by how many of it lie below the next threshold."""
    least = np.full_like(before, math.inf)
    for correct in np.flatnonzero(losses < math.inf):
        rest = least[correct:]
        np.minimum(rest, before[: len(rest)] + losses[correct], out=rest)
    return least


def _weights_by_count(objective: Objective) -> list[Scores]:
    """Each group's exact weight with none right, one right and so on."""
    groups = zip(objective.weights, objective.shifts, objective.n, strict=True)
    return [
        np.array([int(table[s + shift]) for s in range(n + 1)], object)
        for table, shift, n in groups
    ]


def _losses_by_count(combine: object, weights: list[Scores]) -> list[Floats]:
    """What each group loses against having all right: in logarithms, if the weights multiply."""
    if combine is operator.add:
        unit = max(by_count[-1] for by_count in weights)
        return [((by_count[-1] - by_count) / unit).astype(float) for by_count in weights]
    return [
        np.array([_log_ratio(by_count[-1], weight) for weight in by_count]) for by_count in weights
    ]


def _log_ratio(top: int, weight: int) -> float:
    """log(top / weight), to full relative accuracy near 0 too, and at most `CEILING`."""
    if not weight:
        return math.inf
    if top.bit_length() - weight.bit_length() > 1000:  # Past the range of doubles.
        return CEILING
    return min(math.log1p((top - weight) / weight), CEILING)


class Interleaving(NamedTuple):
    """How two neighbouring groups interleave, in each of many samples.

    Each group has a row for each sample. `order` sorts the two rows laid side by side, with the
    later group's first, so that it goes first in a tie.

    `earlier_below[l, row]` counts the earlier group's results below result l + 1 of the later
    group: the most that a threshold can have below it, along with l of the later group.
    """

    earlier: Keys
    later: Keys
    order: Counts
    earlier_below: Counts

    def gap_after(self, rows: Counts, count: Counts) -> tuple[Keys, Keys]:
        """The results on either side of a threshold that has `count` of both groups below it."""
        size = self.order.shape[1]
        low, high = (self._at(rows, place.clip(0, size - 1)) for place in (count - 1, count))
        return np.where(count > 0, low, -np.inf), np.where(count < size, high, np.inf)

    def _at(self, rows: Counts, places: Counts) -> Keys:
        """The result at each of some `places` in the pooled order of its row."""
        n_earlier, n_later = self.earlier.shape[1], self.later.shape[1]
        columns = self.order.take(rows * (n_earlier + n_later) + places)
        if_later = self.later.take(rows * n_later + columns, mode="clip")
        if_earlier = self.earlier.take(rows * n_earlier + columns - n_later, mode="clip")
        return np.asarray(np.where(columns < n_later, if_later, if_earlier))


class Interleaver:
    """Interleaves chunk after chunk in the same arrays: fresh ones cost more than the sort."""

    def __init__(self, most_samples: int, people: int) -> None:
        self._keys = np.empty((most_samples, people), np.int64)

    def interleave(self, earlier: Keys, later: Keys) -> Interleaving:
        """Sort each sample's two groups together, and count the earlier below each later."""
        (samples, n_earlier), n_later = earlier.shape, later.shape[1]
        order = _stable_order(later, earlier, self._keys[:samples])
        places = np.flatnonzero(order < n_later)
        below = np.empty((n_later + 1, samples), dtype=np.int64)
        # A later result's flat place counts the results of the rows above, the later ones before
        # it, and the earlier ones below it. Subtract the first two.
        starts = np.arange(0, order.size, order.shape[1])
        np.subtract(places.reshape(samples, -1).T, starts, out=below[:-1])
        below[:-1] -= np.arange(n_later)[:, np.newaxis]
        below[-1] = n_earlier
        return Interleaving(earlier, later, order, below)


def _stable_order(left: Keys, right: Keys, keys: Counts) -> Counts:
    """A stable `argsort` of each row of `left` and `right`, laid side by side.

    A plain `sort` is much quicker. So each value becomes an integer key whose last bits are its
    column, and those bits of the sorted keys are the order. `keys` is the space to work in.
    """
    columns, least = keys.shape[1], min(left.min(), right.min())
    last_bits = (1 << (columns - 1).bit_length()) - 1
    # Doubles of one sign sort as their bits do. Rounding may join values, but never swaps them.
    with np.errstate(over="ignore"):
        np.subtract(left, least, out=keys.view(np.float64)[:, : left.shape[1]])
        np.subtract(right, least, out=keys.view(np.float64)[:, left.shape[1] :])
    keys &= np.iinfo(np.int64).max - last_bits
    keys |= np.arange(columns)
    keys.sort(axis=1)
    order = keys.astype(np.min_scalar_type(last_bits))
    order &= last_bits
    keys |= last_bits
    flat = keys.ravel()
    if (flat[1:] == flat[:-1]).any():  # They may be ties, or may differ in bits that were lost.
        places = np.add(order, np.arange(0, keys.size, columns)[:, np.newaxis], out=keys)
        values = np.hstack([left, right])
        ordered = values.take(places)
        wrong = (ordered[:, 1:] < ordered[:, :-1]).any(axis=1)
        order[wrong] = np.argsort(values[wrong], axis=1, kind="stable")
    return order


# The results in a chunk of samples: few enough for its arrays to stay in the processor's cache.
_CHUNK = 2**17
# The array search tabulates every count, and pairs those of a middle group.
_COUNTS_WORTH_A_SEARCH, _LARGEST_MIDDLE = 40, 1_000
# Resamples share those tables among tests, so larger ones pay.
_COUNTS_WORTH_A_RESAMPLE = 250


class Fits(NamedTuple):
    """A row for each sample: its `correct` counts, and the `low` and `high` end of each gap."""

    correct: Counts
    low: Keys
    high: Keys


# The searches that are already set up, by the method's name, the groups' sizes and the criterion.
SearchTables: TypeAlias = dict[tuple[str, tuple[int, ...], AnyCriterion], list[ArraySearch]]


class ManyFitter:
    """Fits one test's thresholds to sample after sample, for each of some criteria."""

    def __init__(
        self,
        rule: Rule,
        method: Method,
        n: tuple[int, ...],
        criteria: Sequence[AnyCriterion],
        samples: int,
        dtype: np.dtype[Any],
        known: SearchTables | None = None,
    ) -> None:
        """Make room for the fits of all `samples`, and judge whether arrays will pay.

        Tests of one size can share their tables of losses, through `known`.
        """
        self._known = {} if known is None else known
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
            sum(n) <= _COUNTS_WORTH_A_SEARCH * samples
            and max((n[group] for group in rule.segments[1:-1]), default=0) <= _LARGEST_MIDDLE
        )
        # Long exact weights make a table dear, in memory too.
        bits = max(limits.binomial_bits(max(n), max(criterion.m)) for criterion in self._criteria)
        self.takes_frequencies = (
            (
                self._uses_arrays
                or sum(n) * (1 + bits // 4_000) <= _COUNTS_WORTH_A_RESAMPLE * samples
            )
            and len(n) <= 3
            and rule.inside is None
            and not isinstance(method, Pairwise)
        )

    def add_rows(self, groups: Sequence[Keys]) -> None:
        """Fit the next samples. Each group has one in each row."""
        undecided = np.ones((len(groups[0]), len(self._criteria)), dtype=bool)
        if self._uses_arrays:
            if not self._searches:  # The first chunk is the largest.
                self._searches = list(map(self._searches_for, self._criteria))
                self._interleavers = [
                    Interleaver(len(groups[0]), self._n[a] + self._n[b])
                    for a, b in self._rule.sides
                ]
            search = self._in_order if self._rule.inside is None else self._inside
            for step, rows in enumerate(search(groups)):
                undecided[rows, step] = False
        for row in np.flatnonzero(undecided.any(axis=1)).tolist():
            samples = [Sample.of(group[row]) for group in groups]
            self._fit_one(samples, self._done + row, np.flatnonzero(undecided[row]))
        self._done += len(groups[0])

    def add_frequencies(self, results: Sequence[Keys], times: Sequence[Counts]) -> None:
        """Fit the next resamples. Each is a column of how often it holds each of the `results`."""
        groups = list(map(corners.ResampledGroup.of, results, times))
        below, samples = list(map(corners.counts_below, groups, groups[1:])), times[0].shape[1]
        for step, (criterion, fits) in enumerate(zip(self._criteria, self._fits, strict=True)):
            rows, later, counts = self._searches_for(criterion)[0].best_corners(below)
            # Each group's correct results run from the rank after `start` to the rank `stop`.
            start, stop = np.zeros((2, len(groups), samples), dtype=np.int64)
            start[1:, rows] = later
            stop[:, rows] = start[:, rows] + counts
            # These resamples' rows of the result: the counts, and each threshold's gap.
            these = slice(self._done, self._done + samples)
            correct, low, high = (array[these] for array in fits)
            correct[:] = (stop - start).T
            for t, (earlier, next_group) in enumerate(pairwise(groups)):
                low[:, t], high[:, t] = earlier.at(stop[t]), next_group.at(start[t + 1] + 1)
            for row in np.flatnonzero(np.bincount(rows, minlength=samples) == 0).tolist():
                drawn = map(np.repeat, results, (group_times[:, row] for group_times in times))
                self._fit_one(list(map(Sample.of, drawn)), self._done + row, [step])
        self._done += samples

    def _in_order(self, groups: Sequence[Keys]) -> Iterator[Counts]:
        """For each criterion, fill in the rows that the array search can decide, and give those."""
        pairs = list(map(Interleaver.interleave, self._interleavers, groups[:-1], groups[1:]))
        below = [pair.earlier_below for pair in pairs]
        for searches, fits in zip(self._searches, self._fits, strict=True):
            if len(searches) == 1:
                rows, later = searches[0].best(below)
            else:
                # Pairwise thresholds: a sample is decided if each pair's search decides it.
                later = np.full((len(pairs), len(groups[0])), -1)
                for search, pair_below, pair_later in zip(searches, below, later, strict=True):
                    decided, (count,) = search.best([pair_below])
                    pair_later[decided] = count
                rows = np.flatnonzero(later.min(axis=0) >= 0)
                later = later[:, rows]
            counts = [
                (earlier_below.take(count * earlier_below.shape[1] + rows), count)
                for earlier_below, count in zip(below, later, strict=True)
            ]
            yield self._fill(fits, rows, pairs, counts)

    def _inside(self, groups: Sequence[Keys]) -> Iterator[Counts]:
        """Fill in the rows that the arrays decide for a group inside an interval, and give those.

        Of equally good intervals, it takes the earliest.
        """
        inside = self._rule.segments[1]
        size, others = self._n[inside], self._n[1 - inside]
        rising, falling = self._interleavers
        pair = rising.interleave(groups[1 - inside], groups[inside])
        # For each result of the inside group, the other group's count below it and up to it.
        below = pair.earlier_below[:-1]
        above = falling.interleave(-groups[1 - inside], -groups[inside]).earlier_below[:-1]
        up_to = others - above[::-1]
        # For each number s of the inside group, the run of s that holds the fewest of the others.
        starts, missed = np.zeros((2, size + 1, len(groups[0])), dtype=np.int64)
        for s in range(1, size + 1):
            between = up_to[s - 1 :] - below[: size - s + 1]
            starts[s], missed[s] = between.argmin(axis=0), between.min(axis=0)
        for (search,), fits in zip(self._searches, self._fits, strict=True):
            rows, held = search.best_inside(missed, inside)
            first, stop = starts[held, rows], starts[held, rows] + held
            counts = [(below[first, rows], first), (stop, up_to[stop - 1, rows])]
            yield self._fill(fits, rows, [pair, pair], counts)

    def _searches_for(self, criterion: AnyCriterion) -> list[ArraySearch]:
        """One search, or one for each pair of neighbouring groups."""
        if not isinstance(self._method, Pairwise):
            if (key := (self._method.name, self._n, criterion)) not in self._known:
                problem = FitProblem(self._rule, self._n, criterion, self._arithmetic)
                self._known[key] = [ArraySearch(self._method, problem)]
            return list(self._known[key])
        assert isinstance(criterion, Criterion)
        pairs = zip(pairwise(self._n), *map(pairwise, criterion), strict=True)
        return [
            ArraySearch(LOWER, FitProblem(Rule.of(2), n, Criterion(m, required), self._arithmetic))
            for n, m, required in pairs
        ]

    def _fill(
        self, fits: Fits, rows: Counts, pairs: list[Interleaving], counts: list[tuple[Any, Any]]
    ) -> Counts:
        """Store thresholds that have these `counts` of their two groups below them."""
        gaps = [pair.gap_after(rows, a + b) for pair, (a, b) in zip(pairs, counts, strict=True)]
        low, high = np.swapaxes(gaps, 0, 1)
        fitted = self._rule.correct(counts, self._n), low, high
        for array, columns in zip(fits, fitted, strict=True):
            for column, values in zip(array[self._done :].T, columns, strict=True):
                column[rows] = values
        # Pairwise thresholds that cross have yet to move, so those rows are not decided.
        return rows.compress((low[:-1] <= low[1:]).all(axis=0))

    def _fit_one(self, groups: Sequence[Sample], row: int, steps: Iterable[int]) -> None:
        """Fit one sample by the ordinary search, for the criteria whose numbers are `steps`."""
        fitter = fitting.fitter_for(groups, self._rule, self._method, self._arithmetic)
        for step in steps:
            fits, (chosen, *_) = self._fits[step], fitter.best(self._criteria[step])
            below = candidates.counts_below(chosen)
            fits.correct[row] = self._rule.correct(below, self._n)
            pairs = ([groups[group] for group in sides] for sides in self._rule.sides)
            gaps = list(map(neighbours, pairs, below))  # The results on either side of each.
            fits.low[row], fits.high[row] = np.transpose(gaps)


def chunks(samples: int, people: int, results: int = _CHUNK) -> list[slice]:
    """Runs of the samples, each with about so many `results` in all."""
    size = max(results // people, 1)
    return [slice(start, min(start + size, samples)) for start in range(0, samples, size)]
