"""A head start for the search: rule out, in array passes, what cannot match a known choice.

Each group's weight, or its logarithm, lies under a line: see `lines`. A choice that matches the
best known score does at least as well on those lines, and their sum splits into one term for each
threshold. So one pass over each threshold's candidates cuts away most of them.

Along a sweep the last optimum is nearly the next, and a few such cuts leave few candidates.
"""

import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from npi_exact.studies.sample import Counts
from npi_exact.thresholds import lines
from npi_exact.thresholds.candidates import Candidates, Place, are_in_order
from npi_exact.thresholds.objective import Objective

# Some of each threshold's candidates, standing for all their combinations.
Box: TypeAlias = list[Candidates]

_FEW, _FEW_AT_A_LEVEL = 4, 24
_FEWEST_CUTS, _MOST_CUTS = 8, 20
_MANY, _STRIDE = 4096, 128


def narrow(
    chain: Box, objective: Objective, guess: Sequence[Place] | None, level: int | None = None
) -> Box:
    """Fewer candidates, among which are all the best, or else all that reach a positive `level`.

    The weights are integers.
    """
    known = list(guess or [candidates.place(len(candidates.keys) // 2) for candidates in chain])
    best, few = level or 0, (_FEW_AT_A_LEVEL if level else _FEW) * len(chain)
    pending, kept = [chain], []
    # Boxes multiply with the groups, so past this many cuts the search proper is quicker.
    for cuts in range(min(_FEWEST_CUTS + _size(chain) // 50, _MOST_CUTS)):
        box = pending.pop()
        pivot = list(map(_pivot, box, known)) if cuts else known
        correct = objective.rule.correct([place[1:] for place in pivot], objective.n)
        if not level and are_in_order(pivot) and (score := objective.of(correct)) > best:
            best, known = score, pivot
        if not best:
            return chain
        rest = _cut(box, objective, correct, best)
        size = _size(rest)
        if size <= few:
            kept += [rest] if rest else []
        elif 4 * size < 3 * _size(box):
            pending.append(rest)
        elif objective.of(_extreme_counts(rest, objective, best=True)) >= best:
            pending += _halves(rest)
        if not pending:
            break
    boxes = kept + pending
    return boxes[0] if len(boxes) == 1 else list(map(_union, zip(*boxes, strict=True)))


def _cut(box: Box, objective: Objective, touching: Sequence[int], best: int) -> Box:
    """What the lines at the counts `touching` leave of the box. It may be an empty list.

    For products, that it keeps every choice that reaches `best` is `cut_is_safe` in Tangent.v.
    """
    if objective.combine is operator.mul:
        found = lines.over_logarithms(objective, touching, best)
    else:
        least, most = (_extreme_counts(box, objective, best=end) for end in (False, True))
        found = lines.over_weights(objective, touching, best, least, most)
    if found is None:
        return box
    # A threshold gains the earlier group's observations below it, and loses the later group's.
    slopes, spare = found
    last = objective.rule.stretches[-1]
    spare += slopes[last] * objective.n[last]
    rates = [(slopes[before], slopes[after]) for before, after in objective.rule.sides]
    if _size(box) > _MANY and not (box := _trimmed(box, rates, spare)):
        return []
    gains = [a * each.earlier - b * each.later for each, (a, b) in zip(box, rates, strict=True)]
    return list(map(Candidates.take, box, _reaching(gains, spare)))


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


def _pivot(candidates: Candidates, known: Place) -> Place:
    """A quarter of the way from the known place into the longer side, to cut that side off."""
    last = len(candidates.keys) - 1
    left = min(int(candidates.keys.searchsorted(known.key)), last)
    right = last - left
    return candidates.place(left + (right + 3) // 4 if right > left else 3 * left // 4)


def _extreme_counts(box: Box, objective: Objective, best: bool) -> tuple[int, ...]:
    """Each group's best or worst count in the box, which no one choice need have at once."""
    of_earlier, of_later = (-1, 0) if best else (0, -1)
    extremes = [(each.earlier.item(of_earlier), each.later.item(of_later)) for each in box]
    return objective.rule.correct(extremes, objective.n)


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
