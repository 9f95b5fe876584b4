import math
from fractions import Fraction
from itertools import combinations_with_replacement

import pytest

import npi_exact as npi
from npi_exact.core.order_statistics import joint_order_statistics, prediction_interval
from npi_exact.verify.enumeration import chance


def test_conditional_probabilities_are_ratios_of_counts():
    n, m = 4, 5
    for j, k in combinations_with_replacement(range(1, n + 2), 2):
        both = chance(n, m, lambda f, j=j, k=k: f[1] == j and f[3] == k and f[4] >= 4)
        given = chance(n, m, lambda f, j=j, k=k: f[1] == j and j <= f[3] <= k)
        found = joint_order_statistics(
            {5: (4, 5), 4: k}, n=n, m=m, given={2: j, 4: range(j, k + 1)}
        )
        assert found == both / given
    assert joint_order_statistics({2: 1}, n=n, m=m, given={2: 3}) == 0


def test_the_smallest_and_the_largest_of_very_many():
    n, m = 20, 10**9
    # All m fall in the 11 intervals from the 5th to the 15th.
    expected = Fraction(math.comb(m + 10, 10), math.comb(m + n, n))
    assert joint_order_statistics({1: (5, 21), m: (1, 15)}, n=n, m=m) == expected


@pytest.mark.parametrize("ranks", [1, 3, (2, 3), (1, 4)])
@pytest.mark.parametrize("level", ["0.2", "0.5", "0.8", "1"])
def test_a_prediction_interval_has_the_nearest_ends_that_keep_the_level(ranks, level):
    data, m = [10, 30, 20, 50, 40, 60, 80, 70, 90], 4
    n, (r, s), risk = len(data), ranks if type(ranks) is tuple else [ranks] * 2, 1 - Fraction(level)
    i = max(i for i in range(n + 1) if chance(n, m, lambda f, i=i: f[r - 1] <= i) <= risk / 2)
    j = min(j for j in range(n + 2) if chance(n, m, lambda f, j=j: f[s - 1] > j) <= risk / 2)
    inside = chance(n, m, lambda f: i < f[r - 1] and f[s - 1] <= j)
    x = [-math.inf, *sorted(data), math.inf]
    assert prediction_interval(ranks, data=data, m=m, level=level) == (x[i], x[j], (i, j), inside)
    assert inside >= Fraction(level)


@pytest.mark.parametrize(
    ("intervals", "given", "message"),
    [
        ({1: 1}, {1: 3, 2: 2}, "impossible"),
        ({4: 1}, None, "a rank must be at most 3"),
        ({1: 6}, None, "at most 5"),
        ({1: (3, 2)}, None, "its first and its last"),
        ({1: range(1, 5, 2)}, None, "its first and its last"),
        ([1, 2], None, "each rank's interval"),
    ],
)
def test_bad_input(intervals, given, message):
    with pytest.raises(npi.InputError, match=message):
        joint_order_statistics(intervals, n=4, m=3, given=given)


@pytest.mark.parametrize("ranks", [(1, 6), (2, 6), (1, 4), (3, 5)])
@pytest.mark.parametrize("level", [0.3, 0.9, 0.9999])
def test_many_observations_give_the_joint_probability_of_both_ranks(ranks, level):
    found = prediction_interval(ranks, data=range(40), m=6, level=level)
    i, j = found.observations
    assert found.probability == joint_order_statistics(dict.fromkeys(ranks, (i + 1, j)), n=40, m=6)
