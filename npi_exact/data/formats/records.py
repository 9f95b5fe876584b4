"""Delimited text, row by row. This defines how it is split, and names any row that is amiss."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING

from npi_exact.data.formats.files import Content
from npi_exact.data.formats.tables import TITLE_ROWS, Row
from npi_exact.errors import InputError, short_repr

if TYPE_CHECKING:
    from _csv import Reader

PREVIEW_BYTES = 2**21


def preview(head: bytes, separator: str) -> list[Row]:
    """The first rows that are not empty."""
    rows: list[Row] = []
    records = _records(lines_of(head), separator, strict=False)
    with suppress(csv.Error):  # If this is the right separator, reading the body reports it.
        rows += islice(_nonempty(enumerate(records, 1)), TITLE_ROWS)
    return rows


def lines_of(data: bytes) -> Iterator[str]:
    """UTF-8 bytes as lines of text, with their line endings as they are."""
    # The bytes are valid, but a preview may end inside a character.
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore", newline="")


def lines_above(data: Content, separator: str, rows: int) -> list[str]:
    """The lines that the first `rows` of a preview take up."""
    head = data[:PREVIEW_BYTES]
    records = _records(lines_of(head), separator, strict=False)
    list(islice(records, rows))
    return list(islice(lines_of(head), records.line_num))


def pick(rows: Iterable[Row], indices: list[int]) -> tuple[list[int], list[list[str]]]:
    """The row numbers, and the chosen columns. Cells that a short row lacks are empty."""
    numbers: list[int] = []
    flat: list[str] = []
    # The extra index 0 makes `itemgetter` return a tuple even for one column.
    width, chosen = max(indices) + 1, itemgetter(*indices, 0)
    for number, cells in rows:
        numbers.append(number)
        flat += chosen(cells if len(cells) >= width else cells + [""] * width)
    return numbers, [flat[i :: len(indices) + 1] for i in range(len(indices))]


def _records(lines: Iterator[str], separator: str, strict: bool) -> "Reader":
    """A CSV reader of the lines, which also takes quotes as R escapes them."""
    # R's write.table puts a backslash before a quote in quotes. No other cell goes on after those.
    if separator == " ":
        lines = (line.strip(" \r\n").replace('\\"', '""') + "\n" for line in lines)
    else:
        escapes = re.compile(rf'\\"[^"{re.escape(separator)}\r\n]').search
        lines = (
            line.replace('\\"', '""') if "\\" in line and escapes(line) else line for line in lines
        )
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _nonempty(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def body(data: bytes, separator: str, header_row: int) -> Iterator[Row]:
    """Each row under the header, with its number. A stray quote is an error that names its row."""
    lines = lines_of(data)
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
    """Refuse a cell that seems to hold the rows between two ditto marks.

    Two cells that hold just a quote are valid CSV, with all that lies between them as text.
    """
    for i, cell in enumerate(cells):
        breaks = len(re.findall(r"\r\n?|\n", cell))
        ends = cell.strip(" ")[:1] + cell.strip(" ")[-1:]
        holds_rows = breaks and cell.count(separator) >= breaks * (len(cells) - 1)
        if holds_rows and not ends.strip(separator + "\r\n"):
            raise InputError(
                f"row {number}, column {i + 1}: a stray quote joins rows into {short_repr(cell)}"
            )


def checked(rows: Iterator[Row], width: int, notes: list[str], complete: bool) -> Iterator[Row]:
    """The rows that are not empty. One whose cells have shifted is refused.

    A row wider than the header has shifted, unless every row just ends in separators. Where rows
    must be `complete`, a short one has shifted too. Otherwise a short row adds to the `notes`.
    """
    first_of_width: dict[int, Row] = {}
    for row in _nonempty(rows):
        first_of_width.setdefault(len(row[1]), row)
        if len(row[1]) > width and "".join(row[1][width:]).strip():
            raise _too_wide(row, width)
        if complete and len(row[1]) < width:
            raise InputError(
                f"row {row[0]} has {len(row[1])} cells and not {width}, so it is unknown which"
                " it lacks: write NA for a missing value"
            )
        yield row
    if len(first_of_width) > 1 and max(first_of_width) > width:
        raise _too_wide(first_of_width[max(first_of_width)], width)
    if len(first_of_width) > 1:
        # Excel itself drops a row's last empty cells, so this cannot be an error.
        number, cells = first_of_width[min(first_of_width)]
        notes.append(
            f"Row {number} has {len(cells)} cells and the header has {width}. The cells that"
            " such a row lacks were taken to be its last, and empty."
        )


def _too_wide(row: Row, width: int) -> InputError:
    number, cells = row
    return InputError(
        f"row {number} has {len(cells)} cells and the header has {width}: column {width + 1}"
        f" holds {short_repr(cells[width])}. A cell that contains the separator needs quotes"
    )
