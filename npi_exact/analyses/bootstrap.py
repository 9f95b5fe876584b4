"""The bootstrap behind held-out bounds and firm verdicts. It is ours, and no part of NPI.

A resample draws people with replacement within their groups, each with all their results, and the
thresholds are fitted to it anew. A group's *optimism* is the mean, over the resamples, of its
correct count in the resample less its correct count in the original data at the resample's
thresholds. The *held-out* count is the observed count less the optimism: Efron's optimism
correction, as Harrell, Lee and Mark use it.

A verdict is *firm* if its better test stays ahead in 97.5% of resamples, with both tests' counts
corrected for their optimism. No resample can hold a kind of person whom the study missed, for whom
A(n) keeps its extra interval. So in each resample a Poisson(1) number of such *unseen* people, in
a group chosen at random, count against the better test.

People are put in a canonical order, results are replaced by their ranks, and draws come from a bit
generator's raw stream. So the order of the rows, the units and NumPy's version change nothing.

Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on cross-validation.
Journal of the American Statistical Association 78, 316-331.

Harrell, F. E., Lee, K. L. and Mark, D. B. (1996). Multivariable prognostic models. Statistics in
Medicine 15, 361-387.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from npi_exact import limits
from npi_exact.core import equations, parsing
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.data.study import Counts, Keys, Study
from npi_exact.errors import Advice, InputError, check_booleans, option, option_context
from npi_exact.floats.costs import CEILING, costs
from npi_exact.floats.tails import Floats
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector
from npi_exact.thresholds.many_samples import Fits, ManyFitter, chunks

FIRM = Fraction(39, 40)
_POISSON_CDF = list(accumulate(1 / (math.e * math.factorial(k)) for k in range(18)))


class Replicates(NamedTuple):
    """One test under one criterion, with a row for each resample.

    `cuts` has the highest rank at or below each threshold. `correct` counts each group's people
    whom those thresholds classify correctly in the resample, and `original` in the study itself.
    `fits` has the gaps of fitted thresholds, in ranks.
    """

    cuts: Counts
    correct: Counts
    original: Counts
    fits: Fits | None

    @property
    def optimism(self) -> Counts:
        """Each group's optimism, times the number of resamples. Given thresholds have none."""
        excess: Counts = (self.correct - self.original).sum(axis=0)
        return excess if self.fits else np.zeros_like(excess)

    @property
    def corrected(self) -> Floats:
        """The resamples' correct counts, less the optimism."""
        return self.correct - self.optimism / len(self.correct)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """So many `resamples` of a study. Nothing is drawn until a result is asked for.

    Each test's thresholds are fitted to all its `criteria` at once. Unless it `corrects`, it gives
    no held-out counts.
    """

    resamples: fields.Count
    seed: fields.Count
    corrects: bool
    study: Study
    rule: Rule
    selectors: Mapping[str, ThresholdSelector]
    criteria: Mapping[str, Sequence[Criterion]]
    _known: dict[Any, Any] = field(default_factory=dict)

    def fits(self, *tests: str) -> bool:
        """Whether held-out counts are wanted, and any of these tests has fitted thresholds."""
        return self.corrects and any(isinstance(self.selectors[t], FittedThresholds) for t in tests)

    def held_out(
        self, test: str, criterion: Criterion, correct: Sequence[int]
    ) -> tuple[int, ...] | None:
        """The `correct` counts less their optimism, unless nothing was fitted."""
        if not self.fits(test):
            return None
        optimism = self.replicates(test, criterion).optimism.tolist()
        return self._less(correct, optimism, self.study.tests[test].n)

    def held_out_of_best(
        self, test: str, criterion: Criterion, correct: Sequence[int]
    ) -> tuple[int, ...]:
        """The same for the best `test`, when each resample chooses its own best test too."""
        tests, n = self._canonical_tests, self.study.tests[test].n
        replicates = [self.replicates(each, criterion) for each in tests]
        lower_costs = map(
            self._cost, tests, [criterion] * len(tests), (r.correct for r in replicates)
        )
        chosen = np.argmin(list(lower_costs), axis=0)
        optimism = [Fraction(0)] * len(n)
        for index in set(chosen.tolist()):
            own, is_chosen = replicates[index], chosen == index
            excess = own.correct - own.original
            # Over all resamples, what given thresholds gain is only the simulation's noise.
            noise = excess.sum(axis=0) - own.optimism
            # Unpaired tests may differ in n, so what carries over is the proportion.
            for group, own_n in enumerate(self.study.tests[tests[index]].n):
                total = int(excess[is_chosen, group].sum())
                total_noise = Fraction(int(noise[group]) * int(is_chosen.sum()), self.resamples)
                optimism[group] += (total - total_noise) * n[group] / own_n
        return self._less(correct, optimism, n)

    def held_out_discordance(
        self, tests: tuple[str, str], criterion: Criterion, observed: Sequence[Sequence[int]]
    ) -> list[tuple[int, ...]]:
        """For each of two paired tests, the people whom it alone gets right, less the optimism."""
        cuts = [self.replicates(test, criterion).cuts for test in tests]
        key = tests, *(own.tobytes() for own in cuts)  # Along a sweep they often stay the same.
        if key not in self._known:
            excess = np.zeros((2, len(self.study.groups)), dtype=np.int64)
            for rows, surpluses in self._kept_surpluses or self._surpluses():
                for group, surplus in enumerate(surpluses):
                    a, b = (
                        self._is_right(self.ranks[test][group], own[rows], group)
                        for test, own in zip(tests, cuts, strict=True)
                    )
                    for side, alone in enumerate((a & ~b, b & ~a)):
                        excess[side, group] += (surplus * alone).sum()
            self._known[key] = excess.tolist()
        corrected = [
            [count - Fraction(total, self.resamples) for count, total in zip(*own, strict=True)]
            for own in zip(observed, self._known[key], strict=True)
        ]
        by_group = map(_rounded_pair, *corrected, self.study.tests[tests[0]].n)
        return list(zip(*by_group, strict=True))

    def is_firm(self, better: str, worse: str, criterion: Criterion) -> bool:
        """Whether the `better` test's lower probability stays the larger."""
        _, handicapped = self._corrected_costs(better, criterion)
        return self.stays_ahead(self._corrected_costs(worse, criterion)[0] - handicapped)

    def stays_ahead(self, leads: Floats) -> bool:
        """Whether a lead, given for each resample, is positive often enough to be firm."""
        return int(np.count_nonzero(leads > 0)) >= FIRM * self.resamples

    @cached_property
    def unseen(self) -> Counts:
        """For each resample and group, the unseen people who count against the better test."""
        raw = np.random.PCG64([self.seed, 0, 0]).random_raw((self.resamples, 2))
        people = np.searchsorted(_POISSON_CDF, (raw[:, 0] >> 11) / 2**53, "right")
        groups = len(self.study.groups)
        unseen: Counts = np.equal.outer(_below(raw[:, 1], groups), range(groups)) * people[:, None]
        return unseen

    def replicates(self, test: str, criterion: Criterion) -> Replicates:
        if test not in self._known:
            criteria = list(dict.fromkeys(self.criteria[test]))
            is_fitted = isinstance(self.selectors[test], FittedThresholds)
            found = self._refitted(test, criteria) if is_fitted else self._recounted(test, criteria)
            self._known[test] = dict(zip(criteria, found, strict=True))
        replicates: Replicates = self._known[test][criterion]
        return replicates

    def resampled_ranks(self, test: str) -> Iterator[tuple[slice, list[Counts]]]:
        """Some of the resamples at a time: for each group, a row of ranks for each of them."""
        for rows, draws in self._draws(test):
            yield rows, list(map(np.take, self.ranks[test], draws))

    @cached_property
    def values(self) -> dict[str, Keys]:
        """Each test's distinct keys in order. A result's rank is its place among them."""
        markers = self.study.markers
        return {test: np.unique(np.concatenate(markers[test].keys)) for test in markers}

    @cached_property
    def ranks(self) -> dict[str, list[Counts]]:
        """For each test and group, each person's rank, with the people in canonical order."""
        if not self.study.paired:
            return {test: list(map(np.sort, ranks)) for test, ranks in self._as_listed.items()}
        groups = zip(*(self._as_listed[test] for test in self._canonical_tests), strict=True)
        orders = list(map(np.lexsort, groups))
        return {test: list(map(np.take, ranks, orders)) for test, ranks in self._as_listed.items()}

    @cached_property
    def _as_listed(self) -> dict[str, list[Counts]]:
        by_test = {}
        for test, marker in self.study.markers.items():
            ranks = map(self.values[test].searchsorted, marker.keys)
            by_test[test] = list(map(np.repeat, ranks, marker.weights or [1] * len(marker.n)))
        return by_test

    @cached_property
    def _canonical_tests(self) -> list[str]:
        """In the order of their ranks, so that it does not matter which was named first."""

        def content(test: str) -> tuple[list[bytes], str]:
            return [np.sort(ranks).astype(">i8").tobytes() for ranks in self._as_listed[test]], test

        return sorted(self.study.tests, key=content)

    def _draws(self, test: str) -> Iterator[tuple[slice, list[Counts]]]:
        """Who is drawn, in each group. Paired tests share their draws."""
        n = self.study.tests[test].n
        stream = 1 if self.study.paired else 1 + self._canonical_tests.index(test)
        generators = [np.random.PCG64([self.seed, stream, group]) for group in range(len(n))]
        for rows in tracked(chunks(self.resamples, sum(n))):
            count = rows.stop - rows.start
            raw = map(np.random.PCG64.random_raw, generators, [(count, size) for size in n])
            yield rows, list(map(_below, raw, n))

    def _surpluses(self) -> Iterator[tuple[slice, list[Counts]]]:
        """In a paired study, how many times more than once each resample holds each person."""
        for rows, draws in self._draws(next(iter(self.study.tests))):
            yield rows, list(map(_surplus, draws))

    @cached_property
    def _kept_surpluses(self) -> list[tuple[slice, list[Counts]]]:
        """Every pair of tests needs the same ones, so they are kept unless they are too many."""
        people = sum(next(iter(self.study.tests.values())).n)
        return list(self._surpluses()) if people * self.resamples <= limits.DEFAULT_DRAWS else []

    def _refitted(self, test: str, criteria: list[Criterion]) -> list[Replicates]:
        selector = self.selectors[test]
        assert isinstance(selector, FittedThresholds)
        fitter = ManyFitter(
            self.rule, selector.fitted_by, selector.n, criteria, self.resamples, np.dtype(float)
        )
        for _, ranks in self.resampled_ranks(test):
            fitter.add_rows([group.astype(float) for group in ranks])
        # A method that needs no criterion has one fit for all of them.
        by_fit = {id(fits): fits for fits in fitter.fits}
        found = {}
        for key, fits in by_fit.items():
            cuts = _middle_ranks(fits, len(self.values[test]))
            found[key] = Replicates(cuts, fits.correct, self._original(test, cuts), fits)
        return [found[id(fits)] for fits in fitter.fits]

    def _recounted(self, test: str, criteria: list[Criterion]) -> list[Replicates]:
        marker, found = self.study.marker(test), {}
        given = [self.selectors[test].cuts(criterion)[0].thresholds for criterion in criteria]
        for thresholds in set(given):
            points = [marker.oriented(threshold.value) for threshold in thresholds]
            ranks = [bisect_right(self.values[test], x, key=marker.reading) - 1 for x in points]
            cuts = np.tile(ranks, (self.resamples, 1))
            correct = np.empty((self.resamples, len(marker.n)), dtype=np.int64)
            for rows, resampled in self.resampled_ranks(test):
                for group, own in enumerate(resampled):
                    correct[rows, group] = self._is_right(own, cuts[rows], group).sum(axis=1)
            found[thresholds] = Replicates(cuts, correct, self._original(test, cuts), None)
        return [found[thresholds] for thresholds in given]

    def _original(self, test: str, cuts: Counts) -> Counts:
        """The study's own correct counts, at each resample's thresholds."""
        samples, keys = self.study.marker(test).samples, np.append(self.values[test], -np.inf)
        below = [
            (samples[earlier].up_to(keys[cut]), samples[later].up_to(keys[cut]))
            for (earlier, later), cut in zip(self.rule.sides, cuts.T, strict=True)
        ]
        return np.column_stack(self.rule.correct(below, self.study.tests[test].n))

    def _is_right(self, ranks: Counts, cuts: Counts, group: int) -> Any:
        """For each resample's `cuts`, which of a group's `ranks` they classify correctly."""
        above = [True, *(ranks > cut[:, np.newaxis] for cut in cuts.T), False]
        # The cuts are in order, so a rank's segment is where `above` changes.
        own = (above[i] ^ above[i + 1] for i, g in enumerate(self.rule.segments) if g == group)
        return reduce(or_, own)

    def _corrected_costs(self, test: str, criterion: Criterion) -> tuple[Floats, Floats]:
        """At the corrected counts, and at those less the unseen people."""
        if (test, criterion) not in self._known:
            corrected = self.replicates(test, criterion).corrected
            both = np.vstack([corrected, corrected - self.unseen])
            self._known[test, criterion] = tuple(np.split(self._cost(test, criterion, both), 2))
        both_costs: tuple[Floats, Floats] = self._known[test, criterion]
        return both_costs

    def _cost(self, test: str, criterion: Criterion, correct: Floats | Counts) -> Floats:
        """-log of the lower probability at each row of counts, interpolated between whole ones."""
        n = self.study.tests[test].n
        intervals = equations.intervals(self.rule, list(np.clip(correct, 0, n).T)).lower
        total = np.zeros(len(correct))
        for size, m, v, k in zip(n, *criterion, intervals, strict=True):
            total += np.interp(k, np.arange(size + 2), _cost_table(size, m, v))
        return total

    def _less(
        self, counts: Sequence[int], optimism: Sequence[int | Fraction], most: Sequence[int]
    ) -> tuple[int, ...]:
        """Counts less the mean of an `optimism` that is summed over the resamples, rounded."""
        return tuple(
            min(max(round(count - Fraction(excess, self.resamples)), 0), size)
            for count, excess, size in zip(counts, optimism, most, strict=True)
        )


def _rounded_pair(a: Fraction, b: Fraction, n: int) -> tuple[int, int]:
    """Two of n people's counts. Their difference decides a total, so it is rounded first."""
    lead = min(max(round(a - b), -n), n)
    smaller = min(max(round((a + b - abs(lead)) / 2), 0), (n - abs(lead)) // 2)
    return smaller + max(lead, 0), smaller + max(-lead, 0)


@lru_cache(maxsize=8)
def _cost_table(n: int, m: int, required: int) -> Floats:
    """Tests are ranked under one criterion at a time, and share its groups' tables."""
    table: Floats = np.minimum(costs(n, m, [required])[0], CEILING)
    return table


def _surplus(drawn: Counts) -> Counts:
    """For each row of draws, each person's count less 1, in the narrowest type that holds it."""
    rows, n = drawn.shape
    counts = np.bincount((drawn + n * np.arange(rows)[:, np.newaxis]).ravel(), minlength=rows * n)
    return (counts - 1).reshape(rows, n).astype(np.min_scalar_type(-counts.max()))


def _below(raw: Any, n: int) -> Counts:
    """Whole numbers below n from 64 random bits each, by Lemire's multiply and shift."""
    numbers: Counts = ((raw >> 32) * n >> 32).astype(np.int64)
    return numbers


def _middle_ranks(fits: Fits, distinct: int) -> Counts:
    """The middle of each gap in ranks, rounded down and up in turn so as to favour no group."""
    # Neighbouring gaps may overlap, and the thresholds must still be in order.
    first = np.maximum.accumulate(np.maximum(fits.low, -1), axis=1)
    last = np.minimum.accumulate(np.minimum(fits.high, distinct)[:, ::-1], axis=1)[:, ::-1] - 1
    turns = np.arange(len(first))[:, np.newaxis] % 2
    return np.asarray((first + last + turns) // 2, dtype=np.int64)


class BootstrapOptions(NamedTuple):
    """What the user said of the bootstrap."""

    held_out: bool
    resample: int | None
    seed: int | None

    def plan(
        self,
        study: Study,
        rule: Rule,
        selectors: Sequence[ThresholdSelector],
        criteria: Mapping[str, Sequence[Criterion]],
        pairs: int | None = None,
    ) -> tuple[Bootstrap | None, list[str]]:
        """The bootstrap, if there is to be one, and a note if the study is too large for it.

        `pairs` counts the comparisons that are worked out person by person. It is None if the
        analysis has no verdicts.
        """
        check_booleans(held_out=self.held_out)
        fitted = [each for each in selectors if isinstance(each, FittedThresholds)]
        has_verdicts = pairs is not None and len(study.markers) > 1
        if self.resample is not None or self.seed is not None:
            self._check_effect(study, bool(fitted), has_verdicts, pairs is not None)
        if self.resample is None and not (self.held_out and (fitted or has_verdicts)):
            return None, []
        people = max(sum(test.n) for test in study.tests.values())
        searches = (pairs or 0) + sum(
            len(criteria[each.test]) if each.needs_criterion else 1 for each in selectors
        )
        most = limits.most_resamples(people * len(selectors), searches)
        if self.resample is None:
            sizes = max(criterion.m for own in criteria.values() for criterion in own)
            resamples = limits.default_resamples(people, searches, len(rule.sides), max(sizes))
        else:
            with option_context("resample"):
                resamples = parsing.whole(self.resample, "the number of resamples", least=1)
                limit = "these data, tests and m allow at most {} resamples"
                limits.check_limit(resamples, most, limit)
        if not resamples:
            return None, [
                Advice(_TOO_LARGE + (_RESAMPLE if most >= limits.FEWEST_RESAMPLES else ""))
            ]
        with option_context("seed"):
            seed = parsing.whole(1 if self.seed is None else self.seed, "the seed", least=0)
        by_test = {selector.test: selector for selector in selectors}
        return Bootstrap(resamples, seed, bool(self.held_out), study, rule, by_test, criteria), []

    def _check_effect(self, study: Study, fits: bool, has_verdicts: bool, compares: bool) -> None:
        name = "seed" if self.resample is None else "resample"
        with option_context(name):
            study.marker(next(iter(study.tests)))
        if not self.held_out and (self.resample is None or not compares):
            raise InputError(f"{option(name)} has no effect without the held-out bounds")
        if not (fits or has_verdicts):
            raise InputError(f"{option(name)} has no effect, as no thresholds are fitted")


_TOO_LARGE = (
    "This study is too large to be resampled by default, so its bounds are not corrected for"
    " optimism and no verdict is called firm."
)
_RESAMPLE = f" To resample it, give {option('resample', str(limits.FEWEST_RESAMPLES))}."
