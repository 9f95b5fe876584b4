"""The bounds on a significant result: bands over m or, at a single m, intervals."""

from collections import defaultdict
from typing import Any

from npi_exact.analyses.replicate import report
from npi_exact.analyses.replicate.mathematics import Replications
from npi_exact.analyses.reporting import interval_figures
from npi_exact.analyses.reporting.interval_figures import MOST_BANDS, MOST_ROWS, Band, IntervalRow
from npi_exact.report import fields, figures


def draw(result: Replications, given: Any) -> Any:
    by_name: dict[str, list[Any]] = defaultdict(list)
    for row in result.results:
        by_name[row.test if row.group is None else f"{row.test}, {row.group}"].append(row)
    is_sweep, looks = len(by_name) < len(result.results), figures.marker_styles(by_name)
    shown = dict(list(by_name.items())[: MOST_BANDS if is_sweep else MOST_ROWS])
    facts = [f"To show {report.question(result)}"]
    if len(shown) < len(by_name):
        facts.append(f"the first {len(shown)} of {len(by_name):,}")
    if is_sweep:
        bands = [
            Band(
                name,
                looks[name],
                [report.tested_sizes(result, r)[0] for r in own],
                interval_figures.ends(r.held_out or r.bounds for r in own),
            )
            for name, own in shown.items()
        ]
        (ax,) = interval_figures.bands([bands], given)
        is_held_out = any(row.held_out for row in result.results)
        names = (
            "m",
            "probability (held-out bounds)" if is_held_out else interval_figures.PROBABILITY,
        )
    else:
        rows = [
            IntervalRow(
                f"{name}: m = {fields.sizes_text(report.tested_sizes(result, r))}"
                if r.m
                else f"{name}: no size",
                looks[name],
                r.bounds,
                r.held_out,
            )
            for name, (r,) in shown.items()
        ]
        (ax,) = interval_figures.intervals([rows], given)
        if result.power:
            interval_figures.reference(ax, float(result.power))
            facts.append("dotted: the power")
        names = interval_figures.PROBABILITY, ""
    figures.label(ax, "Probability that a new study is significant", *names, "; ".join(facts))
    return figures.finish_figure([ax])
