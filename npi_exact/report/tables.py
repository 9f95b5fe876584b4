"""A table of typed columns, and its layouts. A column's role, not its heading, says what it is."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, takewhile
from typing import Literal, NamedTuple, TypeAlias

GAP = 2  # Spaces between columns.

# A row is named by its test or its pair of tests, and its m. The required counts follow from m, and
# correct counts show n. Held-out values are simulated.
Role: TypeAlias = Literal["", "test", "pair", "m", "required", "counts", "held out"]
# The parts of a wide table, and what each adds to the caption.
_FIGURES, _HELD_OUT, _REST = "", "These bounds are held out.", "Details: {}."


class NumericCell(str):
    """A cell that lines up on the right."""


class ProbabilityCell(NumericCell):
    """A probability as printed, such as `1 - 2.1e-40` or `2/3`. LaTeX sets it as mathematics."""


class PerGroupCell(str):
    """A cell with a value for each group. A manuscript gives each its own column."""

    @property
    def parts(self) -> list[str]:
        return self.split(", ")


class Column(NamedTuple):
    """Neighbours share a second heading `over` them, if it is the same."""

    heading: str
    cells: Sequence[str]
    role: Role = ""
    side: str = "l"
    over: str = ""


def column(heading: str, cells: Iterable[str], role: Role = "") -> Column:
    """Numbers line up on the right."""
    cells = tuple(cells)
    is_numeric = any(isinstance(cell, NumericCell) for cell in cells)
    return Column(heading, cells, role, "r" if is_numeric else "l")


def starred(heading: str, cells: Iterable[str]) -> Column:
    return column(f"{heading}*", cells, "held out")


class Table(NamedTuple):
    """`align` has an `l` or an `r` for each column. `over` and `roles` may have one for each."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    caption: str = ""
    label: str = ""
    over: Sequence[str] = ()
    roles: Sequence[Role] = ()

    @classmethod
    def of(cls, columns: Sequence[Column], caption: str = "") -> "Table":
        return cls((), (), "", caption).with_columns(columns)

    @property
    def columns(self) -> list[Column]:
        blank: list[Role] = [""] * len(self.header)
        cells, over = zip(*self.rows, strict=True), self.over or blank
        return list(map(Column, self.header, cells, self.roles or blank, self.align, over))

    def with_columns(self, columns: Sequence[Column]) -> "Table":
        header, cells, roles, sides, over = zip(*columns, strict=True)
        rows, over = list(zip(*cells, strict=True)), over if any(over) else ()
        return Table(header, rows, "".join(sides), self.caption, self.label, over, roles)

    def places(self, *roles: Role) -> list[int]:
        return [place for place, role in enumerate(self.roles) if role in roles]


def by_group(table: Table, groups: Sequence[str]) -> Table:
    """Give each group its own column, wherever a cell has a value for each."""
    columns = []
    sets = Counter(c.over for c in table.columns if isinstance(c.cells[0], PerGroupCell))
    for column in table.columns:
        parts = [cell.parts for cell in column.cells if isinstance(cell, PerGroupCell)]
        if len(parts) < len(column.cells) or {len(own) for own in parts} != {len(groups)}:
            columns.append(column)
            continue
        for group, cells in zip(groups, zip(*parts, strict=True), strict=True):
            is_clear = not column.over or sets[column.over] == 1
            heading = group if is_clear else f"{column.heading}, {group}"
            columns.append(Column(heading, cells, "", "r", column.over or column.heading))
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
    m = [column.role for column in first].index("m")
    if first[m] not in shared:
        return [table]
    keys = [column for column in first[: m + 1] if column in shared]
    for column in takewhile(shared.__contains__, first[m + 1 :]):
        rows = list(zip(*(key.cells for key in keys), strict=True))
        # The required counts follow from m, and so go with it.
        if len(set(rows)) == len(rows) and column.role != "required":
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
            keys = [key for key in keys if not isinstance(key.cells[0], PerGroupCell)]
    return tables


def _columns_by_test(table: Table) -> dict[str, list[Column]]:
    if not (table.places("test", "pair") and table.places("m")):
        return {}
    (place,) = table.places("test", "pair")
    rows = defaultdict(list)
    for row in table.rows:
        rows[row[place]].append(row)
    return {
        test: [c for i, c in enumerate(table._replace(rows=own).columns) if i != place]
        for test, own in rows.items()
    }


def _kind(column: Column) -> str:
    if column.role == "held out":
        return _HELD_OUT
    return _FIGURES if column.side == "r" else _REST


def _key_count(table: Table) -> int:
    """How many leading columns name a row: all up to the test and m, and enough to tell it."""
    least = max(table.places("test", "pair", "m"), default=0) + 1
    for width in range(least, min(least + 3, len(table.header))):
        if len({tuple(row[:width]) for row in table.rows}) == len(table.rows):
            return width
    return least


def split_columns(table: Table, widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns of each part of a table that is wider than `room`. Each part repeats the keys.

    Columns under one heading stay together if they can, and so do probabilities.
    """

    def width(places: Sequence[int]) -> int:
        return sum(widths[place] + GAP for place in places) - GAP

    def family(place: int) -> object:
        if table.over and table.over[place]:
            return table.over[place]
        return "probabilities" if isinstance(table.rows[0][place], ProbabilityCell) else place

    everything = list(range(len(widths)))
    if width(everything) <= room or not table.rows:
        return [everything]
    keys = everything[: _key_count(table)]
    units = []
    for _, members in groupby(everything[len(keys) :], family):
        together = list(members)
        units += [together] if width(keys + together) <= room else [[i] for i in together]

    def packed(limit: int) -> list[list[int]]:
        parts = [keys]
        for unit in units:
            if width(parts[-1] + unit) > limit and parts[-1] != keys:
                parts.append(keys)
            parts[-1] = parts[-1] + unit
        return parts

    # Bisect for the narrowest limit that takes no more parts, which makes them even.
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


def spans(over: Sequence[str]) -> list[tuple[str, list[int]]]:
    """Each heading of the upper line, and the columns that it spans."""
    return [(text, list(places)) for text, places in groupby(range(len(over)), over.__getitem__)]
