"""What an analysis says beyond NPI, for one request: held-out counts, intervals and leads.

`optimism` and `sampling_error` have the methods. This joins them to a study's tests.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import truediv
from typing import Any, NamedTuple, Protocol

import numpy as np

from npi_exact import limits
from npi_exact.analyses import sampling_error
from npi_exact.analyses.bootstrap import Shared
from npi_exact.analyses.optimism import Optimism, RankingScore
from npi_exact.analyses.sampling_error import Difference, Measure, ObservedCounts, Placements
from npi_exact.core import parsing
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.leads import Paired
from npi_exact.data.study import Study
from npi_exact.errors import Advice, InputError, check_booleans, option, option_context, short_repr
from npi_exact.floats.distributions import normal_cdf
from npi_exact.report import fields
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector
from npi_exact.thresholds.gaps import Threshold
from npi_exact.thresholds.many_samples import distinct


@dataclass(frozen=True)
class Resamples:
    """How a result was resampled.

    Attributes
    ----------
    resamples : int
        The number of bootstrap resamples. If unpaired tests differ in it, the fewest.
    seed : int
        The seed that picked them.
    """

    resamples: fields.Integer
    seed: fields.Integer


@dataclass(frozen=True)
class AgainstChance:
    """One-sided Mann-Whitney tests of the first group against the last, at 2.5% over all tests.

    Attributes
    ----------
    better : tuple of str
        The tests that are significantly better than chance. A combination is if its held-out AUC is
        1.96 standard errors above 1/2.
    reversed : tuple of str
        Those whose data run the other way: significantly, or at all if every test's do.
    """

    better: fields.Texts
    reversed: fields.Texts


class ClassifiedRow(Protocol):
    """A test at its thresholds for one criterion."""

    @property
    def test(self) -> str: ...
    @property
    def n(self) -> tuple[int, ...]: ...
    @property
    def criterion(self) -> Criterion: ...
    @property
    def method(self) -> str: ...
    @property
    def correct(self) -> tuple[int, ...]: ...
    @property
    def thresholds(self) -> tuple[Threshold, ...]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """Without `optimism` nothing is corrected. It `chooses_test` if these data pick the first."""

    study: Study
    rule: Rule
    optimism: Optimism | None
    chooses_test: bool
    _variances: dict[Any, float] = field(default_factory=dict, init=False)

    def for_criteria(self, criteria: Sequence[Criterion]) -> "Inference":
        """The same study and resamples, with every test under other criteria."""
        by_test = dict.fromkeys(self.study.tests, criteria)
        return replace(self, optimism=self.optimism and replace(self.optimism, criteria=by_test))

    def held_out(self, test: str, criterion: Criterion) -> tuple[Fraction, ...] | None:
        """A test's counts less the optimism of its thresholds, if they were fitted."""
        if self.optimism and self.optimism.is_fitted(test):
            return self.optimism.held_out(test, criterion)
        return None

    def held_out_of_first(
        self, row: ClassifiedRow, score: RankingScore
    ) -> tuple[Fraction, ...] | None:
        """The same, allowing too for its being chosen by that score, which never adds to them."""
        own = self.held_out(row.test, row.criterion)
        if not (self.optimism and self.chooses_test):
            return own
        chosen = self.optimism.held_out_of_rank(row.test, row.criterion, score)
        return min(chosen, own or chosen, key=lambda counts: sum(map(truediv, counts, row.n)))

    def lead(
        self,
        a: ClassifiedRow,
        b: ClassifiedRow,
        measure: Measure,
        maximisers: Sequence[str],
        held_out_of_b: Sequence[Fraction] | None = None,
    ) -> Difference:
        """A's lead over B in a measure, which the threshold methods in `maximisers` aim at."""
        first, second = (self._counts(row, measure, maximisers) for row in (a, b))
        second = second._replace(held_out=held_out_of_b or second.held_out)
        paired: Sequence[Paired] | None = None
        if self.study.paired:
            paired = discordance(self.study, self.rule, a, b)
        found = sampling_error.lead_in_proportions(measure, first, second, paired)
        return found if self.can_test(a.test, b.test) else found._replace(standard_error=None)

    def can_test(self, *tests: str) -> bool:
        """Uncorrected, a combination's lead would mislead, and so it gets no p-value."""
        return bool(self.optimism or not set(tests) & set(self.study._fitted_combinations))

    def _counts(
        self, row: ClassifiedRow, measure: Measure, maximisers: Sequence[str]
    ) -> ObservedCounts:
        counts = ObservedCounts(
            row.n, row.correct, self.held_out(row.test, row.criterion) or row.correct
        )
        variance = 0 if row.method in maximisers else self._variance_from_fitting(row, measure)
        return counts._replace(variance_from_fitting=variance)

    def placements(self, test: str, area: Fraction, fpr: Fraction = Fraction(1)) -> Placements:
        """Of a test's empirical area. A combination's whole AUC is held out, if it can be."""
        found = sampling_error.placements(self.study.marker(test), area, fpr)
        if self.optimism and self.optimism.is_combined(test) and fpr == 1:
            left_out = self.optimism.left_out_area_of(test)
            return found._replace(held_out=None if left_out is None else min(left_out, area))
        return found

    def _variance_from_fitting(self, row: ClassifiedRow, measure: Measure) -> float:
        """A measure is flat about its own optimum, but not about that of another aim.

        So there the threshold's variation adds variance: that of the study's measure at the
        resamples' thresholds.
        """
        if not (self.optimism and self.optimism.is_fitted(row.test)):
            return 0
        key = row.test, row.criterion, measure
        if key not in self._variances:
            counts, which = distinct(self.optimism.own_refit(row.test, row.criterion)[1].T)
            values = [measure(sampling_error.shrunk(own, row.n, row.n))[0] for own in counts]
            self._variances[key] = float(np.take(values, which).var())
        return self._variances[key]

    @cached_property
    def chance(self) -> AgainstChance | None:
        found = against_chance(self.study, self.rule, is_choosing=self.chooses_test)
        if found is None:
            return None
        better = list(found.better)
        for test in self.study._fitted_combinations:
            own = self.placements(
                test, sampling_error.empirical_auc(*self.study.marker(test).samples)
            )
            is_tested = own.held_out is not None
            if (
                is_tested
                and normal_cdf(-sampling_error.combination_z(own)) <= sampling_error.LEVEL / 2
            ):
                better.append(test)
        return AgainstChance(tuple(better), found.reversed)


def against_chance(study: Study, rule: Rule, is_choosing: bool = True) -> AgainstChance | None:
    """None if a group lies inside an interval, or if the data do not tell."""
    if rule.inside is not None:
        return None
    tests = (test for test in study.tests if test not in study._fitted_combinations)
    found = {test: sampling_error.mann_whitney_z(study.tests[test]) for test in tests}
    z = {test: value for test, value in found.items() if value is not None}
    if not z:
        return None
    level = sampling_error.LEVEL / 2 / (len(z) if is_choosing else 1)  # Bonferroni's correction
    are_all_reversed = max(z.values()) < 0
    return AgainstChance(
        tuple(test for test in z if normal_cdf(-z[test]) <= level),
        tuple(test for test in z if are_all_reversed or normal_cdf(z[test]) <= level),
    )


class Planned(NamedTuple):
    """`inference` is None for NPI alone, and `optimism` if nothing is resampled."""

    inference: Inference | None
    optimism: Optimism | None
    notes: Sequence[str]

    @property
    def bootstrap(self) -> Resamples | None:
        optimism = self.optimism
        return Resamples(min(optimism.resamples.values()), optimism.seed) if optimism else None


class InferenceOptions(NamedTuple):
    """What the user said. An analysis that `tabulates` resamples has a use for them on their own.

    With `validates`, the test and its thresholds were chosen on other data.
    """

    held_out: bool
    resample: int | None
    seed: int | None
    validates: bool = False
    tabulates: bool = False

    def plan(
        self,
        study: Study,
        rule: Rule,
        selectors: Sequence[ThresholdSelector],
        criteria: Mapping[str, Sequence[Criterion]],
        further_fits: int = 0,
    ) -> Planned:
        """Each test is fitted alone, and with all others. `further_fits` counts any more."""
        check_booleans(held_out=self.held_out)
        chooses_test = len(study._single_tests) > 1 and not self.validates
        combined = [study.combinations[name] for name in study._fitted_combinations]
        fitted = sum(isinstance(each, FittedThresholds) for each in selectors) + len(combined)
        is_tabulated = self.tabulates and self.resample is not None
        is_wanted = is_tabulated or (self.held_out and (fitted or chooses_test))
        self._check_effect(bool(fitted) or len(study.tests) > 1, is_tabulated)
        optimism, notes = None, []
        if is_wanted:
            work = _Work.of(rule, selectors, criteria, fitted + chooses_test * len(selectors))
            people = max(work.people.values())
            weighing = sum(
                limits.combination_work(people, len(c.components), c.by) for c in combined
            )
            work = work._replace(fits=work.fits + further_fits, weighing=weighing)
            resamples = work.default() if self.resample is None else work.checked(self.resample)
            if resamples:
                with option_context("seed"):
                    seed = parsing.whole(1 if self.seed is None else self.seed, "the seed", least=0)
                by_test = {selector.test: selector for selector in selectors}
                shared = Shared(work.fits * min(resamples.values()))
                optimism = Optimism(study, rule, by_test, criteria, resamples, seed, shared)
            else:
                notes.append(work.note())
        inference = Inference(study, rule, optimism, chooses_test) if self.held_out else None
        return Planned(inference, optimism, notes)

    def _check_effect(self, has_choice: bool, is_tabulated: bool) -> None:
        if self.resample is None and self.seed is None:
            return
        name = option("seed" if self.resample is None else "resample")
        if not (self.held_out or is_tabulated):
            raise InputError(f"{name} has no effect without the held-out bounds")
        if not (has_choice or self.validates):
            raise InputError(f"{name} has no effect, as neither a test nor a threshold is chosen")


class _Work(NamedTuple):
    """A request's resampling: so many `fits` of a test, each with searches for these `sizes`.

    `weighing` is the work of fitting its combinations' weights to one resample.
    """

    people: dict[str, int]
    thresholds: int
    sizes: list[int]
    fits: int
    weighing: int = 0

    @classmethod
    def of(
        cls,
        rule: Rule,
        selectors: Sequence[ThresholdSelector],
        criteria: Mapping[str, Sequence[Criterion]],
        fits: int,
    ) -> "_Work":
        sizes = [max(criterion.m) for criterion in criteria[selectors[0].test]]
        sizes = sizes if any(each.needs_criterion for each in selectors) else [max(sizes)]
        return cls({each.test: sum(each.n) for each in selectors}, len(rule.sides), sizes, fits)

    @property
    def per_resample(self) -> int:
        work = limits.resampling_work(max(self.people.values()), self.thresholds, self.sizes)
        return work * max(self.fits, 1) + self.weighing

    @property
    def most(self) -> int:
        return min(limits.RESAMPLING_WORK // self.per_resample, limits.MOST_RESAMPLES)

    def default(self) -> dict[str, int] | None:
        """Each test's own number, which nothing else in the request changes. None if too large."""
        own = {t: limits.default_resamples(n, self.thresholds) for t, n in self.people.items()}
        fewest = min(own.values())
        return own if 0 < fewest * self.per_resample <= limits.DEFAULT_RESAMPLING_WORK else None

    @option_context("resample")
    def checked(self, typed: int) -> dict[str, int]:
        resamples = parsing.whole(typed, "the number of resamples", least=limits.FEWEST_RESAMPLES)
        limits.check_limit(
            resamples, self.most, "these data, tests and m allow at most {} resamples"
        )
        return dict.fromkeys(self.people, resamples)

    def note(self) -> Advice:
        """Why nothing is resampled: the part of the request without which it would be."""
        test, people = max(self.people.items(), key=lambda item: item[1])
        if not limits.default_resamples(people, self.thresholds):
            cause = f"The {people:,} people of {short_repr(test)} are too many"
        elif self._replace(weighing=0).default():
            cause = f"With {people:,} people, the combined tests are too many"
        elif self._replace(sizes=[max(self.sizes)]).default():
            cause = f"A sweep over {len(self.sizes):,} values of m is too long"
        elif self._replace(sizes=[1]).default():
            cause = f"With {people:,} people, m = {max(self.sizes):,} is too large"
        else:
            cause = f"{len(self.people):,} tests on {people:,} people are too many"
        note = f"{cause} to resample by default, so nothing is corrected for optimism."
        if self.most >= limits.FEWEST_RESAMPLES:
            note += f" To resample, give {option('resample', str(limits.FEWEST_RESAMPLES))}."
        return Advice(note)
