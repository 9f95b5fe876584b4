"""What the rows of all analyses share: their types of field, and ways to arrange them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Annotated, Protocol, TypeVar

from npi_exact.core.criterion import Criterion
from npi_exact.core.decimals import for_parsers
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, Json, Style, each, optional, record
from npi_exact.report.tables import NumberText
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.thresholds.gaps import Threshold


class RowOfTest(Protocol):
    @property
    def test(self) -> str: ...


class ClassifiedRow(RowOfTest, Protocol):
    """A test at its thresholds for one criterion."""

    @property
    def n(self) -> tuple[int, ...]: ...
    @property
    def m(self) -> tuple[int, ...]: ...
    @property
    def criterion(self) -> AnyCriterion: ...
    @property
    def method(self) -> str: ...
    @property
    def correct(self) -> tuple[int, ...]: ...
    @property
    def thresholds(self) -> tuple[Threshold, ...]: ...


def papers_criterion(row: ClassifiedRow) -> Criterion:
    """A row's required counts and m, in an analysis that takes no criterion of one's own."""
    assert isinstance(row.criterion, Criterion)
    return row.criterion


RowT = TypeVar("RowT", bound=RowOfTest)
_Item = TypeVar("_Item")


def by_test(rows: Iterable[RowT]) -> dict[str, list[RowT]]:
    """Each test's rows, in their order."""
    grouped: dict[str, list[RowT]] = {}
    for row in rows:
        grouped.setdefault(row.test, []).append(row)
    return grouped


def column_by_column(table: Iterable[Sequence[_Item]]) -> tuple[_Item, ...]:
    """The entries of a table, read down each column in turn.

    Rows of results are worked out step by step of a sweep, and reported test by test or pair by
    pair.
    """
    return tuple(chain.from_iterable(zip(*table, strict=True)))


@dataclass(frozen=True)
class Resamples:
    """How a result was resampled.

    Attributes
    ----------
    resamples : int
        The number of bootstrap resamples. If unpaired tests differ in it, the fewest.
    seed : int
        The seed that picked them.
    """

    resamples: fields.Integer
    seed: fields.Integer


_KEYS = ("from", "to", "value")
_END = {"type": ["string", "null"]}


def values_text(thresholds: Sequence[Threshold]) -> str:
    return ", ".join(str(threshold.value) for threshold in thresholds)


def gap_text(threshold: Threshold) -> str:
    """The open interval between the results on either side of a threshold, as `(52, 54)`."""
    return f"({threshold.low or '-inf'}, {threshold.high or 'inf'})"


def _cells(thresholds: Sequence[Threshold], _: Style) -> dict[str, str]:
    """Thresholds as the cells of a table for people."""
    gaps = " ".join(map(gap_text, thresholds))
    return {"Threshold": values_text(thresholds), "Gap": gaps} if thresholds else {}


def _columns(thresholds: Sequence[Threshold], _: Style) -> Json:
    """Thresholds as the columns of a CSV file: `threshold_1` and so on."""
    return fields.numbered(threshold=(t.value.label or NumberText(t.value) for t in thresholds))


def _json(thresholds: Sequence[Threshold], _: Style) -> Json:
    return {"thresholds": [dict(zip(_KEYS, t.texts, strict=True)) for t in thresholds]}


_THRESHOLD = fields.defined(
    "Threshold", fields.object_of(**{"from": _END, "to": _END, "value": fields.TEXT.schema})
)
_SCHEMA = {
    "required": ["thresholds"],
    "properties": {"thresholds": {"type": "array", "items": _THRESHOLD}},
}
Thresholds = Annotated[
    tuple[Threshold, ...], FieldSerializer(_SCHEMA, _json, _cells, _columns, merged=True)
]


def held_out_field(row_type: type) -> FieldSerializer:
    """The serializer of corrected counts. In schema 1 they had other keys, from leaving one out."""
    current = optional(record(row_type))
    stored = fields.object_of(surely=fields.COUNTS.schema, possibly=fields.COUNTS.schema)
    schemas = [*current.schema["anyOf"], fields.defined("HeldOutInSchema1", stored)]
    return replace(current, schema={"anyOf": schemas})


FractionalCounts = Annotated[tuple[Fraction, ...], each(fields.APPROXIMATION)]


def _end_json(end: float, style: Style) -> Json:
    """One end of a confidence interval. It is a float, so it has no exact value and few digits."""
    return {"exact": None, "decimal": for_parsers(Fraction(end), min(style.digits or 10, 10))}


_INTERVAL = FieldSerializer(
    fields.defined(
        "ConfidenceInterval", fields.object_of(lower=fields.VALUE.schema, upper=fields.VALUE.schema)
    ),
    json=lambda ends, style: {name: _end_json(end, style) for name, end in vars(ends).items()},
    csv=lambda ends, style: {
        name: fields.APPROXIMATION.json(end, style) for name, end in vars(ends).items()
    },
)
OptionalInterval = Annotated[ConfidenceInterval | None, optional(_INTERVAL)]

_RANGE = FieldSerializer(fields.COUNTS.schema | {"minItems": 2, "maxItems": 2}, fields.COUNTS.json)
PredictionIntervals = Annotated[tuple[tuple[int, int], ...] | None, optional(each(_RANGE))]
