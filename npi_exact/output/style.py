"""How probabilities and advice are written."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from npi_exact import limits
from npi_exact.arithmetic.decimals import Roundable, for_parsers, for_people, fraction_text
from npi_exact.arithmetic.parsing import whole
from npi_exact.errors import Advice, InputError, Spelling, as_keyword, concerning
from npi_exact.output.document import Numeral


@dataclass(frozen=True)
class Style:
    """To so many significant `digits`, or as `exact` fractions. Data frames take `floats`.

    Advice names options by its `spelling`, and a report may go without its `notes`.
    """

    digits: int | None = None
    exact: bool = False
    floats: bool = False
    spelling: Spelling = as_keyword
    notes: bool = True

    @classmethod
    @concerning("digits")
    def checked(cls, digits: int | str | None, exact: bool, approximate: bool) -> "Style":
        if exact and approximate:
            raise InputError("the float path has no exact fractions to show")
        most = limits.FLOAT_DIGITS if approximate else limits.NUMBER_DIGITS
        return cls(None if digits is None else whole(digits, "digits", 1, most), exact)

    def worded(self, text: str) -> str:
        return text.worded(self.spelling) if isinstance(text, Advice) else text

    def for_people(self, p: Fraction | Roundable) -> Numeral:
        if self.exact and isinstance(p, Fraction):
            return Numeral(fraction_text(p))
        return Numeral(for_people(p, self.digits or 4))

    def for_parsers(self, p: Any) -> str | float:
        if self.floats:
            return float(p)
        if self.exact and isinstance(p, Fraction):
            return fraction_text(p)
        return for_parsers(p, self.digits or 15)
