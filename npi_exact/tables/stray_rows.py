"""Rows that would be taken for people and are not, or the reverse."""

import re
from collections.abc import Sequence

from npi_exact.arithmetic.parsing import DECIMAL
from npi_exact.errors import InputError, shown
from npi_exact.tables.groups import LEFT_OUT, NO_GROUP
from npi_exact.tables.names import fold
from npi_exact.tables.sheet import Column, Sheet

_SUMMARY = re.compile(
    r"(?:grand |sub)?totals?|sum|mean|average|median|sd|m(?:in|ax)(?:imum)?", re.IGNORECASE
)
_FILLERS = {"of", "for", "all", "group"}
_FIRST_NAMES = {"min", "max"}


def check_merged_cells(column: Column, of_row: list[int]) -> None:
    """A label written once for a block of rows would leave the rest of the block out."""
    labelled = [group for group in of_row if group != NO_GROUP]
    spellings = {cell for cell in column.cells if cell.strip()}
    if len(labelled) < len(of_row) and len(labelled) == len(spellings) and of_row[0] != NO_GROUP:
        problem = "is no group, and each label stands only once: if cells are merged, fill them in"
        raise column.error(of_row.index(NO_GROUP), problem)


def check_summary_rows(column: Column, groups: Column, of_row: list[int], is_id: bool) -> None:
    """A row such as `Mean (ill)` is not a person. It has no group, or that in place of an ID.

    Elsewhere, as in a column of incomes, `average` may be a value like any other.
    """
    distinct = set(column.cells)
    suspects = set(filter(_SUMMARY.search, distinct))
    found = {}
    for i, cell in enumerate(column.cells if suspects else ()):
        if cell in suspects:
            ignored = _FILLERS.union(_words(groups.cells[i]))
            rest = " ".join(word for word in _words(cell) if word not in ignored)
            if _SUMMARY.fullmatch(rest):
                found[i] = rest
    is_name = len(set(found.values())) == 1 and set(found.values()) < _FIRST_NAMES
    holds_ids = not is_name and (is_id or 2 * len(distinct) > len(column.cells))
    for i in found:
        if of_row[i] == NO_GROUP or (holds_ids and of_row[i] != LEFT_OUT):
            raise column.error(i, "marks a summary, not a person: delete that row")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))


def check_title_rows(table: Sheet, groups: Column, results: Sequence[Column]) -> None:
    """Sorting a sheet with its header leaves people above it."""
    labels = set(map(fold, set(groups.cells))) - {""} if table.titles else set()
    for number, cells in table.titles:
        padded = cells + [""] * len(table.header)
        label, *values = (padded[table.find(column.name)] for column in (groups, *results))
        if fold(label) in labels and any(DECIMAL.match(value.strip()) for value in values):
            raise InputError(
                f"row {number}, column {shown(groups.name)}: {shown(label)} has results, but"
                f" stands above the header in row {table.header_row}"
            )
