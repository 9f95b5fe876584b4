"""One cut of a box of candidates, by lines that lie over the groups' weights."""

import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from npi_exact.studies.sample import Counts, Keys
from npi_exact.thresholds import lines
from npi_exact.thresholds.candidates import Candidates, Place
from npi_exact.thresholds.objective import Objective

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
        found = lines.over_logarithms(objective, touching, best)
    else:
        least, most = (extreme_counts(box, objective, best=end) for end in (False, True))
        found = lines.over_weights(objective, touching, best, least, most)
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


def near_youden(box: Box, objective: Objective) -> list[Place]:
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
