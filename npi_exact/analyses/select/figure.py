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
    is_sweep = len({(r.m, r.rank) for r in result.results}) > 1
    looks, is_over_m = marker_styles(result.study.tests), len({r.m for r in result.results}) > 1
    panels: dict[tuple[str, str], list[Selection]] = defaultdict(list)
    for r in result.results:
        panels[r.test, ", ".join(r.subset) if is_sweep else f"rank {r.rank} of {r.m}"].append(r)
    if is_sweep:
        drawn = [
            _bands(selections, looks[test], is_over_m) for (test, _), selections in panels.items()
        ]
        axes, names = bands(drawn, given), ("m" if is_over_m else "rank", PROBABILITY)
    else:
        rows = [
            [IntervalRow(", ".join(r.subset), looks[r.test], r.bounds) for r in selections]
            for selections in panels.values()
        ]
        axes, names = intervals(rows, given), ("probability", "group")
    for ax, ((test, title), (first, *_)) in zip(axes, panels.items(), strict=True):
        label(ax, f"{test}: {title}, {first.best} wins", *names, event_phrase(first))
    return finish_figure(axes)


def _bands(rows: list[Selection], look: MarkerStyle, is_over_m: bool) -> list[Band]:
    by_name = defaultdict(list)
    for r in rows:
        by_name[f"rank {r.rank}" if is_over_m else f"m = {r.m}"].append(r)
    return [
        Band(
            name,
            look,
            [r.m if is_over_m else r.rank for r in selections],
            ends(r.bounds for r in selections),
        )
        for name, selections in by_name.items()
    ]
