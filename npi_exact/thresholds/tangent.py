"""A head start for the search: rule out, in array passes, what cannot match a known choice.

Each group's weight, or its logarithm, lies under a line: see `lines`. A choice that matches the
best known score does at least as well on those lines, and their sum splits into one term for each
threshold. So one pass over each threshold's candidates cuts away most of them.

Along a sweep the last optimum is nearly the next, and a few such cuts leave few candidates.

Lines that lie over the groups' weights, in integers.

Each function gives a slope for every group, and a `spare`, such that any choice that reaches the
`best` score has

    spare + sum over the groups of slope * s  >=  0

All rounding adds to the spare.
"""

import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.core.arithmetic import TailTable
from npi_exact.data.study import Counts, Keys
from npi_exact.thresholds.candidates import Candidates, CutPoint, are_in_order
from npi_exact.thresholds.search import Objective

# Slopes stay below 2 to this power, so that times any count they fit 64 bits.
_SLOPE_BITS = 28
_HALVINGS = 5


class Lines(NamedTuple):
    slopes: list[int]
    spare: int


def over_logarithms(objective: Objective, touching: Sequence[int], best: int) -> Lines | None:
    """For weights that multiply. None if one is too steep for its slope's bounds to help.

    A weight's logarithm is concave in the count s, so it lies under the line through any count s0
    with slope log(b / a), where a and b are the weights at s0 and s0 + 1. To match `best` takes

        sum over the groups of slope * (s - s0)  >=  log(best / score at s0)  >=  1 - score / best

    and the slopes have rational bounds:

        2 (b - a) / (b + a)  <=  log(b / a)  <=  (b - a) (b + a) / (2 a b)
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
    slopes, spare = [], -int(((best - score) << scale) // best)
    for (s, a, b), n in zip(steps, objective.n, strict=True):
        rise = (b - a) << scale
        least, most = int(2 * rise // (b + a)), int(rise * (b + a) // (2 * a * b)) + 1
        slopes.append(least)
        spare += (most - least) * max(n - s, 0) - least * s
    return Lines(slopes, spare)


def over_weights(
    objective: Objective,
    touching: Sequence[int],
    best: int,
    least: Sequence[int],
    most: Sequence[int],
) -> Lines:
    """For weights that add, at counts from `least` to `most`.

    Past its bend a weight lies under the line through s0 and s0 + 1. Before the bend it is convex,
    so it rises above that line by no more than it does at the least count that could reach `best`.
    """
    rises, above_best = [], -best
    for group, (weights, shift) in enumerate(zip(objective.weights, objective.shifts, strict=True)):
        k, first = max(touching[group], 0) + shift, max(least[group], 0) + shift
        if objective.bends and min(k, first) < (bend := objective.bends[group]):
            needed = weights[most[group] + shift] - (objective.of(most) - best)
            k, first = max(k, bend), _last_short_of(weights, needed, first, bend)
        rise = weights[k + 1] - weights[k]
        at_first = weights[k] - rise * (k - first)
        rises.append(rise)
        above_best += max(at_first, weights[first]) - rise * (first - shift)
    scale = max(max(rises).bit_length() - _SLOPE_BITS + 1, 0)
    slopes = [int(-(-rise >> scale)) for rise in rises]
    return Lines(slopes, int(-(-above_best >> scale)))


def _last_short_of(weights: TailTable, needed: int, start: int, stop: int) -> int:
    """Roughly: an index from `start` on, before which no weight is as much as is `needed`."""
    for _ in range(_HALVINGS):
        middle = (start + stop) // 2
        if middle <= start:
            break
        start, stop = (middle, stop) if weights[middle] < needed else (start, middle)
    return start


# Some of each threshold's candidates, standing for all their combinations.
Box: TypeAlias = list[Candidates]

_MANY, _STRIDE = 4096, 128
# With fewer people than this, sums of gains stay within 2^59, and so above `_NO_WAY`.
_MOST_PEOPLE_IN_ORDER, _NO_WAY = 2**30, -(2**61)


def cut(box: Box, objective: Objective, touching: Sequence[int], best: int) -> Box:
    """What the lines at the counts `touching` leave of the box. It may be an empty list.

    For products, that it keeps every choice that reaches `best` is `cut_is_safe` in Tangent.v.
    """
    if objective.combine is operator.mul:
        found = over_logarithms(objective, touching, best)
    else:
        least, most = (extreme_counts(box, objective, best=end) for end in (False, True))
        found = over_weights(objective, touching, best, least, most)
    if found is None:
        return box
    slopes, spare = found
    last = objective.rule.stretches[-1]
    spare += slopes[last] * objective.n[last]
    rates = _rates(objective, slopes)
    if size_of(box) > _MANY:
        box = _trimmed(box, rates, spare)
        # Lines that leave so much of a bent weight fit it badly, and halving the box is quicker.
        if not box or (objective.bends and size_of(box) > 4 * _MANY):
            return box
    gains = _gains(box, rates)
    if sum(objective.n) < _MOST_PEOPLE_IN_ORDER and _would_cross(box, gains):
        kept = [(total >= -spare).nonzero()[0] for total in _totals_in_order(box, gains)]
        return list(map(Candidates.take, box, kept)) if all(map(len, kept)) else []
    return list(map(Candidates.take, box, _reaching(gains, spare)))


def near_youden(box: Box, objective: Objective) -> list[CutPoint]:
    """A choice with about the largest sum of s / n: a first guess for any sum."""
    slopes = [2**27 * min(objective.n) // n for n in objective.n]
    gains = _gains(box, _rates(objective, slopes))
    totals = _totals_in_order(box, gains)
    return [each.place(int(own.argmax())) for each, own in zip(box, totals, strict=True)]


def _rates(objective: Objective, slopes: list[int]) -> list[tuple[int, int]]:
    """A threshold gains the earlier group's observations below it, and loses the later group's."""
    return [(slopes[before], slopes[after]) for before, after in objective.rule.sides]


def _gains(box: Box, rates: list[tuple[int, int]]) -> list[Counts]:
    return [a * each.earlier - b * each.later for each, (a, b) in zip(box, rates, strict=True)]


def _trimmed(box: Box, rates: list[tuple[int, int]], spare: int) -> Box:
    """The same cut on runs of candidates, each at its best, takes off the far ends at a glance."""
    gains = [
        a * np.append(each.earlier[_STRIDE::_STRIDE], each.earlier[-1]) - b * each.later[::_STRIDE]
        for each, (a, b) in zip(box, rates, strict=True)
    ]
    return [
        each.take(slice(runs[0] * _STRIDE, (runs[-1] + 1) * _STRIDE))
        for each, runs in zip(box, _reaching(gains, spare), strict=False)
    ]


def _reaching(gains: list[Counts], spare: int) -> list[Counts]:
    """For each threshold, the candidates that would do with every other at its best."""
    tops = [each.item(each.argmax()) for each in gains]
    spare += sum(tops)
    if spare < 0:
        return []
    return [(each >= top - spare).nonzero()[0] for each, top in zip(gains, tops, strict=True)]


def _would_cross(box: Box, gains: list[Counts]) -> bool:
    """Whether the thresholds would be out of order if each took its own best place."""
    if len(box) == 1:
        return False
    keys = [each.keys[own.argmax()] for each, own in zip(box, gains, strict=True)]
    return keys != sorted(keys)


def _totals_in_order(box: Box, gains: list[Counts]) -> list[Counts]:
    """For each candidate, the best gain of any choice through it whose thresholds are in order."""

    def from_one_end(keys: list[Keys], own: list[Counts]) -> list[Counts]:
        totals = own[:1]
        for (earlier, later), gain in zip(pairwise(keys), own[1:], strict=True):
            best_so_far = np.maximum.accumulate(np.append(_NO_WAY, totals[-1]))
            totals.append(gain + best_so_far[earlier.searchsorted(later, "right")])
        return totals

    before = from_one_end([each.keys for each in box], gains)
    after = from_one_end([-each.keys[::-1] for each in box[::-1]], [g[::-1] for g in gains[::-1]])
    return [b + a[::-1] - own for b, a, own in zip(before, after[::-1], gains, strict=True)]


def extreme_counts(box: Box, objective: Objective, best: bool) -> tuple[int, ...]:
    """Each group's best or worst count in the box, which no one choice need have at once."""
    of_earlier, of_later = (-1, 0) if best else (0, -1)
    extremes = [(each.earlier.item(of_earlier), each.later.item(of_later)) for each in box]
    return objective.rule.correct(extremes, objective.n)


def size_of(box: Box) -> int:
    return sum([len(candidates.keys) for candidates in box])


_FEW, _FEW_AT_A_LEVEL = 4, 24
_FEWEST_CUTS, _MOST_CUTS, _TRIAL_CUTS = 8, 200, 20


def narrow(
    chain: Box, objective: Objective, guess: Sequence[CutPoint] | None, level: int | None = None
) -> Box:
    """Fewer candidates, among which are all the best, or else all that reach a positive `level`.

    The weights are integers.
    """
    if not guess and objective.combine is operator.add:
        guess = near_youden(chain, objective)
    known = list(guess or [candidates.place(len(candidates.keys) // 2) for candidates in chain])
    best, few = level or 0, (_FEW_AT_A_LEVEL if level else _FEW) * len(chain)
    pending, kept = [chain], []
    # Boxes multiply with the groups, so past this many cuts the search proper is quicker.
    for cuts in range(min(_FEWEST_CUTS + size_of(chain) // 50, _MOST_CUTS)):
        box = pending.pop()
        pivot = list(map(_pivot, box, known)) if cuts else known
        correct = objective.rule.correct([place[1:] for place in pivot], objective.n)
        if not level and are_in_order(pivot) and (score := objective.of(correct)) > best:
            best, known = score, pivot
        if not best:
            return chain
        rest = cut(box, objective, correct, best)
        size = size_of(rest)
        if size <= few:
            kept += [rest] if rest else []
        elif 4 * size < 3 * size_of(box):
            pending.append(rest)
        elif objective.of(extreme_counts(rest, objective, best=True)) >= best:
            pending += _halves(rest)
        if not pending:
            break
        # If the first cuts leave over a quarter, the screen in doubles will do better.
        may_screen = cuts == _TRIAL_CUTS and len(chain) > 1 and objective.multiplies_tails
        if may_screen and 4 * sum(map(size_of, pending)) > size_of(chain):
            break
    boxes = kept + pending
    return boxes[0] if len(boxes) == 1 else list(map(_union, zip(*boxes, strict=True)))


def _pivot(candidates: Candidates, known: CutPoint) -> CutPoint:
    """A quarter of the way from the known place into the longer side, to cut that side off."""
    last = len(candidates.keys) - 1
    left = min(int(candidates.keys.searchsorted(known.key)), last)
    right = last - left
    return candidates.place(left + (right + 3) // 4 if right > left else 3 * left // 4)


def _halves(box: Box) -> list[Box]:
    i = max(range(len(box)), key=lambda i: len(box[i].keys))
    middle = len(box[i].keys) // 2
    return [
        [*box[:i], box[i].take(half), *box[i + 1 :]]
        for half in (slice(middle), slice(middle, None))
    ]


def _union(parts: Sequence[Candidates]) -> Candidates:
    joined = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return joined.take(np.unique(joined.keys, return_index=True)[1])
