"""A resample, as frequencies or as a row, gets the thresholds that it would get as a study."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.thresholds.many_samples import ManyFitter
from npi_exact.thresholds.methods import find_method

TWO = [((9, 9), 0, 0), ((255, 256), 1, 2)]
THREE = [((6, 7, 5), 0, 0), ((30, 20, 30), 0.5, 1), ((256, 255, 90), 1.5, 2), ((40, 9, 40), 9, 2)]


@pytest.mark.parametrize(
    ("method", "design"),
    [
        *product(["lower", "upper", "youden", "liu", "npi-youden"], TWO + THREE),
        *product(["specificity=0.8"], TWO),
    ],
)
def test_each_resample_is_fitted_as_a_study(method, design):
    n, shift, decimals = design
    random, rule, resamples = np.random.default_rng(1), Rule.of(len(n)), 21
    results = [random.normal(g * shift, 1, size).round(decimals) for g, size in enumerate(n)]
    times = [
        random.multinomial(size, [1 / size] * size, resamples).T.astype(np.min_scalar_type(size))
        for size in n
    ]
    criterion = Criterion.of((5,) * len(n), [Fraction(3, 5)] * len(n))
    fitter = ManyFitter(rule, find_method(method, rule), n, [criterion], resamples, np.dtype(float))
    fitter.add_frequencies(results, times)
    for row, (correct, low, high) in enumerate(zip(*fitter.fits[0], strict=True)):
        drawn = [group.repeat(t[:, row]) for group, t in zip(results, times, strict=True)]
        study = npi.compare({"A": drawn}, m=5, proportions=0.6, thresholds=method, held_out=False)
        assert tuple(correct) == study.results[0].correct
        for t, threshold in enumerate(study.results[0].thresholds):
            people = np.concatenate([*drawn[t : t + 2], [-np.inf, np.inf]])
            assert not ((low[t] < people) & (people < high[t])).any()
            assert low[t] in people and high[t] in people
            assert low[t] <= float(threshold.value.number) <= high[t]


@pytest.mark.parametrize("method", ["lower", "upper", "youden", "npi-youden"])
@pytest.mark.parametrize("n", [(1, 9), (2, 9), (7, 6)])
@pytest.mark.parametrize("decimals", [0, 3])
def test_a_group_inside_an_interval_is_fitted_as_a_study(method, n, decimals):
    random, rule, resamples = np.random.default_rng(2), Rule.of(2, inside=0), 15
    groups = [random.normal(0, 1, (resamples, size)).round(decimals) for size in n]
    criterion = Criterion.of((3, 3), [Fraction(3, 5)] * 2)
    fitter = ManyFitter(rule, find_method(method, rule), n, [criterion], resamples, np.dtype(float))
    fitter.add_rows(groups)
    options = {"m": 3, "proportions": 0.6, "thresholds": method, "held_out": False}
    for row, correct in enumerate(fitter.fits[0].correct.tolist()):
        study = npi.compare({"A": [group[row] for group in groups]}, inside="group 1", **options)
        assert tuple(correct) == study.results[0].correct
