"""A file's bytes, and the format that its signature (magic number) shows."""

import mmap
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from npi_exact import limits
from npi_exact.errors import InputError, short_repr

_CHUNK_BYTES = 2**24

TEXT = "text"
_SIGNATURES = {
    ".zip": rb"PK\x03\x04",
    ".xls": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh[1-9]1AY&SY",
    ".xz": rb"\xfd7zXZ\x00",
    ".sav": rb"\$FL[23]@\(#\)",
    ".por": rb".{40}ASCII SPSS PORT FILE",
    ".dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    ".sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    ".xpt": rb"HEADER RECORD\*{7}LIB",
    ".RData": rb"RD[XAB][23]\r?\n",
    ".rds": rb"X\n\x00\x00\x00|A\r?\n[23]\r?\n\d{6}\r?\n",
}
_UNSUPPORTED = {
    "a Parquet file": rb"PAR1\x15",
    "an Arrow or Feather file": rb"ARROW1\x00|FEA1\x00|\xff{4}",
    "a PDF document": rb"%PDF-",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an SQLite database": rb"SQLite format 3\x00",
    "an Access database": rb"....Standard (Jet|ACE) DB",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a SAS catalog": rb"\x00{12}\xc2\xea\x81\x63",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a 7z, RAR or tar archive": rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]",
    "an HTML or XML document": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b",
}
_UNSUPPORTED_IN_ZIP = {
    "xl/workbook.bin": "an Excel binary workbook (xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "Index/Document.iwa": "an Apple Numbers file",
    "xdata.json": "a jamovi file",
}
_BY_SUFFIX = {".xlsm": ".xlsx", ".zsav": ".sav", ".rda": ".RData", ".rdata": ".RData"}
_BY_SUFFIX |= {s: s for s in (".xlsx", ".xls", ".ods", ".sav", ".dta", ".sas7bdat", ".xpt", ".rds")}
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]|\x00{4}")
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\x00\x00\xfe\xff")


class MappedFile(mmap.mmap):
    """A large file, left where it is. Copying it would take half as long as splitting it."""

    path: Path


Content: TypeAlias = bytes | MappedFile


def read_file(path: Path) -> Content:
    """A file's bytes, up to the limit on their number. A large file is mapped, not copied."""
    try:
        with expand_home(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _check_size(size)
            if size < _CHUNK_BYTES:
                return read_stream(file)
            mapped = MappedFile(file.fileno(), 0, access=mmap.ACCESS_READ)
            mapped.path = Path(file.name).absolute()
            return mapped
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read {short_repr(str(path))}: {reason}") from None


def expand_home(path: Path) -> Path:
    """Expand a leading ~, unless it is part of the name, as in ~lab.csv."""
    return path if os.path.lexists(path) else Path(os.path.expanduser(path))  # noqa: PTH111


def read_stream(file: Any) -> bytes:
    """An open file's bytes. They are read in chunks, as a pipe does not tell its size."""
    chunks, size = [], 0
    try:
        while size <= limits.FILE_BYTES and (chunk := file.read(_CHUNK_BYTES)):
            chunks.append(chunk.encode() if isinstance(chunk, str) else chunk)
            size += len(chunk)
    except UnicodeError as error:
        raise InputError(f"the file was opened as text that it is not: {error}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"the file cannot be read: {short_repr(error)}") from None
    _check_size(size)
    return b"".join(chunks)


def _check_size(size: int) -> None:
    limits.check_limit(size, limits.FILE_BYTES, "a file may have {} bytes")


def format_of(data: Content, suffix: str, encoding: str) -> str:
    """The format's usual suffix, or `TEXT`. One that is not read is refused by name."""
    head = data[:1024]
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            if kind == ".xls" and data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
                raise _unsupported("a workbook with a password")
            return kind
    for name, signature in _UNSUPPORTED.items():
        if re.match(signature, head, re.DOTALL):
            raise _unsupported(name)
    if suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[suffix.lower()]
    is_binary = len(_CONTROL.findall(head)) > max(2, len(head) // 100)
    if is_binary and encoding == "utf-8" and not head.startswith(_WIDE_MARKS):
        raise _unsupported("in a binary format")
    return TEXT


def format_of_zip(members: list[str]) -> str:
    """Which kind of workbook a zip archive is, by its members. Any other archive is refused."""
    for member, name in _UNSUPPORTED_IN_ZIP.items():
        if member in members:
            raise _unsupported(name)
    if "content.xml" in members:
        return ".ods"
    if "_rels/.rels" in map(str.lower, members):
        return ".xlsx"
    raise _unsupported("a zip archive")


def _unsupported(name: str) -> InputError:
    return InputError(
        f"the file is {name}, which is not read: save its table as CSV or xlsx, or load it in"
        " Python as a data frame"
    )


@contextmanager
def reading_as(kind: str, advice: str = "") -> Iterator[None]:
    """Turn a library's error on a damaged file into one that names the format."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each library has many errors of its own for a damaged file.
        cause = short_repr(error)
        raise InputError(f"the file cannot be read as {kind}: {cause}{advice}") from None
