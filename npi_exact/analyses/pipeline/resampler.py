"""The bootstrap of a whole study: which tests are drawn together, and their fits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from npi_exact.analyses.combining import oriented_values
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Counts, Study
from npi_exact.stats.bootstrap import Draws, Ranks, in_canonical_order
from npi_exact.stats.refitting import Bootstrap, CombinationBootstrap, Refit, Workspace
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector


class OwnRefit(NamedTuple):
    """A test's `refit` in resamples of its own results, and the study's counts at those fits."""

    refit: Refit
    correct_in_study: Counts


@dataclass(frozen=True, eq=False, repr=False)
class Resampler:
    """The source of a study's resamples, and of each test's fits to them.

    Nothing is drawn until it is asked for. Then a test is fitted to all its `criteria` at once.

    Each test has its own number of `resamples`. Tests that are drawn together take the fewest.
    """

    study: Study
    rule: Rule
    selectors: Mapping[str, ThresholdSelector]
    criteria: Mapping[str, Sequence[AnyCriterion]]
    resamples: Mapping[str, int]
    seed: int
    # Draws and weights serve every criterion, so a copy for other criteria shares these two.
    workspace: Workspace = field(default_factory=Workspace)
    _alone: dict[str, Bootstrap] = field(default_factory=dict)
    _own_refits: dict[str, dict[AnyCriterion, OwnRefit]] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle leaves the resamples out. The seed brings them back."""
        tests = self.study, self.rule, self.selectors, self.criteria
        return Resampler, (*tests, self.resamples, self.seed)

    def is_fitted(self, test: str) -> bool:
        """Whether these data chose a test's thresholds or its weights."""
        return self.has_fitted_weights(test) or isinstance(self.selectors[test], FittedThresholds)

    def has_fitted_weights(self, test: str) -> bool:
        return test in self.study._fitted_combinations

    @cached_property
    def ranks(self) -> dict[str, Ranks]:
        return {test: Ranks.of(data, self.rule) for test, data in self.study.tests.items()}

    def together(self, tests: Iterable[str]) -> dict[str, Bootstrap]:
        """Resamples that depend on these tests alone. Paired tests share their draws."""
        # A fitted combination is resampled through the tests that it is made of.
        components_of = {
            test: self.study.combinations[test].weights if self.has_fitted_weights(test) else [test]
            for test in tests
        }
        drawn = {
            component: self.ranks[component]
            for names in components_of.values()
            for component in names
        }
        # An order that depends on the results alone, so that the order of rows changes no draw.
        ranks = in_canonical_order(drawn, self.study.paired)
        resamples = min(self.resamples[test] for test in components_of)
        bootstraps = {}
        for place, test in enumerate(ranks, 1):
            if test in components_of:
                data = self.study.tests[test]
                stream = 1 if self.study.paired else place
                draws = Draws(data.n, resamples, self.seed, stream)
                bootstraps[test] = Bootstrap(data, ranks[test], self.rule, draws, self.workspace)
        for test in filter(self.has_fitted_weights, components_of):
            bootstraps[test] = self._of_combination(test, ranks, resamples)
        return bootstraps

    def _of_combination(self, name: str, ranks: Mapping[str, Ranks], resamples: int) -> Bootstrap:
        """The bootstrap of a combination, whose tests' people stand as in these `ranks`."""
        combination, data = self.study.combinations[name], self.study.tests[name]
        components = {component.test: component for component in combination.components}
        columns = []
        for test in filter(components.__contains__, ranks):
            # Standardise each distinct result once, and then look up each person's by its rank.
            keys, by_group = ranks[test]
            (by_rank,) = oriented_values(components[test], self.study.marker(test), [keys])
            columns.append(by_rank[np.hstack(by_group)])
        draws, values = Draws(data.n, resamples, self.seed, stream=1), np.column_stack(columns)
        return CombinationBootstrap(
            data, self.ranks[name], self.rule, draws, self.workspace, values, combination.by
        )

    def alone(self, test: str) -> Bootstrap:
        """Resamples that no other test affects."""
        if test not in self._alone:
            self._alone[test] = self.together([test])[test]
        return self._alone[test]

    def refits(self, test: str, bootstrap: Bootstrap) -> dict[AnyCriterion, Refit]:
        """A test's thresholds and counts in each resample of a bootstrap, by criterion."""
        criteria = list(dict.fromkeys(self.criteria[test]))
        return dict(zip(criteria, bootstrap.refit(self.selectors[test], criteria), strict=True))

    def own_refit(self, test: str, criterion: AnyCriterion) -> OwnRefit:
        """A test's fits to resamples of its own. The first call makes them for all its criteria."""
        if test not in self._own_refits:
            bootstrap = self.alone(test)
            self._own_refits[test] = {
                fitted_to: OwnRefit(refit, bootstrap.correct_in_study(refit))
                for fitted_to, refit in self.refits(test, bootstrap).items()
            }
        return self._own_refits[test][criterion]

    @cached_property
    def single_tests(self) -> dict[str, Bootstrap]:
        """The tests among which the first is chosen, drawn together."""
        return self.together(self.study._single_tests)

    @cached_property
    def refits_of_single_tests(self) -> list[dict[AnyCriterion, Refit]]:
        return [self.refits(test, bootstrap) for test, bootstrap in self.single_tests.items()]
