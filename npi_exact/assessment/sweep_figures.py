"""What figures over m share."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from npi_exact.diagnosis.arithmetic import AnyBounds
from npi_exact.output.fields import sizes_text
from npi_exact.output.panels import COLOURS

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
