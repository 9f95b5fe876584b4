import math

import numpy as np
import pytest

from npi_exact import InputError, floats
from tests.oracles import tail


def log(value):
    if not value:
        return -math.inf
    if value > 0.5:
        return math.log1p(-float(1 - value))
    return math.log(value.numerator) - math.log(value.denominator)


@pytest.mark.parametrize(
    ("n", "m"), [(1, 1), (7, 5), (70, 90), (700, 600), (10**7, 3), (10**7, 60)]
)
def test_both_tails_and_their_logarithms(n, m):
    k = np.unique(np.clip([0, 1, 2, n // 7, n // 2, n - n // 9, n - 1, n, n + 1], 0, None))
    v = np.unique([1, (m + 2) // 3, (m + 1) // 2, m])[:, np.newaxis]
    exact = np.array([[tail(n, m, j, rank) for j in k.tolist()] for (rank,) in v.tolist()])
    for function, log_function, values in (
        (floats.at_least, floats.log_at_least, exact),
        (floats.fewer_than, floats.log_fewer_than, 1 - exact),
    ):
        found = function(v, n=n, m=m, intervals=k)
        np.testing.assert_allclose(found, values.astype(float), rtol=1e-11, atol=1e-305)
        logs = np.vectorize(log)(values)
        np.testing.assert_allclose(
            log_function(v, n=n, m=m, intervals=k), logs, rtol=1e-11, atol=1e-305
        )


def test_at_the_largest_sizes():
    """By symmetry, the middle of an odd number of future values is as likely below as above."""
    n = 10**7 - 1
    assert floats.at_least(5 * 10**6, n=n, m=n, intervals=5 * 10**6) == pytest.approx(
        0.5, rel=1e-11
    )
    assert floats.at_least(1, n=n, m=n, intervals=1) == pytest.approx(0.5, rel=1e-11)


def test_edges_shapes_and_many_points():
    assert floats.at_least([0, 3, 3], n=4, m=2, intervals=[0, 2, 5]).tolist() == [1, 0, 0]
    assert isinstance(floats.at_least(1, n=4, m=2, intervals=2), float)
    assert floats.at_least([], n=4, m=2, intervals=2).shape == (0,)
    k = np.arange(20_001)
    np.testing.assert_allclose(
        floats.at_least(1, n=20_000, m=1, intervals=k), k / 20_001, rtol=1e-12
    )


def test_joint_bounds_use_the_exact_ceiling():
    shares = [np.float32([0.28, 0.8]), 0.5, "1/3"]
    lower, upper = floats.bounds([9, 6, 11], n=[21, 9, 22], m=[[25, 5], 4, 3], proportions=shares)
    for i, (m, v) in enumerate([(25, 7), (5, 4)]):
        assert lower[i] == pytest.approx(
            float(tail(21, m, 9, v) * tail(9, 4, 5, 2) * tail(22, 3, 11, 1))
        )
        assert upper[i] == pytest.approx(
            float(tail(21, m, 10, v) * tail(9, 4, 7, 2) * tail(22, 3, 12, 1))
        )


def test_the_joint_complement_near_one():
    lower, _ = floats.log_bounds([285, 285], n=[300] * 2, m=[300] * 2, proportions=[0.5] * 2)
    assert -np.expm1(lower) == pytest.approx(
        float(1 - tail(300, 300, 285, 150) ** 2), rel=1e-11, abs=0
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: floats.at_least(1.5, n=4, m=2, intervals=1), "v must be a whole number"),
        (lambda: floats.at_least(1, n=np.nan, m=2, intervals=1), "not nan"),
        (lambda: floats.at_least(1, n=4, m=[1, 0], intervals=1), "m must .* not 0"),
        (lambda: floats.at_least(1, n=10**7 + 1, m=1, intervals=1), "to 10,000,000"),
        (lambda: floats.at_least("1", n=4, m=1, intervals=1), "whole numbers"),
        (lambda: floats.at_least([1, 2], n=[1, 2, 3], m=2, intervals=1), "do not broadcast"),
        (lambda: floats.bounds([5, 1], n=[4, 4], m=[1, 1], proportions=[1, 1]), "more than n = 4"),
        (lambda: floats.bounds([1, 1], n=[4, 4], m=1, proportions=[1, 1]), "one entry per group"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
