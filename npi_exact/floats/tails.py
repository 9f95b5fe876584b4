"""Equation (3), its complement and the joint bounds of ordered groups, in doubles.

At least v future observations fall in the first k intervals just when the v + k - 1 smallest
of all n + m observations include v future ones. That is a hypergeometric tail, from the table

                  smallest      the rest
        future    v             m - v
        past      k - 1         n - k + 1

Each next term moves one observation along the diagonal. Of the tail and its complement, the one
whose terms fall is summed: its sum has no cancellation, and the other is never small.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npi_exact import limits
from npi_exact.core import criterion, equations, parsing
from npi_exact.core.integers import Integers
from npi_exact.errors import InputError, short_repr

Floats: TypeAlias = NDArray[np.float64]

_TABULATED = 64
_REMAINDERS = np.array(
    [0.0] + [math.log(math.factorial(x) / x**x) + x for x in range(1, _TABULATED)]
)
NEGLIGIBLE = 1e-15
_CHUNK = 8192  # Small enough for a chunk's arrays to stay in the processor's cache.


class ContingencyTable(NamedTuple):
    """Cells, as integers or arrays of them. The terms go on with a + 1, b - 1, c - 1 and d + 1."""

    a: Any
    b: Any
    c: Any
    d: Any


def falling_side(n: Any, m: Any, k: Any, v: Any) -> tuple[ContingencyTable, Any]:
    """The first table of the side to sum, and whether that side is the complement."""
    a, b, c, d = v, m - v, k - 1, n - k + 1
    # The first term over the one before it is (b + 1) (c + 1) / (a d). If that exceeds 1, the terms
    # are still rising here, and so fall in the other direction.
    flip = (b + 1) * (c + 1) > a * d
    # The complement starts one step back, and its columns are swapped so that it also runs on.
    top, bottom = flip * (b + 1 - a), flip * (d - 1 - c)
    return ContingencyTable(a + top, b - top, c + bottom, d - bottom), flip


def at_least(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """Probability that at least `v` of `m` future observations fall in some of the intervals.

    Parameters
    ----------
    v : array_like of int
        The number of future observations that is asked about.
    n, m : array_like of int
        The numbers of past and of future observations, up to 10^7.
    intervals : array_like of int
        How many of the n + 1 intervals count.

    Returns
    -------
    ndarray
        Equation (3), in the arguments' broadcast shape.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.floats.at_least(1, n=4, m=3, intervals=[0, 2, 5]).round(6)
    array([0.      , 0.714286, 1.      ])
    """
    return _exp(log_at_least(v, n=n, m=m, intervals=intervals))


def fewer_than(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """1 - `at_least`, without the cancellation.

    Parameters
    ----------
    v : array_like of int
        The number of future observations that is asked about.
    n, m : array_like of int
        The numbers of past and of future observations, up to 10^7.
    intervals : array_like of int
        How many of the n + 1 intervals count.

    Returns
    -------
    ndarray
        The probabilities of fewer than `v`, in the arguments' broadcast shape.

    Examples
    --------
    >>> import npi_exact as npi
    >>> print(f"{npi.floats.fewer_than(1, n=100, m=100, intervals=100):.3e}")
    1.104e-59
    """
    return _exp(log_fewer_than(v, n=n, m=m, intervals=intervals))


def log_at_least(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """The natural logarithm of `at_least`, which does not underflow.

    Parameters
    ----------
    v : array_like of int
        The number of future observations that is asked about.
    n, m : array_like of int
        The numbers of past and of future observations, up to 10^7.
    intervals : array_like of int
        How many of the n + 1 intervals count.

    Returns
    -------
    ndarray
        The logarithms (-inf for a probability of 0), in the arguments' broadcast shape.

    Examples
    --------
    >>> import npi_exact as npi
    >>> print(f"{npi.floats.log_at_least(10**7, n=10**7, m=10**7, intervals=1):.1f}")
    -13862935.0
    """
    return _log_tail(v, n, m, intervals, complement=False)


def log_fewer_than(v: ArrayLike, *, n: ArrayLike, m: ArrayLike, intervals: ArrayLike) -> Floats:
    """The natural logarithm of `fewer_than`, which does not underflow.

    Parameters
    ----------
    v : array_like of int
        The number of future observations that is asked about.
    n, m : array_like of int
        The numbers of past and of future observations, up to 10^7.
    intervals : array_like of int
        How many of the n + 1 intervals count.

    Returns
    -------
    ndarray
        The logarithms (-inf for a probability of 0), in the arguments' broadcast shape.

    Examples
    --------
    >>> import npi_exact as npi
    >>> print(f"{npi.floats.log_fewer_than(1, n=10**7, m=10**7, intervals=10**7):.1f}")
    -13862935.0
    """
    return _log_tail(v, n, m, intervals, complement=True)


def _whole_numbers(values: ArrayLike, name: str, least: int, most: int) -> Integers:
    """A user's array as integers, refused unless all are whole and within the limits."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be whole numbers up to {most:,}, not {short_repr(values)}")
    bad = ~((least <= array) & (array <= most) & (array == np.trunc(array)))
    if bad.any():
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {array[bad].flat[0]}"
        )
    return array.astype(np.int64)


def _broadcast(*arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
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
    """The logarithm of Equation (3), or of its `complement`, at each point of the arrays."""
    most = limits.FLOAT_SIZE
    v, n, m, k = _broadcast(
        _whole_numbers(v, "v", -2 * most, 2 * most),
        _whole_numbers(n, "n", 0, most),
        _whole_numbers(m, "m", 1, most),
        _whole_numbers(k, "intervals", -2 * most, 2 * most),
    )
    # Outside 1 <= v <= m and 1 <= k <= n the probability is 0 or 1. Inside, sum the side whose
    # terms fall, and take the other side from that.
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


def _log_first_term(table: ContingencyTable) -> Floats:
    """The logarithm of one hypergeometric probability.

    Log-factorials near 10^8 would cancel, and take eight digits with them. So each is split into
    x log x - x and a small remainder, and the large parts are cancelled by hand. What is left of
    them is x log(x / expected) for each cell, as in Loader's saddle-point method for the binomial.
    """
    a, b, c, d = table
    top, bottom, left, right = a + b, c + d, a + c, b + d
    excess = a * d - b * c  # Exact: both products are below 2^53.
    logs = sum(map(stirling_remainder, (top, bottom, left, right))) - stirling_remainder(
        top + bottom
    )
    for cell, margins, sign in (
        (a, top * left, 1),
        (b, top * right, -1),
        (c, bottom * left, -1),
        (d, bottom * right, 1),
    ):
        logs -= stirling_remainder(cell) + cell * np.log1p(sign * (cell > 0) * excess / margins)
    return np.asarray(logs)


def stirling_remainder(x: Floats) -> Floats:
    """log(x!) - (x log x - x), by Stirling's series or, for small x, from a table."""
    large = np.maximum(x, _TABULATED)
    inverse_square = 1 / (large * large)
    series = (1 / 12 - (1 / 360 - inverse_square / 1260) * inverse_square) / large
    values = 0.5 * np.log(2 * np.pi * large) + series
    small = np.flatnonzero(x < _TABULATED)
    values[small] = _REMAINDERS[x[small].astype(np.intp)]
    return np.asarray(values)


def _sum_of_ratios(table: ContingencyTable) -> Floats:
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
        left = np.flatnonzero(terms[-1] > NEGLIGIBLE)
        a, b, c, d, term = (array[left] for array in (a, b, c, d, terms[-1]))
        active = active[left]
    return sums


def bounds(
    correct: Sequence[ArrayLike],
    *,
    n: Sequence[ArrayLike],
    m: Sequence[ArrayLike],
    proportions: Sequence[criterion.Proportions | ArrayLike],
) -> tuple[Floats, Floats]:
    """The joint lower and upper probability: Equations (4) and (5), or (13) and (14).

    Parameters
    ----------
    correct : sequence of array_like
        For each of two or more ordered groups, its observations that the thresholds get right.
    n, m : sequence of array_like
        For each group, its numbers of past and of future observations.
    proportions : sequence of array_like
        For each group, the least proportion of the `m` to be diagnosed correctly, in (0, 1].

    Returns
    -------
    lower, upper : ndarray
        The probabilities, in the shape to which all the groups' entries broadcast.

    Examples
    --------
    >>> import npi_exact as npi
    >>> lower, upper = npi.floats.bounds([[60, 70], 32], n=[82, 38], m=[1, 1], proportions=[1, 1])
    >>> lower.round(4)
    array([0.5931, 0.692 ])
    """
    lower, upper = log_bounds(correct, n=n, m=m, proportions=proportions)
    return _exp(lower), _exp(upper)


def log_bounds(
    correct: Sequence[ArrayLike],
    *,
    n: Sequence[ArrayLike],
    m: Sequence[ArrayLike],
    proportions: Sequence[criterion.Proportions | ArrayLike],
) -> tuple[Floats, Floats]:
    """The natural logarithms of `bounds`, which do not underflow.

    Parameters
    ----------
    correct : sequence of array_like
        For each of two or more ordered groups, its observations that the thresholds get right.
    n, m : sequence of array_like
        For each group, its numbers of past and of future observations.
    proportions : sequence of array_like
        For each group, the least proportion of the `m` to be diagnosed correctly, in (0, 1].

    Returns
    -------
    lower, upper : ndarray
        The logarithms. ``-numpy.expm1`` of one is 1 - P, without cancellation.

    Examples
    --------
    >>> import npi_exact as npi
    >>> lower, upper = npi.floats.log_bounds([2, 2], n=[3, 3], m=[1, 1], proportions=[1, 1])
    >>> print(f"{lower:.4f}, {upper:.4f}")
    -1.3863, -0.5754
    """
    lengths = [len(given) if np.iterable(given) else 1 for given in (correct, n, m, proportions)]
    if len(set(lengths)) > 1 or lengths[0] < 2:
        raise InputError(
            f"correct, n, m and proportions each need one entry per group; they have {lengths}"
        )
    tails, counts = [], []
    for count, size, future, proportion in zip(correct, n, m, proportions, strict=True):
        future = _whole_numbers(future, "m", 1, limits.FLOAT_SIZE)
        count, size = _broadcast(
            _whole_numbers(count, "correct", 0, limits.FLOAT_SIZE),
            _whole_numbers(size, "n", 1, limits.FLOAT_SIZE),
        )
        if (over := count > size).any():
            raise InputError(f"{count[over].flat[0]} correct is more than n = {size[over].flat[0]}")
        tails.append(LogTail(size, future, _required(proportion, future)))
        counts.append(count)
    k = equations.intervals(criterion.Rule.of(len(counts)), counts)
    return equations.joint(tails, k.lower).logs, equations.joint(tails, k.upper).logs


@dataclass(frozen=True)
class LogProbabilities:
    """Probabilities held as their logarithms, so that a product does not underflow."""

    logs: Floats

    def __mul__(self, other: "LogProbabilities") -> "LogProbabilities":
        return LogProbabilities(np.add(*_broadcast(self.logs, other.logs)))

    def __rmul__(self, one: Literal[1]) -> "LogProbabilities":
        return self


@dataclass(frozen=True)
class LogTail:
    """Equation (3) for the paper's equations, on arrays."""

    n: ArrayLike
    m: ArrayLike
    v: ArrayLike

    def __getitem__(self, k: ArrayLike) -> LogProbabilities:
        return LogProbabilities(log_at_least(self.v, n=self.n, m=self.m, intervals=k))


def _required(proportions: Any, m: Integers) -> Integers:
    """The counts that proportions of m require, rounded up exactly.

    Rounding up a float product could be off by a whole individual.
    """
    # A list keeps its items as they are: each float at its own width, and text as text.
    typed = np.asarray(
        proportions, dtype=None if isinstance(proportions, parsing.SupportsArray) else object
    )
    exact = np.array([parsing.proportion(given) for given in typed.flat]).reshape(typed.shape)
    return np.vectorize(parsing.required, otypes=[np.int64])(*_broadcast(exact, m.astype(object)))  # type: ignore[no-any-return]
