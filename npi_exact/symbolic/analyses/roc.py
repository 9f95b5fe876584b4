"""The bounds on the AUC or the VUS, worked through step by step."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from npi_exact import limits
from npi_exact.analyses.performance import values_text
from npi_exact.analyses.phrases import study_sentences
from npi_exact.analyses.roc.mathematics import AucBounds, roc
from npi_exact.core import equations
from npi_exact.core.criterion import Rule
from npi_exact.core.decimals import number_text
from npi_exact.core.equations import Bound
from npi_exact.data.study import Keys, Sample, Study
from npi_exact.symbolic.derivations import criterion_steps, pictures
from npi_exact.symbolic.derivations.counting import BOUNDS, probability
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.derivations.drawing import Box, Colour, Figure, Label, Line, Mark, Picture
from npi_exact.symbolic.derivations.notation import (
    Minus,
    Named,
    Plus,
    Ratio,
    Times,
    Told,
    say,
    together,
)
from npi_exact.symbolic.derivations.steps import Section, Step
from npi_exact.symbolic.formulas import Expr

_SIDE, _LEFT, _TOP = 40.0, 5.0, 1.0
_MOST_COLUMNS, _MOST_RULED = 300, 20


def _cells_figure(
    lower: Sequence[int], upper: Sequence[int], rows: int, told: Told
) -> Figure | None:
    """A column for each interval of X, with so many of the `rows` surely and possibly in order."""
    if len(lower) > _MOST_COLUMNS:
        return None
    right, bottom = _LEFT + _SIDE, _TOP + _SIDE
    frame: list[Mark] = [
        Label(_LEFT + _SIDE / 2, bottom + 4, "X", ""),
        Label(2, _TOP + _SIDE / 2, "Y", ""),
    ]
    frame += [Line((_LEFT + at, _TOP), (_LEFT + at, bottom), "faint") for at in _rules(len(lower))]
    frame += [Line((_LEFT, _TOP + at), (right, _TOP + at), "faint") for at in _rules(rows)]
    shades = (*_columns(upper, rows, "unsure"), *_columns(lower, rows, "sure"))
    caption = told.once(
        "Columns are the intervals of $X$ and rows those of $Y$, each with its highest at the lower"
        " left. Blue cells are surely in order, and yellow ones may be. The blue area lies under"
        " the lower ROC curve, and both together under the upper."
    )
    return Figure((Picture(right + 1, bottom + 5, (*shades, *frame)),), caption, ())


def _rules(cells: int) -> list[float]:
    steps = cells if cells <= _MOST_RULED else 1
    return [_SIDE * step / steps for step in range(steps + 1)]


def _columns(heights: Sequence[int], rows: int, colour: Colour) -> Iterator[Box]:
    left = _LEFT
    for height, run in groupby(heights):
        right = left + _SIDE * len(list(run)) / len(heights)
        yield Box(left, _TOP + _SIDE * (1 - height / rows), right, _TOP + _SIDE, colour)
        left = right


def _ends(sample: Sample) -> Keys:
    """x_0 = -inf, x_1, ..., x_n, x_(n+1) = inf."""
    return np.array(list(map(sample.key_at, range(sample.n + 2))), dtype=sample.keys.dtype)


def _bound(row: AucBounds, bound: Bound, reason: str, terms: list[Expr], **more: Any) -> Step:
    event, value = " < ".join("XYZ"[: len(row.n)]), getattr(row, bound)
    chain = (
        probability(bound, event, value),
        Ratio(Plus(*terms), math.prod(n + 1 for n in row.n)),
        value,
    )
    question = say(f"Find the {bound} probability of ${event}$.")
    return Step(reason or f"The {bound} probability.", chain, question=question, **more)


def _area_steps(row: AucBounds, fpr: Fraction | None, told: Told) -> Iterator[Step]:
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
    figure = _cells_figure(heights["lower"], heights["upper"], y.n + 1, told)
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


def volume(row: AucBounds, told: Told) -> Iterator[Step]:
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


def youden(row: AucBounds, told: Told) -> Iterator[Step]:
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


_LARGEST_GROUP = 20_000


def derive(study: Study, **options: Any) -> Derivation:
    largest = max(max(test.n) for test in study.tests.values())
    limits.check_limit(
        largest, _LARGEST_GROUP, "a derivation of roc takes groups of at most {} people"
    )
    result, told = roc(study, **options), Told()
    sections = []
    for row in result.results:
        steps = _area_steps(row, result.fpr, told) if result.measure == "AUC" else volume(row, told)
        sections.append(Section(row.test, (_cells(study, row, told), *steps, *youden(row, told))))
    rows = {row.test: row for row in result.results}
    for pair in result.comparisons:
        groups = len(study.groups)
        verdict = [
            *criterion_steps.verdict(
                {t: rows[t].bounds for t in pair.tests}, groups, result.measure
            )
        ]
        if partial := {t: area.bounds for t in pair.tests if (area := rows[t].partial)}:
            verdict += criterion_steps.verdict(partial, groups, "partial AUC")
        sections.append(Section(" against ".join(pair.tests), tuple(verdict)))
    meaning = f"The {result.measure} is the probability that the groups' next results are in order."
    if result.comparisons:
        meaning += " Tests are compared by the inequalities that the paper has for its criterion."
    return Derivation.of(
        result, f"Bounds on the {result.measure}", [*study_sentences(study), meaning], sections
    )


def _cells(study: Study, row: AucBounds, told: Told) -> Step:
    falls = (
        f"{row.test} is decreasing, so read smaller as larger here."
        if row.marker.decreasing
        else ""
    )
    facts = together(pictures.introduced(study.groups, told), falls)
    why = told.once(
        "A group's $n$ results cut the line into $n + 1$ intervals, and Hill's assumption $A(n)$"
        " gives its next result the same probability in each. A cell is one interval from each"
        " group. The groups are independent, so all cells are equally likely."
    )
    cells = math.prod(n + 1 for n in row.n)
    chain = Named.of("N", cells), Times(*(Plus(n, 1) for n in row.n)), cells
    question = together(facts, "In how many ways can each group's next result take an interval?")
    reason = together(facts, why, say("There are $N$ cells."))
    return Step(reason, chain, question=question, figure=pictures.plain_figure(row.marker, told))
