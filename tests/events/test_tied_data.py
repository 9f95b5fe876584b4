import random
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.events import Future, bounds


def next_values(*groups, **options):
    return [Future(f"G{g}", data, **options).order(1) for g, data in enumerate(groups)]


def test_the_published_comparison_of_ordinal_data():
    """Coolen and others (2013), "Nonparametric predictive inference for ordinal data"."""
    groups = np.repeat([1, 2, 3], [497, 560, 269]), np.repeat([1, 2, 3], [19, 29, 24])
    x, y = next_values(*groups, support=(1, 3))
    found = bounds(x < y)
    assert [round(float(end), 4) for end in (found.lower, found.upper)] == [0.4107, 0.4221]
    # Without a support, a future X may also lie below grade 1, and a future Y above grade 3.
    x, y = next_values(*groups)
    possible = 73 + 497 * 54 + 560 * 25 + 269
    assert bounds(x < y) == npi.Bounds(found.lower, Fraction(possible, 1327 * 73))


def test_a_run_of_grades_has_one_interval_fewer_or_more_than_its_count():
    draw = random.Random(1)
    for _ in range(10):
        counts = [draw.randint(2, 9) for _ in range(5)]
        data = np.repeat(range(5), counts)
        (x,) = next_values(data)
        for a, b in combinations_with_replacement(range(5), 2):
            seen, intervals = sum(counts[a : b + 1]), len(data) + 1
            expected = npi.Bounds(Fraction(seen - 1, intervals), Fraction(seen + 1, intervals))
            assert bounds((x >= a) & (x <= b)) == npi.next_in(f"[{a}, {b}]", data=data) == expected


def test_ties_are_shared_only_by_samples_whose_values_are_compared():
    x, y, z = next_values([2], [2], [2])
    assert bounds((x <= 2) & (y <= 2)) == npi.Bounds("1/4", "1/4")
    assert bounds(x < y) == npi.Bounds(0, "3/4")
    assert bounds((x < y) & (z <= 2)) == npi.Bounds(0, "3/8")
    X, Y = Future("X", [2]), Future("Y", [2])
    assert bounds(X.count(up_to=2) > Y.count(up_to=2)) == npi.Bounds("1/4", "1/4")


def test_an_implied_comparison_changes_nothing():
    x, y, z = next_values([2], [], [2])
    chain = (x <= y) & (y <= z)
    assert bounds(chain) == bounds(chain & (x <= z)) == npi.Bounds(0, 1)


@pytest.mark.parametrize("ranks", [(1, 1), (2, 2), (1, 3), (2, 3)])
def test_a_prediction_interval_has_the_lower_probability_with_both_ends(ranks):
    draw = random.Random(2)
    for _ in range(30):
        data, level = draw.choices(range(5), k=12), draw.choice(["0.1", "0.5", "0.8"])
        found = npi.prediction_interval(ranks, data=data, m=3, level=level)
        first, last = map(Future("X", data, 3).order, ranks)
        assert found.probability == bounds((first >= found.low) & (last <= found.high)).lower
        assert found.probability >= Fraction(level)
