"""Standard errors, intervals and p-values: against pROC, SciPy and the definitions."""

import math
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

import npi_exact as npi
from tests.oracles import DATA, rows

DYSTROPHY = npi.datasets.load("dystrophy")
CK_AND_H, AT = npi.datasets.load("dystrophy", tests="CK,H"), {"CK": 54.1, "H": 87.75}
SEVEN_OF_TEN = {"m": 10, "proportions": 0.7}
Z = stats.norm.ppf(0.975)


def ends(interval):
    return interval.lower, interval.upper


def markers(seed, n, shifts=(1.5, 0.8), step=0.7):
    rng = np.random.default_rng(seed)
    return {
        test: [np.rint(rng.normal(g * shift, 1, size) / step) for g, size in enumerate(n)]
        for test, shift in zip("AB", shifts, strict=True)
    }


# From pROC 1.18.0 (Robin et al., 2011), by DeLong's method.
@pytest.mark.parametrize("row", rows(DATA / "expected-delong.csv"))
def test_standard_errors_equal_those_of_proc(row):
    result = npi.roc(DYSTROPHY)
    auc, error = float(row["auc"]), float(row["standard_error"])
    if row["minus"]:
        (found,) = (x for x in result.comparisons if x.tests == (row["test"], row["minus"]))
        assert float(found.difference) == approx(auc, rel=1e-12)
        assert found.p_value == approx(2 * stats.t.sf(abs(auc) / error, 37))
        assert ends(found.interval) == approx(stats.t.interval(0.95, 37, auc, error))
        assert found.firm == (found.p_value <= 0.05)
    else:
        (found,) = (x for x in result.results if x.test == row["test"])
        logits = stats.t.interval(0.95, 37, special.logit(auc), error / (auc * (1 - auc)))
        assert ends(found.interval) == approx(special.expit(logits))
    assert found.standard_error == approx(error, rel=1e-12)


def placement_values(groups):
    """Each person's share of the pairs or triples that are in order, with ties broken at random."""
    in_order = np.zeros(list(map(len, groups)))
    for place, own in zip(np.ndindex(in_order.shape), product(*groups), strict=True):
        if list(own) == sorted(own):
            in_order[place] = 1 / math.prod(math.factorial(own.count(x)) for x in set(own))
    return [np.moveaxis(in_order, g, 0).reshape(len(x), -1).mean(1) for g, x in enumerate(groups)]


def partial_influence(groups, fpr):
    """The slope of the area under the ROC polygon, as weight moves to each person."""
    cuts = np.append(np.inf, np.unique(np.concatenate(groups))[::-1])

    def area(group, person, step):
        weights = [np.full(len(x), 1 / len(x)) for x in groups]
        weights[group] *= 1 - step
        weights[group][person] += step
        x, y = ((own >= cuts[:, None]) @ w for own, w in zip(groups, weights, strict=True))
        x, y = np.append(x[x < fpr], fpr), np.append(y[x < fpr], np.interp(fpr, x, y))
        return np.diff(x) @ (y[1:] + y[:-1]) / 2

    return [
        np.array([(area(g, i, 1e-6) - area(g, i, -1e-6)) / 2e-6 for i in range(len(own))])
        for g, own in enumerate(groups)
    ]


@pytest.mark.parametrize("design", ["paired", "unpaired", "frequencies"])
@pytest.mark.parametrize("step", [0.01, 0.7, 2])
@pytest.mark.parametrize(("n", "fpr"), [((17, 12), None), ((37, 12), 0.3), ((9, 7, 8), None)])
def test_areas_and_volumes_with_ties(n, fpr, step, design):
    data = markers(1, n, step=step)
    if design != "paired":
        data["B"] = [group[2:] for group in data["B"]]
    study = npi.study(data, paired=design == "paired")
    if design == "frequencies":
        grades = np.unique(np.concatenate([*data["A"], *data["B"]]))
        tables = {t: [(x == grades[:, None]).sum(1).tolist() for x in data[t]] for t in data}
        study = npi.from_frequencies(tables)
    result = npi.roc(study, fpr=fpr)
    *found, lead = (x.partial if fpr else x for x in (*result.results, *result.comparisons))
    a, b = (partial_influence(x, fpr) if fpr else placement_values(x) for x in data.values())

    def error(values):
        return math.sqrt(sum(x.var(ddof=1) / len(x) for x in values))

    assert [area.standard_error for area in found] == approx([error(a), error(b)])
    if design == "paired":
        expected = error(map(np.subtract, a, b))
    else:
        larger = [max(x.var(ddof=1), y.var(ddof=1)) for x, y in zip(a, b, strict=True)]
        expected = math.sqrt(sum(v / len(x) for v, x in zip(larger * 2, a + b, strict=True)))
    t = float(found[0].empirical - found[1].empirical) / expected
    assert lead.standard_error == approx(expected)
    assert lead.p_value == approx(2 * stats.t.sf(abs(t), min(map(len, b)) - 1))


@pytest.mark.parametrize(("m", "n"), [(5, 5), (15, 40), (200, 3)])
def test_perfect_separation_has_newcombes_score_interval(m, n):
    def excess(auc):
        # Hanley and McNeil's variance, with the mean size for both groups: Newcombe's method 5.
        q = auc / (2 - auc) + 2 * auc**2 / (1 + auc) - 2 * auc**2
        return 1 - auc - Z * math.sqrt((auc * (1 - auc) + ((m + n) / 2 - 1) * q) / (m * n))

    limit, low, high = optimize.brentq(excess, 0.01, 1 - 1e-9), range(m), range(m, m + n)
    perfect, reversed_ = (npi.roc({"A": x}).results[0] for x in ([low, high], [high, low]))
    assert perfect.standard_error == 0
    assert ends(perfect.interval) == approx((limit, 1))
    assert ends(reversed_.interval) == approx((0, 1 - limit))


@pytest.mark.parametrize("results", [(0, 1), (1, 0), (1, 1), (0, 1, 2), (1, 1, 1), (2, 1, 0)])
@pytest.mark.parametrize("n", [1, 20, 50])
def test_no_interval_has_zero_width(results, n):
    data = {"A": [[x] * n for x in results]}
    (area,) = npi.roc(data, fpr=0.2 if len(results) == 2 else None).results
    for x in [area, *([area.partial] if n == 50 and area.partial else [])]:
        assert x.interval.lower <= float(x.empirical) <= x.interval.upper > x.interval.lower + 0.01
    (row,) = npi.compare(data, m=1, proportions=1).results
    assert 0 <= row.interval.lower <= float(row.held_out.lower)
    assert 1 >= row.interval.upper >= float(row.held_out.upper)
    assert row.interval.upper > row.interval.lower


def test_the_interval_of_a_test_without_a_mistake_reaches_1():
    (row,) = npi.compare({"A": [range(50), range(100, 150)]}, m=1, proportions=1).results
    assert min(row.held_out.correct) < 50 and row.interval.upper == 1


def test_a_lead_with_no_variance_is_not_firm():
    (lead,) = npi.roc({"A": [[0] * 30, [1] * 30], "B": [[1] * 30, [0] * 30]}).comparisons
    assert (lead.better, lead.standard_error) == ("A", 0)
    assert (lead.p_value, lead.interval, lead.firm) == (None, None, False)


def test_a_group_of_one_is_not_firm():
    data, at = {"A": [range(50), [99]], "B": [range(50, 100), [60]]}, {"A": 55, "B": 55}
    for result in (
        npi.roc(data),
        npi.totals(data, m=10, at=at),
        npi.compare(data, at=at, **SEVEN_OF_TEN),
    ):
        (lead,) = result.comparisons
        assert (lead.p_value, lead.firm, result.rankings[0].firm) == (None, False, False)


def test_reference_values():
    """They are from a separate implementation on SciPy, with numerical slopes."""
    result = npi.compare(CK_AND_H, at=AT, **SEVEN_OF_TEN)
    (lead,), (total,) = result.comparisons, npi.totals(CK_AND_H, m=10, at=AT).comparisons
    assert (lead.p_value, total.p_value) == approx((0.023784, 0.019162), abs=5e-7)
    assert lead.firm and total.firm
    assert ends(result.performance("CK").interval) == approx((0.59392, 0.98339), abs=5e-6)


def test_a_huge_m_leaves_the_interval_open_and_still_tells_tests_apart():
    result = npi.compare(CK_AND_H, at=AT, m=100_000, proportions=0.7)
    assert ends(result.performance("H").interval) == approx((0, 1), abs=1e-6)
    assert result.performance("CK").interval.upper == approx(1)
    clear = npi.from_counts({"A": ["190/200"] * 2, "B": ["110/200"] * 2})
    assert npi.compare(clear, m=100_000, proportions=0.7).comparisons[0].firm


def probit(p):
    return special.ndtri(stats.binom.sf(6, 10, p).prod(axis=-1))


def slopes(measure, p):
    return np.array([(measure(p + h) - measure(p - h)) / 2e-6 for h in 1e-6 * np.eye(len(p))])


@pytest.mark.parametrize("n", [(30, 20), (30, 20, 25)])
def test_a_tests_interval_is_the_delta_methods_at_its_held_out_counts(n):
    result = npi.compare(markers(2, n, (2, 1.8), 0.01), resample=100, **SEVEN_OF_TEN)
    for row in (*result.results, *result.rankings):
        expected, size = [], np.add(n, 1)
        for extra, side in ((0, -Z), (1, Z)):
            p = (np.array(row.held_out.correct, dtype=float) + extra) / size
            error = math.sqrt(slopes(probit, p) ** 2 @ (p * (1 - p) / size))
            expected.append(special.ndtr(probit(p) + side * error))
        if row in result.rankings:  # The first test keeps the upper end of its own interval.
            expected[1] = result.performance(row.test).interval.upper
        assert ends(row.interval) == approx(expected)


@pytest.mark.parametrize("n_b", [(40, 30), (200, 25)])
def test_counts_alone_are_unpaired_tests(n_b):
    n, correct = np.array([(40, 30), n_b]), np.array([(37, 26), (n_b[0] * 3 // 4, 19)])
    counts, data = {}, {}
    for test, s, size in zip("AB", correct.tolist(), n.tolist(), strict=True):
        counts[test] = list(zip(s, size, strict=True))
        data[test] = [np.repeat([g, 1 - g], [s[g], size[g] - s[g]]) for g in (0, 1)]
    p = (correct / n * n.min(axis=0) + 1) / (n.min(axis=0) + 2)
    for analysis, options, measure in [
        (npi.compare, SEVEN_OF_TEN, probit),
        (npi.totals, {"m": 10, "weights": (1, 3)}, lambda p: p @ [1, 3]),
    ]:
        variance = (
            np.array([slopes(measure, own) for own in p]) ** 2 * p * (1 - p) / (n + 2)
        ).sum()
        expected = 2 * stats.norm.sf(abs(measure(p[0]) - measure(p[1])) / math.sqrt(variance))
        from_results = analysis(npi.study(data, paired=False), at={"A": 0.5, "B": 0.5}, **options)
        for result in analysis(npi.from_counts(counts), **options), from_results:
            assert result.comparisons[0].p_value == approx(expected)


def test_a_verdict_does_not_depend_on_the_other_tests_named():
    def verdict(study):
        result = npi.compare(study, m=5, proportions=0.7)
        return next((x.p_value, x.firm) for x in result.comparisons if x.tests == ("CK", "PK"))

    assert verdict(npi.datasets.load("dystrophy", tests="CK,PK")) == verdict(DYSTROPHY)


def test_equal_tests_on_15_and_200_people_are_rarely_firm():
    rng, verdicts = np.random.default_rng(4), []
    for _ in range(100):
        right = {"A": rng.binomial(15, 0.96, 2).tolist(), "B": rng.binomial(200, 0.96, 2).tolist()}
        n = {"A": 15, "B": 200}
        tables = {t: [[x, n[t] - x], [n[t] - y, y]] for t, (x, y) in right.items()}
        counts = npi.from_counts({t: [(s, n[t]) for s in right[t]] for t in right})
        results = npi.compare(counts, **SEVEN_OF_TEN), npi.totals(counts, m=10)
        verdicts.append(
            [x.comparisons[0] for x in (*results, npi.roc(npi.from_frequencies(tables)))]
        )
    assert sum(compared.better == "B" for compared, *_ in verdicts) > 50
    assert np.sum([[x.firm for x in own] for own in verdicts], axis=0).max() <= 6


def test_roc_finds_the_better_of_two_nearly_perfect_tests():
    leads = [npi.roc(markers(i, (100, 100), (4, 3), 0.001)).comparisons[0] for i in range(100)]
    firm = [lead.better for lead in leads if lead.firm]
    assert len(firm) >= 45 and set(firm) == {"A"}
