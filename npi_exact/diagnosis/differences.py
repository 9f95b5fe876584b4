"""In one group, the future individuals that test A gets right, less those that test B does.

Each function counts orderings, for the differences -m, ..., m in turn.
"""

from npi_exact.arithmetic.integers import binomial, convolve, exact_quotient
from npi_exact.hill.orderings import count_distribution, count_orderings


def of_independent_tests(m: int, n_a: int, k_a: int, n_b: int, k_b: int) -> list[int]:
    """Each test is right in k of its own n + 1 intervals."""
    return convolve(count_distribution(n_a, m, k_a), count_distribution(n_b, m, k_b)[::-1])


def of_paired_tests(m: int, only_a: int, same: int, only_b: int) -> list[int]:
    """Of the n + 1 intervals, so many count for A alone, for neither or both, and for B alone.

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
