"""The quantities of the criterion from a row, by routes that share no code with the package.

Searches try every threshold. Rows that are small enough list the orderings.
"""

import math
from bisect import bisect_right
from fractions import Fraction
from functools import cache, partial
from itertools import combinations_with_replacement, product

from npi_exact.verify import enumeration
from tests.oracles import tail

FEW_ORDERINGS = 300
KEPT = ("specificity", "sensitivity")


def by_group(row, name, read=int):
    return tuple(read(cell) for i in range(1, 5) if (cell := row.get(f"{name}_{i}")))


def numbers(cell):
    return tuple(map(int, cell.split()))


@cache
def at_least(n, m, k, v):
    if math.comb(n + m, n) <= FEW_ORDERINGS:
        return enumeration.at_least(v, n, m, range(1, k + 1))
    return tail(n, m, k, v)


def order_statistic(n, m, k, v):
    if math.comb(n + m, n) <= FEW_ORDERINGS:
        return enumeration.order_statistic(v, n, m, k)
    return tail(n, m, k, v) - tail(n, m, k - 1, v)


def section_2(function, row):
    return function(*(int(row[name]) for name in ("n_1", "m_1", "k", "v")))


def criterion(row):
    m = by_group(row, "m")
    shares = by_group(row, "proportion", Fraction)
    return m, tuple(math.ceil(share * size) for share, size in zip(shares, m, strict=True))


@cache
def group_chances(bound, correct, n, m, v, inside=False):
    """Each threshold at an end of a group's stretches cuts one interval, which is in doubt."""
    found = []
    for g, s in enumerate(correct):
        has_two_ends = g == 0 if inside else 0 < g < len(n) - 1
        most = s + 2 if inside and g == 1 else s + 1
        found.append(at_least(n[g], m[g], s - has_two_ends if bound == "lower" else most, v[g]))
    return found


def joint(bound, row, prefix="", inside=False):
    correct, n = by_group(row, f"{prefix}correct"), by_group(row, f"{prefix}n")
    return math.prod(group_chances(bound, correct, n, *criterion(row), inside))


def one_group(bound, row):
    chances = group_chances(bound, by_group(row, "correct"), by_group(row, "n"), *criterion(row))
    return chances[int(row["group"]) - 1]


def strength(a, b):
    return 2 if a[0] > b[1] else int(a[0] > b[0] and a[1] > b[1])


def indication(row):
    return strength(*([joint(b, row, test) for b in ("lower", "upper")] for test in ("", "rival_")))


def rising(row):
    sign = -1 if row.get("decreasing") == "1" else 1
    return tuple(tuple(sorted(sign * x for x in group)) for group in by_group(row, "data", numbers))


def counts_at(data, cuts, inside=False):
    if inside:
        between = [bisect_right(group, cuts[1]) - bisect_right(group, cuts[0]) for group in data]
        return between[0], len(data[1]) - between[1]
    ends = [-math.inf, *cuts, math.inf]
    return tuple(
        bisect_right(x, ends[g + 1]) - bisect_right(x, ends[g]) for g, x in enumerate(data)
    )


def places(data):
    return sorted({-math.inf, *(x for group in data for x in group)})


def every_cut(data, inside=False):
    return combinations_with_replacement(places(data), len(data) - 1 + inside)


@cache
def every_count(data, inside=False):
    return {counts_at(data, cuts, inside) for cuts in every_cut(data, inside)}


def scorer(method, n, m=(), v=(), inside=False):
    """What a method maximises, as a function of the counts."""
    return {
        "lower": lambda s: math.prod(group_chances("lower", s, n, m, v, inside)),
        "upper": lambda s: math.prod(group_chances("upper", s, n, m, v, inside)),
        "youden": lambda s: sum(map(Fraction, s, n)),
        "npi-youden": lambda s: sum(group_chances("lower", s, n, m, v)),
        "npi-youden-upper": lambda s: sum(group_chances("upper", s, n, m, v)),
        "liu": lambda s: math.prod(map(Fraction, s, n)),
    }[method]


@cache
def largest(method, data, m, v, inside=False):
    """The maximum, and the counts that reach it."""
    score = scorer(method, tuple(map(len, data)), m, v, inside)
    scores = {counts: score(counts) for counts in every_count(data, inside)}
    most = max(scores.values())
    return most, {counts for counts in scores if scores[counts] == most}


def shown_cuts(row):
    sign = -1 if row.get("decreasing") == "1" else 1
    return [sign * cut for cut in by_group(row, "threshold", Fraction)]


def shown_counts(row, inside=False):
    """The row's counts, which must be those at its thresholds."""
    cuts = shown_cuts(row)
    assert cuts == sorted(cuts)
    assert counts_at(rising(row), cuts, inside) == by_group(row, "correct")
    return by_group(row, "correct")


def search(method, row, inside=False):
    most, optima = largest(method, rising(row), *criterion(row), inside)
    assert shown_counts(row, inside) in optima
    return most


def best_upper(row):
    _, optima = largest("lower", rising(row), *criterion(row))
    assert shown_counts(row) in optima
    return max(map(scorer("upper", by_group(row, "n"), *criterion(row)), optima))


def least_share(group, row):
    """The largest share of the other group, and the counts that reach it."""
    n = by_group(row, "n")
    allowed = [
        s for s in every_count(rising(row)) if s[group] >= Fraction(row["least_share"]) * n[group]
    ]
    most = max(s[1 - group] for s in allowed)
    return Fraction(most, n[1 - group]), {s for s in allowed if s[1 - group] == most}


def search_with_least_share(group, row):
    most, optima = least_share(group, row)
    assert shown_counts(row) in optima
    return most


def pairs_alone(row):
    """Each pair of neighbouring groups, with its own maximum and optima."""
    data, (m, v) = rising(row), criterion(row)
    pairs = [slice(g, g + 2) for g in range(len(data) - 1)]
    return [(data[pair], *largest("lower", data[pair], m[pair], v[pair])) for pair in pairs]


def is_pairwise(row, cuts):
    return all(
        any(
            counts_at(pair, [max(own, before)]) == counts_at(pair, [cut])
            for own in places(pair)
            if counts_at(pair, [own]) in optima
        )
        for (pair, _, optima), before, cut in zip(
            pairs_alone(row), [-math.inf, *cuts[:-1]], cuts, strict=True
        )
    )


def search_pairwise(row):
    assert shown_counts(row) and is_pairwise(row, shown_cuts(row))
    return sum(most for _, most, _ in pairs_alone(row))


def is_optimum(name, row, cuts):
    inside = name == "search_inside"
    method = "lower" if inside or name.startswith("best") else name.removeprefix("search_")
    if method == "pairwise":
        return is_pairwise(row, cuts)
    if method in KEPT:
        _, optima = least_share(KEPT.index(method), row)
    else:
        _, optima = largest(method.replace("_", "-"), rising(row), *criterion(row), inside)
    return counts_at(rising(row), cuts, inside) in optima


def promise(row, counts):
    n, m = by_group(row, "n"), by_group(row, "m")
    for share in sorted({Fraction(v, size) for size in m for v in range(1, size + 1)})[::-1]:
        if counts(n, m, tuple(math.ceil(share * size) for size in m)) >= Fraction(
            row["probability"]
        ):
            return share
    return 0


def map_cells_won(row):
    m = by_group(row, "m")
    return sum(
        indication(row | {"proportion_1": f"{v}/{m[0]}", "proportion_2": f"{w}/{m[1]}"}) > 0
        for v, w in product(range(1, m[0] + 1), range(1, m[1] + 1))
    )


def both(name, route, kinds=("lower", "upper"), **options):
    return {name.format(kind): partial(route, kind, **options) for kind in kinds}


ROUTES = {
    "order_statistic": partial(section_2, order_statistic),
    "at_least": partial(section_2, at_least),
    **both("{}", joint),
    **both("group_{}", one_group),
    **both("four_groups_{}", joint),
    **both("inside_{}", joint, inside=True),
    "indication": indication,
    "best_lower": partial(search, "lower"),
    "best_upper": best_upper,
    **both("search_{}", search, ("lower", "upper", "youden", "liu")),
    "search_inside": partial(search, "lower", inside=True),
    "search_npi_youden": partial(search, "npi-youden"),
    "search_npi_youden_upper": partial(search, "npi-youden-upper"),
    "search_pairwise": search_pairwise,
    "search_specificity": partial(search_with_least_share, 0),
    "search_sensitivity": partial(search_with_least_share, 1),
    "promise": lambda row: promise(row, lambda *c: scorer("lower", *c)(by_group(row, "correct"))),
    "best_promise": lambda row: promise(
        row, lambda _, m, v: largest("lower", rising(row), m, v)[0]
    ),
    "map_cells_won": map_cells_won,
}
