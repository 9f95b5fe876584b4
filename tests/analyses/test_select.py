import csv
import io
import json
import math
import pickle
from collections import defaultdict
from fractions import Fraction
from importlib.resources import files

import jsonschema
import numpy as np
import pandas as pd
import pytest

import npi_exact as npi
from npi_exact import events
from npi_exact.report.writers import FORMATS
from tests.oracles import ROOT, rows, tail

PUBLISHED = ROOT / "tests" / "files" / "published"
DATA = [[1, 4, 4, 7], [2, 4, 6], [0, 3, 5, 8, 8]]
NAMES = ["=a", "b, c", "$d$"]


def published_groups(name):
    groups = defaultdict(list)
    for row in rows(PUBLISHED / f"{name}-data.csv"):
        groups[row["group"]].append(row["value"])
    return groups


def matches(found, row, within="0.00005"):
    ends = ("lower", "upper")
    return all(abs(getattr(found, end) - Fraction(row[end])) <= Fraction(within) for end in ends)


def all_bounds(data, **options):
    return [row.bounds for row in npi.select(data, **options).results]


def test_the_four_sources():
    groups = published_groups("sources")
    results = npi.select({"value": groups.values()}, groups=list(groups), m=5).results
    for found, row in zip(results, rows(PUBLISHED / "sources-best.csv"), strict=True):
        assert (found.rank, found.subset) == (int(row["r"]), (row["subset"],))
        assert matches(found, row), row


def test_the_rats():
    x, y = published_groups("rats").values()
    for row in rows(PUBLISHED / "rats.csv"):
        kept = [value for value in y if value != "-16.9" or row["outlier_dropped"] == "0"]
        m, r = int(row["m"]), int(row["r"])
        (found,) = all_bounds({"gain": [x, kept]}, m=m, rank=r, subset="group 2")
        assert matches(found, row, within="0.0005"), row
        if m == 5:
            X, Y = events.Future("X", x, m), events.Future("Y", kept, m)
            assert matches(events.bounds(X.order(r) < Y.order(r)), row, within="0.0005"), row


def test_the_breakdown_times():
    groups = published_groups("breakdown")
    for row in rows(PUBLISHED / "breakdown.csv"):
        cuts = {"cut_below": [row["Lx"], row["Ly"]], "cut_above": [row["Ux"], row["Uy"]]}
        data = npi.study({"time": groups.values()}, groups=list(groups))
        assert matches(*all_bounds(data, subset=row["larger"], **cuts), row), row


@pytest.mark.parametrize(("m", "r"), [(1, 1), (3, 2), (40, 31)])
def test_numbers_longer_than_a_machine_word(m, r):
    groups = [
        sorted(group) for group in np.random.default_rng(0).integers(0, 60, (15, 30)).tolist()
    ]

    def reached(group, point, side, first):
        return tail(30, m, int(np.searchsorted(group, point, side)) + first, r)

    masses = [tail(30, m, j + 1, r) - tail(30, m, j, r) for j in range(31)]
    lower, upper = (
        sum(
            mass * math.prod(reached(group, end, side, first) for group in groups[1:])
            for mass, end in zip(masses, ends, strict=True)
        )
        for ends, side, first in (([-1, *groups[0]], "left", 0), ([*groups[0], 99], "right", 1))
    )
    assert all_bounds({"t": groups}, m=m, rank=r, subset="group 1") == [npi.Bounds(lower, upper)]
    rest = [f"group {g}" for g in range(2, 16)]
    (beaten,) = all_bounds({"t": groups}, m=m, rank=r, subset=rest, event="any")
    assert beaten == npi.Bounds(1 - upper, 1 - lower)


def test_a_sum_over_many_thousands_of_points():
    """With three groups that take turns, the j-th interval of the last has j of each below it."""
    n = 10_000
    groups = [np.arange(n) * 3 + g for g in range(3)]
    lower = sum(j**2 for j in range(n + 1))
    upper = sum(min(j + 2, n + 1) ** 2 for j in range(n + 1))
    expected = npi.Bounds(Fraction(lower, (n + 1) ** 3), Fraction(upper, (n + 1) ** 3))
    assert all_bounds({"t": groups}, subset="group 3") == [expected]


@pytest.mark.parametrize("options", [{}, {"best": "smallest", "cut_below": 2, "cut_above": 6}])
def test_a_weight_stands_for_so_many_people(options):
    weights = [np.arange(len(group)) * 30 + 1 for group in DATA]
    labels = np.repeat(list("abc"), list(map(len, DATA)))
    frame = pd.DataFrame({"g": labels, "t": np.concatenate(DATA), "w": np.concatenate(weights)})
    weighted = npi.read(frame, group="g", order="a,b,c", tests="t", count_column="w")
    repeated = {"t": list(map(np.repeat, DATA, weights))}
    for sizes in ({"m": 1}, {"m": 3}, {"m": 90, "rank": 40}):
        assert all_bounds(weighted, **sizes, **options) == all_bounds(repeated, **sizes, **options)


def test_a_decreasing_test_keeps_its_units_and_its_smallest_wins():
    options = {"m": 3, "cut_below": [1, None, 3], "cut_above": 6}
    smallest = all_bounds({"t": DATA}, best="smallest", **options)
    assert all_bounds({"t": DATA}, decreasing="t", **options) == smallest
    largest = all_bounds({"t": DATA}, decreasing="t", best="largest", **options)
    assert largest == all_bounds({"t": DATA}, **options) != smallest


def test_grades_compete_and_are_cut_in_their_own_order():
    study, grades = npi.study({"t": DATA}), list("zyxwvutsr")
    graded = npi.study({"t": [[grades[i] for i in group] for group in DATA]}, levels={"t": grades})
    result = npi.select(graded, m=2, cut_below="x", cut_above=["t", None, "u"])
    numbers = all_bounds(study, m=2, cut_below=2, cut_above=[6, None, 5])
    assert [row.bounds for row in result.results] == numbers
    assert "above t in group 1 and u in group 3" in str(result)


def test_a_limit_of_detection_is_a_terminated_tail():
    limited = {"t": [[value if value >= 3 else "<3" for value in group] for group in DATA]}
    assert all_bounds(limited, m=2) == all_bounds({"t": DATA}, m=2, cut_below=3)
    with pytest.raises(npi.InputError, match="order of the cut 2 and the results <3 is unknown"):
        npi.select(limited, cut_above=2)


def test_every_format_and_the_figure():
    result = npi.select({"t": DATA}, groups=NAMES, m=2, cut_below="-1,,2")
    result = pickle.loads(pickle.dumps(result))
    schema = json.loads(files("npi_exact").joinpath("report/schema.json").read_text())
    jsonschema.validate(result.to_dict(), schema)
    assert result.to_dict()["options"]["cut_below"] == ["-1", None, "2"]
    assert all("b, c" in result.render(format) for format in FORMATS)
    first = next(csv.DictReader(io.StringIO(result.render("csv", exact=True))))
    assert (first["subset"], first["cut_below_1"]) == ("'=a", "-1")
    assert Fraction(first["lower"]) == result.results[0].lower
    assert list(result.to_frame()["upper"]) == [float(row.upper) for row in result.results]
    assert len(result.plot()) == 3
    single = npi.select({"t": DATA}, groups=NAMES)
    ax = single.plot()
    ax.figure.canvas.draw()
    drawn = [tuple(line.get_xdata()) for line in ax.lines]
    assert drawn == [(float(row.lower), float(row.upper)) for row in single.results]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == NAMES


def test_the_command(cli, tmp_path):
    lines = [f"{g + 1},{value}" for g, group in enumerate(DATA) for value in group]
    (tmp_path / "a.csv").write_text("\n".join(["source,value", *lines]))
    run = cli(
        "select a.csv --group source --order 1,2,3 --tests value -m 5 --rank 3 --subset 3,1"
        " --event any --best smallest --cut-above 7,,6 --format json"
    )
    (row,) = json.loads(run.out)["results"]
    options = {"m": 5, "rank": 3, "event": "any", "best": "smallest"}
    (expected,) = all_bounds(
        {"t": DATA}, groups=[1, 2, 3], subset=[1, 3], cut_above=[7, None, 6], **options
    )
    assert npi.Bounds(row.pop("lower")["exact"], row.pop("upper")["exact"]) == expected
    assert row == {"test": "value", "subset": ["1", "3"], **options}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m": 3, "rank": 4}, "rank must be at most 3"),
        ({"subset": "group 4"}, "unknown group 'group 4'"),
        ({"subset": "group 1,group 2,group 3"}, "but not all"),
        ({"subset": []}, "some of the groups"),
        ({"event": "some"}, "unknown event"),
        ({"best": "biggest"}, "unknown best end"),
        ({"cut_below": [1, 2]}, "3 groups need 1 or 3 cuts"),
        ({"cut_below": 5, "cut_above": 4}, "lies above"),
        ({"m": 10**6}, "at most 100,000 pairs .*, not 1,000,000"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.select({"t": DATA}, **options)


def test_what_cannot_be_selected():
    with pytest.raises(npi.InputError, match="one test's units"):
        npi.select({"t": DATA, "u": DATA}, cut_above=5)
    with pytest.raises(npi.InputError, match="not its counts alone"):
        npi.select(npi.from_counts({"t": ["1/2", "1/2"]}))
    with pytest.raises(npi.InputError, match=r"may take [\d,]+ steps, not [\d,]+"):
        npi.select({"t": [np.arange(10**4)] * 10}, m=10**4, rank=5)


@pytest.mark.parametrize(
    "options",
    [{}, {"m": 3, "best": "smallest"}, {"m": 10**6, "rank": 4}, {"cut_below": 2, "cut_above": 6}],
)
def test_many_groups_at_once_agree_with_each_as_a_subset(options):
    random = np.random.default_rng(0)
    data = {"t": [random.integers(0, 9, random.integers(1, 7)) for _ in range(31)]}
    rows = npi.select(data, **options).results
    for name in {row.subset for row in rows}:
        alone = npi.select(data, subset=name, **options).results
        assert alone == tuple(row for row in rows if row.subset == name)


def test_a_rank_skips_each_smaller_m():
    result = npi.select({"t": DATA}, m=[1, 2, 3], rank=2)
    assert result.results == npi.select({"t": DATA}, m=[2, 3], rank=2).results
    with pytest.raises(npi.InputError, match="rank"):
        npi.select({"t": DATA}, m=[1, 2, 3], rank=4)


def test_a_refusal_advises_what_select_can_do():
    with pytest.raises(npi.InputError, match=r"take a smaller m$"):
        npi.select({"t": [range(10**5), range(1, 10**5)]}, m=10**6, rank=5)
