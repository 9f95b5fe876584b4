"""Each pair's bounds over m."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.assessment import phrases
from npi_exact.assessment.sweep_figures import COLOURS, bars, m_axis
from npi_exact.assessment.verdicts import Verdict
from npi_exact.output.panels import label, legend, panels, returned


def draw(result: Comparison, given: Any) -> Any:
    """Lower-to-upper bars, one panel per pair, with the indication marked under each m."""
    pairs: dict[Any, list[Verdict]] = {**phrases.by_pair(result.comparisons)}
    pairs = pairs or {tuple(result.study.tests): []}
    axes = panels(len(pairs), given)
    for ax, (tests, verdicts) in zip(axes, pairs.items(), strict=True):
        series = {test: [r.bounds for r in result.results if r.test == test] for test in tests}
        positions = m_axis(ax, result.plan.m)
        entries = bars(ax, positions, series)
        label(ax, " against ".join(tests), "m", "lower to upper probability")
        if verdicts:
            entries += _indications(ax, positions, verdicts)
        legend(ax, entries, columns=(len(entries) + 1) // 2)
    return returned(axes)


def _indications(
    ax: Axes, positions: list[int], verdicts: Sequence[Verdict]
) -> list[tuple[Artist, str]]:
    """A strip along the bottom: up for the first test, down for the second, filled if strong."""
    bottom, top = ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if max(bottom, 0) <= tick <= min(top, 1)])
    ax.set_ylim(bottom - 0.1 * (top - bottom), top)
    styles: dict[tuple[str | None, str], dict[str, Any]] = {
        (test, strength): {"marker": marker, "color": colour, "fillstyle": fill}
        for test, marker, colour in zip(verdicts[0].tests, "^v", COLOURS, strict=True)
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
