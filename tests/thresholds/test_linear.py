from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.thresholds import candidates, linear, methods, search


def gaps(choices):
    return list(map(candidates.counts_below, islice(choices, 200)))


@pytest.mark.parametrize("name", ["youden", "npi-youden", "npi-youden-upper"])
def test_optima_and_tie_break_agree_with_branch_and_bound(name):
    random = np.random.default_rng(0)
    for trial in range(200):
        count, size = int(random.integers(2, 6)), random.integers(1, 14)
        groups = [
            [
                np.arange(size) + g * (trial % 7 - 2),
                random.integers(0, 9, size) + g * (trial % 2),
                random.integers(0, 30, random.integers(1, 9)),
            ][trial % 3]
            for g in range(count)
        ]
        marker, rule = npi.study({"t": groups}).marker("t"), Rule.of(count)
        ones = (1,) * count
        problem = methods.FitProblem(rule, marker.n, Criterion(ones, ones), ExactArithmetic())
        points = candidates.with_empty_segments(marker.samples, rule)
        objective = methods.METHODS[name].objective(problem)
        table, found = search.maximise(points, objective), linear.LinearSearch(points, objective)
        assert gaps(found.optima()) == gaps(search.optima(table))
        narrowed = search.break_ties(table, methods.LIU.objective(problem))
        assert gaps(found.optima_by_product()) == gaps(search.optima(narrowed))


def test_evenly_spaced_groups_are_answered():
    x = np.arange(10_000)
    (result,) = npi.roc({"t": [x, x + 3000, x + 6000]}, held_out=False).results
    # Each threshold gains 3,000 people, and equal counts have the largest product.
    assert result.youden.empirical.index == Fraction(16, 10)
    assert sorted(result.youden.empirical.correct) == [5333, 5333, 5334]
