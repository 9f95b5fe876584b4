"""For each pair of tests, the bounds on either one's total being the greater."""

from typing import Any

import numpy as np

from npi_exact import limits
from npi_exact.analyses.reporting import interval_figures, phrases
from npi_exact.analyses.reporting.interval_figures import PROBABILITY, Band, IntervalRow, ends
from npi_exact.analyses.totals.mathematics import HeldOutLead, Lead, Totals
from npi_exact.core.bounds import Bounds
from npi_exact.report import figures
from npi_exact.report.fields import sizes_text

_TITLE = "Which test classifies more people correctly"


def draw(result: Totals, given: Any) -> Any:
    """Draw both directions of each pair's lead: as bands over a sweep, or else as intervals."""
    listed = result._listed(limits.TESTS_IN_PAIRS)
    pairs, looks = phrases.by_pair(listed), figures.marker_styles(result.study.tests)
    limits.check_limit(
        len(pairs), limits.PANELS, "a figure has at most {} pairs", "take fewer tests"
    )
    facts = f"weighted {phrases.per_group(result.weights, result.study.groups)}; "
    facts += "paired" if result.paired else "independent"
    if len(result.plan.m) > 1:
        sweep = [m[0] for m in result.plan.m]
        panels = [
            [_band(leads, i, looks[test], sweep) for i, test in enumerate(pair)]
            for pair, leads in pairs.items()
        ]
        axes, names = interval_figures.bands(panels, given), ("m", PROBABILITY)
    else:
        rows = [
            [_row(lead, i, looks[test]) for i, test in enumerate(lead.tests)] for lead in listed
        ]
        together = [[row for pair in rows for row in pair]]
        axes = interval_figures.intervals(rows if np.size(given) > 1 else together, given)
        names, facts = ("probability", ""), f"m = {sizes_text(result.plan.m[0])}; {facts}"
    for ax in axes:
        figures.label(ax, _TITLE, *names, facts)
    return figures.finish_figure(axes)


def _row(lead: Lead, side: int, look: figures.MarkerStyle) -> IntervalRow:
    held_out, predicted = (_ahead(x, side) if x else None for x in (lead.held_out, lead.predicted))
    return IntervalRow(
        _name(lead.tests, side, 36), look, _ahead(lead, side), held_out, predicted=predicted
    )


def _band(leads: list[Lead], side: int, look: figures.MarkerStyle, sweep: list[int]) -> Band:
    """The band of a pair's first test (`side` 0) or second (1) having the greater total."""
    predicted = [_ahead(lead.predicted, side) for lead in leads if lead.predicted]
    return Band(
        _name(leads[0].tests, side),
        look,
        sweep,
        ends(_ahead(lead, side) for lead in leads),
        ends(predicted) if len(predicted) == len(leads) else None,
    )


def _name(pair: tuple[str, ...], side: int, letters: int = 12) -> str:
    return " more than ".join(figures.shortened(pair[i], letters) for i in (side, 1 - side))


def _ahead(lead: Lead | HeldOutLead, side: int) -> Bounds:
    """The bounds on a pair's first test (`side` 0) or second (1) having the greater total.

    The second has more just when the first has not at least as many.
    """
    return Bounds(1 - lead.at_least.upper, 1 - lead.at_least.lower) if side else lead.greater
