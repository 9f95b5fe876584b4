"""Reference quantities of ROC curves and surfaces."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.analyses.roc.areas import AucBounds
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

FPR = q.InputColumn("fpr", "fpr", "the false-positive rate at which the area ends", q.share)
_HARD_STUDIES = (
    ("ties", [[5, 5], [5], [5, 5, 5]]),
    ("ties", [[1, 1, 1, 2, 3], [1, 2, 2, 3, 3], [2, 3, 3, 3]]),
    ("ties", [[0, 0, 0, 5, 6], [0, 0, 0, 0, 0], [0, 7]]),
    ("edge", [[5, 6], [3, 4], [1, 2]]),
    # Many of the other groups' results lie within one of the second group's intervals.
    ("edge", [[1, 3, 5, 7], [2, 10], [4, 6, 8, 9, 11]]),
    ("ordinary", [[1, 2, 4, 5, 8, 11], [3, 6, 7, 9, 12, 14], [10, 13, 15, 16]]),
)


def _areas(data: q.GroupSamples, fpr: Fraction | None = None) -> AucBounds:
    return roc({"test": data}, fpr=fpr).results[0]


def _area(kind: str, data: q.GroupSamples, fpr: Fraction | None = None) -> Fraction:
    """The lower, upper or empirical AUC, as `kind` says. With an `fpr` it is the partial one."""
    result = _areas(data, fpr)
    return Fraction(getattr(result.partial or result, kind))


def _volume(template: str, bound: str, data: q.GroupSamples) -> Fraction:
    """One of the seven volumes. The `template`, such as "outer_{}", takes the bound's name."""
    return Fraction(getattr(_areas(data).volumes, template.format(bound)))


def _youden(kind: str, data: q.GroupSamples) -> Fraction:
    return Fraction(getattr(_areas(data).youden, kind).index)


def _mistakes(
    exact: Callable[..., Fraction], kind: str, data: q.GroupSamples, **more: Any
) -> Mistakes:
    """The values that usual mistakes give for an area or a volume."""
    places = range(len(data))
    yield "ties counted as in order", exact(kind, q.untied(data, places), **more)
    yield "ties counted as out of order", exact(kind, q.untied(data, places[::-1]), **more)
    spare = math.prod(Fraction(len(group) + 1, len(group)) for group in data)
    if kind != "empirical":
        yield "a missing n + 1", exact(kind, data, **more) * spare
    yield "the groups in reverse", exact(kind, data[::-1], **more)


def _auc_mistakes(kind: str, data: q.GroupSamples, **rate: Fraction) -> Mistakes:
    yield from _mistakes(_area, kind, data, **rate)
    yield "the empirical area", _area("empirical", data, **rate)
    for fpr in rate.values():
        yield "the area divided by the rate", _area(kind, data, fpr) / fpr


def _vus_mistakes(template: str, bound: str, data: q.GroupSamples) -> Mistakes:
    yield from _mistakes(partial(_volume, template), bound, data)
    for name, other in (("outer", "outer_{}"), ("inner", "inner_{}"), ("exact", "{}")):
        if bound != "empirical":
            yield f"the {name} volume", _volume(other, bound, data)


def _youden_mistakes(kind: str, data: q.GroupSamples) -> Mistakes:
    yield "1 not subtracted", _youden(kind, data) + 1
    yield "a missing n + 1", _youden("empirical", data)


def _at_each_rate(row: Inputs) -> Iterator[Inputs]:
    # Within a strip of the curves, and at the edge of one.
    rates = (Fraction(1, 10), row["proportions"][0], Fraction(1, len(row["data"][0]) + 1))
    return (row | {"fpr": rate} for rate in rates)


def _hard_cases(groups: tuple[int, ...]) -> Iterator[ReferenceCase]:
    yield from q.tied_cases(groups)
    for (kind, data), count in product(_HARD_STUDIES, groups):
        yield ReferenceCase(kind, q.data_row(data[:count], 1, q.HALF))


def _of_groups(*groups: int, **declared: Any) -> Quantity:
    return Quantity(
        inputs=(q.DATA,),
        grid=partial(q.data_grid, groups),
        hard_cases=partial(_hard_cases, groups),
        groups=range(groups[0], groups[-1] + 1),
        cost=10,
        **declared,
    )


def _with_empirical(bounds: Quantity, definition: str) -> tuple[Quantity, ...]:
    """A declaration of bounds, and beside it that of the empirical value."""
    empirical = replace(
        bounds,
        name=bounds.name.format(bound="empirical"),
        definition=definition,
        exact=partial(bounds.exact, "empirical"),
        mistakes=partial(bounds.mistakes, "empirical"),
    )
    return bounds, empirical


def _vus(prefix: str, definition: str) -> Quantity:
    return _of_groups(
        3,
        name=prefix + "vus_{bound}",
        definition=definition,
        exact=partial(_volume, prefix + "{}"),
        mistakes=partial(_vus_mistakes, prefix + "{}"),
    )


_AUC = _of_groups(
    2,
    name="auc_{bound}",
    definition="The {bound} probability that group 1's next result lies below group 2's. Ties"
    " count against the lower and for the upper.",
    exact=_area,
    mistakes=_auc_mistakes,
)
_PARTIAL_AUC = replace(
    _AUC,
    name="partial_auc_{bound}",
    definition="The area under the {bound} ROC curve, from a false-positive rate of 0 to fpr.",
    inputs=(q.DATA, FPR),
    variants=_at_each_rate,
)
_VUS = _vus(
    "",
    "The {bound} probability that three groups' next results are in order. Ties count"
    " against the lower and for the upper.",
)
_YOUDEN = _of_groups(
    2,
    3,
    name="youden_index_{bound}",
    definition="The largest sum of the groups' {bound} probabilities that the next individual"
    " is diagnosed correctly. With two groups, 1 is subtracted.",
    exact=_youden,
    mistakes=_youden_mistakes,
)

QUANTITIES = (
    *_with_empirical(_AUC, "The share of the pairs that are in order. A tie counts half."),
    *_with_empirical(
        _PARTIAL_AUC, "The area up to fpr under the empirical curve, which crosses ties diagonally."
    ),
    *_with_empirical(
        _YOUDEN, "The largest sum of the shares right. With two groups, 1 is subtracted."
    ),
    *_with_empirical(
        _VUS, "The share of the triples that are in order, with ties broken at random."
    ),
    _vus("outer_", "The volume under the {bound} envelope of the ROC surfaces."),
    _vus("inner_", "As vus_{bound}, with each of group 2's n masses at its observation."),
)
