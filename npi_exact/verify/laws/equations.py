"""Laws of Equations (2) to (23). q(j) is Equation (2) and T(k, v) is Equation (3)."""

import math
from fractions import Fraction
from itertools import pairwise, permutations
from typing import Any, get_args

import sympy
from hypothesis import strategies as st
from sympy import Sum, binomial

from npi_exact import floats
from npi_exact.core.bounds import Bounds
from npi_exact.core.future import count_distribution, ordering_probability
from npi_exact.core.regions import order_statistic_in
from npi_exact.symbolic import formulas
from npi_exact.symbolic.formulas import count_mean, count_variance, imprecision
from npi_exact.verify import enumeration
from npi_exact.verify.laws.law import FLOAT_PATH, Implementation, RangedClaim, law, same
from npi_exact.verify.strategies import GroupCase, counts, far_tails, intervals, shares, tails

_NAMES = ("the lower probability", "the upper probability")
N, M, K, V, J, S, COUNT = sympy.symbols("n m k v j s i")
_EACH_GROUP = "each group's factor of the bounds"


def _q(r: Any, j: Any, m: Any = M) -> Any:
    """The formula of Equation (2): the future value of rank r falls in interval j."""
    return formulas.order_statistic(r, n=N, m=m, interval=j)


def _tail(k: Any, v: Any, m: Any = M) -> Any:
    """The formula of Equation (3): at least v future values fall in k intervals."""
    return formulas.at_least(v, n=N, m=m, intervals=k)


def _group(position: formulas.GroupPosition, s: Any = S, v: Any = V) -> formulas.Formulas:
    return formulas.group_bounds(s, n=N, m=M, required=v, position=position)


def _equal(left: Any, right: Any, **ranges: Any) -> RangedClaim:
    return sympy.Eq(left, right, evaluate=False), ranges


def _at_most(left: Any, right: Any, **ranges: Any) -> RangedClaim:
    return sympy.Le(left, right, evaluate=False), ranges


def _hypergeometric_tail(v: int, n: int, m: int, k: int) -> Fraction:
    """T by another route, for sizes that cannot be enumerated.

    At least v future values lie below the k-th observation just when the v + k - 1 smallest of all
    hold at least v future ones.
    """
    if not 1 <= k <= n:
        return Fraction(k > n)
    draws = v + k - 1
    ways = sum(math.comb(m, i) * math.comb(n, draws - i) for i in range(v, min(m, draws) + 1))
    return Fraction(ways, math.comb(n + m, draws))


@law(tails(5, edges=True), uses="order_statistic")
def order_statistic_counts_orderings(
    tested: Implementation, n: int, m: int, k: int, v: int
) -> None:
    """Equations (1) and (2) are what counting the orderings gives."""
    same(1 / ordering_probability(n=n, m=m), len(enumeration.orderings(n, m)), "1 / Equation (1)")
    j = max(k, 1)
    tested.equal(tested.order_statistic(v, n, m, j), enumeration.order_statistic(v, n, m, j), "q")


@law(tails(5), order=st.permutations(range(1, 7)), uses="at_least")
def tail_counts_orderings(
    tested: Implementation, n: int, m: int, k: int, v: int, order: list[int]
) -> None:
    """Equation (3) is what counting the orderings gives, for any k of the intervals."""
    chosen = [j for j in order if j <= n + 1][:k]
    tested.equal(tested.at_least(v, n, m, k), enumeration.at_least(v, n, m, chosen), "T")


@law(
    tails(),
    uses="order_statistic",
    claims=lambda: [
        _equal(Sum(_q(V, J), (J, 1, N + 1)), 1),
        _equal(
            Sum(formulas.orderings_with_count(COUNT, N, M, K), (COUNT, 0, M)), binomial(N + M, N)
        ),
    ],
)
def sums_to_one(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """q sums to 1 over the intervals, and the terms of T sum to 1 over the counts."""
    total = sum((tested.order_statistic(v, n, m, j) for j in range(1, n + 2)), Fraction(0))
    tested.equal(total, 1, "the sum of q")
    same(sum(count_distribution(n=n, m=m, intervals=k)), 1, "the sum of T's terms")


@law(
    tails(),
    uses="at_least",
    claims=lambda: [
        _equal(_tail(K, V), 0, k=0),
        _equal(_tail(K, V), 1, k=N + 1),
        _equal(_tail(K, V), 1, v=0),
    ],
)
def edges(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """T is 0 with no intervals, and 1 with all of them or with v = 0."""
    tested.equal(tested.at_least(v, n, m, 0), 0, "T(0, v)")
    tested.equal(tested.at_least(v, n, m, n + 1), 1, "T(n + 1, v)")
    tested.equal(tested.at_least(0, n, m, k), 1, "T(k, 0)")


@law(
    tails(), uses="at_least", claims=lambda: [_equal(_tail(K, V) + _tail(N + 1 - K, M + 1 - V), 1)]
)
def conjugacy(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """A lower probability is 1 less its complement's upper: T(k, v) + T(n+1-k, m+1-v) = 1."""
    total = tested.at_least(v, n, m, k) + tested.at_least(m + 1 - v, n, m, n + 1 - k)
    tested.equal(total, 1, "the sum")


@law(
    tails(),
    uses="at_least",
    claims=lambda: [
        _at_most(0, _tail(K, V)),
        _at_most(_tail(K, V), 1),
        _at_most(_tail(K, V), _tail(K + 1, V), k=(0, N)),
        _at_most(_tail(K, V + 1), _tail(K, V), v=(0, M)),
    ],
)
def tail_is_monotone(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """T lies in [0, 1], rises with k and falls with v."""
    value = tested.at_least(v, n, m, k)
    tested.ordered(0, value, "T >= 0")
    tested.ordered(value, 1, "T <= 1")
    tested.ordered(value, tested.at_least(v, n, m, min(k + 1, n)), "T rises with k")
    tested.ordered(tested.at_least(min(v + 1, m), n, m, k), value, "T falls with v")


@law(
    tails(),
    uses="at_least order_statistic",
    claims=lambda: [
        _equal(_tail(K, V), Sum(_q(V, J), (J, 1, K))),
        _equal(_group("first").lower, _tail(S, V)),
        _equal(_group("first").upper, _tail(S, V) + _q(V, S + 1)),
    ],
)
def tail_sums_order_statistics(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """Equation (6) equals Equation (3): T(k) = q(1) + ... + q(k). The upper adds q(k + 1)."""
    total = sum((tested.order_statistic(v, n, m, j) for j in range(1, k + 1)), Fraction(0))
    tested.equal(tested.at_least(v, n, m, k), total, "T")
    below = order_statistic_in(v, f"(-inf, {k}.5]", data=range(1, n + 1), m=m)
    tested.equal(total, below.lower, "the sum of q")
    next_term = tested.order_statistic(v, n, m, k + 1)
    tested.equal(next_term, below.imprecision, "q(k + 1)")
    tested.equal(next_term, Fraction(imprecision(k, n=n, m=m, required=v).doit()), "q(k + 1)")


@law(tails(), uses="order_statistic", claims=lambda: [_equal(_q(V, J), _q(M + 1 - V, N + 2 - J))])
def reflection(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """q(r, j) = q(m + 1 - r, n + 2 - j)."""
    mirrored = tested.order_statistic(m + 1 - v, n, m, n + 2 - k)
    tested.equal(tested.order_statistic(v, n, m, k), mirrored, "q")


@law(
    tails().map(lambda case: {"n": case["n"], "k": case["k"]}),
    uses="at_least order_statistic",
    claims=lambda: [_equal(_q(1, J, m=1), 1 / (N + 1)), _equal(_tail(K, 1, m=1), K / (N + 1))],
)
def one_future_observation(tested: Implementation, n: int, k: int) -> None:
    """For m = 1, q = 1 / (n + 1) and T = k / (n + 1)."""
    tested.equal(tested.order_statistic(1, n, 1, k), Fraction(1, n + 1), "q")
    tested.equal(tested.at_least(1, n, 1, k), Fraction(k, n + 1), "T")


def _moment_claims() -> list[RangedClaim]:
    """The claims on the mean and the mean square of the count C, in terms of its tails.

    E C is the sum of P(C >= v), and E C^2 is the sum of (2v - 1) P(C >= v).
    """
    mean, variance = (f(n=N, m=M, intervals=K) for f in (count_mean, count_variance))
    return [
        _equal(Sum(_tail(K, V), (V, 1, M)), mean),
        _equal(Sum((2 * V - 1) * _tail(K, V), (V, 1, M)), variance + mean**2),
    ]


@law(tails(), uses="at_least", claims=_moment_claims)
def moments(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """The count has mean mk/(n+1) and variance mk(n+1-k)(n+m+1) / ((n+1)^2 (n+2))."""
    values = {i: tested.at_least(i, n, m, k) for i in range(1, m + 1)}
    mean, variance = (Fraction(f(n=n, m=m, intervals=k)) for f in (count_mean, count_variance))
    tested.equal(sum(values.values(), Fraction(0)), mean, "the mean")
    square = sum(((2 * i - 1) * value for i, value in values.items()), Fraction(0))
    tested.equal(square, variance + mean**2, "the mean square")


@law(
    tails().filter(lambda case: 1 < case["k"] < case["n"]),
    uses="at_least order_statistic",
    claims=lambda: [_at_most(_q(V, J - 1) * _q(V, J + 1), _q(V, J) ** 2, j=(2, N))],
    part="q, and not T",
)
def log_concavity(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """q and T are log-concave in j and k."""
    for name, function in (("q", tested.order_statistic), ("T", tested.at_least)):
        before, here, after = (function(v, n, m, k + step) for step in (-1, 0, 1))
        tested.ordered(before * after, here * here, f"{name}(k - 1) {name}(k + 1) <= {name}(k)^2")


def _hypergeometric_claims() -> list[RangedClaim]:
    draws = V + K - 1
    ways = Sum(binomial(M, COUNT) * binomial(N, draws - COUNT), (COUNT, V, M))
    return [_equal(_tail(K, V), ways / binomial(N + M, draws))]


@law(tails(150), uses="at_least", claims=_hypergeometric_claims)
def hypergeometric(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """T is the chance of at least v future observations among the v + k - 1 smallest of all."""
    expected = _hypergeometric_tail(v, n, m, k)
    tested.equal(tested.at_least(v, n, m, k), expected, "T")
    in_floats = float(floats.at_least(v, n=n, m=m, intervals=k))
    FLOAT_PATH.equal(Fraction(in_floats), expected, "the float path's T")


@law(far_tails(), uses="at_least order_statistic bounds")
def far_tail(tested: Implementation, n: int, m: int, k: int, v: int) -> None:
    """T, q and the bounds keep their relative accuracy far into the tails."""
    tail = _hypergeometric_tail(v, n, m, k)
    tested.equal(tested.at_least(v, n, m, k), tail, "T")
    term = tail - _hypergeometric_tail(v, n, m, k - 1)
    tested.equal(tested.order_statistic(v, n, m, k), term, "q")
    # The middle of the shares that require v, so that rounding it changes nothing.
    lower, _ = tested.bounds([(k, n, m, Fraction(2 * v - 1, 2 * m)), (1, 1, 1, Fraction(1))])
    tested.equal(2 * lower, tail, "the first group's lower probability")


@law(groups=counts(5), uses="bounds")
def bounds_count_orderings(tested: Implementation, groups: list[GroupCase]) -> None:
    """The bounds are the shares of orderings in which the criterion must hold, and may hold."""
    # Data with these counts: group g's stretch runs from 10g to 10g + 10, and misses lie outside.
    data = [
        [10 * g + 1 + i if i < group.correct else (-9 if g else 99) + i for i in range(group.n)]
        for g, group in enumerate(groups)
    ]
    thresholds = [10 * g for g in range(1, len(groups))]
    trial = enumeration.EnumeratedStudy(data, range(len(groups)))
    expected = trial.bounds(thresholds, [g.m for g in groups], [g.required for g in groups])
    for got, value, name in zip(tested.bounds(groups), expected, _NAMES, strict=True):
        tested.equal(got, value, name)


def _order_claims() -> list[RangedClaim]:
    groups = map(_group, get_args(formulas.GroupPosition))
    return [_at_most(a, b) for bounds in groups for a, b in pairwise([0, *bounds, 1])]


@law(groups=counts(), uses="bounds", claims=_order_claims, part=_EACH_GROUP)
def bounds_are_ordered(tested: Implementation, groups: list[GroupCase]) -> None:
    """0 <= lower <= upper <= 1."""
    lower, upper = tested.bounds(groups)
    tested.ordered(0, lower, "0 <= lower")
    tested.ordered(lower, upper, "lower <= upper")
    tested.ordered(upper, 1, "upper <= 1")


def _monotonicity_claims() -> list[RangedClaim]:
    claims = []
    for position in get_args(formulas.GroupPosition):
        here, more_correct, more_required = (
            _group(position),
            _group(position, s=S + 1),
            _group(position, v=V + 1),
        )
        claims += [_at_most(a, b, s=(0, N - 1)) for a, b in zip(here, more_correct, strict=True)]
        claims += [_at_most(a, b, v=(1, M - 1)) for a, b in zip(more_required, here, strict=True)]
    return claims


@law(
    groups=counts(),
    index=st.integers(0, 2),
    share=shares,
    uses="bounds",
    claims=_monotonicity_claims,
    part=f"{_EACH_GROUP}, with the required count in place of the proportion",
)
def bounds_are_monotone(
    tested: Implementation, groups: list[GroupCase], index: int, share: Fraction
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


@law(
    groups=counts(),
    uses="bounds",
    claims=lambda: list(map(_equal, _group("first"), _group("last"))),
    part=_EACH_GROUP,
)
def bounds_mirror(tested: Implementation, groups: list[GroupCase]) -> None:
    """Taking the groups in reverse order changes neither bound."""
    mirrored = tested.bounds(groups[::-1])
    for got, value, name in zip(mirrored, tested.bounds(groups), _NAMES, strict=True):
        tested.equal(got, value, f"in reverse, {name}")


# Proportions and sizes whose product is whole, but whose float product is a hair above it.
_CEILING_TRAPS = [
    {"proportion": Fraction(percent, 100), "m": m}
    for m in range(1, 101)
    for percent in range(1, 100)
    if math.ceil(percent / 100 * m) > math.ceil(Fraction(percent * m, 100))
]
_whole_products = st.builds(
    lambda p, times: {"proportion": p, "m": p.denominator * times}, shares, st.integers(1, 5)
)


@law(st.sampled_from(_CEILING_TRAPS) | _whole_products, uses="bounds")
def ceiling(tested: Implementation, proportion: Fraction, m: int) -> None:
    """If proportion * m is whole, that many are required: 7 for 0.28 of 25, and 4 for 0.8 of 5."""
    lower, _ = tested.bounds([(2, 4, m, proportion), (1, 1, 1, Fraction(1))])
    expected = _hypergeometric_tail(int(proportion * m), 4, m, 2)
    tested.equal(2 * lower, expected, "the lower probability of a group with 2/4 correct")


@law(a=intervals, b=intervals, uses="indication")
def indications_are_asymmetric(tested: Implementation, a: Bounds, b: Bounds) -> None:
    """No test is better than itself, and no two are each better than the other."""
    same(tested.indication(a, a), "none", "a over itself")
    if tested.indication(a, b) != "none":
        same(tested.indication(b, a), "none", "b over a")


@law(tests=st.lists(intervals, min_size=3, max_size=3), uses="indication")
def indications_are_transitive(tested: Implementation, tests: list[Bounds]) -> None:
    """The strong and the weak relation are each transitive."""
    for relation in ({"strong"}, {"strong", "weak"}):
        for a, b, c in permutations(tests):
            if {tested.indication(a, b), tested.indication(b, c)} <= relation:
                same(tested.indication(a, c) in relation, True, f"{a} over {c}")


@law(a=intervals, b=intervals, uses="indication")
def indications_are_strict(tested: Implementation, a: Bounds, b: Bounds) -> None:
    """Strong needs lower a > upper b, and weak needs both of a's bounds strictly larger."""
    margins = {"strong": a.lower - b.upper, "weak": min(a.lower - b.lower, a.upper - b.upper)}
    expected = next((name for name, margin in margins.items() if margin > 0), "none")
    same(tested.indication(a, b), expected, "a over b")
