"""Bounds on test A making more correct diagnoses than test B, over weighted groups.

For independent tests: Alabdulhadi, M. H., Coolen, F. P. A. and Coolen-Maturi, T. (2019).
Nonparametric predictive comparison of two diagnostic tests based on total numbers of correctly
diagnosed individuals. The bounds for paired tests are ours.

A group's *difference* is the number of its m future individuals that A gets right, less the number
that B does. Its distribution is a list of counts of orderings, for -m, ..., m in turn. The groups
are independent, so the weighted total's distribution is the convolution of theirs.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from npi_exact.core.bounds import Bounds
from npi_exact.core.equations import Bound
from npi_exact.core.integers import binomial, convolve, exact_quotient, fraction
from npi_exact.core.orderings import count_distribution, count_orderings

# Numbers of orderings, by the value of a weighted difference of counts.
_Distribution: TypeAlias = dict[int, int]


def of_paired_tests(m: int, only_a: int, same: int, only_b: int) -> list[int]:
    """The orderings in which A's lead over B is -m, ..., m.

    Of the n + 1 intervals, `only_a` count for A alone, `only_b` for B alone, and `same` for neither
    or both.

    >>> [int(count) for count in of_paired_tests(2, only_a=1, same=1, only_b=1)]
    [1, 1, 2, 1, 1]
    """
    ahead, behind = _ahead(m, only_a, same, only_b), _ahead(m, only_b, same, only_a)
    level = count_orderings(only_a + same + only_b - 1, m) - sum(ahead) - sum(behind)
    return [*reversed(behind), level, *ahead]


def _ahead(m: int, a: int, c: int, b: int) -> list[int]:
    """For d = 1, ..., m: the sum over j of ways(a, j + d) ways(c, m - 2j - d) ways(b, j).

    Here ways(k, i) = C(k - 1 + i, i) spreads i individuals over k intervals. Summed as it stands,
    that takes m^2 terms. But it is the coefficient g[d] of t^m z^d in

        G = (1 - tz)^-a (1 - t)^-c (1 - t/z)^-b.

    Let w[d] be that of t^(m-1) z^d in G / (1 - t). The derivatives of G / (1 - t) and of
    G / (1 - tz), in partial fractions, give two linear equations for g[d] and w[d]:

        (2d + 2a + c) w[d] - (m - d) g[d]                 =  first
        (m + d + 2a) (m - d) g[d] - c (m - d) w[d]        =  second

    Their right sides hold only later terms, so they are solved from d = m - 1 downwards.
    """
    g, w = [0] * (m + 2), [0] * (m + 2)
    g[m] = binomial(a - 1 + m, m)
    for d in range(m - 1, 0, -1):
        first = (m + d + 1) * g[d + 1] + (2 * d + 2 - 2 * b - c) * w[d + 1]
        second = (m - d - 2 + 2 * b + c) * ((m + d + 2) * g[d + 2] - c * w[d + 2])
        second += c * ((m + d + 1) * g[d + 1] - (2 * a + c) * w[d + 1])
        w[d] = exact_quotient(second + (m + d + 2 * a) * first, 2 * (d + a) * (m + d + 2 * a + c))
        g[d] = exact_quotient((2 * d + 2 * a + c) * w[d] - first, m - d)
    return g[1 : m + 1]


class Independent(NamedTuple):
    """A group in which each test has its own `n` people, and its lower and upper `k`."""

    n_a: int
    k_a: tuple[int, int]
    n_b: int
    k_b: tuple[int, int]

    def intervals(self, bound: Bound) -> tuple[int, int]:
        """The k of A and of B for one bound.

        The lower probability takes A at its worst and B at its best; the upper, the reverse.
        """
        (a_worst, a_best), (b_worst, b_best) = self.k_a, self.k_b
        return (a_worst, b_best) if bound == "lower" else (a_best, b_worst)

    def _correct(self, m: int, bound: Bound) -> tuple[list[int], list[int]]:
        """The distribution of each test's correct count. It is right in k of its own intervals."""
        k_a, k_b = self.intervals(bound)
        return count_distribution(self.n_a, m, k_a), count_distribution(self.n_b, m, k_b)

    def differences(self, m: int, bound: Bound) -> list[int]:
        """The orderings in which A's correct count less B's is -m, ..., m."""
        a, b = self._correct(m, bound)
        return convolve(a, b[::-1])

    def counts(self, m: int, weight: int, bound: Bound) -> list[_Distribution]:
        """The two terms of the weighted difference: B's count, negated, and A's."""
        a, b = self._correct(m, bound)
        return [
            {-weight * i: count for i, count in enumerate(b)},
            {weight * i: count for i, count in enumerate(a)},
        ]


class Paired(NamedTuple):
    """A group of `n` people who took both tests, of whom so many only one test got right."""

    n: int
    only_a: int
    only_b: int

    def differences(self, m: int, bound: Bound) -> list[int]:
        """The orderings in which A's correct count less B's is -m, ..., m.

        A(n) is applied to each person's difference, which is -1, 0 or 1. With each interval's mass
        at its left end, the one beyond the data counts for B. At the right end it counts for A.
        """
        a, same, b = self.only_a, self.n - self.only_a - self.only_b, self.only_b
        if bound == "lower":
            return of_paired_tests(m, a, same, b + 1)
        return of_paired_tests(m, a + 1, same, b)


def lead_bounds(
    groups: Sequence[Independent | Paired],
    m: Sequence[int],
    weights: Sequence[int],
    margins: Sequence[int],
) -> list[Bounds]:
    """For each margin, the bounds on A's weighted total exceeding B's by at least that.

    >>> lead_bounds([Paired(n=4, only_a=2, only_b=0)], m=[1], weights=[1], margins=[1])
    [Bounds(lower=2/5, upper=3/5)]
    """

    def probabilities(bound: Bound) -> list[Fraction]:
        if len(groups) == 1 and isinstance(groups[0], Independent):
            # Only tails are wanted, so a lone group's two counts need no convolving.
            return _at_least(groups[0].counts(m[0], weights[0], bound), margins)
        terms = (
            {weight * d: count for d, count in enumerate(group.differences(size, bound), -size)}
            for weight, size, group in sorted(zip(weights, m, groups, strict=True))
            if weight
        )
        return _at_least(terms, margins)

    return list(map(Bounds, probabilities("lower"), probabilities("upper")))


def _at_least(terms: Iterable[_Distribution], margins: Sequence[int]) -> list[Fraction]:
    """For each margin, the probability that a sum of independent terms reaches it."""
    # The last and heaviest is not convolved: only its tail sums are needed.
    *others, last = terms
    rest = reduce(_add, others) if others else {0: 1}
    values = list(last)
    # The orderings in which the last term has at least each of its values, which are in order.
    from_here = list(accumulate(reversed(last.values()), initial=0))[::-1]
    total = sum(rest.values()) * from_here[0]
    reaching = (
        sum(count * from_here[bisect_left(values, margin - value)] for value, count in rest.items())
        for margin in margins
    )
    return [fraction(count, total) for count in reaching]


def _add(a: _Distribution, b: _Distribution) -> _Distribution:
    """The distribution of a sum of independent terms."""
    spans = [range(min(terms), max(terms) + 1) for terms in (a, b)]
    if sum(span.stop - span.start for span in spans) <= len(a) * len(b):
        counts = convolve([a.get(i, 0) for i in spans[0]], [b.get(i, 0) for i in spans[1]])
        return dict(enumerate(counts, spans[0].start + spans[1].start))
    # Weights such as 1 and 1.000001 leave nearly all values unused.
    sums: _Distribution = defaultdict(int)
    for i, a_count in a.items():
        for j, b_count in b.items():
            sums[i + j] += a_count * b_count
    return sums
