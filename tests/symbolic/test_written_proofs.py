"""What a proof prints is parsed, and worked out at small points by an evaluator of our own."""

import math
import operator
import re
import shutil
import subprocess
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
import sympy
from sympy.parsing.sympy_parser import parse_expr

from npi_exact import verify
from npi_exact.report import text as text_format
from npi_exact.symbolic.proving import line_breaking
from tests.symbolic import statements
from tests.symbolic.statements import a, b, equal, i, n, s, t, v

CLAIMS = dict(statements.TRUE) | {
    f"{law.name} {number}": pair
    for law in verify.LAWS.values()
    for number, pair in enumerate(law.claims())
}
CLAIMS["mixed signs"] = n**2 - n * a + a**2 >= 0, {"a": (0, n)}
CLAIMS["reversed"] = equal(sympy.Sum(2 * i, (i, 1, a)), a * (a + 1)), {}
CLAIMS["long"] = sympy.expand((n + a + b) ** 5) > 0, {"a": (0, None), "b": (0, None)}
PAIR = sympy.binomial(n, i) * sympy.binomial(n, t)
TRIANGLE = sympy.Sum(PAIR, (t, 0, i), (i, 0, n))
CLAIMS["triangle"] = equal(2 * TRIANGLE, 4**n + sympy.binomial(2 * n, n)), {}
CLAIMS["two triangles"] = equal(TRIANGLE, sympy.Sum(PAIR, (t, i, n), (i, 0, n))), {}
CLAIMS["binomial probability"] = statements.bernstein(v, s / n, 1 - s / n) <= 1, {}
ORDINARY = ["mixed signs", "reversed", "long", "bernoulli_lower", "variance", "markov", "updating"]
NAMES = [x if x in ORDINARY else pytest.param(x, marks=pytest.mark.slow) for x in CLAIMS]
FUNCTIONS = {"Max": max, "Min": min, "floor": math.floor, "ceiling": math.ceil, "Mod": operator.mod}


@cache
def proof(name):
    claim, ranges = CLAIMS[name]
    return verify.prove(claim, seconds=20, **ranges)


@cache
def parsed(text):
    """Functions stay unknown to SymPy, so that it simplifies none of them."""
    text = text.replace("'", "_").replace(", True)", ", Always())")
    text = re.sub(r"(?<=, )[^,]* and [^,]*(?=\), \(0, A)", lambda x: all_of(x[0]), text)
    names = {x: sympy.Symbol(x) for x in re.findall(r"[A-Za-z]\w*", text)}
    names |= {x: sympy.Function(f"{x}_") for x in re.findall(r"([A-Za-z]\w*)\(", text)}
    return parse_expr(text, names)


def all_of(conditions):
    return f"All({conditions.replace(' and ', ', ')})"


def value(node, point, defined):
    """A negative factorial or a division by 0 raises. A sum over an empty range is 0."""

    def at(own, **more):
        return value(own, point | more, defined)

    if node.is_Atom:
        return Fraction(point[node.name]) if node.is_Symbol else Fraction(node.p, node.q)
    name = node.func.__name__.removesuffix("_")
    if name == "Sum":
        summand, (index, *ends), *outer = node.args
        if outer:
            return at(node.func(node.func(summand, node.args[1]), *outer))
        first, last = (int(at(end)) for end in ends)
        return sum(at(summand, **{index.name: x}) for x in range(first, last + 1))
    if name == "Piecewise":
        return next(at(piece) for piece, condition in node.args if at(condition))
    parts = list(map(at, node.args))
    if name in defined:
        variables, formula = defined[name]
        return at(formula, **dict(zip(map(str, variables), parts, strict=True)))
    if node.is_Relational:
        return bool(node.func(*parts))
    if name in ("Add", "Mul", "All", "Always"):
        return {"Add": sum, "Mul": math.prod}.get(name, all)(parts)
    if name == "factorial":
        return Fraction(math.factorial(int(parts[0])))
    return Fraction((FUNCTIONS | {"Pow": operator.pow})[name](*parts))


def holds(text, point, defined):
    """A chain such as 0 <= k <= n."""
    parts = re.split(r" (<=|>=|=|<|>) (?![^()]*(?:\([^()]*\)[^()]*)*\), \(0, T)", text)
    values = [value(parsed(side), point, defined) for side in parts[::2]]
    signs = [x if x != "=" else "==" for x in parts[1::2]]
    return all(map(sympy.Rel, values, values[1:], signs))


def points(ranges, start=({},)):
    """Each variable takes small values as soon as it is named, so boundaries are among them."""
    found = list(start)
    for condition in ranges.split(", "):
        for x in sorted(set(re.findall(r"[a-z]\w*", condition)) - set(found[0] if found else ())):
            found = [point | {x: own} for point, own in product(found, range(-1, 5))]
        found = [point for point in found if eval(condition.replace(" = ", " == "), {}, point)]
        found = found[:: len(found) // 300 + 1]
    return found


def samples(found, text):
    """Some of the points. A variable that has no range gets a few values."""
    for x in sorted(set(re.findall(r"\b[a-z]\d*\b", text)) - set(found[0] if found else ())):
        found = [point | {x: own} for point in found[:: len(found) // 12 + 1] for own in (0, 1, 3)]
    return found[:: len(found) // 12 + 1]


@pytest.mark.parametrize("name", NAMES)
def test_every_printed_formula_holds_on_its_printed_range(name, monkeypatch):
    monkeypatch.setattr(text_format, "WIDTH", 10**6)
    text = re.sub(r"\n    (?=[-+] )", " ", proof(name).render()).replace(" =\n    ", " = ")
    if proof(name).status != "proved":
        pytest.skip("no proof is found")
    defined = {
        x: (variables.split(", "), parsed(formula))
        for x, variables, formula in re.findall(r"Here\n +(P\d+)\((.*?)\) = (.*)\.", text)
    }
    steps, checked = re.split(r"\n\nStep \d+\. ", text)[1:], 0
    # These steps repeat parts of the claim, in SymPy's conventions.
    for step in (x for x in steps if not re.search("in factorials|by factor|products added", x)):
        checked += 1
        if not (head := re.match(r"For (.*), show\n +(.*)\.", step)):
            assert "all terms cancel" in step
            continue
        found = [{}] if head[1] == "all integers" else points(head[1])
        found = samples(found, head[2])
        for point in found:
            assert holds(head[2], point, defined), (head[2], point)
        for identity in re.findall(r"exchange the indices:\n +(.*)\.", step):
            assert all(holds(identity, point, defined) for point in found), identity
        if "certificate" in step:
            check_telescope(step, head[2], found, defined)
        for values, identity in re.findall(r"With (u\d.*), each at least 0.*\n +(.*)\.", step):
            pairs = [x.split(" = ") for x in values.split(", ")]
            for point in samples(found, values):
                slacks = {u: value(parsed(form), point, defined) for u, form in pairs}
                assert holds(identity, point | slacks, defined), (identity, point)
    assert checked or all("factor" in step for step in steps)


def check_telescope(step, total, found, defined):
    within, index, formula = re.search(
        r"For (.*), the certificate is\n +G\((\w+)\) = (.*)\.", step
    ).groups()
    defined = defined | {"G": ([index], parsed(formula))}
    identity = re.search(r"at the first:\n +(.*)\.", step)[1]
    indices = set(re.findall(r", \(([a-z]\w*), ", identity))
    for point in samples(found, f"{within} {formula}"):
        outside = {x: own for x, own in point.items() if x not in indices}
        for inside in points(within, [outside]):
            value(parsed(formula), inside, defined)
        assert holds(identity, point, defined), (identity, point)
        if last := re.search(r"summand of term (\d+).*\n +(.*)\.", step):
            # The sum that it replaces is one of the total's terms.
            boundary = identity[re.search(r"\)\) = ", identity).end() :]
            both = value(parsed(f"{boundary} + {last[2]}"), point, defined)
            summands = sympy.Add.make_args(parsed(total.rsplit(" ", 2)[0]))
            assert both in [value(own, point, defined) for own in summands], (step, point)


@pytest.mark.parametrize(
    ("name", "negative", "reversed_sum"),
    [("intervals_total_one", False, False), ("updating", True, False), ("reversed", False, True)],
)
def test_a_convention_is_stated_where_it_is_used(name, negative, reversed_sum):
    text = " ".join(proof(name).render().split())
    assert ("negative upper index" in text, "reversed sum" in text) == (negative, reversed_sum)


@pytest.mark.parametrize(
    ("name", "power", "indexed"),
    [("updating", False, False), ("binomial_theorem", True, False), ("one_by_one", False, True)],
)
def test_powers_and_products_are_explained_where_they_are_used(name, power, indexed):
    text = " ".join(proof(name).render().split())
    assert ("0**0 = 1" in text, "empty product" in text) == (power, indexed)


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_an_exchange_of_indices_is_stated(format):
    triangle, both, single = (
        " ".join(proof(name).render(format).split())
        for name in ("triangle", "two triangles", "variance")
    )
    assert "exchange the indices" in triangle.split("Step 2.")[1].split("Step 3.")[0]
    assert "indices may be exchanged" in both and "exchange" not in single


def test_the_exchange_takes_a_triangle_to_its_mirror_image():
    # Twice the part with i >= j, less the whole square, leaves minus the part with i < j.
    summand = "-n!**2/(i!*j!*(-i + n)!*(-j + n)!)"
    below, above = "(i, 0, j - 1), (j, 1, n)", "(i, j + 1, n), (j, 0, n - 1)"
    text = " ".join(proof("triangle").render().split())
    assert f"Sum({summand}, {below}) = Sum({summand}, {above})." in text


def test_a_polynomial_with_mixed_signs_is_rewritten():
    assert "a**2 - a*n + n**2 = u1**2 + u1*u2 + u2**2." in proof("mixed signs").render()


def test_a_long_polynomial_is_set_apart():
    assert "show\n    P1(a, b, n) > 0." in proof("long").render()


WIDE = sympy.expand((n - a + 2) ** 5)
FACTORS = math.prod((n + a + x) / (n + b + x) for x in range(1, 10))


@pytest.mark.parametrize("formula", [-FACTORS / 3, 1 - WIDE**2 * FACTORS, -a / WIDE - FACTORS])
def test_a_broken_formula_keeps_its_value(formula):
    pieces = [text for text, _ in line_breaking.pieces(formula, lambda own: f"({own})")]
    text = re.sub(r"\\frac\{(.*?)\}\{(.*?)\}", r"(\1/\2)", " ".join(pieces))
    text = re.sub(r"\\big[lr]?|[{}]", "", text).replace(r"\times", "*").replace("^", "**")
    point = {"n": 7, "a": 2, "b": 3}
    assert len(pieces) > 1 and value(parsed(text), point, {}) == statements.value(formula, point)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_every_proof_compiles_and_stays_on_the_page(tmp_path):
    body = "".join(proof(name).render("latex") for name in CLAIMS)
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="utf-8")
    words = ["pdflatex", "-halt-on-error", "a.tex"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stdout[-500:]
    assert re.findall(rb"Overfull.*", run.stdout) == []
