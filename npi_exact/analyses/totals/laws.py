"""Laws of weighted totals."""

from fractions import Fraction
from itertools import product
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.totals.mathematics import totals
from npi_exact.laws.enumeration import Trial
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import Data, Shares, results

_weights = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 3), Fraction(1001, 1000)])


@st.composite
def _two_tests(draw: st.DrawFn) -> dict[str, Any]:
    groups = draw(st.integers(2, 3))
    cuts = st.lists(st.integers(-1, 5), min_size=groups - 1, max_size=groups - 1).map(sorted)
    return {
        "data": {test: draw(results(groups, most=3)) for test in "AB"},
        "at": {test: draw(cuts) for test in "AB"},
        "m": [draw(st.integers(1, 2)) for _ in range(groups)],
        "weights": [draw(_weights) for _ in range(groups)],
    }


@law(_two_tests(), cost=2)
def totals_count_orderings(
    _: Implementation,
    data: dict[str, Data],
    at: dict[str, list[int]],
    m: list[int],
    weights: Shares,
) -> None:
    """The bounds on one total beating another are what enumeration gives, and are conjugate."""
    (a_least, a_most), (b_least, b_most) = (
        Trial(data[test], range(len(m))).totals(at[test], m, weights) for test in "AB"
    )
    (lead,) = totals(data, m_per_group=m, weights=weights, at=at).comparisons
    for bound, a, b in (("lower", a_least, b_most), ("upper", a_most, b_least)):
        for event, ties_count in (("greater", False), ("at_least", True)):
            ways = sum(a[x] * b[y] for x, y in product(a, b) if x > y or (ties_count and x == y))
            expected = Fraction(ways, a.total() * b.total())
            same(getattr(getattr(lead, event), bound), expected, f"{bound} of {event}")
    (back,) = totals(
        dict(reversed(data.items())), m_per_group=m, weights=weights, at=at
    ).comparisons
    same(lead.greater, back.at_least.complement(), "A more than B")
