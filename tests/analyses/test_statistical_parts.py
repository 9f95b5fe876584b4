"""Small parts of the statistics, each against its definition."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, norm

import npi_exact as npi
from npi_exact.core.leads import Paired
from npi_exact.stats import area_intervals, delta_method, hanley_mcneil, optimism, weights


@pytest.mark.parametrize(("auc", "controls", "cases"), [(0.893, 58, 51), (0.6, 3, 40)])
def test_hanley_and_mcneils_variance_is_their_formula(auc, controls, cases):
    q1, q2 = auc / (2 - auc), 2 * auc**2 / (1 + auc)
    total = auc * (1 - auc) + (cases - 1) * (q1 - auc**2) + (controls - 1) * (q2 - auc**2)
    variance = hanley_mcneil.variance(auc, (controls, cases))
    assert variance == pytest.approx(total / (controls * cases))


def test_corrected_discordant_people_are_no_more_than_the_group():
    assert optimism.discordance_at(Paired(5, 3, 2), Fraction(2), Fraction(2)) == (5, 2, 2)
    assert optimism.discordance_at(Paired(7, 4, 3), Fraction(3), Fraction(3)) == (7, 3, 3)


@pytest.mark.parametrize("corrected", [0, 1])
def test_an_area_that_is_corrected_to_an_end_has_an_interval_from_that_end(corrected):
    interval = area_intervals.area_interval(
        Fraction(1, 2), 0.1, (9, 9), corrected=Fraction(corrected)
    )
    assert interval.lower < interval.upper
    assert float((interval.lower, interval.upper)[corrected]) == pytest.approx(corrected, abs=1e-9)


@pytest.mark.parametrize("proportions", [(0.9, 0.8), (0.3, 0.2)])
@pytest.mark.parametrize(
    "is_met",
    [lambda s, _: s[0] == 3 or sum(s) >= 5, lambda s, _: sum(s) >= 6, lambda s, _: sum(s) == 7],
)
def test_the_probit_of_ones_own_criterion(is_met, proportions):
    def probit(p):
        outcomes = (s for s in product(range(4), range(5)) if is_met(s, None))
        return norm.ppf(sum(binom.pmf(s, (3, 4), p).prod() for s in outcomes))

    result = npi.compare({"A": [[1, 2], [3, 4]]}, m_per_group=(3, 4), criterion=is_met)
    tangent = delta_method.criterion_probit(result.results[0].criterion)(proportions)
    slopes = [(probit(proportions + h) - probit(proportions - h)) / 2e-6 for h in np.eye(2) / 1e6]
    assert [tangent.value, *tangent.slopes] == pytest.approx([probit(proportions), *slopes])


def test_the_search_for_weights_finds_a_test_that_is_perfect_only_alone():
    noise = np.random.default_rng(0).normal(size=(40, 5))
    perfect = np.append(np.linspace(-1, 0, 20), np.linspace(1e-9, 1, 20))
    perfect[10:20], perfect[20:30] = 0, 1e-3
    values = np.column_stack([noise, perfect])
    _, pairs = weights.by_auc(values, 20, np.ones((1, 40), dtype=np.int64), stream=0)
    assert pairs.tolist() == [400]


def test_discordant_people_keep_their_number_and_take_the_new_lead():
    moved = optimism.discordance_at(Paired(40, only_a=9, only_b=3), Fraction(30), Fraction(28))
    assert moved == Paired(40, only_a=7, only_b=5)
