"""Rearranging a table's columns: one for each group, a set for each test, or a few at a time."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, takewhile

from npi_exact.output.document import ByGroup, Column, Figures, Numeral, Table

LAYOUTS = ("long", "wide")
GAP = 2
# The kinds of column, and what each adds to the caption of its table.
_FIGURES, _HELD_OUT, _REST = "", "These bounds are held out.", "Details: {}."


def per_group(table: Table, groups: Sequence[str]) -> Table:
    """Give each group its own column, wherever a cell has a value for each."""
    columns = []
    sets = Counter(c.over for c in table.columns if isinstance(c.cells[0], ByGroup))
    for column in table.columns:
        parts = [cell.parts for cell in column.cells if isinstance(cell, ByGroup)]
        if len(parts) < len(column.cells) or {len(own) for own in parts} != {len(groups)}:
            columns.append(column)
            continue
        for group, cells in zip(groups, zip(*parts, strict=True), strict=True):
            is_clear = not column.over or sets[column.over] == 1
            heading = group if is_clear else f"{column.heading}, {group}"
            columns.append(Column(column.over or column.heading, heading, cells, "r"))
    return table.with_columns(columns)


def wide(table: Table) -> list[Table]:
    """The tests side by side, with a row for each m, if the table has both.

    To stay narrow, the figures, the held-out figures and the rest each get a table.
    """
    blocks = _columns_by_test(table)
    if len(blocks) < 2:
        return [table]
    first, *others = blocks.values()
    shared = [c for i, c in enumerate(first) if all(other[i] == c for other in others)]
    m = [column.heading for column in first].index("m")
    if first[m] not in shared:
        return [table]
    keys = [column for column in first[: m + 1] if column in shared]
    for column in takewhile(shared.__contains__, first[m + 1 :]):
        rows = list(zip(*(key.cells for key in keys), strict=True))
        # The required counts follow from m, and so go with it.
        if len(set(rows)) == len(rows) and column.heading != "Required":
            break
        keys.append(column)
    headings = {key.heading for key in keys}
    kinds: dict[str, list[Column]] = {_FIGURES: [], _HELD_OUT: [], _REST: []}
    for test, columns in blocks.items():
        for column in columns:
            if column.heading not in headings:
                kinds[_kind(column)].append(column._replace(over=test))
    tables: list[Table] = []
    for kind, columns in kinds.items():
        if columns:
            rest = ", ".join(dict.fromkeys(column.heading.lower() for column in columns))
            caption = f"{table.caption} {kind.format(rest)}".strip()
            tables.append(table.with_columns([*keys, *columns])._replace(caption=caption))
            keys = [key for key in keys if not isinstance(key.cells[0], ByGroup)]
    return tables


def _columns_by_test(table: Table) -> dict[str, list[Column]]:
    if not {table.across, "m"} <= set(table.header):
        return {}
    place = table.header.index(table.across)
    rows = defaultdict(list)
    for row in table.rows:
        rows[row[place]].append(row)
    return {
        test: [c for c in table._replace(rows=own).columns if c.heading != table.across]
        for test, own in rows.items()
    }


def _kind(column: Column) -> str:
    if column.heading.endswith("*"):
        return _HELD_OUT
    return _FIGURES if isinstance(column.cells[0], Figures) else _REST


def key_count(table: Table) -> int:
    """How many leading columns name a row: all up to the test and m, and enough to tell it."""
    named = [i + 1 for i, name in enumerate(table.header) if name in (table.across, "m")]
    least = max(named, default=1)
    for count in range(least, min(least + 3, len(table.header))):
        if len({tuple(row[:count]) for row in table.rows}) == len(table.rows):
            return count
    return least


def side_by_side(table: Table, widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns of each part of a table that is wider than `room`. Each part repeats the keys.

    Columns under one heading stay together if they can, and so do probabilities.
    """

    def needs(places: Sequence[int]) -> int:
        return sum(widths[place] + GAP for place in places) - GAP

    def family(place: int) -> object:
        if table.over and table.over[place]:
            return table.over[place]
        return "probabilities" if isinstance(table.rows[0][place], Numeral) else place

    everything = list(range(len(widths)))
    if needs(everything) <= room or not table.rows:
        return [everything]
    keys = everything[: key_count(table)]
    units = []
    for _, members in groupby(everything[len(keys) :], family):
        together = list(members)
        units += [together] if needs(keys + together) <= room else [[i] for i in together]

    def packed(limit: int) -> list[list[int]]:
        parts = [keys]
        for unit in units:
            if needs(parts[-1] + unit) > limit and parts[-1] != keys:
                parts.append(keys)
            parts[-1] = parts[-1] + unit
        return parts

    # The narrowest limit that takes no more parts makes them even.
    fewest = len(packed(room))
    return packed(bisect_left(range(room), True, key=lambda limit: len(packed(limit)) <= fewest))


def widened(widths: Sequence[int], over: Sequence[str], width: Callable[[str], int]) -> list[int]:
    """The columns' widths, with room for the headings that span them."""
    wider = list(widths)
    for heading, places in spans(over):
        room = sum(widths[place] + GAP for place in places) - GAP
        for extra in range(width(heading) - room):
            wider[places[extra % len(places)]] += 1
    return wider


def spans(over: Sequence[str]) -> list[tuple[str, range]]:
    """Each heading of the upper line, and the columns that it spans."""
    found = []
    for heading, members in groupby(range(len(over)), over.__getitem__):
        places = list(members)
        found.append((heading, range(places[0], places[-1] + 1)))
    return found
