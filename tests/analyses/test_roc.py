"""AUC and VUS on small studies that are full of ties."""

import math
from fractions import Fraction
from itertools import groupby, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import npi_exact as npi
from npi_exact.analyses.roc.mathematics import curves
from npi_exact.laws import enumeration


def in_order_after_breaking_ties(values):
    if list(values) != sorted(values):
        return 0
    return Fraction(1, math.prod(math.factorial(len(list(run))) for _, run in groupby(values)))


@given(st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=4), min_size=2, max_size=3))
def test_against_placing_every_mass(groups):
    result = npi.roc({"A": groups})
    (accuracy,) = result.results
    assert result.measure == {2: "AUC", 3: "VUS"}[len(groups)]
    assert (accuracy.lower, accuracy.upper) == enumeration.in_order(groups)
    chances = list(map(in_order_after_breaking_ties, product(*groups)))
    assert accuracy.empirical == Fraction(sum(chances), len(chances))


def test_the_curves_rise_as_the_threshold_falls():
    lower, upper = curves(np.array([1.0, 3, 5]), np.array([2.0, 3, 4, 6]))
    assert lower.tolist() == [0, 1, 2, 4]  # How many of y are above inf, 5, 3 and 1.
    assert upper.tolist() == [2, 4, 5, 5]  # How many, with inf, are at or above 5, 3, 1 and -inf.


def test_an_area_below_a_half_has_its_note():
    (note,) = npi.roc({"A": [[3, 4], [1, 2]]}).notes
    assert "run the other way" in note
