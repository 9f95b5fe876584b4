"""Every method and its held-out counts, against leaving out each person and trying everything."""

import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.thresholds import fitting as choosing
from npi_exact.thresholds.methods import METHODS
from npi_exact.verify.enumeration import BruteForceSearch, EnumeratedStudy
from npi_exact.verify.laws.thresholds import check_method
from tests.oracles import DATA, rows, tail

CASES = [
    *((method, (0, 1), 30, 25) for method in [*METHODS, "specificity=0.8", "sensitivity=2/3"]),
    *((method, (0, 1, 2), 7, 9) for method in METHODS),
    *((method, (0, 1, 2, 3), 3, 4) for method in METHODS),
    *((method, (1, 0, 1), 9, 10) for method in METHODS if method != "pairwise"),
]


@pytest.mark.parametrize(("method", "segments", "values", "most"), CASES)
def test_against_leaving_out_each_person(method, segments, values, most, seeds=12):
    for seed in range(seeds):
        draw = random.Random(f"{method}{segments}{seed}")
        groups, spacing = len(set(segments)), draw.choice([0, 1, 1, values // 3, -1])
        data = [
            [draw.randrange(values) + spacing * g for _ in range(draw.randint(1, most))]
            for g in range(groups)
        ]
        (result,) = npi.compare(
            {"A": data},
            m=draw.choice([1, 2, 5, 12]),
            proportions=[Fraction(draw.randint(1, 10), 10) for _ in data],
            thresholds=method,
            inside="group 1" if groups < len(segments) else None,
            arithmetic="float" if seed % 6 == 5 else "exact",
        ).results
        trial = EnumeratedStudy(data, segments)
        trying = BruteForceSearch(
            method, result.m, result.required, lambda v, n, m, k: tail(n, m, len(k), v)
        )
        check_method(result, trial, trying)
        assert (result.held_out.surely, result.held_out.possibly) == trying.held_out(trial), data


def test_a_pairs_threshold_that_moves_past_later_people():
    """That is rare, so it takes more studies."""
    test_against_leaving_out_each_person("pairwise", (0, 1, 2), 12, 5, seeds=150)


@pytest.mark.parametrize("row", rows(DATA / "expected-held-out.csv"))
def test_the_expected_table(row):
    study = npi.datasets.load("dystrophy", tests=row["test"])
    result = npi.compare(study, m=int(row["m"]), proportions=(row["alpha"], row["beta"]))
    found = result.to_dict()["results"][0]["held_out"]
    for name in ("surely", "possibly"):
        assert found[name] == [int(row[f"{name}_{group}"]) for group in "xy"]
    assert (found["lower"]["exact"], found["upper"]["exact"]) == (row["lower"], row["upper"])


def test_a_useless_marker_is_no_longer_flattered():
    """With no information, getting 6 of 10 right in both groups has a chance of at most 0.142."""
    best = (sum(math.comb(10, i) for i in range(6, 11)) / 2**10) ** 2
    samples = np.random.default_rng(0).normal(size=(200, 2, 20))
    results = [npi.compare({"A": x}, m=10, proportions=0.6).results[0] for x in samples]
    assert np.mean([float(r.held_out.lower) for r in results]) < best
    assert np.mean([float(r.lower) for r in results]) > best


def test_they_are_worked_out_when_first_read_and_survive_pickling(monkeypatch):
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    with monkeypatch.context() as patch:
        patch.delattr(choosing.FittedThresholds, "held_out")
        result = npi.compare(study, m=1, proportions=(0.5, 0.7))
    assert pickle.loads(pickle.dumps(result)).results[0].held_out.lower == Fraction(713, 1079)


def test_the_report_says_where_the_verdict_differs(cli):
    line = "compare --dataset dystrophy -m 1..30 --proportions 0.5,0.7"
    study = npi.datasets.load("dystrophy")
    for verdict in npi.compare(study, m="1..30", proportions=(0.5, 0.7)).comparisons:
        a, b = (performance.held_out for performance in verdict.performances)
        strong = {verdict.tests[0]: a.lower > b.upper, verdict.tests[1]: b.lower > a.upper}
        assert (verdict.held_out.indication == "strong") == any(strong.values())
        assert not any(strong.values()) or strong[verdict.held_out.better]
    assert (
        "Lower*" in cli(line).out
        and "Held out, LD better than CK: strong for m = 2" in cli(line).out
    )
    assert "held" not in cli(f"{line} --no-held-out").out.lower()
    assert (
        "Held out, H falls short of 0.9"
        in cli("promise --dataset dystrophy -m 1..30 --probability 0.9").out
    )


def test_given_thresholds_have_none():
    data = {"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}
    mixed = npi.compare(data, m=1, proportions=1, at={"A": 2.5})
    assert mixed.results[0].held_out is None and mixed.comparisons[0].held_out.better == "A"
    assert mixed.to_frame()["held_out_lower"].isna().tolist() == [True, False]
    given = npi.compare(data, m=1, proportions=1, at={"A": 2.5, "B": 2.5}).to_dict()
    assert given["results"][0]["held_out"] is given["comparisons"][0]["held_out"] is None


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (3, {"thresholds": "specificity=0.9"}, "needs two groups"),
        (2, {"thresholds": "sensitivity=1.5"}, r"least sensitivity must lie in \(0, 1\]"),
        (2, {"thresholds": "specificity"}, "did you mean 'specificity=0.9'"),
        (2, {"thresholds": "pairwise", "inside": "group 1"}, "need ordered groups"),
    ],
)
def test_a_method_that_does_not_apply(groups, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.compare({"A": [[1]] * groups}, m=1, proportions=1, **options)
