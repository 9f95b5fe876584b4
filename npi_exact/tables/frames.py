"""pandas and Polars data frames."""

from typing import Any

from npi_exact.arithmetic.parsing import shortest_decimal
from npi_exact.errors import InputError, shown
from npi_exact.tables.sheet import Sheet


def frame_table(source: Any) -> Sheet:
    """Rows are numbered by position, from 0."""
    import narwhals

    try:
        frame = narwhals.from_native(source)
    except narwhals.exceptions.DuplicateError as error:
        raise InputError(f"the data frame repeats a column: {shown(error)}") from None
    except TypeError:
        frame = None
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(f"expected a path, a file or a data frame, not a {type(source).__name__}")

    def cells(index: int) -> list[str]:
        series = frame.get_column(frame.columns[index])
        array = series.to_numpy()
        # As a Python float, a float32 would gain digits that nobody typed.
        if array.ndim == 1 and array.dtype in ("f2", "f4") and not series.dtype.is_integer():
            values = [float(shortest_decimal(value)) for value in array]
        else:
            values = series.to_list()
        nulls = series.is_null().to_list()
        return ["" if null else str(value) for value, null in zip(values, nulls, strict=True)]

    header = list(map(str, frame.columns))
    return Sheet(header, lambda indices: (range(len(frame)), list(map(cells, indices))))
