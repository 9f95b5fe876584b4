"""The options of `read`, and the columns of a table that they select."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from npi_exact.core.parsing import DECIMAL, as_list
from npi_exact.data import names
from npi_exact.data.cells import Factorized, FileColumn, Uncalculated, holds_numbers
from npi_exact.data.formats.tables import FULL_MATCH, HeaderRule, RawTable
from npi_exact.data.names import NameIndex, expand_names, match_key, split_all, tidy
from npi_exact.data.parsing import PerTest, split_assignment
from npi_exact.data.row_checks import check_summary_rows
from npi_exact.data.rows import NO_GROUP, parse_order, stack
from npi_exact.errors import InputError, listed, option, short_repr

# How many unused columns are searched for the label of a summary row.
_LABEL_COLUMNS = 4
ONE_GROUP = "all"
_OPTIONS = {"person": "person", "status": "censored"}
_WITH_RESULTS = ("value", "count")


class SelectedColumns(NamedTuple):
    """The columns that were read. Each of `where` comes with the labels that it asks for.

    The `spare` ones have no role, and are only searched for a label such as Total. `ids` have
    none either, but may identify people, by their names or by standing among the first.
    """

    roles: dict[str, FileColumn]
    tests: dict[str, FileColumn]
    where: list[tuple[FileColumn, list[Any]]]
    spare: list[FileColumn]
    ids: list[FileColumn]


@dataclass(frozen=True)
class ReadOptions:
    """What `read` was asked for.

    `roles` maps group, person, count, status, and in long form test and value, to their columns.

    `codes` has the options `missing`, `below` and `above`. `censored` has the labels of the status
    that mean a censoring.
    """

    roles: Mapping[str, str]
    tests: list[Any]
    order: list[Any] | None
    where: Any
    no_header: bool
    decreasing: list[str]
    leave_out: list[str]
    levels: PerTest
    codes: Mapping[str, PerTest]
    decimal: str | None
    average: bool
    unpaired: bool
    rows_are_people: bool
    censored: list[Any]

    @property
    def is_one_group(self) -> bool:
        return "group" not in self.roles and self.order is None and bool(self.tests)

    @property
    def is_long(self) -> bool:
        return "test" in self.roles

    @property
    def header_rule(self) -> HeaderRule:
        """How to tell the header of the table that this request is about."""

        def pieces(label: object) -> str:
            return match_key(str(label)).replace("+", ",").replace(" ", "")

        def has_group(header: list[str], cells: list[str]) -> bool:
            """Whether a row's cell in the group's column is among the labels of the order."""
            group_cells = (
                cell for name, cell in zip(header, cells, strict=False) if match_key(name) == group
            )
            return any(label and f",{label}," in order for label in map(pieces, group_cells))

        labels = [label for entry in self.order or () for label in as_list(entry, "the order")]
        order = f",{','.join(map(pieces, labels))},"
        group = match_key(self.roles.get("group", ""))
        return HeaderRule(self._header_score, has_group, self.no_header)

    def _header_score(self, header: list[str]) -> int:
        """How well a row does as the header: 0, 1 if it lacks only tests, or `FULL_MATCH`."""
        if not self.roles and not self.is_one_group:
            # A row of results may well have the numbers that are in the order.
            return FULL_MATCH if not all(map(_is_number, self._named_in_order(header))) else 0
        if len(header) < len(self.roles):
            return 0
        known = NameIndex(header)
        if not all(map(known.find, self.roles.values())):
            return 0
        with suppress(InputError):
            if self.is_long or expand_names(self.tests, known, "column", self.roles.values()):
                return FULL_MATCH
        return 1

    def _named_in_order(self, header: list[str]) -> list[str]:
        """The columns that the order names, if it names those of two or more groups."""
        with suppress(InputError):
            if self.order and len(groups := parse_order(self.order, NameIndex(header))) > 1:
                return [name for group in groups for name in group]
        return []

    def groups_as_columns(self, table: RawTable) -> SelectedColumns | None:
        """A column for each group, stacked into one of results and one of labels.

        The result is None for any other layout, as when `group` was just forgotten.
        """
        named = [] if "group" in self.roles else self._named_in_order(table.header)
        is_header = self._header_score(table.header) or len(named) == len(table.names)
        if not named or not (is_header or self.roles) or _earlier_header(table):
            return None
        with suppress(InputError):
            split_all(self.tests or [""], table.index, "column", also=names.is_pattern)
            return None  # The tests are columns, so the groups are not.
        given = [_OPTIONS.get(role, f"{role}_column") for role in self.roles]
        for name in given + [name for name in ("where", "leave_out") if getattr(self, name)]:
            raise InputError(f"{option(name)} does not apply where each group is a column")
        if re.search(r",\S", test := ",".join(map(str, self.tests)) or "result"):
            raise InputError(f"a column for each group is one test: name one in {option('tests')}")
        places = list(dict.fromkeys(map(table.find, named)))
        read = table.columns([*places, *_spare_columns(table, places)])
        for column in read[len(places) :]:
            check_summary_rows(column, read[0], np.full(len(column.rows), NO_GROUP), False)
        for column in read[: len(places)]:
            table.check_merged_results(column, None)
        labels, results = stack(read[: len(places)], test)
        return SelectedColumns({"group": labels}, {test: results}, [], [], [])

    def columns(self, table: RawTable) -> SelectedColumns:
        """Read the columns that the request names, and those that the checks of rows need."""
        self._check_roles(table)
        conditions = self._conditions(table)
        taken = [*self.roles.values(), *(name for name, _ in conditions)]
        tests = [] if self.is_long else self._test_columns(table, taken)
        places: dict[int, str] = {}
        for name in [*self.roles.values(), *tests]:
            if (place := table.find(name)) in places:
                raise InputError(f"the column {short_repr(name)} is given twice")
            places[place] = name
        spare = _spare_columns(table, places)
        is_settled = self.rows_are_people or self.roles.keys() & {"person", "count"}
        ids = [] if is_settled else _possible_ids(table, places)
        indices = list(dict.fromkeys([*places, *map(table.find, taken), *spare, *ids]))
        read = dict(zip(indices, table.columns(indices), strict=True))

        def labels(name: str) -> FileColumn:
            column = table.fill_merged_cells(read[table.find(name)])
            if table.may_have_formulas:
                column.refuse(lambda cell: isinstance(cell, Uncalculated), Uncalculated.PROBLEM)
            return column

        roles = {
            role: read[table.find(name)] if role in _WITH_RESULTS else labels(name)
            for role, name in self.roles.items()
        }
        if self.is_one_group:
            numbers = next(iter(read.values())).rows
            roles["group"] = FileColumn(
                "", numbers, Factorized(np.zeros(len(numbers), np.intp), [ONE_GROUP])
            )
            for i in spare:  # With no group to lack, any row may be a summary.
                check_summary_rows(read[i], roles["group"], np.full(len(numbers), NO_GROUP), False)
        return SelectedColumns(
            roles | {"group": roles["group"].factorized()},
            {name: read[table.find(name)] for name in tests},
            [(labels(name).factorized(), asked) for name, asked in conditions],
            [read[i] for i in spare],
            [table.fill_merged_cells(read[i]) for i in ids],
        )

    def _check_roles(self, table: RawTable) -> None:
        """Refuse a table that lacks a named column, and say if it seems to lack its header."""
        group = self.roles.get("group")
        has_group = group is not None and table.index.find(group) and not _is_number(group)
        may_lack_header = table.header_row and not self.no_header and not has_group
        is_full_match = self._header_score(table.header) == FULL_MATCH
        if may_lack_header and not is_full_match and _look_like_results(table.names):
            raise table.lacks_header()
        if group is None and not self.is_one_group:
            offer = f"the file offers {listed(_earlier_header(table) or table.names)}"
            raise InputError(
                f"name the column of groups with {option('group')}; {offer}. If each group has its"
                f" own column, name those columns in {option('order')} alone"
            )
        for name in self.roles.values():
            table.find(name)  # It refuses a name that is no column's.

    def _conditions(self, table: RawTable) -> list[tuple[str, list[Any]]]:
        """Each column of `where`, with all the labels that were asked for in it."""
        if isinstance(self.where, Mapping):
            pairs = [(str(name), labels) for name, labels in self.where.items()]
        else:
            pairs = []
            for item in map(str, [] if self.where is None else as_list(self.where, "where")):
                if not (pair := split_assignment(item, table.index, "column")):
                    raise InputError(f"write {option('where')} as sex=f, not as {short_repr(item)}")
                pairs.append(pair)
        conditions: dict[int, tuple[str, list[Any]]] = {}
        for name, labels in pairs:
            _, asked = conditions.setdefault(table.find(name), (name, []))
            asked += as_list(labels, "labels")
        return list(conditions.values())

    def _test_columns(self, table: RawTable, taken: list[str]) -> list[str]:
        def numeric(names: list[str]) -> list[str]:
            columns = table.columns(list(map(table.find, names))) if names else []
            return [column.name for column in columns if holds_numbers(column)]

        return expand_names(self.tests, table.index, "column", taken, numeric)


def _spare_columns(table: RawTable, used: Collection[int]) -> list[int]:
    """The columns, among the first few unused ones, that may hold text such as Total."""
    unused = [i for i in range(len(table.header)) if i not in used][:_LABEL_COLUMNS]
    return list(filter(table.has_text, unused))


def _possible_ids(table: RawTable, used: Collection[int]) -> list[int]:
    """The unused columns that may identify people: by their names, or by coming first."""
    unused = [(i, name) for i, name in enumerate(table.header) if i not in used]
    first = [i for i, name in unused[:_LABEL_COLUMNS] if tidy(name) and not names.is_shared(name)]
    first = [i for i in first if len(table.index.find(table.header[i])) == 1]
    return [i for i, name in unused if i in first or names.suggests_ids(name)]


def _earlier_header(table: RawTable) -> list[str]:
    """A row above the header that is as full, and so may be the real one."""
    filled = (list(filter(None, cells)) for _, cells in table.titles)
    return next((names for names in filled if len(names) >= len(table.names)), [])


def _look_like_results(names: list[str]) -> bool:
    """Names may be numbers too, such as years, but seldom the first or half of them."""
    numbers = list(map(_is_number, names))
    return any(numbers) and (numbers[0] or 2 * sum(numbers) >= len(names))


def _is_number(name: str) -> bool:
    return bool(DECIMAL.fullmatch(name.replace(",", ".")))
