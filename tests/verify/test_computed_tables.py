"""The package against the tables that Coq computes from its plain definitions."""

import math
from fractions import Fraction

import pytest

import npi_exact as npi
from tests.oracles import ROOT, rows

NAMES = ["first", "second", "third", "fourth"]


def each_row_of(table):
    computed = rows(ROOT / "proofs" / "computed" / f"{table}.csv")
    assert computed
    lines = [f"line-{number}" for number in range(2, len(computed) + 2)]
    return pytest.mark.parametrize("row", computed, ids=lines)


def numbers(cell):
    return tuple(map(int, cell.split()))


def study(**cells):
    tests = {test: [numbers(group) for group in cell.split("|")] for test, cell in cells.items()}
    return npi.study(tests, groups=NAMES[: len(tests["A"])])


def inside(row):
    return {"yes": "second", "no": None}[row["inside"]]


def bounds(row, prefix=""):
    return npi.Bounds(Fraction(row[f"{prefix}lower"]), Fraction(row[f"{prefix}upper"]))


def search(row):
    m = int(row["m"])
    (result,) = npi.compare(
        study(A=row["data"]),
        m=m,
        proportions=[Fraction(required, m) for required in numbers(row["required"])],
        thresholds=row["method"],
        inside=inside(row),
    ).results
    return result


@each_row_of("auc")
def test_auc(row):
    (result,) = npi.roc(study(A=row["data"])).results
    assert result.bounds == bounds(row)


@each_row_of("inside")
def test_groups_outside_and_inside_an_interval(row):
    m = int(row["m"])
    (result,) = npi.compare(
        study(A=row["data"]),
        m=m,
        proportions=Fraction(int(row["required"]), m),
        at={"A": numbers(row["at"])},
        inside="second",
    ).results
    assert result.group_bounds == (bounds(row, "outside_"), bounds(row, "inside_"))


@each_row_of("search")
def test_the_search_agrees_with_trying_every_threshold(row):
    result = search(row)
    ours, theirs = result.correct, numbers(row["correct"])
    if row["method"] == "youden":
        assert sum(map(Fraction, ours, result.n)) == sum(map(Fraction, theirs, result.n))
        assert math.prod(ours) == math.prod(theirs)
    else:
        assert (ours, result.bounds) == (theirs, bounds(row))


@each_row_of("totals")
def test_totals(row):
    (lead,) = npi.totals(
        study(A=row["a"], B=row["b"]),
        m_per_group=numbers(row["m"]),
        weights=numbers(row["weights"]),
        at={"A": numbers(row["a_at"]), "B": numbers(row["b_at"])},
        inside=inside(row),
        independent=row["paired"] == "no",
    ).comparisons
    assert (lead.greater, lead.at_least) == (bounds(row, "greater_"), bounds(row, "at_least_"))


@each_row_of("selection")
def test_selection(row):
    (result,) = npi.select(
        study(A=row["data"]),
        m=int(row["m"]),
        rank=int(row["rank"]),
        subset=[NAMES[group] for group in numbers(row["subset"])],
        event=row["event"],
    ).results
    assert result.bounds == bounds(row)


@each_row_of("joint-order")
def test_joint_order_statistics(row):
    intervals = dict(zip(numbers(row["ranks"]), numbers(row["intervals"]), strict=True))
    probability = npi.joint_order_statistics(intervals, n=int(row["n"]), m=int(row["m"]))
    assert probability == Fraction(row["probability"])
