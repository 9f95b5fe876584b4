"""Laws of the bounds on any event."""

import operator
from fractions import Fraction
from functools import reduce
from itertools import product, starmap

from hypothesis import strategies as st

from npi_exact.core.order_statistics import joint_order_statistics
from npi_exact.events import Future, bounds
from npi_exact.verify import enumeration
from npi_exact.verify.laws.law import EXACT_PATH, law, same
from npi_exact.verify.strategies import Operation, Samples, by_enumeration, futures, questions


@law(questions(), cost=2)
def events_count_orderings(data: Samples, m: list[int], claim: Operation) -> None:
    """An event's bounds are the shares of orderings in which it must hold, and may hold."""
    event = claim(futures(data, m))
    computed = bounds(event)
    same((computed.lower, computed.upper), by_enumeration(data, m, claim), f"the pair for {event}")


@law(questions(), cost=2)
def event_conjugacy(data: Samples, m: list[int], claim: Operation) -> None:
    """An event's lower probability is 1 less the upper of its complement."""
    event = claim(futures(data, m))
    same(bounds(~event), bounds(event).complement(), f"the bounds on {~event}")
    same(bounds(event & ~event).upper, 0, f"the upper probability of {event & ~event}")


@law(questions(["first", "second"]), cost=3)
def implied_events(data: Samples, m: list[int], first: Operation, second: Operation) -> None:
    """An event that implies another, and compares the same samples, has no larger bounds."""
    samples = futures(data, m)
    a, b = first(samples), second(samples)
    both, one, either = map(bounds, (a & b, a & (a | b), a | b))
    for narrow, wide in ((both, one), (one, either)):
        EXACT_PATH.ordered(narrow.lower, wide.lower, "the implied event has the larger lower bound")
        EXACT_PATH.ordered(narrow.upper, wide.upper, "the implied event has the larger upper bound")


_GRADES = st.lists(st.integers(1, 5), min_size=1, max_size=12)


@law(x=_GRADES, y=_GRADES, relation=st.sampled_from(["lt", "le", "eq", "ne", "ge", "gt"]))
def comparisons_contain_the_observed_share(x: list[int], y: list[int], relation: str) -> None:
    """For m = 1, the bounds on a comparison of two samples contain its share of observed pairs."""
    compare = getattr(operator, relation)
    share = Fraction(sum(starmap(compare, product(x, y))), len(x) * len(y))
    computed = bounds(compare(Future("X", x).order(1), Future("Y", y).order(1)))
    EXACT_PATH.ordered(computed.lower, share, "the lower bound is at most the observed share")
    EXACT_PATH.ordered(share, computed.upper, "the observed share is at most the upper bound")


_ENDS = st.lists(st.integers(1, 5), min_size=2, max_size=2).map(lambda ends: tuple(sorted(ends)))


@law(m=st.integers(3, 4), runs=st.dictionaries(st.integers(1, 3), _ENDS, min_size=1))
def joint_order_statistics_count_orderings(m: int, runs: dict[int, tuple[int, int]]) -> None:
    """Joint probabilities of order statistics count orderings, and are those of the event."""
    n, X = 4, Future("X", range(1, 5), m)
    expected = enumeration.chance(
        n, m, lambda future: all(a <= future[r - 1] <= b for r, (a, b) in runs.items())
    )
    same(joint_order_statistics(runs, n=n, m=m), expected, "the joint probability")
    x = ["-inf", *range(1, n + 1), "inf"]
    parts = ((X.order(r) > x[a - 1]) & (X.order(r) < x[b]) for r, (a, b) in runs.items())
    event = reduce(operator.and_, parts)
    same((bounds(event).lower, bounds(event).upper), (expected, expected), f"the pair for {event}")
