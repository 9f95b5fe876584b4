"""Flat rows as CSV and as data frames."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from npi_exact.errors import one_of
from npi_exact.output.forms import Json


class Number(str):
    """A number as text. Any other text is a name, even if it starts with a minus sign."""


def header_of(rows: Iterable[Json]) -> list[str]:
    """A row may lack some columns, which are then empty."""
    fullest = max(rows, key=len)
    return list(fullest)


def to_csv(rows: Iterable[Json], header: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_inert(row.get(name)) for name in header] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if not isinstance(cell, str) or isinstance(cell, Number):
        return cell
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_frame(rows: Sequence[Json], exact_rows: Sequence[Json] | None, library: str) -> Any:
    """Probabilities are floats. `*_exact` columns hold their fractions, if there are any."""
    import narwhals

    one_of("data frame library", library, ("pandas", "polars"))
    columns = {name: [_plain(row.get(name)) for row in rows] for name in header_of(rows)}
    if exact_rows:
        for name in [name for name in columns if float in map(type, columns[name])]:
            columns[f"{name}_exact"] = [row.get(name) for row in exact_rows]
    return narwhals.from_dict(columns, backend=library).to_native()  # type: ignore[arg-type]


def _plain(cell: object) -> object:
    return str(cell) if isinstance(cell, str) else cell
