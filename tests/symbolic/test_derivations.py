"""The mathematics of each step: against the next, against its print, and against counting."""

import pickle
import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, inf, prod
from typing import get_args

import numpy as np
import pytest
import sympy
from sympy.parsing.sympy_parser import parse_expr

import npi_exact as npi
from npi_exact.data.study import Marker
from npi_exact.symbolic import derive
from npi_exact.symbolic.derivations.notation import plain
from npi_exact.symbolic.topics import TOPICS, TopicName
from tests.oracles import tail
from tests.symbolic.derivation_cases import (
    CASES,
    COUNTS,
    EXAMPLE,
    THREE,
    TWO,
    derived,
    every_case,
    steps_of,
)


def check_steps(derivation):
    for step in (step for step in steps_of(derivation) if step.expressions):
        first, *rest = step.evaluated()
        if rest:
            assert first.is_Rational and rest == [first] * len(rest), step.reason
        else:
            assert first is sympy.true, step.reason


def values(case, name):
    """What the steps say that a quantity is, in their order. Each is from its formula."""
    found = (s for s in steps_of(derived(case)) if re.match(name, plain((*s.expressions, 0)[0])))
    return [Fraction(str(step.evaluated()[1])) for step in found]


def spreads(intervals, m):
    """Every ordering, as what each future result gets from its interval."""
    return list(combinations_with_replacement(intervals, m))


def share(outcomes):
    outcomes = list(outcomes)
    return Fraction(sum(outcomes), len(outcomes))


def ends(data):
    """The left ends of the n + 1 intervals, and the right ends."""
    return [-inf, *sorted(data)], [*sorted(data), inf]


def test_every_derivation_has_a_case():
    assert {options.get("of", "compare") for _, options in CASES.values()} == set(TOPICS)
    assert set(get_args(TopicName)) == set(TOPICS)


def test_the_public_names():
    derivation = derived("orderings")
    assert isinstance(derivation, npi.symbolic.Derivation)
    assert isinstance(derivation.sections[0], npi.symbolic.Section)
    assert isinstance(steps_of(derivation)[0], npi.symbolic.Step)
    assert all(callable(getattr(npi.symbolic, name)) for name in dir(npi.symbolic))
    assert not hasattr(npi.symbolic, "binomial")


def test_sympy_prints_an_expression_inline():
    ratio = steps_of(derived("orderings"))[0].expressions[2]
    assert sympy.latex(ratio, mode="inline") == r"$\frac{1}{4}$"


@every_case
def test_each_expression_equals_the_next(case):
    check_steps(derived(case))
    assert all(step.reason.endswith(".") for step in steps_of(derived(case)))


@every_case
def test_what_is_printed_has_the_same_value(case):
    names, read = {"binom": sympy.binomial, "ceil": sympy.ceiling}, 0
    for step in steps_of(derived(case)):
        known = names | {str(symbol): sympy.Integer(x) for symbol, x in step.values.items()}
        for expression, value in zip(step.expressions, step.evaluated(), strict=True):
            if not re.search(r"[A-Z]|\.\.", text := plain(expression)):
                assert parse_expr(text, known) == value, text
                read += 1
    assert read >= 5


@pytest.mark.parametrize("seed", range(6))
def test_random_studies_with_ties(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 4) for _ in range(2 + seed % 2)]
    data = {test: [rng.choices(range(5), k=n) for n in sizes] for test in "AB"}
    study, m = npi.study(data, decreasing="B"), rng.randint(1, 3)
    check_steps(derive(study, m=m, proportions=0.5))
    check_steps(derive(study, of="promise", m=m, probability=0.1))
    check_steps(derive(study, of="totals", m=m, independent=seed > 2))
    check_steps(derive(study, of="roc"))
    check_steps(derive(study, of="select", m=m, rank=1, best="largest"))
    if len(sizes) == 2:
        check_steps(derive(study, of="accuracy", m=m, prevalence=0.2, lead=seed))


def test_compare_promise_and_map_follow_equation_3():
    def bounds(counts, n, m, required):
        return [
            prod(tail(n, m, s + k, v) for s, v in zip(counts, required, strict=True))
            for k in (0, 1)
        ]

    joint = r"\w+ P\(all"
    first, second = (bounds(counts, 10, 5, (5, 1)) for counts in ((10, 8), (10, 2)))
    assert values("example", joint) == first + second
    start, promised, harder = (bounds((10, 8), 10, 5, (v, v)) for v in (3, 4, 5))
    assert values("promise", joint)[:4] == [*start, promised[0], harder[0]]
    cell = [tail(4, 3, 3 + k, 2) * tail(3, 3, 2 + k, 2) for k in (0, 1)]
    assert values("map", joint)[:2] == cell
    assert values("one group", r"\w+ P\(X") == [tail(4, 3, 2, 1), tail(4, 3, 3, 1)]


def test_totals_by_counting():
    # At 2.5 and 4, X's people score 0, 1 and -1, and Y's 0, 1 and 1. One more interval is open.
    scores = {"lower": ([-1, -1, 0, 1], [-1, 0, 1, 1]), "upper": ([-1, 0, 1, 1], [0, 1, 1, 1])}
    leads = {
        bound: [sum(x) + 1.5 * sum(y) for x, y in product(*(spreads(g, 2) for g in groups))]
        for bound, groups in scores.items()
    }
    assert values("totals", r"\w+ P\(D > ") == [share(d > 0 for d in leads[b]) for b in leads]
    assert values("totals", r"\w+ P\(D >=") == [share(d >= 0 for d in leads[b]) for b in leads]
    behind = [share(d < 0 for d in leads[b]) for b in ("upper", "lower")]
    assert values("totals", r"\w+ P\(D <") == behind


def test_accuracy_by_counting():
    sensitivity, specificity, ppv, npv = (2, 3), (3, 4), (2, 3), (3, 4)
    trials = sensitivity, specificity, ppv, npv
    expected = [Fraction(s + k, n + 1) for s, n in trials for k in (0, 1)]
    assert values("accuracy, counts", r"\w+ P\(right")[:8] == expected
    # B has no true positive in 3, and A has 2.
    worst, best = product(spreads([1, 1, 0, 0], 3), spreads([1, 0, 0, 0], 3)), tail(3, 3, 3, 1)
    lower = share(sum(a) > sum(b) for a, b in worst)
    assert values("accuracy, counts", r"\w+ P\(D")[:2] == [lower, best]
    true, false = Fraction(1, 10) * Fraction(3, 4), Fraction(9, 10) * Fraction(2, 4)
    assert values("accuracy", "lower PPV")[0] == true / (true + false)


def test_roc_by_counting():
    (x_left, x_right), (y_left, y_right) = map(ends, TWO["A"])
    lower = share(x < y for x, y in product(x_right, y_left))
    upper = share(x <= y for x, y in product(x_left, y_right))
    assert values("roc", r"\w+ P\(X")[:2] == [lower, upper]

    x, y, z = map(ends, THREE["A"])
    grid = [-inf, *np.arange(0, 8, 0.5), inf]
    worst = (
        min(share(a < t < c for a, c in product(x[1], z[0])) for t in grid if low <= t <= high)
        for low, high in zip(*y, strict=True)
    )
    assert values("roc, three", "lower P")[0] == share(worst)


def test_select_by_counting():
    (x_left, x_right), (y_left, y_right) = map(ends, TWO["A"])
    lower = share(min(x) > min(y) for x, y in product(spreads(x_left, 3), spreads(y_right, 3)))
    upper = share(min(x) >= min(y) for x, y in product(spreads(x_right, 3), spreads(y_left, 3)))
    assert values("select", r"\w+ P\(best = X")[:2] == [lower, upper]


def test_section_2_by_counting():
    assert values("orderings", r"P\(ordering") == [Fraction(1, len(spreads(range(4), 2)))]
    orderings = spreads(range(1, 6), 3)
    assert set(values("order-statistic", r"P\(X_\(2")) == {share(js[1] == 2 for js in orderings)}
    assert set(values("at-least", r"P\(C >")) == {share(js[1] <= 3 for js in orderings)}


@pytest.mark.parametrize(("least", "intervals"), [(0, 0), (1, 0), (0, 2), (3, 5)])
def test_the_edges_of_equation_3(least, intervals):
    derivation = derive(of="at-least", n=4, m=3, least=least, intervals=intervals)
    check_steps(derivation)
    counted = share(sum(j < intervals for j in js) >= least for js in spreads(range(5), 3))
    assert steps_of(derivation)[-1].evaluated()[0] == counted


@pytest.mark.parametrize("case", ["edges", "ties", "inside", "inside, counts", "decreasing"])
def test_the_marked_orderings_give_the_bounds(case):
    derivation = derived(case)
    listed = [section.orderings for section in derivation.sections if section.orderings]
    groups = [
        group
        for result in derivation.comparison.results
        for group in zip(result.group_bounds, result.n, result.m, strict=True)
    ]
    for orderings, (bounds, n, m) in zip(listed, groups, strict=True):
        assert len({ordering.pattern for ordering in orderings}) == comb(n + m, n)
        assert share(ordering.lower for ordering in orderings) == bounds.lower
        assert share(ordering.upper for ordering in orderings) == bounds.upper


@pytest.mark.parametrize(
    "options",
    [{"m": 2, "proportions": 1}, {"of": "roc"}, {"of": "select"}, {"of": "totals", "m": 2}],
    ids=str,
)
def test_weights_stand_for_repeated_people(options):
    weights = np.array([2, 1, 3]), np.array([1, 2, 1])
    rows = {test: list(map(np.repeat, groups, weights)) for test, groups in TWO.items()}
    tests = {
        test: Marker(tuple(np.array(group, float) for group in groups), False, weights=weights)
        for test, groups in TWO.items()
    }
    weighted = replace(npi.study(TWO), tests=tests)
    assert derive(weighted, **options).render("html") == derive(rows, **options).render("html")


@pytest.mark.parametrize("case", ["example", "promise", "totals", "roc", "one group"])
def test_a_derivation_survives_pickling(case):
    copy = pickle.loads(pickle.dumps(derived(case)))
    check_steps(copy)
    assert copy.render("latex") == derived(case).render("latex")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        # With no data, nothing can have been worked out before the refusal.
        (None, {"m": "1..20000", "proportions": 1}, "for one m, not '1..20000'"),
        (None, {"m": 1, "proportions": 1}, "needs data"),
        (TWO, {"m": 1}, "proportions= is required"),
        (TWO, {"m": 1, "proportions": 1, "arithmetic": "float"}, "a derivation is exact"),
        (TWO, {"of": "rocs"}, "did you mean 'roc'"),
        (TWO, {"of": "roc", "m": 2}, "m= does not apply to a derivation of roc"),
        (TWO, {"of": "select", "m": 2}, "for one rank"),
        (TWO, {"of": "select", "m": 2, "rank": "1,2"}, "for one rank"),
        (TWO, {"of": "totals", "m_per_group": (1, 201)}, "at most 200"),
        (TWO, {"of": "orderings", "m": 2}, "one test in a single group"),
        (COUNTS, {"of": "roc"}, "needs the data"),
        (EXAMPLE, {"of": "roc", "decreasing": "T1"}, "give them where it is made"),
        ({"A": [[1, 2]]}, {"m": 1, "proportions": 1}, "cannot choose a threshold"),
        ({"A": [[1, 2]]}, {"m": 1, "proportions": 1, "inside": "a"}, "a single group"),
        ({"A": [[1, 2]]}, {"of": "roc"}, "two or more different groups"),
        (None, {"of": "orderings", "m": 2}, "give either n="),
        (None, {"of": "order-statistic", "n": 2, "m": 2, "rank": 3, "interval": 1}, "at most 2"),
        (None, {"of": "at-least", "n": 2, "m": 2, "least": 1, "intervals": 4}, "at most 3"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(npi.InputError, match=re.escape(message)):
        derive(data, **options)
