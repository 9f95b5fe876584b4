"""2-NPI-L on each pair of neighbouring groups alone."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import Arithmetic, Probability
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Rule
from npi_exact.studies.sample import Sample
from npi_exact.thresholds import search
from npi_exact.thresholds.candidates import Place
from npi_exact.thresholds.fitting import Fitter
from npi_exact.thresholds.held_out import HeldOutRanks, common
from npi_exact.thresholds.methods import LOWER
from npi_exact.thresholds.narrowing import narrowed
from npi_exact.thresholds.optima import Choice, gaps_of

_TWO_GROUPS = Rule.of(2)


class PairwiseFitter:
    """A threshold that falls below the one before it moves up to that one."""

    def __init__(self, samples: Sequence[Sample], arithmetic: Arithmetic) -> None:
        self._samples, self._arithmetic = samples, arithmetic
        self._pairs = [Fitter(pair, _TWO_GROUPS, LOWER, arithmetic) for pair in pairwise(samples)]
        self._known: dict[Criterion | None, list[Choice]] = {}

    def best(self, criterion: Criterion | None) -> list[Choice]:
        choice, key = [], -math.inf
        for pair, _, (own,) in self._each_pair(criterion):
            key = max(key, own.key)
            choice.append(Place(key, *(int(sample.up_to(key)) for sample in pair.samples)))
        return [tuple(choice)]

    def maximised(self, criterion: Criterion | None, _: Choice) -> tuple[Fraction, ...]:
        """Each pair's own lower probability, before any threshold moves."""
        lowers: list[Probability] = []
        for pair, own, best in self._each_pair(criterion):
            k = equations.intervals(_TWO_GROUPS, _TWO_GROUPS.correct(gaps_of(best), pair.n))
            lowers.append(equations.bounds(k, pair.n, own, self._arithmetic).lower)
        return tuple(lowers)

    def held_out(self, criterion: Criterion | None, best: Choice) -> list[HeldOutRanks]:
        """A person is right if above every threshold before their group, and not above the next.

        Each pair is fitted on its own, so these conditions are met or missed separately.
        """
        found = [HeldOutRanks([range(x.n)], [range(x.n)]) for x in self._samples]
        for first, (pair, own, best) in enumerate(self._each_pair(criterion)):
            conditions = pair.held_out(own, best)
            if later := self._samples[first + 2 :]:
                low, high = _span_of_optima(pair, own, best)
                for x in later:
                    above = range(int(x.below(high)), x.n), range(int(x.up_to(low)), x.n)
                    conditions.append(HeldOutRanks(*([ranks] for ranks in above)))
            for group, condition in enumerate(conditions, first):
                found[group] = HeldOutRanks(*map(common, found[group], condition))
        return found

    def _each_pair(self, criterion: Criterion | None) -> Iterator[tuple[Fitter, Criterion, Choice]]:
        """Each pair, with its part of the criterion and its own best threshold."""
        assert criterion
        parts = list(map(Criterion, pairwise(criterion.m), pairwise(criterion.required)))
        if criterion not in self._known:
            fitted = zip(self._pairs, parts, strict=True)
            self._known[criterion] = [pair.best(own)[0] for pair, own in fitted]
        return zip(self._pairs, parts, self._known[criterion], strict=True)


def _span_of_optima(pair: Fitter, criterion: Criterion, best: Choice) -> tuple[float, float]:
    """The low end of a pair's first optimal gap, and the high end of its last."""
    objective, chain = LOWER.objective(pair.fit(criterion)), pair.every_place
    if not (level := objective.at(best)):
        return -math.inf, math.inf
    (places,) = search.reaching(narrowed(chain, objective, best), objective, level)
    first, last = min(places), max(places)
    x, y = pair.samples
    return first.key, min(x.key_at(last.earlier + 1), y.key_at(last.later + 1))
