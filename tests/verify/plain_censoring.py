"""Quantities of censored times, one future lifetime at a time, with no alternating sum."""

import math
from collections import Counter
from fractions import Fraction

from tests.verify.plain_criterion import both, by_group, numbers


def ranges(times, flags, m, rank, start):
    """The probability of each interval of the future lifetime of this rank.

    Of r people at risk and k future ones, each is as likely as any other to be the next to go. At a
    censoring, those futures that go before all r cannot be placed before or after it.
    """
    seen = sorted(zip(times, flags, strict=True))
    alive, reached = {m: Fraction(1)}, [Fraction(1)]
    for j, (_, flag) in enumerate(seen):
        r, after = len(seen) - j, Counter()
        for k, chance in alive.items():
            for left in range(k, -1, -1):
                after[left] += chance * r / (r + left)
                chance *= Fraction(left, r + left)
        reached.append(sum(chance for left, chance in after.items() if left > m - rank))
        alive = alive if flag else after
    lefts = [start, *seen]
    rights = [next((x for x in seen[j:] if not x[1]), (math.inf, 0)) for j in range(len(lefts))]
    chances = [a - b for a, b in zip(reached, [*reached[1:], 0], strict=True)]
    return list(zip(lefts, rights, chances, strict=True))


def groups_of(row):
    return list(
        zip(by_group(row, "data", numbers), by_group(row, "censored", numbers), strict=True)
    )


def survival(bound, row):
    ((times, flags),), m, time = groups_of(row), int(row["m_1"]), (Fraction(row["time"]), 0)
    is_tied = list(zip(times, flags, strict=True)).count(time) > 1
    return sum(
        chance
        for left, right, chance in ranges(times, flags, m, m + 1 - int(row["v"]), (0, 0))
        if right > time and (bound == "upper" or left > time or (left == time and not is_tied))
    )


def selection(bound, row):
    groups = [ranges(*g, int(row["m_1"]), int(row["v"]), (-math.inf, 0)) for g in groups_of(row)]
    winner = groups.pop(int(row["group"]) - 1)
    return sum(
        chance
        * math.prod(
            sum(p for a, b, p in rival if (left > b if bound == "lower" else right >= a))
            for rival in groups
        )
        for left, right, chance in winner
    )


ROUTES = {**both("survival_{}", survival), **both("select_censored_{}", selection)}
