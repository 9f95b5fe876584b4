"""A table, whatever it was read from, and how its header is found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from npi_exact.data.cells import Array, Cells, FileColumn, Indices, text_of
from npi_exact.data.names import NameIndex, tidy
from npi_exact.data.readings import MISSING
from npi_exact.errors import InputError, listed, option, short_repr, unknown

Row: TypeAlias = tuple[int, list[str]]
# The rows' numbers, and the cells of some columns.
Body: TypeAlias = tuple[Indices, list[Cells]]

TITLE_ROWS = 200
FULL_MATCH = 2


class HeaderRule(NamedTuple):
    """How to recognise the header among a file's first rows.

    `score` scores a row as the header: 0 if it cannot be, and `FULL_MATCH` if it has all the named
    columns. `has_group` says whether, under a header, a row has one of the named groups.
    """

    score: Callable[[list[str]], int]
    has_group: Callable[[list[str], list[str]], bool] = lambda header, cells: False
    no_header: bool = False


class Merge(NamedTuple):
    """A merged cell. Rows are as numbered on the sheet, and columns from 0."""

    rows: range
    columns: range
    cell: object = None


@dataclass(frozen=True)
class RawTable:
    """A header, and a function that reads some of its columns.

    `titles` are the rows above the header. Reading may add to `notes`. `has_text` rules out the
    columns that are known, unread, to hold none. `weight` names the column that the file declares
    as its rows' weights.
    """

    header: list[str]
    read: Callable[[list[int]], Body]
    header_row: int = 0
    titles: Sequence[Row] = ()
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    merges: Sequence[Merge] = ()
    may_have_formulas: bool = False
    has_text: Callable[[int], bool] = lambda index: True
    weight: str | None = None

    @property
    def names(self) -> list[str]:
        return list(filter(None, map(tidy, self.header)))

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.header)

    def find(self, name: str) -> int:
        """The index of the one column that has this name, in any spelling."""
        if not (places := self.index.find(name)):
            raise unknown("column", name, self.names)
        first, *more = places
        if more:
            raise InputError(
                f"row {self.header_row}: columns {first + 1} and {more[0] + 1} are both named"
                f" {short_repr(name)}; rename one"
            )
        return first

    def lacks_header(self) -> InputError:
        return InputError(
            f"row {self.header_row} seems to have results, not the columns' names. If so, give"
            f" {option('no_header')}, and name the columns by number from 1"
        )

    def columns(self, indices: list[int]) -> list[FileColumn]:
        rows, cells = self.read(indices)
        if not len(rows):
            raise InputError("the table has no rows under its header")
        return [
            FileColumn(tidy(self.header[i]), rows, of_column)
            for i, of_column in zip(indices, cells, strict=True)
        ]

    def fill_merged_cells(self, column: FileColumn) -> FileColumn:
        """The column with each merged cell's value in every row that it covers."""
        if not self.merges or not isinstance(column.cells, Array):
            return column
        cells = column.cells.array.copy()
        for merge, covered in self._merges_in(column):
            cells[covered] = merge.cell
        return replace(column, cells=Array(cells))

    def check_merged_results(self, column: FileColumn, persons: Indices | None) -> None:
        """Refuse a result merged over several people. Without `persons`, each row is one."""
        for merge, covered in self._merges_in(column):
            if text_of(merge.cell).strip().casefold() in MISSING:
                continue
            people = covered.stop - covered.start if persons is None else len(set(persons[covered]))
            if people > 1 or (people and len(merge.columns) > 1):
                problem = "is merged over several results: give each its own cell"
                raise self.fill_merged_cells(column).error(covered.start, problem)

    def _merges_in(self, column: FileColumn) -> Iterator[tuple[Merge, slice]]:
        """Each merged cell that touches a column, with the slice of the column that it covers."""
        place = self.find(column.name) if self.merges else None
        for merge in self.merges:
            if place in merge.columns:
                start, stop = column.rows.searchsorted([merge.rows.start, merge.rows.stop]).tolist()
                yield merge, slice(start, stop)


def numbered(width: int) -> list[str]:
    """The names of the columns of a table that has no header."""
    return [str(i + 1) for i in range(width)]


def best_header(rows: Sequence[Row], header_rule: HeaderRule) -> tuple[tuple[int, ...], int]:
    """The rank and the index of the first row that has the named columns.

    Failing that, the best row is the one whose names an error message should list.
    """
    ranks = []
    for index, (number, cells) in enumerate(rows):
        names = list(filter(None, cells))
        if (score := header_rule.score(names)) == FULL_MATCH:
            return (score, -number), index
        like_the_last = len(cells) == len(rows[-1][1]) > 1
        words = sum(any(map(str.isalpha, name)) for name in names)
        ranks.append(((score, like_the_last, words, -number), index))
    return max(ranks)


def named_sheet(sheet: str | int, names: list[str], counted: list[str]) -> str:
    """The sheet that a user means by one of `names`, or by a number among the `counted`."""
    if places := NameIndex(names).find(str(sheet)):
        return names[places[0]]
    if places := NameIndex(numbered(len(counted))).find(str(sheet)):
        return counted[places[0]]
    raise unknown("sheet", str(sheet), names)


def best_sheet(fits: dict[str, int]) -> str:
    """The one sheet whose header fits best."""
    best = [name for name, score in fits.items() if score == max(fits.values())]
    if len(best) > 1:
        raise InputError(f"choose a sheet with {option('sheet')} from {listed(best)}")
    return best[0]
