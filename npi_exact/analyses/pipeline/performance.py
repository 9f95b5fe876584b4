"""One test's performance against a criterion: its bounds, as observed and as corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Annotated

from npi_exact import limits
from npi_exact.analyses.pipeline.arithmetic import P_co, make_arithmetic
from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.rows import (
    ClassifiedRow,
    FractionalCounts,
    OptionalInterval,
    PredictionIntervals,
    Thresholds,
    held_out_field,
)
from npi_exact.core import equations
from npi_exact.core.arithmetic import AnyBounds, Arithmetic, ExactArithmetic, Probability
from npi_exact.core.bounds import Bounded, Bounds, BoundsOf
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.equations import Intervals
from npi_exact.core.integers import fraction
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.report.fields import each, optional, record, rows
from npi_exact.stats import delta_method
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.thresholds.fitting import ThresholdSelector


@dataclass(frozen=True)
class Optimum(Bounded[P_co]):
    """One best choice of thresholds, and its bounds.

    Attributes
    ----------
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order. A study of counts has none.
    bounds : Bounds
        The bounds on the criterion being met in every group.
    lower, upper : Fraction or Estimate
        The two ends of `bounds`.
    """

    correct: fields.CountsByGroup
    thresholds: Thresholds
    bounds: Annotated[BoundsOf[P_co], fields.OWN_BOUNDS]


@dataclass(frozen=True)
class HeldOut(Bounded[P_co]):
    """What to expect on new people: the bounds at the correct counts less their optimism.

    The optimism comes from the bootstrap, so these are a seeded simulation, and no reference value.

    Attributes
    ----------
    correct : tuple of Fraction
        Each group's observed correct count less its optimism.
    bounds : Bounds
        The NPI bounds at those counts. Each group's are interpolated between whole counts.
    lower, upper : Fraction or Estimate
        The two ends of `bounds`.
    """

    correct: FractionalCounts
    bounds: Annotated[BoundsOf[P_co], fields.OWN_BOUNDS]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Performance(Row, Bounded[P_co]):
    """How likely one test is to diagnose enough future individuals correctly.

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
    required : tuple of int or None
        How many of each group's m must be diagnosed correctly. A criterion of one's own has None.
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order. A study of counts has none.
    bounds : Bounds
        The bounds on meeting the criterion, such as at least `required` of `m` being correct in
        every group. On the float path it has only `lower` and `upper`.
    lower, upper : Fraction or Estimate
        The two ends of `bounds`.
    group_bounds : tuple of Bounds or None
        Each group's own bounds, whose product is `bounds`. A criterion of one's own has None.
    criterion : Criterion
        The `m` and the `required` counts together, or the table of one's own criterion.
    rule : Rule
        The group that each segment between thresholds stands for.
    intervals : list of tuple of int
        For each group, the k of Equation (3) for its lower and for its upper probability.
    others : tuple of Optimum
        Up to 100 other thresholds that reach the same maximum.
    optima : tuple of Optimum
        The chosen thresholds, and then the `others`.
    maximised : tuple of Fraction or Estimate
        The maximum that the method reached, one for each search. It is empty if that is one of the
        bounds or a float from one's own function, or if nothing was fitted.
    held_out : HeldOut or None
        The bounds corrected for optimism, if the thresholds were fitted and the study was
        resampled. The bootstrap runs when this is first read.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the probability, from the corrected counts if there are any.
    predicted : HeldOut or None
        In a validation, the first data set's corrected bounds, uncorrected for the choice of test.
    prediction_intervals : tuple of (int, int) or None
        In a validation, each group's 95% NPI prediction interval for `correct`, from the first data
        set: its least and its greatest count. None if that had no corrected counts.

    Examples
    --------
    >>> import npi_exact as npi
    >>> performance = npi.compare({"A": [[1, 2], [3, 4]]}, m=1, proportions=1).performance("A")
    >>> performance.correct, performance.lower, performance.group_bounds[0]
    ((2, 2), Fraction(4, 9), Bounds(lower=2/3, upper=1))
    """

    test: fields.Test
    n: fields.CountsByGroup
    m: fields.FutureSizes
    method: fields.Text
    required: fields.OptionalRequiredCounts
    correct: fields.CountsByGroup
    thresholds: Thresholds
    bounds: Annotated[BoundsOf[P_co], fields.OWN_BOUNDS]
    others: Annotated[tuple[Optimum[P_co], ...], rows(Optimum)]
    maximised: Annotated[tuple[P_co | Fraction, ...], each(fields.VALUE)] = ()
    rule: Rule = field(repr=False)
    criterion: AnyCriterion = field(repr=False)
    _inference: Inference | None = None

    @on_first_use
    def held_out(self) -> Annotated[HeldOut[P_co] | None, held_out_field(HeldOut)]:
        if self._inference is None:
            return None
        counts = self._inference.held_out(self.test, self.criterion)
        return at_counts(self._inference.plan, self, counts) if counts else None

    @on_first_use
    def interval(self) -> OptionalInterval:
        if self._inference is None:
            return None
        expected = self.held_out or self
        return criterion_interval(self, expected.correct, expected.bounds)

    @on_first_use
    def predicted(self) -> Annotated[HeldOut[Fraction] | None, optional(record(HeldOut))]:
        """In a validation, the bounds at the first data set's corrected counts."""
        first = self._inference.first_counts(self) if self._inference else None
        if first is None:
            return None
        return HeldOut(
            first.as_fitted,
            interpolated_bounds(self.rule, first.n, self.criterion, first.as_fitted),
        )

    @on_first_use
    def prediction_intervals(self) -> PredictionIntervals:
        return self._inference.prediction_intervals(self) if self._inference else None

    @property
    def _arithmetic(self) -> Arithmetic:
        return make_arithmetic("exact" if isinstance(self.bounds, Bounds) else "float")

    @property
    def optima(self) -> tuple[Optimum[P_co], ...]:
        """The chosen thresholds, and then the `others`."""
        return Optimum(self.correct, self.thresholds, self.bounds), *self.others

    @property
    def intervals(self) -> list[tuple[int, int]]:
        """For each group, the k of Equation (3) for its lower and for its upper probability."""
        groups = zip(*equations.intervals(self.rule, self.correct), self.n, strict=True)
        return [(max(lower, 0), min(upper, n + 1)) for lower, upper, n in groups]

    @cached_property
    def group_bounds(self) -> tuple[BoundsOf[P_co], ...] | None:
        """Each group's own bounds: Equations (6) to (9) and (15) to (20)."""
        if self.required is None:
            return None
        arithmetic = self._arithmetic
        groups = zip(self.intervals, self.n, self.m, self.required, strict=True)
        return tuple(
            equations.bounds(Intervals((lower,), (upper,)), [n], Criterion((m,), (v,)), arithmetic)
            for (lower, upper), n, m, v in groups
        )

    def _repr_latex_(self) -> str | None:
        return self.bounds._repr_latex_() if isinstance(self.bounds, Bounds) else None


def score(
    selector: ThresholdSelector,
    rule: Rule,
    criterion: AnyCriterion,
    arithmetic: Arithmetic,
    inference: Inference | None = None,
) -> Performance[Probability]:
    """A test's bounds, at the thresholds that its selector gives for this criterion."""
    optima = []
    for cut in selector.cuts(criterion):
        k = equations.intervals(rule, cut.correct)
        bounds = equations.bounds(k, selector.n, criterion, arithmetic)
        optima.append(Optimum(cut.correct, cut.thresholds, bounds))
    best, *others = optima
    return Performance(
        test=selector.test,
        n=selector.n,
        m=criterion.m,
        method=selector.method,
        required=criterion.required,
        correct=best.correct,
        thresholds=best.thresholds,
        bounds=best.bounds,
        others=tuple(others),
        maximised=selector.maximised(criterion),
        rule=rule,
        criterion=criterion,
        _inference=inference,
    )


def at_counts(
    plan: DiagnosisPlan, row: ClassifiedRow, correct: tuple[Fraction, ...]
) -> HeldOut[Probability]:
    """A test's bounds in the plan's arithmetic, had it these correct counts."""
    bounds = interpolated_bounds(plan.rule, row.n, row.criterion, correct)
    if plan.arithmetic == "exact":
        return HeldOut(correct, bounds)
    from npi_exact.floats.estimates import approximate

    return HeldOut(correct, approximate(bounds))


def interpolated_bounds(
    rule: Rule, n: Sequence[int], criterion: AnyCriterion, correct: Sequence[Fraction | int]
) -> Bounds:
    """The bounds at counts that need not be whole. Each group's are linear between whole ones."""
    if isinstance(criterion, OwnCriterion):
        return Bounds(*(criterion.probability(n, k) for k in equations.intervals(rule, correct)))
    tails = ExactArithmetic().tails(n, criterion)

    def joint(intervals: Sequence[Fraction]) -> Fraction:
        """The product over the groups of their tails T(k), at numbers of intervals k."""
        favourable = all_orderings = 1
        for tail, k in zip(tails, intervals, strict=True):
            # For k = whole + part / d, d T(k) is (d - part) T(whole) + part T(whole + 1).
            whole, part = divmod(k.numerator, k.denominator)
            favourable *= tail[whole] * (k.denominator - part) + tail[whole + 1] * part
            all_orderings *= tail.total * k.denominator
        return fraction(favourable, all_orderings)

    return Bounds(*map(joint, equations.intervals(rule, correct)))


def criterion_interval(
    row: ClassifiedRow, corrected: Sequence[Fraction | int], bounds: AnyBounds
) -> ConfidenceInterval:
    """The 95% interval for meeting the criterion, widened if need be to hold the NPI `bounds`."""
    if isinstance(row.criterion, OwnCriterion) and row.criterion.is_constant:
        return ConfidenceInterval(float(bounds.lower), float(bounds.upper))
    counts = delta_method.Classified(row.n, row.correct, corrected)
    interval = delta_method.probability_interval(
        delta_method.criterion_probit(row.criterion), counts
    )
    return ConfidenceInterval(
        min(interval.lower, float(bounds.lower)), max(interval.upper, float(bounds.upper))
    )


def tie_notes(results: Sequence[Performance[Probability] | Classification]) -> list[str]:
    """Say which tests have more equal optima than are listed."""
    return [
        f"{test} has many equal optima. Only {limits.OTHER_OPTIMA} others are listed."
        for test in dict.fromkeys(
            row.test for row in results if len(row.others) == limits.OTHER_OPTIMA
        )
    ]


def performance_notes(results: Sequence[Performance[Probability]]) -> list[str]:
    """Notes on optima that are not listed, and on any lower probability of 0."""
    notes = tie_notes(results)
    # One row for each test will do: whether a lower probability is 0 depends on the counts.
    for result in {result.test: result for result in results}.values():
        if not result.lower:
            cause = "No thresholds give" if result.method == "lower" else "These counts do not give"
            notes.append(f"{cause} {result.test} a positive lower probability.")
            if result.required:
                notes[-1] += (
                    " That takes a correct observation in each group, and two in a group between"
                    " thresholds."
                )
    return notes
