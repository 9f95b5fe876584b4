"""An event as the user wrote it: what it says, how it combines, and how it is printed."""

import re
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, TypeAlias

from npi_exact.core.decimals import number_text
from npi_exact.errors import InputError, short_repr
from npi_exact.events.statements import Precedes, Scalar, Statement, joined, negation

_LATEX = {
    "<=": r"\leq",
    ">=": r"\geq",
    "==": "=",
    "!=": r"\neq",
    "&": r"\wedge",
    "|": r"\vee",
    "~": r"\neg",
    "*": r"\cdot",
}
_SPECIAL = {character: rf"\{character}" for character in "#$%&_{}"} | {
    "\\": r"\backslash",
    "^": r"\hat{}",
    "~": r"{\sim}",
}


class Notation(NamedTuple):
    """How something is written, as plain text and in LaTeX."""

    text: str
    latex: str

    def then(self, symbol: str, other: "Notation") -> "Notation":
        """This and the other, with an operator between them."""
        latex = _LATEX.get(symbol, symbol)
        return Notation(f"{self.text} {symbol} {other.text}", f"{self.latex} {latex} {other.latex}")

    def bracketed(self) -> "Notation":
        return Notation(f"({self.text})", rf"\left({self.latex}\right)")

    def negated(self, symbol: str) -> "Notation":
        return Notation(symbol + self.text, _LATEX.get(symbol, symbol) + self.latex)


def number_notation(number: Scalar) -> Notation:
    """A number written exactly. The only floats are the infinities."""
    if isinstance(number, float):
        return Notation(str(number), str(number).replace("inf", r"\infty"))
    text = number_text(number)
    digits, _, exponent = text.partition("e")
    return Notation(text, rf"{digits} \times 10^{{{exponent}}}" if exponent else text)


def _name_notation(name: str) -> Notation:
    """A sample's name or a grade's label: one letter as a symbol, and anything else as text."""
    if len(name) == 1 and name.isascii() and name.isalpha():
        return Notation(name, name)
    # Jupyter and LaTeX escape differently inside \text, so special characters stand outside it.
    runs = re.findall(r"[#$%&_{}\\^~]|[^#$%&_{}\\^~]+", name)
    latex = "".join(_SPECIAL.get(run, rf"\text{{{run}}}") for run in runs)
    return Notation(name, f"{{{latex}}}")


def order_notation(name: str, r: int) -> Notation:
    return Notation(f"{name}({r})", f"{_name_notation(name).latex}_{{({r})}}")


def label_notation(label: object) -> Notation:
    return Notation(repr(str(label)), _name_notation(str(label)).latex)


# An end of an interval, and whether the interval includes it. None is infinite.
End: TypeAlias = tuple[Notation, bool] | None


def count_notation(name: str, start: End, stop: End) -> Notation:
    """The number of a sample's future values in an interval."""
    inner = _name_notation(name)
    if start and not stop:
        inner = inner.then(">=" if start[1] else ">", start[0])
    elif start:
        inner = start[0].then("<=" if start[1] else "<", inner)
    if stop:
        inner = inner.then("<=" if stop[1] else "<", stop[0])
    return Notation(f"#{{{inner.text}}}", rf"\#\{{{inner.latex}\}}")


class NotAnEvent(InputError, TypeError):
    """Python's syntax was used in a way that makes no event. The message says what to write."""


class Notated:
    """Prints as its notation, and shows as mathematics in Jupyter."""

    _notation: Notation
    # NumPy's numbers then leave `number < quantity` to the quantity.
    __array_ufunc__ = None

    def __repr__(self) -> str:
        return self._notation.text

    def _repr_latex_(self) -> str:
        return f"${self._notation.latex}$"


@dataclass(frozen=True, repr=False, eq=False)
class Event(Notated):
    """A claim about future observations.

    Make one by comparing order statistics or counts. Combine events with ``&``, ``|`` and ``~``,
    and give one to `bounds`. An event is neither true nor false, so ``and``, ``or``, ``not`` and
    ``a < b < c`` raise an `InputError`.

    Examples
    --------
    >>> from npi_exact.events import Future
    >>> X = Future("X", [1, 2, 4], m=3)
    >>> (X.order(1) > 1) & ~(X.order(3) > 4)
    (X(1) > 1) & ~(X(3) > 4)
    """

    _statement: Statement
    _notation: Notation
    _outermost: str
    # Those between order statistics, as written: the statement drops any that cannot matter.
    _comparisons: frozenset[Precedes]

    def __and__(self, other: "Event") -> "Event":
        return self._joined("&", other)

    def __or__(self, other: "Event") -> "Event":
        return self._joined("|", other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Event":
        notation = self._notation.bracketed().negated("~")
        return Event(negation(self._statement), notation, "~", self._comparisons)

    def _joined(self, symbol: str, other: object) -> "Event":
        """This event and (&) or (|) another, with parentheses where their notation needs them."""
        if not isinstance(other, Event):
            raise NotAnEvent(
                f"{symbol} joins two events, and {short_repr(other)} is not one; put each"
                f" comparison in parentheses, as in (X.order(1) > 2) {symbol} (Y.order(1) > 3)"
            )
        left, right = (
            event._notation if event._outermost in (symbol, "~") else event._notation.bracketed()
            for event in (self, other)
        )
        statement = joined(symbol == "&", [self._statement, other._statement])
        comparisons = self._comparisons | other._comparisons
        return Event(statement, left.then(symbol, right), symbol, comparisons)

    def __bool__(self) -> NoReturn:
        raise NotAnEvent(
            f"the event {short_repr(self)} is neither true nor false: write & for `and`,"
            " | for `or`, ~ for `not`, and (a < b) & (b < c) for a < b < c"
        )

    def _unsupported(self, *_: object) -> NoReturn:
        raise NotAnEvent(
            "events combine only with &, | and ~: write (a < b) & (b < c) for a < b < c,"
            " and (A & ~B) | (B & ~A) for exactly one of A and B"
        )

    __lt__ = __le__ = __gt__ = __ge__ = __xor__ = __rxor__ = __neg__ = _unsupported
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _unsupported
