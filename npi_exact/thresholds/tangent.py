"""Step 2 of the threshold search: cutting planes from tangents to the objective.

Each group's weight, or for a product its logarithm, is concave in the group's correct count s, and
so lies under its tangent at any count. A choice that matches the incumbent, the best score known,
must therefore satisfy a linear inequality, the cut:

    slack + sum over the groups of slope * s  >=  0

Slopes and slack are integers, and all rounding adds to the slack: `cut_is_safe` in Tangent.v. A
group's s is its count below one threshold less its count below the one before. So, but for a
constant, the sum has one term for each threshold:

    gain  =  slope of the group before * earlier  -  slope of the group after * later

A candidate is ruled out if the inequality fails even with the largest gains of the other
thresholds, which one array pass shows. Tangents at any counts are valid, and cut best near those
counts. Along a sweep the last optimum is nearly the next, and a few cuts leave few candidates.
"""

import numbers
import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.core.arithmetic import TailTable
from npi_exact.data.study import Counts, Keys
from npi_exact.thresholds.candidates import Candidates, Choice, CutPoint, are_in_order, counts_below
from npi_exact.thresholds.methods import Objective

# Some of each threshold's candidates, standing for all their combinations.
SearchBox: TypeAlias = list[Candidates]

# A box with so few candidates for each threshold is left to branch and bound.
_FEW_CANDIDATES = 4
# Boxes multiply with the groups, so past this many cuts branch and bound is quicker. So it is
# if the first few leave most of the box, as they do for groups in a wrong order.
_MOST_CUTS, _TRIAL_CUTS = 200, 20
# A box this large is first cut on runs of so many candidates.
_LARGE_BOX, _RUN = 4096, 128
# Slopes stay below 2 to this power. With fewer people than this, sums of gains then stay within
# 2^59, and so above `_OUT_OF_ORDER`.
_SLOPE_BITS, _MOST_PEOPLE, _OUT_OF_ORDER = 28, 2**30, -(2**61)


class Tangents(NamedTuple):
    """The cut: slack + sum over the groups of slope * s >= 0."""

    slopes: list[int]
    slack: int


def prune(box: SearchBox, objective: Objective, guess: Choice | None) -> SearchBox:
    """Fewer candidates, among which are all the optima.

    It cuts a box, and halves it where a cut does little. The float path's estimates are not cut.
    """
    few = _FEW_CANDIDATES * len(box)
    if _size(box) <= few or not isinstance(objective.weights[0][0], numbers.Integral):
        return box
    if guess is None:
        guess = _first_guess(box, objective)
    incumbent, pending, kept = 0, [box], []
    for count in range(min(8 + _size(box) // 50, _MOST_CUTS)):
        part = pending.pop()
        pivot = tuple(map(_pivot, part, guess)) if count else guess
        correct = objective.rule.correct(counts_below(pivot), objective.n)
        if are_in_order(pivot) and (score := objective.score(correct)) > incumbent:
            incumbent, guess = score, pivot
        if not incumbent:
            return box
        rest = cut(part, objective, correct, incumbent)
        # Keep a small remainder, and cut again one that shrank by a quarter. Otherwise halve it,
        # unless even its best counts fall short of the incumbent.
        if _size(rest) <= few:
            kept += [rest] if rest else []
        elif 4 * _size(rest) < 3 * _size(part):
            pending.append(rest)
        elif objective.score(_extreme_counts(rest, objective, best=True)) >= incumbent:
            pending += _halves(rest)
        is_futile = count == _TRIAL_CUTS and 4 * sum(map(_size, pending)) > 3 * _size(box)
        if not pending or is_futile:
            break
    boxes = kept + pending
    return boxes[0] if len(boxes) == 1 else list(map(_union, zip(*boxes, strict=True)))


def cut(box: SearchBox, objective: Objective, touching: Sequence[int], incumbent: int) -> SearchBox:
    """What the tangents at the counts `touching` leave of the box. It may be an empty list."""
    if objective.combine is operator.mul:
        tangents = _tangents_of_product(objective, touching, incumbent)
    else:
        tangents = _tangents_of_sum(objective, touching, incumbent, box)
    if tangents is None:
        return box
    last = objective.rule.segments[-1]
    # The last group's count is its n less a count below, so its n joins the constant.
    slack = tangents.slack + tangents.slopes[last] * objective.n[last]
    rates = _rates(objective, tangents.slopes)
    if _size(box) > _LARGE_BOX:
        box = _cut_by_runs(box, rates, slack)
        # Tangents that leave so much fit an inflected weight badly, and halving is quicker.
        if not box or (objective.inflections and _size(box) > 4 * _LARGE_BOX):
            return box
    gains = _gains(box, rates)
    # If the best points cross, a bound that keeps the thresholds in order is tighter.
    if sum(objective.n) < _MOST_PEOPLE and _would_cross(box, gains):
        kept = [(total >= -slack).nonzero()[0] for total in _totals_in_order(box, gains)]
        return list(map(Candidates.take, box, kept)) if all(map(len, kept)) else []
    return list(map(Candidates.take, box, _satisfying(gains, slack)))


def _tangents_of_product(
    objective: Objective, touching: Sequence[int], best: int
) -> Tangents | None:
    """The cut for weights that multiply, or None if one is too steep for it to help.

    A weight's logarithm is concave in the count s, so it lies under the line through any count s0
    with slope log(b / a), where a and b are the weights at s0 and s0 + 1. To match `best` takes

        sum over the groups of slope * (s - s0)  >=  log(best / score at s0)  >=  1 - score / best

    and the slopes have rational bounds:

        2 (b - a) / (b + a)  <=  log(b / a)  <=  (b - a) (b + a) / (2 a b)

    The cut takes the lesser slope. As s <= n, that understates a term by at most the bounds'
    difference times n - s0, which goes into the slack. All is times 2^scale, to be in integers.
    """
    steps, score = [], 1
    for weights, shift, s in zip(objective.weights, objective.shifts, touching, strict=True):
        k = max(s + shift, 1)  # A weight of 0 has no logarithm.
        a = weights[k]
        steps.append((k - shift, a, weights[k + 1]))
        score *= a
    steepest = max([(b - a).bit_length() - a.bit_length() for _, a, b in steps])
    if steepest > 0:
        return None
    scale = _SLOPE_BITS - 2 - steepest
    slopes, slack = [], -int(((best - score) << scale) // best)
    for (s, a, b), n in zip(steps, objective.n, strict=True):
        rise = (b - a) << scale
        least, most = int(2 * rise // (b + a)), int(rise * (b + a) // (2 * a * b)) + 1
        slopes.append(least)
        slack += (most - least) * max(n - s, 0) - least * s
    return Tangents(slopes, slack)


def _tangents_of_sum(
    objective: Objective,
    touching: Sequence[int],
    best: int,
    box: SearchBox,
) -> Tangents:
    """The cut for weights that add, which holds within the box.

    Past its inflection a weight lies under the line through s0 and s0 + 1. Before that it is
    convex, so it exceeds the line by no more than at the least count that could reach `best`.
    Raised by that excess, the lines bound the weights, so their sum must reach `best`.
    """
    least, most = (_extreme_counts(box, objective, best=end) for end in (False, True))
    rises, above_best = [], -best
    for group, (weights, shift) in enumerate(zip(objective.weights, objective.shifts, strict=True)):
        k, first = max(touching[group], 0) + shift, max(least[group], 0) + shift
        if objective.inflections and min(k, first) < (inflection := objective.inflections[group]):
            needed = weights[most[group] + shift] - (objective.score(most) - best)
            k, first = max(k, inflection), _last_short_of(weights, needed, first, inflection)
        rise = weights[k + 1] - weights[k]
        at_first = weights[k] - rise * (k - first)
        rises.append(rise)
        above_best += max(at_first, weights[first]) - rise * (first - shift)
    scale = max(max(rises).bit_length() - _SLOPE_BITS + 1, 0)
    slopes = [int(-(-rise >> scale)) for rise in rises]
    return Tangents(slopes, int(-(-above_best >> scale)))


def _last_short_of(weights: TailTable, needed: int, start: int, stop: int) -> int:
    """An index before which no weight reaches what is `needed`, by a few steps of bisection."""
    for _ in range(5):
        middle = (start + stop) // 2
        if middle <= start:
            break
        start, stop = (middle, stop) if weights[middle] < needed else (start, middle)
    return start


def _first_guess(box: SearchBox, objective: Objective) -> Choice:
    """A choice to start from: the middle candidates for a product, and Youden's for a sum."""
    if objective.combine is operator.mul:
        return tuple(candidates.point(len(candidates.keys) // 2) for candidates in box)
    slopes = [2 ** (_SLOPE_BITS - 1) * min(objective.n) // n for n in objective.n]
    totals = _totals_in_order(box, _gains(box, _rates(objective, slopes)))
    return tuple(
        candidates.point(int(total.argmax())) for candidates, total in zip(box, totals, strict=True)
    )


def _rates(objective: Objective, slopes: list[int]) -> list[tuple[int, int]]:
    """For each threshold, the slopes of the groups before and after it.

    It gains the earlier group's observations below it, and loses the later group's.
    """
    return [(slopes[before], slopes[after]) for before, after in objective.rule.sides]


def _gains(box: SearchBox, rates: list[tuple[int, int]]) -> list[Counts]:
    """Each candidate's term of the cut."""
    return [
        a * points.earlier - b * points.later for points, (a, b) in zip(box, rates, strict=True)
    ]


def _cut_by_runs(box: SearchBox, rates: list[tuple[int, int]], slack: int) -> SearchBox:
    """Drop the far ends cheaply: bound the gain of whole runs of candidates, each at its best."""
    gains = [
        a * np.append(points.earlier[_RUN::_RUN], points.earlier[-1]) - b * points.later[::_RUN]
        for points, (a, b) in zip(box, rates, strict=True)
    ]
    return [
        points.take(slice(runs[0] * _RUN, (runs[-1] + 1) * _RUN))
        for points, runs in zip(box, _satisfying(gains, slack), strict=False)
    ]


def _satisfying(gains: list[Counts], slack: int) -> list[Counts]:
    """For each threshold, the candidates that satisfy the cut with every other at its best."""
    tops = [gain.item(gain.argmax()) for gain in gains]
    slack += sum(tops)
    if slack < 0:
        return []
    return [(gain >= top - slack).nonzero()[0] for gain, top in zip(gains, tops, strict=True)]


def _would_cross(box: SearchBox, gains: list[Counts]) -> bool:
    """Whether the thresholds would be out of order if each took its own best point."""
    if len(box) == 1:
        return False
    keys = [points.keys[gain.argmax()] for points, gain in zip(box, gains, strict=True)]
    return keys != sorted(keys)


def _totals_in_order(box: SearchBox, gains: list[Counts]) -> list[Counts]:
    """For each candidate, the best gain of any choice through it whose thresholds are in order."""

    def from_one_end(keys: list[Keys], gains_in_order: list[Counts]) -> list[Counts]:
        """For each candidate, its gain plus the best of the thresholds before it."""
        totals = gains_in_order[:1]
        for (earlier, later), gain in zip(pairwise(keys), gains_in_order[1:], strict=True):
            best_so_far = np.maximum.accumulate(np.append(_OUT_OF_ORDER, totals[-1]))
            totals.append(gain + best_so_far[earlier.searchsorted(later, "right")])
        return totals

    before = from_one_end([points.keys for points in box], gains)
    after = from_one_end(
        [-points.keys[::-1] for points in box[::-1]], [g[::-1] for g in gains[::-1]]
    )
    return [b + a[::-1] - gain for b, a, gain in zip(before, after[::-1], gains, strict=True)]


def _extreme_counts(box: SearchBox, objective: Objective, best: bool) -> tuple[int, ...]:
    """Each group's best or worst count in the box, which no one choice need have at once."""
    of_earlier, of_later = (-1, 0) if best else (0, -1)
    extremes = [(points.earlier.item(of_earlier), points.later.item(of_later)) for points in box]
    return objective.rule.correct(extremes, objective.n)


def _size(box: SearchBox) -> int:
    return sum([len(candidates.keys) for candidates in box])


def _pivot(candidates: Candidates, known: CutPoint) -> CutPoint:
    """The candidate at which to take the next tangents.

    It is a quarter of the way from the known point into the longer side, to cut that side off.
    """
    last = len(candidates.keys) - 1
    left = min(int(candidates.keys.searchsorted(known.key)), last)
    right = last - left
    return candidates.point(left + (right + 3) // 4 if right > left else 3 * left // 4)


def _halves(box: SearchBox) -> list[SearchBox]:
    """The box in two parts, split at the middle of the threshold with the most candidates."""
    i = max(range(len(box)), key=lambda i: len(box[i].keys))
    middle = len(box[i].keys) // 2
    return [
        [*box[:i], box[i].take(half), *box[i + 1 :]]
        for half in (slice(middle), slice(middle, None))
    ]


def _union(parts: Sequence[Candidates]) -> Candidates:
    """The candidates that are in any of the parts, in order."""
    joined = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return joined.take(np.unique(joined.keys, return_index=True)[1])
