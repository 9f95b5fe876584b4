"""What follows from declaring an analysis."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import npi_exact as npi

PACKAGE = Path(npi.__file__).parent


def test_a_subclass_of_a_result_renders_as_its_parent():
    class Mine(npi.Comparison):
        pass

    result = npi.compare({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    mine = Mine(**{field.name: getattr(result, field.name) for field in dataclasses.fields(result)})
    assert mine.render() == result.render() and mine.to_dict()["kind"] == "compare"


def test_the_shipped_schema_is_the_one_that_the_rows_give():
    printed = subprocess.check_output([sys.executable, "-m", "npi_exact.analyses"])
    assert json.loads(printed) == json.loads((PACKAGE / "report" / "schema.json").read_text())
