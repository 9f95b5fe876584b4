"""Reference quantities of the threshold methods.

Each but `best_upper` is a maximum, and so is the same at all equal optima.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from npi_exact.analyses.compare.reference_rows import Search
from npi_exact.quantities.columns import DATA, PROPORTIONS, Column, M, share, switch
from npi_exact.quantities.grids import HALF, data_grid, data_row, tied_cases
from npi_exact.quantities.optima import Counts, Optima, Places
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Quantity, lower_and_upper, varied

DECREASING = Column("decreasing", "decreasing", "1 if results fall from group to group", switch)
LEAST_SHARE = Column("least_share", "least_share", "the least share of a group to get right", share)
_BY_CRITERION, _BY_COUNTS = (DATA, M, PROPORTIONS, DECREASING), (DATA, DECREASING)


def _joint(bound: str, row: Search, correct: Counts) -> Fraction:
    return row.demand.probability(bound, correct)


def _sum(bound: str, row: Search, correct: Counts) -> Fraction:
    groups = range(len(correct))
    return sum((row.demand.probability(bound, correct, group) for group in groups), Fraction(0))


def _youden(row: Search, correct: Counts) -> Fraction:
    return sum(map(Fraction, correct, row.n), Fraction(0))


def _liu(row: Search, correct: Counts) -> Fraction:
    return math.prod(map(Fraction, correct, row.n), start=Fraction(1))


def _other_share(group: int, row: Search, correct: Counts) -> Fraction:
    """Less than any share, if the `group` falls short."""
    shares = list(map(Fraction, correct, row.n))
    return shares[1 - group] if shares[group] >= (row.least_share or 0) else Fraction(-1)


def _best(bound: str, **inputs: Any) -> Optima:
    row = Search(**inputs)
    return row.optima("lower", partial(_joint, "lower", row), partial(_joint, bound, row))


def _best_mistakes(bound: str, **inputs: Any) -> Mistakes:
    row = Search(**inputs)
    yield from row.demand.mistakes(bound, row.by("lower").correct)
    for method in ("youden", "upper"):
        yield f"the thresholds of the {method} method", getattr(row.by(method), bound)


def _pairwise(**inputs: Any) -> Optima:
    row = Search(**inputs)
    pairs = [
        _best("lower", data=data, m=m, proportions=shares, decreasing=row.decreasing)
        for data, m, shares in zip(
            pairwise(row.data), pairwise(row.m), pairwise(row.proportions), strict=True
        )
    ]
    total = sum((pair.chosen_value for pair in pairs), Fraction(0))

    def suits(pair: Optima, before: Fraction | float, place: Fraction | float) -> bool:
        """A threshold is best for its pair, or has moved up from such a place to the one before."""
        x, y = counts = pair.counts_at([place])
        is_past_a_best = any(best_x <= x and best_y >= y for best_x, best_y in pair.known)
        has_moved = is_past_a_best and counts == pair.counts_at([before])
        return has_moved or pair.is_best([place], counts)

    def is_best(places: Places, _: Counts) -> bool:
        return all(map(suits, pairs, [-math.inf, *places], places))

    return replace(row.optima("pairwise", lambda _: total), is_best=is_best)


def _hard_cases(groups: tuple[int, ...]) -> Iterator[Case]:
    yield from tied_cases(groups)
    # Both of two rival products round to 1 in doubles.
    yield Case("near 1", data_row([list(range(300)), list(range(270, 570))], 300, HALF))


def _both_directions(row: Inputs) -> Iterator[Inputs]:
    row = row | {"least_share": row["proportions"][0]}
    yield row | {"decreasing": 0}
    top = max(map(max, row["data"]))
    yield row | {"decreasing": 1, "data": [[top - x for x in group] for group in row["data"]]}


def _method(
    name: str,
    definition: str,
    method: str,
    score: Callable[[Search, Counts], Fraction],
    inputs: tuple[Column, ...] = _BY_CRITERION,
    groups: tuple[int, ...] = (2, 3, 4),
    inside: int | None = None,
) -> Quantity:
    def search(**given: Any) -> Optima:
        row = Search(**given, inside=inside)
        return row.optima(method, partial(score, row))

    def mistakes(**given: Any) -> Mistakes:
        row = Search(**given, inside=inside)
        if row.decreasing:
            yield "the direction ignored", search(**given | {"decreasing": 0}).chosen_value
        for other in ("youden", "lower", "upper") if row.m else ("youden", "liu"):
            yield f"the thresholds of the {other} method", score(row, row.by(other).correct)

    rising = Quantity(
        name=name,
        definition=definition,
        inputs=inputs,
        exact=lambda **given: search(**given).chosen_value,
        grid=partial(data_grid, groups),
        hard_cases=partial(_hard_cases if inside is None else tied_cases, groups),
        mistakes=mistakes,
        search=search,
        groups=range(2, 3) if groups == (2,) else Quantity.groups,
        cost=20,
    )
    return varied(rising, _both_directions)


_BEST = Quantity(
    name="best_{bound}",
    definition="The joint {bound} probability at the thresholds that maximise the lower: 2-NPI-L"
    " and 3-NPI-L.",
    inputs=(DATA, M, PROPORTIONS),
    exact=lambda bound, **inputs: _best(bound, **inputs).chosen_value,
    grid=partial(data_grid, (2, 3)),
    hard_cases=partial(_hard_cases, (2, 3)),
    mistakes=_best_mistakes,
    search=_best,
    is_basic=True,
    cost=20,
)
_PAIRWISE = Quantity(
    name="search_pairwise",
    definition="The sum of best_lower over the pairs of neighbouring groups, each taken alone. A"
    " threshold below the one before moves up to it.",
    inputs=_BY_CRITERION,
    exact=lambda **inputs: _pairwise(**inputs).chosen_value,
    grid=partial(data_grid, (3, 4)),
    hard_cases=lambda: [
        *tied_cases((3,)),
        Case("out of order", data_row([[4, 5], [1, 2, 6], [3, 4, 7]], 1, HALF)),
    ],
    mistakes=lambda **inputs: [
        ("the direction ignored", _pairwise(**inputs | {"decreasing": 0}).chosen_value)
    ],
    search=_pairwise,
    cost=60,
)

QUANTITIES = (
    *lower_and_upper(_BEST),
    _method(
        "search_lower",
        "The largest joint lower probability, for any number of groups and either direction.",
        "lower",
        partial(_joint, "lower"),
    ),
    _method(
        "search_upper",
        "The largest joint upper probability: 2-NPI-U and 3-NPI-U.",
        "upper",
        partial(_joint, "upper"),
    ),
    _method(
        "search_inside",
        "The largest inside_lower, over all intervals for group 1.",
        "lower",
        partial(_joint, "lower"),
        groups=(2,),
        inside=0,
    ),
    _method(
        "search_youden",
        "The largest sum of the groups' shares right. With two groups, Youden's index is 1 less.",
        "youden",
        _youden,
        _BY_COUNTS,
    ),
    _method(
        "search_npi_youden",
        "The largest sum of the groups' lower probabilities: 2-NPI-Y and 3-NPI-Y.",
        "npi-youden",
        partial(_sum, "lower"),
    ),
    _method(
        "search_npi_youden_upper",
        "The largest sum of the groups' upper probabilities.",
        "npi-youden-upper",
        partial(_sum, "upper"),
    ),
    _method("search_liu", "The largest product of the shares right.", "liu", _liu, _BY_COUNTS),
    varied(_PAIRWISE, _both_directions),
    *(
        _method(
            f"search_{kept}",
            f"The largest {other}, among thresholds whose {kept} is at least the least share.",
            f"{kept}={{}}",
            partial(_other_share, group),
            (DATA, LEAST_SHARE, DECREASING),
            groups=(2,),
        )
        for group, kept, other in (
            (0, "specificity", "sensitivity"),
            (1, "sensitivity", "specificity"),
        )
    ),
)
