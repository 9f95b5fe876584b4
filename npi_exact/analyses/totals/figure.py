"""Each pair's leads over m."""

from typing import Any

from npi_exact.analyses.totals.mathematics import Totals
from npi_exact.assessment import phrases
from npi_exact.assessment.sweep_figures import bars, m_axis
from npi_exact.output.panels import label, legend, panels, returned


def draw(result: Totals, given: Any) -> Any:
    pairs = phrases.by_pair(result.comparisons)
    axes = panels(len(pairs), given)
    for ax, ((a, b), leads) in zip(axes, pairs.items(), strict=True):
        series = {
            f"{a} more than {b}": [lead.greater for lead in leads],
            f"{a} at least {b}": [lead.at_least for lead in leads],
        }
        legend(ax, bars(ax, m_axis(ax, result.plan.m), series), columns=2)
        label(ax, f"Totals of {a} and {b}", "m", "lower to upper probability")
    return returned(axes)
