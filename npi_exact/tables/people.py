"""From rows of samples to one result per person and test."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from npi_exact.arithmetic.integers import plain
from npi_exact.errors import option, shown
from npi_exact.studies.cells import Absent, Array, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import MISSING, Reading
from npi_exact.studies.spelling import fold
from npi_exact.studies.values import Indices, Values
from npi_exact.tables.groups import NO_GROUP


class People(NamedTuple):
    """Each row's person, and each person's first row and group."""

    of_row: Indices
    first_rows: Indices
    groups: Indices


def identify(ids: Column, group_of_row: Indices) -> People:
    """People are numbered in the order in which they first appear."""
    _, firsts, places = np.unique(_keys(ids), return_index=True, return_inverse=True)
    first_rows = np.sort(firsts)
    of_row = first_rows.searchsorted(firsts).take(places)
    labelled = np.flatnonzero(group_of_row != NO_GROUP)
    persons, earliest = np.unique(of_row[labelled], return_index=True)
    groups = np.full(len(firsts), NO_GROUP)
    groups[persons] = group_of_row[labelled[earliest]]
    if len(clashes := labelled[groups[of_row[labelled]] != group_of_row[labelled]]):
        other = ids.rows[labelled[earliest[persons.searchsorted(of_row[clashes[0]])]]]
        raise ids.error(int(clashes[0]), f"is in another group than in row {other}")
    return People(of_row, first_rows, groups)


def _keys(ids: Column) -> Any:
    """A number for each row, which is the same for all spellings of an ID."""
    cells = ids.cells
    if isinstance(cells, Array) and cells.array.dtype.kind in "iu":
        return cells.array
    labels = ids.labels
    number: dict[str, int] = {}
    keys = ("" if isinstance(cell, Absent) else fold(text_of(cell)) for cell in labels.distinct)
    of_row = labels.spread(
        (-1 if key in MISSING else number.setdefault(key, len(number)) for key in keys), np.intp
    )
    if len(of_row) and of_row.min() < 0:
        raise ids.error(int(of_row.argmin()), "names no person")
    return of_row


def by_person(
    column: Column, values: Values, persons: Indices, count: int, average: bool
) -> Values:
    """The result of each of `count` people, from the `values` of samples that have `persons`."""
    present = np.flatnonzero(~np.isnan(values.floats))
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
    nobody = Values(np.full(count, np.nan, values.floats.dtype), grades=values.grades)
    lacking = values.missing or ("",)
    return replace(nobody.put(persons[samples[starts]], results), missing=lacking)


def _mean(column: Column, values: Values, samples: list[int]) -> Any:
    first, *rest = results = [values[i] for i in samples]
    if not values.grades and not any(isinstance(result, Reading) for result in results):
        return plain(sum(rest, first) / len(results))
    for i, result in zip(samples[1:], rest, strict=True):
        if result != first:
            kind = "a grade" if values.grades else "a limit of detection"
            other = shown(text_of(column.cells[samples[0]]).strip()).strip("'")
            raise column.error(i, f"cannot be averaged with {other}: {kind} has no value")
    return first if isinstance(first, Reading) else plain(first)
