"""The places where a best threshold can lie."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.diagnostic.marker import Counts, Keys, Marker
from npi_exact.diagnostic.rule import Rule


class Place(NamedTuple):
    """One of a threshold's candidates."""

    key: float
    earlier: int
    later: int


class Candidates(NamedTuple):
    """Places for one threshold, in order. Each is just past a key, the first before all keys.

    `earlier` and `later` count the threshold's two groups up to each place.
    """

    keys: Keys
    earlier: Counts
    later: Counts

    def place(self, index: int) -> Place:
        return Place(self.keys.item(index), self.earlier.item(index), self.later.item(index))

    def take(self, chosen: NDArray[np.intp] | slice) -> "Candidates":
        return Candidates(self.keys[chosen], self.earlier[chosen], self.later[chosen])


def corners(earlier: Keys, later: Keys) -> Candidates:
    """The places from which no move gains an observation of one group without losing another.

    Such a place follows the last value of a run of the earlier group. Every objective rises
    with every count, so no other place can be best.
    """
    later_below = np.searchsorted(later, earlier, "right")
    run_ends = np.append(np.flatnonzero(later_below[1:] != later_below[:-1]), len(earlier) - 1)
    return Candidates(
        np.concatenate(([-math.inf], earlier[run_ends]), dtype=earlier.dtype),
        np.concatenate(([0], run_ends + 1)),
        np.concatenate(([0], later_below[run_ends])),
    )


def without_empty_stretches(marker: Marker, rule: Rule) -> list[Candidates]:
    """Enough places whenever each group has a correct observation, as a positive lower needs."""
    return [corners(marker.keys[earlier], marker.keys[later]) for earlier, later in rule.sides]


def with_empty_stretches(marker: Marker, rule: Rule) -> list[Candidates]:
    """Enough places for any objective.

    Thresholds that give up on the groups between them meet, and then act as one threshold
    between two groups that are not neighbours.
    """
    if rule.inside is not None:
        # The outside group's upper probability is already 1 with one miss, so it can tie.
        return [_at(marker, sides, list(marker.keys)) for sides in rule.sides]
    groups = len(marker.keys)
    if groups == 2:
        return without_empty_stretches(marker, rule)
    between = {
        (first, last): corners(marker.keys[first], marker.keys[last]).keys
        for first in range(groups)
        for last in range(first + 1, groups)
    }
    return [
        _at(marker, (i, j), [keys for (first, last), keys in between.items() if first <= i < last])
        for i, j in pairwise(range(groups))
    ]


def _at(marker: Marker, sides: tuple[int, int], places: list[Keys]) -> Candidates:
    keys = np.unique(np.concatenate([[-math.inf], *places], dtype=places[0].dtype))
    earlier, later = (np.searchsorted(marker.keys[group], keys, "right") for group in sides)
    return Candidates(keys, earlier, later)
