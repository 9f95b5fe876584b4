"""What a test's results say before any criterion: their order, limits and direction."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import npi_exact as npi


def best(*groups, **options):
    return npi.compare({"A": groups}, m=1, proportions=1, **options).results[0]


def test_the_direction_is_judged_by_the_pairs_of_the_first_and_last_group():
    groups = [g for size in range(1, 4) for g in combinations_with_replacement((0, 1, 2), size)]
    groups += [(0, 0, 0, 5, 6), (0,) * 5, range(200), range(-1, 199), (*range(1, 200), -300)]
    for first, last in product(groups, repeat=2):
        balance = np.sign(np.subtract.outer(last, first)).sum()
        notes = npi.roc({"A": [first, [9], last]}).notes
        assert any("run the other way" in note for note in notes) == (balance < 0), (first, last)
    assert "in order is 0.3000" in npi.roc({"A": [(0, 0, 0, 5, 6), (0,) * 5]}).notes[0]


def test_floats_of_two_widths_tie_as_their_decimals_do():
    for widths in ((np.float32, np.float64), (np.float64, np.float32)):
        result = best(*map(np.array, ([0.1, 0.3], [0.3, 0.7]), widths))
        assert [
            (choice.correct, choice.thresholds[0].texts) for choice in (result, *result.others)
        ] == [
            ((1, 2), ("0.1", "0.3", "0.2")),
            ((2, 1), ("0.3", "0.7", "0.5")),
        ]


def test_of_several_limits_on_one_side_the_widest_holds():
    groups = [["<1", "<2", 3], [">8", ">9"]]
    assert list(map(str, npi.study({"A": groups}).marker("A").detection_limits)) == ["<2", ">8"]
    assert best(*groups).thresholds[0].texts[:2] == ("3", ">8")


@pytest.mark.parametrize(
    ("groups", "texts"),
    [
        (([400], [400]), (None, "400", "0")),
        (([-400], [-400]), (None, "-400", "-1000")),
        (([-3], [-3]), (None, "-3", "-6")),
        (([0], [0]), (None, "0", "-1")),
        (([400] * 3, [1, 400]), ("400", None, "1000")),
        (([0] * 3, [-1, 0]), ("0", None, "1")),
    ],
)
def test_an_unbounded_gap_gets_a_round_threshold(groups, texts):
    assert best(*groups).thresholds[0].texts == texts
