"""The places where a best threshold can lie."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.criterion import Rule
from npi_exact.data.study import Counts, Keys, Sample


class CutPoint(NamedTuple):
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

    def place(self, index: int) -> CutPoint:
        return CutPoint(self.keys.item(index), self.earlier.item(index), self.later.item(index))

    def places(self) -> list[CutPoint]:
        return list(map(CutPoint, self.keys.tolist(), self.earlier.tolist(), self.later.tolist()))

    def take(self, chosen: NDArray[np.intp] | slice) -> "Candidates":
        return Candidates(self.keys[chosen], self.earlier[chosen], self.later[chosen])


def corners(earlier: Sample, later: Sample) -> Candidates:
    """The places from which no move gains an observation of one group without losing another.

    Such a place follows the last value of a run of the earlier group. Every objective rises
    with every count, so no other place can be best.
    """
    later_below = later.up_to(earlier.keys)
    run_ends = np.append(np.flatnonzero(later_below[1:] != later_below[:-1]), len(later_below) - 1)
    return Candidates(
        np.concatenate(([-math.inf], earlier.keys[run_ends]), dtype=earlier.keys.dtype),
        np.concatenate(([0], earlier.people(run_ends + 1))),
        np.concatenate(([0], later_below[run_ends])),
    )


def without_empty_stretches(samples: Sequence[Sample], rule: Rule) -> list[Candidates]:
    """Enough places whenever each group has a correct observation, as a positive lower needs."""
    return [corners(samples[earlier], samples[later]) for earlier, later in rule.sides]


def with_empty_stretches(samples: Sequence[Sample], rule: Rule) -> list[Candidates]:
    """Enough places for any objective.

    Thresholds that give up on the groups between them meet, and then act as one threshold
    between two groups that are not neighbours.
    """
    if rule.inside is not None:
        # The outside group's upper probability is already 1 with one miss, so it can tie.
        return everywhere(samples, rule, empty_stretches=True)
    if len(samples) == 2:
        return without_empty_stretches(samples, rule)
    between = {
        (first, last): corners(samples[first], samples[last]).keys
        for first, last in combinations(range(len(samples)), 2)
    }
    chain = []
    for i, j in rule.sides:
        spanning = [keys for (first, last), keys in between.items() if first <= i < last]
        chain.append(past(spanning, samples[i], samples[j]))
    return chain


def past(places: Sequence[Keys], earlier: Sample, later: Sample) -> Candidates:
    """The places just past any of these keys, and the one before them all."""
    keys = np.concatenate([[-math.inf], *places], dtype=places[0].dtype)
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]  # `np.unique` is slow to load.
    return Candidates(keys, earlier.up_to(keys), later.up_to(keys))


def everywhere(samples: Sequence[Sample], rule: Rule, empty_stretches: bool) -> list[Candidates]:
    """Every place that differs in effect, for questions about more than the best choices."""
    if empty_stretches:
        keys = [sample.keys for sample in samples]
        return [past(keys, samples[i], samples[j]) for i, j in rule.sides]
    return [past([samples[i].keys, samples[j].keys], samples[i], samples[j]) for i, j in rule.sides]


def are_in_order(places: Sequence[CutPoint]) -> bool:
    return all(first.key <= second.key for first, second in pairwise(places))
