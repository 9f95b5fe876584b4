"""Each test's promise over m or, at a single m, the bounds on keeping it."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from npi_exact.analyses.promise.mathematics import Promise, Promises
from npi_exact.analyses.reporting import interval_figures
from npi_exact.analyses.reporting.interval_figures import (
    MOST_BANDS,
    MOST_ROWS,
    REFERENCE,
    Band,
    IntervalRow,
)
from npi_exact.core.decimals import number_text
from npi_exact.report import fields, figures


def draw(result: Promises[Any], given: Any) -> Any:
    """Draw each test's promise as a line over m or, at one m, the bounds on keeping it."""
    by_test, looks = _leading(result), figures.marker_styles(result.study.tests)
    title = f"Largest proportion with lower probability at least {number_text(result.probability)}"
    count = len(result.study.tests)
    facts = [f"the leading {len(by_test)} of {count:,} tests"] if len(by_test) < count else []
    if len(result.plan.m) > 1:
        sweep = [m[0] for m in result.plan.m]
        lines = [
            Band(
                test,
                looks[test],
                sweep,
                np.array([[float(promise.proportion or 0) for promise in promises]] * 2),
            )
            for test, promises in by_test.items()
        ]
        (ax,) = interval_figures.bands([lines], given)
        names = "m", "proportion correctly classified"
        facts.append("not corrected for optimism")
    else:
        rows = [_row(test, looks[test], promise) for test, (promise,) in by_test.items()]
        key = Line2D([], [], **REFERENCE), "required"
        (ax,) = interval_figures.intervals([rows], given, [key])
        interval_figures.reference(ax, float(result.probability))
        names = "probability of reaching that proportion", ""
        facts.append(f"m = {fields.sizes_text(result.plan.m[0])}")
    figures.label(ax, title, *names, "; ".join(facts))
    return figures.finish_figure([ax])


def _row(test: str, look: figures.MarkerStyle, promise: Promise) -> IntervalRow:
    if not promise.proportion:
        return IntervalRow(f"{test}: none", look, None)
    name = f"{test}: {number_text(promise.proportion)}"
    return interval_figures.row_of(promise.performance, name, look)


def _leading(result: Promises) -> dict[str, list[Promise]]:
    """The tests that promise most, best first."""
    by_test = {
        test: list(promises)
        for test, promises in groupby(result.results, lambda p: p.performance.test)
    }

    def merit(test: str) -> tuple[float, float]:
        proportions = sum(float(promise.proportion or 0) for promise in by_test[test])
        return proportions, sum(float(promise.performance.lower) for promise in by_test[test])

    most = MOST_BANDS if len(result.plan.m) > 1 else MOST_ROWS
    return {test: by_test[test] for test in sorted(by_test, key=merit, reverse=True)[:most]}
