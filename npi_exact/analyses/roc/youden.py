"""The lower, empirical and upper Youden index of a test.

The bounds on the Youden index add the groups' lower or upper probabilities that the next individual
is diagnosed correctly, and the empirical index adds the observed proportions. With two groups, 1 is
subtracted. Each is taken at the thresholds that maximise it, as in:

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.rows import FractionalCounts, Thresholds
from npi_exact.core import equations
from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.report.fields import VALUE, optional, record
from npi_exact.thresholds.fitting import FittedThresholds
from npi_exact.thresholds.methods import METHODS


@dataclass(frozen=True)
class Peak:
    """The maximum of a Youden index.

    Attributes
    ----------
    index : Fraction
        The largest value of the index.
    thresholds : tuple of Threshold
        The thresholds that reach it.
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    """

    index: Annotated[Fraction, VALUE]
    thresholds: Thresholds
    correct: fields.CountsByGroup


@dataclass(frozen=True)
class HeldOutYouden:
    """The Youden indices at the empirical one's correct counts less their optimism.

    Attributes
    ----------
    correct : tuple of Fraction
        The corrected counts, as the bootstrap estimates them.
    lower, empirical, upper : Fraction
        The three indices at those counts.
    """

    correct: FractionalCounts
    lower: Annotated[Fraction, VALUE]
    empirical: Annotated[Fraction, VALUE]
    upper: Annotated[Fraction, VALUE]


@dataclass(frozen=True, eq=False, repr=False)
class Youden(Row):
    """A test's three Youden indices, each at its own best thresholds.

    Attributes
    ----------
    lower, upper : Peak
        From the lower and the upper probabilities that the next individuals are diagnosed
        correctly.
    empirical : Peak
        From the observed proportions.
    held_out : HeldOutYouden or None
        The indices corrected for the choice of thresholds, if the study was resampled.
    """

    lower: Annotated[Peak, record(Peak)]
    empirical: Annotated[Peak, record(Peak)]
    upper: Annotated[Peak, record(Peak)]
    _test: str
    _inference: Inference | None

    @on_first_use
    def held_out(self) -> Annotated[HeldOutYouden | None, optional(record(HeldOutYouden))]:
        if self._inference is None:
            return None
        n = self._inference.plan.study.tests[self._test].n
        counts = self._inference.held_out(self._test, next_individual(len(n)))
        return HeldOutYouden(counts, *_indices(counts, n)) if counts else None


def youden_of(test: str, plan: DiagnosisPlan, inference: Inference | None) -> Youden:
    """Each index at the thresholds that maximise it, or all three at those that were given."""
    marker = plan.study.marker(test)
    if test in plan.given:
        cuts = list(plan.given[test].values()) * 3
    else:
        selectors = (
            FittedThresholds(test, marker, plan.rule, METHODS[method], ExactArithmetic())
            for method in ("npi-youden", "youden", "npi-youden-upper")
        )
        cuts = [selector.cuts(next_individual(len(marker.n)))[0] for selector in selectors]
    lower, empirical, upper = (
        Peak(_indices(cut.correct, marker.n)[i], cut.thresholds, cut.correct)
        for i, cut in enumerate(cuts)
    )
    return Youden(lower, empirical, upper, test, inference)


def _indices(correct: Sequence[Fraction | int], n: Sequence[int]) -> list[Fraction]:
    """The lower, empirical and upper index. For one individual, Equation (3) is k / (n + 1)."""
    lower, upper = equations.intervals(Rule.of(len(n)), correct)
    # The bounds are out of n + 1, and the empirical index is out of n.
    return [
        sum(Fraction(max(k, 0), size + extra) for k, size in zip(counts, n, strict=True))
        - Fraction(len(n) == 2)
        for counts, extra in ((lower, 1), (correct, 0), (upper, 1))
    ]


def next_individual(groups: int) -> Criterion:
    """The criterion that the next individual of each group is diagnosed correctly."""
    return Criterion((1,) * groups, (1,) * groups)
