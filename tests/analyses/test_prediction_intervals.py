"""What a first data set predicts of a second, against SciPy's beta-binomial quantiles."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import npi_exact as npi
from npi_exact.analyses.pipeline.validation import FirstCounts, prediction_intervals
from npi_exact.core.criterion import Rule

CRITERION = {"m": 5, "proportions": 0.6}


def quantile(n, m, k, level):
    """In whole numbers, as a level such as 1/40 can be met exactly."""
    if not 0 < k <= n:
        return 0 if k <= 0 else m
    ways = (math.comb(k - 1 + i, i) * math.comb(n - k + m - i, m - i) for i in range(m + 1))
    cumulative = np.cumsum(list(ways), dtype=object)
    return int(np.argmax(cumulative >= level * math.comb(n + m, n)))


def expected(n, m, low, high, offsets=(0, 1)):
    return (
        quantile(n, m, math.floor(low) + offsets[0], Fraction(1, 40)),
        quantile(n, m, math.ceil(high) + offsets[1], Fraction(39, 40)),
    )


def of_one_group(n, m, count):
    counts = (Fraction(count),) * 2
    return prediction_intervals(Rule.of(2), FirstCounts((n, n), counts, counts), (m, m))[0]


def test_every_small_case():
    for n, m in [(1, 1), (39, 1), (1, 39), (79, 1), (3, 79), (14, 2), (12, 30)]:
        for s in range(n + 1):
            assert of_one_group(n, m, s) == expected(n, m, s, s)
    assert of_one_group(82, 100, "69.6") == (71, 94)


def test_large_groups():
    low, high = of_one_group(50_000, 200_000, 40_000)
    assert low == stats.betabinom.ppf(0.025, 200_000, 40_000, 10_001)
    assert high == stats.betabinom.ppf(0.975, 200_000, 40_001, 10_000)


def data(seed, n, shifts=(1.6, 1.3)):
    rng = np.random.default_rng(seed)
    return {
        test: [rng.normal(g * shift, 1, size) for g, size in enumerate(n)]
        for test, shift in zip("AB", shifts, strict=True)
    }


@pytest.mark.parametrize(
    ("groups", "inside", "offsets"),
    [
        (2, None, [(0, 1), (0, 1)]),
        (3, None, [(0, 1), (-1, 1), (0, 1)]),
        (2, "group 2", [(0, 2), (-1, 1)]),
    ],
)
def test_only_the_chosen_tests_lower_end_allows_for_its_choice(groups, inside, offsets):
    n, m = (30, 25, 20)[:groups], (40, 50, 15)[:groups]
    first = npi.compare(data(1, n), inside=inside, **CRITERION)
    second = npi.compare(data(2, m), inside=inside, at=first, **CRITERION)
    (ranking,) = first.rankings
    for before, after in zip(first.results, second.results, strict=True):
        own = before.held_out.correct
        low = ranking.held_out.correct if ranking.test == before.test else own
        assert after.prediction_intervals == tuple(map(expected, n, m, low, own, offsets))
        assert after.predicted == before.held_out and before.prediction_intervals is None
    assert ranking.held_out.correct != first.performance(ranking.test).held_out.correct
    assert "lower ends allow for" in " ".join(str(second).split())


def test_a_given_threshold_uses_its_observed_count_and_a_combination_its_out_of_bag_count():
    n, m = (30, 25), (40, 50)
    first = npi.accuracy({"A": data(1, n)["A"]}, at={"A": 0.8})
    (table,), correct = (
        npi.accuracy({"A": data(2, m)["A"]}, at=first).tables,
        first.tables[0].correct,
    )
    assert table.prediction_intervals == tuple(map(expected, n, m, correct, correct))
    first = npi.accuracy(npi.combine(data(1, n)))
    held_out, table = (
        first.tables[-1].held_out.correct,
        npi.accuracy(data(2, m), at=first).tables[-1],
    )
    assert table.prediction_intervals == tuple(map(expected, n, m, held_out, held_out))


def test_without_held_out_counts_there_is_no_interval():
    first = npi.compare(data(1, (30, 25)), held_out=False, **CRITERION)
    rows = npi.compare(data(2, (40, 50)), at=first, **CRITERION).results
    assert [(row.prediction_intervals, row.predicted) for row in rows] == [(None, None)] * 2
    first = npi.compare(data(1, (30, 25)), held_out=False, at={"A": 0.8, "B": 0.6}, **CRITERION)
    for row in npi.compare(data(2, (40, 50)), at=first, **CRITERION).results:
        assert (row.prediction_intervals is None) == (row.test == first.rankings[0].test)


@pytest.mark.parametrize(
    "analysis",
    [
        lambda x: npi.totals(x, m=5),
        lambda x: npi.promise(x, m=10, probability=0.8),
        lambda x: npi.compare(x, **CRITERION),
        npi.accuracy,
    ],
)
def test_any_analysis_of_counts_predicts_them_even_from_a_pickle(analysis):
    first, later = analysis(data(1, (30, 25), (2.5, 0.8))), data(2, (40, 50))
    tables = npi.accuracy(later, at=first).tables
    assert all(table.prediction_intervals for table in tables)
    assert npi.accuracy(later, at=pickle.loads(pickle.dumps(first))).tables == tables


def test_json_and_csv_have_the_intervals():
    first = npi.compare(data(1, (30, 25)), **CRITERION)
    second = npi.compare(data(2, (40, 50)), at=first, **CRITERION)
    (a, b), (c, d) = second.results[0].prediction_intervals
    assert second.to_dict()["results"][0]["prediction_intervals"] == [[a, b], [c, d]]
    row = second.to_frame().iloc[0]
    assert (row.prediction_interval_lower_2, row.prediction_interval_upper_1) == (c, b)


def test_roc_and_totals_predict_each_tests_own_figures():
    first, later = npi.roc(data(1, (30, 25))), data(2, (40, 50))
    for before, after in zip(first.results, npi.roc(later, at=first).results, strict=True):
        assert (after.predicted.empirical, after.predicted.interval) == (
            before.empirical,
            before.interval,
        )
    first = npi.totals(data(1, (30, 25)), m=5)
    (lead,) = npi.totals(later, m=5, at=first).comparisons
    assert lead.predicted == first.comparisons[0].held_out
