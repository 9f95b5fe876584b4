import math
from fractions import Fraction

import pytest
from scipy.stats import betabinom

import npi_exact as npi
from npi_exact import verify
from tests.oracles import tail


@pytest.mark.parametrize("name", verify.LAWS)
def test_the_law_holds_on_a_few_cases(name):
    (outcome,) = verify.run(laws=name, seed=2, effort=20).outcomes
    assert outcome.reason is None and outcome.cases > 0, outcome


@pytest.mark.slow
@pytest.mark.parametrize("name", verify.LAWS)
def test_the_law_holds(name):
    (outcome,) = verify.run(laws=name, seed=1, effort=200).outcomes
    assert outcome.reason is None, outcome
    assert outcome.cases >= 50


def their_bounds(middle=-1, ceiling=lambda p, m: math.ceil(p * m), order=1):
    def bounds(correct, n, m, proportions):
        lower = upper = 1
        for g, (s, size, future, p) in enumerate(zip(correct, n, m, proportions, strict=True)):
            v = ceiling(p, future)
            lower *= tail(size, future, s + middle * (0 < g < len(n) - 1), v)
            upper *= tail(size, future, s + 1, v)
        return (lower, upper)[::order]

    return bounds


def their_indication(strong=Fraction.__gt__, weak=Fraction.__gt__):
    def indication(a, b):
        if strong(a.lower, b.upper):
            return "strong"
        return "weak" if weak(a.lower, b.lower) and weak(a.upper, b.upper) else "none"

    return indication


@pytest.mark.parametrize(
    ("functions", "law"),
    [
        ({"bounds": their_bounds(middle=0)}, "bounds-count-orderings"),
        ({"bounds": their_bounds(ceiling=lambda p, m: math.ceil(float(p) * m))}, "ceiling"),
        ({"bounds": their_bounds(ceiling=lambda p, m: math.floor(p * m) + 1)}, "ceiling"),
        ({"bounds": their_bounds(), "tolerance": 1e-9}, "ceiling"),
        ({"bounds": their_bounds(order=-1)}, "bounds-are-ordered"),
        ({"indication": their_indication(strong=Fraction.__ge__)}, "indications-are-strict"),
        ({"indication": their_indication(weak=Fraction.__ge__)}, "indications-are-asymmetric"),
        ({"at_least": lambda v, n, m, intervals: tail(n, m, intervals, v + 1)}, "conjugacy"),
        ({"at_least": lambda v, n, m, intervals: math.nan}, "edges"),
        ({"at_least": lambda v, n, m, intervals: 1 / 0}, "edges"),
        ({"order_statistic": lambda r, n, m, interval: Fraction(1, n)}, "sums-to-one"),
    ],
)
def test_planted_errors_are_caught(functions, law):
    assert list(verify.run(**functions, laws=law).broken) == [law]


def test_right_functions_break_nothing():
    result = verify.run(bounds=their_bounds(), indication=their_indication())
    assert not result.broken and len(result.outcomes) == 9
    assert not verify.run(at_least=npi.floats.at_least, tolerance=1e-9, effort=30).broken


def test_scipys_far_tail_is_found_and_shrunk():
    def at_least(v, n, m, intervals):
        return betabinom.sf(v - 1, m, intervals, n + 1 - intervals)

    result = verify.run(
        at_least=at_least, tolerance=1e-9, laws=["far-tail", "tail-counts-orderings"]
    )
    assert list(result.broken) == ["far-tail"]
    case = result.broken["far-tail"].counterexample
    exact = tail(**case)
    assert (
        exact < 1e-4
        and abs(at_least(case["v"], case["n"], case["m"], case["k"]) / exact - 1) > 1e-9
    )
    assert "far-tail fails for n = " in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"at_least": lambda a, b, c, d: 0},
            r"must take the call f\(v, n=..., m=..., intervals=...\)",
        ),
        ({"laws": "conjugate"}, "did you mean 'conjugacy'"),
        ({"effort": 0}, "effort must be at least 1"),
        ({"tolerance": -1}, "tolerance must lie in"),
        ({"bounds": their_bounds(), "laws": "edges"}, "none of the laws"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(npi.InputError, match=message):
        verify.run(**options)
