"""The quantities of a new study from a row, by routes that share no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from itertools import count

from npi_exact.verify.enumeration import binomial_null, critical_value
from tests.oracles import tail
from tests.verify.plain_criterion import both, by_group, numbers


def spread(ends, m, score):
    """Orderings by statistic. An end is (sample, label), and scores by the numbers placed."""
    states = Counter({((0,) * len(m), 0): 1})
    for g, label in ends:
        after = Counter()
        for (placed, total), ways in states.items():
            for size in range(placed[g], m[g] + 1):
                now = (*placed[:g], size, *placed[g + 1 :])
                total += score(g, label, now) if size > placed[g] else 0
                after[now, total] += ways
        states = after
    return Counter({total: ways for (placed, total), ways in states.items() if placed == m})


def share(ways, least):
    return Fraction(sum(w for total, w in ways.items() if total >= least), ways.total())


def two_samples(bound, row):
    def score(g, _, placed):
        return placed[0] if g and (not row["v"] or placed[1] == int(row["v"])) else 0

    m = by_group(row, "m")
    if bound is None:
        # Under the null hypothesis the Y's are spread over the gaps of the X's.
        gaps = [(1, below) for below in range(m[0] + 1)]
        return spread(gaps, (0, m[1]), lambda g, below, now: score(g, None, (below, now[1])))
    sign, (x, y) = 1 if bound == "upper" else -1, by_group(row, "data", numbers)
    ends = [(0, v) for v in (*x, -sign * math.inf)] + [(1, v) for v in (*y, sign * math.inf)]
    return spread(sorted(ends, key=lambda end: (end[1], sign * end[0])), m, score)


def signed_ranks(bound, row):
    m = int(row["m_1"])
    if bound is None:
        ways = Counter([0])
        for rank in range(1, m + 1):
            ways += Counter({total + rank: w for total, w in ways.items()})
        return ways
    sign = 1 if bound == "upper" else -1
    nudged = sorted((v + sign / 4 for v in (*numbers(row["data_1"]), sign * math.inf)), key=abs)
    return spread([(0, v) for v in nudged], (m,), lambda _, v, placed: placed[0] * (v > 0))


def successes(bound, row):
    m = int(row["m_1"])
    if bound is None:
        return binomial_null(m, Fraction(row["goal"]))
    k = int(row["correct_1"]) + (bound == "upper")
    return Counter({s: ways(k, s) * ways(int(row["n_1"]) + 1 - k, m - s) for s in range(m + 1)})


def ways(intervals, people):
    return math.comb(intervals + people - 1, people) if people else 1


def critical(statistic, row):
    null = statistic(None, row)
    least = critical_value(null, Fraction(row["level"]))
    return least if least <= max(null) else 0


def rejection(bound, row, statistic):
    return share(statistic(bound, row), critical(statistic, row) or math.inf)


@cache
def binomial_critical(m, goal, level):
    return critical_value(binomial_null(m, Fraction(goal)), Fraction(level))


def mcnemar(bound, row):
    n, a, b, m = (int(row[f"{name}_1"]) for name in ("n", "only_first", "only_second", "m"))
    a, b, same = a + (bound == "upper"), b + (bound == "lower"), n - a - b
    hits = sum(
        ways(a, i) * ways(b, d - i) * ways(same, m - d)
        for d in range(m + 1)
        for i in range(binomial_critical(d, "1/2", row["level"]), d + 1)
    )
    return Fraction(hits, math.comb(n + m, m))


def groups(row):
    return zip(by_group(row, "correct"), by_group(row, "n"), strict=True)


def study_limit(row):
    goal = Fraction(row["goal"])
    return math.prod(1 - share(binomial_null(n, goal), s) for s, n in groups(row))


def study_size(row):
    @cache
    def reaches(m):
        least = binomial_critical(m, row["goal"], row["level"])
        return math.prod(tail(n, m, s, least) for s, n in groups(row)) >= Fraction(row["power"])

    if study_limit(row) <= Fraction(row["power"]):
        return 0
    return next(m for m in count(1) if all(map(reaches, range(m, 2 * m + 1))))


ROUTES = {"study_size": study_size, "study_limit": study_limit}
ROUTES |= both("mcnemar_rejection_{}", mcnemar)
for name, statistic in (
    ("binomial", successes),
    ("precedence", two_samples),
    ("rank_sum", two_samples),
    ("signed_rank", signed_ranks),
):
    ROUTES[f"{name}_critical"] = partial(critical, statistic)
    ROUTES |= both(name + "_rejection_{}", rejection, statistic=statistic)
