"""Selections as a document and as flat rows."""

from collections.abc import Iterator

from npi_exact.analyses.reporting import methods, phrases, shared_columns
from npi_exact.analyses.select.mathematics import Selection, Selections
from npi_exact.analyses.select.probability import Cuts
from npi_exact.data.readings import Reading
from npi_exact.report import document, tables, writers
from npi_exact.report.fields import Json, Style, columns, numbered, table_columns

_MOST_QUOTED = 4


def describe(result: Selections, style: Style) -> document.Document:
    opening = [*methods.study_sentences(result.study), *_event_sentences(result)]
    for side, cuts in (("below", result.cut_below), ("above", result.cut_above)):
        if any(cuts):
            opening.append(
                f"Terminated tails: results {side} {_cuts(result, cuts)} are only counted."
            )
    heading = "Group" if len(result.results[0].subset) == 1 else "Subset"
    own = table_columns(result.results, style, "test", "m", "rank", "bounds")
    own.insert(3, tables.column(heading, (", ".join(row.subset) for row in result.results)))
    caption = f"NPI lower and upper probabilities that {event_phrase(result.results[0])}."
    answer = map(
        document.Paragraph, [*_answer(result, style), *methods.uncorrected_weights(result.study)]
    )
    table = shared_columns.with_sizes([tables.Table.of(own, caption)], result.study)
    return [*answer, *table, *methods.closing(opening)]


def _answer(result: Selections, style: Style) -> Iterator[str]:
    """For the first few tests, the likeliest winner, if any, at the last m and its middle rank."""
    m = result.results[-1].m
    ranks = sorted({row.rank for row in result.results if row.m == m})
    rank = ranks[(len(ranks) - 1) // 2]
    basis = "next result" if m == 1 else f"result of rank {rank} among the next {m}"
    for test in list(result.study.tests)[:_MOST_QUOTED]:
        rows = [row for row in result.results if (row.test, row.m, row.rank) == (test, m, rank)]
        best = max(rows, key=lambda row: (row.lower, row.upper))
        others = [row for row in rows if row is not best]
        level = [row.subset[0] for row in others if row.upper >= best.lower]
        by = f"By the {best.best} {test}, taking each group's {basis},"
        if level:
            groups = phrases.some([*best.subset, *level])
            yield f"{by} the bounds single out no group: those of {groups} overlap."
        else:
            who = "the likeliest to win is" if others else "the subset is"
            yield (
                f"{by} {who} {phrases.series(best.subset)}. The NPI probability that"
                f" {event_phrase(best)} has {phrases.the_bounds(best, style)}."
            )


def event_phrase(row: Selection) -> str:
    if len(row.subset) == 1:
        return "the group beats every other"
    if row.event == "any":
        return "the best group is in the subset"
    return "each group of the subset beats every group outside it"


def _event_sentences(result: Selections) -> list[str]:
    best = {row.test: row.best for row in result.results}
    smallest = [test for test in best if best[test] == "smallest"]
    wins = "the smallest wins" if smallest else "the largest wins"
    if 0 < len(smallest) < len(best):
        wins = f"the largest wins, but for {phrases.series(smallest)} (decreasing) the smallest"
    return [
        f"Groups compete by one of m future results, ranked from the smallest, and {wins}.",
        f"Event: {event_phrase(result.results[0])}. Ties count against the lower probability and"
        " for the upper.",
    ]


def _cuts(result: Selections, cuts: Cuts) -> str:
    if all(cut == cuts[0] for cut in cuts):
        return str(cuts[0])
    groups = result.study.groups
    return phrases.series(
        [f"{cut} in {name}" for cut, name in zip(cuts, groups, strict=True) if cut]
    )


def _cell(cut: Reading | None) -> str | None:
    return None if cut is None else cut.label or writers.NumberText(cut)


def records(result: Selections, style: Style) -> list[Json]:
    cuts = {"cut_below": result.cut_below, "cut_above": result.cut_above}
    terminated = numbered(**{name: map(_cell, cuts[name]) for name in cuts if any(cuts[name])})
    return [
        {"test": r.test, "subset": ", ".join(r.subset)}
        | columns(r, style, "event", "best", "m", "rank")
        | numbered(group=result.study.groups, n=result.study.tests[r.test].n)
        | terminated
        | columns(r, style, "bounds")
        for r in result.results
    ]
