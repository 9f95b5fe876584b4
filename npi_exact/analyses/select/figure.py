"""Each group's bounds on being the best, or a subset's bounds over m or the rank."""

from collections import defaultdict
from typing import Any

from npi_exact.analyses.reporting.interval_figures import (
    PROBABILITY,
    Band,
    IntervalRow,
    bands,
    ends,
    intervals,
)
from npi_exact.analyses.select.mathematics import Selection, Selections
from npi_exact.analyses.select.report import event_phrase
from npi_exact.report.figures import MarkerStyle, finish_figure, label, marker_styles


def draw(result: Selections, given: Any) -> Any:
    """Draw a panel for each test or, if m or the rank varies, for each test and subset."""
    is_sweep = len({(row.m, row.rank) for row in result.results}) > 1
    looks, is_over_m = marker_styles(result.study.tests), len({row.m for row in result.results}) > 1
    panels: dict[tuple[str, str], list[Selection]] = defaultdict(list)
    for row in result.results:
        panels[
            row.test, ", ".join(row.subset) if is_sweep else f"rank {row.rank} of {row.m}"
        ].append(row)
    if is_sweep:
        drawn = [
            _bands(selections, looks[test], is_over_m) for (test, _), selections in panels.items()
        ]
        axes, names = bands(drawn, given), ("m" if is_over_m else "rank", PROBABILITY)
    else:
        rows = [
            [IntervalRow(", ".join(row.subset), looks[row.test], row.bounds) for row in selections]
            for selections in panels.values()
        ]
        axes, names = intervals(rows, given), ("probability", "group")
    for ax, ((test, title), (first, *_)) in zip(axes, panels.items(), strict=True):
        label(ax, f"{test}: {title}, {first.best} wins", *names, event_phrase(first))
    return finish_figure(axes)


def _bands(rows: list[Selection], look: MarkerStyle, is_over_m: bool) -> list[Band]:
    """A band over m for each rank or, at one m, a band over the ranks."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[f"rank {row.rank}" if is_over_m else f"m = {row.m}"].append(row)
    return [
        Band(
            name,
            look,
            [row.m if is_over_m else row.rank for row in selections],
            ends(row.bounds for row in selections),
        )
        for name, selections in by_name.items()
    ]
