"""The float path's speed, and its worst error against exact values."""

import math

import mpmath
import numpy as np

import npi_exact as npi
from npi_exact.core.integers import fraction
from npi_exact.core.orderings import Tail
from tests.benchmarks.measuring import Row, faster


def grid():
    k, v = np.arange(1, 1001), np.arange(10, 1001, 10)

    def exact():
        # The exact path at its best: each value from its neighbour, not from a call of its own.
        tails = (Tail(1000, 1000, rank) for rank in v.tolist())
        return [[fraction(tail[j], tail.total) for j in k.tolist()] for tail in tails]

    def approximate():
        return npi.floats.at_least(v[:, np.newaxis], n=1000, m=1000, intervals=k)

    yield faster("Float grid, 1,000 by 100, against exact", approximate, exact, 20)


def accuracy():
    """Seeded points from the centre to the far tails, for each pair of sizes."""
    random = np.random.default_rng(0)
    sizes = [10, 1000, 10**5, 10**7]
    worst, points = 0.0, 0
    for n, m in [(n, m) for n in sizes for m in sizes]:
        for _ in range(1 if n == m == 10**7 else 8):
            v = int(random.integers(1, m + 1))
            share = v / (m + 1)
            spread = n * math.sqrt(share * (1 - share) * (1 / n + 1 / m))
            near = (share * n + z * spread for z in (-35, -8, -1, 0, 0.5, 3, 20))
            tail = Tail(n, m, v)
            for k in sorted({1, n, *(min(max(round(x), 1), n) for x in near)}):
                worst, points = max(worst, _error(tail, k)), points + 1
    yield Row(
        f"Float error, worst of {points} points, in 1e-9",
        f"{worst:.2g}",
        "1e-09",
        worst / 1e-9,
        most=1,
    )


def _error(tail, k):
    """The larger relative error of P and 1 - P; below the range of doubles, of the logarithm."""
    errors = []
    for function, log_function, count in (
        (npi.floats.at_least, npi.floats.log_at_least, tail[k]),
        (npi.floats.fewer_than, npi.floats.log_fewer_than, tail.total - tail[k]),
    ):
        with mpmath.workprec(120):
            exact = mpmath.mpf(count) / mpmath.mpf(tail.total)
            if exact < 1e-300:
                function, exact = log_function, mpmath.log(exact)
            errors.append(abs(float(function(tail.v, n=tail.n, m=tail.m, intervals=k)) / exact - 1))
    return float(max(errors))
