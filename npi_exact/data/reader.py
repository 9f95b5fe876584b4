"""Reading a study from a file or a data frame, in five steps.

1. `formats` opens the source and finds the table's header.
2. `request` selects the columns that the user named.
3. `rows` gives each row its group and person, and `row_checks` refuses rows such as totals.
4. `parsing` turns the tests' cells into exact values.
5. `assembling` leaves out people with missing values, and makes the `Study`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from npi_exact.core.parsing import as_list
from npi_exact.data import row_checks, rows
from npi_exact.data.assembling import Results, assemble
from npi_exact.data.building import Names, group_names, name_list
from npi_exact.data.cells import FileColumn, Indices, Values, label_of, text_of
from npi_exact.data.formats import sources, tables
from npi_exact.data.names import NameIndex, expand_names, match_key
from npi_exact.data.parsing import PerTest, classify_cells, codings, parse_columns, shared_codes
from npi_exact.data.request import ONE_GROUP, ReadOptions, SelectedColumns
from npi_exact.data.study import Counts, Study
from npi_exact.errors import InputError, check_booleans, listed, one_of, option, short_repr


class _StudyRows:
    """The rows of a table that a study uses: each one's group and, in a frequency table, count."""

    def __init__(self, table: tables.RawTable, request: ReadOptions) -> None:
        self._table, self._request = table, request
        self._missing_codes = shared_codes(request.codes["missing"])
        self._notes: list[str] = []
        self._record: dict[str, Any] = {}
        if columns := request.groups_as_columns(table):  # Stacked, they have no place on the sheet.
            self._table = replace(table, header_row=0, titles=(), merges=())
        columns = columns or request.columns(table)
        self._groups, row_groups = self._grouping(columns)
        self._roles, self._tests, self._row_groups = columns.roles, columns.tests, row_groups
        self._ids = columns.ids
        self._counts: Counts | None = None
        self._status = None
        if "status" in self._roles:
            self._status = rows.censoring(
                self._roles["status"], request.censored, self._missing_codes
            )
        if row_groups.min() < rows.NO_GROUP:
            self._keep(np.flatnonzero(row_groups >= rows.NO_GROUP))
        if "person" not in self._roles:
            row_checks.check_block_labels(self._roles["group"], self._row_groups)
        if "count" in self._roles:
            table.check_merged_results(self._roles["count"], None)
            self._refuse_missing_codes(self._roles["count"])
            self._counts = rows.counts_in(self._roles["count"], table.separator, request.decimal)

    def study(self) -> Study:
        """The study in these rows: each test's values, split into groups and assembled."""
        request = self._request
        rows_of: dict[str, Indices] = {}  # In long form, each test's rows.
        if request.is_long:
            value = self._roles["value"]
            rows_of = rows.by_test(self._roles["test"], value, request.tests)
            self._tests = {test: value.take(test_rows) for test, test_rows in rows_of.items()}
        people = None
        if "person" in self._roles:
            if request.average:
                self._refuse_missing_codes(self._roles["person"])
            people = rows.identify_people(self._roles["person"], self._row_groups)
        values = self._values(people, rows_of)

        row_groups = self._row_groups if people is None else people.groups
        if self._counts is not None:
            row_groups = np.where(self._counts > 0, row_groups, rows.LEFT_OUT)
        # Whether the same place in two tests is the same person.
        same_rows = people is not None or not rows_of
        tests = self._by_group(values, row_groups, people, None if same_rows else rows_of)
        groups, known = group_names(self._groups, tests), NameIndex(tests)
        typed = expand_names(request.decreasing, known, "test") if request.decreasing else []
        decreasing_tests = {known.names[i] for name in typed for i in known.find(name)}
        paired = same_rows and not request.unpaired
        if self._ids:
            self._check_ids(values, rows_of, paired)
        study = assemble(groups, tests, decreasing_tests, paired=paired, same_rows=same_rows)
        if request.unpaired:
            self._record["unpaired"] = True
        return self._with_notes(study, row_groups, people)

    def _by_group(
        self,
        values: dict[str, Values],
        row_groups: Indices,
        people: rows.People | None,
        rows_of: dict[str, Indices] | None,
    ) -> dict[str, list[Results]]:
        """Split each test's values into its groups, each with its rows' numbers in the file.

        `rows_of` has each test's own rows. It is None if all tests have the same.
        """
        row_numbers = self._roles["group"].rows
        if people is not None:
            row_numbers = row_numbers[people.first_rows]

        def members_among(used: Indices | slice) -> list[tuple[Indices, Indices]]:
            """For each group, its places among the `used` rows, and those rows' numbers."""
            by_group = rows.indices_by_code(row_groups[used], len(self._groups))
            numbers = row_numbers[used]
            return [(places, numbers[places]) for places in by_group]

        among_all_rows = members_among(slice(None)) if rows_of is None else []
        tests = {}
        for test, test_values in values.items():
            used = slice(None) if rows_of is None else rows_of[test]
            results = Results(test_values, None if self._counts is None else self._counts[used])
            if self._status:
                results = self._with_status(results, row_groups)
            members = among_all_rows if rows_of is None else members_among(used)
            tests[test] = [
                results.take(places)._replace(rows=numbers) for places, numbers in members
            ]
        return tests

    def _with_status(self, times: Results, row_groups: Indices) -> Results:
        """The times with their censoring.

        The study's record counts each label, so that a wrong choice of them can be seen.
        """
        assert self._status
        (is_censored, is_missing), column = self._status, self._roles["status"]
        spellings = map(label_of, column.take(np.flatnonzero(is_missing)).labels.distinct)
        times = times.with_status(is_censored, is_missing, list(spellings))
        is_used, labels = (row_groups >= 0) & ~np.isnan(times.values.floats), column.labels
        record: dict[str, Any] = {"column": column.name}
        for kind, is_of_kind in ("censored", is_censored), ("events", ~is_censored):
            used = is_used & is_of_kind
            weights = None if times.weights is None else times.weights[used]
            counts = Counter[str]()
            for cell, count in zip(
                labels.distinct, np.bincount(labels.codes[used], weights), strict=False
            ):
                counts[label_of(cell)] += int(count)
            record[kind] = dict(sorted((+counts).items()))
        self._record["censored"] = record
        return times

    def _check_ids(
        self, values: dict[str, Values], rows_of: dict[str, Indices], paired: bool
    ) -> None:
        """Refuse a person who stands twice in a group, among the rows that have results."""
        present = [~np.isnan(test_values.floats) for test_values in values.values()]
        if paired:
            present = [np.logical_and.reduce(present)]
        samples: list[list[Indices]] = []
        for test, has_result in zip(values, present, strict=False):
            used = rows_of[test][has_result] if rows_of else np.flatnonzero(has_result)
            members = rows.indices_by_code(self._row_groups[used], len(self._groups))
            samples.append(list(map(used.take, members)))
        row_checks.check_repeated_ids(self._ids, samples, self._missing_codes)

    def _grouping(self, columns: SelectedColumns) -> tuple[list[str], Indices]:
        """The groups' names, and each row's group or else the reason why it has none.

        Rows are dropped by `where` and `leave_out`, and if they hold units or nothing. A summary
        row is refused.
        """
        order = [ONE_GROUP] if self._request.is_one_group else self._request.order
        leave_out, chosen = self._request.leave_out, None
        for column, asked in columns.where:
            labels, has_one = rows.with_any_label(column, asked)
            self._record.setdefault("where", {})[column.name] = labels
            if blank := np.count_nonzero(column.labels.where(lambda cell: not label_of(cell))):
                self._notes.append(f"{blank:,} row(s) were left out, as {column.name} is blank.")
            chosen = has_one if chosen is None else chosen & has_one
        if chosen is not None and not chosen.any():
            raise InputError(f"no row meets every condition of {option('where')}")
        group, person = columns.roles["group"], columns.roles.get("person")
        results = list(columns.tests.values()) or [columns.roles["value"]]
        row_checks.check_header(self._table, group, results)
        names, row_groups = rows.assign_groups(group, order, leave_out, self._missing_codes, chosen)
        for column in filter(None, [*columns.spare, person]):
            row_checks.check_summary_rows(column, group, row_groups, column is person)
        if leave_out and (dropped := np.count_nonzero(row_groups == rows.LEFT_OUT)):
            self._notes.append(f"{dropped:,} row(s) were left out by label.")
        if row_groups[0] == rows.NO_GROUP and (units := row_checks.units(columns.roles, results)):
            row_groups[0] = rows.NOT_CHOSEN
            self._notes.append(f"Row {group.rows[0]} was passed over as units: {listed(units)}.")
        if len(empty := row_checks.empty_rows(row_groups, [*columns.roles.values(), *results])):
            row_groups[empty] = rows.NOT_CHOSEN
            numbers = listed(group.rows[empty], 10)
            self._notes.append(f"Row(s) with no group and no result were passed over: {numbers}.")
        return names, row_groups

    def _refuse_missing_codes(self, column: FileColumn) -> None:
        """Refuse a code for a missing result in a column of counts or IDs."""
        if (codes := self._missing_codes).names:
            problem = f"is a code in {option('missing')}: if that is for a test, write TEST=CODE"
            column.refuse(lambda cell: bool(codes.find(text_of(cell))), problem)

    def _keep(self, used: Indices) -> None:
        """Drop all but the `used` rows from every column."""
        self._row_groups = self._row_groups[used]
        if self._status:
            self._status = self._status[0][used], self._status[1][used]
        self._ids = [column.take(used) for column in self._ids]
        self._roles = {role: column.take(used) for role, column in self._roles.items()}
        self._tests = {test: column.take(used) for test, column in self._tests.items()}

    def _values(self, people: rows.People | None, rows_of: dict[str, Indices]) -> dict[str, Values]:
        """Each test's results, by person if there are IDs, and otherwise by row."""
        request = self._request
        columns: list[FileColumn] = list(self._tests.values())
        if counted := self._counts is not None:  # In a frequency table, a grade is a label.
            columns = list(map(self._table.fill_merged_cells, columns))
        given = codings(list(self._tests), request.levels, **request.codes)
        classified = classify_cells(columns, [coding._replace(counted=counted) for coding in given])
        parsed = parse_columns(classified, self._table.separator, request.decimal)
        values = {}
        for test, cells, numbers in zip(self._tests, classified, parsed, strict=True):
            self._notes += cells.notes(test)
            if people is None:
                one_person = np.zeros(len(numbers), np.intp) if counted else None
                self._table.check_merged_results(cells.column, one_person)
                values[test] = numbers
                continue
            persons = people.row_persons[rows_of[test]] if rows_of else people.row_persons
            self._table.check_merged_results(cells.column, persons)
            count = len(people.groups)
            values[test] = rows.by_person(cells.column, numbers, persons, count, request.average)
        return values

    def _with_notes(self, study: Study, row_groups: Indices, people: rows.People | None) -> Study:
        """Add to a study the people who have no group, and all that was noted in reading it."""
        notes = [*study.notes, *dict.fromkeys(self._table.notes), *self._notes]
        source = self._record | dict(study.source)
        without_group = np.flatnonzero(row_groups == rows.NO_GROUP)
        count = (
            len(without_group) if self._counts is None else int(self._counts[without_group].sum())
        )
        if count:
            first_rows = without_group if people is None else people.first_rows[without_group]
            column = self._roles["group"].take(first_rows)
            # In long form without IDs, one person may be in several tests.
            counts_results = people is None and self._request.is_long
            one, many = ("result", "results") if counts_results else ("person", "people")
            who = f"1 {one} was" if count == 1 else f"{count:,} {many} were"
            where = f"{'rows' if len(without_group) > 1 else 'row'} {listed(column.rows, 10)}"
            notes.insert(0, f"{who} left out for having no group ({where}).")
            spellings = sorted({label_of(cell) for cell in column.labels.distinct})
            source["no_group"] = {"people": count, "spellings": spellings}
        return replace(study, left_out=study.left_out + count, notes=tuple(notes), source=source)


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
    below: PerTest = None,
    above: PerTest = None,
    where: Names | Mapping[str, Any] | None = None,
    censored: str | Mapping[str, Any] | None = None,
    unpaired: bool = False,
    count_column: str | None = None,
    person: str | None = None,
    test_column: str | None = None,
    value_column: str | None = None,
    average: bool = False,
    no_header: bool = False,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    decimal: Literal[".", ","] | None = None,
) -> Study:
    """Read a study from text, a workbook, a statistics package's file, or a data frame.

    Parameters
    ----------
    source : path, file or data frame
        A path, an open file, or a frame of pandas, Polars or PyArrow.
    group : str
        The column of group labels. Without it, `order` names a column for each group, and `tests`
        may give the one test a name in place of "result". Without either, all rows are one group.
    order : str or sequence
        The labels in order. ``"1+2"`` or ``[1, 2]`` merges two into one group.
    tests : str or sequence of str
        The tests' columns or, in long form, their names. ``"IL*"`` is a pattern, and
        ``"numeric"`` takes all that hold numbers.
    decreasing : str or iterable of str, optional
        The tests whose values fall from the first group to the last.
    leave_out : str or iterable of str, optional
        Group labels whose rows are not used. ``"L*"`` is a pattern, for labels not in `order`.
    levels : sequence of str or mapping, optional
        Grades from the lowest: a list for all tests, or a mapping by test.
    missing : sequence or mapping, optional
        Codes for a missing value: a list for all columns, or a mapping by test.
    below, above : sequence or mapping, optional
        Words for a result below or above every measured one, such as ``"Undetermined"``: a list
        for all tests, or a mapping by test.
    where : str, sequence of str or mapping, optional
        The rows to use, as ``"sex=f"`` or ``{"sex": "f", "site": [1, 2]}``.
    censored : str or mapping, optional
        For a time to an event, the column of status and its labels that mean right-censored, as
        ``"status=0,1"`` or ``{"status": [0, 1]}``. Every other label is an event.
    unpaired : bool, default False
        Let each test keep all its own people, whatever other results they lack.
    count_column : str, optional
        In a frequency table, the column that says how many people a row stands for.
        ``"none"`` ignores a weight that the file declares.
    person : str, optional
        The column that identifies a person. `average` needs it, and so does long form unless it
        is `unpaired` or has counts. ``"none"`` says that each row is a person, though IDs repeat.
    test_column : str, optional
        In long form, the column that names each row's test.
    value_column : str, optional
        In long form, the column of results.
    average : bool, default False
        Use the exact mean of a person's repeated samples.
    no_header : bool, default False
        The first row is data, and columns are named by number from 1.
    sheet : str or int, optional
        A workbook's sheet or an RData file's frame, by name or by number from 1.
    encoding : str, default "utf-8"
        The encoding of a text file, or of an SPSS, Stata or SAS file.
    decimal : {".", ","}, optional
        The decimal mark, for a file that does not show which it has.

    Returns
    -------
    Study
        Its `notes` say who was left out, and why.

    Raises
    ------
    InputError
        If the source cannot be read, or a cell is ambiguous. The message names the cause.

    Examples
    --------
    >>> import io
    >>> import npi_exact as npi
    >>> file = io.StringIO("arm;CK\\nwell;1,5\\nill;2,5")
    >>> npi.read(file, group="arm", order="well,ill", tests="CK")
    <Study of 'CK' in groups 'well', 'ill'>
    """
    check_booleans(unpaired=unpaired, average=average, no_header=no_header)
    roles = {"group": group, "person": person, "test": test_column, "value": value_column}
    roles["count"] = count_column
    roles["status"], censored_labels = _status(censored)
    named = {role: str(name) for role, name in roles.items() if name is not None}
    declined = {role for role in ("person", "count") if match_key(named.get(role, "")) == "none"}
    named = {role: name for role, name in named.items() if role not in declined}
    _check_roles(named, average, unpaired)
    if decimal is not None:
        one_of("decimal mark", decimal, (".", ","))
    request = ReadOptions(
        roles=named,
        tests=[] if tests is None else as_list(tests, "tests"),
        order=None if order is None else as_list(order, "the order"),
        where=where,
        no_header=no_header,
        decreasing=name_list(decreasing),
        leave_out=name_list(leave_out),
        levels=levels,
        codes={"missing": missing, "below": below, "above": above},
        decimal=decimal,
        average=average,
        unpaired=unpaired,
        rows_are_people="person" in declined,
        censored=censored_labels,
    )
    table, origin = sources.open_table(source, request.header_rule, sheet=sheet, encoding=encoding)
    weight = match_key(table.weight or "none")
    if "count" in declined and weight == "none" and table.index.find("none"):
        raise InputError(f"{option('count_column', 'none')} means no counts: rename that column")
    if table.weight and count_column is None:
        raise InputError(
            f"the file weights its rows by {short_repr(table.weight)}. If that is how many people a"
            f" row stands for, give {option('count_column', table.weight)}; to ignore the weight,"
            f" give {option('count_column', 'none')}"
        )
    study = _StudyRows(table, request).study()
    options = {"columns": named, "leave_out": request.leave_out, "average": average}
    return replace(study, source=origin() | options | dict(study.source))


def _status(censored: str | Mapping[str, Any] | None) -> tuple[str | None, list[Any]]:
    """The column of status, and its labels that mean censored."""
    if censored is None:
        return None, []
    pairs = [censored.partition("=")[::2]] if isinstance(censored, str) else []
    pairs = list(censored.items()) if isinstance(censored, Mapping) else pairs
    labels = as_list(pairs[0][1], "the labels of censoring") if len(pairs) == 1 else []
    if not labels or labels == [""] or not str(pairs[0][0]).strip():
        raise InputError(
            "name one column and its labels that mean censored, as"
            f" {option('censored', 'status=0')}, not {short_repr(censored)}"
        )
    return pairs[0][0], list(map(text_of, labels))


def _check_roles(named: Mapping[str, str], average: bool, unpaired: bool) -> None:
    """Refuse columns and options that contradict one another, or that need another."""
    if "status" in named and named.keys() & {"person", "test", "value"}:
        raise InputError(f"{option('censored')} needs one row for each person, with one time in it")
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
    long_form_roles = named.keys() & {"test", "value"}
    if long_form_roles and not (len(long_form_roles) == 2 and knows_people):
        needed = ", ".join(map(option, ("person", "test_column", "value_column")))
        raise InputError(
            f"long form needs all of {needed}; with {option('unpaired')} the person may be left out"
        )
