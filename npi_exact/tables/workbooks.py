"""Excel and OpenDocument workbooks. An error cell keeps its text, so it is never taken as empty."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from npi_exact.errors import InputError, listed, option, shown, unknown
from npi_exact.tables.names import matches
from npi_exact.tables.opendocument import ods_sheets
from npi_exact.tables.sheet import (
    TITLE_ROWS,
    Fit,
    Row,
    Sheet,
    filled,
    header_rank,
    pick,
    spreadsheet_number,
)

_Sheets: TypeAlias = dict[str, list[Row]]


def workbook_table(
    data: bytes, suffix: str, sheet: str | int | None, fit: Fit
) -> tuple[str, Sheet]:
    """The chosen sheet's name and table. Unless named, it is the only one with the columns."""
    try:
        sheets = {name: list(filled(rows)) for name, rows in READERS[suffix](data).items()}
    except Exception as error:  # Each library has many errors of its own for a damaged file.
        raise InputError(f"the file cannot be read as {suffix}: {shown(error)}") from None
    names = list(sheets)
    if sheet is not None:
        numbers = [str(i + 1) for i in range(len(names))]
        found = matches(str(sheet), names) or matches(str(sheet), numbers)
        if not found:
            raise unknown("sheet", str(sheet), names)
        names = [names[found[0]]]
    tables = {name: _table(sheets[name], fit) for name in names if sheets[name]}
    if not tables:
        raise InputError(f"there is no table on {listed(names)}")
    fits = {name: fit(table.header) for name, table in tables.items()}
    best = [name for name in tables if fits[name] == max(fits.values())]
    if len(best) > 1:
        raise InputError(f"choose a sheet with {option('sheet')} from {listed(best)}")
    return best[0], tables[best[0]]


def _table(rows: list[Row], fit: Fit) -> Sheet:
    index = max(range(len(rows))[:TITLE_ROWS], key=lambda i: header_rank(rows, i, fit))
    number, header = rows[index]
    return Sheet(header, lambda indices: pick(rows[index + 1 :], indices), number, rows[:index])


def _text(value: object) -> str:
    return spreadsheet_number(value) if isinstance(value, float) else str(value)


def _xlsx_sheets(data: bytes) -> _Sheets:
    import openpyxl

    def rows(values: Any, formulas: Any) -> Iterator[list[str]]:
        # Some programs record too small a size for the sheet.
        values.reset_dimensions()
        formulas.reset_dimensions()
        for cells, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
            yield list(map(text, cells, written))

    def text(cell: Any, written: Any) -> str:
        if cell.value is not None:
            return _text(cell.value)
        # A formula that was never calculated has no value, unlike one that gave empty text.
        return str(written.value) if written.data_type == "f" and cell.data_type != "str" else ""

    with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=calculated)
            for calculated in (True, False)
        )
        return {
            sheet.title: list(enumerate(rows(sheet, formulas[sheet.title]), 1))
            for sheet in values.worksheets
        }


def _xls_sheets(data: bytes) -> _Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO())

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        return _text(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)

    return {
        sheet.name: [(i + 1, list(map(text, sheet.row(i)))) for i in range(sheet.nrows)]
        for sheet in book.sheets()
    }


READERS: dict[str, Callable[[bytes], _Sheets]] = {
    ".xlsx": _xlsx_sheets,
    ".xlsm": _xlsx_sheets,
    ".xls": _xls_sheets,
    ".ods": ods_sheets,
}
