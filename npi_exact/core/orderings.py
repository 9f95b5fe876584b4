"""Counting the C(n + m, n) equally likely orderings of n past and m future observations.

Equations (2) and (3) are made of one kind of term, with the past and the future swapped:

    term(a, b, size, i) = C(a + i, i) C(b + size - i, size - i)

Equation (3) has (a, b, size) = (k - 1, n - k, m), and i future observations in k intervals.
Equation (2) has (r - 1, m - r, n), and i past observations below the r-th future one.
"""

from collections.abc import Iterator

from npi_exact.core.integers import binomial, exact_quotient, fast_integer

_SHORT_SUM = 32


def term(a: int, b: int, size: int, i: int) -> int:
    """C(a + i, i) C(b + size - i, size - i): the orderings before a point, times those after."""
    return binomial(a + i, i) * binomial(b + size - i, size - i)


def terms(a: int, b: int, size: int) -> Iterator[int]:
    """The terms for i = 0, ..., size, each from the one before."""
    value = term(a, b, size, 0)
    yield value
    for i in range(size):
        value = exact_quotient(value * ((a + i + 1) * (size - i)), (i + 1) * (b + size - i))
        yield value


def sum_of_terms(a: int, b: int, size: int, first: int, last: int) -> int:
    """The sum of the terms for i = first, ..., last."""
    _, below, above = _ratios(a, b, size, first, last)
    return exact_quotient(term(a, b, size, first) * (below + above), below)


def _ratios(a: int, b: int, size: int, start: int, stop: int) -> tuple[int, int, int]:
    """(p, q, t), where p / q is term(stop) and t / q sums the terms after `start` up to it.

    Both are in units of term(start). Halving the range keeps the factors of each multiplication
    alike in length (binary splitting), which makes a long sum nearly linear, not quadratic.
    """
    if stop - start > _SHORT_SUM:
        middle = (start + stop) // 2
        p, q, t = map(fast_integer, _ratios(a, b, size, start, middle))
        next_p, next_q, next_t = _ratios(a, b, size, middle, stop)
        return p * next_p, q * next_q, t * next_q + p * next_t
    p, q, t = 1, 1, 0
    for i in range(start, stop):
        step = (i + 1) * (b + size - i)
        p *= (a + i + 1) * (size - i)
        q *= step
        t = t * step + p
    return p, q, t


def count_orderings(n: int, m: int) -> int:
    """C(n + m, n), the denominator of Equations (1) to (3)."""
    return binomial(n + m, min(n, m))


def count_distribution(n: int, m: int, k: int) -> list[int]:
    """For i = 0, ..., m: the orderings with exactly i future observations in k intervals."""
    if k <= 0:
        return [count_orderings(n, m)] + [0] * m
    if k > n:
        return [0] * m + [count_orderings(n, m)]
    return list(terms(k - 1, n - k, m))


class Tail(dict[int, int]):
    """`tail[k]` counts the orderings with at least v future observations in k intervals.

    These are the numerators of Equation (3). They share the denominator `total`, so the
    threshold search compares them as integers. Each is worked out when first asked for.
    """

    def __init__(self, n: int, m: int, v: int) -> None:
        self.n, self.m, self.v = n, m, v
        self.total = count_orderings(n, m)
        # Equation (3) has m + 1 - v terms, and its complement v. The shorter is summed.
        self._fewest_terms = min(v, m + 1 - v)

    def __missing__(self, k: int) -> int:
        """Count the orderings for k by the shortest sum: from a known k, or by Equation (3)."""
        n, m, v = self.n, self.m, self.v
        if v <= 0 or v > m:
            count = self.total if v <= 0 else 0
        elif k <= 0 or k > n:
            count = 0 if k <= 0 else self.total
        elif k - 1 in self:
            # Equation (6): each further interval adds one term of Equation (2).
            count = self[k - 1] + term(v - 1, m - v, n, k - 1)
        elif k + 1 in self:
            count = self[k + 1] - term(v - 1, m - v, n, k)
        elif self._fewest_terms > _SHORT_SUM and (known := self._known_nearby(k)) is not None:
            between = sum_of_terms(v - 1, m - v, n, min(k, known), max(k, known) - 1)
            count = self[known] + between if known < k else self[known] - between
        elif v == self._fewest_terms:
            count = self.total - sum_of_terms(k - 1, n - k, m, 0, v - 1)
        else:
            count = sum_of_terms(k - 1, n - k, m, v, m)
        self[k] = count
        return count

    @property
    def inflection(self) -> int:
        """A k up to which the counts are convex, and from which they are concave.

        The step from k to k + 1 is a term of Equation (2), and those rise and then fall.
        """
        if self.m == 1:
            return 0
        # Term i + 1 over term i is (v + i) (n - i) / ((i + 1) (m - v + n - i)). That is at least 1
        # while i (m - 1) <= n (v - 1) - (m - v).
        return min((self.n * (self.v - 1) - (self.m - self.v)) // (self.m - 1) + 1, self.n)

    def _known_nearby(self, k: int) -> int | None:
        """The closest known k, if fewer terms of Equation (2) lead from it than (3) has."""
        nearest = min((0, self.n + 1, *self), key=lambda known: abs(known - k))
        return nearest if abs(nearest - k) < self._fewest_terms else None
