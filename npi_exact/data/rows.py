"""A table's rows: which are used, their groups, and the people and tests that they belong to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from npi_exact.core import integers, parsing
from npi_exact.data import cells, series
from npi_exact.data.assembling import MOST_PEOPLE
from npi_exact.data.cells import (
    Array,
    Factorized,
    FileColumn,
    Indices,
    Mask,
    Values,
    label_of,
    text_of,
)
from npi_exact.data.names import NameIndex, expand_names, match_key, split, split_all
from npi_exact.data.parsing import AMBIGUOUS_MARK, THOUSANDS, Coding, ParsedColumn, parse_columns
from npi_exact.data.readings import MAYBE_RESULTS, MISSING, Reading
from npi_exact.data.study import Counts
from npi_exact.errors import InputError, listed, option, short_repr

# In place of a group's index: the label is missing, is in `leave_out`, fails `where`, or is wrong.
NO_GROUP, LEFT_OUT, NOT_CHOSEN, _UNKNOWN = -1, -2, -3, -4

_MISSING_LABELS = MISSING - MAYBE_RESULTS

# Letter case makes no difference to a label, except in AA, Aa and aa.
_GENOTYPE = re.compile(r"(([a-z])/?\2 ?)+", re.IGNORECASE)


def assign_groups(
    column: FileColumn,
    order: Any,
    leave_out: Iterable[object],
    missing: NameIndex,
    chosen: Mask | None,
) -> tuple[list[str], Indices]:
    """The groups' names, and for each row its group's index, or else why it has none.

    `missing` has the user's codes for no value. Rows that are not `chosen` need no group.
    """
    labels = column.labels
    texts = [label_of(cell) for cell in labels.distinct]
    if not any(texts):
        raise InputError(f"column {short_repr(column.name)} is empty")
    if order is None:
        offered = dict.fromkeys(text for text in texts if match_key(text) not in _MISSING_LABELS)
        raise InputError(
            f"give the groups in order with {option('order')}; column"
            f" {short_repr(column.name)} has {listed(offered)}"
        )
    known = column.labels.spellings()
    groups = parse_order(order, known)
    named = [(label, i) for i, group in enumerate(groups) for label in group]
    if leave_out:
        ordered = NameIndex(label for label, _ in named)
        spelt = map(cells.spellings_of, labels.distinct)
        taken = [
            spelling for spellings in spelt if ordered.find(*spellings) for spelling in spellings
        ]
        others = expand_names(leave_out, known, "label", taken, numeric=lambda _: [])
        named += [(label, LEFT_OUT) for label in dict.fromkeys(others)]
    typed = NameIndex(label for label, _ in named)
    for label, times in Counter(typed.names).items():
        if times > 1:
            raise InputError(f"the label {short_repr(label)} is given twice")

    def group_of(cell: object) -> int:
        spellings = cells.spellings_of(cell)
        if places := {named[i][1] for i in typed.find(*spellings)}:
            return places.pop() if len(places) == 1 else _UNKNOWN
        is_declared = isinstance(cell, cells.UserMissing) or missing.find(*spellings)
        return NO_GROUP if is_declared or match_key(spellings[0]) in _MISSING_LABELS else _UNKNOWN

    row_groups = labels.per_row(map(group_of, labels.distinct), np.int32)
    if chosen is not None:
        row_groups[~chosen] = NOT_CHOSEN
    if row_groups.min() == _UNKNOWN:
        unlisted = dict.fromkeys(labels.codes[row_groups == _UNKNOWN].tolist())
        _, *others = dict.fromkeys(texts[code] for code in unlisted)
        problem = f"is not in the order: add it, correct it, or name it in {option('leave_out')}"
        if others:
            problem += f", where * stands for all. So it is with {listed(others, 100)}"
        raise column.error(int(row_groups.argmin()), problem)
    return ["+".join(group) for group in groups], row_groups


def indices_by_code(codes: Indices, count: int) -> list[Indices]:
    """For each code below `count`, the rows that have it."""
    if count <= 16:  # A few passes are quicker than a sort.
        return [np.flatnonzero(codes == code) for code in range(count)]
    order = np.argsort(codes, kind="stable")
    return list(np.split(order, codes[order].searchsorted(np.arange(count + 1)))[1:-1])


def parse_order(order: Any, labels: NameIndex) -> list[list[str]]:
    """The groups in order, each as the list of labels that it merges."""
    groups = []
    for entry in parsing.as_list(order, "the order"):
        if isinstance(entry, list | tuple):
            groups.append(split_all(entry, labels, "label"))
        else:
            groups += split(str(entry), labels, "label", merging=True)
    return groups


def stack(columns: Sequence[FileColumn], test: str) -> tuple[FileColumn, FileColumn]:
    """Stack a column for each group into one of group labels and one of results."""
    parts = list(map(_without_padding, columns))
    owners = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
    labels = Factorized(owners, [part.name for part in parts])
    return FileColumn("", np.arange(len(owners)), labels), series.StackedColumn.of(test, parts)


def _without_padding(column: FileColumn) -> FileColumn:
    """A column without the blank cells at its end."""
    rest = np.flatnonzero(np.isnan(column.cells.numbers(()).floats))
    blank = rest[column.take(rest).labels.where(lambda cell: not label_of(cell))]
    filled = np.delete(np.arange(len(column.rows)), blank)
    return column.take(np.arange(filled.max(initial=-1) + 1))


class People(NamedTuple):
    """Each row's person, and each person's first row and group."""

    row_persons: Indices
    first_rows: Indices
    groups: Indices


def identify_people(ids: FileColumn, row_groups: Indices) -> People:
    """The people that rows belong to, numbered as they first appear.

    A person's group is that of any row of theirs that has one. Two different groups are an error.
    """
    _, firsts, places = np.unique(_id_numbers(ids), return_index=True, return_inverse=True)
    first_rows = np.sort(firsts)
    row_persons = first_rows.searchsorted(firsts).take(places)
    labelled = np.flatnonzero(row_groups != NO_GROUP)
    persons, earliest = np.unique(row_persons[labelled], return_index=True)
    groups = np.full(len(firsts), NO_GROUP)
    groups[persons] = row_groups[labelled[earliest]]
    if len(clashes := labelled[groups[row_persons[labelled]] != row_groups[labelled]]):
        other_row = ids.rows[labelled[earliest[persons.searchsorted(row_persons[clashes[0]])]]]
        raise ids.error(int(clashes[0]), f"is in another group than in row {other_row}")
    return People(row_persons, first_rows, groups)


def _id_numbers(ids: FileColumn) -> Any:
    """A number for each row, which is the same for all spellings of an ID."""
    if isinstance(ids.cells, Array) and ids.cells.array.dtype.kind in "iu":
        return ids.cells.array
    row_persons = id_codes(ids.labels)
    if len(row_persons) and row_persons.min() < 0:
        raise ids.error(int(row_persons.argmin()), "names no person")
    return row_persons


def id_codes(labels: Factorized) -> Indices:
    """Each row's ID as a number from 0, or -1 if it has none."""
    number: dict[str, int] = {}

    def code(cell: object) -> int:
        key = "" if isinstance(cell, cells.UserMissing) else match_key(text_of(cell))
        return -1 if key in MISSING else number.setdefault(key, len(number))

    return labels.per_row(map(code, labels.distinct), np.intp)


def by_person(
    column: FileColumn, values: Values, persons: Indices, count: int, average: bool
) -> Values:
    """The result of each of `count` people, from the `values` of samples that have `persons`."""
    present = np.flatnonzero(~np.isnan(values.floats))
    # Sort the samples by person, so that each person's are one run.
    samples = present[np.argsort(persons[present], kind="stable")]
    is_first = np.diff(persons[samples], prepend=-1) != 0
    if not average and not is_first.all():
        problem = f"is a person's second result for one test; {option('average')} takes their mean"
        raise column.error(int(samples[~is_first].min()), problem)
    starts = np.flatnonzero(is_first)
    stops = np.append(starts[1:], len(samples))
    results = values.take(samples[starts])
    if len(repeated := np.flatnonzero(stops - starts > 1)):
        spans = zip(starts[repeated].tolist(), stops[repeated].tolist(), strict=True)
        means = [_mean(column, values, samples[start:stop].tolist()) for start, stop in spans]
        results = results.put(repeated, Values.of(means))
    all_missing = np.full(count, np.nan, values.floats.dtype)
    nobody = replace(values, floats=all_missing, exact=None, missing=values.missing or ("",))
    return nobody.put(persons[samples[starts]], results)


def _mean(column: FileColumn, values: Values, samples: list[int]) -> Any:
    """The exact mean of one person's samples. Grades or limits must all be the same."""
    first, *rest = results = [values[i] for i in samples]
    if not values.grades and not any(isinstance(result, Reading) for result in results):
        return integers.plain(sum(rest, first) / len(results))
    for i, result in zip(samples[1:], rest, strict=True):
        if str(result) != str(first):  # Not even 400 and >=400, which sort alike.
            kind = "a grade" if values.grades else "a limit of detection"
            other = short_repr(text_of(column.cells[samples[0]]).strip()).strip("'")
            raise column.error(i, f"cannot be averaged with {other}: {kind} has no value")
    return first if isinstance(first, Reading) else integers.plain(first)


def with_any_label(column: FileColumn, asked: Sequence[Any]) -> tuple[list[str], Mask]:
    """The labels asked for, and the rows that have one of them."""
    known = column.labels.spellings()
    labels = NameIndex(split_all(asked, known, "label"))
    as_spelt = {known.names[i] for label in labels.names for i in known.find(label)}

    def is_asked(cell: object) -> bool:
        if _GENOTYPE.fullmatch(label_of(cell)):
            return text_of(cell) in as_spelt
        return bool(labels.find(*cells.spellings_of(cell)))

    return labels.names, column.labels.where(is_asked)


def censoring(column: FileColumn, asked: Sequence[Any], missing: NameIndex) -> tuple[Mask, Mask]:
    """The rows whose status is one of the labels `asked` for, and those that have no status."""
    _, is_censored = with_any_label(column, asked)

    def is_missing(cell: object) -> bool:
        spellings = cells.spellings_of(cell)
        is_declared = isinstance(cell, cells.UserMissing) or bool(missing.find(*spellings))
        return is_declared or match_key(spellings[0]) in _MISSING_LABELS

    return is_censored, column.labels.where(is_missing) & ~is_censored


def by_test(column: FileColumn, values: FileColumn, typed: list[Any]) -> dict[str, Indices]:
    """In long form, each chosen test's rows."""
    column = column.factorized()
    column.refuse(lambda cell: not label_of(cell), "names no test")
    labels = column.labels

    def rows_of(names: list[str]) -> list[Indices]:
        tests = NameIndex(names)
        column.refuse(lambda cell: len(tests.find(text_of(cell))) > 1, "may be either of two tests")
        places = (min(tests.find(text_of(cell)), default=-1) for cell in labels.distinct)
        return indices_by_code(labels.per_row(places, np.intp), len(names))

    def numeric(names: list[str]) -> list[str]:
        pairs = zip(names, rows_of(names), strict=True)
        return [name for name, rows in pairs if cells.holds_numbers(values.take(rows))]

    known = NameIndex(dict.fromkeys(label_of(cell) for cell in labels.distinct))
    names = expand_names(typed, known, "test", numeric=numeric)
    if len(set(names)) < len(names):
        raise InputError(f"a test is given twice in {listed(names)}")
    return dict(zip(names, rows_of(names), strict=True))


def counts_in(column: FileColumn, separator: str | None, decimal: str | None) -> Counts:
    """How many people each row of a frequency table stands for."""
    problem = f"is not a count: a whole number from 0 to {MOST_PEOPLE:,}"
    column = column.factorized()
    column.refuse(lambda cell: not text_of(cell).strip()[:1].isdigit(), problem)
    if decimal is None:
        is_ambiguous = THOUSANDS.fullmatch
        column.refuse(lambda c: isinstance(c, str) and bool(is_ambiguous(c)), AMBIGUOUS_MARK)
    # Not as grades, whatever order the column declares.
    unordered = FileColumn(column.name, column.rows, replace(column.labels, order=()))
    (values,) = parse_columns([ParsedColumn(unordered, Coding())], separator, decimal)
    is_count = (values.floats <= MOST_PEOPLE) & (values.floats == np.floor(values.floats))
    if values.exact is not None:
        is_count &= [held is None for held in values.exact]
    if not is_count.all():
        raise column.error(int(is_count.argmin()), problem)
    return values.floats.astype(np.int64)
