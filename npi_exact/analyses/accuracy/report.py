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
    """The report: the first test in words, every test in a table, and then the details."""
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
    """A test's corrected sensitivity and specificity in words, with their `intervals`."""
    proportions = [count / n for count, n in zip(correct, table.n, strict=True)]
    text = ", and ".join(
        f"the {quantity} is {phrases.about(proportions[GROUP[quantity]])} {interval}"
        for quantity, interval in zip(_QUOTED, intervals, strict=True)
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
    """The table of every test's sensitivity and specificity."""
    rows, style, meanings = answer.rows, answer.style, _meanings(result)
    columns = shared_columns.tests_and_thresholds(rows, result.plan)
    for quantity in _QUOTED:
        shares = [result._share_of(table, quantity) for table in rows]
        means = f"{meanings[quantity][0].upper()}{meanings[quantity][1:]}."
        columns += [
            column(
                TITLES[quantity],
                (_observed(share.observed, style) for share in shares),
                means=means,
            ),
            _interval_column((share.interval for share in shares), style),
        ]
    p_values = answer.p_values(measure=" in Youden's index (sensitivity + specificity - 1)")
    caption = "The sensitivity and specificity of each test, in the order of their sum."
    return answer.table([*columns, *p_values], caption)


def _observed(proportion: Fraction | None, style: Style) -> str:
    return "none" if proportion is None else style.for_people(proportion)


def _interval_column(intervals: Iterable[ConfidenceInterval | None], style: Style) -> Column:
    """The column of Clopper-Pearson intervals, to three places unless digits were asked for."""

    def text(interval: ConfidenceInterval | None) -> str:
        if interval is None or style.digits is None:
            return phrases.span(interval, _PLACES)
        decimals = replace(style, exact=False, digits=min(style.digits, 10))
        return " to ".join(decimals.for_people(Fraction(end)) for end in astuple(interval))

    means = "The confidence interval of that share, as if the threshold were fixed in advance."
    return column("95% CI", map(text, intervals), means=means)


def _stretches(tables: Iterable[TwoByTwo]) -> list[list[TwoByTwo]]:
    """Along a sweep, the runs of m for which a test has one 2x2 table."""
    return [
        list(stretch)
        for _, stretch in groupby(tables, attrgetter("test", "thresholds", "held_out"))
    ]


def _m_if_varied(stretches: Sequence[Sequence[TwoByTwo]]) -> list[Column]:
    """The values of m of each stretch, if some test has several stretches."""
    sizes = {(stretch[0].test, stretch[0].m) for stretch in stretches}
    if len(sizes) == len({test for test, _ in sizes}):
        return []
    return [shared_columns.stretches_of_m([table.m for table in stretch] for stretch in stretches)]


class _Line(NamedTuple):
    """A row of the table of quantities.

    It gives a `share` at the sample's prevalence or, if `elsewhere`, at the one that was asked for.
    """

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
    """The table of the four quantities. A predictive value at another prevalence has two rows."""
    lines = [
        _Line(stretch, share, elsewhere)
        for stretch in stretches
        for share in (result._share_of(stretch[0], quantity) for quantity in GROUP)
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
    observed = (
        line.share.observed_at_prevalence if line.elsewhere else line.share.observed
        for line in lines
    )
    counts = in_sample(lambda share: NumericCell(f"{share.successes}/{share.n}"))
    means = "That share in these data."
    next_one = shared_columns.npi_probability("the next such person is classified correctly")
    columns += [
        column("Count", counts, "counts", means=means),
        column("Observed", (_observed(proportion, style) for proportion in observed), means=means),
        _interval_column(
            (None if line.elsewhere else line.share.interval for line in lines), style
        ),
        *shared_columns.lower_and_upper([line.next(line.share) for line in lines], style, next_one),
    ]
    if style.layout != "short":
        columns += shared_columns.corrected_bounds(
            [line.next(line.share.held_out) for line in lines]
        )
        columns += shared_columns.first_bounds([line.next(line.share.predicted) for line in lines])
    caption = "Sensitivity, specificity, and the positive and negative predictive values."
    return Table.of(columns, caption)


def _quantities_meaning(result: BinaryAccuracy) -> str:
    """The definitions of the quantities, and the prevalence at which PPV and NPV hold.

    With several tests, the table of all tests has already defined sensitivity and specificity.
    """
    meanings = _meanings(result)
    named = [q for q in GROUP if q in PREDICTIVE_VALUES or len(result.study.tests) == 1]
    text = " ".join(f"{TITLES[quantity]}: {meanings[quantity]}." for quantity in named)
    prevalences = {table.prevalence for table in result.tables}
    values = phrases.some([for_people(prevalence) for prevalence in sorted(prevalences)])
    text += f" PPV and NPV hold only at the sample's prevalence, {values}"
    if result.prevalence:
        return f"{text}. Those at {number_text(result.prevalence)} are by Bayes' rule."
    return f"{text}."


def _criterion_tables(result: BinaryAccuracy, shares: Sequence[Share], style: Style) -> Document:
    """The bounds on the required number of the next m being correct, for each quantity."""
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
    """The table of each test's true and false negatives and positives."""
    rows = [stretch[0] for stretch in stretches]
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
            column(heading, map(NumericCell, of_tests), "counts", means=means)
            for heading, of_tests in cells
        ),
    ]
    return Table.of(columns, "Each test's 2x2 table.")


def _leads(result: BinaryAccuracy, style: Style) -> Document:
    """The table of leads between the tests that are shown, or advice on how to ask for it."""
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
    """What the leads assume: whether the two tests meet the same people."""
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
    """A flat row for each test, quantity and m. All rows have the same columns."""
    tables = {
        (table.test, quantity, table.m[group]): table
        for table in result.tables
        for quantity, group in GROUP.items()
    }
    leads = _lead_columns(result, style)
    rows = []
    for share in result.results:
        row = columns(share, style, "test", "quantity") | numbered(group=result.study.groups)
        row |= columns(tables[share.test, share.quantity, share.m], style, "method", "thresholds")
        row |= columns(share, style, "successes", "n", "observed", "prevalence", "m", "required")
        row |= _prediction_columns(share, style)
        if share.next_at_prevalence:
            row["at_prevalence"] = columns(result, style, "prevalence")["prevalence"]
            row |= columns(share, style, "observed_at_prevalence")
        for name in ("held_out", "predicted") if result.plan.fitted_on else ("held_out",):
            if prediction := getattr(share, name):
                row |= flat_rows.prefixed(name, _prediction_columns(prediction, style))
            elif result._inference:
                row |= flat_rows.prefixed(name, dict.fromkeys(_prediction_columns(share, style)))
        row |= columns(share, style, "interval") if share.interval else {}
        if result._inference and result.plan.fitted_on:
            intervals = share.table.prediction_intervals if share.quantity in _QUOTED else None
            low, high = intervals[GROUP[share.quantity]] if intervals else (None, None)
            row |= {"prediction_interval_lower": low, "prediction_interval_upper": high}
        rows.append(row | leads[share.test, share.quantity, share.m])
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
            row = rows[first, lead.quantity, lead.m]
            values = columns(lead, style, "greater", "at_least")
            row |= {"lead": result.lead, "paired": lead.paired}
            row |= {f"over_{second}_{name}": value for name, value in values.items()}
    return rows


def _reversed(lead: QuantityLead) -> QuantityLead:
    """B's lead over A, from A's over B. With no margin, each is the other's complement."""
    greater, at_least = lead.at_least.complement(), lead.greater.complement()
    return replace(lead, tests=lead.tests[::-1], greater=greater, at_least=at_least)
