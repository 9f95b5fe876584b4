"""Reading the table that someone filled in, with every cell as it was typed."""

import difflib
import json
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from npi_exact.errors import InputError, listed, shown
from npi_exact.tables.as_typed import typed_rows, typed_text
from npi_exact.tables.names import fold
from npi_exact.verify.reference_values import COLUMNS

BOUNDS = ("lower", "upper")
_OPTIONAL_COLUMNS = (*BOUNDS, "value", "n_3", "m_3", "correct_3", "proportion_3")


class Row(NamedTuple):
    """The `number` is as a spreadsheet shows it. Headers are folded to one spelling."""

    number: int
    cells: dict[str, str]


def read_rows(source: Any, column: str, sheet: str | int | None, encoding: str) -> list[Row]:
    """The cells of the columns that a table of values may have, and of `column`."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        rows = _json_rows(typed_text(source, encoding))
    else:
        choose = partial(_known_columns, column)
        typed = typed_rows(source, _is_header, choose, sheet=sheet, encoding=encoding)
        headers = [fold(name) for _, cells in typed[:1] for name in cells]
        rows = [
            Row(number, dict(zip(headers, map(_tidy, cells.values()), strict=True)))
            for number, cells in typed
        ]
    if not rows:
        raise InputError("the table has no rows")
    return rows


def _tidy(cell: str) -> str:
    """A column with empty cells is often saved as decimals, its whole numbers too."""
    return re.sub(r"^(\d+),0$", r"\1.0", cell.strip()) if "," in cell else cell.strip()


def _is_header(row: list[str]) -> bool:
    names = set(map(fold, row))
    return "quantity" in names or {"n_1", "m_1"} <= names


def _unnumbered(header: str) -> str:
    return re.sub(r"_\d+$", "_i", header)


def _known_columns(column: str, header: list[str]) -> list[str]:
    if not _is_header(header):
        raise InputError(
            "the table needs the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,"
            f" proportion_2, lower and upper, or those of a reference table;"
            f" it has {listed(header)}"
        )
    known = set(map(_unnumbered, (*COLUMNS, *BOUNDS, "inside", column)))
    names = [name for name in header if _unnumbered(fold(name)) in known]
    _check_spelling([name for name in header if name not in names], set(map(fold, names)))
    return names


def _check_spelling(unused: list[str], used: set[str]) -> None:
    """Other columns are ignored, so a misspelt one would pass unchecked."""
    absent = [name for name in _OPTIONAL_COLUMNS if name not in used]
    for name in unused:
        for meant in difflib.get_close_matches(fold(name), absent, 1, cutoff=0.8):
            if re.sub(r"\D", "", name) == re.sub(r"\D", "", meant):
                raise InputError(f"unknown column {shown(name)}; did you mean {shown(meant)}?")


def _json_rows(text: str) -> list[Row]:
    try:
        # Numbers stay as typed, since their digits tell their precision.
        document = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
        return [
            Row(number, _texts({"schema": document["schema"], "value": None, **row}))
            for number, row in enumerate(document["values"], 1)
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"this is not a reference table in JSON: {error!r}") from None


def _texts(cells: Mapping[str, object]) -> dict[str, str]:
    return {name: "" if cell is None else str(cell).strip() for name, cell in cells.items()}
