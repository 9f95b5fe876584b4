"""The part of a result's JSON that describes its study, and the schema of that."""

from npi_exact.data.study import Study
from npi_exact.frozen import thaw
from npi_exact.report import fields
from npi_exact.report.fields import Json, defined, object_of


def study_json(study: Study) -> Json:
    """A study's groups, and what its data came from, as they stand in a result's JSON."""
    combinations = {name: combination._json() for name, combination in study.combinations.items()}
    return {
        "groups": list(study.groups),
        "inputs": {
            "tests": list(study.tests),
            "decreasing": study.decreasing,
            "left_out": study.left_out,
            "source": thaw(study.source),
            **({"combinations": combinations} if combinations else {}),
        },
    }


def _by_name(values: Json) -> Json:
    """The schema of an object with any keys, whose values all follow one schema."""
    return {"type": "object", "additionalProperties": values}


_TEXT, _TEXTS, _FLAG = fields.TEXT.schema, fields.TEXTS.schema, fields.FLAG.schema
_COUNT, _NUMBER = fields.COUNT.schema, fields.APPROXIMATION.schema
_LIMIT = fields.optional(fields.APPROXIMATION).schema

# A source has only the keys that apply to it.
_SOURCE_KEYS = {
    **dict.fromkeys(("dataset", "credit", "file", "sha256", "sheet"), _TEXT),
    "columns": _by_name(_TEXT),
    "leave_out": _TEXTS,
    "average": _FLAG,
    "unpaired": _FLAG,
    "where": _by_name(_TEXTS),
    "levels": _by_name(_TEXTS),
    "censored": object_of(column=_TEXT, censored=_by_name(_COUNT), events=_by_name(_COUNT)),
    "no_group": object_of(people=_COUNT, spellings=_TEXTS),
    "missing": object_of(
        results=_by_name(_by_name(_COUNT)), left_out=_by_name(_COUNT), spellings=_TEXTS
    ),
}
SOURCE = defined("Source", {"type": "object", "properties": _SOURCE_KEYS})

_COMPONENT = object_of(
    test=_TEXT,
    grades=_TEXTS,
    low=_LIMIT,
    high=_LIMIT,
    logged=_FLAG,
    mean=_NUMBER,
    deviation=_NUMBER,
    weight=_NUMBER,
)
_COMBINATION = object_of(
    by=fields.choice("logistic", "auc").schema,
    is_fitted=_FLAG,
    components={"type": "array", "items": _COMPONENT},
    weights=_by_name(_NUMBER),
    formula=_TEXT,
)
# Since schema 4.
_COMPONENT["properties"] |= {"is_binary": _FLAG, "floor": _LIMIT, "coefficient": _NUMBER}
_COMBINATION["properties"]["constant"] = _NUMBER
_INPUTS = object_of(tests=_TEXTS, decreasing=_TEXTS, left_out=_COUNT, source=SOURCE)
_INPUTS["properties"]["combinations"] = _by_name(_COMBINATION)
STUDY_KEYS = {"groups": _TEXTS, "inputs": defined("Inputs", _INPUTS)}
