"""Lower and upper ROC curves, the envelopes of ROC surfaces, and bars of the bounds."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.typing import LineStyleType

from npi_exact.analyses.roc.curves import envelopes
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.data.study import Counts
from npi_exact.report import figures, text

if TYPE_CHECKING:
    from npi_exact.analyses.roc.mathematics import Roc

# Seven colours and four dashes tell 28 tests apart.
_DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.", (0, (1, 1)))
_MOST_CELLS = 400


def draw(result: Roc, given: Any) -> Any:
    if result.measure == "VUS":
        return _envelopes(
            result, figures.make_axes(2 * len(result.results), given, size=(4.4, 3.7))
        )
    return _curves(result, *figures.make_axes(1, given, size=(5, 5.2 + 0.2 * len(result.results))))


def _curves(result: Roc, ax: Axes) -> Any:
    """Each test is a band from its lower curve to its upper."""
    entries: list[tuple[Artist, str]] = []
    for accuracy, colour, dashes in zip(result.results, cycle(figures.COLOURS), cycle(_DASHES)):
        assert accuracy.curves
        lower, upper = accuracy.curves.lower, accuracy.curves.upper
        for curve in (lower, upper):
            ax.plot(curve.fpr, curve.tpr, color=colour, linestyle=dashes, linewidth=1.1)
        # Past so many corners the band is thinner than its lines, and slow to fill.
        if len(lower.fpr) + len(upper.fpr) < 10**4:
            outline = np.append(lower.fpr, upper.fpr[::-1]), np.append(lower.tpr, upper.tpr[::-1])
            ax.fill(*outline, facecolor=(colour, 0.2), linewidth=0)
        name = f"{accuracy.test}: AUC {_span(accuracy.bounds)}"
        if accuracy.partial:
            name += f", partial {_span(accuracy.partial.bounds)}"
        entries.append((Patch(facecolor=(colour, 0.2), edgecolor=colour, linestyle=dashes), name))
    ax.plot([0, 1], [0, 1], color="lightgrey", linewidth=1, zorder=0)
    if result.fpr:
        stop = ax.axvline(float(result.fpr), color="grey", linewidth=1)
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
        x, y, z = accuracy.marker.samples
        lower, upper = envelopes(x, y, z, _intervals(n_x), _intervals(n_z))
        for ax, name, heights, volume in (
            (axes[place], "lower", lower, accuracy.volumes.outer_lower),
            (axes[place + len(result.results)], "upper", upper, accuracy.volumes.outer_upper),
        ):
            image = ax.imshow(
                heights / (n_y + 1),
                cmap="Blues",
                vmin=0,
                vmax=1,
                origin="lower",
                extent=(0, 1, 0, 1),
                interpolation="nearest",
            )
            title = f"{accuracy.test}: {name} envelope, volume {for_people(volume)}"
            figures.label(ax, title, f"share of {first} correct", f"share of {last} correct")
            scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)))
            scale.set_label(text.printable(f"share of {middle} correct"), parse_math=False)
    return figures.finish_figure(axes)


def _intervals(n: int) -> Counts:
    """A group's n + 1 intervals or, if they are too many to see, evenly spread ones."""
    cells = min(n + 1, _MOST_CELLS)
    return (2 * np.arange(cells) + 1) * (n + 1) // (2 * cells) + 1


def draw_bounds(result: Roc, given: Any) -> Any:
    (ax,) = figures.make_axes(1, given)
    places = range(len(result.results))
    lower, empirical, upper = np.array(
        [(r.lower, r.empirical, r.upper) for r in result.results], dtype=float
    ).T
    bars = ax.vlines(places, lower, upper, color=figures.DARK, linewidth=6)
    (dots,) = ax.plot(places, empirical, "o", color="white", markeredgecolor="black")
    is_area = result.measure == "AUC"
    chance = ax.axhline(1 / 2 if is_area else 1 / 6, linestyle=":", color="grey")
    drop = figures.name_ticks(ax, list(result.study.tests)) + 8
    title = "Area under the ROC curve" if is_area else "Volume under the ROC surface"
    figures.label(ax, title, "", result.measure)
    figures.legend(
        ax, [(bars, "lower to upper"), (dots, "empirical"), (chance, "chance")], drop=drop
    )
    return figures.finish_figure([ax])
