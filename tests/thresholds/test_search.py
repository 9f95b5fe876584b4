"""The search against trying every threshold, on studies large enough for it to prune."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.data.study import Sample
from npi_exact.thresholds import candidates, scores, search
from npi_exact.verify.enumeration import EnumeratedStudy
from npi_exact.verify.laws.thresholds import check_search
from tests.oracles import tail


class FormulaTrial(EnumeratedStudy):
    """Takes Equation (3) as printed, where there are too many orderings to list."""

    def bounds(self, thresholds, m, required):
        groups = list(zip(self.groups, m, self.intervals(thresholds), required, strict=True))
        return tuple(
            math.prod(tail(len(data), size, len(sets[bound]), v) for data, size, sets, v in groups)
            for bound in (0, 1)
        )


@pytest.fixture(params=["exact", "float"])
def arithmetic(request):
    return request.param


@pytest.mark.parametrize(
    ("segments", "values", "most"),
    [
        ((0, 1), 80, 90),
        ((0, 1, 2), 18, 25),
        ((0, 1, 2, 3), 7, 10),
        ((1, 0, 1), 16, 25),
        ((0, 1, 0), 16, 25),
    ],
)
@pytest.mark.parametrize("seed", range(8))
def test_against_every_threshold(segments, values, most, seed, arithmetic):
    draw = random.Random(seed)
    groups, spacing = len(set(segments)), draw.choice([0, 0, 1, values // 6, -1])
    size = draw.randint(2, most)
    data = [
        [
            draw.randrange(values) + spacing * g
            for _ in range(size if seed % 2 else draw.randint(1, most))
        ]
        for g in range(groups)
    ]
    if seed == 7:  # Identical groups are full of equal optima.
        data = [data[0]] * groups
    inside = f"group {segments[1] + 1}" if groups < len(segments) else None
    shares = [Fraction(draw.randint(1, 10), 10) for _ in range(1 if seed % 2 else groups)]
    trial = FormulaTrial(data, segments)
    for method, sweep in (("lower", [1, 2, 7, 40]), ("upper", [3, 12]), ("youden", [1])):
        options = {"thresholds": method, "inside": inside, "arithmetic": arithmetic}
        for result in npi.compare({"test": data}, m=sweep, proportions=shares, **options).results:
            check_search(trial, result)


@pytest.mark.parametrize("means", [(0, 0), (0, 1.2), (0, 4), (0, 0, 0), (0, 1.5, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_hundreds_of_candidates_against_a_table_of_all_products(means, seed):
    generator = np.random.default_rng(seed)
    n = 1500 if len(means) == 2 else 130
    data = [np.sort(generator.normal(mean, 1, n + 7 * i)) for i, mean in enumerate(means)]
    shares = generator.choice(["0.3", "0.5", "0.7"], len(means)).tolist()
    cuts = np.sort(np.concatenate(data))
    below = [np.searchsorted(group, cuts, "right") for group in data]
    if len(means) == 2:
        intervals = [below[0], len(data[1]) - below[1]]
    else:
        middle = np.maximum(below[1] - below[1][:, np.newaxis] - 1, 0)
        intervals = [below[0][:, np.newaxis], middle, len(data[2]) - below[2]]
    for result in npi.compare({"test": data}, m=[1, 2, 3, 10, 11, 30], proportions=shares).results:
        products, total = 1, 1
        for size, m, v, k in zip(result.n, result.m, result.required, intervals, strict=True):
            orderings = math.comb(size + m, m)
            counts = [int(tail(size, m, j, v) * orderings) for j in range(size + 1)]
            products, total = products * np.array(counts, dtype=object)[k], total * orderings
        assert result.lower == Fraction(products.max(), total)


def test_products_that_round_to_one():
    x, y = np.arange(300.0), np.arange(270, 570) + 0.5
    result = npi.compare({"test": [x, y]}, m=300, proportions=0.5).results[0]
    scores = {
        (s, 570 - s): tail(300, 300, s, 150) * tail(300, 300, 570 - s, 150) for s in range(271, 300)
    }
    assert float(scores[272, 298]) == 1.0
    assert result.lower >= max(scores.values())
    assert sorted(choice.correct for choice in (result, *result.others)) == [(285, 286), (286, 285)]


def test_the_four_stages_of_pbc():
    study = npi.datasets.load("pbc", order=[1, 2, 3, 4], tests="bili")
    result = npi.compare(study, m=5, proportions=0.2).results[0]
    groups = list(map(np.sort, study.marker("bili").keys))
    cuts = np.unique(np.concatenate(groups))
    below = [np.searchsorted(group, cuts, "right").tolist() for group in groups]
    best = [tail(len(groups[0]), 5, s, 1) for s in below[0]]
    for group, counts in zip(groups[1:3], below[1:3], strict=True):
        best = [
            max(best[i] * tail(len(group), 5, counts[j] - counts[i] - 1, 1) for i in range(j + 1))
            for j in range(len(cuts))
        ]
    n = len(groups[3])
    assert result.lower == max(
        b * tail(n, 5, n - s, 1) for b, s in zip(best, below[3], strict=True)
    )


@pytest.mark.parametrize(
    ("data", "method", "correct"),
    [
        ([[0, 0], [0, 1], [0, 1]], "youden", (2, 1, 0)),
        ([[1, 3, 5, 7], [2, 10], [4, 6, 8, 9, 11]], "npi-youden", (4, 0, 3)),
    ],
)
def test_thresholds_that_meet(data, method, correct):
    assert (
        npi.compare({"A": data}, m=1, proportions=1, thresholds=method).results[0].correct
        == correct
    )


@pytest.mark.parametrize("means", [(0, 1.2), (0, 0), (0, 1.5, 3)])
def test_the_float_path_chooses_as_the_exact_path_does_where_it_estimates(means):
    generator = np.random.default_rng(len(means))
    data = {"A": [generator.normal(mean, 1, 2500) for mean in means]}
    exact, estimated = (
        npi.compare(data, m=2500, proportions=0.5, arithmetic=kind, held_out=False).results[0]
        for kind in ("exact", "float")
    )
    assert estimated.correct == exact.correct and estimated.lower == exact.lower


@pytest.mark.parametrize("shift", [0, 0.5, 40])
def test_the_first_blocks_hold_every_candidate_once(shift):
    results = np.random.default_rng(1).normal(0, 30, (2, 200)) + np.array([[0], [shift]])
    points = candidates.corners(*map(Sample.of, results))
    held = [i for block in search._first_blocks(points) for i in range(block.first, block.last + 1)]
    assert held == list(range(len(points.keys)))


def test_columns_of_large_counts_are_told_apart():
    columns = np.random.default_rng(1).choice([0, 1, 2**30], (4, 300))
    distinct, which = scores.distinct(columns)
    assert distinct == sorted(set(zip(*columns.tolist(), strict=True)))
    assert [distinct[i] for i in which] == list(zip(*columns.tolist(), strict=True))
