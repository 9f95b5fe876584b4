"""Prediction intervals between observations, for one future order statistic or a run of them."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from npi_exact.arithmetic.integers import fraction
from npi_exact.arithmetic.parsing import Number, exact, proportion, several, whole
from npi_exact.errors import InputError, shown
from npi_exact.hill.future import sizes
from npi_exact.hill.joint import orderings_within
from npi_exact.hill.orderings import Tail


class PredictionInterval(NamedTuple):
    """From `low` to `high`, which are the `observations` x_i and x_j; x_0 and x_(n+1) are infinite.

    `probability` is that of the intervals between them. If other observations tie with an end,
    the closed interval has at least that probability.
    """

    low: Fraction | float
    high: Fraction | float
    observations: tuple[int, int]
    probability: Fraction


def prediction_interval(
    ranks: int | tuple[int, int], *, data: Iterable[Number], m: int, level: Number = 0.95
) -> PredictionInterval:
    """Two observations between which a future order statistic lies with probability >= `level`.

    `ranks` is one rank, or `(r, s)` for all of the r-th to the s-th smallest of the `m` values.
    Each end is the nearest that is overstepped with probability at most (1 - level) / 2.
    The probability is a sum of the joint ones of Coolen, Coolen-Maturi and Alqifari (2018).

    >>> prediction_interval(3, data=range(1, 20), m=5, level=0.8)[2:]
    ((4, 16), Fraction(1493, 1771))
    """
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"the data must be a list of observations, not {shown(data)}")
    observed = sorted(exact(value, "an observation") for value in data)
    n, m = sizes(len(observed), m)
    ends = [whole(rank, "a rank", 1, m) for rank in several(ranks, "the ranks")]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise InputError(f"give one rank, or the first and the last, not {shown(ranks)}")
    r, s = ends[0], ends[-1]
    risk = (1 - proportion(level, "the level")) / 2

    def spare(tail: Tail) -> int:
        """The most intervals at one end that the rank falls in with at most that risk."""
        allowed = risk.numerator * tail.total // risk.denominator
        return bisect_left(range(n + 2), allowed + 1, key=tail.__getitem__) - 1

    # From above, the s-th smallest is the (m + 1 - s)-th largest.
    below, above = Tail(n, m, r), Tail(n, m, m + 1 - s)
    i, j = spare(below), n + 1 - spare(above)
    if r == s:
        inside = below[j] - below[i]
    else:
        inside = orderings_within(n, m, dict.fromkeys(ends, range(i + 1, j + 1)))
    x: list[Fraction | float] = [-math.inf, *observed, math.inf]
    return PredictionInterval(x[i], x[j], (i, j), fraction(inside, below.total))
