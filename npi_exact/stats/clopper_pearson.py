"""Clopper and Pearson's exact 95% confidence interval for a binomial proportion.

Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in
the case of the binomial. Biometrika 26, 404-413.
"""

import math
from fractions import Fraction

import numpy as np

from npi_exact.floats.tails import NEGLIGIBLE, stirling_remainder
from npi_exact.stats.confidence import LEVEL, ConfidenceInterval


def proportion_interval(successes: Fraction | int, n: int) -> ConfidenceInterval:
    """The interval for so many `successes` in n. A count that is not whole is rounded outwards.

    >>> [round(end, 4) for end in vars(proportion_interval(32, 38)).values()]
    [0.6875, 0.9398]
    """
    # The upper limit for the successes is 1 less the lower limit for the failures.
    of_successes, of_failures = (
        _log_lower_limit(math.floor(count), n) for count in (successes, n - successes)
    )
    return ConfidenceInterval(math.exp(of_successes), -math.expm1(of_failures))


def _log_lower_limit(s: int, n: int) -> float:
    """log p, where P(Binomial(n, p) >= s) = 0.025.

    The tail's logarithm is concave in log p, so Newton's method converges from p = s / n. Its
    slope in log p is s times the tail's first term, over the tail.
    """
    if s in (0, n):
        return math.log(LEVEL / 2) / n if s else -math.inf
    # The first term at p = s / n, from Stirling's series: log factorials would cancel.
    of_n, *of_parts = stirling_remainder(np.array([n, s, n - s], dtype=float)).tolist()
    log_first_at_start = of_n - sum(of_parts)
    start_log_p, start_log_q = _log_proportion(s, n), _log_proportion(n - s, n)
    log_p, step = start_log_p, math.inf
    while abs(step) > 1e-9 * min(-log_p, 1):
        q = -math.expm1(log_p)
        log_q = math.log(q) if q < 0.5 else math.log1p(-math.exp(log_p))
        log_first = log_first_at_start + s * (log_p - start_log_p) + (n - s) * (log_q - start_log_q)
        # The tail as a multiple of its first term.
        odds, tail, term, i = math.exp(log_p) / q, 0.0, 1.0, s
        while term > NEGLIGIBLE * tail:
            tail, term, i = tail + term, term * odds * (n - i) / (i + 1), i + 1
        step = (log_first + math.log(tail / (LEVEL / 2))) * tail / s
        log_p -= step
    return log_p


def _log_proportion(part: int, n: int) -> float:
    """log(part / n), accurate near 1 too."""
    return math.log1p(-(n - part) / n) if n - part < part else math.log(part / n)
