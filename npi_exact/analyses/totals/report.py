"""Totals as a document and as flat rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from npi_exact import limits
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.totals.mathematics import HeldOutLead, Lead, Totals
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, sizes_text, table_columns
from npi_exact.report.tables import Column, Table, column


def describe(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    listed = result._listed(limits.TESTS_IN_PAIRS)
    caption = f"NPI lower and upper probabilities for the totals of two tests. {criterion}"
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        shared_columns.keyed_table(_lead_columns(result, listed, style), caption),
        Table.of(
            _threshold_columns(result, style), "The people whom each test classified correctly."
        ),
        *shared_columns.tied_thresholds(result.results, style),
    ]
    if not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For other pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.paired and style.layout != "short":
        discordant = _discordant_columns(listed, style)
        document.append(Table.of(discordant, "The people that only one of two tests got right."))
    sentences = [*methods.plan_sentences(result.plan), criterion, _dependence_sentence(result)]
    sentences += methods.inference_sentences(result)
    return shared_columns.with_sizes(document, result.study) + methods.closing(sentences)


def _answer(result: Totals, style: Style) -> Iterator[str]:
    """The test that is first for the largest m, and how it fares against the next."""
    ranking, rows = opening.largest_m(result)
    others = (test for test in ranking.order if test != ranking.test)
    rival = min(others, key=result.study.combinations.__contains__)
    a, b = (next(row for row in rows if row.test == test) for test in (ranking.test, rival))
    lead = result._compare(a, b)
    yield from opening.against_chance(result.chance, result.study)
    if len({each.leaders for each in result.rankings}) > 1:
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
    yield from opening.expectation(result, a, None, None, "those bounds are")

    def against_first(row: Any) -> str:
        own, name = result._compare(row, a), phrases.named(row)
        if own.held_out:
            return f"For {name} against {a.test}, expect {both(own.held_out)}."
        bounds = phrases.the_bounds(own.greater, style)
        predicted = own.predicted and phrases.about(own.predicted.greater)
        bounds += f", where {predicted} was predicted" if predicted else ""
        return f"The NPI probability that {name} has a larger total than {a.test} has {bounds}."

    yield from opening.combinations(result, ranking, rows, against_first)


def _lead_columns(result: Totals, leads: Sequence[Lead], style: Style) -> list[Column]:
    """Each lead has a row for either event."""

    def by_event(found: Iterable[Any]) -> list[Any]:
        return [getattr(own, event, None) for own in found for event in ("greater", "at_least")]

    events = (f" {words} ".join(own.tests) for own in leads for words in ("more than", "at least"))
    rows, digits = [lead for lead in leads for _ in range(2)], phrases.p_digits(result)
    own = [
        column("Event", events, "pair"),
        *table_columns(rows, style, "m"),
        *shared_columns.predictions(by_event(lead.predicted for lead in leads)),
        *shared_columns.bounds_columns(by_event(leads), style),
        *shared_columns.held_out_bounds(by_event(lead.held_out for lead in leads)),
    ]
    if leads[0].firm is not None:
        own.append(column("p", (phrases.p_number(row.p_value, digits) for row in rows)))
        own.append(
            column("Firm lead", (row.better if row.better and row.firm else "none" for row in rows))
        )
    return own


def _threshold_columns(result: Totals, style: Style) -> list[Column]:
    stretches = [
        list(same) for _, same in groupby(result.results, attrgetter("test", "thresholds"))
    ]
    rows, plan = [same[0] for same in stretches], result.plan
    return [
        *table_columns(rows, style, "test"),
        shared_columns.stretches_of_m(stretches),
        *shared_columns.threshold_columns(rows, style),
        *(
            shared_columns.validation_counts(plan, rows)
            if plan.fitted_on
            else [shared_columns.correct_counts(rows)]
        ),
    ]


def _dependence_sentence(result: Totals) -> str:
    if result.paired:
        return "Bounds: paired, from the people that only one of two tests got right."
    if result.study.paired:
        return "Bounds: the tests are taken as independent, although made on the same people."
    return "Bounds: the tests are taken as independent, as the study does not pair their results."


def _discordant_columns(leads: Sequence[Lead], style: Style) -> list[Column]:
    found = groupby(leads, attrgetter("tests", "only_first", "only_second"))
    stretches = [list(same) for _, same in found]
    rows = [same[0] for same in stretches]
    first, second = table_columns(rows, style, "only_first", "only_second")
    return [
        column("Tests", (", ".join(row.tests) for row in rows)),
        shared_columns.stretches_of_m(stretches),
        first._replace(heading="Only the first right"),
        second._replace(heading="Only the second right"),
    ]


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
        row |= flat_rows.prefixed(
            name, columns(found, style, "greater", "at_least") if found else empty
        )
    return row
