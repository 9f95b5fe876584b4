"""Claims that SymPy rewrites or leaves open are never answered as if they were others."""

from collections import Counter
from fractions import Fraction

import pytest
import sympy
from sympy import Abs, Eq, Piecewise, Product, Q, Rational, Sum, Symbol, floor, oo

import npi_exact as npi
from npi_exact import symbolic
from npi_exact.verify import conjecture, prove
from tests.symbolic import fuzzing

a, b, c, i, j, k, m, n, v = sympy.symbols("a b c i j k m n v")
TAIL = symbolic.at_least(v, n=n, m=m, intervals=k)
STEP = Piecewise((1, i > j), (0, True))
EVEN, POSITIVE = Symbol("n", even=True), Symbol("i", positive=True, integer=True)

MISREAD = {
    "an index escapes": (Sum(Sum(TAIL, (v, 0, m)) / m, (k, 0, n + 1)), "outside its own sum"),
    "from a product": (Sum(2 * Product(STEP + 1, (i, 0, n)), (j, 0, n)), "outside its own sum"),
    "into an outer sum": (
        Sum(Sum(Sum(STEP, (i, 0, n)) + 1, (j, 0, n)), (i, 0, 1)),
        "outside its own sum",
    ),
    "a rounded float": (floor(2 / 3 * m), "Rational"),
    "in a condition": (Piecewise((1, m / 3 > n * (1 / 3)), (0, True)), "Rational"),
    "in a limit": (Sum(i, (i, 0, floor(m * (0.1 + 0.2)))), "Rational"),
    "a long float": (sympy.Float("1.00000000000000000001", 30) * n, "Rational"),
    "a short float": (sympy.Float("0.1", 3) * n, "Rational"),
    "even": ((-1) ** EVEN * EVEN, "plain symbol"),
    "prime": (Abs(Symbol("n", prime=True) - 2), "plain symbol"),
    "nonzero": (1 / Symbol("a", nonzero=True), "plain symbol"),
    "a sign on an index": (Sum(Abs(POSITIVE), (POSITIVE, -n, n)), "its limits"),
    "in a reversed sum": (Sum(Abs(POSITIVE), (POSITIVE, 1, -n)), "its limits"),
    "two signs": (Abs(Symbol("a", positive=True)) - a, "two are called a"),
    "an index's namesake": (Sum(Symbol("i", integer=True), (i, 0, n)), "both called i"),
}
UNSUPPORTED = [
    Q.prime(a),
    Q.prime(a) | (a < 0),
    ~Q.prime(a),
    a & (a > 0),
    sympy.Contains(a, sympy.FiniteSet(b)),
    Piecewise((1, Q.prime(a)), (0, True)) > 0,
    Eq(sympy.Limit(a / (a + m), m, oo), 0),
    Eq(sympy.Integral(b, (b, 0, a)), a**2 / 2),
    Eq(sympy.Derivative(a**2, a), 2 * a),
    Eq(Sum(2**-i, (i, a, oo)), 2 ** (1 - a)),
]


@pytest.mark.parametrize("name", MISREAD)
@pytest.mark.parametrize(
    "ask",
    [
        lambda side: prove(sympy.Ge(side, 0, evaluate=False)),
        lambda side: conjecture(sympy.Ge(side, 0, evaluate=False)),
        lambda side: prove(c >= 0, c=(0, side)),
        symbolic.closed_form,
        lambda side: symbolic.recurrence(side, n),
    ],
)
def test_what_may_be_misread_is_refused(name, ask):
    side, advice = MISREAD[name]
    with pytest.raises(npi.InputError, match=advice):
        ask(side)


def test_evaluate_refuses_an_index_that_escaped():
    with pytest.raises(npi.InputError, match="outside its own sum"):
        symbolic.evaluate(MISREAD["into an outer sum"][0], n=2)


@pytest.mark.parametrize("claim", UNSUPPORTED, ids=str)
def test_what_is_not_listed_decides_nothing(claim):
    found = prove(claim, a=(8, 10))
    assert found.status == "undecided" and "outside the class" in found.reason
    with pytest.raises(npi.InputError, match="outside the class"):
        conjecture(claim)


@pytest.mark.parametrize("claim", [lambda a: Q.prime(a), lambda a: (Q.prime(a), False)])
def test_nor_does_it_when_a_function_returns_it(claim):
    with pytest.raises(npi.InputError, match="outside the class"):
        conjecture(claim, a=(8, 10))


def test_written_as_advised_each_gets_its_right_answer():
    # At n = m = 1, the tails for k = 0, 1, 2 are 1, 1, 1 at v = 0, and 0, 1/2, 1 at v = 1.
    found = prove(Eq(Sum(TAIL / m, (v, 0, m), (k, 0, n + 1)), (n + 2) / 2 + (n + 1) / m))
    assert (found.counterexample, found.left) == ({"n": 1, "m": 1}, Fraction(9, 2))
    mean = Eq(Sum(TAIL / (n + 2), (k, 0, n + 1), (v, 1, m)), m / 2)
    assert conjecture(mean, up_to=4).counterexample is None
    assert prove(floor(Rational(2, 3) * m) < 2 * m / 3).counterexample == {"m": 3}
    assert prove((-1) ** n * n > 0).counterexample == {"n": 1}
    assert prove(Eq(Sum(Abs(i), (i, -n, n)), 0)).left == 2
    assert conjecture(lambda a: sympy.isprime(a), a=(8, 10)).counterexample == {"a": 8}


def test_a_sign_that_the_limits_ensure_is_allowed():
    size = Symbol("n", positive=True, integer=True)
    assert prove(Eq(Sum(POSITIVE, (POSITIVE, 1, size)), size * (size + 1) / 2)).status == "proved"


def test_a_conjecture_keeps_to_a_sign_and_says_so():
    found = conjecture(sympy.Ge(Abs(POSITIVE), 1, evaluate=False), i=(-3, 3))
    assert (found.ranges, found.cases, found.counterexample) == ("i = -3..3, i >= 1", 3, None)


def test_our_index_is_printed_apart_from_a_variable_of_its_name():
    found = prove(symbolic.at_least(v, n=n, m=m, intervals=i) >= 0, i=(0, n + 1))
    assert "(i', v, m)" in " ".join(found.render().split())
    assert r"\sum_{{i'}=v}" in found.render("latex")


def test_a_range_without_a_whole_point_proves_nothing():
    # For a = 1 and 2, b would lie in 1/5..2/5 and 2/5..4/5.
    with pytest.raises(npi.InputError, match="no case"):
        prove(a > 5, a=(1, 2), b=(a / 5, 2 * a / 5))
    # Here a would be both even and odd.
    found = prove(
        a + b > a + c - 10**6, a=(2 * b, 2 * b), c=((a - 1) / 2, (a - 1) / 2), seconds=0.3
    )
    assert found.status == "undecided"


def test_random_claims_agree_with_plain_python():
    found = {seed: fuzzing.outcomes(seed, seconds=0.5) for seed in range(150)}
    assert [seed for seed, own in found.items() if "Wrong" in own.values()] == []
    counts = Counter(own["conjecture"] for own in found.values())
    assert min(counts[own] for own in fuzzing.OUTCOMES[:3]) >= 10
