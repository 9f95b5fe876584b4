"""What the analyses' figures share: an axis for m, and bounds drawn as intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from npi_exact.analyses.performance import Performance
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.report.fields import sizes_text
from npi_exact.report.figures import COLOURS, Entries, MarkerStyle, inches_across

PROBABILITY = "lower to upper probability"
_WIDEST = 11


def ends(bounds: Sequence[AnyBounds]) -> NDArray[np.float64]:
    """The lower probabilities, and the upper."""
    return np.array([(float(b.lower), float(b.upper)) for b in bounds]).T


def step_of(positions: Sequence[int]) -> int:
    return int(min(np.diff(sorted(positions)), default=1))


def points(ax: Axes, distance: float) -> float:
    """A distance along the horizontal axis, in points."""
    left, right = ax.get_xlim()
    return 72 * inches_across(ax) * distance / (right - left)


def shifts(ax: Axes, positions: Sequence[int], count: int) -> tuple[NDArray[np.float64], float]:
    """Where each of `count` tests stands beside its m, and how many points wide it may be."""
    apart = min(0.7 * step_of(positions) / count, _WIDEST / points(ax, 1))
    return (np.arange(count) - (count - 1) / 2) * apart, points(ax, apart)


def over_m(
    ax: Axes,
    positions: Sequence[int],
    by_test: Mapping[str, Sequence[Performance]],
    looks: Mapping[str, MarkerStyle],
) -> Entries:
    entries: Entries = []
    places, width = shifts(ax, positions, len(by_test))
    if len(by_test) > 2 and points(ax, step := step_of(positions)) > 6:
        # Or a test's interval might be read with those of the next m.
        ax.set_xticks(
            sorted({m + side * step / 2 for m in positions for side in (-1, 1)}), minor=True
        )
        ax.tick_params(axis="x", which="minor", length=0, gridOn=True, grid_color="0.92")
        ax.set_axisbelow(True)
    for (test, results), shift in zip(by_test.items(), places, strict=True):
        intervals(ax, np.array(positions) + shift, results, looks[test], width)
        entries.append((key(looks[test]), test))
    return entries


def intervals(
    ax: Axes, x: ArrayLike, results: Sequence[Performance], look: MarkerStyle, width: float
) -> None:
    """A line from the lower probability, which has the test's shape, to the upper."""
    width = min(max(width, 1), _WIDEST)
    lower, upper = ends([result.bounds for result in results])
    ax.vlines(x, lower, upper, color=look.colour, linewidth=min(0.6 + width / 6, 2), zorder=3)
    ax.plot(x, lower, look.shape, color=look.colour, ms=min(1.8 + width / 2.5, 6), mew=0, zorder=3)
    if held_out := [result.held_out.bounds for result in results if result.held_out]:
        lower, upper = ends(held_out)
        ax.vlines(x, lower, upper, color=look.tint(), linewidth=width, zorder=2)
        # A cap keeps a bar in sight when its ends all but meet.
        ax.plot(x, lower, "_", color=look.tint(), ms=width, mew=1.2, zorder=2)
    ax.ticklabel_format(axis="y", useOffset=False)


def key(look: MarkerStyle, is_filled: bool = True) -> Line2D:
    face = look.colour if is_filled else "none"
    return Line2D([], [], color=look.colour, marker=look.shape, ms=5, ls="", mfc=face)


def held_out_key(results: Sequence[Performance]) -> Entries:
    if not any(result.held_out for result in results):
        return []
    return [
        (Line2D([], [], color="0.2", marker="|", ms=10, mew=1.4, ls=""), "the paper's bounds"),
        (Line2D([], [], color="0.8", marker="|", ms=10, mew=5, ls=""), "held-out bounds"),
    ]


_BAR_WIDTHS = (3.2, 1.3)
_MOST_BARS = 60


def m_axis(ax: Axes, sizes: Sequence[tuple[int, ...]]) -> list[int]:
    """Lay out the axis, and give each m's place on it."""
    positions = [m[0] for m in sizes]
    steps = np.diff(sorted(positions))
    # In a sweep such as 1, 10, 1000 the first bars would overprint, so space them evenly.
    is_crowded = 1 < len(sizes) <= _MOST_BARS and steps.sum() > _MOST_BARS * steps.min()
    if is_crowded:
        positions = list(map(sorted(positions).index, positions))
    if is_crowded or len(sizes) <= 6:
        ticks = sorted(zip(positions, map(sizes_text, sizes), strict=True))
        ax.set_xticks(*zip(*ticks[:: len(ticks) // 12 + 1], strict=True))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    margin = max(1, (max(positions) - min(positions)) / 25)
    ax.set_xlim(min(positions) - margin, max(positions) + margin)
    return positions


def bars(
    ax: Axes,
    positions: list[int],
    series: Mapping[str, Sequence[AnyBounds]],
    colours: Sequence[str] = COLOURS,
) -> list[tuple[Artist, str]]:
    m = np.array(positions)
    left, right = ax.get_xlim()
    shift = (right - left) / 170 * (len(series) - 1)
    entries: list[tuple[Artist, str]] = []
    for i, (name, bounds) in enumerate(series.items()):
        x, colour, width = m + (2 * i - 1) * shift, colours[i], _BAR_WIDTHS[i]
        lower, upper = np.array([(float(b.lower), float(b.upper)) for b in bounds]).T
        ax.vlines(x, lower, upper, color=colour, linewidth=width)
        # Caps keep a bar in sight when its ends all but meet.
        ax.plot([*x, *x], [*lower, *upper], "_", color=colour, markersize=3.6, markeredgewidth=1.2)
        entries.append((Line2D([], [], color=colour, linewidth=width), name))
    ax.ticklabel_format(axis="y", useOffset=False)
    return entries
