"""A computed float is the simple fraction that it is within rounding noise of."""

from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pandas
import pytest
import sympy

import npi_exact as npi
from npi_exact.core.parsing import proportion
from tests.oracles import tail

COUNTS = npi.from_counts({"A": ["7/10", "1/1"], "B": ["6/10", "1/1"]})


@pytest.mark.parametrize("width", [np.float64, np.float32])
def test_grids_sums_and_differences(width):
    for grid, first, step in (
        (np.arange(0.5, 1, 0.05, dtype=width), 10, 20),
        (np.arange(0.01, 1, 0.01, dtype=width), 1, 100),
        (np.linspace(width(0.1), width(1), 10), 1, 10),
        (np.linspace(width(0.001), width(1), 1000), 1, 1000),
        (list(accumulate([width(0.01)] * 100)), 1, 100),
        (1 - np.arange(99, 0, -1, dtype=width) / 100, 1, 100),
    ):
        assert [proportion(p) * step for p in grid] == list(range(first, first + len(grid)))


def test_every_quotient():
    draw = np.random.default_rng(0)
    large = [(int(draw.integers(1, n + 1)), int(n)) for n in draw.integers(1, 10**7, 3000)]
    small = [(s, n) for n in range(1, 130) for s in range(1, n + 1)]
    assert all(proportion(s / n) == Fraction(s, n) for s, n in small + large)
    assert all(proportion(np.float32(s / n)) == Fraction(s, n) for s, n in small)


@pytest.mark.parametrize("text", ["0.7001", "0.33333", "0.70001", "1e-20", "0.99999"])
def test_a_short_decimal_stays_itself(text):
    assert proportion(float(text)) == proportion(np.float32(text)) == Fraction(text)


@pytest.mark.parametrize("kind", [str, Decimal, Fraction])
def test_what_is_not_a_float_stays_itself(kind):
    assert proportion(kind("0.7000000000000001")) == Fraction(7 * 10**15 + 1, 10**16)
    assert proportion(0.700000000001) == Fraction("0.700000000001")


@pytest.mark.parametrize(
    ("share", "m", "v"),
    [(np.arange(0.5, 1, 0.05)[8], 10, 9), (np.linspace(0.1, 1, 10)[6], 20, 14), (5 / 6, 6, 5)],
)
def test_every_function_that_takes_a_proportion(share, m, v):
    lower = tail(10, m, 7, v) * tail(1, m, 1, v)
    result = npi.compare(COUNTS, m=m, proportions=share)
    assert (result.results[0].lower, result.notes) == (lower, ())
    assert Fraction(result.to_dict()["options"]["proportions"][0]) == Fraction(v, m)
    narrow = pandas.Series([share] * 2, dtype="float32")
    assert npi.compare(COUNTS, m=m, proportions=narrow).results[0].lower == lower
    assert npi.totals({"A": [[1], [2]], "B": [[1], [2]]}, m=m, proportions=share).proportions[
        0
    ] == Fraction(v, m)
    assert npi.promise(COUNTS, m=m, probability=share).probability == Fraction(v, m)
    groups = {"n": [10, 1], "m": [m, m], "proportions": [share, [share, "1"]]}
    assert npi.floats.bounds([7, 1], **groups)[0][0] == pytest.approx(float(lower))
    assert npi.symbolic.bounds([7, 1], **groups | {"proportions": [share] * 2}).lower == lower
    alpha = sympy.Symbol("alpha")
    assert npi.symbolic.required(alpha, m).subs(alpha, share) == v
