"""The JSON Schema of results, from their typed rows."""

from collections.abc import Iterable

from npi_exact.assessment.result import SCHEMA, Result
from npi_exact.output.fields import COUNT, DEFINITIONS, FLAG, TEXT
from npi_exact.output.forms import Json, each, schema_of


def _all_of(**properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "properties": properties}


def json_schema(results: Iterable[type[Result]]) -> Json:
    names = each(TEXT).schema
    inputs = _all_of(
        tests=names, decreasing=names, left_out=COUNT.schema, source={"type": "object"}
    )
    kinds = []
    for result in results:
        own = _all_of(kind={"const": result.kind()}, options=schema_of(result, result.OPTIONS))
        kinds.append({"allOf": [own, schema_of(result, result.findings())]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An npi-exact result",
        "description": "Later releases may add keys, but keep the meaning of these.",
        **_all_of(
            schema={"const": SCHEMA},
            version=TEXT.schema,
            groups=names,
            inputs=inputs,
            approximate=FLAG.schema,
            notes=names,
        ),
        "oneOf": kinds,
        "$defs": DEFINITIONS,
    }
