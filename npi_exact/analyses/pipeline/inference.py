"""What an analysis says beyond NPI: the methods of `stats`, applied to one study's tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import truediv
from typing import Protocol

import numpy as np

from npi_exact.analyses.pipeline.chance import AgainstChance, against_chance
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.resampler import Resampler
from npi_exact.analyses.pipeline.rows import ClassifiedRow
from npi_exact.analyses.pipeline.validation import FirstCounts, prediction_intervals
from npi_exact.core.leads import Paired
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Counts
from npi_exact.floats.tails import Floats
from npi_exact.stats import chance, delong, delta_method, optimism, out_of_bag
from npi_exact.stats.delta_method import SmoothFunction
from npi_exact.stats.optimism import DiscordanceOptimism
from npi_exact.stats.out_of_bag import ProportionsCorrect
from npi_exact.stats.refitting import Refit
from npi_exact.stats.wald import Difference
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.scores import distinct


class Scoring(Protocol):
    """What picks the first test in each resample."""

    def scores(self, criterion: AnyCriterion, n: tuple[int, ...], correct: Counts) -> Floats:
        """For each row of `correct` counts, a number that is the larger for a better test."""


@dataclass(eq=False, repr=False)
class _Cache:
    """What an `Inference` has worked out so far."""

    held_out: dict[tuple[str, AnyCriterion], tuple[Fraction, ...]] = field(default_factory=dict)
    combinations: dict[Refit, ProportionsCorrect] = field(default_factory=dict)
    first_tests: dict[Scoring, dict[AnyCriterion, ProportionsCorrect]] = field(default_factory=dict)
    discordance: dict[tuple[str, str], dict[AnyCriterion, list[DiscordanceOptimism]]] = field(
        default_factory=dict
    )
    variances: dict[tuple[str, AnyCriterion, SmoothFunction], float] = field(default_factory=dict)
    placements: dict[tuple[str, Fraction], delong.Placements] = field(default_factory=dict)
    areas: dict[str, Fraction | None] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """Corrections, standard errors and tests, each worked out once and only when asked for.

    Without a `resampler` nothing is corrected. It `chooses_test` if these data pick the first test.
    """

    plan: DiagnosisPlan
    resampler: Resampler | None
    chooses_test: bool
    _cache: _Cache = field(default_factory=_Cache, init=False)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle without the cache, which the seed can fill again."""
        return Inference, (self.plan, self.resampler, self.chooses_test)

    def for_criteria(self, criteria: Sequence[AnyCriterion]) -> "Inference":
        """A copy that keeps the study and its resamples, but judges tests by other criteria."""
        by_test = dict.fromkeys(self.plan.study.tests, criteria)
        return replace(self, resampler=self.resampler and replace(self.resampler, criteria=by_test))

    def under(self, criterion: AnyCriterion) -> "Inference":
        """An inference that fits every test to this criterion: itself, if it already does."""
        first, *others = self.resampler.criteria.values() if self.resampler else [[criterion]]
        is_shared = criterion in first and all(other == first for other in others)
        return self if is_shared else self.for_criteria([criterion])

    def can_test(self, *tests: str) -> bool:
        """Whether these tests may have a p-value.

        A fitted combination's lead would mislead unless it is corrected, which takes resamples.
        """
        return bool(self.resampler or not set(tests) & set(self.plan.study._fitted_combinations))

    # Correct counts

    def held_out(self, test: str, criterion: AnyCriterion) -> tuple[Fraction, ...] | None:
        """A test's correct counts, less the optimism of its thresholds and weights if fitted."""
        if not (self.resampler and self.resampler.is_fitted(test)):
            return None
        if (test, criterion) not in self._cache.held_out:
            self._cache.held_out[test, criterion] = self._corrected(self.resampler, test, criterion)
        return self._cache.held_out[test, criterion]

    def _corrected(
        self, resampler: Resampler, test: str, criterion: AnyCriterion
    ) -> tuple[Fraction, ...]:
        """A test's correct counts, corrected for what these data chose about it.

        Thresholds alone are corrected by the bootstrap estimate of optimism. A combination's
        weights overfit more, so its counts come from the people who are out of bag.
        """
        selector = resampler.selectors[test]
        correct, n = selector.cuts(criterion)[0].correct, selector.n
        refit, in_study = resampler.own_refit(test, criterion)
        if not resampler.has_fitted_weights(test):
            return optimism.corrected_counts(
                correct, n, optimism.of_counts(refit.correct, in_study)
            )
        if refit not in self._cache.combinations:
            # The index of the test that each resample chooses. Here there is only one.
            always_this_test = {criterion: np.zeros(len(in_study), dtype=np.int64)}
            self._cache.combinations[refit] = out_of_bag.proportions_correct(
                [resampler.alone(test)], [{criterion: refit}], always_this_test
            )[criterion]
        return out_of_bag.corrected_counts(correct, n, self._cache.combinations[refit])

    def held_out_of_first(
        self, row: ClassifiedRow, scoring: Scoring
    ) -> tuple[Fraction, ...] | None:
        """The first test's correct counts, corrected for choosing both it and its thresholds.

        The correction is never smaller than that for the thresholds alone.
        """
        for_thresholds = self.held_out(row.test, row.criterion)
        if not (self.resampler and self.chooses_test):
            return for_thresholds
        if scoring not in self._cache.first_tests:
            self._cache.first_tests[scoring] = _out_of_bag_of_first(self.resampler, scoring)
        proportions = self._cache.first_tests[scoring][row.criterion]
        for_both = out_of_bag.corrected_counts(row.correct, row.n, proportions)
        # Of the two, take the counts with the smaller sum of proportions correct.
        return min(for_both, for_thresholds or for_both, key=lambda s: sum(map(truediv, s, row.n)))

    def held_out_discordance(self, a: ClassifiedRow, b: ClassifiedRow) -> list[Paired] | None:
        """In each group, the people whom only one of two paired tests gets right, less optimism.

        It is None if neither test was fitted, or there are no resamples to correct by.
        """
        resampler, tests = self.resampler, (a.test, b.test)
        if not (resampler and any(map(resampler.is_fitted, tests))):
            return None
        observed = discordance(self.plan.study, self.plan.rule, a, b)
        if any(map(resampler.has_fitted_weights, tests)):
            # A combination has only corrected counts, so move the table to agree with those.
            of_a, of_b = (map(Fraction, self.expected_counts(row)) for row in (a, b))
            return list(map(optimism.discordance_at, observed, of_a, of_b))
        if tests not in self._cache.discordance:
            self._cache.discordance[tests] = _optimism_of_discordance(resampler, tests)
        excess = self._cache.discordance[tests][a.criterion]
        return list(map(optimism.corrected_discordance, observed, excess))

    def expected_counts(self, row: ClassifiedRow) -> Sequence[Fraction | int]:
        """A test's corrected counts or, if it has none, its observed ones."""
        return self.held_out(row.test, row.criterion) or row.correct

    def first_counts(self, row: ClassifiedRow) -> FirstCounts | None:
        """In a validation, what the first data set expects of a test at these thresholds."""
        first = self.plan.fitted_on
        return first._first_counts(row.test, row.m) if first else None

    def prediction_intervals(self, row: ClassifiedRow) -> tuple[tuple[int, int], ...] | None:
        """In a validation, the numbers correct that the first data set predicted of each group."""
        first = self.first_counts(row)
        return prediction_intervals(self.plan.rule, first, row.n) if first else None

    def difference(
        self,
        function: SmoothFunction,
        maximised_by: Sequence[str],
        a: ClassifiedRow,
        b: ClassifiedRow,
        counts_of_b: Sequence[Fraction] | None = None,
    ) -> Difference:
        """Test the difference between two tests in a function of their proportions correct.

        It is a's value less b's, at their corrected counts, or for b at `counts_of_b` if given.
        `maximised_by` names the threshold methods that aim at that function. Thresholds from any
        other method add to the variance.


        """

        def classified(
            row: ClassifiedRow, counts: Sequence[Fraction] | None
        ) -> delta_method.Classified:
            added_variance = (
                0.0 if row.method in maximised_by else self._variance_of_fit(row, function)
            )
            return delta_method.Classified(
                row.n, row.correct, counts or self.expected_counts(row), added_variance
            )

        study = self.plan.study
        paired = discordance(study, self.plan.rule, a, b) if study.paired else None
        tested = delta_method.difference(
            function, classified(a, None), classified(b, counts_of_b), paired
        )
        return tested if self.can_test(a.test, b.test) else tested.untested()

    def _variance_of_fit(self, row: ClassifiedRow, function: SmoothFunction) -> float:
        """The variance of the study's function over the resamples' thresholds.

        A function is flat about its own optimum, but not about that of another aim. So there the
        variation of the thresholds adds to its variance.
        """
        if not (self.resampler and self.resampler.is_fitted(row.test)):
            return 0
        key = row.test, row.criterion, function
        if key not in self._cache.variances:
            in_study = self.resampler.own_refit(row.test, row.criterion).correct_in_study
            # Many resamples give the same counts, so evaluate the function once for each.
            counts, which = distinct(in_study.T)
            values = [function(delta_method.agresti_caffo(s, row.n, row.n)).value for s in counts]
            self._cache.variances[key] = float(np.take(values, which).var())
        return self._cache.variances[key]

    # Areas under the ROC curve

    def placements(self, test: str, fpr: Fraction = Fraction(1)) -> delong.Placements:
        """A test's DeLong placements, for its area up to the false positive rate `fpr`."""
        if (test, fpr) not in self._cache.placements:
            marker = self.plan.study.marker(test)
            self._cache.placements[test, fpr] = delong.placements(marker, fpr)
        return self._cache.placements[test, fpr]

    def held_out_area(self, test: str) -> Fraction | None:
        """A fitted combination's out-of-bag AUC, or its observed one if that is smaller."""
        if not (self.resampler and self.resampler.has_fitted_weights(test)):
            return None
        if test not in self._cache.areas:
            observed = delong.empirical_auc(*self.plan.study.marker(test).samples)
            area = out_of_bag.area_of_combination(self.resampler.alone(test))
            self._cache.areas[test] = None if area is None else min(area, observed)
        return self._cache.areas[test]

    @cached_property
    def out_of_bag_area_of_first(self) -> Fraction | None:
        """The out-of-bag AUC of whichever single test comes first in each resample."""
        if not (self.resampler and self.chooses_test):
            return None
        return out_of_bag.area_of_first(list(self.resampler.single_tests.values()))

    @cached_property
    def chance(self) -> AgainstChance | None:
        """Which tests beat chance. A fitted combination is judged by its out-of-bag AUC."""
        of_unfitted = against_chance(self.plan)
        if of_unfitted is None:
            return None
        combinations = filter(self._beats_chance, self.plan.study._fitted_combinations)
        return replace(of_unfitted, better=(*of_unfitted.better, *combinations))

    def _beats_chance(self, combination: str) -> bool:
        area, placements = self.held_out_area(combination), self.placements(combination)
        return area is not None and chance.fitted_score_beats_chance(
            area, placements.standard_error, placements.n
        )


def _out_of_bag_of_first(
    resampler: Resampler, scoring: Scoring
) -> dict[AnyCriterion, ProportionsCorrect]:
    """For each criterion, the out-of-bag proportions correct of each resample's first test."""
    bootstraps, refits = list(resampler.single_tests.values()), resampler.refits_of_single_tests
    chosen = {}
    for criterion in refits[0]:
        tests = [
            (bootstrap.data.n, by_criterion[criterion].correct)
            for bootstrap, by_criterion in zip(bootstraps, refits, strict=True)
        ]
        scores = [scoring.scores(criterion, n, correct) for n, correct in tests]
        # Youden's index settles a tie, as between probabilities that round to 0 or to 1.
        youden = [(correct / n).sum(axis=1) for n, correct in tests]
        # The last key of a lexsort is its primary one, and the last index is that of the best.
        chosen[criterion] = np.lexsort([youden, scores], axis=0)[-1]
    return out_of_bag.proportions_correct(bootstraps, refits, chosen)


def _optimism_of_discordance(
    resampler: Resampler, tests: tuple[str, str]
) -> dict[AnyCriterion, list[DiscordanceOptimism]]:
    """For each criterion and group, the optimism of the counts that only one test gets right."""
    bootstraps = resampler.together(tests)
    a, b = (bootstraps[test] for test in tests)
    of_a, of_b = (resampler.refits(test, bootstraps[test]) for test in tests)
    by_criterion = optimism.of_discordance(
        a, b, [(of_a[criterion], of_b[criterion]) for criterion in of_a]
    )
    return dict(zip(of_a, by_criterion, strict=True))
