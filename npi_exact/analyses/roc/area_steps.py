"""The steps that count cells: for the AUC, the VUS and Youden's index."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from npi_exact.analyses.roc import cells_picture
from npi_exact.analyses.roc.mathematics import Accuracy
from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment.threshold_forms import values_text
from npi_exact.derivations.counting import BOUNDS, probability
from npi_exact.derivations.notation import Minus, Named, Plus, Ratio, Times
from npi_exact.derivations.prose import Told, say, together
from npi_exact.derivations.steps import Step
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.equations import Bound
from npi_exact.diagnosis.rule import Rule
from npi_exact.formulas.equations import Expr
from npi_exact.studies.sample import Keys, Sample


def _ends(sample: Sample) -> Keys:
    """x_0 = -inf, x_1, ..., x_n, x_(n+1) = inf."""
    return np.array(list(map(sample.key_at, range(sample.n + 2))), dtype=sample.keys.dtype)


def _bound(row: Accuracy, bound: Bound, reason: str, terms: list[Expr], **more: Any) -> Step:
    event, value = " < ".join("XYZ"[: len(row.n)]), getattr(row, bound)
    chain = (
        probability(bound, event, value),
        Ratio(Plus(*terms), math.prod(n + 1 for n in row.n)),
        value,
    )
    question = say(f"Find the {bound} probability of ${event}$.")
    return Step(reason or f"The {bound} probability.", chain, question=question, **more)


def area(row: Accuracy, fpr: Fraction | None, told: Told) -> Iterator[Step]:
    x, y = row.marker.samples
    from_top = _ends(x)[::-1]
    heights = {
        "lower": (y.n - y.up_to(from_top[:-1])).tolist(),
        "upper": (y.n + 1 - y.below(from_top[1:])).tolist(),
    }
    why = told.once(
        "The lower probability counts the cells that are surely in order. For each interval of $X$,"
        " from the highest down, count the intervals of $Y$ wholly above it. Ties count against."
    )
    yield _bound(row, "lower", why, heights["lower"])
    why = told.once(
        "The upper probability counts the cells that may be in order: the intervals of $Y$ that"
        " reach above the start of that of $X$, or tie with it."
    )
    figure = cells_picture.figure(heights["lower"], heights["upper"], y.n + 1, told)
    yield _bound(row, "upper", why, heights["upper"], figure=figure)

    in_order = sum(heights["lower"])
    tied = sum(heights["upper"]) - in_order - x.n - y.n - 1
    formula = Ratio(Plus(in_order, Ratio(tied, 2)), Times(x.n, y.n))
    why = told.once("The empirical AUC counts the observed pairs in order, and half of those tied.")
    chain = Named.of("AUC", row.empirical), formula, row.empirical
    yield Step(why or "Empirically.", chain, question="Find the empirical AUC.")
    if fpr and row.partial:
        whole, part = divmod(fpr * (x.n + 1), 1)
        limit = f"the false-positive rate {number_text(fpr)}"
        reasons = (
            f"The partial AUC stops at {limit}, after {number_text(whole + part)} of the {x.n + 1}"
            " terms.",
            "Likewise for the upper.",
        )
        for bound, reason in zip(BOUNDS, reasons, strict=True):
            terms = heights[bound][:whole] + ([Times(part, heights[bound][whole])] if part else [])
            value = getattr(row.partial, bound)
            ratio = Ratio(Plus(*terms), (x.n + 1) * (y.n + 1))
            question = f"Find the {bound} partial AUC, up to {limit}."
            yield Step(
                reason,
                (Named.of(f"{bound} pAUC", value), ratio, value),
                question=question,
            )


def volume(row: Accuracy, told: Told) -> Iterator[Step]:
    x, y, z = row.marker.samples
    points = np.unique(np.concatenate([x.keys, _ends(y), z.keys]))
    intervals = [slice(start, stop + 1) for start, stop in pairwise(points.searchsorted(_ends(y)))]

    def terms(before: Any, after: Any, choose: Any) -> list[Expr]:
        chosen = (part.start + choose(before[part] * after[part]) for part in intervals)
        return [Times(int(before[point]), int(after[point])) for point in chosen]

    why = told.once(
        "For a point of $Y$, multiply the intervals of $X$ wholly below it by those of $Z$ wholly"
        " above it. $A(n)$ does not say where in its interval $Y$ falls, so the lower probability"
        " takes the worst point of each, from the lowest interval up. Ties count against."
    )
    yield _bound(row, "lower", why, terms(x.below(points), z.n - z.up_to(points), np.argmin))
    why = told.once(
        "The upper probability takes the best point of each, and the intervals of $X$ and $Z$ that"
        " may lie below and above it."
    )
    yield _bound(
        row, "upper", why, terms(x.up_to(points) + 1, z.n + 1 - z.below(points), np.argmax)
    )


def youden(row: Accuracy, told: Told) -> Iterator[Step]:
    """For one future individual, a group's probability is k / (n + 1)."""
    for bound in BOUNDS:
        peak = getattr(row.youden, bound)
        k = getattr(equations.intervals(Rule.of(len(row.n)), peak.correct), bound)
        total = Plus(*(Ratio(max(k, 0), n + 1) for k, n in zip(k, row.n, strict=True)))
        why = told.once(
            "Youden's index $J$ adds each group's share of intervals that are surely right, or for"
            " the upper possibly right; of two groups, less 1. It is optimistic, as it takes the"
            " best thresholds for these data."
        )
        cut = f"Cut at {values_text(peak.thresholds)}."
        chain = (
            Named.of(f"{bound} J", peak.index),
            Minus(total, 1) if len(k) == 2 else total,
            peak.index,
        )
        yield Step(together(why, cut), chain, question=f"{cut} Find the {bound} Youden index.")
