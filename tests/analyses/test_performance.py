"""What a performance holds besides its joint bounds."""

from fractions import Fraction

import npi_exact as npi
from npi_exact.core.decimals import for_people
from tests.oracles import tail


def test_the_method_says_where_the_thresholds_come_from():
    data = {"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}
    result = npi.compare(data, m=1, proportions=1, at={"B": 0})
    assert [r.method for r in result.results] == ["lower", "given"]
    assert result.notes[0].startswith("These counts do not give B a positive lower probability.")
    counts = npi.from_counts({"A": ["1/2", "1/2"]})
    assert npi.compare(counts, m=1, proportions=1).results[0].method == "counts"


def test_a_group_has_from_none_to_all_of_its_intervals():
    options = {"m": 1, "proportions": 1, "inside": "group 1", "at": {"A": (4, 4)}}
    (result,) = npi.compare({"A": [[3, 5], [1, 7, 8]]}, **options).results
    assert (result.correct, result.intervals) == ((0, 3), [(0, 1), (3, 4)])


def test_a_notebook_gets_fractions_from_the_exact_path_only():
    counts = npi.from_counts({"A": ["1/2", "2/2"]})
    exact, floating = (
        npi.compare(counts, m=1, proportions=1, arithmetic=path).results[0]
        for path in ("exact", "float")
    )
    assert exact._repr_latex_() == r"$\left[\frac{2}{9},\ \frac{2}{3}\right]$"
    assert floating._repr_latex_() is None


def test_the_float_path_shows_the_distance_from_one():
    counts = npi.from_counts({"A": ["9/9", "9/9"]})
    (result,) = npi.compare(counts, m=9, proportions="1/9", arithmetic="float").results
    assert round(1 - tail(9, 9, 9, 1) ** 2, 7) == Fraction("4.11e-5")
    assert for_people(result.lower, 3) == "1 - 4.11e-5"
