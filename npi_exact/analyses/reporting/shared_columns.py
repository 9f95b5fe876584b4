"""The columns that several reports have. Each comes with its definition."""

from collections.abc import Iterable, Sequence

from npi_exact.analyses.pipeline.classification import Classification, TiedThresholds
from npi_exact.analyses.pipeline.performance import Optimum, Performance
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.rows import ClassifiedRow, RowOfTest, gap_text
from npi_exact.analyses.reporting import methods, phrases
from npi_exact.analyses.reporting.phrases import joined, runs, span
from npi_exact.core.arithmetic import AnyBounds, Probability
from npi_exact.data.study import Study
from npi_exact.report.document import Document, Heading
from npi_exact.report.fields import Style, sizes_text, to_decimals
from npi_exact.report.tables import (
    Column,
    NumericCell,
    PerGroupCell,
    ProbabilityCell,
    Table,
    column,
)
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.thresholds.gaps import Threshold


def npi_probability(event: str, plan: DiagnosisPlan | None = None) -> str:
    """The definition of the bounds on an event."""
    bounds = "Bounds" if plan and plan.arithmetic == "float" else "Exact bounds"
    return (
        f"{bounds}, by nonparametric predictive inference (NPI), on the probability that {event}."
    )


def test_names(rows: Iterable[RowOfTest], means: str = "The diagnostic test.") -> Column:
    return column("Test", (row.test for row in rows), "test", means=means)


def tests_and_thresholds(rows: Sequence[ClassifiedRow], plan: DiagnosisPlan) -> list[Column]:
    """The columns Test and Threshold. A study of counts alone has only the first."""
    if not plan.study.markers:
        return [test_names(rows)]
    cells = [phrases.threshold_text(row, plan.study) for row in rows]
    means = f"A test and its cut-off: {methods.rule(plan)}."
    if any(cell.startswith("= ") for cell in cells):
        means += " A binary test has = and its positive result."
    return [test_names(rows, means), column("Threshold", cells, means=means)]


def gaps(thresholds: Sequence[Sequence[Threshold]]) -> list[Column]:
    cells = [" ".join(map(gap_text, of_row)) for of_row in thresholds]
    means = "The results on either side of the threshold. Any cut-off between them does the same."
    return [column("Gap", cells, means=means)] if any(cells) else []


def future_sizes(rows: Iterable[ClassifiedRow]) -> Column:
    return m_column(sizes_text(row.m) for row in rows)


def stretches_of_m(stretches: Iterable[Sequence[tuple[int, ...]]]) -> Column:
    """For each stretch of a sweep, its values of m."""
    return m_column(NumericCell(runs(sizes)) for sizes in stretches)


def m_column(cells: Iterable[str]) -> Column:
    return column("m", cells, "m", means="The number of future people in each group.")


def required_counts(rows: Iterable[ClassifiedRow]) -> list[Column]:
    """The column of required counts, unless the criterion is the user's own and has none."""
    cells = [PerGroupCell(joined(row.criterion.required or ())) for row in rows]
    means = "How many of each group's m must be classified correctly."
    return [column("Required", cells, "required", means=means)] if any(cells) else []


def counts(correct: Sequence[int], n: Sequence[int]) -> PerGroupCell:
    return PerGroupCell(joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True)))


def correct_counts(cells: Iterable[str], study: Study, where: str = "") -> Column:
    groups = ", then ".join(study.groups)
    return column("Correct", cells, "counts", means=f"Classified correctly{where}, among {groups}.")


def observed_counts(rows: Sequence[ClassifiedRow], plan: DiagnosisPlan) -> list[Column]:
    """The correct counts and, in a validation, before them those of the first data set."""
    where = " in the validation data" if plan.fitted_on else ""
    observed = correct_counts((counts(row.correct, row.n) for row in rows), plan.study, where)
    if not plan.fitted_on:
        return [observed]
    first = (plan.first_row(row.test, row.m) for row in rows)
    means = "Classified correctly in the first data set, which chose the thresholds."
    return [
        column("First data", (counts(row.correct, row.n) for row in first), means=means),
        observed,
    ]


def prediction_intervals(cells: Sequence[str], plan: DiagnosisPlan) -> list[Column]:
    means = (
        "The 95% NPI prediction interval, from the first data set, for the number classified"
        " correctly here."
    )
    if plan.fitted_on and len(plan.fitted_on.study._single_tests) > 1:
        means += " The chosen test's lower ends allow for its being chosen."
    return [column("Predicted", cells, means=means)] if any(cells) else []


def ranges(intervals: Iterable[tuple[int, int]] | None) -> PerGroupCell:
    return PerGroupCell(joined(f"{low} to {high}" for low, high in intervals or ()))


def lower_and_upper(
    bounds: Sequence[AnyBounds | None], style: Style, means: str, prefix: str = ""
) -> list[Column]:
    return [
        column(
            f"{prefix}: {end}" if prefix else end.title(),
            (style.for_people(getattr(of_row, end)) if of_row else "" for of_row in bounds),
            means=means,
        )
        for end in ("lower", "upper")
    ]


def corrected_bounds(
    bounds: Sequence[AnyBounds | None],
    means: str = "The same bounds, corrected for optimism in the thresholds by a simulation.",
    headings: tuple[str, str] = ("Lower*", "Upper*"),
) -> list[Column]:
    """Two columns of simulated bounds, unless there are none."""
    return [
        column(
            heading,
            (to_decimals(getattr(of_row, end)) if of_row else "" for of_row in bounds),
            "corrected",
            means=means,
        )
        for heading, end in zip(headings, ("lower", "upper"), strict=True)
        if any(bounds)
    ]


def first_bounds(bounds: Sequence[AnyBounds | None]) -> list[Column]:
    means = "The same bounds from the first data set, corrected for optimism by a simulation."
    return corrected_bounds(bounds, means, ("First: lower*", "First: upper*"))


def intervals(
    confidence_intervals: Iterable[ConfidenceInterval | None], means: str, places: int = 2
) -> list[Column]:
    cells = [span(interval, places) for interval in confidence_intervals]
    return [column("95% CI", cells, means=means)] if any(cells) else []


def criterion_bounds(
    rows: Sequence[Performance[Probability]], plan: DiagnosisPlan, style: Style, meets: str
) -> list[Column]:
    """The bounds on meeting a criterion. `meets` says what a test then does."""
    means = npi_probability(f"it {meets}", plan)
    combinations = plan.study._fitted_combinations
    if any(phrases.has_fitted_thresholds(row, plan) or row.test in combinations for row in rows):
        means += " Not corrected for optimism."
    return lower_and_upper(rows, style, means)


def criterion_intervals(rows: Sequence[Performance[Probability]], study: Study) -> list[Column]:
    means = "Its confidence interval"
    if any(row.held_out for row in rows):
        means += ", allowing for the choice of threshold"
        means += " and weights" if study._fitted_combinations else ""
        means += " but not of test" if len(study._single_tests) > 1 else ""
    return intervals((row.interval for row in rows), f"{means}.")


def maximised(rows: Sequence[Performance[Probability]], style: Style) -> list[Column]:
    cells = [ProbabilityCell(", ".join(map(style.for_people, row.maximised))) for row in rows]
    means = "The largest value of what the thresholds were chosen to maximise."
    return [column("Maximised", cells, means=means)] if any(cells) else []


def performance_details(
    rows: Sequence[Performance[Probability]], plan: DiagnosisPlan, style: Style
) -> list[Column]:
    """Everything about some performances, for the long layout."""
    test, *thresholds = tests_and_thresholds(rows, plan)
    return [
        test,
        future_sizes(rows),
        *required_counts(rows),
        *thresholds,
        *observed_counts(rows, plan),
        *prediction_intervals([ranges(row.prediction_intervals) for row in rows], plan),
        *criterion_bounds(rows, plan, style, phrases.meets_for_any_m(rows[0])),
        *corrected_bounds([row.held_out for row in rows]),
        *criterion_intervals(rows, plan.study),
        *first_bounds([row.predicted for row in rows]),
        *maximised(rows, style),
        *gaps([row.thresholds for row in rows]),
    ]


def with_sizes(blocks: Document, study: Study) -> Document:
    """Where tests differ in n, a table that lacks it gets a column, or else a note."""
    if len({data.n for data in study.tests.values()}) == 1:
        return blocks
    sizes = {test: PerGroupCell(joined(data.n)) for test, data in study.tests.items()}
    note = f"n = {phrases.some([f'({n}) for {test}' for test, n in sizes.items()])}."

    def with_n(table: Table) -> Table:
        if table.places("counts"):
            return table
        places, columns = table.places("test"), table.columns
        if not (places and sizes.keys() >= set(columns[places[0]].cells)):
            return table._replace(notes=[*table.notes, note])
        cells = (sizes[test] for test in columns[places[0]].cells)
        columns.insert(places[0] + 1, column("n", cells, means="The people in each group."))
        return table.with_columns(columns)

    return [with_n(block) if isinstance(block, Table) else block for block in blocks]


def tied_thresholds(
    rows: Iterable[Classification | Performance[Probability]], plan: DiagnosisPlan, style: Style
) -> Document:
    """A table of the other thresholds that reach the same maximum, if there are any."""
    # The same tie often holds for many m, and is then listed once.
    stretches: dict[tuple[str, TiedThresholds | Optimum[Probability]], list[ClassifiedRow]] = {}
    for row in rows:
        for other in row.others:
            stretches.setdefault((row.test, other), []).append(row)
    if not stretches:
        return []
    tied = [
        Classification(
            row.test, row.n, row.m, row.method, other.correct, other.thresholds, row.criterion
        )
        for (_, other), (row, *_) in stretches.items()
    ]
    test, *thresholds = tests_and_thresholds(tied, plan)
    columns = [
        test._replace(role=""),  # So the list stays as it is in the wide layout.
        stretches_of_m([row.m for row in at_each_m] for at_each_m in stretches.values()),
        *thresholds,
        *gaps([row.thresholds for row in tied]),
        *observed_counts(tied, plan),
    ]
    if optima := [other for _, other in stretches if isinstance(other, Optimum)]:
        means = "The NPI bounds at those thresholds."
        columns += lower_and_upper(optima, style, means)
    title = "Other thresholds that reach the same maximum"
    return [Heading(title), Table.of(columns, f"{title}.")]
