"""Results that earlier releases wrote stay valid, and their thresholds can be used again."""

import json
from fractions import Fraction
from functools import partial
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


@pytest.mark.parametrize(
    "path", sorted((DATA / "stored").glob("result-schema-*.json")), ids=lambda path: path.name
)
def test_results_of_every_schema_follow_the_shipped_one(path):
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)


@pytest.mark.parametrize("analysis", [npi.roc, npi.accuracy, partial(npi.totals, m=2)])
def test_the_schema_knows_what_a_rankings_held_out_figures_are(analysis):
    document = analysis(npi.datasets.load("dystrophy", tests="CK,H")).to_dict()
    jsonschema.validate(document, SCHEMA)
    document["rankings"][0]["held_out"] = {"nonsense": 1}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, SCHEMA)
