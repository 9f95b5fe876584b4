"""Equation (3) and its complement in doubles."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npi_exact import limits
from npi_exact.errors import InputError, shown
from npi_exact.floats.two_by_two import TwoByTwo, falling_side

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

_TABULATED = 64
_REMAINDERS = np.array(
    [0.0] + [math.log(math.factorial(x) / x**x) + x for x in range(1, _TABULATED)]
)
_NEGLIGIBLE = 1e-15
_CHUNK = 8192  # Small enough for a chunk's arrays to stay in the processor's cache.


def at_least(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """Probability that at least `v` of `m` future observations fall in some of the intervals.

    >>> at_least(1, n=4, m=3, intervals=[0, 2, 5]).round(6)
    array([0.      , 0.714286, 1.      ])
    """
    return _exp(log_at_least(v, n=n, m=m, intervals=intervals))


def fewer_than(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """1 - `at_least`, without the cancellation."""
    return _exp(log_fewer_than(v, n=n, m=m, intervals=intervals))


def log_at_least(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """The natural logarithm of `at_least`, which does not underflow.

    >>> print(f"{log_at_least(10**7, n=10**7, m=10**7, intervals=1):.1f}")
    -13862935.0
    """
    return _log_tail(v, n, m, intervals, complement=False)


def log_fewer_than(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """The natural logarithm of `fewer_than`, which does not underflow."""
    return _log_tail(v, n, m, intervals, complement=True)


def whole_numbers(values: ArrayLike, name: str, least: int, most: int) -> Integers:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be whole numbers up to {most:,}, not {shown(values)}")
    bad = ~((least <= array) & (array <= most) & (array == np.trunc(array)))
    if bad.any():
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {array[bad].flat[0]}"
        )
    return array.astype(np.int64)


def broadcast(*arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    try:
        return tuple(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise InputError(f"the shapes {shapes} do not broadcast") from None


@np.errstate(under="ignore")
def _exp(logs: Floats) -> Floats:
    return np.exp(logs)


@np.errstate(under="ignore")
def _log_tail(v: ArrayLike, n: ArrayLike, m: ArrayLike, k: ArrayLike, complement: bool) -> Floats:
    most = limits.FLOAT_SIZE
    v, n, m, k = broadcast(
        whole_numbers(v, "v", -2 * most, 2 * most),
        whole_numbers(n, "n", 0, most),
        whole_numbers(m, "m", 1, most),
        whole_numbers(k, "intervals", -2 * most, 2 * most),
    )
    certain = (v <= 0) | ((v <= m) & (k > n))
    logs = np.where(certain != complement, 0.0, -np.inf)
    inner = (v >= 1) & (v <= m) & (k >= 1) & (k <= n)
    points = np.array([array[inner] for array in (n, m, k, v)], dtype=float)
    values = np.empty(points.shape[1])
    for start in range(0, len(values), _CHUNK):
        table, is_complement = falling_side(*points[:, start : start + _CHUNK])
        summed = _log_first_term(table) + np.log(_sum_of_ratios(table))
        other = np.log1p(-np.exp(summed))
        values[start : start + _CHUNK] = np.where(is_complement == complement, summed, other)
    logs[inner] = values
    return logs[()]


def _log_first_term(table: TwoByTwo) -> Floats:
    """The logarithm of one hypergeometric probability.

    Log-factorials near 10^8 would cancel, and take eight digits with them. So each is split into
    x log x - x and a small remainder, and the large parts are cancelled by hand. What is left of
    them is x log(x / expected) for each cell.
    """
    a, b, c, d = table
    top, bottom, left, right = a + b, c + d, a + c, b + d
    excess = a * d - b * c  # Exact: both products are below 2^53.
    logs = sum(map(_remainder, (top, bottom, left, right))) - _remainder(top + bottom)
    for cell, margins, sign in (
        (a, top * left, 1),
        (b, top * right, -1),
        (c, bottom * left, -1),
        (d, bottom * right, 1),
    ):
        logs -= _remainder(cell) + cell * np.log1p(sign * (cell > 0) * excess / margins)
    return np.asarray(logs)


def _remainder(x: Floats) -> Floats:
    """log(x!) - (x log x - x), by Stirling's series or, for small x, from a table."""
    large = np.maximum(x, _TABULATED)
    inverse_square = 1 / (large * large)
    series = (1 / 12 - (1 / 360 - inverse_square / 1260) * inverse_square) / large
    values = 0.5 * np.log(2 * np.pi * large) + series
    small = np.flatnonzero(x < _TABULATED)
    values[small] = _REMAINDERS[x[small].astype(np.intp)]
    return np.asarray(values)


def _sum_of_ratios(table: TwoByTwo) -> Floats:
    """The sum of the terms, in units of the first. Points drop out as their terms fade."""
    a, b, c, d = table
    sums, active, term, done = np.ones(len(a)), np.arange(len(a)), np.ones(len(a)), 0
    while len(active):
        # A ratio is 0 when a cell runs out, and so are all the terms after it.
        steps = done + np.arange(max(8, _CHUNK // 8 // len(active)))[:, np.newaxis]
        ratios = (b - steps) * (c - steps) / ((a + (steps + 1)) * (d + (steps + 1)))
        ratios[0] *= term
        terms = np.cumprod(ratios, axis=0)
        sums[active] += terms.sum(axis=0)
        done += len(steps)
        left = np.flatnonzero(terms[-1] > _NEGLIGIBLE)
        a, b, c, d, term = (array[left] for array in (a, b, c, d, terms[-1]))
        active = active[left]
    return sums
