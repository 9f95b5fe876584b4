import math
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npi_exact as npi
from npi_exact.verify import enumeration

points = st.integers(0, 5)
ends = st.lists(points | st.sampled_from([-math.inf, math.inf]), min_size=2, max_size=2).map(sorted)
regions = st.lists(st.tuples(st.sampled_from("[("), ends, st.sampled_from("])")), max_size=3)


def contains(region, x):
    return any(
        (low < x or (low == x and left == "[")) and (x < high or (x == high and right == "]"))
        for left, (low, high), right in region
    )


@settings(max_examples=400)
@given(st.lists(points, max_size=4), regions, st.booleans(), st.integers(1, 3), st.integers(1, 3))
def test_against_probing_every_interval(data, region, bounded, r, more):
    m, support = r + more - 1, (0, 5) if bounded else (-math.inf, math.inf)
    probes = [
        [contains(region, x / 2) for x in range(-2, 14) if a < x / 2 < b or a == x / 2 == b]
        + [contains(region, end) for end in (a, b) if data.count(end) > 1]
        for a, b in pairwise([support[0], *sorted(data), support[1]])
    ]
    texts = [f"{left}{low}, {high}{right}" for left, (low, high), right in region]
    expected = [
        enumeration.chance(len(data), m, lambda future, test=test: test(probes[future[r - 1] - 1]))
        for test in (all, any)
    ]
    assert npi.order_statistic_in(r, texts, data=data, m=m, support=support) == npi.Bounds(
        *expected
    )
    following = [Fraction(sum(map(test, probes)), len(probes)) for test in (all, any)]
    assert npi.next_in(texts, data=data, support=support) == npi.Bounds(*following)


@pytest.mark.parametrize(
    ("region", "options", "message"),
    [
        ("(2, 1)", {}, "out of order"),
        ((1, 2), {}, "write an interval as text"),
        ("(nan, 2)", {}, "finite number"),
        ("(1, 2)", {"support": (2, 9)}, "1 lies outside"),
        ("(1, 2)", {"support": (0, 2)}, "3 lies outside"),
        ("(1, 2)", {"support": (2, 2)}, "lower and a higher end"),
    ],
)
def test_bad_input(region, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.next_in(region, data=[1, 2, 3], **options)


@pytest.mark.parametrize(("r", "message"), [(0, "at least 1, not 0"), (3, "at most 2, not 3")])
def test_the_rank_is_one_of_the_future_observations(r, message):
    with pytest.raises(npi.InputError, match=f"^r must be {message}"):
        npi.order_statistic_in(r, "(1, 2)", data=[1, 2, 3], m=2)


def test_the_data_are_any_collection_of_observations():
    assert npi.next_in("(1, 2)", data={3, 1, 2}) == npi.Bounds("1/4", "1/4")
    for data in (5, "123"):
        with pytest.raises(npi.InputError, match="must be a list of observations"):
            npi.next_in("(1, 2)", data=data)
