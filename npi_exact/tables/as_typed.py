"""A table's cells as they were typed, for numbers whose digits tell their precision."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npi_exact.studies.cells import text_of
from npi_exact.studies.column import Column
from npi_exact.tables.delimited import decode
from npi_exact.tables.files import read_file
from npi_exact.tables.sheet import FITS, Wanted
from npi_exact.tables.sources import open_table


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
