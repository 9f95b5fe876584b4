"""All combinations of the samples' cases: sized first, and counted only if within the limits."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from npi_exact import limits
from npi_exact.arithmetic.integers import fast_fraction
from npi_exact.events import counting
from npi_exact.events.cases import FEWER, Cases, Long, admit_table
from npi_exact.events.layout import Layout
from npi_exact.events.samples import Sample, Scale
from npi_exact.events.statements import (
    Condition,
    Junction,
    Rank,
    Reaches,
    Statement,
    conditions_in,
    samples_in,
)
from npi_exact.hill.orderings import count_orderings

# Handling any Python integer costs about as much as this many bits of a long one.
_LEAST_BITS = 400


class Combinations:
    """The combinations that a statement tells apart. Its comparisons must be `chains.closed`."""

    def __init__(self, statement: Statement, scale: Scale) -> None:
        self._statement = statement
        conditions = list(dict.fromkeys(conditions_in(statement)))
        layouts = [Layout(sample, conditions, scale) for sample in samples_in(statement)]
        for layout in layouts:
            zones = sum(len(block.zones) for block in layout.blocks)
            admit_table(layout.size(), len(conditions) + len(layout.ranks) + zones)
        self._cases = {layout.sample: Cases(layout) for layout in layouts}
        for sample, cases in self._cases.items():
            rule = "an event may count one sample's orderings in {} bits"
            limits.admit(len(cases.starts) * _bits(sample), limits.DISTRIBUTION_BITS, rule, FEWER)

        self._least: dict[Condition, int] = {}
        scores: dict[Sample, dict[Condition, Long]] = defaultdict(dict)
        for condition in conditions:
            parts, self._least[condition] = _inequality(condition, self._cases, scale)
            for sample, part in parts.items():
                scores[sample][condition] = part
        axes = {sample: self._axis(sample, scores[sample]) for sample in scores}
        self._samples = sorted(axes, key=lambda sample: axes[sample].placements)
        self._axes = [axes[sample] for sample in self._samples]
        if not self._is_one_short_sum():
            self._admit_grid()

    def _axis(self, sample: Sample, scores: Mapping[Condition, Long]) -> counting.Axis:
        starts = self._cases[sample].starts
        if isinstance(self._statement, Junction):
            return counting.axis(scores, starts)
        # With one condition, only the best placement of each case matters.
        best = np.maximum.reduceat(scores[self._statement], starts)
        return counting.axis({self._statement: best}, np.arange(len(best)))

    def _is_one_short_sum(self) -> bool:
        """Whether there is one condition, whose sum has few enough values to be convolved."""
        if isinstance(self._statement, Junction):
            return False
        convolved = [axis.scores[self._statement] for axis in self._axes[:-1]]
        values = sum(int(scores[-1] - scores[0]) + 1 for scores in convolved)
        bits = sum(map(_bits, self._samples))
        return len(convolved) < 2 or values * bits <= limits.DISTRIBUTION_BITS // 10

    def _admit_grid(self) -> None:
        combinations = math.prod(axis.placements for axis in self._axes)
        tests = combinations * sum(1 for _ in conditions_in(self._statement))
        rule = "an event may need {} tests of a condition on a combination of cases"
        limits.admit(tests, limits.EVENT_TESTS, rule, FEWER)
        sums = math.prod(len(axis.starts) for axis in self._axes[:-1])
        rule = "an event's partial sums may take {} bits"
        limits.admit(sums * _bits(self._samples[-1]), limits.DISTRIBUTION_BITS, rule, FEWER)

    def share(self) -> Fraction:
        """The share of the combinations of orderings in which the statement can hold."""
        statement = self._statement
        orderings = [
            axis.pooled(self._cases[sample].orderings())
            for sample, axis in zip(self._samples, self._axes, strict=True)
        ]
        if not isinstance(statement, Junction) and self._is_one_short_sum():
            scores = [axis.scores[statement] for axis in self._axes]
            count = counting.count_reaching(self._least[statement], scores, orderings)
        else:
            count = counting.count_holding(statement, self._least, self._axes, orderings)
        total = math.prod(count_orderings(sample.n, sample.m) for sample in self._samples)
        return fast_fraction(count) / total


def _bits(sample: Sample) -> int:
    return max(limits.binomial_bits(sample.n, sample.m), _LEAST_BITS)


def _inequality(
    condition: Condition, cases: Mapping[Sample, Cases], scale: Scale
) -> tuple[dict[Sample, Long], int]:
    """Each sample's scores by placement, and what they must sum to for the condition to hold."""
    if isinstance(condition, Reaches):
        scores = {sample: cases[sample].total(condition) for sample in samples_in(condition)}
        least = condition.least
    else:
        # It can hold if the first's lowest place is no later than the second's highest. To lie
        # strictly above a point takes the gap after it, but a gap has room within itself.
        first, second, scores, least = condition.first, condition.second, {}, 0
        if isinstance(first, Rank):
            lowest, _ = cases[first.sample].places(first.r)
            scores[first.sample] = -(lowest | condition.strict)
        else:
            least += scale.place[first] | condition.strict
        if isinstance(second, Rank):
            _, highest = cases[second.sample].places(second.r)
            scores[second.sample] = scores.get(second.sample, 0) + highest
        else:
            least -= scale.place[second]
    if len(scores) > 1:
        return scores, least
    # Where one sample decides, its cases need differ only in yes or no.
    return {sample: (score >= least).astype(np.int8) for sample, score in scores.items()}, 1
