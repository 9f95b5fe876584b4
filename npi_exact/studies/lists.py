"""Each test's results, from one list or array per group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from npi_exact.errors import InputError, shown
from npi_exact.studies.assembling import Results
from npi_exact.studies.cells import Array, Cells, Coded, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import Value, parse_value
from npi_exact.studies.scales import Scale
from npi_exact.studies.series import cells_of, joined
from npi_exact.studies.sifting import REMEDY, sift
from npi_exact.studies.values import Values


def results_of(
    by_test: Mapping[str, Sequence[Any]], groups: Sequence[str], scales: Sequence[Scale]
) -> dict[str, list[Results]]:
    """Arrays of finite floats are only copied. Any other test's cells are judged together."""
    tests: dict[str, list[Results]] = {test: [] for test in by_test}
    columns, their_scales = [], []
    for (test, results), scale in zip(by_test.items(), scales, strict=True):
        parts = [_cells(group, test) for group in results]
        clean = [part.array for part in parts if isinstance(part, Array) and _is_clean(part.array)]
        if len(clean) == len(parts) and not (scale.levels or scale.missing):
            tests[test] = [Results(Values(array.copy())) for array in clean]
        else:
            columns.append(_Pooled.of(test, groups, parts))
            their_scales.append(scale)
    for column, cells in zip(columns, sift(columns, their_scales), strict=True):
        values = cells.values(_parse)
        spans = pairwise(column.starts)
        tests[column.name] = [Results(values.take(np.arange(*span))) for span in spans]
    return tests


def _cells(results: Any, test: str) -> Cells:
    is_sequence = isinstance(results, Iterable) and not isinstance(results, str | bytes | Mapping)
    if not is_sequence or getattr(results, "ndim", 1) != 1 or hasattr(results, "columns"):
        raise InputError(f"{shown(test)} needs one list of results per group, not {shown(results)}")
    return cells_of(results)


def _is_clean(array: Any) -> bool:
    return bool(array.dtype.kind == "f" and np.isfinite(array).all())


@dataclass(frozen=True, eq=False)
class _Pooled(Column):
    """A test's results in all groups, one group after another."""

    groups: Sequence[str]
    starts: Sequence[int]

    @classmethod
    def of(cls, test: str, groups: Sequence[str], parts: Sequence[Cells]) -> "_Pooled":
        orders = {tuple(map(text_of, part.order)) for part in parts if isinstance(part, Coded)}
        if len(orders - {()}) > 1:
            raise InputError(f"the groups of {shown(test)} declare different categories")
        starts = np.cumsum([0, *map(len, parts)]).tolist()
        return cls(test, np.arange(starts[-1]), joined(parts), groups, starts)

    def place(self, row: int) -> str:
        group = int(np.searchsorted(self.starts, row, "right")) - 1
        where = f"position {row - self.starts[group]}"
        return f"test {shown(self.name)}, group {shown(self.groups[group])}, {where}"


def _parse(cell: object) -> Value | None:
    try:
        return parse_value(cell, "a measurement")
    except InputError as error:
        raise InputError(f"cannot be used, as {error}; {REMEDY}") from None
