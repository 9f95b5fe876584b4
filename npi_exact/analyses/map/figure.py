"""The map of verdicts over alpha and beta."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

from npi_exact.analyses.map.mathematics import VerdictMap
from npi_exact.analyses.reporting import phrases
from npi_exact.report import fields, figures

# In the order of the colours: which of the two tests is better, and how strongly.
_KINDS = ((0, "strong"), (0, "weak"), (None, "none"), (1, "weak"), (1, "strong"))
_MOST_MARKS = 40


def draw(result: VerdictMap[Any], given: Any) -> Any:
    """Draw a map for each pair of tests.

    A cell has the colour and the shape of the better test. A weak indication is pale and hollow.
    """
    pairs, looks = result.outcomes, figures.marker_styles(result.study.tests)
    (m,), groups = result.plan.m, result.study.groups
    axes = figures.make_axes(len(pairs), given, size=(4.6, 5))
    alphas, betas = (np.linspace(0, 1, size + 1) for size in m[:2])
    others = result.other_proportions
    facts = "NPI bounds, not corrected for optimism or sampling error"
    facts += f"; fixed: {phrases.per_group(others, groups[2:])}" if others else ""
    for ax, (tests, verdicts) in zip(axes, pairs.items(), strict=True):
        kinds = [(None if who is None else tests[who], strength) for who, strength in _KINDS]
        cells = np.reshape(
            [kinds.index((verdict.better, verdict.indication)) for verdict in verdicts], m[:2]
        )
        colours = figures.verdict_colours(*(looks[test] for test in tests))
        ax.pcolormesh(alphas, betas, cells.T, cmap=ListedColormap(colours), vmin=0, vmax=4)
        entries = []
        for index in np.unique(cells):
            better, strength = kinds[index]
            mark = figures.verdict_mark(looks[better] if better else None, strength)
            if max(m[:2]) <= _MOST_MARKS:
                i, j = np.nonzero(cells == index)
                size = min(7, 110 / max(m[:2]))
                ax.plot((i + 0.5) / m[0], (j + 0.5) / m[1], ms=size, ls="", **mark)
            swatch = Line2D([], [], color=colours[index], lw=10, solid_capstyle="butt", **mark)
            entries.append((swatch, f"{better} better: {strength}" if better else "no indication"))
        title = f"{tests[0]} against {tests[1]}, m = {fields.sizes_text(m)}"
        figures.label(ax, title, f"alpha ({groups[0]})", f"beta ({groups[1]})", facts)
        figures.legend(ax, entries, columns=2)
    return figures.finish_figure(axes)
