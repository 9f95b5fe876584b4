"""How often each verdict came up among the resamples, and the spread of the thresholds."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses.compare.figure import criterion_phrase
from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.resampling import Spread, VerdictCounts
from npi_exact.assessment import phrases
from npi_exact.assessment.sweep_figures import m_axis
from npi_exact.errors import InputError, option
from npi_exact.output.panels import Look, label, legend, looks, panels, returned, verdict_colours


def draw(result: Comparison, given: Any) -> Any:
    if not (resampling := result.resampling):
        raise InputError(f"a figure of the resamples needs {option('resample')}")
    pairs = phrases.by_pair(resampling.verdicts)
    tests = [list(own) for _, own in groupby(resampling.thresholds, lambda spread: spread.test)]
    axes = panels(len(pairs) + len(tests) or 1, given)
    for ax, counts in zip(axes, pairs.values(), strict=False):
        _verdicts(ax, result, counts, resampling.resamples)
    by_test = looks(result.study.tests)
    for ax, spreads in zip(axes[len(pairs) :], tests, strict=False):
        _thresholds(ax, m_axis(ax, result.plan.m), spreads, by_test[spreads[0].test])
    return returned(axes)


def _verdicts(ax: Axes, result: Comparison, counts: list[VerdictCounts], resamples: int) -> None:
    (a, b), positions = counts[0].tests, m_axis(ax, result.plan.m)
    by_test = looks(result.study.tests)
    colours = verdict_colours(by_test[a], by_test[b])
    names = [f"{a}: strong", f"{a}: weak", "no indication", f"{b}: weak", f"{b}: strong"]
    heights = np.array([(c.strong[0], c.weak[0], c.none, c.weak[1], c.strong[1]) for c in counts])
    bottoms = heights.cumsum(axis=1) - heights
    width = 0.85 * min(np.diff(sorted(positions)), default=1)
    entries = []
    # The second test is hatched, so that the two differ in greyscale too.
    hatches = ["", "", "", "////", "////"]
    for name, colour, hatch, height, bottom in zip(
        names, colours, hatches, heights.T, bottoms.T, strict=True
    ):
        bars = ax.bar(
            positions, height, width, bottom, color=colour, ec="black", lw=0.3, hatch=hatch
        )
        entries.append((bars[0], name))
    ax.set_ylim(0, resamples)
    label(ax, f"{a} against {b} (simulated)", "m", "resamples", criterion_phrase(result))
    legend(ax, entries)


def _thresholds(ax: Axes, positions: list[int], spreads: list[Spread], look: Look) -> None:
    low, median, high = np.array(
        [[list(map(float, point)) for point in (s.low, s.median, s.high)] for s in spreads]
    ).transpose(1, 2, 0)
    for own_low, own_median, own_high in zip(low, median, high, strict=True):
        bars = ax.vlines(positions, own_low, own_high, color=look.colour, linewidth=2)
        (dots,) = ax.plot(
            positions, own_median, look.shape, color="white", mec="black", markersize=4
        )
    label(ax, f"Thresholds of {spreads[0].test} (simulated)", "m", "threshold")
    legend(ax, [(bars, "95% of resamples"), (dots, "median")])
