"""The left and the right ends of each group's n + 1 intervals, with terminated tails.

Of a group's results outside [L, U], only the numbers l below and u above are known. Its left ends
are then -inf (l + 1 times), the results seen, and just above U (u times). Its right ends are just
below L (l times), the results seen, and inf (u + 1 times).

Maturi, T. A. (2010). PhD thesis, Durham University.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.arithmetic.parsing import Number
from npi_exact.diagnosis.criterion import comma_list
from npi_exact.errors import InputError, concerning, listed, option
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import HIGHEST, LOWEST, Reading
from npi_exact.studies.sample import Counts, Keys, Sample

TypedCuts: TypeAlias = Number | Iterable[Number | None]
Cuts: TypeAlias = tuple[Reading | None, ...]


class Group(NamedTuple):
    """The distinct `places` of a group's ends, from -inf up to inf.

    `left[i]` of its left ends lie at the first i places, and `right[i]` of its right ends.
    """

    n: int
    places: Keys
    left: Counts
    right: Counts

    def mirrored(self) -> "Group":
        left, right = (self.n + 1 - ends[::-1] for ends in (self.right, self.left))
        return Group(self.n, -self.places[::-1], left, right)


def parse_cuts(marker: Marker, typed: TypedCuts | None, name: str) -> Cuts:
    """One cut for each group, or None, in the test's own units."""
    groups = len(marker.n)
    with concerning(name):
        given = comma_list(typed, "the cuts")
        if len(given) not in (1, groups):
            raise InputError(f"{groups} groups need 1 or {groups} cuts, not {listed(given)}")
        cuts = [
            None if cut is None or not str(cut).strip() else marker.typed(cut, "a cut")
            for cut in given
        ]
    return tuple(cuts) * (groups // len(cuts))


def groups_of(marker: Marker, below: Cuts, above: Cuts) -> list[Group]:
    """Each group's ends, in the direction of the marker's keys."""
    if not any(below + above):
        return [
            _group(sample, 0, len(sample.keys), -math.inf, math.inf) for sample in marker.samples
        ]
    seen = [_seen_range(marker, low, high) for low, high in zip(below, above, strict=True)]
    keys = np.unique(np.concatenate([sample.keys for sample in marker.samples]))
    # A mark lies just below (-1) or just above (1) its cut. Marks and keys get places in order:
    # each key has room before it for all the marks.
    marks = sorted({mark for low, high in seen for mark in ((low, -1), (high, 1))})
    room = len(marks) + 1
    place = {}
    for order, (cut, side) in enumerate(marks):
        keys_before = (bisect_left if side < 0 else bisect_right)(keys, cut, key=marker.reading)
        place[cut, side] = keys_before * room + order
    groups = []
    for sample, (low, high) in zip(marker.samples, seen, strict=True):
        places = keys.searchsorted(sample.keys) * room + (room - 1.0)
        floor, ceiling = place[low, -1], place[high, 1]
        start, stop = places.searchsorted([floor, ceiling])
        groups.append(_group(sample._replace(keys=places), start, stop, floor, ceiling))
    return groups


def _seen_range(marker: Marker, low: Reading | None, high: Reading | None) -> Sequence[Reading]:
    """[L, U], in the direction of the keys."""
    low, high = low or LOWEST, high or HIGHEST
    if low > high:
        raise InputError(f"{option('cut_below')} {low} lies above {option('cut_above')} {high}")
    for limit in marker.detection_limits:
        if high < limit if limit.side < 0 else low > limit:
            cut = high if limit.side < 0 else low
            raise InputError(f"the order of the cut {cut} and the results {limit} is unknown")
    return sorted(map(marker.oriented, (low, high)))


def _group(sample: Sample, start: int, stop: int, floor: float, ceiling: float) -> Group:
    """The ends, if the keys from `start` to `stop` are seen between `floor` and `ceiling`."""
    n, people = sample.n, sample.people(np.arange(start, stop + 1))
    places = np.hstack([-math.inf, floor, sample.keys[start:stop], ceiling, math.inf])
    left = np.hstack([people[0] + 1, people + 1, n + 1, n + 1])
    right = np.hstack([0, people, people[-1], n + 1])
    # Ends that tie share a place, so only the last of each run is kept.
    is_last = np.append(places[:-1] != places[1:], True)
    return Group(n, places[is_last], np.append(0, left[is_last]), np.append(0, right[is_last]))
