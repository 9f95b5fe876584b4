"""Critical values of exact one-sided tests, and the NPI probabilities that a new study rejects.

A test rejects if its statistic is at least the *critical value*: the least whose null tail is at
most the level. If there is none, that is one more than the largest statistic.

Each statistic rises with every future value (and falls with X). So the lower probability moves each
future value to the worse end of its interval, with ties against, and the upper to the better end,
with ties in favour. What is left is to count the ways to spread m values over n + 1 ends.

Coolen, F. P. A. and Bin Himd, S. (2014). Nonparametric predictive inference for reproducibility of
basic nonparametric tests. Journal of Statistical Theory and Practice 8, 591-618.

The recursions, McNemar's test and the sample size are ours.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, count, islice, pairwise
from typing import Any

import numpy as np

from npi_exact.core.bounds import Bounds
from npi_exact.core.integers import (
    digit_sum,
    exact_quotient,
    fast_integer,
    fraction,
    mutable_integer,
)
from npi_exact.core.leads import Paired
from npi_exact.core.observations import NumberArray
from npi_exact.core.orderings import Tail, count_orderings, terms
from npi_exact.progress import tracked


def binomial_critical_values(p: Fraction, level: Fraction) -> Iterator[int]:
    """The binomial test's critical value c, for m = 0, 1, 2, ... trials.

    From one m to the next it stays, or rises by 1.

    One more trial adds p P(c - 1 successes) to the tail from c. `edge` is that P, and `room` is
    the level less the tail, both in units that keep them whole.

    >>> list(islice(binomial_critical_values(Fraction(1, 2), Fraction(1, 10)), 8))
    [1, 2, 3, 4, 4, 5, 6, 6]
    """
    success, failure = p.numerator, p.denominator - p.numerator
    c, room, edge = 1, fast_integer(level.numerator), fast_integer(level.denominator)
    for m in count(1):
        yield c
        room = room * p.denominator - edge * success
        if room < 0:
            edge = exact_quotient(edge * (success * m), c)
            room, c = room + edge, c + 1
        else:
            edge = exact_quotient(edge * (failure * m), m - c + 1)


def binomial_rejections(n: int, k: int, critical_values: Iterable[int]) -> Iterator[int]:
    """The orderings with the critical value c or more in k intervals, for m = 0, 1, 2, ...

    After i of m have fallen in them, the next does with probability (k + i) / (n + 1 + m). So these
    counts follow the steps of the critical values, with `edge` for those with exactly c - 1.
    """
    tail, edge = fast_integer(0), fast_integer(1)
    for m, (c, next_c) in enumerate(pairwise(critical_values), 1):
        yield tail
        tail = exact_quotient(tail * (n + m) + edge * (k + c - 1), m)
        if next_c > c:
            edge = exact_quotient(edge * (k + c - 1), c)
            tail -= edge
        else:
            edge = exact_quotient(edge * (n + 1 - k + m - c), m - c + 1)
    yield tail


def limit_of_rejection(n: int, k: int, goal: Fraction) -> Fraction:
    """The limit, as m grows, of the probability that k intervals get more than the `goal`.

    The proportion of future values in k intervals tends to Beta(k, n + 1 - k). Its tail above the
    goal is the probability of fewer than k successes in n trials, each with the goal's probability.
    """
    success, failure = goal.numerator, goal.denominator - goal.numerator
    total, term = 0, fast_integer(failure) ** n
    for i in range(k):
        total += term
        term = exact_quotient(term * (success * (n - i)), failure * (i + 1))
    return fraction(total, goal.denominator**n)


def mcnemar(group: Paired, m: int, level: Fraction) -> Bounds:
    """Bounds on McNemar's exact test finding A better than B, among m future people.

    Of the d who are discordant, those whom only A gets right must pass a sign test. The interval
    beyond the data counts for B in the lower probability, and for A in the upper.
    """
    n, only_a, only_b = group
    critical = list(islice(binomial_critical_values(Fraction(1, 2), level), m + 1))
    discordant, bounds = only_a + only_b, []
    same, total = n - discordant, count_orderings(n, m)
    for k in (only_a, only_a + 1):
        # `rest` counts the ways to spread the others over the intervals in which the tests agree.
        orderings, rest = 0, count_orderings(same - 1, m) if same else 0
        for d, ways in enumerate(binomial_rejections(discordant, k, critical)):
            others = m - d
            orderings += ways * (rest if others else 1)
            # With s such intervals: C(s - 2 + i, i - 1) = C(s - 1 + i, i) i / (s - 1 + i).
            rest = rest * others // (same + others - 1) if rest and others else 0
        bounds.append(fraction(orderings, total))
    return Bounds(*bounds)


def _critical_value(from_the_top: Iterable[int], total: int, largest: int, level: Fraction) -> int:
    """The least statistic whose null tail is at most the level.

    `from_the_top` has the null counts of the `largest` statistic, the next largest and so on. They
    sum to `total`.
    """
    allowed = total * level.numerator // level.denominator
    tails = enumerate(accumulate(from_the_top))
    return largest + 1 - next(steps for steps, tail in tails if tail > allowed)


def x_ends_below(x: NumberArray, y: NumberArray) -> tuple[list[int], list[int]]:
    """For each of Y's n + 1 intervals, how many of X's count as below: at worst, and at best."""
    worst, best = x.searchsorted(y, "left"), x.searchsorted(y, "right") + 1
    return [0, *worst.tolist()], [*best.tolist(), len(x) + 1]


def precedence_critical_value(m: Sequence[int], r: int, level: Fraction) -> int:
    """The critical number of X's below the r-th smallest Y.

    Under the null hypothesis all orderings of the two samples are equally likely, so that number
    has the distribution of Equation (2).
    """
    return _critical_value(terms(m[1] - r, r - 1, m[0]), count_orderings(*m), m[0], level)


def precedence(x: NumberArray, y: NumberArray, m: Sequence[int], r: int, critical: int) -> Bounds:
    """Bounds on the precedence test rejecting in a new study of the sizes m.

    Equation (2) puts the r-th future Y in an interval, and Equation (3) counts the future X's below
    that.
    """
    tail, bounds = Tail(len(x), m[0], critical), []
    for below in x_ends_below(x, y):
        places = zip(terms(r - 1, m[1] - r, len(y)), below, strict=True)
        orderings = sum(ways * tail[k] for ways, k in places)
        bounds.append(fraction(orderings, tail.total * count_orderings(len(y), m[1])))
    return Bounds(*bounds)


def rank_sum_critical_value(m: Sequence[int], level: Fraction) -> int:
    """The critical number of pairs with X < Y, for samples of the sizes m without ties.

    The null counts are the coefficients of the Gaussian binomial: the product of (1 - q^(many + i))
    / (1 - q^i) for i = 1, ..., few. They are symmetric.
    """
    few, many = sorted(m)
    # By symmetry, the counts from the bottom serve from the top, and half of them may be enough.
    length = few * many // (1 if 2 * level >= 1 else 2) + 1
    counts = np.zeros(length + few, dtype=object)
    counts[0] = 1
    for i in range(1, few + 1):
        # Only powers up to i * many can be reached so far. Take whole rows of i, to sum them below.
        rows = (min(length, i * many + 1) + i - 1) // i
        coefficients = counts[: rows * i]
        # Multiply by 1 - q^(many + i). To divide by 1 - q^i is to sum every i-th coefficient.
        coefficients[many + i :] = coefficients[many + i :] - coefficients[: -many - i]
        coefficients[:] = coefficients.reshape(rows, i).cumsum(axis=0).ravel()
    return _critical_value(counts, count_orderings(*m), few * many, level)


def rank_sum(x: NumberArray, y: NumberArray, m: Sequence[int], critical: int) -> Bounds:
    """Bounds on the rank-sum test rejecting in a new study of the sizes m.

    Visit the intervals' ends in order, and place any number of future values at each.

    `table[b][a]` counts the ways to have placed a X's and b Y's, by their pairs with X < Y so far.
    It is a polynomial, held as one integer with `width` bits for each coefficient. An X adds no
    pair, and a Y adds a pairs. Counts below `least[b]` can no longer reject, and are shifted out.
    """
    mx, my = m
    total, bounds = count_orderings(len(x), mx) * count_orderings(len(y), my), []
    width, least = total.bit_length(), [max(critical - mx * (my - b), 0) for b in range(my + 1)]
    for below in tracked(x_ends_below(x, y)):
        table = [[mutable_integer(0) for _ in range(mx + 1)] for _ in least]
        table[0][0] += least[0] == 0
        for before, now in tracked(list(pairwise([0, *below]))):
            for b, row in enumerate(table):
                _visit_x_ends(row, now - before)
                for a, ways in enumerate(table[b - 1] if b else ()):
                    row[a] += _shifted(ways, width * (a - least[b] + least[b - 1]))
        _visit_x_ends(table[my], len(x) + 1 - below[-1])
        bounds.append(fraction(digit_sum(table[my][mx], width), total))
    return Bounds(*bounds)


def _visit_x_ends(row: list[Any], ends: int) -> None:
    """Let any number of X's fall at each of so many `ends`: a running sum for each end."""
    for _ in range(ends):
        for earlier, later in pairwise(row):
            later += earlier  # In place, as they are mutable.


def _shifted(polynomial: int, bits: int) -> int:
    """Multiply a packed polynomial by a power of its variable, dropping negative powers."""
    return polynomial << bits if bits >= 0 else polynomial >> -bits


def signed_rank_critical_value(m: int, level: Fraction) -> int:
    """The critical sum of the ranks of the positive values, among m without ties.

    The null counts are the coefficients of the product of 1 + q^i for i = 1, ..., m.
    """
    counts = np.zeros(math.comb(m + 1, 2) + 1, dtype=object)
    counts[0] = 1
    for rank in range(1, m + 1):
        coefficients = counts[: math.comb(rank + 1, 2) + 1]
        coefficients[rank:] = coefficients[rank:] + coefficients[:-rank]
    return _critical_value(counts, 2**m, len(counts) - 1, level)


def signed_rank(values: NumberArray, m: int, critical: int) -> Bounds:
    """Bounds on the signed-rank test rejecting in a new study of m values.

    Visit the intervals' ends in order of absolute value, and place any number of future values at
    each. The a-th to be placed has the rank a, which it adds to the statistic if it is positive.
    `row[a]` counts the ways to have placed a values, by their statistic so far, in a polynomial
    that is packed as in `rank_sum`.
    """
    total, bounds = count_orderings(len(values), m), []
    width, largest = total.bit_length(), math.comb(m + 1, 2)
    least = [max(critical - largest + math.comb(a + 1, 2), 0) for a in range(m + 1)]
    for is_upper in tracked((False, True)):
        signs = values >= 0 if is_upper else values > 0
        # Of equal sizes, the positive rank last for the upper bound and first for the lower. The
        # end beyond all the data is positive for the upper, and negative for the lower.
        ends = sorted(zip(abs(values), signs == is_upper, signs.tolist(), strict=True))
        row = [mutable_integer(0) for _ in range(m + 1)]
        row[0] += least[0] == 0  # One way to place nothing, unless that can no longer reject.
        for is_positive in tracked([*(end[2] for end in ends), is_upper]):
            for a in range(1, m + 1):
                row[a] += _shifted(row[a - 1], width * (a * is_positive - least[a] + least[a - 1]))
        bounds.append(fraction(digit_sum(row[m], width), total))
    return Bounds(*bounds)
