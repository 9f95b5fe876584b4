"""How thresholds are written."""

from collections.abc import Sequence
from typing import Annotated

from npi_exact.output.forms import Form, Json, numbered
from npi_exact.output.records import Number
from npi_exact.output.style import Style
from npi_exact.thresholds.gaps import Threshold

_KEYS = ("from", "to", "value")
_END = {"type": ["string", "null"]}


def values_text(thresholds: Sequence[Threshold]) -> str:
    return ", ".join(str(threshold.value) for threshold in thresholds)


def gap_text(threshold: Threshold) -> str:
    return f"({threshold.low or '-inf'}, {threshold.high or 'inf'})"


def _cells(thresholds: Sequence[Threshold], _: Style) -> dict[str, str]:
    gaps = " ".join(map(gap_text, thresholds))
    return {"Threshold": values_text(thresholds), "Gap": gaps} if thresholds else {}


def _columns(thresholds: Sequence[Threshold], _: Style) -> Json:
    return numbered(threshold=(t.value.label or Number(t.value) for t in thresholds))


def _json(thresholds: Sequence[Threshold], _: Style) -> Json:
    return {"thresholds": [dict(zip(_KEYS, t.texts, strict=True)) for t in thresholds]}


_THRESHOLD = {
    "type": "object",
    "required": list(_KEYS),
    "properties": {"from": _END, "to": _END, "value": {"type": "string"}},
}
_SCHEMA = {
    "required": ["thresholds"],
    "properties": {"thresholds": {"type": "array", "items": _THRESHOLD}},
}
Thresholds = Annotated[tuple[Threshold, ...], Form(_SCHEMA, _json, _cells, _columns, merged=True)]
