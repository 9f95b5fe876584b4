"""NPI's bounds on a significant rank sum, from a sample of the orderings.

`core.rejections` counts all orderings, at a cost that grows as about the sixth power of the size.
Under A(n) they are equally likely, so a sample of them estimates each bound without bias.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from npi_exact.core import rejections
from npi_exact.core.bounds import Bounds
from npi_exact.core.observations import NumberArray
from npi_exact.data.study import Counts
from npi_exact.progress import tracked

# So many random words stay in the processor's cache.
_WORDS_AT_ONCE = 2**16
# The exact critical value takes min(m) m_x m_y steps. This many are 158 people per group.
_EXACT_STEPS = 4 * 10**6


def critical_value(m: Sequence[int], level: Fraction) -> int:
    """The fewest pairs in order that are significant: exact, or for a large study approximate.

    The approximation is the normal one, with a continuity correction and the Cornish-Fisher term
    for the statistic's kurtosis, which matters if one group is small.
    """
    pairs, people = math.prod(m), sum(m)
    if min(m) * pairs <= _EXACT_STEPS:
        return rejections.rank_sum_critical_value(m, level)
    z = -NormalDist().inv_cdf(min(max(float(level), 1e-300), 1 - 1e-16))
    excess_kurtosis = -1.2 * (people * (people + 1) - pairs) / (pairs * (people + 1))
    z += excess_kurtosis * (z**3 - 3 * z) / 24
    return math.ceil(pairs / 2 + z * math.sqrt(pairs * (people + 1) / 12) + 0.5)


def rank_sum(
    x: NumberArray, y: NumberArray, m: Sequence[int], critical: int, orderings: int, seed: int
) -> Bounds:
    """The proportions of sampled `orderings` with enough pairs in order: surely, and possibly."""
    of_x, of_y = (np.random.PCG64([seed, group]) for group in (0, 1))
    at_worst, at_best = map(np.array, rejections.x_ends_below(x, y))
    step = max(_WORDS_AT_ONCE // max(len(x) + m[0], len(y) + m[1]), 1)
    significant = [0, 0]
    for start in tracked(range(0, orderings, step)):
        rows = min(step, orderings - start)
        x_so_far = _futures_so_far(of_x, len(x), m[0], rows)
        y_in_interval = np.diff(_futures_so_far(of_y, len(y), m[1], rows))
        for bound, intervals_below in enumerate((at_worst, at_best)):
            # Each future Y is in order with the future X's in the intervals that count as below it.
            pairs = np.vecdot(y_in_interval, x_so_far.take(intervals_below, axis=1))
            significant[bound] += int(np.count_nonzero(pairs >= critical))
    return Bounds(*(Fraction(count, orderings) for count in significant))


def _futures_so_far(generator: np.random.PCG64, n: int, m: int, rows: int) -> Counts:
    """For each of some orderings, the future values in the first k = 0, ..., n + 1 intervals.

    Each person draws a random word, whose last bit says that they are past, and these are sorted.
    """
    words = generator.random_raw((rows, n + m)) << 1
    words[:, :n] |= 1
    words.sort()
    places_of_past = np.flatnonzero(words.astype(np.uint8) & 1 == 1).reshape(rows, n)
    so_far = np.empty((rows, n + 2), np.int64)
    so_far[:, 0], so_far[:, -1] = 0, m
    # A past person's flat place, less the past people before them and the rows above.
    so_far[:, 1:-1] = places_of_past - np.arange(n) - (n + m) * np.arange(rows)[:, np.newaxis]
    return so_far
