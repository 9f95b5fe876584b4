"""The candidates for each threshold: the cut points at which an optimum can lie.

Let F_g(c) count group g's observations at or below c. Between the thresholds c and c', the group
has s_g = F_g(c') - F_g(c) right. So a threshold matters only through two counts: F of the group
before it, `earlier`, and F of the group after it, `later`.

No objective falls when an s_g rises. So a point is not needed if another has `earlier` as large
and `later` as small. For the groups 1, 2, 5 and 3, 4, 6, that leaves (2, 0) just past 2 and (3, 2)
just past 5, to which we add the start of the scale. A threshold can always move to such a point,
unless it meets its neighbour on the way: see `with_empty_segments`.
"""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.criterion import Rule
from npi_exact.data.study import Counts, Keys, Sample


class CutPoint(NamedTuple):
    """A threshold just past `key`, with so many of its `earlier` and `later` group up to there."""

    key: float
    earlier: int
    later: int


# One cut point for each threshold.
Choice: TypeAlias = tuple[CutPoint, ...]


class Candidates(NamedTuple):
    """One threshold's cut points in order, as arrays. The first lies before all keys."""

    keys: Keys
    earlier: Counts
    later: Counts

    def point(self, index: int) -> CutPoint:
        return CutPoint(self.keys.item(index), self.earlier.item(index), self.later.item(index))

    def points(self) -> list[CutPoint]:
        return list(map(CutPoint, self.keys.tolist(), self.earlier.tolist(), self.later.tolist()))

    def take(self, chosen: NDArray[np.intp] | slice) -> "Candidates":
        return Candidates(self.keys[chosen], self.earlier[chosen], self.later[chosen])


def corners(earlier: Sample, later: Sample) -> Candidates:
    """The corners of the empirical ROC curve, where no move gains a person without losing one.

    Such a point follows the last value of a run of the earlier group. Every objective rises
    with every count, so no other point can be best.
    """
    later_below = later.up_to(earlier.keys)
    # A run ends where more of the later group lie before the earlier group's next value.
    run_ends = np.append(np.flatnonzero(later_below[1:] != later_below[:-1]), len(later_below) - 1)
    return Candidates(
        np.concatenate(([-math.inf], earlier.keys[run_ends]), dtype=earlier.keys.dtype),
        np.concatenate(([0], earlier.people(run_ends + 1))),
        np.concatenate(([0], later_below[run_ends])),
    )


def without_empty_segments(samples: Sequence[Sample], rule: Rule) -> list[Candidates]:
    """Each threshold's candidates, if every group is to have a correct observation.

    A positive lower probability needs that. The corners of neighbouring groups are then enough.
    """
    return [corners(samples[earlier], samples[later]) for earlier, later in rule.sides]


def with_empty_segments(samples: Sequence[Sample], rule: Rule) -> list[Candidates]:
    """Each threshold's candidates, enough for any objective.

    If the segments between some thresholds are empty, those meet, and act as one threshold
    between two groups that are not neighbours.
    """
    if rule.inside is not None:
        # The outside group's upper probability is already 1 with one miss, so it can tie.
        keys = [sample.keys for sample in samples]
        return [_just_past(keys, samples[i], samples[j]) for i, j in rule.sides]
    if len(samples) == 2:
        return without_empty_segments(samples, rule)
    between = {
        (first, last): corners(samples[first], samples[last]).keys
        for first, last in combinations(range(len(samples)), 2)
    }
    candidates = []
    for i, j in rule.sides:
        spanning = [keys for (first, last), keys in between.items() if first <= i < last]
        candidates.append(_just_past(spanning, samples[i], samples[j]))
    return candidates


def _just_past(parts: Sequence[Keys], earlier: Sample, later: Sample) -> Candidates:
    """The points just past any of these keys, and the one before them all."""
    keys = np.concatenate([[-math.inf], *parts], dtype=parts[0].dtype)
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]  # `np.unique` is slow to load.
    return Candidates(keys, earlier.up_to(keys), later.up_to(keys))


def are_in_order(points: Sequence[CutPoint]) -> bool:
    return all(first.key <= second.key for first, second in pairwise(points))


def counts_below(points: Sequence[CutPoint]) -> list[tuple[int, int]]:
    """Each threshold's counts of its two groups below it. Equal counts mean the same gap."""
    return [(point.earlier, point.later) for point in points]
