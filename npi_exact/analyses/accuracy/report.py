"""Sensitivity, specificity and predictive values as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from npi_exact import limits
from npi_exact.analyses.accuracy.mathematics import AccuracyRanking, BinaryAccuracy, QuantityLead
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    PREDICTIVE_VALUES,
    TITLES,
    Prediction,
    Quantity,
    Share,
    TwoByTwo,
    trials,
)
from npi_exact.analyses.pipeline.performance import HeldOut
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.reporting.answer import Answer
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered
from npi_exact.report.tables import Column, NumericCell, Table, column, wide
from npi_exact.stats.confidence import ConfidenceInterval

_Answer = Answer[TwoByTwo, HeldOut[Fraction]]
_QUOTED: tuple[Quantity, ...] = ("sensitivity", "specificity")
# Clopper-Pearson intervals are not simulated, and a proportion is often near 1.
_PLACES = 3


def describe(result: BinaryAccuracy, style: Style) -> Document:
    answer, plan = Answer(result, style, result.against), result.plan
    is_short, has_several = style.layout == "short", len(result.study.tests) > 1
    featured = {row.test for row in (*answer.combinations, answer.first)}
    if is_short:
        tables = [*answer.combinations, answer.first]
        shares = [share for share in result.results if share.test in featured]
    else:
        tables, shares = list(result.tables), list(result.results)
    document: Document = [_each_test(result, answer)] if has_several else []
    document.append(_quantities_table(result, _stretches(tables), style))
    if max(map(max, plan.m)) > 1:
        document += [Heading("Among the next m"), *_criterion_tables(result, shares, style)]
    if not is_short:
        document += [Heading("2x2 tables"), _two_by_two(result, _stretches(tables))]
        document += shared_columns.tied_thresholds(result.tables, plan, style)
    document += _leads(result, style) if result._shows_leads or not is_short else []
    sentences = methods.plan_sentences(plan, with_rule=is_short and not has_several)
    method = (
        "Clopper and Pearson's, and the delta method" if has_several else "Clopper and Pearson's"
    )
    sentences += methods.inference_sentences(result, method)
    return [
        *_opening(result, answer),
        *shared_columns.with_sizes(document, result.study),
        *methods.closing(result.study, sentences),
    ]


def _shares(result: BinaryAccuracy, table: TwoByTwo) -> list[Share]:
    """A table's sensitivity and specificity."""
    return [result._share_of(table, quantity) for quantity in _QUOTED]


def _opening(result: BinaryAccuracy, answer: _Answer) -> Iterator[Paragraph]:
    """The first test's sensitivity and specificity, and its bounds for the largest m."""
    ranking, first, study, style = answer.ranking, answer.first, result.study, answer.style
    name = opening.names(list(answer.by_test.values()), study)

    def observed(table: TwoByTwo, subject: str) -> Iterator[Paragraph]:
        specificity, sensitivity = map(style.for_people, map(Fraction, table.correct, table.n))
        where = " in the validation data" if result.plan.fitted_on else ""
        yield Paragraph(
            f"{subject} has a sensitivity of {sensitivity} and a specificity of"
            f" {specificity}{where}."
        )
        for share in _shares(result, table) if max(table.m) > 1 else ():
            yield Paragraph(
                "The NPI probability that it correctly classifies"
                f" {phrases.at_least_of(share.required, share.m)} in"
                f" {phrases.group_name(study.groups[GROUP[share.quantity]])} has"
                f" {phrases.the_bounds(share, style)}."
            )
        yield from opening.predicted_numbers(table, table.prediction_intervals, study)

    def of_combination(table: TwoByTwo) -> Iterator[Paragraph]:
        yield from observed(table, f"The combination {name(table.test)}")
        if table.held_out:
            intervals = [phrases.with_ci(table._expected_interval(GROUP[q])) for q in _QUOTED]
            corrected = _corrected(result, table, table.held_out.correct, intervals)
            yield Paragraph(f"Corrected for optimism, {corrected}.")

    yield from opening.combinations(answer, of_combination)
    yield from opening.against_chance(result.chance, study)
    yield from opening.standing(result, ranking, name, "by Youden's index")
    yield from observed(first, name(first.test))
    corrected = None
    if isinstance(ranking, AccuracyRanking) and ranking.held_out:
        # Without a fitted threshold, the upper ends are those in the table.
        upper_places = 0 if first.held_out else _PLACES
        ends = ranking.sensitivity_interval, ranking.specificity_interval
        intervals = [phrases.with_ci(interval, upper_places=upper_places) for interval in ends]
        corrected = _corrected(result, first, ranking.held_out.correct, intervals)
    yield from opening.optimism(result, first, "those figures are", corrected)


def _corrected(
    result: BinaryAccuracy, table: TwoByTwo, correct: Sequence[Fraction], intervals: Sequence[str]
) -> str:
    """A test's figures at these corrected counts, with the `intervals` of both proportions."""
    text = ", and ".join(
        f"the {q} is {phrases.about(correct[GROUP[q]] / table.n[GROUP[q]])} {interval}"
        for q, interval in zip(_QUOTED, intervals, strict=True)
    )
    if max(table.m) == 1:
        return text
    probabilities = [
        f"{phrases.about(share._at_counts(table.n, correct))} for"
        f" {result.study.groups[GROUP[share.quantity]]}"
        for share in _shares(result, table)
    ]
    return f"{text}. The NPI probability is then {phrases.series(probabilities)}"


def _meanings(result: BinaryAccuracy) -> dict[Quantity, str]:
    well, ill = result.study.groups
    return {
        "sensitivity": f"the share of {ill} who test positive",
        "specificity": f"the share of {well} who test negative",
        "ppv": f"the share of positives who are {ill}",
        "npv": f"the share of negatives who are {well}",
    }


def _each_test(result: BinaryAccuracy, answer: _Answer) -> Table:
    rows, style, meanings = answer.rows, answer.style, _meanings(result)
    columns = shared_columns.tests_and_thresholds(rows, result.plan)
    for quantity in _QUOTED:
        shares = [result._share_of(table, quantity) for table in rows]
        means = f"{meanings[quantity][0].upper()}{meanings[quantity][1:]}."
        columns += [
            column(TITLES[quantity], (_observed(s.observed, style) for s in shares), means=means),
            _interval_column((share.interval for share in shares), style),
        ]
    p_values = answer.p_values(measure=" in Youden's index (sensitivity + specificity - 1)")
    caption = "The sensitivity and specificity of each test, in the order of their sum."
    return answer.table([*columns, *p_values], caption)


def _observed(proportion: Fraction | None, style: Style) -> str:
    return "none" if proportion is None else style.for_people(proportion)


def _interval_column(intervals: Iterable[ConfidenceInterval | None], style: Style) -> Column:
    def text(interval: ConfidenceInterval | None) -> str:
        if interval is None or style.digits is None:
            return phrases.span(interval, _PLACES)
        decimals = replace(style, exact=False, digits=min(style.digits, 10))
        return " to ".join(decimals.for_people(Fraction(end)) for end in astuple(interval))

    means = "The confidence interval of that share, as if the threshold were fixed in advance."
    return column("95% CI", map(text, intervals), means=means)


def _stretches(tables: Iterable[TwoByTwo]) -> list[list[TwoByTwo]]:
    """Along a sweep, the runs of m for which a test has one 2x2 table."""
    return [list(same) for _, same in groupby(tables, attrgetter("test", "thresholds", "held_out"))]


def _m_if_varied(stretches: Sequence[Sequence[TwoByTwo]]) -> list[Column]:
    """The values of m of each stretch, if some test has several stretches."""
    sizes = {(same[0].test, same[0].m) for same in stretches}
    if len(sizes) == len({test for test, _ in sizes}):
        return []
    return [shared_columns.stretches_of_m([table.m for table in same] for same in stretches)]


class _Line(NamedTuple):
    """A row of the table of quantities: a `share`, perhaps `elsewhere`, at another prevalence."""

    stretch: Sequence[TwoByTwo]
    share: Share
    elsewhere: bool

    def next(self, prediction: Prediction | None) -> Bounds | None:
        if prediction is None:
            return None
        return prediction.next_at_prevalence if self.elsewhere else prediction.next


def _quantities_table(
    result: BinaryAccuracy, stretches: Sequence[Sequence[TwoByTwo]], style: Style
) -> Table:
    """A row for each quantity. A predictive value at another prevalence has a second."""
    lines = [
        _Line(same, share, elsewhere)
        for same in stretches
        for share in (result._share_of(same[0], quantity) for quantity in GROUP)
        for elsewhere in (False, True)
        if share.next_at_prevalence or not elsewhere
    ]

    def in_sample(cell: Callable[[Share], str]) -> list[str]:
        return ["" if line.elsewhere else cell(line.share) for line in lines]

    def in_first_data_set(share: Share) -> str:
        first = result.plan.first_row(share.test, share.table.m)
        return NumericCell("{}/{}".format(*trials(share.quantity, first.correct, first.n)))

    def predicted(share: Share) -> str:
        intervals = share.table.prediction_intervals if share.quantity in _QUOTED else None
        return "{} to {}".format(*intervals[GROUP[share.quantity]]) if intervals else ""

    at = f" at {number_text(result.prevalence or Fraction(0))}"
    titles = (TITLES[line.share.quantity] + at * line.elsewhere for line in lines)
    columns = [
        shared_columns.test_names((line.share for line in lines), _quantities_meaning(result)),
        *_m_if_varied([line.stretch for line in lines]),
        column("Quantity", titles, means=_quantities_meaning(result)),
    ]
    if result.plan.fitted_on:
        means = "The count in the first data set, which chose the threshold."
        columns.append(column("First data", in_sample(in_first_data_set), means=means))
        columns += shared_columns.prediction_intervals(in_sample(predicted), result.plan)
    observed = (x.share.observed_at_prevalence if x.elsewhere else x.share.observed for x in lines)
    counts = in_sample(lambda share: NumericCell(f"{share.successes}/{share.n}"))
    means = "That share in these data."
    next_one = shared_columns.npi_probability("the next such person is classified correctly")
    columns += [
        column("Count", counts, "counts", means=means),
        column("Observed", (_observed(each, style) for each in observed), means=means),
        _interval_column((None if x.elsewhere else x.share.interval for x in lines), style),
        *shared_columns.lower_and_upper([x.next(x.share) for x in lines], style, next_one),
    ]
    if style.layout != "short":
        columns += shared_columns.corrected_bounds([x.next(x.share.held_out) for x in lines])
        columns += shared_columns.first_bounds([x.next(x.share.predicted) for x in lines])
    caption = "Sensitivity, specificity, and the positive and negative predictive values."
    return Table.of(columns, caption)


def _quantities_meaning(result: BinaryAccuracy) -> str:
    """The table of all tests, if there is one, has defined sensitivity and specificity."""
    meanings = _meanings(result)
    named = [q for q in GROUP if q in PREDICTIVE_VALUES or len(result.study.tests) == 1]
    text = " ".join(f"{TITLES[quantity]}: {meanings[quantity]}." for quantity in named)
    prevalences = {table.prevalence for table in result.tables}
    values = phrases.some([for_people(each) for each in sorted(prevalences)])
    text += f" PPV and NPV hold only at the sample's prevalence, {values}"
    if result.prevalence:
        return f"{text}. Those at {number_text(result.prevalence)} are by Bayes' rule."
    return f"{text}."


def _criterion_tables(result: BinaryAccuracy, shares: Sequence[Share], style: Style) -> Document:
    proportions = phrases.per_group(result.proportions, result.study.groups)
    caption = (
        "NPI lower and upper probabilities that the proportion classified correctly among m future"
        f" people is at least {proportions}."
    )
    sizes = "The number of such future people, and how many of them must be classified correctly."
    tests, quantities = shared_columns.test_names(shares), _quantity_column(shares)
    columns = [
        column("m", (NumericCell(share.m) for share in shares), "m", means=sizes),
        column("Required", (NumericCell(s.required) for s in shares), "required", means=sizes),
        *shared_columns.lower_and_upper(shares, style, "The NPI bounds on that many being so."),
    ]
    if style.layout != "short":
        columns += shared_columns.corrected_bounds([share.held_out for share in shares])
        columns += shared_columns.first_bounds([share.predicted for share in shares])
        return [Table.of([tests, quantities, *columns], caption)]
    # The four quantities stand side by side, as tests do in other sweeps.
    by_quantity = [quantities._replace(role="test"), tests._replace(role=""), *columns]
    return [*wide(Table.of(by_quantity, caption))]


def _quantity_column(rows: Sequence[Share | QuantityLead]) -> Column:
    means = "Whom it is about: the ill, the well, those who test positive (PPV) or negative (NPV)."
    return column("Quantity", (TITLES[row.quantity] for row in rows), means=means)


def _two_by_two(result: BinaryAccuracy, stretches: Sequence[Sequence[TwoByTwo]]) -> Table:
    rows = [same[0] for same in stretches]
    counts = (
        (tn, well - tn, ill - tp, tp)
        for (tn, tp), (well, ill) in map(attrgetter("correct", "n"), rows)
    )
    means = "The true negatives, false positives, false negatives and true positives."
    test, *thresholds = shared_columns.tests_and_thresholds(rows, result.plan)
    cells = zip(("TN", "FP", "FN", "TP"), zip(*counts, strict=True), strict=True)
    columns = [
        test,
        *_m_if_varied(stretches),
        *thresholds,
        *shared_columns.gaps([row.thresholds for row in rows]),
        *(
            column(heading, map(NumericCell, each), "counts", means=means)
            for heading, each in cells
        ),
    ]
    return Table.of(columns, "Each test's 2x2 table.")


def _leads(result: BinaryAccuracy, style: Style) -> Document:
    if not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For one test's lead over another, give {option('against')} or {option('lead')}."
        return [Aside(style.worded(Advice(advice)))]
    shown = {row.test for row in Answer(result, style, result.against).rows}
    rows = [lead for lead in result.comparisons if shown.issuperset(lead.tests)]
    if not rows:
        return []
    means = "The NPI bounds on the first test getting at least so many more right than the second."
    reach, exceed = (f"{margin} or more" for margin in (result.lead, result.lead + 1))
    columns = [
        column("Tests", (" over ".join(row.tests) for row in rows), "pair", means="The two tests."),
        _quantity_column(rows),
        column("m", (NumericCell(row.m) for row in rows), "m", means="The number of such people."),
        *shared_columns.lower_and_upper([row.at_least for row in rows], style, means, reach),
        *shared_columns.lower_and_upper([row.greater for row in rows], style, means, exceed),
    ]
    return [
        Heading("One test's lead over another"),
        Table.of(columns, "", [_lead_sentence(result)]),
    ]


def _lead_sentence(result: BinaryAccuracy) -> str:
    sentence = "Leads are not corrected for optimism. PPV and NPV are at the sample's prevalence."
    if result.paired:
        return (
            f"{sentence} For sensitivity and specificity both meet the same individuals (paired)."
            " For PPV and NPV each has its own, so the tests are taken as independent."
        )
    if result.study.paired:
        return f"{sentence} The tests are taken as independent, although made on the same people."
    return f"{sentence} The tests are taken as independent, as the study does not pair them."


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
            if prediction := getattr(r, name):
                row |= flat_rows.prefixed(name, _prediction_columns(prediction, style))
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


def _prediction_columns(prediction: Prediction, style: Style) -> Json:
    elsewhere = ["next_at_prevalence"] if prediction.next_at_prevalence else []
    return columns(prediction, style, "bounds", "next", *elsewhere)


def _lead_columns(result: BinaryAccuracy, style: Style) -> dict[tuple[str, str, int], Json]:
    """Each row's leads over every other test, as `over_CK_greater_lower` and so on.

    The test that all are compared `against` has none, as they would take columns for every test.
    """
    is_one_way = result.lead or result.against is not None
    rows: dict[tuple[str, str, int], Json] = defaultdict(dict)
    for comparison in result.stored_comparisons:
        for lead in (comparison,) if is_one_way else (comparison, _reversed(comparison)):
            first, second = lead.tests
            row, values = (
                rows[first, lead.quantity, lead.m],
                columns(lead, style, "greater", "at_least"),
            )
            row |= {"lead": result.lead, "paired": lead.paired}
            row |= {f"over_{second}_{name}": value for name, value in values.items()}
    return rows


def _reversed(lead: QuantityLead) -> QuantityLead:
    """B's lead over A, from A's over B. With no margin, each is the other's complement."""
    greater, at_least = lead.at_least.complement(), lead.greater.complement()
    return replace(lead, tests=lead.tests[::-1], greater=greater, at_least=at_least)
