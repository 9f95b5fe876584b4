"""Thresholds that are fitted on one data set and scored on another."""

import json
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi

GROUPS = "no", "yes", "severe"
GRADES = "none", "trace", "some", "much"
FILE = "first.csv --group g"
CRITERION = "-m 5 --proportions 0.6"


def data(seed, n):
    rng = np.random.default_rng(seed)
    up, down, grade = ([rng.normal(1.3 * g, 1, n) for g in range(3)] for _ in range(3))
    return {
        "up": [x.round(2) for x in up],
        "down": [-x.round(2) for x in down],
        "grade": [x.clip(0, 3).round().astype(int) for x in grade],
    }


FIRST, SECOND = data(1, 25), data(2, 18)


def write(path, data, groups=GROUPS):
    lines = [",".join(["g", *data])]
    for group, *columns in zip(groups, *data.values(), strict=False):
        for row in zip(*columns, strict=True):
            cells = (GRADES[x] if t == "grade" else str(x) for t, x in zip(data, row, strict=True))
            lines.append(",".join([group, *cells]))
    path.write_text("\n".join(lines))


@pytest.fixture(autouse=True)
def _files(tmp_path):
    write(tmp_path / "first.csv", FIRST, GROUPS[:2])
    write(tmp_path / "second.csv", SECOND, GROUPS[:2])


def study(data, tests=("up", "down"), groups=2):
    chosen = {test: data[test][:groups] for test in tests}
    return npi.study(chosen, groups=GROUPS[:groups], decreasing={"down"} & set(tests))


def counted(test, thresholds):
    """The second data set's correct counts, person by person."""
    sign = -1 if test == "down" else 1
    return [
        sum(sum(sign * Fraction(str(x)) > sign * t for t in thresholds) == group for x in values)
        for group, values in enumerate(SECOND[test][: len(thresholds) + 1])
    ]


def document(run):
    assert run.status == 0, run.err
    return json.loads(run.out)


@pytest.mark.parametrize("groups", [2, 3])
def test_each_m_carries_its_own_thresholds_over(cli, tmp_path, groups):
    write(tmp_path / "first.csv", FIRST, GROUPS[:groups])
    write(tmp_path / "second.csv", SECOND, GROUPS[:groups])
    proportions = ",".join(["0.3", "0.9", "0.5"][:groups])
    options = {"m": [1, 4, 20], "proportions": proportions.split(",")}
    fitted = npi.compare(study(FIRST, groups=groups), **options)
    assert len({row.thresholds for row in fitted.results}) > 2
    scored = npi.compare(study(SECOND, groups=groups), at=fitted, **options)
    for before, after in zip(fitted.results, scored.results, strict=True):
        correct = counted(before.test, [t.value.number for t in before.thresholds])
        counts = npi.from_counts({"T": [(s, 18) for s in correct]})
        (plain,) = npi.compare(counts, **options | {"m": after.m[0]}).results
        assert (list(after.correct), after.bounds, after.held_out) == (correct, plain.bounds, None)
    run = cli(
        f"compare {FILE} --order {','.join(GROUPS[:groups])} --tests up,down --decreasing down"
        f" -m 1,4,20 --proportions {proportions} --validate second.csv --format json"
    )
    for key in "results", "comparisons", "rankings":
        assert document(run)[key] == scored.to_dict()[key]


def test_accuracy_scores_the_first_files_thresholds(cli):
    fitted = npi.accuracy(study(FIRST))
    scored = npi.accuracy(study(SECOND), at=fitted)
    for before, after in zip(fitted.tables, scored.tables, strict=True):
        assert list(after.correct) == counted(before.test, [before.thresholds[0].value.number])
        assert after.held_out is None
    line = f"accuracy {FILE} --order no,yes --tests up,down --decreasing down --validate second.csv"
    assert document(cli(f"{line} --format json"))["results"] == scored.to_dict()["results"]


@pytest.mark.parametrize("command", [f"compare {CRITERION}", "accuracy"])
def test_one_table_has_the_counts_of_both_files(cli, command):
    line = f"{command} {FILE} --order no,yes --tests up"
    first = document(cli(f"{line} --format json"))
    (row,) = first.get("tables", first["results"])
    second = counted("up", [Fraction(row["thresholds"][0]["value"])])
    lines = cli(f"{line} --validate second.csv").out.splitlines()
    assert any(f"{row['correct'][0]}/25" in own and f"{second[0]}/18" in own for own in lines)


@pytest.mark.parametrize("command", [f"compare {CRITERION}", "accuracy"])
@pytest.mark.parametrize("absent", [None, 0, 1])
def test_grades_carry_over_even_if_the_second_file_lacks_one(cli, tmp_path, command, absent):
    grades = [np.where(x == absent, 2, x) for x in SECOND["grade"][:2]]
    write(tmp_path / "second.csv", {"grade": grades})
    line = (
        f"{command} {FILE} --order no,yes --tests grade --levels {','.join(GRADES)} --format json"
    )
    first, second = (document(cli(line + more)) for more in ("", " --validate second.csv"))
    (before,), (after,) = (own.get("tables", own["results"]) for own in (first, second))
    (cut,) = (c for c in range(4) if (FIRST["grade"][0] <= c).sum() == before["correct"][0])
    assert after["correct"] == [(grades[0] <= cut).sum(), (grades[1] > cut).sum()]


@pytest.mark.parametrize("command", [f"compare {CRITERION}", "accuracy"])
@pytest.mark.parametrize(
    ("tests", "groups", "named"),
    [(["up"], GROUPS[:2], "'down'"), (["up", "down"], ("well", "ill"), "'no'")],
)
def test_a_second_file_that_does_not_match_is_named(cli, tmp_path, command, tests, groups, named):
    write(tmp_path / "second.csv", {test: SECOND[test] for test in tests}, groups)
    run = cli(f"{command} {FILE} --order no,yes --tests up,down --validate second.csv")
    assert run.status == 2 and not run.out
    assert "second.csv" in run.err and named in run.err


def test_counts_alone_have_no_thresholds_to_validate(cli):
    run = cli(f"compare --counts up=8/10,7/10 {CRITERION} --validate second.csv")
    assert run.status == 2 and "counts" in run.err


def test_another_result_must_have_the_same_tests_groups_and_directions():
    options = {"m": 5, "proportions": 0.6}
    fitted = npi.compare(study(FIRST, ["up"]), **options)
    up = {"up": SECOND["up"][:2]}
    for second, cause in [
        (study(SECOND), "'down'"),
        (study(SECOND, ["up"], groups=3), "other groups"),
        (npi.study(up, groups=["yes", "no"]), "another order"),
        (npi.study(up, groups=GROUPS[:2], decreasing="up"), "decreasing"),
    ]:
        with pytest.raises(npi.InputError, match=cause):
            npi.compare(second, at=fitted, **options)


def swapped():
    """Two data sets, each with another test in front."""
    weak, strong = [range(30), range(12, 42)], [range(30), range(25, 55)]
    return {"A": strong, "B": weak}, {"A": weak, "B": strong}


ANALYSES = {
    "compare": {"m": 5, "proportions": 0.6},
    "accuracy": {},
    "totals": {"m": 5},
    "roc": {},
}


@pytest.mark.parametrize("name", ANALYSES)
def test_validation_keeps_the_first_data_sets_test_and_corrects_nothing(name):
    first, second = swapped()
    fitted = getattr(npi, name)(first, **ANALYSES[name])
    scored = getattr(npi, name)(second, at=fitted, **ANALYSES[name])
    (ranking,) = scored.rankings
    assert (ranking.test, ranking.order, ranking.held_out) == ("A", ("B", "A"), None)
    assert scored.bootstrap is None and ranking.firm is False
    text = " ".join(scored.render().split())
    assert "was chosen on the first data set. In the validation data it ranks number 2 of 2" in text
    assert "The first data set predicted" in text and "best" not in text
    axes = np.ravel(scored.plot())
    legends = [own.get_legend() for own in axes if own.get_legend()] + axes[0].figure.legends
    assert any("predict" in text.get_text() for own in legends for text in own.get_texts())


@pytest.mark.parametrize("command", ["roc", "totals -m 5", f"totals {CRITERION}"])
def test_roc_and_totals_score_the_first_files_thresholds(cli, command):
    line = f"{command} {FILE} --order no,yes --tests up,down --decreasing down --format json"
    first, second = (document(cli(line + more)) for more in ("", " --validate second.csv"))
    for test, *rows in zip(["up", "down"], first["results"], second["results"], strict=True):
        before, after = (row["youden"]["empirical"] if "youden" in row else row for row in rows)
        assert after["correct"] == counted(test, [Fraction(before["thresholds"][0]["value"])])


def test_roc_compares_against_one_test(cli):
    run = cli("roc --dataset dystrophy --against H --format json")
    pairs = [each["tests"] for each in document(run)["comparisons"]]
    assert pairs == [["CK", "H"], ["H", "PK"], ["H", "LD"]]
