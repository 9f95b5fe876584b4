"""The orderings of one sample, told apart only as far as an event needs.

The numbers that the event counts up to cut the line into *zones*. Intervals that reach into the
same zones form a *block*. A *case* says how many future values each block has, and which
interval each mentioned order statistic is in. An interval that a number cuts leaves open which
zone its values are in: each choice is one *placement* of the case.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.events.samples import Integers, Sample, Scale
from npi_exact.events.statements import Condition, Rank, Reaches, mentions
from npi_exact.hill.joint import orderings_between

# Integers of any length.
Long: TypeAlias = NDArray[Any]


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
        self.blocks = self._blocks() if self.ranks else self._merged(self._blocks())

    def _blocks(self) -> list[Block]:
        lowest, highest = (np.searchsorted(self.zone_ends, at) for at in (self.first, self.last))
        changes = np.flatnonzero(np.diff(lowest + highest)) + 1
        return [
            Block(stop - start, tuple(range(lowest[start], highest[start] + 1)))
            for start, stop in pairwise([0, *changes.tolist(), self.sample.n + 1])
        ]

    def _merged(self, blocks: list[Block]) -> list[Block]:
        """To counts, intervals are exchangeable, and a zone matters only if no other beats it."""
        worths = list(zip(*self.worth.values(), strict=True))
        intervals: Counter[tuple[int, ...]] = Counter()
        for block in blocks:
            offered = {worths[zone] for zone in block.zones}
            best = (a for a in offered if sum(all(map(int.__le__, a, b)) for b in offered) == 1)
            intervals[tuple(sorted(map(worths.index, best)))] += block.intervals
        return [Block(count, zones) for zones, count in intervals.items()]

    def size(self) -> int:
        """The number of placements, or an upper bound on it if there are both blocks and ranks."""
        return self._spreads(sum(len(block.zones) for block in self.blocks))

    def cases(self) -> int:
        """The number of cases, likewise."""
        return self._spreads(len(self.blocks))

    def _spreads(self, parts: int) -> int:
        t, widest = len(self.ranks), max(block.intervals for block in self.blocks)
        of_ranks = min(math.comb(self.sample.n + t, t), int(widest**t))
        return math.comb(self.sample.m + parts - 1, parts - 1) * of_ranks


class Cases:
    """Every case of a layout, and every placement. `starts` has each case's first placement."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._edges = np.cumsum([0, *(block.intervals for block in layout.blocks)])
        self._filled, self._intervals = self._cases()
        self._zones = np.array([zone for block in layout.blocks for zone in block.zones])
        self._case, self._placed = self._placements()
        self.starts = np.flatnonzero(np.diff(self._case, prepend=-1))

    def _cases(self) -> tuple[Integers, Integers]:
        """By case: the values in the first 0, 1, 2, ... blocks, and each rank's interval."""
        m, width = self.layout.sample.m, len(self._edges)
        table = np.zeros((1, 1), dtype=np.int64)
        for _ in self.layout.blocks[1:]:
            table = _branched(table, table[:, -1], m)
        table = _branched(table, np.full(len(table), m), m)
        for i, r in enumerate(self.layout.ranks):
            block = np.sum(table[:, 1:width] < r, axis=1)
            earliest = np.maximum(self._edges[block], table[:, -1] if i else 0)
            table = _branched(table, earliest, self._edges[block + 1] - 1)
        return table[:, :width], table[:, width:]

    def _placements(self) -> tuple[Integers, Integers]:
        """By placement: its case, and the values in the first 0, 1, 2, ... of the blocks' zones."""
        table = np.column_stack([np.arange(len(self._filled)), self._filled[:, 0]])
        for after, block in enumerate(self.layout.blocks, 1):
            for _ in block.zones[1:]:
                table = _branched(table, table[:, -1], self._filled[table[:, 0], after])
            table = np.column_stack([table, self._filled[table[:, 0], after]])
        return table[:, 0], table[:, 1:]

    def total(self, condition: Reaches) -> Long:
        """By placement, this sample's part of a sum of counts."""
        greatest = sum(abs(multiple) * count.sample.m for count, multiple in condition.terms)
        worth = np.array(self.layout.worth[condition], np.int64 if greatest < 2**61 else object)
        totals: Long = np.diff(self._placed) @ worth[self._zones]
        return totals

    def places(self, r: int) -> tuple[Integers, Integers]:
        """By placement, the first and the last place where the r-th future value may be."""
        layout = self.layout
        interval = self._intervals[self._case, layout.ranks.index(r)]
        zone = self._zones[np.sum(self._placed[:, 1:] < r, axis=1)]
        ends = np.array([-1, *layout.zone_ends])
        first = np.maximum(layout.first[interval], ends[zone] + 1)
        return first, np.minimum(layout.last[interval], ends[zone + 1])

    def orderings(self) -> Long:
        """By case, its number of orderings: the product over neighbours of `hill.joint`."""
        counts = np.ones(len(self._filled), dtype=object)
        for block, (start, stop) in enumerate(pairwise(self._edges)):
            # Walk from the block's start to its end, by way of the ranks that it holds.
            rank, end = self._filled[:, block], self._filled[:, block + 1]
            interval = np.full(len(counts), start)
            for r, j in zip(self.layout.ranks, self._intervals.T, strict=True):
                held = (rank < r) & (r <= end)
                counts[held] *= _between(r - rank[held] - 1, (j - interval)[held])
                rank, interval = np.where(held, r, rank), np.where(held, j, interval)
            counts *= _between(end - rank, stop - 1 - interval)
        return counts


def _branched(table: Integers, least: Integers, most: Integers | int) -> Integers:
    """Each row once for every value from its `least` to its `most`, which is the new column."""
    widths = most - least + 1
    rows = np.repeat(table, widths, axis=0)
    offsets = np.repeat(np.cumsum(widths) - widths - least, widths)
    return np.column_stack([rows, np.arange(len(rows)) - offsets])


def _between(future: Integers, past: Integers) -> Long:
    """C(future + past, past) for each pair, from a table with a row for each value of one."""
    if not len(future):
        return np.empty(0, dtype=object)
    rows, columns = sorted((future, past), key=np.ptp)
    top, left = int(rows.min()), int(columns.min())
    across = range(left, columns.max() + 1)
    table = np.empty((np.ptp(rows) + 1, len(across)), dtype=object)
    for row in range(len(table)):
        table[row] = np.fromiter(orderings_between(top + row, across), dtype=object)
    return table[rows - top, columns - left]
