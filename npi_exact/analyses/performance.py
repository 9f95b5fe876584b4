"""One test's performance against a criterion, and the verdicts between tests."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar, get_args

from npi_exact import limits
from npi_exact.analyses.inference import Inference
from npi_exact.analyses.optimism import Optimism, discordance_at, rounded_discordance
from npi_exact.analyses.plan import make_arithmetic
from npi_exact.analyses.sampling_error import (
    ConfidenceInterval,
    CriterionProbit,
    Difference,
    ObservedCounts,
    OptionalInterval,
    criterion_interval,
)
from npi_exact.core import equations
from npi_exact.core.arithmetic import (
    AnyBounds,
    Arithmetic,
    ExactArithmetic,
    Probability,
    greater,
    sortable,
)
from npi_exact.core.bounds import Bounded, Bounds, Interval
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.equations import Indication, Intervals, indication
from npi_exact.core.integers import fraction
from npi_exact.core.leads import Paired
from npi_exact.frozen import deferred, on_first_use
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, Json, Style, each, optional, record, rows
from npi_exact.report.writers import NumberText
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.fitting import ThresholdSelector
from npi_exact.thresholds.gaps import Threshold

# A row's probabilities are `Fraction`s, or `Estimate`s on the float path.
if TYPE_CHECKING:
    import typing_extensions  # `typing.TypeVar` takes a default only from Python 3.13.

    P_co = typing_extensions.TypeVar("P_co", covariant=True, default=Fraction)
else:
    P_co = TypeVar("P_co", covariant=True)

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
    return fields.numbered(threshold=(t.value.label or NumberText(t.value) for t in thresholds))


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


def _held_out(row_type: type) -> FieldSerializer:
    """In schema 1, held-out counts came from leaving one out, and had other keys."""
    new = optional(record(row_type))
    stored = {"description": "Schema 1", "type": "object", "required": ["surely", "possibly"]}
    return replace(new, schema={"anyOf": [*new.schema["anyOf"], stored]})


_FractionalCounts = Annotated[tuple[Fraction, ...], each(fields.APPROXIMATION)]


@dataclass(frozen=True)
class HeldOutCounts:
    """Correct counts less their optimism, as the bootstrap estimates it.

    Attributes
    ----------
    correct : tuple of Fraction
        For each group, how many of n new people the fitted thresholds are expected to get right.
    """

    correct: _FractionalCounts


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


@dataclass(frozen=True)
class Classification:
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
        The held-out counts, if the thresholds were fitted and the study was resampled.
    """

    test: fields.Test
    n: fields.CountsByGroup
    m: fields.FutureSizes
    method: fields.Text
    correct: fields.CountsByGroup
    thresholds: Thresholds
    criterion: Criterion = field(repr=False)
    others: Annotated[tuple[TiedThresholds, ...], rows(TiedThresholds)] = ()
    held_out: Annotated[HeldOutCounts | None, _held_out(HeldOutCounts)] = on_first_use()

    @classmethod
    def _of(
        cls, selector: ThresholdSelector, criterion: Criterion, inference: Inference | None
    ) -> Self:
        (thresholds, correct), *tied = selector.cuts(criterion)
        others = tuple(TiedThresholds(cut.correct, cut.thresholds) for cut in tied)
        row = selector.test, selector.n, criterion.m, selector.method, correct, thresholds
        held_out = deferred(_held_out_counts, inference, selector.test, criterion)
        return cls(*row, criterion, others, held_out)


def _held_out_counts(
    inference: Inference | None, test: str, criterion: Criterion
) -> HeldOutCounts | None:
    counts = inference.held_out(test, criterion) if inference else None
    return HeldOutCounts(counts) if counts else None


def held_out_discordance(optimism: Optimism, a: Classification, b: Classification) -> list[Paired]:
    """In each group, the people whom only one of two paired tests gets right, less optimism."""
    observed = discordance(optimism.study, optimism.rule, a, b)
    if any(map(optimism.is_combined, (a.test, b.test))):
        of_a, of_b = (map(Fraction, (own.held_out or own).correct) for own in (a, b))
        return list(map(discordance_at, observed, of_a, of_b))
    excess = optimism.of_discordance((a.test, b.test), a.criterion)
    return [
        rounded_discordance(n, only_a - of_first, only_b - of_second)
        for (n, only_a, only_b), (of_first, of_second) in zip(observed, excess, strict=True)
    ]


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
    bounds: Annotated[Interval[P_co], fields.OWN_BOUNDS]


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

    correct: _FractionalCounts
    bounds: Annotated[Interval[P_co], fields.OWN_BOUNDS]


@dataclass(frozen=True, kw_only=True)
class Performance(Bounded[P_co]):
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
    required : tuple of int
        How many of each group's m must be diagnosed correctly.
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order. A study of counts has none.
    bounds : Bounds
        The bounds on at least `required` of `m` being correct in every group. On the float path it
        has only `lower` and `upper`.
    lower, upper : Fraction or Estimate
        The two ends of `bounds`.
    group_bounds : tuple of Bounds
        Each group's own bounds, whose product is `bounds`.
    criterion : Criterion
        The `m` and the `required` counts together.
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
        bounds, or if nothing was fitted.
    held_out : HeldOut or None
        The held-out bounds, if the thresholds were fitted and the study was resampled. The
        bootstrap runs when this is first read.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the probability, from the held-out counts if there are any.
    predicted : HeldOut or None
        In a validation, the bounds that the first data set led one to expect.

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
    required: fields.RequiredCounts
    correct: fields.CountsByGroup
    thresholds: Thresholds
    bounds: Annotated[Interval[P_co], fields.OWN_BOUNDS]
    others: Annotated[tuple[Optimum[P_co], ...], rows(Optimum)]
    maximised: Annotated[tuple[P_co | Fraction, ...], each(fields.VALUE)] = ()
    rule: Rule = field(repr=False)
    held_out: Annotated[HeldOut[P_co] | None, _held_out(HeldOut)] = on_first_use()
    interval: OptionalInterval = on_first_use()
    predicted: Annotated[HeldOut[P_co] | None, optional(record(HeldOut))] = on_first_use()

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.m, self.required)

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
    def group_bounds(self) -> tuple[Interval[P_co], ...]:
        """Each group's own bounds: Equations (6) to (9) and (15) to (20)."""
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
    criterion: Criterion,
    arithmetic: Arithmetic,
    inference: Inference | None = None,
    predicted: HeldOut[Probability] | None = None,
) -> Performance[Probability]:
    """A test's bounds, at the thresholds that its selector gives for this criterion."""
    optima = []
    for cut in selector.cuts(criterion):
        k = equations.intervals(rule, cut.correct)
        bounds = equations.bounds(k, selector.n, criterion, arithmetic)
        optima.append(Optimum(cut.correct, cut.thresholds, bounds))
    best, *others = optima
    row = Performance(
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
    )
    return with_inference(row, inference, predicted)


def with_inference(
    row: Performance[P_co], inference: Inference | None, predicted: HeldOut[P_co] | None = None
) -> Performance[P_co]:
    if inference is None:
        return row
    held_out = cache(lambda: at_counts(row, inference.held_out(row.test, row.criterion)))
    interval = deferred(lambda: confidence_interval(row, held_out()))
    return replace(row, held_out=deferred(held_out), interval=interval, predicted=predicted)


def at_counts(row: Performance[P_co], correct: Sequence[Fraction] | None) -> HeldOut[P_co] | None:
    """A performance's bounds, had it these correct counts."""
    if correct is None:
        return None
    bounds: Any = interpolated_bounds(row.rule, row.n, row.criterion, correct)
    if not isinstance(row.bounds, Bounds):
        from npi_exact.floats.estimates import approximate

        bounds = approximate(bounds)
    return HeldOut(tuple(correct), bounds)


def interpolated_bounds(
    rule: Rule, n: Sequence[int], criterion: Criterion, correct: Sequence[Fraction | int]
) -> Bounds:
    """Between whole counts, each group's probability is taken to be linear."""
    tails = ExactArithmetic().tails(n, criterion)

    def joint(intervals: Sequence[Fraction]) -> Fraction:
        orderings = in_all = 1
        for tail, k in zip(tails, intervals, strict=True):
            whole, part = divmod(k.numerator, k.denominator)
            orderings *= tail[whole] * (k.denominator - part) + tail[whole + 1] * part
            in_all *= tail.total * k.denominator
        return fraction(orderings, in_all)

    return Bounds(*map(joint, equations.intervals(rule, correct)))


def confidence_interval(
    row: Performance[P_co], held_out: HeldOut[P_co] | None
) -> ConfidenceInterval:
    found = held_out or row
    counts = ObservedCounts(row.n, row.correct, found.correct)
    return criterion_interval(row.criterion, counts, found.bounds)


_Row = TypeVar("_Row")
_Indication = Annotated[Indication, fields.choice(*get_args(Indication))]
_Better = Annotated[str | None, optional(fields.TEXT)]


@dataclass(frozen=True, slots=True)
class Conclusion:
    """Which of two tests is better, if either, and how strongly: Equations (10) to (12).

    Attributes
    ----------
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    """

    indication: _Indication
    better: _Better


@dataclass(frozen=True)
class Verdict:
    """The conclusion on two tests under one criterion.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    m : tuple of int
        The number of future individuals in each group.
    required : tuple of int
        How many of each group's m must be diagnosed correctly.
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    p_value : float or None
        The two-sided p-value of the difference between the tests, at their thresholds.
    firm : bool or None
        Whether that is at most 0.05, in favour of the `better` test. Both are None for NPI alone.
    """

    tests: fields.Pair
    m: fields.FutureSizes
    required: fields.RequiredCounts
    indication: _Indication
    better: _Better
    p_value: fields.Approximation = on_first_use()
    firm: fields.OptionalFlag = on_first_use()


def significance(
    tests: Sequence[str], better: str | None, lead: Callable[[], Difference] | None
) -> dict[str, Any]:
    """The `p_value` and `firm` of any verdict on a pair, from the first test's lead."""
    if lead is None:
        return {}
    found = cache(lead)
    return {
        "p_value": deferred(lambda: found().p_value),
        "firm": better is not None and deferred(lambda: found().is_firm(better == tests[0])),
    }


def criterion_lead(
    inference: Inference,
    a: Performance[Probability],
    b: Performance[Probability],
    held_out_of_b: Sequence[Fraction] | None = None,
) -> Difference:
    return inference.lead(a, b, CriterionProbit(a.criterion), ("lower", "upper"), held_out_of_b)


def conclusion(tests: tuple[str, str], a: AnyBounds, b: AnyBounds) -> Conclusion:
    first, second = tests
    leader, winner, loser = (first, a, b) if greater(a.lower, b.lower) else (second, b, a)
    strength = indication(winner, loser)
    return Conclusion(strength, None if strength == "none" else leader)


def verdict(
    a: Performance[Probability], b: Performance[Probability], inference: Inference | None = None
) -> Verdict:
    """The verdict on two tests under the same criterion."""
    tests = a.test, b.test
    found = conclusion(tests, a.bounds, b.bounds)
    lead = partial(criterion_lead, inference, a, b) if inference else None
    tested = significance(tests, found.better, lead)
    return Verdict(tests, a.m, a.required, found.indication, found.better, **tested)


def column_by_column(table: Iterable[Sequence[_Row]]) -> tuple[_Row, ...]:
    """Rows are worked out step by step of a sweep, and reported test by test or pair by pair."""
    return tuple(chain.from_iterable(zip(*table, strict=True)))


def tie_notes(results: Sequence[Performance[Probability] | Classification]) -> list[str]:
    return [
        f"{test} has many equal optima. Only {limits.OTHER_OPTIMA} others are listed."
        for test in dict.fromkeys(r.test for r in results if len(r.others) == limits.OTHER_OPTIMA)
    ]


def performance_notes(results: Sequence[Performance[Probability]]) -> list[str]:
    """Say if optima are cut off, and why a lower probability is 0, for any criterion alike."""
    notes = tie_notes(results)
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
