"""Hypothesis strategies for laws of your own. They lean toward edges, ties and traps.

>>> from hypothesis import given, settings
>>> from npi_exact import at_least
>>> @settings(database=None, max_examples=20)
... @given(tails())
... def more_intervals_help(case):
...     n, m, k, v = case["n"], case["m"], case["k"], case["v"]
...     assert at_least(v, n=n, m=m, intervals=k) < at_least(v, n=n, m=m, intervals=k + 1)
>>> more_intervals_help()

The strategies `shares` and `intervals` draw a proportion in twentieths and a `Bounds` in quarters.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from hypothesis import strategies as st

from npi_exact.core.bounds import Bounds
from npi_exact.events import Event, Future
from npi_exact.verify import enumeration

__all__ = [
    "counts",
    "far_tails",
    "future_events",
    "intervals",
    "results",
    "shares",
    "studies",
    "tails",
]

Samples: TypeAlias = list[list[int]]
Shares: TypeAlias = list[Fraction]


shares = st.integers(1, 20).map(lambda twentieths: Fraction(twentieths, 20))


class GroupCase(NamedTuple):
    """One group's correct count out of n, and the proportion of m that must be right."""

    correct: int
    n: int
    m: int
    proportion: Fraction

    @property
    def required(self) -> int:
        return math.ceil(self.proportion * self.m)

    def __repr__(self) -> str:
        return f"({self.correct}/{self.n} correct, m={self.m}, proportion={self.proportion})"


@st.composite
def tails(draw: st.DrawFn, most: int = 30, edges: bool = False) -> dict[str, Any]:
    """The arguments of Equation (3).

    Parameters
    ----------
    most : int, default 30
        The largest n and m.
    edges : bool, default False
        Whether k runs from 0 to n + 1, and not from 1 to n.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws a dictionary of `n`, `m`, `k` and `v`.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.tails())
    ... def test(case):
    ...     assert 1 <= case["k"] <= case["n"]
    >>> test()
    """
    n, m = draw(st.integers(1, most)), draw(st.integers(1, most))
    k, v = draw(st.integers(1 - edges, n + edges)), draw(st.integers(1, m))
    return {"n": n, "m": m, "k": k, "v": v}


@st.composite
def far_tails(draw: st.DrawFn) -> dict[str, Any]:
    """Most of the future observations in few of the intervals, or the reverse.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws a dictionary of `n`, `m`, `k` and `v`, with n and m up to 300.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.far_tails())
    ... def test(case):
    ...     assert 1 <= case["v"] <= case["m"]
    >>> test()
    """
    n, m = draw(st.integers(1, 300)), draw(st.integers(1, 300))
    k, v = draw(st.integers(1, n // 5 + 1)), m - draw(st.integers(0, m // 5))
    if draw(st.booleans()):
        k, v = n + 1 - k, m + 1 - v
    return {"n": n, "m": m, "k": k, "v": v}


@st.composite
def _group(draw: st.DrawFn, most: int) -> GroupCase:
    n = draw(st.integers(1, most))
    # Counted down from n, as a single 0 would hide what the other groups do.
    return GroupCase(n - draw(st.integers(0, n)), n, draw(st.integers(1, most)), draw(shares))


def counts(most: int = 20) -> st.SearchStrategy[list[GroupCase]]:
    """Two or three groups, known by their counts.

    Parameters
    ----------
    most : int, default 20
        The largest n and m.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws a list of groups, each with `correct`, `n`, `m`, `proportion` and `required`.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.counts())
    ... def test(groups):
    ...     assert all(group.correct <= group.n for group in groups)
    >>> test()
    """
    return st.lists(_group(most), min_size=2, max_size=3)


def results(groups: int, most: int = 4, values: int = 5) -> st.SearchStrategy[list[list[int]]]:
    """A test's results, from so few values that they are full of ties.

    Parameters
    ----------
    groups : int
        The number of groups.
    most : int, default 4
        The largest size of a group.
    values : int, default 5
        Results run from 0 to this, or to `groups` if that is larger.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws a list of whole numbers for each group.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.results(3))
    ... def test(data):
    ...     assert len(data) == 3
    >>> test()
    """
    return st.tuples(
        *(
            st.lists(st.integers(0, values) | st.integers(i, i + 1), min_size=1, max_size=most)
            for i in range(groups)
        )
    ).map(list)


@st.composite
def studies(
    draw: st.DrawFn, groups: tuple[int, int] = (2, 3), most: int = 5, values: int = 5
) -> dict[str, Any]:
    """One test's results, and a criterion.

    Parameters
    ----------
    groups : tuple of int, default (2, 3)
        The least and the greatest number of groups.
    most, values : int, default 5
        As for `results`.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws a dictionary of `data`, `m` and `proportions`, each a list by group.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.studies())
    ... def test(case):
    ...     assert len(case["m"]) == len(case["data"])
    >>> test()
    """
    count = draw(st.integers(*groups))
    return {
        "data": draw(results(count, most, values)),
        "m": [draw(st.integers(1, 3)) for _ in range(count)],
        "proportions": [draw(shares) for _ in range(count)],
    }


methods = st.sampled_from(["lower", "upper", "youden"])
# Quarters, so that ends often meet.
intervals = st.lists(st.integers(0, 4), min_size=2, max_size=2).map(
    lambda ends: Bounds(Fraction(min(ends), 4), Fraction(max(ends), 4))
)


# A random claim about future observations is an expression tree. Called on `Future`s it gives an
# event, and called on observed samples a truth value, by Python's own operators.
_ENDS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "up_to": operator.le}
_SIDES = (("above", "at_least"), ("below", "up_to"))
_SIZES = ((1,), (2,), (3,), (1, 1), (2, 1), (1, 1, 1))
_RELATIONS = ("lt", "le", "gt", "ge", "eq", "ne")
# Data and cuts are whole numbers up to this.
_TOP = 3


class _ObservedSample(tuple[float, ...]):
    """A future sample once it has been seen, in order."""

    def order(self, r: int) -> float:
        return self[r - 1]

    def count(self, **ends: int) -> int:  # type: ignore[override]
        return sum(all(_ENDS[end](x, number) for end, number in ends.items()) for x in self)


class _OrderTerm(NamedTuple):
    sample: int
    r: int

    def __call__(self, samples: Sequence[Any]) -> Any:
        return samples[self.sample].order(self.r)


class _CountTerm(NamedTuple):
    sample: int
    ends: dict[str, int]

    def __call__(self, samples: Sequence[Any]) -> Any:
        return samples[self.sample].count(**self.ends)


class Operation(NamedTuple):
    """A function of the `operator` module, on claims, quantities or numbers."""

    name: str
    operands: tuple[Any, ...]

    def __call__(self, samples: Sequence[Any]) -> Any:
        values = (operand(samples) if callable(operand) else operand for operand in self.operands)
        result = getattr(operator, self.name)(*values)
        return np.bool_(result) if isinstance(result, bool) else result  # so that ~ means "not"


Claims: TypeAlias = st.SearchStrategy[Operation]


def _operations(names: Sequence[str], *operands: st.SearchStrategy[Any]) -> Claims:
    return st.builds(Operation, st.sampled_from(names), st.tuples(*operands))


@cache
def _claims(m: tuple[int, ...]) -> Claims:
    """Claims about samples of these sizes."""
    numbers = st.integers(0, _TOP)
    orders = st.sampled_from(
        [_OrderTerm(g, r + 1) for g, size in enumerate(m) for r in range(size)]
    )
    starts, stops = ([{}, *({end: x} for end in ends for x in range(_TOP + 1))] for ends in _SIDES)
    intervals = [
        start | stop
        for start, stop in product(starts, stops)
        if max(start.values(), default=0) <= min(stop.values(), default=_TOP)
    ]
    counts = st.builds(_CountTerm, st.sampled_from(range(len(m))), st.sampled_from(intervals))
    sums = counts | _operations(
        ["add", "sub"], counts, _operations(["mul"], st.integers(1, 3), counts)
    )
    comparisons = st.one_of(
        _operations(_RELATIONS, orders, orders | numbers),
        _operations(_RELATIONS, sums, counts | numbers),
    )
    joined = comparisons
    for _ in range(2):
        joined = (
            _operations(["and_", "or_"], joined | _operations(["invert"], joined), comparisons)
            | joined
        )
    return joined


@st.composite
def questions(draw: st.DrawFn, names: Sequence[str] = ("claim",)) -> dict[str, Any]:
    """Small groups full of ties, their future sizes, and a claim under each of the names."""
    m = draw(st.sampled_from(_SIZES))
    data = [draw(st.lists(st.integers(0, _TOP), max_size=3)) for _ in m]
    return {"data": data, "m": m} | {name: draw(_claims(m)) for name in names}


def futures(data: Samples, m: Sequence[int]) -> list[Future]:
    """A `Future` for each group, named X1, X2, ..."""
    return [Future(f"X{g + 1}", *group) for g, group in enumerate(zip(data, m, strict=True))]


def future_events() -> st.SearchStrategy[Event]:
    """Events about one to three small future samples.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Draws an `Event`.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import npi_exact as npi
    >>> @settings(database=None, max_examples=5, deadline=None)
    ... @given(npi.verify.strategies.future_events())
    ... def test(event):
    ...     assert npi.events.bounds(event & ~event).upper == 0
    >>> test()
    """
    return questions().map(lambda case: case["claim"](futures(case["data"], case["m"])))


def _compared(claim: Any) -> Iterator[set[int]]:
    """The samples on the two sides of each comparison of order statistics."""
    if isinstance(claim, Operation):
        yield {operand.sample for operand in claim.operands if isinstance(operand, _OrderTerm)}
        for operand in claim.operands:
            yield from _compared(operand)


def by_enumeration(data: Samples, m: Sequence[int], claim: Operation) -> enumeration.LowerUpper:
    """The shares of orderings in which a claim holds at all positions, and at some.

    Between two whole numbers there are as many positions as future values, so any order is tried.
    """
    steps = sum(m) + 1
    grid = [i / steps for i in range(1 - steps, (_TOP + 1) * steps)]
    by_sample = []
    for g, (values, size) in enumerate(zip(data, m, strict=True)):
        # The samples that are compared with this one, directly or through others. A future value
        # can equal an observation only if that is tied among them.
        pool = {g}
        for _ in data:
            pool = pool.union(*(pair for pair in _compared(claim) if pair & pool))
        pooled: list[float] = [x for h in pool for x in data[h]]
        positions = [
            [x for x in grid if low < x < high or (x in (low, high) and pooled.count(x) > 1)]
            for low, high in pairwise([-math.inf, *sorted(values), math.inf])
        ]
        by_sample.append(
            [
                {
                    _ObservedSample(sorted(future))
                    for future in product(*(positions[j - 1] for j in ordering))
                }
                for ordering in enumeration.orderings(len(values), size)
            ]
        )
    surely = possibly = 0
    for orderings in product(*by_sample):
        outcomes = (bool(claim(future)) for future in product(*orderings))
        first = next(outcomes)
        # This stops at the first placing with the other outcome.
        varies = (not first) in outcomes
        surely += first and not varies
        possibly += first or varies
    total = math.prod(map(len, by_sample))
    return Fraction(surely, total), Fraction(possibly, total)


def __dir__() -> list[str]:
    return __all__
