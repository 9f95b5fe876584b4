"""The exact, symbolic and float paths give the same values."""

from fractions import Fraction

import sympy

from npi_exact import floats
from npi_exact.formulas import equations as symbolic
from npi_exact.hill.future import at_least
from npi_exact.laws import enumeration
from npi_exact.laws.implementation import FLOAT_PATH, Implementation, performance, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import (
    Group,
    cases,
    counts,
    far_tails,
    tails,
)


@law(tails(5, edges=True), cost=2)
def symbolic_tail(_: Implementation, n: int, m: int, k: int, v: int) -> None:
    """Numbers put into the symbolic Equation (3) give the enumerated value, at the edges too."""
    values = dict(zip(sympy.symbols("v n m k"), (v, n, m, k), strict=True))
    formula = symbolic.at_least(
        sympy.Symbol("v"), n=sympy.Symbol("n"), m=sympy.Symbol("m"), intervals=sympy.Symbol("k")
    )
    expected = enumeration.at_least(v, n, m, range(1, k + 1))
    same(formula.subs(values).doit(), sympy.Rational(expected), "the symbolic T")
    same(at_least(v, n=n, m=m, intervals=k), expected, "the exact T")


@law(cases(groups=counts(8)), cost=4)
def symbolic_bounds(tested: Implementation, groups: list[Group]) -> None:
    """The symbolic bounds of each group and of all, in the paper's form, give the exact ones."""
    names = [sympy.symbols(f"{letter}:{len(groups)}") for letter in "snmp"]
    formulas = symbolic.bounds(names[0], n=names[1], m=names[2], proportions=names[3])
    values = {
        name: sympy.Rational(groups[i][j])
        for j, row in enumerate(names)
        for i, name in enumerate(row)
    }
    for formula, expected in zip(formulas, tested.bounds(groups), strict=True):
        same(formula.xreplace(values).doit(), sympy.Rational(expected), "a symbolic bound")
    correct, n, m, shares = zip(*groups, strict=True)
    found = performance(correct, n=n, m=m, proportions=shares)
    for group, position, exact in zip(
        groups, found.rule.positions, found.group_bounds, strict=True
    ):
        own = symbolic.group_bounds(
            group.correct, n=group.n, m=group.m, required=group.required, position=position
        )
        for formula, expected in zip(own, (exact.lower, exact.upper), strict=True):
            same(formula.doit(), sympy.Rational(expected), f"a {position} group's symbolic bound")


@law(tails(2000, edges=True) | far_tails())
def float_tail(_: Implementation, n: int, m: int, k: int, v: int) -> None:
    """The float path has a relative error of at most 1e-9 on both P and 1 - P."""
    expected = at_least(v, n=n, m=m, intervals=k)
    for function, value in ((floats.at_least, expected), (floats.fewer_than, 1 - expected)):
        FLOAT_PATH.equal(
            Fraction(float(function(v, n=n, m=m, intervals=k))), value, function.__name__
        )


@law(cases(groups=counts(200)))
def float_bounds(tested: Implementation, groups: list[Group]) -> None:
    """The float joint bounds are within 1e-9 of the exact ones, relatively."""
    correct, n, m, proportions = zip(*groups, strict=True)
    approximate = floats.bounds(correct, n=n, m=m, proportions=list(map(float, proportions)))
    for got, expected in zip(approximate, tested.bounds(groups), strict=True):
        FLOAT_PATH.equal(Fraction(float(got)), expected, "a float bound")
