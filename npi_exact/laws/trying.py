"""Threshold methods and held-out counts by their definitions: try every threshold.

Like `enumeration`, this uses no code from the rest of the package.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise, product
from typing import NamedTuple, TypeAlias

from npi_exact.laws.enumeration import Trial, remembered_at_least, stretch

Thresholds: TypeAlias = tuple[float, ...]


class Trying(NamedTuple):
    """A method, by its name, for a criterion. `chance` is Equation (3) on a set of intervals."""

    method: str
    m: Sequence[int]
    required: Sequence[int]
    chance: Callable[[int, int, int, frozenset[int]], Fraction] = remembered_at_least

    def score(self, trial: Trial, thresholds: Thresholds) -> Fraction:
        n, correct = list(map(len, trial.groups)), trial.correct(thresholds)
        shares = [Fraction(s, size or 1) for s, size in zip(correct, n, strict=True)]
        kind, _, least = self.method.partition("=")
        if least:
            group = ("specificity", "sensitivity").index(kind)
            is_met = correct[group] >= Fraction(least) * n[group]
            return shares[1 - group] if is_met else Fraction(-1)
        if kind not in ("youden", "liu"):
            sets = [may if "upper" in kind else must for must, may in trial.intervals(thresholds)]
            shares = list(map(self.chance, self.required, n, self.m, sets))
        return Fraction(sum(shares) if "youden" in kind else math.prod(shares))

    def maximisers(self, trial: Trial, choices: Sequence[Thresholds]) -> list[Thresholds]:
        if self.method != "pairwise":
            scores = [self.score(trial, choice) for choice in choices]
            top = max(scores)
            return [choice for choice, score in zip(choices, scores, strict=True) if score == top]
        places = sorted({choice[:1] for choice in choices})
        by_pair = (
            self._replace(method="lower", m=m, required=v).maximisers(Trial(pair, (0, 1)), places)
            for pair, m, v in zip(
                *map(pairwise, (trial.groups, self.m, self.required)), strict=True
            )
        )
        return [tuple(accumulate((c for (c,) in own), max)) for own in product(*by_pair)]

    def held_out(self, trial: Trial) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Leave out each person in turn, and count those that all maximisers get right, or some."""
        choices = list(trial.every_choice())
        surely, possibly = [0] * len(trial.groups), [0] * len(trial.groups)
        for group, data in enumerate(trial.groups):
            for value in set(data):
                rest = list(data)
                rest.remove(value)
                groups = [*trial.groups[:group], rest, *trial.groups[group + 1 :]]
                best = self.maximisers(Trial(groups, trial.stretches), choices)
                right = [trial.stretches[stretch(value, choice)] == group for choice in best]
                surely[group] += all(right) * data.count(value)
                possibly[group] += any(right) * data.count(value)
        return tuple(surely), tuple(possibly)
