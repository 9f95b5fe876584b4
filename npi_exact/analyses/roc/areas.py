"""A test's AUC, partial AUC or VUS, and the measure that ranks and compares tests by it.

The bounds on the AUC or VUS are those on the groups' next observations being in order. Ties count
against the lower probability and for the upper. `curves.py` does the counting.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, NamedTuple, Protocol

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.measure import Measure, Point
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.rows import OptionalInterval
from npi_exact.analyses.roc.curves import Curves, Volumes, curves, volumes
from npi_exact.analyses.roc.youden import Youden, youden_of
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.report.fields import optional, record
from npi_exact.stats import delong, hanley_mcneil
from npi_exact.stats.area_intervals import area_interval
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.stats.wald import Difference

# The false-positive rate up to which the whole area is taken.
_WHOLE = Fraction(1)
FEWEST_CONTROLS = 10


class _SamplingError(Protocol):
    @property
    def standard_error(self) -> float | None: ...
    @property
    def interval(self) -> ConfidenceInterval | None: ...


class _ByDeLong(NamedTuple):
    """The sampling error of a test's `observed` area up to `fpr`, or of that area `corrected`."""

    inference: Inference
    test: str
    observed: Fraction
    fpr: Fraction = _WHOLE
    corrected: Fraction | None = None

    @property
    def standard_error(self) -> float | None:
        placements = self.inference.placements(self.test, self.fpr)
        return placements.standard_error if self.corrected is None else None

    @property
    def interval(self) -> ConfidenceInterval:
        placements = self.inference.placements(self.test, self.fpr)
        return area_interval(
            self.observed, placements.standard_error, placements.n, self.fpr, self.corrected
        )


@dataclass(frozen=True, eq=False, repr=False)
class Area(Row, Bounded[Fraction]):
    """The areas under a test's curves: up to a false-positive rate, or corrected for optimism.

    Attributes
    ----------
    empirical : Fraction
        The area under the empirical curve.
    bounds : Bounds
        The areas under the lower and the upper curve.
    lower, upper : Fraction
        The two ends of `bounds`.
    standard_error : float or None
        That of `empirical`, by DeLong's method. A corrected area has none.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the area. A partial AUC has neither of these if fewer than 10
        of the first group lie in its range, or if it is that of a fitted combination.
    """

    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    _error: _SamplingError | None = None

    @on_first_use
    def standard_error(self) -> fields.Approximation:
        return self._error.standard_error if self._error else None

    @on_first_use
    def interval(self) -> OptionalInterval:
        return self._error.interval if self._error else None


_OptionalArea = Annotated[Area | None, optional(record(Area))]


@dataclass(frozen=True, eq=False, repr=False)
class AucBounds(Row, Bounded[Fraction]):
    """One test's lower, upper and empirical AUC or VUS.

    Attributes
    ----------
    test : str
        The test's name.
    n : tuple of int
        The number of observations in each group.
    empirical : Fraction
        The observed AUC or VUS, with ties broken at random.
    bounds : Bounds
        The bounds on the groups' next observations being in order.
    lower, upper : Fraction
        The two ends of `bounds`.
    partial : Area or None
        The partial AUC, if a false-positive rate was given.
    curves : Curves or None
        The ROC curves, for two groups.
    volumes : Volumes or None
        All seven volumes, for three groups.
    youden : Youden
        The Youden indices, with their thresholds.
    standard_error : float or None
        That of `empirical`, by DeLong's method. None if a group has one person.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the AUC or VUS.
    held_out : Area or None
        A combination's AUC among the people left out of each resample, on which `interval` is
        centred.
    predicted : Area or None
        In a validation, the first data set's AUC or VUS. A combination's is its corrected one.
    """

    test: fields.Test
    n: fields.CountsByGroup
    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    partial: _OptionalArea = None
    volumes: Annotated[Volumes | None, optional(record(Volumes))] = field(default=None, repr=False)
    curves: Annotated[Curves | None, optional(record(Curves))] = field(
        default=None, repr=False, compare=False
    )
    _plan: DiagnosisPlan = field(kw_only=True)
    _inference: Inference | None = field(kw_only=True)
    _in_first_data_set: "AucBounds | None" = field(kw_only=True)

    @on_first_use
    def youden(self) -> Annotated[Youden, record(Youden)]:
        return youden_of(self.test, self._plan, self._inference)

    @on_first_use
    def standard_error(self) -> fields.Approximation:
        error = self._error
        return error.standard_error if error else None

    @on_first_use
    def interval(self) -> OptionalInterval:
        error = self.held_out or self._error
        return error.interval if error else None

    @on_first_use
    def held_out(self) -> _OptionalArea:
        inference = self._inference
        area = inference.held_out_area(self.test) if inference else None
        return None if inference is None or area is None else _corrected(inference, self, area)

    @on_first_use
    def predicted(self) -> _OptionalArea:
        """In a validation, the first data set's area: corrected, if it has fitted weights."""
        first = self._in_first_data_set
        if first is None or self._inference is None or self._plan.fitted_on is None:
            return None
        if self.test in self._plan.fitted_on.study._fitted_combinations:
            return first.held_out
        return Area(first.empirical, first.bounds, first)

    @property
    def _error(self) -> _ByDeLong | None:
        return _ByDeLong(self._inference, self.test, self.empirical) if self._inference else None


def auc_bounds(
    test: str,
    fpr: Fraction | None,
    plan: DiagnosisPlan,
    inference: Inference | None,
    in_first_data_set: AucBounds | None,
) -> AucBounds:
    """A test's VUS if it has three groups, and otherwise its AUC and any partial AUC."""
    marker = plan.study.marker(test)
    roc_curves = all_volumes = partial = None
    if len(marker.n) == 3:
        all_volumes = volumes(*marker.samples)
        empirical, bounds = all_volumes.empirical, Bounds(all_volumes.lower, all_volumes.upper)
    else:
        roc_curves = curves(*marker.samples)
        empirical, bounds = _areas_under(roc_curves, _WHOLE)
        if fpr:
            area, area_bounds = _areas_under(roc_curves, fpr)
            error = None
            if inference and _has_sampling_error(plan, test, fpr):
                error = _ByDeLong(inference, test, area, fpr)
            partial = Area(area, area_bounds, error)
    return AucBounds(
        test,
        marker.n,
        empirical,
        bounds,
        partial,
        all_volumes,
        roc_curves,
        _plan=plan,
        _inference=inference,
        _in_first_data_set=in_first_data_set,
    )


def _areas_under(roc_curves: Curves, fpr: Fraction) -> tuple[Fraction, Bounds]:
    """The areas up to a false-positive rate: the empirical one, and its NPI bounds."""
    lower, upper = roc_curves.lower._area(fpr), roc_curves.upper._area(fpr)
    return roc_curves.empirical._area(fpr), Bounds(lower, upper)


def has_enough_controls(n: Sequence[int], fpr: Fraction) -> bool:
    """Whether a partial AUC rests on enough of the first group for DeLong's method to hold."""
    return n[0] * fpr >= FEWEST_CONTROLS


def _has_sampling_error(plan: DiagnosisPlan, test: str, fpr: Fraction | None) -> bool:
    """Whether a test's area, partial if there is an `fpr`, gets a standard error.

    A fitted combination's partial AUC does not, as it is not corrected for fitting the weights.
    """
    if fpr is None:
        return True
    is_fitted = test in plan.study._fitted_combinations
    return not is_fitted and has_enough_controls(plan.study.tests[test].n, fpr)


def _corrected(inference: Inference, row: AucBounds, out_of_bag: Fraction) -> Area:
    """A test's area lowered to its out-of-bag one. The bounds lose as many pairs as it does."""
    area = min(out_of_bag, row.empirical)
    # The empirical area is out of the product of the n, and the bounds of that of the n + 1.
    loss = (row.empirical - area) * math.prod(Fraction(n, n + 1) for n in row.n)
    bounds = Bounds(max(row.lower - loss, Fraction(0)), row.upper - loss)
    return Area(area, bounds, _ByDeLong(inference, row.test, row.empirical, corrected=area))


@dataclass(frozen=True)
class AreaMeasure(Measure[AucBounds, Area]):
    """The AUC or VUS or, with an `fpr`, the partial AUC."""

    fpr: Fraction | None = None

    def area(self, row: AucBounds) -> Area | AucBounds:
        return row.partial if self.fpr and row.partial else row

    def observed(self, row: AucBounds) -> AnyBounds:
        """The empirical area. Ties widen the NPI bounds, which would put a binary test too low."""
        return Point.at(self.area(row).empirical)

    def expected(self, inference: Inference, row: AucBounds) -> Fraction:
        """The empirical area or, for a combination's whole AUC, its corrected one."""
        held_out = inference.held_out_area(row.test) if self.fpr is None else None
        return self.area(row).empirical if held_out is None else held_out

    def difference(
        self, inference: Inference, a: AucBounds, b: AucBounds, b_was_chosen: bool = False
    ) -> Difference:
        """DeLong's test of a's area less b's, with each at its corrected value if it has one."""
        fpr, plan = self.fpr or _WHOLE, inference.plan
        of_a, of_b = (self.expected(inference, row) for row in (a, b))
        # Fitted weights raise an area, and so shrink its standard error. This adds that back.
        hidden_variance = sum(
            hanley_mcneil.variance_hidden_by_fitting(row.empirical, area, row.n)
            for row, area in ((a, of_a), (b, of_b))
            if area != self.area(row).empirical
        )
        if b_was_chosen and (as_chosen := self.held_out_of_first(inference, b)):
            of_b = as_chosen.empirical
        placements = inference.placements(a.test, fpr), inference.placements(b.test, fpr)
        tested = delong.difference(of_a - of_b, *placements, plan.study.paired, hidden_variance)
        has_errors = all(_has_sampling_error(plan, row.test, self.fpr) for row in (a, b))
        return tested if has_errors and inference.can_test(a.test, b.test) else tested.untested()

    def held_out_of_first(self, inference: Inference, row: AucBounds) -> Area | None:
        out_of_bag = inference.out_of_bag_area_of_first
        return None if out_of_bag is None else _corrected(inference, row, out_of_bag)

    def interval(
        self, inference: Inference, row: AucBounds, was_chosen: bool = False
    ) -> ConfidenceInterval | None:
        as_chosen = self.held_out_of_first(inference, row) if was_chosen else None
        return (as_chosen or row).interval
