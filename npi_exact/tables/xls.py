"""The cells of an .xls file."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import xlrd

from npi_exact.tables.sheet import Merge
from npi_exact.tables.workbooks import Looks, SparseRow, Worksheet, spreadsheet_number


def xls_sheets(data: bytes) -> dict[str, Worksheet]:
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        on_demand=True,
        formatting_info=True,
        ragged_rows=True,
    )
    # The public `visibility` would load each sheet.
    listing = zip(book.sheet_names(), book._sheet_visibility, strict=False)
    return {name: Worksheet(bool(hidden), partial(_rows, book, name)) for name, hidden in listing}


def _rows(book: Any, name: str, looks: Looks) -> Iterator[SparseRow]:
    sheet = book.sheet_by_name(name)
    looks.hidden_rows.update(i + 1 for i, row in sheet.rowinfo_map.items() if row.hidden)
    looks.merges += [
        Merge(range(top + 1, bottom + 1), range(left, right))
        for top, bottom, left, right in sheet.merged_cells
    ]
    for i in range(sheet.nrows):
        cells = enumerate(zip(sheet.row_types(i), sheet.row_values(i), strict=True))
        yield i + 1, {j: _cell(book, kind, value) for j, (kind, value) in cells if value != ""}


def _cell(book: Any, kind: int, value: Any) -> object:
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(value, "#ERROR")
    if kind == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return str(xlrd.xldate_as_datetime(value, book.datemode))
        return f"the date {value}"
    if kind == xlrd.XL_CELL_NUMBER:
        return spreadsheet_number(value)
    return bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value
