"""Cells that know where they stand, so that an error can point at one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from npi_exact.errors import InputError, shown
from npi_exact.studies.cells import Cells, Coded, text_of
from npi_exact.studies.values import Indices


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    rows: Indices
    cells: Cells

    def place(self, row: int) -> str:
        return f"row {row}, column {shown(self.name) if self.name else 'with no name'}"

    def error(self, index: int, problem: str) -> InputError:
        text = text_of(self.cells[index]).strip()
        return InputError(f"{self.place(int(self.rows[index]))}: {shown(text)} {problem}")

    def refuse(self, is_wrong: Callable[[object], bool], problem: str) -> None:
        """Raise the error of the first cell that is wrong, if any is."""
        labels = self.labels
        if any(map(is_wrong, labels.distinct)):
            raise self.error(int(labels.where(is_wrong).argmax()), problem)

    def take(self, indices: Indices) -> Self:
        """The cells at rising `indices`."""
        if len(indices) == len(self.rows):
            return self
        return replace(self, rows=self.rows.take(indices), cells=self.cells.take(indices))

    def coded(self) -> Self:
        """The column with each distinct cell held once, so that `labels` costs nothing."""
        return replace(self, cells=self.cells.coded())

    @property
    def labels(self) -> Coded:
        return self.cells.coded()
