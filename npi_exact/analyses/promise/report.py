"""Promises as a document and as flat rows."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from npi_exact.analyses import phrases
from npi_exact.analyses.phrases import record, table_rows, under_table
from npi_exact.core.arithmetic import greater
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns

if TYPE_CHECKING:
    from npi_exact.analyses.promise.mathematics import Promises


def describe(result: Promises, style: Style) -> Document:
    question = (
        "Proportion: the largest share of every group's m future individuals that is right with"
        f" a lower probability of at least {number_text(result.probability)}."
    )
    performances = [promise.performance for promise in result.results]
    rows = [
        cells(promise.performance, style, "test", "m") | cells(promise, style, "proportion") | row
        for promise, row in zip(result.results, table_rows(performances, style), strict=True)
    ]
    return [
        *map(Paragraph, [*phrases.plan_sentences(result.plan), question]),
        Table.of(rows, f"What each test can promise. {question}"),
        *under_table(performances),
        *map(Paragraph, _shortfalls(result)),
    ]


def _shortfalls(result: Promises) -> list[str]:
    sizes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for promise in result.results:
        held_out = promise.performance.held_out
        if promise.proportion and held_out and greater(result.probability, held_out.lower):
            sizes[promise.performance.test].append(promise.performance.m)
    return [
        f"Held out, {test} falls short of {number_text(result.probability)}"
        f" for m = {phrases.runs(m)}."
        for test, m in sizes.items()
    ]


def records(result: Promises, style: Style) -> list[Json]:
    return [
        record(result.plan, promise.performance, (), style) | columns(promise, style, "proportion")
        for promise in result.results
    ]
