"""Every threshold method, against trying all thresholds."""

import random
from fractions import Fraction

import pytest

import npi_exact as npi
from npi_exact.thresholds.methods import METHODS
from npi_exact.verify.enumeration import BruteForceSearch, EnumeratedStudy
from npi_exact.verify.laws.thresholds import check_method
from tests.oracles import tail

CASES = [
    *((method, (0, 1), 30, 25) for method in [*METHODS, "specificity=0.8", "sensitivity=2/3"]),
    *((method, (0, 1, 2), 7, 9) for method in METHODS),
    *((method, (0, 1, 2, 3), 3, 4) for method in METHODS),
    *((method, (1, 0, 1), 9, 10) for method in METHODS if method != "pairwise"),
]


@pytest.mark.parametrize(("method", "segments", "values", "most"), CASES)
def test_against_trying_all_thresholds(method, segments, values, most, seeds=12):
    for seed in range(seeds):
        draw = random.Random(f"{method}{segments}{seed}")
        groups, spacing = len(set(segments)), draw.choice([0, 1, 1, values // 3, -1])
        data = [
            [draw.randrange(values) + spacing * g for _ in range(draw.randint(1, most))]
            for g in range(groups)
        ]
        (result,) = npi.compare(
            {"A": data},
            m=draw.choice([1, 2, 5, 12]),
            proportions=[Fraction(draw.randint(1, 10), 10) for _ in data],
            thresholds=method,
            inside="group 1" if groups < len(segments) else None,
            arithmetic="float" if seed % 6 == 5 else "exact",
        ).results
        trial = EnumeratedStudy(data, segments)
        trying = BruteForceSearch(
            method, result.m, result.required, lambda v, n, m, k: tail(n, m, len(k), v)
        )
        check_method(result, trial, trying)


def test_a_pairs_threshold_that_moves_past_later_people():
    """That is rare, so it takes more studies."""
    test_against_trying_all_thresholds("pairwise", (0, 1, 2), 12, 5, seeds=150)


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (3, {"thresholds": "specificity=0.9"}, "needs two groups"),
        (2, {"thresholds": "sensitivity=1.5"}, r"least sensitivity must lie in \(0, 1\]"),
        (2, {"thresholds": "specificity"}, "did you mean 'specificity=0.9'"),
        (2, {"thresholds": "pairwise", "inside": "group 1"}, "need ordered groups"),
    ],
)
def test_a_method_that_does_not_apply(groups, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.compare({"A": [[1]] * groups}, m=1, proportions=1, **options)
