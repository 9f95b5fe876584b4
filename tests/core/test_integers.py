import math

import pytest

from npi_exact.core.integers import convolve
from npi_exact.limits import binomial_bits


@pytest.mark.parametrize(
    ("n", "m"), [(0, 5), (1, 1), (7, 3), (1000, 1000), (300, 10**5), (40, 10**17), (40, 10**400)]
)
def test_the_length_of_a_binomial_is_foreseen(n, m):
    length = math.comb(n + m, n).bit_length()
    assert length <= binomial_bits(n, m) == binomial_bits(m, n) <= 1.01 * length + 8


def test_the_length_of_a_binomial_is_foreseen_past_the_range_of_floats():
    n = 10**400  # C(2n, n) is a little under 4 ** n.
    assert binomial_bits(n, n) == 2 * n


def test_convolving_with_zeros():
    assert convolve([0, 0], [5]) == [0, 0]
