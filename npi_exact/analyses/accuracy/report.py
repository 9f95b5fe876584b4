"""Sensitivity, specificity and predictive values as a document and as flat rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, Any

from npi_exact import limits
from npi_exact.analyses import opening, phrases
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    TITLES,
    Prediction,
    Quantity,
    Share,
    TwoByTwo,
    prediction,
    trials,
)
from npi_exact.analyses.ranking import first_row
from npi_exact.analyses.sampling_error import ConfidenceInterval
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Document, Heading, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, numbered

if TYPE_CHECKING:
    from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy, QuantityLead


__all__ = ["describe", "records"]

_Cells = dict[str, str]
_QUOTED: tuple[Quantity, ...] = ("sensitivity", "specificity")


def describe(result: BinaryAccuracy, style: Style) -> Document:
    well, ill = result.study.groups
    tables = _distinct_tables(result)
    shares = {(r.test, r.quantity, r.m): r for r in result.results}
    next_rows = [
        name | row
        for name, table in tables
        for quantity, group in GROUP.items()
        for row in _next_rows(shares[table.test, quantity, table.m[group]], result, style)
    ]
    caption = (
        "Observed proportions with their 95% Clopper-Pearson intervals, and NPI lower and upper"
        " probabilities for the next individual."
    )
    counts = [name | _counts(table, style) for name, table in tables]
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        _padded(next_rows, caption),
        Paragraph(
            "Lower and Upper are the NPI probabilities for the next individual, and no confidence"
            f" interval. {_prevalence_sentence(result)}"
        ),
        Table.of(counts, "Each test's 2x2 table."),
        *phrases.tied_thresholds(result.tables, style),
    ]
    if max(map(max, result.plan.m)) > 1:
        document += [
            Heading("At least the required number of the next m"),
            _padded([_criterion_row(r, style) for r in result.results], _criterion_caption(result)),
        ]
    has_leads = result.shows_leads or style.layout != "short"
    if has_leads and not result.lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For one test's lead over another, give {option('against')} or {option('lead')}."
        document.append(Paragraph(style.worded(Advice(advice))))
    elif has_leads and result.comparisons:
        leads = [_lead_row(found, result.lead, style) for found in result.comparisons]
        document += [
            Heading("One test's lead over another"),
            Paragraph(_lead_sentence(result)),
            Table.of(leads, across="Tests"),
        ]
    meaning = f"A positive result means {ill}, and a negative one {well}."
    methods = [*phrases.plan_sentences(result.plan), meaning]
    methods += phrases.inference_sentences(result, "Clopper-Pearson; the delta method")
    return phrases.with_sizes(document, result.study) + phrases.closing(methods)


def _answer(result: BinaryAccuracy, style: Style) -> Iterator[str]:
    """The first test's sensitivity and specificity, and its bounds for the largest m."""
    ranking, tables = opening.largest_m(result)
    (table,) = (each for each in tables if each.test == ranking.test)
    shares = [result.share(table.test, q, table.m[GROUP[q]]) for q in _QUOTED]
    names = opening.names(tables)
    yield from opening.against_chance(result.chance, result.study)
    yield from opening.standing(result, ranking, names, "by Youden's index")
    sensitivity, specificity = (cells(each, style, "observed")["Observed"] for each in shares)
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
    if predicted := [each.predicted for each in shares if each.predicted]:
        yield f"The first data set predicted {' and '.join(map(phrases.about, predicted))}."
    yield from _expectation(result, ranking, table)


def _expectation(result: BinaryAccuracy, ranking: Any, table: TwoByTwo) -> list[str]:
    intervals = ranking.sensitivity_interval, ranking.specificity_interval
    expected = interval = None
    if all(intervals):
        interval = "the 95% CI is {} for the sensitivity, and {} for the specificity".format(
            *map(phrases.span, intervals)
        )
    if ranking.held_out:
        correct = ranking.held_out.correct
        expected = " and ".join(
            f"a {q} of {phrases.about(Bounds(p, p))} {phrases.with_ci(own)}"
            for q, own in zip(_QUOTED, intervals, strict=True)
            for p in [correct[GROUP[q]] / table.n[GROUP[q]]]
        )
        if max(table.m) > 1:
            found = (prediction(q, table.n, table.criterion, None, correct) for q in _QUOTED)
            expected += (
                f". The two probabilities are then {' and '.join(map(phrases.about, found))}"
            )
    return opening.expectation(result, table, expected, interval, "those figures are")


def _distinct_tables(result: BinaryAccuracy) -> list[tuple[_Cells, TwoByTwo]]:
    """Each test's table, and the cells that name it: with its m, if it changes along the sweep."""
    found = groupby(result.tables, lambda table: (table.test, table.thresholds, table.held_out))
    stretches = [list(same) for _, same in found]
    named = []
    for same in stretches:
        name = {"Test": same[0].test}
        if len(stretches) > len(result.study.tests):
            name["m"] = NumericCell(phrases.runs([table.m for table in same]))
        named.append((name, same[0]))
    return named


def _counts(table: TwoByTwo, style: Style) -> _Cells:
    (tn, tp), (well, ill) = table.correct, table.n
    counts = {"TN": tn, "FP": well - tn, "FN": ill - tp, "TP": tp}
    return cells(table, style, "thresholds") | {name: NumericCell(x) for name, x in counts.items()}


def _prevalence_sentence(result: BinaryAccuracy) -> str:
    prevalences = {table.prevalence for table in result.tables}
    values = phrases.some([for_people(each) for each in sorted(prevalences)])
    sentence = f"PPV and NPV hold only at the sample's prevalence, {values}"
    if result.prevalence:
        return f"{sentence}. Those at {number_text(result.prevalence)} are by Bayes' rule."
    return f"{sentence}, which in a case-control study is not the population's."


def _next_rows(share: Share, result: BinaryAccuracy, style: Style) -> Iterator[_Cells]:
    row = {"Quantity": TITLES[share.quantity]}
    if fitted_on := result.plan.fitted_on:
        fitted = first_row(result.plan, share.test, share.table.m)
        row["Fitting"] = NumericCell(
            "{}/{}".format(*trials(share.quantity, fitted.correct, fitted.n))
        )
        row |= _predicted(share, "next")
    yield row | {
        "Validation" if fitted_on else "Count": NumericCell(f"{share.successes}/{share.n}"),
        **cells(share, style, "observed"),
        "95% CI": _interval_text(share.interval, style),
        **_with_held_out(share, "next", style),
    }
    if share.next_at_prevalence and result.prevalence:
        (observed,) = cells(share, style, "observed_at_prevalence").values()
        yield {
            "Quantity": f"{TITLES[share.quantity]} at {number_text(result.prevalence)}",
            **_predicted(share, "next_at_prevalence"),
            "Observed": observed,
            **_with_held_out(share, "next_at_prevalence", style),
        }


def _criterion_caption(result: BinaryAccuracy) -> str:
    shares = phrases.per_group(result.proportions, result.study.groups)
    return (
        "NPI lower and upper probabilities that the proportion of successes among m future"
        f" individuals is at least {shares}."
    )


def _criterion_row(share: Share, style: Style) -> _Cells:
    name = {"Test": share.test, "Quantity": TITLES[share.quantity]}
    name |= cells(share, style, "m", "required") | _predicted(share, "bounds")
    return name | _with_held_out(share, "bounds", style)


def _with_held_out(share: Share, field: str, style: Style) -> _Cells:
    held_out = phrases.starred(getattr(share.held_out, field)) if share.held_out else {}
    return cells(share, style, field) | held_out


def _predicted(share: Share, field: str) -> _Cells:
    return {"Predicted*": phrases.span(getattr(share.predicted, field))} if share.predicted else {}


def _interval_text(interval: ConfidenceInterval | None, style: Style) -> str:
    if interval is None:
        return ""
    decimals = replace(style, exact=False, digits=min(style.digits or 4, 10))
    return " to ".join(decimals.for_people(Fraction(x)) for x in (interval.lower, interval.upper))


def _padded(rows: list[_Cells], caption: str) -> Table:
    blank: _Cells = {heading: NumericCell() for row in rows for heading in row}
    return Table.of([blank | row for row in rows], phrases.with_key(caption, [blank]))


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


def _lead_row(found: QuantityLead, lead: int, style: Style) -> _Cells:
    row = {"Tests": " over ".join(found.tests), "Quantity": TITLES[found.quantity]}
    row |= cells(found, style, "m")
    for event, words in (("at_least", f"{lead} or more"), ("greater", f"{lead + 1} or more")):
        ends = cells(found, style, event)
        row |= {f"{words}: {end.lower()}": value for end, value in ends.items()}
    return row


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
                row |= phrases.prefixed(name, _prediction_columns(found, style))
            elif result._inference:
                row |= phrases.prefixed(name, dict.fromkeys(_prediction_columns(r, style)))
        row |= columns(r, style, "interval") if r.interval else {}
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
