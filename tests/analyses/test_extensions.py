"""Published figures and larger cases. The laws hold these features against enumeration."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.verify.enumeration import EnumeratedStudy
from tests.oracles import DATA, rows, tail


def test_every_published_total():
    table = rows(DATA / "published" / "totals.csv")
    assert len(table) == 128
    for row in table:
        order = "12" if row["event"].startswith("T1") else "21"
        counts = {t: [(row[f"test{t}_correct_{g}"], row[f"n_{g}"]) for g in "xy"] for t in order}
        m, weights = ([row[f"{name}_{g}"] for g in "xy"] for name in ("m", "weight"))
        (lead,) = npi.totals(npi.from_counts(counts), m_per_group=m, weights=weights).comparisons
        bounds = lead.at_least if ">=" in row["event"] else lead.greater
        printed = Fraction(row["lower"]), Fraction(row["upper"])
        assert (round(bounds.lower, 4), round(bounds.upper, 4)) == printed, row


@pytest.mark.parametrize(
    "weights", [(1, 1, 1), (3, 0, "1/2"), (0, 0, 1), (1, "1.000001", 7), (2, 3, 5)]
)
def test_totals_against_summing_every_outcome(weights):
    counts = {"A": [(7, 9), (4, 8), (6, 6)], "B": [(5, 9), (0, 8), (3, 6)]}
    m = (6, 5, 4)

    def distribution(test, shifts):
        chances = [
            [tail(n, size, s + shift, i) - tail(n, size, s + shift, i + 1) for i in range(1, size)]
            for (s, n), size, shift in zip(counts[test], m, shifts, strict=True)
        ]
        for (s, n), size, shift, inner in zip(counts[test], m, shifts, chances, strict=True):
            inner[:] = [1 - tail(n, size, s + shift, 1), *inner, tail(n, size, s + shift, size)]
        totals = Counter()
        for outcome in product(*map(enumerate, chances)):
            total = sum(Fraction(w) * i for w, (i, _) in zip(weights, outcome, strict=True))
            totals[total] += math.prod(chance for _, chance in outcome)
        return totals

    a, b = distribution("A", (0, -1, 0)), distribution("B", (1, 1, 1))
    (lead,) = npi.totals(npi.from_counts(counts), m_per_group=m, weights=weights).comparisons
    assert lead.greater.lower == sum(a[x] * b[y] for x, y in product(a, b) if x > y)
    assert lead.at_least.lower == sum(a[x] * b[y] for x, y in product(a, b) if x >= y)


def test_totals_with_a_group_inside_an_interval():
    data = {"A": [[3, 4, 5], [1, 4, 8]], "B": [[2, 4, 9], [1, 3, 5]]}
    at = {"A": (2, 6), "B": (3, 4)}
    (lead,) = npi.totals(data, m=2, at=at, inside="group 1", independent=True).comparisons
    (_, a), (b, _) = (
        EnumeratedStudy(data[test], (1, 0, 1)).totals(at[test], (2, 2), (1, 1)) for test in "AB"
    )
    ways = sum(a[x] * b[y] for x, y in product(a, b) if x > y)
    assert lead.greater.upper == Fraction(ways, a.total() * b.total())


def test_totals_cut_by_youden_unless_proportions_are_given():
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    assert npi.totals(study, m=2).results[0].correct == (70, 32)
    assert npi.totals(study, m=2, proportions=(0.5, 0.7)).results[0].correct == (47, 36)


def test_published_auc_bounds():
    """From Coolen-Maturi (2017), Statistics in Medicine 36."""
    results = npi.roc(npi.datasets.load("dystrophy")).results
    assert {r.test: (round(r.lower * 10**4), round(r.upper * 10**4)) for r in results} == {
        "CK": (8684, 9082),
        "H": (7223, 7640),
        "PK": (7912, 8310),
        "LD": (8446, 8848),
    }


def test_the_vus_of_millions_does_not_overflow():
    n = 2_200_000
    (result,) = npi.roc({"A": np.arange(3.0 * n).reshape(3, n)}).results
    assert (result.lower, result.empirical) == (Fraction(n * n * (n - 1), (n + 1) ** 3), 1)


def test_empirical_proportions_are_shared_and_named():
    counts = npi.from_counts({"A": ["7/10", "5/6"], "B": ["9/10", "4/6"]})
    result = npi.compare(counts, m_per_group="n", proportions="empirical")
    assert result.proportions == (Fraction(7, 10), Fraction(2, 3))
    assert "the smallest of any test" in " ".join(str(result).split())
    data = npi.compare(npi.datasets.load("dystrophy", tests="CK"), m=5, proportions="empirical")
    assert data.proportions == (Fraction(70, 82), Fraction(32, 38))


def test_a_promise_may_be_met_exactly_or_not_at_all():
    counts = npi.from_counts({"A": ["3/4", "3/4"]})
    level = tail(4, 5, 3, 2) ** 2
    for probability, share in (
        (level, Fraction(2, 5)),
        (level + Fraction(1, 10**40), Fraction(1, 5)),
        (1, None),
    ):
        for arithmetic in ("exact", "float"):
            (result,) = npi.promise(
                counts, m=5, probability=probability, arithmetic=arithmetic
            ).results
            assert result.proportion == share
            assert result.performance.required == ((2, 2) if probability == level else (1, 1))


def test_a_map_holds_further_groups_fixed():
    study = npi.datasets.load("pbc", tests="bili,albumin")
    result = npi.verdict_map(study, m_per_group=(2, 3, 10), other_proportions=0.35)
    assert [cell.required for cell in result.comparisons] == [
        (v, w, 4) for v in (1, 2) for w in (1, 2, 3)
    ]
