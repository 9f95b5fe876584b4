"""Corrections for the optimism of choices that were made on the data. They are no part of NPI.

Each repeats a choice in the bootstrap's resamples.

*Thresholds.* A group's optimism is the mean, over the resamples, of its correct count in the
resample less its correct count in the study at the resample's thresholds. The *held-out* count is
the observed one less that: Efron's correction, as Harrell, Lee and Mark use it.

*The first of several tests, or a combination's weights.* Efron's correction removes only part of
this optimism, as a resample shares most of its people with the study. So each resample's choice is
judged on the people whom that resample left out (the out-of-bag estimate).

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

from npi_exact.analyses.bootstrap import (
    Bootstrap,
    CombinationBootstrap,
    Ranks,
    Refit,
    Shared,
    in_canonical_order,
)
from npi_exact.analyses.combining import oriented_values
from npi_exact.analyses.weights import pairs_in_order
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.leads import Paired
from npi_exact.data.study import Counts, Study
from npi_exact.floats.tails import Floats
from npi_exact.thresholds.corners import cumulative
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector

# What an analysis ranks tests by: from a criterion, n and rows of correct counts to their scores.
RankingScore: TypeAlias = Callable[[Criterion, tuple[int, ...], Counts], Floats]
_BEYOND_SCORES = 1e8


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
    # Draws and weights serve every criterion, so a copy for other criteria shares these.
    shared: Shared
    _bootstraps: dict[str, Bootstrap] = field(default_factory=dict)
    _known: dict[Any, Any] = field(default_factory=dict, init=False)

    def is_fitted(self, test: str) -> bool:
        return self.is_combined(test) or isinstance(self.selectors[test], FittedThresholds)

    def is_combined(self, test: str) -> bool:
        return test in self.study._fitted_combinations

    def bootstraps(self, tests: Iterable[str]) -> dict[str, Bootstrap]:
        """Resamples that depend on these tests alone. Paired tests share their draws."""
        parts = {
            t: self.study.combinations[t].weights if self.is_combined(t) else [t] for t in tests
        }
        drawn = {part: self.ranks[part] for own in parts.values() for part in own}
        ranks = in_canonical_order(drawn, self.study.paired)
        options = self.rule, min(self.resamples[test] for test in parts), self.seed
        found = {
            test: Bootstrap(
                self.study.tests[test],
                own,
                *options,
                1 if self.study.paired else place,
                self.shared,
            )
            for place, (test, own) in enumerate(ranks.items(), 1)
            if test in parts
        }
        for test in filter(self.is_combined, parts):
            components = {own.test: own for own in self.study.combinations[test].components}
            columns = [
                oriented_values(components[t], self.study.marker(t), [keys])[0][np.hstack(by_group)]
                for t, (keys, by_group) in ranks.items()
                if t in components
            ]
            data, by = self.study.tests[test], self.study.combinations[test].by
            values = np.column_stack(columns)
            found[test] = CombinationBootstrap(
                data, self.ranks[test], *options, 1, self.shared, values, by
            )
        return found

    def _alone(self, test: str) -> Bootstrap:
        if test not in self._bootstraps:
            self._bootstraps[test] = self.bootstraps([test])[test]
        return self._bootstraps[test]

    def refits(self, test: str, bootstrap: Bootstrap) -> dict[Criterion, Refit]:
        criteria = list(dict.fromkeys(self.criteria[test]))
        return dict(zip(criteria, bootstrap.refit(self.selectors[test], criteria), strict=True))

    def own_refit(self, test: str, criterion: Criterion) -> tuple[Refit, Counts]:
        """In resamples of the test's own results. With it, the study's counts at its thresholds."""
        if test not in self._known:
            bootstrap = self._alone(test)
            self._known[test] = {
                each: (refit, bootstrap.correct_in_study(refit.cuts))
                for each, refit in self.refits(test, bootstrap).items()
            }
        found: tuple[Refit, Counts] = self._known[test][criterion]
        return found

    def held_out(self, test: str, criterion: Criterion) -> tuple[Fraction, ...]:
        """The test's correct counts, less the optimism of its fitted thresholds and any weights."""
        if self.is_combined(test):
            refit, _ = self.own_refit(test, criterion)
            # Along a sweep, a method that needs no criterion keeps its fit.
            if (key := (test, id(refit))) not in self._known:
                every = np.zeros(len(refit.cuts), dtype=np.int64)
                fits = [(self._alone(test), {criterion: refit})]
                self._known[key] = _left_out_proportions(fits, {criterion: every})[criterion]
            return self._less_shortfall(test, criterion, self._known[key])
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
                        by_a = a.is_right(of_a[each].cuts, rows, group)
                        by_b = b.is_right(of_b[each].cuts, rows, group)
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
        """Held-out counts of the `test` that came first by a `score`, or for `rank` 1 second."""
        if (score, rank) not in self._known:
            chosen = self._chosen(score, rank)
            self._known[score, rank] = _left_out_proportions(self._together, chosen)
        # The runner-up may well have been unlucky.
        return self._less_shortfall(test, criterion, self._known[score, rank][criterion], rank > 0)

    def _less_shortfall(
        self,
        test: str,
        criterion: Criterion,
        left_out: Sequence[Fraction | None],
        may_gain: bool = False,
    ) -> tuple[Fraction, ...]:
        """A test's counts, less what the left-out people's proportions fall short of its own.

        Those proportions mix different fits, which may favour different groups. So only their sum
        is used. Its shortfall is taken off the groups in proportion to 1/n, as a smaller group is
        the more overfitted.
        """
        n, correct = self.selectors[test].n, self.selectors[test].cuts(criterion)[0].correct
        groups = zip(correct, n, left_out, strict=True)
        gap = sum(Fraction(s, size) - share for s, size, share in groups if share is not None)
        people = Fraction(gap if may_gain else max(gap, 0)) / sum(Fraction(1, size) for size in n)
        return self._less(test, criterion, [people] * len(n))

    def left_out_area(self) -> Fraction | None:
        """The pooled AUC or VUS of the people left out, by each resample's first test."""
        bootstraps = list(self.bootstraps(self.study._single_tests).values())
        counters = [_InOrder(own.ranks.by_group) for own in bootstraps]
        in_resample = [
            np.hstack([count(times) for _, times in own.metered(own.tallies())])
            / math.prod(own.data.n)
            for own, count in zip(bootstraps, counters, strict=True)
        ]
        chosen, in_order, in_all = np.argmax(in_resample, axis=0), 0, 0
        for i in np.unique(chosen).tolist():
            for rows, times in bootstraps[i].tallies():
                left_out = [(own[:, chosen[rows] == i] == 0).astype(own.dtype) for own in times]
                in_order += int(counters[i](left_out).sum())
                in_all += 6 * int(
                    np.prod([own.sum(axis=0, dtype=float) for own in left_out], 0).sum()
                )
        return Fraction(in_order, in_all) if in_all else None

    def left_out_area_of(self, combination: str) -> Fraction | None:
        """The pooled AUC of the people left out, by each resample's own weights."""
        if (key := (combination, "area")) not in self._known:
            bootstrap, halves, pairs = self._alone(combination), 0, 0
            for rows, (times_x, times_y) in bootstrap.times_drawn():
                # Those who were drawn move to where they are in order with nobody.
                x = np.where(times_x == 0, bootstrap.results(rows, 0), _BEYOND_SCORES)
                y = np.where(times_y == 0, bootstrap.results(rows, 1), -_BEYOND_SCORES)
                halves += sum(int(pairs_in_order(x, y, ties).sum()) for ties in (False, True))
                pairs += int(
                    (times_x == 0).sum(axis=1, dtype=np.int64) @ (times_y == 0).sum(axis=1)
                )
            self._known[key] = Fraction(halves, 2 * pairs) if pairs else None
        area: Fraction | None = self._known[key]
        return area

    @cached_property
    def ranks(self) -> dict[str, Ranks]:
        return {test: Ranks.of(data, self.rule) for test, data in self.study.tests.items()}

    @cached_property
    def _together(self) -> list[tuple[Bootstrap, dict[Criterion, Refit]]]:
        bootstraps = list(self.bootstraps(self.study._single_tests).items())
        return [(own, self.refits(test, own)) for test, own in bootstraps]

    def _chosen(self, score: RankingScore, rank: int) -> dict[Criterion, Counts]:
        """In each resample, the place in `_together` of the test that has this rank."""
        chosen = {}
        for criterion in self._together[0][1]:
            counts = [(own.data.n, refits[criterion].correct) for own, refits in self._together]
            # Youden's index settles a tie, as between probabilities that round to 0 or to 1.
            youden = [(correct / n).sum(axis=1) for n, correct in counts]
            scores = [score(criterion, n, correct) for n, correct in counts]
            chosen[criterion] = np.lexsort([youden, scores], axis=0)[-1 - rank]
        return chosen

    def _less(
        self, test: str, criterion: Criterion, optimism: Sequence[Fraction]
    ) -> tuple[Fraction, ...]:
        selector = self.selectors[test]
        groups = zip(selector.cuts(criterion)[0].correct, optimism, selector.n, strict=True)
        return tuple(min(max(s - excess, Fraction(0)), Fraction(n)) for s, excess, n in groups)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves the resamples out. The seed brings them back."""
        return {name: vars(self)[name] for name in self.__match_args__} | {
            "_known": {},
            "_bootstraps": {},
            "shared": Shared(0),
        }


def _left_out_proportions(
    fits: Sequence[tuple[Bootstrap, Mapping[Criterion, Refit]]], chosen: Mapping[Criterion, Counts]
) -> dict[Criterion, list[Fraction | None]]:
    """Of each group's people left out, the share that each resample's `chosen` fit gets right."""
    tallies = {each: np.zeros((len(fits[0][0].data.n), 2), dtype=np.int64) for each in chosen}
    for index in np.unique(list(chosen.values())).tolist():
        bootstrap, refits = fits[index]
        for rows, times in bootstrap.times_drawn():
            for criterion, tally in tallies.items():
                own = np.flatnonzero(chosen[criterion][rows] == index)
                for group, drawn in enumerate(times):
                    left_out = drawn[own] == 0
                    right = bootstrap.is_right(refits[criterion].cuts, rows.start + own, group)
                    tally[group] += np.count_nonzero(right & left_out), left_out.sum()
    return {
        criterion: [Fraction(right, of) if of else None for right, of in tally.tolist()]
        for criterion, tally in tallies.items()
    }


class _InOrder:
    """Six times the number of pairs or triples in order, in each column of tallies."""

    def __init__(self, ranks: Sequence[Counts]) -> None:
        self._outer = []
        for group in range(0, len(ranks), 2):
            order = np.argsort(ranks[group])
            places = [ranks[group][order].searchsorted(ranks[1], s) for s in ("left", "right")]
            self._outer.append((group, order, places))

    def __call__(self, times: Sequence[Any]) -> Floats:
        around = []
        for group, order, (left, right) in self._outer:
            sums = cumulative(times[group][order])
            around.append((sums[left], sums[right], sums[-1]))
        (x_below, x_up_to, _), *last = around

        def total(*factors: Any) -> Floats:
            subscripts = ",".join(["ij"] * (len(factors) + 1)) + "->j"
            return np.asarray(np.einsum(subscripts, times[1], *factors, dtype=float))

        if not last:
            return 3 * (total(x_below) + total(x_up_to))
        ((z_below, z_up_to, z_all),) = last
        above, tied = (z_all - z_up_to).astype(float), (z_up_to - z_below).astype(float)
        return total(x_below, 6 * above + 3 * tied) + total(x_up_to - x_below, 3 * above + tied)


def rounded_discordance(n: int, only_a: Fraction, only_b: Fraction) -> Paired:
    """Corrected counts as whole ones. Their difference decides a total, so it is rounded first."""
    lead = min(max(round(only_a - only_b), -n), n)
    smaller = min(max(round((only_a + only_b - abs(lead)) / 2), 0), (n - abs(lead)) // 2)
    return Paired(n, smaller + max(lead, 0), smaller + max(-lead, 0))


def discordance_at(observed: Paired, correct_a: Fraction, correct_b: Fraction) -> Paired:
    """As many discordant people, shared out as these other correct counts require."""
    discordant, lead = Fraction(observed.only_a + observed.only_b), correct_a - correct_b
    return rounded_discordance(observed.n, (discordant + lead) / 2, (discordant - lead) / 2)
