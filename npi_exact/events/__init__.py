"""Exact bounds on any event about future observations from one or more groups.

>>> from npi_exact.events import Future, bounds
>>> X, Y = Future("X", [1, 2, 4], m=3), Future("Y", [3, 5, 6], m=2)
>>> bounds(X.order(2) < Y.order(1))
Bounds(lower=39/100, upper=23/25)
"""

from npi_exact.events.event import Event
from npi_exact.events.future import Count, Future, OrderStatistic
from npi_exact.events.probability import bounds

__all__ = ["Count", "Event", "Future", "OrderStatistic", "bounds"]


def __dir__() -> list[str]:
    return __all__
