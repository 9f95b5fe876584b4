"""A table of text, whatever it was read from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from npi_exact.errors import InputError, shown
from npi_exact.tables.names import matches, tidy

Row: TypeAlias = tuple[int, list[str]]
# How well a row would do as the header: 0 if not at all, and 2 if it has all the named columns.
Fit: TypeAlias = Callable[[list[str]], int]

TITLE_ROWS = 200


class Column(NamedTuple):
    name: str
    rows: Sequence[int]
    cells: list[str]

    def error(self, index: int, problem: str) -> InputError:
        name = shown(self.name) if self.name else "with no name"
        where = f"row {self.rows[index]}, column {name}"
        return InputError(f"{where}: {shown(self.cells[index].strip())} {problem}")

    def error_at(self, cell: str, problem: str) -> InputError:
        return self.error(self.cells.index(cell), problem)

    def take(self, indices: Sequence[int]) -> "Column":
        if len(indices) == len(self.cells):
            return self
        return Column(self.name, [self.rows[i] for i in indices], [self.cells[i] for i in indices])


@dataclass(frozen=True)
class Sheet:
    """A header, and a function that reads some of its columns as (row numbers, cells).

    `titles` are the rows above the header. Reading may add to `notes`.
    """

    header: list[str]
    read: Callable[[list[int]], tuple[Sequence[int], list[list[str]]]]
    header_row: int = 0
    titles: Sequence[Row] = ()
    separator: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(filter(None, map(tidy, self.header)))

    def find(self, name: str) -> int:
        first, *more = matches(name, self.header)
        if more:
            raise InputError(
                f"row {self.header_row}: columns {first + 1} and {more[0] + 1} are both named"
                f" {shown(name)}; rename one"
            )
        return first

    def columns(self, indices: list[int]) -> list[Column]:
        rows, cells = self.read(indices)
        if not rows:
            raise InputError("the table has no rows under its header")
        return [Column(tidy(self.header[i]), rows, c) for i, c in zip(indices, cells, strict=True)]


def header_rank(rows: Sequence[Row], index: int, fit: Fit) -> tuple[int, ...]:
    """Orders the rows that could be the header: the first with the named columns is best.

    Failing that, the best is the one whose names an error message should list.
    """
    number, cells = rows[index]
    if (score := fit(cells)) == 2:
        return score, -number
    like_the_last = len(cells) == len(rows[-1][1]) > 1
    return score, like_the_last, sum(any(map(str.isalpha, cell)) for cell in cells), -number


def spreadsheet_number(value: float) -> str:
    """To the 15 digits that a spreadsheet shows and exports. The rest is its formulas' noise."""
    return repr(value if value.is_integer() else float(f"{value:.15g}"))


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def pick(rows: Iterable[Row], indices: list[int]) -> tuple[list[int], list[list[str]]]:
    """The row numbers, and the chosen columns. Cells that a short row lacks are empty."""
    numbers: list[int] = []
    flat: list[str] = []
    width, chosen = max(indices) + 1, itemgetter(*indices)
    for number, cells in rows:
        numbers.append(number)
        flat += chosen(cells if len(cells) >= width else cells + [""] * width)
    return numbers, [flat[i :: len(indices)] for i in range(len(indices))]
