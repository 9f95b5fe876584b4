"""CSV and its relatives: which separator, which header, and whether rows have names."""

import re
from typing import NamedTuple

import numpy as np

from npi_exact.data.cells import Array, Cells
from npi_exact.data.formats import bulk, files, records, tables
from npi_exact.data.names import ID_NAME, match_key
from npi_exact.errors import InputError, option, short_repr

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(rb'"?sep=([\t -!#-~])', re.IGNORECASE)
_BYTE_ORDER_MARK = "\ufeff"


class _Layout(NamedTuple):
    """How well a `separator` does, its first rows, and the header's place among them."""

    rank: tuple[int, ...]
    separator: str
    rows: list[tables.Row]
    place: int


def decode(data: files.Content, encoding: str) -> str:
    """The bytes as text, without any byte order mark. An error names the option to give."""
    try:
        return str(data, encoding).removeprefix(_BYTE_ORDER_MARK)
    except (LookupError, TypeError):
        raise InputError(f"unknown encoding {short_repr(encoding)}") from None
    except UnicodeError as error:
        raise InputError(
            f"the file is not {encoding} text ({error}); name its encoding with"
            f" {option('encoding')}, such as cp1252 or utf-16"
        ) from None


def delimited_table(
    data: files.Content, encoding: str, header_rule: tables.HeaderRule
) -> tables.RawTable:
    """The table in a text file. Its rows are split only when some columns are asked for."""
    if encoding != "utf-8" or data[:3] == _BYTE_ORDER_MARK.encode():
        data = decode(data, encoding).encode(errors="replace")
    elif np.frombuffer(data, np.uint8).max(initial=0) > 127:
        decode(data, encoding)  # Only to refuse it, if it is not.
    head = data[: records.PREVIEW_BYTES]
    _, separator, rows, place = _layout(head, header_rule)
    number, header = rows[place]
    has_row_names = False
    if header_rule.no_header:
        number, header = number - 1, tables.numbered(len(header))
    elif has_row_names := _has_row_names(data, separator, rows[place:], header_rule):
        header = ["", *header]
    notes: list[str] = []

    def read(indices: list[int]) -> tables.Body:
        is_large = len(data) >= bulk.LEAST_BYTES
        if is_large and (whole := bulk.read(data, separator, number, len(header), indices)):
            return whole
        body = records.body(bytes(data), separator, number)
        complete = has_row_names or separator == " "
        checked = records.checked(body, len(header), notes, complete)
        numbers, columns = records.pick(checked, indices)
        cells: list[Cells] = [
            bulk.texts(column) if is_large else Array.of(column) for column in columns
        ]
        return np.array(numbers, np.intp), cells

    return tables.RawTable(header, read, number, rows[:place], separator, notes)


def _layout(data: bytes, header_rule: tables.HeaderRule) -> _Layout:
    """The separator and the header's row that fit the request best.

    The separator is the one that a `sep=` line declares, or else the one under which the named
    columns exist.
    """
    declared = _DECLARED.match(data)
    layouts: list[_Layout] = []
    for separator in declared[1].decode() if declared else _SEPARATORS + " ":
        if not (rows := records.preview(data, separator)[bool(declared) :]):
            continue
        rank, place = _rank(rows, header_rule)
        # Any sentence has spaces, so they separate cells only if nothing else does.
        if separator == " " and any(_is_a_table(layout) for layout in layouts):
            break
        layouts.append(_Layout(rank, separator, rows, place))
        # The first row has all the named columns, so nothing can do better.
        if rank == (tables.FULL_MATCH, -1):
            break
    if not layouts:
        raise InputError("the file holds no table")
    return max(layouts, key=lambda layout: layout.rank)


def _is_a_table(layout: _Layout) -> bool:
    """Whether a separator finds a named column, or splits every row into several cells."""
    return layout.rank[0] > 0 or all(len(cells) > 1 for _, cells in layout.rows[layout.place :])


def _rank(rows: list[tables.Row], header_rule: tables.HeaderRule) -> tuple[tuple[int, ...], int]:
    """How well rows that were split one way fit the request, and the header's place among them."""
    if not header_rule.no_header:
        return tables.best_header(rows, header_rule)
    header = tables.numbered(len(rows[0][1]))
    labelled = sum(header_rule.has_group(header, cells) for _, cells in rows)
    alike = sum(len(cells) == len(header) > 1 for _, cells in rows)
    # In 1;B;17,5 the comma is the decimal mark.
    clean = not any(mark in cell for cell in rows[0][1] for mark in ";\t|")
    return (header_rule.score(header), labelled, alike, clean), 0


def _has_row_names(
    data: files.Content, separator: str, rows: list[tables.Row], header_rule: tables.HeaderRule
) -> bool:
    """Whether each row starts with a name that has no cell in the header, as R writes them.

    Rows are also one cell too long if each ends in a separator, or has an unquoted decimal comma.
    """
    (number, header), *body = rows
    # A preview's last row may be cut off.
    body = body[:-1] if len(data) > records.PREVIEW_BYTES and len(body) > 1 else body
    firsts = [cells[0] for _, cells in body]
    if {len(cells) for _, cells in body} != {len(header) + 1} or len(set(firsts)) < len(firsts):
        return False
    lines = records.lines_above(data, separator, body[0][0])
    is_quoted = lines[-1].startswith('"') and lines[number - 1].startswith('"')
    # Which way do more rows have a named group under the group's column?
    as_is = sum(header_rule.has_group(header, cells) for _, cells in body)
    shifted = sum(header_rule.has_group(header, cells[1:]) for _, cells in body)
    if any(cells[-1].strip() for _, cells in body):
        is_tie = shifted == as_is and is_quoted and separator != ","
        return (is_quoted or separator != ",") and (shifted > as_is or not as_is or is_tie)
    # Every row's last cell is empty: it may be a missing value, or follow a stray separator.
    if shifted != as_is:
        return shifted > as_is
    if not all(map(str.isdigit, firsts)) or ID_NAME.fullmatch(match_key(header[0])):
        return False
    if is_quoted or not as_is:
        return is_quoted
    raise InputError(
        f"row {body[0][0]} has {len(header) + 1} cells and the header has {len(header)}: either"
        " rows start with a name or they end in a separator. Give that column a name in the header"
    )
