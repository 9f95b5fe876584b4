import dataclasses
from fractions import Fraction

import pytest
import sympy

from npi_exact import Bounds, InputError


def test_bounds_are_frozen_and_exact():
    bounds = Bounds(0.1, "1/3")
    assert (bounds.lower, bounds.imprecision) == (Fraction(1, 10), Fraction(7, 30))
    assert Bounds(Fraction(1, 10), 0.3).upper == Fraction(3, 10)
    assert bounds.to_sympy() == (sympy.Rational(1, 10), sympy.Rational(1, 3))
    assert bounds._repr_latex_() == r"$\left[\frac{1}{10},\ \frac{1}{3}\right]$"
    with pytest.raises(dataclasses.FrozenInstanceError):
        bounds.lower = 0


@pytest.mark.parametrize("ends", [(0.5, 0.4), (-0.1, 0.4), (0.5, 1.1)])
def test_impossible_bounds_are_refused(ends):
    with pytest.raises(InputError, match="0 <= lower <= upper <= 1"):
        Bounds(*ends)


def test_repr_is_short_with_100_000_digits():
    tiny = Fraction(1, 3 * 10**100_000)
    bounds = Bounds(tiny, 1 - tiny)
    assert repr(bounds) == "Bounds(lower=~3.333333333e-100001, upper=~1 - 3.333333333e-100001)"
    assert r"\approx 3.333333333 \times 10^{-100001}" in bounds._repr_latex_()


def test_either_bound_alone_is_made_exact():
    assert Bounds(0.1, Fraction(1, 2)).lower == Fraction(1, 10)


@pytest.mark.parametrize(
    ("lower", "text"),
    [
        (Fraction(0), "0"),
        (Fraction(1, 2), r"\frac{1}{2}"),
        (Fraction(1, 10**30 - 1), r"\frac{1}{" + "9" * 30 + "}"),
        (Fraction(1, 2) + Fraction(1, 10**30), r"\approx 0.5000000000"),
    ],
)
def test_latex_has_the_fraction_while_it_is_short(lower, text):
    assert Bounds(lower, 1)._repr_latex_() == rf"$\left[{text},\ 1\right]$"


def test_bounds_unpack():
    lower, upper = Bounds(Fraction(1, 3), Fraction(2, 3))
    assert (lower, upper) == (Fraction(1, 3), Fraction(2, 3))


@pytest.mark.parametrize(
    ("specification", "text"),
    [
        (".3f", "[0.333, 0.667]"),
        (".1%", "[33.3%, 66.7%]"),
        (".20f", f"[0.{'3' * 20}, 0.{'6' * 19}7]"),
    ],
)
def test_bounds_take_a_format(specification, text):
    assert f"{Bounds(Fraction(1, 3), Fraction(2, 3)):{specification}}" == text


def test_a_bound_below_every_float_keeps_its_digits():
    assert f"{Bounds(Fraction(3, 10**400), Fraction(1, 2)):.1e}" == "[3.0e-400, 5.0e-1]"


def test_a_format_keeps_the_ends_of_the_scale():
    assert f"{Bounds(0, 1):.2f}" == "[0.00, 1.00]"
