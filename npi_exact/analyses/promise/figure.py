"""Each test's promise over m."""

from itertools import cycle
from typing import Any

import numpy as np

from npi_exact.analyses.promise.mathematics import Promises
from npi_exact.assessment.sweep_figures import m_axis
from npi_exact.output.panels import DARK, LIGHT, label, legend, panels


def draw(result: Promises, given: Any) -> Any:
    (ax,) = panels(1, given, size=(6, 4.2))
    entries = []
    colours = cycle((DARK, LIGHT, "#009E73", "black", "#CC79A7"))
    tests, positions = result.study.tests, m_axis(ax, result.plan.m)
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
