"""The tests' bounds and, on request, the verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, combinations, groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.resampling import Spread, VerdictCounts
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.ranking import Ranking
from npi_exact.analyses.reporting import interval_figures, phrases
from npi_exact.analyses.reporting.interval_figures import MOST_BANDS, MOST_ROWS
from npi_exact.errors import InputError, option
from npi_exact.report import fields, figures

_MOST_VERDICT_ROWS, _LONGEST_TITLE = 6, 50
# In points, down from the panel.
_FIRST_ROW, _ROW_HEIGHT = 44, 14
_FIRM: dict[str, Any] = {"marker": "_", "color": "black", "mew": 1.4, "ls": ""}


class Mark(NamedTuple):
    """A verdict as it is drawn: its strength, the better test, and whether it is significant."""

    indication: str
    better: str | None
    firm: bool | None


def draw(result: Comparison[Any], given: Any, verdicts: bool = False) -> Any:
    """One panel with all tests or, of many, the best. Several axes get a pair each."""
    if np.size(given) > 1:
        return draw_pairs(result, given, verdicts)
    tests = _leading(result, MOST_BANDS if len(result.plan.m) > 1 else MOST_ROWS)
    return _panels(result, [tests], given, verdicts)


def draw_verdicts(result: Comparison[Any], given: Any) -> Any:
    return draw(result, given, verdicts=True)


def draw_pairs(result: Comparison[Any], given: Any, verdicts: bool = False) -> Any:
    """A panel for each pair, all on one scale."""
    pairs: list[Sequence[str]] = [*phrases.by_pair(result.comparisons)] or [[*result.study.tests]]
    return _panels(result, pairs, given, verdicts)


def _panels(result: Comparison, panels: Sequence[Sequence[str]], given: Any, verdicts: bool) -> Any:
    """Draw a panel for each list of tests: of intervals at one m, or of bands over a sweep."""
    looks, facts = figures.marker_styles(result.study.tests), criterion_phrase(result)
    by_test = {
        test: list(of_test) for test, of_test in groupby(result.results, lambda row: row.test)
    }
    if len(result.plan.m) == 1:
        order = result.rankings[0].order
        ranked = [[by_test[test][0] for test in sorted(tests, key=order.index)] for tests in panels]
        rows = [
            [interval_figures.row_of(row, row.test, looks[row.test]) for row in ranking]
            for ranking in ranked
        ]
        axes = interval_figures.intervals(rows, given, extra_width=2.5 * verdicts)
        for ax, ranking in zip(axes, ranked, strict=True):
            if verdicts:
                _write_verdicts(ax, ranking, result)
        names, facts = ("probability", ""), f"m = {fields.sizes_text(result.plan.m[0])}; {facts}"
    else:
        sweep = [m[0] for m in result.plan.m]
        bands = [
            [interval_figures.band_of(test, looks[test], sweep, by_test[test]) for test in panel]
            for panel in panels
        ]
        rows_of_marks = [
            _verdict_rows(result, panel, by_test) if verdicts else [] for panel in panels
        ]
        axes = interval_figures.bands(bands, given, 0.6 * verdicts + 0.2 * len(rows_of_marks[0]))
        for ax, marks in zip(axes, rows_of_marks, strict=True):
            if marks:
                _draw_verdict_rows(ax, sweep, marks, looks)
        names = "m", interval_figures.PROBABILITY
    for ax, tests in zip(axes, panels, strict=True):
        figures.label(ax, _title(result, tests), *names, facts)
    return figures.finish_figure(axes)


def _write_verdicts(ax: Axes, ranked: Sequence[Performance], result: Comparison) -> None:
    """Beside each row, the verdict against the first test or the one that was asked for."""
    rival = next((r for r in ranked if r.test == result.against), ranked[0])
    for y, performance in enumerate(ranked):
        if performance is not rival:
            verdict, name = result._compare(rival, performance), figures.shortened(rival.test, 14)
            text = f"no indication against {name}"
            if verdict.better is not None:
                side = "worse" if verdict.better == rival.test else "better"
                text = f"{side} than {name}: {verdict.indication}"
                if verdict.firm is not None:
                    text += ", significant" if verdict.firm else ", not significant"
            note = ax.text(1.02, y, text, transform=ax.get_yaxis_transform(), va="center")
            note.set(size="small", parse_math=False)


def _verdict_rows(
    result: Comparison, tests: Sequence[str], by_test: dict[str, list[Performance]]
) -> list[tuple[str, list[Mark]]]:
    """The rows of marks under a sweep: which test is first, and each pair if those are few."""
    rows_of_marks = (
        [("first", [_first(result, ranking) for ranking in result.rankings])] if tests[2:] else []
    )
    pairs = [pair for pair in combinations(tests, 2) if result.against in (None, *pair)]
    for a, b in pairs if len(pairs) <= _MOST_VERDICT_ROWS else []:
        verdicts = map(result._compare, by_test[a], by_test[b])
        name = f"{figures.shortened(a, 14)} or {figures.shortened(b, 14)}"
        rows_of_marks.append(
            (name, [Mark(verdict.indication, verdict.better, verdict.firm) for verdict in verdicts])
        )
    return rows_of_marks


def _first(result: Comparison, ranking: Ranking) -> Mark:
    """The mark for a ranking's first test.

    A test is first if it beats every other, and strongly so if it beats each of them strongly.
    """
    if len(ranking.unbeaten) > 1:
        return Mark("none", None, False)
    best, *rest = (result.performance(test, ranking.m) for test in ranking.order)
    is_strong = all(result._compare(best, other).indication == "strong" for other in rest)
    is_firm = ranking.firm if ranking.test == best.test else None
    return Mark("strong" if is_strong else "weak", best.test, is_firm)


def _draw_verdict_rows(
    ax: Axes,
    sweep: Sequence[int],
    rows_of_marks: Sequence[tuple[str, Sequence[Mark]]],
    looks: dict[str, figures.MarkerStyle],
) -> None:
    """Rows of marks under the panel. A significant verdict is underlined."""
    places = interval_figures.places_of(sweep)
    size, keys = np.clip(250 / len(sweep), 1, 6), {}
    for row, (name, marks) in enumerate(rows_of_marks):
        drop = _FIRST_ROW + _ROW_HEIGHT * row
        where: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        text = ax.annotate(name, (1.03, 0), (0, -drop), va="center", **where)
        text.set(size="small", parse_math=False)
        by_kind = defaultdict(list)
        for m, mark in zip(sweep, marks, strict=True):
            by_kind[mark.better, mark.indication].append(places[m])
        for (better, strength), x in by_kind.items():
            style = figures.verdict_mark(looks[better] if better else None, strength)
            _under(ax, x, drop, ms=size, ls="", **style)
            words = (
                f"{figures.shortened(better, 20)} better: {strength}" if better else "no indication"
            )
            keys[words] = Line2D([], [], ls="", **style)
        if firm := [places[m] for m, mark in zip(sweep, marks, strict=True) if mark.firm]:
            _under(ax, firm, drop + 5.5, ms=size + 1, **_FIRM)
    entries: figures.Entries = [(keys[words], words) for words in sorted(keys)]
    significance = {mark.firm for _, marks in rows_of_marks for mark in marks if mark.better}
    if True in significance:
        entries.append((Line2D([], [], **_FIRM), "underlined: significant"))
    elif False in significance:
        entries.append((Line2D([], [], ls=""), "none is significant"))
    figures.legend(ax, entries, figures.columns_for(ax, entries), drop + 8)


def _under(ax: Axes, x: Sequence[int], drop: float, **style: Any) -> None:
    """Draw marks at these places along the axis, `drop` points below the panel."""
    lowered = ax.get_xaxis_transform() + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans)
    ax.add_artist(Line2D(x, [0] * len(x), transform=lowered, clip_on=False, **style))


def _leading(result: Comparison, most: int) -> list[str]:
    """At most so many tests to draw, in the study's order.

    They are picked in this order: the test to compare `against`, any that is first for some m, any
    that is unbeaten, and then by their best rank.
    """
    by_rank = chain.from_iterable(zip(*(r.order for r in result.rankings), strict=True))
    unbeaten = (test for ranking in result.rankings for test in ranking.unbeaten)
    firsts = (ranking.order[0] for ranking in result.rankings)
    against = [] if result.against is None else [result.against]
    chosen = set(list(dict.fromkeys(chain(against, firsts, unbeaten, by_rank)))[:most])
    return [test for test in result.study.tests if test in chosen]


def _title(result: Comparison, shown: Sequence[str]) -> str:
    if len(shown) <= 2:
        return " against ".join(shown)
    if len(shown) < (count := len(result.study.tests)):
        return f"The leading {len(shown)} of {count:,} tests"
    title = phrases.series(shown)
    return title if len(title) <= _LONGEST_TITLE else f"{count} tests"


def criterion_phrase(result: Comparison) -> str:
    if result.proportions is None:
        return f"criterion: {result.criterion_name}"
    shares = phrases.per_group(result.proportions, result.study.groups)
    return f"proportion correctly classified: at least {shares}"


def draw_resampling(result: Comparison[Any], given: Any) -> Any:
    """Draw a panel of verdicts for each pair of tests, and one of thresholds for each test."""
    if not (resampling := result.resampling):
        raise InputError(f"a figure of the resamples needs {option('resample')}")
    pairs = phrases.by_pair(resampling.verdicts)
    tests = [
        list(of_test) for _, of_test in groupby(resampling.thresholds, lambda spread: spread.test)
    ]
    axes = figures.make_axes(len(pairs) + len(tests) or 1, given)
    for ax, counts in zip(axes, pairs.values(), strict=False):
        _verdicts(ax, result, counts, resampling.resamples)
    looks = figures.marker_styles(result.study.tests)
    for ax, spreads in zip(axes[len(pairs) :], tests, strict=False):
        _thresholds(ax, _positions(ax, result), spreads, looks[spreads[0].test])
    return figures.finish_figure(axes)


def _positions(ax: Axes, result: Comparison) -> list[int]:
    """Lay out the axis of m, and give the place of each step of the sweep."""
    places = interval_figures.m_axis(ax, (m[0] for m in result.plan.m))
    if len(places) == 1:
        (place,) = places
        ax.set_xticks([place], [fields.sizes_text(result.plan.m[0])])
        ax.set_xlim(place - 1, place + 1)
    return [places[m[0]] for m in result.plan.m]


def _verdicts(ax: Axes, result: Comparison, counts: list[VerdictCounts], resamples: int) -> None:
    """For each m, a stacked bar of how many resamples gave each verdict on a pair."""
    (a, b), positions = counts[0].tests, _positions(ax, result)
    looks = figures.marker_styles(result.study.tests)
    colours = figures.verdict_colours(looks[a], looks[b])
    names = [f"{a}: strong", f"{a}: weak", "no indication", f"{b}: weak", f"{b}: strong"]
    heights = np.array([(c.strong[0], c.weak[0], c.none, c.weak[1], c.strong[1]) for c in counts])
    bottoms = heights.cumsum(axis=1) - heights
    width = 0.85 * min(np.diff(sorted(positions)), default=1)
    entries = []
    # The second test is hatched, so that the two differ in greyscale too.
    hatches = ["", "", "", "////", "////"]
    for name, colour, hatch, height, bottom in zip(
        names, colours, hatches, heights.T, bottoms.T, strict=True
    ):
        bars = ax.bar(
            positions, height, width, bottom, color=colour, ec="black", lw=0.3, hatch=hatch
        )
        entries.append((bars[0], name))
    ax.set_ylim(0, resamples)
    figures.label(ax, f"{a} against {b} (simulated)", "m", "resamples", criterion_phrase(result))
    figures.legend(ax, entries)


def _thresholds(
    ax: Axes, positions: list[int], spreads: list[Spread], look: figures.MarkerStyle
) -> None:
    """For each m, the median and the middle 95% of a test's thresholds over the resamples."""
    # The axes are m, quantile and threshold, and become quantile, threshold and m.
    quantiles = [[list(map(float, point)) for point in (s.low, s.median, s.high)] for s in spreads]
    for low, median, high in zip(*np.transpose(quantiles, (1, 2, 0)), strict=True):
        bars = ax.vlines(positions, low, high, color=look.colour, linewidth=2)
        (dots,) = ax.plot(positions, median, "_", color="black", markersize=6)
    figures.label(ax, f"Thresholds of {spreads[0].test} (simulated)", "m", "threshold")
    figures.legend(ax, [(bars, "95% of resamples"), (dots, "median")])
