"""Each test's promise over m, and the bounds on keeping it."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses import interval_figures
from npi_exact.analyses.interval_figures import PROBABILITY, held_out_key, key, m_axis
from npi_exact.core.arithmetic import greater
from npi_exact.core.decimals import number_text
from npi_exact.report import fields, figures
from npi_exact.report.figures import Entries, MarkerStyle

if TYPE_CHECKING:
    from npi_exact.analyses.promise.mathematics import Promise, Promises

_MOST_OVER_M, _MOST_AT_ONE_M = 6, 24


def draw(result: Promises[Any], given: Any) -> Any:
    """The proportions and, unless the user gives a single `Axes`, their bounds underneath."""
    count = 2 if given is None else min(np.size(given), 2)
    axes = figures.make_axes(count, given, size=(6.5, 2.7), columns=1)
    by_test, is_sweep = _leading(result), len(result.plan.m) > 1
    looks, drop = figures.marker_styles(by_test), 32.0
    for ax in axes:
        if is_sweep:
            positions = m_axis(ax, result.plan.m)
            shifts, width = interval_figures.shifts(ax, positions, len(by_test))
            places = np.add.outer(shifts, positions)
        else:
            drop, width = figures.name_ticks(ax, list(by_test)) + 8, 8
            places = np.arange(len(by_test))[:, np.newaxis]
    entries: Entries = [(key(looks[test]), test) for test in by_test if is_sweep]
    for (test, promises), x in zip(by_test.items(), places, strict=True):
        _proportions(axes[0], result, x, promises, looks[test])
        if count == 2 and any(kept := [bool(promise.proportion) for promise in promises]):
            performances = [promise.performance for promise in promises if promise.proportion]
            interval_figures.intervals(axes[1], x[kept], performances, looks[test], width)
    if any(_falls_short(result, promise) for own in by_test.values() for promise in own):
        entries.append(
            (key(MarkerStyle("0.2", "p"), is_filled=False), "hollow: held out, it falls short")
        )
    title = f"Lower probability at least {number_text(result.probability)}"
    facts = [] if is_sweep else [f"m = {fields.sizes_text(result.plan.m[0])}"]
    if len(by_test) < len(result.study.tests):
        facts.append(f"the leading {len(by_test)} of {len(result.study.tests):,} tests")
    across = "m" if is_sweep else ""
    figures.label(
        axes[0], title, across if count == 1 else "", "largest proportion", "; ".join(facts)
    )
    axes[0].set_ylim(0, 1.05)
    if count == 2:
        axes[1].axhline(float(result.probability), color="grey", linestyle=":", linewidth=1)
        figures.label(axes[1], "The bounds at that proportion", across, PROBABILITY)
        entries += held_out_key([promise.performance for promise in result.results])
    if entries:
        figures.legend(axes[-1], entries, figures.columns_for(axes[-1], entries), drop)
    drawn = figures.finish_figure(axes)
    return axes[0] if given is None else drawn


def _leading(result: Promises) -> dict[str, list[Promise]]:
    """In the study's order, the tests that promise most."""
    by_test = {
        test: list(own) for test, own in groupby(result.results, lambda p: p.performance.test)
    }

    def merit(test: str) -> tuple[float, float]:
        shares = sum(float(promise.proportion or 0) for promise in by_test[test])
        return shares, sum(float(promise.performance.lower) for promise in by_test[test])

    ranked = sorted(by_test, key=merit, reverse=True)
    chosen = ranked[: _MOST_OVER_M if len(result.plan.m) > 1 else _MOST_AT_ONE_M]
    return {test: own for test, own in by_test.items() if test in chosen}


def _falls_short(result: Promises, promise: Promise) -> bool:
    held_out = promise.performance.held_out
    return bool(promise.proportion and held_out and greater(result.probability, held_out.lower))


def _proportions(
    ax: Axes, result: Promises, x: Any, promises: list[Promise], look: MarkerStyle
) -> None:
    shares = np.array([float(promise.proportion or "nan") for promise in promises])
    short = np.array([_falls_short(result, promise) for promise in promises])
    style: dict[str, Any] = {"color": look.colour, "ms": 3.5 if len(x) > 10 else 6, "mew": 0.7}
    ax.plot(x[~short], shares[~short], look.shape, **style)
    ax.plot(x[short], shares[short], look.shape, fillstyle="none", **style)
