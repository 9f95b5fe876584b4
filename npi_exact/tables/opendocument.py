"""The cells of an .ods file. The ready-made readers turn `#DIV/0!` into an empty cell."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element, parse
from zipfile import ZipFile

from npi_exact.tables.sheet import Merge
from npi_exact.tables.workbooks import Looks, SparseRow, Worksheet, spreadsheet_number

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style")
)
_SPACES = {_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"}
_MOST_ROWS, _MOST_COLUMNS = 2**24, 2**14


def ods_sheets(archive: ZipFile) -> dict[str, Worksheet]:
    content = parse(archive.open("content.xml"))
    hidden = {
        style.get(_STYLE + "name")
        for style in content.iter(_STYLE + "style")
        if style.find(f"{_STYLE}table-properties[@{_TABLE}display='false']") is not None
    }
    return {
        sheet.get(_TABLE + "name", ""): Worksheet(
            sheet.get(_TABLE + "style-name") in hidden, partial(_rows, sheet)
        )
        for sheet in content.iter(_TABLE + "table")
    }


def _rows(sheet: Element, looks: Looks) -> Iterator[SparseRow]:
    number = 1
    for row in sheet.iter(_TABLE + "table-row"):
        cells: dict[int, object] = {}
        column = 0
        for cell in row:
            repeats = _count(cell, "columns-repeated")
            if (value := _value(cell)) != "":
                _check(column + repeats, _MOST_COLUMNS, "columns")
                cells.update(dict.fromkeys(range(column, column + repeats), value))
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    covered = range(number, number + down), range(column, column + across)
                    looks.merges.append(Merge(*covered))
            column += repeats
        numbers = range(number, number + _count(row, "rows-repeated"))
        if cells:
            _check(numbers[-1], _MOST_ROWS, "rows")
            if row.get(_TABLE + "visibility", "visible") != "visible":
                looks.hidden_rows.update(numbers)
            yield from ((repeated, cells) for repeated in numbers)
        number = numbers.stop


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _check(count: int, most: int, what: str) -> None:
    if count > most:
        raise ValueError(f"a sheet has over {most:,} {what}")


def _value(cell: Element) -> object:
    for element in cell.iter():
        if element.tag in _SPACES:
            element.text = " "
    shown = " ".join("".join(line.itertext()) for line in cell.findall(_TEXT + "p"))
    kind = cell.get(_OFFICE + "value-type")
    if kind in ("float", "percentage", "currency") and not shown.startswith(("#", "Err:")):
        try:
            number = spreadsheet_number(float(cell.get(_OFFICE + "value", shown)))
        except ValueError:
            return shown
        return int(number) if number.is_integer() and abs(number) < 1e16 else number
    if kind == "boolean":
        return cell.get(_OFFICE + "boolean-value", shown).lower() == "true"
    if kind in ("date", "time"):
        return cell.get(f"{_OFFICE}{kind}-value", shown)
    if kind is None and not cell.findall(_TEXT + "p"):  # If it has a formula, that never ran.
        return cell.get(_TABLE + "formula", "").removeprefix("of:")
    return shown or cell.get(_OFFICE + "string-value", "")
