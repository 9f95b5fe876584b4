"""One value of Equation (3) in long floats, whose exponent cannot underflow."""

from functools import lru_cache
from typing import Any, TypeAlias

import mpmath

from npi_exact.floats.two_by_two import falling_side

LongFloat: TypeAlias = Any

# A context of our own, so that no global setting changes a result.
context = mpmath.MPContext()
context.prec = 192

# Log-factorials below 2^29 leave 163 good bits, and the sum of under 2^16 terms leaves 128.
# The 28 bits beyond those are a margin.
RELATIVE_ERROR = context.ldexp(1, -100)
_FIXED_POINT = 160


def minus_log_tail(n: int, m: int, k: int, v: int) -> LongFloat:
    """-log P, within `RELATIVE_ERROR`, for 1 <= k <= n and 1 <= v <= m.

    Near P = 1 this is nearly 1 - P, so one number holds both tails to full relative accuracy.
    """
    (a, b, c, d), is_complement = falling_side(n, m, k, v)
    margins = sum(map(_log_factorial, (a + b, c + d, a + c, b + d)))
    log_first = margins - sum(map(_log_factorial, (a, b, c, d, n + m)))
    total, term = 0, 1 << _FIXED_POINT
    while term:
        total += term
        a, d = a + 1, d + 1
        term = term * (b * c) // (a * d)
        b, c = b - 1, c - 1
    log_sum = log_first + context.log(context.ldexp(total, -_FIXED_POINT))
    return -context.log1p(-context.exp(log_sum)) if is_complement else -log_sum


@lru_cache(maxsize=256)
def _log_factorial(x: int) -> LongFloat:
    return context.loggamma(x + 1)
