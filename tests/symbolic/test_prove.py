"""The three answers of `prove`, and the closed forms and recurrences that it stands behind."""

import shutil
import subprocess
from fractions import Fraction
from itertools import product
from math import comb

import pytest
import sympy
from sympy import Eq, Piecewise, Product, Sum, binomial, ceiling, factorial, floor

import npi_exact as npi
from npi_exact import symbolic
from npi_exact.report.document import Math, ProofParagraph
from npi_exact.report.writers import html_fragment
from npi_exact.verify import enumeration, prove

a, b, i, j, k, m, n, p, r, s, t, v = sympy.symbols("a b i j k m n p r s t v")
k1, k2, m1, m2, n1, n2, n3, s1, s2, s3, v1, v2 = sympy.symbols(
    "k1 k2 m1 m2 n1 n2 n3 s1 s2 s3 v1 v2"
)


def tail(k, v, n=n, m=m):
    return symbolic.at_least(v, n=n, m=m, intervals=k)


def rank_in(r, j, n=n, m=m):
    return symbolic.order_statistic(r, n=n, m=m, interval=j)


def exactly(i):
    return binomial(k - 1 + i, i) * binomial(n - k + m - i, m - i) / binomial(n + m, n)


THREE = symbolic.bounds([s1, s2, s3], n=[n1, n2, n3], m=[m] * 3, proportions=["0.6", "0.5", "0.28"])
FIRST = symbolic.group_bounds(s1, n=n1, m=m1, required=v1)
LAST = symbolic.group_bounds(s2, n=n2, m=m2, required=v2, position="last")
RUN = symbolic.count_in(a, b, successes=s, n=n, m=m)
RANKS = {"p": (1, None), "t": (1, p)}
X_BELOW_Y = Sum(rank_in(t, j, n, p) * tail(j, r), (j, 1, n + 1))
RISING = Product(k + i, (i, 0, v - 1)) * Product(n + 1 - k + i, (i, 0, m - v - 1))
IN_PRODUCTS = binomial(m, v) * RISING / Product(n + 1 + i, (i, 0, m - 1))
BINOMIAL = binomial(m, v) * (s / n) ** v * (1 - s / n) ** (m - v)
TRUE = {
    "our own conjugacy": (Eq(tail(k, v) + tail(n + 1 - k, m - v + 1), 1), {"k": (None, None)}),
    "three groups are ordered": (THREE.lower <= THREE.upper, {}),
    "two groups, two views": (
        Eq(FIRST.lower * LAST.lower, tail(s1, v1, n1, m1) * tail(s2, v2, n2, m2)),
        {},
    ),
    "a difference of products": (FIRST.upper * LAST.upper - FIRST.lower * LAST.lower >= 0, {}),
    "the mean from the tails": (Eq(Sum(tail(k, v), (v, 1, m)), m * k / (n + 1)), {}),
    "X(r) < Y(s) is a probability": ((X_BELOW_Y >= 0) & (X_BELOW_Y <= 1), RANKS),
    "a run": (Eq(RUN.upper, tail(s + 1, a) - tail(s, b + 1)), {"a": (0, m), "b": (a, m)}),
    "cut at a fraction": (
        Eq(Sum(Piecewise((exactly(i), 2 * i >= m), (0, True)), (i, 0, m)), tail(k, ceiling(m / 2))),
        {},
    ),
    "even subsets": (Eq(Sum(binomial(n, 2 * i), (i, 0, floor(n / 2))), 2 ** (n - 1)), {}),
    "m = 100": (Eq(tail(k, 70, m=100), Sum(rank_in(70, j, m=100), (j, 1, k))), {}),
    "n = 82": (Eq(tail(k, v, 82) + tail(83 - k, m + 1 - v, 82), 1), {"k": range(84)}),
    "strictly": (tail(k, v) > 0, {"k": (1, n + 1)}),
    "any integers": (a**2 - 3 * a + 3 > 0, {}),
    "a polynomial": (Eq((a + b) ** 2, a**2 + 2 * a * b + b**2), {}),
    "Dixon": (
        Eq(
            Sum((-1) ** i * binomial(2 * n, i) ** 3, (i, 0, 2 * n)),
            (-1) ** n * factorial(3 * n) / factorial(n) ** 3,
        ),
        {},
    ),
    "products that may be empty": (Eq(exactly(v), IN_PRODUCTS), {}),
    "with the sides exchanged": (Eq(IN_PRODUCTS, exactly(v)), {}),
    "a product that is always empty": (Eq(Product(1 / (n + i - 1), (i, m, n)), 1), {"m": n + 1}),
    "a binomial probability": (BINOMIAL <= 1, {}),
    "finitely many cases": (sympy.Ne(a**2, 2), {"a": (0, 5)}),
}


@pytest.mark.parametrize("name", TRUE)
def test_proved(name):
    claim, ranges = TRUE[name]
    found = prove(claim, seconds=60, **ranges)
    assert (found.status, found.counterexample, found.reason) == ("proved", None, None)
    assert all("Proved for all" in found.render(format) for format in ("text", "markdown", "latex"))


def test_a_claim_that_fails_only_on_an_edge():
    found = prove(tail(k + 1, v) > tail(k, v), seconds=60)
    assert (found.status, found.counterexample) == ("refuted", {"n": 1, "m": 1, "k": 2, "v": 1})
    assert (found.left, found.right) == (1, 1)
    assert "It is proved for n >= 1, m >= 1, 0 <= k <= n, 1 <= v <= m." in repr(found)


def test_a_claim_that_fails_only_far_out():
    found = prove(1 - tail(n, 3, m=3) >= sympy.Rational(1, 15), seconds=60)
    assert (found.counterexample, found.left, found.holds_on) == ({"n": 43}, Fraction(3, 46), None)


def test_a_pole_is_a_counterexample():
    found = prove(Eq(1 / (k - 1), 1 / (k - 1), evaluate=False))
    assert found.counterexample == {"k": 1} and "undefined" in found.reason


def test_assumptions_narrow_a_range():
    positive = sympy.Symbol("a", positive=True)
    assert prove(2**positive > positive**2 - 2).ranges == "a >= 1"


@pytest.mark.parametrize(
    ("claim", "ranges", "reason"),
    [
        (sympy.sqrt(n) <= n, {}, "sqrt(n) is outside the class"),
        (Eq(Sum(2**-i, (i, 0, sympy.oo)), 2), {}, "outside the class"),
        (2**2**n > n, {}, "It holds in the"),
        (Eq(sympy.Function("f")(n), 1), {}, "f(n) is outside the class"),
        (factorial(10**7 + n) > factorial(n), {}, "past 20,000"),
        ((a + b + n + m + k) ** 200 >= 0, {}, "limit"),
        (sympy.sqrt(-n) > 0, {"n": 1}, "not a real number"),
        (Eq(n, n), {}, "evaluate=False"),
        (b >= 0, {"b": (a**2, None)}, "must be linear"),
    ],
)
def test_undecided(claim, ranges, reason):
    found = prove(claim, seconds=1, **ranges)
    assert found.status == "undecided" and reason in found.reason


@pytest.mark.parametrize(
    ("claim", "ranges", "message"),
    [
        (True, {}, "Eq"),
        (n + 1, {}, "SymPy relation"),
        (Eq(sympy.Dummy("n"), n), {}, "two are called n"),
        (n > 0, {"n": (3, 2)}, "no case"),
        (n > 0, {"n": (1, 2, 3)}, "first, last"),
        (n > 0, {"n": [1, 4]}, "first, last"),
        (n > 0, {"n": (0.5, 2)}, "whole"),
        (n > 0, {"seconds": 0}, "positive"),
    ],
)
def test_bad_input(claim, ranges, message):
    with pytest.raises(npi.InputError, match=message):
        prove(claim, **ranges)


def test_a_proof_has_no_truth_value():
    with pytest.raises(TypeError, match="status"):
        bool(prove(n > 0))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_steps_compile(tmp_path):
    names = (
        "our own conjugacy",
        "even subsets",
        "the mean from the tails",
        "a difference of products",
    )
    body = "".join(prove(TRUE[x][0], seconds=60, **TRUE[x][1]).render("latex") for x in names)
    assert "induction" in body and "certificate" in body
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="utf-8")
    words = ["pdflatex", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stdout[-500:]


def at(expression, **values):
    return expression.subs({sympy.Symbol(x): value for x, value in values.items()}).doit()


def test_at_least_one_closes_in_binomials():
    closed = symbolic.closed_form(tail(k, 1))
    assert closed.expression == 1 - binomial(n - k + m, m) / binomial(n + m, m)
    assert closed.proof.status == "proved"


@pytest.mark.parametrize(
    ("weight", "ranges", "exact"),
    [
        (i**2, {}, lambda i: i**2),
        (binomial(i, p), {"p": (0, m)}, lambda i: comb(i, 1)),
        (1 / (i + 1), {}, lambda i: Fraction(1, i + 1)),
    ],
)
def test_a_moments_closed_form_is_right_on_the_edges_too(weight, ranges, exact):
    closed = symbolic.closed_form(Sum(weight * exactly(i), (i, 0, m)), **ranges).expression
    main = closed.args[-1][0] if isinstance(closed, Piecewise) else closed
    assert not main.has(Sum, factorial)
    for past, future in product((1, 3), (1, 2)):
        orderings = enumeration.orderings(past, future)
        for intervals in range(past + 2):
            total = sum(exact(sum(place <= intervals for place in own)) for own in orderings)
            assert at(closed, n=past, m=future, k=intervals, p=1) == Fraction(total, len(orderings))


def test_a_first_case_gets_its_own_branch():
    closed = symbolic.closed_form(Sum((-1) ** i * binomial(n, i), (i, 0, n)), n=(0, None))
    assert closed.expression == Piecewise((1, Eq(n, 0)), (0, True))


@pytest.mark.parametrize("expression", [tail(k, v), Sum(1 / i, (i, 1, n)), sympy.sin(n)])
def test_no_closed_form_is_refused(expression):
    with pytest.raises(npi.InputError, match="no closed form was proved"):
        symbolic.closed_form(expression)


def test_the_tails_recurrence_in_m():
    found = symbolic.recurrence(tail(k, v), m)
    for past, intervals, least in product((1, 4), (0, 1, 2), (1, 3)):
        values = (npi.at_least(least, n=past, m=size, intervals=intervals) for size in (3, 4))
        left = sum(c * value for c, value in zip(found.coefficients, values, strict=True))
        assert at(left - found.right, n=past, m=3, k=intervals, v=least) == 0


def test_aperys_recurrence():
    found = symbolic.recurrence(Sum((binomial(n, i) * binomial(n + i, i)) ** 2, (i, 0, n)), n)
    assert [at(c, n=1) for c in found.coefficients] == [8, -535, 27] and found.right == 0


def test_a_recurrence_stays_within_the_ranges():
    assert symbolic.recurrence(tail(k, v), v).ranges.endswith("1 <= v <= m - 1")


@pytest.mark.parametrize("given", [3, (3, 5), range(3, 6), (3, None), (3, sympy.oo), (m + 2, None)])
def test_prove_and_conjecture_read_a_range_alike(given):
    claim = n * m >= 4
    for found in (prove(claim, n=given), npi.verify.conjecture(claim, n=given)):
        assert found.counterexample == {"n": 3, "m": 1}


def test_a_paragraph_of_a_proof_keeps_its_order_in_html():
    html = html_fragment([ProofParagraph("Show", [Math("x > 0", "x > 0")], "It is a square.")])
    assert html.index("<p>Show</p>") < html.index("<mi>x</mi>") < html.index("It is a square.")
