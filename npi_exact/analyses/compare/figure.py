"""The tests' bounds, with the verdicts marked under them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, combinations, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from npi_exact.analyses import interval_figures, phrases
from npi_exact.analyses.compare.resampling import Spread, VerdictCounts
from npi_exact.analyses.performance import Conclusion, Performance, verdict
from npi_exact.errors import InputError, option
from npi_exact.report import fields, figures

if TYPE_CHECKING:
    from npi_exact.analyses.compare.mathematics import Comparison, Ranking

_NEITHER = figures.MarkerStyle("0.4", ".")
_SHADE: dict[str, Any] = {"facecolor": "#FFF3A6", "edgecolor": "0.6", "linewidth": 0.4}
_ROW_POINTS = 10


class Mark(NamedTuple):
    place: int
    outcome: Conclusion | None
    differs_held_out: bool


# Each row's marks, by the words and names that label it.
Rows: TypeAlias = Mapping[tuple[str, ...], Sequence[Mark]]


def pair_mark(place: int, a: Performance, b: Performance) -> Mark:
    found = verdict(a, b)
    outcome = Conclusion(found.indication, found.better)
    return Mark(place, outcome, found.held_out not in (None, outcome))


def best_mark(place: int, ranking: Ranking) -> Mark:
    """A test is best if it beats every other, and strongly so if it beats each strongly."""
    outcome, strength_differs = Conclusion("none", None), False
    if len(ranking.unbeaten) == 1:
        best, *rest = ranking.performances
        verdicts = [verdict(best, other) for other in rest]
        is_strong = all(found.indication == "strong" for found in verdicts)
        stays_strong = all((found.held_out or found).indication == "strong" for found in verdicts)
        outcome = Conclusion("strong" if is_strong else "weak", best.test)
        strength_differs = is_strong != stays_strong
    held_out = ranking.unbeaten_held_out or ranking.unbeaten
    return Mark(place, outcome, strength_differs or set(held_out) != set(ranking.unbeaten))


def draw_verdict_strip(
    ax: Axes, rows: Rows, looks: Mapping[str, figures.MarkerStyle], step: int
) -> figures.Entries:
    """A strong mark is filled, and one that differs held out is shaded."""
    if not rows:
        return []
    height = min(_ROW_POINTS / (72 * ax.bbox.height / ax.figure.dpi), 0.45 / len(rows))
    bottom, top = ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if max(bottom, 0) <= tick <= min(top, 1)])
    share = height * (len(rows) + 0.5)
    ax.set_ylim(top - (top - bottom) / (1 - share), top)
    ax.plot([0, 1], [share, share], color="0.8", linewidth=0.6, transform=ax.transAxes)
    strip, size = (
        ax.get_xaxis_transform(),
        min(max(0.75 * interval_figures.points(ax, step), 0.5), 5),
    )
    width = step * min(1, 14 / interval_figures.points(ax, step))
    for row, (words, marks) in enumerate(rows.items()):
        y = height * (len(rows) - row - 0.3)
        name = " ".join(figures.shortened(word, 14) for word in words)
        text = ax.text(1.005, y, name, va="center", transform=ax.transAxes)
        text.set(size="x-small", parse_math=False)
        places = defaultdict(list)
        for mark in marks:
            if mark.outcome:
                places[mark.outcome].append(mark.place)
            if mark.differs_held_out:
                corner = mark.place - width / 2, y - height / 2
                ax.add_artist(Rectangle(corner, width, height, transform=strip, **_SHADE))
        for outcome, x in places.items():
            look = _NEITHER if outcome.better is None else looks[outcome.better]
            (line,) = ax.plot(x, [y] * len(x), look.shape, color=look.colour, transform=strip)
            line.set(ms=size, mew=size / 6)
            line.set(fillstyle="none" if outcome.indication == "weak" else "full")
    return _keys([mark for marks in rows.values() for mark in marks])


def _keys(marks: Sequence[Mark]) -> figures.Entries:
    any_test = figures.MarkerStyle("0.2", "p")
    keys = {
        "strong": (interval_figures.key(any_test), "filled: strongly better"),
        "weak": (interval_figures.key(any_test, is_filled=False), "hollow: weakly better"),
        "none": (interval_figures.key(_NEITHER), "no indication"),
    }
    shown = {mark.outcome.indication for mark in marks if mark.outcome}
    entries: figures.Entries = [entry for strength, entry in keys.items() if strength in shown]
    if any(mark.differs_held_out for mark in marks):
        entries.append((Patch(**_SHADE), "held-out verdict differs"))
    return entries


_MOST_OVER_M, _MOST_AT_ONE_M, _MOST_ROWS = 6, 24, 6
_LONGEST_TITLE = 50

_ByTest = Mapping[str, Sequence[Performance]]


def draw(result: Comparison[Any], given: Any) -> Any:
    """One panel with all tests or, of many, the best. Several axes get a pair each."""
    if np.size(given) > 1:
        return draw_pairs(result, given)
    if len(result.plan.m) == 1:
        return figures.finish_figure([_one_m(result, given)])
    by_test = _by_test(result)
    shown = {test: by_test[test] for test in _leading(result, _MOST_OVER_M)}
    pairs = [pair for pair in combinations(shown, 2) if result.against in (None, *pair)]
    pairs = pairs if len(pairs) <= _MOST_ROWS else []
    size = (7, 4 + 0.14 * len(pairs)) if len(shown) > 2 else (4.6, 4)
    (ax,) = figures.make_axes(1, given, size)
    positions = interval_figures.m_axis(ax, result.plan.m)
    looks = _looks(result, list(shown))
    entries = interval_figures.over_m(ax, positions, shown, looks)
    entries += _the_rest(ax, positions, [own for test, own in by_test.items() if test not in shown])
    rows: Rows = {
        _row_name(result, pair): list(map(pair_mark, positions, *map(by_test.__getitem__, pair)))
        for pair in pairs
    }
    if len(by_test) > 2:
        rows = {("best",): list(map(best_mark, positions, result.rankings)), **rows}
    entries += interval_figures.held_out_key(result.results)
    entries += draw_verdict_strip(ax, rows, looks, interval_figures.step_of(positions))
    _finish(result, ax, _title(result, list(shown)), entries)
    return figures.finish_figure([ax])


def draw_pairs(result: Comparison[Any], given: Any) -> Any:
    """A panel for each pair, all on one scale."""
    by_test, looks = _by_test(result), figures.marker_styles(result.study.tests)
    pairs: list[tuple[str, ...]] = [*phrases.by_pair(result.comparisons)] or [tuple(by_test)]
    axes = figures.make_axes(len(pairs), given, size=(4.8, 4.3))
    keys = []
    for ax, pair in zip(axes, pairs, strict=True):
        positions = interval_figures.m_axis(ax, result.plan.m)
        keys.append(interval_figures.over_m(ax, positions, {t: by_test[t] for t in pair}, looks))
    figures.share_scale(axes)
    for ax, pair, entries in zip(axes, pairs, keys, strict=True):
        own = [by_test[test] for test in pair]
        rows: Rows = {("better",): list(map(pair_mark, positions, *own))} if len(pair) == 2 else {}
        entries += interval_figures.held_out_key(list(chain(*own)))
        entries += draw_verdict_strip(ax, rows, looks, interval_figures.step_of(positions))
        _finish(result, ax, " against ".join(pair), entries)
    return figures.finish_figure(axes)


def _one_m(result: Comparison, given: Any) -> Axes:
    """An interval for each test, and under it the verdicts against the tests before it."""
    (ranking,), tests = result.rankings, _leading(result, _MOST_AT_ONE_M)
    if len(result.study.tests) > _MOST_ROWS + 1:
        tests = [test for test in ranking.order if test in tests]
    by_test = {performance.test: performance for performance in result.results}
    places = {test: place for place, test in enumerate(tests)}
    (ax,) = figures.make_axes(1, given, size=(min(4.2 + 0.15 * len(tests), 7), 4.4))
    drop, looks = figures.name_ticks(ax, tests), _looks(result, tests)
    width = 0.7 * interval_figures.points(ax, 1)
    for test, place in places.items():
        interval_figures.intervals(ax, [place], [by_test[test]], looks[test], width)
    rivals = {test: tests[place + 1 :] for test, place in places.items() if test != tests[-1]}
    if result.against is not None:
        rivals = {result.against: [test for test in tests if test != result.against]}
    rows: Rows = {
        ("against", rival): [pair_mark(places[t], by_test[t], by_test[rival]) for t in others]
        for rival, others in rivals.items()
        if len(rivals) <= _MOST_ROWS
    }
    if len(tests) > 2:
        rows = {("unbeaten",): _best_marks(result, places), **rows}
    entries = interval_figures.held_out_key(result.results) + draw_verdict_strip(ax, rows, looks, 1)
    subtitle = f"m = {fields.sizes_text(ranking.m)}; {criterion_phrase(result)}"
    figures.label(ax, _title(result, tests), "", interval_figures.PROBABILITY, subtitle)
    if entries:
        figures.legend(ax, entries, figures.columns_for(ax, entries), drop + 8)
    return ax


def _best_marks(result: Comparison, places: Mapping[str, int]) -> list[Mark]:
    """A mark for each unbeaten test, and an empty box for one that is so only when held out."""
    (ranking,) = result.rankings
    best = best_mark(0, ranking)
    unbeaten, held_out = set(ranking.unbeaten), set(ranking.unbeaten_held_out or ranking.unbeaten)
    is_alone = len(unbeaten) == 1
    return [
        Mark(place, best.outcome, best.differs_held_out if is_alone else test not in held_out)
        if test in unbeaten
        else Mark(place, None, test in held_out)
        for test, place in places.items()
    ]


def _by_test(result: Comparison) -> _ByTest:
    return {test: list(own) for test, own in groupby(result.results, attrgetter("test"))}


def _leading(result: Comparison, most: int) -> list[str]:
    """In the study's order: the test to compare `against`, and those that most often rank high."""
    by_rank = chain.from_iterable(zip(*(r.order for r in result.rankings), strict=True))
    unbeaten = (test for ranking in result.rankings for test in ranking.unbeaten)
    firsts = (ranking.order[0] for ranking in result.rankings)
    against = [] if result.against is None else [result.against]
    chosen = set(list(dict.fromkeys(chain(against, firsts, unbeaten, by_rank)))[:most])
    return [test for test in result.study.tests if test in chosen]


def _looks(result: Comparison, shown: Sequence[str]) -> dict[str, figures.MarkerStyle]:
    """Of many tests, those that are shown get the looks that differ most."""
    return figures.marker_styles(
        [*shown, *(test for test in result.study.tests if test not in shown)]
    )


def _the_rest(
    ax: Axes, positions: list[int], rest: Sequence[Sequence[Performance]]
) -> figures.Entries:
    if not rest:
        return []
    order = np.argsort(positions)
    lower, upper = np.stack(
        [interval_figures.ends([r.bounds for r in own]) for own in rest], axis=1
    )[..., order]
    band = ax.fill_between(
        np.sort(positions), lower.min(axis=0), upper.max(axis=0), color="0.94", linewidth=0
    )
    return [(band, f"range of the other {len(rest):,}")]


def _row_name(result: Comparison, pair: tuple[str, str]) -> tuple[str, ...]:
    return (pair[0], "or", pair[1]) if len(result.study.tests) > 2 else ("better",)


def _title(result: Comparison, shown: Sequence[str]) -> str:
    if len(shown) < (count := len(result.study.tests)):
        return f"The leading {len(shown)} of {count:,} tests"
    title = " against ".join(shown) if count <= 2 else phrases.series(shown)
    return title if count <= 2 or len(title) <= _LONGEST_TITLE else f"{count} tests"


def criterion_phrase(result: Comparison) -> str:
    return f"share right: at least {phrases.per_group(result.proportions, result.study.groups)}"


def _finish(result: Comparison, ax: Axes, title: str, entries: figures.Entries) -> None:
    figures.label(ax, title, "m", interval_figures.PROBABILITY, criterion_phrase(result))
    figures.legend(ax, entries, figures.columns_for(ax, entries))


def draw_resampling(result: Comparison[Any], given: Any) -> Any:
    if not (resampling := result.resampling):
        raise InputError(f"a figure of the resamples needs {option('resample')}")
    pairs = phrases.by_pair(resampling.verdicts)
    tests = [list(own) for _, own in groupby(resampling.thresholds, lambda spread: spread.test)]
    axes = figures.make_axes(len(pairs) + len(tests) or 1, given)
    for ax, counts in zip(axes, pairs.values(), strict=False):
        _verdicts(ax, result, counts, resampling.resamples)
    by_test = figures.marker_styles(result.study.tests)
    for ax, spreads in zip(axes[len(pairs) :], tests, strict=False):
        _thresholds(
            ax, interval_figures.m_axis(ax, result.plan.m), spreads, by_test[spreads[0].test]
        )
    return figures.finish_figure(axes)


def _verdicts(ax: Axes, result: Comparison, counts: list[VerdictCounts], resamples: int) -> None:
    (a, b), positions = counts[0].tests, interval_figures.m_axis(ax, result.plan.m)
    by_test = figures.marker_styles(result.study.tests)
    colours = figures.verdict_colours(by_test[a], by_test[b])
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
    low, median, high = np.array(
        [[list(map(float, point)) for point in (s.low, s.median, s.high)] for s in spreads]
    ).transpose(1, 2, 0)
    for own_low, own_median, own_high in zip(low, median, high, strict=True):
        bars = ax.vlines(positions, own_low, own_high, color=look.colour, linewidth=2)
        (dots,) = ax.plot(
            positions, own_median, look.shape, color="white", mec="black", markersize=4
        )
    figures.label(ax, f"Thresholds of {spreads[0].test} (simulated)", "m", "threshold")
    figures.legend(ax, [(bars, "95% of resamples"), (dots, "median")])
