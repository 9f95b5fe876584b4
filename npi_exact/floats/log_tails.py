"""-log T, where T is the tail of Equation (3), for every k at once, with a proven error.

Logarithms add where probabilities multiply, and keep their relative accuracy near T = 1. These
doubles only ever rule a choice out: integers settle what they leave.

By Equation (6), T = L / (L + U), where L sums the first k terms of Equation (2) and U the rest.
So -log T = log1p(U / L). Each term is a product of at most n ratios, at five roundings each,
and no sum cancels. That leaves a relative error below 16 (n + 4) / 2^53, if log1p is good to ten
units in the last place. Terms under 1e-300 of the largest are lost, which shows only in values
below `_FLOOR` or above `CEILING`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from npi_exact.floats.tails import Floats

# A -log T of this much stands for any that is as large or larger.
CEILING = 600.0
_FLOOR = 1e-280


@np.errstate(all="ignore")
def minus_log_tails(n: int, m: int, required: Sequence[int]) -> Floats:
    """A row for each required count, with -log T at k = 0, ..., n + 1."""
    v = np.array(required, dtype=float).reshape(-1, 1)
    i = np.arange(n, dtype=float)
    terms = in_units_of_largest((v + i) * (n - i) / ((i + 1) * (m - v + n - i)))  # Equation (2)
    below = np.cumsum(terms[:, :-1], axis=1)
    above = np.cumsum(terms[:, :0:-1], axis=1)[:, ::-1]
    table = np.zeros((len(v), n + 2))
    table[:, 0], table[:, 1:-1] = np.inf, np.minimum(np.log1p(above / below), CEILING)
    return table


@np.errstate(divide="ignore")
def in_units_of_largest(ratios: Floats) -> Floats:
    """Rows of terms that rise and then fall, from the `ratios` of each to the one before it."""
    terms = np.ones((len(ratios), ratios.shape[1] + 1))
    terms[:, 1:] = np.cumprod(np.minimum(ratios, 1), axis=1)
    terms[:, :-1] *= np.cumprod(np.minimum(1 / ratios[:, ::-1], 1), axis=1)[:, ::-1]
    return terms


def plus_error_bound(minus_log: Any, people: int) -> Any:
    """A computed -log P that exceeds this belongs to a smaller P than `minus_log` does.

    P is a product of tails, and `people` the sum of the groups' n. The relative margin is about 16
    times what two such sums can be wrong by. The result is finite, so P = 0 stays ruled out.
    """
    allowed = minus_log * (1 + (people + 100) * 2.0**-44) + _FLOOR
    return np.where(allowed < CEILING, allowed, np.finfo(float).max)
