"""Numbers that were typed as text, with either decimal mark."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from npi_exact.arithmetic.parsing import DECIMAL
from npi_exact.errors import InputError, option
from npi_exact.studies.cells import Array, text_of
from npi_exact.studies.readings import Value, parse_value
from npi_exact.studies.sifting import REMEDY, Sifted
from npi_exact.studies.values import Values
from npi_exact.tables.sheet import Uncalculated

DOUBLE_DIGITS = 15
THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\s*")
_SPACED_THOUSANDS = re.compile("(?<=[0-9])[\xa0\u202f'\u2019](?=[0-9]{3}(?![0-9]))")
_GROUPED = {
    ",": re.compile(r"\D*[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*"),
    ".": re.compile(r"\D*[1-9]\d{0,2}(\.\d{3})+(,\d+)?\s*"),
}
_MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}


def parse_columns(
    columns: Sequence[Sifted], separator: str | None, decimal: str | None
) -> list[Values]:
    """Each column's values. A cell whose mark may mean two things is an error."""
    typed = [_Typed(column, separator, decimal) for column in columns]
    values = [own.column.values(partial(_value, thousands=own.thousands)) for own in typed]
    elsewhere = {mark for own in typed for mark in own.sure}
    for own in typed:
        # Among stored numbers a text is an exception, and other columns' text does not explain it.
        evidence = own.sure or (set() if own.has_stored_numbers else elsewhere)
        own.check({decimal} if decimal else evidence, decimal, separator)
    return values


class _Typed:
    """What a column's text shows of its decimal mark. A cell stored as a number has none."""

    def __init__(self, column: Sifted, separator: str | None, decimal: str | None) -> None:
        self.column = column
        self.has_stored_numbers = column.has_numbers and isinstance(column.column.cells, Array)
        texts = [cell for cell in column.unread if isinstance(cell, str)]
        marked = {mark: [text for text in texts if mark in text] for mark in _MARKS}
        self.thousands = _thousands_mark(marked, separator, decimal)
        if self.thousands:
            grouped = _GROUPED[self.thousands].fullmatch
            marked[self.thousands] = [text for text in marked[self.thousands] if not grouped(text)]
        self.marked = {mark: found for mark, found in marked.items() if found}
        # 1,234 may be a thousand and more, but 1,5 and 0,234 are sure to have a decimal comma.
        sure = {m for m, found in self.marked.items() if not all(map(THOUSANDS.fullmatch, found))}
        self.sure = {_OTHER[self.thousands]} if self.thousands else sure

    def check(self, evidence: set[str], decimal: str | None, separator: str | None) -> None:
        if not self.marked:
            return
        likeliest = max(self.marked, key=lambda mark: (mark in evidence, len(self.marked[mark])))
        mark = _OTHER[self.thousands] if self.thousands else decimal or likeliest
        if _OTHER[mark] in self.marked:
            problem = f"has a {_MARKS[_OTHER[mark]]}, but the column's decimal mark is a"
            self._refuse(_OTHER[mark], f"{problem} {_MARKS[mark]}")
        if (evidence or self._usual(mark, separator)) != {mark}:
            self._refuse(
                mark, f"may have a thousands mark: remove those, or give {option('decimal')}"
            )

    def _usual(self, mark: str, separator: str | None) -> set[str]:
        """The decimal mark where no cell shows it. If all have the mark, their order is safe."""
        unmarked = len(self.column.unread) - len(self.marked[mark])
        all_marked = not unmarked and not self.has_stored_numbers
        if separator in (",", " ") or (all_marked and separator != ";"):
            return {"."}
        return {mark} if all_marked else set()

    def _refuse(self, mark: str, problem: str) -> None:
        wrong = set(self.marked[mark])
        self.column.rest.refuse(lambda cell: isinstance(cell, str) and cell in wrong, problem)


def _thousands_mark(
    marked: dict[str, list[str]], separator: str | None, decimal: str | None
) -> str | None:
    """The mark that some cell shows to separate thousands, as 1,200.25 and 1,200,300 do."""
    for mark, grouped in _GROUPED.items():
        # Among decimal points, 1.200.300 is more likely a slip.
        may_repeat = mark == "," or separator == ";"
        showing = (
            t for t in marked[mark] if _OTHER[mark] in t or (may_repeat and t.count(mark) > 1)
        )
        if mark != decimal and any(map(grouped.fullmatch, showing)):
            return mark
    return None


def _value(cell: object, thousands: str | None) -> Value | None:
    if type(cell) is Fraction:
        return cell
    text = text_of(cell).strip().replace("\N{MINUS SIGN}", "-")
    if thousands and isinstance(cell, str) and _GROUPED[thousands].fullmatch(text):
        text = text.replace(thousands, "")
    text = text.replace(",", ".")
    if "'" in text or not text.isascii():
        text = _SPACED_THOUSANDS.sub("", text)
    if match := DECIMAL.fullmatch(text):
        # A float stands for its shortest decimal, which in these two cases is the text's number.
        number = float(text)
        if (len(text) <= DOUBLE_DIGITS and not match["exponent"]) or repr(number) == text:
            return number
    elif isinstance(cell, Uncalculated):
        raise InputError(Uncalculated.PROBLEM)
    elif not (text[:1] in "<>" and DECIMAL.fullmatch(text[1:].lstrip())):
        raise InputError(f"is not a number, a limit such as <0.2, or a missing value; {REMEDY}")
    try:
        return parse_value(text, "it")
    except InputError as error:
        raise InputError(f"is out of range: {str(error).partition(':')[0]}") from None
