"""A test at its thresholds, and how many people they classify correctly."""

from dataclasses import dataclass, field
from typing import Annotated, Self

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.rows import FractionalCounts, Thresholds, held_out_field
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.report.fields import rows
from npi_exact.thresholds.fitting import ThresholdSelector


@dataclass(frozen=True)
class HeldOutCounts:
    """Correct counts less their optimism, as the bootstrap estimates it.

    Attributes
    ----------
    correct : tuple of Fraction
        For each group, how many of n new people the fitted thresholds are expected to get right.
    """

    correct: FractionalCounts


@dataclass(frozen=True)
class TiedThresholds:
    """Thresholds that reach the same maximum as those that were chosen.

    Attributes
    ----------
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order.
    """

    correct: fields.CountsByGroup
    thresholds: Thresholds


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Row):
    """A test's thresholds for one m, and the counts that they give.

    Attributes
    ----------
    test : str
        The test's name.
    n : tuple of int
        The number of observations in each group.
    m : tuple of int
        The number of future individuals in each group.
    method : str
        Where the thresholds come from: a threshold method, `"given"` or `"counts"`.
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order. A study of counts has none.
    criterion : Criterion
        The `m` and the `required` counts together.
    others : tuple of TiedThresholds
        Up to 100 other thresholds that reach the same maximum.
    held_out : HeldOutCounts or None
        The counts corrected for optimism, if the thresholds were fitted and the study was
        resampled.
    """

    test: fields.Test
    n: fields.CountsByGroup
    m: fields.FutureSizes
    method: fields.Text
    correct: fields.CountsByGroup
    thresholds: Thresholds
    criterion: AnyCriterion = field(repr=False)
    others: Annotated[tuple[TiedThresholds, ...], rows(TiedThresholds)] = ()
    _inference: Inference | None = None

    @classmethod
    def _of(
        cls, selector: ThresholdSelector, criterion: AnyCriterion, inference: Inference | None
    ) -> Self:
        """The row of a test at the first of its selector's best choices of thresholds."""
        (thresholds, correct), *tied = selector.cuts(criterion)
        others = tuple(TiedThresholds(cut.correct, cut.thresholds) for cut in tied)
        row = selector.test, selector.n, criterion.m, selector.method, correct, thresholds
        return cls(*row, criterion, others, inference)

    @on_first_use
    def held_out(self) -> Annotated[HeldOutCounts | None, held_out_field(HeldOutCounts)]:
        counts = self._inference.held_out(self.test, self.criterion) if self._inference else None
        return HeldOutCounts(counts) if counts else None
