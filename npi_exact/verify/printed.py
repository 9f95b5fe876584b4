"""A number as someone printed it, and whether it agrees with an exact one."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from npi_exact.arithmetic.integers import fast_fraction
from npi_exact.arithmetic.parsing import DECIMAL
from npi_exact.errors import InputError, shown
from npi_exact.studies.readings import SIDES

_DOUBLE_DIGITS = 15
# What a few correctly rounded operations, such as a product over the groups, can lose.
_DOUBLE_ULPS = 4
_LONGEST_EXPONENT = 6
_FRACTION = re.compile(r"\d+/0*[1-9]\d*", re.ASCII)


@dataclass(frozen=True)
class Printed:
    """`value` is None for NaN or an infinity. `unit` is the worth of the last digit shown.

    `side` is -1 for a claim such as `<0.001`, and 1 for `>0.999`.
    """

    text: str
    value: Fraction | None
    unit: Fraction = Fraction(0)
    is_double: bool = False
    side: int = 0

    @property
    def is_bare(self) -> bool:
        """0, 1, 0.0 and 1.0 have lost their trailing zeros, so they do not tell their precision."""
        return self.value in (0, 1) and self.unit >= Fraction(1, 10)

    def agrees(self, exact: Fraction) -> bool:
        if self.value is None:
            return False
        if self.side:
            return (exact - self.value) * self.side > 0
        slack = self.unit / 2
        if self.is_double:
            slack += _DOUBLE_ULPS * Fraction(math.ulp(float(exact)))
        return abs(self.value - exact) <= slack


def parse_printed(text: str, doubles: bool = True) -> Printed:
    cleaned = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if cleaned.lower().lstrip("+-") in ("nan", "inf", "infinity"):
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
    return Printed(text, value, unit, doubles and len(digits) >= _DOUBLE_DIGITS and could_be_double)


def with_shared_precision(numbers: Iterable[Printed]) -> list[Printed]:
    """Give a bare 0 or 1 the precision of the table's most precise decimal."""
    numbers = list(numbers)
    decimals = [number for number in numbers if number.unit and not number.is_bare]
    is_double = not decimals or any(number.is_double for number in decimals)
    unit = Fraction(0) if is_double else min(number.unit for number in decimals)
    return [replace(n, unit=unit, is_double=is_double) if n.is_bare else n for n in numbers]
