"""Reading a study from a file or a data frame."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from npi_exact.core.parsing import several
from npi_exact.data import request as merged
from npi_exact.data import row_checks, rows
from npi_exact.data import rows as groups
from npi_exact.data import rows as people
from npi_exact.data.assembling import Results, assemble
from npi_exact.data.building import Names, group_names, name_list
from npi_exact.data.cells import Column, Indices, Values, text_of
from npi_exact.data.formats.sheet import Sheet, choose
from npi_exact.data.formats.sources import open_table
from npi_exact.data.names import Index, tidy
from npi_exact.data.parsing import PerTest, parse_columns, scales, shared_codes, sift
from npi_exact.data.request import Columns, Request
from npi_exact.data.study import Counts, Study
from npi_exact.errors import InputError, listed, one_of, option


class StudyRows:
    """The rows of a table that a study uses: each one's group and, in a frequency table, count."""

    def __init__(
        self,
        table: Sheet,
        request: Request,
        leave_out: list[str],
        missing: PerTest,
        decimal: str | None,
    ) -> None:
        self._table, self._request, self._missing, self._decimal = table, request, missing, decimal
        self._notes: list[str] = []
        self._record: dict[str, Any] = {}
        columns = request.columns(table)
        self._groups, of_row = self._grouping(columns, leave_out)
        self._roles, self._tests, self._of_row = columns.roles, columns.tests, of_row
        self._counts: Counts | None = None
        if of_row.min() < groups.NO_GROUP:
            self._keep(np.flatnonzero(of_row >= groups.NO_GROUP))
        if "person" not in self._roles:
            row_checks.check_block_labels(self._roles["group"], self._of_row)
        if "count" in self._roles:
            merged.check_results(table, self._roles["count"], None)
            self._refuse_codes(self._roles["count"])
            self._counts = rows.counts_in(self._roles["count"], table.separator, decimal)

    def study(self, decreasing: list[str], levels: PerTest, average: bool, unpaired: bool) -> Study:
        rows_of: dict[str, Indices] = {}
        if self._request.is_long:
            value = self._roles["value"]
            rows_of = rows.by_test(self._roles["test"], value, self._request.tests)
            self._tests = {test: value.take(own) for test, own in rows_of.items()}
        everyone = None
        if "person" in self._roles:
            if average:
                self._refuse_codes(self._roles["person"])
            everyone = people.identify(self._roles["person"], self._of_row)
        values = self._values(levels, everyone, rows_of, average)

        of_row = self._of_row if everyone is None else everyone.groups
        if self._counts is not None:
            of_row = np.where(self._counts > 0, of_row, groups.LEFT_OUT)
        same_rows = everyone is not None or not rows_of
        shared = groups.members(of_row, len(self._groups))
        tests = {}
        for test, own in values.items():
            if same_rows:
                tests[test] = _by_group(own, shared, self._counts)
            else:
                members = groups.members(of_row[rows_of[test]], len(self._groups))
                counts = None if self._counts is None else self._counts[rows_of[test]]
                tests[test] = _by_group(own, members, counts)

        names, known = group_names(self._groups, tests), Index(tests)
        typed = choose(decreasing, known, "test") if decreasing else []
        falling = {known.names[i] for name in typed for i in known.find(name)}
        paired = same_rows and not unpaired
        study = assemble(names, tests, falling, paired=paired, same_rows=same_rows)
        if unpaired:
            self._record["unpaired"] = True
        return self._with_account(study, of_row, everyone)

    def _grouping(self, columns: Columns, leave_out: list[str]) -> groups.Grouping:
        chosen = None
        for column, asked in columns.where:
            labels, has_one = rows.having(column, asked)
            self._record.setdefault("where", {})[column.name] = labels
            if blank := np.count_nonzero(column.labels.where(lambda c: not tidy(text_of(c)))):
                self._notes.append(f"{blank:,} row(s) were left out, as {column.name} is blank.")
            chosen = has_one if chosen is None else chosen & has_one
        if chosen is not None and not chosen.any():
            raise InputError(f"no row meets every condition of {option('where')}")
        group, person = columns.roles["group"], columns.roles.get("person")
        results = list(columns.tests.values()) or [columns.roles["value"]]
        row_checks.check_header(self._table, group, results)
        codes = shared_codes(self._missing)
        grouping = groups.assign_groups(group, self._request.order, leave_out, codes, chosen)
        for column in filter(None, [*columns.spare, person]):
            row_checks.check_summary_rows(column, group, grouping.of_row, column is person)
        if leave_out and (dropped := np.count_nonzero(grouping.of_row == groups.LEFT_OUT)):
            self._notes.append(f"{dropped:,} row(s) were left out by label.")
        empty = row_checks.without_people(grouping.of_row, [*columns.roles.values(), *results])
        if len(empty):
            grouping.of_row[empty] = groups.NOT_CHOSEN
            numbers = listed(group.rows[empty], 10)
            self._notes.append(f"Row(s) with no group and no result were passed over: {numbers}.")
        return grouping

    def _refuse_codes(self, column: Column) -> None:
        codes = shared_codes(self._missing)
        if codes.names:
            problem = f"is a code in {option('missing')}: if that is for a test, write TEST=CODE"
            column.refuse(lambda cell: bool(codes.find(text_of(cell))), problem)

    def _keep(self, used: Indices) -> None:
        self._of_row = self._of_row[used]
        self._roles = {role: column.take(used) for role, column in self._roles.items()}
        self._tests = {test: column.take(used) for test, column in self._tests.items()}

    def _values(
        self,
        levels: PerTest,
        everyone: people.People | None,
        rows_of: dict[str, Indices],
        average: bool,
    ) -> dict[str, Values]:
        """Each test's results, by person if there are IDs, and otherwise by row."""
        columns: list[Column] = list(self._tests.values())
        if counted := self._counts is not None:  # In a frequency table, a grade is a label.
            columns = [merged.filled_in(self._table, column) for column in columns]
        given = scales(list(self._tests), levels, self._missing)
        sifted = sift(columns, [scale._replace(counted=counted) for scale in given])
        parsed = parse_columns(sifted, self._table.separator, self._decimal)
        values = {}
        for test, cells, own in zip(self._tests, sifted, parsed, strict=True):
            self._notes += cells.notes(test)
            if everyone is None:
                one_person = np.zeros(len(own), np.intp) if counted else None
                merged.check_results(self._table, cells.column, one_person)
                values[test] = own
                continue
            persons = everyone.of_row[rows_of[test]] if rows_of else everyone.of_row
            merged.check_results(self._table, cells.column, persons)
            count = len(everyone.groups)
            values[test] = people.by_person(cells.column, own, persons, count, average)
        return values

    def _with_account(self, study: Study, of_row: Indices, everyone: people.People | None) -> Study:
        """With the people who have no group, and all that was noted on the way."""
        notes = [*study.notes, *dict.fromkeys(self._table.notes), *self._notes]
        source = self._record | dict(study.source)
        lost = np.flatnonzero(of_row == groups.NO_GROUP)
        count = len(lost) if self._counts is None else int(self._counts[lost].sum())
        if count:
            first_rows = lost if everyone is None else everyone.first_rows[lost]
            column = self._roles["group"].take(first_rows)
            # In long form without IDs, one person may be in several tests.
            counts_results = everyone is None and self._request.is_long
            one, many = ("result", "results") if counts_results else ("person", "people")
            who = f"1 {one} was" if count == 1 else f"{count:,} {many} were"
            where = f"{'rows' if len(lost) > 1 else 'row'} {listed(column.rows, 10)}"
            notes.insert(0, f"{who} left out for having no group ({where}).")
            spellings = sorted({tidy(text_of(cell)) for cell in column.labels.distinct})
            source["no_group"] = {"people": count, "spellings": spellings}
        return replace(study, left_out=study.left_out + count, notes=tuple(notes), source=source)


def _by_group(values: Values, members: list[Indices], counts: Counts | None) -> list[Results]:
    return [Results(values.take(own), None if counts is None else counts[own]) for own in members]


def read(
    source: Any,
    *,
    group: str | None = None,
    order: str | Iterable[Any] | None = None,
    tests: Names | None = None,
    decreasing: Names = (),
    leave_out: Names = (),
    levels: PerTest = None,
    missing: PerTest = None,
    where: Names | Mapping[str, Any] | None = None,
    unpaired: bool = False,
    count_column: str | None = None,
    person: str | None = None,
    test_column: str | None = None,
    value_column: str | None = None,
    average: bool = False,
    no_header: bool = False,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Study:
    """A study from text, a workbook, a statistics package's file, or a data frame.

    :param source: A path, an open file, or a frame of pandas, Polars or PyArrow.
    :param group: The column of group labels.
    :param order: The labels in order. `"1+2"` or `[1, 2]` merges two into one group.
    :param tests: The tests' columns or, in long form, their names. `"IL*"` is a pattern, and
        `"numeric"` takes all that hold numbers.
    :param decreasing: The tests whose values fall from the first group to the last.
    :param leave_out: Labels whose rows are not used.
    :param levels: Grades from the lowest: a list for all tests, or a mapping by test.
    :param missing: Codes for a missing value: a list for all columns, or a mapping by test.
    :param where: The rows to use, as `"sex=f"` or `{"sex": "f", "site": [1, 2]}`.
    :param unpaired: Let each test keep all its own people, whatever other results they lack.
    :param count_column: In a frequency table, the column that says how many people a row is.
    :param person: The column that identifies a person. `average` needs it, and so does long form
        unless it is `unpaired` or has counts.
    :param test_column: In long form, the column that names each row's test.
    :param value_column: In long form, the column of results.
    :param average: Use the exact mean of a person's repeated samples.
    :param no_header: The first row is data, and columns are named by number from 1.
    :param sheet: A workbook's sheet or an RData file's frame, by name or by number from 1.
    :param encoding: A text file's encoding.
    :param decimal: `"."` or `","`, for a file that does not show which is its decimal mark.

    >>> from io import StringIO
    >>> read(StringIO("arm;CK\\nwell;1,5\\nill;2,5"), group="arm", order="well,ill", tests="CK")
    <Study of 'CK' in groups 'well', 'ill'>
    """
    roles = {"group": group, "person": person, "test": test_column, "value": value_column}
    roles["count"] = count_column
    named = {role: str(name) for role, name in roles.items() if name is not None}
    _check_roles(named, average, unpaired)
    if decimal is not None:
        one_of("decimal mark", decimal, (".", ","))
    typed = [] if tests is None else several(tests, "tests")
    if order is not None:
        order = several(order, "the order")
    request = Request(named, typed, order, where, no_header)

    table, origin = open_table(source, request.wanted, sheet=sheet, encoding=encoding)
    rows = StudyRows(table, request, name_list(leave_out), missing, decimal)
    study = rows.study(name_list(decreasing), levels, average, unpaired)
    options = {"columns": named, "leave_out": name_list(leave_out), "average": average}
    return replace(study, source=origin() | options | dict(study.source))


def _check_roles(named: Mapping[str, str], average: bool, unpaired: bool) -> None:
    if average and "person" not in named:
        raise InputError(
            f"{option('average')} needs {option('person')}, the column that identifies one"
        )
    if "count" in named and "person" in named:
        raise InputError(
            f"a row that has a count is no one person: give {option('count_column')} or"
            f" {option('person')}, not both"
        )
    knows_people = "person" in named or "count" in named or unpaired
    if ("test" in named or "value" in named) and not (
        {"test", "value"} <= set(named) and knows_people
    ):
        needed = ", ".join(map(option, ("person", "test_column", "value_column")))
        raise InputError(
            f"long form needs all of {needed}; with {option('unpaired')} the person may be left out"
        )
