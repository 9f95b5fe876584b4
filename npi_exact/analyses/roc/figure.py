"""Lower and upper ROC curves, and bounds on the VUS."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses.roc.mathematics import Roc, curves
from npi_exact.arithmetic.decimals import for_people
from npi_exact.output.panels import DARK, LIGHT, label, legend, panels, returned
from npi_exact.output.text import printable


def draw(result: Roc, given: Any) -> Any:
    if result.measure == "VUS":
        return _volumes(result, *panels(1, given))
    axes = panels(len(result.results), given, size=(4.2, 4.5))
    for ax, accuracy in zip(axes, result.results, strict=True):
        n_x, n_y = accuracy.n
        lower, upper = curves(
            *(sample.keys for sample in result.study.marker(accuracy.test).samples)
        )
        entries = []
        for name, heights, area, colour, line in (
            ("lower", lower, accuracy.lower, DARK, "-"),
            ("upper", upper, accuracy.upper, LIGHT, "--"),
        ):
            x = np.append(np.arange(n_x + 2), n_x + 1) / (n_x + 1)
            y = np.concatenate([[0], heights / (n_y + 1), [1]])
            (steps,) = ax.step(x, y, line, where="pre", color=colour)
            entries.append((steps, f"{name}: AUC {for_people(area)}"))
        ax.plot([0, 1], [0, 1], ":", color="grey", linewidth=1)
        label(ax, accuracy.test, "false positive fraction", "true positive fraction")
        legend(ax, entries)
    return returned(axes)


def _volumes(result: Roc, ax: Axes) -> Axes:
    places = range(len(result.results))
    lower, empirical, upper = np.array(
        [(r.lower, r.empirical, r.upper) for r in result.results], dtype=float
    ).T
    bars = ax.vlines(places, lower, upper, color=DARK, linewidth=6)
    (dots,) = ax.plot(places, empirical, "o", color="white", markeredgecolor="black")
    chance = ax.axhline(1 / 6, linestyle=":", color="grey")
    ax.set_xticks(places, list(map(printable, result.study.tests)), parse_math=False)
    ax.set_xlim(-0.5, len(places) - 0.5)
    label(ax, "Volume under the ROC surface", "test", "VUS")
    legend(ax, [(bars, "lower to upper"), (dots, "empirical"), (chance, "chance")])
    return ax
