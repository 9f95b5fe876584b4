"""Observations as arrays, held as floats wherever those sort as the exact numbers do."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.integers import LARGEST_EXACT_INTEGER, fast_fraction
from npi_exact.core.parsing import Number, SupportsArray, exact, exact_or_infinite
from npi_exact.errors import InputError, short_repr

# Integers, exact numbers, or floats that stand for their shortest decimals and sort as those do.
NumberArray: TypeAlias = NDArray[Any]


def sorted_observations(data: Iterable[Number], name: str = "") -> NumberArray:
    """The data in order. An error says that they are of `name`, if there is one."""
    return np.sort(observations(data, name))


def observations(data: Iterable[Number], name: str = "") -> NumberArray:
    """The data as an array: of machine numbers if those lose nothing, or else of fractions."""
    of = name and f" of {name}"
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"the data{of} must be a list of observations, not {short_repr(data)}")
    if np.ma.is_masked(data):
        raise InputError(f"some observations{of} are masked: leave them out")
    if isinstance(data, SupportsArray):
        values = np.asarray(data)
        if values.ndim != 1:
            raise InputError(f"the data{of} must be one column, not of shape {values.shape}")
    else:
        listed = list(data)
        is_plain = set(map(type, listed)) <= {int, float, np.float64}
        values = np.array(listed) if is_plain else np.fromiter(listed, dtype=object)
        if is_plain and not _are_safe_floats(values):
            values = np.fromiter(listed, dtype=object)
    if values.dtype.kind in "iuf" and np.isfinite(values).all():
        return values
    return _exact(exact(value, f"an observation{of}") for value in values)


def _are_safe_floats(values: NumberArray) -> bool:
    """Whether double floats hold all the values as they were meant."""
    if values.dtype != float and values.dtype.kind not in "iu":
        return False
    is_safe = (values > -LARGEST_EXACT_INTEGER) & (values < LARGEST_EXACT_INTEGER)
    return bool(is_safe.all() or np.isinf(values[~is_safe]).all())


def _exact(points: Iterable[Fraction | float]) -> NumberArray:
    """An array of exact numbers, in which any float is an infinity."""
    return np.array([p if isinstance(p, float) else fast_fraction(p) for p in points], dtype=object)


def as_values(points: Collection[Fraction | float]) -> NumberArray:
    """Exact or infinite numbers as floats, if each is the shortest decimal of one."""
    finite = (p for p in points if not isinstance(p, float))
    if all(abs(p) < LARGEST_EXACT_INTEGER and exact(float(p), "a number") == p for p in finite):
        return np.array(list(map(float, points)))
    return _exact(points)


def common_dtype(arrays: list[NumberArray]) -> list[NumberArray]:
    """The arrays in one form, so that their values can be compared."""
    if all(map(_are_safe_floats, arrays)):
        return [values.astype(float, copy=False) for values in arrays]
    as_typed = partial(exact_or_infinite, name="a number")
    return [
        values if values.dtype == object else _exact(map(as_typed, values)) for values in arrays
    ]
