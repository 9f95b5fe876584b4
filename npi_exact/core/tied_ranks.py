"""Rank tests on tied data: the exact null distributions, conditional on the ties.

Under the null hypothesis every split of the pooled values into the two samples is equally likely,
or for signed ranks every choice of signs. Tied values share their midrank. `ties` has the size of
each run of equal values, in rising order.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np

from npi_exact.core.integers import fast_integer
from npi_exact.progress import tracked


def _doubled_midranks(ties: Sequence[int]) -> list[int]:
    """For each run of ties, its first rank plus its last."""
    return [2 * last - size + 1 for size, last in zip(ties, accumulate(ties), strict=True)]


def _critical_value(
    from_the_top: Iterable[tuple[Fraction, int]], total: int, level: Fraction
) -> Fraction | None:
    """The least attainable statistic whose tail is at most the level, from their null counts."""
    room, critical = total * level.numerator // level.denominator, None
    for statistic, count in from_the_top:
        if (room := room - count) < 0:
            break
        critical = statistic if count else critical
    return critical


def rank_sum_scores(ties: Sequence[int], n: Sequence[int]) -> tuple[list[int], int]:
    """Each value's doubled midrank above the least, in whole units; and that unit.

    The ranks are those of the smaller sample. If that is X, they are counted from the top.
    """
    sizes = ties if n[1] <= n[0] else ties[::-1]
    ranks = _doubled_midranks(sizes)
    unit = math.gcd(*(rank - ranks[0] for rank in ranks)) or 1
    scores = [(rank - ranks[0]) // unit for rank in ranks]
    return np.repeat(scores, sizes).tolist(), unit


def rank_sum_critical_value(
    ties: Sequence[int], n: Sequence[int], level: Fraction
) -> Fraction | None:
    """The critical number of pairs with X < Y, or None if the test can never reject.

    The pairs are the smaller sample's rank sum less its least value.

    `table[b]` counts the ways to choose b of the values so far, by the sum of their scores. It is a
    polynomial, held as one integer with `width` bytes for each coefficient.
    """
    (scores, unit), few, total = rank_sum_scores(ties, n), min(n), math.comb(sum(n), n[0])
    width = total.bit_length() // 8 + 1
    table = [fast_integer(1)] + [fast_integer(0)] * few
    for seen, score in enumerate(tracked(scores), 1):
        # With fewer than this chosen so far, too few values are left to make up the sample.
        fewest = max(few - (len(scores) - seen), 1)
        for b in range(min(seen, few), fewest - 1, -1):
            table[b] += table[b - 1] << 8 * width * score
    largest = sum(scores[-few:])
    packed = int(table[few]).to_bytes(width * (largest + 1), "little")
    # The doubled rank sum is unit * score + few * least_rank. The pairs are half of what that has
    # above few (few + 1).
    least_rank = (ties[0] if n[1] <= n[0] else ties[-1]) + 1
    counts = (
        (
            Fraction(unit * score + few * (least_rank - few - 1), 2),
            int.from_bytes(packed[width * score : width * (score + 1)], "little"),
        )
        for score in range(largest, -1, -1)
    )
    return _critical_value(counts, total, level)


def clear_rank_sum_decision(
    pairs: Fraction, ties: Sequence[int], n: Sequence[int], level: Fraction
) -> bool | None:
    """Whether the rank-sum test rejects, if the null's moments settle that; or else None.

    For the excess D over the mean, P(D >= d) <= E D^4 / d^4 by Markov's inequality, and
    P(D >= 0) > 0.46 (E D^2)^2 / E D^4 (He, Luo, Nie and Zhang, 2008, SIAM J. Optim. 19, 503-523).
    Without ties D is symmetric, so the first is halved and the second is at least 1/2.
    """
    people, is_tied = sum(n), len(ties) < sum(n)
    if len(ties) == 1:
        return False
    # s2 and s4 are the sums of the squares and the fourth powers of the centred, doubled ranks.
    if is_tied:
        centred = [rank - people - 1 for rank in _doubled_midranks(ties)]
        s2, s4 = (sum(t * a**k for t, a in zip(ties, centred, strict=True)) for k in (2, 4))
    else:
        s2 = people * (people**2 - 1) // 3
        s4 = s2 * (3 * people**2 - 7) // 5
    # The probabilities that 1, 2, 3 and 4 given values are all Y's.
    p1, p2, p3, p4 = (Fraction(math.perm(n[1], k), math.perm(people, k) or 1) for k in (1, 2, 3, 4))
    second = (p1 - p2) * s2
    fourth = (p1 - 7 * p2 + 12 * p3 - 6 * p4) * s4 + 3 * (p2 - 2 * p3 + p4) * s2**2
    excess = 2 * pairs - math.prod(n)
    if excess <= 0:
        least_tail = Fraction(46, 100) * second**2 / fourth if is_tied else Fraction(1, 2)
        return False if level < least_tail else None
    return True if fourth <= (2 - is_tied) * level * excess**4 else None


def precedence_critical_value(
    ties: Sequence[int], n: Sequence[int], r: int, level: Fraction
) -> Fraction | None:
    """The critical number of X's below the r-th smallest Y, or None if there is none.

    Sum over the run of ties in which that Y lies, with j < r Y's before the run and k in it. The
    X's in the run count half.
    """
    counts = Counter[Fraction]()
    for size, last in zip(ties, accumulate(ties), strict=True):
        before, after = last - size, sum(n) - last
        for j in range(max(r - size, 0), min(r - 1, before) + 1):
            for k in range(r - j, min(size, n[1] - j) + 1):
                ways = math.comb(before, j) * math.comb(size, k) * math.comb(after, n[1] - j - k)
                counts[before - j + Fraction(size - k, 2)] += ways
    return _critical_value(sorted(counts.items(), reverse=True), math.comb(sum(n), n[0]), level)


def signed_rank_critical_value(ties: Sequence[int], zeros: int, level: Fraction) -> Fraction | None:
    """The critical sum of the ranks of the positive values, or None if there is none.

    The `zeros` have no sign, and add half their ranks.
    """
    ranks = np.repeat(_doubled_midranks(ties), ties)[zeros:].tolist()
    # The counts are symmetric, so those from the bottom serve from the top, and half may be enough.
    counts = np.zeros(sum(ranks) // (1 if 2 * level >= 1 else 2) + 1, dtype=object)
    counts[0] = 1
    for rank, reached in zip(ranks, accumulate(ranks), strict=True):
        coefficients = counts[: reached + 1]
        coefficients[rank:] = coefficients[rank:] + coefficients[:-rank]
    largest = sum(ranks) + math.comb(zeros + 1, 2)
    from_the_top = ((Fraction(largest - i, 2), count) for i, count in enumerate(counts))
    return _critical_value(from_the_top, 2 ** len(ranks), level)
