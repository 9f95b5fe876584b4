"""Totals as a document and as flat rows."""

from itertools import groupby

from npi_exact.analyses.totals.mathematics import Totals
from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment import phrases
from npi_exact.output.document import Document, Figures, Paragraph, Table
from npi_exact.output.forms import Json, cells, columns, numbered
from npi_exact.output.style import Style


def describe(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    opening = [*phrases.plan_sentences(result.plan), criterion]
    cuts = []
    for (test, _), found in groupby(result.results, lambda r: (r.test, r.thresholds)):
        same = list(found)
        cuts.append(
            {"Test": test, "m": Figures(phrases.runs([r.m for r in same]))}
            | cells(same[0], style, "thresholds")
            | {"Correct": phrases.counts(same[0].correct, same[0].n)}
        )
    leads = [
        {"Event": f" {relation} ".join(lead.tests)} | cells(lead, style, "m", event)
        for lead in result.comparisons
        for relation, event in (("more than", "greater"), ("at least", "at_least"))
    ]
    return [*map(Paragraph, opening), Table.of(cuts), Table.of(leads)]


def records(result: Totals, style: Style) -> list[Json]:
    correct = {(r.test, r.m): r.correct for r in result.results}
    return [
        {
            **numbered(test=lead.tests, group=result.study.groups, m=lead.m),
            **numbered(weight=map(number_text, result.weights)),
            **numbered(first_correct=correct[lead.tests[0], lead.m]),
            **numbered(second_correct=correct[lead.tests[1], lead.m]),
            **columns(lead, style, "greater", "at_least"),
        }
        for lead in result.comparisons
    ]
