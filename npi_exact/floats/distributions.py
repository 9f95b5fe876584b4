"""The beta, normal and Student's t distributions, for confidence intervals and p-values.

SciPy has them all, but takes longer to import than a report takes to write. Tails are logarithms,
as those of a binomial with a large m are far too small for a double.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_LOG_ROOT_2_PI = math.log(2 * math.pi) / 2


def log_beta_density(a: float, b: float, x: float) -> float:
    """The logarithm of the Beta(a, b) density at 0 < x < 1."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return (a - 1) * math.log(x) + (b - 1) * math.log1p(-x) - log_beta


@lru_cache(maxsize=4096)
def log_beta_tails(a: float, b: float, x: float) -> tuple[float, float]:
    """log P(X <= x) and log P(X > x), for X ~ Beta(a, b) and 0 < x < 1.

    The continued fraction converges fast for the smaller tail, which then gives the larger.

    >>> [round(math.exp(tail), 6) for tail in log_beta_tails(2, 1, 0.3)]
    [0.09, 0.91]
    """
    log_front = log_beta_density(a, b, x) + math.log(x) + math.log1p(-x)
    is_below = x < (a + 1) / (a + b + 2)
    ratio = _continued_fraction(a, b, x) if is_below else _continued_fraction(b, a, 1 - x)
    smaller = log_front + math.log(ratio)
    larger = math.log1p(-math.exp(smaller))
    return (smaller, larger) if is_below else (larger, smaller)


def _continued_fraction(a: float, b: float, x: float) -> float:
    """1 / (a (1 + d_1 / (1 + d_2 / (1 + ...)))), by Lentz's method. The d are DLMF 8.17.23."""
    value, upper, lower, step, i = 1.0, 1.0, 0.0, 0.0, 0
    while abs(step - 1) > 1e-14:
        odd = -(a + i) * (a + b + i) * x / ((a + 2 * i) * (a + 2 * i + 1))
        i += 1
        even = i * (b - i) * x / ((a + 2 * i - 1) * (a + 2 * i))
        step = 1.0
        for d in (odd, even):
            upper, lower = 1 + d / upper, 1 / (1 + d * lower)
            step *= upper * lower
        value *= step
    return 1 / (a * value)


def log_binomial_masses(m: int, p: float) -> NDArray[np.float64]:
    """log P(X = i) for i = 0, ..., m, where X ~ Binomial(m, p) and 0 < p < 1."""
    i = np.arange(m + 1)
    log_choose = np.append(0, np.log((m - i[:-1]) / i[1:]).cumsum())
    return np.asarray(log_choose + i * math.log(p) + (m - i) * math.log1p(-p))


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def log_normal_density(z: float) -> float:
    return -z * z / 2 - _LOG_ROOT_2_PI


def normal_quantile_of_log(log_p: float) -> float:
    """The z below which the normal distribution has the probability exp(log_p), up to 1/2.

    >>> round(normal_quantile_of_log(math.log(0.025)), 4), round(normal_quantile_of_log(-5000), 4)
    (-1.96, -99.9447)
    """
    if log_p > -700:
        return NormalDist().inv_cdf(math.exp(log_p))
    # Far out, the tail is the density over |z|, times 1 - 1/z^2 + 3/z^4 - 15/z^6 (Mills' ratio).
    square = -2 * log_p
    for _ in range(5):
        series = 1 - (1 - (3 - 15 / square) / square) / square
        square = 2 * (math.log(series) - log_p - _LOG_ROOT_2_PI) - math.log(square)
    return -math.sqrt(square)


def two_sided_p(t: float, degrees_of_freedom: float) -> float:
    """P(|T| >= |t|) for Student's T, which is normal with infinite degrees of freedom."""
    if degrees_of_freedom == math.inf:
        return 2 * normal_cdf(-abs(t))
    x = degrees_of_freedom / (degrees_of_freedom + t * t)
    return math.exp(log_beta_tails(degrees_of_freedom / 2, 0.5, x)[0]) if x < 1 else 1.0


@lru_cache
def critical_t(degrees_of_freedom: float) -> float:
    """The t whose two-sided p-value is 5%.

    >>> round(critical_t(1), 4), round(critical_t(math.inf), 4)
    (12.7062, 1.96)
    """
    low, high = 1.9, 13.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        is_too_small = two_sided_p(middle, degrees_of_freedom) > 0.05
        low, high = (middle, high) if is_too_small else (low, middle)
    return high
