"""A number as someone printed it, and whether it agrees with an exact one."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from npi_exact.arithmetic.integers import fast_fraction
from npi_exact.arithmetic.parsing import DECIMAL, Number, exact
from npi_exact.errors import InputError, shown
from npi_exact.studies.readings import MISSING, SIDES

_DOUBLE_DIGITS = 15
# What a few correctly rounded operations, such as a product over the groups, can lose.
_DOUBLE_ULPS = 4
_SMALLEST_FULL_DOUBLE = Fraction(sys.float_info.min)
_LONGEST_EXPONENT = 6
_FRACTION = re.compile(r"-?\d+/0*[1-9]\d*", re.ASCII)


@dataclass(frozen=True)
class Printed:
    """`value` is None for an empty cell, NA, NaN or an infinity.

    `unit` is the worth of the last digit shown.
    `side` is -1 for a claim such as `<0.001`, and 1 for `>0.999`.
    """

    text: str
    value: Fraction | None
    unit: Fraction = Fraction(0)
    is_double: bool = False
    side: int = 0

    @property
    def is_bare(self) -> bool:
        """0, 1.0 and the like have lost their trailing zeros, so do not tell their precision."""
        is_whole = self.value is not None and self.value.denominator == 1
        return is_whole and self.unit >= Fraction(1, 10)

    def agrees(self, true: Fraction) -> bool:
        """Whether it is the `true` value, as far as its digits show."""
        if self.value is None:
            return False
        if self.side:
            return (true - self.value) * self.side > 0
        slack = self.unit / 2
        if self.is_double:
            slack += _DOUBLE_ULPS * Fraction(math.ulp(float(true)))
        return abs(self.value - true) <= slack


@dataclass(frozen=True)
class Agreement:
    """When a number is right: within a tolerance if there is one, or else to the digits shown."""

    relative: Fraction | None = None
    absolute: Fraction | None = None

    @classmethod
    def of(cls, relative: Number | None, absolute: Number | None) -> "Agreement":
        return cls(_tolerance(relative), _tolerance(absolute))

    def holds(self, printed: Printed, true: Fraction) -> bool:
        true = fast_fraction(true)
        if self.relative is None and self.absolute is None:
            return printed.agrees(true)
        if printed.value is None or printed.side:
            return False
        if self.relative and 0 <= true < _SMALLEST_FULL_DOUBLE and _has_underflowed(printed.value):
            return True
        allowed = max(self.absolute or 0, (self.relative or 0) * abs(true))
        return abs(printed.value - true) <= allowed


def _has_underflowed(value: Fraction) -> bool:
    """Whether it is a double that is too small to have all its digits."""
    return value == 0 or (0 < value <= _SMALLEST_FULL_DOUBLE and float(value) > 0)


def _tolerance(value: Number | None) -> Fraction | None:
    if value is None:
        return None
    if not 0 <= (number := exact(value, "a tolerance")) < 1:
        raise InputError(f"a tolerance must lie in [0, 1), not {shown(value)}")
    return number


def parse_printed(text: str, doubles: bool = True) -> Printed:
    cleaned = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if text.casefold() in MISSING or cleaned.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        return Printed(text, None)
    if _FRACTION.fullmatch(cleaned):
        return Printed(text, fast_fraction(cleaned))
    side = SIDES.get(cleaned[0], 0)
    is_percent = cleaned.endswith("%")
    cleaned = cleaned[abs(side) :].removesuffix("%").strip()
    match = DECIMAL.fullmatch(cleaned)
    if not match or len((match["exponent"] or "").lstrip("+-0")) > _LONGEST_EXPONENT:
        raise InputError(f"{shown(text)} is not a decimal or a fraction within range")
    sign, digits, exponent = Decimal(cleaned).as_tuple()
    unit = fast_fraction(10) ** int(exponent)
    value = (-1) ** sign * fast_fraction("".join(map(str, digits))) * unit
    scale = 100 if is_percent else 1
    if side or is_percent:
        return Printed(text, value / scale, Fraction(0) if side else unit / scale, side=side)
    double = float(cleaned)
    could_be_double = math.isfinite(double) and abs(Fraction(double) - value) <= unit / 2
    # Python's shortest form may be a little further from its double than the digits suggest.
    could_be_double |= Decimal(repr(double)) == Decimal(cleaned)
    is_full_length = len(digits) >= _DOUBLE_DIGITS or 0 < double < _SMALLEST_FULL_DOUBLE
    return Printed(text, value, unit, doubles and is_full_length and could_be_double)


def with_shared_precision(numbers: Iterable[Printed]) -> list[Printed]:
    """Give a bare 0 or 1 the precision of the table's most precise decimal."""
    numbers = list(numbers)
    decimals = [number for number in numbers if number.unit and not number.is_bare]
    is_double = not decimals or any(number.is_double for number in decimals)
    unit = Fraction(0) if is_double else min(number.unit for number in decimals)
    return [replace(n, unit=unit, is_double=is_double) if n.is_bare else n for n in numbers]
