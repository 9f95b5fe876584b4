"""Each group's intervals, and one scale of whole numbers on which all of them lie."""

import math
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.arithmetic.integers import LARGEST_EXACT_INTEGER, fast_fraction
from npi_exact.arithmetic.parsing import Number, exact, exact_or_infinite, several
from npi_exact.errors import InputError, shown
from npi_exact.hill.future import sizes

# A number, which is a float only if it is infinite.
Point: TypeAlias = Fraction | float
# Floats that stand for their shortest decimals, and sort as those do; or else exact numbers.
Values: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[np.int64]


class Sample:
    """`m` future observations, which follow `n` past ones. `ends` are x_0, ..., x_(n+1)."""

    def __init__(
        self,
        name: str,
        data: Iterable[Number],
        m: int = 1,
        support: tuple[Number, Number] = (-math.inf, math.inf),
    ) -> None:
        if not isinstance(name, str) or not name:
            raise InputError(f"a future sample needs a name first, such as 'X', not {shown(name)}")
        bounds = [
            exact_or_infinite(end, "an end of the support") for end in several(support, "support")
        ]
        if len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise InputError(f"the support must be a lower and a higher end, not {shown(support)}")
        observed, outer = _alike([np.sort(_observations(name, data)), _points(bounds)])
        if len(observed) and not outer[0] <= observed[0] <= observed[-1] <= outer[1]:
            raise InputError(f"some observations of {name} lie outside {shown(support)}")
        self.name = name
        self.n, self.m = sizes(len(observed), m)
        self.ends: Values = np.concatenate([outer[:1], observed, outer[1:]])


def point(value: Any, name: str) -> Point:
    """A number that an event mentions. It may be a threshold's value, as `compare` gives it."""
    is_plain_reading = getattr(value, "side", None) == 0 and value.label is None
    return exact_or_infinite(value.number if is_plain_reading else value, name)


def _observations(name: str, data: Iterable[Number]) -> Values:
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"the data of {name} must be a list of observations, not {shown(data)}")
    if np.ma.is_masked(data):
        raise InputError(f"some observations of {name} are masked: leave them out")
    if hasattr(data, "__array__"):
        values = np.asarray(data)
        if values.ndim != 1:
            raise InputError(f"the data of {name} must be one column, not of shape {values.shape}")
    else:
        listed = list(data)
        is_plain = set(map(type, listed)) <= {int, float, np.float64}
        values = np.array(listed) if is_plain else np.fromiter(listed, dtype=object)
        if is_plain and not _are_safe_floats(values):
            values = np.fromiter(listed, dtype=object)
    if _are_safe_floats(values):
        return values.astype(float)
    return _exact([exact(value, f"an observation of {name}") for value in values])


def _are_safe_floats(values: Values) -> bool:
    """Whether double floats hold all the values as they were meant."""
    if values.dtype != float and values.dtype.kind not in "iu":
        return False
    return bool(np.all((values > -LARGEST_EXACT_INTEGER) & (values < LARGEST_EXACT_INTEGER)))


def _exact(points: Iterable[Point]) -> Values:
    return np.array([p if isinstance(p, float) else fast_fraction(p) for p in points], dtype=object)


def _points(points: Collection[Point]) -> Values:
    """The points as floats, if each is the shortest decimal of one."""
    finite = (p for p in points if not isinstance(p, float))
    if all(abs(p) < LARGEST_EXACT_INTEGER and exact(float(p), "a number") == p for p in finite):
        return np.array(list(map(float, points)))
    return _exact(points)


def _alike(arrays: list[Values]) -> list[Values]:
    """The arrays in one form, so that their values can be compared."""
    if all(values.dtype == float for values in arrays):
        return arrays
    return [
        _exact(exact_or_infinite(v, "a number") for v in values)
        if values.dtype == float
        else values
        for values in arrays
    ]


class Scale:
    """Numbers the *places* of the line: 2i is its i-th known value, and 2i + 1 the gap above it.

    A sample's j-th interval covers the places `first[sample][j]` to `last[sample][j]`. It is
    open, unless it lies between equal observations: then it is that one point.
    """

    def __init__(self, samples: Collection[Sample], numbers: Collection[Point]) -> None:
        arrays = _alike([_points(numbers), *(sample.ends for sample in samples)])
        _, ranks = np.unique(np.concatenate(arrays), return_inverse=True)
        of_numbers, *of_samples = np.split(2 * ranks, np.cumsum(list(map(len, arrays[:-1]))))
        self.place: dict[Point, int] = dict(zip(numbers, of_numbers.tolist(), strict=True))
        self.first: dict[Sample, Integers] = {}
        self.last: dict[Sample, Integers] = {}
        for sample, ends in zip(samples, of_samples, strict=True):
            is_open = ends[:-1] < ends[1:]
            self.first[sample], self.last[sample] = ends[:-1] + is_open, ends[1:] - is_open
