"""A search's answer, with the means to judge another's: any equal optimum is right."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from npi_exact.diagnosis.rule import Rule

Counts: TypeAlias = tuple[int, ...]
Data: TypeAlias = Sequence[Sequence[int | Fraction]]
Places: TypeAlias = Sequence[Fraction | float]


@dataclass(frozen=True, kw_only=True)
class Optima:
    """The chosen `thresholds`, and the counts of the `known` optima, the chosen one first.

    `is_best` says whether thresholds with these counts do as well, and `value` gives the quantity
    at any counts. `data` and the thresholds of `is_best` are mirrored if the test is `decreasing`.
    """

    data: Data
    rule: Rule
    decreasing: bool
    thresholds: Sequence[str]
    known: Sequence[Counts]
    is_best: Callable[[Places, Counts], bool]
    value: Callable[[Counts], Fraction]

    @property
    def chosen_value(self) -> Fraction:
        return self.value(self.known[0])

    def counts_if_best(self, thresholds: Places) -> Counts | None:
        """The counts at thresholds in the test's own units, unless those are no optimum."""
        places = [-place if self.decreasing else place for place in thresholds]
        if places != sorted(places):
            return None
        counts = self.counts_at(places)
        return counts if self.is_best(places, counts) else None

    def counts_at(self, places: Places) -> Counts:
        below = [
            (bisect_right(self._sorted[earlier], place), bisect_right(self._sorted[later], place))
            for (earlier, later), place in zip(self.rule.sides, places, strict=True)
        ]
        return self.rule.correct(below, list(map(len, self.data)))

    def has_counts(self, counts: Counts) -> bool:
        """Whether some optimum gets just these numbers right."""
        return counts in self.known or any(
            self.is_best(places, counts) for places in self._placings([], list(counts))
        )

    @cached_property
    def _sorted(self) -> list[list[int | Fraction]]:
        return list(map(sorted, self.data))

    @cached_property
    def _places(self) -> Places:
        return sorted({-math.inf, *(value for group in self.data for value in group)})

    def _placings(self, placed: Places, wanted: list[int]) -> Iterator[Places]:
        """Each way to go on from the thresholds `placed`, and get the `wanted` numbers right."""
        group, *later = self.rule.stretches[len(placed) :]
        start = placed[-1] if placed else -math.inf
        results = self._sorted[group]

        def caught(stop: Fraction | float) -> int:
            return bisect_right(results, stop) - bisect_right(results, start)

        if not later:
            if caught(math.inf) == wanted[group]:
                yield placed
            return
        # A group with a later stretch may leave some of its count to that one.
        least = 0 if group in later else wanted[group]
        first = bisect_left(self._places, least, bisect_left(self._places, start), key=caught)
        for place in self._places[first : bisect_right(self._places, wanted[group], key=caught)]:
            rest = wanted.copy()
            rest[group] -= caught(place)
            yield from self._placings([*placed, place], rest)
