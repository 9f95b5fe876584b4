"""Checking someone else's table of numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from npi_exact import limits
from npi_exact.arithmetic.parsing import Number
from npi_exact.errors import InputError, listed, one_of, shown
from npi_exact.frozen import frozen
from npi_exact.progress import tracked
from npi_exact.quantities.columns import numbered
from npi_exact.studies.readings import MISSING
from npi_exact.tables.names import fold
from npi_exact.verify.check_report import Check, Disagreement, Tally
from npi_exact.verify.filled_tables import BOUNDS, Row, read_rows
from npi_exact.verify.judging import Answer, fault_in
from npi_exact.verify.printed import Agreement, Printed, parse_printed, with_shared_precision
from npi_exact.verify.problems import Problem
from npi_exact.verify.quantities import QUANTITIES, Names, matching, patterns_of, unmatched
from npi_exact.verify.reference_values import SCHEMA


class _Entry(NamedTuple):
    row: Row
    problem: Problem
    value: Printed


def check(
    source: Any,
    *,
    quantities: Names = None,
    tolerance: Number | None = None,
    absolute_tolerance: Number | None = None,
    column: str | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Check:
    """Check a table of bounds, or a reference table with its `value` column filled in.

    :param source: As for `read`, or a JSON file.
    :param quantities: Names from `QUANTITIES`, to check only those; `*` stands for any text.
        Every value of a quantity that is checked needs a number.
    :param tolerance: The relative error allowed. Without either tolerance, a decimal must be the
        exact value rounded to the digits shown.
    :param absolute_tolerance: The absolute error allowed. With both, either is enough.
    :param column: A reference table's column to check in place of `value`, such as `decimal`.
    """
    agreement = Agreement.of(tolerance, absolute_tolerance)
    patterns = patterns_of(quantities)
    chosen = {quantity.name for quantity in matching(patterns)}
    rows = read_rows(source, fold(column or "value"), sheet, encoding)
    columns = _value_columns(rows, column)
    entries = list(_entries(rows, columns, chosen))
    if absent := unmatched(patterns, {entry.problem.quantity.name for entry in entries}):
        raise InputError(f"the table has no value of {listed(absent)}")
    bits = sum(entry.problem.bits for entry in entries)
    limits.admit(bits, limits.EXACT_BITS_IN_ALL, "a table's exact values have at most {} bits")

    values = with_shared_precision(entry.value for entry in entries)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    disagreements = []
    for (row, problem, _), value in zip(tracked(entries), values, strict=True):
        name, outcome = problem.quantity.name, "agree"
        with _naming(row):
            fault = fault_in(_answer(row, problem, value), problem, agreement)
        if fault:
            outcome = "blank" if value.value is None else "wrong"
            disagreements.append(Disagreement(row=row.number, quantity=name, **vars(fault)))
        outcomes[name][outcome] += 1
    tallies = {name: Tally(c["agree"], c["wrong"], c["blank"]) for name, c in outcomes.items()}
    skipped = len(rows) * len(columns) - len(entries)
    return Check(columns, frozen(tallies), tuple(disagreements), skipped)


def _value_columns(rows: list[Row], column: str | None) -> tuple[str, ...]:
    names = rows[0].cells
    if "quantity" in names:
        return (one_of("column", fold(column or "value"), names),)
    if column is not None:
        raise InputError(f"the column {shown(column)} needs a column 'quantity' beside it")
    if columns := tuple(name for name in BOUNDS if name in names):
        return columns
    raise InputError("the table needs a column named 'lower' or 'upper'")


def _entries(rows: list[Row], columns: tuple[str, ...], chosen: set[str]) -> Iterator[_Entry]:
    """All rows are read before any is worked out, so that bad input is refused at once."""
    for row in rows:
        given = {name: cell for name, cell in row.cells.items() if cell.casefold() not in MISSING}
        with _naming(row):
            _check_meaning(given)
            for column in columns:
                name = one_of("quantity", row.cells.get("quantity", column), QUANTITIES)
                if name in chosen:
                    value = parse_printed(row.cells.get(column, ""), doubles=column != "decimal")
                    yield _Entry(row, Problem.read(QUANTITIES[name], given), value)


def _check_meaning(cells: dict[str, str]) -> None:
    if "schema" in cells and fold(cells["schema"]) != str(SCHEMA):
        raise InputError(
            f"this release reads tables of schema {SCHEMA}, not {shown(cells['schema'])}"
        )
    if "inside" in cells:
        raise InputError(
            "lower and upper are for ordered groups; a group inside an interval has the"
            " quantities inside_lower and inside_upper"
        )


def _answer(row: Row, problem: Problem, value: Printed) -> Answer:
    if not problem.optima:
        return Answer(value)
    counts = numbered("correct_i", len(problem.optima.data))
    thresholds = numbered("threshold_i", len(problem.optima.thresholds))
    return Answer(value, *([row.cells.get(h, "") for h in part] for part in (counts, thresholds)))


@contextmanager
def _naming(row: Row) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {row.number}: {error.advice.template}") from None
