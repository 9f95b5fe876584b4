"""What every analysis must have, and what nothing around the analyses may know."""

import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import npi_exact as npi
from npi_exact.analyses import ANALYSES
from npi_exact.laws.law import laws_in

PACKAGE = Path(npi.__file__).parent
FACETS = {"report": ["describe", "records"], "figure": ["draw"], "derivation": ["derive"]}


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_an_analysis_has_every_facet(analysis):
    for facet, functions in FACETS.items():
        assert all(callable(getattr(analysis.result.facet(facet), name)) for name in functions)
    assert analysis.result.facet("reference").QUANTITIES
    laws = laws_in(analysis.result.facet("laws"))
    assert laws and all(npi.verify.LAWS[law.name] is law for law in laws)
    assert getattr(npi, analysis.run.__name__) is analysis.run
    keywords = inspect.signature(analysis.run).parameters
    assert all(option.name in keywords for option in analysis.options)


def test_every_folder_is_registered():
    assert {path.parent.name for path in PACKAGE.glob("analyses/*/__init__.py")} == set(ANALYSES)


@pytest.mark.parametrize("folder", ["output", "verify", "cli"])
def test_the_generic_folders_import_no_analysis(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        assert not re.search(r"npi_exact\.analyses\.", path.read_text("utf-8")), path


def test_the_shipped_schema_is_the_one_that_the_rows_give():
    printed = subprocess.check_output([sys.executable, "-m", "npi_exact.analyses"])
    assert json.loads(printed) == json.loads((PACKAGE / "report" / "schema.json").read_text())
