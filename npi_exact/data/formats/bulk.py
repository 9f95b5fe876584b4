"""Large regular text files and long text columns, split and parsed by Polars.

Polars is quick but forgiving: it cannot name a row that has shifted. So the separators are counted
here too, and `records` reads any file that is not regular. It also reads small files, as importing
Polars would take longer.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.data.cells import Array, Cells, Factorized, Indices, Mask, Values, text_of
from npi_exact.data.formats import records, tables
from npi_exact.data.formats.files import Content, MappedFile
from npi_exact.data.parsing import DOUBLE_DIGITS, THOUSANDS
from npi_exact.data.series import factorize_text

# A shorter column is parsed in Python.
_LEAST_CELLS = 256
# So many of a column's first cells are always parsed in Python.
_HEAD = 8
# Nearer to zero, a double has fewer digits.
_TINY = 1e-300

# A smaller file is split by `records`.
LEAST_BYTES = 2**17
_CHUNK_BYTES = 2**19
_LINES_IN_A_CELL = 100
_LINE_FEED, _RETURN, _QUOTE, _SPACE = b'\n\r" '
_Bytes: TypeAlias = NDArray[np.uint8]


def texts(cells: Any) -> Cells:
    """Cells from any sequence of text that Polars takes. A short one stays in Python."""
    import polars

    series = polars.Series("text", cells, polars.String)
    return PolarsText(series) if len(series) >= _LEAST_CELLS else Array.of(series.to_list())


@dataclass(frozen=True, eq=False)
class PolarsText(Cells):
    """A Polars series of strings."""

    series: Any

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: int) -> object:
        return self.series[index]

    def take(self, indices: Indices) -> Cells:
        return texts(self.series.gather(indices))

    def factorized(self) -> Factorized:
        return factorize_text(self.series)

    def search(self, pattern: str) -> Indices:
        return np.flatnonzero(_contains(self.series, f"(?i){pattern}"))

    def numbers(self, excluded: Collection[float]) -> Values:
        """The cells that are plainly numbers, unless `excluded`. NaN stands for the others.

        The first number of each shape is left as text too, so that the parser in Python sees the
        evidence of the decimal mark.
        """
        sample = self.series.gather_every(len(self) // _LEAST_CELLS)
        has_commas = _contains(sample, ",").any()
        mark = "," if has_commas and not _contains(self.series, r"\.").any() else "."
        text = self.series.str.strip_chars(" ") if _contains(sample, "^ | $").any() else self.series
        text = text.str.replace(",", ".", literal=True) if mark == "," else text
        floats, is_shortest = _floats(text)
        plain = np.isfinite(floats) & ((floats >= _TINY) | (floats <= -_TINY))
        for number in excluded:
            plain &= floats != number
        # A number with more digits than its float keeps its text. The first few mostly settle it.
        exact = None
        if len(long := np.flatnonzero(plain & ~is_shortest)):
            long_texts = text.gather(long)
            plain[long] = (long_texts.str.len_bytes() <= limits.NUMBER_DIGITS).to_numpy()
            sizes = (_HEAD, len(long))
            if any(_has_more_digits(long_texts[:size], floats[long[:size]]) for size in sizes):
                exact = np.empty(len(floats), object)
                exact[long] = long_texts.to_list()
        # One cell such as 1.200,25 changes what 1.200 means.
        if _contains(self.series.gather(np.flatnonzero(~plain)), r"[.,]\d+[.,]").any():
            return super().numbers(excluded)
        plain[self._decimal_mark_evidence(plain, mark)] = False
        floats[~plain] = np.nan
        return Values(floats, exact)

    def _decimal_mark_evidence(self, plain: Mask, mark: str) -> list[int]:
        """Rows that show the decimal mark: the first with it, and the first unlike 1,234."""

        def first(has_shape: Callable[[Any], Mask]) -> list[int]:
            """The first plain row that has a shape, if any.

            The top of the column is tried first.
            """
            for size in (_LEAST_CELLS, len(plain)):
                if (fits := has_shape(self.series.head(size)) & plain[:size]).any():
                    return [int(fits.argmax())]
            return []

        def is_marked(part: Any) -> Mask:
            return _contains(part, f"[{mark}]")

        def is_no_thousand(part: Any) -> Mask:
            return ~_contains(part, f"^{THOUSANDS.pattern}$")

        if not (marked := first(is_marked)):
            return [*range(_HEAD), int(plain.argmax())]
        unlike = first(is_no_thousand)
        if unlike and mark not in self.series[unlike[0]]:
            unlike += first(lambda part: is_marked(part) & is_no_thousand(part))
        return [*range(_HEAD), *marked, *unlike]


def _contains(series: Any, pattern: str) -> Mask:
    matches: Mask = series.str.contains(pattern).fill_null(False).to_numpy()
    return matches


def _floats(text: Any) -> tuple[Any, Mask]:
    """The nearest floats, and where their shortest decimals are sure to be the text's numbers."""
    import polars

    cell, number = polars.col("text"), polars.col("number")
    query = text.to_frame().lazy().with_columns(number=cell.cast(polars.Float64, strict=False))
    # That is so if the text is short, or if writing the float out gives the same text.
    is_shortest = (text.str.len_bytes() <= DOUBLE_DIGITS).fill_null(True).to_numpy()
    round_trip = [] if is_shortest.all() else [cell.eq_missing(number.cast(polars.String))]
    numbers, *is_same = query.select(number, *round_trip).collect(engine="streaming")
    if is_same:
        is_shortest = is_shortest | is_same[0].to_numpy()
    return numbers.to_numpy(writable=True), is_shortest


def _has_more_digits(text: Any, floats: Any) -> bool:
    """Whether any of these numbers may not be its float's shortest decimal."""
    # The significant digits: without sign, point, exponent, and zeros at either end.
    digits = text.str.replace_all(r"^[-+0.]+|[eE].*|\.", "").str.strip_chars_end("0")
    long = np.flatnonzero((digits.str.len_bytes() > DOUBLE_DIGITS).to_numpy())
    pairs = zip(text.gather(long), floats[long].tolist(), strict=True)
    return any(Decimal(typed) != Decimal(repr(number)) for typed, number in pairs)


def read(
    data: Content, separator: str, header_row: int, width: int, indices: list[int]
) -> tables.Body | None:
    """The chosen columns of a text file, or None unless each row is empty or has `width` cells."""
    import polars

    above = records.lines_above(data, separator, header_row)
    if not all(line.endswith("\n") for line in above):
        return None
    try:
        frame = polars.read_csv(
            data.path if isinstance(data, MappedFile) else data,
            glob=False,
            separator=separator,
            has_header=False,
            skip_lines=len(above),
            schema=dict.fromkeys(map(str, range(width)), polars.String),
            columns=sorted({*indices, width - 1}),
            truncate_ragged_lines=True,
        )
    except (polars.exceptions.PolarsError, OSError):
        return None
    start = sum(len(line.encode()) for line in above)
    rows = np.arange(header_row + 1, header_row + 1 + len(frame))
    # If no row is short and the separators add up, no row is long either. Otherwise each row's
    # separators are counted.
    none_is_short = not frame.get_column(str(width - 1)).has_nulls()
    if not (none_is_short and _plain_separators(data, start, separator) == len(rows) * (width - 1)):
        filled = _filled_rows(data, start, ord(separator), width)
        if filled is None or len(filled) != len(frame):
            return None
        frame, rows = frame.filter(polars.Series(filled)), rows[filled]
    first, *others = (texts(frame.get_column(str(index))) for index in indices)
    columns = [first.factorized(), *others]
    return None if _may_have_blank_rows(columns) else (rows, columns)


def _plain_separators(data: Content, start: int, separator: str) -> int | None:
    """How many separators there are, if no quote or carriage return makes that hard to say."""
    if data.find(b'"', start) >= 0 or data.find(b"\r", start) >= 0:
        return None
    return sum(int(np.count_nonzero(chunk == ord(separator))) for chunk in _chunks(data, start))


def _may_have_blank_rows(columns: list[Any]) -> bool:
    """Whether some row is blank in every one of these columns.

    A row of spaces or of empty quotes is no row, but only its whole line can show that.
    """
    rows = None
    for column in columns:
        labels = (column if rows is None else column.take(rows)).factorized()
        if all(text_of(cell).strip() for cell in labels.distinct):
            return False
        blank = np.flatnonzero(labels.where(lambda cell: not text_of(cell).strip()))
        rows = blank if rows is None else rows[blank]
    return True


def _filled_rows(data: Content, start: int, separator: int, width: int) -> Mask | None:
    """For each row, whether it holds more than separators.

    The result is None if such a row has other than `width` cells, or if a carriage return or a
    quote stands where a regular file has none.
    """
    has_quotes, has_returns = data.find(b'"', start) >= 0, data.find(b"\r", start) >= 0
    filled = [np.empty(0, bool)]
    for chunk in _chunks(data, start, has_quotes):
        is_mark = (chunk == separator) | (chunk == _LINE_FEED)
        marks = np.flatnonzero(is_mark | (chunk == _QUOTE) if has_quotes else is_mark)
        kinds = chunk.take(marks)
        if has_returns:
            before_feeds = chunk.take(marks[kinds == _LINE_FEED] - 1)
            if np.count_nonzero(before_feeds == _RETURN) != np.count_nonzero(chunk == _RETURN):
                return None
        if has_quotes:
            if (outside := _outside_quotes(chunk, marks, kinds, separator)) is None:
                return None
            marks, kinds = marks.take(outside), kinds.take(outside)
        last_marks = np.flatnonzero(kinds == _LINE_FEED)
        ends = marks.take(last_marks)
        widths = np.diff(last_marks, prepend=-1)
        # A row is filled if it has more bytes than its separators and its line ending.
        filled.append(np.diff(ends, prepend=-1) > widths + (chunk.take(ends - 1) == _RETURN))
        if ((widths != width) & filled[-1]).any():
            return None
    return np.concatenate(filled)


def _chunks(data: Content, start: int, has_quotes: bool = False) -> Iterator[_Bytes]:
    """The bytes from `start` on, in whole rows, few enough at a time to stay in the cache."""
    whole = np.frombuffer(data, np.uint8)
    while start < len(data):
        stop = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
        # An odd number of quotes means that the chunk would end inside a cell.
        for _ in range(_LINES_IN_A_CELL if has_quotes else 0):
            if np.count_nonzero(whole[start:stop] == _QUOTE) % 2 == 0:
                break
            stop = data.find(b"\n", stop) + 1 or len(data)
        chunk = whole[start:stop]
        yield chunk if chunk[-1] == _LINE_FEED else np.append(chunk, np.uint8(_LINE_FEED))
        start = stop


def _outside_quotes(chunk: _Bytes, marks: Indices, kinds: _Bytes, separator: int) -> Indices | None:
    """Which marks lie outside quotes, or None unless each pair of quotes encloses a cell."""
    is_quote = kinds == _QUOTE
    inside = np.logical_xor.accumulate(is_quote)
    quotes = marks.take(np.flatnonzero(is_quote))
    opening, closing = quotes[::2], quotes[1::2]
    is_border = np.isin(np.arange(256), [separator, _LINE_FEED, _RETURN, _QUOTE])
    beside = np.append(chunk.take(opening - 1), chunk.take(closing + 1))
    if inside[-1] or not is_border.take(beside).all():
        return None
    # A cell of several lines that starts with a border may be the rows between two ditto marks.
    broken = opening.take(opening.searchsorted(marks[inside & (kinds == _LINE_FEED)]) - 1)
    first_letters = chunk.take(broken + 1)
    if (is_border.take(first_letters) | (first_letters == _SPACE)).any():
        return None
    return np.flatnonzero(~(inside | is_quote))
