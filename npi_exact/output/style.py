"""How probabilities, tables and advice are written."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from npi_exact import limits
from npi_exact.arithmetic.decimals import Roundable, for_parsers, for_people, fraction_text
from npi_exact.arithmetic.parsing import whole
from npi_exact.errors import Advice, InputError, Spelling, as_keyword, concerning, one_of, shown
from npi_exact.output.columns import LAYOUTS
from npi_exact.output.document import Numeral


@dataclass(frozen=True)
class Style:
    """To so many significant `digits`, or as `exact` fractions. Data frames take `floats`.

    Advice names options by its `spelling`, and a report may go without its `notes`.
    Tables have a `layout`, and a `label` to be referred to by.
    """

    digits: int | None = None
    exact: bool = False
    floats: bool = False
    spelling: Spelling = as_keyword
    notes: bool = True
    layout: str = "long"
    label: str | None = None

    @classmethod
    @concerning("digits")
    def checked(cls, digits: int | str | None, exact: bool, approximate: bool) -> "Style":
        if exact and approximate:
            raise InputError("the float path has no exact fractions to show")
        most = limits.FLOAT_DIGITS if approximate else limits.NUMBER_DIGITS
        return cls(None if digits is None else whole(digits, "digits", 1, most), exact)

    def for_tables(self, format: str, layout: str, label: str | None) -> "Style":
        with concerning("layout"):
            if one_of("layout", layout, LAYOUTS) != "long" and format in ("json", "csv"):
                raise InputError(f"{format} has one layout; the {layout} one is for reading")
        with concerning("label"):
            if label is not None and not re.fullmatch(r"[A-Za-z0-9:._-]+", str(label)):
                raise InputError(f"a label takes letters, digits and :._- only, not {shown(label)}")
        return replace(self, layout=layout, label=label)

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
