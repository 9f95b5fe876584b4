"""Corrections for the optimism of choices that were made on the data. They are no part of NPI.

Each repeats a choice in the bootstrap's resamples.

*Thresholds.* A group's optimism is the mean, over the resamples, of its correct count in the
resample less its correct count in the study at the resample's thresholds. The *held-out* count is
the observed one less that: Efron's correction, as Harrell, Lee and Mark use it.

*The first of several tests.* Efron's correction removes only part of this optimism, as a resample
shares most of its people with the study. So each resample's first test is judged on the people
whom that resample left out (the out-of-bag estimate).

Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on cross-validation.
Journal of the American Statistical Association 78, 316-331.

Harrell, F. E., Lee, K. L. and Mark, D. B. (1996). Multivariable prognostic models. Statistics in
Medicine 15, 361-387.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from npi_exact.analyses.bootstrap import Bootstrap, Ranks, Refit, in_canonical_order
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.leads import Paired
from npi_exact.data.study import Counts, Study
from npi_exact.floats.tails import Floats
from npi_exact.progress import tracked
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector

# What an analysis ranks tests by: from a criterion, n and rows of correct counts to their scores.
RankingScore: TypeAlias = Callable[[Criterion, tuple[int, ...], Counts], Floats]


@dataclass(frozen=True, eq=False, repr=False)
class Optimism:
    """Nothing is drawn until it is asked for. Then a test is fitted to all its `criteria` at once.

    Each test has its own number of `resamples`. Tests that are drawn together take the fewest.
    """

    study: Study
    rule: Rule
    selectors: Mapping[str, ThresholdSelector]
    criteria: Mapping[str, Sequence[Criterion]]
    resamples: Mapping[str, int]
    seed: int
    _known: dict[Any, Any] = field(default_factory=dict, init=False)

    def is_fitted(self, test: str) -> bool:
        return isinstance(self.selectors[test], FittedThresholds)

    def bootstraps(self, tests: Iterable[str]) -> dict[str, Bootstrap]:
        """Resamples that depend on these tests alone. Paired tests share their draws."""
        ranks = in_canonical_order({test: self.ranks[test] for test in tests}, self.study.paired)
        shared = self.rule, min(self.resamples[test] for test in ranks), self.seed
        return {
            test: Bootstrap(self.study.tests[test], own, *shared, 1 if self.study.paired else place)
            for place, (test, own) in enumerate(ranks.items(), 1)
        }

    def refits(self, test: str, bootstrap: Bootstrap) -> dict[Criterion, Refit]:
        criteria = list(dict.fromkeys(self.criteria[test]))
        return dict(zip(criteria, bootstrap.refit(self.selectors[test], criteria), strict=True))

    def own_refit(self, test: str, criterion: Criterion) -> tuple[Refit, Counts]:
        """In resamples of the test's own results. With it, the study's counts at its thresholds."""
        if test not in self._known:
            bootstrap = self.bootstraps([test])[test]
            self._known[test] = {
                each: (refit, bootstrap.correct_in_study(refit.cuts))
                for each, refit in self.refits(test, bootstrap).items()
            }
        found: tuple[Refit, Counts] = self._known[test][criterion]
        return found

    def held_out(self, test: str, criterion: Criterion) -> tuple[Fraction, ...]:
        """The test's correct counts, less the optimism of its fitted thresholds."""
        refit, in_study = self.own_refit(test, criterion)
        optimism = (refit.correct - in_study).sum(axis=0).tolist()
        return self._less(test, criterion, [Fraction(x, len(in_study)) for x in optimism])

    def of_discordance(
        self, tests: tuple[str, str], criterion: Criterion
    ) -> list[tuple[Fraction, Fraction]]:
        """In each group, the optimism of the counts of people whom only one test gets right."""
        if tests not in self._known:
            bootstraps = self.bootstraps(tests)
            a, b = (bootstraps[test] for test in tests)
            of_a, of_b = (self.refits(test, bootstraps[test]) for test in tests)
            # Along a sweep, a method that needs no criterion keeps its thresholds.
            keys = {each: (id(of_a[each]), id(of_b[each])) for each in of_a}
            examples = {key: each for each, key in keys.items()}
            excess = {key: np.zeros((len(a.data.n), 2), dtype=np.int64) for key in examples}
            for rows, times in a.times_drawn():
                for key, each in examples.items():
                    for group, own in enumerate(times):
                        by_a = a.is_right(of_a[each].cuts[rows], group)
                        by_b = b.is_right(of_b[each].cuts[rows], group)
                        alone = by_a & ~by_b, by_b & ~by_a
                        excess[key][group] += [(own * x).sum() - x.sum() for x in alone]
            self._known[tests] = {
                each: [tuple(Fraction(x, a.resamples) for x in own) for own in excess[key].tolist()]
                for each, key in keys.items()
            }
        found: list[tuple[Fraction, Fraction]] = self._known[tests][criterion]
        return found

    def held_out_of_rank(
        self, test: str, criterion: Criterion, score: RankingScore, rank: int = 0
    ) -> tuple[Fraction, ...]:
        """The held-out counts of the `test` that came first by a `score`, or second if `rank` is 1.

        The left-out people's proportions mix different tests and thresholds, which may favour
        different groups. So only their sum is used: what it lacks of the test's observed sum is
        taken off the groups in proportion to 1/n, as a smaller group is the more overfitted.
        """
        if (score, rank) not in self._known:
            self._known[score, rank] = self._left_out_proportions(score, rank)
        n, correct = self.selectors[test].n, self.selectors[test].cuts(criterion)[0].correct
        groups = zip(correct, n, self._known[score, rank][criterion], strict=True)
        gap = sum(Fraction(s, size) - share for s, size, share in groups if share is not None)
        # The runner-up may well have been unlucky.
        people = Fraction(gap if rank else max(gap, 0)) / sum(Fraction(1, size) for size in n)
        return self._less(test, criterion, [people] * len(n))

    def left_out_area(self) -> Fraction | None:
        """The pooled AUC or VUS of the people left out, by each resample's first test."""
        bootstraps = list(self.bootstraps(self.study.tests).values())
        in_resample, in_order, in_all = np.zeros((3, len(bootstraps), bootstraps[0].resamples))
        for i, bootstrap in enumerate(tracked(bootstraps)):
            count = _InOrder(bootstrap.ranks.by_group)
            for rows, times in bootstrap.times_drawn():
                left_out = [own == 0 for own in times]
                in_resample[i, rows] = count(times) / math.prod(bootstrap.data.n)
                in_order[i, rows] = count(left_out)
                in_all[i, rows] = 6 * math.prod(own.sum(axis=1, dtype=float) for own in left_out)
        chosen = in_resample.argmax(axis=0), np.arange(in_resample.shape[1])
        total = int(in_all[chosen].sum())
        return Fraction(int(in_order[chosen].sum()), total) if total else None

    @cached_property
    def ranks(self) -> dict[str, Ranks]:
        return {test: Ranks.of(data, self.rule) for test, data in self.study.tests.items()}

    @cached_property
    def _together(self) -> list[tuple[Bootstrap, dict[Criterion, Refit]]]:
        bootstraps = list(self.bootstraps(self.study.tests).items())
        return [(own, self.refits(test, own)) for test, own in tracked(bootstraps)]

    def _left_out_proportions(
        self, score: RankingScore, rank: int
    ) -> dict[Criterion, list[Fraction | None]]:
        """Of each group's people left out, the share that the test of this rank gets right."""
        chosen = {}
        for criterion in self._together[0][1]:
            counts = [(own.data.n, refits[criterion].correct) for own, refits in self._together]
            # Youden's index settles a tie, as between probabilities that round to 0 or to 1.
            youden = [(correct / n).sum(axis=1) for n, correct in counts]
            scores = [score(criterion, n, correct) for n, correct in counts]
            chosen[criterion] = np.lexsort([youden, scores], axis=0)[-1 - rank]
        tallies = {each: np.zeros((len(self.study.groups), 2), dtype=np.int64) for each in chosen}
        for index in np.unique(list(chosen.values())).tolist():
            bootstrap, refits = self._together[index]
            for rows, times in bootstrap.times_drawn():
                for criterion, tally in tallies.items():
                    own = np.flatnonzero(chosen[criterion][rows] == index)
                    for group, drawn in enumerate(times):
                        left_out = drawn[own] == 0
                        right = bootstrap.is_right(refits[criterion].cuts[rows][own], group)
                        tally[group] += np.count_nonzero(right & left_out), left_out.sum()
        return {
            criterion: [Fraction(right, of) if of else None for right, of in tally.tolist()]
            for criterion, tally in tallies.items()
        }

    def _less(
        self, test: str, criterion: Criterion, optimism: Sequence[Fraction]
    ) -> tuple[Fraction, ...]:
        selector = self.selectors[test]
        groups = zip(selector.cuts(criterion)[0].correct, optimism, selector.n, strict=True)
        return tuple(min(max(s - excess, Fraction(0)), Fraction(n)) for s, excess, n in groups)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves the resamples out. The seed brings them back."""
        return {name: vars(self)[name] for name in self.__match_args__} | {"_known": {}}


class _InOrder:
    """Six times the number of pairs or triples in order, in each row of how often people count."""

    def __init__(self, ranks: Sequence[Counts]) -> None:
        self._outer = []
        for group in range(0, len(ranks), 2):
            order = np.argsort(ranks[group])
            places = [ranks[group][order].searchsorted(ranks[1], s) for s in ("left", "right")]
            self._outer.append((group, order, places))

    def __call__(self, times: Sequence[Any]) -> Floats:
        around = []
        for group, order, (left, right) in self._outer:
            sums = np.zeros((len(order) + 1, len(times[group])))
            np.cumsum(times[group].T[order], axis=0, out=sums[1:])
            around.append((sums[left], sums[right] - sums[left], sums[-1] - sums[right]))
        (x_below, x_tied, _), *last = around
        _, z_tied, z_above = last[0] if last else (0, 0, 1)
        sixths = x_below * (6 * z_above + 3 * z_tied) + x_tied * (3 * z_above + z_tied)
        return np.asarray((sixths * times[1].T).sum(axis=0))


def rounded_discordance(n: int, only_a: Fraction, only_b: Fraction) -> Paired:
    """Corrected counts as whole ones. Their difference decides a total, so it is rounded first."""
    lead = min(max(round(only_a - only_b), -n), n)
    smaller = min(max(round((only_a + only_b - abs(lead)) / 2), 0), (n - abs(lead)) // 2)
    return Paired(n, smaller + max(lead, 0), smaller + max(-lead, 0))
