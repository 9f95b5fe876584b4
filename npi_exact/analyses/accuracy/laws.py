"""Laws of sensitivity, specificity, predictive values and Bernoulli counts."""

from collections.abc import Collection
from fractions import Fraction
from itertools import product
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.accuracy.mathematics import accuracy
from npi_exact.hill.bernoulli import count_in
from npi_exact.hill.bounds import Bounds
from npi_exact.laws.enumeration import orderings
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import cases, shares
from npi_exact.studies.building import from_counts


def _possible_counts(s: int, n: int, m: int) -> list[range]:
    """For each ordering, its possible numbers of successes: interval s + 1 may hold any."""
    return [
        range(sum(j <= s for j in future), sum(j <= s + 1 for j in future) + 1)
        for future in orderings(n, m)
    ]


def _bounds(outcomes: list[range], event: Collection[int]) -> Bounds:
    """The shares of the outcomes that lie wholly in the event, and that meet it."""
    surely = sum(all(x in event for x in possible) for possible in outcomes)
    possibly = sum(any(x in event for x in possible) for possible in outcomes)
    return Bounds(Fraction(surely, len(outcomes)), Fraction(possibly, len(outcomes)))


@st.composite
def _count_sets(draw: st.DrawFn) -> dict[str, Any]:
    n, m = draw(st.integers(0, 6)), draw(st.integers(1, 6))
    counts = [count for count in range(m + 1) if draw(st.booleans())]
    return {"s": draw(st.integers(0, n)), "n": n, "m": m, "counts": counts}


@law(_count_sets())
def bernoulli_counts(_: Implementation, s: int, n: int, m: int, counts: list[int]) -> None:
    """The bounds on a count of successes lying in a set are what enumeration gives."""
    expected = _bounds(_possible_counts(s, n, m), counts)
    same(count_in(counts, successes=s, n=n, m=m), expected, "the pair of bounds")


# TN, FP, FN and TP, with somebody in each group.
_tables = st.tuples(*[st.integers(0, 2)] * 4).filter(lambda t: any(t[:2]) and any(t[2:]))


def _samples(tn: int, fp: int, fn: int, tp: int) -> dict[str, tuple[int, int]]:
    return {
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
    }


@law(
    cases(a=_tables, b=_tables, m=st.integers(1, 3), proportion=shares, lead=st.integers(0, 2)),
    cost=2,
)
def two_by_two_tables(
    _: Implementation,
    a: tuple[int, ...],
    b: tuple[int, ...],
    m: int,
    proportion: Fraction,
    lead: int,
) -> None:
    """A 2x2 table's four bounds, and those on its lead over another, are what enumeration gives."""
    samples = {"A": _samples(*a), "B": _samples(*b)}
    study = from_counts({test: [t["specificity"], t["sensitivity"]] for test, t in samples.items()})
    result = accuracy(study, m=m, proportions=proportion, lead=lead)
    enough = [count for count in range(m + 1) if count >= proportion * m]
    for found in result.results:
        s, n = samples[found.test][found.quantity]
        same(found.next, _bounds(_possible_counts(s, n, 1), [1]), f"the next {found.quantity}")
        same(found.bounds, _bounds(_possible_counts(s, n, m), enough), f"the {found.quantity}")
    for pair in result.comparisons:
        first, second = (_possible_counts(*samples[test][pair.quantity], m) for test in pair.tests)
        leads = [range(x[0] - y[-1], x[-1] - y[0] + 1) for x, y in product(first, second)]
        same(pair.at_least, _bounds(leads, range(lead, m + 1)), f"the lead in {pair.quantity}")
        same(pair.greater, _bounds(leads, range(lead + 1, m + 1)), "the greater lead")
