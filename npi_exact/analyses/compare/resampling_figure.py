"""How often each verdict came up among the resamples, and the spread of the thresholds."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.resampling import Spread, VerdictCounts
from npi_exact.assessment import phrases
from npi_exact.assessment.sweep_figures import m_axis
from npi_exact.errors import InputError, option
from npi_exact.output.panels import DARK, VERDICT_COLOURS, label, legend, panels, returned


def draw(result: Comparison, given: Any) -> Any:
    if not (resampling := result.resampling):
        raise InputError(f"a figure of the resamples needs {option('resample')}")
    pairs = phrases.by_pair(resampling.verdicts)
    tests = [list(own) for _, own in groupby(resampling.thresholds, lambda spread: spread.test)]
    axes = panels(len(pairs) + len(tests) or 1, given)
    for ax, counts in zip(axes, pairs.values(), strict=False):
        _verdicts(ax, m_axis(ax, result.plan.m), counts, resampling.resamples)
    for ax, spreads in zip(axes[len(pairs) :], tests, strict=False):
        _thresholds(ax, m_axis(ax, result.plan.m), spreads)
    return returned(axes)


def _verdicts(ax: Axes, positions: list[int], counts: list[VerdictCounts], resamples: int) -> None:
    a, b = counts[0].tests
    names = [f"{a}: strong", f"{a}: weak", "no indication", f"{b}: weak", f"{b}: strong"]
    heights = np.array([(c.strong[0], c.weak[0], c.none, c.weak[1], c.strong[1]) for c in counts])
    bottoms = heights.cumsum(axis=1) - heights
    width = 0.85 * min(np.diff(sorted(positions)), default=1)
    entries = []
    for name, colour, height, bottom in zip(
        names, VERDICT_COLOURS, heights.T, bottoms.T, strict=True
    ):
        bars = ax.bar(positions, height, width, bottom, color=colour, edgecolor="black", lw=0.3)
        entries.append((bars[0], name))
    ax.set_ylim(0, resamples)
    label(ax, f"{a} against {b} (simulated)", "m", "resamples")
    legend(ax, entries)


def _thresholds(ax: Axes, positions: list[int], spreads: list[Spread]) -> None:
    low, median, high = np.array(
        [[list(map(float, point)) for point in (s.low, s.median, s.high)] for s in spreads]
    ).transpose(1, 2, 0)
    for own_low, own_median, own_high in zip(low, median, high, strict=True):
        bars = ax.vlines(positions, own_low, own_high, color=DARK, linewidth=2)
        (dots,) = ax.plot(positions, own_median, "o", color="white", mec="black", markersize=4)
    label(ax, f"Thresholds of {spreads[0].test} (simulated)", "m", "threshold")
    legend(ax, [(bars, "95% of resamples"), (dots, "median")])
