"""A future sample, from which events are made."""

import math
from fractions import Fraction

from npi_exact.arithmetic.parsing import Number, whole
from npi_exact.errors import InputError
from npi_exact.events.notation import of_count, of_number, of_order
from npi_exact.events.quantities import Count, OrderStatistic, not_a_quantity
from npi_exact.events.samples import Sample, point
from npi_exact.events.statements import Below, Rank


class Future(Sample):
    """`m` future observations from the group whose past ones are `data`.

    Different samples are independent, even if their data are the same. `support` gives x_0 and
    x_(n+1), as in `next_in`.

    >>> X = Future("X", [1, 2, 4], m=3)
    >>> (X.count(above=1.5, up_to=3.5) >= 2) & ~(X.order(3) > 5)
    (#{1.5 < X <= 3.5} >= 2) & ~(X(3) > 5)
    """

    __array_ufunc__ = None

    def order(self, r: int) -> OrderStatistic:
        """The `r`-th smallest of the future values."""
        r = whole(r, f"a rank of {self.name}", least=1, most=self.m)
        return OrderStatistic(Rank(self, r), of_order(self.name, r))

    def count(
        self,
        *,
        above: Number | None = None,
        at_least: Number | None = None,
        below: Number | None = None,
        up_to: Number | None = None,
    ) -> Count:
        """How many of the future values lie in an interval. An end that is left out is infinite.

        `above` and `below` exclude their number; `at_least` and `up_to` include it.
        """
        start = self._end(-math.inf, above=above, at_least=at_least)
        stop = self._end(math.inf, up_to=up_to, below=below)
        if start.number > stop.number:
            ends = " and ".join(of_number(end.number).text for end in (start, stop))
            raise InputError(f"the ends of a count of {self.name} are out of order: {ends}")
        multiples = {stop: 1, start: -1} if start < stop else {}
        return Count(multiples, Fraction(0), of_count(start, stop))

    def _end(self, default: float, **ways: Number | None) -> Below:
        """An end of an interval. The first way to give it puts its own number below the cut."""
        given = [way for way, number in ways.items() if number is not None]
        if len(given) > 1:
            raise InputError(f"give {' or '.join(given)}, not both")
        if not given:
            return Below(self, default, inclusive=True)
        (way,) = given
        return Below(self, point(ways[way], way), inclusive=way == next(iter(ways)))

    def __repr__(self) -> str:
        return f"Future({self.name!r}, n={self.n}, m={self.m})"

    __lt__ = __le__ = __gt__ = __ge__ = __getitem__ = __call__ = not_a_quantity
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = not_a_quantity
