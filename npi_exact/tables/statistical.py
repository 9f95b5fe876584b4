"""SPSS, Stata and SAS files, with their value labels and their declared missing values."""

import io
from typing import Any

import numpy as np
import pyreadstat

from npi_exact.studies.cells import Absent, Array, Cells
from npi_exact.studies.series import cells_of
from npi_exact.tables.frames import columns_table
from npi_exact.tables.sheet import Sheet, Wanted
from npi_exact.tables.value_labels import labelled
from npi_exact.tables.workbooks import reading_as


def statistical_table(
    data: bytes, kind: str, encoding: str, catalog: bytes | None, wanted: Wanted
) -> Sheet:
    """SAS keeps its value labels in a `catalog`. Rows are numbered from 1, as the packages do."""
    options: dict[str, Any] = {"output_format": "dict"}
    if encoding != "utf-8" and kind != ".por":
        options["encoding"] = encoding
    if kind not in (".xpt", ".por"):
        options["user_missing"] = True
    reader = getattr(pyreadstat, "read_" + ("xport" if kind == ".xpt" else kind[1:]))
    with reading_as(kind):
        _, about = reader(io.BytesIO(data), metadataonly=True, **options)
        labels = about.value_labels
        if catalog:
            _, formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog), output_format="dict")
            labels = formats.value_labels
    names, types = about.column_names, about.readstat_variable_types

    def read(indices: list[int]) -> list[Cells]:
        chosen = [names[i] for i in indices]
        with reading_as(kind):
            columns, found = reader(io.BytesIO(data), usecols=list(set(chosen)), **options)
        return [
            labelled(
                _stored(columns[name], types[name]),
                labels.get(about.variable_to_label.get(name), {}),
                [(bounds["lo"], bounds["hi"]) for bounds in found.missing_ranges.get(name, ())],
            )
            for name in chosen
        ]

    return columns_table(names, read, lambda i: types[names[i]] == "string", wanted, first_row=1)


def _stored(column: list[Any], kind: str) -> Cells:
    """Among numbers, letters are the missing values .a to .z."""
    if kind == "float":  # Stata's usual type. As a double it would gain digits that nobody typed.
        column = [float(str(np.float32(c))) if isinstance(c, float) else c for c in column]
    if kind != "string" and str in map(type, column):
        return Array.of([Absent(f".{cell}") if isinstance(cell, str) else cell for cell in column])
    return cells_of(column)
