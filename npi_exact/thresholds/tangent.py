"""A head start for the search: rule out, in array passes, what cannot match a known choice.

The logarithm of a group's weight is concave in its count s, so it lies under the line through
any count s0 with slope log(b / a), where a and b are the weights at s0 and s0 + 1. A choice that
matches the best known score therefore has

    sum over the groups of slope * (s - s0)  >=  log(best / score at s0)  >=  1 - score / best

The sum splits into one term per threshold, and the slopes have rational bounds:

    2 (b - a) / (b + a)  <=  log(b / a)  <=  (b - a) (b + a) / (2 a b)

Along a sweep the last optimum is nearly the next, and a few such cuts leave few candidates.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from npi_exact.thresholds.candidates import Candidates, Place
from npi_exact.thresholds.objective import Objective

# Some of each threshold's candidates, standing for all their combinations.
Box: TypeAlias = list[Candidates]
# A group's count s0, and its weights at s0 and s0 + 1.
_Step: TypeAlias = tuple[int, int, int]

# Slopes become integers below 2 to this power, so that times any count they fit 64 bits.
_SLOPE_BITS = 28
_FEW = 4
_FEWEST_CUTS, _MOST_CUTS = 8, 300


def narrow(chain: Box, objective: Objective, guess: list[Place] | None) -> Box:
    """Fewer candidates, among which are all the best. The weights are integers."""
    known = guess or [candidates.place(len(candidates.keys) // 2) for candidates in chain]
    best, pending, kept = 0, [chain], []
    # Boxes multiply with the groups, so past this many cuts the search proper is quicker.
    for _ in range(min(_FEWEST_CUTS + _size(chain) // 50, _MOST_CUTS)):
        box = pending.pop()
        pivot = list(map(_pivot, box, known)) if best else known
        steps, score, is_attained = _steps(objective, pivot)
        if is_attained and score > best:
            best, known = score, pivot
        if not best:
            return chain
        rest = _cut(box, objective, steps, best, score)
        size = _size(rest)
        if size <= _FEW * len(chain):
            kept += [rest] if rest else []
        elif 4 * size < 3 * _size(box):
            pending.append(rest)
        elif _corner_score(rest, objective) >= best:
            pending += _halves(rest)
        if not pending:
            break
    boxes = kept + pending
    return boxes[0] if len(boxes) == 1 else list(map(_union, zip(*boxes, strict=True)))


def _steps(objective: Objective, pivot: list[Place]) -> tuple[list[_Step], int, bool]:
    """Where the lines touch, the score there, and whether the pivot really has that score."""
    correct = objective.rule.correct([place[1:] for place in pivot], objective.n)
    steps, score, is_attained = [], 1, pivot == sorted(pivot)
    for weights, shift, s in zip(objective.weights, objective.shifts, correct, strict=True):
        k = s + shift
        if k < 1:  # A weight of 0 has no logarithm.
            k, is_attained = 1, False
        steps.append((k - shift, weights[k], weights[k + 1]))
        score *= weights[k]
    return steps, score, is_attained


def _cut(box: Box, objective: Objective, steps: list[_Step], best: int, score: int) -> Box:
    """What the inequality, scaled to integers, leaves of the box. It may be an empty list.

    That it keeps every choice that reaches `best` is the theorem `cut_is_safe` in Tangent.v.
    """
    steepest = max([(b - a).bit_length() - a.bit_length() for _, a, b in steps])
    if steepest > 0:  # The slope's bounds are too far apart to help.
        return box
    scale = _SLOPE_BITS - 2 - steepest
    # What a choice may lose on the lines and still reach `best`. All rounding adds to it.
    slopes, spare = [], -int(((best - score) << scale) // best)
    for (s, a, b), n in zip(steps, objective.n, strict=True):
        rise = (b - a) << scale
        least, most = int(2 * rise // (b + a)), int(rise * (b + a) // (2 * a * b)) + 1
        slopes.append(least)
        spare += (most - least) * max(n - s, 0) - least * s
    last = objective.rule.stretches[-1]
    spare += slopes[last] * objective.n[last]

    # A threshold gains the earlier group's observations below it, and loses the later group's.
    terms = []
    for candidates, (before, after) in zip(box, objective.rule.sides, strict=True):
        gains = slopes[before] * candidates.earlier - slopes[after] * candidates.later
        top = gains.item(gains.argmax())
        terms.append((candidates, gains, top))
        spare += top
    if spare < 0:
        return []
    # A candidate stays if it would do with every other threshold at its best.
    return [each.take((gains >= top - spare).nonzero()[0]) for each, gains, top in terms]


def _pivot(candidates: Candidates, known: Place) -> Place:
    """A quarter of the way from the known place into the longer side, to cut that side off."""
    last = len(candidates.keys) - 1
    left = min(int(candidates.keys.searchsorted(known.key)), last)
    right = last - left
    return candidates.place(left + (right + 3) // 4 if right > left else 3 * left // 4)


def _corner_score(box: Box, objective: Objective) -> int:
    """The score if each group had its best count in the box at once."""
    extremes = [(each.earlier.item(-1), each.later.item(0)) for each in box]
    correct = objective.rule.correct(extremes, objective.n)
    groups = zip(objective.weights, correct, objective.shifts, strict=True)
    return int(math.prod(weights[s + shift] for weights, s, shift in groups))


def _size(box: Box) -> int:
    return sum([len(candidates.keys) for candidates in box])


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
