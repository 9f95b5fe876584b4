"""Studies from lists, arrays and counts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.arithmetic.parsing import several, whole
from npi_exact.errors import InputError, listed, one_of, shown
from npi_exact.studies.keys import Results, make_marker
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import Value, parse_value
from npi_exact.studies.sample import Keys
from npi_exact.studies.study import Study, Tally

Names: TypeAlias = str | Iterable[str]
Data: TypeAlias = Mapping[str, Iterable[Iterable[Any]]]
_Column: TypeAlias = Keys | list[Value | None]

_LARGEST_EXACT_INTEGER = 2**53


def study(
    data: Data, *, groups: Names | None = None, decreasing: Names = (), paired: bool = True
) -> Study:
    """A study from each test's results, as one list or array per group, in the groups' order.

    A result is a number, or text such as `"<0.2"`. The same place in two tests' lists is the
    same person, and a person who lacks any result (None or NaN) is left out of all tests.
    `decreasing` names the tests whose values fall from the first group to the last. With
    `paired=False`, or lists of different lengths, each test has its own people.

    >>> study({"CK": [[20, 28, 52], [41, 167]]}, groups=["normal", "carrier"])
    <Study of 'CK' in groups 'normal', 'carrier'>
    """
    by_test = _by_test(data, "{'CK': [healthy, diseased]}")
    names = _group_names(groups, by_test)
    falling = {one_of("test", test, by_test) for test in name_list(decreasing)}
    complete: list[list[Results]] = []
    left_out = 0
    for index, group in enumerate(names):
        columns = [_column(results[index], test, group) for test, results in by_test.items()]
        complete.append([])
        for same_people in [columns] if paired else [[column] for column in columns]:
            kept = _complete_cases(same_people, group)
            left_out += len(same_people[0]) - len(kept[0])
            complete[-1] += kept
    tests = {
        test: make_marker(test, results, test in falling)
        for test, *results in zip(by_test, *complete, strict=True)
    }
    notes = _size_notes(tests)
    paired = paired and not notes
    if left_out and paired:
        people = "1 person was" if left_out == 1 else f"{left_out:,} people were"
        notes.append(f"{people} left out for a missing value, so all tests use the same people.")
    notes += [
        f"Results of {test} given as a limit of detection are tied at {limit}."
        for test, marker in tests.items()
        for limit in marker.detection_limits
    ]
    return Study(names, tests, left_out, tuple(notes), paired=paired)


def from_counts(
    counts: Mapping[str, Iterable[str | tuple[int, int]]], *, groups: Names | None = None
) -> Study:
    """A study from how many of each group each test got right, as `"18/21"` or `(18, 21)`.

    >>> from_counts({"IL-6": ["18/21", "6/9", "11/22"]}).tests["IL-6"]
    Tally(correct=(18, 6, 11), n=(21, 9, 22))
    """
    by_test = _by_test(counts, "{'IL-6': ['18/21', '11/22']}")
    names = _group_names(groups, by_test)
    tests = {
        test: Tally(*zip(*(_count(pair, test) for pair in pairs), strict=True))
        for test, pairs in by_test.items()
    }
    return Study(names, tests, notes=tuple(_size_notes(tests)))


def as_study(data: Study | Data, groups: Names | None, decreasing: Names) -> Study:
    """The study for an analysis. Only a derivation can do with a single group."""
    if not isinstance(data, Study):
        data = study(data, groups=groups, decreasing=decreasing)
    elif groups is not None or name_list(decreasing):
        raise InputError("a study has its groups and directions: give them where it is made")
    if len(data.groups) < 2:
        raise InputError(f"a study needs two or more different groups, not {listed(data.groups)}")
    return data


def name_list(names: Names | None) -> list[str]:
    """None, one or several names whose order does not matter."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [] if names is None else [str(names)]
    return list(map(str, names))


def _by_test(data: object, example: str) -> dict[str, list[Any]]:
    if not isinstance(data, Mapping):
        raise InputError(
            f"expected a study or a mapping such as {example}, not a {type(data).__name__};"
            " npi_exact.read makes a study from a file or a data frame"
        )
    if not data:
        raise InputError("there are no tests")
    for test in data:
        if not isinstance(test, str) or not test.strip():
            raise InputError(f"a test's name must be text, not {shown(test)}")
    return {test: several(groups, f"the groups of {shown(test)}") for test, groups in data.items()}


def _group_names(groups: Names | None, by_test: Mapping[str, Sequence[object]]) -> tuple[str, ...]:
    if groups is None:
        groups = [f"group {i + 1}" for i in range(len(next(iter(by_test.values()))))]
    names = tuple(map(str, several(groups, "groups")))
    if len(set(names)) < max(len(names), 1):
        raise InputError(f"a study needs two or more different groups, not {listed(names) or 0}")
    for test, results in by_test.items():
        if len(results) != len(names):
            raise InputError(f"test {shown(test)} has {len(results)} groups, not {len(names)}")
    return names


def _column(results: Any, test: str, group: str) -> _Column:
    """One test's results in one group, with NaN or None where a result is missing."""
    name = f"a result of {shown(test)} in {shown(group)}"
    is_sequence = isinstance(results, Iterable) and not isinstance(results, str | bytes | Mapping)
    if not is_sequence or getattr(results, "ndim", 1) != 1:
        raise InputError(f"{shown(test)} needs one list of results per group, not {shown(results)}")
    if hasattr(results, "dtype") and not isinstance(results, np.ma.MaskedArray):
        array = np.asarray(results)
        # A data frame's nullable integers turn into floats, and long ones would be rounded.
        is_float = array.dtype.kind == "f" and "int" not in str(results.dtype).lower()
        if is_float and not np.isinf(array).any():
            return array
        if array.dtype.kind in "iu" and (abs(array.astype(float)) < _LARGEST_EXACT_INTEGER).all():
            return array.astype(float)
    return [
        float(value)
        if type(value) is int and abs(value) < _LARGEST_EXACT_INTEGER
        else parse_value(None if value is np.ma.masked else value, name)
        for value in results
    ]


def _complete_cases(columns: list[_Column], group: str) -> list[Results]:
    present: list[NDArray[np.bool_]] = [
        column == column
        if isinstance(column, np.ndarray)
        else np.array([value is not None for value in column], dtype=bool)
        for column in columns
    ]
    kept: list[Any] = columns
    if not all(mask.all() for mask in present):
        if len(set(map(len, columns))) > 1:
            raise InputError(
                f"group {shown(group)} has missing values, and its tests have"
                f" {listed(map(len, columns))} results, so people cannot be matched"
            )
        mask = np.logical_and.reduce(present)
        kept = [c[mask] if isinstance(c, np.ndarray) else list(compress(c, mask)) for c in columns]
    if not all(map(len, kept)):
        cause = "" if kept is columns else ": nobody in it has a result for every test"
        raise InputError(f"group {shown(group)} is empty{cause}")
    return kept


def _count(pair: object, test: str) -> tuple[int, int]:
    parts = pair.split("/") if isinstance(pair, str) else several(pair, "a count")
    if len(parts) != 2:
        raise InputError(f"write a count of {shown(test)} as correct/total, not {shown(pair)}")
    n = whole(parts[1], f"a group's size for {shown(test)}", least=1)
    return whole(parts[0], f"the correct count of {shown(test)} out of {shown(n)}", 0, n), n


def _size_notes(tests: Mapping[str, Marker | Tally]) -> list[str]:
    if len({test.n for test in tests.values()}) == 1:
        return []
    return ["The tests' group sizes differ, so they were not all made on the same people."]
