"""Bounds on a future observation lying in a union of intervals."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core import bounds, future, integers, orderings, parsing
from npi_exact.core.grades import grades_of
from npi_exact.core.observations import sorted_observations
from npi_exact.core.parsing import Number
from npi_exact.errors import InputError, short_repr

_INTERVAL = re.compile(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*")

# A cut of the line just before (0) or just after (1) a number. Any interval runs from cut to cut.
_DedekindCut: TypeAlias = tuple[Fraction | float, int]


class _Span(NamedTuple):
    start: _DedekindCut
    stop: _DedekindCut


def next_in(
    region: str | Iterable[Any],
    *,
    data: Iterable[Any],
    support: tuple[Number, Number] = (-math.inf, math.inf),
    levels: Iterable[Any] | None = None,
) -> bounds.Bounds:
    """Lower and upper probability that the next observation lies in `region`.

    Parameters
    ----------
    region : str or iterable of str
        An interval such as ``"(2, 5]"`` or ``"[1/3, inf)"``, or several for their union. With
        `levels`, a list of grades.
    data : iterable of numbers
        The past observations, in any order.
    support : (number, number), default (-inf, inf)
        The ends x_0 and x_(n+1) of the scale.
    levels : sequence, optional
        The grades of an ordinal scale from the lowest, as numbers or labels.

    Returns
    -------
    Bounds
        The exact lower and upper probability.

    Notes
    -----
    The lower probability counts the intervals between the `data` that lie wholly inside the
    region, and the upper those that touch it. An interval is open, except at a value that was
    observed more than once: the next observation can tie there too. With `levels`, an interval
    holds every grade from its left observation to its right one.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.next_in("(1, 2.5]", data=[1, 2, 3])
    Bounds(lower=1/4, upper=1/2)
    >>> npi.next_in(["[0, 1)", "(3, inf)"], data=[1, 2, 3], support=(0, "inf"))
    Bounds(lower=1/2, upper=1/2)
    >>> npi.next_in("[2, 2]", data=[1, 1, 2, 2, 3, 3])
    Bounds(lower=1/7, upper=3/7)
    >>> npi.next_in(["mild"], data=["none", "mild", "mild"], levels=["none", "mild", "severe"])
    Bounds(lower=1/4, upper=3/4)
    """
    return order_statistic_in(1, region, data=data, m=1, support=support, levels=levels)


def order_statistic_in(
    r: int,
    region: str | Iterable[Any],
    *,
    data: Iterable[Any],
    m: int,
    support: tuple[Number, Number] = (-math.inf, math.inf),
    levels: Iterable[Any] | None = None,
) -> bounds.Bounds:
    """Bounds on the `r`-th smallest of `m` future observations lying in `region`.

    Parameters
    ----------
    r : int
        The rank among the future observations, from 1 (the smallest) to `m`.
    region : str or iterable of str
        An interval such as ``"(2, 5]"`` or ``"[1/3, inf)"``, or several for their union. With
        `levels`, a list of grades.
    data : iterable of numbers
        The past observations, in any order.
    m : int
        The number of future observations.
    support : (number, number), default (-inf, inf)
        The ends x_0 and x_(n+1) of the scale.
    levels : sequence, optional
        The grades of an ordinal scale from the lowest, as numbers or labels.

    Returns
    -------
    Bounds
        The exact lower and upper probability.

    Notes
    -----
    The bounds are sums of Equation (2), over the intervals that `next_in` counts.

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.order_statistic_in(2, "(-inf, 2.5]", data=[1, 2, 3], m=3)
    Bounds(lower=1/2, upper=4/5)
    """
    if grades := grades_of(levels, support):
        intervals: _DataIntervals | _GradedIntervals = _GradedIntervals(grades.ends(data))
        ranks = map(grades.rank, parsing.as_list(region, "a region"))
        spans = _union(_Span((Fraction(rank), 0), (Fraction(rank + 1), 0)) for rank in ranks)
    else:
        intervals = _DataIntervals(data, support)
        spans = _union(map(_span, parsing.as_list(region, "a region")))
    n, m = future.checked_sizes(intervals.n, m)
    tail = orderings.Tail(n, m, parsing.whole(r, "r", 1, m))
    inside = (range(intervals.starting_before(a), intervals.stopping_by(b)) for a, b in spans)
    touching = (range(intervals.stopping_by(a), intervals.starting_before(b)) for a, b in spans)
    return bounds.Bounds(_probability(tail, inside), _probability(tail, touching))


def _probability(tail: orderings.Tail, runs: Iterable[range]) -> Fraction:
    """Equation (2) summed over runs of intervals, which are in order and may overlap."""
    count = counted = 0
    for run in filter(None, runs):
        count += tail[run.stop] - tail[max(run.start, counted)]
        counted = run.stop
    return integers.fraction(count, tail.total)


class _DataIntervals:
    """The n + 1 intervals between the data. Binary search reads only a few of them exactly."""

    def __init__(self, data: Iterable[Number], support: tuple[Number, Number]) -> None:
        self._support, self._observed = parsing.support_ends(support), sorted_observations(data)
        self.n = len(self._observed)
        for value in self._end(1), self._end(self.n):
            if not self._support[0] <= value <= self._support[1]:
                raise InputError(
                    f"the observation {short_repr(value)} lies outside {short_repr(support)}"
                )

    def starting_before(self, cut: _DedekindCut) -> int:
        return bisect_left(range(self.n + 1), cut, key=lambda j: self._interval(j).start)

    def stopping_by(self, cut: _DedekindCut) -> int:
        return bisect_right(range(self.n + 1), cut, key=lambda j: self._interval(j).stop)

    def _interval(self, j: int) -> _Span:
        low, high = self._end(j), self._end(j + 1)
        if low == high:
            return _Span((low, 0), (high, 1))
        return _Span((low, not self._ties_with_next(j - 1)), (high, self._ties_with_next(j + 1)))

    def _ties_with_next(self, i: int) -> bool:
        return 1 <= i < self.n and bool(self._observed[i - 1] == self._observed[i])

    def _end(self, i: int) -> Fraction | float:
        if 1 <= i <= self.n:
            return parsing.exact(self._observed[i - 1], "an observation")
        return self._support[i > 0]


class _GradedIntervals:
    """The same on an ordinal scale, where the grade of rank g stands for the span [g, g + 1)."""

    def __init__(self, ends: NDArray[np.int64]) -> None:
        self.n, self._starts, self._stops = len(ends) - 2, ends[:-1], ends[1:] + 1

    def starting_before(self, cut: _DedekindCut) -> int:
        return int(self._starts.searchsorted(int(cut[0]), "left"))

    def stopping_by(self, cut: _DedekindCut) -> int:
        return int(self._stops.searchsorted(int(cut[0]), "right"))


def _span(text: object) -> _Span:
    match = _INTERVAL.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InputError(f"write an interval as text, such as '(2, 5]', not as {short_repr(text)}")
    low, high = (parsing.exact_or_infinite(end, "an interval's end") for end in match.group(2, 3))
    if low > high:
        raise InputError(f"the ends of the interval {short_repr(text)} are out of order")
    return _Span((low, int(match[1] == "(")), (high, int(match[4] == "]")))


def _union(spans: Iterable[_Span]) -> list[_Span]:
    """Join the spans that meet, so that an interval inside the union is inside one of them."""
    joined: list[_Span] = []
    for span in sorted(span for span in spans if span.start < span.stop):
        if joined and span.start <= joined[-1].stop:
            joined[-1] = _Span(joined[-1].start, max(joined[-1].stop, span.stop))
        else:
            joined.append(span)
    return joined
