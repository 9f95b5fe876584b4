"""Checking someone else's table of numbers."""

import difflib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

from npi_exact.arithmetic.decimals import for_people, fraction_text
from npi_exact.arithmetic.parsing import Number, exact
from npi_exact.errors import InputError, listed, shown
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.text import to_text
from npi_exact.progress import tracked
from npi_exact.studies.readings import MISSING
from npi_exact.tables.as_typed import typed_rows, typed_text
from npi_exact.tables.names import fold
from npi_exact.verify.mistakes import likely_mistake
from npi_exact.verify.printed import parse_printed, with_shared_precision
from npi_exact.verify.problems import Problem
from npi_exact.verify.reference_values import SCHEMA

_Row: TypeAlias = tuple[int, dict[str, str]]

_COLUMN = re.compile(
    r"(n|m|correct|proportion|data)_\d+|schema|quantity|[kv]|value|decimal|lower|upper|inside"
)
_OPTIONAL_COLUMNS = ("lower", "upper", "value", "n_3", "m_3", "correct_3", "proportion_3")
_LONGEST_DENOMINATOR = 10**15
_BLANK = MISSING - {"nan"}


@dataclass(frozen=True)
class Disagreement:
    row: int
    quantity: str
    printed: str
    exact: Fraction
    likely_mistake: str | None


@dataclass(frozen=True)
class Check:
    """How many values of the `columns` were `checked` or `blank`, and which disagree."""

    columns: tuple[str, ...]
    checked: int
    blank: int
    disagreements: tuple[Disagreement, ...]

    def __str__(self) -> str:
        rows = [
            [
                str(d.row),
                d.quantity,
                d.printed,
                for_people(d.exact, 17),
                fraction_text(d.exact) if d.exact.denominator < _LONGEST_DENOMINATOR else "",
                d.likely_mistake or "",
            ]
            for d in self.disagreements
        ]
        header = ["Row", "Quantity", "Given", "Exact", "As a fraction", "Likely mistake"]
        agreeing, columns = self.checked - len(rows), " and ".join(self.columns)
        summary = f"{agreeing} of {self.checked} values under {columns} agree."
        if self.blank:
            summary += f" Left blank, and not checked: {self.blank}."
        table: Document = [Table(header, rows, "rlllll")] if rows else []
        return to_text([*table, Paragraph(summary)])


def check(
    source: Any,
    *,
    tolerance: Number = 0,
    absolute_tolerance: Number = 0,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Check:
    """Check a table of bounds, or a reference table with its `value` column filled in.

    A decimal agrees if it is the exact value rounded to the digits shown, or is within the
    relative `tolerance` or the `absolute_tolerance`. `source` is as for `read`, or a JSON file.
    """
    relative, absolute = _tolerance(tolerance), _tolerance(absolute_tolerance)
    rows = _rows(source, sheet, encoding)
    columns = _value_columns(rows)
    entries, numbers = [], []
    for number, cells in rows:
        with _naming(number):
            _check_meaning(cells)
            for column in filter(cells.get, columns):
                quantity = column if column in ("lower", "upper") else cells.get("quantity", "")
                entries.append((number, Problem(quantity, cells)))
                numbers.append(parse_printed(cells[column], doubles=column != "decimal"))
    if not entries:
        raise InputError(f"there are no values to check under {listed(columns)}")

    disagreements = []
    for (number, problem), printed in tracked(
        list(zip(entries, with_shared_precision(numbers), strict=True))
    ):
        with _naming(number):
            value = problem.exact
        allowed = max(absolute, relative * value)
        if not (
            printed.agrees(value)
            or (allowed and printed.value is not None and abs(printed.value - value) <= allowed)
        ):
            mistake = likely_mistake(problem, printed)
            disagreements.append(
                Disagreement(number, problem.quantity, printed.text, value, mistake)
            )
    return Check(
        columns, len(entries), len(rows) * len(columns) - len(entries), tuple(disagreements)
    )


@contextmanager
def _naming(row: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {row}: {error}") from None


def _tolerance(value: Number) -> Fraction:
    if not 0 <= (number := exact(value, "a tolerance")) < 1:
        raise InputError(f"a tolerance must lie in [0, 1), not {shown(value)}")
    return number


def _check_meaning(cells: Mapping[str, str]) -> None:
    if cells.get("schema") and fold(cells["schema"]) != str(SCHEMA):
        raise InputError(
            f"this release reads tables of schema {SCHEMA}, not {shown(cells['schema'])}"
        )
    if cells.get("inside"):
        raise InputError("only ordered groups can be checked, not a group inside an interval")


def _value_columns(rows: list[_Row]) -> tuple[str, ...]:
    names = rows[0][1]
    if "quantity" in names:
        # With nothing filled in, the table's own decimals are what there is to check.
        return ("value",) if any(cells.get("value") for _, cells in rows) else ("decimal",)
    if columns := tuple(name for name in ("lower", "upper") if name in names):
        return columns
    raise InputError("the table needs a column named 'lower' or 'upper'")


def _rows(source: Any, sheet: str | int | None, encoding: str) -> list[_Row]:
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        return _json_rows(typed_text(source, encoding))
    rows = typed_rows(source, _is_header, _known_columns, sheet=sheet, encoding=encoding)
    return [
        (number, _cleaned({fold(name): cell for name, cell in cells.items()}))
        for number, cells in rows
    ]


def _is_header(row: list[str]) -> bool:
    return {"n_1", "m_1"} <= set(map(fold, row))


def _known_columns(header: list[str]) -> list[str]:
    if not _is_header(header):
        raise InputError(
            "the table needs the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,"
            f" proportion_2, lower and upper; it has {listed(header)}"
        )
    names = [name for name in header if _COLUMN.fullmatch(fold(name))]
    _check_spelling([name for name in header if name not in names], set(map(fold, names)))
    return names


def _check_spelling(unused: list[str], used: set[str]) -> None:
    """Other columns are ignored, so a misspelt one would pass unchecked."""
    absent = [name for name in _OPTIONAL_COLUMNS if name not in used]
    for name in unused:
        for meant in difflib.get_close_matches(fold(name), absent, 1, cutoff=0.8):
            if re.sub(r"\D", "", name) == re.sub(r"\D", "", meant):
                raise InputError(f"unknown column {shown(name)}; did you mean {shown(meant)}?")


def _json_rows(text: str) -> list[_Row]:
    try:
        # Numbers stay as typed, since their digits tell their precision.
        document = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
        rows = [
            (number, _cleaned({"schema": document["schema"], **row}))
            for number, row in enumerate(document["values"], 1)
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"this is not a reference table in JSON: {error!r}") from None
    if not rows:
        raise InputError("the reference table has no values")
    return rows


def _cleaned(cells: Mapping[str, object]) -> dict[str, str]:
    texts = {name: str(cell).strip() for name, cell in cells.items()}
    # NaN is a result where a value belongs, and an empty cell elsewhere.
    return {
        name: ""
        if text.casefold() in (_BLANK if name in ("value", "lower", "upper") else MISSING)
        else text.replace(",", ".")
        if name.startswith("proportion")
        else text
        for name, text in texts.items()
    }
