"""The search for a researcher's own criterion or rule, which tries every choice of thresholds.

`search` needs an objective that is a product or a sum over the groups. This one needs only a score
for each tuple of correct counts. It works on arrays with a column for each sample, so that one
study, its resamples and a batch share it.

1. Count each group up to each cut point. A rule may do best anywhere, so it gets every point. A
   criterion is monotone, so the points of `candidates` are enough.
2. Floats rule out the choices whose loss is clearly above their sample's least.
3. Exact scores settle the rest, and ties go as they do in `fitting`.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core.arithmetic import Arithmetic
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion
from npi_exact.data.study import Counts, Keys, Sample, neighbours
from npi_exact.floats.own_criterion import terms_per_tuple
from npi_exact.thresholds import candidates
from npi_exact.thresholds.candidates import Choice, CutPoint
from npi_exact.thresholds.methods import FitProblem, OwnBound, OwnRule, middle_optimum
from npi_exact.thresholds.scores import CountScore, first_of_each

OwnMethod: TypeAlias = OwnBound | OwnRule
# For each threshold, the counts of its earlier and of its later group below it. Each array has a
# row for each choice of thresholds, and a column for each sample.
CountsBelow: TypeAlias = Sequence[tuple[Counts, Counts]]


def cut_points(samples: Sequence[Sample], rule: Rule, method: OwnMethod) -> Keys:
    """The keys just past which a threshold is tried, in order. The first lies before all."""
    if isinstance(method, OwnRule):
        return np.unique(
            np.concatenate([[-math.inf], *(s.keys for s in samples)], dtype=samples[0].keys.dtype)
        )
    first, *rest = (sample.keys for sample in candidates.with_empty_segments(samples, rule))
    return np.unique(np.concatenate([first, *rest])) if rest else first


def count_choices(points: int, rule: Rule, method: OwnMethod) -> int:
    """The ways to put the thresholds in order at so many points, unless they are too many."""
    choices = math.comb(points + len(rule.sides) - 1, len(rule.sides))
    most = limits.CHOICES_BY_FUNCTION if isinstance(method, OwnRule) else limits.CHOICES
    rule_text = "a search by your own function tries at most {} choices of thresholds"
    limits.check_limit(choices, most, rule_text, "round the results, or merge some groups")
    return choices


def counts_below(rule: Rule, up_to: Sequence[Counts]) -> CountsBelow:
    """Every ordered choice of points, where `up_to[g][point]` counts group g up to a point."""
    if len(rule.sides) == 1:
        return [(up_to[0], up_to[1])]
    points = len(up_to[0])
    choices = np.arange(points)[np.newaxis]
    for _ in rule.sides[1:]:
        # Each choice so far goes on with every point from its last one on.
        options = points - choices[-1]
        # The new points, for all choices end to end: each run counts up to points - 1.
        following = np.arange(options.sum()) - (options.cumsum() - points).repeat(options)
        choices = np.vstack([choices.repeat(options, axis=1), following])
    thresholds = zip(rule.sides, choices, strict=True)
    return [(up_to[earlier][at], up_to[later][at]) for (earlier, later), at in thresholds]


class Choices(NamedTuple):
    """Some choices of thresholds, each for one of the `samples`, with its counts `below` them.

    `below[t, 0]` is of the group before threshold t, and `below[t, 1]` of the group after it. Each
    choice keeps the number that it had among the `origins`, however they are narrowed down.
    """

    samples: Counts
    below: Counts
    origins: Counts

    @classmethod
    def of(cls, samples: Counts, below: Counts) -> "Choices":
        """Choices that are numbered from 0 as their `origins`."""
        return cls(samples, below, np.arange(len(samples)))

    def take(self, places: Counts) -> "Choices":
        return Choices(*(array.take(places, axis=-1) for array in self))

    def where(self, is_kept: NDArray[np.bool_]) -> "Choices":
        return self.take(np.flatnonzero(is_kept))

    @property
    def runs(self) -> tuple[Counts, Counts]:
        """Where each sample's choices start, and how many it has, if they stand together."""
        starts = np.flatnonzero(np.diff(self.samples, prepend=-1))
        return starts, np.diff(starts, append=len(self.samples))


class ExhaustiveSearch:
    """The best thresholds of any number of samples of one size."""

    def __init__(self, method: OwnMethod, problem: FitProblem) -> None:
        self._method, self._problem = method, problem
        self._score, self._tie_break = method.scores(problem)

    def settled(self, near: Choices) -> Counts:
        """Among the choices that are `near_best`, the place of each sample's best."""
        is_tied = np.bincount(near.samples)[near.samples] > 1
        clear = np.flatnonzero(~is_tied)
        if not is_tied.any():
            return clear
        return np.append(clear, self.chosen(self.optima(near.where(is_tied))).origins)

    def near_best(self, below: CountsBelow) -> Choices:
        """The choices whose loss is within the rounding error of their sample's least."""
        losses = self._score.losses(self._problem.rule.correct(below, self._problem.n))
        is_near = losses <= self._score.most_allowed(losses.min(axis=0))
        at = np.divmod(np.flatnonzero(is_near), losses.shape[1])
        counts = [[np.broadcast_to(counts, losses.shape)[at] for counts in pair] for pair in below]
        return Choices.of(at[1], np.array(counts, dtype=np.int64))

    def optima(self, near: Choices) -> Choices:
        """The exact maxima: sample by sample, earliest first, one for each combination of gaps."""
        order = first_of_each(np.vstack([near.samples, *near.below]))
        return self._best_by(self._score, near.take(order))

    def chosen(self, optima: Choices) -> Choices:
        """Each sample's one choice among its optima."""
        tied = self._best_by(self._tie_break, optima)
        starts, sizes = tied.runs
        if isinstance(self._method, OwnRule):
            positions = tied.below[0].sum(axis=0)
            return tied.take(starts + middle_optimum(sizes, lambda i: positions[starts + i]))
        # The earliest, but with a positive lower probability not one that another dominates.
        while (is_dropped := self._is_dominated(tied, *tied.runs)).any():
            tied = tied.take(np.delete(np.arange(len(tied.samples)), tied.runs[0][is_dropped]))
        return tied.take(tied.runs[0])

    def others(self, optima: Choices) -> Iterator[Choices]:
        """One sample's optima in order, less those that a choice with the same bounds dominates."""
        places = range(len(optima.samples))
        if isinstance(self._method, OwnRule):
            yield from (optima.take(np.array([place])) for place in places)
        elif np.isfinite(self._score.losses(list(self._correct(optima)))[0]):
            ranks = self._tie_break.ranks(self._correct(optima))
            for place in places:
                alike = optima.take(np.append(place, np.flatnonzero(ranks == ranks[place])))
                if not self._is_dominated(alike, *alike.runs)[0]:
                    yield alike.take(np.array([0]))

    def _correct(self, choices: Choices) -> Counts:
        """The correct counts: a row for each group, and a column for each choice."""
        return np.array(self._problem.rule.correct(list(choices.below), self._problem.n))

    def _best_by(self, score: CountScore, choices: Choices) -> Choices:
        """Each sample's choices that have its largest score."""
        starts, sizes = choices.runs
        if sizes.max() == 1:
            return choices
        losses = score.losses(list(self._correct(choices)))
        allowed = score.most_allowed(np.minimum.reduceat(losses, starts))
        choices = choices.where(losses <= allowed.repeat(sizes))
        (starts, sizes), ranks = choices.runs, score.ranks(self._correct(choices))
        return choices.where(ranks == np.maximum.reduceat(ranks, starts).repeat(sizes))

    def _is_dominated(self, choices: Choices, starts: Counts, sizes: Counts) -> NDArray[np.bool_]:
        """For each sample, whether another choice has every count of its first, and one more.

        That counts only if the first has a positive lower probability.
        """
        assert isinstance(self._method, OwnBound)
        correct = self._correct(choices)
        gains = correct - correct[:, starts].repeat(sizes, axis=1)
        dominates = (gains.min(axis=0) >= 0) & (gains.max(axis=0) > 0)
        is_dominated = np.logical_or.reduceat(dominates, starts)
        if is_dominated.any():
            lower = self._method.score(self._problem, "lower")
            is_dominated &= np.isfinite(lower.losses(list(correct[:, starts])))
        return np.asarray(is_dominated)


class ExhaustiveFitter:
    """The thresholds of one study's test, for each criterion of a sweep."""

    def __init__(
        self, samples: Sequence[Sample], rule: Rule, method: OwnMethod, arithmetic: Arithmetic
    ) -> None:
        self._samples, self._rule, self._method = samples, rule, method
        self._n, self._arithmetic = tuple(sample.n for sample in samples), arithmetic
        self._points = cut_points(samples, rule, method)
        self.choices = count_choices(len(self._points), rule, method)

    def best(self, criterion: AnyCriterion | None) -> list[Choice]:
        """The best choice, and then others that reach the same maximum."""
        if isinstance(criterion, OwnCriterion):
            rule = "a search for your own criterion adds at most {} terms"
            terms = self.choices * terms_per_tuple(criterion)
            limits.check_limit(terms, limits.CRITERION_TERMS, rule, "take a smaller m")
        problem = FitProblem(self._rule, self._n, criterion, self._arithmetic)
        search = ExhaustiveSearch(self._method, problem)
        near = search.near_best(self._below)
        if len(near.samples) == 1:
            return [self._choice(near)]
        optima = search.optima(near)
        first = self._choice(search.chosen(optima))
        others = (choice for choice in map(self._choice, search.others(optima)) if choice != first)
        return [first, *islice(others, limits.OTHER_OPTIMA)]

    def maximised(self, criterion: AnyCriterion | None, best: Choice) -> tuple[Fraction, ...]:
        """The value of a researcher's own rule at the `best` choice, if that is exact."""
        if not isinstance(self._method, OwnRule):
            return ()
        value = self._method.exact_value(
            self._n, self._rule.correct(candidates.counts_below(best), self._n)
        )
        return () if value is None else (value,)

    @property
    def _below(self) -> CountsBelow:
        """The counts below every ordered choice of points, with one column for this study."""
        up_to = [sample.up_to(self._points)[:, np.newaxis] for sample in self._samples]
        return counts_below(self._rule, up_to)

    def _choice(self, one: Choices) -> Choice:
        """The cut points of `one` choice, each at the last key before its gap."""
        thresholds = zip(self._rule.sides, one.below[:, :, 0].tolist(), strict=True)
        return tuple(
            CutPoint(neighbours([self._samples[group] for group in sides], counts)[0], *counts)
            for sides, counts in thresholds
        )
