"""Different routes give the same values: analyses and events; exact, symbolic and float paths."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import chain, pairwise
from typing import Any

import sympy
from hypothesis import strategies as st

from npi_exact import floats
from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.analyses.totals.mathematics import totals
from npi_exact.core.bounds import Bounds
from npi_exact.core.future import at_least
from npi_exact.events import Count, Future, bounds
from npi_exact.symbolic import formulas
from npi_exact.verify import enumeration, strategies
from npi_exact.verify.laws.law import EXACT_PATH, FLOAT_PATH, law, performance, same, untied
from npi_exact.verify.strategies import GroupCase, Samples, Shares


@st.composite
def _trials(draw: st.DrawFn, tests: str) -> dict[str, Any]:
    """Results full of ties, and distinct thresholds that equal none of them."""
    groups = draw(st.integers(2, 3))
    cuts = st.sets(st.integers(-1, 5), min_size=groups - 1, max_size=groups - 1)
    return {
        "data": {test: draw(strategies.results(groups)) for test in tests},
        "at": {test: [cut + 0.5 for cut in sorted(draw(cuts))] for test in tests},
        "m": [draw(st.integers(1, 5)) for _ in range(groups)],
        "shares": [draw(strategies.shares) for _ in range(groups)],
    }


def _correct(test: str, data: Samples, at: Sequence[float], m: Sequence[int]) -> list[Count]:
    """How many of each group's future results fall in its own stretch of the scale."""
    stretches = pairwise([-math.inf, *at, math.inf])
    return [
        Future(f"{test}{g}", data[g], m[g]).count(above=low, up_to=high)
        for g, (low, high) in enumerate(stretches)
    ]


@law(_trials("A"), cost=2)
def the_criterion_is_an_event(
    data: dict[str, Samples], at: dict[str, Any], m: list[int], shares: Shares
) -> None:
    """A test's bounds are those on each group having enough correct diagnoses."""
    (result,) = compare(data, m_per_group=m, proportions=shares, at=at).results
    counts = _correct("A", data["A"], at["A"], m)
    event = reduce(operator.and_, map(operator.ge, counts, map(operator.mul, shares, m)))
    same(result.bounds, bounds(event), f"the pair for {event}")


@law(_trials("AB"), cost=3)
def a_lead_is_an_event(
    data: dict[str, Samples], at: dict[str, Any], m: list[int], shares: Shares
) -> None:
    """For independent tests, the bounds on one total beating another are those of that event."""
    weights = [share.numerator for share in shares]
    (lead,) = totals(data, m_per_group=m, weights=weights, at=at, independent=True).comparisons
    weighted = (map(operator.mul, weights, _correct(t, data[t], at[t], m)) for t in "AB")
    a, b = (reduce(operator.add, terms) for terms in weighted)
    same((lead.greater, lead.at_least), (bounds(a > b), bounds(a >= b)), "the lead")


@law(data=(strategies.results(2) | strategies.results(3)).map(untied), cost=2)
def being_in_order_is_an_event(data: Samples) -> None:
    """On untied data, X < Y has the AUC bounds, and X < Y < Z has the outer volumes."""
    (result,) = roc({"test": data}).results
    values = [sample.order(1) for sample in strategies.futures(data, [1] * len(data))]
    event = reduce(operator.and_, (a < b for a, b in pairwise(values)))
    volumes = result.volumes
    outer = Bounds(volumes.outer_lower, volumes.outer_upper) if volumes else result.bounds
    same(outer, bounds(event), f"the pair for {event}")


@law(strategies.tails(5, edges=True), cost=2)
def symbolic_tail(n: int, m: int, k: int, v: int) -> None:
    """Numbers put into the symbolic Equation (3) give the enumerated value, at the edges too."""
    V, N, M, K = sympy.symbols("v n m k")
    formula, values = formulas.at_least(V, n=N, m=M, intervals=K), {V: v, N: n, M: m, K: k}
    expected = enumeration.at_least(v, n, m, range(1, k + 1))
    same(formula.subs(values).doit(), sympy.Rational(expected), "the symbolic T")
    same(at_least(v, n=n, m=m, intervals=k), expected, "the exact T")


@law(groups=strategies.counts(8), cost=4)
def symbolic_bounds(groups: list[GroupCase]) -> None:
    """The symbolic bounds of each group and of all, in the paper's form, give the exact ones."""
    names = [sympy.symbols(f"{letter}:{len(groups)}") for letter in "snmp"]
    joint = formulas.bounds(names[0], n=names[1], m=names[2], proportions=names[3])
    correct, n, m, shares = zip(*groups, strict=True)
    values = dict(zip(chain(*names), map(sympy.Rational, (*correct, *n, *m, *shares)), strict=True))
    for formula, expected in zip(joint, EXACT_PATH.bounds(groups), strict=True):
        same(formula.xreplace(values).doit(), sympy.Rational(expected), "a symbolic bound")
    scored = performance(correct, n=n, m=m, proportions=shares)
    assert scored.group_bounds
    for g, position, exact in zip(groups, scored.rule.positions, scored.group_bounds, strict=True):
        assert position != "outside"
        in_symbols = formulas.group_bounds(
            g.correct, n=g.n, m=g.m, required=g.required, position=position
        )
        for formula, expected in zip(in_symbols, (exact.lower, exact.upper), strict=True):
            same(formula.doit(), sympy.Rational(expected), f"a {position} group's symbolic bound")


@law(strategies.tails(2000, edges=True) | strategies.far_tails())
def float_tail(n: int, m: int, k: int, v: int) -> None:
    """The float path has a relative error of at most 1e-9 on both P and 1 - P."""
    expected = at_least(v, n=n, m=m, intervals=k)
    for function, value in ((floats.at_least, expected), (floats.fewer_than, 1 - expected)):
        got = Fraction(float(function(v, n=n, m=m, intervals=k)))
        FLOAT_PATH.equal(got, value, function.__name__)


@law(groups=strategies.counts(200))
def float_bounds(groups: list[GroupCase]) -> None:
    """The float joint bounds are within 1e-9 of the exact ones, relatively."""
    correct, n, m, proportions = zip(*groups, strict=True)
    approximate = floats.bounds(correct, n=n, m=m, proportions=list(map(float, proportions)))
    for got, expected in zip(approximate, EXACT_PATH.bounds(groups), strict=True):
        FLOAT_PATH.equal(Fraction(float(got)), expected, "a float bound")
