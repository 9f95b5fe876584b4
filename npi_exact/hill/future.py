"""Equations (1) to (3): precise probabilities for m future observations."""

from fractions import Fraction

from npi_exact import limits
from npi_exact.arithmetic.integers import fraction
from npi_exact.arithmetic.parsing import whole
from npi_exact.hill import orderings


def sizes(n: int, m: int, most_m: int = limits.FUTURE_SIZE) -> tuple[int, int]:
    n, m = whole(n, "n", least=0), whole(m, "m", least=1, most=most_m)
    limits.admit_fractions(n, m, count=1)
    return n, m


def ordering_probability(*, n: int, m: int) -> Fraction:
    """Probability of any one way to spread `m` future observations over the n + 1 intervals.

    Equation (1).

    >>> ordering_probability(n=4, m=3)
    Fraction(1, 35)
    """
    return fraction(1, orderings.count_orderings(*sizes(n, m)))


def order_statistic(r: int, *, n: int, m: int, interval: int) -> Fraction:
    """Probability that the `r`-th smallest of `m` future observations falls in one interval.

    Equation (2). The intervals are numbered from 1 to n + 1.

    >>> order_statistic(1, n=4, m=3, interval=2)
    Fraction(2, 7)
    """
    n, m = sizes(n, m)
    r, interval = whole(r, "r", 1, m), whole(interval, "interval", 1, n + 1)
    total = orderings.count_orderings(n, m)
    return fraction(orderings.term(r - 1, m - r, n, interval - 1), total)


def order_statistic_distribution(r: int, *, n: int, m: int) -> tuple[Fraction, ...]:
    """Equation (2) for each of the n + 1 intervals, in order.

    >>> order_statistic_distribution(1, n=1, m=2)
    (Fraction(2, 3), Fraction(1, 3))
    """
    n, m = sizes(whole(n, "n", most=limits.FLOAT_SIZE), m)
    r = whole(r, "r", 1, m)
    limits.admit_fractions(n, m, count=n + 1)
    total = orderings.count_orderings(n, m)
    return tuple(fraction(count, total) for count in orderings.terms(r - 1, m - r, n))


def at_least(v: int, *, n: int, m: int, intervals: int) -> Fraction:
    """Probability that at least `v` of `m` future observations fall in some of the intervals.

    Equation (3), for any `intervals` of the n + 1: it does not matter which. It is 1 for v <= 0
    and 0 for v > m. Otherwise it is 0 for intervals <= 0 and 1 for intervals >= n + 1.

    >>> at_least(1, n=4, m=3, intervals=2)
    Fraction(5, 7)
    """
    tail = orderings.Tail(*sizes(n, m), whole(v, "v"))
    return fraction(tail[whole(intervals, "intervals")], tail.total)


def count_distribution(*, n: int, m: int, intervals: int) -> tuple[Fraction, ...]:
    """Probabilities that exactly 0, 1, ..., `m` future observations fall in some of the intervals.

    The terms of Equation (3).

    >>> count_distribution(n=2, m=2, intervals=1)
    (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
    """
    n, m = sizes(n, m, most_m=limits.FLOAT_SIZE)
    limits.admit_fractions(n, m, count=m + 1)
    total = orderings.count_orderings(n, m)
    counts = orderings.count_distribution(n, m, whole(intervals, "intervals"))
    return tuple(fraction(count, total) for count in counts)
