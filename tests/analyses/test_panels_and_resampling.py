import json
from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import npi_exact as npi

DYSTROPHY = npi.datasets.load("dystrophy", tests="CK,PK,LD")


def panel(tests, n=6):
    draw = np.random.default_rng(tests)
    return {f"t{i}": [draw.normal(0, 1, n), draw.normal(1.5, 1, n)] for i in range(tests)}


def beats(a, b):
    return a.lower > b.lower and a.upper > b.upper


@pytest.mark.parametrize("arithmetic", ["exact", "float"])
def test_the_unbeaten_against_every_pair(arithmetic):
    data = {test: [x[: 2 + i % 5], y] for i, (test, (x, y)) in enumerate(panel(40).items())}
    result = npi.compare(data, m=[1, 7], proportions=0.6, arithmetic=arithmetic)
    for ranking in result.rankings:
        own = [r for r in result.results if r.m == ranking.m]
        assert set(ranking.unbeaten) == {b.test for b in own if not any(beats(a, b) for a in own)}
        lowers = [result.performance(test, ranking.m).lower for test in ranking.order]
        assert lowers == sorted((r.lower for r in own), reverse=True)


def test_a_panel_is_ranked_and_its_pairs_are_given_when_asked_for():
    result = npi.compare(panel(40), m=3, proportions=0.6)
    assert "20 of the 40 tests" in str(result) and "Verdicts" not in str(result)
    assert result.to_dict()["comparisons"] == [] and "over_t0" not in result.render("csv")
    assert [v.tests for v in result.comparisons] == list(combinations(panel(40), 2))
    asked = npi.compare(panel(40), m=3, proportions=0.6, all_pairs=True)
    assert len(asked.to_dict()["comparisons"]) == 780 and "better than" in str(asked)
    against = npi.compare(panel(40), m=3, proportions=0.6, against="t7")
    assert against.comparisons == tuple(v for v in result.comparisons if "t7" in v.tests)
    frame = against.to_frame()
    assert [name for name in frame if name.startswith("over_")] == ["over_t7"]
    assert (frame.over_t7 != "none").tolist() == [
        beats(r, result.results[7]) for r in result.results
    ]
    with pytest.raises(npi.InputError, match="unknown test 'u'"):
        npi.compare(panel(2), m=3, proportions=0.6, against="u")


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (DYSTROPHY, {}),
        (DYSTROPHY, {"at": {"CK": 54}, "thresholds": "youden"}),
        (DYSTROPHY, {"inside": "normal"}),
        (npi.datasets.load("pbc", tests="bili,albumin"), {}),
        (npi.datasets.load("example-3.1"), {}),
    ],
)
def test_resampling_against_drawing_the_people_and_comparing(study, options):
    options = options | {"m": [1, 10], "proportions": 0.5}
    result = npi.compare(study, resample=100, seed=5, **options)
    found = result.resampling
    options |= {"groups": study.groups, "held_out": False}

    @cache
    def repeated(tests):
        drawn = {}
        for test, bootstrap in result._to_tabulate.together(tests).items():
            ((_, people),) = bootstrap.draws.people()
            values = bootstrap.ranks.keys * (-1 if test in study.decreasing else 1)
            ranks = map(np.take, bootstrap.ranks.by_group, people)
            drawn[test] = [values[own] for own in ranks]
        own = options | {"decreasing": set(tests) & set(study.decreasing)}
        own["at"] = {test: x for test, x in options.get("at", {}).items() if test in tests}
        return [
            npi.compare({t: [x[i] for x in drawn[t]] for t in tests}, **own) for i in range(100)
        ]

    for counts in found.verdicts:
        verdicts = (v for r in repeated(counts.tests) for v in r.comparisons if v.m == counts.m)
        seen = Counter((v.indication, v.better) for v in verdicts)
        assert counts.strong == tuple(seen["strong", test] for test in counts.tests)
        assert counts.weak == tuple(seen["weak", test] for test in counts.tests)
        assert counts.none == seen["none", None]
    assert len(found.verdicts) == len(result.comparisons) and found.thresholds
    for spread in found.thresholds:
        alone = (r.performance(spread.test, spread.m) for r in repeated((spread.test,)))
        values = sorted(row.thresholds[-1].value for row in alone)
        assert [spread.low[-1], spread.median[-1], spread.high[-1]] == [
            values[i] for i in (2, 49, 97)
        ]


def test_the_command_is_seeded_and_says_what_it_is(cli):
    line = "compare --dataset dystrophy --tests CK,LD -m 1..3 --proportions 0.7"
    assert "Correction for optimism: 1,000 bootstrap resamples, seed 1." in cli(line).out
    first = cli(f"{line} --resample 100 --plot a.png --plot-kind resampling")
    assert first == cli(f"{line} --resample 100 --seed 1") != cli(f"{line} --resample 100 --seed 2")
    assert "This is a simulation" in first.out and "--resample" not in first.out
    counts = json.loads(cli(f"{line} --resample 100 --format json").out)["resampling"]["verdicts"]
    assert [sum(c["strong"] + c["weak"]) + c["none"] for c in counts] == [100] * 3
    for options, message in (
        ("--seed 1 --no-held-out", "--seed has no effect"),
        ("--resample 99", "at least 100"),
        ("--resample 1000000000", "allow at most"),
        ("--plot a.png --plot-kind resampling", "needs --resample"),
    ):
        assert message in cli(f"{line} {options}").err
    assert "no effect" in cli("compare --counts A=1/2,1/2 -m 1 --proportions 1 --resample 100").err


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (DYSTROPHY, {"m": 25}),
        (DYSTROPHY, {"m_per_group": (7, 12), "thresholds": "upper", "at": {"CK": 54}}),
        (DYSTROPHY, {"m": 5, "inside": "normal"}),
        (npi.datasets.load("pbc"), {"m": 5, "other_proportions": 0.4}),
        (
            npi.from_counts({"A": ["1/3", "3/3"], "B": ["3/7", "1/1"], "C": ["0/3", "2/3"]}),
            {"m": 4},
        ),
        (
            npi.from_counts({"A": ["9990/10000"] * 2, "B": ["9991/10000", "9989/10000"]}),
            {"m_per_group": (300, 2)},
        ),
    ],
)
def test_a_maps_grid_against_each_cells_exact_bounds(study, options):
    result = npi.verdict_map(study, **options)
    found = [(cell.indication, cell.better) for own in result.outcomes.values() for cell in own]
    assert found == [(verdict.indication, verdict.better) for verdict in result.comparisons]


def test_flat_rows_say_who_is_beaten_by_the_test_they_are_set_against():
    result = npi.compare(npi.datasets.load("dystrophy"), m=10, proportions=0.7, against="LD")
    frame = result.to_frame().set_index("test")
    assert frame["over_LD"].to_dict() == {"CK": "strong", "H": "none", "PK": "none", "LD": "none"}
    assert frame["under_LD"].to_dict() == {
        "CK": "none",
        "H": "strong",
        "PK": "strong",
        "LD": "none",
    }


def test_a_resampling_says_if_tests_are_drawn_apart():
    for paired in (True, False):
        study = npi.study({test: [[1, 3], [2, 4]] for test in "AB"}, paired=paired)
        report = npi.compare(study, m=1, proportions=1, resample=100).render()
        assert ("draws of its own" in report) != paired


def test_roc_names_the_unbeaten_of_a_panel():
    result = npi.roc({f"T{i}": [[1, 3], [2, 4]] for i in range(40)} | {"best": [[1, 2], [3, 4]]})
    assert "best ranks first by the AUC" in result.render()
    assert "better than T" not in result.render()
    assert (len(result.comparisons), result.to_dict()["comparisons"]) == (41 * 20, [])


def test_too_many_verdicts_are_refused_before_any_is_read():
    with pytest.raises(npi.InputError, match="at most 3,000,000 verdicts, not 4,950,000"):
        npi.compare(panel(100), m="1..1000", proportions=0.5, all_pairs=True)
