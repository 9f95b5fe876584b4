"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from npi_exact.errors import InputError, option, shown
from npi_exact.tables.sheet import TITLE_ROWS, Fit, Row, Sheet, filled, header_rank, pick

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\r\n"])', re.IGNORECASE)
_PREVIEW_CHARACTERS = 2**20


def decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, TypeError):
        raise InputError(f"unknown encoding {shown(encoding)}") from None
    except UnicodeError as error:
        raise InputError(
            f"the file is not {encoding} text ({error}); name its encoding with"
            f" {option('encoding')}, such as cp1252 or utf-16. A workbook is known by its suffix"
        ) from None


def delimited_table(text: str, fit: Fit) -> Sheet:
    """The separator is the declared one, or else the one under which the named columns exist."""
    declared = _DECLARED.match(text)
    ranked = []
    for separator in declared[1] if declared else _SEPARATORS:
        rows = _preview(text, separator)[bool(declared) :]
        ranked += [(header_rank(rows, i, fit), separator, rows, i) for i in range(len(rows))]
    if not ranked:
        raise InputError("the file holds no table")
    _, separator, rows, index = max(ranked, key=lambda option: option[0])
    number, header = rows[index]
    notes: list[str] = []

    def read(indices: list[int]) -> tuple[list[int], list[list[str]]]:
        return pick(_checked(_body(text, separator, number), len(header), notes), indices)

    return Sheet(header, read, number, rows[:index], separator, notes)


def _records(lines: io.StringIO, separator: str, strict: bool) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _preview(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text[:_PREVIEW_CHARACTERS], newline="")
    rows: list[Row] = []
    with suppress(csv.Error):  # If this is the right separator, reading the body reports it.
        rows += islice(filled(enumerate(_records(lines, separator, strict=False), 1)), TITLE_ROWS)
    return rows


def _body(text: str, separator: str, header_row: int) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    list(islice(_records(lines, separator, strict=False), header_row))
    number, line = header_row, 0
    # Strict, or an unclosed quote would swallow the rows after it.
    records = _records(lines, separator, strict=True)
    try:
        for number, cells in enumerate(records, header_row + 1):
            if records.line_num > line + 1:
                _check_ditto_marks(number, cells, separator)
            line = records.line_num
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"row {number + 1} has a stray quote or too long a cell: {error}"
        ) from None


def _check_ditto_marks(number: int, cells: list[str], separator: str) -> None:
    """Two cells that hold just a quote are valid CSV, with all that lies between them as text."""
    for i, cell in enumerate(cells):
        breaks = len(re.findall(r"\r\n?|\n", cell))
        ends = cell.strip(" ")[:1] + cell.strip(" ")[-1:]
        holds_rows = breaks and cell.count(separator) >= breaks * (len(cells) - 1)
        if holds_rows and not ends.strip(separator + "\r\n"):
            raise InputError(
                f"row {number}, column {i + 1}: a stray quote joins rows into {shown(cell)}"
            )


def _checked(rows: Iterator[Row], width: int, notes: list[str]) -> Iterator[Row]:
    """A row wider than the header has shifted, unless every row just ends in separators."""
    first_rows: dict[int, Row] = {}
    for row in filled(rows):
        first_rows.setdefault(len(row[1]), row)
        if len(row[1]) > width and "".join(row[1][width:]).strip():
            raise _too_wide(row, width)
        yield row
    if len(first_rows) > 1 and max(first_rows) > width:
        raise _too_wide(first_rows[max(first_rows)], width)
    if len(first_rows) > 1:
        # Excel itself drops a row's last empty cells, so this cannot be an error.
        number, cells = first_rows[min(first_rows)]
        notes.append(
            f"Row {number} has {len(cells)} cells and the header has {width}. The cells that"
            " such a row lacks were taken to be its last, and empty."
        )


def _too_wide(row: Row, width: int) -> InputError:
    number, cells = row
    return InputError(
        f"row {number} has {len(cells)} cells and the header has {width}: column {width + 1}"
        f" holds {shown(cells[width])}. A cell that contains the separator needs quotes"
    )
