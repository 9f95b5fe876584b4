"""Tests' bounds as intervals, each test in its own look, with the held-out bounds behind."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from npi_exact.assessment.performance import Performance
from npi_exact.diagnosis.arithmetic import AnyBounds
from npi_exact.output.panels import Entries, Look, inches_across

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
    looks: Mapping[str, Look],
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
    ax: Axes, x: ArrayLike, results: Sequence[Performance], look: Look, width: float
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


def key(look: Look, is_filled: bool = True) -> Line2D:
    face = look.colour if is_filled else "none"
    return Line2D([], [], color=look.colour, marker=look.shape, ms=5, ls="", mfc=face)


def held_out_key(results: Sequence[Performance]) -> Entries:
    if not any(result.held_out for result in results):
        return []
    return [
        (Line2D([], [], color="0.2", marker="|", ms=10, mew=1.4, ls=""), "the paper's bounds"),
        (Line2D([], [], color="0.8", marker="|", ms=10, mew=5, ls=""), "held-out bounds"),
    ]
