"""One result of a test: a number, a limit of detection, or nothing."""

import math
import numbers
import string
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import total_ordering
from typing import TypeAlias

import numpy as np

from npi_exact.core import decimals, parsing

DASHES = frozenset({"-", "--", "\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}"})
# These are often real: no disease, a negative result.
MAYBE_RESULTS = DASHES | {"none"}
# Not "ND": it may mean "not done" or "not detected".
MISSING = (
    MAYBE_RESULTS
    | {"", "na", "n/a", "n.a.", "#n/a", "#null!", "<na>", "nan", "null", "missing", "?", "."}
    | {f".{letter}" for letter in string.ascii_lowercase}  # Stata's and SAS's
)
SIDES = {"<": -1, ">": 1}
_SIGNS = {-1: "<", 0: "", 1: ">"}


@total_ordering
@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """A point of a test's scale: a number, a limit of detection or a grade.

    Readings sort as the scale does, and compare with numbers as those were typed.

    Attributes
    ----------
    number : Fraction or float
        The exact value, or a grade's rank. It is a float only if it is infinite.
    side : int
        -1 for ``<number``, 1 for ``>number``, and otherwise 0.
    label : str or None
        A grade's name.
    is_infinite : bool
        Whether it is one of the scale's two infinite ends.

    Examples
    --------
    >>> from fractions import Fraction
    >>> Reading(Fraction(1, 10)) == 0.1, Reading(Fraction(1, 10), side=-1) < 0.1
    (True, True)
    """

    number: Fraction | float
    side: int = 0
    label: str | None = None

    def __neg__(self) -> "Reading":
        return Reading(-self.number, -self.side, self.label)

    def __eq__(self, other: object) -> bool:
        point = _point(other)
        return NotImplemented if point is None else (self.number, self.side) == point

    def __lt__(self, other: object) -> bool:
        point = _point(other)
        return NotImplemented if point is None else (self.number, self.side) < point

    def __hash__(self) -> int:
        # It equals both 0.1 and 1/10, whose hashes differ, so look up numbers by `number`.
        return hash(self.number) + self.side

    def __float__(self) -> float:
        return float(self.number)

    @property
    def is_infinite(self) -> bool:
        return isinstance(self.number, float)

    def __str__(self) -> str:
        if self.label is not None:
            return self.label
        if isinstance(self.number, float):
            return str(self.number)
        return _SIGNS[self.side] + decimals.number_text(self.number)

    def __repr__(self) -> str:
        return f"Reading({str(self)!r})"


def _point(value: object) -> tuple[Fraction | float, int] | None:
    if isinstance(value, Reading):
        return value.number, value.side
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and value == value:
        return parsing.exact_or_infinite(value, "a number"), 0
    return None


LOWEST, HIGHEST = Reading(-math.inf), Reading(math.inf)

# A float stands for its shortest decimal. Floats sort as those decimals do, and much faster.
Value: TypeAlias = float | Fraction | Reading


def parse_value(value: object, name: str) -> Value | None:
    """A test's result, or None if it is missing. An error calls it `name`.

    >>> [parse_value(value, "CK") for value in ("1.5", "<0.2", "NA", math.nan)]
    [Fraction(3, 2), Reading('<0.2'), None, None]
    """
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, Reading):
        return value if value.side else parsing.exact(value.label or value.number, name)
    if isinstance(value, str):
        text = value.strip()
        if text.casefold() in MISSING:
            return None
        if text[0] in SIDES:
            return Reading(parsing.exact(text[1:], name), SIDES[text[0]])
    elif is_missing(value):
        return None
    return parsing.exact(value, name)


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def parse_threshold(value: object, name: str) -> Reading:
    if isinstance(value, Reading):
        # A grade's number is only its rank.
        return value if value.label is None else parse_threshold(value.label, name)
    if isinstance(value, str) and value.strip()[:1] in SIDES:
        return Reading(parsing.exact(value.strip()[1:], name), SIDES[value.strip()[0]])
    return Reading(parsing.exact_or_infinite(value, name))
