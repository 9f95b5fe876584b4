"""Bounds on a count of successes lying in a set."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest

from npi_exact import Bounds, InputError
from npi_exact.core.future import count_in
from tests.oracles import tail


@pytest.mark.parametrize(("n", "m"), list(product(range(4), (1, 4))))
def test_every_set_against_listing_the_orderings(n, m):
    futures = list(combinations_with_replacement(range(n + 1), m))
    for s, size in product(range(n + 1), range(m + 2)):
        possible = [set(range(sum(j < s for j in f), sum(j <= s for j in f) + 1)) for f in futures]
        for counts in map(set, combinations(range(m + 1), size)):
            surely = Fraction(sum(found <= counts for found in possible), len(futures))
            possibly = Fraction(sum(bool(found & counts) for found in possible), len(futures))
            assert count_in(counts, successes=s, n=n, m=m) == Bounds(surely, possibly)


@pytest.mark.parametrize(
    "counts", [range(30, 51), list(range(50, 29, -1)) * 2, np.arange(30, 51), iter(range(30, 51))]
)
def test_a_tail_is_equation_3(counts):
    expected = Bounds(tail(40, 50, 25, 30), tail(40, 50, 26, 30))
    assert count_in(counts, successes=25, n=40, m=50) == expected


def test_one_count_and_a_range_too_long_to_list():
    assert count_in(1, successes=3, n=4, m=1) == Bounds(Fraction(3, 5), Fraction(4, 5))
    # After one success, the least possible count is uniform on 0, ..., m.
    m = 10**9
    assert count_in(range(10, m + 1), successes=1, n=1, m=m) == Bounds(Fraction(m - 9, m + 1), 1)


@pytest.mark.parametrize(
    ("counts", "successes", "message"),
    [
        ([4], 1, "a count must be at most 3"),
        (range(-1, 2), 1, "a count must be at least 0"),
        ([1.5], 1, "whole number"),
        ("12", 1, "as numbers"),
        (None, 1, "whole number"),
        ([1], 3, "successes must be at most 2"),
    ],
)
def test_bad_input(counts, successes, message):
    with pytest.raises(InputError, match=message):
        count_in(counts, successes=successes, n=2, m=3)


@pytest.mark.parametrize("counts", [range(1), range(3), range(2, 5)])
def test_a_range_is_the_set_of_its_counts(counts):
    trials = {"successes": 2, "n": 5, "m": 4}
    assert count_in(counts, **trials) == count_in(set(counts), **trials)
