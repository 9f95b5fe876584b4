"""Totals as a document and as flat rows."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from npi_exact.analyses import phrases
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, numbered

if TYPE_CHECKING:
    from npi_exact.analyses.totals.mathematics import Totals


def describe(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    opening = [*phrases.plan_sentences(result.plan), criterion, _dependence_sentence(result)]
    cuts = []
    for (test, _), found in groupby(result.results, lambda r: (r.test, r.thresholds)):
        same = list(found)
        cuts.append(
            {"Test": test, "m": NumericCell(phrases.runs([r.m for r in same]))}
            | cells(same[0], style, "thresholds")
            | {"Correct": phrases.counts(same[0].correct, same[0].n)}
        )
    leads = [
        {"Event": f" {relation} ".join(lead.tests)} | cells(lead, style, "m", event)
        for lead in result.comparisons
        for relation, event in (("more than", "greater"), ("at least", "at_least"))
    ]
    tables = [Table.of(cuts, "The people of each group that each test got right.")]
    if result.paired:
        discordant = _discordant_rows(result, style)
        tables.append(Table.of(discordant, "The people that only one of two tests got right."))
    caption = f"NPI lower and upper probabilities for the totals of two tests. {criterion}"
    return [*map(Paragraph, opening), *tables, Table.of(leads, caption, across="Event")]


def _dependence_sentence(result: Totals) -> str:
    if result.paired:
        return "Bounds: paired, from the people that only one of two tests got right."
    if result.study.paired:
        return "Bounds: the tests are taken as independent, although made on the same people."
    return "Bounds: the tests are taken as independent, as the study does not pair their results."


def _discordant_rows(result: Totals, style: Style) -> list[dict[str, str]]:
    rows = []
    for (tests, *_), found in groupby(
        result.comparisons, lambda lead: (lead.tests, lead.only_first, lead.only_second)
    ):
        same = list(found)
        first, second = cells(same[0], style, "only_first", "only_second").values()
        rows.append(
            {"Tests": ", ".join(tests), "m": NumericCell(phrases.runs([lead.m for lead in same]))}
            | {"Only the first right": first, "Only the second right": second}
        )
    return rows


def records(result: Totals, style: Style) -> list[Json]:
    correct = {(r.test, r.m): r.correct for r in result.results}
    return [
        {
            **numbered(test=lead.tests, group=result.study.groups, m=lead.m),
            **numbered(weight=map(number_text, result.weights)),
            **numbered(first_correct=correct[lead.tests[0], lead.m]),
            **numbered(second_correct=correct[lead.tests[1], lead.m]),
            **columns(lead, style, "greater", "at_least"),
            "paired": result.paired,
            **(columns(lead, style, "only_first", "only_second") if result.paired else {}),
        }
        for lead in result.comparisons
    ]
