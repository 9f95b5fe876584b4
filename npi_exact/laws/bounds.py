"""Laws of the joint bounds, and of the indications."""

from fractions import Fraction
from itertools import permutations

from hypothesis import strategies as st

from npi_exact.hill.bounds import Bounds
from npi_exact.laws.enumeration import Trial
from npi_exact.laws.hill import hypergeometric_tail
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import CEILING_TRAPS, Group, cases, counts, intervals, shares

_NAMES = ("the lower probability", "the upper probability")


@law(cases(groups=counts(5)), uses="bounds")
def bounds_count_orderings(tested: Implementation, groups: list[Group]) -> None:
    """The bounds are the shares of orderings in which the criterion must hold, and may hold."""
    # Data with these counts: group g's stretch runs from 10g to 10g + 10, and misses lie outside.
    data = [
        [10 * g + 1 + i if i < group.correct else (-9 if g else 99) + i for i in range(group.n)]
        for g, group in enumerate(groups)
    ]
    thresholds = [10 * g for g in range(1, len(groups))]
    trial = Trial(data, range(len(groups)))
    expected = trial.bounds(thresholds, [g.m for g in groups], [g.required for g in groups])
    for got, value, name in zip(tested.bounds(groups), expected, _NAMES, strict=True):
        tested.equal(got, value, name)


@law(cases(groups=counts()), uses="bounds")
def bounds_are_ordered(tested: Implementation, groups: list[Group]) -> None:
    """0 <= lower <= upper <= 1."""
    lower, upper = tested.bounds(groups)
    tested.ordered(0, lower, "0 <= lower")
    tested.ordered(lower, upper, "lower <= upper")
    tested.ordered(upper, 1, "upper <= 1")


@law(cases(groups=counts(), index=st.integers(0, 2), share=shares), uses="bounds")
def bounds_are_monotone(
    tested: Implementation, groups: list[Group], index: int, share: Fraction
) -> None:
    """Both bounds rise with each correct count, and fall as a proportion rises."""
    index %= len(groups)
    group = groups[index]
    for easier, what in (
        (group._replace(correct=min(group.correct + 1, group.n)), "rises with the count"),
        (group._replace(proportion=min(share, group.proportion)), "falls with the proportion"),
    ):
        after = tested.bounds([*groups[:index], easier, *groups[index + 1 :]])
        for smaller, larger, name in zip(tested.bounds(groups), after, _NAMES, strict=True):
            tested.ordered(smaller, larger, f"{name} {what}")


@law(cases(groups=counts()), uses="bounds")
def bounds_mirror(tested: Implementation, groups: list[Group]) -> None:
    """Taking the groups in reverse order changes neither bound."""
    for got, value, name in zip(
        tested.bounds(groups[::-1]), tested.bounds(groups), _NAMES, strict=True
    ):
        tested.equal(got, value, f"in reverse, {name}")


_whole_products = st.tuples(shares, st.integers(1, 5)).map(
    lambda p: (p[0], p[0].denominator * p[1])
)


@law(
    (st.sampled_from(CEILING_TRAPS) | _whole_products).map(
        lambda p: {"proportion": p[0], "m": p[1]}
    ),
    uses="bounds",
)
def ceiling(tested: Implementation, proportion: Fraction, m: int) -> None:
    """If proportion * m is whole, that many are required: 7 for 0.28 of 25, and 4 for 0.8 of 5."""
    lower, _ = tested.bounds([(2, 4, m, proportion), (1, 1, 1, Fraction(1))])
    expected = hypergeometric_tail(int(proportion * m), 4, m, 2)
    tested.equal(2 * lower, expected, "the lower probability of a group with 2/4 correct")


@law(cases(a=intervals, b=intervals), uses="indication")
def indications_are_asymmetric(tested: Implementation, a: Bounds, b: Bounds) -> None:
    """No test is better than itself, and no two are each better than the other."""
    same(tested.indication(a, a), "none", "a over itself")
    if tested.indication(a, b) != "none":
        same(tested.indication(b, a), "none", "b over a")


@law(cases(tests=st.lists(intervals, min_size=3, max_size=3)), uses="indication")
def indications_are_transitive(tested: Implementation, tests: list[Bounds]) -> None:
    """The strong and the weak relation are each transitive."""
    for relation in ({"strong"}, {"strong", "weak"}):
        for a, b, c in permutations(tests):
            if {tested.indication(a, b), tested.indication(b, c)} <= relation:
                same(tested.indication(a, c) in relation, True, f"{a} over {c}")


@law(cases(a=intervals, b=intervals), uses="indication")
def indications_are_strict(tested: Implementation, a: Bounds, b: Bounds) -> None:
    """Strong needs lower a > upper b, and weak needs both of a's bounds strictly larger."""
    margins = {"strong": a.lower - b.upper, "weak": min(a.lower - b.lower, a.upper - b.upper)}
    expected = next((name for name, margin in margins.items() if margin > 0), "none")
    same(tested.indication(a, b), expected, "a over b")
