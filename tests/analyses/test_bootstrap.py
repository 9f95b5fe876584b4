"""Held-out bounds and firm verdicts: against brute force, and on the cases that they are for."""

import copy
import math
import pickle
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import npi_exact as npi
from npi_exact import limits
from npi_exact.analyses.bootstrap import Bootstrap

M, REQUIRED, RESAMPLES, SEED = 5, 3, 40, 7
CRITERION = {"m": M, "proportions": Fraction(REQUIRED, M)}
FEW = {"resample": RESAMPLES, "seed": SEED}


def marker(rng, shift, n):
    return [rng.normal(group * shift, 1, size) for group, size in enumerate(n)]


def markers(seed, n=(14, 11), step=0.01, shifts=(3.5, 1.2)):
    """A good test and a poor one, in whole multiples of a `step`."""
    rng = np.random.default_rng(seed)
    return {
        test: [np.rint(group / step).astype(int) for group in marker(rng, shift, n)]
        for test, shift in zip("AB", shifts, strict=True)
    }


def mapped(function, data):
    return {test: list(map(function, groups)) for test, groups in data.items()}


@cache
def tail(n, k):
    """The probability that at least `REQUIRED` of `M` fall in k of the n + 1 intervals."""
    k = min(max(k, 0), n + 1)

    def ways(k, i):
        return math.comb(k - 1 + i, i) if k else int(i == 0)

    orderings = sum(ways(k, i) * ways(n + 1 - k, M - i) for i in range(REQUIRED, M + 1))
    return Fraction(orderings, math.comb(n + M, n))


def draw(bits, below):
    return (int(bits) >> 32) * below >> 32


class BruteForce:
    """The bootstrap by its definition: one resample at a time, trying every choice of thresholds.

    `segments` has the group that each stretch between thresholds stands for.
    """

    def __init__(self, data, segments, method="lower", paired=True, at=None):
        self.segments, self.method, self.given, self.ranks = segments, method, {}, {}
        for test, groups in data.items():
            values = np.unique(np.concatenate(groups))
            self.ranks[test] = [values.searchsorted(group) for group in groups]
            if test in (at or {}):
                self.given[test] = (int((values <= at[test]).sum()) - 1,)
        self.order = sorted(data, key=lambda t: [sorted(group) for group in self.ranks[t]])
        self.samples, self.cuts, self.correct, self.original = {}, {}, {}, {}
        for test in data:
            self.samples[test] = samples = self.resample(test, paired)
            self.cuts[test] = cuts = [self.fit(test, s, turn) for turn, s in enumerate(samples)]
            self.correct[test] = np.array(list(map(self.count, samples, cuts)))
            self.original[test] = np.array([self.count(self.ranks[test], own) for own in cuts])
        self.unseen = np.zeros((RESAMPLES, max(segments) + 1))
        stream = np.random.PCG64([SEED, 0, 0])
        for row in self.unseen:
            chance, people = int(stream.random_raw()) / 2**64, 0
            while (chance := chance - math.exp(-1) / math.factorial(people)) > 0:
                people += 1
            row[draw(stream.random_raw(), len(row))] = people

    def resample(self, test, paired):
        by_group = []
        for group, ranks in enumerate(self.ranks[test]):
            keys = [self.ranks[t][group] for t in reversed(self.order)] if paired else [ranks]
            people = [own for _, own in sorted(zip(zip(*keys, strict=True), ranks, strict=True))]
            stream = np.random.PCG64([SEED, 1 if paired else 1 + self.order.index(test), group])
            drawn = stream.random_raw((RESAMPLES, len(people)))
            by_group.append([np.array([people[draw(x, len(row))] for x in row]) for row in drawn])
        return list(zip(*by_group, strict=True))

    def is_right(self, sample, cuts):
        return [
            np.take(self.segments, np.searchsorted(cuts, ranks)) == group
            for group, ranks in enumerate(sample)
        ]

    def count(self, sample, cuts):
        return [int(right.sum()) for right in self.is_right(sample, cuts)]

    def lower_intervals(self, correct):
        return [s - (group in self.segments[1:-1]) for group, s in enumerate(correct)]

    def bounds(self, n, correct):
        upper = [s + self.segments.count(group) for group, s in enumerate(correct)]
        return tuple(math.prod(map(tail, n, k)) for k in (self.lower_intervals(correct), upper))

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

    def optimism(self, test):
        return (self.correct[test] - self.original[test]).mean(axis=0) * (test not in self.given)

    def held_out(self, row):
        return less(row.correct, self.optimism(row.test), row.n)

    def held_out_of_best(self, row):
        excess = np.zeros(len(row.n))
        for i in range(RESAMPLES):
            n = {test: list(map(len, self.ranks[test])) for test in self.order}
            lower = {t: self.bounds(n[t], self.correct[t][i].tolist())[0] for t in self.order}
            best = max(lower, key=lower.get)
            gains = self.correct[best] - self.original[best]
            gain = gains[i] - gains.mean(axis=0) * (best in self.given)
            excess += gain * np.divide(row.n, n[best])
        return less(row.correct, excess / RESAMPLES, row.n)

    def corrected(self, test):
        return self.correct[test] - self.optimism(test)

    def log_lower(self, test, counts):
        """Minus infinity where a count borders on a probability of 0."""
        n, total = list(map(len, self.ranks[test])), 0
        for size, k in zip(n, self.lower_intervals(np.clip(counts, 0, n)), strict=True):
            if k < 1:
                return -math.inf
            low, high = (math.log(tail(size, int(k) + up)) for up in (0, 1))
            total += low + k % 1 * (high - low)
        return total

    def leads(self, better, worse):
        counts = zip(self.corrected(better) - self.unseen, self.corrected(worse), strict=True)
        return np.array([self.log_lower(better, a) - self.log_lower(worse, b) for a, b in counts])


def less(counts, optimism, n):
    return tuple(np.clip(np.rint(np.round(counts - optimism, 9)), 0, n).astype(int).tolist())


@pytest.fixture
def leads(monkeypatch):
    """The leads that decide firmness, resample by resample: they tell more than a yes or no."""
    seen, stays_ahead = [], Bootstrap.stays_ahead
    monkeypatch.setattr(
        Bootstrap, "stays_ahead", lambda self, own: seen.append(own) or stays_ahead(self, own)
    )
    return seen


def is_firm(leads):
    return np.mean(leads > 1e-12) >= 0.975


CASES = {
    "two groups": {},
    "youden": {"method": "youden", "n": (12, 12)},
    "ties": {"step": 1},
    "three groups": {"n": (8, 9, 7), "segments": (0, 1, 2), "step": 0.7, "shifts": (4, 2)},
    "inside": {"segments": (0, 1, 0), "step": 0.7},
    "decreasing": {"decreasing": True},
    "unpaired": {"paired": False},
    "one threshold given": {"at": {"B": 60}},
    "all thresholds given": {"at": {"A": 80, "B": 60}, "shifts": (1.5, 1.2)},
}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", CASES)
def test_compare_agrees_with_brute_force(name, seed, leads):
    case = {"segments": (0, 1), "method": "lower", "paired": True, "at": None}
    case |= {key: x for key, x in CASES[name].items() if key in case}
    data = markers(seed, **{k: x for k, x in CASES[name].items() if k in ("n", "step", "shifts")})
    if not case["paired"]:
        data["B"] = [group[2:] for group in data["B"]]
    oracle = BruteForce(data, **case)
    if name == "decreasing":
        study = npi.study(mapped(np.negative, data), decreasing=["A", "B"])
    else:
        study = npi.study(data, paired=case["paired"])
    inside = "group 2" if name == "inside" else None
    method = None if name == "all thresholds given" else case["method"]
    options = {"thresholds": method, "at": case["at"], "inside": inside}
    result = npi.compare(study, **options, **CRITERION, **FEW)
    for row in result.results:
        if row.test in oracle.given:
            assert row.held_out is None
            continue
        cuts = result.bootstrap.replicates(row.test, row.criterion).cuts
        assert list(map(tuple, cuts.tolist())) == oracle.cuts[row.test]
        assert row.held_out.correct == oracle.held_out(row)
        assert (row.held_out.lower, row.held_out.upper) == oracle.bounds(
            row.n, row.held_out.correct
        )
    (verdict,), (ranking,) = result.comparisons, result.rankings
    assert ranking.held_out.correct == oracle.held_out_of_best(result.performance(ranking.order[0]))
    expected = oracle.leads(*ranking.order)
    assert verdict.firm == is_firm(expected)
    finite = np.isfinite(expected)
    assert finite.mean() > 0.8
    assert leads[-1][finite] == pytest.approx(expected[finite], abs=1e-9)


@pytest.mark.parametrize("at", [None, {"B": 60}])
@pytest.mark.parametrize("independent", [False, True])
def test_totals_agree_with_brute_force(independent, at, leads):
    data, weights = markers(3), (1, 3)
    oracle = BruteForce(data, (0, 1), "youden", at=at)
    result = npi.totals(data, m=M, weights=weights, at=at, independent=independent, **FEW)
    (lead,), (a, b) = result.comparisons, result.results
    expected = (oracle.corrected("A") - oracle.unseen - oracle.corrected("B")) / a.n @ weights
    assert (lead.better, lead.firm) == ("A", is_firm(expected))
    assert leads[-1] / abs(leads[-1]).max() == pytest.approx(expected / abs(expected).max())
    if independent:
        counts = {r.test: list(zip(oracle.held_out(r), r.n, strict=True)) for r in (a, b)}
        (plain,) = npi.totals(npi.from_counts(counts), m=M, weights=weights).comparisons
        assert (lead.held_out.greater, lead.held_out.at_least) == (plain.greater, plain.at_least)
        return

    def alone(samples, i):
        right = (oracle.is_right(samples[t], oracle.cuts[t][i]) for t in "AB")
        return np.array([[sum(x & ~y), sum(y & ~x)] for x, y in zip(*right, strict=True)]).T

    excess = [
        alone({t: oracle.samples[t][i] for t in "AB"}, i) - alone(oracle.ranks, i)
        for i in range(RESAMPLES)
    ]
    first, second = np.mean(excess, axis=0)
    first, second = lead.only_first - first, lead.only_second - second
    assert abs(lead.held_out.only_first - first).max() <= 0.75
    assert (
        abs(np.subtract(lead.held_out.only_first, lead.held_out.only_second) - first + second).max()
        <= 0.5
    )


@pytest.mark.parametrize("step", [0.01, 1])
def test_roc_agrees_with_brute_force(step, leads):
    data = markers(4, step=step)
    oracle, result = BruteForce(data, (0, 1), "youden"), npi.roc(data, **FEW)

    def lower_auc(sample, unseen):
        x, y = sample
        # An unseen X takes the place of the lowest, and an unseen Y that of an average one.
        in_order = sum(a < b for a, b in product(sorted(x)[int(unseen[0]) :], y))
        return in_order * (1 - unseen[1] / len(y)) / ((len(x) + 1) * (len(y) + 1))

    samples = zip(oracle.samples["A"], oracle.samples["B"], oracle.unseen, strict=True)
    expected = np.array([lower_auc(a, unseen) - lower_auc(b, (0, 0)) for a, b, unseen in samples])
    assert result.comparisons[0].firm == is_firm(expected)
    assert leads[-1] == pytest.approx(expected)
    for row in result.results:
        correct = less(row.youden.empirical.correct, oracle.optimism(row.test), row.n)
        assert row.youden.held_out.correct == correct
        assert row.youden.held_out.empirical == sum(map(Fraction, correct, row.n)) - 1


def test_a_lead_is_firm_from_39_resamples_in_40():
    bootstrap = npi.compare(markers(1), **CRITERION, **FEW).bootstrap
    assert bootstrap.stays_ahead(np.arange(40.0))
    assert not bootstrap.stays_ahead(np.arange(40.0) - 1)


def test_equal_markers_are_often_strong_but_rarely_firm():
    rng = np.random.default_rng(1)

    def verdicts(shifts, studies):
        for _ in range(studies):
            data = {t: marker(rng, shift, (50, 50)) for t, shift in zip("AB", shifts, strict=True)}
            compared = npi.compare(data, m=10, proportions=0.7, resample=200)
            yield compared.comparisons[0], npi.roc(data, resample=200).comparisons[0]

    for equal in zip(*verdicts((1.2, 1.2), 50), strict=True):
        assert sum(verdict.indication == "strong" for verdict in equal) >= 20
        assert sum(verdict.firm for verdict in equal) <= 5
    for unequal in zip(*verdicts((2.5, 0.5), 10), strict=True):
        assert sum(verdict.firm and verdict.better == "A" for verdict in unequal) >= 8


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


def test_the_best_of_50_useless_markers_is_corrected_for_being_chosen():
    rng = np.random.default_rng(3)
    data = {f"T{i}": marker(rng, 0, (30, 30)) for i in range(50)}
    result = npi.compare(data, m=10, proportions=0.6, resample=200)
    (ranking,) = result.rankings
    best = result.performance(ranking.order[0])
    truth = (sum(math.comb(10, i) for i in range(6, 11)) / 2**10) ** 2
    assert ranking.held_out.lower < best.held_out.lower < best.lower
    assert ranking.held_out.lower - truth < 0.6 * (best.lower - truth)
    assert ranking.firm is False


def test_a_given_threshold_that_wins_every_resample_needs_no_correction():
    data = markers(1, (3000, 3000), shifts=(1.5, 0.2))
    result = npi.compare(data, at={"A": 75, "B": 10}, **CRITERION, **FEW)
    assert result.rankings[0].held_out.correct == result.performance("A").correct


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
    result = npi.compare(study, **CRITERION, **FEW)
    (lead,) = npi.totals(study, m=M, **FEW).comparisons
    replicates = {r.test: result.bootstrap.replicates(r.test, r.criterion) for r in result.results}
    alone = lead.held_out.only_first, lead.held_out.only_second
    return (
        {test: (own.correct.tolist(), own.original.tolist()) for test, own in replicates.items()},
        {row.test: row.held_out for row in result.results},
        dict(zip(lead.tests, alone, strict=True)),
        result.rankings[0].held_out,
        [x.firm for x in (result.comparisons[0], lead, npi.roc(study, **FEW).comparisons[0])],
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


def test_the_draws_are_pinned():
    """If this fails, NumPy's raw stream has changed, and with it every held-out bound."""
    bootstrap = npi.compare({"A": [range(10), range(10, 15)]}, **CRITERION).bootstrap
    _, (first, second) = next(bootstrap.resampled_ranks("A"))
    assert (first[0].tolist(), second[0].tolist()) == (
        [3, 6, 5, 1, 8, 0, 0, 4, 9, 8],
        [13, 12, 12, 14, 12],
    )
    assert bootstrap.unseen[:6].tolist() == [[0, 1], [0, 0], [0, 0], [2, 0], [1, 0], [0, 2]]


ANALYSES = {
    "compare": lambda data, **options: npi.compare(data, **CRITERION, **options),
    "promise": lambda data, **options: npi.promise(data, m=M, probability=0.5, **options),
    "accuracy": npi.accuracy,
    "totals": lambda data, **options: npi.totals(data, m=M, **options),
    "roc": npi.roc,
}
every_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)


@every_analysis
def test_nothing_is_drawn_until_it_is_read(analysis, monkeypatch):
    streams, generator = [], np.random.PCG64

    class Watched(generator):
        def __init__(self, seed):
            streams.append(seed)
            super().__init__(seed)

    monkeypatch.setattr(np.random, "PCG64", Watched)
    result = analysis(markers(1))
    assert result.results and not streams
    result.to_dict()
    assert streams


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


def of_size(people):
    half = people // 2
    rows = [[half - half // 5, half // 5], [half // 5, half - half // 5]]
    return npi.from_frequencies({"A": [[*rows[0], 0], [0, *rows[1]]], "B": rows})


@pytest.mark.parametrize(("people", "resamples"), [(100, 1000), (20_000, 500), (50_000, 200)])
def test_a_large_study_has_fewer_resamples(people, resamples):
    assert npi.compare(of_size(people), **CRITERION).bootstrap.resamples == resamples


@every_analysis
def test_past_the_limit_nothing_is_resampled_unless_asked_and_the_report_says_so(analysis):
    study = of_size(limits.DEFAULT_DRAWS // limits.FEWEST_RESAMPLES + 2)
    result = analysis(study)
    document = result.to_dict()
    assert document["bootstrap"] is None
    assert all(row.get("youden", row)["held_out"] is None for row in document["results"])
    assert all(row["firm"] is None for row in document.get("comparisons") or [] if "firm" in row)
    assert "too large to be resampled" in result.render()
    assert analysis(study, resample=2).bootstrap.resamples == 2


@pytest.mark.parametrize("name", ["compare", "promise", "accuracy", "totals"])
def test_counts_alone_are_not_resampled(name):
    study = npi.from_counts({"A": ["19/20", "19/20"], "B": ["9/20", "9/20"]})
    document = ANALYSES[name](study).to_dict()
    assert document["bootstrap"] is None
    assert [row["held_out"] for row in document["results"]].count(None) == len(document["results"])
    with pytest.raises(npi.InputError, match="counts"):
        ANALYSES[name](study, resample=200)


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
        npi.roc(two, fpr=0.3, **FEW).comparisons[0].partial,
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
    result = analysis({"A": groups, "B": [list(range(len(own))) for own in groups]})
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
