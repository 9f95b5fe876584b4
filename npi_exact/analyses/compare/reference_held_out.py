"""Reference quantities of the held-out bounds, for the thresholds that maximise the lower."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.analyses.compare.reference_rows import Search
from npi_exact.arithmetic.parsing import whole
from npi_exact.quantities.columns import DATA, GROUP, PROPORTIONS, M
from npi_exact.quantities.grids import HALF, data_grid, data_row, tied_cases
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Quantity, lower_and_upper, varied

_NOBODY_LEFT_OUT = "nobody left out"


def _bound(bound: str, **inputs: Any) -> Fraction:
    return Fraction(getattr(Search(**inputs).by("lower").held_out, bound))


def _bound_mistakes(bound: str, **inputs: Any) -> Mistakes:
    row = Search(**inputs)
    found = row.by("lower")
    assert found.held_out
    surely, possibly = found.held_out.surely, found.held_out.possibly
    right, wrong = (surely, possibly) if bound == "lower" else (possibly, surely)
    yield _NOBODY_LEFT_OUT, getattr(found, bound)
    yield "surely and possibly swapped", row.demand.probability(bound, wrong)
    yield from row.demand.mistakes(bound, right)


def _count(kind: str, group: int, **inputs: Any) -> Fraction:
    counts = getattr(Search(**inputs).by("lower").held_out, kind)
    return Fraction(counts[whole(group, "group", most=len(counts)) - 1])


def _count_mistakes(other: str, group: int, **inputs: Any) -> Mistakes:
    yield _NOBODY_LEFT_OUT, Fraction(Search(**inputs).by("lower").correct[group - 1])
    yield "surely and possibly swapped", _count(other, group, **inputs)


def _hard_cases() -> Iterator[Case]:
    yield from tied_cases((2, 3))
    # With no ties, leaving out one person is enough to move a threshold.
    untied = [[1, 2, 4, 5, 8, 11], [3, 6, 7, 9, 12, 14], [10, 13, 15, 16]]
    for groups, m in product((2, 3), (1, 5)):
        yield Case("ordinary", data_row(untied[:groups], m, HALF))


def _each_group(row: Inputs) -> Iterator[Inputs]:
    return (row | {"group": group} for group, _ in enumerate(row["data"], 1))


_BOUNDS = Quantity(
    name="held_out_{bound}",
    definition="The joint {bound} probability with the held-out counts: those surely right for the"
    " lower, and possibly right for the upper.",
    inputs=(DATA, M, PROPORTIONS),
    exact=_bound,
    grid=partial(data_grid, (2, 3)),
    hard_cases=_hard_cases,
    mistakes=_bound_mistakes,
    cost=60,
)

QUANTITIES = (
    *(
        replace(
            varied(_BOUNDS, _each_group),
            name=f"held_out_{kind}",
            definition=f"How many of the group, each left out in turn, are right under {choices} of"
            " the thresholds that maximise the joint lower probability on the rest.",
            inputs=(*_BOUNDS.inputs, GROUP),
            exact=partial(_count, kind),
            mistakes=partial(_count_mistakes, other),
            is_count=True,
        )
        for kind, other, choices in (("surely", "possibly", "all"), ("possibly", "surely", "some"))
    ),
    *lower_and_upper(_BOUNDS),
)
