"""Figures over m."""

from collections.abc import Mapping, Sequence
from itertools import compress, cycle, groupby
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from npi_exact.diagnostic.comparison import Analysis, Comparison, Verdict
from npi_exact.diagnostic.paths import AnyBounds
from npi_exact.diagnostic.promise import Promises
from npi_exact.diagnostic.totals import Totals
from npi_exact.report import phrases
from npi_exact.report.figures.panels import DARK, LIGHT, label, legend, panels, returned

_BAR_WIDTHS = (3.2, 1.3)
_MOST_BARS = 60
_COLOURS = (DARK, LIGHT)


def plot_comparison(result: Comparison, given: Any) -> Any:
    """Lower-to-upper bars, one panel per pair, with the indication marked under each m."""
    pairs: dict[Any, list[Verdict]] = {**phrases.by_pair(result.comparisons)}
    pairs = pairs or {tuple(result.study.tests): []}
    axes = panels(len(pairs), given)
    for ax, (tests, verdicts) in zip(axes, pairs.items(), strict=True):
        series = {test: [r.bounds for r in result.results if r.test == test] for test in tests}
        positions = _m_axis(ax, result)
        entries = _bars(ax, positions, series)
        label(ax, " against ".join(tests), "m", "lower to upper probability")
        if verdicts:
            entries += _indications(ax, positions, verdicts)
        legend(ax, entries, columns=(len(entries) + 1) // 2)
    return returned(axes)


def plot_totals(result: Totals, given: Any) -> Any:
    pairs = {tests: list(leads) for tests, leads in groupby(result.comparisons, lambda c: c.tests)}
    axes = panels(len(pairs), given)
    for ax, ((a, b), leads) in zip(axes, pairs.items(), strict=True):
        series = {
            f"{a} more than {b}": [lead.greater for lead in leads],
            f"{a} at least {b}": [lead.at_least for lead in leads],
        }
        legend(ax, _bars(ax, _m_axis(ax, result), series), columns=2)
        label(ax, f"Totals of {a} and {b}", "m", "lower to upper probability")
    return returned(axes)


def plot_promises(result: Promises, given: Any) -> Any:
    (ax,) = panels(1, given, size=(6, 4.2))
    entries = []
    colours = cycle((DARK, LIGHT, "#009E73", "black", "#CC79A7"))
    tests, positions = result.study.tests, _m_axis(ax, result)
    # Side by side, as tests often promise the same.
    shifts = (np.arange(len(tests)) - (len(tests) - 1) / 2) * 0.7 / len(tests)
    for test, shift, marker, colour in zip(tests, shifts, cycle("os^Dvx"), colours, strict=False):
        shares = [
            float(p.proportion or "nan") for p in result.results if p.performance.test == test
        ]
        (line,) = ax.plot(positions + shift, shares, marker, color=colour, markersize=3.5)
        entries.append((line, test))
    label(
        ax, f"Lower probability at least {float(result.probability):g}", "m", "largest proportion"
    )
    legend(ax, entries, columns=4)
    return ax


def _m_axis(ax: Axes, result: Analysis) -> list[int]:
    sizes = result.setting.sizes
    positions = [m[0] for m in sizes]
    steps = np.diff(sorted(positions))
    # In a sweep such as 1, 10, 1000 the first bars would overprint, so space them evenly.
    is_crowded = 1 < len(sizes) <= _MOST_BARS and steps.sum() > _MOST_BARS * steps.min()
    if is_crowded:
        positions = list(map(sorted(positions).index, positions))
    if is_crowded or len(sizes) <= 6:
        ticks = sorted(zip(positions, map(phrases.sizes, sizes), strict=True))
        ax.set_xticks(*zip(*ticks[:: len(ticks) // 12 + 1], strict=True))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    margin = max(1, (max(positions) - min(positions)) / 25)
    ax.set_xlim(min(positions) - margin, max(positions) + margin)
    return positions


def _bars(
    ax: Axes, positions: list[int], series: Mapping[str, Sequence[AnyBounds]]
) -> list[tuple[Artist, str]]:
    m = np.array(positions)
    left, right = ax.get_xlim()
    shift = (right - left) / 170 * (len(series) - 1)
    entries: list[tuple[Artist, str]] = []
    for i, (name, bounds) in enumerate(series.items()):
        x, colour, width = m + (2 * i - 1) * shift, _COLOURS[i], _BAR_WIDTHS[i]
        lower, upper = np.array([(float(b.lower), float(b.upper)) for b in bounds]).T
        ax.vlines(x, lower, upper, color=colour, linewidth=width)
        # Caps keep a bar in sight when its ends all but meet.
        ax.plot([*x, *x], [*lower, *upper], "_", color=colour, markersize=3.6, markeredgewidth=1.2)
        entries.append((Line2D([], [], color=colour, linewidth=width), name))
    ax.ticklabel_format(axis="y", useOffset=False)
    return entries


def _indications(
    ax: Axes, positions: list[int], verdicts: Sequence[Verdict]
) -> list[tuple[Artist, str]]:
    """A strip along the bottom: up for the first test, down for the second, filled if strong."""
    bottom, top = ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if max(bottom, 0) <= tick <= min(top, 1)])
    ax.set_ylim(bottom - 0.1 * (top - bottom), top)
    styles: dict[tuple[str | None, str], dict[str, Any]] = {
        (test, strength): {"marker": marker, "color": colour, "fillstyle": fill}
        for test, marker, colour in zip(verdicts[0].tests, "^v", _COLOURS, strict=True)
        for strength, fill in (("strong", "full"), ("weak", "none"))
    }
    styles[None, "none"] = {"marker": ".", "color": "grey"}
    entries: list[tuple[Artist, str]] = []
    for (better, strength), style in styles.items():
        marked = ((v.better, v.indication) == (better, strength) for v in verdicts)
        if m := list(compress(positions, marked)):
            strip = ax.get_xaxis_transform()
            (line,) = ax.plot(m, [0.04] * len(m), ls="", markersize=5, transform=strip, **style)
            entries.append((line, f"{better} better: {strength}" if better else "no indication"))
    return entries
