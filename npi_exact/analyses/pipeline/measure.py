"""What tests are ranked and compared by. It is all that an analysis adds to the pipeline.

Here are the measures that depend only on the numbers correctly classified: the probability of
meeting a criterion, and a weighted total. An analysis may define another, as `roc` does its area.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.performance import (
    HeldOut,
    Performance,
    at_counts,
    criterion_interval,
    interpolated_bounds,
)
from npi_exact.analyses.pipeline.rows import ClassifiedRow, RowOfTest
from npi_exact.core import equations
from npi_exact.core.arithmetic import AnyBounds, Probability
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion
from npi_exact.data.study import Counts
from npi_exact.floats import own_criterion
from npi_exact.floats.log_tails import CEILING, minus_log_tails
from npi_exact.floats.tails import Floats
from npi_exact.stats import delta_method
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.stats.wald import Difference

_Row = TypeVar("_Row", bound=RowOfTest, contravariant=True)
_Classified = TypeVar("_Classified", bound=ClassifiedRow, contravariant=True)
_Corrected = TypeVar("_Corrected", covariant=True)


class Point(NamedTuple):
    """A precise value as bounds that coincide. Any larger value then has an indication over it."""

    lower: Fraction
    upper: Fraction

    @classmethod
    def at(cls, value: Fraction) -> "Point":
        return cls(value, value)


class Measure(ABC, Generic[_Row, _Corrected]):
    """A measure of how good a test is, read from that test's row of results."""

    @abstractmethod
    def observed(self, row: _Row) -> AnyBounds:
        """The exact value, by which tests are ranked."""

    @abstractmethod
    def difference(
        self, inference: Inference, a: _Row, b: _Row, b_was_chosen: bool = False
    ) -> Difference:
        """Test a's measure less b's. If `b_was_chosen` as the first, allow for that choice too."""

    @abstractmethod
    def held_out_of_first(self, inference: Inference, row: _Row) -> _Corrected | None:
        """The first test's figures, corrected for all that these data chose, if anything."""

    @abstractmethod
    def interval(
        self, inference: Inference, row: _Row, was_chosen: bool = False
    ) -> ConfidenceInterval | None:
        """A 95% interval about a test's own figures or, if it `was_chosen`, its corrected ones."""

    def counts_of_first(self, inference: Inference, row: _Row) -> tuple[Fraction, ...] | None:
        """The first test's correct counts, corrected for its choice, if the measure has counts."""
        return None


class MeasureOfCounts(Measure[_Classified, HeldOut[Probability]]):
    """A measure that is a smooth function of the proportions correctly classified.

    The first test's corrected figures are its bounds on meeting its row's criterion.
    """

    @abstractmethod
    def function(self, criterion: AnyCriterion) -> delta_method.SmoothFunction:
        """The measure as a function of the true proportions, for the delta method."""

    @abstractmethod
    def maximised_by(self, criterion: AnyCriterion) -> Sequence[str]:
        """The threshold methods that aim at this measure."""

    @abstractmethod
    def scores(self, criterion: AnyCriterion, n: tuple[int, ...], correct: Counts) -> Floats:
        """For each resample's `correct` counts, a number that rises with the measure."""

    def counts_of_first(
        self, inference: Inference, row: _Classified
    ) -> tuple[Fraction, ...] | None:
        return inference.held_out_of_first(row, self)

    def difference(
        self, inference: Inference, a: _Classified, b: _Classified, b_was_chosen: bool = False
    ) -> Difference:
        counts_of_b = self.counts_of_first(inference, b) if b_was_chosen else None
        function, methods = self.function(a.criterion), self.maximised_by(a.criterion)
        return inference.difference(function, methods, a, b, counts_of_b)

    def held_out_of_first(
        self, inference: Inference, row: _Classified
    ) -> HeldOut[Probability] | None:
        counts = self.counts_of_first(inference, row)
        return at_counts(inference.plan, row, counts) if counts else None

    def interval(
        self, inference: Inference, row: _Classified, was_chosen: bool = False
    ) -> ConfidenceInterval | None:
        of_first = self.counts_of_first(inference, row) if was_chosen else None
        counts = of_first or inference.expected_counts(row)
        bounds = interpolated_bounds(inference.plan.rule, row.n, row.criterion, counts)
        return criterion_interval(row, counts, bounds)


@dataclass(frozen=True)
class CriterionProbability(MeasureOfCounts[Performance[Probability]]):
    """The paper's measure: the probability of meeting a criterion."""

    rule: Rule

    def observed(self, row: Performance[Probability]) -> AnyBounds:
        return row.bounds

    def function(self, criterion: AnyCriterion) -> delta_method.SmoothFunction:
        return delta_method.criterion_probit(criterion)

    def maximised_by(self, criterion: AnyCriterion) -> Sequence[str]:
        return "lower", "upper"

    def scores(self, criterion: AnyCriterion, n: tuple[int, ...], correct: Counts) -> Floats:
        """The logarithm of the lower probability."""
        intervals = equations.intervals(self.rule, list(correct.T)).lower
        if isinstance(criterion, OwnCriterion):
            return -np.minimum(own_criterion.at_each(criterion, n, intervals), CEILING)
        # The groups' tails multiply, so their logarithms add.
        groups = zip(n, *criterion, intervals, strict=True)
        log_tails = [_log_tails(size, m, required)[k.clip(0)] for size, m, required, k in groups]
        return np.asarray(np.sum(log_tails, axis=0))

    def interval(
        self, inference: Inference, row: Performance[Probability], was_chosen: bool = False
    ) -> ConfidenceInterval | None:
        # A row's own interval needs no exact bounds, which on the float path may be out of reach.
        is_corrected = was_chosen and self.counts_of_first(inference, row)
        return super().interval(inference, row, was_chosen) if is_corrected else row.interval


@lru_cache(maxsize=8)
def _log_tails(n: int, m: int, required: int) -> Floats:
    """log T(k) for each k, where T(k) is the tail of Equation (3) for `required` of m.

    Tests are ranked under one criterion at a time, so a few cached tables serve them all.
    """
    return np.asarray(-np.minimum(minus_log_tails(n, m, [required])[0], CEILING))


@dataclass(frozen=True)
class ExpectedTotal(MeasureOfCounts[ClassifiedRow]):
    """The weighted total correct among m per group or, without `weights`, Youden's index."""

    weights: tuple[int, ...] | None = None

    def _coefficients(self, m: tuple[int, ...]) -> list[Fraction]:
        """What each group's proportion correct adds to the total, scaled so that the most is 1."""
        totals = [1] * len(m) if self.weights is None else list(map(int.__mul__, self.weights, m))
        return [Fraction(total, max(totals)) for total in totals]

    def observed(self, row: ClassifiedRow) -> AnyBounds:
        groups = zip(self._coefficients(row.m), row.correct, row.n, strict=True)
        return Point.at(sum((coefficient * s / n for coefficient, s, n in groups), Fraction(0)))

    def function(self, criterion: AnyCriterion) -> delta_method.SmoothFunction:
        return delta_method.WeightedSum(tuple(map(float, self._coefficients(criterion.m))))

    def maximised_by(self, criterion: AnyCriterion) -> Sequence[str]:
        return ["youden"] if min(self._coefficients(criterion.m)) == 1 else []

    def scores(self, criterion: AnyCriterion, n: tuple[int, ...], correct: Counts) -> Floats:
        coefficients = np.array(self._coefficients(criterion.m), dtype=float)
        return np.asarray((correct / n * coefficients).sum(axis=1))
