"""Typed rows. A field's type has a `Form`, so a row knows its text, CSV, JSON and schema.

A row is a frozen dataclass. Its fields and properties are written if their type is `Annotated`
with a form, in the order in which they stand.
"""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass, fields
from functools import cache, cached_property
from typing import Any, TypeAlias, get_type_hints

from npi_exact.output.style import Style

Json: TypeAlias = dict[str, Any]
Writer: TypeAlias = Callable[[Any, Style], Any]


@dataclass(frozen=True)
class Form:
    """How one type of value is written.

    `text` gives a cell, or several by heading. `csv` gives a cell, a list of them by group, or
    several by name; by default it is `json`. A `merged` value's keys join those of its row.
    `key` stands in JSON for the field's own name.
    """

    schema: Json
    json: Writer = lambda value, _: value
    text: Writer = lambda value, _: str(value)
    csv: Writer | None = None
    merged: bool = False
    key: str = ""


@cache
def forms_of(row_type: Any) -> dict[str, Form]:
    types = get_type_hints(row_type, include_extras=True)
    hints = {field.name: types[field.name] for field in fields(row_type)}
    for name, member in vars(row_type).items():
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            hints[name] = get_type_hints(getter, include_extras=True)["return"]
    return {
        name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")
    }


def _chosen(row_type: type, names: Iterable[str] | None) -> Iterable[tuple[str, Form]]:
    forms = forms_of(row_type)
    return forms.items() if names is None else [(name, forms[name]) for name in names]


def to_json(row: object, style: Style, names: Iterable[str] | None = None) -> Json:
    document = {}
    for name, form in _chosen(type(row), names):
        value = form.json(getattr(row, name), style)
        if form.merged:
            document.update(value)
        else:
            document[form.key or name] = value
    return document


def schema_of(row_type: type, names: Iterable[str] | None = None) -> Json:
    """Fields with a default are not required, so results stored before one was added still fit."""
    always = {field.name for field in fields(row_type) if field.default is MISSING}
    required: list[str] = []
    properties: Json = {}
    for name, form in _chosen(row_type, names):
        properties |= form.schema["properties"] if form.merged else {form.key or name: form.schema}
        if name in always:
            required += form.schema["required"] if form.merged else [name]
    return {"type": "object", "required": required, "properties": properties}


def cells(row: object, style: Style, *names: str) -> dict[str, str]:
    """These fields as a table's cells, by heading."""
    found: dict[str, str] = {}
    for name, form in _chosen(type(row), names):
        text = form.text(getattr(row, name), style)
        heading = name.replace("_", " ").capitalize() if len(name) > 1 else name
        found |= text if isinstance(text, dict) else {heading: text}
    return found


def columns(row: object, style: Style, *names: str) -> Json:
    """These fields as the columns of a CSV file or a data frame."""
    found: Json = {}
    for name, form in _chosen(type(row), names):
        value = (form.csv or form.json)(getattr(row, name), style)
        if isinstance(value, list):
            found |= numbered(**{name: value})
        elif isinstance(value, dict):
            found |= {key if form.merged else f"{name}_{key}": x for key, x in value.items()}
        else:
            found[name] = value
    return found


def numbered(**lists: Iterable[object]) -> Json:
    """One column per group: n_1, n_2 and so on."""
    return {f"{key}_{i}": x for key, values in lists.items() for i, x in enumerate(values, 1)}


def record(row_type: type, merged: bool = False) -> Form:
    """The form of a row inside another."""
    return Form(schema_of(row_type), to_json, merged=merged)


def each(form: Form) -> Form:
    """The form of a tuple of values."""
    return Form(
        {"type": "array", "items": form.schema},
        json=lambda values, style: [form.json(value, style) for value in values],
        text=lambda values, style: ", ".join(form.text(value, style) for value in values),
        csv=lambda values, style: [(form.csv or form.json)(value, style) for value in values],
    )


def optional(form: Form, text: str = "") -> Form:
    """The form of a value that may be None, which a table shows as `text`."""
    csv = form.csv or form.json
    return Form(
        {"anyOf": [form.schema, {"type": "null"}]},
        json=lambda value, style: None if value is None else form.json(value, style),
        text=lambda value, style: text if value is None else form.text(value, style),
        csv=lambda value, style: None if value is None else csv(value, style),
    )


def rows(row_type: type) -> Form:
    return each(record(row_type))
