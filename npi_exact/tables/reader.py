"""Reading a study from a file or a data frame."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from npi_exact.arithmetic.parsing import several
from npi_exact.errors import InputError, one_of, option
from npi_exact.studies.building import Names, name_list
from npi_exact.studies.scales import PerTest
from npi_exact.studies.study import Study
from npi_exact.tables.request import Request
from npi_exact.tables.sources import open_table
from npi_exact.tables.study_rows import StudyRows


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
