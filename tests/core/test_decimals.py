from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from npi_exact.core import decimals

ratios = st.builds(Fraction, st.integers(1, 10**30), st.integers(1, 10**30))
halves = st.builds(
    lambda a, b: Fraction(10 * a + 5, 10**b), st.integers(0, 999), st.integers(0, 40)
)


@given(ratios | halves, st.integers(1, 25) | st.integers(1, 3))
@example(Fraction(9995, 10000), 3)
@example(Fraction(125, 1000) + Fraction(1, 10**40), 2)
def test_rounding_agrees_with_the_decimal_module(value, digits):
    expected = Context(digits, ROUND_HALF_EVEN).divide(value.numerator, value.denominator)
    rounded = decimals.round_ratio(value.numerator, value.denominator, digits)
    assert Decimal(str(rounded)) == expected
    assert len(str(rounded.digits)) == digits


@pytest.mark.parametrize(
    ("value", "people", "parsers"),
    [
        (Fraction(0), "0", "0"),
        (Fraction(1), "1", "1"),
        (Fraction(1, 2), "0.50", "0.50"),
        (Fraction(1, 10), "0.10", "0.10"),
        (Fraction("0.994"), "0.99", "0.99"),
        (Fraction("0.996"), "1 - 0.0040", "0.9960"),
        (Fraction("0.00012"), "0.00012", "0.00012"),
        (Fraction("0.000012"), "1.2e-5", "1.2e-5"),
        (1 - Fraction("2.1e-40"), "1 - 2.1e-40", "0." + "9" * 39 + "79"),
    ],
)
def test_only_zero_and_one_show_as_zero_and_one(value, people, parsers):
    assert (decimals.for_people(value, 2), decimals.for_parsers(value, 2)) == (people, parsers)


@given(
    st.fractions()
    | st.builds(lambda a, b: a * Fraction(10) ** b, st.integers(), st.integers(-40, 40))
)
def test_a_number_reads_back_from_its_text(value):
    assert Fraction(decimals.number_text(value)) == value


@given(st.lists(st.fractions(-500, 500, max_denominator=2000), min_size=2, max_size=2, unique=True))
def test_no_shorter_decimal_lies_between(ends):
    low, high = sorted(ends)
    value = decimals.shortest_in_middle(low, high, 1)
    steps = (Fraction(10) ** power for power in range(4, -9, -1))
    step = next(step for step in steps if high // step * step >= low)
    assert low <= value <= high
    assert value % step == 0
    assert abs(value - (low + high) / 2) <= step / 2


def test_the_default_digits():
    assert decimals.for_people(Fraction(2, 3)) == "0.6667"
    assert decimals.for_parsers(Fraction(2, 3)) == "0.666666666666667"


def test_long_numbers_change_their_form():
    assert decimals.number_text(Fraction(10**20)) == "1" + "0" * 20
    assert decimals.number_text(Fraction(10**21)) == "1e21"
    assert decimals.brief(Fraction(1, 10**12 - 1)) == "1/999999999999"
    assert decimals.brief(Fraction(1, 10**12)) == "~1.000000000e-12"


def test_a_carry_through_many_nines_stays_exact():
    rounded = decimals.round_ratio(10**50 - 1, 10**50, 40)
    assert (rounded.digits, rounded.exponent) == (10**39, -39)
