"""Better than chance: against SciPy's tests, and on the designs where one test alone fails."""

import math

import numpy as np
import pytest
from scipy import stats

import npi_exact as npi


def delong_p(x, y):
    in_order = (np.sign(y - x[:, None]) + 1) / 2
    variance = sum(own.var(ddof=1) / len(own) for own in (in_order.mean(1), in_order.mean(0)))
    if not variance:
        return 0
    return stats.t.sf((in_order.mean() - 0.5) / math.sqrt(variance), min(len(x), len(y)) - 1)


def p_values(x, y):
    """Of the tests that must all pass for y to exceed x."""
    values = np.unique(np.append(x, y))
    if len(values) > 2:
        return stats.mannwhitneyu(x, y, alternative="less", method="asymptotic")[1], delong_p(x, y)
    table = [[(own == values[0]).sum(), (own != values[0]).sum()] for own in (x, y)]
    return (stats.fisher_exact(table, alternative="greater").pvalue,)


def panel(n):
    rng, data = np.random.default_rng(3), {}
    for i, shift in enumerate(np.linspace(-3, 3, 120) / (len(n) - 1)):
        groups = [rng.normal(g * shift, 1 + g * (i % 2), size) for g, size in enumerate(n)]
        data[f"T{i}"] = [[x, np.rint(x), 1.0 * (x > 0.5)][i % 3] for x in groups]
    return data


@pytest.mark.parametrize("n", [(25, 20), (25, 5, 20), (80, 10)])
def test_each_of_k_tests_is_tested_at_its_share_of_the_level(n):
    data = panel(n)
    forward = {test: p_values(groups[0], groups[-1]) for test, groups in data.items()}
    backward = {test: p_values(groups[-1], groups[0]) for test, groups in data.items()}

    def passing(found, level, combine=max):
        return tuple(test for test in data if combine(found[test]) <= level)

    chance, level = npi.roc(data).chance, 0.025 / len(data)
    assert chance.better == passing(forward, level)
    assert len(n) == 3 or chance.better != passing(forward, level, min)
    assert chance.reversed == passing(backward, level) != ()
    alone = tuple(test for test in data if npi.roc({test: data[test]}).chance.better)
    assert alone == passing(forward, 0.025) != chance.better


def test_counts_take_fishers_exact_test():
    for s in range(10, 21):
        p = stats.fisher_exact([[14, 6], [20 - s, s]], alternative="greater").pvalue
        result = npi.compare(npi.from_counts({"A": [(14, 20), (s, 20)]}), m=1, proportions=1)
        assert result.rankings[0].beats_chance == (p <= 0.025)


def test_a_p_value_of_exactly_the_level_passes():
    # Only one of 40 people is positive, and that is the one case.
    for controls, passes in ((39, True), (38, False)):
        counts = npi.from_counts({"A": [(controls, controls), (1, 1)]})
        assert npi.accuracy(counts).rankings[0].beats_chance is passes


def test_fishers_test_on_a_billion_people():
    for excess, passes in ((43_000, False), (44_500, True)):  # 1.96 standard errors are 43,827.
        counts = npi.from_counts({"A": [(5 * 10**8, 10**9), (5 * 10**8 + excess, 10**9)]})
        assert npi.compare(counts, m=1, proportions=1).rankings[0].beats_chance is passes


def test_without_a_variance_of_the_auc_mann_whitney_decides():
    assert npi.roc({"A": [range(10), range(10, 20)]}).chance.better == ("A",)
    assert npi.roc({"A": [range(3), range(3, 6)]}).chance.better == ()


def test_a_group_inside_an_interval_is_not_tested():
    result = npi.compare({"A": [range(20), range(9, 29)]}, inside="group 2", m=1, proportions=1)
    assert (result.chance, result.rankings[0].beats_chance) == (None, None)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: [rng.normal(0, 1, 500), rng.normal(0, 2, 10)],
        lambda rng: [rng.binomial(1, 0.03, n) for n in (100, 10)],
        lambda rng: [rng.binomial(1, 0.9, n) for n in (100, 10)],
    ],
    ids=["cases twice as spread", "rarely positive", "mostly positive"],
)
def test_ten_useless_tests_rarely_beat_chance(draw):
    rng = np.random.default_rng(0)
    studies = ({f"T{i}": draw(rng) for i in range(10)} for _ in range(100))
    assert sum(bool(npi.roc(data).chance.better) for data in studies) <= 9


def test_a_validation_spares_only_the_chosen_test_the_correction():
    first = {"A": [range(20), range(15, 35)], "B": [range(20), range(20)]}
    modest = [np.arange(20.0), np.arange(20) + 4.25]
    assert 0.025 / 2 < max(p_values(*modest)) <= 0.025
    second = {"A": modest, "B": modest}
    assert npi.roc(second).chance.better == ()
    assert npi.roc(second, at=npi.roc(first)).chance.better == ("A",)


@pytest.mark.parametrize(("cases", "is_noted"), [(9, True), (10, False)])
def test_with_under_ten_in_a_group_the_level_is_called_unreliable(cases, is_noted):
    passing, failing = (npi.roc({"A": [range(30), range(x, x + cases)]}) for x in (25, 11))
    assert ("unreliable" in "".join(passing.notes)) == is_noted
    assert ("unreliable" in str(failing)) == is_noted
