"""The orderings of one sample, told apart only as far as an event needs.

The numbers that the event counts up to cut the line into *zones*. Intervals that reach into the
same zones form a *block*.

A *case* says how many future values each block has, and which interval each mentioned order
statistic is in. An interval that a number cuts leaves open which zone its values are in: each
choice is one *placement* of the case.

Take the data 1, 3, 5 and a count up to 4. Two intervals lie below 4, one is cut by it, and one lies
above: three blocks. The case with a, b and c future values in them has a + 1 orderings, and its
placements give the counts from a to a + b.

Ways to fill the blocks that the event cannot tell apart are merged before the ranks get their
intervals, so the two numbers of choices do not multiply.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import le
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core.integers import Integers
from npi_exact.core.order_statistics import orderings_between
from npi_exact.events import statements
from npi_exact.events.statements import Condition, FutureSample, Rank, mentions

# Integers of any length.
BigInts: TypeAlias = NDArray[Any]
# Handling any Python integer costs about as much as this many bits of a long one.
LEAST_BITS = 400
LIMIT_ADVICE = "mention fewer order statistics, intervals or samples at once, or take a smaller m"


class IntervalBlock(NamedTuple):
    """So many of a sample's `intervals`, which all reach into the same `zones`."""

    intervals: int
    zones: tuple[int, ...]


class SampleLayout:
    """What some conditions mention of one sample: its `ranks`, and its intervals in `blocks`.

    `scores[condition][zone]` is what a future value in that zone adds to a sum of counts.
    """

    def __init__(
        self, sample: FutureSample, conditions: Sequence[Condition], scale: statements.CommonScale
    ) -> None:
        self.sample, self.first, self.last = sample, scale.first[sample], scale.last[sample]
        mentioned = (mention for condition in conditions for mention in mentions(condition))
        of_sample = {mention for mention in mentioned if mention.sample is sample}
        self.ranks = sorted(mention.r for mention in of_sample if isinstance(mention, Rank))
        # A zone ends wherever a count does.
        last_counted = {
            count: scale.last_counted(count) for count in of_sample if not isinstance(count, Rank)
        }
        self.zone_ends = sorted({*last_counted.values(), int(self.last[-1])})
        self.scores = {
            condition: [
                sum(k for count, k in condition.terms if last_counted.get(count, -math.inf) >= end)
                for end in self.zone_ends
            ]
            for condition in conditions
            if isinstance(condition, statements.SumAtLeast)
            and of_sample.intersection(mentions(condition))
        }
        zones = range(len(self.zone_ends))
        self._zone_scores = [tuple(row[zone] for row in self.scores.values()) for zone in zones]
        self.blocks = self._blocks() if self.ranks else self._merged(self._blocks())

    def _blocks(self) -> list[IntervalBlock]:
        """The runs of neighbouring intervals that reach into the same zones."""
        lowest, highest = (np.searchsorted(self.zone_ends, at) for at in (self.first, self.last))
        # Neither falls, so their sum changes wherever either does.
        changes = np.flatnonzero(np.diff(lowest + highest)) + 1
        return [
            IntervalBlock(stop - start, tuple(range(lowest[start], highest[start] + 1)))
            for start, stop in pairwise([0, *changes.tolist(), self.sample.n + 1])
        ]

    def _merged(self, blocks: list[IntervalBlock]) -> list[IntervalBlock]:
        """Join the blocks that offer the same scores, wherever they lie.

        That is right if no rank is mentioned, as to counts alone the intervals are exchangeable.
        """
        intervals: Counter[tuple[int, ...]] = Counter()
        scores = self._zone_scores
        for block in blocks:
            alike = (scores.index(scores[zone]) for zone in self.undominated_zones(block))
            intervals[tuple(sorted(alike))] += block.intervals
        return [IntervalBlock(count, zones) for zones, count in intervals.items()]

    def undominated_zones(self, block: IntervalBlock) -> list[int]:
        """A block's Pareto front: the zones that no other matches or beats in every sum."""
        offered = {self._zone_scores[zone]: zone for zone in block.zones}
        return [
            zone
            for scores, zone in offered.items()
            if not any(other != scores and all(map(le, scores, other)) for other in offered)
        ]

    def size(self) -> int:
        """The number of placements. It is an estimate if there are ranks and several blocks."""
        zones = sum(len(self.undominated_zones(block)) for block in self.blocks)
        n, m, t = self.sample.n, self.sample.m, len(self.ranks)
        # t ranks go into n + 1 intervals, and m values into the zones, each in rising order.
        of_ranks = min(math.comb(n + t, t), int((n // len(self.blocks) + 1) ** t))
        of_counts = math.comb(m + zones - 1, zones - 1)
        # After merging, what is left is mainly the values before and after each rank's block.
        return max(of_counts, min(of_counts, int(m ** (2 * t))) * of_ranks)


class CaseTable:
    """Every case of a layout, and every placement. `starts` has each case's first placement.

    A *filling* says how many future values each block has. It is held as a row of cumulative
    counts, from 0 to m.
    """

    def __init__(self, layout: SampleLayout) -> None:
        self.layout = layout
        self._edges = np.cumsum([0, *(block.intervals for block in layout.blocks)])
        self._zones = np.array([zone for block in layout.blocks for zone in block.zones])
        self._fillings = self._filled = self._all_fillings()
        # `_merged` has each filling's kind, and `examples` one filling of each kind. At first all
        # differ. The placements are listed once to find the kinds, and again for the cases.
        examples = self._merged = np.arange(len(self._fillings))
        if layout.ranks and layout.scores:
            self._place()
            _, examples, self._merged = np.unique(
                self._kinds(), return_index=True, return_inverse=True
            )
        self._filled, self._intervals, self._kind = self._cases(self._fillings[examples])
        self._place()

    def _place(self) -> None:
        """List the placements of the present cases."""
        self._case, self._placed = self._placements()
        self.starts = np.flatnonzero(np.diff(self._case, prepend=-1))

    def _all_fillings(self) -> Integers:
        """Every way to fill the blocks, as the values in the first 0, 1, 2, ... of them."""
        m, table = self.layout.sample.m, np.zeros((1, 1), dtype=np.int64)
        for _ in self.layout.blocks[1:]:
            table = _expand(table, table[:, -1], m)
        return _expand(table, np.full(len(table), m), m)

    def _kinds(self) -> Integers:
        """One number for fillings that agree in the ranks' blocks and in what placements offer."""
        layout, filled = self.layout, self._filled
        offers: list[BigInts] = [self._zone(r) for r in layout.ranks]
        for condition in layout.scores:
            total, is_alone = self.total(condition), len(statements.samples_in(condition)) == 1
            offers.append(total >= condition.least if is_alone else total)
        columns = [numbered_sets(numbered_rows(offers), self.starts)[1]]
        for r in layout.ranks:
            block, rows = np.sum(filled[:, 1:] < r, axis=1), np.arange(len(filled))
            columns += [block, filled[rows, block], filled[rows, block + 1]]
        return numbered_rows(columns)

    def _cases(self, fillings: Integers) -> tuple[Integers, Integers, Integers]:
        """Every way to give each rank an interval of its block, in each of the `fillings`.

        It returns, with a row for each case, its filling, each rank's interval, and the filling's
        number.
        """
        width = len(self._edges)
        table = np.column_stack([fillings, np.arange(len(fillings))])
        for i, r in enumerate(self.layout.ranks):
            # Rank r lies in the block after those that hold fewer than r values in all, and in no
            # earlier interval than the rank before it.
            block = np.sum(table[:, 1:width] < r, axis=1)
            earliest = np.maximum(self._edges[block], table[:, -1] if i else 0)
            table = _expand(table, earliest, self._edges[block + 1] - 1)
        return table[:, :width], table[:, width + 1 :], table[:, width]

    def _placements(self) -> tuple[Integers, Integers]:
        """Every way to spread each block's values over its zones, in each case.

        It returns, with a row for each placement, its case, and the cumulative counts over the
        blocks' zones.
        """
        table = np.column_stack([np.arange(len(self._filled)), self._filled[:, 0]])
        layout = self.layout
        for block, (before, after) in zip(layout.blocks, pairwise(self._filled.T), strict=True):
            # Where a block holds none of the ranks, its values need try only the best zones.
            best = layout.undominated_zones(block)
            ranks_before, ranks_after = np.searchsorted(layout.ranks, [before, after], "right")
            is_free = ranks_before == ranks_after
            for zone in block.zones[:-1]:
                so_far, full, free = table[:, -1], after[table[:, 0]], is_free[table[:, 0]]
                least = np.where(free & (zone == max(best)), full, so_far)
                table = _expand(table, least, np.where(free & (zone not in best), so_far, full))
            table = np.column_stack([table, after[table[:, 0]]])
        return table[:, 0], table[:, 1:]

    def total(self, condition: statements.SumAtLeast) -> BigInts:
        """This sample's part of a sum of counts, in each placement."""
        greatest = sum(abs(multiple) * count.sample.m for count, multiple in condition.terms)
        scores = np.array(self.layout.scores[condition], np.int64 if greatest < 2**61 else object)
        totals: BigInts = np.diff(self._placed) @ scores[self._zones]
        return totals

    def _zone(self, r: int) -> Integers:
        """The zone of the r-th future value, in each placement."""
        zones: Integers = self._zones[np.sum(self._placed[:, 1:] < r, axis=1)]
        return zones

    def places(self, r: int) -> tuple[Integers, Integers]:
        """The first and the last place where the r-th future value may be, in each placement."""
        layout = self.layout
        interval = self._intervals[self._case, layout.ranks.index(r)]
        zone = self._zone(r)
        ends = np.array([-1, *layout.zone_ends])
        first = np.maximum(layout.first[interval], ends[zone] + 1)
        return first, np.minimum(layout.last[interval], ends[zone + 1])

    def orderings(self) -> BigInts:
        """The number of orderings in each case: a product over neighbouring ranks.

        Between the ranks r < r', in the intervals j <= j', lie r' - r - 1 future values and j' - j
        observations, in any of C(r' - r - 1 + j' - j, j' - j) orders. A block's ends act as ranks
        in its first and last interval, so f values in k intervals alone have C(f + k - 1, f).
        """
        # Blocks without a rank are counted by filling, and added over those that were merged.
        free = np.ones(len(self._fillings), dtype=object)
        for (intervals, _), (before, after) in zip(
            self.layout.blocks, pairwise(self._fillings.T), strict=True
        ):
            is_free = np.equal(*np.searchsorted(self.layout.ranks, [before, after], "right"))
            values = (after - before)[is_free]
            free[is_free] *= _binomials(values, np.full_like(values, intervals - 1))
        counts = np.zeros(len(free), dtype=object)
        np.add.at(counts, self._merged, free)
        counts = counts[self._kind]
        for block, (start, stop) in enumerate(pairwise(self._edges)):
            # Walk from the block's start to its end, by way of the ranks that it holds.
            rank, end = self._filled[:, block], self._filled[:, block + 1]
            interval = np.full(len(counts), start)
            for r, j in zip(self.layout.ranks, self._intervals.T, strict=True):
                held = (rank < r) & (r <= end)
                counts[held] *= _binomials(r - rank[held] - 1, (j - interval)[held])
                rank, interval = np.where(held, r, rank), np.where(held, j, interval)
            held = rank > self._filled[:, block]
            counts[held] *= _binomials((end - rank)[held], (stop - 1 - interval)[held])
        return counts


def numbered_rows(columns: Sequence[BigInts]) -> Integers:
    """A number for each row of some columns: 0, 1, 2, ... in lexicographic order of the rows."""
    kind = np.unique(columns[0], return_inverse=True)[1]
    for column in columns[1:]:
        # One number for each pair of a kind so far and a value in this column.
        pair = kind * len(kind) + np.unique(column, return_inverse=True)[1]
        kind = np.unique(pair, return_inverse=True)[1]
    return kind


def numbered_sets(kind: Integers, starts: Integers) -> tuple[list[frozenset[int]], Integers]:
    """The distinct sets of kinds that cases have among their placements, and each case's."""
    numbers: dict[frozenset[int], int] = {}
    kinds, stops = kind.tolist(), [*starts[1:].tolist(), len(kind)]
    by_case = (frozenset(kinds[a:b]) for a, b in zip(starts.tolist(), stops, strict=True))
    merged = np.array([numbers.setdefault(case, len(numbers)) for case in by_case])
    return list(numbers), merged


def check_table_size(rows: int, columns: int) -> None:
    """Refuse a table of cases that would have too many numbers."""
    rule = "an event may list one sample's cases in {} numbers"
    limits.check_limit(rows * columns, limits.EVENT_TABLE, rule, LIMIT_ADVICE)


def _expand(table: Integers, least: Integers, most: Integers | int) -> Integers:
    """Each row once for every value from its `least` to its `most`, which is the new column."""
    widths = most - least + 1
    check_table_size(int(widths.sum()), table.shape[1] + 1)
    rows = np.repeat(table, widths, axis=0)
    offsets = np.repeat(np.cumsum(widths) - widths - least, widths)
    return np.column_stack([rows, np.arange(len(rows)) - offsets])


def _binomials(future: Integers, past: Integers) -> BigInts:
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
