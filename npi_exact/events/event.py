"""An event as the user wrote it: what it says, and how it combines with others."""

from dataclasses import dataclass
from typing import NoReturn

from npi_exact.errors import InputError, shown
from npi_exact.events.notation import Notation
from npi_exact.events.statements import Statement, joined, negation


class NotAnEvent(InputError, TypeError):
    """Python's syntax was used in a way that makes no event. The message says what to write."""


class Shown:
    """Prints as its notation, and shows as mathematics in Jupyter."""

    notation: Notation
    # NumPy's numbers then leave `number < quantity` to the quantity.
    __array_ufunc__ = None

    def __repr__(self) -> str:
        return self.notation.text

    def _repr_latex_(self) -> str:
        return f"${self.notation.latex}$"


@dataclass(frozen=True, repr=False, eq=False)
class Event(Shown):
    """A claim about future observations. Make one by comparing; combine with `&`, `|` and `~`."""

    statement: Statement
    notation: Notation
    outermost: str

    def __and__(self, other: "Event") -> "Event":
        return self._joined("&", other)

    def __or__(self, other: "Event") -> "Event":
        return self._joined("|", other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Event":
        return Event(negation(self.statement), self.notation.bracketed().negated("~"), "~")

    def _joined(self, symbol: str, other: object) -> "Event":
        if not isinstance(other, Event):
            raise NotAnEvent(
                f"{symbol} joins two events, and {shown(other)} is not one; put each comparison"
                f" in parentheses, as in (X.order(1) > 2) {symbol} (Y.order(1) > 3)"
            )
        left, right = (
            event.notation if event.outermost in (symbol, "~") else event.notation.bracketed()
            for event in (self, other)
        )
        statement = joined(symbol == "&", [self.statement, other.statement])
        return Event(statement, left.then(symbol, right), symbol)

    def __bool__(self) -> NoReturn:
        raise NotAnEvent(
            f"the event {shown(self)} is neither true nor false: write & for `and`, | for `or`,"
            " ~ for `not`, and (a < b) & (b < c) for a < b < c"
        )

    def _unsupported(self, *_: object) -> NoReturn:
        raise NotAnEvent(
            "events combine only with &, | and ~: write (a < b) & (b < c) for a < b < c,"
            " and (A & ~B) | (B & ~A) for exactly one of A and B"
        )

    __lt__ = __le__ = __gt__ = __ge__ = __xor__ = __rxor__ = __neg__ = _unsupported
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _unsupported
