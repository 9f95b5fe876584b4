"""Where a test's thresholds come from: the user, or a method that fits them to the data."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress, islice, pairwise
from typing import TypeAlias

from npi_exact import limits
from npi_exact.core import equations
from npi_exact.core.arithmetic import Arithmetic, Probability
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Marker, Sample
from npi_exact.thresholds import candidates, linear, methods, search
from npi_exact.thresholds.candidates import Candidates, Choice, CutPoint, counts_below
from npi_exact.thresholds.exhaustive import ExhaustiveFitter, OwnMethod
from npi_exact.thresholds.gaps import Cut, cut_after


class Fitter:
    """Finds a method's best thresholds. A sweep's criteria share candidates and a guess."""

    def __init__(
        self, samples: Sequence[Sample], rule: Rule, method: methods.Method, arithmetic: Arithmetic
    ) -> None:
        self.samples, self.rule, self.method, self.arithmetic = samples, rule, method, arithmetic
        self.n = tuple(sample.n for sample in samples)
        self._last_best: Choice | None = None

    def problem(self, criterion: AnyCriterion | None) -> methods.FitProblem:
        return methods.FitProblem(self.rule, self.n, criterion, self.arithmetic)

    def best(self, criterion: AnyCriterion | None) -> list[Choice]:
        """The best choice, and then others that reach the same maximum."""
        problem = self.problem(criterion)
        optima, after_tie_break = self._optima(problem)
        choices = _listed(optima)
        if not choices:
            return [self._when_all_score_0(problem)]
        if len(choices) > 1:
            if len(choices) > limits.OTHER_OPTIMA:  # The list may be incomplete.
                tied = _listed(after_tie_break())
            else:
                scores = list(map(self.method.tie_break.objective(problem).score_at, choices))
                top = max(scores)
                tied = list(compress(choices, [score == top for score in scores]))
            middle = methods.middle_optimum(len(tied), lambda i: sum(counts_below(tied[i])[0]))
            first = tied[0 if self.method.takes_earliest else middle]
            others = (choice for choice in choices if counts_below(choice) != counts_below(first))
            choices = [first, *islice(others, limits.OTHER_OPTIMA)]
        self._last_best = choices[0]
        return choices

    def maximised(self, criterion: AnyCriterion | None, best: Choice) -> tuple[Fraction, ...]:
        """The value that the method maximised, unless that is one of the bounds."""
        if isinstance(self.method, methods.JointProbability):
            return ()
        return (
            self.method.value(
                self.problem(criterion), self.rule.correct(counts_below(best), self.n)
            ),
        )

    def _when_all_score_0(self, problem: methods.FitProblem) -> Choice:
        """The choice to take if every choice scores 0.

        After the lower probability, the upper decides. Otherwise the earliest will do.
        """
        if not self.method.needs_criterion:
            return tuple(corners.point(0) for corners in self._corners)
        upper = methods.UPPER.objective(problem)
        return next(
            search.optima(search.maximise(self._with_empty_segments, upper, self._last_best))
        )

    def _optima(
        self, problem: methods.FitProblem
    ) -> tuple[Iterator[Choice], Callable[[], Iterator[Choice]]]:
        """All the optima, and a way to get those that the tie rule leaves."""
        points = self._with_empty_segments if self.method.allows_empty_segment else self._corners
        objective, tie_break = self.method.objective(problem), self.method.tie_break
        is_linear = objective.is_linear and tie_break is methods.LIU and self.rule.inside is None
        # Array passes do not repay their fixed cost on a few candidates.
        if is_linear and any(
            len(of_threshold.keys) > search.FEW_CANDIDATES for of_threshold in points
        ):
            linear_search = linear.LinearSearch(points, objective)
            return linear_search.optima(), linear_search.optima_by_product
        table = search.maximise(points, objective, self._last_best)
        return search.optima(table), lambda: search.optima(
            search.break_ties(table, tie_break.objective(problem))
        )

    @cached_property
    def _corners(self) -> list[Candidates]:
        return candidates.without_empty_segments(self.samples, self.rule)

    @cached_property
    def _with_empty_segments(self) -> list[Candidates]:
        return candidates.with_empty_segments(self.samples, self.rule)


_TWO_GROUPS = Rule.of(2)


def _listed(optima: Iterator[Choice]) -> list[Choice]:
    """The first optima: one more than the other optima that a result lists."""
    return list(islice(optima, limits.OTHER_OPTIMA + 1))


class PairwiseFitter:
    """Fits each pair of neighbouring groups alone. A threshold below the last moves up to it."""

    def __init__(self, samples: Sequence[Sample], arithmetic: Arithmetic) -> None:
        self._samples, self._arithmetic = samples, arithmetic
        self._pairs = [
            Fitter(pair, _TWO_GROUPS, methods.LOWER, arithmetic) for pair in pairwise(samples)
        ]
        self._known: dict[AnyCriterion | None, list[Choice]] = {}

    def best(self, criterion: AnyCriterion | None) -> list[Choice]:
        """Each pair's best threshold, moved up to the one before it if they would cross."""
        choice, key = [], -math.inf
        for pair, _, (optimum,) in self._each_pair(criterion):
            key = max(key, optimum.key)
            choice.append(CutPoint(key, *(int(sample.up_to(key)) for sample in pair.samples)))
        return [tuple(choice)]

    def maximised(self, criterion: AnyCriterion | None, _: Choice) -> tuple[Fraction, ...]:
        """Each pair's own lower probability, before any threshold moves."""
        lowers: list[Probability] = []
        for pair, pair_criterion, best in self._each_pair(criterion):
            k = equations.intervals(_TWO_GROUPS, _TWO_GROUPS.correct(counts_below(best), pair.n))
            lowers.append(equations.bounds(k, pair.n, pair_criterion, self._arithmetic).lower)
        return tuple(lowers)

    def _each_pair(
        self, criterion: AnyCriterion | None
    ) -> Iterator[tuple[Fitter, Criterion, Choice]]:
        """Each pair, with its part of the criterion and its own best threshold."""
        assert isinstance(criterion, Criterion)
        parts = list(map(Criterion, pairwise(criterion.m), pairwise(criterion.required)))
        if criterion not in self._known:
            fitted = zip(self._pairs, parts, strict=True)
            self._known[criterion] = [
                pair.best(pair_criterion)[0] for pair, pair_criterion in fitted
            ]
        return zip(self._pairs, parts, self._known[criterion], strict=True)


@dataclass(frozen=True)
class GivenThresholds:
    """Thresholds or counts that the user gave, for each m. `method` says which."""

    test: str
    n: methods.GroupCounts
    method: str
    by_m: Mapping[methods.GroupCounts, Cut]
    needs_criterion = False
    choices_tried = 0

    def cuts(self, criterion: AnyCriterion | None) -> list[Cut]:
        """The cut that was given for the criterion's m. Without a criterion, the first."""
        return [self.by_m[criterion.m] if criterion else next(iter(self.by_m.values()))]

    def maximised(self, criterion: AnyCriterion | None) -> tuple[Fraction, ...]:
        return ()


class FittedThresholds:
    """Thresholds that a method chooses on the test's own data."""

    def __init__(
        self, test: str, marker: Marker, rule: Rule, method: methods.Method, arithmetic: Arithmetic
    ) -> None:
        self.test, self.n, self.method = test, marker.n, method.name
        self.fitted_by, self.needs_criterion = method, method.needs_criterion
        self._marker, self._rule = marker, rule
        self._fitter = fitter_for(marker.samples, rule, method, arithmetic)
        self._best: dict[AnyCriterion | None, list[Choice]] = {}
        self._cuts: dict[Choice, Cut] = {}

    def cuts(self, criterion: AnyCriterion | None) -> list[Cut]:
        """The best thresholds, and then others that reach the same maximum."""
        choices = self._choices(self._as_needed(criterion))
        for choice in choices:
            if choice not in self._cuts:
                self._cuts[choice] = cut_after(self._marker, self._rule, counts_below(choice))
        return [self._cuts[choice] for choice in choices]

    def maximised(self, criterion: AnyCriterion | None) -> tuple[Fraction, ...]:
        """The value that each search maximised, unless that is one of the bounds."""
        return self._fitter.maximised(criterion, self._choices(self._as_needed(criterion))[0])

    @property
    def choices_tried(self) -> int:
        """How many choices of thresholds an exhaustive search tries. Other searches have 0."""
        return self._fitter.choices if isinstance(self._fitter, ExhaustiveFitter) else 0

    def _as_needed(self, criterion: AnyCriterion | None) -> AnyCriterion | None:
        """The criterion, or None if the method ignores it: then all m share one search."""
        return criterion if self.needs_criterion else None

    def _choices(self, criterion: AnyCriterion | None) -> list[Choice]:
        if criterion not in self._best:
            self._best[criterion] = self._fitter.best(criterion)
        return self._best[criterion]


def fitter_for(
    samples: Sequence[Sample], rule: Rule, method: methods.Method, arithmetic: Arithmetic
) -> Fitter | PairwiseFitter | ExhaustiveFitter:
    """The search that suits a method."""
    if isinstance(method, OwnMethod):
        return ExhaustiveFitter(samples, rule, method, arithmetic)
    if isinstance(method, methods.Pairwise):
        return PairwiseFitter(samples, arithmetic)
    return Fitter(samples, rule, method, arithmetic)


ThresholdSelector: TypeAlias = GivenThresholds | FittedThresholds
