import shutil
import subprocess
from fractions import Fraction
from itertools import product
from math import comb
from types import SimpleNamespace

import pytest
import sympy
from sympy import Sum, binomial

import npi_exact as npi
from npi_exact import InputError, symbolic

a, b, i, j, k, m, n, s, v = sympy.symbols("a b i j k m n s v")
N = 10_000
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


def run(formula, calls):
    lines = [f"cat(sprintf('%.17g', f({', '.join(map(str, call))})), '')" for call in calls]
    script = "\n".join([f"f <- {symbolic.to_r(formula)}", *lines])
    done = subprocess.run(
        ["Rscript", "-"], input=script, text=True, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return [float(word) for word in done.stdout.split()], done.stderr


def check(formula, calls, expected):
    values, warnings = run(formula, calls)
    expected = [float(value) for value in expected]
    assert values == pytest.approx(expected, rel=1e-10, abs=0)
    return warnings


@needs_r
def test_large_sizes_and_far_tails():
    cases = list(product((0, 1, 5000, 9000, N, N + 1), (1, 5000, 7400, N)))
    tails = [npi.at_least(least, n=N, m=N, intervals=count) for count, least in cases]
    calls = [(count, N, f"{N}L", least) for count, least in cases]
    assert not check(symbolic.at_least(v, n=n, m=m, intervals=k), calls, tails)


@needs_r
def test_a_run_in_either_tail():
    cases = [(2600, 2700, 5000), (7300, 7300, 5000), (4990, 5010, 5000), (0, 3, 0), (9990, 9999, N)]
    bounds = [npi.count_in(range(x, y + 1), successes=z, n=N, m=N) for x, y, z in cases]
    expected = [value for each in bounds for value in (each.lower, each.upper)]
    calls = [(x, y, N, N, z) for x, y, z in cases]
    check(symbolic.count_in(a, b, successes=s, n=n, m=m), calls, expected)


@needs_r
def test_bounds_of_three_groups():
    formulas = symbolic.bounds([s] * 3, n=[n] * 3, m=[m] * 3, proportions=[a, "0.28", a])
    tails = [npi.at_least(2800, n=N, m=N, intervals=2700 + shift) for shift in (-1, 0, 1)]
    check(formulas, [(0.28, N, N, 2700)], [tails[0] * tails[1] ** 2, tails[2] ** 3])
    check(symbolic.required(a, m), [(0.28, 25), (0.07, 100), ("1/3", 9), (0.281, 25)], [7, 7, 3, 8])


@needs_r
def test_closed_forms_and_joint_events():
    tail = Fraction(sum(comb(1000, x) for x in range(200)), 2**1000)
    check(symbolic.limit(a, n=n, intervals=k), [(0.5, 200, 1000), (0.5, 0, 9)], [tail, 0])
    tails = [npi.at_least(2, n=N, m=3, intervals=count) for count in (9000, 9001)]
    check(symbolic.rational_bounds(s, n=n, m=3, required=2), [(N, 9000)], tails)
    formula = symbolic.joint_order_statistics({v: (s, s + 9), v + 20: (s, s + 30)}, n=n, m=m)
    exact = npi.joint_order_statistics({5000: (4000, 4009), 5020: (4000, 4030)}, n=N, m=N)
    check(SimpleNamespace(expression=formula), [(N, N, 4000, 5000)], [exact])
    formulas = symbolic.precedence(v, v, x=[1, 4], y=[2, 3, 5], m=m)
    check(formulas, [(N, 17)], [formula.subs({m: N, v: 17}).doit() for formula in formulas])


@needs_r
@pytest.mark.parametrize(
    "formula",
    [
        binomial(a, b),
        Sum((-2) ** i * binomial(a + 9, 2), (i, a, b)),
        Sum(a + 7, (i, a, b)),
        sympy.floor(a / 3) * sympy.ceiling(b / 2) * sympy.Max(a, b) / sympy.factorial(b),
        a ** sympy.Abs(b) * sympy.Min(a, b, 1),
        sympy.Piecewise((a, sympy.Eq(a, b) | (a > 1)), (b / 3, True)),
    ],
)
def test_sympys_conventions(formula):
    calls = list(product(range(-3, 4), repeat=2))
    check(formula, calls, [formula.subs({a: x, b: y}, simultaneous=True).doit() for x, y in calls])


@needs_r
def test_an_inner_limit_that_is_the_outer_index():
    formula = Sum(binomial(n, i) * binomial(i, j), (j, 0, i), (i, 0, n))
    check(formula, [(0,), (5,), (600,)], [1, 3**5, 3**600])


@needs_r
def test_any_names():
    names = sorted(["if", "if_", "c", "log", ".i1", "a b", "a_b", "2", "θ", "λ", "length"])
    formula = sum(sympy.Symbol(name) * 3**place for place, name in enumerate(names))
    total = sum(place * 3**place for place in range(len(names)))
    check(Sum(formula * i, (i, 1, 2)), [range(len(names))], [3 * total])


@needs_r
def test_cancellation_gets_a_warning():
    _, warnings = run(Sum((-1) ** i * binomial(n, i) / (i + 1), (i, 0, n)), [(60,)])
    assert "cancellation" in warnings


@needs_r
@pytest.mark.parametrize("power", [1, 2, -1])
def test_a_difference_that_cancels_wholly_gets_a_warning(power):
    lower, upper = symbolic.group_bounds(s, n=n, m=m, required=v)
    assert Fraction(comb(44, 40) * comb(45, 5), comb(90, 45)) < 1e-14  # The true difference.
    assert "cancellation" in run((upper - lower) ** power, [(45, 45, 40, 5)])[1]
    assert not check((upper - lower) ** power, [(3, 4, 2, 1)], [Fraction(6, 35) ** power])


@needs_r
def test_a_zero_without_cancellation_gets_no_warning():
    assert not check(binomial(a, b) ** 2 + a * b, [(0, 1)], [0])


@needs_r
@pytest.mark.parametrize("share", [0.28, sympy.Rational(7, 25), a])
def test_rounding_decides_no_branch(share):
    gap, exact = share * m - v, [Fraction(7, 25) * 25 - least for least in (6, 7, 8)]
    calls = [(0.28, 25, least)[share != a :] for least in (6, 7, 8)]
    for condition in (share * m <= v, gap <= 0, ~(gap > 0), sympy.Eq(gap, 0) | (gap < 0)):
        check(sympy.Piecewise((1, condition), (2, True)), calls, [1 + (x > 0) for x in exact])
    check(sympy.ceiling(gap), calls, exact)
    check(sympy.floor(-gap), calls, [-x for x in exact])


@pytest.mark.parametrize(
    ("given", "named"),
    [(sympy.sin(n) + 1, "sin"), (Sum(2**-i, (i, 0, sympy.oo)), "oo"), ("n", "n")],
)
def test_what_cannot_be_written_is_named(given, named):
    with pytest.raises(InputError, match=f"to_r .*{named}"):
        symbolic.to_r(given)
