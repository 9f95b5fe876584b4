"""One result of a test: a number, a limit of detection, or nothing."""

import math
import numbers
import re
import string
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import total_ordering
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.core import decimals, parsing
from npi_exact.data.names import NameIndex, match_key

DASHES = frozenset({"-", "--", "\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}"})
# These are often real: no disease, a negative result.
MAYBE_RESULTS = DASHES | {"none"}
# Not "ND": it may mean "not done" or "not detected".
MISSING = (
    MAYBE_RESULTS
    | {"", "na", "n/a", "n.a.", "#n/a", "#null!", "<na>", "nan", "null", "missing", "?", "."}
    | {f".{letter}" for letter in string.ascii_lowercase}  # Stata's and SAS's
)
# R stores an integer NA as this number, and reticulate passes it on.
R_INTEGER_NA = -(2**31)
SIDES = {"<": -1, ">": 1}
# The words of tests with two results. In each family, negative and positive alternate.
BINARY_WORDS = (
    ("False", "True"),
    ("no", "yes", "n", "y"),
    ("negative", "positive", "neg", "pos"),
    ("not detected", "detected"),
    ("absent", "present"),
)
_BINARY_RANKS = {word.casefold(): i % 2 for words in BINARY_WORDS for i, word in enumerate(words)}
_SIGNS = {-1: "<", 0: "", 1: ">"}
_SYMBOLS = str.maketrans(
    {"\uff1c": "<", "\uff1e": ">", "\uff1d": "=", "\uff05": "%", "\uff1a": ":"}
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("≥≧⩾", ">=")
)
# Not >LOD or <ULOQ, which lie among the measured values.
_NAMED_LIMIT = re.compile(
    r"<=?\s*(L?LO[BDQR]|LL[DQ]|M?[DQR]L|detection limit|limit of (detection|quanti\w+))"
    r"|>=?\s*ULO?[DLQ]",
    re.IGNORECASE,
)
# The groups are what remains without the unit.
UNITS = {
    "titres": re.compile(r"([<>]?=?)\s*1\s*[:/]\s*([1-9][0-9]*)"),
    "percentages": re.compile(r"([<>]?=?)(.*\d)\s*%"),
}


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
        A grade's name or, with a `side`, a word such as ``Undetermined``. That lies beyond every
        number, and its own `number` is the nearest result, at which figures draw it.
    inclusive : bool
        Whether a limit is ``<=number`` or ``>=number``.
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
    inclusive: bool = False

    def __neg__(self) -> "Reading":
        return Reading(-self.number, -self.side, self.label, self.inclusive)

    @property
    def _place(self) -> tuple[Fraction | float, int]:
        """The pair by which readings sort: the number, and the side of it on which they lie.

        A word for a limit lies just inside an infinity, and so beyond every number.
        """
        if self.side and self.label is not None:
            return self.side * math.inf, -self.side
        return self.number, 0 if self.inclusive else self.side

    def __eq__(self, other: object) -> bool:
        point = _point(other)
        return NotImplemented if point is None else self._place == point

    def __lt__(self, other: object) -> bool:
        point = _point(other)
        return NotImplemented if point is None else self._place < point

    def __hash__(self) -> int:
        # It equals both 0.1 and 1/10, whose hashes differ, so look up numbers by `number`.
        return hash(self._place[0]) + self._place[1]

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
        return _SIGNS[self.side] + "=" * self.inclusive + decimals.number_text(self.number)

    def __repr__(self) -> str:
        return f"Reading({str(self)!r})"


def _point(value: object) -> tuple[Fraction | float, int] | None:
    """The pair by which a reading or a number sorts, or None for anything else."""
    if isinstance(value, Reading):
        return value._place
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and value == value:
        return parsing.exact_or_infinite(value, "a number"), 0
    return None


LOWEST, HIGHEST = Reading(-math.inf), Reading(math.inf)

# A float stands for its shortest decimal. Floats sort as those decimals do, and much faster.
Value: TypeAlias = float | Fraction | Reading


def binary_rank(text: str) -> int | None:
    """0 for a word that means negative, 1 for one that means positive, and otherwise None."""
    return _BINARY_RANKS.get(match_key(text))


def plain_symbols(text: str) -> str:
    """Text with ASCII for signs such as ≤ and the full-width ones, and no spaces around it."""
    return (text if text.isascii() else text.translate(_SYMBOLS)).strip()


class Codes(NameIndex):
    """Words or numbers that stand for something else. Each item may be a list with commas."""

    def __init__(self, items: Iterable[str] = ()) -> None:
        super().__init__(dict.fromkeys(x for item in items for x in (*item.split(","), item)))
        self.numbers = [float(x) for x in self.names if parsing.DECIMAL.fullmatch(x.strip())]

    def has(self, *spellings: str) -> bool:
        """Whether a cell with these spellings is one of the codes, by its text or by its number."""
        if not self.names:
            return False
        number = spellings[-1].strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
        is_code = parsing.DECIMAL.fullmatch(number) and float(number) in self.numbers
        return bool(is_code or self.find(*spellings))


class ResultFormat(NamedTuple):
    """How a test's results are written: the user's codes, and which of the `UNITS` they have."""

    missing: Codes = Codes()
    below: Codes = Codes()
    above: Codes = Codes()
    unit: str | None = None

    @property
    def codes(self) -> list[str]:
        return [*self.missing.names, *self.below.names, *self.above.names]

    @property
    def numbers(self) -> list[float]:
        """The numbers that are codes."""
        return [*self.missing.numbers, *self.below.numbers, *self.above.numbers]

    def word(self, *spellings: str) -> Reading | None:
        """The reading, if this is a word for a result beyond every measured one."""
        side, text = self.above.has(*spellings) - self.below.has(*spellings), spellings[0].strip()
        if not side and _NAMED_LIMIT.fullmatch(plain := plain_symbols(text)):
            side = 0 if self.missing.has(*spellings) else SIDES[plain[0]]
        return Reading(Fraction(0), side, text) if side else None

    def without_unit(self, value: object) -> object:
        """A titre of 1:40 is 40, and 5% is 5."""
        if self.unit and isinstance(value, str):
            match = UNITS[self.unit].fullmatch(plain_symbols(value))
            return match[1] + match[2] if match else value
        return value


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
        text = plain_symbols(value)
        if text.casefold() in MISSING:
            return None
        if text[0] in SIDES:
            number = parsing.exact(text[1:].removeprefix("="), name)
            return Reading(number, SIDES[text[0]], inclusive=text[1] == "=")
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
    """A threshold as the user gave it: a number, an infinity, or a point such as `<5`."""
    if isinstance(value, Reading):
        # A grade's number is only its rank.
        return value if value.label is None else parse_threshold(value.label, name)
    if isinstance(value, str) and value.strip()[:1] in SIDES:
        return Reading(parsing.exact(value.strip()[1:], name), SIDES[value.strip()[0]])
    return Reading(parsing.exact_or_infinite(value, name))
