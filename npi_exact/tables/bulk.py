"""Large files whose rows are all regular, split by Polars. `records` reads any other file.

Polars is quick but forgiving: it cannot name a row that has shifted. And importing it takes as long
as `records` needs for a small file.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi_exact.studies.cells import Mask, text_of
from npi_exact.tables.records import lines_above
from npi_exact.tables.sheet import Body
from npi_exact.tables.texts import texts

LEAST_BYTES = 2**17
_CHUNK_BYTES = 2**19
_LINE_FEED, _RETURN, _QUOTE = b'\n\r"'


def read(
    data: bytes, separator: str, header_row: int, width: int, indices: list[int]
) -> Body | None:
    """The chosen columns, or None unless each line is empty or one row of `width` cells."""
    from concurrent.futures import ThreadPoolExecutor

    import polars

    above = lines_above(data, separator, header_row)
    if not all(line.endswith("\n") for line in above):
        return None
    with ThreadPoolExecutor(1) as beside:
        start = sum(len(line.encode()) for line in above)
        checking = beside.submit(_filled_lines, data, start, ord(separator), width)
        try:
            frame = polars.read_csv(
                data,
                separator=separator,
                has_header=False,
                skip_lines=len(above),
                schema=dict.fromkeys(map(str, range(width)), polars.String),
                columns=sorted(set(indices)),
                truncate_ragged_lines=True,
            )
        except polars.exceptions.PolarsError:
            return None
        filled = checking.result()
    if filled is None or len(filled) != len(frame):
        return None
    if not filled.all():
        frame = frame.filter(polars.Series(filled))
    first, *others = (texts(frame.get_column(str(index))) for index in indices)
    columns = [first.coded(), *others]
    if _may_have_blank_rows(columns):
        return None
    return np.flatnonzero(filled) + (header_row + 1), columns


def _may_have_blank_rows(columns: list[Any]) -> bool:
    """A row of spaces or of empty quotes is no row, but only its whole line can show that."""
    rows = None
    for column in columns:
        labels = (column if rows is None else column.take(rows)).coded()
        if all(text_of(cell).strip() for cell in labels.distinct):
            return False
        blank = np.flatnonzero(labels.where(lambda cell: not text_of(cell).strip()))
        rows = blank if rows is None else rows[blank]
    return True


def _filled_lines(data: bytes, start: int, separator: int, width: int) -> Mask | None:
    """Which lines hold more than separators, if all of those are regular."""
    has_quotes, has_returns = data.find(b'"', start) >= 0, data.find(b"\r", start) >= 0
    filled = [np.empty(0, bool)]
    for chunk in _chunks(data, start):
        marks = np.flatnonzero((chunk == separator) | (chunk == _LINE_FEED))
        if has_quotes and (marks := _outside_quotes(chunk, marks, separator)) is None:
            return None
        last_marks = np.flatnonzero(chunk.take(marks) == _LINE_FEED)
        ends = marks.take(last_marks)
        widths = np.diff(last_marks, prepend=-1)
        letters = np.diff(ends, prepend=-1) - widths
        if has_returns:
            returns = chunk.take(ends - 1) == _RETURN
            if returns.sum() != np.count_nonzero(chunk == _RETURN):
                return None
            letters -= returns
        filled.append(letters > 0)
        if ((widths != width) & filled[-1]).any():
            return None
    return np.concatenate(filled)


def _chunks(data: bytes, start: int) -> Iterator[NDArray[np.uint8]]:
    """Whole lines, few enough to stay in the processor's cache."""
    while start < len(data):
        stop = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
        chunk = np.frombuffer(data, np.uint8, stop - start, start)
        yield chunk if chunk[-1] == _LINE_FEED else np.append(chunk, np.uint8(_LINE_FEED))
        start = stop


def _outside_quotes(chunk: NDArray[np.uint8], marks: Any, separator: int) -> Any:
    """The marks outside quotes, or None unless each pair encloses a cell within one line."""
    quotes = np.flatnonzero(chunk == _QUOTE)
    beside = np.append(chunk.take(quotes[::2] - 1), chunk.take(quotes[1::2] + 1))
    may_border = np.isin(np.arange(256), [separator, _LINE_FEED, _RETURN, _QUOTE])
    inside = quotes.searchsorted(marks) % 2 == 1
    if not may_border.take(beside).all() or (chunk.take(marks[inside]) == _LINE_FEED).any():
        return None
    return marks[~inside]
