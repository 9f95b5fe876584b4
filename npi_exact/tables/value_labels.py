"""Codes that a statistics package has labelled, or declared to be missing."""

from collections.abc import Mapping, Sequence
from typing import Any

from npi_exact.studies.cells import Absent, Cells, Coded, Labelled


def labelled(cells: Cells, labels: Mapping[Any, str], missing: Sequence[tuple[Any, Any]]) -> Cells:
    """The cells with their codes' `labels`, and marked where they lie in a `missing` range."""
    if not labels and not missing:
        return cells

    def described(code: Any) -> object:
        if code is None or code != code or isinstance(code, Absent):
            return code
        if any(low <= code <= high for low, high in missing):
            return Absent(_shortest(code))
        return Labelled(_shortest(code), labels[code]) if code in labels else code

    coded = cells.coded()
    order = map(described, sorted(code for code in labels if not isinstance(code, str)))
    grades = [cell for cell in order if isinstance(cell, Labelled)]
    is_a_scale = len({cell.label for cell in grades}) == len(grades)
    return Coded(coded.codes, list(map(described, coded.distinct)), grades if is_a_scale else ())


def _shortest(code: object) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")
