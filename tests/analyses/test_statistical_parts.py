"""Small parts of the statistics, each against its definition."""

from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom, binomtest, mannwhitneyu, norm

import npi_exact as npi
from npi_exact.core.criterion import Criterion
from npi_exact.core.leads import Paired
from npi_exact.data.study import Sample
from npi_exact.stats import (
    area_intervals,
    chance,
    clopper_pearson,
    delong,
    delta_method,
    hanley_mcneil,
    optimism,
    out_of_bag,
    weights,
)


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


@pytest.mark.parametrize("proportions", [(0.9, 0.8), (0.3, 0.2), (0.003, 0.002)])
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


def test_a_corrected_count_stays_from_none_to_all():
    assert optimism.corrected_counts([1, 9], [9, 9], [Fraction(3, 2), Fraction(-1, 2)]) == (0, 9)


@pytest.mark.parametrize("area", [0, 1])
def test_an_area_at_an_end_has_the_score_interval_whatever_its_standard_error(area):
    with_error, without = (
        area_intervals.area_interval(Fraction(area), error, (9, 9), corrected=Fraction(4, 5))
        for error in (0.1, 0)
    )
    assert with_error == without and without.lower < 0.8 < without.upper


def test_two_people_in_a_group_give_a_standard_error():
    # The placement values are 1 and 1/2 in both groups, so each sample variance is 1/8.
    placements = delong.sorted_placements([Sample.of(np.array(x)) for x in ([1.0, 3], [2.0, 4])])
    assert placements.standard_error == pytest.approx((1 / 16 + 1 / 16) ** 0.5)


def test_a_criterion_that_is_always_met_at_one_m_has_no_slope():
    result = npi.compare(
        {"A": [[1, 2], [3, 4]]}, m=[1, 3], criterion=lambda s, m: sum(m) - sum(s) <= 2
    )
    assert delta_method.criterion_probit(result.results[0].criterion)((0.5, 0.5)).slopes == [0, 0]


def test_the_counts_of_three_groups_do_not_say_how_the_outer_two_compare():
    study = npi.from_counts({"A": [(9, 10), (8, 10), (9, 10)]})
    assert chance.outer_groups(study.tests["A"]) is None


def test_moments_are_those_of_the_people_drawn():
    values, times = np.array([[1.0, 7], [2, 7], [6, 7]]), np.array([[2, 0, 1]])
    means, deviations = weights.moments(values, times)
    assert means.tolist() == [pytest.approx([8 / 3, 7])]
    assert deviations.tolist() == [pytest.approx([np.std([1, 1, 6]), 1])]


def test_the_search_for_weights_counts_no_tied_pair():
    values = np.array([[0.0, 0], [1, 1], [1, 1], [2, 2]])
    _, pairs = weights.by_auc(values, 2, np.ones((1, 4), dtype=np.int64), stream=0)
    assert pairs.tolist() == [3]


def test_a_combinations_out_of_bag_area_counts_a_tie_as_half():
    # One resample, which leaves out the scores 1 and 2 of the controls, and 2 and 3 of the cases.
    scores, times = np.array([[[1, 2, 9]], [[2, 3, 0]]]), np.array([[0, 0, 3]])
    bootstrap = SimpleNamespace(
        times_drawn=lambda: [(slice(0, 1), [times, times])], results=lambda _, group: scores[group]
    )
    assert out_of_bag.area_of_combination(bootstrap) == Fraction(7, 8)


def test_the_mann_whitney_p_value_with_ties_at_the_lowest_result():
    x, y = np.array([0.0, 0, 0, 0, 1, 2, 3]), np.array([0.0, 0, 2, 3, 4, 5])
    samples = Sample.of(x), Sample.of(y)
    expected = mannwhitneyu(y, x, alternative="greater", method="asymptotic").pvalue
    assert chance.mann_whitney_p(*samples, delong.empirical_auc(*samples)) == pytest.approx(
        expected
    )


def test_the_interval_of_all_successes():
    assert clopper_pearson.proportion_interval(20, 20).lower == pytest.approx(0.025 ** (1 / 20))


def test_fitting_hides_the_variance_that_the_corrected_auc_has_more():
    # With one person in each group, Hanley and McNeil's variance is A (1 - A).
    high, low = Fraction(9, 10), Fraction(7, 10)
    assert hanley_mcneil.variance_hidden_by_fitting(high, low, (1, 1)) == pytest.approx(0.12)
    assert hanley_mcneil.variance_hidden_by_fitting(low, high, (1, 1)) == 0


def test_the_probit_of_a_nearly_sure_criterion_keeps_its_digits():
    probit = delta_method.criterion_probit(Criterion(m=(4, 4), required=(1, 1)))
    assert probit((0.999, 0.999)).value == pytest.approx(norm.isf(2e-12), rel=1e-10)


def test_a_difference_is_tested_with_two_people_in_a_group():
    a, b = (delta_method.Classified((2, 2), s, s) for s in ((2, 2), (1, 1)))
    difference = delta_method.difference(delta_method.WeightedSum((1, 1)), a, b, None)
    # Agresti and Caffo's proportions are 3/4 and 1/2 of four people, in both groups.
    assert difference.standard_error == pytest.approx((2 * (3 / 16 + 1 / 4) / 4) ** 0.5)


def bootstrap_of(study, test, **options):
    result = npi.compare(study, m=1, proportions=1, **options)
    resampler = result._inference.resampler
    bootstrap = resampler.alone(test)
    return bootstrap, resampler.refits(test, bootstrap)[result.results[0].criterion]


def test_the_frequencies_of_many_blocks_are_those_of_the_people_drawn():
    groups = list(np.random.default_rng(0).normal(size=(2, 1500)))
    bootstrap, _ = bootstrap_of({"A": groups}, "A", resample=400)
    drawn = np.vstack([people[0] for _, people in bootstrap.draws.people()])
    counted = np.array([np.bincount(row, minlength=1500) for row in drawn])
    blocks = list(bootstrap.times_drawn())
    assert [i for rows, _ in blocks for i in range(rows.start, rows.stop)] == list(range(400))
    assert all((times[0] == counted[rows]).all() for rows, times in blocks)


def test_a_resamples_threshold_on_its_scores_gives_its_own_counts():
    study = npi.combine(npi.datasets.load("dystrophy"), ["CK", "H"])
    bootstrap, refit = bootstrap_of(study, *study.combinations, resample=100)
    for rows, times in bootstrap.times_drawn():
        is_right = [bootstrap.is_right(refit, rows, group) for group in (0, 1)]
        recounted = [
            (right * drawn).sum(axis=1) for right, drawn in zip(is_right, times, strict=True)
        ]
        assert np.transpose(recounted).tolist() == refit.correct[rows].tolist()
        in_study = np.transpose([right.sum(axis=1) for right in is_right])
        assert bootstrap.correct_in_study(refit)[rows].tolist() == in_study.tolist()


def test_one_group_with_a_third_value_makes_a_test_not_binary():
    ends, three = Sample.of(np.array([0.0, 2])), Sample.of(np.array([0.0, 1, 2]))
    assert chance.has_two_values(ends, ends) and not chance.has_two_values(ends, three)


def test_the_probit_of_ones_own_criterion_for_three_groups():
    data, m, p = {"A": [[1], [2], [3]]}, (2, 3, 4), (0.9, 0.6, 0.7)
    result = npi.compare(data, m_per_group=m, criterion=lambda s, _: sum(s) >= 7, held_out=False)
    met = sum(binom.pmf(s, m, p).prod() for s in product(range(5), repeat=3) if sum(s) >= 7)
    probit = delta_method.criterion_probit(result.results[0].criterion)
    assert probit(p).value == pytest.approx(norm.ppf(met))


def test_a_perfect_partial_area_has_wilsons_interval_for_the_controls_in_its_range():
    interval = area_intervals.area_interval(Fraction(1, 5), 0, (100, 60), fpr=Fraction(1, 5))
    wilson = binomtest(20, 20).proportion_ci(method="wilson")
    assert (interval.lower, interval.upper) == pytest.approx((wilson.low / 5, 1 / 5))
