"""Promises as a document and as flat rows."""

from collections.abc import Iterator
from typing import Any

from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.promise.mathematics import Promises
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.fields import Json, Style, columns, sizes_text, table_columns


def describe(result: Promises[Any], style: Style) -> Document:
    question = (
        "Proportion: the largest proportion of every group's m future individuals that is correctly"
        " classified with an uncorrected lower probability of at least"
        f" {number_text(result.probability)}."
    )
    performances = [promise.performance for promise in result.results]
    own = [
        *table_columns(performances, style, "test", "m"),
        *table_columns(result.results, style, "proportion"),
        # An interval needs the room of the required counts.
        *([] if performances[0].interval else table_columns(performances, style, "required")),
        *shared_columns.performance_columns(performances, style),
    ]
    return [
        *map(Paragraph, _answer(result, style)),
        shared_columns.keyed_table(own, f"Each test's promise. {question}"),
        *([] if style.layout == "short" else shared_columns.gap_asides(performances)),
        *methods.closing(
            [*methods.plan_sentences(result.plan), question, *methods.inference_sentences(result)]
        ),
    ]


def _answer(result: Promises[Any], style: Style) -> Iterator[str]:
    """The promise to make for the largest m, after that for the smallest."""
    yield from opening.against_chance(result.chance, result.study)
    level, rankings = number_text(result.probability), {r.m: r for r in result.rankings}
    for m in dict.fromkeys((min(rankings), max(rankings))):
        ranking = rankings[m]
        names = opening.names(ranking.performances)
        kind = "a held-out lower" if ranking.held_out else "a lower"
        reach = f"with {kind} probability of at least {level}"
        if ranking.proportion is None:
            who = (
                "no single test can promise a proportion"
                if result.study.combinations
                else "no proportion can be promised"
            )
            yield f"For m = {sizes_text(m)}, {who} {reach}."
            continue
        yield (
            f"For m = {sizes_text(m)}, {names[ranking.test]} can promise the proportion"
            f" {number_text(ranking.proportion)} in every group, {reach}."
        )
        if m == max(rankings):
            yield from opening.standing(result, ranking, names, "at that proportion")
            (row,) = (each for each in ranking.performances if each.test == ranking.test)
            yield from opening.of_criterion(result, ranking, row, style, row.test)

    def figures(row: Performance[Any]) -> str:
        (own,) = (each for each in ranking.combined if each.performance.test == row.test)
        kind = "a held-out lower" if row.held_out else "a lower"
        what = f"the proportion {number_text(own.proportion)}" if own.proportion else "nothing"
        name = phrases.named(own.performance)
        return f"{name} can promise {what}, with {kind} probability of at least {level}."

    yield from opening.combinations(result, ranking, ranking.performances, figures)


def records(result: Promises[Any], style: Style) -> list[Json]:
    return [
        flat_rows.record(result.plan, promise.performance, (), style)
        | columns(promise, style, "proportion")
        for promise in result.results
    ]
