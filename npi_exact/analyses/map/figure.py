"""The map of verdicts over alpha and beta."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

from npi_exact.analyses.map.mathematics import VerdictMap
from npi_exact.output.fields import sizes_text
from npi_exact.output.panels import VERDICT_COLOURS, label, legend, panels, returned

# In the order of the colours. Marks repeat the direction.
_KINDS = (
    (0, "strong", "^", "white"),
    (0, "weak", "^", "none"),
    (None, "none", "", "none"),
    (1, "weak", "v", "none"),
    (1, "strong", "v", "black"),
)
_MOST_MARKS = 40


def draw(result: VerdictMap, given: Any) -> Any:
    pairs = result.outcomes
    (m,), groups = result.plan.m, result.study.groups
    axes = panels(len(pairs), given, size=(4.6, 5))
    alphas, betas = (np.linspace(0, 1, size + 1) for size in m[:2])
    colours = ListedColormap(VERDICT_COLOURS)
    for ax, (tests, verdicts) in zip(axes, pairs.items(), strict=True):
        kinds = [(None if who is None else tests[who], strength) for who, strength, *_ in _KINDS]
        cells = np.reshape([kinds.index((v.better, v.indication)) for v in verdicts], m[:2])
        ax.pcolormesh(alphas, betas, cells.T, cmap=colours, vmin=0, vmax=len(_KINDS) - 1)
        entries = []
        for index in np.unique(cells):
            (better, strength), (who, _, marker, fill) = kinds[index], _KINDS[index]
            look: dict[str, Any] = {"marker": marker, "markerfacecolor": fill}
            look["markeredgecolor"] = "white" if who == 0 else "black"
            if max(m[:2]) <= _MOST_MARKS:
                i, j = np.nonzero(cells == index)
                size = min(7, 110 / max(m[:2]))
                ax.plot((i + 0.5) / m[0], (j + 0.5) / m[1], ms=size, mew=0.6, ls="", **look)
            swatch = Line2D(
                [], [], color=VERDICT_COLOURS[index], lw=10, solid_capstyle="butt", **look
            )
            entries.append((swatch, f"{better} better: {strength}" if better else "no indication"))
        title = f"{tests[0]} against {tests[1]}, m = {sizes_text(m)}"
        label(ax, title, f"alpha ({groups[0]})", f"beta ({groups[1]})")
        legend(ax, entries, columns=2)
    return returned(axes)
