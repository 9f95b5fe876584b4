"""Laws of what goes beyond the paper's main criterion."""

import math
from fractions import Fraction
from itertools import product
from typing import Any

from hypothesis import strategies as st

from npi_exact.diagnostic.comparison import compare
from npi_exact.diagnostic.promise import promise
from npi_exact.diagnostic.roc import roc
from npi_exact.diagnostic.study import study
from npi_exact.diagnostic.totals import totals
from npi_exact.diagnostic.verdict_map import verdict_map
from npi_exact.verify import enumeration
from npi_exact.verify.enumeration import Trial
from npi_exact.verify.laws.law import law
from npi_exact.verify.laws.strategies import cases, extended, methods, results, shares, studies
from npi_exact.verify.laws.thresholds import Data, Shares, assessed, check_search
from npi_exact.verify.subject import Subject, same

_weights = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 3), Fraction(1001, 1000)])


@law(extended(studies(groups=(4, 5), most=3, values=4), method=methods), cost=2)
def many_groups(_: Subject, data: Data, m: list[int], proportions: Shares, method: str) -> None:
    """With four or five groups too, the chosen thresholds beat all others."""
    check_search(Trial(data, range(len(data))), assessed(data, m, proportions, thresholds=method))


@law(extended(studies(groups=(2, 2)), method=methods, inside=st.integers(0, 1)))
def inside_an_interval(
    _: Subject, data: Data, m: list[int], proportions: Shares, method: str, inside: int
) -> None:
    """With either group between two thresholds, the chosen interval beats all others."""
    result = assessed(data, m, proportions, thresholds=method, inside=f"group {inside + 1}")
    check_search(Trial(data, (1 - inside, inside, 1 - inside)), result)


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
    _: Subject, data: dict[str, Data], at: dict[str, list[int]], m: list[int], weights: Shares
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


@law(cases(data=results(2, most=6) | results(3, most=6)))
def roc_bounds(subject: Subject, data: Data) -> None:
    """The AUC and VUS bounds are the worst and best placings, and enclose the empirical value."""
    (result,) = roc({"test": data}).results
    same((result.lower, result.upper), enumeration.in_order(data), "the pair of bounds")
    # A tie among t values is in order in 1 of t! equally likely ways.
    in_order = sum(
        Fraction(1, math.prod(math.factorial(values.count(value)) for value in set(values)))
        for values in product(*data)
        if sorted(values) == list(values)
    )
    same(result.empirical, Fraction(in_order) / math.prod(map(len, data)), "the empirical value")
    subject.ordered(result.lower, result.empirical, "lower <= empirical")
    subject.ordered(result.empirical, result.upper, "empirical <= upper")


def _best(data: Data, m: list[int], proportions: Shares) -> tuple[Fraction, Fraction]:
    trial = Trial(data, range(len(data)))
    required = [math.ceil(share * size) for share, size in zip(proportions, m, strict=True)]
    return max(trial.bounds(choice, m, required) for choice in trial.every_choice())


@law(
    extended(studies().map(lambda case: {"data": case["data"], "m": case["m"]}), level=shares),
    cost=2,
)
def largest_promise(_: Subject, data: Data, m: list[int], level: Fraction) -> None:
    """The promised proportion can be kept, and no larger one can."""
    sixths = (Fraction(i, 6) for i in range(6, 0, -1))
    expected = next((p for p in sixths if _best(data, m, [p] * len(m))[0] >= level / 2), None)
    (result,) = promise({"test": data}, probability=level / 2, m_per_group=m).results
    same(result.proportion, expected, "the proportion")


@law(extended(studies(groups=(2, 2)), rival=results(2)), cost=2)
def map_is_exact(_: Subject, data: Data, m: list[int], proportions: Shares, rival: Data) -> None:
    """Any alpha and beta get the verdict of their cell in the map."""
    cells = verdict_map({"A": data, "B": rival}, m_per_group=m).comparisons
    required = tuple(math.ceil(share * size) for share, size in zip(proportions, m, strict=True))
    (cell,) = (cell for cell in cells if cell.required == required)
    (low, _name), (high, better) = sorted(
        [(_best(data, m, proportions), "A"), (_best(rival, m, proportions), "B")]
    )
    strength = (
        "strong"
        if high[0] > low[1]
        else "weak"
        if high[0] > low[0] and high[1] > low[1]
        else "none"
    )
    same(
        (cell.indication, cell.better),
        (strength, None if strength == "none" else better),
        "the verdict",
    )


@law(cases(data=results(2, most=6), rival=results(2, most=6)), cost=2)
def empirical_proportions(_: Subject, data: Data, rival: Data) -> None:
    """With empirical proportions and m = n, a group requires the fewest any test got right."""
    # The same people for both tests, and one more per group that both get right.
    pairs = [[(2 * g + 1, 2 * g + 1), *zip(data[g], rival[g], strict=False)] for g in (0, 1)]
    tests = {name: [[pair[i] for pair in group] for group in pairs] for i, name in enumerate("AB")}
    result = compare(study(tests), m_per_group="n", proportions="empirical", at={"A": 2, "B": 2})
    observed = [Trial(groups, (0, 1)).correct([2]) for groups in tests.values()]
    for performance in result.results:
        same(performance.required, tuple(map(min, *observed)), "the required count")
