"""Selections as a document and as flat rows."""

from collections.abc import Iterator, Sequence
from statistics import median_low

from npi_exact.analyses.reporting import methods, phrases, shared_columns
from npi_exact.analyses.reporting.answer import left_off
from npi_exact.analyses.select.mathematics import Selection, Selections
from npi_exact.analyses.select.probability import Cuts
from npi_exact.data.readings import Reading
from npi_exact.errors import Advice, option
from npi_exact.report import document
from npi_exact.report.fields import Json, Style, columns, numbered
from npi_exact.report.tables import NumberText, NumericCell, Table, column

_MOST_QUOTED = 4
_MOST_ROWS = 30


def describe(result: Selections, style: Style) -> document.Document:
    """The report: the likeliest winner in words, and a table of every group's bounds."""
    sentences = [*methods.study_sentences(result.study), *_event_sentences(result)]
    for side, cuts in (("below", result.cut_below), ("above", result.cut_above)):
        if any(cuts):
            sentences.append(
                f"Terminated tails: results {side} {_cuts(result, cuts)} are only counted."
            )
    rows: Sequence[Selection] = result.results
    notes: list[str] = []
    if style.layout == "short" and len(result.study.tests) > 1:
        rows, notes = _first_rows(result, style)
    event = event_phrase(rows[0])
    ranks = "Groups compete by the result of this rank, from the smallest, among their next m."
    heading = "Group" if len(rows[0].subset) == 1 else "Subset"
    columns = [
        shared_columns.test_names(rows, "The measurement."),
        column("m", (NumericCell(row.m) for row in rows), "m", means=ranks),
        column("Rank", (NumericCell(row.rank) for row in rows), means=ranks),
        column(heading, (", ".join(row.subset) for row in rows), means="The candidate to win."),
        *shared_columns.lower_and_upper(rows, style, shared_columns.npi_probability(event)),
    ]
    table = Table.of(columns, f"NPI lower and upper probabilities that {event}.", notes)
    return [
        *map(document.Paragraph, _answer(result, style)),
        *methods.uncorrected_weights(result.study),
        *shared_columns.with_sizes([table], result.study),
        *methods.closing(result.study, sentences),
    ]


def _middle_rank(result: Selections) -> tuple[int, int]:
    """The last m, and the middle one of its ranks."""
    m = result.results[-1].m
    return m, median_low({row.rank for row in result.results if row.m == m})


def _first_rows(result: Selections, style: Style) -> tuple[Sequence[Selection], list[str]]:
    """The rows of several tests that fit on a screen, and notes on the rest."""
    if len(result.results) <= _MOST_ROWS:
        return result.results, []
    middle, tests = _middle_rank(result), len(result.study.tests)
    rows = [row for row in result.results if (row.m, row.rank) == middle]
    note = f"This is the middle rank of the last m. {option('layout', 'long')} has all."
    notes = [style.worded(Advice(note))] if len(rows) < len(result.results) else []
    subsets = len(rows) // tests
    shown = min(tests, max(1, _MOST_ROWS // subsets))
    shown_tests = list(result.study.tests)[:shown]
    return [row for row in rows if row.test in shown_tests], notes + left_off(shown, tests, style)


def _answer(result: Selections, style: Style) -> Iterator[str]:
    """A sentence on the likeliest winner, for each of a few tests or the first of many."""
    m, rank = _middle_rank(result)
    basis = "next result" if m == 1 else f"result of rank {rank} among the next {m}"
    tests = list(result.study.tests)
    for test in tests if len(tests) <= _MOST_QUOTED else tests[:1]:
        rows = [row for row in result.results if (row.test, row.m, row.rank) == (test, m, rank)]
        best = max(rows, key=lambda row: (row.lower, row.upper))
        others = [row for row in rows if row is not best]
        overlapping = [row.subset[0] for row in others if row.upper >= best.lower]
        by = f"By the {best.best} {test}, taking each group's {basis},"
        if overlapping:
            groups = phrases.some([*best.subset, *overlapping])
            yield f"{by} the bounds single out no group: those of {groups} overlap."
        else:
            who = "the likeliest to win is" if others else "the subset is"
            winners = phrases.series([*map(phrases.group_name, best.subset)])
            yield (
                f"{by} {who} {winners}. The NPI probability that"
                f" {event_phrase(best)} has {phrases.the_bounds(best, style)}."
            )


def event_phrase(row: Selection) -> str:
    if len(row.subset) == 1:
        return "the group beats every other"
    if row.event == "any":
        return "the best group is in the subset"
    return "each group of the subset beats every group outside it"


def _event_sentences(result: Selections) -> list[str]:
    """How the groups compete, and which event the bounds are on."""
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
    return None if cut is None else cut.label or NumberText(cut)


def records(result: Selections, style: Style) -> list[Json]:
    cuts = {"cut_below": result.cut_below, "cut_above": result.cut_above}
    terminated = numbered(**{name: map(_cell, cuts[name]) for name in cuts if any(cuts[name])})
    return [
        {"test": row.test, "subset": ", ".join(row.subset)}
        | columns(row, style, "event", "best", "m", "rank")
        | numbered(group=result.study.groups, n=result.study.tests[row.test].n)
        | terminated
        | columns(row, style, "bounds")
        for row in result.results
    ]
