"""Lower and upper ROC curves, the envelopes of ROC surfaces, and the bounds as intervals."""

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
from npi_exact.analyses.roc.curves import envelopes
from npi_exact.analyses.roc.mathematics import Roc
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.data.study import Counts
from npi_exact.report import figures, text
from npi_exact.report.fields import to_decimals

_MOST_CELLS = 400


def draw(result: Roc, given: Any) -> Any:
    if result.measure == "VUS":
        return _envelopes(
            result,
            figures.make_axes(
                2 * len(result.results),
                given,
                size=(5.4, 4),
                columns=max(2, min(len(result.results), 4)),
            ),
        )
    return _curves(result, *figures.make_axes(1, given, size=(5, 5.2 + 0.2 * len(result.results))))


def _curves(result: Roc, ax: Axes) -> Any:
    """Each test is a band from its lower curve to its upper."""
    entries: list[tuple[Artist, str]] = []
    looks = figures.marker_styles(result.study.tests)
    for accuracy in result.results:
        colour, _, dashes = looks[accuracy.test]
        assert accuracy.curves
        lower, upper = accuracy.curves.lower, accuracy.curves.upper
        for curve in (lower, upper):
            ax.plot(curve.fpr, curve.tpr, color=colour, linestyle=dashes, linewidth=1.1)
        # Past so many corners the band is thinner than its lines, and slow to fill.
        if len(lower.fpr) + len(upper.fpr) < 10**4:
            outline = np.append(lower.fpr, upper.fpr[::-1]), np.append(lower.tpr, upper.tpr[::-1])
            ax.fill(*outline, facecolor=(colour, 0.25), linewidth=0)
        name = f"{accuracy.test}: AUC {_span(accuracy.bounds)}"
        if accuracy.partial and accuracy.test not in result.study._fitted_combinations:
            name += f", partial {_span(accuracy.partial.bounds)}"
        if accuracy.predicted:
            name += f", predicted {to_decimals(accuracy.predicted.empirical)}"
        entries.append((Patch(facecolor=(colour, 0.25), edgecolor=colour, linestyle=dashes), name))
    ax.plot([0, 1], [0, 1], zorder=0, **REFERENCE)
    if result.fpr:
        stop = ax.axvline(float(result.fpr), **REFERENCE)
        entries.append((stop, f"end of the partial AUC: {number_text(result.fpr)}"))
    figures.label(
        ax, "Lower and upper ROC curves", "false positive fraction", "true positive fraction"
    )
    figures.legend(ax, entries, columns=1)
    return figures.finish_figure([ax])


def _span(bounds: Bounds) -> str:
    return f"{for_people(bounds.lower)} to {for_people(bounds.upper)}"


def _envelopes(result: Roc, axes: list[Axes]) -> Any:
    """Each surface from above: all the lower envelopes, and then all the upper."""
    first, middle, last = result.study.groups
    for place, accuracy in enumerate(result.results):
        assert accuracy.volumes
        n_x, n_y, n_z = accuracy.n
        x, y, z = result.study.marker(accuracy.test).samples
        lower, upper = envelopes(x, y, z, _intervals(n_x), _intervals(n_z))
        for ax, name, heights, volume in (
            (axes[place], "lower", lower, accuracy.volumes.outer_lower),
            (axes[place + len(result.results)], "upper", upper, accuracy.volumes.outer_upper),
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
            title = f"{accuracy.test}: {name} envelope, volume {for_people(volume)}"
            figures.label(ax, title, _correct(first), _correct(last))
            scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)))
            scale.set_label(text.printable(_correct(middle)), parse_math=False)
    return figures.finish_figure(axes)


def _correct(group: str) -> str:
    return f"proportion correctly classified: {group}"


def _intervals(n: int) -> Counts:
    """A group's n + 1 intervals or, if they are too many to see, evenly spread ones."""
    cells = min(n + 1, _MOST_CELLS)
    return (2 * np.arange(cells, dtype=np.int64) + 1) * (n + 1) // (2 * cells) + 1


def draw_bounds(result: Roc, given: Any) -> Any:
    looks, is_area = figures.marker_styles(result.study.tests), result.measure == "AUC"
    ranked = [result._measured_by_test[test][0] for test in result.rankings[0].order]
    rows = [
        IntervalRow(r.test, looks[r.test], r.bounds, None, r.empirical, r.interval, r.predicted)
        for r in ranked[:MOST_ROWS]
    ]
    (ax,) = intervals([rows], given, [(Line2D([], [], **REFERENCE), "chance")])
    reference(ax, 1 / 2 if is_area else 1 / 6)
    title = "Area under the ROC curve" if is_area else "Volume under the ROC surface"
    facts = f"the leading {len(rows)} of {len(ranked):,} tests" if len(rows) < len(ranked) else ""
    figures.label(ax, title, result.measure, "", facts)
    return figures.finish_figure([ax])
