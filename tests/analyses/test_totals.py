"""Weighted totals against listing every ordering, and what a result says of itself."""

from contextlib import nullcontext
from fractions import Fraction
from itertools import product

import pytest

import npi_exact as npi
from npi_exact import limits
from npi_exact.verify.enumeration import EnumeratedStudy

PAIR = {"A": [[1, 2, 5], [3, 6]], "B": [[1, 4, 7], [2, 8]]}


@pytest.mark.parametrize(
    "weights", [(1, 1, 1, 1), (1, 3, 4, 5), (1, 100, 101, 500), (50, 50, 51, 99)]
)
def test_four_groups_with_close_and_distant_weights(weights):
    data = {"A": [[1, 3], [2, 3, 4], [5, 6], [7]], "B": [[1, 2], [3, 4, 6], [4, 5], [6]]}
    at, m = {"A": (1, 4, 6), "B": (2, 3, 5)}, (1, 1, 1, 1)
    (lead,) = npi.totals(npi.study(data, paired=False), m=1, at=at, weights=weights).comparisons
    a, b = (EnumeratedStudy(data[test], range(4)).totals(at[test], m, weights) for test in "AB")

    def chance(first, second, least):
        ways = sum(first[x] * second[y] for x, y in product(first, second) if x - y >= least)
        return Fraction(ways, first.total() * second.total())

    for bounds, least in ((lead.greater, 1), (lead.at_least, 0)):
        assert bounds == npi.Bounds(chance(a[0], b[1], least), chance(a[1], b[0], least))


def test_results_name_their_tests_sizes_and_thresholds():
    result = npi.totals(PAIR, m=[1, 2], proportions=1, at={"B": 7.5})
    assert [(r.test, r.n, r.m, r.method, r.correct) for r in result.results] == [
        ("A", (3, 2), (1, 1), "lower", (2, 2)),
        ("A", (3, 2), (2, 2), "lower", (2, 2)),
        ("B", (3, 2), (1, 1), "given", (3, 1)),
        ("B", (3, 2), (2, 2), "given", (3, 1)),
    ]
    assert [r.thresholds[0].texts[2] for r in result.results] == ["2.5", "2.5", "7.5", "7.5"]
    assert [(lead.tests, lead.m) for lead in result.comparisons] == [
        (("A", "B"), (1, 1)),
        (("A", "B"), (2, 2)),
    ]
    assert (result.weights, result.proportions, result.notes) == ((1, 1), (1, 1), ())
    assert list(result.study.tests) == ["A", "B"]


def test_unwieldy_weights_and_long_sweeps_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "DISTRIBUTION_BITS", 1_000_000)
    counts = npi.from_counts({"A": ["2/3"] * 3, "B": ["1/3"] * 3})
    assert len(npi.totals(counts, m=20).comparisons) == 1
    with pytest.raises(npi.InputError, match="simpler weights"):
        npi.totals(counts, m=20, weights=(1, 1000, 1001))
    monkeypatch.setattr(limits, "DISTRIBUTION_BITS", 10_000_000)
    assert len(npi.totals(counts, m=400).comparisons) == 1
    with pytest.raises(npi.InputError, match="a shorter sweep"):
        npi.totals(counts, m="1..400")


def test_too_many_pairs_are_refused_without_advice_to_lower_an_m_of_one(monkeypatch):
    monkeypatch.setattr(limits, "LEADS", 2)
    counts = npi.from_counts(dict.fromkeys("ABC", ("2/3", "1/3")))
    with pytest.raises(npi.InputError, match=r"take a shorter sweep or fewer tests$"):
        npi.totals(counts, m=1)


@pytest.mark.parametrize("is_allowed", [False, True])
def test_resampling_is_advised_only_if_it_would_be_accepted(monkeypatch, is_allowed):
    # Each test is fitted alone, with all tests, and with its pair.
    work = 100 * 6 * limits.resampling_work(4, 1, [1])
    monkeypatch.setattr(limits, "DEFAULT_DRAWS", 1)
    monkeypatch.setattr(limits, "RESAMPLING_WORK", work - 1 + is_allowed)
    data = {"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}
    assert ("resample=" in " ".join(npi.totals(data, m=1).notes)) == is_allowed
    with nullcontext() if is_allowed else pytest.raises(npi.InputError, match="at most 99"):
        npi.totals(data, m=1, resample=100)
