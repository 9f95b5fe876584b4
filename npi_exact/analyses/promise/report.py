"""Promises as a document and as flat rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from npi_exact.analyses import phrases
from npi_exact.analyses.phrases import record, table_rows
from npi_exact.core.arithmetic import greater
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.promise.mathematics import Promise, Promises


def describe(result: Promises[Any], style: Style) -> Document:
    question = (
        "Proportion: the largest proportion of every group's m future individuals that is correctly"
        f" classified with a lower probability of at least {number_text(result.probability)}."
    )
    performances = [promise.performance for promise in result.results]
    rows = [
        cells(promise.performance, style, "test", "m") | cells(promise, style, "proportion") | row
        for promise, row in zip(result.results, table_rows(performances, style), strict=True)
    ]
    return [
        *map(Paragraph, _answer(result, style)),
        Table.of(rows, phrases.with_key(f"What each test can promise. {question}", rows)),
        *([] if style.layout == "short" else phrases.gap_asides(performances)),
        *map(Paragraph, _shortfalls(result)),
        *phrases.closing([*phrases.plan_sentences(result.plan), question], result.bootstrap),
    ]


def _answer(result: Promises[Any], style: Style) -> Iterator[str]:
    """The largest promise, for the smallest and the largest m."""
    level = number_text(result.probability)
    for m in dict.fromkeys((min(result.plan.m), max(result.plan.m))):
        promises = (each for each in result.results if each.performance.m == m)
        best = max(promises, key=lambda each: (each.proportion or 0, each.performance.lower))
        found = best.performance
        if best.proportion is None:
            yield f"For m = {sizes_text(m)}, no promise has a lower probability of {level}."
            continue
        basis = phrases.basis(result.plan, bool(found.held_out), [found])
        short = f", which falls short of {level}" if _falls_short(result, best) else ""
        yield (
            f"For m = {sizes_text(m)}, the largest promise with a lower probability of at least"
            f" {level} is the proportion {number_text(best.proportion)} in every group: that"
            f" {phrases.enough_correct(found, result.study.groups)}. The probability of keeping it"
            f" is {phrases.between(found.held_out or found, style)} ({basis}){short}."
        )


def _falls_short(result: Promises[Any], promise: Promise[Any]) -> bool:
    held_out = promise.performance.held_out
    return bool(promise.proportion and held_out and greater(result.probability, held_out.lower))


def _shortfalls(result: Promises[Any]) -> list[str]:
    sizes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for promise in result.results:
        if _falls_short(result, promise):
            sizes[promise.performance.test].append(promise.performance.m)
    level = number_text(result.probability)
    return [
        f"Held out, {test} falls short of {level} for m = {phrases.runs(m)}."
        for test, m in sizes.items()
    ]


def records(result: Promises[Any], style: Style) -> list[Json]:
    return [
        record(result.plan, promise.performance, (), style) | columns(promise, style, "proportion")
        for promise in result.results
    ]
