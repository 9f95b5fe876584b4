"""Small inputs on which tools of this field go wrong. By default, m and the proportions are 1."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npi_exact as npi


def compared(*groups, **options):
    return npi.compare({"A": groups}, **{"m": 1, "proportions": 1} | options)


def best(*groups, **options):
    return compared(*groups, **options).results[0]


def test_a_threshold_can_be_used_as_a_number():
    (threshold,) = best([0.1, 0.2], [0.4, 0.5]).thresholds
    assert (threshold.low, threshold.value, float(threshold.high)) == (0.2, 0.3, 0.4)
    assert (np.array([0.2, 0.3, 0.4]) <= threshold.value).tolist() == [True, True, False]
    assert best([threshold.low], [threshold.high], at={"A": threshold.value}).correct == (1, 1)


def test_a_performance_is_found_by_its_sizes():
    result = compared([1], [2], m=None, m_per_group=(2, 3))
    assert result.performance("A", (2, 3)) is result.results[0]
    with pytest.raises(npi.InputError):
        result.performance("A", 2)


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (npi.roc, {}),
        (npi.totals, {"m": 2}),
        (npi.verdict_map, {"m": 2}),
        (npi.promise, {"m": 2, "probability": 0.1}),
    ],
)
def test_every_analysis_takes_groups_and_directions(analysis, options):
    data = {"A": [[1, 2], [3, 4]], "B": [[4, 2], [3, 1]]}
    naming = {"groups": ["well", "ill"], "decreasing": np.array(["B"])}
    study = npi.study(data, **naming)
    assert analysis(data, **naming, **options).to_dict() == analysis(study, **options).to_dict()
    with pytest.raises(npi.InputError):
        analysis(study, decreasing="A", **options)


def test_direction_is_never_guessed():
    result = compared([3, 4], [1, 2])
    assert result.results[0].lower == 0
    assert "run the other way" in result.notes[0]
    assert "name the test in decreasing=" in result.notes[0]
    assert "take the test out of decreasing=" in compared([1, 2], [3, 4], decreasing="A").notes[0]
    assert compared([1, 2], [3, 4]).notes == compared([1, 4], [2, 3]).notes == ()
    assert "other way" in compared([2, 3, 9], [1, 2, 10]).notes[0]


def test_a_decreasing_test_is_the_mirror_image_in_its_own_units():
    data = {"A": [[1, 2], [3, 4]], "B": [[40, 30], [20, 10]]}
    result = npi.compare(data, m=1, proportions=1, decreasing=["B"])
    assert [r.bounds for r in result.results] == [npi.Bounds(Fraction(4, 9), 1)] * 2
    assert result.performance("B").thresholds[0].texts == ("20", "30", "25")
    assert result.comparisons[0].better is None
    assert best([3, 2], [2, 1], decreasing="A", at={"A": 2}).correct == (2, 1)


def test_a_value_at_the_threshold_goes_to_the_earlier_group():
    result = compared([1, 2], [2, 3], at={"A": 2})
    assert result.results[0].correct == (2, 1)
    assert result.results[0].thresholds[0].texts == ("2", "3", "2")
    assert "at or below a threshold goes to the earlier group" in str(result)


def test_no_threshold_separates_equal_values():
    for groups in (([1, 7], [7, 9]), ([7, 1], [9, 7])):
        result = best(*groups)
        assert [choice.correct for choice in (result, *result.others)] == [(1, 2), (2, 1)]


def test_equal_optima_are_listed_and_never_averaged():
    result = best([1, 3], [2, 4])
    optima = [(choice.thresholds[0].texts[2], choice.lower) for choice in (result, *result.others)]
    assert optima == [("1.5", Fraction(2, 9)), ("3.5", Fraction(2, 9))]
    assert best([1, 3], [2, 4], at={"A": 2.5}).lower == Fraction(1, 9)


def test_a_best_lower_probability_of_zero_has_its_reason():
    result = compared([5, 5], [5, 5])
    (only,) = result.results
    assert (only.bounds, only.others) == (npi.Bounds(0, Fraction(1, 3)), ())
    assert only.thresholds[0].texts[:2] == (None, "5")
    assert "No thresholds give A a positive lower probability" in result.notes[0]


@pytest.mark.parametrize(
    "ends", [(0.12341, 0.12344), (1.0, 1.0000000000000002), (1e-300, 2e-300), (2**60, 2**60 + 1)]
)
def test_the_printed_threshold_lies_strictly_between(ends):
    value = best(ends[:1], ends[1:]).thresholds[0].texts[2]
    assert Fraction(str(ends[0])) < Fraction(value) < Fraction(str(ends[1]))
    assert best(ends[:1], ends[1:], at={"A": value}).correct == (1, 1)


@pytest.mark.parametrize("kind", [float, np.float32, str, Fraction, Decimal])
def test_the_ceiling_is_exact(kind):
    assert best([1], [2], m=25, proportions=kind("0.28")).required == (7, 7)
    assert best([1], [2], m=5, proportions=kind("0.8")).required == (4, 4)


def test_one_groups_bounds():
    result = npi.compare(npi.from_counts({"A": ["2/4", (3, 3)]}), m=3, proportions="1/3").results[0]
    assert result.group_bounds[0].lower == Fraction(5, 7)
    assert result.group_bounds[0] * result.group_bounds[1] == result.bounds
    assert result.thresholds == ()


@pytest.mark.parametrize(
    "first",
    [
        np.array([0.1, 0.2], dtype=np.float32),
        pandas.Series([0.1, None, 0.2], dtype="Float64"),
        polars.Series([0.1, None, 0.2], dtype=polars.Float32),
        np.ma.array([0.1, 0.2, 9], mask=[0, 0, 1]),
        ["0.10", "NA", Fraction(1, 5), Decimal("NaN")],
        (x for x in (0.1, 0.2)),
    ],
)
def test_the_same_numbers_tie_whatever_their_type(first):
    assert best(first, np.array([0.2, 0.3]), at={"A": 0.2}).correct == (2, 1)


def test_long_integers_are_not_rounded():
    big = 2**62
    for make in (np.array, lambda x: pandas.Series([*x, None], dtype="Int64"), list):
        assert best(make([big, big + 1]), make([big + 2, big + 3])).correct == (2, 2)
    assert best(np.uint8([9, 8]), np.uint8([0, 1]), decreasing="A").correct == (2, 2)


def test_the_users_arrays_are_left_alone():
    x = np.array([3.0, 1.0])
    best(x, [4], decreasing="A"), best(x, [4])
    assert x.tolist() == [3.0, 1.0]


def test_all_tests_use_the_people_who_have_all():
    data = {"A": [[1, None, 3], [7, 8]], "B": [np.array([1, 2, np.nan]), [7, 8]]}
    result = npi.compare(data, m=1, proportions=1)
    assert [r.n for r in result.results] == [(1, 2), (1, 2)]
    assert result.study.left_out == 2 and "2 people were left out" in result.notes[0]


@pytest.mark.parametrize(
    ("groups", "decreasing", "texts"),
    [
        ((["<0.2", "<0.2"], [0.2, 5]), (), ("<0.2", "0.2", "<0.2")),
        (([1, 400], [">400", "> 400"]), (), ("400", ">400", "400")),
        (([5, 0.2], ["<0.2", "<0.2"]), "A", ("<0.2", "0.2", "0.2")),
        (([">400", ">400"], [1, 400]), "A", ("400", ">400", ">400")),
        ((["<0.2", "<0.5"], [0.7, 5]), (), ("<0.5", "0.7", "0.6")),
    ],
)
def test_limits_of_detection(groups, decreasing, texts):
    result = best(*groups, decreasing=decreasing)
    assert (result.correct, result.thresholds[0].texts) == ((2, 2), texts)


readings = st.sampled_from(["<1", "<1", 1, 2, 3, ">3", ">3"])


@settings(max_examples=300)
@given(
    st.lists(st.lists(readings, min_size=1, max_size=3), min_size=2, max_size=4),
    st.sampled_from(["lower", "upper", "youden"]),
    st.sampled_from([(), "A"]),
)
def test_limits_act_as_ties_and_thresholds_can_be_typed_back(groups, method, decreasing):
    result = best(*groups, thresholds=method, decreasing=decreasing)
    numbers = [[{"<1": 0, ">3": 4}.get(value, value) for value in group] for group in groups]
    assert result.correct == best(*numbers, thresholds=method, decreasing=decreasing).correct
    for choice in (result, *result.others):
        typed = ",".join(threshold.texts[2] for threshold in choice.thresholds)
        again = best(*groups, at={"A": typed}, decreasing=decreasing)
        assert (again.correct, again.thresholds) == (choice.correct, choice.thresholds)


def test_sweeps_and_sizes_per_group_stay_apart():
    def sizes(**options):
        return [r.m for r in compared([1, 2, 3], [4, 5], **{"m": None} | options).results]

    assert sizes(m=(20, 10)) == sizes(m="20, 10,20") == [(20, 20), (10, 10)]
    assert sizes(m_per_group=(20, 10)) == sizes(m_per_group="20,10") == [(20, 10)]
    assert sizes(m_per_group="n") == [(3, 2)]
    assert sizes(m="1..2") == sizes(m="1:2") == sizes(m="1-2") == sizes(m=np.arange(1, 3))
    assert sizes(m="3..3") == sizes(m=np.array(3)) == [(3, 3)]
