import functools
import math
from fractions import Fraction

import hypothesis
import pytest
import sympy
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

import npi_exact as npi
from npi_exact import events, symbolic, verify
from npi_exact.symbolic.proving.evaluation import compiled
from npi_exact.verify.conjectures import conjecture
from tests.oracles import tail

n, m, k, v, s, i = sympy.symbols("n m k v s i")


def T(k, v):
    return symbolic.at_least(v, n=n, m=m, intervals=k)


def test_the_natural_ranges_come_smallest_first():
    seen = []
    found = conjecture(lambda j, r, s, v, k, m, n: not seen.append((n, m, k, v, s, r, j)), up_to=3)
    expected = [
        (n, m, k, v, s, r, j)
        for n in (1, 2, 3)
        for m in (1, 2, 3)
        for k in range(n + 2)
        for v in range(1, m + 1)
        for s in range(n + 1)
        for r in range(1, m + 1)
        for j in range(1, n + 2)
    ]
    assert seen == sorted(expected, key=lambda case: (case[0] + case[1], case))
    assert (found.counterexample, found.cases) == (None, len(expected))
    assert "n = 1..3, m = 1..3, k = 0..n+1, v = 1..m, s = 0..n, r = 1..m, j = 1..n+1" in str(found)
    assert "pro" not in str(found)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        (7, [7]),
        ((2, 4), [2, 3, 4]),
        ([4, 2], [2, 4]),
        (range(5, 0, -2), [1, 3, 5]),
        (lambda n: (n, n + 1), [3, 4]),
        ((n / 2, n + 1), [2, 3, 4]),
        (n + 1, [4]),
        ((n, None), list(range(3, 15))),
        ((-2, None), list(range(-2, 10))),
    ],
)
def test_a_range_of_ones_own(given, values):
    seen = []
    conjecture(lambda n, k: not seen.append(k), n=3, k=given)
    assert seen == values


def test_any_names_and_suffixes():
    seen = []
    found = conjecture(lambda size, s1, n1: not seen.append((n1, s1, size)), up_to=2)
    assert found.ranges == "n1 = 1..2, s1 = 0..n1, size = 0..2"
    assert sorted(seen) == [(a, b, c) for a in (1, 2) for b in range(a + 1) for c in range(3)]
    assert conjecture(lambda a, b: a < 1 and b < 5).counterexample == {"a": 1, "b": 0}


def test_ranges_depend_on_each_other_in_any_order():
    seen = []
    conjecture(lambda n, k, z: not seen.append((z, n, k)), n=lambda z: (z, 2 * z), up_to=2)
    assert seen == [(z, n, k) for z in range(3) for n in range(z, 2 * z + 1) for k in range(n + 2)]


def test_a_relation_that_holds_points_to_prove():
    assert "`prove`" in repr(conjecture(2**n > n))
    assert "prove" not in repr(conjecture(2**n > n**2))


def test_conjugacy_as_a_sympy_relation():
    assert (
        conjecture(sympy.Eq(T(k, v) + T(n + 1 - k, m + 1 - v), 1), up_to=7).counterexample is None
    )
    found = conjecture(sympy.Eq(T(k, v) + T(n + 1 - k, m - v), 1))
    assert (found.counterexample, found.left, found.right) == (
        {"n": 1, "m": 1, "k": 1, "v": 1},
        1.5,
        1,
    )


def _defined(n, m, k, power=1):
    if k == 0:
        return True
    return tail(n, m, k, m) <= Fraction(k, n + 1) ** (m * power)


@pytest.mark.parametrize(
    "claim",
    [
        lambda n, m, k: (tail(n, m, k, m), (k / (n + 1)) ** m),
        lambda n, m, k: (tail(n, m, k, m), Fraction(k, n + 1) ** m),
        lambda n, m, k: (
            symbolic.at_least(m, n=n, m=m, intervals=k),
            sympy.Rational(k, n + 1) ** m,
        ),
        lambda n, m, k: sympy.Le(tail(n, m, k, m), (k / (n + 1)) ** m, evaluate=False),
        T(k, m) <= (k / (n + 1)) ** m,
    ],
)
def test_a_counterexample_has_both_sides(claim):
    found = conjecture(claim)
    assert found.counterexample == {"n": 1, "m": 2, "k": 1}
    assert (found.left, found.right) == (Fraction(1, 3), Fraction(1, 4))
    assert "the left side is 1/3 and the right side is 1/4" in repr(found)


@pytest.mark.parametrize(
    "claim",
    [
        _defined,
        lambda n, m, k: tail(n, m, k, m) == Fraction(k, n + 1) ** m,
        lambda n, m, k: (
            symbolic.at_least(m, n=n, m=m, intervals=k) <= sympy.Rational(k, n + 1) ** m
        ),
    ],
)
def test_a_bare_comparison_that_fails_suggests_a_pair(claim):
    found = conjecture(claim)
    assert (found.counterexample, found.left) == ({"n": 1, "m": 2, "k": 1}, None)
    assert {type(value) for value in found.counterexample.values()} == {int}
    assert "A pair" in repr(found) and "show the sides, and rule out rounding" in repr(found)


@pytest.mark.parametrize(
    "formula",
    [
        *("n", "-n", "+n", "abs(n - 5)", "n + m", "1 + n", "n - 7", "7 - n", "n * m", "3 * n"),
        *("n // 2", "50 // n", "n % 3", "50 % n", "n**2", "2**n", "pow(n, m, 7)", "1 << n"),
        *("n << 1", "n >> 1", "99 >> n", "divmod(n, 3)[1]", "divmod(50, n)[0]", "sum([n, m])"),
    ],
)
def test_quotients_stay_exact_through_whole_arithmetic(formula):
    f = eval(f"lambda n, m: {formula}")

    def claim(n, m):
        return f(n, m) / 10 == Fraction(f(int(n), int(m)), 10)

    assert conjecture(claim).counterexample is None


@pytest.mark.parametrize(
    "claim",
    [
        lambda n: n / 10 == Fraction(n, 10),
        lambda n: 10 / n == Fraction(10, n),
        lambda n: Fraction(1, 3**n) == 3**-n,
        lambda n, m: n**-m == Fraction(1, n**m),
        lambda n: n / Fraction(3) == Fraction(1, 3) * n,
        lambda n: n / 0.5 == 2 * n and 4**0.5 * n == (4 * n * n) ** 0.5,
        lambda n: sum(math.comb(n, i) for i in range(n + 1)) == 2**n,
        lambda n: [0] * n == n * [0] and sympy.sqrt(n * n) / n == 1,
        lambda n, m, k: npi.at_least(1, n=n, m=1, intervals=k) == k / (n + 1),
        lambda n, m, k: (npi.floats.at_least(m, n=n, m=m, intervals=k) > 0) == (k > 0),
        lambda n, m: (
            npi.compare({"A": [[n], [n + m]]}, m=m, proportions=1 / m).results[0].correct == (1, 1)
        ),
    ],
)
def test_the_variables_are_exact_and_still_serve_as_integers(claim):
    assert conjecture(claim, up_to=7).counterexample is None


def test_other_shapes_of_claim():
    assert conjecture(lambda n, m: n < 3 or m < 2).counterexample == {"n": 3, "m": 2}
    assert conjecture(lambda n: 2 < n + 2 <= 5).counterexample == {"n": 4}
    assert conjecture(lambda n: n < 9 if n % 2 else n > 0).counterexample == {"n": 9}
    assert conjecture(functools.partial(_defined, power=0), up_to=3).counterexample is None
    assert conjecture(sympy.Implies(n > 2, (m < 5) | (n > m))).counterexample == {"n": 3, "m": 5}
    assert conjecture(sympy.sqrt(n) < sympy.pi).counterexample == {"n": 10}
    assert conjecture(n / 10 <= 0.3).counterexample == {"n": 4}
    assert conjecture(sympy.Eq(n, n)).counterexample is None


@pytest.mark.parametrize(
    "claim", [lambda k: Fraction(1, k) > 0, lambda k: 1 / k > 0, lambda k: k**-1 > 0, 1 / k > 0]
)
def test_a_claim_that_is_undefined_fails(claim):
    found = conjecture(claim)
    assert found.counterexample == {"k": 0} and "undefined" in found.reason


@pytest.mark.parametrize(
    "formula",
    [
        symbolic.group_bounds(s, n=n, m=m, required=symbolic.required(0.28, m), position="last")[0],
        symbolic.imprecision(s, n=n, m=m, required=1, position="middle"),
        sympy.Sum(i**2, (i, n, s)) + sympy.Product(i + 2, (i, m, s)),
        sympy.Sum(i * k, (i, 0, k), (k, s, n)),
        sympy.binomial(s - 1, m - 1) + sympy.Max(n, m) * sympy.floor(n / m) + sympy.Mod(n, m),
    ],
)
def test_formulas_have_the_values_that_sympy_gives(formula):
    for case in ({"n": 4, "m": 1, "s": 0}, {"n": 5, "m": 4, "s": 2}, {"n": 3, "m": 25, "s": 3}):
        assert compiled(formula)(case) == formula.subs(case).doit()


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        (lambda *sizes: True, {}, "by its name"),
        (lambda a, b: True, {"a": lambda b: b, "b": lambda a: a}, "a cycle among"),
        (lambda k: True, {"k": (None, 3)}, "a value of k"),
        (lambda n, k: True, {"k": (None, n)}, "a value of k"),
        (lambda k, a: True, {"k": (0, 10**30), "a": (0, k)}, "at most 10,000,000 cases"),
        (lambda n: True, {"k": 3}, "the claim has none"),
        (lambda n: None, {}, "returns a comparison"),
        (lambda n: (Fraction(1, n), 1 / math.comb(n, 1)), {}, r"write Fraction\(a, b\)"),
        (n + 1 == m, {}, r"write Eq\(left, right\)"),
        (n + 1, {}, "a function or a SymPy relation"),
        (lambda n: True, {"n": []}, "no case"),
        (lambda n: True, {"n": lambda m: m}, "cannot depend"),
        (lambda n, m: True, {"up_to": 10**30}, "at most 10,000,000 cases, not 1"),
        (lambda n, m, k, v: True, {"up_to": 3000}, "at most 10,000,000 cases"),
        (lambda n: not events.Future("X", [n]).order(1) < 1, {}, "neither true nor false"),
    ],
)
def test_bad_input(claim, options, message):
    with pytest.raises(npi.InputError, match=message):
        conjecture(claim, **options)


def test_a_slip_in_the_claim_is_no_counterexample():
    with pytest.raises(AttributeError) as caught:
        conjecture(lambda n: math.choose(n, 1) == n)
    assert caught.value.__notes__ == ["The claim was tried at n = 1."]


def test_run_leaves_the_callers_home_and_profile_alone(tmp_path, capsys):
    def home():
        storage = storage_directory(intent_to_write=False)
        return getattr(storage, "path", storage)

    before = home()
    hypothesis.settings.register_profile("loud", verbosity=hypothesis.Verbosity.debug)
    try:
        set_hypothesis_home_dir(tmp_path / "mine")
        hypothesis.settings.load_profile("loud")
        assert not verify.run(laws="conjugacy", effort=5).broken
        assert home() == tmp_path / "mine" and not list(tmp_path.iterdir())
        assert hypothesis.settings.default is hypothesis.settings.get_profile("loud")
        assert capsys.readouterr().out == ""
    finally:
        set_hypothesis_home_dir(before)
        hypothesis.settings.load_profile("seeded")


@hypothesis.settings(max_examples=20)
@hypothesis.given(verify.strategies.future_events())
def test_a_users_own_law(event):
    assert events.bounds(event | ~event) == npi.Bounds(1, 1)
