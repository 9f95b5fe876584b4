"""An option has its effect, or is refused."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

import npi_exact as npi

TWO = {"A": [[1, 2, 5], [3, 4, 6]], "B": [[1, 4, 2], [3, 2, 7]]}
PIRADS = [[1, 2, 2, 3], [3, 3, 4, 5]]
DATA = "--dataset dystrophy -m 2"


@pytest.mark.parametrize(
    "call",
    [
        lambda x: npi.batch([[[1]], [[2]]], m=1, proportions=1, decreasing=x),
        lambda x: npi.batch([[[1]], [[2]]], m=1, proportions=1, held_out=x),
        lambda x: npi.compare(TWO, m=1, proportions=1, all_pairs=x),
        lambda x: npi.roc(TWO, held_out=x).render("json"),
        lambda x: npi.totals(TWO, m=1, independent=x).render("json"),
        lambda x: npi.accuracy(TWO, independent=x).render("json"),
        lambda x: npi.roc(TWO).render(exact=x),
        lambda x: npi.study(TWO, paired=x),
        lambda x: npi.datasets.load("pbc", unpaired=x),
    ],
)
def test_a_boolean_keyword_takes_only_booleans(call):
    call(np.True_)
    for value in ("no", 1, None, np.array([True])):
        with pytest.raises(npi.InputError, match="True or False"):
            call(value)


def test_a_binary_test_has_one_threshold():
    data = {"A": [[1, 1, 0], [0, 0, 1]], "B": TWO["B"]}
    for row in (
        npi.accuracy(data).tables[0],
        npi.totals(data, m=1).results[0],
    ):
        assert (row.correct, row.thresholds[0].value) == ((1, 1), 0.5)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("accuracy --tests CK --at CK=50 --thresholds liu", "--thresholds"),
        ("totals --proportions 0.5 --thresholds liu", "--proportions"),
        ("accuracy --tests CK --lead 1", "--lead"),
        ("accuracy --tests CK --independent", "--independent"),
        ("compare --proportions 1 --tests CK --against CK", "--against"),
        ("compare --proportions 1 --tests CK --all-pairs", "--all-pairs"),
        ("compare --proportions 1 --against CK --all-pairs", "--against"),
        ("accuracy --label x", "--label"),
        ("totals --exact --digits 3", "--digits"),
        ("map --exact", "--exact"),
        ("accuracy --at 'CK<=50'", "--decreasing"),
        ("accuracy --decreasing CK --at 'CK>50'", "--decreasing"),
    ],
)
def test_an_option_without_effect_is_refused(cli, line, option):
    status, _, error = cli(f"{line} {DATA}")
    assert (status, option in error) == (2, True)


def test_csv_has_the_resampling():
    result = npi.compare(TWO, m=1, proportions=1, resample=100)
    a, b = csv.DictReader(io.StringIO(result.render("csv")))
    wins = int(a["resamples_weak_over_B"]), int(b["resamples_weak_over_A"])
    assert (a["resamples"], wins) == ("100", result.resampling.verdicts[0].weak)


def test_one_note_on_direction_for_counts_and_for_a_panel():
    (note,) = npi.accuracy(npi.from_counts({"A": ["10/100", "5/50"]})).notes
    assert "in order is 0.1" in note
    (note,) = npi.roc({name: [[3, 4], [1, 2]] for name in "ABC"}).notes
    assert "A, B, C run the other way" in note


def test_tables_show_sizes_that_differ():
    study = npi.study({"A": [[1, 2, 3, 4, 6], [5]], "B": TWO["B"]}, paired=False)
    for result in (npi.roc(study), npi.select(study), npi.accuracy(study)):
        assert "5, 1" in result.render()
        assert result.render("latex", layout="wide")
    assert "(5, 1) for A" in npi.compare(study, m="1,2", proportions=1).render()
    assert "(5, 1) for A" in npi.verdict_map(study, m=2).render()


@pytest.mark.parametrize(
    "line",
    ["compare -m 3 --proportions 0.6 --resample 100", "totals -m 2", "roc", "accuracy", "select"],
)
def test_row_order_and_frequency_tables_change_nothing(cli, line):
    rng = np.random.default_rng(1)
    rows = [f"{g},{rng.integers(4) + g},{rng.integers(4) + g}" for g in (0, 1) * 20]
    Path("a.csv").write_text("\n".join(["g,A,B", *rows]))
    Path("b.csv").write_text("\n".join(["g,A,B", *rng.permutation(rows)]))
    counted = (f"{row},{rows.count(row)}" for row in dict.fromkeys(rows))
    Path("c.csv").write_text("\n".join(["g,A,B,w", *counted]))
    files = "a.csv", "b.csv", "c.csv --count-column w"
    a, b, c = (tuple(cli(f"{line} {file} --group g --order 0,1 --tests A,B"))[:2] for file in files)
    assert a == b == c
    assert a[0] == 0


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ("--order h,d --at 'x>=3'", ["4", "3"]),
        ("--order h,d --at 'x > 3'", ["2", "4"]),
        ("--order h,d --at 'x=>3'", ["2", "4"]),
        ("--order h,d --at 'x>=3' --validate a.csv", ["4", "3"]),
        ("--order h,d --at 'x>=3' --levels 1,2,3,4,5", ["4", "3"]),
        ("--order d,h --decreasing x --at 'x<=3'", ["4", "2"]),
        ("--order d,h --decreasing x --at 'x<=3' --levels 1,2,3,4,5", ["4", "2"]),
        ("--order d,h --decreasing x --at 'x<3'", ["3", "4"]),
    ],
)
def test_a_sign_says_what_is_positive(cli, options, counts):
    rows = (f"{g},{x}" for g, own in zip("hd", PIRADS, strict=True) for x in own)
    Path("a.csv").write_text("\n".join(["g,x", *rows]))
    _, out, _ = cli(f"accuracy a.csv --group g --tests x --format csv {options}")
    assert [row["successes"] for row in csv.DictReader(io.StringIO(out))][:2] == counts


def test_a_sign_holds_for_new_results():
    result = npi.accuracy({"x": PIRADS}, groups=["h", "d"], at={"x": ">=3"})
    assert result.classify("x", [2.999, 3.0]) == result.classify("x", ["2.999", 3]) == ["h", "d"]
    assert npi.accuracy({"x": [[2.9], [3]]}, at=result).tables[0].correct == (1, 1)
