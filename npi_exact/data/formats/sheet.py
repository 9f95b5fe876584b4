"""A table, whatever it was read from, and how its header is found."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.data.cells import Cells, Column, Indices, Labelled, text_of
from npi_exact.data.names import Index, fold, split_all, tidy
from npi_exact.data.readings import MISSING
from npi_exact.errors import InputError, listed, option, short_repr, unknown

Row: TypeAlias = tuple[int, list[str]]
# The rows' numbers, and the cells of some columns.
Body: TypeAlias = tuple[Indices, list[Cells]]

TITLE_ROWS = 200
FITS = 2


class Wanted(NamedTuple):
    """What a table is known by.

    `fit` says how well a row would do as the header: 0 if not at all, and `FITS` if it has all the
    named columns. `labelled` says whether, under a header, a row has one of the named groups.
    """

    fit: Callable[[list[str]], int]
    labelled: Callable[[list[str], list[str]], bool] = lambda header, cells: False
    no_header: bool = False


class Uncalculated(str):
    """A formula that has no stored value."""

    PROBLEM = "is a formula that was never calculated: recalculate the file in a spreadsheet"


class Merge(NamedTuple):
    """A merged cell. Rows are as numbered on the sheet, and columns from 0."""

    rows: range
    columns: range
    cell: object = None


@dataclass(frozen=True)
class Sheet:
    """A header, and a function that reads some of its columns.

    `titles` are the rows above the header. Reading may add to `notes`. `has_text` rules out the
    columns that are known, unread, to hold none.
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

    @property
    def names(self) -> list[str]:
        return list(filter(None, map(tidy, self.header)))

    @cached_property
    def index(self) -> Index:
        return Index(self.header)

    def find(self, name: str) -> int:
        first, *more = self.index.find(name)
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

    def columns(self, indices: list[int]) -> list[Column]:
        rows, cells = self.read(indices)
        if not len(rows):
            raise InputError("the table has no rows under its header")
        return [Column(tidy(self.header[i]), rows, c) for i, c in zip(indices, cells, strict=True)]


def numbered(width: int) -> list[str]:
    """The names of the columns of a table that has no header."""
    return [str(i + 1) for i in range(width)]


def best_header(rows: Sequence[Row], wanted: Wanted) -> tuple[tuple[int, ...], int]:
    """The rank and the index of the first row that has the named columns.

    Failing that, the best row is the one whose names an error message should list.
    """
    ranks = []
    for index, (number, cells) in enumerate(rows):
        names = list(filter(None, cells))
        if (score := wanted.fit(names)) == FITS:
            return (score, -number), index
        like_the_last = len(cells) == len(rows[-1][1]) > 1
        words = sum(any(map(str.isalpha, name)) for name in names)
        ranks.append(((score, like_the_last, words, -number), index))
    return max(ranks)


def named_sheet(sheet: str | int, names: list[str], counted: list[str]) -> str:
    """The sheet that a user means by one of `names`, or by a number among the `counted`."""
    if found := Index(names).find(str(sheet)):
        return names[found[0]]
    if found := Index(numbered(len(counted))).find(str(sheet)):
        return counted[found[0]]
    raise unknown("sheet", str(sheet), names)


def only_fitting(fits: dict[str, int]) -> str:
    """The one sheet whose header fits best."""
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise InputError(f"choose a sheet with {option('sheet')} from {listed(best)}")
    return best[0]


_NUMERIC = "numeric"
ID_NAME = re.compile(
    r"(.*[\W_])?id|id[\W_].*|(patient|person|subject|case|sample|record|row|obs)\W?(id|no|nr|number)?"
    r"|n[or]\.?|number|index|#|unnamed: \d+"
)
# In any spelling, but not a date such as 1.2.2020.
_NUMERAL = re.compile(
    r"(?!\d\d?\.\d\d?\.)[<>]?\s*[-+\N{MINUS SIGN}]?[.,]?\d[\d\s.,]*([eE][-+]?\d+)?"
)


def _is_pattern(typed: str) -> bool:
    return "*" in typed or "?" in typed or fold(typed) == _NUMERIC


def choose(
    typed: Iterable[object],
    known: Index,
    kind: str,
    taken: Collection[str] = (),
    numeric: Callable[[list[str]], list[str]] = list,
) -> list[str]:
    """The names typed, with each pattern replaced by the others that it fits.

    No pattern fits a name that is `taken`. `numeric` picks the names whose results are numbers.

    >>> choose(["IL-8,il*"], Index(["CK", "IL-6", "IL-8", "IL-10"]), "test")
    ['IL-8', 'IL-6', 'IL-10']
    """
    items = split_all(typed, known, kind, also=_is_pattern)
    used = {i for name in (*taken, *items) for i in known.find(name)}
    if not items:
        offer = listed(tidy(n) for i, n in enumerate(known.names) if i not in used and tidy(n))
        raise InputError(f"name the tests with {option('tests')}; the file offers {offer}")
    names = []
    for item in items:
        if known.find(item):
            names.append(item)
            continue
        free = {i: tidy(name) for i, name in enumerate(known.names) if i not in used and tidy(name)}
        if fold(item) == _NUMERIC:
            fitting = set(numeric([n for n in free.values() if not ID_NAME.fullmatch(fold(n))]))
        else:
            pattern = re.escape(fold(item)).replace(r"\*", ".*").replace(r"\?", ".")
            fitting = {tidy(name) for name in known.names if re.fullmatch(pattern, fold(name))}
        if not fitting:
            raise InputError(
                f"no {kind} fits {short_repr(item)}; choose from {listed(free.values())}"
            )
        names += [name for name in free.values() if name in fitting]
        used.update(i for i, name in free.items() if name in fitting)
    if not names:
        raise InputError(f"only {listed(taken)} would fit {option('tests')} {listed(items)}")
    return names


def holds_numbers(column: Column) -> bool:
    """Whether half the results are numbers. A stray word is then an error, and drops no test."""
    cells = column.take(np.arange(len(column.rows))[:: len(column.rows) // 2000 + 1]).labels
    texts = [text_of(cell).strip() for cell in cells.distinct]
    present = cells.spread((text.casefold() not in MISSING for text in texts), bool)
    is_number = (
        isinstance(cell, Uncalculated)
        or (not isinstance(cell, Labelled) and _NUMERAL.fullmatch(text) is not None)
        for cell, text in zip(cells.distinct, texts, strict=True)
    )
    return bool(2 * cells.spread(is_number, bool).sum() >= max(present.sum(), 1))
