"""Studies from lists, arrays and counts."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from npi_exact.core.lifetimes import is_flag_array, parse_flags
from npi_exact.core.parsing import as_list, whole
from npi_exact.data import readings, series
from npi_exact.data.assembling import MOST_PEOPLE, Results, assemble, size_notes
from npi_exact.data.cells import Array, Cells, Factorized, FileColumn, Values, text_of
from npi_exact.data.names import NameIndex
from npi_exact.data.parsing import REMEDY, Coding, PerTest, classify_cells, codings
from npi_exact.data.study import CorrectCounts, Study
from npi_exact.errors import InputError, check_booleans, listed, option, short_repr

Names: TypeAlias = str | Iterable[str]
Data: TypeAlias = Mapping[str, Iterable[Iterable[Any]]]
_Groups: TypeAlias = dict[str, list[Any]]


def _parse_tests(
    by_test: Mapping[str, Sequence[Any]], groups: Sequence[str], codings: Sequence[Coding]
) -> tuple[dict[str, list[Results]], list[str]]:
    """Each test's results by group, and any notes on how they were read.

    Arrays of finite floats are only copied. Any other test's groups are stacked and judged
    together, as one cell may show what the others mean.
    """
    tests: dict[str, list[Results]] = {test: [] for test in by_test}
    columns, their_codings, notes = [], [], []
    for (test, results), coding in zip(by_test.items(), codings, strict=True):
        parts = [_cells(group, test) for group in results]
        arrays = [part.array for part in parts if isinstance(part, Array)]
        is_coded = coding.levels or coding.notation.codes
        clean = [array for array in arrays if array.dtype.kind == "f" and np.isfinite(array).all()]
        if not is_coded and len(clean) == len(parts):
            tests[test] = [Results(Values(array.copy())) for array in clean]
        else:
            columns.append(_stacked(test, groups, parts))
            their_codings.append(coding)
    for column, cells in zip(columns, classify_cells(columns, their_codings), strict=True):
        values = cells.values(_parse)
        spans = pairwise(np.cumsum([0, *(len(part.rows) for part in column.parts)]))
        tests[column.name] = [Results(values.take(np.arange(*span))) for span in spans]
        notes += cells.notes(column.name)
    return tests, notes


def _cells(results: Any, test: str) -> Cells:
    is_sequence = isinstance(results, Iterable) and not isinstance(results, str | bytes | Mapping)
    if not is_sequence or getattr(results, "ndim", 1) != 1 or hasattr(results, "columns"):
        raise InputError(
            f"{short_repr(test)} needs one list of results per group, not {short_repr(results)}"
        )
    return series.cells_of(results)


class _GroupList(FileColumn):
    """One group's list of results. Its name says which test and group it is."""

    def place(self, row: int) -> str:
        return f"{self.name}, position {row}"


def _stacked(test: str, groups: Sequence[str], parts: Sequence[Cells]) -> series.StackedColumn:
    """A test's groups as one column, whose errors name the group and the position."""
    orders = {tuple(map(text_of, part.order)) for part in parts if isinstance(part, Factorized)}
    if len(orders - {()}) > 1:
        raise InputError(f"the groups of {short_repr(test)} declare different categories")
    names = [f"test {short_repr(test)}, group {short_repr(group)}" for group in groups]
    rows = [np.arange(len(part)) for part in parts]
    return series.StackedColumn.of(test, list(map(_GroupList, names, rows, parts)))


def _parse(cell: object) -> readings.Value | None:
    try:
        return readings.parse_value(cell, "a measurement")
    except InputError as error:
        raise InputError(f"cannot be used, as {error}; {REMEDY}") from None


def study(
    data: Data,
    *,
    groups: Names | None = None,
    decreasing: Names = (),
    paired: bool = True,
    levels: PerTest = None,
    missing: PerTest = None,
    below: PerTest = None,
    above: PerTest = None,
    censored: Iterable[Iterable[bool]] | Mapping[str, Iterable[bool]] | None = None,
) -> Study:
    """Make a study from each test's results.

    Parameters
    ----------
    data : mapping of str to sequence of array_like
        For each test, one list or array per group, in the groups' order. A result is a number,
        text such as ``"<0.2"``, a boolean or a grade. None and NaN are missing values.
    groups : sequence of str, optional
        The groups' names, in order. By default they are "group 1", "group 2" and so on.
    decreasing : str or iterable of str, optional
        The tests whose values fall from the first group to the last.
    paired : bool, default True
        Whether the same place in two tests' lists is the same person. If so, a person who lacks
        any result is left out of all tests. If not, or if the lists differ in length, each test
        has its own people.
    levels : sequence of str or mapping, optional
        Grades from the lowest: a list for all tests, or a mapping by test.
    missing : sequence or mapping, optional
        Codes for a missing value: a list for all tests, or a mapping by test.
    below, above : sequence or mapping, optional
        Words for a result below or above every measured one, such as ``"Undetermined"``: a list
        for all tests, or a mapping by test.
    censored : sequence of array_like of bool, optional
        For one test that is a time to an event: for each group, True where the time is
        right-censored. Only `survival` and `select` take such a study.

    Returns
    -------
    Study
        The study, which any analysis takes.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.study({"CK": [[20, 28, 52], [41, 167]]}, groups=["normal", "carrier"])
    <Study of 'CK' in groups 'normal', 'carrier'>
    """
    check_booleans(paired=paired)
    names, by_test = _by_test(data, groups, "{'CK': [healthy, diseased]}")
    given = codings(list(by_test), levels, missing=missing, below=below, above=above)
    tests, notes = _parse_tests(by_test, names, given)
    if censored is not None:
        by_group = _in_order(censored, list(names), "censored")
        if len(by_group) != len(names):
            raise InputError(
                f"censored takes a list of flags for each group: {len(names)} in all, not"
                f" {len(by_group):,}"
            )
        first = next(iter(tests))
        tests[first] = list(map(_with_flags, tests[first], by_group, names))
    made = assemble(names, tests, name_list(decreasing), paired=paired, same_rows=False)
    return replace(made, notes=(*made.notes, *notes))


def _with_flags(times: Results, flags: Any, group: str) -> Results:
    """A group's times with their flags of censoring. A missing flag leaves the person out.

    R passes flags as text if one of them is missing.
    """
    n, whose = len(times.values), f"group {short_repr(group)}"
    if is_flag_array(flags):
        return times._replace(censored=parse_flags(flags, n, whose))
    from_text = {"True": True, "False": False, "NA": None}
    given = [
        from_text.get(flag, flag) if isinstance(flag, str) else flag
        for flag in as_list(flags, "censored")
    ]
    is_missing = [flag is np.ma.masked or readings.is_missing(flag) for flag in given]
    known = [
        False if is_absent else flag for flag, is_absent in zip(given, is_missing, strict=True)
    ]
    return times.with_status(parse_flags(known, n, whose), np.array(is_missing, dtype=bool), [""])


def from_frequencies(
    counts: Mapping[str, Iterable[Iterable[int]]],
    *,
    levels: PerTest = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> Study:
    """Make a study from each test's frequency table of grades.

    Parameters
    ----------
    counts : mapping of str to sequence of sequence of int
        For each test, a row for each group, of its count in each grade from the lowest. A row may
        also map the levels to their counts.
    levels : sequence of str or mapping, optional
        Grades from the lowest: a list for all tests, or a mapping by test. By default they are
        1, 2 and so on.
    groups : sequence of str, optional
        The groups' names, in order. By default they are "group 1", "group 2" and so on.
    decreasing : str or iterable of str, optional
        The tests whose values fall from the first group to the last.

    Returns
    -------
    Study
        It is not paired, as such tables do not tell who is who.

    Examples
    --------
    >>> import npi_exact as npi
    >>> table = {"rating": [[30, 8, 2], [3, 7, 20]]}
    >>> npi.from_frequencies(table, levels=["no", "maybe", "yes"]).tests["rating"].n
    (40, 30)
    """
    names, by_test = _by_test(counts, groups, "{'rating': [[30, 8, 2], [3, 7, 20]]}")
    tests = {}
    for test, coding in zip(by_test, codings(list(by_test), levels), strict=True):
        grades = coding.grades(NameIndex(coding.levels if len(coding.levels) > 1 else ()))
        rows = [_by_grade(row, grades, test) for row in by_test[test]]
        grades = grades or [str(i + 1) for i in range(len(rows[0]))]
        tests[test] = [_frequencies(row, grades, test) for row in rows]
    return assemble(names, tests, name_list(decreasing), paired=False, same_rows=False)


def from_counts(
    counts: Mapping[str, Iterable[str | tuple[int, int]]], *, groups: Names | None = None
) -> Study:
    """Make a study from how many of each group each test classified correctly.

    Parameters
    ----------
    counts : mapping of str to sequence
        For each test, each group's correct count and size, as ``"18/21"`` or ``(18, 21)``.
    groups : sequence of str, optional
        The groups' names, in order. By default they are "group 1", "group 2" and so on.

    Returns
    -------
    Study
        It has no results, so an analysis that needs them, such as `roc`, refuses it.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.from_counts({"IL-6": ["18/21", "6/9", "11/22"]}).tests["IL-6"]
    CorrectCounts(correct=(18, 6, 11), n=(21, 9, 22))
    """
    names, by_test = _by_test(counts, groups, "{'IL-6': ['18/21', '11/22']}")
    pairs = {test: [_count(pair, test) for pair in by_group] for test, by_group in by_test.items()}
    tests = {test: CorrectCounts(*zip(*by_group, strict=True)) for test, by_group in pairs.items()}
    return Study(names, tests, notes=tuple(size_notes(tests)))


def any_study(data: Study | Data, groups: Names | None, decreasing: Names) -> Study:
    """The data as a study, which may be censored, and may have one group."""
    if not isinstance(data, Study):
        return study(data, groups=groups, decreasing=decreasing)
    if groups is not None or name_list(decreasing):
        raise InputError("a study has its groups and directions: give them where it is made")
    return data


def as_study(
    data: Study | Data, groups: Names | None, decreasing: Names, may_be_censored: bool = False
) -> Study:
    """The study for an analysis that compares groups."""
    checked = any_study(data, groups, decreasing)
    if not may_be_censored:
        refuse_censoring(checked)
    if len(checked.groups) < 2:
        raise InputError(
            f"a study needs two or more different groups, not {listed(checked.groups)}"
        )
    return checked


def refuse_censoring(study: Study) -> None:
    """Refuse censored times, for an analysis that would take them as observed."""
    if study._is_censored:
        raise InputError(
            "censored times are only for the analyses survival and select. For a predictive value"
            " at some time, take the survival of those above, or below, a threshold"
        )


def name_list(names: Names | None) -> list[str]:
    """None, one or several names whose order does not matter."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [] if names is None else [str(names)]
    return list(map(str, names))


def _by_test(data: object, groups: Names | None, example: str) -> tuple[tuple[str, ...], _Groups]:
    """The groups' names, and each test's groups in that order."""
    if not isinstance(data, Mapping):
        raise InputError(
            f"expected a study or a mapping such as {example}, not a {type(data).__name__};"
            " npi_exact.read makes a study from a file or a data frame"
        )
    if not data:
        raise InputError("there are no tests")
    for test in data:
        if not isinstance(test, str) or not test.strip():
            raise InputError(f"a test's name must be text, not {short_repr(test)}")
        if hasattr(data[test], "columns"):  # Iterating would give its columns, or their names.
            raise InputError(f"give {short_repr(test)} as one list per group, not as a data frame")
    # The first test that maps names to its groups sets their order.
    order = next(
        (list(by_group) for by_group in data.values() if isinstance(by_group, Mapping)), None
    )
    by_test = {test: _in_order(by_group, order or [], test) for test, by_group in data.items()}
    names = group_names(order if groups is None else groups, by_test)
    if order and names != tuple(map(str, order)):
        raise InputError(f"the data names its groups {listed(order)}, not {listed(names)}")
    return names, by_test


def _in_order(groups: Any, order: list[Any], test: str) -> list[Any]:
    """A test's groups as a list. If they are named, they are put in this `order`."""
    if not isinstance(groups, Mapping):
        return as_list(groups, f"the groups of {short_repr(test)}")
    if set(groups) != set(order):
        problem = f"names its groups {listed(groups)}, not {listed(order)}"
        raise InputError(f"test {short_repr(test)} {problem}: name and order them alike")
    return [groups[name] for name in order]


def group_names(groups: Names | None, by_test: Mapping[str, Sequence[object]]) -> tuple[str, ...]:
    """The groups' names, by default numbered. Every test must have that many groups."""
    if groups is None:
        groups = [f"group {i + 1}" for i in range(len(next(iter(by_test.values()))))]
    names = tuple(map(str, as_list(groups, "groups")))
    if len(set(names)) < max(len(names), 1):
        raise InputError(f"a study needs two or more different groups, not {listed(names) or 0}")
    for test, results in by_test.items():
        if len(results) != len(names):
            raise InputError(f"test {short_repr(test)} has {len(results)} groups, not {len(names)}")
    return names


def _by_grade(row: Any, grades: Sequence[str], test: str) -> list[Any]:
    """A row's counts from the lowest grade. A `Counter` or `value_counts()` has its own order."""
    pandas = sys.modules.get("pandas")
    is_pandas = pandas and isinstance(row, pandas.Series | pandas.DataFrame)
    if not (is_pandas or isinstance(row, Mapping)):
        return as_list(row, f"the counts of {short_repr(test)}")
    labels, index = [text_of(label) for label, _ in row.items()], NameIndex(grades)
    counts = [count for _, count in row.items()]
    places = [place for label in labels for place in index.find(label)]
    if grades and len(set(places)) == len(places) == len(labels):
        by_place = dict(zip(places, counts, strict=True))
        return [by_place.get(place, 0) for place in range(len(grades))]
    if labels == list(map(str, range(len(labels)))) and not isinstance(row, Mapping):
        return counts
    raise InputError(
        f"the counts of {short_repr(test)} are labelled {listed(labels)}: name each of those,"
        f" from the lowest, in {option('levels')}"
    )


def _frequencies(row: list[Any], grades: Sequence[str], test: str) -> Results:
    """One group's results from its row of counts: each grade that occurs, with its count."""
    if len(row) != len(grades):
        rule = f"each group of {short_repr(test)} needs a count for each of {len(grades)} grades"
        raise InputError(f"{rule}, not {listed(row) or 'none'}")
    name = f"a count of {short_repr(test)}"
    counts = np.array([whole(count, name, 0, MOST_PEOPLE) for count in row], np.int64)
    ranks = np.flatnonzero(counts)
    return Results(Values(ranks.astype(float), grades=tuple(grades)), counts[ranks])


def _count(pair: object, test: str) -> tuple[int, int]:
    """The number correct and the total, from text such as 18/21 or from a pair."""
    parts = pair.split("/") if isinstance(pair, str) else as_list(pair, "a count")
    if len(parts) != 2:
        raise InputError(
            f"write a count of {short_repr(test)} as correct/total, not {short_repr(pair)}"
        )
    n = whole(parts[1], f"a group's size for {short_repr(test)}", least=1)
    name = f"the correct count of {short_repr(test)} out of {short_repr(n)}"
    return whole(parts[0], name, 0, n), n
