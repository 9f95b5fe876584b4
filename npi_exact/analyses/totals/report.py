"""Totals as a document and as flat rows."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter

from npi_exact import limits
from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.performance import HeldOut
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.reporting.answer import Answer, p_value_meaning
from npi_exact.analyses.totals.mathematics import HeldOutLead, Lead, Totals
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, sizes_text
from npi_exact.report.tables import Column, PerGroupCell, Table, column, wide

_Answer = Answer[Classification, HeldOut[Fraction]]


def describe(result: Totals, style: Style) -> Document:
    """The report: the first test's lead in words, and each other test's total against it."""
    answer, plan = Answer(result, style, result.against), result.plan
    tables: Document = [_against_comparator(result, answer)]
    if style.layout != "short":
        tables += _details(result, style)
    elif result.all_pairs:
        tables += [Heading("All pairs"), _pairs_table(result, result.comparisons, style)]
    elif len(plan.m) > 1:
        tables += _sweep(result, answer)
    weights = phrases.per_group(result.weights, result.study.groups)
    sentences = [
        *methods.plan_sentences(plan, with_rule=False),
        f"Total: the correct diagnoses among m future people per group, weighted {weights}.",
        _dependence_sentence(result),
        *methods.inference_sentences(result, "the delta method"),
    ]
    return [
        *_opening(result, answer),
        *shared_columns.with_sizes(tables, result.study),
        *methods.closing(result.study, sentences),
    ]


def _opening(result: Totals, answer: _Answer) -> Iterator[Paragraph]:
    """The test that is first for the largest m, and how it fares against the next."""
    ranking, first, study = answer.ranking, answer.first, result.study
    name = opening.names(list(answer.by_test.values()), study)

    def against(subject: str, lead: Lead) -> Iterator[Paragraph]:
        yield Paragraph(
            f"For m = {sizes_text(ranking.m)}, the NPI probability that {subject} has a larger"
            f" total than {lead.tests[1]} has {phrases.the_bounds(lead.greater, answer.style)}."
            " That it has a smaller one has"
            f" {phrases.the_bounds(lead.at_least.complement(), answer.style)}."
        )
        if lead.predicted:
            yield Paragraph(f"The first data set predicted {_both_ways(lead.predicted)}.")

    def of_combination(row: Classification) -> Iterator[Paragraph]:
        lead = result._compare(row, first)
        yield from against(f"the combination {name(row.test)}", lead)
        if lead.held_out:
            yield Paragraph(f"Corrected for optimism, there is {_both_ways(lead.held_out)}.")

    yield from opening.combinations(answer, of_combination)
    yield from opening.against_chance(result.chance, study)
    if len({at_one_m.leaders for at_one_m in result.rankings}) > 1:
        yield from opening.over_sweep(result)
    yield from opening.standing(result, ranking, name, "by the weighted total")
    others = (test for test in ranking.order if test != first.test)
    # The next single test, or a combination if there is none.
    runner_up = answer.by_test[min(others, key=study.combinations.__contains__)]
    yield from against(first.test, result._compare(first, runner_up))
    yield from opening.optimism(result, first, "those bounds are")


def _both_ways(lead: HeldOutLead) -> str:
    larger, smaller = map(phrases.about, (lead.greater, lead.at_least.complement()))
    return f"a probability of {larger} for a larger total, and of {smaller} for a smaller"


def _who_leads(leads: Sequence[Lead | None], comparator: str, m: str, style: Style) -> list[Column]:
    """The columns of bounds on each test's total being below the comparator's, and above it."""
    event = f"its total of correct diagnoses, among the next {m} per group, is"
    means = shared_columns.npi_probability(f"{event} smaller than that of {comparator}")
    smaller = [lead.greater if lead else None for lead in leads]
    larger = [lead.at_least.complement() if lead else None for lead in leads]
    return [
        *shared_columns.lower_and_upper(smaller, style, means, "Worse"),
        *shared_columns.lower_and_upper(larger, style, "The same, for a larger total.", "Better"),
    ]


def _against_comparator(result: Totals, answer: _Answer) -> Table:
    """The table of each test's total against the comparator's, for the largest m."""
    rows, plan, comparator, style = answer.rows, result.plan, answer.comparator, answer.style
    leads = [None if row is comparator else result._compare(comparator, row) for row in rows]
    m = sizes_text(answer.ranking.m)
    compared = _who_leads(leads, comparator.test, m, style)
    counts = shared_columns.observed_counts(rows, plan)
    before = [result._in_first_data_set(lead) if lead else None for lead in leads]
    if any(before):
        means = "The bounds on a smaller total in the first data set, which chose the thresholds."
        first_data = [lead.greater if lead else None for lead in before]
        counts = counts[1:]
        compared = [
            *shared_columns.lower_and_upper(first_data, style, means, "First"),
            *compared[:2],
        ]
    columns = [
        *shared_columns.tests_and_thresholds(rows, plan),
        *counts,
        *answer.comparison([*compared, *answer.p_values()]),
    ]
    caption = f"Each test's total of correct diagnoses against that of {comparator.test}."
    return answer.table(columns, caption)


def _sweep(result: Totals, answer: _Answer) -> Document:
    """A row for each m, with the leading tests side by side."""
    comparator = answer.comparator.test
    others = [row.test for row in answer.rows if row.test != comparator][: limits.TESTS_IN_PAIRS]
    leads = result._compared([(comparator, other) for other in others])
    columns = [
        column("Test", (lead.tests[1] for lead in leads), "test", means="The diagnostic test."),
        shared_columns.m_column(sizes_text(lead.m) for lead in leads),
        *_who_leads(leads, comparator, "m", answer.style),
    ]
    caption = f"Each test's total against that of {comparator}, for each m."
    return [Heading(f"Against {comparator}, for each m"), *wide(Table.of(columns, caption))]


def _details(result: Totals, style: Style) -> Document:
    leads = result._listed(limits.TESTS_IN_PAIRS)
    document: Document = [Heading("Pairs of tests"), _pairs_table(result, leads, style)]
    if not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For other pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.paired:
        caption = "The people that only one of two tests got right."
        document.append(Table.of(_discordant_columns(leads), caption))
    caption = "The people whom each test classified correctly."
    document += [Heading("Thresholds"), Table.of(_threshold_columns(result), caption)]
    return document + shared_columns.tied_thresholds(result.results, result.plan, style)


def _pairs_table(result: Totals, leads: Sequence[Lead], style: Style) -> Table:
    """The table of leads, each with a row for "more than" and one for "at least"."""

    def by_event(leads: Iterable[Lead | HeldOutLead | None]) -> list[Bounds | None]:
        pairs = ((lead.greater, lead.at_least) if lead else (None, None) for lead in leads)
        return [bounds for both in pairs for bounds in both]

    events = (
        f" {words} ".join(lead.tests) for lead in leads for words in ("more than", "at least")
    )
    rows, digits = [lead for lead in leads for _ in range(2)], phrases.p_digits(result)
    event = "The first test's total of correct diagnoses is more than, or at least, the second's."
    columns = [
        column("Event", events, "pair", means=event),
        shared_columns.m_column(sizes_text(row.m) for row in rows),
        *shared_columns.lower_and_upper(
            by_event(leads), style, shared_columns.npi_probability("the event happens")
        ),
        *shared_columns.corrected_bounds(by_event(lead.held_out for lead in leads)),
        *shared_columns.first_bounds(by_event(lead.predicted for lead in leads)),
    ]
    if result._inference:
        p_values = (phrases.p_number(row.p_value, digits) for row in rows)
        ahead = (row.better if row.better and row.firm else "none" for row in rows)
        columns += [
            column("p", p_values, means=p_value_meaning("the difference of the two totals")),
            column("Significant", ahead, means="The test that is significantly ahead, if any."),
        ]
    return Table.of(columns, "NPI lower and upper probabilities for the totals of two tests.")


def _threshold_columns(result: Totals) -> list[Column]:
    stretches = [
        list(stretch) for _, stretch in groupby(result.results, attrgetter("test", "thresholds"))
    ]
    rows = [stretch[0] for stretch in stretches]
    test, *thresholds = shared_columns.tests_and_thresholds(rows, result.plan)
    return [
        test,
        shared_columns.stretches_of_m([row.m for row in stretch] for stretch in stretches),
        *thresholds,
        *shared_columns.gaps([row.thresholds for row in rows]),
        *shared_columns.observed_counts(rows, result.plan),
    ]


def _dependence_sentence(result: Totals) -> str:
    if result.paired:
        return "Bounds: paired, from the people that only one of two tests got right."
    if result.study.paired:
        return "Bounds: the tests are taken as independent, although made on the same people."
    return "Bounds: the tests are taken as independent, as the study does not pair their results."


def _discordant_columns(leads: Sequence[Lead]) -> list[Column]:
    """The people whom only one test of a pair got right, for each stretch of m."""
    grouped = groupby(leads, attrgetter("tests", "only_first", "only_second"))
    stretches = [list(stretch) for _, stretch in grouped]
    rows = [stretch[0] for stretch in stretches]
    means = "In each group, the people whom only that one of the two tests classified correctly."
    only_first = (PerGroupCell(phrases.joined(row.only_first or ())) for row in rows)
    only_second = (PerGroupCell(phrases.joined(row.only_second or ())) for row in rows)
    return [
        column("Tests", (", ".join(row.tests) for row in rows), means="The two tests."),
        shared_columns.stretches_of_m([row.m for row in stretch] for stretch in stretches),
        column("Only the first right", only_first, means=means),
        column("Only the second right", only_second, means=means),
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
    """A lead's columns that lie outside NPI: its significance, correction and prediction."""
    row = columns(lead, style, "better", "firm", "p_value")
    empty = dict.fromkeys(columns(lead, style, "greater", "at_least"))
    for name in ("held_out", "predicted") if result.plan.fitted_on else ("held_out",):
        other_lead = getattr(lead, name)
        row |= flat_rows.prefixed(
            name, columns(other_lead, style, "greater", "at_least") if other_lead else empty
        )
    return row
