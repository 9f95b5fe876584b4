"""A report before it has a format, and the layout of its tables.

All its strings are plain text, which each format escapes.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count, groupby, takewhile
from typing import NamedTuple, TypeAlias

LAYOUTS = ("short", "long", "wide")
GAP = 2  # Spaces between columns.
# The kinds of column, and what each adds to the caption of its table.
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


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Aside(Paragraph):
    """For whoever runs the program, and not for their readers. LaTeX makes it a comment."""


class TableColumn(NamedTuple):
    over: str
    heading: str
    cells: Sequence[str]
    side: str


class Table(NamedTuple):
    """`align` has an `l` or an `r` for each column.

    `over` may have a second heading for each, and neighbours share theirs if it is the same.
    The wide layout sets the values of the column `across` side by side.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    caption: str = ""
    label: str = ""
    over: Sequence[str] = ()
    across: str = "Test"

    @classmethod
    def of(
        cls, rows: Sequence[Mapping[str, str]], caption: str = "", across: str = "Test"
    ) -> "Table":
        """From each row's cells by heading."""
        align = "".join("r" if isinstance(cell, NumericCell) else "l" for cell in rows[0].values())
        cells = [list(row.values()) for row in rows]
        return cls(list(rows[0]), cells, align, caption, across=across)

    @property
    def columns(self) -> list[TableColumn]:
        over = self.over or [""] * len(self.header)
        return list(map(TableColumn, over, self.header, zip(*self.rows, strict=True), self.align))

    def with_columns(self, columns: Sequence[TableColumn]) -> "Table":
        over, header, cells, sides = zip(*columns, strict=True)
        rows = list(zip(*cells, strict=True))
        return self._replace(
            header=header, rows=rows, align="".join(sides), over=over if any(over) else ()
        )


Block: TypeAlias = Heading | Paragraph | Table
Document: TypeAlias = list[Block]


def _by_group(table: Table, groups: Sequence[str]) -> Table:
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
            columns.append(TableColumn(column.over or column.heading, heading, cells, "r"))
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
    kinds: dict[str, list[TableColumn]] = {_FIGURES: [], _HELD_OUT: [], _REST: []}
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


def _columns_by_test(table: Table) -> dict[str, list[TableColumn]]:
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


def _kind(column: TableColumn) -> str:
    if column.heading.endswith("*"):
        return _HELD_OUT
    return _FIGURES if isinstance(column.cells[0], NumericCell) else _REST


def _key_count(table: Table) -> int:
    """How many leading columns name a row: all up to the test and m, and enough to tell it."""
    named = [i + 1 for i, name in enumerate(table.header) if name in (table.across, "m")]
    least = max(named, default=1)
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


def laid_out(document: Document, layout: str) -> Document:
    if layout != "wide":
        return document
    return [new for old in document for new in (wide(old) if type(old) is Table else [old])]


def captioned(document: Document, title: str) -> Document:
    """A table without a caption takes its section's heading, or else the `title`.

    A paragraph that a caption repeats is left out.
    """
    blocks: Document = []
    for block in document:
        if isinstance(block, Heading):
            title = block.text
        elif isinstance(block, Table):
            block = block._replace(caption=block.caption or f"{title}.")
        blocks.append(block)
    captions = " ".join({block.caption for block in blocks if isinstance(block, Table)})
    return [b for b in blocks if not (isinstance(b, Paragraph) and b.text.rstrip(":") in captions)]


def labelled(document: Document, groups: Sequence[str], label: str) -> Document:
    """The first table gets the `label`, and the others `label-2` and so on."""
    labels = (label if number == 1 else f"{label}-{number}" for number in count(1))
    return [
        _by_group(block, groups)._replace(label=next(labels)) if isinstance(block, Table) else block
        for block in document
    ]
