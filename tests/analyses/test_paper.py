"""The paper's statements, and exact answers from a separate implementation."""

from fractions import Fraction
from itertools import groupby

import pytest

import npi_exact as npi
from tests.oracles import DATA, rows

SWEEP = range(1, 31)


def gaps(result, test):
    return [r.thresholds[0].texts[:2] for r in result.results if r.test == test]


def verdicts(result):
    return [(verdict.indication, verdict.better) for verdict in result.comparisons]


def test_example_3_1_with_equal_proportions():
    result = npi.compare(npi.datasets.load("example-3.1"), m=SWEEP, proportions=0.6)
    assert gaps(result, "T1") == [("12", "13")] * 30
    assert gaps(result, "T2") == [("13", "14")] * 30
    assert [r.correct for r in result.results] == [(10, 8)] * 30 + [(8, 5)] * 30
    assert verdicts(result) == [("strong", "T1")] * 30


def test_example_3_1_with_unequal_proportions():
    result = npi.compare(npi.datasets.load("example-3.1"), m=SWEEP, proportions=(0.9, 0.1))
    assert gaps(result, "T1") == [("12", "13")] * 30
    assert gaps(result, "T2") == [("13", "14")] * 3 + [("18", "19")] * 27
    assert verdicts(result) == [("strong", "T1")] * 4 + [("weak", "T1")] * 26


def sepsis(strem, proportions):
    counts = npi.from_counts({"IL-6": ["18/21", "6/9", "11/22"], "sTREM-1": strem})
    return npi.compare(counts, m=SWEEP, proportions=proportions)


def test_example_4_1_from_its_counts():
    first, second = ["16/21", "5/9", "6/22"], ["16/21", "7/9", "2/22"]
    assert verdicts(sepsis(first, 0.5)) == [("strong", "IL-6")] * 30
    a, b = (sepsis(counts, (0.8, 0.8, 0.2)) for counts in (first, second))
    chosen = [
        m for m in SWEEP if a.performance("sTREM-1", m).lower > b.performance("sTREM-1", m).lower
    ]
    assert chosen == [1, 2, 6, 11]
    found = [verdicts(a if m in chosen else b)[m - 1] for m in SWEEP]
    assert found == [("strong", "IL-6")] * 2 + [("weak", "IL-6")] * 28


@pytest.mark.parametrize(
    ("name", "columns", "count"),
    [("dystrophy", ("alpha", "beta"), 240), ("pbc", ("proportion",), 15)],
)
def test_every_expected_row(name, columns, count):
    study, expected = npi.datasets.load(name), rows(DATA / f"expected-{name}.csv")
    assert len(expected) == count
    for shares, found in groupby(expected, lambda row: [row[column] for column in columns]):
        result = npi.compare(study, m=SWEEP, proportions=shares)
        for row in found:
            ours = result.performance(row["test"], int(row["m"]))
            correct = tuple(int(row[key]) for key in row if key.startswith("correct_"))
            assert (ours.correct, ours.lower, ours.upper) == (
                correct,
                Fraction(row["lower"]),
                Fraction(row["upper"]),
            )
