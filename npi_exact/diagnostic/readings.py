"""One result of a test: a number, a limit of detection, or nothing."""

import math
import sys
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.arithmetic.decimals import number_text
from npi_exact.arithmetic.parsing import exact, exact_or_infinite

# Not "ND": it may mean "not done" or "not detected".
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", ".", "-", "--"}
    | {"\N{EN DASH}", "\N{EM DASH}"}
)
_SIDES = {"<": -1, ">": 1}


class Reading(NamedTuple):
    """A point of a test's scale. `side` is -1 for `<number`, 1 for `>number` and otherwise 0.

    `number` is a float only if it is infinite. Readings sort as the scale does.
    """

    number: Fraction | float
    side: int = 0

    def __neg__(self) -> "Reading":
        return Reading(-self.number, -self.side)

    @property
    def is_infinite(self) -> bool:
        return isinstance(self.number, float)

    def __str__(self) -> str:
        if isinstance(self.number, float):
            return str(self.number)
        return ("", ">", "<")[self.side] + number_text(self.number)

    def __repr__(self) -> str:
        return f"Reading({str(self)!r})"


LOWEST, HIGHEST = Reading(-math.inf), Reading(math.inf)

# A float stands for its shortest decimal. Floats sort as those decimals do, and much faster.
Value: TypeAlias = float | Fraction | Reading


def parse_value(value: object, name: str) -> Value | None:
    """A test's result, or None if it is missing. An error calls it `name`.

    >>> [parse_value(value, "CK") for value in ("1.5", "<0.2", "NA", math.nan)]
    [Fraction(3, 2), Reading('<0.2'), None, None]
    """
    if isinstance(value, Reading) or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, str):
        text = value.strip()
        if text.casefold() in MISSING:
            return None
        if text[0] in _SIDES:
            return Reading(exact(text[1:], name), _SIDES[text[0]])
    elif is_missing(value):
        return None
    return exact(value, name)


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def parse_threshold(value: object, name: str) -> Reading:
    if isinstance(value, Reading):
        return value
    if isinstance(value, str) and value.strip()[:1] in _SIDES:
        return Reading(exact(value.strip()[1:], name), _SIDES[value.strip()[0]])
    return Reading(exact_or_infinite(value, name))
