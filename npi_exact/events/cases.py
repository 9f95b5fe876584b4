"""The orderings of one sample, told apart only as far as an event needs.

A *case* says how many future values each block of a `Layout` has, and which interval each
mentioned order statistic is in. An interval that a number cuts leaves open which zone its values
are in: each choice is one *placement* of the case.
"""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.events.layout import Layout
from npi_exact.events.samples import Integers
from npi_exact.events.statements import Reaches
from npi_exact.hill.joint import orderings_between

# Integers of any length.
Long: TypeAlias = NDArray[Any]
FEWER = "mention fewer order statistics, intervals or samples at once, or take a smaller m"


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
        for block, (before, after) in zip(
            self.layout.blocks, pairwise(self._filled.T), strict=True
        ):
            # Where a block holds none of the ranks, its values need try only the best zones.
            best, ranks = self.layout.best_zones(block), self.layout.ranks
            is_free = np.searchsorted(ranks, before, "right") == np.searchsorted(
                ranks, after, "right"
            )
            for zone in block.zones[:-1]:
                so_far, full, free = table[:, -1], after[table[:, 0]], is_free[table[:, 0]]
                least = np.where(free & (zone == max(best)), full, so_far)
                table = _branched(table, least, np.where(free & (zone not in best), so_far, full))
            table = np.column_stack([table, after[table[:, 0]]])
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


def admit_table(rows: int, columns: int) -> None:
    rule = "an event may list one sample's cases in {} numbers"
    limits.admit(rows * columns, limits.EVENT_TABLE, rule, FEWER)


def _branched(table: Integers, least: Integers, most: Integers | int) -> Integers:
    """Each row once for every value from its `least` to its `most`, which is the new column."""
    widths = most - least + 1
    admit_table(int(widths.sum()), table.shape[1] + 1)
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
