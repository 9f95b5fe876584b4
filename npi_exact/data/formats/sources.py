"""From a path, an open file or a data frame to a table. Each format's library loads when used."""

import hashlib
import io
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from npi_exact.data.cells import Column, text_of
from npi_exact.data.formats.delimited import decode, delimited_table
from npi_exact.data.formats.files import (
    TEXT,
    Content,
    at_home,
    format_of,
    format_of_zip,
    read_file,
    read_stream,
)
from npi_exact.data.formats.frames import frame_table
from npi_exact.data.formats.sheet import FITS, Sheet, Wanted
from npi_exact.data.formats.workbooks import Worksheet, reading_as, workbook_table
from npi_exact.errors import InputError, short_repr

_COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_WORKBOOKS = (".zip", ".xlsx", ".ods", ".xls")
_R_FILES = (".RData", ".rds")


def open_table(
    source: Any, wanted: Wanted, *, sheet: str | int | None = None, encoding: str = "utf-8"
) -> tuple[Sheet, Callable[[], dict[str, Any]]]:
    """The table, and a function that gives a record of where it came from."""
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not callable(getattr(source, "read", None)):
        _refuse_sheet(sheet)
        return frame_table(source, wanted), dict
    path = Path(source if is_path else str(getattr(source, "name", "")))
    data = read_file(path) if is_path else read_stream(source)
    if not data and isinstance(source, io.IOBase) and source.seekable():
        source.seek(0)  # It was just written.
        data = read_stream(source)
    if isinstance(source, io.TextIOBase):
        encoding = "utf-8"
    # A large file takes as long to hash as to split, so the two go side by side.
    digest = hashlib.sha256()
    hashing = Thread(target=digest.update, args=[data], daemon=True)
    hashing.start()
    name, table = _table(data, path, is_path, sheet, encoding, wanted)

    def record() -> dict[str, Any]:
        hashing.join()
        return {"file": path.name, "sha256": digest.hexdigest()} | ({"sheet": name} if name else {})

    return table, record


def _table(
    data: Content, path: Path, is_path: bool, sheet: str | int | None, encoding: str, wanted: Wanted
) -> tuple[str, Sheet]:
    kind = format_of(data, path.suffix, encoding)
    if kind in _COMPRESSED:
        with reading_as(kind):
            data = read_stream(import_module(_COMPRESSED[kind]).open(io.BytesIO(data)))
        kind = format_of(data, Path(path.name.removesuffix(kind)).suffix, encoding)
    if kind in _COMPRESSED:
        raise InputError("the file is compressed twice: unpack it once")
    if kind == TEXT:
        _refuse_sheet(sheet)
        return "", delimited_table(data, encoding, wanted)
    data = bytes(data)
    if kind in _WORKBOOKS:
        kind, sheets = _worksheets(data, kind, path.suffix.lower())
        return workbook_table(sheets, kind, sheet, wanted)
    if kind in _R_FILES:
        from npi_exact.data.formats.statistical import r_table

        return r_table(data, kind, sheet, encoding, wanted)
    _refuse_sheet(sheet)
    from npi_exact.data.formats.statistical import statistical_table

    catalog = _catalog(path) if kind == ".sas7bdat" and is_path else None
    return "", statistical_table(data, kind, encoding, catalog, wanted)


def _worksheets(data: bytes, kind: str, suffix: str) -> tuple[str, dict[str, Worksheet]]:
    from zipfile import ZipFile

    from npi_exact.data.formats.opendocument import ods_sheets
    from npi_exact.data.formats.xlsx import xlsx_sheets

    with reading_as(suffix if suffix in _WORKBOOKS else kind):
        if kind == ".xls":
            from npi_exact.data.formats.workbooks import xls_sheets

            return kind, xls_sheets(data)
        archive = ZipFile(io.BytesIO(data))
        kind = format_of_zip(archive.namelist())
        return kind, xlsx_sheets(archive) if kind == ".xlsx" else ods_sheets(archive)


def _catalog(path: Path) -> bytes | None:
    """SAS's value labels, if they lie beside the data."""
    places = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    return next((bytes(read_file(place)) for place in places if at_home(place).is_file()), None)


def _refuse_sheet(sheet: str | int | None) -> None:
    if sheet is not None:
        raise InputError(f"only a workbook has sheets, so there is no sheet {short_repr(sheet)}")


def typed_rows(
    source: Any,
    is_header: Callable[[list[str]], bool],
    choose: Callable[[list[str]], list[str]],
    *,
    sheet: str | int | None,
    encoding: str,
) -> list[tuple[int, dict[str, str]]]:
    """Each row's number, and its text in the columns that `choose` picks from the header."""
    wanted = Wanted(lambda row: FITS if is_header(row) else 0)
    table, _ = open_table(source, wanted, sheet=sheet, encoding=encoding)
    names = choose(table.names)
    columns = table.columns(list(map(table.find, names)))
    rows = zip(columns[0].rows.tolist(), *map(_texts, columns), strict=True)
    return [(number, dict(zip(names, cells, strict=True))) for number, *cells in rows]


def typed_text(path: str | os.PathLike[str], encoding: str) -> str:
    return decode(read_file(Path(path)), encoding)


def _texts(column: Column) -> list[str]:
    labels = column.labels
    return list(labels.spread(map(text_of, labels.distinct), object))
