"""Bounds on a future observation lying in a union of intervals."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core import bounds, future, integers, parsing
from npi_exact.core.grades import grades_of
from npi_exact.core.lifetimes import Survivors, parse_flags
from npi_exact.core.observations import observations
from npi_exact.core.parsing import Number
from npi_exact.errors import InputError, short_repr

_INTERVAL = re.compile(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*")

# A cut of the line just before (0) or just after (1) a number. Any interval runs from cut to cut.
_DedekindCut: TypeAlias = tuple[Fraction | float, int]


class _Span(NamedTuple):
    """An interval of the line, open or closed at either end."""

    start: _DedekindCut
    stop: _DedekindCut


def next_in(
    region: str | Iterable[Any],
    *,
    data: Iterable[Any],
    support: tuple[Number, Number] = (-math.inf, math.inf),
    levels: Iterable[Any] | None = None,
    censored: Iterable[bool] | None = None,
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
    censored : iterable of bool, optional
        For each of the `data`, whether it is right-censored.

    Returns
    -------
    Bounds
        The exact lower and upper probability.

    Notes
    -----
    The lower probability counts the intervals between the `data` that lie wholly inside the
    region, and the upper those that touch it. An interval is open, except at a value that was
    observed more than once: the next observation can tie there too. With `levels`, an interval
    holds every grade from its left observation to its right one. With `censored`, an interval
    runs from each observation to the next event, by rc-A(n).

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
    >>> npi.next_in("(5, inf)", data=[3, 4, 6, 8], censored=[False, True, False, False])
    Bounds(lower=8/15, upper=4/5)
    """
    return order_statistic_in(
        1, region, data=data, m=1, support=support, levels=levels, censored=censored
    )


def order_statistic_in(
    r: int,
    region: str | Iterable[Any],
    *,
    data: Iterable[Any],
    m: int,
    support: tuple[Number, Number] = (-math.inf, math.inf),
    levels: Iterable[Any] | None = None,
    censored: Iterable[bool] | None = None,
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
    censored : iterable of bool, optional
        For each of the `data`, whether it is right-censored.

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
    if levels is not None and censored is not None:
        raise InputError("give levels or censored, not both")
    if grades := grades_of(levels, support):
        intervals: _DataIntervals | _GradedIntervals = _GradedIntervals(grades.ends(data))
        ranks = map(grades.rank, parsing.as_list(region, "a region"))
        spans = _union(_Span((Fraction(rank), 0), (Fraction(rank + 1), 0)) for rank in ranks)
    else:
        intervals = _DataIntervals(data, support, censored)
        spans = _union(map(_span, parsing.as_list(region, "a region")))
    n, m = future.checked_sizes(intervals.n, m)
    # The r-th smallest lies from some interval on just when m + 1 - r of the m do.
    v = m + 1 - parsing.whole(r, "r", 1, m)
    limits.check_censored_size(n, m, v, int(intervals.is_censored.sum()), len(spans))
    from_on = Survivors(intervals.is_censored, m, v)
    inside = (range(intervals.starting_before(a), intervals.stopping_by(b)) for a, b in spans)
    touching = (range(intervals.stopping_by(a), intervals.starting_before(b)) for a, b in spans)
    return bounds.Bounds(_probability(from_on, inside), _probability(from_on, touching))


def _probability(from_on: Survivors, runs: Iterable[range]) -> Fraction:
    """Equation (2) summed over runs of intervals, which are in order and may overlap."""
    probability, counted = integers.fast_fraction(0), 0
    for run in filter(None, runs):
        probability += integers.difference(from_on[max(run.start, counted)], from_on[run.stop])
        counted = run.stop
    return integers.plain(probability)


class _DataIntervals:
    """The n + 1 intervals between the data. Binary search reads only a few of them exactly."""

    def __init__(
        self,
        data: Iterable[Number],
        support: tuple[Number, Number],
        censored: Iterable[bool] | None,
    ) -> None:
        """Sort the data, with events before censorings at equal times, and check the support."""
        self._support, values = parsing.support_ends(support), observations(data)
        self.n = len(values)
        if censored is None:
            self._observed, self.is_censored = np.sort(values), np.zeros(self.n, dtype=bool)
        else:
            flags = parse_flags(censored, self.n)
            order = np.lexsort((flags, values))
            self._observed, self.is_censored = values[order], flags[order]
        for value in self._end(1), self._end(self.n):
            if not self._support[0] <= value <= self._support[1]:
                raise InputError(
                    f"the observation {short_repr(value)} lies outside {short_repr(support)}"
                )

    def starting_before(self, cut: _DedekindCut) -> int:
        """How many of the intervals start before a cut."""
        return bisect_left(range(self.n + 1), cut, key=lambda j: self._interval(j).start)

    def stopping_by(self, cut: _DedekindCut) -> int:
        """How many of the intervals stop at a cut or before it."""
        return bisect_right(range(self.n + 1), cut, key=lambda j: self._interval(j).stop)

    def _interval(self, j: int) -> _Span:
        """Interval j, which runs from observation j to the next event.

        A censoring lies just above its time. An end belongs to the interval only if it is a tied
        value.
        """
        event = j + 1
        if j < self.n and self.is_censored[j]:
            event += int(np.append(self.is_censored[j:], False).argmin())
        low, high = self._end(j), self._end(event)
        if low == high:
            return _Span((low, 0), (high, 1))
        return _Span((low, not self._is_tied(j - 1)), (high, self._is_tied(event)))

    def _is_tied(self, i: int) -> bool:
        """Whether the observations i and i + 1 are events at the same time."""
        is_event = 1 <= i < self.n and not self.is_censored[i]
        return is_event and bool(self._observed[i - 1] == self._observed[i])

    def _end(self, i: int) -> Fraction | float:
        """The observation x_i, where x_0 and x_(n+1) are the ends of the support."""
        if 1 <= i <= self.n:
            return parsing.exact(self._observed[i - 1], "an observation")
        return self._support[i > 0]


class _GradedIntervals:
    """The n + 1 intervals between ordinal data. The grade of rank g stands for [g, g + 1)."""

    def __init__(self, ends: NDArray[np.int64]) -> None:
        self.n, self._starts, self._stops = len(ends) - 2, ends[:-1], ends[1:] + 1
        self.is_censored = np.zeros(self.n, dtype=bool)

    def starting_before(self, cut: _DedekindCut) -> int:
        return int(self._starts.searchsorted(int(cut[0]), "left"))

    def stopping_by(self, cut: _DedekindCut) -> int:
        return int(self._stops.searchsorted(int(cut[0]), "right"))


def _span(text: object) -> _Span:
    """Read an interval such as "(2, 5]"."""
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
