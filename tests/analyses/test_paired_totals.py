from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.core.leads import of_paired_tests
from tests.oracles import DATA, rows


@pytest.mark.parametrize("row", rows(DATA / "expected-paired-totals.csv"))
def test_the_expected_table(row):
    at = {row[f"test_{i}"]: row[f"at_{i}"] for i in "12"}
    study = npi.datasets.load("dystrophy", tests=list(at))
    weights = row["weight_x"], row["weight_y"]
    (lead,) = npi.totals(study, m=int(row["m"]), weights=weights, at=at).comparisons
    for event, bound in product(("greater", "at_least"), ("lower", "upper")):
        assert getattr(getattr(lead, event), bound) == Fraction(row[f"{event}_{bound}"])


@pytest.mark.parametrize("m", [1, 2, 3, 8, 21])
def test_the_recurrence_against_the_double_sum(m):
    def ways(k, i):
        return comb(k - 1 + i, i) if k else i == 0

    for a, c, b in filter(any, product((0, 1, 2, 7, 40), repeat=3)):
        expected = [0] * (2 * m + 1)
        for i, j in product(range(m + 1), repeat=2):
            if i + j <= m:
                expected[m + i - j] += ways(a, i) * ways(c, m - i - j) * ways(b, j)
        assert of_paired_tests(m, a, c, b) == expected


def test_a_test_cannot_surely_beat_a_copy_of_itself():
    ck = npi.datasets.load("dystrophy").marker("CK").keys
    data = {"CK": ck, "twice": [2 * np.array(group) for group in ck]}
    result = npi.totals(data, m=10)
    (lead,) = result.comparisons
    assert (lead.greater.lower, lead.at_least.upper) == (0, 1)
    assert lead.only_first == lead.only_second == (0, 0)
    assert result.to_dict()["options"]["paired"] and "Bounds: paired" in str(result)
    for apart in (
        npi.totals(data, m=10, independent=True),
        npi.totals(npi.study(data, paired=False), m=10),
    ):
        assert round(float(apart.comparisons[0].greater.lower), 2) == 0.36
        assert not apart.to_dict()["options"]["paired"] and "as independent" in str(apart)


def test_the_people_that_only_one_test_got_right(cli):
    data = {"A": [[1, 1, 9, 9], [9, 9, 1]], "B": [[1, 9, 1, 1], [1, 1, 1]]}
    (lead,) = npi.totals(data, m=1, at={"A": 5, "B": 5}).comparisons
    assert (lead.only_first, lead.only_second) == ((1, 2), (2, 0))
    assert "Only the first right" in cli("totals --dataset dystrophy -m 1 --layout long").out
    for options in ("--dataset example-3.1", "--dataset dystrophy --independent"):
        assert "taken as independent" in cli(f"totals {options} -m 1").out


def test_many_short_numbers_are_refused_too(cli):
    run = cli("totals --counts A=1/1,1/1 --counts B=1/1,0/1 -m 10000000")
    assert run.status == 2 and "too large" in run.err


@pytest.mark.parametrize(("floats", "whole"), [([1 / 3, 1], [1, 3]), ([0.1 + 0.2, 0.3], [1, 1])])
def test_rounding_noise_in_a_weight_breaks_no_tie(floats, whole):
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    found, expected = (npi.totals(study, m=10, weights=w).comparisons[0] for w in (floats, whole))
    assert (found.greater, found.at_least) == (expected.greater, expected.at_least)


def test_too_many_pairs_are_refused():
    with pytest.raises(npi.InputError, match="fewer tests"):
        npi.totals({f"T{i}": [[1], [2]] for i in range(1000)}, m=1, all_pairs=True)


def test_of_many_tests_only_the_pairs_with_the_first_are_listed():
    data = {f"T{i}": [range(10), range(i % 7, 10 + i % 7)] for i in range(40)}
    result = npi.totals(data | {"top": [range(10), range(10, 20)]}, m=1, held_out=False)
    assert [each["tests"][1] for each in result.to_dict()["comparisons"]] == ["top"] * 40
    long = result.render(layout="long")
    assert "T0 more than top" in long and "T0 more than T1" not in long
    assert len(result.comparisons) == 41 * 20
