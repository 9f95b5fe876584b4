"""Fitting one test's thresholds by one method, to one criterion after another."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

from npi_exact import limits
from npi_exact.diagnosis.arithmetic import Arithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Rule
from npi_exact.studies.sample import Sample
from npi_exact.thresholds import candidates, held_out, optima, screen, search
from npi_exact.thresholds.candidates import Candidates
from npi_exact.thresholds.held_out import HeldOutRanks
from npi_exact.thresholds.methods import UPPER, Fit, JointProbability, Method
from npi_exact.thresholds.narrowing import narrowed
from npi_exact.thresholds.objective import Objective
from npi_exact.thresholds.optima import Choice

_FEW_CHOICES, _FEW_CRITERIA = 16, 4


class Fitter:
    """Keeps what the criteria of a sweep can share: the candidates, and the last optimum."""

    def __init__(
        self, samples: Sequence[Sample], rule: Rule, method: Method, arithmetic: Arithmetic
    ) -> None:
        self.samples, self.rule, self.method, self.arithmetic = samples, rule, method, arithmetic
        self.n = tuple(sample.n for sample in samples)
        self._last_best: Choice | None = None

    def fit(self, criterion: Criterion | None) -> Fit:
        return Fit(self.rule, self.n, criterion, self.arithmetic)

    def best(self, criterion: Criterion | None) -> list[Choice]:
        """The best choice and, for the paper's two methods, the others that are as good."""
        fit = self.fit(criterion)
        tie_break = self.method.tie_break
        objective = self.method.objective(fit)
        chain = self._narrowed(self.method, objective)
        if clear := _clear_winner(chain, objective):
            self._last_best = clear
            return [clear]
        contest = search.highest(chain, objective, every=bool(tie_break))
        most = limits.OTHER_OPTIMA + 1 if tie_break else 1
        choices = list(islice(optima.earliest_first(contest), most))
        if not choices:
            return [self._when_all_score_0(fit)]
        if tie_break and len(choices) > 1:
            first = optima.best_by(contest, tie_break.objective(fit))
            rest = (choice for choice in choices if optima.gaps_of(choice) != optima.gaps_of(first))
            choices = [first, *islice(rest, limits.OTHER_OPTIMA)]
        self._last_best = choices[0]
        return choices

    def best_at_a_glance(self, criteria: Sequence[Criterion]) -> dict[Criterion, list[Choice]]:
        """What `best` would give, for those criteria of a sweep that need no search."""
        if len(criteria) < _FEW_CRITERIA or len(self.rule.sides) > 1:
            return {}
        if not isinstance(self.method, JointProbability):
            return {}
        shifts = self.fit(None).shifts(self.method.bound)
        found = screen.clear_optima(self._occupied_places[0], self.n, shifts, criteria)
        return {criterion: [(place,)] for criterion, place in found.items()}

    def maximised(self, criterion: Criterion | None, best: Choice) -> tuple[Fraction, ...]:
        if isinstance(self.method, JointProbability):
            return ()
        return (
            self.method.value(self.fit(criterion), self.rule.correct(optima.gaps_of(best), self.n)),
        )

    def held_out(self, criterion: Criterion | None, best: Choice) -> list[HeldOutRanks]:
        """For each group, who is right when the thresholds are fitted without them."""
        fit = self.fit(criterion)
        return [
            held_out.of_group(self.every_place, self.method, fit, group, best)
            for group in range(len(self.n))
        ]

    def _when_all_score_0(self, fit: Fit) -> Choice:
        """After the lower probability, the upper decides. Otherwise the earliest will do."""
        if not self.method.needs_criterion:
            return tuple(each.place(0) for each in self._occupied_places)
        objective = UPPER.objective(fit)
        contest = search.highest(self._narrowed(UPPER, objective), objective, every=False)
        return next(optima.earliest_first(contest))

    def _narrowed(self, method: Method, objective: Objective) -> list[Candidates]:
        chain = self._any_places if method.gives_up else self._occupied_places
        return narrowed(chain, objective, self._last_best)

    @cached_property
    def _occupied_places(self) -> list[Candidates]:
        return candidates.without_empty_stretches(self.samples, self.rule)

    @cached_property
    def _any_places(self) -> list[Candidates]:
        return candidates.with_empty_stretches(self.samples, self.rule)

    @cached_property
    def every_place(self) -> list[Candidates]:
        return candidates.everywhere(self.samples, self.rule, self.method.gives_up)


def _clear_winner(chain: list[Candidates], objective: Objective) -> Choice | None:
    """Narrowing mostly leaves so few choices that it is quickest to score them all."""
    if math.prod([len(each.keys) for each in chain]) > _FEW_CHOICES:
        return None
    choices = list(filter(candidates.are_in_order, product(*map(Candidates.places, chain))))
    scores = list(map(objective.at, choices))
    top = max(scores, default=0)
    return choices[scores.index(top)] if top and scores.count(top) == 1 else None
