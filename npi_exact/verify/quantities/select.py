"""Reference quantities of selection."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from npi_exact.analyses.select.mathematics import select
from npi_exact.core.parsing import required, whole
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity

SUBSET = q.InputColumn(
    "subset", "subset", "numbers of groups, separated by spaces", q.whole_numbers
)
CUTS = (
    q.InputColumn("cut_below", "cut_below", "results below it are only counted", q.number),
    q.InputColumn("cut_above", "cut_above", "results above it are only counted", q.number),
)


def _selection(
    event: Any, bound: str, data: q.GroupSamples, m: int, v: int, subset: list[int], **options: Any
) -> Fraction:
    groups = [f"group {whole(group, 'subset', 1, len(data))}" for group in subset]
    (selection,) = select(
        {"test": data}, m=m, rank=v, subset=groups, event=event, **options
    ).results
    return Fraction(getattr(selection, bound))


def _mistakes(
    event: Any, bound: str, data: q.GroupSamples, m: int, v: int, **rest: Any
) -> Mistakes:
    """The values that usual mistakes give for a selection."""
    exact = partial(_selection, bound=bound, m=m, subset=rest["subset"])
    if "cut_below" in rest:
        yield "the cuts ignored", exact(event, data=data, v=v)
        return
    for name, sign in (("ties won by the subset", 1), ("ties lost by the subset", -1)):
        favour = [sign * (group in rest["subset"]) for group, _ in enumerate(data, 1)]
        yield name, exact(event, data=q.untied(data, favour), v=v)
    yield "all and any swapped", exact("any" if event == "all" else "all", data=data, v=v)
    yield "ranks counted from the largest", exact(event, data=data, v=m + 1 - v)
    yield "the smallest taken as best", exact(event, data=data, v=v, best="smallest")


def _subsets(row: Inputs) -> Iterator[Inputs]:
    """A row of data with each of two subsets, a rank, and cuts near the quartiles."""
    data, m = row["data"], row["m"][0]
    results = sorted(x for group in data for x in group)
    v, last = required(row["proportions"][0], m), len(data)
    # One cut at a result, and one between results.
    below = Fraction(results[len(results) // 4])
    above = results[3 * len(results) // 4] + Fraction(1, 2)
    for subset in [[last], [1]] if last == 2 else [[last], [1, last]]:
        yield row | {"m": m, "v": v, "subset": subset, "cut_below": below, "cut_above": above}


_ALL = Quantity(
    name="select_{bound}",
    definition="The {bound} probability that the v-th smallest future value of each group in"
    " the subset exceeds that of every other group. Ties count against the lower and for the"
    " upper.",
    inputs=(q.DATA, q.ONE_M, q.V, SUBSET),
    exact=partial(_selection, "all"),
    grid=partial(q.data_grid, (2, 3)),
    hard_cases=partial(q.tied_cases, (2, 3)),
    mistakes=partial(_mistakes, "all"),
    variants=_subsets,
    cost=20,
    largest_m=1000,
)

_ANY = replace(
    _ALL,
    name="select_any_{bound}",
    definition="As select_{bound}, for some group of the subset exceeding every other group.",
    exact=partial(_selection, "any"),
    mistakes=partial(_mistakes, "any"),
)
_CUT = replace(
    _ALL,
    name="select_cut_{bound}",
    definition="As select_{bound}, with every group's tails terminated at the two cuts.",
    inputs=(*_ALL.inputs, *CUTS),
)

QUANTITIES = (_ALL, _ANY, _CUT)
