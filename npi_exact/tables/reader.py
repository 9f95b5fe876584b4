"""Reading a study from a file or a data frame."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from npi_exact.arithmetic.parsing import several
from npi_exact.errors import InputError, listed, one_of, option, shown, unknown
from npi_exact.studies.building import Names, name_list, study
from npi_exact.studies.study import Study
from npi_exact.tables import groups, people, stray_rows
from npi_exact.tables.cells import parse_columns
from npi_exact.tables.names import fold, matches, split_all, tidy
from npi_exact.tables.sheet import Column, Sheet
from npi_exact.tables.sources import open_table

# How many unused columns are searched for the label of a summary row.
_LABEL_COLUMNS = 4


def read(
    source: Any,
    *,
    group: str | None = None,
    order: str | Iterable[Any] | None = None,
    tests: Names | None = None,
    decreasing: Names = (),
    leave_out: Names = (),
    person: str | None = None,
    test_column: str | None = None,
    value_column: str | None = None,
    average: bool = False,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Study:
    """A study from CSV, TSV, xlsx, xls or ods, or from a pandas or Polars data frame.

    :param source: A path, an open file or a data frame.
    :param group: The column of group labels.
    :param order: The labels in order. `"1+2"` or `[1, 2]` merges two into one group.
    :param tests: The tests' columns or, in long form, their names.
    :param decreasing: The tests whose values fall from the first group to the last.
    :param leave_out: Labels whose rows are not used.
    :param person: The column that identifies a person. Long form and `average` need it.
    :param test_column: In long form, the column that names each row's test.
    :param value_column: In long form, the column of results.
    :param average: Use the exact mean of a person's repeated samples.
    :param sheet: A workbook's sheet, by name or by number from 1.
    :param encoding: A text file's encoding.
    :param decimal: `"."` or `","`, for a file that does not show which is its decimal mark.

    >>> from io import StringIO
    >>> read(StringIO("arm;CK\\nwell;1,5\\nill;2,5"), group="arm", order="well,ill", tests="CK")
    <Study of 'CK' in groups 'well', 'ill'>
    """
    is_long = test_column is not None or value_column is not None
    if is_long and None in (person, test_column, value_column):
        needed = ", ".join(map(option, ("person", "test_column", "value_column")))
        raise InputError(f"long form needs all of {needed}")
    if average and person is None:
        raise InputError(
            f"{option('average')} needs {option('person')}, the column that identifies one"
        )
    if decimal is not None:
        one_of("decimal mark", decimal, (".", ","))
    roles = {"group": group, "person": person, "test": test_column, "value": value_column}
    named = {role: str(name) for role, name in roles.items() if name is not None}
    typed = [] if tests is None else several(tests, "tests")

    def fit(header: list[str]) -> int:
        if not named or not all(matches(name, header) for name in named.values()):
            return 0
        try:
            return 2 if is_long or split_all(typed, header, "column") else 1
        except InputError:
            return 1

    table, record = open_table(source, fit, sheet=sheet, encoding=encoding)
    names = [] if is_long else _test_names(typed, table.names, named, "column")
    spare, by_role, test_columns = _columns(table, named, names)

    grouping = groups.assign_groups(by_role["group"], order, name_list(leave_out))
    stray_rows.check_title_rows(table, by_role["group"], test_columns or [by_role["value"]])
    for column in filter(None, [*spare, by_role.get("person")]):
        is_id = column is by_role.get("person")
        stray_rows.check_summary_rows(column, by_role["group"], grouping.of_row, is_id)
    used = [i for i, index in enumerate(grouping.of_row) if index != groups.LEFT_OUT]
    of_row = [grouping.of_row[i] for i in used]
    by_role = {role: column.take(used) for role, column in by_role.items()}
    indices: list[Sequence[int]]
    if is_long:
        names, indices = _rows_by_test(by_role["test"], typed)
        test_columns = [by_role["value"].take(rows) for rows in indices]
    else:
        test_columns = [column.take(used) for column in test_columns]
        indices = [range(len(used))] * len(names)
    values = parse_columns(test_columns, table.separator, decimal)

    if person is None:
        stray_rows.check_merged_cells(by_role["group"], of_row)
        everyone = people.People(by_role["group"].rows, of_row, values)
    else:
        samples = list(map(people.Samples, test_columns, indices, values))
        everyone = people.collect(by_role["person"], of_row, samples, average)
    falling = split_all(name_list(decreasing), names, "test")
    result = _study(everyone, grouping.names, names, falling)
    notes = [*result.notes, *table.notes]
    if dropped := len(grouping.of_row) - len(used):
        notes.append(f"{dropped:,} row(s) were left out by label.")
    options = {"columns": named, "leave_out": name_list(leave_out)}
    return replace(result, notes=tuple(notes), source=record | options | {"average": average})


def _test_names(typed: list[Any], known: list[str], named: dict[str, str], kind: str) -> list[str]:
    if kind == "column":
        _check_roles(named, known)
    if not typed:
        taken = {fold(name) for name in named.values()}
        offer = listed(name for name in known if fold(name) not in taken)
        raise InputError(f"name the tests with {option('tests')}; the file offers {offer}")
    return split_all(typed, known, kind)


def _check_roles(named: dict[str, str], known: list[str]) -> None:
    if "group" not in named:
        raise InputError(
            f"name the column of groups with {option('group')}; the file offers {listed(known)}"
        )
    for name in named.values():
        if not matches(name, known):
            raise unknown("column", name, known)


def _columns(
    table: Sheet, named: dict[str, str], tests: list[str]
) -> tuple[list[Column], dict[str, Column], list[Column]]:
    """The first few columns that have no use, the columns with a role, and the tests'."""
    _check_roles(named, table.names)
    wanted = [*named.values(), *tests]
    indices = list(map(table.find, wanted))
    for i, index in enumerate(indices):
        if index in indices[:i]:
            raise InputError(f"the column {shown(wanted[i])} is given twice")
    spare = [i for i in range(len(table.header)) if i not in indices][:_LABEL_COLUMNS]
    columns = table.columns([*indices, *spare])
    by_role = dict(zip(named, columns, strict=False))
    return columns[len(indices) :], by_role, columns[len(named) : len(indices)]


def _rows_by_test(column: Column, typed: list[Any]) -> tuple[list[str], list[Sequence[int]]]:
    spellings = list(dict.fromkeys(column.cells))
    for spelling in spellings:
        if not tidy(spelling):
            raise column.error_at(spelling, "names no test")
    names = _test_names(typed, list(dict.fromkeys(map(tidy, spellings))), {}, "test")
    if len(set(names)) < len(names):
        raise InputError(f"a test is given twice in {listed(names)}")
    tests = {spelling: matches(spelling, names) for spelling in spellings}
    rows: list[list[int]] = [[] for _ in names]
    for i, cell in enumerate(column.cells):
        for test in tests[cell]:
            rows[test].append(i)
    return names, list(rows)


def _study(
    everyone: people.People, group_names: list[str], tests: list[str], decreasing: list[str]
) -> Study:
    members = [[group == index for group in everyone.groups] for index in range(len(group_names))]
    data = {
        test: [list(compress(results, chosen)) for chosen in members]
        for test, results in zip(tests, everyone.results, strict=True)
    }
    falling = [tests[i] for name in decreasing for i in matches(name, tests)]
    result = study(data, groups=group_names, decreasing=falling)
    rows = list(compress(everyone.rows, (group == groups.NO_GROUP for group in everyone.groups)))
    if not rows:
        return result
    count = "1 person was" if len(rows) == 1 else f"{len(rows):,} people were"
    where = f"{'rows' if len(rows) > 1 else 'row'} {listed(rows, 10)}"
    note = f"{count} left out for having no group ({where})."
    return replace(result, left_out=result.left_out + len(rows), notes=(note, *result.notes))
