"""The common types of a row's fields."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

from npi_exact.arithmetic.decimals import for_parsers, fraction_text, number_text
from npi_exact.output.document import ByGroup, Figures
from npi_exact.output.forms import Form, Json, each
from npi_exact.output.style import Style


def _probability(p: Any, style: Style) -> Json:
    exact = fraction_text(p) if type(p) is Fraction else None
    return {"exact": exact, "decimal": for_parsers(p, style.digits or 15)}


def sizes_text(m: Sequence[int]) -> Figures:
    return Figures(m[0] if len(set(m)) == 1 else f"({', '.join(map(str, m))})")


def choice(*names: str) -> Form:
    return Form({"enum": list(names)})


def _bounds(merged: bool) -> Form:
    ends = ("lower", "upper")
    properties = dict.fromkeys(ends, PROBABILITY.schema)
    return Form(
        {"type": "object", "required": list(ends), "properties": properties},
        json=lambda b, style: {end: _probability(getattr(b, end), style) for end in ends},
        text=lambda b, style: {end.title(): style.for_people(getattr(b, end)) for end in ends},
        csv=lambda b, style: {end: style.for_parsers(getattr(b, end)) for end in ends},
        merged=merged,
    )


TEXT = Form({"type": "string"})
FLAG = Form({"type": "boolean"})
COUNT = Form({"type": "integer", "minimum": 0}, text=lambda count, _: Figures(count))
NUMBER = Form(
    {"type": "string"},
    json=lambda number, _: number_text(number),
    text=lambda number, _: Figures(number_text(number)),
)
PROBABILITY = Form(
    {"$ref": "#/$defs/probability"},
    json=_probability,
    text=lambda p, style: style.for_people(p),
    csv=lambda p, style: style.for_parsers(p),
)
# Like a probability, but it may be more than 1.
VALUE = replace(PROBABILITY, schema={"type": "object", "required": ["exact", "decimal"]})
COUNTS = Form(
    each(COUNT).schema,
    json=lambda counts, _: list(counts),
    text=lambda counts, _: ByGroup(", ".join(map(str, counts))),
)
SIZES = Form(COUNTS.schema, json=COUNTS.json, text=lambda m, _: sizes_text(m))
# Bounds on a named event, and a row's own bounds, which are its `lower` and `upper`.
BOUNDS, OWN_BOUNDS = _bounds(merged=False), _bounds(merged=True)

DEFINITIONS = {
    "probability": {
        "type": "object",
        "required": ["exact", "decimal"],
        "properties": {
            "exact": {"type": ["string", "null"], "pattern": "^[0-9]+(/[0-9]+)?$"},
            "decimal": {"type": "string", "pattern": r"^[0-9](\.[0-9]+)?(e-[0-9]+)?$"},
        },
    }
}

Text = Annotated[str, TEXT]
Flag = Annotated[bool, FLAG]
Count = Annotated[int, COUNT]
Pair = Annotated[tuple[str, str], each(TEXT)]
Numbers = Annotated[tuple[Fraction, ...], each(NUMBER)]
PerGroup = Annotated[tuple[int, ...], COUNTS]
FutureSizes = Annotated[tuple[int, ...], SIZES]
