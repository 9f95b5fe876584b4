"""Merged cells. A label holds for its whole range, but a result cannot be several people's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from npi_exact.studies.cells import Array, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import MISSING
from npi_exact.tables.sheet import Merge, Sheet


def filled_in(table: Sheet, column: Column) -> Column:
    if not table.merges or not isinstance(column.cells, Array):
        return column
    cells = column.cells.array.copy()
    for merge, covered in _covering(table, column):
        cells[covered] = merge.cell
    return replace(column, cells=Array(cells))


def check_results(table: Sheet, column: Column, persons: np.ndarray | None) -> None:
    """Each row has one of the `persons`, or else is one."""
    for merge, covered in _covering(table, column):
        if text_of(merge.cell).strip().casefold() in MISSING:
            continue
        people = covered.stop - covered.start if persons is None else len(set(persons[covered]))
        if people > 1 or (people and len(merge.columns) > 1):
            problem = "is merged over several results: give each its own cell"
            raise filled_in(table, column).error(covered.start, problem)


def _covering(table: Sheet, column: Column) -> Iterator[tuple[Merge, slice]]:
    place = table.find(column.name) if table.merges else None
    for merge in table.merges:
        if place in merge.columns:
            yield (
                merge,
                slice(*column.rows.searchsorted([merge.rows.start, merge.rows.stop]).tolist()),
            )
