"""A whole analysis in one file: its mathematics and its declaration give it every format."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import jsonschema
import pytest

import npi_exact as npi
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import ANALYSES, Analysis, Result, json_schema, register
from npi_exact.core.parsing import whole
from npi_exact.report import fields


@dataclass(frozen=True)
class Record:
    test: fields.Test
    n: fields.Integer
    probability: Annotated[Fraction, fields.PROBABILITY]


@dataclass(frozen=True, repr=False, kw_only=True)
class Records(Result):
    m: fields.Integer
    results: Annotated[tuple[Record, ...], fields.rows(Record)]


def records(study, *, m=1):
    """The probability that one of the next m results exceeds all n of a test's."""
    m = whole(m, "m", least=1)
    sizes = {test: sum(data.n) for test, data in study.tests.items()}
    rows = (Record(t, n, npi.at_least(1, n=n, m=m, intervals=1)) for t, n in sizes.items())
    return Records(m=m, results=tuple(rows))


@pytest.fixture(autouse=True)
def _registered():
    register(
        Analysis(
            name="records",
            title="NPI for a new record",
            run=records,
            result=Records,
            summary="give the chance of a new largest result",
            options=(Option("m", "the number of future results", "M"),),
            json_options=("m",),
        )
    )
    yield
    del ANALYSES["records"]


LINE = "records --dataset dystrophy --tests CK -m 40"


def test_its_command_and_report(cli):
    # The largest of all 160 results is as likely to be any one of them.
    assert cli(f"{LINE} --exact").out.split()[-3:] == ["CK", "120", "1/4"]
    assert r"\label{tab:records}" in cli(f"{LINE} --format latex").out
    assert "m must be at least 1" in cli("records --dataset dystrophy -m 0").err


def test_its_json_and_csv(cli):
    document = json.loads(cli(f"{LINE} --format json").out)
    jsonschema.validate(document, json_schema())
    assert (document["kind"], document["options"]) == ("records", {"m": 40})
    assert document["results"][0]["probability"]["exact"] == "1/4"
    assert cli(f"{LINE} --format csv --exact").out.split() == ["test,n,probability", "CK,120,1/4"]
