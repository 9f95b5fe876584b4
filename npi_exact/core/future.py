"""Equations (1) to (3): probabilities for m future observations, and for counts of successes."""

from collections.abc import Iterable, Set
from fractions import Fraction
from itertools import groupby, pairwise

from npi_exact import limits
from npi_exact.core import bounds, orderings
from npi_exact.core.integers import binomial, fraction
from npi_exact.core.orderings import Tail, count_orderings
from npi_exact.core.parsing import as_list, whole
from npi_exact.errors import InputError, short_repr


def checked_sizes(n: int, m: int, most_m: int = limits.FUTURE_SIZE) -> tuple[int, int]:
    """The sizes n and m as whole numbers, refused if their fractions would be too long."""
    n, m = whole(n, "n", least=0), whole(m, "m", least=1, most=most_m)
    limits.check_fraction_size(n, m, count=1)
    return n, m


def ordering_probability(*, n: int, m: int) -> Fraction:
    """Probability of any one way to spread `m` future observations over the n + 1 intervals.

    Parameters
    ----------
    n : int
        The number of past observations.
    m : int
        The number of future observations.

    Returns
    -------
    Fraction
        1 / C(n + m, n), by Equation (1).

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.ordering_probability(n=4, m=3)
    Fraction(1, 35)
    """
    return fraction(1, count_orderings(*checked_sizes(n, m)))


def order_statistic(r: int, *, n: int, m: int, interval: int) -> Fraction:
    """Probability that the `r`-th smallest of `m` future observations falls in one interval.

    Parameters
    ----------
    r : int
        The rank among the future observations, from 1 (the smallest) to `m`.
    n : int
        The number of past observations.
    m : int
        The number of future observations.
    interval : int
        The interval's number, from 1 (below all the data) to n + 1.

    Returns
    -------
    Fraction
        The exact probability, by Equation (2).

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.order_statistic(1, n=4, m=3, interval=2)
    Fraction(2, 7)
    """
    n, m = checked_sizes(n, m)
    r, interval = whole(r, "r", 1, m), whole(interval, "interval", 1, n + 1)
    total = count_orderings(n, m)
    return fraction(orderings.term(r - 1, m - r, n, interval - 1), total)


def order_statistic_distribution(r: int, *, n: int, m: int) -> tuple[Fraction, ...]:
    """The distribution of the `r`-th smallest of `m` future observations over the intervals.

    Parameters
    ----------
    r : int
        The rank among the future observations, from 1 (the smallest) to `m`.
    n : int
        The number of past observations.
    m : int
        The number of future observations.

    Returns
    -------
    tuple of Fraction
        Equation (2) for each of the n + 1 intervals, from the lowest up.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.order_statistic_distribution(1, n=1, m=2)
    (Fraction(2, 3), Fraction(1, 3))
    """
    n, m = checked_sizes(whole(n, "n", most=limits.FLOAT_SIZE), m)
    r = whole(r, "r", 1, m)
    limits.check_fraction_size(n, m, count=n + 1)
    total = count_orderings(n, m)
    return tuple(fraction(count, total) for count in orderings.terms(r - 1, m - r, n))


def at_least(v: int, *, n: int, m: int, intervals: int) -> Fraction:
    """Probability that at least `v` of `m` future observations fall in some of the intervals.

    Parameters
    ----------
    v : int
        The least number of future observations that must fall there.
    n : int
        The number of past observations.
    m : int
        The number of future observations.
    intervals : int
        How many of the n + 1 intervals count. It does not matter which.

    Returns
    -------
    Fraction
        The exact probability, by Equation (3).

    Notes
    -----
    It is 1 for v <= 0 and 0 for v > m. Otherwise it is 0 for intervals <= 0 and 1 for
    intervals >= n + 1.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.at_least(1, n=4, m=3, intervals=2)
    Fraction(5, 7)
    """
    tail = Tail(*checked_sizes(n, m), whole(v, "v"))
    return fraction(tail[whole(intervals, "intervals")], tail.total)


def count_distribution(*, n: int, m: int, intervals: int) -> tuple[Fraction, ...]:
    """The distribution of the number of future observations in some of the intervals.

    Parameters
    ----------
    n : int
        The number of past observations.
    m : int
        The number of future observations.
    intervals : int
        How many of the n + 1 intervals count. It does not matter which.

    Returns
    -------
    tuple of Fraction
        The probabilities of exactly 0, 1, ..., `m`: the terms of Equation (3).

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.count_distribution(n=2, m=2, intervals=1)
    (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
    """
    n, m = checked_sizes(n, m, most_m=limits.FLOAT_SIZE)
    limits.check_fraction_size(n, m, count=m + 1)
    total = count_orderings(n, m)
    counts = orderings.count_distribution(n, m, whole(intervals, "intervals"))
    return tuple(fraction(count, total) for count in counts)


def count_in(counts: int | Iterable[int], *, successes: int, n: int, m: int) -> bounds.Bounds:
    """Bounds on the number of successes in `m` future trials being one of the `counts`.

    Parameters
    ----------
    counts : int or iterable of int
        One number of successes from 0 to `m`, or any set or range of them.
    successes : int
        The number of successes in the past trials.
    n : int
        The number of past trials.
    m : int
        The number of future trials.

    Returns
    -------
    Bounds
        The exact lower and upper probability.

    Notes
    -----
    Successes and failures lie on either side of an unknown point of a line. After s successes,
    s intervals hold successes, n - s hold failures, and the one between them may hold either.

    References
    ----------
    Coolen, F. P. A. (1998). Low structure imprecise predictive inference for Bayes' problem.
    Statistics & Probability Letters 36, 349-357.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.count_in({0, 2}, successes=1, n=2, m=2)
    Bounds(lower=1/3, upper=5/6)
    """
    n, m = checked_sizes(n, m)
    s = whole(successes, "successes", 0, n)
    runs = _runs(counts, m)
    # The upper probability is 1 less the lower probability of the counts between the runs.
    padded = [(-1, -1), *runs, (m + 1, m + 1)]
    others = [(end + 1, start - 1) for (_, end), (start, _) in pairwise(padded)]
    total = count_orderings(n, m)
    surely_in, surely_out = (
        sum(_surely_within(a, b, s, n, m) for a, b in part if a <= b) for part in (runs, others)
    )
    return bounds.Bounds(fraction(surely_in, total), fraction(total - surely_out, total))


def _runs(counts: int | Iterable[int], m: int) -> list[tuple[int, int]]:
    """The first and last count of each longest run, in order."""
    if isinstance(counts, str | bytes):
        raise InputError(
            f"give the counts as numbers, such as {{0, 1}}, not as {short_repr(counts)}"
        )
    if isinstance(counts, range) and counts.step == 1 and counts:
        return [(whole(counts[0], "a count", 0, m), whole(counts[-1], "a count", 0, m))]
    given = counts if isinstance(counts, Set) else as_list(counts, "the counts")
    ordered = enumerate(sorted({whole(count, "a count", 0, m) for count in given}))
    # Along a run of consecutive counts, a count less its place stays the same.
    runs = ([count for _, count in run] for _, run in groupby(ordered, lambda at: at[1] - at[0]))
    return [(run[0], run[-1]) for run in runs]


def _surely_within(a: int, b: int, s: int, n: int, m: int) -> int:
    """The orderings with a to b successes, whatever the interval in doubt holds.

    They have a to b in the s intervals of successes, and at least m - b in those of failures.
    """
    # These have a to b in the s intervals and at most m - b - 1 in the n - s of failures. The
    # interval in doubt takes the rest, so the two choices are free, and their numbers multiply.
    too_few_failures = (_ways(s + 1, b) - _ways(s + 1, a - 1)) * _ways(n - s + 1, m - b - 1)
    return _between(a, b, s, n, m) - too_few_failures


def _between(a: int, b: int, k: int, n: int, m: int) -> int:
    """The orderings with a to b future observations in k intervals: terms of Equation (3)."""
    if k > 0 and b - a < n:
        return orderings.sum_of_terms(k - 1, n - k, m, a, b)
    return Tail(n, m, a)[k] - Tail(n, m, b + 1)[k]


def _ways(k: int, i: int) -> int:
    """The ways to spread i observations over k intervals, or at most i over k - 1."""
    return binomial(k - 1 + i, min(i, k - 1)) if i >= 0 else 0
