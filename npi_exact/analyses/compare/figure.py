"""The tests' bounds, with the verdicts marked under them."""

from collections.abc import Mapping, Sequence
from itertools import chain, combinations, groupby
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from npi_exact.analyses.compare import verdict_strip
from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.verdict_strip import Mark, Rows, best_mark, pair_mark
from npi_exact.assessment import interval_figures, phrases
from npi_exact.assessment.interval_figures import PROBABILITY, ends, held_out_key, step_of
from npi_exact.assessment.performance import Performance
from npi_exact.assessment.sweep_figures import m_axis
from npi_exact.output import panels
from npi_exact.output.fields import sizes_text
from npi_exact.output.panels import Entries

_MOST_OVER_M, _MOST_AT_ONE_M, _MOST_ROWS = 6, 24, 6
_LONGEST_TITLE = 50

_ByTest = Mapping[str, Sequence[Performance]]


def draw(result: Comparison, given: Any) -> Any:
    """One panel with all tests or, of many, the best. Several axes get a pair each."""
    if np.size(given) > 1:
        return draw_pairs(result, given)
    if len(result.plan.m) == 1:
        return panels.returned([_one_m(result, given)])
    by_test = _by_test(result)
    shown = {test: by_test[test] for test in _leading(result, _MOST_OVER_M)}
    pairs = [pair for pair in combinations(shown, 2) if result.against in (None, *pair)]
    pairs = pairs if len(pairs) <= _MOST_ROWS else []
    size = (7, 4 + 0.14 * len(pairs)) if len(shown) > 2 else (4.6, 4)
    (ax,) = panels.panels(1, given, size)
    positions = m_axis(ax, result.plan.m)
    looks = _looks(result, list(shown))
    entries = interval_figures.over_m(ax, positions, shown, looks)
    entries += _the_rest(ax, positions, [own for test, own in by_test.items() if test not in shown])
    rows: Rows = {
        _row_name(result, pair): list(map(pair_mark, positions, *map(by_test.__getitem__, pair)))
        for pair in pairs
    }
    if len(by_test) > 2:
        rows = {("best",): list(map(best_mark, positions, result.rankings)), **rows}
    entries += held_out_key(result.results)
    entries += verdict_strip.draw(ax, rows, looks, step_of(positions))
    _finish(result, ax, _title(result, list(shown)), entries)
    return panels.returned([ax])


def draw_pairs(result: Comparison, given: Any) -> Any:
    """A panel for each pair, all on one scale."""
    by_test, looks = _by_test(result), panels.looks(result.study.tests)
    pairs: list[tuple[str, ...]] = [*phrases.by_pair(result.comparisons)] or [tuple(by_test)]
    axes = panels.panels(len(pairs), given, size=(4.8, 4.3))
    keys = []
    for ax, pair in zip(axes, pairs, strict=True):
        positions = m_axis(ax, result.plan.m)
        keys.append(interval_figures.over_m(ax, positions, {t: by_test[t] for t in pair}, looks))
    panels.share_scale(axes)
    for ax, pair, entries in zip(axes, pairs, keys, strict=True):
        own = [by_test[test] for test in pair]
        rows: Rows = {("better",): list(map(pair_mark, positions, *own))} if len(pair) == 2 else {}
        entries += held_out_key(list(chain(*own)))
        entries += verdict_strip.draw(ax, rows, looks, step_of(positions))
        _finish(result, ax, " against ".join(pair), entries)
    return panels.returned(axes)


def _one_m(result: Comparison, given: Any) -> Axes:
    """An interval for each test, and under it the verdicts against the tests before it."""
    (ranking,), tests = result.rankings, _leading(result, _MOST_AT_ONE_M)
    if len(result.study.tests) > _MOST_ROWS + 1:
        tests = [test for test in ranking.order if test in tests]
    by_test = {performance.test: performance for performance in result.results}
    places = {test: place for place, test in enumerate(tests)}
    (ax,) = panels.panels(1, given, size=(min(4.2 + 0.15 * len(tests), 7), 4.4))
    drop, looks = panels.name_ticks(ax, tests), _looks(result, tests)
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
    entries = held_out_key(result.results) + verdict_strip.draw(ax, rows, looks, 1)
    subtitle = f"m = {sizes_text(ranking.m)}; {criterion_phrase(result)}"
    panels.label(ax, _title(result, tests), "", PROBABILITY, subtitle)
    if entries:
        panels.legend(ax, entries, panels.columns_for(ax, entries), drop + 8)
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


def _looks(result: Comparison, shown: Sequence[str]) -> dict[str, panels.Look]:
    """Of many tests, those that are shown get the looks that differ most."""
    return panels.looks([*shown, *(test for test in result.study.tests if test not in shown)])


def _the_rest(ax: Axes, positions: list[int], rest: Sequence[Sequence[Performance]]) -> Entries:
    if not rest:
        return []
    order = np.argsort(positions)
    lower, upper = np.stack([ends([r.bounds for r in own]) for own in rest], axis=1)[..., order]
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


def _finish(result: Comparison, ax: Axes, title: str, entries: Entries) -> None:
    panels.label(ax, title, "m", PROBABILITY, criterion_phrase(result))
    panels.legend(ax, entries, panels.columns_for(ax, entries))
