from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from npi_exact import InputError
from npi_exact.core import parsing


@pytest.mark.parametrize(
    "value",
    [
        0.8,
        np.float64(0.8),
        np.float32(0.8),
        np.float16(0.8),
        Decimal("0.80"),
        " .8",
        "4 / 5",
        "80%",
        "8E-1",
    ],
)
def test_numbers_mean_what_was_typed(value):
    assert parsing.exact(value, "x") == Fraction(4, 5)


@pytest.mark.parametrize(
    "value", [float("nan"), float("inf"), "1/0", "", "1_0", "0x1", None, True, 1j]
)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="x must be a finite number"):
        parsing.exact(value, "x")


def test_the_limits_on_a_number_are_exact():
    assert parsing.exact("1e-1000", "x") * parsing.exact("9" * 1000, "x") == 1 - Fraction(
        1, 10**1000
    )
    for text, cause in (
        ("1e1001", "exponent"),
        ("1e-999999999", "exponent"),
        ("9" * 1001, "digits"),
    ):
        with pytest.raises(InputError, match=cause):
            parsing.exact(text, "x")


def test_whole_numbers():
    assert [parsing.whole(x, "m", 3, 3) for x in (3, 3.0, "3", np.int8(3), Fraction(3))] == [3] * 5
    for value in (2.5, True, "three", None, 2, 4, 10**5000):
        with pytest.raises(InputError, match="m must be"):
            parsing.whole(value, "m", 3, 3)
