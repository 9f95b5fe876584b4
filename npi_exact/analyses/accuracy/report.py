"""Sensitivity, specificity and predictive values as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from npi_exact import limits
from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy, QuantityLead
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    TITLES,
    Prediction,
    Quantity,
    Share,
    TwoByTwo,
    trials,
)
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, table_columns
from npi_exact.report.tables import Column, NumericCell, Table, column
from npi_exact.stats.confidence import ConfidenceInterval

__all__ = ["describe", "records"]

_Stretches = Sequence[Sequence[TwoByTwo]]
_QUOTED: tuple[Quantity, ...] = ("sensitivity", "specificity")


def describe(result: BinaryAccuracy, style: Style) -> Document:
    well, ill = result.study.groups
    found = groupby(result.tables, attrgetter("test", "thresholds", "held_out"))
    stretches = [list(same) for _, same in found]
    caption = (
        "Observed proportions with their 95% Clopper-Pearson intervals, and NPI lower and upper"
        " probabilities for the next individual."
    )
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        shared_columns.keyed_table(_next_columns(result, stretches, style), caption),
        Paragraph(
            "Lower and Upper are the NPI probabilities for the next individual, and no confidence"
            f" interval. {_prevalence_sentence(result)}"
        ),
        Table.of(_counts(stretches, style), "Each test's 2x2 table."),
        *shared_columns.tied_thresholds(result.tables, style),
    ]
    if max(map(max, result.plan.m)) > 1:
        document += [
            Heading("At least the required number of the next m"),
            _criterion_table(result, style),
        ]
    has_leads = result._shows_leads or style.layout != "short"
    if has_leads and not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For one test's lead over another, give {option('against')} or {option('lead')}."
        document.append(Paragraph(style.worded(Advice(advice))))
    elif has_leads and result.comparisons:
        document += [
            Heading("One test's lead over another"),
            Paragraph(_lead_sentence(result)),
            Table.of(_lead_table(result, style)),
        ]
    meaning = f"A positive result means {ill}, and a negative one {well}."
    sentences = [*methods.plan_sentences(result.plan), meaning]
    sentences += methods.inference_sentences(result, "Clopper-Pearson; the delta method")
    return shared_columns.with_sizes(document, result.study) + methods.closing(sentences)


def _answer(result: BinaryAccuracy, style: Style) -> Iterator[str]:
    """The first test's sensitivity and specificity, and its bounds for the largest m."""
    ranking, tables = opening.largest_m(result)
    (table,) = (each for each in tables if each.test == ranking.test)
    shares = [result.share(table.test, q, table.m[GROUP[q]]) for q in _QUOTED]
    names = opening.names(tables)
    yield from opening.against_chance(result.chance, result.study)
    yield from opening.standing(result, ranking, names, "by Youden's index")
    sensitivity, specificity = table_columns(shares, style, "observed")[0].cells
    where = " in the validation data" if result.plan.fitted_on else ""
    yield (
        f"{names[table.test]} has a sensitivity of {sensitivity} and a specificity of"
        f" {specificity}{where}."
    )
    for each in shares:
        yield (
            f"The NPI probability that it correctly classifies"
            f" {phrases.at_least_of(each.required, each.m)} in"
            f" {phrases.group_name(result.study.groups[GROUP[each.quantity]])} has"
            f" {phrases.the_bounds(each, style)}."
        )
    if table.prediction_intervals:
        yield opening.predicted_numbers(result, table, table.prediction_intervals)
    yield from _expectation(result, ranking, table)
    yield from opening.combinations(
        result, ranking, tables, partial(_of_combination, result, style)
    )


def _of_combination(result: BinaryAccuracy, style: Style, table: TwoByTwo) -> str:
    if table.held_out is None:
        specificity, sensitivity = map(style.for_people, map(Fraction, table.correct, table.n))
        observed = f"a sensitivity of {sensitivity} and a specificity of {specificity}"
        shares = (result.share(table.test, q, table.m[GROUP[q]]) for q in _QUOTED)
        predicted = [phrases.about(each.predicted) for each in shares if each.predicted]
        if predicted and max(table.m) == 1:  # Only then are they predictions of these shares.
            observed += f", where {' and '.join(predicted)} were predicted"
        return f"{phrases.named(table)} has {observed}."
    correct = table.held_out.correct
    intervals = [table._expected_interval(GROUP[q]) for q in _QUOTED]
    return f"For {phrases.named(table)} expect {_expected(table, correct, intervals)}."


def _expected(table: TwoByTwo, correct: Sequence[Fraction], intervals: Sequence[Any]) -> str:
    return " and ".join(
        f"a {q} of {phrases.about(Bounds(p, p))} {phrases.with_ci(own)}"
        for q, own in zip(_QUOTED, intervals, strict=True)
        for p in [correct[GROUP[q]] / table.n[GROUP[q]]]
    )


def _expectation(result: BinaryAccuracy, ranking: Any, table: TwoByTwo) -> list[str]:
    intervals = ranking.sensitivity_interval, ranking.specificity_interval
    expected = interval = None
    if all(intervals):
        interval = "the 95% CI is {} for the sensitivity, and {} for the specificity".format(
            *map(phrases.span, intervals)
        )
    if ranking.held_out:
        correct = ranking.held_out.correct
        expected = _expected(table, correct, intervals)
        if max(table.m) > 1:
            shares = (result.share(table.test, q, table.m[GROUP[q]]) for q in _QUOTED)
            found = (share._at_counts(table.n, correct) for share in shares)
            expected += (
                f". The two probabilities are then {' and '.join(map(phrases.about, found))}"
            )
    return opening.expectation(result, table, expected, interval, "those figures are")


def _names(stretches: _Stretches) -> list[Column]:
    """The test of each stretch of a sweep with one 2x2 table, and its m if those change."""
    tests = column("Test", (same[0].test for same in stretches), "test")
    is_varied = len(set(tests.cells)) < len({id(same) for same in stretches})
    return [tests, shared_columns.stretches_of_m(stretches)] if is_varied else [tests]


def _counts(stretches: _Stretches, style: Style) -> list[Column]:
    rows = [same[0] for same in stretches]
    counts = (
        (tn, well - tn, ill - tp, tp)
        for (tn, tp), (well, ill) in map(attrgetter("correct", "n"), rows)
    )
    cells = (map(NumericCell, own) for own in zip(*counts, strict=True))
    return [
        *_names(stretches),
        *shared_columns.threshold_columns(rows, style),
        *map(column, ("TN", "FP", "FN", "TP"), cells),
    ]


def _prevalence_sentence(result: BinaryAccuracy) -> str:
    prevalences = {table.prevalence for table in result.tables}
    values = phrases.some([for_people(each) for each in sorted(prevalences)])
    sentence = f"PPV and NPV hold only at the sample's prevalence, {values}"
    if result.prevalence:
        return f"{sentence}. Those at {number_text(result.prevalence)} are by Bayes' rule."
    return f"{sentence}, which in a case-control study is not the population's."


def _next_columns(result: BinaryAccuracy, stretches: _Stretches, style: Style) -> list[Column]:
    """A row for each quantity. A predictive value at another prevalence has a second."""
    by_key = {(r.test, r.quantity, r.m): r for r in result.results}
    named, shares, fields = zip(
        *(
            (same, share, field)
            for same in stretches
            for quantity, group in GROUP.items()
            for share in [by_key[same[0].test, quantity, same[0].m[group]]]
            for field in ("next", "next_at_prevalence")
            if getattr(share, field)
        ),
        strict=True,
    )

    def cells(
        in_sample: Callable[[Share], str], elsewhere: Callable[[Share], str] = lambda _: ""
    ) -> list[str]:
        return [
            (in_sample if f == "next" else elsewhere)(r)
            for r, f in zip(shares, fields, strict=True)
        ]

    def fitting(share: Share) -> str:
        fitted = result.plan.first_row(share.test, share.table.m)
        return NumericCell("{}/{}".format(*trials(share.quantity, fitted.correct, fitted.n)))

    def predicted(share: Share) -> str:
        intervals = share.table.prediction_intervals
        is_of_group = intervals and share.quantity in _QUOTED
        return (
            "{} to {}".format(*intervals[GROUP[share.quantity]])
            if intervals and is_of_group
            else ""
        )

    def text(name: str) -> Callable[[Share], str]:
        return lambda share: table_columns([share], style, name)[0].cells[0]

    at, is_validation = (
        f" at {number_text(result.prevalence or Fraction(0))}",
        result.plan.fitted_on,
    )
    _, bounds = _bounds(shares, fields, style)
    return [
        *_names(named),
        column("Quantity", cells(lambda r: TITLES[r.quantity], lambda r: TITLES[r.quantity] + at)),
        *(
            [column("Fitting", cells(fitting)), column("95% prediction", cells(predicted))]
            if is_validation
            else []
        ),
        column(
            "Validation" if is_validation else "Count",
            cells(lambda r: NumericCell(f"{r.successes}/{r.n}")),
        ),
        column("Observed", cells(text("observed"), text("observed_at_prevalence"))),
        column("95% CI", cells(lambda r: _interval_text(r.interval, style))),
        *bounds,
    ]


def _criterion_table(result: BinaryAccuracy, style: Style) -> Table:
    shares, rows = phrases.per_group(result.proportions, result.study.groups), result.results
    caption = (
        "NPI lower and upper probabilities that the proportion of successes among m future"
        f" individuals is at least {shares}."
    )
    test, *sizes = table_columns(rows, style, "test", "m", "required")
    predicted, bounds = _bounds(rows, ["bounds"] * len(rows), style)
    return shared_columns.keyed_table(
        [test, _quantities(rows), *sizes, *predicted, *bounds], caption
    )


def _quantities(rows: Sequence[Share | QuantityLead]) -> Column:
    return column("Quantity", (TITLES[row.quantity] for row in rows))


def _bounds(
    shares: Sequence[Share], fields: Sequence[str], style: Style
) -> tuple[list[Column], list[Column]]:
    """For one field of each share: its prediction, and its bounds with the held-out ones."""
    own, held_out, predicted = (
        [found and getattr(found, field) for found, field in zip(rows, fields, strict=True)]
        for rows in (shares, [r.held_out for r in shares], [r.predicted for r in shares])
    )
    bounds = [*shared_columns.bounds_columns(own, style), *shared_columns.held_out_bounds(held_out)]
    return shared_columns.predictions(predicted), bounds


def _interval_text(interval: ConfidenceInterval | None, style: Style) -> str:
    if interval is None:
        return ""
    decimals = replace(style, exact=False, digits=min(style.digits or 4, 10))
    return " to ".join(decimals.for_people(Fraction(x)) for x in (interval.lower, interval.upper))


def _lead_sentence(result: BinaryAccuracy) -> str:
    sentence = "The lead is the first test's successes among m individuals, less the second's."
    sentence += " It is not corrected for optimism. PPV and NPV are at the sample's prevalence."
    if result.paired:
        return (
            f"{sentence} For sensitivity and specificity both meet the same individuals (paired)."
            " For PPV and NPV each has its own, so the tests are taken as independent."
        )
    if result.study.paired:
        return f"{sentence} The tests are taken as independent, although made on the same people."
    return f"{sentence} The tests are taken as independent, as the study does not pair them."


def _lead_table(result: BinaryAccuracy, style: Style) -> list[Column]:
    rows, lead = result.comparisons, result.lead
    return [
        column("Tests", (" over ".join(row.tests) for row in rows), "pair"),
        _quantities(rows),
        *table_columns(rows, style, "m"),
        *shared_columns.bounds_columns([row.at_least for row in rows], style, f"{lead} or more"),
        *shared_columns.bounds_columns([row.greater for row in rows], style, f"{lead + 1} or more"),
    ]


def records(result: BinaryAccuracy, style: Style) -> list[Json]:
    tables = {(t.test, q, t.m[group]): t for t in result.tables for q, group in GROUP.items()}
    leads = _lead_columns(result, style)
    rows = []
    for r in result.results:
        row = columns(r, style, "test", "quantity") | numbered(group=result.study.groups)
        row |= columns(tables[r.test, r.quantity, r.m], style, "method", "thresholds")
        row |= columns(r, style, "successes", "n", "observed", "prevalence", "m", "required")
        row |= _prediction_columns(r, style)
        if r.next_at_prevalence:
            row["at_prevalence"] = columns(result, style, "prevalence")["prevalence"]
            row |= columns(r, style, "observed_at_prevalence")
        for name in ("held_out", "predicted")[: 1 + bool(result.plan.fitted_on)]:
            if found := getattr(r, name):
                row |= flat_rows.prefixed(name, _prediction_columns(found, style))
            elif result._inference:
                row |= flat_rows.prefixed(name, dict.fromkeys(_prediction_columns(r, style)))
        row |= columns(r, style, "interval") if r.interval else {}
        if result._inference and result.plan.fitted_on:
            intervals = r.table.prediction_intervals if r.quantity in _QUOTED else None
            low, high = intervals[GROUP[r.quantity]] if intervals else (None, None)
            row |= {"prediction_interval_lower": low, "prediction_interval_upper": high}
        rows.append(row | leads[r.test, r.quantity, r.m])
    blank = dict.fromkeys(name for row in rows for name in row)
    return [blank | row for row in rows]


def _prediction_columns(found: Prediction, style: Style) -> Json:
    elsewhere = ["next_at_prevalence"] if found.next_at_prevalence else []
    return columns(found, style, "bounds", "next", *elsewhere)


def _lead_columns(result: BinaryAccuracy, style: Style) -> dict[tuple[str, str, int], Json]:
    """Each row's leads over every other test, as `over_CK_greater_lower` and so on.

    The test that all are compared `against` has none, as they would take columns for every test.
    """
    is_one_way = result.lead or result.against is not None
    rows: dict[tuple[str, str, int], Json] = defaultdict(dict)
    for found in result.stored_comparisons:
        for lead in (found,) if is_one_way else (found, _reversed(found)):
            first, second = lead.tests
            row, values = (
                rows[first, lead.quantity, lead.m],
                columns(lead, style, "greater", "at_least"),
            )
            row |= {"lead": result.lead, "paired": lead.paired}
            row |= {f"over_{second}_{name}": value for name, value in values.items()}
    return rows


def _reversed(lead: QuantityLead) -> QuantityLead:
    """With no margin, B does better than A just when A does not do at least as well."""
    greater, at_least = lead.at_least.complement(), lead.greater.complement()
    return replace(lead, tests=lead.tests[::-1], greater=greater, at_least=at_least)
