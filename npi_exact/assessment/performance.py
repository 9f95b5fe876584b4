"""One test against one criterion: its thresholds, counts and bounds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Annotated

from npi_exact.assessment.plan import make_arithmetic
from npi_exact.assessment.threshold_forms import Thresholds
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import AnyBounds, Arithmetic, Probability
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.equations import Intervals
from npi_exact.diagnosis.rule import Rule
from npi_exact.hill.bounds import Bounded, Bounds
from npi_exact.output.fields import OWN_BOUNDS, VALUE, FutureSizes, PerGroup, Text
from npi_exact.output.forms import each, optional, record, rows
from npi_exact.thresholds.choosing import Chooser, Fitted


@dataclass(frozen=True)
class Optimum(Bounded[Probability]):
    """A choice of thresholds, how many of each group it gets right, and its joint bounds."""

    correct: PerGroup
    thresholds: Thresholds
    bounds: Annotated[AnyBounds, OWN_BOUNDS]


@dataclass(frozen=True)
class HeldOut(Bounded[Probability]):
    """The bounds if each person is judged at thresholds that were fitted without them.

    The lower takes those who are then `surely` right, and the upper those who `possibly` are.
    """

    surely: PerGroup
    possibly: PerGroup
    bounds: Annotated[AnyBounds, OWN_BOUNDS]


@dataclass(frozen=True, kw_only=True)
class Performance(Bounded[Probability]):
    """How one test meets the criterion: `required` of `m` future individuals right, per group.

    `method` says where the thresholds come from: a threshold method, `given` or `counts`.
    `others` holds other thresholds that reach the same maximum. `maximised` has that maximum,
    one for each search, unless it is one of the bounds.
    """

    test: Text
    n: PerGroup
    m: FutureSizes
    method: Text
    required: PerGroup
    correct: PerGroup
    thresholds: Thresholds
    bounds: Annotated[AnyBounds, OWN_BOUNDS]
    others: Annotated[tuple[Optimum, ...], rows(Optimum)]
    maximised: Annotated[tuple[Probability, ...], each(VALUE)] = ()
    rule: Rule = field(repr=False)
    hold_out: Callable[[], HeldOut] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def held_out(self) -> Annotated[HeldOut | None, optional(record(HeldOut))]:
        """The held-out bounds, if the thresholds were fitted. Worked out when first read."""
        return self.hold_out() if self.hold_out else None

    @property
    def optima(self) -> tuple[Optimum, ...]:
        """The chosen thresholds, and then the `others`."""
        return Optimum(self.correct, self.thresholds, self.bounds), *self.others

    @property
    def intervals(self) -> list[tuple[int, int]]:
        """For each group, the k of Equation (3) for its lower and for its upper probability."""
        groups = zip(*equations.intervals(self.rule, self.correct), self.n, strict=True)
        return [(max(lower, 0), min(upper, n + 1)) for lower, upper, n in groups]

    @cached_property
    def group_bounds(self) -> tuple[AnyBounds, ...]:
        """Each group's own bounds: Equations (6) to (9) and (15) to (20)."""
        arithmetic = make_arithmetic("exact" if isinstance(self.bounds, Bounds) else "float")
        groups = zip(self.intervals, self.n, self.m, self.required, strict=True)
        return tuple(
            equations.bounds(Intervals((lower,), (upper,)), [n], Criterion((m,), (v,)), arithmetic)
            for (lower, upper), n, m, v in groups
        )

    def _repr_latex_(self) -> str | None:
        return self.bounds._repr_latex_() if isinstance(self.bounds, Bounds) else None


def score(
    chooser: Chooser,
    rule: Rule,
    criterion: Criterion,
    arithmetic: Arithmetic,
    held_out: bool = False,
) -> Performance:
    """A test's bounds, at the thresholds that its chooser gives for this criterion."""
    optima = []
    for cut in chooser.cuts(criterion):
        k = equations.intervals(rule, cut.correct)
        bounds = equations.bounds(k, chooser.n, criterion, arithmetic)
        optima.append(Optimum(cut.correct, cut.thresholds, bounds))
    best, *others = optima
    hold_out = None
    if held_out and isinstance(chooser, Fitted):
        hold_out = partial(held_out_bounds, chooser, rule, criterion, arithmetic)
    return Performance(
        test=chooser.test,
        n=chooser.n,
        m=criterion.m,
        method=chooser.method,
        required=criterion.required,
        correct=best.correct,
        thresholds=best.thresholds,
        bounds=best.bounds,
        others=tuple(others),
        maximised=chooser.maximised(criterion),
        rule=rule,
        hold_out=hold_out,
    )


def held_out_bounds(
    chooser: Fitted, rule: Rule, criterion: Criterion, arithmetic: Arithmetic
) -> HeldOut:
    surely, possibly = chooser.held_out(criterion)
    k = Intervals(
        equations.intervals(rule, surely).lower, equations.intervals(rule, possibly).upper
    )
    return HeldOut(surely, possibly, equations.bounds(k, chooser.n, criterion, arithmetic))
