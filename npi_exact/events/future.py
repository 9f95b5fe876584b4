"""A future sample, and the order statistics and counts that events compare."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from npi_exact.core.parsing import Number, snapped, whole
from npi_exact.errors import InputError, short_repr
from npi_exact.events import event, statements
from npi_exact.events.event import Event, NotAnEvent, Notated, Notation
from npi_exact.events.statements import CountBelow, FutureSample, Precedes, Rank, Statement


class _Comparable(Notated):
    """Every comparison follows from the two that a quantity defines, `<=` and `>=`."""

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        """The statements `self <= other` and `self >= other`."""
        raise NotImplementedError

    def _notation_of(self, operand: object) -> Notation:
        return operand._notation if isinstance(operand, _Comparable) else _number_notation(operand)

    def _compared(self, symbol: str, other: object) -> Event:
        """The event `self symbol other`. A strict comparison negates the opposite weak one."""
        at_most, at_least = self._at_most_and_least(other)
        equal = statements.joined(True, [at_most, at_least])
        meanings = {"<=": at_most, ">=": at_least, "==": equal}
        opposite = {">": at_most, "<": at_least, "!=": equal}
        statement = meanings.get(symbol) or statements.negation(opposite[symbol])
        comparisons = frozenset([at_most] if isinstance(at_most, Precedes) else [])
        notation = self._notation.then(symbol, self._notation_of(other))
        return Event(statement, notation, symbol, comparisons)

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
            f"{short_repr(self)} is not an event: compare it, and put each comparison in"
            " parentheses, as in (X.order(1) > 2) & ~(Y.order(1) > 3)"
        )

    def _unsupported(self, *_: object) -> NoReturn:
        raise NotAnEvent(
            f"that arithmetic on {short_repr(self)} is not supported. Counts add, subtract and take"
            " whole multiples: write 2 * count >= 3 for count / 3 >= 0.5. Order statistics are"
            " only compared: for X.order(1) + 2 < Y.order(1), add 2 to the data of X"
        )

    __bool__ = __and__ = __rand__ = __or__ = __ror__ = __invert__ = _not_an_event
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _unsupported
    __pow__ = __rpow__ = __mod__ = __rmod__ = __abs__ = __float__ = _unsupported


def _number_notation(number: object) -> Notation:
    return event.number_notation(statements.point(number, "a number in an event"))


def _point_notation(sample: FutureSample, point: object) -> Notation:
    is_label = sample._grades and not sample._grades.are_numbers
    return event.label_notation(point) if is_label else _number_notation(point)


def _not_a_quantity(sample: FutureSample, *_: object) -> NoReturn:
    raise NotAnEvent(
        f"{sample.name} is a whole sample: write {sample.name}.order(1) for its smallest value,"
        f" or {sample.name}.count(above=...) for how many lie in an interval"
    )


def _check_kind(quantity: _Comparable, other: object) -> None:
    """Refuse to compare a count with an order statistic, or either with a whole sample."""
    if isinstance(other, FutureSample):
        _not_a_quantity(other)
    if isinstance(other, Notated) and type(other) is not type(quantity):
        raise NotAnEvent(
            f"{short_repr(quantity)} and {short_repr(other)} are of different kinds: an order"
            " statistic goes with a number or an order statistic, and a count with a number or a"
            " count"
        )


@dataclass(frozen=True, repr=False, eq=False)
class OrderStatistic(_Comparable):
    """The r-th smallest value of a future sample, as `Future.order` gives it.

    Compare it with a number or with another order statistic to make an `Event`.

    Examples
    --------
    >>> from npi_exact.events import Future
    >>> X = Future("X", [1, 2, 4], m=3)
    >>> X.order(2) <= 3
    X(2) <= 3
    """

    _rank: Rank
    _notation: Notation

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        """The statements `self <= other` and `self >= other`.

        Against a number c they are said of counts: X(r) <= c just when at least r values are at
        most c, and X(r) >= c unless at least r are below c.
        """
        _check_kind(self, other)
        if isinstance(other, OrderStatistic):
            mine, theirs = self._rank, other._rank
            scales = {
                sample._grades and sample._grades.levels for sample in (mine.sample, theirs.sample)
            }
            if len(scales) > 1:
                raise InputError(
                    f"to compare {self} with {other}, give both samples the same levels"
                )
            return Precedes(mine, theirs, strict=False), Precedes(theirs, mine, strict=False)
        (sample, r), name = self._rank, f"what {self} is compared with"
        at_most, below = (
            statements.sum_at_least({statements.count_below(sample, other, inclusive, name): 1}, r)
            for inclusive in (True, False)
        )
        return at_most, statements.negation(below)

    def _notation_of(self, operand: object) -> Notation:
        if isinstance(operand, _Comparable):
            return operand._notation
        return _point_notation(self._rank.sample, operand)

    __add__ = __radd__ = __sub__ = __rsub__ = _Comparable._unsupported
    __mul__ = __rmul__ = __neg__ = _Comparable._unsupported


@dataclass(frozen=True, repr=False, eq=False)
class Count(_Comparable):
    """A number of future values in an interval, as `Future.count` gives it.

    Counts add, subtract and take whole multiples. Compare one with a number or with another count
    to make an `Event`.

    Examples
    --------
    >>> from npi_exact.events import Future
    >>> X = Future("X", [1, 2, 4], m=3)
    >>> 2 * X.count(above=3) - X.count(up_to=1) >= 1
    2 * #{X > 3} - #{X <= 1} >= 1
    """

    _multiples: Mapping[CountBelow, int]
    _constant: Fraction
    _notation: Notation
    _is_sum: bool = False

    def _at_most_and_least(self, other: object) -> tuple[Statement, Statement]:
        excess = self - other
        return (-excess)._is_nonnegative(), excess._is_nonnegative()

    def _is_nonnegative(self) -> Statement:
        return statements.sum_at_least(self._multiples, -self._constant)

    def _operand(self, other: object) -> "Count":
        """The other side of a sum or a comparison as a `Count`. A number is a constant one."""
        _check_kind(self, other)
        if isinstance(other, Count):
            return other
        number = snapped(other, f"a number that goes with {self}")
        return Count({}, number, event.number_notation(number))

    def _factor(self) -> Notation:
        """The notation, in parentheses if it is a sum."""
        return self._notation.bracketed() if self._is_sum else self._notation

    def _times(self, factor: int, notation: Notation) -> "Count":
        multiples = {count: factor * multiple for count, multiple in self._multiples.items()}
        return Count(multiples, factor * self._constant, notation)

    def _plus(self, other: "Count", notation: Notation) -> "Count":
        multiples = Counter(self._multiples)
        multiples.update(other._multiples)
        return Count(multiples, self._constant + other._constant, notation, _is_sum=True)

    def __add__(self, other: object) -> "Count":
        term = self._operand(other)
        return self._plus(term, self._notation.then("+", term._notation))

    def __radd__(self, other: object) -> "Count":
        term = self._operand(other)
        return term + self if term._constant else self  # `sum` starts from 0.

    def __sub__(self, other: object) -> "Count":
        term = self._operand(other)
        return self._plus(-term, self._notation.then("-", term._factor()))

    def __rsub__(self, other: object) -> "Count":
        return self._operand(other) - self

    def __neg__(self) -> "Count":
        return self._times(-1, self._factor().negated("-"))

    def __mul__(self, other: object) -> "Count":
        if isinstance(other, Notated) or (factor := snapped(other, "a multiple")).denominator != 1:
            self._unsupported()
        return self._times(int(factor), event.number_notation(factor).then("*", self._factor()))

    __rmul__ = __mul__


class Future(FutureSample):
    """`m` future observations from the group whose past ones are `data`.

    Different samples are independent, even if their data are the same.

    Parameters
    ----------
    name : str
        What events call the sample. The samples of one event need different names.
    data : iterable of numbers or grades
        The past observations, in any order.
    m : int, default 1
        The number of future observations.
    support : (number, number), default (-inf, inf)
        The ends x_0 and x_(n+1) of the scale.
    levels : sequence, optional
        The grades of an ordinal scale from the lowest, as numbers or labels. A future value is then
        one of them. Samples whose order statistics are compared need the same levels.

    Attributes
    ----------
    name : str
        The sample's name.
    n, m : int
        The numbers of past and of future observations.

    Examples
    --------
    >>> from npi_exact.events import Future
    >>> X = Future("X", [1, 2, 4], m=3)
    >>> (X.count(above=1.5, up_to=3.5) >= 2) & ~(X.order(3) > 5)
    (#{1.5 < X <= 3.5} >= 2) & ~(X(3) > 5)
    """

    __array_ufunc__ = None

    def order(self, r: int) -> OrderStatistic:
        """The `r`-th smallest of the future values.

        Parameters
        ----------
        r : int
            The rank, from 1 to `m`.

        Returns
        -------
        OrderStatistic
            To be compared with a number or with another order statistic.
        """
        r = whole(r, f"a rank of {self.name}", least=1, most=self.m)
        return OrderStatistic(Rank(self, r), event.order_notation(self.name, r))

    def count(
        self,
        *,
        above: Number | Hashable | None = None,
        at_least: Number | Hashable | None = None,
        below: Number | Hashable | None = None,
        up_to: Number | Hashable | None = None,
    ) -> Count:
        """How many of the future values lie in an interval. An end that is left out is infinite.

        Parameters
        ----------
        above, at_least : number or grade, optional
            The lower end, which `above` excludes and `at_least` includes. Give at most one.
        below, up_to : number or grade, optional
            The upper end, which `below` excludes and `up_to` includes. Give at most one.

        Returns
        -------
        Count
            To be compared with a number or with another count.
        """
        start, start_end = self._end(-math.inf, above=above, at_least=at_least)
        stop, stop_end = self._end(math.inf, up_to=up_to, below=below)
        # On an ordinal scale, (3, 3) runs from grade 3 back to grade 2, and is empty as usual.
        if start_end and stop_end and start.number > stop.number and start_end[0] != stop_end[0]:
            ends = f"{start_end[0].text} and {stop_end[0].text}"
            raise InputError(f"the ends of a count of {self.name} are out of order: {ends}")
        multiples = {stop: 1, start: -1} if start < stop else {}
        return Count(multiples, Fraction(0), event.count_notation(self.name, start_end, stop_end))

    def _end(self, default: float, **ways: object) -> tuple[CountBelow, event.End]:
        """One end of an interval: the count below it, and how it is written.

        `ways` has the two keywords that may give that end. With the first of them, the number
        itself is counted as below. If neither is given, the end is the infinite `default`.
        """
        given = [way for way, number in ways.items() if number is not None]
        if len(given) > 1:
            raise InputError(f"give {' or '.join(given)}, not both")
        if not given:
            return CountBelow(self, default, inclusive=True), None
        (way,) = given
        count = statements.count_below(self, ways[way], way == next(iter(ways)), way)
        if count.number == default and self._grades is None:
            return count, None
        return count, (_point_notation(self, ways[way]), way in ("at_least", "up_to"))

    def __repr__(self) -> str:
        return f"Future({self.name!r}, n={self.n}, m={self.m})"

    __lt__ = __le__ = __gt__ = __ge__ = __getitem__ = __call__ = _not_a_quantity
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _not_a_quantity
