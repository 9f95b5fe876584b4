"""From the text of a test's column to its values."""

import re
from collections.abc import Sequence

from npi_exact.arithmetic.parsing import DECIMAL
from npi_exact.errors import InputError, option
from npi_exact.studies.readings import MISSING, Value, parse_value
from npi_exact.tables.sheet import Column

_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\s*")
_SPACED_THOUSANDS = re.compile("(?<=[0-9])[\xa0\u202f](?=[0-9]{3}(?![0-9]))")
_MARKS = {".": "point", ",": "comma"}
_DOUBLE_DIGITS = 15


def parse_columns(
    columns: Sequence[Column], separator: str | None, decimal: str | None
) -> list[list[Value | None]]:
    """Each column's values, with None where one is missing."""
    values = [_values(column) for column in columns]
    marked = [_marked_cells(column, parsed) for column, parsed in zip(columns, values, strict=True)]
    # 1,234 may be a thousand and more, but 1,5 and 0,234 are sure to have a decimal comma.
    sure = [
        {mark for mark, cells in marks.items() if not all(map(_THOUSANDS.fullmatch, cells))}
        for marks in marked
    ]
    for column, parsed, marks, own in zip(columns, values, marked, sure, strict=True):
        if not marks:
            continue
        evidence = {decimal} if decimal else own or set().union(*sure)
        mark = max(marks, key=lambda mark: (mark in evidence, len(marks[mark])))
        mark = decimal or mark
        for other in marks.keys() - {mark}:
            problem = f"has a {_MARKS[other]}, but the column's decimal mark is a {_MARKS[mark]}"
            raise column.error_at(marks[other][0], problem)
        if not evidence:
            all_marked = len(marks[mark]) == len(parsed) - parsed.count(None)
            if separator in (",", None) or (all_marked and separator != ";"):
                evidence = {"."}
            elif all_marked:
                evidence = {mark}
        if evidence != {mark}:
            problem = f"may have a thousands mark: remove those, or give {option('decimal')}"
            raise column.error_at(marks[mark][0], problem)
    return values


def _marked_cells(column: Column, values: list[Value | None]) -> dict[str, list[str]]:
    cells = [cell for cell, value in zip(column.cells, values, strict=True) if value is not None]
    marks = {mark: [cell for cell in cells if mark in cell] for mark in _MARKS}
    return {mark: found for mark, found in marks.items() if found}


def _values(column: Column) -> list[Value | None]:
    values: list[Value | None] = []
    try:
        values.extend(map(_value, column.cells))
    except InputError as error:
        raise column.error(len(values), str(error)) from None
    return values


def _value(cell: str) -> Value | None:
    text = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if not text.isascii():
        text = _SPACED_THOUSANDS.sub("", text)
    if match := DECIMAL.fullmatch(text):
        # A float stands for its shortest decimal, which in these two cases is the text's number.
        number = float(text)
        if (len(text) <= _DOUBLE_DIGITS and not match["exponent"]) or repr(number) == text:
            return number
    elif text.casefold() in MISSING:
        return None
    elif not (text[0] in "<>" and DECIMAL.fullmatch(text[1:].lstrip())):
        raise InputError("is not a number, a limit such as <0.2, or a missing value")
    try:
        return parse_value(text, "it")
    except InputError as error:
        raise InputError(f"is out of range: {str(error).partition(':')[0]}") from None
