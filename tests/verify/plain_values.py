"""Each reference quantity from a row's cells, by a route that shares no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, product

from npi_exact.verify import enumeration
from tests.verify import plain_censoring, plain_criterion, plain_order_statistics, plain_rejections
from tests.verify.plain_criterion import at_least, both, by_group, largest, numbers, rising

ALL_THREE = ("lower", "upper", "empirical")


def intervals(results):
    return list(pairwise([-math.inf, *sorted(results), math.inf]))


@cache
def drawn_states(urn, m):
    """A(n), one future individual at a time: each adds an interval like the one that it fell in.

    `urn` has the numbers of intervals of three kinds. Gives the ways to each final urn.
    """
    states = Counter({urn: 1})
    for _ in range(m):
        after = Counter()
        for (a, b, c), ways in states.items():
            for state, chances in (((a + 1, b, c), a), ((a, b + 1, c), b), ((a, b, c + 1), c)):
                after[state] += ways * chances
        states = +after
    return states


def drawn(urn, m):
    """The ways to each total, if the three kinds score 1, 0 and -1."""
    totals = Counter()
    for (a, _, c), ways in drawn_states(urn, m).items():
        totals[a - urn[0] - (c - urn[2])] += ways
    return totals


def total(terms):
    """The ways to each weighted sum of independent terms."""
    sums = Counter({0: 1})
    for weight, term in terms:
        after = Counter()
        for (x, ways), (y, more) in product(sums.items(), term.items()):
            after[x + weight * y] += ways * more
        sums = after
    return sums


def share_above(sums, margin, or_equal):
    ways = sum(ways for x, ways in sums.items() if x > margin or (or_equal and x == margin))
    return Fraction(ways, sums.total())


def independent_difference(bound, s, n, rival_s, rival_n, m, is_middle=False):
    def successes(is_best, s, n):
        k = s + 1 if is_best else max(s - is_middle, 0)
        return drawn((k, n + 1 - k, 0), m)

    test, rival = successes(bound == "upper", s, n), successes(bound == "lower", rival_s, rival_n)
    return total([(1, test), (-1, rival)])


def paired_difference(bound, n, first, second, m):
    return drawn((first + (bound == "upper"), n - first - second, second + (bound == "lower")), m)


def totals(bound, row, paired):
    names = (
        ("n", "only_first", "only_second")
        if paired
        else ("correct", "n", "rival_correct", "rival_n")
    )
    groups = list(zip(*(by_group(row, name) for name in (*names, "m")), strict=True))
    terms = [
        paired_difference(bound, *group)
        if paired
        else independent_difference(bound, *group, 0 < g < len(groups) - 1)
        for g, group in enumerate(groups)
    ]
    weights = by_group(row, "weight", Fraction)
    scale = math.lcm(*(weight.denominator for weight in weights))
    sums = total(zip((int(weight * scale) for weight in weights), terms, strict=True))
    return share_above(sums, 0, row["or_equal"] == "1")


def in_order(kind, row):
    if kind != "empirical":
        return enumeration.in_order(rising(row))[kind == "upper"]
    # A tie among t values is in order in 1 of t! equally likely ways.
    counts = list(map(Counter, rising(row)))
    return sum(
        Fraction(
            math.prod(group[x] for group, x in zip(counts, values, strict=True)),
            math.prod(map(math.factorial, Counter(values).values())),
        )
        for values in product(*counts)
        if sorted(values) == list(values)
    ) / Fraction(math.prod(by_group(row, "n")))


def outer_volume(bound, row):
    """The triples of intervals that are in order wherever their values lie, or somewhere."""
    triples = list(product(*map(intervals, rising(row))))
    if bound == "lower":
        count = sum(x[1] < y[0] and y[1] < z[0] for x, y, z in triples)
    else:
        count = sum(max(x[0], y[0]) <= min(y[1], z[1]) for x, y, z in triples)
    return Fraction(count, len(triples))


def inner_volume(bound, row):
    first, middle, last = rising(row)
    triples = list(product(intervals(first), middle, intervals(last)))
    count = sum(x[1] < y < z[0] if bound == "lower" else x[0] <= y <= z[1] for x, y, z in triples)
    return Fraction(count, math.prod(n + 1 for n in by_group(row, "n")))


def partial_area(kind, row):
    """Strip by strip, from X's highest mass down."""
    x, y = rising(row)
    if kind == "lower":
        x, y = [*x, math.inf], [-math.inf, *y]
    elif kind == "upper":
        x, y = [-math.inf, *x], [*y, math.inf]
    area, left = Fraction(0), Fraction(row["fpr"]) * len(x)
    for value, width in sorted(Counter(x).items(), reverse=True):
        above, tied = sum(v > value for v in y), y.count(value)
        part = min(left, width)
        of_ties = {"lower": 0, "upper": 1, "empirical": Fraction(part, 2 * width)}[kind]
        area, left = area + part * (above + tied * of_ties), left - part
    return area / (len(x) * len(y))


def youden_index(kind, row):
    method = {"lower": "npi-youden", "upper": "npi-youden-upper", "empirical": "youden"}[kind]
    ones = (1,) * len(rising(row))
    return largest(method, rising(row), ones, ones)[0] - (len(ones) == 2)


def binary_share(quantity, bound, row):
    (tn, tp), n = by_group(row, "correct"), by_group(row, "n")
    fp, fn = n[0] - tn, n[1] - tp
    hits, misses = {
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "ppv": (tp, fp),
        "npv": (tn, fn),
    }[quantity]
    return at_least(hits + misses, int(row["m_1"]), hits + (bound == "upper"), int(row["v"]))


def at_prevalence(quantity, bound, row):
    """Bayes' theorem at the four corners of the bounds on specificity and sensitivity."""
    ill = Fraction(row["prevalence"])
    groups = zip(by_group(row, "correct"), by_group(row, "n"), strict=True)
    values = []
    for sp, se in product(*([Fraction(s + up, n + 1) for up in (0, 1)] for s, n in groups)):
        true, false = (
            (ill * se, (1 - ill) * (1 - sp))
            if quantity == "ppv"
            else ((1 - ill) * sp, ill * (1 - se))
        )
        values += [true / (true + false)] if true + false else []
    return min(values) if bound == "lower" else max(values)


def lead(bound, row, paired):
    names = (
        ("n", "only_first", "only_second")
        if paired
        else ("correct", "n", "rival_correct", "rival_n")
    )
    difference = paired_difference if paired else independent_difference
    sums = difference(bound, *(int(row[f"{name}_1"]) for name in (*names, "m")))
    return share_above(sums, int(row["lead"]), or_equal=True)


def count_in(bound, row):
    """The first s intervals hold successes, and the next holds any number of them."""
    s, n, m = (int(row[name]) for name in ("correct_1", "n_1", "m_1"))
    wanted, judge = numbers(row["counts"]), all if bound == "lower" else any
    ways = drawn_states((s, 1, n - s), m)
    hits = sum(w for (a, b, _), w in ways.items() if judge(a - s + i in wanted for i in range(b)))
    return Fraction(hits, ways.total())


ROUTES = {
    **plain_censoring.ROUTES,
    **plain_criterion.ROUTES,
    **plain_order_statistics.ROUTES,
    **plain_rejections.ROUTES,
    **both("independent_total_{}", totals, paired=False),
    **both("paired_total_{}", totals, paired=True),
    **both("auc_{}", in_order, ALL_THREE),
    **both("partial_auc_{}", partial_area, ALL_THREE),
    **both("youden_index_{}", youden_index, ALL_THREE),
    **both("vus_{}", in_order, ALL_THREE),
    **both("outer_vus_{}", outer_volume),
    **both("inner_vus_{}", inner_volume),
    **{
        name: route
        for share in ("sensitivity", "specificity", "ppv", "npv")
        for name, route in both(share + "_{}", partial(binary_share, share)).items()
    },
    **both("ppv_at_prevalence_{}", partial(at_prevalence, "ppv")),
    **both("npv_at_prevalence_{}", partial(at_prevalence, "npv")),
    **both("independent_lead_{}", lead, paired=False),
    **both("paired_lead_{}", lead, paired=True),
    **both("count_in_{}", count_in),
}
