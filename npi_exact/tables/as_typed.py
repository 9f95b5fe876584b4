"""A table's cells as they were typed, for numbers whose digits tell their precision."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npi_exact.tables.delimited import decode
from npi_exact.tables.sources import open_table, read_bytes


def typed_rows(
    source: Any,
    is_header: Callable[[list[str]], bool],
    choose: Callable[[list[str]], list[str]],
    *,
    sheet: str | int | None,
    encoding: str,
) -> list[tuple[int, dict[str, str]]]:
    """Each row's number, and its text in the columns that `choose` picks from the header."""
    table, _ = open_table(source, lambda row: 2 * is_header(row), sheet=sheet, encoding=encoding)
    names = choose(table.names)
    columns = table.columns(list(map(table.find, names)))
    rows = zip(columns[0].rows, *(column.cells for column in columns), strict=True)
    return [(number, dict(zip(names, cells, strict=True))) for number, *cells in rows]


def typed_text(path: str | os.PathLike[str], encoding: str) -> str:
    return decode(read_bytes(Path(path)), encoding)
