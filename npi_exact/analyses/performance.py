"""One test's performance against a criterion, and the verdicts between tests."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, groupby
from typing import Annotated, TypeVar, get_args

from npi_exact import limits
from npi_exact.analyses.plan import make_arithmetic
from npi_exact.core import equations
from npi_exact.core.arithmetic import AnyBounds, Arithmetic, Probability, greater, sortable
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.equations import Indication, Intervals, indication
from npi_exact.report import fields
from npi_exact.report.fields import (
    OWN_BOUNDS,
    TEXT,
    VALUE,
    FieldSerializer,
    FutureSizes,
    Json,
    Pair,
    PerGroup,
    Style,
    Text,
    choice,
    each,
    numbered,
    optional,
    record,
    rows,
)
from npi_exact.report.writers import NumberText
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector
from npi_exact.thresholds.gaps import Threshold

_KEYS = ("from", "to", "value")
_END = {"type": ["string", "null"]}


def values_text(thresholds: Sequence[Threshold]) -> str:
    return ", ".join(str(threshold.value) for threshold in thresholds)


def gap_text(threshold: Threshold) -> str:
    return f"({threshold.low or '-inf'}, {threshold.high or 'inf'})"


def _cells(thresholds: Sequence[Threshold], _: Style) -> dict[str, str]:
    gaps = " ".join(map(gap_text, thresholds))
    return {"Threshold": values_text(thresholds), "Gap": gaps} if thresholds else {}


def _columns(thresholds: Sequence[Threshold], _: Style) -> Json:
    return numbered(threshold=(t.value.label or NumberText(t.value) for t in thresholds))


def _json(thresholds: Sequence[Threshold], _: Style) -> Json:
    return {"thresholds": [dict(zip(_KEYS, t.texts, strict=True)) for t in thresholds]}


_THRESHOLD = {
    "type": "object",
    "required": list(_KEYS),
    "properties": {"from": _END, "to": _END, "value": {"type": "string"}},
}
_SCHEMA = {
    "required": ["thresholds"],
    "properties": {"thresholds": {"type": "array", "items": _THRESHOLD}},
}
Thresholds = Annotated[
    tuple[Threshold, ...], FieldSerializer(_SCHEMA, _json, _cells, _columns, merged=True)
]


@dataclass(frozen=True)
class Classification:
    """A test's thresholds for one m, and how many of each group they get right."""

    test: fields.Text
    n: fields.PerGroup
    m: fields.FutureSizes
    method: fields.Text
    correct: fields.PerGroup
    thresholds: Thresholds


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
    chooser: ThresholdSelector,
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
    if held_out and isinstance(chooser, FittedThresholds):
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
    chooser: FittedThresholds, rule: Rule, criterion: Criterion, arithmetic: Arithmetic
) -> HeldOut:
    surely, possibly = chooser.held_out(criterion)
    k = Intervals(
        equations.intervals(rule, surely).lower, equations.intervals(rule, possibly).upper
    )
    return HeldOut(surely, possibly, equations.bounds(k, chooser.n, criterion, arithmetic))


_Row = TypeVar("_Row")
_Indication = Annotated[Indication, choice(*get_args(Indication))]
_Better = Annotated[str | None, optional(TEXT)]


@dataclass(frozen=True, slots=True)
class Conclusion:
    """A verdict's conclusion alone."""

    indication: _Indication
    better: _Better


@dataclass(frozen=True)
class Verdict:
    """Which of two tests is `better`, if either, and how strongly."""

    tests: Pair
    m: FutureSizes
    required: PerGroup
    indication: _Indication
    better: _Better
    performances: tuple[Performance, Performance] = field(repr=False, compare=False)

    @cached_property
    def held_out(self) -> Annotated[Conclusion | None, optional(record(Conclusion))]:
        """The verdict on the held-out bounds. A test whose thresholds were given keeps its own."""
        a, b = self.performances
        if a.held_out is b.held_out is None:
            return None
        return conclusion(self.tests, (a.held_out or a).bounds, (b.held_out or b).bounds)


def conclusion(tests: tuple[str, str], a: AnyBounds, b: AnyBounds) -> Conclusion:
    first, second = tests
    leader, winner, loser = (first, a, b) if greater(a.lower, b.lower) else (second, b, a)
    strength = indication(winner, loser)
    return Conclusion(strength, None if strength == "none" else leader)


def verdict(a: Performance, b: Performance) -> Verdict:
    """The verdict on two tests under the same criterion."""
    found = conclusion((a.test, b.test), a.bounds, b.bounds)
    return Verdict((a.test, b.test), a.m, a.required, found.indication, found.better, (a, b))


def column_by_column(table: Iterable[Sequence[_Row]]) -> tuple[_Row, ...]:
    """Rows are worked out step by step of a sweep, and reported test by test or pair by pair."""
    return tuple(chain.from_iterable(zip(*table, strict=True)))


def performance_notes(results: Sequence[Performance]) -> list[str]:
    """Say if optima are cut off, and why a lower probability is 0, for any criterion alike."""
    notes = [
        f"{test} has many equal optima. Only {limits.OTHER_OPTIMA} others are listed."
        for test in dict.fromkeys(r.test for r in results if len(r.others) == limits.OTHER_OPTIMA)
    ]
    for result in {result.test: result for result in results}.values():
        if not result.lower:
            cause = "No thresholds give" if result.method == "lower" else "These counts do not give"
            notes.append(
                f"{cause} {result.test} a positive lower probability. That takes a correct"
                " observation in each group, and two in a group between thresholds."
            )
    return notes


def best_first(bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    def key(test: str) -> tuple[object, object]:
        return sortable(bounds[test].lower), sortable(bounds[test].upper)

    return tuple(sorted(bounds, key=key, reverse=True))


def unbeaten(bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    """To beat a test takes a larger lower probability, and then the largest upper will do best."""
    tests: list[str] = []
    champion = None
    for _, level in groupby(best_first(bounds), lambda test: bounds[test].lower):
        found = [
            test for test in level if not champion or indication(champion, bounds[test]) == "none"
        ]
        champion = bounds[found[0]] if found else champion
        tests += found
    return tuple(tests)
