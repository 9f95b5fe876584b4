"""From the labels in the group column to ordered groups."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from npi_exact.arithmetic.parsing import several
from npi_exact.errors import InputError, listed, option, shown
from npi_exact.studies.cells import Absent, Mask, spellings_of, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import MAYBE_RESULTS, MISSING
from npi_exact.studies.spelling import Index, fold, tidy
from npi_exact.studies.values import Indices
from npi_exact.tables.names import split, split_all

NO_GROUP, LEFT_OUT, NOT_CHOSEN, _UNKNOWN = -1, -2, -3, -4

_MISSING_LABELS = MISSING - MAYBE_RESULTS


class Grouping(NamedTuple):
    """The groups' names, and for each row its group's index, or else why it has none."""

    names: list[str]
    of_row: Indices


def labels_in(column: Column) -> Index:
    return Index(text for cell in column.labels.distinct for text in spellings_of(cell))


def assign_groups(
    column: Column, order: Any, leave_out: Iterable[object], missing: Index, chosen: Mask | None
) -> Grouping:
    """`missing` has the user's codes for no value. Rows that are not `chosen` need no group."""
    cells = column.labels
    texts = [tidy(text_of(cell)) for cell in cells.distinct]
    if not any(texts):
        raise InputError(f"column {shown(column.name)} is empty")
    if order is None:
        labels = dict.fromkeys(text for text in texts if fold(text) not in _MISSING_LABELS)
        raise InputError(
            f"give the groups in order with {option('order')}; column"
            f" {shown(column.name)} has {listed(labels)}"
        )
    known = labels_in(column)
    groups = _parse_order(order, known)
    named = [(label, i) for i, group in enumerate(groups) for label in group]
    named += [(label, LEFT_OUT) for label in split_all(leave_out, known, "label")]
    typed = Index(label for label, _ in named)
    for label, times in Counter(typed.names).items():
        if times > 1:
            raise InputError(f"the label {shown(label)} is given twice")

    def group_of(cell: object) -> int:
        spellings = spellings_of(cell)
        if found := {named[i][1] for i in typed.find(*spellings)}:
            return found.pop() if len(found) == 1 else _UNKNOWN
        is_declared = isinstance(cell, Absent) or missing.find(*spellings)
        return NO_GROUP if is_declared or fold(spellings[0]) in _MISSING_LABELS else _UNKNOWN

    of_row = cells.spread(map(group_of, cells.distinct), np.int32)
    if chosen is not None:
        of_row[~chosen] = NOT_CHOSEN
    if of_row.min() == _UNKNOWN:
        problem = "is not in the order: add it, correct it, or name it in"
        raise column.error(int(of_row.argmin()), f"{problem} {option('leave_out')}")
    return Grouping(["+".join(group) for group in groups], of_row)


def members(of_row: Indices, count: int) -> list[Indices]:
    """For each index below `count`, the rows that have it."""
    if count <= 16:
        return [np.flatnonzero(of_row == index) for index in range(count)]
    order = np.argsort(of_row, kind="stable")
    return list(np.split(order, of_row[order].searchsorted(np.arange(count + 1)))[1:-1])


def _parse_order(order: Any, labels: Index) -> list[list[str]]:
    groups = []
    for entry in several(order, "the order"):
        if isinstance(entry, list | tuple):
            groups.append(split_all(entry, labels, "label"))
        else:
            groups += split(str(entry), labels, "label", merging=True)
    return groups
