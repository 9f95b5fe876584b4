"""Reading a user's numbers exactly. They mean what was typed: the float 0.8 is 4/5.

A computed float is snapped to the simple fraction that it stands for. `1 - 0.85` is
0.15000000000000002, and of 20 individuals that would require 4 in place of 3.
"""

import numbers
import operator
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias, runtime_checkable

import numpy as np

from npi_exact import limits
from npi_exact.core.integers import plain
from npi_exact.errors import InputError, short_repr

Number: TypeAlias = int | float | str | Fraction | Decimal | np.integer[Any] | np.floating[Any]

DECIMAL = re.compile(r"[+-]?(?P<digits>\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?", re.ASCII)
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)


@runtime_checkable
class SupportsArray(Protocol):
    """NumPy's array protocol, which the columns of data frames follow too."""

    def __array__(self) -> Any: ...


class _Precision(NamedTuple):
    """How a float of one width is told from the fraction that it was meant to be.

    A decimal of at most `short` digits is taken as typed. Otherwise `noise[d]` is how far the float
    may lie from a fraction with a denominator up to d. A grid or a running sum drifts far, but only
    from very simple fractions. A quotient s / n may have a large denominator, but is rounded once.
    No allowance is wide enough to take a fraction with the next larger d for a simpler one.
    """

    short: int
    noise: dict[int, float]


_BY_BYTES = {
    2: _Precision(2, {20: 2.0**-10}),
    4: _Precision(5, {100: 2.0**-19, 1000: 2.0**-22, 4000: 2.0**-25}),
    8: _Precision(9, {10**5: 2.0**-44, 10**7: 2.0**-54}),
}


def exact(value: object, name: str) -> Fraction:
    """The finite number that `value` stands for. An error calls it `name`.

    >>> {exact(value, "proportion") for value in (0.7, np.float32(0.7), "0.7", "7/10", "70%")}
    {Fraction(7, 10)}
    """
    if isinstance(value, numbers.Rational) and not isinstance(value, bool | np.timedelta64):
        return plain(value)  # type: ignore[arg-type]
    if isinstance(value, float | np.floating):
        text = shortest_decimal(value)
    elif isinstance(value, str | Decimal):
        text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    else:
        text = ""
    top, slash, bottom = text.removesuffix("%").partition("/")
    numerator = _decimal(top.strip(), name)
    denominator = _decimal(bottom.strip(), name) if slash else 1
    if numerator is None or not denominator:
        raise InputError(f"{name} must be a finite number, not {short_repr(value)}")
    if text.endswith("%"):
        denominator *= 100
    return numerator if denominator == 1 else numerator / denominator


def exact_or_infinite(value: object, name: str) -> Fraction | float:
    """The number that `value` stands for, which may be infinite. Only then is it a float."""
    if isinstance(value, str | float | np.floating | Decimal):
        text = str(value).strip().replace("\N{MINUS SIGN}", "-")
        if _INFINITY.fullmatch(text):
            return -np.inf if text.startswith("-") else np.inf
    return exact(value, name)


def shortest_decimal(value: float | np.floating[Any]) -> str:
    """The shortest text that reads back as `value` at its own width."""
    if isinstance(value, float):
        return float.__repr__(value)
    return np.format_float_scientific(value, unique=True, trim="0")


def _decimal(text: str, name: str) -> Fraction | None:
    """The value of a decimal within the limits, or None if the text is not a decimal."""
    match = DECIMAL.fullmatch(text)
    if not match:
        return None
    if len(match["digits"].replace(".", "")) > limits.NUMBER_DIGITS:
        raise InputError(f"{name} has over {limits.NUMBER_DIGITS:,} digits: {short_repr(text)}")
    if match["exponent"] and abs(float(match["exponent"])) > limits.NUMBER_EXPONENT:
        raise InputError(
            f"{name} has an exponent past {limits.NUMBER_EXPONENT:,}: {short_repr(text)}"
        )
    return Fraction(Decimal(text))


def whole(value: object, name: str, least: int | None = None, most: int | None = None) -> int:
    """`value` as an int, from `least` to `most`."""
    if type(value) is not int:
        try:
            is_index = isinstance(value, int | SupportsIndex) and not isinstance(value, bool)
            number = Fraction(operator.index(value)) if is_index else exact(value, name)  # type: ignore[arg-type]
        except (InputError, TypeError):
            number = None
        if number is None or number.denominator != 1:
            raise InputError(f"{name} must be a whole number, not {short_repr(value)}")
        value = number.numerator
    if least is not None and value < least:
        raise InputError(f"{name} must be at least {least:,}, not {short_repr(value)}")
    if most is not None and value > most:
        raise InputError(f"{name} must be at most {most:,}, not {short_repr(value)}")
    return value


def snapped(value: object, name: str) -> Fraction:
    """The number that `value` stands for. A float may be a simple fraction, with rounding noise.

    >>> [str(snapped(x, "x")) for x in (5 / 6, 1 - 0.85, 0.28 * 25, 0.7001, "0.7000000000000001")]
    ['5/6', '3/20', '7', '7001/10000', '7000000000000001/10000000000000000']
    """
    number = exact(value, name)
    return _snap_to_fraction(value, number) if isinstance(value, float | np.floating) else number


def _snap_to_fraction(value: float | np.floating[Any], shortest: Fraction) -> Fraction:
    """A simple fraction within rounding noise of a float, or else its `shortest` decimal."""
    precision = _BY_BYTES[min(getattr(value, "itemsize", 8), 8)]
    if Fraction(f"{float(shortest):.{precision.short}g}") == shortest:
        return shortest
    held = Fraction(*value.as_integer_ratio())
    for largest, noise in precision.noise.items():
        simple = held.limit_denominator(largest)
        if simple and abs(held - simple) <= noise * max(1, abs(float(value))):
            return simple
    return shortest


def proportion(value: object, name: str = "a proportion") -> Fraction:
    """A number in (0, 1], with a float snapped to the fraction that was meant."""
    number = snapped(value, name)
    if not 0 < number <= 1:
        raise InputError(f"{name} must lie in (0, 1], not {short_repr(value)}")
    return number


def inside_unit_interval(value: object, name: str) -> Fraction:
    """A number in (0, 1), with a float snapped to the fraction that was meant."""
    number = snapped(value, name)
    if not 0 < number < 1:
        raise InputError(f"{name} must lie in (0, 1), not {short_repr(value)}")
    return number


def required(least_proportion: Fraction, m: int) -> int:
    """The fewest of `m` individuals that make up a proportion of them: the product, rounded up.

    >>> required(proportion(0.28), 25)
    7
    """
    return -(-least_proportion.numerator * m // least_proportion.denominator)


def as_list(value: object, name: str) -> list[Any]:
    """The items of an ordered collection, or else the single value, as a list."""
    if isinstance(value, Mapping | Set):
        raise InputError(f"{name} must be given in order, as a list, not as {short_repr(value)}")
    is_single = isinstance(value, str) or getattr(value, "ndim", 1) == 0
    if isinstance(value, Iterable) and not is_single:
        # A data frame's column would hand out its narrow floats as wide ones.
        is_float_column = "float" in str(getattr(value, "dtype", "")).lower()
        return list(np.asarray(value) if is_float_column else value)
    return [value[()] if isinstance(value, np.ndarray) else value]


def support_ends(support: tuple[Number, Number]) -> list[Fraction | float]:
    """x_0 and x_(n+1), which may be infinite."""
    ends = [exact_or_infinite(end, "an end of the support") for end in as_list(support, "support")]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"the support must be a lower and a higher end, not {short_repr(support)}")
    return ends
