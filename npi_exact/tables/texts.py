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
    """From any sequence of text that Polars takes."""
    import polars

    series = polars.Series("text", cells, polars.String)
    return Texts(series) if len(series) >= _LEAST_CELLS else Array.of(series.to_list())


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
            sizes = (_HEAD, len(long))
            if any(_has_more_digits(long_texts[:size], floats[long[:size]]) for size in sizes):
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

        def is_no_thousand(part: Any) -> Mask:
            return ~_holds(part, f"^{THOUSANDS.pattern}$")

        if not (marked := first(is_marked)):
            return [*range(_HEAD), int(plain.argmax())]
        unlike = first(is_no_thousand)
        if unlike and mark not in self.series[unlike[0]]:
            unlike += first(lambda part: is_marked(part) & is_no_thousand(part))
        return [*range(_HEAD), *marked, *unlike]


def _holds(series: Any, pattern: str) -> Mask:
    found: Mask = series.str.contains(pattern).fill_null(False).to_numpy()
    return found


def _floats(text: Any) -> tuple[Any, Mask]:
    """The nearest floats, and where their shortest decimals are sure to be the text's numbers."""
    import polars

    cell, number = polars.col("text"), polars.col("number")
    query = text.to_frame().lazy().with_columns(number=cell.cast(polars.Float64, strict=False))
    is_shortest = (text.str.len_bytes() <= DOUBLE_DIGITS).fill_null(True).to_numpy()
    round_trip = [] if is_shortest.all() else [cell.eq_missing(number.cast(polars.String))]
    numbers, *is_same = query.select(number, *round_trip).collect(engine="streaming")
    if is_same:
        is_shortest = is_shortest | is_same[0].to_numpy()
    return numbers.to_numpy(writable=True), is_shortest


def _has_more_digits(text: Any, floats: Any) -> bool:
    """Whether any of these numbers may not be its float's shortest decimal."""
    digits = text.str.replace_all(r"^[-+0.]+|[eE].*|\.", "").str.strip_chars_end("0")
    long = np.flatnonzero((digits.str.len_bytes() > DOUBLE_DIGITS).to_numpy())
    pairs = zip(text.gather(long), floats[long].tolist(), strict=True)
    return any(Decimal(typed) != Decimal(repr(number)) for typed, number in pairs)
