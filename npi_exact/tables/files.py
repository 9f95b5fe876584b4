"""A file's bytes."""

import mmap
import os
from pathlib import Path
from typing import Any, TypeAlias

from npi_exact import limits
from npi_exact.errors import InputError, shown

_CHUNK_BYTES = 2**24


class Mapped(mmap.mmap):
    """A large file, left where it is. Copying it would take half as long as splitting it."""

    path: Path


Content: TypeAlias = bytes | Mapped


def read_file(path: Path) -> Content:
    try:
        with at_home(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _check_size(size)
            if size < _CHUNK_BYTES:
                return read_stream(file)
            mapped = Mapped(file.fileno(), 0, access=mmap.ACCESS_READ)
            mapped.path = Path(file.name).absolute()
            return mapped
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read {shown(str(path))}: {reason}") from None


def at_home(path: Path) -> Path:
    """With a leading ~ expanded, unless it is part of the name, as in ~lab.csv."""
    return path if os.path.lexists(path) else Path(os.path.expanduser(path))  # noqa: PTH111


def read_stream(file: Any) -> bytes:
    """In chunks, as a pipe does not tell its size."""
    chunks, size = [], 0
    try:
        while chunk := file.read(_CHUNK_BYTES):
            chunks.append(chunk.encode() if isinstance(chunk, str) else chunk)
            size += len(chunk)
            _check_size(size)
    except UnicodeError as error:
        raise InputError(f"the file was opened as text that it is not: {error}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"the file cannot be read: {shown(error)}") from None
    return b"".join(chunks)


def _check_size(size: int) -> None:
    limits.admit(size, limits.FILE_BYTES, "a file may have {} bytes")
