"""What every analysis must have, and what nothing around the analyses may know."""

import dataclasses
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import npi_exact as npi
from npi_exact.analyses import ANALYSES
from npi_exact.symbolic.topics import TOPICS

PACKAGE = Path(npi.__file__).parent


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_an_analysis_has_a_report_a_figure_a_derivation_laws_and_reference_values(analysis):
    assert {"_describe", "_records", "plot"} <= set(vars(analysis.result))
    assert analysis.name in TOPICS
    call = re.compile(rf"\b{analysis.run.__name__}\(")
    for folder in ("laws", "quantities"):
        sources = (path.read_text("utf-8") for path in (PACKAGE / "verify" / folder).glob("*.py"))
        assert any(map(call.search, sources))
    assert getattr(npi, analysis.run.__name__) is analysis.run
    keywords = inspect.signature(analysis.run).parameters
    assert all(option.name in keywords for option in analysis.options)


def test_every_folder_is_registered():
    assert {path.parent.name for path in PACKAGE.glob("analyses/*/__init__.py")} == set(ANALYSES)


def test_a_subclass_of_a_result_renders_as_its_parent():
    class Mine(npi.Comparison):
        pass

    result = npi.compare({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    mine = Mine(**{field.name: getattr(result, field.name) for field in dataclasses.fields(result)})
    assert mine.render() == result.render() and mine.to_dict()["kind"] == "compare"


def test_the_shipped_schema_is_the_one_that_the_rows_give():
    printed = subprocess.check_output([sys.executable, "-m", "npi_exact.analyses"])
    assert json.loads(printed) == json.loads((PACKAGE / "report" / "schema.json").read_text())
