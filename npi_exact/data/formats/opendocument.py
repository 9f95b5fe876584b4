"""The cells of an .ods file. The ready-made readers turn `#DIV/0!` into an empty cell."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from npi_exact.data.cells import Percentage, Uncalculated
from npi_exact.data.formats.tables import Merge
from npi_exact.data.formats.workbooks import SheetMetadata, SparseRow, Worksheet, spreadsheet_number

_TABLE, _OFFICE, _TEXT, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style", "datastyle")
)
_SHEET_START = re.compile(rb"<\w+:table\s")
_SPACES = {_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"}
_VALUES = {f"{_OFFICE}{kind}value" for kind in ("", "string-", "boolean-", "date-", "time-")}
_DEFAULT_STYLE = _TABLE + "default-cell-style-name"
_MOST_ROWS, _MOST_COLUMNS = 2**24, 2**14


def ods_sheets(archive: ZipFile) -> dict[str, Worksheet]:
    """The sheets of an .ods file, by name.

    All sheets share one XML file. It is cut at their starts, so that each is parsed alone.
    """
    content = archive.read("content.xml")
    starts = [match.start() for match in _SHEET_START.finditer(content)]
    opening = content[: min(starts, default=0)]
    has_styles = "styles.xml" in archive.namelist()
    shared_styles = list(parse(archive.open("styles.xml")).iter()) if has_styles else []
    sheets = {}
    for start, stop in pairwise([*starts, len(content)]):
        text = memoryview(content)[start:stop]
        elements = (element for _, element in iterparse(io.BytesIO(opening + text), ["start"]))
        root = next(elements)
        sheet = next(element for element in elements if element.tag == _TABLE + "table")
        if (name := sheet.get(_TABLE + "name")) is not None:
            is_hidden = sheet.get(_TABLE + "style-name") in _hiding_styles(root)
            automatic_styles = root.iterfind(f"{_OFFICE}automatic-styles/*")
            percentages = _percentage_styles([*shared_styles, *automatic_styles])
            sheets[name] = Worksheet(is_hidden, partial(_rows, opening, text, percentages))
    return sheets


def _hiding_styles(root: Element) -> set[str | None]:
    """The names of the table styles that hide a sheet."""
    hiding = f"{_STYLE}table-properties[@{_TABLE}display='false']"
    styles = root.iter(_STYLE + "style")
    return {style.get(_STYLE + "name") for style in styles if style.find(hiding) is not None}


def _percentage_styles(styles: list[Element]) -> set[str | None]:
    """The cell styles with a percentage in any section of their number format, own or inherited."""
    by_name = {style.get(_STYLE + "name"): style for style in styles if style.get(_STYLE + "name")}
    percentages = {
        name for name, style in by_name.items() if style.tag == _NUMBER + "percentage-style"
    }
    # The styles from which each style takes its number format.
    sources = {
        name: {
            style.get(_STYLE + "data-style-name", style.get(_STYLE + "parent-style-name")),
            *(section.get(_STYLE + "apply-style-name") for section in style.iter(_STYLE + "map")),
        }
        for name, style in by_name.items()
    }
    while more := {name for name in sources.keys() - percentages if sources[name] & percentages}:
        percentages |= more
    return percentages


def _row_elements(
    opening: bytes, sheet: memoryview, column_styles: list[str | None]
) -> Iterator[Element]:
    """A sheet's rows as XML. The default style of each column is added to `column_styles`."""
    for _, element in iterparse(io.BytesIO(opening + sheet)):
        if element.tag == _TABLE + "table":
            return
        if element.tag == _TABLE + "table-column":
            repeats = min(_count(element, "columns-repeated"), _MOST_COLUMNS - len(column_styles))
            column_styles += [element.get(_DEFAULT_STYLE)] * repeats
        if element.tag == _TABLE + "table-row":
            yield element
            element.clear()


def _rows(
    opening: bytes, sheet: memoryview, percentages: set[str | None], metadata: SheetMetadata
) -> Iterator[SparseRow]:
    """Each row that is not empty, with its number. Merged and hidden ones go into `metadata`."""
    number = 1
    column_styles: list[str | None] = []
    for row in _row_elements(opening, sheet, column_styles):
        cells: dict[int, object] = {}
        column = 0
        for cell in row:
            repeats = _count(cell, "columns-repeated")
            of_column = column_styles[column] if column < len(column_styles) else None
            style = cell.get(_TABLE + "style-name") or row.get(_DEFAULT_STYLE, of_column)
            if (value := _value(cell, style in percentages)) != "":
                _check(column + repeats, _MOST_COLUMNS, "columns")
                cells.update(dict.fromkeys(range(column, column + repeats), value))
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    covered = range(number, number + down), range(column, column + across)
                    metadata.merges.append(Merge(*covered))
            column += repeats
        numbers = range(number, number + _count(row, "rows-repeated"))
        if cells:
            _check(numbers[-1], _MOST_ROWS, "rows")
            if row.get(_TABLE + "visibility", "visible") != "visible":
                metadata.hidden_rows.update(numbers)
            yield from ((repeated, cells) for repeated in numbers)
        number = numbers.stop


def _count(element: Element, what: str) -> int:
    """How many rows or columns an element is repeated for, or spans."""
    return int(element.get(f"{_TABLE}number-{what}", 1)) or 1  # pandas writes spans of 0.


def _check(count: int, most: int, what: str) -> None:
    if count > most:
        raise ValueError(f"a sheet has over {most:,} {what}")


def _value(cell: Element, has_percentage_style: bool) -> object:
    """A cell's number, Boolean or text. An error keeps its text, and an empty cell gives ""."""
    for element in cell.iter():
        if element.tag in _SPACES:
            element.text = " "
    shown = " ".join("".join(line.itertext()) for line in cell.findall(_TEXT + "p"))
    kind = cell.get(_OFFICE + "value-type")
    if not shown and (formula := cell.get(_TABLE + "formula")):
        is_empty_text = kind in (None, "string") and cell.find(_TEXT + "p") is not None
        if not is_empty_text and _VALUES.isdisjoint(cell.keys()):
            return Uncalculated(formula.removeprefix("of:"))
    if kind in ("float", "percentage", "currency") and not shown.startswith(("#", "Err:")):
        try:
            number = spreadsheet_number(float(cell.get(_OFFICE + "value", shown)))
        except ValueError:
            return shown
        if kind == "percentage" or has_percentage_style:
            return Percentage.of(number)
        return int(number) if number.is_integer() and abs(number) < 1e16 else number
    if kind == "boolean":
        return cell.get(_OFFICE + "boolean-value", shown).lower() == "true"
    if kind in ("date", "time"):
        return cell.get(f"{_OFFICE}{kind}-value", shown)
    return shown or cell.get(_OFFICE + "string-value", "")
