"""Typed rows. A field's `FieldSerializer` gives its text, CSV, JSON and schema.

A row is a frozen dataclass. Its fields and properties are written if their type is `Annotated`
with a serializer, in the order in which they stand.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from npi_exact import errors, limits
from npi_exact.core.decimals import Roundable, for_parsers, for_people, fraction_text, number_text
from npi_exact.core.parsing import whole
from npi_exact.errors import InputError, check_booleans, one_of, option_context, short_repr
from npi_exact.report.document import LAYOUTS
from npi_exact.report.tables import (
    Column,
    NumberText,
    NumericCell,
    PerGroupCell,
    ProbabilityCell,
    Role,
    column,
)

Json: TypeAlias = dict[str, Any]
_Writer: TypeAlias = Callable[[Any, "Style"], Any]

DEFINITIONS: Json = {}


@dataclass(frozen=True)
class Style:
    """How a result is to be written.

    Probabilities have so many significant `digits`, or are `exact` fractions, or for a data frame
    `floats`.

    Advice names options by its `spelling`, and a report may go without its `notes`.
    Tables have a `layout`, and a `label` to be referred to by.
    """

    digits: int | None = None
    exact: bool = False
    floats: bool = False
    spelling: errors.Spelling = errors.as_keyword
    notes: bool = True
    layout: str = "short"
    label: str | None = None

    @classmethod
    @option_context("digits")
    def checked(cls, digits: int | str | None, exact: bool, approximate: bool) -> "Style":
        """The style for the user's `digits` and `exact`, if the result's arithmetic has them."""
        check_booleans(exact=exact)
        if exact and approximate:
            raise InputError("the float path has no exact fractions to show")
        most = limits.FLOAT_DIGITS if approximate else limits.NUMBER_DIGITS
        return cls(None if digits is None else whole(digits, "digits", 1, most), exact)

    def for_tables(self, format: str, layout: str, label: str | None) -> "Style":
        """This style with a layout and a label, if they suit the format."""
        with option_context("layout"):
            if one_of("layout", layout, LAYOUTS) == "wide" and format in ("json", "csv"):
                raise InputError(f"{format} has one layout; the {layout} one is for reading")
        with option_context("label"):
            if label is not None and not re.fullmatch(r"[A-Za-z0-9:._-]+", str(label)):
                raise InputError(
                    f"a label takes letters, digits and :._- only, not {short_repr(label)}"
                )
        if label is not None and format not in ("latex", "html"):
            raise InputError(f"{errors.option('label')} names a table only in LaTeX and HTML")
        if self.exact and self.digits and format != "json":
            raise InputError(f"{errors.option('digits')} has no effect on exact fractions")
        return replace(self, layout=layout, label=label)

    def worded(self, text: str) -> str:
        """A text with any options in it spelt as this interface spells them."""
        return text.worded(self.spelling) if isinstance(text, errors.Advice) else text

    def for_people(self, p: Fraction | Roundable) -> ProbabilityCell:
        if self.exact and isinstance(p, Fraction):
            return ProbabilityCell(fraction_text(p))
        return ProbabilityCell(for_people(p, self.digits or 4))

    def for_parsers(self, p: Any) -> NumberText | float:
        if self.floats:
            return float(p)
        if self.exact and isinstance(p, Fraction):
            return NumberText(fraction_text(p))
        return NumberText(for_parsers(p, self.digits or 15))


@dataclass(frozen=True)
class FieldSerializer:
    """How one type of value is written.

    `text` gives a cell, or several by heading. `csv` gives a cell, a list of them by group, or
    several by name; by default it is `json`. A `merged` value's keys join those of its row.
    JSON has the value of another `attribute`, if one is named. `role` is that of a table's column.
    """

    schema: Json
    json: _Writer = lambda value, _: value
    text: _Writer = lambda value, _: str(value)
    csv: _Writer | None = None
    merged: bool = False
    attribute: str = ""
    role: Role = ""


@cache
def serializers_of(row_type: Any) -> dict[str, FieldSerializer]:
    """The serializer of each field and property whose type is annotated with one, by name."""
    hints = {field.name: field.type for field in fields(row_type)}
    members = (item for base in reversed(row_type.__mro__) for item in vars(base).items())
    for name, member in members:
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            hints[name] = getter.__annotations__["return"]
    return {name: get_args(t)[1] for name, t in hints.items() if get_origin(t) is Annotated}


def names_of(row_type: Any) -> list[str]:
    """The fields and properties that are written."""
    return list(serializers_of(row_type))


def _chosen(row_type: type, names: Iterable[str] | None) -> Iterable[tuple[str, FieldSerializer]]:
    serializers = serializers_of(row_type)
    return serializers.items() if names is None else [(name, serializers[name]) for name in names]


def to_json(row: object, style: Style, names: Iterable[str] | None = None) -> Json:
    """A row's fields as JSON: all that are written, or those that are named."""
    document = {}
    for name, serializer in _chosen(type(row), names):
        value = serializer.json(getattr(row, serializer.attribute or name), style)
        if serializer.merged:
            document.update(value)
        else:
            document[name] = value
    return document


def schema_of(row_type: type, names: Iterable[str] | None = None) -> Json:
    """The JSON Schema of a row's fields.

    Fields with a default are not required, so results stored before one was added still fit.
    """
    always = {field.name for field in fields(row_type) if field.default is MISSING}
    required: list[str] = []
    properties: Json = {}
    for name, serializer in _chosen(row_type, names):
        schema, merged = serializer.schema, serializer.merged
        properties |= schema["properties"] if merged else {name: schema}
        if name in always:
            required += schema["required"] if merged else [name]
    return {"type": "object", "required": required, "properties": properties}


def object_of(**properties: Json) -> Json:
    """The schema of an object that must have all these keys."""
    return {"type": "object", "required": list(properties), "properties": properties}


def defined(name: str, schema: Json) -> Json:
    """Add a schema to the `DEFINITIONS` that all results share, and refer to it."""
    DEFINITIONS[name] = schema
    return {"$ref": f"#/$defs/{name}"}


def table_columns(rows: Sequence[object], style: Style, *names: str) -> list[Column]:
    """These fields of some rows, as a table's columns."""
    table = []
    for name, serializer in _chosen(type(rows[0]), names):
        heading = name.replace("_", " ").capitalize() if len(name) > 1 else name
        texts = [serializer.text(getattr(row, name), style) for row in rows]
        by_heading = texts if isinstance(texts[0], dict) else [{heading: text} for text in texts]
        table += [
            column(h, (cells[h] for cells in by_heading), serializer.role) for h in by_heading[0]
        ]
    return table


def columns(row: object, style: Style, *names: str) -> Json:
    """These fields as the columns of a CSV file or a data frame."""
    cells: Json = {}
    for name, serializer in _chosen(type(row), names):
        value = (serializer.csv or serializer.json)(getattr(row, name), style)
        if isinstance(value, list):
            cells |= numbered(**{name: value})
        elif isinstance(value, dict):
            cells |= {key if serializer.merged else f"{name}_{key}": x for key, x in value.items()}
        else:
            cells[name] = value
    return cells


def numbered(**lists: Iterable[object]) -> Json:
    """One column per group: n_1, n_2 and so on."""
    return {f"{key}_{i}": x for key, values in lists.items() for i, x in enumerate(values, 1)}


def record(row_type: type, merged: bool = False) -> FieldSerializer:
    """The serializer of a row inside another."""
    schema = schema_of(row_type)
    return FieldSerializer(
        schema if merged else defined(row_type.__name__, schema), to_json, merged=merged
    )


def each(item: FieldSerializer) -> FieldSerializer:
    """The serializer of a tuple of values."""
    return FieldSerializer(
        {"type": "array", "items": item.schema},
        json=lambda values, style: [item.json(value, style) for value in values],
        text=lambda values, style: ", ".join(item.text(value, style) for value in values),
        csv=lambda values, style: [(item.csv or item.json)(value, style) for value in values],
    )


def optional(inner: FieldSerializer, text: str = "") -> FieldSerializer:
    """The serializer of a value that may be None, which a table shows as `text`."""
    csv = inner.csv or inner.json
    return FieldSerializer(
        {"anyOf": [inner.schema, {"type": "null"}]},
        json=lambda value, style: None if value is None else inner.json(value, style),
        text=lambda value, style: text if value is None else inner.text(value, style),
        csv=lambda value, style: None if value is None else csv(value, style),
    )


def rows(row_type: type) -> FieldSerializer:
    return each(record(row_type))


def _probability(p: Any, style: Style) -> Json:
    exact = fraction_text(p) if type(p) is Fraction else None
    return {"exact": exact, "decimal": for_parsers(p, style.digits or 15)}


def sizes_text(m: Sequence[int]) -> NumericCell:
    return NumericCell(m[0] if len(set(m)) == 1 else f"({', '.join(map(str, m))})")


def to_decimals(x: Any, places: int = 2) -> NumericCell:
    """An approximate or simulated value. Only 0 and 1 themselves are shown as 0 and 1.

    >>> [to_decimals(x) for x in (0, 1e-9, 0.8049, 0.9971, 1, -0.001, -0.25)]
    ['0', '<0.01', '0.80', '>0.99', '1', '0.00', '-0.25']
    """
    value, unit = float(x), 10.0**-places
    if x in (0, 1):
        return NumericCell(int(value))
    if x > 0 and round(value, places) == 0:
        return NumericCell(f"<{unit:.{places}f}")
    if x < 1 and round(value, places) == 1:
        return NumericCell(f">{1 - unit:.{places}f}")
    return NumericCell(f"{value:z.{places}f}")


def _approximation(x: Any, style: Style) -> float:
    """A float to at most ten digits.

    Later ones could depend on the platform, or the rows' order.
    """
    return float(f"{float(x):.{min(style.digits or 10, 10)}g}")


def _written_twice(exact: str, decimal: str) -> Json:
    """The schema of a fraction and its decimal, from the patterns of its numerator and of that."""
    return object_of(
        exact={"type": ["string", "null"], "pattern": f"^{exact}(/[0-9]+)?$"},
        decimal={"type": "string", "pattern": f"^{decimal}$"},
    )


def choice(*names: str) -> FieldSerializer:
    """The serializer of a text that is one of these."""
    return FieldSerializer({"enum": list(names)})


TEXT = FieldSerializer({"type": "string"})
TEXTS = replace(each(TEXT), schema=defined("texts", each(TEXT).schema))
FLAG = FieldSerializer({"type": "boolean"})
COUNT = FieldSerializer({"type": "integer", "minimum": 0}, text=lambda count, _: NumericCell(count))
NUMBER = FieldSerializer(
    {"type": "string"},
    json=lambda number, _: number_text(number),
    text=lambda number, _: NumericCell(number_text(number)),
)
PROBABILITY = FieldSerializer(
    defined("probability", _written_twice(exact="[0-9]+", decimal=r"[0-9](\.[0-9]+)?(e-[0-9]+)?")),
    json=_probability,
    text=lambda p, style: style.for_people(p),
    csv=lambda p, style: style.for_parsers(p),
)
# Like a probability, but it may lie outside 0 to 1.
_ANY_VALUE = _written_twice(exact="-?[0-9]+", decimal=r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
VALUE = replace(PROBABILITY, schema=defined("value", _ANY_VALUE))
# A standard error, a p-value or a simulated count.
APPROXIMATION = FieldSerializer({"type": "number"}, json=_approximation)
COUNTS = FieldSerializer(
    defined("counts", each(COUNT).schema),
    json=lambda counts, _: list(counts),
    text=lambda counts, _: PerGroupCell(", ".join(map(str, counts))),
)
SIZES = FieldSerializer(COUNTS.schema, json=COUNTS.json, text=lambda m, _: sizes_text(m), role="m")
_ENDS = ["lower", "upper"]
_BOTH_ENDS = object_of(lower=PROBABILITY.schema, upper=PROBABILITY.schema)
# Bounds on a named event, and a row's own bounds, which are its `lower` and `upper`.
BOUNDS = FieldSerializer(
    defined("Bounds", _BOTH_ENDS),
    json=lambda b, style: {end: _probability(getattr(b, end), style) for end in _ENDS},
    text=lambda b, style: {end.title(): style.for_people(getattr(b, end)) for end in _ENDS},
    csv=lambda b, style: {end: style.for_parsers(getattr(b, end)) for end in _ENDS},
)
OWN_BOUNDS = replace(BOUNDS, schema=_BOTH_ENDS, merged=True)

Text = Annotated[str, TEXT]
Test = Annotated[str, replace(TEXT, role="test")]
Flag = Annotated[bool, FLAG]
Integer = Annotated[int, COUNT]
OptionalText = Annotated[str | None, optional(TEXT)]
OptionalFlag = Annotated[bool | None, optional(FLAG)]
Approximation = Annotated[float | None, optional(APPROXIMATION)]
Texts = Annotated[tuple[str, ...], TEXTS]
Pair = Annotated[tuple[str, str], TEXTS]
Numbers = Annotated[tuple[Fraction, ...], each(NUMBER)]
CountsByGroup = Annotated[tuple[int, ...], COUNTS]
FutureSize = Annotated[int, replace(COUNT, role="m")]
RequiredCount = Annotated[int, replace(COUNT, role="required")]
RequiredCounts = Annotated[tuple[int, ...], replace(COUNTS, role="required")]
OptionalRequiredCounts = Annotated[
    tuple[int, ...] | None, replace(optional(COUNTS), role="required")
]
FutureSizes = Annotated[tuple[int, ...], SIZES]
