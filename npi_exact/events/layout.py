"""What an event mentions of one sample.

The numbers that the event counts up to cut the line into *zones*. Intervals that reach into the
same zones form a *block*.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import le
from typing import NamedTuple

import numpy as np

from npi_exact.events.samples import Sample, Scale
from npi_exact.events.statements import Condition, Rank, Reaches, mentions


class Block(NamedTuple):
    intervals: int
    zones: tuple[int, ...]


class Layout:
    """What some conditions mention of one sample: its `ranks`, and its intervals in `blocks`.

    `worth[condition][zone]` is what a future value in that zone adds to a sum of counts.
    """

    def __init__(self, sample: Sample, conditions: Sequence[Condition], scale: Scale) -> None:
        self.sample, self.first, self.last = sample, scale.first[sample], scale.last[sample]
        own = {each for c in conditions for each in mentions(c) if each.sample is sample}
        self.ranks = sorted(each.r for each in own if isinstance(each, Rank))
        last_counted = {
            count: scale.place[count.number] - (not count.inclusive)
            for count in own
            if not isinstance(count, Rank)
        }
        self.zone_ends = sorted({*last_counted.values(), int(self.last[-1])})
        self.worth = {
            condition: [
                sum(k for count, k in condition.terms if last_counted.get(count, -math.inf) >= end)
                for end in self.zone_ends
            ]
            for condition in conditions
            if isinstance(condition, Reaches) and own.intersection(mentions(condition))
        }
        zones = range(len(self.zone_ends))
        self._worths = [tuple(worth[zone] for worth in self.worth.values()) for zone in zones]
        self.blocks = self._blocks() if self.ranks else self._merged(self._blocks())

    def _blocks(self) -> list[Block]:
        lowest, highest = (np.searchsorted(self.zone_ends, at) for at in (self.first, self.last))
        changes = np.flatnonzero(np.diff(lowest + highest)) + 1
        return [
            Block(stop - start, tuple(range(lowest[start], highest[start] + 1)))
            for start, stop in pairwise([0, *changes.tolist(), self.sample.n + 1])
        ]

    def _merged(self, blocks: list[Block]) -> list[Block]:
        """To counts alone, intervals are exchangeable: those that offer the same make one block."""
        intervals: Counter[tuple[int, ...]] = Counter()
        for block in blocks:
            alike = (self._worths.index(self._worths[zone]) for zone in self.best_zones(block))
            intervals[tuple(sorted(alike))] += block.intervals
        return [Block(count, zones) for zones, count in intervals.items()]

    def best_zones(self, block: Block) -> list[int]:
        """The zones of a block that no other matches in every sum. Counts need no others."""
        offered = {self._worths[zone]: zone for zone in block.zones}
        return [
            zone
            for worth, zone in offered.items()
            if not any(other != worth and all(map(le, worth, other)) for other in offered)
        ]

    def size(self) -> int:
        """The number of placements. It is an estimate if there are ranks and several blocks."""
        zones = sum(len(self.best_zones(block)) for block in self.blocks)
        n, m, t = self.sample.n, self.sample.m, len(self.ranks)
        of_ranks = min(math.comb(n + t, t), int((n // len(self.blocks) + 1) ** t))
        return math.comb(m + zones - 1, zones - 1) * of_ranks
