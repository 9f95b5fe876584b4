"""A table of typed columns, and its layouts. A column's role, not its heading, says what it is."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, takewhile
from typing import Literal, NamedTuple, TypeAlias

GAP = 2  # Spaces between columns.

# A row is named by its test or its pair of tests, and its m. The required counts follow from m, and
# correct counts show n. Values that are corrected for optimism are simulated.
Role: TypeAlias = Literal["", "test", "pair", "m", "required", "counts", "corrected"]
# The parts of a wide table, and what each adds to the caption.
_FIGURES, _CORRECTED, _REST = "", "These figures are corrected for optimism.", "Details: {}."


class NumberText(str):
    """A number as text in CSV. Any other text is a name, even if it starts with a minus sign."""


class NumericCell(str):
    """A cell that lines up on the right."""


class ProbabilityCell(NumericCell):
    """A probability as printed, such as `1 - 2.1e-40` or `2/3`. LaTeX sets it as mathematics."""


class PerGroupCell(str):
    """A cell with a value for each group. A manuscript gives each its own column."""

    @property
    def parts(self) -> list[str]:
        return self.split(", ")


class Definition(NamedTuple):
    """What a `term` means, for the reader of a table."""

    term: str
    text: str


class Column(NamedTuple):
    """One column of a table. Neighbours with the same heading `over` them share it.

    The `definition` goes wherever the column does, whatever heading a layout gives it.
    """

    heading: str
    cells: Sequence[str]
    role: Role = ""
    side: str = "l"
    over: str = ""
    definition: Definition | None = None


def column(heading: str, cells: Iterable[str], role: Role = "", *, means: str = "") -> Column:
    """A column, and what it `means`. Numbers line up on the right."""
    cells = tuple(cells)
    side = "r" if any(isinstance(cell, NumericCell) for cell in cells) else "l"
    return Column(heading, cells, role, side, "", Definition(heading, means) if means else None)


def under(heading: str, columns: Iterable[Column]) -> list[Column]:
    """The columns under one more heading."""
    return [column._replace(over=heading) for column in columns]


class Table(NamedTuple):
    """A table, with its caption, label and notes.

    `align` has an `l` or an `r` for each column. `over`, `roles` and `definitions` have an entry
    for each too, or are empty.

    The definitions stand under the table, and then its `notes`.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    caption: str = ""
    label: str = ""
    over: Sequence[str] = ()
    roles: Sequence[Role] = ()
    definitions: Sequence[Definition | None] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, columns: Sequence[Column], caption: str = "", notes: Sequence[str] = ()) -> "Table":
        return cls((), (), "", caption, notes=notes).with_columns(columns)

    @property
    def columns(self) -> list[Column]:
        blank: list[Role] = [""] * len(self.header)
        cells, over, roles = zip(*self.rows, strict=True), self.over or blank, self.roles or blank
        definitions = self.definitions or [None] * len(self.header)
        return list(map(Column, self.header, cells, roles, self.align, over, definitions))

    def with_columns(self, columns: Sequence[Column]) -> "Table":
        header, cells, roles, sides, over, definitions = zip(*columns, strict=True)
        return self._replace(
            header=header,
            rows=list(zip(*cells, strict=True)),
            align="".join(sides),
            over=over if any(over) else (),
            roles=roles,
            definitions=definitions,
        )

    def places(self, *roles: Role) -> list[int]:
        """The indices of the columns that have any of these roles."""
        return [place for place, role in enumerate(self.roles) if role in roles]

    @property
    def glossary(self) -> list[Definition]:
        """Each definition once. Columns that are defined together share an entry."""
        terms: dict[str, dict[str, None]] = defaultdict(dict)
        for term, text in filter(None, self.definitions):
            terms[text][term] = None
        return [Definition(", ".join(shared), text) for text, shared in terms.items()]


def by_group(table: Table, groups: Sequence[str]) -> Table:
    """Give each group its own column, wherever a cell has a value for each."""
    columns = []
    split_under = Counter(c.over for c in table.columns if isinstance(c.cells[0], PerGroupCell))
    for column in table.columns:
        parts = [cell.parts for cell in column.cells if isinstance(cell, PerGroupCell)]
        lengths = set(map(len, parts))
        if len(parts) < len(column.cells) or lengths != {len(groups)}:
            columns.append(column)
            continue
        for group, cells in zip(groups, zip(*parts, strict=True), strict=True):
            # Two such columns under one heading need their own names beside the group's.
            is_clear = not column.over or split_under[column.over] == 1
            heading = group if is_clear else f"{column.heading}, {group}"
            over = column.over or column.heading
            columns.append(Column(heading, cells, "", "r", over, column.definition))
    return table.with_columns(columns)


def wide(table: Table) -> list[Table]:
    """The tests side by side, with a row for each m, if the table has both.

    To stay narrow, the figures, the corrected figures and the rest each get a table.
    """
    blocks = _columns_by_test(table)
    if len(blocks) < 2:
        return [table]
    first, *others = blocks.values()
    shared = [
        column for i, column in enumerate(first) if all(other[i] == column for other in others)
    ]
    m = [column.role for column in first].index("m")
    if first[m] not in shared:
        return [table]
    # The columns that name a row are those that all tests share, up to m and as far beyond it as it
    # takes to tell the rows apart.
    keys = [column for column in first[: m + 1] if column in shared]
    for column in takewhile(shared.__contains__, first[m + 1 :]):
        rows = list(zip(*(key.cells for key in keys), strict=True))
        # The required counts follow from m, and so go with it.
        if len(set(rows)) == len(rows) and column.role != "required":
            break
        keys.append(column)
    headings = {key.heading for key in keys}
    kinds: dict[str, list[Column]] = {_FIGURES: [], _CORRECTED: [], _REST: []}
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
    """Each test's rows, as columns without its name. A table without tests and m has none."""
    if not (table.places("test", "pair") and table.places("m")):
        return {}
    (place,) = table.places("test", "pair")
    rows = defaultdict(list)
    for row in table.rows:
        rows[row[place]].append(row)
    return {
        test: [c for i, c in enumerate(table._replace(rows=test_rows).columns) if i != place]
        for test, test_rows in rows.items()
    }


def _kind(column: Column) -> str:
    """Which of a wide table's three parts a column belongs to."""
    if column.role == "corrected":
        return _CORRECTED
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
        """The units, filled in order into parts that are at most `limit` wide."""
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
