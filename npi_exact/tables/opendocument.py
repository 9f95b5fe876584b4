"""The cells of an .ods file. The ready-made readers turn `#DIV/0!` into an empty cell."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from npi_exact.tables.sheet import Row, spreadsheet_number

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_MOST_ROWS, _MOST_COLUMNS = 2**24, 2**14


def ods_sheets(data: bytes) -> dict[str, list[Row]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as content:
        sheets = ElementTree.parse(content).iter(_TABLE + "table")
    return {sheet.get(_TABLE + "name", ""): list(_rows(sheet)) for sheet in sheets}


def _rows(sheet: ElementTree.Element) -> Iterator[Row]:
    number = 1
    for row in sheet.iter(_TABLE + "table-row"):
        cells: list[str] = []
        column = 0
        for cell in row:
            repeats = int(cell.get(_TABLE + "number-columns-repeated", 1))
            if text := _text(cell):
                _check(column + repeats, _MOST_COLUMNS, "columns")
                cells += [""] * (column - len(cells)) + [text] * repeats
            column += repeats
        repeats = int(row.get(_TABLE + "number-rows-repeated", 1))
        if cells:
            _check(number + repeats - 1, _MOST_ROWS, "rows")
            yield from ((number + i, cells) for i in range(repeats))
        number += repeats


def _check(count: int, most: int, what: str) -> None:
    if count > most:
        raise ValueError(f"a sheet has over {most:,} {what}")


def _text(cell: ElementTree.Element) -> str:
    for space in cell.iter(_TEXT + "s"):
        space.text = " "
    shown = " ".join("".join(line.itertext()) for line in cell.findall(_TEXT + "p"))
    kind = cell.get(_OFFICE + "value-type")
    if kind in ("float", "percentage", "currency") and not shown.startswith(("#", "Err:")):
        number = spreadsheet_number(float(cell.get(_OFFICE + "value", shown)))
        return number.removesuffix(".0")
    if kind in ("date", "time", "boolean"):
        return cell.get(f"{_OFFICE}{kind}-value", shown)
    never_calculated = kind is None and not cell.findall(_TEXT + "p")
    stored = cell.get(_TABLE + "formula" if never_calculated else _OFFICE + "string-value", "")
    return shown or stored
