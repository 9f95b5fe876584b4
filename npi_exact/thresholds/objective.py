"""What the threshold search maximises."""

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from npi_exact.diagnosis.arithmetic import Tails
from npi_exact.diagnosis.rule import Rule
from npi_exact.thresholds.candidates import Place

# An integer, or on the float path an estimate that compares as the exact value does.
Score: TypeAlias = Any
RULED_OUT = 0


class Block(NamedTuple):
    """A run of candidates, from number `first` at `low` to number `last` at `high`."""

    low: Place
    high: Place
    first: int
    last: int


class _Nothing(int):
    """A 0 that does not rule a choice out."""

    def __bool__(self) -> bool:
        return True

    def __add__(self, other: Score) -> Score:
        return other


_NOTHING = _Nothing()
Link: TypeAlias = Callable[[Block, Block], Score]


@dataclass(frozen=True)
class Objective:
    """A group with s correct observations scores `weights[s + shift]`, and the scores `combine`.

    Weights rise with s. If they multiply they are log-concave, and positive from index 1 on. If
    they add they are positive and concave, or else convex up to their `bends` and concave after.
    """

    rule: Rule
    n: tuple[int, ...]
    weights: Tails
    shifts: Sequence[int]
    combine: Callable[[Score, Score], Score] = operator.mul
    bends: Sequence[int] = ()

    def at(self, choice: Sequence[Place]) -> Score:
        """The score of one choice of thresholds, in order."""
        return self.of(self.rule.correct([place[1:] for place in choice], self.n))

    def of(self, correct: Sequence[int]) -> Score:
        """The score of these correct counts."""
        groups = zip(self.weights, correct, self.shifts, strict=True)
        return reduce(self.combine, [weights[s + shift] for weights, s, shift in groups])

    @property
    def neutral(self) -> Score:
        """The score of no group at all. It combines with any other to give that, and is true."""
        return _NOTHING if self.combine is operator.add else 1

    @property
    def multiplies_tails(self) -> bool:
        return hasattr(self.weights[0], "v")

    @property
    def is_in_integers(self) -> bool:
        return isinstance(self.weights[0][0], numbers.Integral)

    def ends(self) -> tuple[Block, Block]:
        """Fixed thresholds at the two ends of the scale, so that each stretch lies between two."""
        start = Place(-math.inf, 0, 0)
        stop = Place(math.inf, self.n[self.rule.stretches[-1]], 0)
        return Block(start, start, 0, 0), Block(stop, stop, 0, 0)

    def links(self) -> list[Link]:
        """For each stretch, its best score with one threshold in each of two blocks.

        That is the score of the widest stretch, as weights rise with the count. For blocks of
        one candidate it is the score itself.
        """
        inside = self.rule.inside
        if inside is None:
            return [self._stretch(group) for group in self.rule.stretches]
        # The outside group's two stretches share one count: all less those between the thresholds.
        inner, combine = self._stretch(inside), self.combine
        weights, most = self.weights[1 - inside], self.n[1 - inside] + self.shifts[1 - inside]

        def both(before: Block, after: Block) -> Score:
            score = inner(before, after)
            return score and combine(score, weights[most - after.low.later + before.high.earlier])

        return [lambda *_: self.neutral, both, lambda *_: self.neutral]

    def _stretch(self, group: int) -> Link:
        weights, shift = self.weights[group], self.shifts[group]

        def link(before: Block, after: Block) -> Score:
            low, high = before.low, after.high
            return weights[high.earlier - low.later + shift] if low.key <= high.key else RULED_OUT

        return link
