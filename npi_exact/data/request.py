"""Which columns a user has named, and for what."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from npi_exact.core.parsing import DECIMAL, several
from npi_exact.data.cells import Array, Column, text_of
from npi_exact.data.formats.sheet import (
    FITS,
    Merge,
    Sheet,
    Uncalculated,
    Wanted,
    choose,
    holds_numbers,
)
from npi_exact.data.names import Index, fold
from npi_exact.data.parsing import named
from npi_exact.data.readings import MISSING
from npi_exact.errors import InputError, listed, option, short_repr, unknown


def filled_in(table: Sheet, column: Column) -> Column:
    if not table.merges or not isinstance(column.cells, Array):
        return column
    cells = column.cells.array.copy()
    for merge, covered in _covering(table, column):
        cells[covered] = merge.cell
    return replace(column, cells=Array(cells))


def check_results(table: Sheet, column: Column, persons: np.ndarray | None) -> None:
    """Each row has one of the `persons`, or else is one."""
    for merge, covered in _covering(table, column):
        if text_of(merge.cell).strip().casefold() in MISSING:
            continue
        people = covered.stop - covered.start if persons is None else len(set(persons[covered]))
        if people > 1 or (people and len(merge.columns) > 1):
            problem = "is merged over several results: give each its own cell"
            raise filled_in(table, column).error(covered.start, problem)


def _covering(table: Sheet, column: Column) -> Iterator[tuple[Merge, slice]]:
    place = table.find(column.name) if table.merges else None
    for merge in table.merges:
        if place in merge.columns:
            yield (
                merge,
                slice(*column.rows.searchsorted([merge.rows.start, merge.rows.stop]).tolist()),
            )


# How many unused columns are searched for the label of a summary row.
_LABEL_COLUMNS = 4
_WITH_RESULTS = ("value", "count")


class Columns(NamedTuple):
    """The columns that were read. Each of `where` comes with the labels that it asks for."""

    roles: dict[str, Column]
    tests: dict[str, Column]
    where: list[tuple[Column, list[Any]]]
    spare: list[Column]


@dataclass(frozen=True)
class Request:
    """`roles` names the columns of the group, the person, the count, and in long form two more."""

    roles: Mapping[str, str]
    tests: list[Any]
    order: Any
    where: Any
    no_header: bool

    @property
    def is_long(self) -> bool:
        return "test" in self.roles

    @property
    def wanted(self) -> Wanted:
        entries = [] if self.order is None else several(self.order, "the order")
        labels = [label for entry in entries for label in several(entry, "the order")]
        order = f",{','.join(map(fold, map(str, labels)))},".replace("+", ",").replace(" ", "")

        def labelled(header: list[str], cells: list[str]) -> bool:
            places = [i for i, name in enumerate(header[: len(cells)]) if fold(name) == group]
            found = (fold(cells[i]).replace("+", ",").replace(" ", "") for i in places)
            return any(label and f",{label}," in order for label in found)

        group = fold(self.roles.get("group", ""))
        return Wanted(self._fit, labelled, self.no_header)

    def _fit(self, header: list[str]) -> int:
        if not self.roles or len(header) < len(self.roles):
            return 0
        names = Index(header)
        if not all(map(names.find, self.roles.values())):
            return 0
        with suppress(InputError):
            if self.is_long or choose(self.tests, names, "column", self.roles.values()):
                return FITS
        return 1

    def columns(self, table: Sheet) -> Columns:
        self._check_roles(table)
        conditions = self._conditions(table)
        taken = [*self.roles.values(), *(name for name, _ in conditions)]
        tests = [] if self.is_long else self._test_columns(table, taken)
        places: dict[int, str] = {}
        for name in [*self.roles.values(), *tests]:
            if (place := table.find(name)) in places:
                raise InputError(f"the column {short_repr(name)} is given twice")
            places[place] = name
        unused = [i for i in range(len(table.header)) if i not in places][:_LABEL_COLUMNS]
        spare = list(filter(table.has_text, unused))
        indices = list(dict.fromkeys([*places, *map(table.find, taken), *spare]))
        read = dict(zip(indices, table.columns(indices), strict=True))

        def labels(name: str) -> Column:
            column = filled_in(table, read[table.find(name)])
            if table.may_have_formulas:
                column.refuse(lambda cell: isinstance(cell, Uncalculated), Uncalculated.PROBLEM)
            return column

        roles = {
            role: read[table.find(name)] if role in _WITH_RESULTS else labels(name)
            for role, name in self.roles.items()
        }
        return Columns(
            roles | {"group": roles["group"].coded()},
            {name: read[table.find(name)] for name in tests},
            [(labels(name).coded(), asked) for name, asked in conditions],
            [read[i] for i in spare],
        )

    def _check_roles(self, table: Sheet) -> None:
        group = self.roles.get("group")
        has_group = group is not None and table.index.find(group) and not _is_number(group)
        may_lack_header = table.header_row and not self.no_header and not has_group
        if may_lack_header and _look_like_results(table.names) and self._fit(table.header) != FITS:
            raise table.lacks_header()
        if group is None:
            offer = f"the file offers {listed(table.names)}"
            raise InputError(f"name the column of groups with {option('group')}; {offer}")
        for name in self.roles.values():
            if not table.index.find(name):
                raise unknown("column", name, table.names)

    def _conditions(self, table: Sheet) -> list[tuple[str, list[Any]]]:
        if isinstance(self.where, Mapping):
            pairs = [(str(name), labels) for name, labels in self.where.items()]
        else:
            pairs = []
            for item in map(str, [] if self.where is None else several(self.where, "where")):
                if not (pair := named(item, table.index, "column")):
                    raise InputError(f"write {option('where')} as sex=f, not as {short_repr(item)}")
                pairs.append(pair)
        conditions: dict[int, tuple[str, list[Any]]] = {}
        for name, labels in pairs:
            if not table.index.find(name):
                raise unknown("column", name, table.names)
            _, asked = conditions.setdefault(table.find(name), (name, []))
            asked += several(labels, "labels")
        return list(conditions.values())

    def _test_columns(self, table: Sheet, taken: list[str]) -> list[str]:
        def numeric(names: list[str]) -> list[str]:
            columns = table.columns(list(map(table.find, names))) if names else []
            return [column.name for column in columns if holds_numbers(column)]

        return choose(self.tests, table.index, "column", taken, numeric)


def _look_like_results(names: list[str]) -> bool:
    """Names may be numbers too, such as years, but seldom the first or half of them."""
    numbers = list(map(_is_number, names))
    return any(numbers) and (numbers[0] or 2 * sum(numbers) >= len(names))


def _is_number(name: str) -> bool:
    return bool(DECIMAL.fullmatch(name.replace(",", ".")))
