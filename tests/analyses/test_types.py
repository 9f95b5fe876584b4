"""What a type checker makes of a user's script."""

import re
import subprocess
import sys
from typing import get_args

import pytest

import npi_exact as npi
from npi_exact.thresholds.methods import METHODS
from tests.oracles import ROOT

# The lines that end in `# error` must be errors, and no others.
SCRIPT = """
from fractions import Fraction
from typing import assert_type, cast

import npi_exact as npi

data = {"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}

exact = npi.compare(data, m=1, proportions=1)
performance: npi.Performance = exact.performance("A")
assert_type(performance.lower, Fraction)
lower, upper = performance.bounds
assert_type(upper, Fraction)
assert_type(exact.results[0].optima[0].upper, Fraction)
assert performance.group_bounds is not None
assert_type(performance.group_bounds[0].lower, Fraction)
assert_type(exact.results[0].thresholds[0].value, npi.Reading)
assert_type(npi.verdict_map(data, m=2).results[0].lower, Fraction)
assert_type(npi.promise(data, m=2, probability=0.5).results[0].performance.lower, Fraction)
assert_type(npi.roc(data).results[0].lower, Fraction)
assert_type(npi.totals(data, m=1).comparisons[0].greater, npi.Bounds)
assert_type(npi.accuracy(data).share("A", "ppv").next, npi.Bounds)
assert_type(npi.select(data).results[0].upper, Fraction)

floats = npi.compare(data, m=1, proportions=1, arithmetic="float")
assert_type(floats.performance("A").lower, npi.Estimate)
assert_type(npi.verdict_map(data, m=2, arithmetic="float").results[0].lower, npi.Estimate)
promises = npi.promise(data, m=2, probability=0.5, arithmetic="float")
assert_type(promises.results[0].performance.lower, npi.Estimate)
fraction: Fraction = floats.results[0].lower  # error

runs = npi.batch([[[1, 2]], [[3, 4]]], m=1, proportions=1)
assert_type(runs[0], npi.Optimum[Fraction])
assert_type(runs[:1], list[npi.Optimum[Fraction]])
assert_type([run.lower for run in runs], list[Fraction])
runs["A"]  # error

npi.compare(data, m=1, proportions=1, thresholds="youden")
npi.compare(data, m=1, proportions=1, thresholds="specificity=0.9")
npi.accuracy(data, thresholds="sensitivity=0.85")
npi.accuracy(data, thresholds=cast(npi.ThresholdMethod, "specificity=0.87"))
npi.compare(data, m=1, proportions=1, thresholds="yuoden")  # error
npi.compare(data, m=1, proportions=1, arithmetic="float", thresholds="yuoden")  # error
npi.totals(data, m=1, thresholds="yuoden")  # error
npi.batch([[[1]], [[2]]], m=1, proportions=1, thresholds="yuoden")  # error
npi.compare(data, m=1, proportions=1, arithmetic="double")  # error
npi.compare(data, m=1, proportions=1, resamples=10)  # error
npi.compare(data, m=1, criterion=lambda correct, m: sum(correct) > 1)
npi.compare(data, m=1, criterion=0.5)  # error
npi.select(data, event="each")  # error
npi.select(data, best="biggest")  # error
npi.accuracy(data).share("A", "recall")  # error
exact.render("tex")  # error
exact.render(layout="broad")  # error
exact.to_frame("numpy")  # error
"""


def test_mypy_on_a_users_script(tmp_path):
    pytest.importorskip("mypy")
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(script)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = set(map(int, re.findall(r"script\.py:(\d+): error", report)))
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert found == {number for number, line in lines if line.endswith("# error")}, report


def test_the_literal_has_every_threshold_method_and_each_works():
    names = get_args(get_args(npi.ThresholdMethod)[0])
    assert set(METHODS) <= set(names)
    for method in names:
        result = npi.compare({"A": [[1, 2], [3, 4]]}, m=1, proportions=1, thresholds=method)
        assert result.results[0].method == method
