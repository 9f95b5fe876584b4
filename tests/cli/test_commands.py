import json
import shutil
from pathlib import Path

import pytest

import npi_exact as npi
from npi_exact.cli import commands, main
from npi_exact.verify.laws import law as implementation
from tests.oracles import DATA, rows

DYSTROPHY = "--dataset dystrophy --tests CK,LD"
PBC = "pbc.csv --group stage --order 1+2,3,4 --tests bili,albumin,protime --decreasing albumin"


@pytest.fixture(autouse=True)
def _pbc(tmp_path):
    shutil.copy(npi.datasets.DATASETS["pbc"].path, tmp_path)


def test_three_groups_from_a_file(cli):
    run = cli(f"compare {PBC} -m 10 --proportions 40% --format json --plot figure.png")
    expected = [row["lower"] for row in rows(DATA / "expected-pbc.csv") if row["m"] == "10"]
    assert [result["lower"]["exact"] for result in json.loads(run.out)["results"]] == expected
    assert "6 people were left out" in run.err and "2 people were left out" in run.err
    assert Path("figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            f"compare {PBC} -m 1 --proportions 1",
            "1+2 (n = 112), 3 (n = 155), 4 (n = 143); 8 left out",
        ),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --at ck=53.5 --exact", "2240/3237"),
        (f"compare {DYSTROPHY} --m-per-group n --proportions empirical", "67 of the next 82"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --inside Normal", "second is normal"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --arithmetic float", "0.6920  0.7238"),
        ("compare --counts A=B=2/4,1/1 --order -,+ -m 3 --proportions 1/3", "- (n = 4), + (n = 1)"),
        ("compare --dataset pbc --order 1,2,3,4 -m 1 --proportions 1", "1 (n = 20), 2 (n = 92)"),
        (
            "totals --counts A=8/10,8/10 --counts B=6/10,6/10 -m 1",
            "than B has the bounds 0.3672 and 0.5317",
        ),
        (f"roc {DYSTROPHY} --format markdown", "| 0.8684 | 0.9082 |"),
        ("promise --counts A=1/1,1/1 -m 1 --probability 0.3", "none"),
        ("map --counts A=9/9,6/9 --counts B=6/9,9/9 -m 2", "with no indication: 2"),
        ("derive --counts A=2/4,1/1 -m 3 --proportions 1/3", "= 5/7"),
        ("verify --law edges --effort 7", "edges      7  holds"),
        ("reproduce", "175 of 239 count pairs"),
    ],
)
def test_commands(cli, line, expected):
    run = cli(line)
    assert run.status == 0 and expected in run.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("comapre", "did you mean 'compare'"),
        ("--frobnicate", "--frobnicate"),
        (f"compare {DYSTROPHY} -m 1 --proportion 1", "unknown option '--proportion'; did you mean"),
        (f"compare {DYSTROPHY} -m 1", "--proportions is required"),
        (f"compare {DYSTROPHY} --proportions 1", "-m and --m-per-group"),
        (f"compare {DYSTROPHY} -m -1..5 --proportions 1", "at least 1, not -1"),
        (f"compare {DYSTROPHY} -m 1..1000000000000 --proportions 1", "at most 100,000"),
        (f"compare {DYSTROPHY} -m 1 --proportions -0.5,1", "not '-0.5'"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --at CK=nan", "not 'nan'"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --at 5", "write --at as CK=53.5"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --at CK=1 --at ck=2", "twice"),
        (f"compare {DYSTROPHY} -m 1 -m 2 --proportions 1", "-m is given twice"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --format xml", "unknown format 'xml'"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --plot a.jpg", "'.jpg'"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 -o a.xlsx", "no .xlsx files"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 -o no/a.csv", "folder is missing"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --group g", "--group does not apply"),
        ("compare -m 1 --proportions 1", "exactly one source"),
        (f"compare {DYSTROPHY} -m 1 --proportions 0.5 0.7", "'0.7' is taken for a file"),
        (f"compare {DYSTROPHY} -m 1 --proportions 1 --format text", "choose from 'table'"),
        ("compare --counts A=1/2,1/2,B=1/2,2/2 -m 1 --proportions 1", "repeat --counts"),
        ("compare absent.csv -m 1 --proportions 1", "cannot read 'absent.csv'"),
        (f"compare {PBC} -m 1 2 --proportions 1", "unexpected argument '2'"),
        (f"compare {PBC} -m 1 --proportions 1 -o ./pbc.csv", "is the input"),
        (f"derive {DYSTROPHY} -m 1..2 --proportions 1", "for one m"),
        ("reference -n 5", "needs all of"),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    status, out, err = cli(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("command", commands())
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: npi-exact {command}" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PDF", b"%PDF")])
def test_files_take_their_format_from_their_name(cli, name, start):
    line = f"compare {DYSTROPHY} -m 1 --proportions 1 -o a.tex --plot {name} --plot-kind thresholds"
    assert cli(line) == (0, "", "")
    assert Path(name).read_bytes().startswith(start) and r"\toprule" in Path("a.tex").read_text()


def test_a_link_to_the_input_is_not_overwritten(cli):
    Path("link.csv").symlink_to("pbc.csv")
    assert cli(f"roc {PBC} -o link.csv").status == 2
    assert Path("pbc.csv").read_text().startswith("id,stage")


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(28, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_leaves_the_old_file(cli, monkeypatch, failure, status):
    def half(path, data):
        with path.open("wb") as file:
            file.write(data[:10])
        raise failure

    Path("out.txt").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", half)
    assert cli(f"roc {DYSTROPHY} -o out.txt").status == status
    assert Path("out.txt").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["out.txt", "pbc.csv"]


def test_verify_exits_with_1_and_a_counterexample(cli, monkeypatch):
    monkeypatch.setitem(implementation.OURS, "at_least", lambda v, n, m, intervals: 0)
    run = cli("verify --law conjugacy")
    assert run.status == 1 and "fails for n = 1, m = 1, k = 1, v = 1" in run.out


def test_the_papers_figures(cli):
    assert cli("reproduce --figures out").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [
        f"figure-{i}.png" for i in (1, 2, 3, 4)
    ]
