"""Data frames. Only the columns that are asked for are touched, and rows are numbered from 0."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from npi_exact.errors import InputError, listed
from npi_exact.studies.cells import Cells
from npi_exact.studies.series import cells_of, library_of
from npi_exact.tables.sheet import FITS, Body, Sheet, Wanted, numbered
from npi_exact.tables.texts import texts

# From so many rows, it pays to import Polars for another library's text.
_LONG = 10_000


def frame_table(source: Any, wanted: Wanted) -> Sheet:
    library = library_of(source)
    if library == "pandas" and hasattr(source, "columns"):
        kinds = list(source.dtypes)
        return columns_table(
            source.columns,
            lambda indices: [_cells(source.iloc[:, i]) for i in indices],
            lambda i: kinds[i].kind in "OU",
            wanted,
        )
    if library == "pyarrow" and hasattr(source, "column_names"):
        return columns_table(
            source.column_names,
            lambda indices: [_cells(source.column(i)) for i in indices],
            lambda i: "string" in str(source.schema.field(i).type).partition("<item")[0],
            wanted,
        )
    if library == "polars" and hasattr(source, "collect_schema"):
        return _polars_table(source, wanted)
    return frame_table(_as_arrow(source), wanted)


def columns_table(
    names: Iterable[object],
    read_cells: Callable[[list[int]], list[Cells]],
    has_text: Callable[[int], bool],
    wanted: Wanted,
    first_row: int = 0,
) -> Sheet:
    """A table whose columns have names and types of their own."""
    header = list(map(str, names))
    repeated = [name for name, times in Counter(header).items() if times > 1]
    if wanted.no_header:
        header = numbered(len(header))
    elif repeated and wanted.fit(header) != FITS:
        raise InputError(f"the data frame repeats a column: {listed(repeated)}")

    def read(indices: list[int]) -> Body:
        cells = read_cells(indices)
        return np.arange(first_row, first_row + len(cells[0])), cells

    return Sheet(header, read, has_text=has_text)


def _polars_table(frame: Any, wanted: Wanted) -> Sheet:
    import polars

    schema = frame.collect_schema()
    kinds = schema.dtypes()

    def read(indices: list[int]) -> list[Cells]:
        # By place, since Polars takes a name such as ^a$ for a pattern.
        if isinstance(frame, polars.DataFrame):
            return [_cells(frame.to_series(i)) for i in indices]
        chosen = (polars.nth(index).alias(str(i)) for i, index in enumerate(indices))
        return list(map(_cells, frame.select(chosen).collect()))

    text_kinds = (polars.String, polars.Categorical, polars.Enum)
    return columns_table(schema.names(), read, lambda i: kinds[i] in text_kinds, wanted)


def _as_arrow(source: Any) -> Any:
    """A frame of any other library that Narwhals knows."""
    import narwhals

    frame = narwhals.from_native(source, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(f"expected a path, a file or a data frame, not a {type(source).__name__}")
    return frame.to_arrow()


def _cells(series: Any) -> Cells:
    library = library_of(series)
    if library == "polars":
        return texts(series) if str(series.dtype) == "String" else cells_of(series)
    if len(series) < _LONG:
        return cells_of(series)
    if library == "pyarrow":
        return texts(series) if str(series.type) in ("string", "large_string") else cells_of(series)
    if getattr(series.dtype, "storage", "").startswith("pyarrow"):
        return _cells(series.array.__arrow_array__())
    if series.dtype.name in ("object", "str", "string"):
        items = series.to_numpy(object)
        types = set(map(type, items))
        if types == {str}:
            return texts(items)
        if str in types and set(map(type, items[present := series.notna().to_numpy()])) == {str}:
            return texts(np.where(present, items, ""))
    return cells_of(series)
