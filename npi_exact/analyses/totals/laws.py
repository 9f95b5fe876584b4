"""Laws of weighted totals."""

from fractions import Fraction
from itertools import product
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.totals.mathematics import totals
from npi_exact.laws.enumeration import Trial, orderings, stretch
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
    (lead,) = totals(data, m_per_group=m, weights=weights, at=at, independent=True).comparisons
    for bound, a, b in (("lower", a_least, b_most), ("upper", a_most, b_least)):
        for event, ties_count in (("greater", False), ("at_least", True)):
            ways = sum(a[x] * b[y] for x, y in product(a, b) if x > y or (ties_count and x == y))
            expected = Fraction(ways, a.total() * b.total())
            same(getattr(getattr(lead, event), bound), expected, f"{bound} of {event}")
    (back,) = totals(
        dict(reversed(data.items())), m_per_group=m, weights=weights, at=at, independent=True
    ).comparisons
    same(lead.greater, back.at_least.complement(), "A more than B")


@law(_two_tests(), cost=2)
def paired_totals_count_orderings(
    _: Implementation,
    data: dict[str, Data],
    at: dict[str, list[int]],
    m: list[int],
    weights: Shares,
) -> None:
    """The paired bounds put each person's difference at the ends of its interval."""
    people = [list(zip(a, b, strict=False)) for a, b in zip(data["A"], data["B"], strict=True)]
    paired = {test: [[p[i] for p in group] for group in people] for i, test in enumerate("AB")}
    (lead,) = totals(paired, m_per_group=m, weights=weights, at=at).comparisons
    differences = [
        sorted((stretch(a, at["A"]) == g) - (stretch(b, at["B"]) == g) for a, b in group)
        for g, group in enumerate(people)
    ]
    left_ends, right_ends = [[-1, *d] for d in differences], [[*d, 1] for d in differences]
    for bound, ends in (("lower", left_ends), ("upper", right_ends)):
        terms = (
            [weight * sum(own[j - 1] for j in future) for future in orderings(len(own) - 1, size)]
            for own, size, weight in zip(ends, m, weights, strict=True)
        )
        leads = list(map(sum, product(*terms)))
        greater, at_least = sum(x > 0 for x in leads), sum(x >= 0 for x in leads)
        same(getattr(lead.greater, bound), Fraction(greater, len(leads)), f"{bound} of greater")
        same(getattr(lead.at_least, bound), Fraction(at_least, len(leads)), f"{bound} of at least")
