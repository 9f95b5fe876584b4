"""Counting the combinations of cases, one from each sample, in which a statement can hold.

Samples are independent. So if case c of sample i has N_i(c) orderings, the upper probability is

    sum of N_1(c_1) ... N_k(c_k)  /  product of the samples' C(n + m, n)

over the combinations with some placements that make the statement hold. Each condition becomes an
inequality: a sum of one score from each sample reaches a bound.

1. With one condition, each case takes its highest-scoring placement. The scores are then
   independent variables, and the answer is a tail of their convolution.
2. With several, a placement that helps one may harm another. So the statement is tested on a grid
   of placements, with an axis for each sample, and a combination counts if any of its cells holds.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core.integers import Integers, convolve, fast_fraction
from npi_exact.core.orderings import count_orderings
from npi_exact.events import statements
from npi_exact.events.cases import (
    LEAST_BITS,
    LIMIT_ADVICE,
    BigInts,
    CaseTable,
    SampleLayout,
    check_table_size,
    numbered_rows,
    numbered_sets,
)
from npi_exact.events.statements import Condition, FutureSample, Junction, Statement
from npi_exact.progress import tracked

_Mask: TypeAlias = NDArray[np.bool_]
_CELLS_AT_ONCE = 2**22


class _Axis(NamedTuple):
    """One sample's `scores` by placement, with cases that no condition tells apart made one.

    `starts` has each merged case's first placement, and `merged` each old case's new number.
    """

    scores: Mapping[Condition, BigInts]
    starts: Integers
    merged: Integers
    placements: int

    def pooled(self, orderings: BigInts) -> BigInts:
        """The orderings of each merged case."""
        sums = np.zeros(len(self.starts), dtype=object)
        np.add.at(sums, self.merged, orderings)
        return sums


def _merged_axis(scores: Mapping[Condition, BigInts], starts: Integers) -> _Axis:
    """Merge the placements that have the same scores, and the cases that have the same ones."""
    kind = numbered_rows(list(scores.values()))
    _, example = np.unique(kind, return_index=True)
    if len(starts) == len(kind):
        kept, new_starts, merged = example, np.arange(len(example)), kind
    else:
        numbers, merged = numbered_sets(kind, starts)
        kept = example[[number for case in numbers for number in case]]
        new_starts = np.cumsum([0, *map(len, numbers)])[:-1]
    return _Axis({c: column[kept] for c, column in scores.items()}, new_starts, merged, len(kept))


def _count_by_convolution(
    least: int, scores: Sequence[BigInts], orderings: Sequence[BigInts]
) -> int:
    """The combinations whose scores sum to `least` or more. Each sample's scores ascend."""
    *others, (last, last_orderings) = zip(scores, orderings, strict=True)
    sums, counts = reduce(_convolved, others) if others else (np.array([0]), np.array([1], object))
    # The last sample is not convolved: only its tail sums are needed.
    from_here = np.append(np.cumsum(last_orderings[::-1])[::-1], 0)
    return int(counts @ from_here[np.searchsorted(last, least - sums)])


def _convolved(a: tuple[BigInts, BigInts], b: tuple[BigInts, BigInts]) -> tuple[BigInts, BigInts]:
    """The values of the sum of two independent scores, and the orderings that give each."""
    dense = []
    for scores, orderings in (a, b):
        dense.append(np.zeros(scores[-1] - scores[0] + 1, dtype=object))
        dense[-1][(scores - scores[0]).astype(int)] = orderings
    counts = np.fromiter(convolve(*(row.tolist() for row in dense)), dtype=object)
    lowest = min(a[0]) + min(b[0])
    return lowest + np.arange(len(counts), dtype=object), counts


def _count_on_grid(
    statement: Statement,
    least: Mapping[Condition, int],
    axes: Sequence[_Axis],
    orderings: Sequence[BigInts],
) -> int:
    """The combinations of cases with a placement in which the statement holds.

    The longest axis comes last. The one before it is taken in slices, to bound the memory.
    """
    if len(axes) == 1:
        return _weighted_sum(_possible(statement, least, axes), orderings)
    *outer, sliced, last = axes
    cases = len(sliced.starts)
    step = max(1, _CELLS_AT_ONCE * cases // math.prod(axis.placements for axis in axes))
    edges = np.append(sliced.starts, sliced.placements)
    count = 0
    for first in tracked(range(0, cases, step)):
        start, stop = edges[first], edges[min(first + step, cases)]
        part = sliced._replace(
            scores={c: column[start:stop] for c, column in sliced.scores.items()},
            starts=sliced.starts[first : first + step] - start,
            placements=stop - start,
        )
        weights = [*orderings[:-2], orderings[-2][first : first + step], orderings[-1]]
        count += _weighted_sum(_possible(statement, least, [*outer, part, last]), weights)
    return count


def _possible(statement: Statement, least: Mapping[Condition, int], axes: Sequence[_Axis]) -> _Mask:
    """For each combination of cases, whether some placement makes the statement hold."""

    def holds(part: Statement) -> _Mask:
        if isinstance(part, Junction):
            join = np.logical_and if part.needs_all else np.logical_or
            return reduce(join, map(holds, part.parts))
        # Each sample's scores lie along its own axis, so their sum covers the whole grid.
        *others, last = (
            axis.scores[part].reshape(-1, *[1] * later)
            for later, axis in zip(reversed(range(len(axes))), axes, strict=True)
            if part in axis.scores
        )
        return np.asarray(last >= least[part] - sum(others))

    mask = np.broadcast_to(holds(statement), [axis.placements for axis in axes])
    for i, axis in enumerate(axes):
        if len(axis.starts) < axis.placements:
            mask = np.logical_or.reduceat(mask, axis.starts, axis=i)
    return mask


def _weighted_sum(mask: _Mask, orderings: Sequence[BigInts]) -> int:
    """The sum, over the true cells, of the product of their cases' orderings."""
    *others, last = orderings
    # A run of true cells along the last axis is one difference of cumulative sums.
    cumulative = np.append(0, np.cumsum(last))
    # The changes alternate: a run's start, and then its stop.
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    row, column = np.divmod(changes, len(cumulative))
    sums = np.zeros(mask.size // len(last), dtype=object)
    np.add.at(sums, row[::2], cumulative[column[1::2]] - cumulative[column[::2]])
    for weights in reversed(others):
        sums = sums.reshape(-1, len(weights)) @ weights
    return int(sums[0])


class Combinations:
    """The combinations that a statement tells apart, if its comparisons are transitively closed."""

    def __init__(self, statement: Statement, scale: statements.CommonScale) -> None:
        """List each sample's cases and score them by each condition, or refuse if too many."""
        self._statement = statement
        conditions = list(dict.fromkeys(statements.conditions_in(statement)))
        samples = statements.samples_in(statement)
        layouts = [SampleLayout(sample, conditions, scale) for sample in samples]
        for layout in layouts:
            zones = sum(len(block.zones) for block in layout.blocks)
            check_table_size(layout.size(), len(conditions) + len(layout.ranks) + zones)
        self._cases = {layout.sample: CaseTable(layout) for layout in layouts}
        rule = "an event may count one sample's orderings in {} bits"
        for sample, cases in self._cases.items():
            _check_bits(len(cases.starts), sample, rule)

        self._least: dict[Condition, int] = {}
        scores: dict[FutureSample, dict[Condition, BigInts]] = defaultdict(dict)
        for condition in conditions:
            parts, self._least[condition] = _inequality(condition, self._cases, scale)
            for sample, part in parts.items():
                scores[sample][condition] = part
        axes = {sample: self._axis(sample, scores[sample]) for sample in scores}
        self._samples = sorted(axes, key=lambda sample: axes[sample].placements)
        self._axes = [axes[sample] for sample in self._samples]
        if not self._can_convolve():
            self._check_grid_size()

    def _axis(self, sample: FutureSample, scores: Mapping[Condition, BigInts]) -> _Axis:
        """One sample's axis of the grid."""
        starts = self._cases[sample].starts
        if isinstance(self._statement, Junction):
            return _merged_axis(scores, starts)
        # With one condition, only the best placement of each case matters.
        best = np.maximum.reduceat(scores[self._statement], starts)
        return _merged_axis({self._statement: best}, np.arange(len(best)))

    def _can_convolve(self) -> bool:
        """Whether there is one condition, whose sum has few enough values to be convolved."""
        if isinstance(self._statement, Junction):
            return False
        convolved = [axis.scores[self._statement] for axis in self._axes[:-1]]
        values = sum(int(scores[-1] - scores[0]) + 1 for scores in convolved)
        bits = sum(map(_bits, self._samples))
        return len(convolved) < 2 or values * bits <= limits.DISTRIBUTION_BITS // 10

    def _check_grid_size(self) -> None:
        """Refuse a grid with too many cells to test, or too many partial sums to keep."""
        combinations = math.prod(axis.placements for axis in self._axes)
        tests = combinations * sum(1 for _ in statements.conditions_in(self._statement))
        rule = "an event may need {} tests of a condition on a combination of cases"
        limits.check_limit(tests, limits.EVENT_TESTS, rule, LIMIT_ADVICE)
        sums = math.prod(len(axis.starts) for axis in self._axes[:-1])
        _check_bits(sums, self._samples[-1], "an event's partial sums may take {} bits")

    def upper_probability(self) -> Fraction:
        """The proportion of the combinations of orderings in which the statement can hold."""
        statement = self._statement
        orderings = [
            axis.pooled(self._cases[sample].orderings())
            for sample, axis in zip(self._samples, self._axes, strict=True)
        ]
        if not isinstance(statement, Junction) and self._can_convolve():
            scores = [axis.scores[statement] for axis in self._axes]
            count = _count_by_convolution(self._least[statement], scores, orderings)
        else:
            count = _count_on_grid(statement, self._least, self._axes, orderings)
        total = math.prod(count_orderings(sample.n, sample.m) for sample in self._samples)
        return fast_fraction(count) / total


def _bits(sample: FutureSample) -> int:
    """What it costs, in bits, to hold one count of a sample's orderings."""
    return max(limits.binomial_bits(sample.n, sample.m), LEAST_BITS)


def _check_bits(count: int, sample: FutureSample, rule: str) -> None:
    limits.check_limit(count * _bits(sample), limits.DISTRIBUTION_BITS, rule, LIMIT_ADVICE)


def _inequality(
    condition: Condition, cases: Mapping[FutureSample, CaseTable], scale: statements.CommonScale
) -> tuple[dict[FutureSample, BigInts], int]:
    """Each sample's scores by placement, and what they must sum to for the condition to hold."""
    if isinstance(condition, statements.SumAtLeast):
        scores = {
            sample: cases[sample].total(condition) for sample in statements.samples_in(condition)
        }
        least = condition.least
    else:
        # It can hold if the first's lowest place is no later than the second's highest. To lie
        # strictly above a point takes the gap after it, but a gap has room within itself. Points
        # are even and gaps are odd, so `| strict` moves a point alone.
        first, second, scores, least = condition.first, condition.second, {}, 0
        if isinstance(first, statements.Rank):
            lowest, _ = cases[first.sample].places(first.r)
            scores[first.sample] = -(lowest | condition.strict)
        else:
            least += scale.place[first] | condition.strict
        if isinstance(second, statements.Rank):
            _, highest = cases[second.sample].places(second.r)
            scores[second.sample] = scores.get(second.sample, 0) + highest
        else:
            least -= scale.place[second]
    if len(scores) > 1:
        return scores, least
    # Where one sample decides, its cases need differ only in yes or no.
    return {sample: (score >= least).astype(np.int8) for sample, score in scores.items()}, 1
