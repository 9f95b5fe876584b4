"""A long column of text. Polars turns its plain numbers into floats, and leaves the rest."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from npi_exact import limits
from npi_exact.studies.cells import Array, Cells, Coded, Mask
from npi_exact.studies.series import coded_text
from npi_exact.studies.values import Indices, Values
from npi_exact.tables.numerals import DOUBLE_DIGITS, THOUSANDS

_LEAST_CELLS = 256
_HEAD = 8
# Nearer to zero, a double has fewer digits.
_TINY = 1e-300


def texts(cells: Any) -> Cells:
    """From a list or a Polars series of text."""
    import polars

    if len(cells) < _LEAST_CELLS:
        return Array.of(cells if isinstance(cells, list) else cells.to_list())
    return Texts(polars.Series("text", cells, polars.String))


@dataclass(frozen=True, eq=False)
class Texts(Cells):
    series: Any

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: int) -> object:
        return self.series[index]

    def take(self, indices: Indices) -> Cells:
        return texts(self.series.gather(indices))

    def coded(self) -> Coded:
        return coded_text(self.series)

    def search(self, pattern: str) -> Indices:
        return np.flatnonzero(_holds(self.series, f"(?i){pattern}"))

    def numbers(self, apart: Collection[float]) -> Values:
        """The first number of each shape stays as text, as evidence of the decimal mark."""
        sample = self.series.gather_every(len(self) // _LEAST_CELLS)
        mark = "," if _holds(sample, ",").any() and not _holds(self.series, r"\.").any() else "."
        text = self.series.str.strip_chars(" ") if _holds(sample, "^ | $").any() else self.series
        text = text.str.replace(",", ".", literal=True) if mark == "," else text
        floats, is_shortest = _floats(text)
        plain = np.isfinite(floats) & ((floats >= _TINY) | (floats <= -_TINY))
        for number in apart:
            plain &= floats != number
        exact = None
        if len(long := np.flatnonzero(plain & ~is_shortest)):
            long_texts = text.gather(long)
            plain[long] = (long_texts.str.len_bytes() <= limits.NUMBER_DIGITS).to_numpy()
            if _has_more_digits(long_texts, floats[long]):
                exact = np.empty(len(floats), object)
                exact[long] = long_texts.to_list()
        # One cell such as 1.200,25 changes what 1.200 means.
        if _holds(self.series.gather(np.flatnonzero(~plain)), r"[.,]\d+[.,]").any():
            return super().numbers(apart)
        plain[self._witnesses(plain, mark)] = False
        floats[~plain] = np.nan
        return Values(floats, exact)

    def _witnesses(self, plain: Mask, mark: str) -> list[int]:
        def first(has_shape: Callable[[Any], Mask]) -> list[int]:
            for size in (_LEAST_CELLS, len(plain)):
                if (found := has_shape(self.series.head(size)) & plain[:size]).any():
                    return [int(found.argmax())]
            return []

        def is_marked(part: Any) -> Mask:
            return _holds(part, f"[{mark}]")

        if not (marked := first(is_marked)):
            return list(range(_HEAD))
        sure = first(lambda part: is_marked(part) & ~_holds(part, f"^{THOUSANDS.pattern}$"))
        return [*range(_HEAD), *marked, *(sure or first(lambda part: ~is_marked(part)))]


def _holds(series: Any, pattern: str) -> Mask:
    found: Mask = series.str.contains(pattern).fill_null(False).to_numpy()
    return found


def _floats(text: Any) -> tuple[Any, Mask]:
    """The nearest floats, and where their shortest decimals are sure to be the text's numbers."""
    import polars

    cell, number = polars.col("text"), polars.col("number")
    is_shortest = cell.str.len_bytes() <= DOUBLE_DIGITS + 1
    is_shortest &= (cell.str.len_bytes() <= DOUBLE_DIGITS) | (number.abs() < 10**DOUBLE_DIGITS)
    if (text.str.len_bytes().max() or 0) > DOUBLE_DIGITS + 1:
        is_shortest |= number.cast(polars.String) == cell
    query = text.to_frame().lazy().with_columns(number=cell.cast(polars.Float64, strict=False))
    found = query.select(number, is_shortest.fill_null(False)).collect(engine="streaming")
    return found["number"].to_numpy(writable=True), found["text"].to_numpy()


def _has_more_digits(text: Any, floats: Any) -> bool:
    """Whether any of these numbers may not be its float's shortest decimal."""
    digits = text.str.replace_all(r"^[-+0.]+|[eE].*|\.", "").str.strip_chars_end("0")
    long = np.flatnonzero((digits.str.len_bytes() > DOUBLE_DIGITS).to_numpy())
    pairs = zip(text.gather(long), floats[long].tolist(), strict=True)
    return any(Decimal(typed) != Decimal(repr(number)) for typed, number in pairs)
