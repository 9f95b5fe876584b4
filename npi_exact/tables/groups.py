"""From the labels in the group column to ordered groups."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from npi_exact.arithmetic.parsing import several
from npi_exact.errors import InputError, listed, option, shown
from npi_exact.studies.readings import MISSING
from npi_exact.tables.names import fold, matches, split, split_all, tidy
from npi_exact.tables.sheet import Column

NO_GROUP, LEFT_OUT = -1, -2

# "None" and "-" are often real labels: no disease, a negative result.
_MISSING_LABELS = MISSING - {"none", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}


class Grouping(NamedTuple):
    """The groups' names, and for each row its group's index, `NO_GROUP` or `LEFT_OUT`."""

    names: list[str]
    of_row: list[int]


def assign_groups(column: Column, order: Any, leave_out: Iterable[object]) -> Grouping:
    counts = Counter(column.cells)
    labels = [label for label in counts if fold(label) not in _MISSING_LABELS]
    if not any(map(tidy, counts)):
        raise InputError(f"column {shown(column.name)} is empty")
    if order is None:
        raise InputError(
            f"give the groups in order with {option('order')}; column"
            f" {shown(column.name)} has {listed(dict.fromkeys(map(tidy, labels)))}"
        )
    groups = _parse_order(order, counts)
    named = [(label, i) for i, group in enumerate(groups) for label in group]
    named += [(label, LEFT_OUT) for label in split_all(leave_out, counts, "label")]
    typed = [label for label, _ in named]
    for label, times in Counter(typed).items():
        if times > 1:
            raise InputError(f"the label {shown(label)} is given twice")

    def group_of(label: str) -> int:
        found = {named[i][1] for i in matches(label, typed)}
        if len(found) == 1:
            return found.pop()
        if not found and fold(label) in _MISSING_LABELS:
            return NO_GROUP
        problem = "is not in the order: add it, correct it, or name it in"
        raise column.error_at(label, f"{problem} {option('leave_out')}")

    index = {label: group_of(label) for label in counts}
    return Grouping(["+".join(group) for group in groups], [index[cell] for cell in column.cells])


def _parse_order(order: Any, labels: Counter[str]) -> list[list[str]]:
    groups = []
    for entry in several(order, "the order"):
        if isinstance(entry, list | tuple):
            groups.append(split_all(entry, labels, "label"))
        else:
            groups += split(str(entry), labels, "label", merging=True)
    return groups
