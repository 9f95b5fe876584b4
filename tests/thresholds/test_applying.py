"""The value that stands for a gap, and applying it."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import npi_exact as npi


def fitted(*groups, **options):
    return npi.compare({"A": groups}, m=1, proportions=1, **options)


@pytest.mark.parametrize(
    ("low", "high", "value"), [(22.5, 101, "60"), (0.225, 1.01, "0.6"), (53.5, 54.6667, "54.1")]
)
def test_a_threshold_keeps_clear_of_both_ends(low, high, value):
    assert str(fitted([low], [high]).results[0].thresholds[0].value) == value
    assert str(fitted([high], [low], decreasing="A").results[0].thresholds[0].value) == value


@given(st.integers(-9999, 9999), st.integers(1, 9999))
def test_it_is_the_shortest_decimal_in_the_middle_tenth(low, width):
    value = fitted([low], [low + width]).results[0].thresholds[0].value.number
    start, stop = (low + Fraction(share, 20) * width for share in (9, 11))
    units = (Fraction(10) ** power for power in range(5, -3, -1))
    unit = next(unit for unit in units if stop // unit * unit >= start)
    assert start <= value <= stop and value % unit == 0


def test_a_results_thresholds_can_be_given_as_they_are():
    study = npi.datasets.load("pbc")
    result = npi.compare(study, m=5, proportions=0.4)
    for at in (
        {row.test: row.thresholds for row in result.results},
        {row["test"]: row["thresholds"] for row in result.to_dict()["results"]},
    ):
        again = npi.compare(study, m=5, proportions=0.4, at=at)
        assert [(r.correct, r.bounds) for r in again.results] == [
            (r.correct, r.bounds) for r in result.results
        ]


@pytest.mark.parametrize("kind", [list, np.array, np.float32, lambda values: map(str, values)])
def test_new_values_are_classified_by_the_rule(kind):
    values = [0.05, 0.1, 0.2, 0.3, 0.4, np.nan]
    options = {"groups": ["x", "y", "z"], "at": {"A": ("0.1", "0.29999999999999999999")}}
    assert fitted([1], [2], [3], **options).classify("A", kind(values)) == [*"xxyzz", None]
    options |= {"decreasing": "A", "at": {"A": (0.3, 0.1)}}
    assert fitted([3], [2], [1], **options).classify("A", kind(values)) == [*"zyyxx", None]
    options = {"groups": ["in", "out"], "inside": "in", "at": {"A": (0.1, 0.3)}}
    expected = ["out", "out", "in", "in", "out", None]
    assert fitted([1], [2], **options).classify("A", kind(values)) == expected


def test_a_limit_of_detection_must_lie_on_one_side():
    result = npi.promise({"A": [[1], [9]]}, m=1, probability=0.1, groups=["x", "y"])
    assert result.classify("A", ["<2", "<5", ">5", 5, None]) == ["x", "x", "y", "x", None]
    for value in ("<6", ">4"):
        with pytest.raises(npi.InputError, match="either side of the threshold 5"):
            result.classify("A", [value])


def test_a_grade_with_a_comma_can_be_given():
    low, high = "(0, 5]", "(5, 9]"
    study = npi.study({"A": [[low, low, high], [high]]}, levels=[low, high])
    assert npi.compare(study, m=1, proportions=1, at={"A": low}).results[0].correct == (2, 1)


@pytest.mark.parametrize("decreasing", [False, True])
def test_no_threshold_lies_past_another_groups_limit(decreasing):
    groups = [[-2], [-1, -1], [">-1"]] if decreasing else [[2], [1, 1], ["<1"]]
    result = npi.compare({"A": groups}, m=1, proportions=1, decreasing=["A"] * decreasing)
    assert str(result.results[0].thresholds[0].value) == ("inf" if decreasing else "-inf")
    assert result.classify("A", groups[2]) == [result.study.groups[1]]


def test_a_grade_stands_for_its_label_on_a_numeric_test():
    graded = npi.compare(npi.from_frequencies({"A": [[30, 8, 2], [1, 2, 20]]}), m=1, proportions=1)
    people = {"A": [[1] * 30 + [2] * 8 + [3] * 2, [1] + [2] * 2 + [3] * 20]}
    at = {"A": graded.results[0].thresholds}
    assert npi.compare(people, m=1, proportions=1, at=at).results[0].correct == (38, 20)
    assert graded.classify("A", np.array([2, 3, np.nan])) == ["group 1", "group 2", None]
    words = npi.from_frequencies({"A": [[3, 1], [1, 3]]}, levels="low,high")
    at = {"A": npi.compare(words, m=1, proportions=1).results[0].thresholds}
    with pytest.raises(npi.InputError, match="must be a finite number, not 'low'"):
        npi.compare(people, m=1, proportions=1, at=at)


def test_a_boolean_test_classifies_zeros_and_ones():
    result = fitted([False], [True], groups=["x", "y"])
    assert result.classify("A", [0, 1, 1.0, False]) == [*"xyyx"]


def test_thresholds_that_vary_must_be_named():
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    result = npi.compare(study, m=[1, 2], proportions=[0.5, 0.7])
    assert [result.classify("CK", [50], m=m) for m in (1, 2)] == [["normal"], ["carrier"]]
    with pytest.raises(npi.InputError, match="vary in this result: give m="):
        result.classify("CK", [50])
    with pytest.raises(npi.InputError, match="use compare, for one cell"):
        npi.verdict_map(study, m=5).classify("CK", [50])


def test_an_array_of_integers_is_classified():
    assert fitted([1], [9], groups=["x", "y"]).classify("A", np.array([5, 6])) == ["x", "y"]


@pytest.mark.parametrize(("at", "limit"), [(1, "<2"), (9, ">8")])
def test_a_given_threshold_cannot_lie_past_a_limit(at, limit):
    with pytest.raises(npi.InputError, match=f"has results {limit}, which may lie on either side"):
        fitted(["<2", 3], [5, ">8"], at={"A": at})


@pytest.mark.parametrize("method", ["upper", "npi-youden", "youden", "liu", "specificity=0.9"])
def test_a_sweep_chooses_what_each_m_would_alone(method):
    study = npi.datasets.load("dystrophy", tests="H")
    options = {"proportions": 0.7, "thresholds": method, "held_out": False}
    alone = [npi.compare(study, m=m, **options).results[0].thresholds for m in range(1, 9)]
    assert [r.thresholds for r in npi.compare(study, m=range(1, 9), **options).results] == alone


def test_a_sign_is_refused_with_more_than_one_threshold():
    with pytest.raises(npi.InputError, match="says what is positive, which needs one threshold"):
        fitted([1], [2], [3], at={"A": [">=2", ">=3"]})


def test_a_test_of_zeros_and_ones_has_the_threshold_one_half():
    (table,) = npi.accuracy({"A": [[0, 0, 1], [0, 1, 1]]}).tables
    assert table.thresholds[0].value.number == Fraction(1, 2)


def test_thresholds_in_one_gap_have_one_value():
    result = fitted([1, 2, 3], [-9, -8, 3, 5, 20, 21], [5, 6, 7], thresholds="youden")
    assert [t.texts for t in result.results[0].thresholds] == [("3", "5", "4")] * 2


def test_a_masked_result_has_no_diagnosis():
    values = np.ma.masked_array([0.5, 0.5, 2.5], mask=[False, True, False])
    assert fitted([1], [2], groups=["x", "y"]).classify("A", values) == ["x", None, "y"]


def test_a_constant_test_is_not_taken_for_a_binary_one():
    (table,) = npi.accuracy({"A": [[5, 5], [5, 5]]}).tables
    assert table.method == "youden"
