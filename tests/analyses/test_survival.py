"""Right-censored times: known values, the papers, SciPy, every way in, and bad input."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import npi_exact as npi
from npi_exact.core import lifetimes
from tests.oracles import ROOT, rows, tail

D, E = "3 4+ 6 7+ 8 9", "1 2 2 2+ 3+ 4"
LUNG = "sex,time,status\n1,3,2\n1,4,1\n1,6,2\n1,7,1\n1,8,2\n1,9,2\n2,1,2\n2,2,1\n2,4,2\n"
READ = "--tests time --censored status=1 --group sex --order 1,2"


def times_and_flags(text):
    return [Fraction(w.rstrip("+")) for w in text.split()], [w[-1] == "+" for w in text.split()]


def censored(*texts):
    times, flags = zip(*map(times_and_flags, texts), strict=True)
    return npi.study({"time": times}, censored=flags)


def exactly(text):
    return npi.Bounds(*map(Fraction, text.split()))


@pytest.fixture
def lung(tmp_path):
    (tmp_path / "lung.csv").write_text(LUNG)
    return tmp_path / "lung.csv"


@pytest.mark.parametrize(
    ("data", "v", "m", "time", "expected"),
    [
        (D, 1, 1, 5, "24/35 6/7"),
        (D, 1, 1, 7.5, "16/35 24/35"),
        (D, 2, 2, 5, "1/2 3/4"),
        (D, 1, 2, 5, "61/70 27/28"),
        (D, 3, 5, 7.5, "29/66 353/462"),
        (E, 2, 3, 2, "17/42 25/42"),
        (E, 2, 3, 2.5, "29/84 25/42"),
    ],
)
def test_known_bounds(data, v, m, time, expected):
    (row,) = npi.survival(censored(data), times=time, m=m, proportions=Fraction(v, m)).results
    assert (row.bounds, row.required) == (exactly(expected), v)
    times, flags = times_and_flags(data)
    given = {"data": times[::-1], "censored": flags[::-1]}
    assert npi.order_statistic_in(m + 1 - v, f"({time}, inf)", m=m, **given) == exactly(expected)
    assert m > 1 or npi.next_in(f"({time}, inf)", **given) == exactly(expected)


@pytest.mark.parametrize(("m", "rank", "expected"), [(1, 1, "3/10 9/10"), (3, 2, "27/100 13/14")])
def test_known_selections(m, rank, expected):
    result = npi.select(censored("1 2+ 4", "2 3+ 4 6"), m=m, rank=rank, subset="group 2")
    assert result.results[0].bounds == exactly(expected)


def test_the_median_of_five_in_gehans_trial():
    (row,) = npi.select(npi.datasets.load("gehan"), m=5, rank=3, subset="6-MP").results
    assert [round(float(bound), 4) for bound in row.bounds] == [0.8818, 0.9427]


@pytest.mark.parametrize("printed", rows(ROOT / "tests/files/published/censored.csv"))
def test_published_selections(printed):
    (row,) = npi.select(
        censored(*printed["data"].split("|")),
        best=printed["best"],
        subset=f"group {printed['winner']}",
        cut_above=printed["cut_above"] or None,
    ).results
    # Three values are exactly 0.66175, and so may be printed either way.
    for side in ("lower", "upper"):
        assert abs(getattr(row, side) - Fraction(printed[side])) <= Fraction("0.00005")


@pytest.mark.parametrize("seed", range(20))
def test_the_kaplan_meier_estimate_is_scipys(seed):
    rng = np.random.default_rng(seed)
    n = [5, 40, 300, 3000][seed % 4]
    times, flags = rng.exponential(20, n).round(seed % 3), rng.random(n) < seed / 20
    at = np.unique([0, *rng.choice(times, 5), *rng.uniform(0, times.max(), 5)])
    result = npi.survival(npi.study({"time": [times]}, censored=[flags]), times=at)
    theirs = stats.ecdf(stats.CensoredData.right_censored(times, flags)).sf.evaluate(at)
    assert [float(row.kaplan_meier) for row in result.results] == pytest.approx(theirs, rel=1e-12)
    for row, time in zip(result.results, at, strict=True):
        is_untied_event = np.sum((times == time) & ~flags) == 1
        assert (row.lower <= row.kaplan_meier <= row.upper) != is_untied_event
        assert row.at_risk == np.sum(times > time)


def test_where_the_estimate_is_outside_the_bounds_or_blank():
    result = npi.survival(censored("1 2 3+"), times=[1, 3, 4])
    assert [row.kaplan_meier for row in result.results] == [Fraction(2, 3), Fraction(1, 3), None]
    assert result.results[0].bounds == exactly("3/4 3/4")
    assert "untied event (1)" in result.notes[0]


@pytest.mark.parametrize(("n", "m", "v"), [(1, 1, 1), (7, 5, 2), (300, 40, 17)])
def test_without_censoring_the_alternating_sum_is_equation_3(n, m, v):
    counts = lifetimes.all_survivors(np.zeros(n, dtype=bool), m, v)
    assert [Fraction(int(count), int(counts[0])) for count in counts] == [
        tail(n, m, n + 1 - j, v) for j in range(n + 2)
    ]


def test_long_tables_agree_with_single_values():
    flags = np.random.default_rng(0).random(700) < 0.4
    counts, single = lifetimes.all_survivors(flags, 9, 4), lifetimes.Survivors(flags, 9, 4)
    for j in np.random.default_rng(1).permutation(702)[:60].tolist():
        assert single[j] == Fraction(int(counts[j]), int(counts[0]))


def test_every_way_in_gives_the_same_bounds(lung, cli):
    options = {"tests": "time", "group": "sex", "order": [1, 2]}
    frame = pd.read_csv(lung)
    flagged = frame.assign(status=frame.status == 1)
    parts = [part for _, part in flagged.groupby("sex")]
    studies = [
        npi.read(lung, censored="status=1", **options),
        npi.read(frame, censored={"status": [1]}, **options),
        npi.read(pl.read_csv(lung), censored={"status": 1}, **options),
        npi.read(flagged, censored={"status": True}, **options),
        npi.read(frame[frame.sex == 1], tests="time", censored="status=1"),
        npi.study({"time": [p.time for p in parts]}, censored=[p.status for p in parts]),
        npi.study(
            {"time": {"a": parts[0].time.values, "b": parts[1].time.values}},
            censored={"b": parts[1].status.values, "a": parts[0].status.values},
        ),
    ]
    for study in studies:
        assert npi.survival(study, times=5).results[0].bounds == exactly("24/35 6/7")
    document = json.loads(cli(f"survival lung.csv {READ} --times 5 --format json").out)
    assert document["results"][0]["lower"]["exact"] == "24/35"
    assert document["inputs"]["source"]["censored"] == {
        "column": "status",
        "censored": {"1": 3},
        "events": {"2": 6},
    }


def test_a_missing_status_or_time_leaves_the_person_out(lung):
    lung.write_text(LUNG + "1,5,\n1,2,NA\n1,,1\n")
    times, flags = times_and_flags(D)
    for study in (
        npi.read(lung, tests="time", censored="status=1", group="sex", order=[1, 2]),
        npi.study({"time": [[5, 2, None, *times]]}, censored=[[None, np.nan, True, *flags]]),
    ):
        result = npi.survival(study, times=5)
        assert result.results[0].bounds == exactly("24/35 6/7")
        assert "3 left out" in " ".join(str(result).split())


def test_one_group_may_have_a_title_but_no_person_above_the_header(lung):
    lung.write_text("Lung cancer\n\n" + LUNG)
    assert npi.read(lung, tests="time", censored="status=1").tests["time"].n == (9,)
    lung.write_text("1,5,2\n" + LUNG)
    with pytest.raises(npi.InputError, match="row 1 has results, but stands above the header"):
        npi.read(lung, tests="time", censored="status=1")


def test_the_figure_has_the_exact_bounds_between_the_times():
    result = npi.survival(censored(D), times=[1, 3.5, 5, 6.5, 7.5, 8.5, 9.2])
    (band,) = result.plot().collections
    (outline,) = band.get_paths()
    for row in result.results:
        heights = [row.lower - 1e-6, row.lower + 1e-6, row.upper - 1e-6, row.upper + 1e-6]
        inside = outline.contains_points([(float(row.time), height) for height in heights])
        assert inside.tolist() == [False, True, True, False]


def test_the_estimate_is_not_drawn_beyond_a_final_censoring():
    assert max(npi.survival(censored("1 2 3+")).plot().lines[0].get_xdata()) == 3


@pytest.mark.parametrize(
    "analysis", ["compare", "totals", "roc", "accuracy", "promise", "verdict_map", "replicate"]
)
def test_other_analyses_refuse_censoring(analysis):
    needs = {
        "compare": {"m": 1, "proportions": 1},
        "totals": {"m": 1},
        "promise": {"m": 1, "probability": 0.5},
        "verdict_map": {"m": 1},
    }
    with pytest.raises(npi.InputError, match="only for the analyses survival and select"):
        getattr(npi, analysis)(npi.datasets.load("gehan"), **needs.get(analysis, {}))


def one(times, flags, **options):
    return npi.survival(npi.study({"time": [times]}, censored=[flags], **options))


MANY = np.arange(50_000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: one([1, 2], [True]), "1 flags for the 2 times of group"),
        (lambda: one([1, 2], [1, 0]), "True or False for each time, not 1"),
        (lambda: one([-1, 2], [True, False]), "-1 of 'time' is negative"),
        (lambda: one(["<1", 2], [True, False]), "limits of detection"),
        (lambda: one(["a", "b"], [True, False], levels=["a", "b"]), "has grades"),
        (lambda: one([1, 2], [True, False], decreasing="time"), "is decreasing"),
        (lambda: npi.study({"t": [[1], [2]]}, censored=[[True]]), "for each group: 2 in all"),
        (lambda: npi.study({"t": [[1]], "u": [[1]]}, censored=[[True]]), "one column of times"),
        (lambda: npi.next_in("(1, 2)", data=[1, 2], censored=[True]), "1 flags for the 2 times"),
        (lambda: npi.next_in([1], data=[1], levels=[1, 2], censored=[True]), "not both"),
        (lambda: npi.select(censored(D, E), cut_below=2), "does not apply to censored"),
        (lambda: npi.survival(censored(D), times=-1), "not negative"),
        (lambda: npi.survival(censored(D), times="1,000"), "no thousands mark"),
        (lambda: npi.survival(censored(D), m=10**6, proportions=0.5), "take a smaller m"),
        (
            lambda: npi.select(npi.study({"t": [MANY, MANY]}, censored=[MANY % 2 > 0] * 2)),
            "at most .* bits for a group of censored times",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(npi.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"survival lung.csv {READ.replace('=1', '=0')}", "'0'"),
        (f"survival lung.csv {READ.replace('status=1', 'status')}", "--censored status=0"),
        (f"survival lung.csv {READ.replace('status=1', 'state=1')}", "'state'"),
        (f"roc lung.csv {READ}", "only for the analyses survival and select"),
    ],
)
def test_bad_commands(lung, cli, command, message):
    done = cli(command)
    assert done.status == 2 and message in done.err
