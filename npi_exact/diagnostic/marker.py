"""One test's results in every group, sorted."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.arithmetic.integers import fast_fraction, plain
from npi_exact.arithmetic.parsing import shortest_decimal
from npi_exact.diagnostic.readings import Reading, Value
from npi_exact.errors import InputError

Keys: TypeAlias = NDArray[np.floating[Any]]
Counts: TypeAlias = NDArray[np.int64]
Results: TypeAlias = Keys | Sequence[Value]


@dataclass(frozen=True, eq=False)
class Marker:
    """Only the order of results matters, so each is held as a key that NumPy can sort.

    Keys are compared, never added or rounded. They are the user's own floats, or else ranks in
    `levels`. A decreasing test's keys are negated, so that keys always rise with the groups.
    """

    keys: tuple[Keys, ...] = field(repr=False)
    decreasing: bool
    levels: Sequence[Fraction | Reading] | None = field(default=None, repr=False)

    @property
    def n(self) -> tuple[int, ...]:
        return tuple(map(len, self.keys))

    @property
    def detection_limits(self) -> list[Reading]:
        """The readings, such as `<0.2`, that stand for values beyond what the test can measure."""
        ends = (self.levels[0], self.levels[-1]) if self.levels is not None else ()
        return sorted({level for level in ends if isinstance(level, Reading)})

    def oriented(self, reading: Reading) -> Reading:
        """From the test's own units to the direction of the keys, or back."""
        return -reading if self.decreasing else reading

    def reading(self, key: float) -> Reading:
        """The exact value that a key stands for, in the direction of the keys."""
        if abs(key) == math.inf:
            return Reading(float(key))
        if self.levels is None:
            return Reading(plain(fast_fraction(shortest_decimal(self.keys[0].dtype.type(key)))))
        level = self.levels[abs(int(key))]
        return self.oriented(level if isinstance(level, Reading) else Reading(plain(level)))

    def count_up_to(self, group: int, reading: Reading) -> int:
        return bisect_right(self.keys[group], reading, key=self.reading)

    def neighbours(self, groups: Sequence[int], counts: Sequence[int]) -> tuple[Reading, Reading]:
        """The nearest values on either side of a point that has `counts` of `groups` below it."""
        pairs = [(self.keys[group], count) for group, count in zip(groups, counts, strict=True)]
        below = max((keys[count - 1] for keys, count in pairs if count), default=-math.inf)
        above = min((keys[count] for keys, count in pairs if count < len(keys)), default=math.inf)
        return self.reading(below), self.reading(above)

    def runs_backwards(self) -> bool:
        """Whether the first group lies beyond the last, judged by the median of each."""
        first, last = self.keys[0], self.keys[-1]
        lower_medians = first[(len(first) - 1) // 2], last[(len(last) - 1) // 2]
        upper_medians = first[len(first) // 2], last[len(last) // 2]
        signs = [int(a > b) - int(a < b) for a, b in (lower_medians, upper_medians)]
        return sum(signs) > 0


def make_marker(test: str, groups: Sequence[Results], decreasing: bool) -> Marker:
    arrays = [_as_floats(group) for group in groups]
    levels = None
    if (
        any(array is None for array in arrays)
        or len({a.dtype for a in arrays if a is not None}) > 1
    ):
        levels, keys = _ranks(test, groups)
    else:
        keys = [array for array in arrays if array is not None]
    oriented = [np.negative(group) if decreasing else group.copy() for group in keys]
    for group in oriented:
        group.sort()
    return Marker(tuple(oriented), decreasing, levels)


def _as_floats(group: Results) -> Keys | None:
    if isinstance(group, np.ndarray):
        return group
    return np.array(group) if set(map(type, group)) == {float} else None


def _ranks(test: str, groups: Sequence[Results]) -> tuple[list[Fraction | Reading], list[Keys]]:
    """The distinct values in order, and each result's place among them."""
    values = [value for group in groups for value in group]
    censored = {value for value in values if isinstance(value, Reading)}
    measured = [
        fast_fraction(value if isinstance(value, Fraction) else shortest_decimal(value))
        for value in values
        if not isinstance(value, Reading)
    ]
    distinct, places = np.unique(np.array(measured, dtype=object), return_inverse=True)
    # Of several limits on one side, the widest holds for all.
    floor = sorted(value for value in censored if value.side < 0)[-1:]
    ceiling = sorted(value for value in censored if value.side > 0)[:1]
    inner = [Reading(plain(value)) for value in (*distinct[:1], *distinct[-1:])]
    ends = [*floor, *inner, *ceiling]
    for low, high in (ends[:2], ends[-2:]) if len(ends) > 1 else ():
        if low > high:
            raise InputError(f"test {test!r} has both {low} and {high}: their order is unknown")

    levels = [*floor, *distinct, *ceiling]
    sides = np.array([value.side if isinstance(value, Reading) else 0 for value in values])
    ranks = np.where(sides > 0, len(levels) - 1.0, 0.0)
    ranks[sides == 0] = places + len(floor)
    return levels, np.split(ranks, np.cumsum([len(group) for group in groups[:-1]]))
