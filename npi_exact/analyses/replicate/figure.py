"""The bounds on a significant result: bands over m or, at one given m, intervals."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses.replicate import report
from npi_exact.analyses.replicate.mathematics import Replication, Replications
from npi_exact.analyses.reporting import interval_figures
from npi_exact.analyses.reporting.interval_figures import MOST_BANDS, MOST_ROWS, Band, IntervalRow
from npi_exact.core.decimals import number_text
from npi_exact.report import fields, figures
from npi_exact.report.figures import MarkerStyle


def draw(result: Replications, given: Any) -> Any:
    """Draw a band for each test over m, or an interval for each if there is only one m."""
    by_name: dict[str, list[Replication]] = defaultdict(list)
    for row in result.results:
        by_name[row.test if row.group is None else f"{row.test}, {row.group}"].append(row)
    is_over_m = bool(result.power) or len(by_name) < len(result.results)
    shown = dict(list(by_name.items())[: MOST_BANDS if is_over_m else MOST_ROWS])
    looks, facts = figures.marker_styles(by_name), [f"To show {report.question(result)}"]
    if result.results[0].simulated:
        facts.append("simulated from a sample of the orderings")
    if len(shown) < len(by_name):
        facts.append(f"the first {len(shown)} of {len(by_name):,}")
    if not is_over_m:
        rows = [
            IntervalRow(
                f"{name}: m = {fields.sizes_text(report.tested_sizes(result, row))}",
                looks[name],
                row.bounds,
                row.held_out,
            )
            for name, (row,) in shown.items()
        ]
        (ax,) = interval_figures.intervals([rows], given)
        names = interval_figures.PROBABILITY, ""
    else:
        curves = {
            name: result._around_size(rows[0]) if result.power else rows
            for name, rows in shown.items()
        }
        bands = [_band(result, name, looks[name], rows) for name, rows in curves.items()]
        (ax,) = interval_figures.bands([bands], given)
        is_corrected = any(rows[0].held_out for rows in curves.values())
        kind = "NPI bounds, corrected for optimism" if is_corrected else "NPI bounds"
        names = "m, the people per group", f"probability ({kind})"
        if result.power:
            _mark_sizes(ax, result.power, [rows[0] for rows in shown.values()], bands)
    figures.label(ax, "Probability that a new study is significant", *names, "; ".join(facts))
    return figures.finish_figure([ax])


def _band(result: Replications, name: str, look: MarkerStyle, rows: Sequence[Replication]) -> Band:
    """A test's band over m, corrected for optimism if it can be."""
    sizes = [report.tested_sizes(result, row)[0] for row in rows]
    bounds = (expected for row in rows if (expected := row.held_out or row.bounds))
    return Band(name, look, sizes, interval_figures.ends(bounds))


def _mark_sizes(
    ax: Axes, power: Fraction, rows: Sequence[Replication], bands: Sequence[Band]
) -> None:
    """The power as a dotted line, and on it each test's size."""
    line = ax.axhline(float(power), **interval_figures.REFERENCE)
    ax.set_ylim(-0.02, 1.02)
    entries: figures.Entries = [(line, f"the power, {number_text(power)}")]
    places = interval_figures.places_of(m for band in bands for m in band.m)
    for row, band in zip(rows, bands, strict=True):
        if row.m:
            size = report.size_for_power(row, fields.Style())
            x = np.interp(size, list(places), list(places.values()))
            ax.vlines(x, 0, float(power), color=band.look.colour, linewidth=1)
            (mark,) = ax.plot(x, float(power), band.look.shape, color=band.look.colour, mec="black")
            entries.append((mark, f"{band.name}: m = {'about ' * bool(row.held_out)}{size:,}"))
    figures.legend(ax, entries, figures.columns_for(ax, entries))
