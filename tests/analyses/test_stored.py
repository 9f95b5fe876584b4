"""Results that release 0.2.0 wrote stay valid, and their thresholds can be used again."""

import json
from fractions import Fraction
from importlib.resources import files

import jsonschema
import pytest

import npi_exact as npi
from tests.oracles import DATA

SCHEMA = json.loads(files("npi_exact").joinpath("report", "schema.json").read_text())
WITH_THRESHOLDS = ["compare", "totals", "accuracy", "promise", "map", "roc"]


def stored(kind):
    return json.loads((DATA / "stored" / f"0.2.0-{kind}.json").read_text())


def rows_with_thresholds(result):
    if result["kind"] == "roc":
        return [row | peak for row in result["results"] for peak in row["youden"].values()]
    return result.get("tables", result["results"])


@pytest.mark.parametrize("kind", [*WITH_THRESHOLDS, "select"])
def test_a_stored_result_follows_the_shipped_schema(kind):
    result = stored(kind)
    assert (result["version"], result["kind"]) == ("0.2.0", kind)
    jsonschema.validate(result, SCHEMA)
    del result["results"][0]["test"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(result, SCHEMA)


@pytest.mark.parametrize("kind", WITH_THRESHOLDS)
def test_stored_thresholds_give_the_stored_counts_and_bounds(kind):
    result = stored(kind)
    study = npi.datasets.load(
        result["inputs"]["source"]["dataset"], tests=result["inputs"]["tests"]
    )
    rows = rows_with_thresholds(result)
    assert {row["test"] for row in rows} == set(study.tests)
    for row in rows:
        at = {row["test"]: [threshold["value"] for threshold in row["thresholds"]]}
        m = row.get("m", row["n"])
        proportions = list(map(Fraction, row.get("required", m), m))
        again = npi.compare(study, at=at, m_per_group=m, proportions=proportions)
        found = again.performance(row["test"])
        assert (found.method, list(found.correct)) == ("given", row["correct"])
        if "required" in row:
            assert found.bounds == npi.Bounds(row["lower"]["exact"], row["upper"]["exact"])
