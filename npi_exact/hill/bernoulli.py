"""The number of successes in m future trials, after s successes in n.

Successes and failures lie on either side of an unknown point of a line. So s intervals hold
successes, n - s hold failures, and the one between them may hold either.

Coolen, F. P. A. (1998). Low structure imprecise predictive inference for Bayes' problem.
Statistics & Probability Letters 36, 349-357.
"""

from collections.abc import Iterable, Set
from itertools import groupby, pairwise

from npi_exact.arithmetic.integers import binomial, fraction
from npi_exact.arithmetic.parsing import several, whole
from npi_exact.errors import InputError, shown
from npi_exact.hill.bounds import Bounds
from npi_exact.hill.future import sizes
from npi_exact.hill.orderings import Tail, count_orderings, sum_of_terms


def count_in(counts: int | Iterable[int], *, successes: int, n: int, m: int) -> Bounds:
    """Bounds on the number of successes in `m` future trials being one of the `counts`.

    The past `n` trials had so many `successes`. `counts` is one number, or any set or range.

    >>> count_in({0, 2}, successes=1, n=2, m=2)
    Bounds(lower=1/3, upper=5/6)
    """
    n, m = sizes(n, m)
    s = whole(successes, "successes", 0, n)
    runs = _runs(counts, m)
    others = [
        (end + 1, start - 1) for (_, end), (start, _) in pairwise([(-1, -1), *runs, (m + 1,) * 2])
    ]
    total = count_orderings(n, m)
    surely_in, surely_out = (
        sum(_surely_within(a, b, s, n, m) for a, b in part if a <= b) for part in (runs, others)
    )
    return Bounds(fraction(surely_in, total), fraction(total - surely_out, total))


def _runs(counts: int | Iterable[int], m: int) -> list[tuple[int, int]]:
    """The first and last count of each longest run, in order."""
    if isinstance(counts, str | bytes):
        raise InputError(f"give the counts as numbers, such as {{0, 1}}, not as {shown(counts)}")
    if isinstance(counts, range) and counts.step == 1 and counts:
        return [(whole(counts[0], "a count", 0, m), whole(counts[-1], "a count", 0, m))]
    given = counts if isinstance(counts, Set) else several(counts, "the counts")
    ordered = enumerate(sorted({whole(count, "a count", 0, m) for count in given}))
    runs = ([count for _, count in run] for _, run in groupby(ordered, lambda at: at[1] - at[0]))
    return [(run[0], run[-1]) for run in runs]


def _surely_within(a: int, b: int, s: int, n: int, m: int) -> int:
    """The orderings with a to b successes, whatever the interval in doubt holds.

    They have a to b in the s intervals of successes, and at least m - b in those of failures.
    """
    too_few_failures = (_ways(s + 1, b) - _ways(s + 1, a - 1)) * _ways(n - s + 1, m - b - 1)
    return _between(a, b, s, n, m) - too_few_failures


def _between(a: int, b: int, k: int, n: int, m: int) -> int:
    """The orderings with a to b future observations in k intervals: terms of Equation (3)."""
    if k > 0 and b - a < n:
        return sum_of_terms(k - 1, n - k, m, a, b)
    return Tail(n, m, a)[k] - Tail(n, m, b + 1)[k]


def _ways(k: int, i: int) -> int:
    """The ways to spread i observations over k intervals, or at most i over k - 1."""
    return binomial(k - 1 + i, min(i, k - 1)) if i >= 0 else 0
