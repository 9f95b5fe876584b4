"""The bounds on the AUC or the VUS, worked through step by step."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from sympy import Expr

from npi_exact import limits
from npi_exact.analyses.pipeline.rows import values_text
from npi_exact.analyses.reporting import methods
from npi_exact.analyses.roc.areas import AucBounds
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.core import criterion, equations
from npi_exact.core.decimals import number_text
from npi_exact.core.equations import Bound
from npi_exact.data.study import Keys, Marker, Sample, Study
from npi_exact.symbolic.derivations import counting, criterion_steps, derivation, pictures
from npi_exact.symbolic.derivations.drawing import (
    Colour,
    Figure,
    Label,
    LineSegment,
    Picture,
    Rectangle,
)
from npi_exact.symbolic.derivations.notation import Minus, Plus, Ratio, Times
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, equate

_LARGEST_GROUP = 20_000
_SIDE, _LEFT, _TOP = 40.0, 5.0, 1.0
_MOST_COLUMNS, _MOST_RULED = 300, 20


def _cells_figure(
    lower: Sequence[int], upper: Sequence[int], rows: int, seen: Explanations
) -> Figure | None:
    """The grid of cells, with a column for each interval of X and a row for each of Y.

    In each column, `lower` of the `rows` are surely in order, and `upper` may be.
    """
    if len(lower) > _MOST_COLUMNS:
        return None
    right, bottom = _LEFT + _SIDE, _TOP + _SIDE
    labels = Label(_LEFT + _SIDE / 2, bottom + 4, "X", ""), Label(2, _TOP + _SIDE / 2, "Y", "")
    grid = [LineSegment((x, _TOP), (x, bottom), "faint") for x in _grid_lines(_LEFT, len(lower))]
    grid += [LineSegment((_LEFT, y), (right, y), "faint") for y in _grid_lines(_TOP, rows)]
    shades = (*_columns(upper, rows, "unsure"), *_columns(lower, rows, "sure"))
    caption = seen.once(
        "Columns are the intervals of $X$ and rows those of $Y$, each with its highest at the lower"
        " left. Blue cells are surely in order, and yellow ones may be. The blue area lies under"
        " the lower ROC curve, and both together under the upper."
    )
    return Figure((Picture(right + 1, bottom + 5, (*shades, *labels, *grid)),), caption, ())


def _grid_lines(start: float, cells: int) -> list[float]:
    steps = cells if cells <= _MOST_RULED else 1
    return [start + _SIDE * step / steps for step in range(steps + 1)]


def _columns(heights: Sequence[int], rows: int, colour: Colour) -> Iterator[Rectangle]:
    """Bars of these heights, with equal neighbours joined into one rectangle."""
    left = _LEFT
    for height, run in groupby(heights):
        right = left + _SIDE * len(list(run)) / len(heights)
        yield Rectangle(left, _TOP + _SIDE * (1 - height / rows), right, _TOP + _SIDE, colour)
        left = right


def _ends(sample: Sample) -> Keys:
    """The ends of a group's intervals: x_0 = -inf, x_1, ..., x_n, x_(n+1) = inf."""
    return np.array(list(map(sample.key_at, range(sample.n + 2))), dtype=sample.keys.dtype)


def _cell_count(row: AucBounds) -> int:
    return math.prod(n + 1 for n in row.n)


def _bound(row: AucBounds, bound: Bound, reason: str, terms: list[Expr], **more: Any) -> Step:
    """The step that adds up `terms`, the cells in order, and divides by all the cells."""
    event, value = " < ".join("XYZ"[: len(row.n)]), getattr(row, bound)
    chain = equate(f"{bound} P({event})", Ratio(Plus(*terms), _cell_count(row)), value)
    question = prose(f"Find the {bound} probability of ${event}$.")
    again = f"Count the cells that {'are surely' if bound == 'lower' else 'may be'} in order."
    return Step(reason or again, chain, question=question, **more)


def _area(
    marker: Marker, row: AucBounds, fpr: Fraction | None, seen: Explanations
) -> Iterator[Step]:
    """The steps to the lower, upper and empirical AUC, and to any partial AUC."""
    x, y = marker.samples
    from_top = _ends(x)[::-1]
    heights = {
        "lower": (y.n - y.up_to(from_top[:-1])).tolist(),
        "upper": (y.n + 1 - y.below(from_top[1:])).tolist(),
    }
    why = seen.once(
        "The lower probability counts the cells that are surely in order. For each interval of $X$,"
        " from the highest down, count the intervals of $Y$ wholly above it. Ties count against."
    )
    yield _bound(row, "lower", why, heights["lower"])
    why = seen.once(
        "The upper probability counts the cells that may be in order: the intervals of $Y$ that"
        " reach above the start of that of $X$, or tie with it."
    )
    figure = _cells_figure(heights["lower"], heights["upper"], y.n + 1, seen)
    yield _bound(row, "upper", why, heights["upper"], figure=figure)

    # The lower count is of the pairs in order. The upper adds the tied pairs, and the n_x + n_y + 1
    # cells at the two open ends.
    in_order = sum(heights["lower"])
    tied = sum(heights["upper"]) - in_order - x.n - y.n - 1
    formula = Ratio(Plus(in_order, Ratio(tied, 2)), Times(x.n, y.n))
    why = seen.once("The empirical AUC counts the observed pairs in order, and half of those tied.")
    chain = equate("AUC", formula, row.empirical)
    yield Step(
        why or "Count the observed pairs in order.", chain, question="Find the empirical AUC."
    )
    if fpr and row.partial:
        whole, part = divmod(fpr * (x.n + 1), 1)
        limit = f"the false-positive rate {number_text(fpr)}"
        reasons = (
            f"The partial AUC stops at {limit}, after {number_text(whole + part)} of the {x.n + 1}"
            " terms.",
            "The upper sum stops at the same place.",
        )
        for bound, reason in zip(counting.BOUNDS, reasons, strict=True):
            terms = heights[bound][:whole] + ([Times(part, heights[bound][whole])] if part else [])
            ratio = Ratio(Plus(*terms), _cell_count(row))
            chain = equate(f"{bound} pAUC", ratio, getattr(row.partial, bound))
            yield Step(reason, chain, question=f"Find the {bound} partial AUC, up to {limit}.")


def _volume(marker: Marker, row: AucBounds, seen: Explanations) -> Iterator[Step]:
    """The steps to the lower and the upper VUS, with a term for each interval of Y."""
    x, y, z = marker.samples
    points = np.unique(np.concatenate([x.keys, _ends(y), z.keys]))
    intervals = [slice(start, stop + 1) for start, stop in pairwise(points.searchsorted(_ends(y)))]

    def terms(before: Any, after: Any, choose: Any) -> list[Expr]:
        """For each interval of Y, the product at the point that `choose` picks in it."""
        chosen = (part.start + choose(before[part] * after[part]) for part in intervals)
        return [Times(int(before[point]), int(after[point])) for point in chosen]

    why = seen.once(
        "For a point of $Y$, multiply the intervals of $X$ wholly below it by those of $Z$ wholly"
        " above it. $A(n)$ does not say where in its interval $Y$ falls, so the lower probability"
        " takes the worst point of each, from the lowest interval up. Ties count against."
    )
    yield _bound(row, "lower", why, terms(x.below(points), z.n - z.up_to(points), np.argmin))
    why = seen.once(
        "The upper probability takes the best point of each, and the intervals of $X$ and $Z$ that"
        " may lie below and above it."
    )
    best = terms(x.up_to(points) + 1, z.n + 1 - z.below(points), np.argmax)
    yield _bound(row, "upper", why, best)


def _youden(row: AucBounds, seen: Explanations) -> Iterator[Step]:
    """The steps to the lower and the upper Youden index.

    For one future individual, a group's probability is k / (n + 1).
    """
    for bound in counting.BOUNDS:
        peak = getattr(row.youden, bound)
        k = getattr(equations.intervals(criterion.Rule.of(len(row.n)), peak.correct), bound)
        total = Plus(*(Ratio(max(k, 0), n + 1) for k, n in zip(k, row.n, strict=True)))
        why = seen.once(
            "Youden's index $J$ adds each group's proportion of intervals that are surely right, or"
            " for the upper possibly right; of two groups, less 1. It is optimistic, as it takes"
            " the best thresholds for these data."
        )
        cut = f"Cut at {values_text(peak.thresholds)}."
        chain = equate(f"{bound} J", Minus(total, 1) if len(k) == 2 else total, peak.index)
        yield Step(
            paragraph(why, cut, f"Add the groups' {bound} probabilities."),
            chain,
            question=f"{cut} Find the {bound} Youden index.",
        )


def derive(study: Study, **options: Any) -> derivation.Derivation:
    """Derive each test's bounds on its AUC or VUS, and then the verdict on each pair."""
    largest = max(max(test.n) for test in study.tests.values())
    rule = "a derivation of roc takes groups of at most {} people"
    limits.check_limit(largest, _LARGEST_GROUP, rule)
    result, seen = roc(study, **options), Explanations()
    sections = []
    for row in result.results:
        marker, is_area = study.marker(row.test), result.measure == "AUC"
        steps = _area(marker, row, result.fpr, seen) if is_area else _volume(marker, row, seen)
        sections.append(Section(row.test, (_cells(study, row, seen), *steps, *_youden(row, seen))))
    rows = {row.test: row for row in result.results}
    for pair in result.comparisons:
        groups, bounds = len(study.groups), {test: rows[test].bounds for test in pair.tests}
        verdict = list(criterion_steps.verdict(bounds, groups, result.measure))
        if partial := {t: area.bounds for t in pair.tests if (area := rows[t].partial)}:
            verdict += criterion_steps.verdict(partial, groups, "partial AUC")
        sections.append(Section(" against ".join(pair.tests), tuple(verdict)))
    meaning = f"The {result.measure} is the probability that the groups' next results are in order."
    if result.comparisons:
        meaning += " Tests are compared by their NPI bounds on it."
    opening = *methods.study_sentences(study), methods.rule_sentence(result.plan), meaning
    return derivation.derivation_of(result, f"Bounds on the {result.measure}", opening, sections)


def _cells(study: Study, row: AucBounds, seen: Explanations) -> Step:
    """The step that counts the cells: the ways to take one interval from each group."""
    facts = pictures.introduce_letters(study.groups, seen)
    marker = study.marker(row.test)
    if marker.decreasing:
        facts = paragraph(facts, f"{row.test} is decreasing, so read smaller as larger here.")
    why = seen.once(
        "A group's $n$ results cut the line into $n + 1$ intervals, and Hill's assumption $A(n)$"
        " gives its next result the same probability in each. A cell is one interval from each"
        " group. The groups are independent, so all cells are equally likely."
    )
    chain = equate("N", Times(*(Plus(n, 1) for n in row.n)), _cell_count(row))
    question = paragraph(facts, "In how many ways can one interval be taken from each group?")
    reason = paragraph(
        facts, why, prose("Multiply the numbers of intervals, to count the $N$ cells.")
    )
    return Step(reason, chain, question=question, figure=pictures.plain_figure(marker, seen))
