"""Small studies on which a ranking, an interval or a p-value could mislead."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi

DYSTROPHY = npi.datasets.load("dystrophy")


def words(result, **options):
    return " ".join(result.render(**options).split())


def rapid_and_marker(shift=25):
    """The binary test has the AUC 0.84 but, for its ties, a lower probability of only 0.67."""
    rapid = [np.repeat([0, 1], [98, 2]), np.repeat([0, 1], [30, 70])]
    return {"marker": [range(100), range(shift, shift + 100)], "rapid": rapid}


def test_roc_ranks_by_the_empirical_auc_and_its_firmness_follows_the_difference():
    result = npi.roc(rapid_and_marker())
    (marker, rapid), (ranking,), (verdict,) = result.results, result.rankings, result.comparisons
    assert marker.lower > rapid.lower and marker.empirical < rapid.empirical == Fraction(84, 100)
    assert (ranking.test, ranking.unbeaten, ranking.firm) == ("rapid", ("rapid",), True)
    assert (verdict.indication, verdict.firm) == ("none", True) and verdict.difference < 0
    frame = result.to_frame().set_index("test")
    assert frame.firm_over_marker["rapid"] and not frame.firm_over_rapid["marker"]


def test_a_combination_and_a_validation_are_set_against_the_larger_auc():
    first = npi.roc(npi.combine(rapid_and_marker()))
    second = npi.roc(rapid_and_marker(24), at=first)
    assert first.rankings[0].test == second.rankings[0].test == "rapid"
    (lead,), against_rapid = first.rankings[0].combinations, first.comparisons[-1]
    assert against_rapid.tests == ("rapid", "panel") and lead.p_value >= against_rapid.p_value


def test_equal_areas_share_the_lead_in_a_validation_too():
    apart, close = [[1, 2, 3], [4, 5, 6]], [[1, 2, 5], [3, 4, 6]]
    first = npi.roc({"A": close, "B": apart})
    second = npi.roc({"A": apart, "B": apart}, at=first)
    assert (second.rankings[0].test, second.rankings[0].unbeaten) == ("B", ("A", "B"))
    assert "shares the lead" in words(second) and "number 2" not in words(second)
    third = npi.roc(
        {"A": close, "B": close, "C": apart}, at=npi.roc({"A": close, "B": apart, "C": close})
    )
    assert "number 2 of 3" in words(third)


def test_the_interval_of_a_difference_holds_only_possible_values():
    data = {"A": [[1, 2, 5], [3, 4, 6]], "B": [[1, 2, 3], [4, 5, 6]]}
    (verdict,), (mirrored,) = (npi.roc(x).comparisons for x in (data, dict(reversed(data.items()))))
    assert verdict.interval.lower == -1 and mirrored.interval.upper == 1


def test_the_partial_auc_never_changes_the_ranking_and_the_report_says_if_it_disagrees():
    data = {"early": [range(100), [200] * 50 + [-1] * 50], "late": [range(100), [79.5] * 100]}
    result = npi.roc(data, fpr=0.1)
    assert result.rankings[0].order == npi.roc(data).rankings[0].order == ("late", "early")
    assert "partial AUC disagrees: it is largest for early" in words(result)
    assert "disagrees" not in words(npi.roc(data, fpr=0.9))


@pytest.mark.parametrize(("fpr", "is_tested"), [("10/82", True), ("0.12", False)])
def test_a_partial_auc_needs_ten_controls_in_its_range(fpr, is_tested):
    result = npi.roc(DYSTROPHY, fpr=fpr)
    area, verdict = result.results[0].partial, result.comparisons[0].partial
    found = area.standard_error, area.interval, verdict.p_value, verdict.interval
    assert [x is not None for x in found] == [is_tested] * 4
    assert ("need 10 people of normal" in "".join(result.notes)) != is_tested


def test_a_fitted_combinations_partial_auc_is_shown_only_on_other_data():
    first = npi.roc(npi.combine(DYSTROPHY), fpr=0.25)
    shown = f"{float(first.results[-1].partial.empirical):.4f}"
    assert shown not in words(first) + words(first, layout="long")
    assert shown in words(npi.roc(DYSTROPHY, fpr=0.25, at=first))


@pytest.mark.parametrize(
    ("analysis", "own_rows"),
    [
        (lambda: npi.compare(DYSTROPHY, m=10, proportions=0.7), lambda x: x.results),
        (lambda: npi.roc(DYSTROPHY), lambda x: x.results),
        (
            lambda: npi.promise(DYSTROPHY, m=10, probability=0.8),
            lambda x: x.rankings[0].performances,
        ),
    ],
)
def test_the_chosen_tests_interval_has_the_upper_end_of_its_own(analysis, own_rows):
    result = analysis()
    (ranking,) = result.rankings
    (own,) = (row.interval for row in own_rows(result) if row.test == ranking.test)
    assert ranking.interval.lower < own.lower and ranking.interval.upper == own.upper


def test_totals_do_not_correct_for_the_first_test_and_say_so():
    result = npi.totals(DYSTROPHY, m=10)
    assert result.rankings[0].held_out is None
    assert "optimistic" in words(result) and "expect about" not in words(result)


def test_the_methods_name_what_differs_from_delongs_usual_interval():
    assert "logit" in words(npi.roc(DYSTROPHY)) and "Student" in words(npi.roc(DYSTROPHY))


def test_a_small_pilot_says_only_what_it_cannot_assure():
    text = words(npi.replicate(npi.from_counts({"A": ["25/30"] * 2}), goals=0.75, power=0.8))
    assert "cannot assure the power 0.8 at any size" in text and "no size gives" not in text


def test_rows_compare_and_print_with_their_statistics():
    one, same, other = (npi.compare(DYSTROPHY, m=10, proportions=0.7, seed=s) for s in (1, 1, 2))
    for name in "results", "comparisons", "rankings":
        a, b, c = (getattr(result, name)[0] for result in (one, same, other))
        assert a == b == pickle.loads(pickle.dumps(a)) != c and hash(a) == hash(b)
    assert f"p_value={one.comparisons[0].p_value}" in repr(one.comparisons[0])
    assert f"interval={one.results[0].interval}" in repr(one.results[0])
    tested, alone = (npi.roc(DYSTROPHY, held_out=flag).comparisons[0] for flag in (True, False))
    assert tested != alone and "p_value=None" in repr(alone)


def test_a_row_with_a_very_long_fraction_prints():
    counts = npi.from_counts({"A": ["7200/9000"] * 2})
    (row,) = npi.replicate(counts, goals=0.79, m=10).results
    assert row.limit.denominator > 10**4300 and "limit=~0.9" in repr(row)
