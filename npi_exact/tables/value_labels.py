"""Codes that a statistics package has labelled, or declared to be missing."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from npi_exact.studies.cells import Absent, Cells, Coded, Labelled
from npi_exact.studies.spelling import Index

_CUSTOMARY_FOR_NO_RESULT = re.compile(r"-1|-?(7+|8+|9+|9+[678])")


def labelled(cells: Cells, labels: Mapping[Any, str], missing: Sequence[tuple[Any, Any]]) -> Cells:
    """The cells with their codes' `labels`, and marked where they lie in a `missing` range."""
    if not labels and not missing:
        return cells
    coded = cells.coded()
    labels_used = Index(labels.values())
    by_code = not any(labels_used.find(_shortest(code)) for code in labels)
    apart = _standing_apart(labels, coded.distinct)

    def described(code: Any) -> object:
        if code is None or code != code or isinstance(code, Absent):
            return code
        if any(low <= code <= high for low, high in missing):
            return Absent(_shortest(code))
        if code not in labels:
            return code
        return Labelled(_shortest(code), labels[code], by_code, code in apart)

    order = map(described, sorted(code for code in labels if not isinstance(code, str)))
    grades = [cell for cell in order if isinstance(cell, Labelled)]
    is_a_scale = len({cell.label for cell in grades}) == len(grades)
    return Coded(coded.codes, list(map(described, coded.distinct)), grades if is_a_scale else ())


def _standing_apart(labels: Mapping[Any, str], values: Sequence[object]) -> set[float]:
    """The labelled codes such as -1, 9 and 998 that do not continue a run of other values.

    >>> _standing_apart({8: "refused", 9: "unknown"}, [1, 2])
    {8, 9}
    >>> _standing_apart({9: "worst"}, [6, 7, 8]), _standing_apart({-1: "down", 1: "up"}, [0])
    (set(), set())
    """
    numeric = [code for code in labels if not isinstance(code, str)]
    apart = {code for code in numeric if _CUSTOMARY_FOR_NO_RESULT.fullmatch(_shortest(code))}
    if not apart:
        return apart
    others, is_centred = {*numeric, *values} - apart, min(numeric) == -max(numeric)
    for code in sorted(apart, key=abs):
        if code - 1 in others or (code < 0 and is_centred):
            apart.remove(code)
            others.add(code)
    return apart


def _shortest(code: object) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")
