"""Lists, arrays, and the columns of pandas, Polars and PyArrow, as typed cells."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from npi_exact.core.integers import LARGEST_EXACT_INTEGER
from npi_exact.data.cells import Array, Cells, Factorized, FileColumn
from npi_exact.data.readings import R_INTEGER_NA

_PLAIN = {float, int, np.float64, type(None)}
# Here npi.R leaves a function from a column's name to its cells, if pandas cannot hold them.
FROM_R = "npi_exact.cells"


def cells_of(results: Any) -> Cells:
    """The cells of a list, an array, or a column of a data frame, in the types that they have."""
    # A library that is not loaded has no instances, so none is imported just to ask.
    pandas, polars, pyarrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if pandas and isinstance(results, pandas.Series) and FROM_R in results.attrs:
        cells: Cells | None = results.attrs[FROM_R](results.name)
        return _from_pandas(results.array) if cells is None else cells
    if pandas and isinstance(results, pandas.Series | pandas.Index):
        return _from_pandas(results.array)
    if pandas and isinstance(results, pandas.api.extensions.ExtensionArray):
        return _from_pandas(results)
    if polars and isinstance(results, polars.Series):
        return _from_polars(results)
    if pyarrow and isinstance(results, pyarrow.Array | pyarrow.ChunkedArray):
        return _from_arrow(results)
    if hasattr(results, "__array__"):  # NumPy's protocol for array-like objects.
        return _from_numpy(np.asanyarray(results))
    return _from_python(results)


@dataclass(frozen=True, eq=False)
class StackedColumn(FileColumn):
    """Columns one under another. An error points to the cell in the one of `parts` that has it."""

    parts: Sequence[FileColumn]

    @classmethod
    def of(cls, name: str, parts: Sequence[FileColumn]) -> Self:
        cells = _joined([part.cells for part in parts])
        return cls(name, np.arange(len(cells)), cells, parts)

    def place(self, row: int) -> str:
        for part in self.parts:
            if row < len(part.rows):
                break
            row -= len(part.rows)
        return part.place(int(part.rows[row]))


def _joined(parts: Sequence[Cells]) -> Cells:
    """The cells of several groups, one after another."""
    arrays = [part.array for part in parts if isinstance(part, Array)]
    if len(arrays) == len(parts) and len({array.dtype for array in arrays}) == 1:
        return Array(np.concatenate(arrays))
    if len(arrays) == len(parts):
        return Array(np.concatenate([_objects(array) for array in arrays]))
    factorized = [part.factorized() for part in parts]
    starts = np.cumsum([0, *(len(part.distinct) for part in factorized[:-1])])
    codes = [part.codes + start for part, start in zip(factorized, starts, strict=True)]
    distinct = [cell for part in factorized for cell in part.distinct]
    order = next((part.order for part in factorized if part.order), ())
    return Factorized(np.concatenate(codes), distinct, order)


def categories(codes: Any, labels: Sequence[object], ordered: bool) -> Factorized:
    """Cells from their places among `labels`, with -1 where one is missing."""
    order = labels if ordered else ()
    return Factorized(np.asarray(codes, np.intp) + 1, [None, *labels], order).drop_unused()


def _objects(array: Any) -> Any:
    """An array as Python objects. A float32 stays one, or it would gain digits nobody typed."""
    is_narrow = array.dtype.kind == "f" and array.dtype != float
    return Array.of(array).array if is_narrow else array.astype(object)


def _from_python(results: Any) -> Cells:
    """Cells from Python objects: as an array of floats, if that loses nothing."""
    items = results if isinstance(results, Collection) else list(results)
    types = set(map(type, items))
    if types <= _PLAIN:
        try:
            floats = np.array(items if isinstance(items, list) else list(items), float)
        except OverflowError:
            return Array.of(items)
        if int not in types or not (abs(floats) >= LARGEST_EXACT_INTEGER).any():
            if int in types:
                floats[floats == R_INTEGER_NA] = np.nan
            return Array(floats)
    elif len(types) == 1 and issubclass(kind := types.pop(), bool | np.integer | np.floating):
        return _from_numpy(np.fromiter(items, kind, len(items)))
    return Array.of([None if item is np.ma.masked else item for item in items])


def _from_numpy(array: Any) -> Cells:
    if isinstance(array, np.ma.MaskedArray):
        return _with_missing(array.data, np.ma.getmaskarray(array))
    if array.dtype.kind == "i" and (is_missing := array == R_INTEGER_NA).any():
        return _with_missing(array, is_missing)
    if array.dtype.kind in "fiub":
        return Array(np.asarray(array))
    return Array.of(array if array.dtype.kind in "mM" else array.tolist())


def _with_missing(array: Any, is_missing: Any) -> Cells:
    """Cells from an array and a mask. A missing one is NaN among floats, and otherwise None."""
    if not is_missing.any():
        return _from_numpy(array)
    kind = array.dtype.kind
    if kind == "f" or (kind in "iu" and (abs(array.astype(float)) < LARGEST_EXACT_INTEGER).all()):
        return Array(np.where(is_missing, np.nan, array))
    objects = array.astype(object)
    objects[is_missing] = None
    return Array(objects)


def _from_pandas(array: Any) -> Cells:
    pandas = sys.modules["pandas"]
    if isinstance(array, pandas.Categorical):
        return categories(array.codes, list(array.categories.to_numpy()), array.ordered)
    if isinstance(array.dtype, pandas.ArrowDtype):
        return _from_arrow(array.__arrow_array__())
    kind = getattr(array.dtype, "numpy_dtype", None)
    if kind is not None and kind.kind in "fiub":
        if isinstance(array, pandas.arrays.NumpyExtensionArray):
            return _from_numpy(np.asarray(array))
        return _with_missing(array.to_numpy(kind, na_value=kind.type(0)), np.asarray(array.isna()))
    if array.dtype.name in ("str", "string"):
        codes, labels = array.factorize()
        return categories(codes, labels.tolist(), ordered=False)
    return _with_missing(np.asarray(array.astype(object)), np.asarray(array.isna()))


def _from_polars(series: Any) -> Cells:
    """The cells of a Polars series. Only an Enum declares an order."""
    import polars

    # Polars takes a name such as ^a$ for a pattern, even in a series' own methods.
    series, kind = series.alias("cells"), series.dtype
    if isinstance(kind, polars.Enum):
        codes = series.to_physical().cast(polars.Int64).fill_null(-1)
        return categories(codes.to_numpy(), kind.categories.to_list(), ordered=True)
    if kind in (polars.String, polars.Categorical):
        return factorize_text(series.cast(polars.String))
    if kind.is_float():
        return Array(series.to_numpy())
    if (kind.is_integer() and "128" not in str(kind)) or kind == polars.Boolean:
        filled = series.fill_null(strategy="zero")
        return _with_missing(filled.to_numpy(), series.is_null().to_numpy())
    return Array.of(series.to_list())


def factorize_text(series: Any) -> Factorized:
    """Factorize a Polars series of text.

    Labels are mostly few. So those of a sample are tried first, as comparing is quicker than
    hashing.
    """
    import polars

    likely = series.gather_every(len(series) // 1000 + 1).unique(maintain_order=True).to_list()
    if len(likely) <= 8:
        codes, coded = np.zeros(len(series), np.int8), 0
        for code, label in enumerate(likely):
            equal = series.is_null() if label is None else (series == label).fill_null(False)
            codes += equal.to_numpy() * np.int8(code)
            coded += equal.sum()
        if coded == len(series):
            return Factorized(codes, likely)
    labels = series.drop_nulls().unique(maintain_order=True)
    places = series.cast(polars.Enum(labels)).to_physical().cast(polars.Int64).fill_null(-1)
    return categories(places.to_numpy(), labels.to_list(), ordered=False)


def _from_arrow(array: Any) -> Cells:
    """The cells of a PyArrow array, with text as codes into its distinct values."""
    pyarrow = sys.modules["pyarrow"]
    types, kind = pyarrow.types, array.type
    if isinstance(array, pyarrow.ChunkedArray):
        is_ordered = types.is_dictionary(kind) and kind.ordered
        if is_ordered and len({tuple(part.dictionary.to_pylist()) for part in array.chunks}) > 1:
            # Merging the chunks' orders would invent one.
            return _from_arrow(array.cast(kind.value_type))
        array = array.combine_chunks()
    if types.is_string(kind) or types.is_large_string(kind):
        array = array.dictionary_encode()
    if types.is_dictionary(array.type):
        labels = array.dictionary.to_numpy(zero_copy_only=False)
        codes = array.indices.cast("int64").fill_null(-1).to_numpy()
        return categories(codes, list(labels), array.type.ordered)
    if types.is_floating(kind):
        return Array(array.to_numpy(zero_copy_only=False))
    if types.is_integer(kind) or types.is_boolean(kind):
        filled = array.fill_null(False if types.is_boolean(kind) else 0)
        is_missing = array.is_null().to_numpy(zero_copy_only=False)
        return _with_missing(filled.to_numpy(zero_copy_only=False), is_missing)
    return Array.of((array.cast("string") if types.is_temporal(kind) else array).to_pylist())
