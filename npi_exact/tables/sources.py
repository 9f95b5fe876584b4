"""From a path, an open file or a data frame to a table."""

import hashlib
import io
import os
from pathlib import Path
from typing import Any

from npi_exact import limits
from npi_exact.errors import InputError, shown
from npi_exact.tables.delimited import decode, delimited_table
from npi_exact.tables.frames import frame_table
from npi_exact.tables.sheet import Fit, Sheet
from npi_exact.tables.workbooks import READERS, workbook_table

_CHUNK_BYTES = 2**24


def open_table(
    source: Any, fit: Fit, *, sheet: str | int | None = None, encoding: str = "utf-8"
) -> tuple[Sheet, dict[str, Any]]:
    """The table, and a record of where it came from."""
    is_path = isinstance(source, str | os.PathLike)
    path = Path(source if is_path else str(getattr(source, "name", "")))
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in READERS:
        raise InputError(f"only a workbook has sheets, so there is no sheet {shown(sheet)}")
    if not is_path and not callable(getattr(type(source), "read", None)):
        return frame_table(source), {}
    data = read_bytes(path) if is_path else read_stream(source)
    if isinstance(source, io.TextIOBase):
        encoding = "utf-8"
    record = {"file": path.name, "sha256": hashlib.sha256(data).hexdigest()}
    if suffix in READERS:
        record["sheet"], table = workbook_table(data, suffix, sheet, fit)
        return table, record
    return delimited_table(decode(data, encoding), fit), record


def read_bytes(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size)
            return read_stream(file)
    except OSError as error:
        raise InputError(f"cannot read {shown(str(path))}: {error.strerror}") from None


def read_stream(file: Any) -> bytes:
    """In chunks, as a pipe does not tell its size."""
    data = bytearray()
    try:
        while chunk := file.read(_CHUNK_BYTES):
            data += chunk.encode() if isinstance(chunk, str) else chunk
            _check_size(len(data))
    except UnicodeError as error:
        raise InputError(f"the file was opened as text that it is not: {error}") from None
    return bytes(data)


def _check_size(size: int) -> None:
    limits.admit(size, limits.FILE_BYTES, "a file may have {} bytes")
