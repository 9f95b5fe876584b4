"""From a path, an open file or a data frame to a table. Each format's library loads when used."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any

from npi_exact.data.cells import text_of
from npi_exact.data.formats import delimited, files, frames, statistical, workbooks
from npi_exact.data.formats.tables import FULL_MATCH, HeaderRule, RawTable
from npi_exact.errors import InputError, short_repr

_COMPRESSED = (".gz", ".bz2", ".xz")
_WORKBOOKS = (".zip", ".xlsx", ".ods", ".xls")
_R_FILES = (".RData", ".rds")


def open_table(
    source: Any, header_rule: HeaderRule, *, sheet: str | int | None = None, encoding: str = "utf-8"
) -> tuple[RawTable, Callable[[], dict[str, Any]]]:
    """The table, and a function that gives a record of where it came from."""
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not callable(getattr(source, "read", None)):
        _refuse_sheet(sheet)
        return frames.frame_table(source, header_rule), dict
    path = Path(source if is_path else str(getattr(source, "name", "")))
    data = files.read_file(path) if is_path else files.read_stream(source)
    if not data and isinstance(source, io.IOBase) and source.seekable():
        source.seek(0)  # It was just written.
        data = files.read_stream(source)
    if isinstance(source, io.TextIOBase):
        encoding = "utf-8"
    # A large file takes as long to hash as to split, so the two go side by side.
    digest = hashlib.sha256()
    hashing = Thread(target=digest.update, args=[data], daemon=True)
    hashing.start()
    name, table = _table(data, path, is_path, sheet, encoding, header_rule)

    def record() -> dict[str, Any]:
        hashing.join()
        return {"file": path.name, "sha256": digest.hexdigest()} | ({"sheet": name} if name else {})

    return table, record


def _table(
    data: files.Content,
    path: Path,
    is_path: bool,
    sheet: str | int | None,
    encoding: str,
    header_rule: HeaderRule,
) -> tuple[str, RawTable]:
    """The name of the sheet, or "", and the table, by the reader for the file's format."""
    kind = files.format_of(data, path.suffix, encoding)
    if kind in _COMPRESSED:
        with files.reading_as(kind):
            data = _decompressed(data, kind)
        kind = files.format_of(data, Path(path.name.removesuffix(kind)).suffix, encoding)
    if kind in _COMPRESSED:
        raise InputError("the file is compressed twice: unpack it once")
    if kind == files.TEXT:
        _refuse_sheet(sheet)
        return "", delimited.delimited_table(data, encoding, header_rule)
    data = bytes(data)
    if kind in _WORKBOOKS:
        kind, sheets = _worksheets(data, kind, path.suffix.lower())
        return workbooks.workbook_table(sheets, kind, sheet, header_rule)
    if kind in _R_FILES:
        return statistical.r_table(data, kind, sheet, encoding, header_rule)
    _refuse_sheet(sheet)
    catalog = _catalog(path) if kind == ".sas7bdat" and is_path else None
    return "", statistical.statistical_table(data, kind, encoding, catalog, header_rule)


def _decompressed(data: files.Content, kind: str) -> bytes:
    import bz2
    import gzip
    import lzma

    opener: Any = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}[kind]
    return files.read_stream(opener(io.BytesIO(data)))


def _worksheets(data: bytes, kind: str, suffix: str) -> tuple[str, dict[str, workbooks.Worksheet]]:
    """A workbook's format, which a zip archive shows only by its members, and its sheets."""
    from zipfile import ZipFile

    from npi_exact.data.formats.opendocument import ods_sheets
    from npi_exact.data.formats.xlsx import xlsx_sheets

    with files.reading_as(suffix if suffix in _WORKBOOKS else kind):
        if kind == ".xls":
            return kind, workbooks.xls_sheets(data)
        archive = ZipFile(io.BytesIO(data))
        kind = files.format_of_zip(archive.namelist())
        return kind, xlsx_sheets(archive) if kind == ".xlsx" else ods_sheets(archive)


def _catalog(path: Path) -> bytes | None:
    """SAS's value labels, if they lie beside the data."""
    places = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    catalogs = [place for place in places if files.expand_home(place).is_file()]
    return bytes(files.read_file(catalogs[0])) if catalogs else None


def _refuse_sheet(sheet: str | int | None) -> None:
    if sheet is not None:
        raise InputError(f"only a workbook has sheets, so there is no sheet {short_repr(sheet)}")


def text_rows(
    source: Any,
    is_header: Callable[[list[str]], bool],
    choose: Callable[[list[str]], list[str]],
    *,
    sheet: str | int | None,
    encoding: str,
) -> list[tuple[int, dict[str, str]]]:
    """Each row's number, and its text in the columns that `choose` picks from the header."""
    header_rule = HeaderRule(lambda row: FULL_MATCH if is_header(row) else 0)
    table, _ = open_table(source, header_rule, sheet=sheet, encoding=encoding)
    names = choose(table.names)
    columns = table.columns(list(map(table.find, names)))
    labels = [column.labels for column in columns]
    texts = [cells.per_row(map(text_of, cells.distinct), object) for cells in labels]
    rows = zip(columns[0].rows.tolist(), *texts, strict=True)
    return [(number, dict(zip(names, cells, strict=True))) for number, *cells in rows]


def read_text(path: str | os.PathLike[str], encoding: str) -> str:
    return delimited.decode(files.read_file(Path(path)), encoding)
