"""Totals as a document and as flat rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from npi_exact import limits
from npi_exact.analyses import opening, phrases
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, numbered, sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.totals.mathematics import HeldOutLead, Lead, Totals


def describe(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    listed = result._listed(limits.TESTS_IN_PAIRS)
    leads = _lead_rows(result, listed, style)
    caption = f"NPI lower and upper probabilities for the totals of two tests. {criterion}"
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        Table.of(leads, phrases.with_key(caption, leads), across="Event"),
        Table.of(_threshold_rows(result, style), "The people whom each test classified correctly."),
        *phrases.tied_thresholds(result.results, style),
    ]
    if not result.lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For other pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.paired and style.layout != "short":
        discordant = _discordant_rows(listed, style)
        document.append(Table.of(discordant, "The people that only one of two tests got right."))
    methods = [*phrases.plan_sentences(result.plan), criterion, _dependence_sentence(result)]
    methods += phrases.inference_sentences(result)
    return phrases.with_sizes(document, result.study) + phrases.closing(methods)


def _answer(result: Totals, style: Style) -> Iterator[str]:
    """The test that is first for the largest m, and how it fares against the next."""
    ranking, rows = opening.largest_m(result)
    rival = next(test for test in ranking.order if test != ranking.test)
    a, b = (next(row for row in rows if row.test == test) for test in (ranking.test, rival))
    lead = result._lead(a, b)
    yield from opening.against_chance(result.chance, result.study)
    if len({each.unbeaten for each in result.rankings}) > 1:
        yield from opening.over_sweep(result)
    yield from opening.standing(result, ranking, opening.names(rows), "by the weighted total")
    yield (
        f"For m = {sizes_text(ranking.m)}, the NPI probability that {a.test} has a larger total"
        f" than {rival} has {phrases.the_bounds(lead.greater, style)}, and that it has a smaller"
        f" one {phrases.the_bounds(lead.at_least.complement(), style)}."
    )

    def both(found: HeldOutLead) -> str:
        more, fewer = map(phrases.about, (found.greater, found.at_least.complement()))
        return f"{more} for a larger total, and {fewer} for a smaller"

    if lead.predicted:
        yield f"The first data set predicted {both(lead.predicted)}."
    expected = ranking.held_out and both(ranking.held_out)
    yield from opening.expectation(result, a, expected, None, "those bounds are")


def _lead_rows(result: Totals, leads: Sequence[Lead], style: Style) -> list[dict[str, str]]:
    rows, digits = [], phrases.p_digits(result)
    is_corrected = any(lead.held_out for lead in leads)
    is_predicted = any(lead.predicted for lead in leads)
    for lead in leads:
        for relation, event in (("more than", "greater"), ("at least", "at_least")):
            row = {"Event": f" {relation} ".join(lead.tests)} | cells(lead, style, "m")
            if is_predicted:
                row["Predicted*"] = phrases.span(getattr(lead.predicted, event, None))
            row |= cells(lead, style, event)
            if is_corrected:
                row |= phrases.starred(getattr(lead.held_out, event, None))
            if lead.firm is not None:
                row["p"] = phrases.p_number(lead.p_value, digits)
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
            | (
                phrases.validation_counts(result.plan, same[0], {})
                if result.plan.fitted_on
                else {"Correct": phrases.counts(same[0].correct, same[0].n)}
            )
        )
    return rows


def _dependence_sentence(result: Totals) -> str:
    if result.paired:
        return "Bounds: paired, from the people that only one of two tests got right."
    if result.study.paired:
        return "Bounds: the tests are taken as independent, although made on the same people."
    return "Bounds: the tests are taken as independent, as the study does not pair their results."


def _discordant_rows(leads: Sequence[Lead], style: Style) -> list[dict[str, str]]:
    rows = []
    for (tests, *_), found in groupby(
        leads, lambda lead: (lead.tests, lead.only_first, lead.only_second)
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
            **(_beyond_npi(result, lead, style) if result._inference else {}),
        }
        for lead in result.stored_comparisons
    ]


def _beyond_npi(result: Totals, lead: Lead, style: Style) -> Json:
    row = columns(lead, style, "better", "firm", "p_value")
    empty = dict.fromkeys(columns(lead, style, "greater", "at_least"))
    for name in ("held_out", "predicted")[: 1 + bool(result.plan.fitted_on)]:
        found = getattr(lead, name)
        row |= phrases.prefixed(
            name, columns(found, style, "greater", "at_least") if found else empty
        )
    return row
