"""The quantities of future order statistics, by routes that share no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

from npi_exact.verify import enumeration
from tests.verify.plain_criterion import FEW_ORDERINGS, both, numbers, order_statistic, rising


def together(n, m, places):
    if math.comb(n + m, n) <= FEW_ORDERINGS:
        return enumeration.chance(n, m, lambda future: all(future[r - 1] == j for r, j in places))
    # Past the r-th future value, the rest is a smaller problem of the same kind.
    return math.prod(
        order_statistic(n + 1 - j, m - r, k - j + 1, s - r) if k >= j else 0
        for (r, j), (s, k) in pairwise([(0, 1), *places])
    )


def joint(row, given=0):
    n, m = int(row["n_1"]), int(row["m_1"])
    places = list(zip(numbers(row["ranks"]), numbers(row["intervals"]), strict=True))
    return Fraction(together(n, m, places)) / together(n, m, places[:given])


def masses(results, row):
    """Each interval's ends, and the chance that the v-th future value falls in it."""
    ends = pairwise([-math.inf, *results, math.inf])
    m, v = int(row["m_1"]), int(row["v"])
    return [(*both, order_statistic(len(results), m, j, v)) for j, both in enumerate(ends, 1)]


def in_region(bound, row):
    """The data are whole and the region's ends are halves, so quarters tell all."""
    (results,), low, high = rising(row), Fraction(row["low"]), Fraction(row["high"])
    judge, chance = all if bound == "lower" else any, 0
    for a, b, mass in masses(results, row):
        start, stop = max(a, min(low, b) - 1), min(b, max(high, a) + 1)
        points = [Fraction(i, 4) for i in range(int(4 * start) + 1, int(4 * stop))]
        points += [end for end in (a, b) if results.count(end) > 1]
        chance += mass * judge(low < point <= high for point in points)
    return chance


def placed(results, row, at_left):
    """The orderings by where the future value is put: an end of all that its interval may hold."""
    low, high = Fraction(row.get("cut_below") or -9999), Fraction(row.get("cut_above") or 9999)
    found = Counter()
    for a, b, mass in masses(results, row):
        if at_left:
            place = -math.inf if a < low else high + Fraction(1, 8) if a > high else a
        else:
            place = math.inf if b > high else low - Fraction(1, 8) if b < low else b
        found[float(place)] += int(mass * math.comb(len(results) + int(row["m_1"]), len(results)))
    return found


def selection(weakest, bound, row):
    subset = [group - 1 for group in numbers(row["subset"])]
    groups = [
        placed(x, row, (g in subset) == (bound == "lower")) for g, x in enumerate(rising(row))
    ]
    wins = 0
    for places in product(*groups):
        own = weakest(places[g] for g in subset)
        rival = max(place for g, place in enumerate(places) if g not in subset)
        if own > rival or (own == rival and bound == "upper"):
            wins += math.prod(group[place] for group, place in zip(groups, places, strict=True))
    return Fraction(wins, math.prod(group.total() for group in groups))


ROUTES = {
    **both("order_statistic_in_{}", in_region),
    "joint_order_statistics": joint,
    "conditional_order_statistics": partial(joint, given=1),
    **both("select_{}", partial(selection, min)),
    **both("select_any_{}", partial(selection, max)),
    **both("select_cut_{}", partial(selection, min)),
}
