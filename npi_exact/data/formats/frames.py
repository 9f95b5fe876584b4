"""Data frames. Only the columns that are asked for are touched, and rows are numbered from 0."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from npi_exact.data.cells import Absent, Cells, Coded, Labelled
from npi_exact.data.formats.bulk import texts
from npi_exact.data.formats.sheet import FITS, Body, Sheet, Wanted, numbered
from npi_exact.data.names import Index
from npi_exact.data.series import cells_of, library_of
from npi_exact.errors import InputError, listed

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


_CUSTOMARY_FOR_NO_RESULT = re.compile(r"-1|-?(7+|8+|9+|9+[678])")


def labelled(cells: Cells, labels: Mapping[Any, str], missing: Sequence[tuple[Any, Any]]) -> Cells:
    """The cells with their codes' `labels`, and marked where they lie in a `missing` range."""
    if not labels and not missing:
        return cells
    coded = cells.coded()
    labels_used = Index(labels.values())
    by_code = not any(labels_used.find(_shortest(code)) for code in labels)
    apart = _standing_apart(labels, coded.distinct)

    def described(code: Any) -> object:
        if code is None or code != code or isinstance(code, Absent):
            return code
        if any(low <= code <= high for low, high in missing):
            return Absent(_shortest(code))
        if code not in labels:
            return code
        return Labelled(_shortest(code), labels[code], by_code, code in apart)

    order = map(described, sorted(code for code in labels if not isinstance(code, str)))
    grades = [cell for cell in order if isinstance(cell, Labelled)]
    is_a_scale = len({cell.label for cell in grades}) == len(grades)
    return Coded(coded.codes, list(map(described, coded.distinct)), grades if is_a_scale else ())


def _standing_apart(labels: Mapping[Any, str], values: Sequence[object]) -> set[float]:
    """The labelled codes such as -1, 9 and 998 that do not continue a run of other values.

    >>> _standing_apart({8: "refused", 9: "unknown"}, [1, 2])
    {8, 9}
    >>> _standing_apart({9: "worst"}, [6, 7, 8]), _standing_apart({-1: "down", 1: "up"}, [0])
    (set(), set())
    """
    numeric = [code for code in labels if not isinstance(code, str)]
    apart = {code for code in numeric if _CUSTOMARY_FOR_NO_RESULT.fullmatch(_shortest(code))}
    if not apart:
        return apart
    others, is_centred = {*numeric, *values} - apart, min(numeric) == -max(numeric)
    for code in sorted(apart, key=abs):
        if code - 1 in others or (code < 0 and is_centred):
            apart.remove(code)
            others.add(code)
    return apart


def _shortest(code: object) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")
