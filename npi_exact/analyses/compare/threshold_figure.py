"""The bounds against the thresholds. Floats only draw: the marked optimum is the exact one."""

from bisect import bisect_right
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.analyses.compare.figure import criterion_phrase
from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.rows import values_text
from npi_exact.analyses.reporting import interval_figures
from npi_exact.core import equations
from npi_exact.core.own_criterion import OwnCriterion
from npi_exact.data.readings import Reading
from npi_exact.data.study import Keys, Marker
from npi_exact.errors import InputError
from npi_exact.floats import own_criterion
from npi_exact.floats.tails import LogTail
from npi_exact.report import figures
from npi_exact.report.fields import sizes_text

_MOST_STEPS, _MOST_CELLS = 2000, 250


def draw(result: Comparison[Any], given: Any, m: int | None = None) -> Any:
    """Draw a panel for each test: steps for one threshold, or a heat map for two."""
    n_thresholds = len(result.plan.rule.sides)
    if n_thresholds > 2:
        raise InputError(f"a figure can show one or two thresholds, not {n_thresholds}")
    markers = {test: result.study.marker(test) for test in result.study.tests}
    largest_group = max(max(marker.n) for marker in markers.values())
    limits.check_limit(
        largest_group, limits.FLOAT_SIZE, "a figure of thresholds takes groups of up to {} people"
    )
    axes = figures.make_axes(len(markers), given, size=(4.8, 3.7 if n_thresholds == 1 else 4.5))
    names = (
        ("threshold", interval_figures.PROBABILITY)
        if n_thresholds == 1
        else ("first threshold", "second threshold")
    )
    scale = Normalize(vmin=0, vmax=0)  # The heat maps share it.
    for ax, (test, look) in zip(axes, figures.marker_styles(markers).items(), strict=True):
        best = result.performance(test, m)
        if n_thresholds == 1:
            _steps(ax, markers[test], best, look)
        else:
            _heat_map(ax, markers[test], best, scale)
        figures.label(ax, f"{test}, m = {sizes_text(best.m)}", *names, criterion_phrase(result))
    if n_thresholds == 1:
        interval_figures.share_scale(axes, "y")
    return figures.finish_figure(axes)


def _steps(ax: Axes, marker: Marker, best: Performance, look: figures.MarkerStyle) -> None:
    """Draw the lower and upper probability as the threshold moves, with a star at each optimum."""
    keys, edges = _grid(marker, best, _MOST_STEPS)
    heights = [_joint(marker, best, [keys], bound) for bound in ("lower", "upper")]
    interval_figures.band(ax, edges, [[*curve, curve[-1]] for curve in heights], look, steps=True)
    for choice in (*best.others, best.optima[0]):
        x = _position(choice.thresholds[0].value, edges)
        (mark,) = ax.plot([x, x], [float(choice.lower), float(choice.upper)], "k*-", markersize=9)
    figures.legend(ax, [(mark, _caption(best))])
    ax.set_xscale(_scale(edges))
    _plain_ticks(ax)


def _heat_map(ax: Axes, marker: Marker, best: Performance, scale: Normalize) -> None:
    """Draw the maximised bound over all pairs of thresholds that are in order."""
    keys, edges = _grid(marker, best, _MOST_CELLS)
    bound: equations.Bound = "upper" if best.method == "upper" else "lower"
    first, second = keys[np.newaxis, :], keys[:, np.newaxis]
    heights = np.ma.masked_where(first > second, _joint(marker, best, [first, second], bound))
    # The scale must stay above 0 even if every probability is 0.
    scale.vmax = max(scale.vmax or 0, heights.max(), np.finfo(float).tiny ** 0.5)
    mesh = ax.pcolormesh(edges, edges, heights, cmap="cividis", norm=scale, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=f"{bound} probability")
    for choice in (*best.others, best.optima[0]):
        x, y = (_position(threshold.value, edges) for threshold in choice.thresholds)
        (mark,) = ax.plot(x, y, "k*", markersize=12, markeredgecolor="white")
    figures.legend(ax, [(mark, _caption(best))])
    ax.set(xscale=_scale(edges), yscale=_scale(edges))
    _plain_ticks(ax)


def _plain_ticks(ax: Axes) -> None:
    """A threshold is read off as 20 or 50, not from powers of ten."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
            axis.set_major_formatter("{x:g}")


def _caption(best: Performance) -> str:
    return f"{'given' if best.method == 'given' else 'optimum'}: {values_text(best.thresholds)}"


def _grid(marker: Marker, best: Performance, most: int) -> tuple[Keys, NDArray[np.float64]]:
    """Keys to put a threshold just past, and the edges of their steps in the test's units."""
    keys = np.unique(np.concatenate(marker.keys))
    chosen = np.linspace(0, len(keys) - 1, min(most, len(keys))).round().astype(int)
    # Thinning a large study must not lose the step that holds the optimum.
    for threshold in best.thresholds:
        past = bisect_right(keys, marker.oriented(threshold.value), key=marker.reading)
        chosen = np.union1d(chosen, np.clip([past - 1, past], 0, len(keys) - 1))
    keys = keys[chosen]
    values = np.array([_float(marker.oriented(marker.reading(key))) for key in keys])
    # The first and the last step reach a little beyond the data.
    ends = values[[0, -1]]
    outward = np.array([1, -1] if marker.decreasing else [-1, 1])
    if _scale(values) == "log":
        ends = ends * 1.2**outward
    else:
        ends = ends + outward * (np.ptp(values) / 25 or 1)
    return np.append(-np.inf, keys).astype(keys.dtype), np.array([ends[0], *values, ends[1]])


def _scale(values: NDArray[np.float64]) -> str:
    """A logarithmic axis for positive values that span a factor of over 30."""
    return "log" if values.min() > 0 and values.max() > 30 * values.min() else "linear"


def _float(reading: Reading) -> float:
    """A result as a float, within a range that can be drawn."""
    return float(max(-1e300, min(reading.number, 1e300)))


def _position(value: Reading, edges: NDArray[np.float64]) -> float:
    return float(np.clip(_float(value), edges.min(), edges.max()))


def _joint(
    marker: Marker, best: Performance, keys: list[Keys], bound: equations.Bound
) -> NDArray[np.float64]:
    """The criterion's lower or upper probability, in floats, with thresholds just past `keys`."""
    # For each threshold, how many of the groups on either side lie at or below it.
    below = [
        (marker.samples[earlier].up_to(at), marker.samples[later].up_to(at))
        for (earlier, later), at in zip(best.rule.sides, keys, strict=True)
    ]
    k = equations.intervals(best.rule, best.rule.correct(below, best.n))
    if isinstance(best.criterion, OwnCriterion):
        grid = np.broadcast_arrays(*getattr(k, bound))
        minus_logs = own_criterion.at_each(best.criterion, best.n, [axis.ravel() for axis in grid])
        return np.asarray(np.exp(-minus_logs).reshape(grid[0].shape))
    tails = list(map(LogTail, best.n, *best.criterion))
    return np.asarray(np.exp(equations.joint(tails, getattr(k, bound)).logs))
