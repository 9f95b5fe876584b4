import re

import numpy as np
import pytest

import npi_exact as npi

TWO, THREE = {"A": [[1, 2], [3, 4]]}, {"A": [[1], [2], [3]]}
PAIR = TWO | {"B": [[1, 3], [2, 4]]}
COUNTS = npi.from_counts({"A": ["1/2", "0/2"], "B": ["1/3", "1/2"]})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"A": [[], [1]]}, {}, "group 'group 1' is empty"),
        ({"A": [[1], [None]]}, {}, "'group 2' is empty: nobody in it has a result"),
        ({}, {}, "no tests"),
        ("lab.csv", {}, "npi_exact.read"),
        ({1: [[1], [2]]}, {}, "name must be text, not 1"),
        ({"A": [[1, 2]]}, {}, "two or more different groups"),
        (TWO, {"groups": ["a", "a"]}, "two or more different groups"),
        ({"A": [1, 2]}, {}, "one list of results per group, not 1"),
        ({"A": ["12", "34"]}, {}, "one list of results per group, not '12'"),
        ({"A": {(1,), (2,)}}, {}, "must be given in order"),
        (TWO | {"B": THREE["A"]}, {}, "'B' has 3 groups, not 2"),
        ({"A": [np.array([1, np.inf]), [2]]}, {}, "finite number, not inf"),
        ({"A": [[1, None], [2]], "B": [[1], [2]]}, {}, "people cannot be matched"),
        ({"A": [["<5"], [">4"]]}, {}, "<5 and >4: their order is unknown"),
        ({"A": [["<0.5"], [1]]}, {"at": {"A": 0.3}}, "<0.5, which may lie on either side"),
        ({"A": [[1], [">4"]]}, {"at": {"A": 5}}, ">4, which may lie on either side"),
        (TWO, {"proportions": 0}, "(0, 1], not 0"),
        (TWO, {"proportions": 70}, "(0, 1], not 70"),
        (TWO, {"proportions": [0.5] * 3}, "1 or 2 proportions, not 3"),
        (TWO, {"m": 0}, "m must be at least 1, not 0"),
        (TWO, {"m": 2.5}, "whole number, not 2.5"),
        (TWO, {"m": []}, "holds no m"),
        (TWO, {"m": "5..1"}, "runs backwards"),
        (TWO, {"m": "1,000"}, "no thousands mark"),
        (TWO, {"m": range(1, 10**12)}, "at most 100,000 values"),
        (TWO, {"m": 10**12}, "at most 1,000,000,000"),
        (TWO, {"m": None}, "one of m= and m_per_group="),
        (TWO, {"m_per_group": (1, 2)}, "one of m= and m_per_group="),
        (TWO, {"m": None, "m_per_group": range(1, 3)}, "give a sweep as m"),
        (TWO, {"m": None, "m_per_group": [1]}, "needs 2 sizes"),
        (TWO, {"m": None, "m_per_group": [1, 0]}, "at least 1, not 0"),
        (COUNTS, {"m": None, "m_per_group": "n"}, "one n for all tests"),
        (TWO, {"at": {"A": float("nan")}}, "threshold of 'A' must be a finite number, not nan"),
        (TWO, {"at": {"A": None}}, "not None"),
        (TWO, {"at": 2}, "by test"),
        (TWO, {"at": {"a": 2}}, "unknown test 'a'; did you mean 'A'?"),
        (THREE, {"at": {"A": (2, 1)}}, "out of order: 2, 1 must rise"),
        (THREE, {"at": {"A": (1, 2)}, "decreasing": "A"}, "must fall"),
        (THREE, {"at": {"A": 1}}, "needs 2 threshold(s), not 1"),
        (TWO, {"thresholds": "yoden"}, "did you mean 'youden' or"),
        (TWO, {"arithmetic": "fast"}, "unknown arithmetic 'fast'"),
        (TWO, {"decreasing": ["B"]}, "unknown test 'B'"),
        (THREE, {"inside": "group 1"}, "needs 2 groups, not 3"),
        (COUNTS, {"thresholds": "upper"}, "not its counts alone"),
        (COUNTS, {"at": {"A": 1}}, "not its counts alone"),
        (COUNTS, {"decreasing": "A"}, "a study has its groups and directions"),
        (COUNTS, {"proportions": "empirical"}, "of 'A' in 'group 2' is 0"),
        (TWO, {"proportions": "empirical", "thresholds": "lower"}, "given or Youden"),
        (npi.from_counts({"A": [(1, 10**7)] * 2}), {"m": 10**7}, 'arithmetic="float"'),
        (npi.from_counts({"A": [(1, 10**5)] * 2}), {"m": "1..100000"}, "100,000 times over"),
        (TWO, {"m": 10**8, "arithmetic": "float"}, "up to 10,000,000"),
    ],
)
def test_compare(data, options, message):
    with pytest.raises(npi.InputError, match=re.escape(message)) as caught:
        npi.compare(data, **{"m": 1, "proportions": 1} | options)
    assert isinstance(caught.value, ValueError) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: npi.from_counts({"A": ["3/2", "1/2"]}), "at most 2, not 3"),
        (lambda: npi.from_counts({"A": ["-1/2", "1/2"]}), "at least 0, not -1"),
        (lambda: npi.from_counts({"A": ["0/0", "1/2"]}), "at least 1, not 0"),
        (lambda: npi.from_counts({"A": [0.5, "1/2"]}), "correct/total, not 0.5"),
        (lambda: npi.totals(TWO, m=1), "two or more tests"),
        (lambda: npi.totals(PAIR, m=1, weights=[1]), "need 2 weights"),
        (lambda: npi.totals(PAIR, m=1, weights=[1, -1]), "negative or all 0"),
        (lambda: npi.totals(PAIR, m=1, weights=[0, 0]), "negative or all 0"),
        (lambda: npi.totals(PAIR, m=1, thresholds="lower"), "need proportions="),
        (lambda: npi.totals(PAIR, m=10**8), "too large"),
        (lambda: npi.roc(COUNTS), "not its counts alone"),
        (lambda: npi.roc({"A": [[1]] * 4}), "2 or 3 groups, not 4"),
        (lambda: npi.promise(TWO, m=1, probability=0), "the probability must lie in (0, 1]"),
        (lambda: npi.promise(TWO, m=1, probability=1, thresholds="upper"), "cannot be 'upper'"),
        (lambda: npi.verdict_map(PAIR, m=[1, 2]), "for one m"),
        (lambda: npi.verdict_map(TWO, m=1), "two or more tests"),
        (lambda: npi.verdict_map(PAIR, m=1000), "at most 100,000 cells"),
        (lambda: npi.verdict_map(PAIR, m=1, other_proportions=1), "no group is left"),
        (lambda: npi.verdict_map(THREE | {"B": THREE["A"]}, m=1), "for 'group 3'"),
        (lambda: npi.compare(TWO, m=1, proportions=1).performance("A", 2), "not in the sweep"),
        (lambda: npi.datasets.load("pcb"), "did you mean 'pbc'?"),
    ],
)
def test_the_rest(call, message):
    with pytest.raises(npi.InputError, match=re.escape(message)):
        call()
