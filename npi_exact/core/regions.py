"""Bounds on a future observation lying in a union of intervals."""

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from npi_exact.core.bounds import Bounds
from npi_exact.core.future import sizes
from npi_exact.core.integers import fraction
from npi_exact.core.orderings import Tail
from npi_exact.core.parsing import Number, exact, exact_or_infinite, several, whole
from npi_exact.errors import InputError, short_repr

_INTERVAL = re.compile(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*")

# A cut of the line just before (0) or just after (1) a number. Any interval runs from cut to cut.
_Cut: TypeAlias = tuple[Fraction | float, int]


class _Span(NamedTuple):
    start: _Cut
    stop: _Cut


def next_in(
    region: str | Iterable[str],
    *,
    data: Iterable[Number],
    support: tuple[Number, Number] = (-math.inf, math.inf),
) -> Bounds:
    """Lower and upper probability that the next observation lies in `region`.

    The region is an interval such as `"(2, 5]"` or `"[1/3, inf)"`, or a list of them for their
    union. The lower probability counts the intervals between the `data` that lie wholly inside
    it, and the upper those that touch it. The interval between two equal observations is that
    single point. `support` gives x_0 and x_(n+1).

    >>> next_in("(1, 2.5]", data=[1, 2, 3])
    Bounds(lower=1/4, upper=1/2)
    >>> next_in(["[0, 1)", "(3, inf)"], data=[1, 2, 3], support=(0, math.inf))
    Bounds(lower=1/2, upper=1/2)
    """
    return order_statistic_in(1, region, data=data, m=1, support=support)


def order_statistic_in(
    r: int,
    region: str | Iterable[str],
    *,
    data: Iterable[Number],
    m: int,
    support: tuple[Number, Number] = (-math.inf, math.inf),
) -> Bounds:
    """Bounds on the `r`-th smallest of `m` future observations lying in `region`.

    Sums of Equation (2). The other arguments are those of `next_in`.

    >>> order_statistic_in(2, "(-inf, 2.5]", data=[1, 2, 3], m=3)
    Bounds(lower=1/2, upper=4/5)
    """
    intervals = _intervals_between(data, support)
    n, m = sizes(len(intervals) - 1, m)
    tail = Tail(n, m, whole(r, "r", 1, m))
    spans = list(_union(map(_span, several(region, "a region"))))
    inside = (any(s.start <= start and stop <= s.stop for s in spans) for start, stop in intervals)
    touching = (any(s.start < stop and start < s.stop for s in spans) for start, stop in intervals)
    return Bounds(_probability(tail, inside), _probability(tail, touching))


def _probability(tail: Tail, chosen: Iterable[bool]) -> Fraction:
    """Equation (2) summed over the chosen intervals. A run of them is a difference of tails."""
    count = before = 0
    for is_chosen, run in groupby(chosen):
        after = before + sum(1 for _ in run)
        if is_chosen:
            count += tail[after] - tail[before]
        before = after
    return fraction(count, tail.total)


def _intervals_between(data: Iterable[Number], support: tuple[Number, Number]) -> list[_Span]:
    ends = [exact_or_infinite(end, "an end of the support") for end in several(support, "support")]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"the support must be a lower and a higher end, not {short_repr(support)}")
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"the data must be a list of observations, not {short_repr(data)}")
    observed = sorted(exact(value, "an observation") for value in data)
    for value in observed[:1] + observed[-1:]:
        if not ends[0] <= value <= ends[1]:
            raise InputError(
                f"the observation {short_repr(value)} lies outside {short_repr(support)}"
            )
    return [
        _Span((low, 0), (high, 1)) if low == high else _Span((low, 1), (high, 0))
        for low, high in pairwise([ends[0], *observed, ends[1]])
    ]


def _span(text: object) -> _Span:
    match = _INTERVAL.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InputError(f"write an interval as text, such as '(2, 5]', not as {short_repr(text)}")
    low, high = (exact_or_infinite(end, "an interval's end") for end in match.group(2, 3))
    if low > high:
        raise InputError(f"the ends of the interval {short_repr(text)} are out of order")
    return _Span((low, int(match[1] == "(")), (high, int(match[4] == "]")))


def _union(spans: Iterable[_Span]) -> Iterator[_Span]:
    """Join the spans that meet, so that an interval inside the union is inside one of them."""
    current = None
    for span in sorted(span for span in spans if span.start < span.stop):
        if current and span.start <= current.stop:
            current = _Span(current.start, max(current.stop, span.stop))
            continue
        if current:
            yield current
        current = span
    if current:
        yield current
