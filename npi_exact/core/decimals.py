"""Exact numbers as text. Every digit is correctly rounded, halves to even."""

import math
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import NamedTuple, Protocol

from npi_exact import limits
from npi_exact.core.integers import digit_count, fast_integer, integer_text

_TEN = fast_integer(10)


class Rounded(NamedTuple):
    """The positive number `digits` * 10 ** `exponent`."""

    digits: int
    exponent: int

    def __str__(self) -> str:
        text = integer_text(self.digits)
        # The number is 0.text times 10^point. Far from 1 it is written with an exponent.
        point = len(text) + self.exponent
        if not -3 <= point <= 21:
            return f"{text[0]}.{text[1:]}".rstrip(".") + f"e{point - 1}"
        if point <= 0:
            return "0." + "0" * -point + text
        return f"{text[:point]}.{text[point:]}" if self.exponent < 0 else text.ljust(point, "0")


class Roundable(Protocol):
    """A probability that is not held as a fraction, but can be rounded correctly."""

    def _rounded(self, digits: int, complement: bool) -> Rounded | None: ...


def round_ratio(numerator: int, denominator: int, digits: int) -> Rounded:
    """A positive ratio to `digits` significant digits."""
    # Digit counts may be one too high, so start low enough and drop the surplus.
    exponent = digit_count(numerator) - digit_count(denominator) - digits - 2
    if exponent < 0:
        scaled, rest = divmod(numerator * _TEN**-exponent, denominator)
    else:
        scaled, rest = divmod(numerator, denominator * _TEN**exponent)
    surplus = len(str(scaled)) - digits
    unit = 10**surplus
    kept, dropped = divmod(scaled, unit)
    # Round up past a half. At a half, do so if more digits follow, or to make the last one even.
    if 2 * dropped > unit or (2 * dropped == unit and (rest or kept % 2)):
        kept += 1
        if kept == _TEN**digits:
            kept, surplus = kept // 10, surplus + 1
    return Rounded(int(kept), exponent + surplus)


def rounded(p: Fraction | Roundable, digits: int, complement: bool = False) -> Rounded | None:
    """`p` or 1 - `p`, rounded. None if it is exactly 0."""
    if not isinstance(p, Fraction):
        return p._rounded(digits, complement)
    numerator = p.denominator - p.numerator if complement else p.numerator
    return round_ratio(numerator, p.denominator, digits) if numerator else None


def as_decimal(p: Fraction | Roundable) -> Decimal:
    """A probability to as many digits as may be asked for. Unlike a float it cannot underflow."""
    value = rounded(p, limits.NUMBER_DIGITS if isinstance(p, Fraction) else limits.FLOAT_DIGITS)
    return Context(prec=limits.NUMBER_DIGITS, Emin=MIN_EMIN).normalize(Decimal(str(value or 0)))


def _rounds_to_one(p: Fraction | Roundable, value: Rounded | None) -> bool:
    """Whether `value` is 1 and `p` is no more than that. A sum of probabilities may be more."""
    if value is None or (isinstance(p, Fraction) and p.numerator > p.denominator):
        return False
    text = integer_text(value.digits)
    return len(text) + value.exponent == 1 and text.rstrip("0") == "1"


def for_people(p: Fraction | Roundable, digits: int = 4) -> str:
    """A probability to `digits` significant digits. Only 0 and 1 are shown as 0 and 1.

    >>> [for_people(p, 2) for p in (Fraction(2, 3), Fraction("3.7e-34"), 1 - Fraction("2.1e-40"))]
    ['0.67', '3.7e-34', '1 - 2.1e-40']
    """
    if isinstance(p, Fraction) and p.numerator < 0:
        return f"-{rounded(-p, digits)}"
    value = rounded(p, digits)
    if not _rounds_to_one(p, value):
        return str(value or 0)
    rest = rounded(p, digits, complement=True)
    return "1" if rest is None else f"1 - {rest}"


def for_parsers(p: Fraction | Roundable, digits: int = 15) -> str:
    """A probability as one plain number. Near 1 it takes more digits, to differ from 1.

    >>> for_parsers(1 - Fraction(1, 30_000), 3)
    '0.9999667'
    """
    if isinstance(p, Fraction) and p.numerator < 0:
        return f"-{for_parsers(-p, digits)}"
    value = rounded(p, digits)
    if not _rounds_to_one(p, value):
        return str(value or 0)
    rest = rounded(p, digits, complement=True)
    # The digits of 1 - rest, where rest = digits * 10^exponent.
    return "1" if rest is None else "0." + integer_text(_TEN**-rest.exponent - rest.digits)


def fraction_text(value: Fraction) -> str:
    """A fraction as "p/q", or "p" if it is whole. Unlike `str`, it allows any length."""
    numerator = integer_text(value.numerator)
    return numerator if value.denominator == 1 else f"{numerator}/{integer_text(value.denominator)}"


def brief(p: Fraction, digits: int = 10) -> str:
    """A probability's fraction if it is short, or else its first digits."""
    return fraction_text(p) if p.denominator < 10**12 else f"~{for_people(p, digits)}"


def number_text(value: Fraction) -> str:
    """The exact decimal if there is one, or else the fraction.

    >>> [number_text(Fraction(text)) for text in ("-53.50", "1200", "164/3", "1e-30")]
    ['-53.5', '1200', '164/3', '1e-30']
    """
    if not value:
        return "0"
    # If the denominator is 2^a 5^b, the decimal ends within max(a, b) places: fewer than its bits.
    places = value.denominator.bit_length()
    scaled, rest = divmod(abs(value.numerator) * _TEN**places, value.denominator)
    if rest:
        return fraction_text(value)
    text = str(scaled)
    digits = text.rstrip("0")
    sign = "-" if value.numerator < 0 else ""
    return sign + str(Rounded(fast_integer(digits), len(text) - len(digits) - places))


def shortest_in_middle(low: Fraction, high: Fraction, parts: int) -> Fraction:
    """The shortest decimal in the middle 1 / `parts` of a range. Of several, the most central.

    With p parts, the middle runs from ((p + 1) low + (p - 1) high) / 2p to the same with the ends
    swapped. It holds a multiple of 10^k just when it holds the one nearest its centre. So try that
    one for falling k. The first 10^k exceeds the width, so at most one multiple fits, and any
    shorter decimal that fits is that one.

    >>> shortest_in_middle(Fraction("22.5"), Fraction(101), 10)
    Fraction(60, 1)
    """
    # In integers: the ends are a and b over `scale`, and the decimals are multiples of 10^power.
    scale = math.lcm(low.denominator, high.denominator)
    a, b = (end.numerator * (scale // end.denominator) for end in (low, high))
    a, b = (parts + 1) * a + (parts - 1) * b, (parts - 1) * a + (parts + 1) * b
    scale *= 2 * parts
    power = digit_count(b - a) - digit_count(scale) + 2
    while True:
        up, down = (10**power, 1) if power > 0 else (1, 10**-power)
        step = scale * up
        nearest = ((a + b) * down + step) // (2 * step)
        if a * down <= nearest * step <= b * down:
            return Fraction(nearest * up, down)
        power -= 1
