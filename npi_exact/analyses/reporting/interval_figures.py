"""The two ways to draw bounds: horizontal intervals at a single m, and bands over m."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from npi_exact.core.arithmetic import AnyBounds
from npi_exact.report import figures
from npi_exact.report.figures import Entries, MarkerStyle

PROBABILITY = "probability (NPI bounds)"
MOST_ROWS, MOST_BANDS = 24, 6
REFERENCE: dict[str, Any] = {"color": "0.4", "linestyle": ":", "linewidth": 1}
_HELD_OUT: dict[str, Any] = {"color": "0.45", "linewidth": 1}
_INTERVAL: dict[str, Any] = {"color": "0.8", "linewidth": 3, "solid_capstyle": "butt", "zorder": 1}
_PREDICTED: dict[str, Any] = {"color": "black", "linewidth": 1}
_PREDICTION = "bounds predicted by the first data set"
_PREDICTION_INTERVAL = "95% prediction interval from the first data set"
_MOST_STEPS, _MOST_NAMES = 60, 12


class IntervalRow(NamedTuple):
    """One line of a figure: a test's NPI bounds, and whatever is drawn about them."""

    name: str
    look: MarkerStyle
    bounds: AnyBounds | None
    held_out: AnyBounds | None = None
    observed: Fraction | None = None
    interval: AnyBounds | None = None
    predicted: AnyBounds | None = None
    prediction_interval: AnyBounds | None = None


def row_of(row: Any, name: str, look: MarkerStyle) -> IntervalRow:
    """What to draw of a row of results: its bounds, corrected bounds, interval and prediction."""
    return IntervalRow(name, look, row.bounds, row.held_out, None, row.interval, row.predicted)


class Band(NamedTuple):
    """A test's bounds over a sweep. `ends` has a row of lower bounds, and one of upper."""

    name: str
    look: MarkerStyle
    m: Sequence[int]
    ends: NDArray[np.float64]
    predicted: NDArray[np.float64] | None = None


def band_of(name: str, look: MarkerStyle, m: Sequence[int], rows: Sequence[Any]) -> Band:
    predicted = [row.predicted for row in rows]
    return Band(name, look, m, ends(rows), ends(predicted) if all(predicted) else None)


def ends(bounds: Iterable[AnyBounds]) -> NDArray[np.float64]:
    """Bounds as an array with a row of the lower probabilities, and a row of the upper."""
    return np.array([(float(b.lower), float(b.upper)) for b in bounds]).T


def intervals(
    panels: Sequence[Sequence[IntervalRow]],
    given: Any,
    keys: Entries | None = None,
    columns: int = 0,
    extra_width: float = 0,
) -> list[Axes]:
    """A panel for each list of rows, from the top down, all on one scale."""
    # The figure grows with its lines of text, and with its longest name.
    lines = max(sum(1.5 + _wrapped(row.name).count("\n") for row in rows) for rows in panels)
    letters = max(min(len(row.name), 30) for rows in panels for row in rows)
    size = 4.8 + extra_width + letters / 13, 1.8 + 0.22 * lines
    axes = figures.make_axes(len(panels), given, size, columns)
    for ax, rows in zip(axes, panels, strict=True):
        entries = _rows(ax, rows) + (keys or [])
        figures.legend(ax, entries, figures.columns_for(ax, entries))
    share_scale(axes, "x")
    return axes


def reference(ax: Axes, x: float) -> None:
    """A dotted line to judge the intervals by. The scale widens to take it in."""
    ax.axvline(x, **REFERENCE)
    ax.update_datalim([(x, 0)])
    share_scale([ax], "x")


def _wrapped(name: str) -> str:
    return figures.filled(figures.shortened(name, 84), 30)


def _rows(ax: Axes, rows: Sequence[IntervalRow]) -> Entries:
    """Draw the rows on one panel, and return the legend's entries for what was drawn."""
    keys = {"NPI bounds": Line2D([], [], color="black", linewidth=5, solid_capstyle="butt")}
    for y, row in enumerate(rows):
        # Caps keep an interval in sight when its ends all but meet.
        if row.bounds is not None:
            x = ends([row.bounds]).ravel()
            ax.plot(x, [y, y], "|-", color=row.look.colour, lw=5, ms=9, solid_capstyle="butt")
        # Thin lines lie below the bounds (+) or above them (-). A confidence interval lies behind
        # what it is about: the corrected bounds, if there are any.
        caps = {"marker": "|", "ms": 4}
        offset_of_ci = 0.3 if row.held_out and row.observed is None else 0
        for name, interval, offset, style in (
            ("corrected for optimism", row.held_out, 0.3, _HELD_OUT | caps),
            ("95% CI", row.interval, offset_of_ci, _INTERVAL),
            (_PREDICTION, row.predicted, 0.3, _PREDICTED | caps),
            (_PREDICTION_INTERVAL, row.prediction_interval, -0.3, _PREDICTED | caps),
        ):
            if interval is not None:
                ax.plot(ends([interval]).ravel(), [y + offset] * 2, **style)
                keys[name] = Line2D([], [], **style | {"marker": ""})
        if row.observed is not None:
            (keys["observed"],) = ax.plot(float(row.observed), y - 0.3, "kx", ms=4)
    ax.set_yticks(range(len(rows)), [_wrapped(row.name) for row in rows], parse_math=False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return [(key, name) for name, key in keys.items()]


def bands(panels: Sequence[Sequence[Band]], given: Any, extra_height: float = 0) -> list[Axes]:
    """A panel for each list of bands, all on one scale, with the names at their right."""
    letters = max(min(len(band.name), 36) for panel in panels for band in panel)
    size = (6.6 if len(panels) == 1 else 5) + letters / 16, 3.9 + extra_height
    axes = figures.make_axes(len(panels), given, size, columns=2 if len(panels) == 4 else 0)
    for ax, panel in zip(axes, panels, strict=True):
        places = m_axis(ax, [m for band in panel for m in band.m])
        for test_band in panel:
            x = np.array([places[m] for m in sorted(test_band.m)])
            band(ax, x, _in_order(test_band), test_band.look)
            if test_band.predicted is not None:
                middle = test_band.predicted.mean(axis=0)[np.argsort(test_band.m)]
                ax.plot(x, middle, "x", ms=4, color=test_band.look.colour)
        if any(band.predicted is not None for band in panel):
            figures.legend(ax, [(Line2D([], [], color="black", marker="x", ls=""), _PREDICTION)])
    share_scale(axes, "y")
    for ax, panel in zip(axes, panels, strict=True):
        _name_bands(ax, panel)
    return axes


def _in_order(band: Band) -> NDArray[np.float64]:
    """A band's lower and upper ends, from the smallest m to the largest."""
    return band.ends[:, np.argsort(band.m)]


def band(
    ax: Axes, x: ArrayLike, heights: ArrayLike, look: MarkerStyle, steps: bool = False
) -> None:
    """Shade between the two rows of `heights`, and draw both edges."""
    lower, upper = np.asarray(heights)
    step: Any = "post" if steps else None
    style: dict[str, Any] = {
        "drawstyle": "steps-post" if steps else "default",
        "linestyle": look.dashes,
    }
    ax.fill_between(x, lower, upper, facecolor=(look.colour, 0.25), linewidth=0, step=step)
    for edge in (lower, upper):
        ax.plot(x, edge, color=look.colour, linewidth=0.9, **style)


def _name_bands(ax: Axes, panel: Sequence[Band]) -> None:
    """Write each band's name at the right, with a line to its end.

    Names are moved apart to be legible. Of more than a dozen bands, only some are named.
    """
    to_axes = ax.transData + ax.transAxes.inverted()
    places = places_of(m for band in panel for m in band.m)
    tips = [(places[max(band.m)], _in_order(band)[:, -1].mean()) for band in panel]
    order = np.argsort([y for _, y in tips], kind="stable")[:: len(panel) // _MOST_NAMES + 1]
    # Each name is at least 0.07 above the last, so height i less 0.07 i must never fall.
    steps = 0.07 * np.arange(len(order))
    heights = np.maximum.accumulate(to_axes.transform(tips)[order, 1] - steps)
    for i, y in zip(order, np.minimum(heights, 1 - steps[-1]) + steps, strict=True):
        line = {"arrowstyle": "-", "color": panel[i].look.colour, "lw": 0.6, "relpos": (0, 0.5)}
        name = figures.shortened(panel[i].name, 36)
        text = ax.annotate(name, tips[i], (1.03, y), textcoords="axes fraction", arrowprops=line)
        text.set(va="center", size="small", parse_math=False)


def share_scale(axes: Sequence[Axes], along: str) -> None:
    """Give panels one range along "x" or "y", which holds all that is drawn.

    Probabilities that are all tiny, and of different orders, get a logarithmic scale.
    """
    drawn = [np.ravel(getattr(ax.dataLim, f"interval{along}")) for ax in axes]
    low, high = min(extent[0] for extent in drawn), max(extent[1] for extent in drawn)
    if not low < high:
        low, high = 0, 1
    is_tiny = 0 < 100 * low < high < 0.01
    margin = (high - low) / 20
    span = (low / 2, high * 2) if is_tiny else (low - margin, high + margin)
    for ax in axes:
        ax.set(**{f"{along}scale": "log" if is_tiny else "linear", f"{along}lim": span})
        if not is_tiny:
            ax.ticklabel_format(
                axis="x" if along == "x" else "y", useOffset=False, scilimits=(-3, 3)
            )


def places_of(sweep: Iterable[int]) -> dict[int, int]:
    """Each m's place on an axis: m itself or, if the sweep is very uneven, its rank.

    In a sweep such as 1, 10, 1000 the first steps would otherwise be lost.
    """
    sizes = sorted(set(sweep))
    steps = np.diff(sizes)
    is_uneven = 1 < len(sizes) <= _MOST_STEPS and steps.max() > 10 * steps.min()
    return {m: rank if is_uneven else m for rank, m in enumerate(sizes)}


def m_axis(ax: Axes, sweep: Iterable[int]) -> dict[int, int]:
    """Lay out the axis, and give each m's place on it."""
    places = places_of(sweep)
    if len(places) <= 6 or list(places) != list(places.values()):
        ticks = list(places)[:: len(places) // 12 + 1]
        ax.set_xticks([places[m] for m in ticks], list(map(str, ticks)))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return places
