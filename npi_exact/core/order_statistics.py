"""Joint probabilities of future order statistics, and prediction intervals for them.

Coolen, Coolen-Maturi and Alqifari (2018), "Nonparametric predictive inference for future order
statistics", Commun. Stat. Theory Methods 47, 2527-2548.

Put ranks r_1 < ... < r_t in the intervals j_1 <= ... <= j_t, and add the ends (0, 1) and
(m + 1, n + 1). Between neighbours (r, j) and (s, l) lie s - r - 1 future and l - j past
observations, in any order. So the orderings number the product of C(s - r - 1 + l - j, l - j).
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.core.future import checked_sizes
from npi_exact.core.integers import binomial, convolve, exact_quotient, fraction
from npi_exact.core.observations import sorted_observations
from npi_exact.core.orderings import Tail, count_orderings
from npi_exact.core.parsing import Number, as_list, exact, proportion, whole
from npi_exact.errors import InputError, short_repr

# For each rank, the number of its interval, or the first and last number of a run of intervals.
IntervalsByRank: TypeAlias = Mapping[int, int | tuple[int, int] | range]


def orderings_between(future: int, past: range) -> Iterator[int]:
    """C(future + d, d) for each d in `past`: the ways to interleave so many observations."""
    ways = binomial(future + past.start, min(future, past.start))
    for d in past:
        yield ways
        ways = exact_quotient(ways * (future + d + 1), d + 1)


def _orderings_within(n: int, m: int, runs: Mapping[int, range]) -> int:
    """The orderings in which each of some ranks falls in its run of intervals."""
    stops = {0: range(1, 2), **runs, m + 1: range(n + 1, n + 2)}
    if not all(stops.values()):
        return 0
    limits.check_fraction_size(n, m, count=max(map(len, stops.values())))
    counts = [1]  # of the ways to reach each interval of the latest rank
    for r, s in pairwise(sorted(stops)):
        here, there = stops[r], stops[s]
        # From rank r in interval j to rank s in interval l there are C(s - r - 1 + l - j, l - j)
        # ways, or none if l < j. That depends on l - j alone, so summing over j is a convolution.
        distances = range(there[0] - here[-1], there[-1] - here[0] + 1)
        forward = range(max(distances.start, 0), distances.stop)
        steps = [0] * (len(distances) - len(forward)) + list(orderings_between(s - r - 1, forward))
        if not any(counts) or not any(steps):
            return 0
        if len(there) == 1:
            counts = [sum(map(mul, counts, reversed(steps)))]
        elif len(here) == 1:
            counts = [counts[0] * step for step in steps]
        else:
            counts = convolve(counts, steps)[len(here) - 1 : len(steps)]
    return counts[0]


def _with_few_outside(m: int, intervals: tuple[int, int, int], below: int, above: int) -> int:
    """The orderings with at most so many future values `below` and `above` the middle intervals.

    This sums over those two counts, and not over the ranks' intervals, so n costs next to nothing.
    """

    def ways(k: int, first: int, last: int) -> list[int]:
        """The ways to spread first, ..., last values over k intervals."""
        return list(orderings_between(k - 1, range(first, last + 1))) if k else [1]

    low, middle, high = intervals
    limits.check_fraction_size(sum(intervals) - 1, m, count=below + above + 1)
    # `outside[t]` has the ways with t values outside in all, which leave m - t for the middle.
    outside = convolve(ways(low, 0, below), ways(high, 0, above))
    return sum(map(mul, reversed(outside), ways(middle, m - len(outside) + 1, m)))


def joint_order_statistics(
    intervals: IntervalsByRank, *, n: int, m: int, given: IntervalsByRank | None = None
) -> Fraction:
    """Probability that several future order statistics all fall in their intervals.

    Parameters
    ----------
    intervals : mapping
        From each rank to an interval's number, from 1 to n + 1, or to a run of intervals:
        ``(first, last)`` or a range.
    n : int
        The number of past observations.
    m : int
        The number of future observations.
    given : mapping, optional
        An event of the same form, on which the probability is conditional.

    Returns
    -------
    Fraction
        The exact probability.

    Raises
    ------
    InputError
        If `given` has probability 0.

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.joint_order_statistics({1: 2, 3: 4}, n=4, m=3)
    Fraction(3, 35)
    >>> npi.joint_order_statistics({3: (4, 5)}, n=4, m=3, given={1: 2})
    Fraction(7, 10)
    """
    n, m = checked_sizes(n, m)
    runs, known = _runs(intervals, n, m), _runs({} if given is None else given, n, m)
    possible = _orderings_within(n, m, known) if known else count_orderings(n, m)
    if not possible:
        raise InputError(
            f"the condition {short_repr(given)} is impossible: higher ranks lie no lower"
        )
    for r, run in known.items():
        asked = runs.get(r, run)
        runs[r] = range(max(run.start, asked.start), min(run.stop, asked.stop))
    return fraction(_orderings_within(n, m, runs), possible)


def _runs(intervals: IntervalsByRank, n: int, m: int) -> dict[int, range]:
    """A user's intervals for each rank, checked, as ranges of their numbers."""
    if not isinstance(intervals, Mapping):
        raise InputError(
            f"give each rank's interval, as in {{1: 2, 3: 4}}, not {short_repr(intervals)}"
        )
    runs = {}
    for r, run in intervals.items():
        if isinstance(run, range) and run.step == 1 and run:
            run = run[0], run[-1]
        ends = [whole(end, "an interval", 1, n + 1) for end in as_list(run, "intervals")]
        if len(ends) not in (1, 2) or ends[0] > ends[-1] or isinstance(run, range):
            raise InputError(f"a run of intervals is its first and its last, not {short_repr(run)}")
        runs[whole(r, "a rank", 1, m)] = range(ends[0], ends[-1] + 1)
    return runs


class PredictionInterval(NamedTuple):
    """An interval between two observations, as `prediction_interval` returns it.

    Attributes
    ----------
    low, high : Fraction or float
        The ends x_i and x_j. An end is a float only if it is infinite, as x_0 and x_(n+1) are.
    observations : (int, int)
        The ranks i and j of the ends among the past observations.
    probability : Fraction
        The lower probability of the interval with both its ends. It is also the upper, unless an
        end is a tied value.

    Examples
    --------
    >>> import npi_exact as npi
    >>> interval = npi.prediction_interval(1, data=[10, 20, 30], m=1, level=0.5)
    >>> interval.low, interval.high, interval.observations, interval.probability
    (Fraction(10, 1), Fraction(30, 1), (1, 3), Fraction(1, 2))
    """

    low: Fraction | float
    high: Fraction | float
    observations: tuple[int, int]
    probability: Fraction


def prediction_interval(
    ranks: int | tuple[int, int], *, data: Iterable[Number], m: int, level: Number = 0.95
) -> PredictionInterval:
    """Two observations between which a future order statistic lies with probability >= `level`.

    Parameters
    ----------
    ranks : int or (int, int)
        One rank, or ``(r, s)`` for all of the r-th to the s-th smallest future values.
    data : iterable of numbers
        The past observations, in any order.
    m : int
        The number of future observations.
    level : number, default 0.95
        The least probability, in (0, 1].

    Returns
    -------
    PredictionInterval
        The ends, their ranks and the exact probability. With too few data, an end is infinite.

    Notes
    -----
    The interval is equal-tailed: each end is the nearest that is overstepped with probability at
    most (1 - level) / 2. Its probability is a sum of those of `joint_order_statistics`.

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> interval = npi.prediction_interval(3, data=range(1, 20), m=5, level=0.8)
    >>> interval.observations, interval.probability
    ((4, 16), Fraction(1493, 1771))
    """
    observed = sorted_observations(data)
    n, m = checked_sizes(len(observed), m)
    ends = [whole(rank, "a rank", 1, m) for rank in as_list(ranks, "the ranks")]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise InputError(f"give one rank, or the first and the last, not {short_repr(ranks)}")
    r, s = ends[0], ends[-1]
    risk = (1 - proportion(level, "the level")) / 2

    def excluded(tail: Tail) -> int:
        """The most intervals at one end that the rank falls in with at most that risk."""
        allowed = risk.numerator * tail.total // risk.denominator
        return bisect_left(range(n + 2), allowed + 1, key=tail.__getitem__) - 1

    # From above, the s-th smallest is the (m + 1 - s)-th largest.
    below, above = Tail(n, m, r), Tail(n, m, m + 1 - s)
    i, j = excluded(below), n + 1 - excluded(above)
    # The intervals between observations that tie with an end lie inside too.
    first = bisect_left(observed, observed[i - 1]) + 1 if i else i
    last = bisect_right(observed, observed[j - 1]) if j <= n else j
    # The orderings with both ranks between the two ends, by whichever sum is the shortest.
    if r == s:
        inside = below[last] - below[first]
    elif r + m - s < last - first:
        inside = _with_few_outside(m, (first, last - first, n + 1 - last), r - 1, m - s)
    else:
        inside = _orderings_within(n, m, dict.fromkeys(ends, range(first + 1, last + 1)))
    low = exact(observed[i - 1], "an observation") if i else -math.inf
    high = exact(observed[j - 1], "an observation") if j <= n else math.inf
    return PredictionInterval(low, high, (i, j), fraction(inside, below.total))
