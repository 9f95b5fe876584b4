"""The cells of an .xlsx file (ECMA-376, transitional or strict), read as far as they are needed.

The ready-made readers either hide error cells and uncalculated formulas, or give merged cells only
after loading every sheet whole.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import islice
from typing import IO
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from npi_exact.data.cells import Percentage, Uncalculated
from npi_exact.data.formats.tables import Merge
from npi_exact.data.formats.workbooks import (
    PERCENT_FORMATS,
    SheetMetadata,
    SparseRow,
    Worksheet,
    format_symbols,
    spreadsheet_number,
)

_TRUE = ("1", "true")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_DATE_FORMATS = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59), *range(71, 82)}


def xlsx_sheets(archive: ZipFile) -> dict[str, Worksheet]:
    """The worksheets of an .xlsx file, by name. None is parsed until its rows are asked for."""
    book = _Book(archive)
    sheets = {}
    for sheet in book.root.iterfind("{*}sheets/{*}sheet"):
        identifier = next(value for key, value in sheet.items() if key.endswith("}id"))
        kind, path = book.parts[identifier]
        if kind == "worksheet":
            is_hidden = sheet.get("state", "visible") != "visible"
            name = _unescaped(sheet.attrib["name"])
            sheets[name] = Worksheet(is_hidden, partial(book.rows, path))
    return sheets


class _Book:
    """What a workbook's sheets share: its strings, its number formats and its first date."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        # The names of parts are compared without regard to case (ECMA-376, part 2).
        self._members = {name.lower(): name for name in archive.namelist()}
        path = dict(self._related("").values())["officeDocument"]
        self.root, self.parts = self._parsed(path), self._related(path)
        self._prefix = self.root.tag.removesuffix("workbook")
        paths = dict(self.parts.values())
        self._strings: list[str] = []
        self._more_strings = self._shared_strings(paths.get("sharedStrings"))
        styles = _styles(self._parsed(paths["styles"])) if "styles" in paths else {}
        self._dates = {style for style, symbols in styles.items() if symbols & set("dmyhs")}
        self._percentages = {style for style, symbols in styles.items() if "%" in symbols}
        is_1904 = self._is_set("workbookPr", "date1904")
        self._epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        # XlsxWriter, which pandas and Polars use, stores 0 for each formula and sets one of these.
        is_manual = self.root.find(self._prefix + "calcPr[@calcOnSave='0']") is not None
        self._is_stale = is_manual or self._is_set("calcPr", "fullCalcOnLoad")

    def rows(self, path: str, metadata: SheetMetadata) -> Iterator[SparseRow]:
        """Each row of a sheet, with its number. Merged and hidden ones go into `metadata`."""
        row_tag, merge_tag = self._prefix + "row", self._prefix + "mergeCell"
        number = 0
        arrays: list[Merge] = []
        for _, element in iterparse(self._open(path)):
            if element.tag == row_tag:
                number = int(element.get("r", number + 1))
                if element.get("hidden") in _TRUE:
                    metadata.hidden_rows.add(number)
                yield number, self._cells(element, number, arrays)
                element.clear()
            elif element.tag == merge_tag:
                metadata.merges.append(_range(element.attrib["ref"]))

    def _cells(self, row: Element, number: int, arrays: list[Merge]) -> dict[int, object]:
        """A row's cells that are not empty, by column.

        `arrays` collects the ranges that one uncalculated array formula should have filled.
        """
        cells: dict[int, object] = {}
        column = -1
        value_tag, formula_tag = self._prefix + "v", self._prefix + "f"
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            stored, formula = cell.findtext(value_tag), cell.find(formula_tag)
            if formula is not None and not self._is_calculated(cell, stored):
                cells[column] = Uncalculated(f"={formula.text or '...'}")
                if formula.get("t") == "array":
                    arrays.append(_range(formula.attrib["ref"])._replace(cell=cells[column]))
            elif stored:
                cells[column] = self._value(cell, stored)
            elif (inline := cell.find(self._prefix + "is")) is not None:
                cells[column] = self._text(inline)
        if arrays:
            arrays[:] = [array for array in arrays if number <= array.rows[-1]]
            cells.update((column, array.cell) for array in arrays for column in array.columns)
        return cells

    def _is_calculated(self, cell: Element, stored: str | None) -> bool:
        """Whether a formula has a stored result. Empty text is one, but a placeholder is not."""
        kind = cell.get("t", "n")
        if self._is_stale and (kind, stored) in (("n", "0"), ("str", "")):
            return False
        has_text = stored is not None or cell.find(self._prefix + "is") is not None
        return has_text if kind in ("str", "inlineStr") else bool(stored)

    def _value(self, cell: Element, stored: str) -> object:
        """What a cell's stored text means, by its type and its number format."""
        kind = cell.get("t", "n")
        if kind == "s":
            # The cell has the index of a shared string. Those are read only as far as needed.
            index = int(stored)
            if index >= len(self._strings):
                self._strings += islice(self._more_strings, index + 1 - len(self._strings))
            return self._strings[index]
        if kind != "n":
            return stored in _TRUE if kind == "b" else _unescaped(stored)
        if cell.get("s", "0") in self._dates:
            with suppress(OverflowError, ValueError):
                return str(self._epoch + timedelta(seconds=round(float(stored) * 86_400)))
            return f"the date {stored}"
        try:
            if cell.get("s", "0") in self._percentages:
                return Percentage.of(float(stored))
            is_whole = stored.lstrip("-").isdigit()
            return int(stored) if is_whole else spreadsheet_number(float(stored))
        except ValueError:
            return stored

    def _shared_strings(self, path: str | None) -> Iterator[str]:
        for _, element in iterparse(self._open(path)) if path else ():
            if element.tag == self._prefix + "si":
                yield self._text(element)
                element.clear()

    def _text(self, string: Element) -> str:
        """A string's text, plain or in runs of different fonts, without any phonetic guide."""
        runs = (string, *string.findall(self._prefix + "r"))
        return _unescaped("".join(run.findtext(self._prefix + "t", "") for run in runs))

    def _is_set(self, tag: str, flag: str) -> bool:
        return any(element.get(flag) in _TRUE for element in self.root.findall(self._prefix + tag))

    def _open(self, path: str) -> IO[bytes]:
        return self._archive.open(self._members.get(path.lower(), path))

    def _parsed(self, path: str) -> Element:
        return parse(self._open(path)).getroot()

    def _related(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that a part refers to."""
        folder, name = posixpath.split(path)
        parts = {}
        for link in self._parsed(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
            parts[link.attrib["Id"]] = posixpath.basename(link.attrib["Type"]), target.lstrip("/")
        return parts


def _styles(styles: Element) -> dict[str, set[str]]:
    """The symbols in each style's number format."""
    codes = {str(i): "d" for i in _DATE_FORMATS} | {str(i): "%" for i in PERCENT_FORMATS}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.attrib["numFmtId"]] = custom.get("formatCode", "")
    formats = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(i): format_symbols(codes.get(key, "")) for i, key in enumerate(formats)}


def _unescaped(text: str) -> str:
    """Text with each escape such as _x000D_ turned into its character."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


@cache
def _column(letters: str) -> int:
    """A column's index from its letters: A is 0, and AA is 26."""
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"there is no column {letters}")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def _range(reference: str) -> Merge:
    """The rows and columns of a reference such as A1:C3."""
    corners = re.findall(r"([A-Z]+)\$?(\d+)", reference)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Merge(range(int(top), int(bottom) + 1), range(_column(left), _column(right) + 1))
