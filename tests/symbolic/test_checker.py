"""The checker alone must stop what is false: no case is tried, and no premise is pruned."""

import ast
import inspect
import math
from contextlib import suppress
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import pytest
import sympy
from sympy import Product, Sum, binomial, factorial

from npi_exact.symbolic.proving import checker, claims, reading, regions, search, terms
from npi_exact.symbolic.proving.checker import (
    Evident,
    Factorwise,
    Induction,
    InvalidStep,
    Lemma,
    Products,
    ProofTree,
    Read,
    SplitCases,
    Substitute,
    Telescope,
)
from npi_exact.symbolic.proving.grammar import UnusableClaim
from npi_exact.symbolic.proving.ranges import parse_ranges
from npi_exact.symbolic.proving.reading import SPARE, Reader
from npi_exact.symbolic.proving.regions import Linear, OutOfReach
from npi_exact.symbolic.proving.terms import Term
from tests.symbolic import statements
from tests.symbolic.statements import FALSE, TRUE, WHOLE, above, at_least, equal, i, m, n, s, v


@pytest.fixture
def unpruned(monkeypatch):
    monkeypatch.setattr(search, "_is_plausible", lambda goal: True)
    search._read.cache_clear()
    yield
    search._read.cache_clear()


def is_proved(claim, ranges, seconds):
    with suppress(OutOfReach, UnusableClaim), regions.time_limit(seconds):
        return bool(claims.checked_proofs(claim, parse_ranges(claim, ranges)))
    return False


def goal_of(claim, ranges):
    reader, region = claims.region_of(parse_ranges(claim, ranges), claim)
    own = claim.reversed if "<" in claim.rel_op else claim
    return checker.Claim(reader, region, own.lhs, own.rel_op, own.rhs)


def is_false(claim, ranges):
    near = statements.points(ranges, 4)
    far = (point for x in (41, 45) for point in statements.far_points(ranges, x))
    return any(statements.witness(claim, own) is not None for own in (near, far))


@cache
def proof_of(name):
    """Pruning stays on for what is true, where it only saves time."""
    claim, ranges = TRUE[name]
    with regions.time_limit(60):
        (proof,) = claims.checked_proofs(claim, parse_ranges(claim, ranges))
    return proof


@cache
def some_mutants():
    return list(statements.mutants(200, seed=1))


def test_the_evaluator_means_what_sympy_does():
    for top in range(-4, 5):
        for bottom in range(-4, 5):
            for node in (binomial(n, m), Sum(i**2 + 1, (i, n, m))):
                expected = node.subs({n: top, m: bottom}).doit()
                assert statements.value(node, {"n": top, "m": bottom}) == expected


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_proved(name):
    claim, ranges = TRUE[name]
    assert statements.witness(claim, statements.points(ranges, 2)) is None
    assert proof_of(name).goal.left == claim.lhs


@pytest.mark.parametrize("name", FALSE)
def test_a_false_statement_is_not_proved(name, unpruned):
    assert is_false(*FALSE[name])
    assert not is_proved(*FALSE[name], seconds=0.2)


@pytest.mark.parametrize(("first", "last"), [(-1, n), (0, 2 * n)])
def test_a_binomial_term_has_no_bound_outside_the_unit_interval(first, last, unpruned):
    claim = at_least(1, statements.bernstein(v, s / n, 1 - s / n))
    ranges = {"n": (1, None), "m": (1, None), "v": (1, m), "s": (first, last)}
    assert is_false(claim, ranges)
    assert not is_proved(claim, ranges, seconds=0.5)


def test_no_mutant_is_proved(unpruned):
    assert {mutant.kind for mutant in some_mutants()} == set(statements.KINDS)
    assert [own for own in some_mutants() if is_proved(*own.statement, seconds=0.04)] == []


def test_a_proof_does_not_serve_a_mutant():
    for mutant in some_mutants():
        proof = proof_of(mutant.parent)
        with pytest.raises((InvalidStep, OutOfReach)):
            checker.check(goal_of(*mutant.statement), proof)


# The places of a sum's index, a lemma's variable and n, in a claim on n alone.
SIZE = SPARE.stop + 1
INDEX, X, N = (Linear.unit(place, SIZE) for place in (0, SPARE.start, SPARE.stop))
ONE, VALUE_OF_N = terms.constant(1, SIZE), terms.polynomial_of(N)


def zero(*forms):
    return frozenset(row for form in forms for row in (form, -form))


def completed(rule, goal):
    """A proof that starts with the rule. The search supplies the rest."""
    return ProofTree(rule, tuple(map(search.search, rule.premises(goal))))


def after_reading(rule):
    return lambda goal: ProofTree(
        Read(), tuple(completed(rule, own) for own in Read().premises(goal))
    )


# A condition, a false claim for n >= 0, and a proof of it that breaks only that condition.
GUARDS = [
    ("each premise has a proof", equal(n, 0), lambda goal: ProofTree(Read(), ())),
    (
        "the pairs have all the factors",
        equal(2 * n, n),
        lambda goal: completed(Factorwise((((n,), (n,)),)), goal),
    ),
    (
        "only an inequality may lose a product",
        equal(n, 0),
        lambda goal: completed(Products(((n,),)), goal),
    ),
    *(
        (condition, claim, after_reading(rule))
        for condition, claim, rule in [
            ("the terms cancel", equal(n + 1, 0), Evident()),
            ("no sign alternates", at_least((-1) ** n, 0), Evident()),
            ("no term is negative", at_least(0, n), Evident()),
            ("one term is positive", above(n, 0), Evident()),
            ("the substitution loses no point", equal(n, 0), Substitute(SPARE.stop, N * 0)),
            ("it moves an index of the sum", equal(1, 0), Telescope(Term(VALUE_OF_N), SPARE.stop)),
            ("an equation needs an equation", equal(1, 0), Lemma((Term(ONE),), ">=")),
            (
                "x has no range of its own",
                at_least(n, 1),
                Lemma((Term(-ONE, domain=zero(N + 1)),), "==", SPARE.stop),
            ),
            ("the induction starts somewhere", equal(1, 0), Induction(N, (ONE, -ONE))),
            (
                "the leading coefficient is never 0",
                equal(n, 0),
                Induction(N, (VALUE_OF_N - 1, -VALUE_OF_N)),
            ),
            ("the leading coefficient is positive", at_least(0, n), Induction(N, (-ONE, ONE * 0))),
            ("the others are not positive", at_least((-1) ** n, 0), Induction(N, (ONE, ONE))),
            (
                "an index stays within its sum",
                equal(Sum(n + i, (i, -20, 20)), 0),
                Induction(N, (ONE, -VALUE_OF_N * terms.polynomial_of(INDEX) / 140)),
            ),
            (
                "the sum is finite",
                equal(1, 0),
                Telescope(Term(ONE, domain=frozenset([INDEX]), depth=1)),
            ),
            (
                "a power is defined",
                equal(0, 1),
                Telescope(Term(ONE, (), ((0, INDEX),), zero(INDEX), 1)),
            ),
            (
                "a linear base is positive",
                at_least(0, 1),
                Lemma((Term(ONE, (), ((X, -X),), zero(X + 1)),), ">=", SPARE.start),
            ),
            (
                "a factorial is defined",
                equal(0, 1),
                Lemma(
                    (
                        Term(terms.polynomial_of(X), terms.reciprocal(X), domain=zero(X)),
                        Term(-ONE, domain=zero(X)),
                    ),
                    "==",
                    SPARE.start,
                ),
            ),
            ("the rule is one of these", equal(n, 0), SimpleNamespace(premises=lambda goal: [])),
            # A step that is too short, so that its constant passes for a coefficient.
            ("the rule is well formed", equal(n, 0), Induction(Linear(N[:-1]), (ONE, -ONE))),
            # Neither n >= 1/2 nor n <= -1/2 has n = 0.
            (
                "the rule is well formed",
                above(n, 0),
                SplitCases(Linear([*N.slope, Fraction(-1, 2)])),
            ),
            ("the rule is well formed", equal(1, 0), Lemma((Term(ONE, depth=-1),), "==", 3)),
            # So many indices that n is one.
            (
                "the rule is well formed",
                at_least(n, 1),
                Telescope(
                    Term(ONE, (), (), zero(*(Linear.unit(x, SIZE) for x in range(SIZE))), SIZE),
                    SPARE.stop,
                ),
            ),
            # The place of the constant is no variable's.
            ("the rule is well formed", equal(factorial(n + 1), 1), Substitute(SIZE, -N + 1)),
        ]
    ),
]


def test_each_guard_has_a_false_statement():
    calls = ast.walk(ast.parse(inspect.getsource(checker)))
    conditions = {
        ast.literal_eval(node.args[1])
        for node in calls
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "require"
    }
    assert conditions == {condition for condition, _, _ in GUARDS}


@pytest.mark.parametrize(("condition", "claim", "forged"), GUARDS, ids=[own[0] for own in GUARDS])
def test_a_false_statement_passes_without_a_guard(condition, claim, forged, unpruned, monkeypatch):
    assert is_false(claim, WHOLE)
    goal, require = goal_of(claim, WHOLE), checker.require
    with monkeypatch.context() as patch, regions.time_limit(5):
        patch.setattr(
            checker, "require", lambda is_met, own: require(is_met or own == condition, own)
        )
        proof = forged(goal)
        checker.check(goal, proof)
    with pytest.raises(InvalidStep, match=condition):
        checker.check(goal, proof)


def _ignoring_poles(signs):
    return lambda form, where: ((part, sign or 1) for part, sign in signs(form, where))


def _ignoring_negative_factorials(read):
    return lambda self, node, form, where: read(self, node, form, where | {form})


def _with_zero_for_no_branch(read):
    return lambda self, node, pieces, *rest: read(
        self, node, [*pieces, (sympy.S.Zero, sympy.true)], *rest
    )


def _with_zero_for_a_negative_top(read):
    return lambda self, top, bottom, where: (
        (part, value if regions.holds(part, top) else [])
        for part, value in read(self, top, bottom, where)
    )


def _with_zero_for_a_reversed_sum(read):
    return lambda self, summand, limits, *rest: read(
        self, summand, [(x, first, sympy.Max(last, first - 1)) for x, first, last in limits], *rest
    )


def _with_zero_for_any_power_of_zero(read):
    return lambda self, node, exponent, base, e, where: (
        (part, value)
        for own, sign in reading._signs(base, where)
        for part, value in (read(self, node, exponent, base, e, own) if sign else [(own, [])])
    )


def _with_the_first_case(_):
    return lambda node, branches: next(branches)[1]


@pytest.mark.parametrize(
    ("owner", "name", "weakened", "claim"),
    [
        (reading, "_signs", _ignoring_poles, equal((n**2 + n) / n, n + 1)),
        (
            Reader,
            "_factorial",
            _ignoring_negative_factorials,
            equal(n * factorial(n - 1), factorial(n)),
        ),
        (Reader, "_piecewise", _with_zero_for_no_branch, equal(sympy.Piecewise((n, n > 0)), n)),
        (Reader, "_binomial", _with_zero_for_a_negative_top, equal(binomial(-1, n), 0)),
        (Reader, "_sum", _with_zero_for_a_reversed_sum, equal(Sum(1, (i, n + 1, 0)), 0)),
        (Reader, "_raised", _with_zero_for_any_power_of_zero, at_least(n ** (n - 1), 0)),
        (reading, "_only", _with_the_first_case, equal(Product(sympy.Max(i, 2), (i, 1, n)), 2**n)),
        # Reversed, it divides by its factor at i = -1.
        (
            reading,
            "_require_forward",
            lambda _: lambda *_: None,
            equal(Product(sympy.Min(i, 0) + 1, (i, 1, n - 2)), 1),
        ),
        # No i lies between its limits, but it is reversed and not empty.
        (
            reading,
            "_require_forward",
            lambda _: lambda *_: None,
            equal(Product(i + 1, (i, n + 2, 0)), 1),
        ),
    ],
)
def test_a_false_statement_passes_a_careless_reading(
    owner, name, weakened, claim, unpruned, monkeypatch
):
    assert is_false(claim, WHOLE)
    assert not is_proved(claim, WHOLE, seconds=1)
    monkeypatch.setattr(owner, name, weakened(getattr(owner, name)))
    assert is_proved(claim, WHOLE, seconds=5)


@pytest.mark.parametrize(
    "claim",
    [
        equal(1 / binomial(n, n + 1, evaluate=False), 0),
        equal(n * sympy.Pow(0, -1, evaluate=False), 0),
        at_least(0, sympy.Float("1e-400") * n),
        equal(sympy.Float("1.00000000000000000001", 30) * n, n),
    ],
    ids=["over a binomial of 0", "over 0", "a tiny decimal", "a long decimal"],
)
def test_a_number_is_not_misread(claim, unpruned):
    assert not is_proved(claim, WHOLE, seconds=1)


@pytest.mark.parametrize(("face", "claim"), [(1, at_least(m, n)), (2, at_least(n, m))])
def test_a_false_statement_passes_without_a_starting_face(face, claim, unpruned, monkeypatch):
    ranges, premises = dict.fromkeys("nm", (0, None)), Induction.premises
    assert is_false(claim, ranges)
    goal = goal_of(claim, ranges)
    size = goal.reader.size
    one, step = terms.constant(1, size), Linear.unit(size - 1, size) + Linear.unit(size - 2, size)

    def without_the_face(rule, goal):
        return [own for place, own in enumerate(premises(rule, goal)) if place != face]

    with monkeypatch.context() as patch:
        patch.setattr(Induction, "premises", without_the_face)
        proof = after_reading(Induction(step, (one, -one)))(goal)
        checker.check(goal, proof)
    with pytest.raises(InvalidStep):
        checker.check(goal, proof)


def test_an_induction_of_order_two_has_two_first_cases():
    # n has second differences of 0, and is 0 at the very first case.
    (goal,) = Read().premises(goal_of(equal(n, 0), WHOLE))
    step, first = Induction(N, (ONE, -2 * ONE, ONE)).premises(goal)
    assert not step.terms
    assert [point[-1] for point in regions.points(first.region, [SPARE.stop], SIZE)] == [0, 1]


def test_factors_of_a_high_degree_multiply_back():
    x, y = map(terms.polynomial_of, (X, N))
    linear = math.prod(2 * x - y + shift for shift in range(20)) * (y + 1) ** 2
    hard = math.prod(y + i for i in range(44)) - x * math.prod(y - i for i in range(43))
    number, factors = terms.factored(-3 * linear * hard)
    assert number * math.prod(factor**e for factor, e in factors) == -3 * linear * hard
    assert sum(e for factor, e in factors if factor.total_degree() == 1) == 23
