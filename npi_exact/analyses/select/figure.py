"""Each group's bounds on being the best, or a subset's bounds over m and the rank."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from npi_exact.analyses.interval_figures import bars
from npi_exact.analyses.select.report import event_phrase
from npi_exact.report.figures import finish_figure, label, make_axes, marker_styles
from npi_exact.report.text import printable

if TYPE_CHECKING:
    from npi_exact.analyses.select.mathematics import Selection, Selections

_MOST_TICKS = 12
_LETTERS_ACROSS = 45


def draw(result: Selections, given: Any) -> Any:
    """With one m and rank, a panel for each test. Otherwise one for each test and subset."""
    is_sweep = len({(r.m, r.rank) for r in result.results}) > 1
    by_title: dict[tuple[str, str], list[Selection]] = defaultdict(list)
    for r in result.results:
        by_title[r.test, ", ".join(r.subset) if is_sweep else f"rank {r.rank} of {r.m}"].append(r)
    axes, by_test = make_axes(len(by_title), given), marker_styles(result.study.tests)
    for ax, ((test, title), rows) in zip(axes, by_title.items(), strict=True):
        ticks = [f"{r.rank} of {r.m}" if is_sweep else ", ".join(r.subset) for r in rows]
        places = list(range(len(rows)))
        ax.set_xlim(-0.5, len(rows) - 0.5)
        bars(ax, places, {"bounds": [r.bounds for r in rows]}, [by_test[test].colour])
        step = len(rows) // _MOST_TICKS + 1 if is_sweep else 1
        names = list(map(printable, ticks[::step]))
        is_crowded = len(names) * max(map(len, names)) > _LETTERS_ACROSS
        ax.set_xticks(places[::step], names, parse_math=False, rotation=90 if is_crowded else 0)
        ax.set_ylim(-0.02, 1.08)
        heading = f"{test}: {title}, {rows[0].best} wins"
        label(ax, heading, "rank of m" if is_sweep else "group", "lower to upper probability")
        ax.text(0.5, 0.98, event_phrase(rows[0]), transform=ax.transAxes, ha="center", size="small")
    return finish_figure(axes)
