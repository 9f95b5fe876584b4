"""A fitted score or threshold meets people whom it has not seen."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npi_exact as npi

FIRST = {
    "A": [[1, 2, 3, 4, 12], [6, 9, 14, 20, 30]],
    "B": [["<1", 1, 2, 4, 2], [9, 6, 8, ">9", 7]],
    "rapid": [["no", "no", "yes", "no", "no"], ["yes", "no", "yes", "yes", "yes"]],
}
FITTED = npi.accuracy(npi.combine(FIRST), held_out=False)
COMBINATION = FITTED.study.combinations["panel"]
MEASURED = st.integers(-2, 40) | st.sampled_from(["<1", "<2", "<5", ">9", ">20", 0.25])
PERSON = st.tuples(MEASURED, MEASURED, st.sampled_from(["no", "No", "N", "yes", "Yes", "y"]))
GROUP = st.lists(PERSON, min_size=1, max_size=5)


def score(person):
    """From the formula, and the manual's rules for limits and logarithms."""
    a, b = (float(str(result).lstrip("<>")) for result in person[:2])
    values = math.log(max(a, 1 / 2)), math.log(min(max(b, 1), 9)), 1 + (person[2][0] in "yY")
    terms = zip(COMBINATION.weights.values(), values, strict=True)
    return COMBINATION.constant + sum(coefficient * value for coefficient, value in terms)


@given(GROUP, GROUP)
@settings(max_examples=100)
def test_a_score_depends_on_the_person_alone(healthy, diseased):
    groups = healthy, diseased
    data = {test: [[one[i] for one in group] for group in groups] for i, test in enumerate(FIRST)}
    scores = npi.roc(data, at=FITTED, held_out=False).study.marker("panel").keys
    assert [own.tolist() for own in scores] == [pytest.approx([*map(score, g)]) for g in groups]
    threshold = float(FITTED.tables[-1].thresholds[0].value)
    diagnoses = FITTED.classify("panel", {test: own[0] for test, own in data.items()})
    assert diagnoses == [f"group {1 + (score(one) > threshold)}" for one in healthy]


def test_a_result_too_small_for_the_logarithm_has_a_note():
    data = {"A": [[0, 2], [9, 20]], "B": [[2, 2], [8, 7]], "rapid": [["no"] * 2, ["yes"] * 2]}
    result = npi.accuracy(data, at=FITTED)
    assert result.tables[-1].correct == (2, 2)
    assert any("logarithm of 0.5, half the smallest A" in note for note in result.notes)


CODINGS = [(0, 1), ("no", "yes"), ("No", "Yes"), ("NEG", "Positive"), (False, True)]


@pytest.mark.parametrize("decreasing", [(), "T"])
@pytest.mark.parametrize("second", CODINGS)
@pytest.mark.parametrize("first", CODINGS)
def test_a_binary_test_may_be_coded_otherwise(first, second, decreasing):
    def study(coding, flags):
        coding = coding[::-1] if decreasing else coding
        results = {"T": [[coding[x] for x in group] for group in flags], "U": [[5] * 3] * 2}
        return npi.study(results, decreasing=decreasing)

    fitted = npi.accuracy(npi.combine(study(first, [[0, 0, 1], [1, 1, 1]])), held_out=False)
    scored = npi.accuracy(study(second, [[0, 0, 0], [0, 1, 1]]), at=fitted)
    assert {row.test: row.correct for row in scored.tables if row.test != "U"} == {
        "T": (3, 2),
        "panel": (3, 2),
    }


def test_grades_in_another_order_are_refused():
    data = {"T": [["a", "b"], ["b", "c"]]}
    fitted = npi.accuracy(npi.study(data, levels=["a", "b", "c"]), held_out=False)
    with pytest.raises(npi.InputError, match="were in the order 'a', 'b', 'c'"):
        npi.accuracy(npi.study(data, levels=["a", "c", "b"]), at=fitted)


def write(name, header, *rows):
    Path(name).write_text("\n".join([header, *rows]))


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        (["h,1,0", "h,2,1", "d,8,2", "d,9,2"], 4),  # Not a result of a binary test.
        (["h,1,no", "h,<LOD,no", "d,8,yes"], 3),  # A word, for which there is no number.
        (["h,1,no", "h,2,no", "h,<7,no", "d,8,yes"], 4),  # On either side of the threshold.
        (["h,1,no", "d,many,yes"], 3),
    ],
)
def test_an_error_in_the_second_file_names_it_and_the_row(cli, rows, row):
    write("one.csv", "g,A,B", "h,1,no", "h,2,no", "h,3,yes", "d,6,yes", "d,7,no", "d,9,yes")
    write("two.csv", "g,A,B", *rows)
    run = cli("accuracy one.csv --group g --order h,d --combine P=A,B --validate two.csv")
    assert run.status == 2 and f"'two.csv': row {row}" in run.err


@pytest.mark.parametrize(
    ("options", "tests"),
    [
        ("--tests H --combine 'P=H,CK, U/l'", ["H", "CK, U/l", "P"]),
        ("--combine 'P=CK, U/l,H' --combine 'Q=LD, U/l,h'", ["CK, U/l", "H", "LD, U/l", "P", "Q"]),
        ("--tests H --combine 'P=H,L*'", ["H", "LD, U/l", "P"]),
        ("--tests 'H,LD, U/l' --combine 'P=*'", ["H", "LD, U/l", "P"]),
    ],
)
def test_a_combinations_tests_are_read(cli, options, tests):
    write("a.csv", 'g,"CK, U/l","LD, U/l",H', "h,1,2,3", "h,2,1,1", "d,3,5,2", "d,4,4,7")
    run = cli(f"roc a.csv --group g --order h,d --no-held-out --format json {options}")
    assert json.loads(run.out)["inputs"]["tests"] == tests


def test_so_are_those_of_a_bundled_data_set(cli):
    run = cli(
        "roc --dataset pbc --order 1+2,3+4 --combine P=bili,copper --no-held-out --format json"
    )
    assert json.loads(run.out)["inputs"]["tests"] == ["bili", "albumin", "protime", "copper", "P"]


@pytest.mark.parametrize("unit", [1e-170, 1e-8, 1e50])
def test_a_unit_only_scales_the_coefficient(unit):
    a, b = np.array([[-1.0, 2, 0, 3], [4, 1, 6, 5]]), [[2, 1, 4, 3], [3, 5, 2, 6]]
    plain, scaled = (npi.combine({"A": a * x, "B": b}).combinations["panel"] for x in (1, unit))
    assert scaled.weights["A"] * unit == pytest.approx(plain.weights["A"]) != 0


@pytest.mark.parametrize("results", [["0", "1e-400"], [str(10**20), str(10**20 + 1)]])
def test_results_that_floats_cannot_tell_apart_are_refused(results):
    with pytest.raises(npi.InputError, match="'A' differ too little"):
        npi.combine({"A": [results, results[::-1]], "B": [[1, 2], [3, 4]]})


def test_a_name_like_a_cell_reference_is_in_brackets():
    study = npi.combine({"CA125": FIRST["A"], "R": FIRST["rapid"], "CRP": FIRST["B"]})
    formula = study.combinations["panel"].formula
    assert "*LN([CA125])" in formula and "*[R]" in formula and "MAX(CRP, 1)" in formula
