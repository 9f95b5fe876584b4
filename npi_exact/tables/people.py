"""From rows of samples to one result per person and test."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from npi_exact.arithmetic.integers import fast_fraction, plain
from npi_exact.errors import option, shown
from npi_exact.studies.readings import MISSING, Reading, Value
from npi_exact.tables.groups import NO_GROUP
from npi_exact.tables.names import fold
from npi_exact.tables.sheet import Column


class Samples(NamedTuple):
    """One test's cells, the index of each among all rows, and their values."""

    column: Column
    indices: Sequence[int]
    values: list[Value | None]


class People(NamedTuple):
    """For each person: a row to name them by, their group, and each test's result."""

    rows: Sequence[int]
    groups: list[int]
    results: list[list[Value | None]]


def collect(ids: Column, of_row: list[int], tests: list[Samples], average: bool) -> People:
    keys = {cell: fold(cell) for cell in dict.fromkeys(ids.cells)}
    number: dict[str, int] = {}
    rows: list[int] = []
    groups: list[int] = []
    person_of_row = []
    for i, (cell, group) in enumerate(zip(ids.cells, of_row, strict=True)):
        if keys[cell] in MISSING:
            raise ids.error(i, "names no person")
        person = number.setdefault(keys[cell], len(number))
        if person == len(rows):
            rows.append(ids.rows[i])
            groups.append(group)
        elif groups[person] == NO_GROUP:
            groups[person] = group
        elif group not in (groups[person], NO_GROUP):
            raise ids.error(i, f"is in another group than in row {rows[person]}")
        person_of_row.append(person)
    results = [_results(samples, person_of_row, len(rows), average) for samples in tests]
    return People(rows, groups, results)


def _results(
    samples: Samples, person_of_row: list[int], people: int, average: bool
) -> list[Value | None]:
    results: list[Value | None] = [None] * people
    repeats: dict[int, list[Value]] = defaultdict(list)
    for i, (row, value) in enumerate(zip(samples.indices, samples.values, strict=True)):
        person = person_of_row[row]
        first = results[person]
        if value is None:
            continue
        if first is None:
            results[person] = value
        elif not average:
            problem = f"is a person's second result for one test; {option('average')}"
            raise samples.column.error(i, f"{problem} takes their mean")
        elif not isinstance(first, Reading) and not isinstance(value, Reading):
            repeats[person].append(value)
        elif value != first:
            problem = f"cannot be averaged with {shown(first)}: a limit of detection has no value"
            raise samples.column.error(i, problem)
    for person, more in repeats.items():
        terms = [v if isinstance(v, Fraction) else repr(v) for v in (results[person], *more)]
        results[person] = plain(sum(map(fast_fraction, terms), fast_fraction(0)) / len(terms))
    return results
