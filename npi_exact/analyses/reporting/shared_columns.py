"""The columns and the tables that several reports have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.rows import gap_text
from npi_exact.analyses.reporting.phrases import joined, runs, some, span
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.data.study import Study
from npi_exact.report import document
from npi_exact.report.fields import (
    Style,
    table_columns,
    to_decimals,
)
from npi_exact.report.tables import (
    Column,
    NumericCell,
    PerGroupCell,
    ProbabilityCell,
    Table,
    column,
    starred,
)

HELD_OUT_KEY = "* marks held-out values, from a simulation."


def with_sizes(blocks: document.Document, study: Study) -> document.Document:
    """Where tests differ in n, a table that lacks it gets a column, or else a line below it."""
    if len({data.n for data in study.tests.values()}) == 1:
        return blocks
    sizes = {test: PerGroupCell(joined(data.n)) for test, data in study.tests.items()}
    line = document.Paragraph(f"n = {some([f'({n}) for {test}' for test, n in sizes.items()])}.")
    shown: document.Document = []
    for block in blocks:
        if not isinstance(block, Table) or block.places("counts"):
            shown.append(block)
        elif places := block.places("test"):
            own = block.columns
            own.insert(places[0] + 1, column("n", (sizes[test] for test in own[places[0]].cells)))
            shown.append(block.with_columns(own))
        else:
            shown += [block, line]
    return shown


def counts(correct: Sequence[int], n: Sequence[int]) -> PerGroupCell:
    return PerGroupCell(joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True)))


def keyed_table(columns: Sequence[Column], caption: str) -> Table:
    """A table whose caption says what its starred columns are."""
    is_starred = any(own.role == "held out" for own in columns)
    return Table.of(columns, f"{caption} {HELD_OUT_KEY}" if is_starred else caption)


def bounds_columns(found: Sequence[Any], style: Style, prefix: str = "") -> list[Column]:
    return [
        column(
            f"{prefix}: {end}" if prefix else end.title(),
            (style.for_people(getattr(own, end)) for own in found),
        )
        for end in ("lower", "upper")
    ]


def held_out_bounds(found: Sequence[AnyBounds | None]) -> list[Column]:
    """Two columns, unless nothing is held out."""
    return [
        starred(end.title(), (to_decimals(getattr(own, end)) if own else "" for own in found))
        for end in (("lower", "upper") if any(found) else ())
    ]


def predictions(found: Sequence[AnyBounds | None]) -> list[Column]:
    return [starred("Predicted", map(span, found))] if any(found) else []


def prediction_intervals(rows: Sequence[Any]) -> list[Column]:
    cells = [
        PerGroupCell(joined(f"{low} to {high}" for low, high in row.prediction_intervals or ()))
        for row in rows
    ]
    return [column("95% prediction", cells)] if any(cells) else []


def intervals(rows: Sequence[Any], places: int = 2, is_held_out: bool = False) -> list[Column]:
    cells = [span(row.interval, places) for row in rows]
    return [(starred if is_held_out else column)("95% CI", cells)] if any(cells) else []


def threshold_columns(rows: Sequence[Any], style: Style, gaps: bool = True) -> list[Column]:
    """The values and their gaps. Counts alone have neither."""
    return table_columns(rows, style, "thresholds")[: 1 + gaps]


def correct_counts(rows: Sequence[Any], of: Sequence[Any] = ()) -> Column:
    """Of rows that have `correct` counts, and either their own n or that `of` other rows."""
    cells = (counts(row.correct, own.n) for row, own in zip(rows, of or rows, strict=True))
    return column("Correct", cells, "counts")


def stretches_of_m(stretches: Iterable[Sequence[Any]]) -> Column:
    """For each stretch of a sweep's rows, its values of m."""
    return column("m", (NumericCell(runs([row.m for row in same])) for same in stretches), "m")


def validation_counts(
    plan: DiagnosisPlan, rows: Sequence[Any], predicted: Sequence[Column] = ()
) -> list[Column]:
    """The correct counts in both data sets, with what the first `predicted` between them."""
    first = correct_counts([plan.first_row(row.test, row.m) for row in rows])
    return [
        column("Fitting", first.cells),
        *predicted,
        column("Validation", correct_counts(rows).cells),
    ]


def tied_thresholds(rows: Iterable[Classification], style: Style) -> document.Document:
    """Other thresholds that reach the same maximum, each once."""
    tied = {(row.test, other): (row, other) for row in rows for other in row.others}
    return other_optima(list(tied.values()), style, ["test"], [])


def other_optima(
    tied: Sequence[tuple[Any, Any]], style: Style, of_row: Sequence[str], of_optimum: Sequence[str]
) -> document.Document:
    """Each row with one of its other optima. The list stays as it is in the wide layout."""
    if not tied:
        return []
    title, (rows, others) = "Other thresholds that reach the same maximum", zip(*tied, strict=True)
    test, *rest = table_columns(rows, style, *of_row)
    columns = [test._replace(role=""), *rest, *threshold_columns(others, style)]
    columns += [correct_counts(others, rows), *table_columns(others, style, *of_optimum)]
    return [document.Paragraph(f"{title}:"), Table.of(columns, f"{title}.")]


def performance_columns(
    rows: Sequence[Performance], style: Style, gaps: bool = True
) -> list[Column]:
    """From the thresholds on. Held-out bounds take the place of the gaps, to keep it narrow."""
    held_out = held_out_bounds([row.held_out for row in rows])
    maxima = [ProbabilityCell(", ".join(map(style.for_people, row.maximised))) for row in rows]
    return [
        *threshold_columns(rows, style, gaps and not held_out),
        correct_counts(rows),
        *table_columns(rows, style, "bounds"),
        *held_out,
        *intervals(rows, is_held_out=bool(held_out)),
        *([column("Maximised", maxima)] if any(maxima) else []),
    ]


def gap_asides(results: Sequence[Performance]) -> document.Document:
    """The gaps, if they made way for held-out bounds in the table."""
    by_test: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results if any(result.held_out for result in results) else ():
        for threshold in result.thresholds:
            by_test[result.test][f"{threshold.value} in {gap_text(threshold)}"] = None
    return [document.Aside(f"Gaps of {test}: {'; '.join(own)}.") for test, own in by_test.items()]
