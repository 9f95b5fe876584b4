"""Data frames. Only the columns that are asked for are touched, and rows are numbered from 0."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from npi_exact.data.cells import Cells, Factorized, UserMissing, ValueLabel
from npi_exact.data.formats.bulk import texts
from npi_exact.data.formats.tables import FULL_MATCH, Body, HeaderRule, RawTable, numbered
from npi_exact.data.names import NameIndex
from npi_exact.data.series import FROM_R, cells_of
from npi_exact.errors import InputError, listed

# From so many rows, it pays to import Polars for another library's text.
_LEAST_ROWS = 10_000


def frame_table(source: Any, header_rule: HeaderRule) -> RawTable:
    """The table in a data frame of pandas, PyArrow or Polars, or one that Narwhals knows."""
    pandas, polars, pyarrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if pandas and isinstance(source, pandas.DataFrame):
        kinds = list(source.dtypes)
        return columns_table(
            source.columns,
            lambda indices: [_pandas_cells(source.iloc[:, i]) for i in indices],
            lambda i: kinds[i].kind in "OU",
            header_rule,
        )
    if pyarrow and isinstance(source, pyarrow.Table | pyarrow.RecordBatch):
        return columns_table(
            source.column_names,
            lambda indices: [_arrow_cells(source.column(i)) for i in indices],
            lambda i: "string" in str(source.schema.field(i).type).partition("<item")[0],
            header_rule,
        )
    if polars and isinstance(source, polars.DataFrame | polars.LazyFrame):
        return _polars_table(source, header_rule)
    return frame_table(_as_arrow(source), header_rule)


def columns_table(
    names: Iterable[object],
    read_cells: Callable[[list[int]], list[Cells]],
    has_text: Callable[[int], bool],
    header_rule: HeaderRule,
    first_row: int = 0,
) -> RawTable:
    """A table whose columns have names and types of their own."""
    header = list(map(str, names))
    repeated = [name for name, times in Counter(header).items() if times > 1]
    if header_rule.no_header:
        header = numbered(len(header))
    elif repeated and header_rule.score(header) != FULL_MATCH:
        raise InputError(f"the data frame repeats a column: {listed(repeated)}")

    def read(indices: list[int]) -> Body:
        cells = read_cells(indices)
        return np.arange(first_row, first_row + len(cells[0])), cells

    return RawTable(header, read, has_text=has_text)


def _polars_table(frame: Any, header_rule: HeaderRule) -> RawTable:
    """The table in a Polars frame. A lazy one is collected only for the columns that are read."""
    import polars

    schema = frame.collect_schema()
    kinds = schema.dtypes()

    def read(indices: list[int]) -> list[Cells]:
        # By place, since Polars takes a name such as ^a$ for a pattern.
        if isinstance(frame, polars.DataFrame):
            columns = [frame.to_series(i) for i in indices]
        else:
            chosen = (polars.nth(index).alias(str(i)) for i, index in enumerate(indices))
            columns = frame.select(chosen).collect()
        return [
            texts(column) if column.dtype == polars.String else cells_of(column)
            for column in columns
        ]

    text_kinds = (polars.String, polars.Categorical, polars.Enum)
    return columns_table(schema.names(), read, lambda i: kinds[i] in text_kinds, header_rule)


def _as_arrow(source: Any) -> Any:
    """A frame of any other library that Narwhals knows."""
    import narwhals

    frame = narwhals.from_native(source, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(f"expected a path, a file or a data frame, not a {type(source).__name__}")
    return frame.to_arrow()


def _arrow_cells(array: Any) -> Cells:
    is_long_text = len(array) >= _LEAST_ROWS and str(array.type) in ("string", "large_string")
    return texts(array) if is_long_text else cells_of(array)


def _pandas_cells(series: Any) -> Cells:
    """A pandas column's cells. A long column of text goes to Polars, which parses it faster."""
    if len(series) < _LEAST_ROWS or FROM_R in series.attrs:
        return cells_of(series)
    if getattr(series.dtype, "storage", "").startswith("pyarrow"):
        return _arrow_cells(series.array.__arrow_array__())
    if series.dtype.name in ("object", "str", "string"):
        items = series.to_numpy(object)
        types = set(map(type, items))
        if types == {str}:
            return texts(items)
        if str in types and set(map(type, items[present := series.notna().to_numpy()])) == {str}:
            return texts(np.where(present, items, ""))
    return cells_of(series)


def with_labels(
    cells: Cells, labels: Mapping[Any, str], missing: Sequence[tuple[Any, Any]]
) -> Cells:
    """The cells with their codes' `labels`, and marked where they lie in a `missing` range."""
    if not labels and not missing:
        return cells
    factorized = cells.factorized()
    labels_used = NameIndex(labels.values())
    # A user may name a cell by its code too, unless some code is spelt like a label.
    is_named_by_code = not any(labels_used.find(_shortest(code)) for code in labels)

    def described(code: Any) -> object:
        if code is None or code != code or isinstance(code, UserMissing):
            return code
        if any(low <= code <= high for low, high in missing):
            return UserMissing(_shortest(code))
        if code not in labels:
            return code
        return ValueLabel(_shortest(code), labels[code], is_named_by_code)

    numbers = sorted(code for code in labels if not isinstance(code, str) and code == code)
    grades = [cell for cell in map(described, numbers) if isinstance(cell, ValueLabel)]
    return Factorized(factorized.codes, list(map(described, factorized.distinct)), grades)


def _shortest(code: object) -> str:
    """A code as text, with 1.0 written as 1."""
    return code if isinstance(code, str) else str(code).removesuffix(".0")
