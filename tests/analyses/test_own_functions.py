"""A researcher's own criterion and rule for thresholds."""

import json
import math
import pickle
from collections import Counter
from fractions import Fraction
from importlib.resources import files
from itertools import product

import jsonschema
import numpy as np
import pytest
from scipy.stats import binom, norm

import npi_exact as npi
from npi_exact.core.own_criterion import tabulated
from npi_exact.stats.delta_method import criterion_probit
from npi_exact.thresholds.scores import CriterionBound

SCHEMA = json.loads(files("npi_exact").joinpath("report", "schema.json").read_text())
DYSTROPHY = npi.datasets.load("dystrophy")


def balanced(correct, m):
    """At least 6 in each group, and 15 in all."""
    return min(correct) >= 6 and sum(correct) >= 15


def weighted(correct, m):
    return correct[0] + 3 * correct[1] >= 32


def most(correct, m):
    return 3 * sum(correct) >= 2 * sum(m)


def closest(correct, n):
    return -sum((1 - Fraction(s, size)) ** 2 for s, size in zip(correct, n, strict=True))


def most_even(correct, n):
    return -abs(Fraction(correct[0], n[0]) - Fraction(correct[1], n[1]))


def youden(correct, n):
    return sum(map(Fraction, correct, n))


def seven_each(correct, m):
    return min(correct) >= 7


@pytest.mark.parametrize(
    ("groups", "lower", "upper"), [(2, "33/100", "18/25"), (3, "3/50", "27/50")]
)
def test_counts_of_two_in_three(groups, lower, upper):
    counts = npi.from_counts({"A": ["2/3"] * groups})
    (row,) = npi.compare(counts, m=2, criterion=lambda s, m: sum(s) >= 2 * groups - 1).results
    assert row.bounds == npi.Bounds(Fraction(lower), Fraction(upper))
    assert row.required is row.group_bounds is None


@pytest.mark.parametrize("arithmetic", ["exact", "float"])
@pytest.mark.parametrize(
    ("criterion", "test", "correct", "bounds"),
    [
        (balanced, "CK", (70, 32), "[0.869767, 0.911876]"),
        (balanced, "LD", (67, 31), "[0.783201, 0.839131]"),
        (weighted, "CK", (47, 36), "[0.749965, 0.844833]"),
        (weighted, "LD", (33, 38), "[0.808482, 0.950343]"),
    ],
)
def test_criteria_on_dystrophy(criterion, test, correct, bounds, arithmetic):
    row = npi.compare(DYSTROPHY, m=10, criterion=criterion, arithmetic=arithmetic).performance(test)
    assert (row.correct, f"{row.bounds:.6f}") == (correct, bounds)


@pytest.mark.parametrize(
    ("rule", "counts"),
    [(closest, [(70, 32), (58, 27), (70, 25)]), (most_even, [(69, 32), (58, 27), (57, 26)])],
)
def test_rules_on_dystrophy(rule, counts):
    result = npi.accuracy(DYSTROPHY, thresholds=rule, held_out=False)
    assert [row.correct for row in result.tables[:3]] == counts


def studies():
    random = np.random.default_rng(4)
    three = {test: [random.normal(g, size=14).round(1) for g in range(3)] for test in "AB"}
    return {
        "two groups": (npi.datasets.load("dystrophy", tests="CK,H"), {}),
        "three groups": (three, {}),
        "inside": ({test: own[:2] for test, own in three.items()}, {"inside": "group 1"}),
        "combination": (npi.combine(npi.datasets.load("dystrophy", tests="CK,H")), {}),
    }


@pytest.mark.parametrize("name", studies())
@pytest.mark.parametrize(
    ("own", "built_in"),
    [
        ({"criterion": seven_each}, {"proportions": 0.7}),
        ({"proportions": 0.7, "thresholds": youden}, {"proportions": 0.7, "thresholds": "youden"}),
    ],
)
def test_a_function_gets_the_same_inference_as_its_built_in(name, own, built_in):
    data, options = studies()[name]
    ours, theirs = (npi.compare(data, m=10, resample=200, **options, **x) for x in (own, built_in))
    for a, b in zip(ours.results, theirs.results, strict=True):
        assert a.held_out == b.held_out
        assert vars(a.interval) == pytest.approx(vars(b.interval))
    # Where two tests tie in a resample, rounding decides which is first.
    first = [float(result.rankings[0].held_out.lower) for result in (ours, theirs)]
    assert first[0] == pytest.approx(first[1], abs=0.002)
    assert [v.p_value for v in ours.comparisons] == pytest.approx(
        [v.p_value for v in theirs.comparisons]
    )
    assert ours.resampling == theirs.resampling


@pytest.mark.parametrize("proportions", [(0.8, 0.7), (0.05, 0.02), (0.999, 0.9999)])
def test_the_probit_and_its_slopes(proportions):
    def probit(p):
        cells = np.outer(binom.pmf(range(11), 10, p[0]), binom.pmf(range(11), 10, p[1]))
        is_met = np.array([balanced(s, None) for s in product(range(11), repeat=2)]).reshape(11, 11)
        met, missed = cells[is_met].sum(), cells[~is_met].sum()
        return norm.ppf(met) if met < missed else norm.isf(missed)

    value, slopes = criterion_probit(tabulated(balanced, [(10, 10)], [])[0])(proportions)
    steps = np.eye(2) * 1e-8
    differences = [(probit(proportions + h) - probit(proportions - h)) / 2e-8 for h in steps]
    assert value == pytest.approx(probit(proportions)) and slopes == pytest.approx(
        differences, 1e-4
    )


@pytest.mark.parametrize("decimals", [0, 6])
@pytest.mark.parametrize("groups", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {"criterion": most},
        {"criterion": most, "thresholds": "upper"},
        {"criterion": lambda s, m: s[0] >= 2},
        {"criterion": lambda s, m: max(s) == 3},
        {"criterion": most, "thresholds": closest},
        {"proportions": 0.6, "thresholds": most_even},
    ],
)
def test_a_batch_gives_what_compare_would(options, groups, decimals):
    random = np.random.default_rng(groups)
    data = [random.normal(g / 2, size=(60, 5 + g)).round(decimals) for g in range(groups)]
    runs = npi.batch(data, m=3, **options)
    for i, run in enumerate(runs):
        alone = npi.compare({"A": [own[i] for own in data]}, m=3, held_out=False, **options)
        assert run == alone.results[0].optima[0]
        assert (runs.lower[i], runs.upper[i]) == tuple(map(float, run.bounds))


def test_each_function_is_called_once_for_each_tuple():
    calls = Counter()

    def counted(function):
        return lambda *arguments: calls.update([(function, arguments)]) or function(*arguments)

    options = {"m": 10, "criterion": counted(balanced), "thresholds": counted(closest)}
    npi.compare(DYSTROPHY, resample=100, **options).to_dict()
    npi.batch(np.random.default_rng(0).normal(size=(2, 3, 8)), held_out=True, **options | {"m": 9})
    assert set(calls.values()) == {1} and all(type(s[0]) is int for _, (s, _) in calls)


def test_values_that_no_float_tells_apart_are_compared_exactly():
    def rule(correct, n):
        return 1 + Fraction(correct == (1, 2), 10**30)

    data = {"A": [[1, 2, 3], [4, 5]]}
    assert npi.accuracy(data, thresholds=rule, held_out=False).tables[0].correct == (1, 2)


def test_probabilities_that_no_float_tells_from_one_are_compared_exactly():
    data = {"A": [range(1000), range(900, 1900)]}
    own = npi.compare(data, m=400, criterion=lambda s, m: min(s) >= 4, held_out=False)
    assert own.results[0].optima == npi.compare(data, m=400, proportions=0.01).results[0].optima


def test_reports_name_the_functions():
    result = npi.compare(DYSTROPHY, m=[5, 10], criterion=balanced, thresholds=closest, resample=100)
    assert (result.criterion_name, result.proportions) == (
        "balanced: At least 6 in each group, and 15 in all",
        None,
    )
    for format, layout in product(
        ("table", "markdown", "html", "latex"), ("short", "long", "wide")
    ):
        text = " ".join(result.render(format, layout=layout).split())
        assert "balanced: At least 6" in text and "the function closest" in text
        assert "Required" not in text and "does not depend on the diagnoses for m = 5" in text
    jsonschema.validate(result.to_dict(), SCHEMA)
    assert set(result.to_frame()["criterion"]) == {result.criterion_name}
    assert float(result.to_frame()["maximised_1"][0]) == pytest.approx(
        -((12 / 82) ** 2) - (6 / 38) ** 2
    )
    for ax in result.plot(), result.plot_thresholds()[0], result.plot_pairs()[0]:
        assert any("balanced" in text.get_text() for text in ax.texts)


def test_the_figure_of_thresholds_peaks_at_the_optimum():
    result = npi.compare(npi.datasets.load("pbc", tests="bili"), m=3, criterion=most)
    heights = result.plot_thresholds().collections[0].get_array()
    assert heights.max() == pytest.approx(float(result.results[0].lower))


def test_a_criterion_that_one_group_can_meet_has_a_note():
    result = npi.compare(DYSTROPHY, m=10, criterion=lambda s, m: max(s) == 10, held_out=False)
    assert sum("even a useless test" in note for note in result.notes) == 2
    assert not npi.compare(DYSTROPHY, m=10, criterion=balanced).notes


def test_a_validation_keeps_the_thresholds():
    first = npi.compare(DYSTROPHY, m=10, criterion=weighted, resample=100)
    later = {test: [keys[::2] for keys in own.keys] for test, own in DYSTROPHY.markers.items()}
    result = npi.compare(later, m=10, criterion=weighted, at=first)
    row, cut = result.performance("LD"), float(first.performance("LD").thresholds[0].value)
    assert row.correct == (sum(later["LD"][0] <= cut), sum(later["LD"][1] > cut))
    assert row.predicted == first.performance("LD").held_out and "predicted" in str(result)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("compare", {"m": 3, "criterion": lambda s, m: sum(s) >= 5}),
        ("accuracy", {}),
        ("totals", {"m": 2}),
        ("promise", {"m": 4, "probability": 0.5}),
        ("replicate", {"m": 20, "against": "H"}),
    ],
)
def test_every_analysis_takes_a_rule_and_pickles_without_it(name, options):
    study = npi.datasets.load("dystrophy", tests="CK,H,PK")
    result = getattr(npi, name)(study, thresholds=lambda s, n: min(s), resample=100, **options)
    restored = pickle.loads(pickle.dumps(result))
    assert restored.render(layout="long") == result.render(layout="long")
    assert restored.to_dict() == result.to_dict()


def test_a_function_does_not_pass_for_a_built_in_method():
    assert npi.accuracy(DYSTROPHY, thresholds=youden).tables[0].method == "youden()"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"criterion": lambda s, m: s[0] == 1},
            r"\(1, 0\), \(2, 2\)\) is True and .*\(2, 0\).*events",
        ),
        ({"criterion": lambda s, m: sum(s)}, r"True or False, but .*\(0, 0\), \(2, 2\)\) is 0"),
        ({"criterion": lambda s, m: s[1] > 0 or None}, r"\(0, 0\), \(2, 2\)\) is None"),
        ({"criterion": balanced}, r"even balanced\(\(2, 2\), \(2, 2\)\) is False"),
        ({"criterion": "balanced"}, "is a function"),
        ({"criterion": most, "proportions": 1}, "one of proportions= and criterion="),
        ({}, "one of proportions= and criterion="),
        ({"criterion": most, "thresholds": "npi-youden"}, "need proportions"),
        ({"criterion": most, "thresholds": "pairwise"}, "need proportions"),
        ({"proportions": 1, "thresholds": lambda s, n: math.nan}, r"\(82, 38\)\) is nan"),
        ({"proportions": 1, "thresholds": lambda s, n: s}, r"returns a number, but .*\(82, 38\)"),
        ({"proportions": 1, "thresholds": most}, r"returns a number, but most"),
    ],
)
def test_a_function_that_will_not_do_is_named_with_its_counts(options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.compare(DYSTROPHY, m=2, **options)


@pytest.mark.parametrize("option", ["criterion", "thresholds"])
def test_its_own_exception_reaches_the_user_with_the_counts(option):
    options = {"criterion": most, option: lambda s, size: 1 / s[0] > 1}
    with pytest.raises(ZeroDivisionError, match=r"raised by <lambda>\(\(0, "):
        npi.compare(DYSTROPHY, m=2, **options)


def test_too_large_a_request_is_refused_before_any_call():
    def never(*_):
        raise AssertionError

    with pytest.raises(npi.InputError, match="1,100,000 tuples"):
        npi.compare(DYSTROPHY, m=1100, criterion=never)
    with pytest.raises(npi.InputError, match="in all"):
        npi.compare(DYSTROPHY, m=range(1, 500), criterion=never)
    with pytest.raises(npi.InputError, match="2,000,000 choices"):
        npi.compare({"A": np.arange(3000).reshape(3, -1)}, m=1, proportions=1, thresholds=never)


def test_a_derivation_needs_the_papers_criterion():
    with pytest.raises(npi.InputError, match="criterion= does not apply"):
        npi.symbolic.derive({"A": [[1, 2], [3, 4]]}, m=3, criterion=most)


def test_counts_are_ranked_as_their_bounds_from_none_to_certain():
    # With everyone to be right, the upper probability is the product of (s + 1) / (n + 1).
    (criterion,) = tabulated(lambda correct, m: correct == m, [(1, 1)], [(2, 3)])
    correct = np.array(list(product(range(3), range(4)))).T
    ranks = CriterionBound(criterion, (2, 3), shifts=(1, 1)).ranks(correct)
    assert ranks.tolist() == np.unique((correct + 1).prod(axis=0), return_inverse=True)[1].tolist()


def test_a_criterion_may_be_called_just_as_often_as_the_limit(monkeypatch):
    monkeypatch.setattr(npi.limits, "CRITERION_CELLS", 12)
    assert tabulated(lambda correct, m: correct == m, [(2, 3)], [(5, 5)])[0].is_met.size == 12
    with pytest.raises(npi.InputError, match="at most 12 tuples"):
        tabulated(lambda correct, m: correct == m, [(3, 3)], [(5, 5)])


def test_the_probit_of_a_criterion_that_is_nearly_sure():
    (criterion,) = tabulated(lambda correct, _: any(correct), [(3, 4)], [(5, 5)])
    assert criterion_probit(criterion)((0.999, 0.999)).value == pytest.approx(norm.isf(1e-21))


def test_a_rule_may_try_just_as_many_choices_as_the_limit(monkeypatch):
    # Two thresholds in order, among the four gaps around three results, make ten choices.
    options = {"m": 1, "proportions": 1, "thresholds": lambda s, _: sum(s), "held_out": False}
    monkeypatch.setattr(npi.limits, "CHOICES_BY_FUNCTION", 10)
    assert npi.compare({"A": [[1], [2], [3]]}, **options).results[0].correct == (1, 1, 1)
    monkeypatch.setattr(npi.limits, "CHOICES_BY_FUNCTION", 9)
    with pytest.raises(npi.InputError, match="at most 9 choices"):
        npi.compare({"A": [[1], [2], [3]]}, **options)
