"""One row of a table of values: what it asks for, and the exact answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from npi_exact import limits
from npi_exact.arithmetic.parsing import several, whole
from npi_exact.errors import InputError
from npi_exact.quantities.columns import Column, implied_cells
from npi_exact.quantities.optima import Optima
from npi_exact.quantities.quantity import Inputs, Quantity

_NUMBERED = re.compile(r"(\w+)_(\d{1,3})")


@dataclass(frozen=True)
class Problem:
    quantity: Quantity
    inputs: Inputs

    @classmethod
    def of(cls, quantity: Quantity, case: Inputs) -> "Problem":
        """From a grid's case, which may hold more than this quantity takes."""
        return cls(quantity, {column.keyword: case[column.keyword] for column in quantity.inputs})

    @classmethod
    def read(cls, quantity: Quantity, cells: Mapping[str, str]) -> "Problem":
        groups = _groups(quantity, cells)
        inputs: Inputs = {}
        for column in sorted(quantity.inputs, key=lambda column: bool(column.at_most)):
            values = [_read(column, header, cells) for header in column.headers(groups)]
            if column.at_most:
                bounds = zip(
                    column.headers(groups), several(inputs[column.at_most], ""), strict=True
                )
                for value, (header, most) in zip(values, bounds, strict=True):
                    whole(value, header, most=most)
            inputs[column.keyword] = values if column.per_group else values[0]
        return cls(quantity, inputs)

    @property
    def cells(self) -> dict[str, str]:
        cells = implied_cells(self.inputs)
        for column in self.quantity.inputs:
            cells |= column.cells(self.inputs[column.keyword])
        return cells

    @cached_property
    def optima(self) -> Optima | None:
        return self.quantity.search(**self.inputs) if self.quantity.search else None

    @cached_property
    def exact(self) -> Fraction:
        return self.optima.chosen_value if self.optima else self.quantity.exact(**self.inputs)

    @property
    def bits(self) -> int:
        """Roughly the length of the numbers in its working, which the time follows."""
        data = self.inputs.get("data", ())
        n = list(map(len, data)) or several(self.inputs.get("n", 1), "n")
        return limits.binomial_bits(max(n), self.largest_m) * len(n)

    @property
    def largest_m(self) -> int:
        return int(max(several(self.inputs.get("m", 1), "m")))


def _groups(quantity: Quantity, cells: Mapping[str, str]) -> int:
    """The last group of which the row has any input."""
    stems = {column.header.removesuffix("_i") for column in quantity.inputs if column.per_group}
    matches = (_NUMBERED.fullmatch(header) for header, cell in cells.items() if cell)
    numbers = [int(match[2]) for match in matches if match and match[1] in stems]
    groups = max([quantity.groups.start, *numbers])
    if groups not in quantity.groups:
        raise InputError(
            f"{quantity.name} takes at most {quantity.groups[-1]} groups, not {groups}"
        )
    return groups


def _read(column: Column, header: str, cells: Mapping[str, str]) -> Any:
    if not cells.get(header):
        raise InputError(f"column {header!r} is missing or empty")
    return column.read(cells[header], header)
