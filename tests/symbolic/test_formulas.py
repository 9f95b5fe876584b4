from decimal import Decimal
from fractions import Fraction
from itertools import combinations, product
from math import comb

import mpmath
import pytest
import sympy
from sympy import Rational

from npi_exact import InputError, symbolic
from npi_exact.verify import enumeration
from tests.oracles import tail

n, m, k, v, s = sympy.symbols("n m k v s")
SHIFTS = {"first": (0, 1), "middle": (-1, 1), "last": (0, 1)}

NUMBERS = {n: 3, m: 2, v: 2, k: 4}
MIXES = [{k: 0}, *(dict(mix) for size in range(4) for mix in combinations(NUMBERS.items(), size))]


@pytest.mark.parametrize("simplified", [False, True])
@pytest.mark.parametrize("fixed", MIXES)
def test_any_mix_of_symbols_and_numbers_at_the_edges(fixed, simplified):
    given = {symbol: fixed.get(symbol, symbol) for symbol in (n, m, k, v)}
    formula = symbolic.at_least(given[v], n=given[n], m=given[m], intervals=given[k])
    formula = sympy.simplify(formula) if simplified else formula
    for intervals, count in product(range(5), range(4)):
        values = {n: 3, m: 2, k: intervals, v: count} | fixed
        expected = enumeration.at_least(values[v], 3, 2, range(1, values[k] + 1))
        assert formula.subs(values).doit() == Rational(expected)


def test_equations_1_and_2():
    assert symbolic.ordering_probability(n=n, m=3).subs(n, 4) == Rational(1, 35)
    formula = symbolic.order_statistic(v, n=n, m=m, interval=k)
    for r, j in product((1, 2, 3), range(1, 6)):
        assert formula.subs({n: 4, m: 3, v: r, k: j}) == Rational(
            enumeration.order_statistic(r, 4, 3, j)
        )


def test_a_users_own_i_and_j_are_not_captured():
    i, j = sympy.symbols("i j", integer=True)
    assert symbolic.at_least(1, n=i, m=3, intervals=j).subs({i: 4, j: 2}).doit() == Rational(5, 7)


@pytest.mark.parametrize("position", SHIFTS)
@pytest.mark.parametrize("required", [1, 2, 3])
def test_group_bounds_and_their_closed_forms(position, required):
    general = symbolic.group_bounds(s, n=n, m=m, required=v, position=position)
    rational = symbolic.rational_bounds(s, n=n, m=3, required=required, position=position)
    gap = symbolic.imprecision(s, n=n, m=m, required=v, position=position)
    assert rational.upper.is_rational_function(n, s) and not rational.upper.has(sympy.Sum)
    for correct in range(5):
        values = {s: correct, n: 4, m: 3, v: required}
        lower, upper = (
            Rational(tail(4, 3, correct + shift, required)) for shift in SHIFTS[position]
        )
        for formulas in (general, rational):
            assert [formula.subs(values).doit() for formula in formulas] == [lower, upper]
        assert gap.subs(values) == upper - lower


def test_float_proportions_mean_what_was_typed():
    alpha = sympy.Symbol("alpha")
    lower = symbolic.bounds([2, 1], n=[4, 1], m=[m, 1], proportions=[alpha, 1]).lower
    for values in ([(alpha, 0.28), (m, 25)], [(m, 25), (alpha, 0.28)]):
        assert lower.subs(values).doit() == Rational(tail(4, 25, 2, 7) / 2)
    assert r"\lceil" in sympy.latex(lower)


def test_mean_and_variance():
    for intervals in range(6):
        counts = [sum(j <= intervals for j in future) for future in enumeration.orderings(4, 3)]
        mean = Rational(sum(counts), len(counts))
        values = {n: 4, m: 3, k: intervals}
        assert symbolic.count_mean(n=n, m=m, intervals=k).subs(values) == mean
        variance = sum((count - mean) ** 2 for count in counts) / len(counts)
        assert symbolic.count_variance(n=n, m=m, intervals=k).subs(values) == variance


@pytest.mark.parametrize(
    ("alpha", "size", "intervals"), [("0.7", 10, 8), ("0.9", 200, 3), ("1/3", 50, 50)]
)
def test_the_limit_to_many_digits(alpha, size, intervals):
    share = Fraction(alpha)
    exact = sum(comb(size, j) * share**j * (1 - share) ** (size - j) for j in range(intervals))
    value = symbolic.limit_decimal(alpha, n=size, intervals=intervals, digits=60)
    assert abs(Fraction(value) / exact - 1) < Fraction(5, 10**60)
    formula = symbolic.limit(sympy.Symbol("a"), n=n, intervals=k).subs(
        {"a": Rational(share), n: size, k: intervals}
    )
    with mpmath.workdps(30):
        assert abs(formula.evalf(30) / Rational(exact) - 1) < 1e-25


def test_equation_3_approaches_the_limit():
    limit = Fraction(symbolic.limit_decimal(0.7, n=10, intervals=8))
    errors = [abs(tail(10, size, 8, 7 * size // 10) - limit) for size in (100, 1000, 10_000)]
    assert errors[0] > 5 * errors[1] > 25 * errors[2]
    edges = [symbolic.limit_decimal(1, n=3, intervals=j) for j in (0, 3, 4)]
    assert edges == [Decimal(0), Decimal(0), Decimal(1)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symbolic.group_bounds(5, n=4, m=m, required=v), "correct must be at most 4"),
        (
            lambda: symbolic.group_bounds(s, n=n, m=m, required=v, position="end"),
            "unknown position",
        ),
        (lambda: symbolic.rational_bounds(s, n=n, m=m, required=1), "needs numbers"),
        (
            lambda: symbolic.bounds([s, s], n=[n], m=[m, m], proportions=[1, 1]),
            "one entry per group",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_long_numeric_sum_is_added_up():
    # With as many intervals inside as outside and an odd m, a majority has probability 1/2.
    assert 2 * symbolic.at_least(151, n=299, m=301, intervals=150) == 1


def test_evaluate_a_long_sum():
    formula = symbolic.at_least(v, n=n, m=m, intervals=k)
    value = symbolic.evaluate(formula, n=1000, m=500, k=700, v=300)
    # Fewer than k past results are among the v + k - 1 smallest of all.
    ways = sum(comb(999, j) * comb(501, 1000 - j) for j in range(700))
    assert type(value) is Fraction and value == Fraction(ways, comb(1500, 1000))


@pytest.mark.parametrize(
    "formula",
    [
        symbolic.at_least(v, n=n, m=m, intervals=s),
        symbolic.joint_order_statistics({1: (1, s + 1), 3: (v, n + 1)}, n=n, m=m),
        symbolic.imprecision(s, n=n, m=m, required=v, position="middle"),
        symbolic.count_variance(n=n, m=m, intervals=s),
        symbolic.bounds([s, s], n=[n, n], m=[m, m], proportions=[v / 3, 1]).lower,
        *(f for p in SHIFTS for f in symbolic.group_bounds(s, n=n, m=m, required=v, position=p)),
        *symbolic.count_in(1, v, successes=s, n=n, m=m),
        *symbolic.precedence(v, 2, x=[1, 4], y=[2, 4, 5], m=m),
    ],
)
def test_evaluate_agrees_with_sympy(formula):
    for correct, required in product((0, 1, 3), (1, 2, 3)):
        values = {n: 3, m: 3, s: correct, v: required}
        named = {x.name: values[x] for x in formula.free_symbols}
        assert Rational(symbolic.evaluate(formula, **named)) == formula.subs(values).doit()


@pytest.mark.parametrize("alpha", [0.28, "1/3", Rational(1, 2), 1])
def test_evaluate_the_limit(alpha):
    formula, share = symbolic.limit(s, n=n, intervals=k), Fraction(str(alpha))
    for intervals in range(6):
        exact = sum(comb(4, j) * share**j * (1 - share) ** (4 - j) for j in range(intervals))
        assert symbolic.evaluate(formula, s=alpha, n=4, k=intervals) == exact


@pytest.mark.parametrize(("start", "stop"), [(0, "1/3"), (1, "1/4"), (0, 1), (-2, 3)])
def test_evaluate_the_incomplete_beta_function(start, stop):
    formula = sympy.betainc_regularized(n, m, start, Rational(stop))
    for a, b in product((1, 2, 4), repeat=2):
        integral = sympy.Poly(s ** (a - 1) * (1 - s) ** (b - 1), s).integrate()
        exact = (integral(Rational(stop)) - integral(start)) / integral(1)
        assert Rational(symbolic.evaluate(formula, n=a, m=b)) == exact


def test_evaluate_a_function_that_a_claim_may_not_have():
    assert symbolic.evaluate(sympy.cos(sympy.pi * n) * sympy.lucas(n), n=3) == -4


@pytest.mark.parametrize(
    ("formula", "values", "message"),
    [
        (n * m * k, {"m": 1}, "needs a value for 'k', 'n'"),
        (n, {"n": 1, "N": 2}, "unknown symbol 'N'"),
        (n, {"n": 1 / 3}, "n is the rounded float"),
        (n, {"n": m}, "n must be a finite number"),
        (1 / n, {"n": 0}, "undefined at these values"),
        (sympy.Sum(k, (k, 1, n)), {"n": 2.5}, "not whole"),
        (sympy.sqrt(n), {"n": 2}, "not a fraction"),
        (symbolic.Formulas(n, n), {"n": 2}, "give one SymPy expression"),
        (sympy.Integral(k, (k, 0, n)), {"n": 2}, "has Integral"),
        (sympy.Sum(sympy.Integral(k, k), (k, 0, n)), {"n": 2}, "has Integral"),
        (sympy.Derivative(n**2, n), {"n": 2}, "has Derivative"),
        (sympy.Limit(n / k, k, 1), {"n": 2}, "has Limit"),
        (sympy.Subs(n * k, k, 1), {"n": 2}, "has Subs"),
        (sympy.LaplaceTransform(k, k, n), {"n": 2}, "has LaplaceTransform"),
        (sympy.hyper([1], [2], n), {"n": 2}, "has hyper"),
        (sympy.IndexedBase("x")[n], {"n": 2}, r"has x\[n\]"),
        (n * sympy.Function("f")(n), {"n": 0}, r"has f\(n\)"),
        (sympy.Piecewise((1, sympy.Q.prime(n)), (0, True)), {"n": 4}, "has Q.prime"),
        (sympy.Piecewise((1, n), (0, True)), {"n": 4}, "has Piecewise"),
        (sympy.factorial2(n), {"n": -2}, "undefined at these values"),
        (sympy.totient(n), {"n": 0.5}, "undefined at these values"),
        (abs(sympy.Symbol("n", positive=True)), {"n": -1}, "n = -1 contradicts"),
        *(
            (sympy.betainc_regularized(n, m, 0, Rational(1, 3)), {"n": a, "m": b}, "be positive")
            for a, b in [(0, 3), (3, 0), (-1, 3), (2, -4), (-0.5, 1)]
        ),
        (sympy.betainc_regularized(n, 2, 0, Rational(1, 3)), {"n": 0.5}, "not a fraction"),
    ],
)
def test_evaluate_refuses(formula, values, message):
    with pytest.raises(InputError, match=message):
        symbolic.evaluate(formula, **values)


@pytest.mark.parametrize("shift", [-3, 0, 4])
def test_terms_that_follow_by_a_ratio_are_sympys_own(shift):
    """The arguments move by steps of either sign, in and out of the range that counts things."""
    i, n = sympy.symbols("i n")
    term = sympy.binomial(n - i, i + shift) * sympy.binomial(3 * i - 5, i) + sympy.binomial(
        i / 2, 2
    )
    expected = sum(term.subs({n: 30, i: value}) for value in range(-4, 40))
    assert symbolic.evaluate(sympy.Sum(term, (i, -4, 39)), n=30) == Fraction(str(expected))
