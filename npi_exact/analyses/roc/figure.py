"""Lower and upper ROC curves, the envelopes of ROC surfaces, and the bounds as intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from npi_exact.analyses.reporting.interval_figures import (
    MOST_ROWS,
    REFERENCE,
    IntervalRow,
    intervals,
    reference,
)
from npi_exact.analyses.roc import report
from npi_exact.analyses.roc.areas import AucBounds
from npi_exact.analyses.roc.curves import envelopes
from npi_exact.analyses.roc.mathematics import Roc
from npi_exact.core.decimals import for_people, number_text
from npi_exact.data.study import Counts
from npi_exact.report import figures, text
from npi_exact.report.fields import Style, to_decimals

_MOST_CELLS, _MOST_CURVES = 400, 12


def draw(result: Roc, given: Any) -> Any:
    """Draw two groups' ROC curves in one panel, or the envelopes of three groups' surfaces."""
    if result.measure == "VUS":
        tests = len(result.results)
        axes = figures.make_axes(2 * tests, given, size=(5.4, 4), columns=max(2, min(tests, 4)))
        return _envelopes(result, axes)
    order = [*result.study.combinations, *result.rankings[0].order]
    rows = [result._measured_by_test[test][0] for test in list(dict.fromkeys(order))[:_MOST_CURVES]]
    (ax,) = figures.make_axes(1, given, size=(5, 5.4 + 0.2 * len(rows)))
    return _curves(result, rows, ax)


def _curves(result: Roc, rows: Sequence[AucBounds], ax: Axes) -> Any:
    """Each test is its empirical curve, inside a band from its lower curve to its upper."""
    entries: list[tuple[Artist, str]] = []
    looks = figures.marker_styles(result.study.tests)
    for row in rows:
        colour, _, dashes = looks[row.test]
        assert row.curves
        lower, empirical, upper = row.curves.lower, row.curves.empirical, row.curves.upper
        # Past so many corners the band is thinner than the line, and slow to fill.
        if len(lower.fpr) + len(upper.fpr) < 10**4:
            outline = np.append(lower.fpr, upper.fpr[::-1]), np.append(lower.tpr, upper.tpr[::-1])
            ax.fill(*outline, facecolor=(colour, 0.22), linewidth=0)
        (line,) = ax.plot(empirical.fpr, empirical.tpr, color=colour, linestyle=dashes, lw=1.3)
        entries.append((line, _legend_text(result, row)))
    entries.append((Patch(facecolor="0.85"), "from the NPI lower curve to the upper"))
    ax.plot([0, 1], [0, 1], zorder=0, **REFERENCE)
    if result.fpr:
        stop = ax.axvline(float(result.fpr), **REFERENCE)
        entries.append((stop, f"end of the partial AUC: {number_text(result.fpr)}"))
    count = len(result.results)
    facts = f"the leading {len(rows)} of {count:,} tests" if len(rows) < count else ""
    figures.label(ax, "ROC curves", "1 - specificity", "sensitivity", facts)
    figures.legend(ax, entries, columns=1)
    return figures.finish_figure([ax])


def _legend_text(result: Roc, row: AucBounds) -> str:
    if row.held_out:
        area = f"{report.with_ci(row.held_out, Style(), is_corrected=True)}, corrected for optimism"
    else:
        area = report.with_ci(row, Style())
        area += ", optimistic" if row.test in result.study._fitted_combinations else ""
    if row.partial and row.test not in result.study._fitted_combinations:
        area += f", partial {for_people(row.partial.empirical)}"
    if row.predicted:
        is_corrected = row.test in report.fitted_before(result)
        predicted = (to_decimals if is_corrected else for_people)(row.predicted.empirical)
        area += f", predicted {predicted}"
    return f"{row.test}: AUC {area}"


def _envelopes(result: Roc, axes: list[Axes]) -> Any:
    """Each surface from above: all the lower envelopes, and then all the upper."""
    first, middle, last = result.study.groups
    for place, row in enumerate(result.results):
        assert row.volumes
        n_x, n_y, n_z = row.n
        x, y, z = result.study.marker(row.test).samples
        lower, upper = envelopes(x, y, z, _intervals(n_x), _intervals(n_z))
        for ax, name, heights, volume in (
            (axes[place], "lower", lower, row.volumes.outer_lower),
            (axes[place + len(result.results)], "upper", upper, row.volumes.outer_upper),
        ):
            image = ax.imshow(
                heights / (n_y + 1),
                cmap="cividis",
                vmin=0,
                vmax=1,
                origin="lower",
                extent=(0, 1, 0, 1),
                interpolation="nearest",
            )
            title = f"{row.test}: {name} envelope, volume {for_people(volume)}"
            figures.label(ax, title, _correct(first), _correct(last))
            scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)))
            scale.set_label(text.printable(_correct(middle)), parse_math=False)
    return figures.finish_figure(axes)


def _correct(group: str) -> str:
    return f"proportion correctly classified: {group}"


def _intervals(n: int) -> Counts:
    """A group's n + 1 intervals or, if they are too many to see, evenly spread ones."""
    cells = min(n + 1, _MOST_CELLS)
    # The interval under the middle of each cell, counted from 1.
    return (2 * np.arange(cells, dtype=np.int64) + 1) * (n + 1) // (2 * cells) + 1


def draw_bounds(result: Roc, given: Any) -> Any:
    """Draw each test's bounds on its AUC or VUS as an interval, with a line at chance."""
    looks, is_area = figures.marker_styles(result.study.tests), result.measure == "AUC"
    ranked = [result._measured_by_test[test][0] for test in result.rankings[0].order]
    rows = [
        IntervalRow(
            row.test, looks[row.test], row.bounds, None, row.empirical, row.interval, row.predicted
        )
        for row in ranked[:MOST_ROWS]
    ]
    (ax,) = intervals([rows], given, [(Line2D([], [], **REFERENCE), "chance")])
    reference(ax, 1 / 2 if is_area else 1 / 6)
    title = "Area under the ROC curve" if is_area else "Volume under the ROC surface"
    facts = f"the leading {len(rows)} of {len(ranked):,} tests" if len(rows) < len(ranked) else ""
    figures.label(ax, title, result.measure, "", facts)
    return figures.finish_figure([ax])
