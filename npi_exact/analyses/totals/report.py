"""Totals as a document and as flat rows."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

from npi_exact.analyses import phrases
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, numbered, sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.totals.mathematics import Lead, Totals


def describe(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    leads = _lead_rows(result, style)
    caption = f"NPI lower and upper probabilities for the totals of two tests. {criterion}"
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        Table.of(leads, phrases.with_key(caption, leads), across="Event"),
        Table.of(_threshold_rows(result, style), "The people whom each test classified correctly."),
        *phrases.tied_thresholds(result.results, style),
    ]
    if result.paired and style.layout != "short":
        discordant = _discordant_rows(result, style)
        document.append(Table.of(discordant, "The people that only one of two tests got right."))
    methods = [*phrases.plan_sentences(result.plan), criterion, _dependence_sentence(result)]
    return phrases.with_sizes(document, result.study) + phrases.closing(
        methods, result.bootstrap, has_verdicts=True
    )


def _answer(result: Totals, style: Style) -> list[str]:
    """The test that is ahead for the largest m, and how it fares against its closest rival."""
    m = max(result.plan.m)
    leads = [lead for lead in result.comparisons if lead.m == m]
    wins = Counter(lead.better for lead in leads)
    best = max(result.study.tests, key=wins.__getitem__)
    own = [lead for lead in leads if best in lead.tests]
    level = [test for lead in own if not lead.better for test in lead.tests if test != best]
    if level:
        verdict = f"{phrases.some([best, *level])} are level in their weighted totals."
    else:
        firm = all(lead.firm for lead in own) if result.bootstrap else None
        verdict = f"{best} has the largest weighted total of correct diagnoses in these data."
        verdict += f" {phrases.firmness(firm)}"

    def chances(lead: Lead) -> tuple[Bounds, Bounds]:
        found = lead.held_out or lead
        more, fewer = found.greater, found.at_least.complement()
        return (more, fewer) if lead.tests[0] == best else (fewer, more)

    closest = min(own, key=lambda lead: chances(lead)[0].lower)
    (rival,), (more, fewer) = set(closest.tests) - {best}, chances(closest)
    rows = [row for row in result.results if row.test in closest.tests]
    basis = phrases.basis(result.plan, bool(closest.held_out), rows)
    if closest.held_out and not level and fewer.lower > more.lower:
        verdict += f" After the correction for optimism, {rival} is ahead of it."
    return [
        verdict,
        f"For m = {sizes_text(m)}, the probability that {best} has a larger total than {rival} is"
        f" {phrases.between(more, style)}, and that it has a smaller one"
        f" {phrases.between(fewer, style)} ({basis}).",
    ]


def _lead_rows(result: Totals, style: Style) -> list[dict[str, str]]:
    rows, is_corrected = [], any(lead.held_out for lead in result.comparisons)
    for lead in result.comparisons:
        for relation, event in (("more than", "greater"), ("at least", "at_least")):
            row = {"Event": f" {relation} ".join(lead.tests)} | cells(lead, style, "m", event)
            held_out = cells(lead.held_out, style, event) if lead.held_out else {}
            for end in ("Lower", "Upper") if is_corrected else ():
                row[f"{end}*"] = held_out.get(end, NumericCell())
            if result.bootstrap:
                row["Firm lead"] = lead.better if lead.better and lead.firm else "none"
            rows.append(row)
    return rows


def _threshold_rows(result: Totals, style: Style) -> list[dict[str, str]]:
    rows = []
    for (test, _), found in groupby(result.results, lambda r: (r.test, r.thresholds)):
        same = list(found)
        rows.append(
            {"Test": test, "m": NumericCell(phrases.runs([r.m for r in same]))}
            | cells(same[0], style, "thresholds")
            | {"Correct": phrases.counts(same[0].correct, same[0].n)}
        )
    return rows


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
            **(columns(lead, style, "better", "firm") if result.bootstrap else {}),
            **phrases.held_out_columns(lead.held_out, style, "greater", "at_least"),
        }
        for lead in result.comparisons
    ]
