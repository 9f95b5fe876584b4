"""A test's AUC, partial AUC or VUS, and the measure that ranks and compares tests by it.

The bounds on the AUC or VUS are those on the groups' next observations being in order. Ties count
against the lower probability and for the upper. `curves.py` does the counting.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Annotated, NamedTuple

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.measure import Measure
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


class _Sampling(NamedTuple):
    """The sampling error of a test's `observed` area up to `fpr`, or of that area corrected."""

    inference: Inference
    test: str
    observed: Fraction
    fpr: Fraction = _WHOLE
    is_corrected: bool = False

    @property
    def placements(self) -> delong.Placements:
        return self.inference.placements(self.test, self.fpr)

    def interval(self, centre: Fraction) -> ConfidenceInterval:
        placements = self.placements
        return area_interval(
            self.observed, placements.standard_error, placements.n, self.fpr, centre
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
        A 95% confidence interval for the area.
    """

    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    _sampling: _Sampling | None = None

    @on_first_use
    def standard_error(self) -> fields.Approximation:
        if self._sampling is None or self._sampling.is_corrected:
            return None
        return self._sampling.placements.standard_error

    @on_first_use
    def interval(self) -> OptionalInterval:
        return self._sampling.interval(self.empirical) if self._sampling else None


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
        In a validation, what the first data set led one to expect.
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
    _predict: Callable[[], Area | None] | None = field(kw_only=True)

    @on_first_use
    def youden(self) -> Annotated[Youden, record(Youden)]:
        return youden_of(self.test, self._plan, self._inference)

    @on_first_use
    def standard_error(self) -> fields.Approximation:
        return self._whole.standard_error

    @on_first_use
    def interval(self) -> OptionalInterval:
        return (self.held_out or self._whole).interval

    @on_first_use
    def held_out(self) -> _OptionalArea:
        inference = self._inference
        area = inference.held_out_area(self.test) if inference else None
        return None if inference is None or area is None else _corrected(inference, self, area)

    @on_first_use
    def predicted(self) -> _OptionalArea:
        return self._predict() if self._predict and self._inference else None

    @cached_property
    def _whole(self) -> Area:
        return observed_area(self, self._inference)


def observed_area(row: AucBounds, inference: Inference | None) -> Area:
    """A test's whole AUC or VUS, uncorrected."""
    sampling = _Sampling(inference, row.test, row.empirical) if inference else None
    return Area(row.empirical, row.bounds, sampling)


def auc_bounds(
    test: str,
    fpr: Fraction | None,
    plan: DiagnosisPlan,
    inference: Inference | None,
    predict: Callable[[], Area | None] | None,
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
            sampling = None
            if inference and _has_sampling_error(plan, test, fpr):
                sampling = _Sampling(inference, test, area, fpr)
            partial = Area(area, area_bounds, sampling)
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
        _predict=predict,
    )


def _areas_under(roc_curves: Curves, fpr: Fraction) -> tuple[Fraction, Bounds]:
    lower, upper = roc_curves.lower.area(fpr), roc_curves.upper.area(fpr)
    return roc_curves.empirical.area(fpr), Bounds(lower, upper)


def _has_sampling_error(plan: DiagnosisPlan, test: str, fpr: Fraction) -> bool:
    """A combination's partial AUC is not corrected for the fitting of its weights."""
    return fpr == _WHOLE or test not in plan.study._fitted_combinations


def _corrected(inference: Inference, row: AucBounds, out_of_bag: Fraction) -> Area:
    """A test's area lowered to its out-of-bag one. The bounds lose as many pairs as it does."""
    area = min(out_of_bag, row.empirical)
    loss = (row.empirical - area) * math.prod(Fraction(n, n + 1) for n in row.n)
    bounds = Bounds(max(row.lower - loss, Fraction(0)), row.upper - loss)
    return Area(area, bounds, _Sampling(inference, row.test, row.empirical, is_corrected=True))


@dataclass(frozen=True)
class AreaMeasure(Measure[AucBounds, Area]):
    """The AUC or VUS or, with an `fpr`, the partial AUC."""

    fpr: Fraction | None = None

    def area(self, row: AucBounds) -> Area | AucBounds:
        return row.partial if self.fpr and row.partial else row

    def observed(self, row: AucBounds) -> AnyBounds:
        return self.area(row).bounds

    def expected(self, inference: Inference, row: AucBounds) -> Fraction:
        """The empirical area or, for a combination's whole AUC, its held-out one."""
        held_out = inference.held_out_area(row.test) if self.fpr in (None, _WHOLE) else None
        return self.area(row).empirical if held_out is None else held_out

    def difference(
        self, inference: Inference, a: AucBounds, b: AucBounds, b_was_chosen: bool = False
    ) -> Difference:
        fpr, plan = self.fpr or _WHOLE, inference.plan
        of_a, of_b = (self.expected(inference, row) for row in (a, b))
        hidden_variance = sum(
            hanley_mcneil.variance_hidden_by_fitting(row.empirical, area, row.n)
            for row, area in ((a, of_a), (b, of_b))
            if area != self.area(row).empirical
        )
        if b_was_chosen and (as_chosen := self.held_out_of_first(inference, b)):
            of_b = as_chosen.empirical
        placements = inference.placements(a.test, fpr), inference.placements(b.test, fpr)
        tested = delong.difference(of_a - of_b, *placements, plan.study.paired, hidden_variance)
        has_errors = all(_has_sampling_error(plan, row.test, fpr) for row in (a, b))
        return tested if has_errors and inference.can_test(a.test, b.test) else tested.untested()

    def held_out_of_first(self, inference: Inference, row: AucBounds) -> Area | None:
        out_of_bag = inference.out_of_bag_area_of_first
        return None if out_of_bag is None else _corrected(inference, row, out_of_bag)

    def interval(
        self, inference: Inference, row: AucBounds, was_chosen: bool = False
    ) -> ConfidenceInterval | None:
        as_chosen = self.held_out_of_first(inference, row) if was_chosen else None
        return (as_chosen or observed_area(row, inference)).interval
