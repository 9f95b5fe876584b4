"""Choosing a workbook's sheet and finding the table on it, and the cells of an .xls file."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact.data.cells import Array, Percentage, Uncalculated, text_of
from npi_exact.data.formats import files, tables
from npi_exact.errors import InputError, listed

# A row's number, and its cells that are not empty, by column from 0.
SparseRow: TypeAlias = tuple[int, dict[int, object]]

# Records of [MS-XLS]. RecalcId names the version of the spreadsheet that last calculated the file.
_FORMULA, _END_OF_SHEET, _RECALCULATED = 0x06, 0x0A, b"\xc1\x01\x08\x00\xc1\x01"
_PLACEHOLDERS = bytes(8), b"\x03\0\0\0\0\0\xff\xff"
# Built-in number formats (ECMA-376, 18.8.30).
PERCENT_FORMATS = (9, 10, 67, 68)
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', re.IGNORECASE)


@dataclass
class SheetMetadata:
    """What a sheet shows besides its cells. It is filled in as the rows are read."""

    merges: list[tables.Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)


class Worksheet(NamedTuple):
    """One sheet of a workbook, with the function that reads its rows.

    Its cells are numbers, booleans or text. An error keeps its text, so it is never empty.
    """

    is_hidden: bool
    rows: Callable[[SheetMetadata], Iterator[SparseRow]]


def spreadsheet_number(value: float) -> float:
    """A number to the 15 digits that a spreadsheet shows. The rest is its formulas' noise."""
    return value if value.is_integer() else float(f"{value:.15g}")


def format_symbols(code: str) -> set[str]:
    """The symbols in any section of a number format, without its literal text."""
    return set(_LITERALS.sub("", code).lower())


def workbook_table(
    sheets: dict[str, Worksheet], kind: str, sheet: str | int | None, header_rule: tables.HeaderRule
) -> tuple[str, tables.RawTable]:
    """The chosen sheet's name and table. Unless named, it is the only one with the columns."""
    names = [name for name in sheets if not sheets[name].is_hidden]
    if sheet is not None:
        names = [tables.named_sheet(sheet, list(sheets), names)]
    if len(names) > 1:
        names = _best({name: sheets[name] for name in names}, kind, header_rule) or names
    metadata = SheetMetadata()
    with files.reading_as(kind):
        rows = list(_nonempty(sheets[names[0]], metadata)) if len(names) == 1 else []
    if not rows:
        raise InputError(f"there is no table on {listed(names) or 'a visible sheet'}")
    return names[0], _table(rows, metadata, header_rule)


def _best(sheets: dict[str, Worksheet], kind: str, header_rule: tables.HeaderRule) -> list[str]:
    """The sheet whose header matches best, if any. A damaged one matters only if none matches."""
    fits, damage = {}, None
    for name, sheet in sheets.items():
        try:
            with files.reading_as(kind):
                rows = list(islice(_nonempty(sheet, SheetMetadata()), tables.TITLE_ROWS))
        except InputError as error:
            damage = error
            continue
        if rows:
            fits[name] = header_rule.score(_table(rows, SheetMetadata(), header_rule).header)
    if damage and tables.FULL_MATCH not in fits.values():
        raise damage
    return [tables.best_sheet(fits)] if fits else []


def _nonempty(sheet: Worksheet, metadata: SheetMetadata) -> Iterator[SparseRow]:
    for number, cells in sheet.rows(metadata):
        if any(not isinstance(cell, str) or cell.strip() for cell in cells.values()):
            yield number, cells


def _table(
    rows: list[SparseRow], metadata: SheetMetadata, header_rule: tables.HeaderRule
) -> tables.RawTable:
    """The table among a sheet's rows: its header, any titles above that, and the rows below."""
    cells_of_row = dict(rows) if metadata.merges else {}
    merges = [_filled(merge, cells_of_row, rows[-1][0]) for merge in metadata.merges]
    top = [_as_text(row, merges[: tables.TITLE_ROWS]) for row in rows[: tables.TITLE_ROWS]]
    width = max(len(cells) for _, cells in top)
    if header_rule.no_header:
        place, number, header = -1, 0, tables.numbered(width)
    else:
        top = [(number, cells + [""] * (width - len(cells))) for number, cells in top]
        _, place = tables.best_header(top, header_rule)
        number, header = top[place]
    body = rows[place + 1 :]
    numbers = np.array([number for number, _ in body], np.intp)

    def read(indices: list[int]) -> tables.Body:
        return numbers, [Array.of([cells.get(i, "") for _, cells in body]) for i in indices]

    notes = []
    if hidden := sorted(metadata.hidden_rows.intersection(numbers.tolist())):
        notes.append(f"{len(hidden):,} hidden row(s) were read too: {listed(hidden, 10)}.")
    below = [merge for merge in merges if merge.rows[0] > number and merge.cell is not None]
    titles = top[: max(place, 0)]
    return tables.RawTable(
        header, read, number, titles, notes=notes, merges=below, may_have_formulas=True
    )


def _filled(merge: tables.Merge, sheet: dict[int, dict[int, object]], last: int) -> tables.Merge:
    """A merged range with its value, cut short of any cell with another, as pandas writes them."""
    rows, columns = merge.rows, merge.columns
    value = sheet.get(rows[0], {}).get(columns[0])
    for number in range(rows.start, min(rows.stop, last + 1)):
        cells = sheet.get(number, {})
        differing = [
            i for i in columns if cells.get(i, value) != value and text_of(cells[i]).strip()
        ]
        if differing and number > rows.start:
            return tables.Merge(range(rows.start, number), columns, value)
        if differing:
            columns = range(columns.start, differing[0])
    return tables.Merge(rows, columns, value)


def _as_text(row: SparseRow, merges: list[tables.Merge]) -> tables.Row:
    """A row that may be the header, as text.

    If a header takes two rows, the second also shows the names that are merged down from the first.
    """
    number, cells = row
    shown_cells = {merge.columns[0]: merge.cell for merge in merges if number in merge.rows} | cells
    texts = [""] * (max(shown_cells) + 1)
    for column, cell in shown_cells.items():
        texts[column] = text_of(cell)
    return number, texts


def xls_sheets(data: bytes) -> dict[str, Worksheet]:
    """The sheets of an .xls file, by name. None is parsed until its rows are asked for."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        on_demand=True,
        formatting_info=True,
        ragged_rows=True,
    )
    sheets = {}
    for number, name in enumerate(book.sheet_names()):
        # `sheet_by_name` would parse the cells, and fail on a damaged sheet that is not used.
        unparsed = xlrd.sheet.Sheet(book, position=None, name=name, number=number)
        sheets[name] = Worksheet(bool(unparsed.visibility), partial(_xls_rows, book, name))
    return sheets


def _xls_rows(book: Any, name: str, metadata: SheetMetadata) -> Iterator[SparseRow]:
    """Each row of a sheet, with its number. Merged and hidden ones go into `metadata`."""
    sheet = book.sheet_by_name(name)
    metadata.hidden_rows.update(i + 1 for i, row in sheet.rowinfo_map.items() if row.hidden)
    for top, bottom, left, right in sheet.merged_cells:
        metadata.merges.append(tables.Merge(range(top + 1, bottom + 1), range(left, right)))
    if _RECALCULATED not in book.mem:
        _mark_uncalculated(book, sheet)
    codes = {key: number_format.format_str or "" for key, number_format in book.format_map.items()}
    codes = {key: code or "%" * (key in PERCENT_FORMATS) for key, code in codes.items()}
    percent = {xf.xf_index for xf in book.xf_list if "%" in format_symbols(codes[xf.format_key])}
    for i in range(sheet.nrows):
        cells = ((j, cell) for j, cell in enumerate(sheet.row(i)) if cell.value != "")
        yield i + 1, {j: _xls_cell(book, c.ctype, c.value, c.xf_index in percent) for j, c in cells}


def _mark_uncalculated(book: Any, sheet: Any) -> None:
    """Mark a sheet's formulas as never calculated, if all have only a placeholder value.

    Libraries that write files store empty text or 0 for every formula. xlrd does not say which
    cells have one, so the sheet's records are read here.
    """
    import xlrd

    at, code, formulas = book._sh_abs_posn[sheet.number], None, []
    while code != _END_OF_SHEET:
        code, size = struct.unpack_from("<HH", book.mem, at)
        if code == _FORMULA:
            formulas.append(struct.unpack_from("<HH2x8s", book.mem, at + 4))
        at += 4 + size
    if all(stored in _PLACEHOLDERS for _, _, stored in formulas):
        for row, column, _ in formulas:
            sheet.put_cell(row, column, xlrd.XL_CELL_TEXT, Uncalculated("=..."), 0)


def _xls_cell(book: Any, kind: int, value: Any, is_percentage: bool) -> object:
    import xlrd

    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(value, "#ERROR")
    if kind == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return str(xlrd.xldate_as_datetime(value, book.datemode))
        return f"the date {value}"
    if kind == xlrd.XL_CELL_NUMBER:
        return Percentage.of(value) if is_percentage else spreadsheet_number(value)
    return bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value
