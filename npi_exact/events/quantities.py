"""The order statistics and counts that events compare."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from npi_exact.arithmetic.parsing import meant
from npi_exact.errors import shown
from npi_exact.events.event import Event, NotAnEvent, Shown
from npi_exact.events.notation import Notation, of_number
from npi_exact.events.samples import Sample, point
from npi_exact.events.statements import Below, Precedes, Rank, Statement, joined, negation, reaches


class _Quantity(Shown):
    """Every comparison follows from the two that a quantity defines, `<=` and `>=`."""

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        raise NotImplementedError

    def _compared(self, symbol: str, other: object) -> Event:
        at_most, at_least = self._at_most_and_least(other)
        equal = joined(True, [at_most, at_least])
        meanings = {"<=": at_most, ">=": at_least, "==": equal}
        opposite = {">": "<=", "<": ">=", "!=": "=="}
        statement = negation(meanings[opposite[symbol]]) if symbol in opposite else meanings[symbol]
        return Event(statement, self.notation.then(symbol, _notation(other)), symbol)

    def __lt__(self, other: object) -> Event:
        return self._compared("<", other)

    def __le__(self, other: object) -> Event:
        return self._compared("<=", other)

    def __gt__(self, other: object) -> Event:
        return self._compared(">", other)

    def __ge__(self, other: object) -> Event:
        return self._compared(">=", other)

    def __eq__(self, other: object) -> Event:  # type: ignore[override]
        return self._compared("==", other)

    def __ne__(self, other: object) -> Event:  # type: ignore[override]
        return self._compared("!=", other)

    def _not_an_event(self, *_: object) -> NoReturn:
        raise NotAnEvent(
            f"{shown(self)} is not an event: compare it, and put each comparison in parentheses,"
            " as in (X.order(1) > 2) & ~(Y.order(1) > 3)"
        )

    def _unsupported(self, *_: object) -> NoReturn:
        raise NotAnEvent(
            f"that arithmetic on {shown(self)} is not supported. Counts add, subtract and take"
            " whole multiples: write 2 * count >= 3 for count / 3 >= 0.5. Order statistics are"
            " only compared: for X.order(1) + 2 < Y.order(1), add 2 to the data of X"
        )

    __bool__ = __and__ = __rand__ = __or__ = __ror__ = __invert__ = _not_an_event
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _unsupported
    __pow__ = __rpow__ = __mod__ = __rmod__ = __abs__ = __float__ = _unsupported


def _notation(operand: object) -> Notation:
    if isinstance(operand, _Quantity):
        return operand.notation
    return of_number(point(operand, "a number in an event"))


def not_a_quantity(sample: Sample, *_: object) -> NoReturn:
    raise NotAnEvent(
        f"{sample.name} is a whole sample: write {sample.name}.order(1) for its smallest value,"
        f" or {sample.name}.count(above=...) for how many lie in an interval"
    )


def _check_kind(quantity: _Quantity, other: object) -> None:
    if isinstance(other, Sample):
        not_a_quantity(other)
    if isinstance(other, Shown) and type(other) is not type(quantity):
        raise NotAnEvent(
            f"{shown(quantity)} and {shown(other)} are of different kinds: an order statistic goes"
            " with a number or an order statistic, and a count with a number or a count"
        )


@dataclass(frozen=True, repr=False, eq=False)
class OrderStatistic(_Quantity):
    """The r-th smallest value of a future sample. Compare it with a number or with another."""

    rank: Rank
    notation: Notation

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        _check_kind(self, other)
        if isinstance(other, OrderStatistic):
            return Precedes(self.rank, other.rank, False), Precedes(other.rank, self.rank, False)
        number = point(other, f"what {self} is compared with")
        sample, r = self.rank
        at_most = reaches({Below(sample, number, inclusive=True): 1}, r)
        return at_most, negation(reaches({Below(sample, number, inclusive=False): 1}, r))

    __add__ = __radd__ = __sub__ = __rsub__ = _Quantity._unsupported
    __mul__ = __rmul__ = __neg__ = _Quantity._unsupported


@dataclass(frozen=True, repr=False, eq=False)
class Count(_Quantity):
    """A number of future values in an interval, or a sum of whole multiples of such numbers."""

    multiples: Mapping[Below, int]
    constant: Fraction
    notation: Notation
    is_sum: bool = False

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        excess = self - other
        shortfall = -excess
        return (
            reaches(shortfall.multiples, -shortfall.constant),
            reaches(excess.multiples, -excess.constant),
        )

    def _operand(self, other: object) -> "Count":
        _check_kind(self, other)
        if isinstance(other, Count):
            return other
        number = meant(other, f"a number that goes with {self}")
        return Count({}, number, of_number(number))

    def _factor(self) -> Notation:
        return self.notation.bracketed() if self.is_sum else self.notation

    def _times(self, factor: int, notation: Notation) -> "Count":
        multiples = {count: factor * multiple for count, multiple in self.multiples.items()}
        return Count(multiples, factor * self.constant, notation)

    def _plus(self, other: "Count", notation: Notation) -> "Count":
        multiples = Counter(self.multiples)
        multiples.update(other.multiples)
        return Count(multiples, self.constant + other.constant, notation, is_sum=True)

    def __add__(self, other: object) -> "Count":
        term = self._operand(other)
        return self._plus(term, self.notation.then("+", term.notation))

    def __radd__(self, other: object) -> "Count":
        term = self._operand(other)
        return term + self if term.constant else self  # `sum` starts from 0.

    def __sub__(self, other: object) -> "Count":
        term = self._operand(other)
        return self._plus(-term, self.notation.then("-", term._factor()))

    def __rsub__(self, other: object) -> "Count":
        return self._operand(other) - self

    def __neg__(self) -> "Count":
        return self._times(-1, self._factor().negated("-"))

    def __mul__(self, other: object) -> "Count":
        if isinstance(other, Shown) or (factor := meant(other, "a multiple")).denominator != 1:
            self._unsupported()
        return self._times(int(factor), of_number(factor).then("*", self._factor()))

    __rmul__ = __mul__
