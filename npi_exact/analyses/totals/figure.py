"""Each pair's leads over m or, for one m, all pairs side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from npi_exact import limits
from npi_exact.analyses import phrases
from npi_exact.analyses.interval_figures import PROBABILITY, bars, m_axis
from npi_exact.report import figures
from npi_exact.report.fields import sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.totals.mathematics import Totals

# Colours stand for tests, so events get none.
_EVENT_COLOURS = ("black", "0.5")


def draw(result: Totals, given: Any) -> Any:
    pairs = phrases.by_pair(result.comparisons)
    facts = f"weighted {phrases.per_group(result.weights, result.study.groups)}; "
    facts += "paired" if result.paired else "independent"
    if len(result.plan.m) == 1 < len(pairs) and np.size(given) == 1:
        return _one_m(result, given, facts)
    axes = figures.make_axes(len(pairs), given)
    for ax, ((a, b), leads) in zip(axes, pairs.items(), strict=True):
        series = {
            f"{a} more than {b}": [lead.greater for lead in leads],
            f"{a} at least {b}": [lead.at_least for lead in leads],
        }
        figures.legend(ax, bars(ax, m_axis(ax, result.plan.m), series, _EVENT_COLOURS), columns=2)
        figures.label(ax, f"Totals of {a} and {b}", "m", PROBABILITY, facts)
    figures.share_scale(axes)
    return figures.finish_figure(axes)


def _one_m(result: Totals, given: Any, facts: str) -> Any:
    leads = result.comparisons
    limits.check_limit(
        len(leads), limits.PANELS, "a figure has at most {} pairs", "take fewer tests"
    )
    (ax,) = figures.make_axes(1, given, size=(max(4.8, 0.2 * len(leads)), 4.2))
    drop = figures.name_ticks(
        ax, [", ".join(figures.shortened(test, 14) for test in lead.tests) for lead in leads]
    )
    series = {
        "the first more than the second": [lead.greater for lead in leads],
        "the first at least the second": [lead.at_least for lead in leads],
    }
    figures.legend(ax, bars(ax, list(range(len(leads))), series, _EVENT_COLOURS), 1, drop + 8)
    figures.label(ax, f"Totals of two tests, m = {sizes_text(leads[0].m)}", "", PROBABILITY, facts)
    return figures.finish_figure([ax])
