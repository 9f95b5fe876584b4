"""A condition may guard a pole, in whichever order SymPy keeps the two."""

from itertools import permutations, product

import pytest
import sympy
from sympy import ITE, And, Eq, Equivalent, Implies, Not, Or, Piecewise, Xor, sqrt

from npi_exact.symbolic.proving import claims, evaluation
from npi_exact.symbolic.proving.grammar import UnusableClaim
from npi_exact.symbolic.proving.ranges import parse_ranges
from npi_exact.symbolic.proving.regions import OutOfReach
from npi_exact.verify import conjecture, prove

s = sympy.Symbol("s")
POLE = 1 / s > 0
# Conditions by their value at s = 0, where 1/2 is undefined. In Kleene's logic, And is then the
# least value and Or the greatest. The prover can read 0**(s - 1) wherever it is defined.
AT_ZERO = {0: s > 0, 0.5: 0 ** (s - 1) < 1, 1: s < 2}


def in_order(connective, *parts):
    """Built without SymPy's sorting."""
    node = sympy.Basic.__new__(connective, *parts)
    node._argset = frozenset(parts)
    assert node.args == parts
    return node


@pytest.mark.parametrize(
    "claim",
    [
        Or(s < 1, POLE),
        Or(s**2 < 1, POLE),
        Implies(s > 0, POLE),
        Implies(1 / s < 0, s < 1),
        Not(And(s**2 > 0, 1 / s < 0)),
        ITE(s > 0, POLE, s < 1),
        Or(s**2 < 1, sqrt(s - 1) >= 0),
        Piecewise((1, s**2 < 1), (1, POLE), (0, True)) > 0,
    ],
    ids=str,
)
def test_a_guarded_pole_is_no_counterexample(claim):
    assert prove(claim, s=(0, 5)).status == "proved"
    assert conjecture(claim, s=(0, 5)).counterexample is None


@pytest.mark.parametrize(
    "claim",
    [
        Or(s > 0, POLE),
        Implies(s >= 0, POLE),
        Implies(POLE, s > 0),
        Not(And(s >= 0, 1 / s < 0)),
        ITE(POLE, s >= 0, s < 1),
        Xor(s < 1, POLE),
        Equivalent(s > 0, POLE),
    ],
    ids=str,
)
def test_a_pole_that_is_not_guarded_is_one(claim):
    for found in (prove(claim, s=(0, 5)), conjecture(claim, s=(0, 5))):
        assert found.counterexample == {"s": 0} and "undefined" in found.reason


@pytest.mark.parametrize(("connective", "join"), [(And, min), (Or, max)])
@pytest.mark.parametrize("values", list(product(AT_ZERO, repeat=2)), ids=str)
def test_the_evaluator_and_the_reader_follow_kleenes_tables(connective, join, values):
    condition = in_order(connective, *(AT_ZERO[value] for value in values))
    indicator = Piecewise((1, condition), (0, True), evaluate=False)
    for value in (0, 1):
        claim = Eq(indicator, value, evaluate=False)
        try:
            is_proved = bool(claims.checked_proofs(claim, parse_ranges(claim, {"s": 0})))
        except OutOfReach:
            is_proved = False
        assert is_proved == evaluation.judge(claim)({"s": 0}).holds == (join(values) == value)


@pytest.mark.parametrize("parts", list(permutations([s < 1, 0 ** (s - 1) < 2])), ids=str)
def test_a_guard_serves_a_proof_for_all_integers(parts):
    indicator = Piecewise((1, in_order(Or, *parts)), (0, True), evaluate=False)
    assert prove(Eq(indicator, 1, evaluate=False), s=(None, None)).status == "proved"


@pytest.mark.parametrize("parts", list(permutations([POLE, sqrt(s - 1) > 0])), ids=str)
def test_a_part_that_is_left_open_might_guard_the_pole(parts):
    with pytest.raises(UnusableClaim, match="not a real number"):
        evaluation.judge(in_order(Or, *parts))({"s": 0})


@pytest.mark.parametrize("parts", list(permutations([POLE, s > 0])), ids=str)
def test_a_false_part_is_reported_before_an_undefined_one(parts):
    assert evaluation.judge(in_order(And, *parts))({"s": 0})[:3] == (False, 0, 0)
