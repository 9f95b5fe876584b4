"""Corrections for optimism: against brute force, and on the cases that they are for."""

import copy
import csv
import math
import pickle
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import special, stats

import npi_exact as npi

M, REQUIRED, RESAMPLES, SEED = 5, 3, 100, 7
CRITERION = {"m": M, "proportions": Fraction(REQUIRED, M)}
FEW = {"resample": RESAMPLES, "seed": SEED}


def marker(rng, shift, n):
    return [rng.normal(group * shift, 1, size) for group, size in enumerate(n)]


def markers(seed, n=(14, 11), step=0.01, shifts=(1.6, 1.2)):
    """Two tests that are close, in whole multiples of a `step`."""
    rng = np.random.default_rng(seed)
    return {
        test: [np.rint(group / step).astype(int) for group in marker(rng, shift, n)]
        for test, shift in zip("AB", shifts, strict=True)
    }


def mapped(function, data):
    return {test: list(map(function, groups)) for test, groups in data.items()}


@cache
def tail(n, k):
    """The probability that `REQUIRED` or more of `M` fall in k of n + 1 intervals, interpolated."""
    if part := k % 1:
        return (1 - part) * tail(n, k - part) + part * tail(n, k - part + 1)
    k = min(max(int(k), 0), n + 1)

    def ways(k, i):
        return math.comb(k - 1 + i, i) if k else int(i == 0)

    orderings = sum(ways(k, i) * ways(n + 1 - k, M - i) for i in range(REQUIRED, M + 1))
    return Fraction(orderings, math.comb(n + M, n))


class BruteForce:
    """The bootstrap by its definition: each resample tries every choice of thresholds.

    `segments` has the group that each stretch between thresholds stands for.
    """

    def __init__(self, data, segments=(0, 1), method="lower", paired=True, at=None):
        self.segments, self.method, self.given, self.ranks = segments, method, {}, {}
        for test, groups in data.items():
            values = np.unique(np.concatenate(groups))
            self.ranks[test] = [values.searchsorted(group) for group in groups]
            if test in (at or {}):
                self.given[test] = (int((values <= at[test]).sum()) - 1,)
        self.order = sorted(data, key=lambda t: [sorted(group) for group in self.ranks[t]])
        self.samples, self.left_out, self.cuts, self.correct, self.original = {}, {}, {}, {}, {}
        for test, ranks in self.ranks.items():
            drawn = [self.draw(test, group, paired) for group in range(len(ranks))]
            drawn = list(zip(*drawn, strict=True))
            self.samples[test] = samples = [list(map(np.take, ranks, own)) for own in drawn]
            self.left_out[test] = [list(map(np.delete, ranks, own)) for own in drawn]
            self.cuts[test] = cuts = [self.fit(test, s, turn) for turn, s in enumerate(samples)]
            self.correct[test] = np.array(list(map(self.count, samples, cuts)))
            self.original[test] = np.array([self.count(ranks, own) for own in cuts])

    def draw(self, test, group, paired):
        keys = [self.ranks[t][group] for t in (self.order[::-1] if paired else [test])]
        people = sorted(range(len(keys[0])), key=lambda i: [own[i] for own in keys])
        stream = np.random.PCG64([SEED, 1 if paired else 1 + self.order.index(test), group])
        bits = stream.random_raw((RESAMPLES, len(people))).tolist()
        return [[people[(x >> 32) * len(row) >> 32] for x in row] for row in bits]

    def is_right(self, sample, cuts):
        return [
            np.take(self.segments, np.searchsorted(cuts, ranks)) == group
            for group, ranks in enumerate(sample)
        ]

    def count(self, sample, cuts):
        return [int(right.sum()) for right in self.is_right(sample, cuts)]

    def bounds(self, n, correct):
        lower = [s - (group in self.segments[1:-1]) for group, s in enumerate(correct)]
        upper = [s + self.segments.count(group) for group, s in enumerate(correct)]
        return tuple(math.prod(map(tail, n, k)) for k in (lower, upper))

    def fit(self, test, sample, turn):
        if test in self.given:
            return self.given[test]
        n, top = list(map(len, sample)), max(map(max, self.ranks[test]))
        below = {cut: [int((own <= cut).sum()) for own in sample] for cut in range(-1, top + 1)}
        gaps = {}  # Choices are the same if they divide each pair of neighbours alike.
        for cuts in combinations_with_replacement(below, len(self.segments) - 1):
            key = [below[cut][g] for i, cut in enumerate(cuts) for g in self.segments[i : i + 2]]
            gaps.setdefault(tuple(key), []).append(cuts)

        def score(key):
            correct = self.count(sample, gaps[key][0])
            if self.method == "lower":
                return self.bounds(n, correct)
            return sum(map(Fraction, correct, n)), math.prod(correct)

        scores = {key: score(key) for key in gaps}
        most = max(scores.values())
        best = [key for key in gaps if scores[key] == most]
        index = 0 if self.method == "lower" else (len(best) - 1) // 2
        if self.method == "youden" and len(best) % 2 == 0:
            index += sum(best[index]) % 2
        places = zip(*gaps[best[index]], strict=True)
        return tuple((min(own) + max(own) + turn % 2) // 2 for own in places)

    def held_out(self, test, correct):
        excess = (self.correct[test] - self.original[test]).sum(axis=0).tolist()
        return tuple(s - Fraction(x, RESAMPLES) for s, x in zip(correct, excess, strict=True))

    def held_out_of_first(self, row):
        def score(test, i):
            n, correct = list(map(len, self.ranks[test])), self.correct[test][i].tolist()
            lower = self.bounds(n, correct)[0] if self.method == "lower" else 0
            return lower, sum(map(Fraction, correct, n))

        right, people = np.zeros((2, len(row.n)), dtype=int)
        for i in range(RESAMPLES):
            first = max(reversed(self.order), key=lambda test: score(test, i))
            right += self.count(self.left_out[first][i], self.cuts[first][i])
            people += list(map(len, self.left_out[first][i]))
        left_out = sum(map(Fraction, right.tolist(), people.tolist()))
        gap = max(sum(map(Fraction, row.correct, row.n)) - left_out, 0)
        weights = [Fraction(1, n) for n in row.n]
        groups = zip(row.correct, row.n, weights, strict=True)
        return tuple(n * (Fraction(s, n) - gap * w / sum(weights)) for s, n, w in groups)


def alone(data, test, **case):
    """A test's own bootstrap, which knows of no other test."""
    return BruteForce({test: data[test]}, **case)


CASES = {
    "two groups": {},
    "youden": {"method": "youden", "n": (12, 12)},
    "ties": {"step": 1},
    "three groups": {"n": (8, 9, 7), "segments": (0, 1, 2), "step": 1, "shifts": (2.5, 2)},
    "inside": {"segments": (0, 1, 0), "step": 0.7},
    "unpaired": {"paired": False},
    "one threshold given": {"at": {"B": 60}},
    "all thresholds given": {"at": {"A": 80, "B": 60}},
}


@pytest.mark.parametrize("name", CASES)
def test_compare_agrees_with_brute_force(name):
    case = CASES[name].copy()
    data = markers(1, **{key: case.pop(key) for key in ("n", "step", "shifts") if key in case})
    if name == "unpaired":
        data["B"] = [group[2:] for group in data["B"]]
    study, oracle = npi.study(data, paired=name != "unpaired"), BruteForce(data, **case)
    options = {"thresholds": case.get("method"), "at": case.get("at")}
    inside = "group 2" if name == "inside" else None
    result = npi.compare(study, inside=inside, **options, **CRITERION, **FEW)

    def check(held_out, n, correct):
        assert held_out.correct == correct and any(s % 1 for s in correct)
        assert (held_out.lower, held_out.upper) == oracle.bounds(n, correct)

    for row in result.results:
        if row.test in oracle.given:
            assert row.held_out is None
        else:
            check(
                row.held_out, row.n, alone(data, row.test, **case).held_out(row.test, row.correct)
            )
    (ranking,), oracle.method = result.rankings, "lower"
    first = result.performance(ranking.test)
    check(ranking.held_out, first.n, oracle.held_out_of_first(first))


def test_accuracy_and_youdens_index_agree_with_brute_force():
    data = markers(2)
    result, areas = npi.accuracy(data, **FEW), npi.roc(data, **FEW).results
    for row, area in zip(result.tables, areas, strict=True):
        correct = alone(data, row.test, method="youden").held_out(row.test, row.correct)
        assert row.held_out.correct == area.youden.held_out.correct == correct
        assert area.youden.held_out.empirical == sum(map(Fraction, correct, row.n)) - 1
    (ranking,) = result.rankings
    (first,) = (row for row in result.tables if row.test == ranking.test)
    correct = BruteForce(data, method="youden").held_out_of_first(first)
    assert ranking.held_out.correct == correct
    intervals = ranking.specificity_interval, ranking.sensitivity_interval
    for found, s, own, n in zip(intervals, correct, first.held_out.correct, first.n, strict=True):
        low, high = (stats.binomtest(k, n).proportion_ci() for k in (math.floor(s), math.ceil(own)))
        assert (found.lower, found.upper) == pytest.approx((low.low, high.high))


@pytest.mark.parametrize(("n", "step"), [((14, 11), 0.01), ((14, 11), 1), ((8, 9, 7), 1)])
def test_the_first_area_is_the_pooled_one_of_the_people_left_out(n, step):
    def sixths(sample):
        grid = np.array(np.meshgrid(*sample)).reshape(len(n), -1)
        steps = np.diff(grid, axis=0)
        return int(np.take([6, 3, 1], (steps == 0).sum(0)) @ (steps >= 0).all(0))

    data, in_order, in_all = markers(4, n, step), 0, 0
    oracle, result = BruteForce(data, at={"A": 0, "B": 0}), npi.roc(data, **FEW)
    for i in range(RESAMPLES):
        first = max(oracle.order, key=lambda test: sixths(oracle.samples[test][i]))
        in_order += sixths(oracle.left_out[first][i])
        in_all += 6 * math.prod(map(len, oracle.left_out[first][i]))
    (ranking,) = result.rankings
    assert ranking.held_out.empirical == Fraction(in_order, in_all)
    (row,) = (row for row in result.results if row.test == ranking.test)
    own, moved = (special.logit([x.interval.lower, x.interval.upper]) for x in (row, ranking))
    assert moved == pytest.approx([own[0] - own.mean() + special.logit(in_order / in_all), own[1]])


@pytest.mark.parametrize("at", [None, {"B": 60}])
def test_the_discordance_in_totals_agrees_with_brute_force(at):
    data = markers(3, (30, 23), 0.1 if at is None else 0.01)
    oracle = BruteForce(data, method="youden", at=at)
    (lead,) = npi.totals(data, m=M, weights=(1, 3), at=at, **FEW).comparisons

    def only(samples, i):
        right = (oracle.is_right(samples[t], oracle.cuts[t][i]) for t in "AB")
        return np.array([[sum(x & ~y), sum(y & ~x)] for x, y in zip(*right, strict=True)]).T

    excess = [
        only({t: oracle.samples[t][i] for t in "AB"}, i) - only(oracle.ranks, i)
        for i in range(RESAMPLES)
    ]
    observed, found = (np.array([x.only_first, x.only_second]) for x in (lead, lead.held_out))
    errors = found - (observed - np.mean(excess, axis=0))
    assert abs(errors).max() <= 0.75 and abs(errors[0] - errors[1]).max() <= 0.5
    assert (found != observed).any()


def probit(p):
    return special.ndtri(stats.binom.sf(REQUIRED - 1, M, p).prod(axis=-1))


@pytest.mark.parametrize(
    ("weights", "method", "adds"),
    [(None, "lower", 0), (None, "youden", 1), ((1, 1), "youden", 0), ((1, 3), "youden", 1)],
)
def test_thresholds_fitted_to_another_aim_add_to_the_variance_of_a_lead(weights, method, adds):
    data = markers(6, (20, 17))
    if weights:
        result, measure = npi.totals(data, m=M, weights=weights, **FEW), lambda p: p @ weights
    else:
        result, measure = npi.compare(data, thresholds=method, **CRITERION, **FEW), probit
    size, lead, added, influence = np.array([22, 19]), 0, 0, []
    for row, sign in zip(result.results, (1, -1), strict=True):
        oracle = alone(data, row.test, method=method)
        p = (np.array(oracle.held_out(row.test, row.correct), dtype=float) + 1) / size
        lead += sign * measure(p)
        added += measure((oracle.original[row.test] + 1) / size).var()
        slopes = [(measure(p + h) - measure(p - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
        right = oracle.is_right(data[row.test], [float(row.thresholds[0].value)])
        # Every person twice, and then half a person for each cell of the paired table.
        cells = [0, 0, 1, 1] if sign == 1 else [0, 1, 0, 1]
        influence.append([x * np.r_[own, own, cells] for x, own in zip(slopes, right, strict=True)])
    variance = sum((a - b).var() / n for a, b, n in zip(*influence, size, strict=True))
    expected = 2 * stats.norm.sf(abs(lead) / math.sqrt(variance + adds * added))
    assert added > variance / 100
    assert result.comparisons[0].p_value == pytest.approx(expected)


def test_a_tests_held_out_figures_depend_on_the_seed_a_little_and_on_nothing_else():
    def of_ck(tests, m=10, **options):
        study = npi.datasets.load("dystrophy", tests=tests)
        rows = npi.compare(study, m=m, proportions=0.7, **options).results
        return next((x.held_out, x.interval) for x in rows if (x.test, x.m) == ("CK", (10, 10)))

    lower = {float(of_ck("CK", seed=seed)[0].lower) for seed in range(20)}
    assert len(lower) == 20 and 0.79 < min(lower) < max(lower) < 0.815
    assert of_ck("CK") == of_ck("H,CK") == of_ck("CK,H,PK,LD") == of_ck("CK,PK", "1..100")


@pytest.mark.parametrize("tests", ["CK,LD", "CK,H", "CK,H,PK,LD"])
def test_allowing_for_the_choice_of_test_never_raises_its_figures(tests):
    study = npi.datasets.load("dystrophy", tests=tests)
    result = npi.compare(study, m="1..4", proportions=(0.5, 0.7))
    for ranking in result.rankings:
        own = result.performance(ranking.test, ranking.m).held_out
        chosen, alone = (sum(np.divide(x.correct, (82, 38))) for x in (ranking.held_out, own))
        assert chosen <= alone


def test_independent_totals_are_held_out_at_the_rounded_counts():
    data = markers(3)
    result = npi.totals(data, m=M, independent=True, **FEW)
    counts = {
        row.test: [(round(s), n) for s, n in zip(correct, row.n, strict=True)]
        for row in result.results
        for correct in [alone(data, row.test, method="youden").held_out(row.test, row.correct)]
    }
    (plain,), (lead,) = npi.totals(npi.from_counts(counts), m=M).comparisons, result.comparisons
    assert (lead.held_out.greater, lead.held_out.at_least) == (plain.greater, plain.at_least)


def noise(seed, shift=0):
    rng = np.random.default_rng(seed)
    return {f"T{i}": marker(rng, shift, (30, 30)) for i in range(20)}


def test_noise_has_no_best_test_and_its_first_is_corrected_to_about_chance():
    truth, errors = stats.binom.sf(5, 10, 0.5) ** 2, []
    for seed in range(6):
        result = npi.compare(noise(seed), m=10, proportions=0.6, **FEW)
        (ranking,) = result.rankings
        assert (ranking.firm, ranking.beats_chance) == (False, False)
        errors.append(
            [float(x.lower) - truth for x in (result.performance(ranking.test), ranking.held_out)]
        )
    uncorrected, corrected = np.mean(errors, axis=0)
    assert uncorrected > 0.25 and abs(corrected) < 0.1


def test_the_promise_of_the_best_of_20_is_kept():
    def truth(row):
        t = float(row.thresholds[0].value)
        return stats.binom.sf(np.subtract(row.required, 1), 10, special.ndtr([t, 1 - t])).prod()

    offered, exact = [], []
    for seed in range(8):
        result = npi.promise(noise(seed, shift=1), m=10, probability=0.8, **FEW)
        (ranking,) = result.rankings
        assert ranking.held_out.lower >= 0.8
        offered += [truth(row) for row in ranking.performances if row.test == ranking.test]
        best = max(result.results, key=lambda x: (x.proportion, x.performance.lower))
        exact.append(truth(best.performance))
    assert np.mean(exact) < 0.7 and np.mean(offered) >= 0.8


def test_counts_alone_are_resampled_only_to_correct_the_choice_of_a_test():
    counts = {"A": [(16, 20), (12, 15)], "B": [(15, 20), (12, 15)]}
    data = {
        t: [np.repeat([g, 1 - g], [s, n - s]) for g, (s, n) in enumerate(counts[t])] for t in "AB"
    }
    oracle = BruteForce(data, paired=False, at={"A": 0.5, "B": 0.5})
    result = npi.compare(npi.from_counts(counts), **CRITERION, **FEW)
    assert [row.held_out for row in result.results] == [None, None]
    assert result.rankings[0].held_out.correct == oracle.held_out_of_first(result.performance("A"))
    one = npi.from_counts({"A": counts["A"]})
    assert npi.compare(one, **CRITERION).bootstrap is None
    with pytest.raises(npi.InputError, match="no effect"):
        npi.compare(one, **CRITERION, **FEW)


def test_two_cuts_that_nearly_tie_do_not_ruin_the_held_out_specificity():
    # The WFNS grade by outcome in pROC's aSAH data (Robin et al., 2011; Turck et al., 2010).
    study = npi.from_frequencies({"wfns": [[37, 20, 3, 8, 4], [2, 12, 1, 8, 18]]})
    assert round(float(npi.roc(study).results[0].empirical), 4) == 0.8237  # As pROC prints it.
    (table,) = npi.accuracy(study).tables
    assert table.correct == (60, 26)
    assert 0.78 < table.held_out.correct[0] / 72 <= 60 / 72


def test_totals_correct_a_fitted_marker_against_an_equal_one_at_a_given_threshold():
    rng, gaps = np.random.default_rng(2), []
    for _ in range(40):
        data = {test: marker(rng, 1, (20, 20)) for test in "AB"}
        (lead,) = npi.totals(data, m=10, at={"B": 0.5}, resample=200).comparisons
        # Being ahead less being behind, which for equal tests is 0.
        gaps.append([float(x.greater.lower + x.at_least.upper - 1) for x in (lead, lead.held_out)])
    uncorrected, corrected = np.mean(gaps, axis=0)
    assert uncorrected > 0.15 and abs(corrected) < 0.6 * uncorrected


def test_youdens_ties_favour_no_group():
    rng = np.random.default_rng(4)
    x, y = rng.normal(0, 1, (4000, 15)), rng.normal(1.2, 1, (4000, 15))
    # With its mirror image beside each sample, only the rule for ties can make the groups differ.
    runs = npi.batch([np.vstack([x, -y]), np.vstack([y, -x])], thresholds="youden", **CRITERION)
    specificity, sensitivity = runs.correct.mean(axis=0) / 15
    assert abs(specificity - sensitivity) < 0.005


@pytest.mark.parametrize(("n", "listed"), [(5, 4), (101, 100), (301, 100)])
def test_of_tied_optima_the_middle_one_is_taken_and_up_to_100_are_listed(n, listed):
    alternating = {"A": [range(0, 2 * n, 2), range(1, 2 * n, 2)]}
    (table,) = npi.accuracy(alternating, held_out=False).tables
    assert table.correct == ((n + 1) // 2,) * 2
    assert len({other.correct for other in table.others} - {table.correct}) == listed
    assert {sum(other.correct) for other in table.others} == {n + 1}


def simulated(study):
    """Everything that the resamples decide, by test."""
    result, (lead,) = (
        npi.compare(study, **CRITERION, **FEW),
        npi.totals(study, m=M, **FEW).comparisons,
    )
    only = lead.held_out.only_first, lead.held_out.only_second
    return (
        {row.test: (row.held_out, row.interval) for row in result.results},
        dict(zip(lead.tests, only, strict=True)),
        [round(x.p_value, 10) for x in (result.comparisons[0], lead)],
        result.rankings[0].held_out,
        npi.roc(study, **FEW).rankings[0].held_out.empirical,
    )


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("step", [0.01, 1])
def test_the_order_of_rows_and_tests_and_the_units_change_nothing(step, paired):
    data = markers(5, step=step)
    expected = simulated(npi.study(data, paired=paired))
    for same in (
        mapped(lambda group: np.random.default_rng(0).permutation(group), data),
        dict(reversed(data.items())),
        mapped(lambda group: np.exp(group / 100), data),
        mapped(lambda group: [f"{x}/7" for x in group], data),
    ):
        assert simulated(npi.study(same, paired=paired)) == expected
    negated = data | {"A": [-group for group in data["A"]]}
    assert simulated(npi.study(negated, decreasing="A", paired=paired)) == expected


def test_a_frequency_table_gives_what_its_rows_do():
    tables = {"A": [[9, 4, 0, 1, 0], [1, 2, 0, 3, 7]], "B": [[5, 4, 3, 2, 1], [1, 2, 3, 4, 2]]}
    rows = mapped(lambda counts: np.repeat(range(5), counts), tables)
    assert simulated(npi.from_frequencies(tables)) == simulated(npi.study(rows, paired=False))


def test_the_raw_stream_is_pinned():
    """If this fails, NumPy's raw stream has changed, and with it every held-out bound."""
    bits = np.random.PCG64([1, 1, 0]).random_raw(10).tolist()
    assert [(x >> 32) * 10 >> 32 for x in bits] == [3, 6, 5, 1, 8, 0, 0, 4, 9, 8]


ANALYSES = {
    "compare": lambda data, **options: npi.compare(data, **CRITERION, **options),
    "promise": lambda data, **options: npi.promise(data, m=M, probability=0.5, **options),
    "accuracy": npi.accuracy,
    "totals": lambda data, **options: npi.totals(data, m=M, **options),
    "roc": npi.roc,
}
every_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)


@pytest.fixture
def streams(monkeypatch):
    """The seeds of the streams that have been drawn from."""
    seeds = []

    class Watched(np.random.PCG64):
        def __init__(self, seed):
            seeds.append(seed)
            super().__init__(seed)

    monkeypatch.setattr(np.random, "PCG64", Watched)
    return seeds


@every_analysis
def test_nothing_is_drawn_until_it_is_read(analysis, streams):
    result = analysis(markers(1))
    assert result.results and not streams
    result.to_dict()
    assert streams


def test_an_areas_interval_and_p_value_draw_nothing(streams):
    result = npi.roc(markers(1, (34, 11)), fpr=0.3)
    for row in (*result.results, *result.comparisons):
        assert row.interval and row.partial.interval and row.standard_error
    assert result.comparisons[0].p_value == result.rankings[0].p_value > 0
    assert result.chance.better and not streams
    assert result.rankings[0].held_out and streams


def values_of(document, *keys):
    """Those under these keys, at any depth."""
    if isinstance(document, list):
        return [x for part in document for x in values_of(part, *keys)]
    if isinstance(document, dict):
        return [document[k] for k in keys if k in document] + values_of([*document.values()], *keys)
    return []


@every_analysis
def test_npi_alone_has_none_of_these_fields_and_draws_nothing(analysis, streams):
    result = analysis(markers(1), held_out=False)
    document = result.to_dict()
    if analysis is npi.accuracy:
        assert all(row.pop("interval") for row in document["results"])
    keys = "held_out interval standard_error p_value firm rival beats_chance chance bootstrap"
    found = values_of(document, *keys.split())
    assert len(found) > 8 and found == [None] * len(found)
    assert result.render() and not streams


@every_analysis
def test_noise_opens_with_chance_and_is_never_called_best(analysis):
    text = analysis(dict(list(noise(0).items())[:5]), **FEW).render()
    assert text.startswith("None of the 5 tests is significantly better than chance")
    assert "the best test" not in " ".join(text.split())


@every_analysis
def test_fewer_than_100_resamples_are_refused(analysis):
    with pytest.raises(npi.InputError, match="100"):
        analysis(markers(1), resample=99)
    assert analysis(markers(1), resample=100).bootstrap.resamples == 100


@every_analysis
@pytest.mark.parametrize("dtype", [float, int])
def test_refilling_the_arrays_afterwards_changes_nothing(analysis, dtype):
    data = mapped(lambda group: group.astype(dtype), markers(1))
    expected, result = analysis(data, **FEW).to_dict(), analysis(data, **FEW)
    for group in (*data["A"], *data["B"]):
        group[:] = np.arange(len(group))
    assert result.to_dict() == expected


@every_analysis
def test_a_copy_is_the_same_whether_it_is_made_before_reading_or_after(analysis):
    result = analysis(markers(1), **FEW)
    copiers = copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))
    before = [copier(result) for copier in copiers]
    expected = result.to_dict()
    for same in (*before, *(copier(result) for copier in copiers)):
        assert same.to_dict() == expected


@pytest.mark.parametrize(
    ("groups", "options"),
    [(2, {}), (3, {}), (2, {"thresholds": "youden"}), (2, {"decreasing": True})],
)
def test_each_row_of_a_batch_is_as_compare_has_it(groups, options):
    rng, falls = np.random.default_rng(6), options.get("decreasing")
    arrays = [rng.normal(-g if falls else g, 1, (3, 12)).round(1) for g in range(groups)]
    same = options | {"decreasing": "A" if falls else ()}
    expected = [
        npi.compare({"A": sample}, **CRITERION, **same).results[0].held_out
        for sample in zip(*arrays, strict=True)
    ]
    runs = npi.batch(arrays, held_out=True, **CRITERION, **options)
    for array in arrays:
        array[:] = 0
    assert list(runs.held_out) == expected and None not in expected


def of_size(*people):
    """Unpaired graded tests, on so many people each."""
    tables = [[[3 * k, k, k], [k, k + i, 3 * k - i]] for i, k in enumerate(n // 10 for n in people)]
    return npi.from_frequencies({f"T{i}": table for i, table in enumerate(tables)})


@pytest.mark.parametrize(("people", "resamples"), [(100, 1000), (20_000, 500), (50_000, 200)])
def test_the_default_number_of_resamples_depends_on_the_test_alone(people, resamples):
    for study, m in [(of_size(people), 5), (of_size(*[people] * 4), "1..10")]:
        assert npi.compare(study, m=m, proportions=0.6).bootstrap.resamples == resamples


def test_a_larger_test_beside_it_changes_none_of_a_tests_figures():
    rows = [npi.compare(of_size(*n), **CRITERION).results[0] for n in [(100,), (100, 50_000)]]
    assert rows[0].held_out == rows[1].held_out is not None


def test_two_tests_on_1000_per_group_over_100_values_of_m_are_resampled():
    result = npi.compare(markers(1, (1000, 1000)), m="1..100", proportions=0.7)
    assert result.bootstrap.resamples == 1000


@every_analysis
def test_past_the_limit_only_the_held_out_figures_are_absent(analysis):
    def table(result):
        return list(csv.DictReader(result.render("csv").splitlines()))

    result = analysis(of_size(50_010, 50_010))
    assert set(values_of(result.to_dict(), "held_out", "bootstrap")) == {None}
    assert 0 < result.rankings[0].p_value <= 1 and result.rankings[0].beats_chance
    assert "50,010 people" in result.notes[-1]
    columns = table(analysis(of_size(100, 100)))[0].keys()
    for row in table(result):
        assert row.keys() == columns
        assert {row[column] for column in row if "held_out" in column} == {""}
    assert analysis(of_size(50_010, 50_010), resample=100).bootstrap.resamples == 100


@pytest.mark.parametrize(
    ("people", "m", "cause"),
    [
        ([100, 60_000], 5, "The 60,000 people of 'T1' are too many"),
        ([50_000] * 2, 30_000, "m = 30,000 is too large"),
        ([10_000] * 2, "1..200", "A sweep over 200 values of m is too long"),
        ([10_000] * 40, 5, "40 tests on 10,000 people are too many"),
    ],
)
def test_the_note_names_what_is_too_large(people, m, cause):
    inside = "group 2" if m == 30_000 else None  # With one threshold it takes a far larger m.
    result = npi.compare(of_size(*people), m=m, proportions=0.6, inside=inside, arithmetic="float")
    assert result.bootstrap is None and cause in result.notes[-1]


@pytest.mark.parametrize("name", ["compare", "totals", "roc"])
def test_without_an_indication_nothing_is_firm(name):
    groups = markers(1)["A"]
    (verdict,) = ANALYSES[name]({"A": groups, "B": groups}).comparisons
    assert (verdict.better, verdict.firm) == (None, False)


@pytest.mark.parametrize(("shifts", "firm"), [((4, 0.2), True), ((1, 1), False)])
def test_more_groups_an_inside_group_the_vus_and_the_partial_auc_have_firmness(shifts, firm):
    two, three = (markers(1, (30,) * groups, shifts=shifts) for groups in (2, 3))
    verdicts = [
        npi.compare(three, **CRITERION, **FEW).comparisons[0],
        npi.compare(two, inside="group 2", **CRITERION, **FEW).comparisons[0],
        npi.roc(three, **FEW).comparisons[0],
        npi.roc(two, fpr=0.4, **FEW).comparisons[0].partial,
    ]
    assert [verdict.firm for verdict in verdicts] == [firm] * 4


def test_a_test_is_firmly_best_only_if_it_is_firm_against_every_other():
    data = markers(1, (30, 30), shifts=(3.5, 0))
    assert npi.compare(data, **CRITERION).rankings[0].firm is True
    rival = markers(2, (30, 30), shifts=(3, 0))["A"]
    assert npi.compare(data | {"C": rival}, **CRITERION).rankings[0].firm is False


def test_a_promise_keeps_its_proportion_in_every_resample():
    data = markers(2, (25, 25))
    for promise in npi.promise(data, m=[5, 10], probability=0.6, **FEW).results:
        row = promise.performance
        fixed = npi.compare(data, m_per_group=row.m, proportions=promise.proportion, **FEW)
        assert row.held_out == fixed.performance(row.test).held_out


def test_a_sweep_gives_what_each_m_does_alone():
    data, sizes = markers(2, shifts=(1.5, 1.2)), [1, 2, 5, 9]
    for analysis in npi.compare, npi.totals:
        swept = analysis(data, m=sizes, proportions=(0.4, 0.8), thresholds="lower", **FEW).to_dict()
        alone = [
            analysis(data, m=m, proportions=(0.4, 0.8), thresholds="lower", **FEW).to_dict()
            for m in sizes
        ]
        for key in "results", "comparisons":
            assert all(row in swept[key] for document in alone for row in document[key])


@every_analysis
@pytest.mark.parametrize(
    "groups", [[[1], [2]], [[2], [1]], [[1, 1], [1, 1]], [[5, 6, 7], [1, 2]], [[1, 3], [2]]]
)
def test_tiny_constant_and_reversed_samples_keep_their_counts_within_0_to_n(analysis, groups):
    result = analysis({"A": groups, "B": [list(range(len(own))) for own in groups]}, **FEW)
    document = result.to_dict()
    for row in document.get("tables", document["results"]):
        if held_out := row.get("youden", row)["held_out"]:
            assert all(0 <= s <= n for s, n in zip(held_out["correct"], row["n"], strict=True))
    assert result.render() and result.render(layout="long")


def test_resampling_works_without_the_held_out_bounds():
    data = markers(1)
    both, alone = (npi.compare(data, held_out=x, **CRITERION, **FEW) for x in (True, False))
    assert alone.resampling and alone.to_dict()["resampling"] == both.to_dict()["resampling"]
    assert [row.held_out for row in (*alone.results, *alone.rankings)] == [None] * 3
    neither = npi.compare(data, held_out=False, **CRITERION)
    assert (neither.resampling, neither.comparisons[0].firm) == (None, None)
