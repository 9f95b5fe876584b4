from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest
import sympy
from sympy import Rational

import npi_exact as npi
from npi_exact import InputError, symbolic
from npi_exact.verify import enumeration

n, m, k, v, s, a, b = sympy.symbols("n m k v s a b")
SIZES = list(product(range(3), range(1, 4)))


def pairs(first, last):
    return list(combinations_with_replacement(range(first, last + 1), 2))


def at(formula, values):
    return formula.xreplace({x: sympy.Integer(value) for x, value in values.items()}).doit()


@pytest.mark.parametrize(("past", "future"), SIZES)
def test_joint_order_statistics(past, future):
    formula = symbolic.joint_order_statistics({v: k, s: (a, b)}, n=n, m=m)
    cases = product(pairs(1, future), range(1, past + 2), pairs(1, past + 1))
    for (low, high), j, (first, last) in cases:
        orderings = enumeration.orderings(past, future)
        count = sum(o[low - 1] == j and first <= o[high - 1] <= last for o in orderings)
        values = {n: past, m: future, v: low, s: high, k: j, a: first, b: last}
        assert at(formula, values) == Rational(count, len(orderings))


@pytest.mark.parametrize(
    "event",
    [{1: (1, 4), 2: (2, 5), 4: (1, 3)}, {1: (1, 110), 3: (50, 52)}, {1: (3, 5), 3: (1, 115)}],
)
def test_overlapping_runs(event):
    expected = npi.joint_order_statistics(event, n=120, m=4)
    assert symbolic.joint_order_statistics(event, n=120, m=4) == expected
    formula = symbolic.joint_order_statistics(event, n=n, m=m)
    assert formula.subs({n: 120, m: 4}).doit() == expected


def test_ranks_are_sorted_where_their_order_is_known():
    event = {4: range(3, 6), 1: (1, 3), 2: 3}
    expected = npi.joint_order_statistics(event, n=4, m=5)
    assert symbolic.joint_order_statistics(event, n=4, m=5) == expected
    formula = symbolic.joint_order_statistics({m: 4, 1: 2}, n=4, m=m)
    assert at(formula, {m: 3}) == npi.joint_order_statistics({1: 2, 3: 4}, n=4, m=3)


@pytest.mark.parametrize(("past", "future"), SIZES)
def test_count_in(past, future):
    formulas = symbolic.count_in(a, b, successes=s, n=n, m=m)
    for successes, (first, last) in product(range(past + 1), pairs(0, future)):
        bounds = npi.count_in(range(first, last + 1), successes=successes, n=past, m=future)
        values = {n: past, m: future, s: successes, a: first, b: last}
        assert tuple(at(formula, values) for formula in formulas) == bounds.to_sympy()
        numbers = symbolic.count_in(first, last, successes=successes, n=past, m=future)
        assert numbers == bounds.to_sympy()


@pytest.mark.parametrize(
    ("x", "y"), [([4, 1], [2, 3, 5]), ([1, 2, 2], [2, 3]), ([2], [1]), ([], [1])]
)
def test_precedence(x, y):
    formulas = symbolic.precedence(v, s, x=x, y=y, m=(m, k))
    ends_x, ends_y = [-9, *sorted(x), 9], [-9, *y, 9]
    for (r, m_x), (rank, m_y) in product(pairs(1, 2), pairs(1, 3)):
        both = product(enumeration.orderings(len(x), m_x), enumeration.orderings(len(y), m_y))
        places = [(first[r - 1], second[rank - 1]) for first, second in both]
        surely = sum(ends_x[i] < ends_y[j - 1] for i, j in places)
        possibly = sum(ends_x[i - 1] <= ends_y[j] for i, j in places)
        values = [at(formula, {v: r, s: rank, m: m_x, k: m_y}) for formula in formulas]
        assert values == [Fraction(count, len(places)) for count in (surely, possibly)]


def test_no_branch_that_the_ranges_rule_out():
    def conditions(formula):
        return formula.atoms(sympy.Rel)

    for least in (1, m, symbolic.required(a, m)):
        assert conditions(symbolic.at_least(least, n=n, m=m, intervals=k)) == conditions(
            sympy.Piecewise((1, k > n), (0, k <= 0), (s, True))
        )
    middle = symbolic.group_bounds(s, n=n, m=m, required=v, position="middle")
    assert [(len(conditions(f)), conditions(f).pop().free_symbols) for f in middle] == [
        (1, {s}),
        (1, {s, n}),
    ]
    assert symbolic.limit(a, n=n, intervals=n + 1) == 1
    assert len(conditions(symbolic.at_least(v, n=n, m=m, intervals=k))) == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symbolic.joint_order_statistics([1], n=n, m=m), "each rank's interval"),
        (lambda: symbolic.joint_order_statistics({1: (3, 2)}, n=n, m=m), "a run of intervals"),
        (lambda: symbolic.count_in(2, 1, successes=s, n=n, m=m), "last"),
        (lambda: symbolic.precedence(1, 1, x=[1], y=[2], m=(1, 2, 3)), "one size"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
