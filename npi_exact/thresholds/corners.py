"""The best thresholds of many resamples of one study, of two or three groups, without sorting.

A resample is a column of how often it holds each person. Whoever is drawn, a threshold does at
least as well at a corner of the study's own ROC curve for its two groups: just above a result of
the earlier group, and just below one of the later. So the cumulative counts at those corners are
all that the search needs. Losses are those of `many_samples`.

With three groups, the middle one's count s = b - a ties the two thresholds together. But for any
slope, its loss is at least slope * s + c, where c is the least of loss(s) - slope * s. That
Lagrangian relaxation bounds the total by a term for each threshold alone. Only corners whose bound
is within a known choice's total are tried in pairs.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from npi_exact.data.study import Counts, Keys, Sample
from npi_exact.floats.log_tails import CEILING, plus_error_bound
from npi_exact.floats.tails import Floats
from npi_exact.thresholds import candidates

# A resample with more pairs of corners to try is left to `search`.
_MOST_PAIRS = 1_000


def cumulative(times: Counts) -> Counts:
    """The cumulative counts of resamples: row i has the sums of the first i rows.

    The sums must fit the array's type. Then none carries into its neighbour, and several columns
    can be added as one 64-bit word.

    So no sum carries into its neighbour, and several can be added as one 64-bit word.
    """
    people, samples = times.shape
    sums = np.zeros((people + 1, -(-samples // 8) * 8), dtype=times.dtype)
    sums[1:, :samples] = times
    words = sums.view(np.uint64)
    np.cumsum(words, axis=0, out=words)
    return sums[:, :samples]


class ResampledGroup(NamedTuple):
    """A group's sorted `results`. Each resample holds `up_to[i]` of the first i."""

    results: Keys
    up_to: Counts

    @classmethod
    def of(cls, results: Keys, times: Counts) -> "ResampledGroup":
        """Sort a group's `results`. Each column of `times` says how often a resample has each."""
        order = np.argsort(results)
        return cls(results[order], cumulative(times[order]))

    def at(self, ranks: Counts) -> Keys:
        """Each resample's result of one rank, with x_0 = -inf and x_(n+1) = inf."""
        # The result of rank r is the first at which the resample holds r people.
        is_before = self.up_to <= (ranks - 1).clip(0).astype(self.up_to.dtype)
        places = is_before.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(is_before)))
        ends: Keys = np.concatenate([[-np.inf], self.results, [np.inf]])
        return np.asarray(ends.take(places * (ranks > 0)))


def counts_below(earlier: ResampledGroup, later: ResampledGroup) -> tuple[Counts, Counts]:
    """Each group's count below each corner: a row for a corner, and a column for a resample."""
    corners = candidates.corners(Sample(earlier.results), Sample(later.results))
    return earlier.up_to[corners.earlier], later.up_to[corners.later]


def near_best(
    losses: Sequence[Floats], below: Sequence[tuple[Counts, Counts]]
) -> tuple[Counts, Counts, Counts]:
    """Every choice within the rounding error of its resample's least loss.

    It gives their resamples, each threshold's count of the later group, and the correct counts.
    """
    # Below the first threshold lie x of the first group and a of the next. Below the last lie b of
    # the group before it and z of the last. A choice pairs their corners i and j.
    (x, a), (b, z) = below[0], below[-1]
    people = sum(len(group_losses) - 1 for group_losses in losses)
    first, last = losses[0].take(x), losses[-1][::-1].take(z)
    if len(below) == 1:
        first += last
        i = j = _distinct(first <= plus_error_bound(first.min(axis=0), people), x, a)
    else:
        bounds, slack = _relaxed(losses[1], first, a, b, last, people)
        of_first, of_last = (bound <= bound.min(axis=0) + slack for bound in bounds)
        i, j = _pairs(_distinct(of_first, x, a), _distinct(of_last, b, z), x.shape[1])
        totals = first.take(i) + _middle_loss(losses[1], a.take(i), b.take(j)) + last.take(j)
        least = np.full(x.shape[1], np.inf)
        np.minimum.at(least, i % len(least), totals)
        is_near = totals <= plus_error_bound(least, people)[i % len(least)]
        i, j = i[is_near], j[is_near]
    later = np.array([a.take(i), z.take(j)][: len(below)], dtype=np.int64)
    # A group's count correct is that below its segment's end, less that below its start.
    of_middle = [b.take(j)] if len(below) > 1 else []
    all_of_last = np.full(len(i), len(losses[-1]) - 1)
    correct = np.array([x.take(i), *of_middle, all_of_last], dtype=np.int64)
    correct[1:] -= later
    return i % x.shape[1], later, correct


def _distinct(is_kept: Any, earlier: Counts, later: Counts) -> Counts:
    """The kept corners, as indices into the flattened array, each choice only once.

    Neighbouring corners are one choice in a resample that drew nobody between them.
    """
    is_kept[1:] &= (earlier[1:] != earlier[:-1]) | (later[1:] != later[:-1])
    return np.flatnonzero(is_kept)


def _middle_loss(losses: Floats, a: Counts, b: Counts) -> Floats:
    """The middle group's loss with b - a right, or infinity if the thresholds cross."""
    return np.where(a <= b, losses.take((b.astype(np.int64) - a).clip(0)), np.inf)


@np.errstate(invalid="ignore")
def _relaxed(
    middle: Floats, first: Floats, a: Counts, b: Counts, last: Floats, people: int
) -> tuple[tuple[Floats, Floats], Floats]:
    """Each threshold's term of the bound, and how far above its least a best choice's may lie.

    The total loss first + middle(b - a) + last is at least

        (first - slope * a) + (last + slope * b) + constant

    where the constant is the least of middle(s) - slope * s. Any slope gives a true bound.
    Bisection finds a tight one: that of the middle group's loss at the count that this slope itself
    leads to. `known` is the least total loss of the choices that are met on the way.
    """
    slopes, resamples = np.diff(np.minimum(middle, 2 * CEILING), append=0), np.arange(a.shape[1])
    low, high = np.zeros_like(resamples), np.full_like(resamples, len(middle) - 1)
    known = np.full(len(resamples), np.inf)
    for _ in range(len(middle).bit_length()):
        count = (low + high) // 2
        slope = slopes[count]
        terms = first - slope * a, last + slope * b
        i, j = ((term.argmin(axis=0), resamples) for term in terms)
        known = np.minimum(known, first[i] + _middle_loss(middle, a[i], b[j]) + last[j])
        is_more = b[j].astype(np.int64) - a[i] > count
        low, high = (
            np.where(is_more, np.minimum(count + 1, high), low),
            np.where(is_more, high, count),
        )
    constant = (middle[:, np.newaxis] - np.outer(np.arange(len(middle)), slope)).min(axis=0)
    # Each sum has a few roundings, of numbers that are no larger than these.
    rounding = 2.0**-40 * (abs(slope) * len(middle) + known)
    return terms, plus_error_bound(known, people) + rounding - terms[0][i] - terms[1][j] - constant


def _pairs(i: Counts, j: Counts, resamples: int) -> tuple[Counts, Counts]:
    """All pairs of corners i and j in the same resample, unless that has too many.

    Both are indices into a flattened array with a column for each resample.
    """
    of_i, of_j = (np.bincount(places % resamples, minlength=resamples) for places in (i, j))
    i = i[(of_i * of_j <= _MOST_PAIRS)[i % resamples]]
    # With j sorted by resample, each i pairs with one run of it. Lay those runs end to end.
    j, partners = j[np.argsort(j % resamples, kind="stable")], of_j[i % resamples]
    ends = np.repeat(of_j.cumsum()[i % resamples] - partners.cumsum(), partners)
    return np.repeat(i, partners), j[ends + np.arange(len(ends))]
