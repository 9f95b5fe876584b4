"""The test that an analysis puts first, what to expect of it, and the pairs that it compares."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from npi_exact import limits
from npi_exact.analyses import performance
from npi_exact.analyses.inference import AgainstChance, Inference
from npi_exact.analyses.performance import Classification, Performance
from npi_exact.analyses.plan import DiagnosisPlan, PlannedResult, check_pairs
from npi_exact.analyses.result import analysis_of
from npi_exact.analyses.sampling_error import Difference, OptionalInterval, WeightedTotal
from npi_exact.core import equations
from npi_exact.core.arithmetic import AnyBounds, Probability
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.data.study import Counts, Study
from npi_exact.errors import InputError, check_booleans, one_of, option, option_context
from npi_exact.floats.log_tails import CEILING, minus_log_tails
from npi_exact.floats.tails import Floats
from npi_exact.frozen import deferred, on_first_use
from npi_exact.report import fields

_ANY_ROW = fields.FieldSerializer({"type": "object"}, fields.to_json)


@dataclass(frozen=True)
class CombinationLead:
    """A combination set against a ranking's test, by the held-out figures of both.

    Attributes
    ----------
    test : str
        The combination's name.
    is_ahead : bool
        Whether its figures are the better.
    p_value : float or None
        The two-sided p-value of the difference: the larger of those with and without allowing for
        the choice of that test, or 1 if they point opposite ways. None if nothing was resampled.
    """

    test: fields.Text
    is_ahead: fields.Flag
    p_value: fields.Approximation


@dataclass(frozen=True)
class Ranking:
    """The order of the tests for one m, and what to expect of the first.

    The attributes from `firm` on lie outside NPI, and are None with `held_out=False`.

    Attributes
    ----------
    m : tuple of int
        The number of future individuals in each group.
    order : tuple of str
        The tests, from the largest lower probability down. `totals` ranks them by the observed
        weighted total, and `accuracy` by Youden's index.
    unbeaten : tuple of str
        The tests over which no other has a weak or a strong indication, or a larger total or index.
    test : str
        The test to which the rest applies: the first that is no combination or, in a validation,
        the first data set's.
    leaders : tuple of str
        The single tests that are unbeaten by any other single test.
    firm : bool or None
        Whether it is firmly better than every other single test.
    rival : str or None
        The other test over which its lead is the least significant.
    p_value : float or None
        The two-sided p-value of that lead.
    beats_chance : bool or None
        Whether it is significantly better than chance, allowing for the number of tests.
    held_out : HeldOut, Area, HeldOutLead or None
        Its figures, corrected for its being chosen too. In `roc` they are its AUC or VUS, and in
        `totals` its lead over the second test. None if nothing was chosen or resampled.
    interval : ConfidenceInterval or None
        A 95% confidence interval about those figures. `totals` has none.
    combinations : tuple of CombinationLead or None
        Each combination against that test.
    """

    m: fields.FutureSizes
    order: fields.Texts
    unbeaten: fields.Texts
    test: fields.Text = ""
    leaders: fields.Texts = ()
    firm: fields.OptionalFlag = on_first_use()
    rival: fields.OptionalText = on_first_use()
    p_value: fields.Approximation = on_first_use()
    beats_chance: fields.OptionalFlag = on_first_use()
    held_out: Annotated[Any, fields.optional(_ANY_ROW)] = on_first_use()
    interval: OptionalInterval = on_first_use()
    combinations: Annotated[
        tuple[CombinationLead, ...] | None, fields.optional(fields.rows(CombinationLead))
    ] = on_first_use()


class Order(NamedTuple):
    """Tests in order, of which the `test` is the one to report on."""

    m: tuple[int, ...]
    order: tuple[str, ...]
    unbeaten: tuple[str, ...]
    test: str
    leaders: tuple[str, ...]

    @classmethod
    def by_bounds(
        cls, plan: DiagnosisPlan, m: tuple[int, ...], bounds: Mapping[str, AnyBounds]
    ) -> Self:
        single = {test: bounds[test] for test in plan.study._single_tests}
        order, leaders = performance.best_first(bounds), performance.unbeaten(single)
        unbeaten = performance.unbeaten(bounds) if plan.study.combinations else leaders
        return cls(m, order, unbeaten, _chosen_before(plan, m) or leaders[0], leaders)

    @classmethod
    def by_value(
        cls, plan: DiagnosisPlan, m: tuple[int, ...], values: Mapping[str, Fraction]
    ) -> Self:
        order = tuple(sorted(values, key=values.__getitem__, reverse=True))
        single = [test for test in order if test not in plan.study.combinations]
        level, leaders = (
            tuple(t for t in own if values[t] == values[own[0]]) for own in (order, single)
        )
        return cls(m, order, level, _chosen_before(plan, m) or leaders[0], leaders)

    def tested(
        self,
        inference: Inference | None,
        is_ahead_of: Callable[[str], bool],
        lead_over: Callable[[Inference, str], Difference],
        lead_of_combination: Callable[[Inference, str], Difference],
    ) -> dict[str, Any]:
        """The fields of a `Ranking`, up to its held-out figures."""
        if inference is None:
            return self._asdict()
        single = [test for test in self.order if test not in inference.study.combinations]

        def against_first(test: str) -> CombinationLead:
            # The first test's own figures err high, and those that allow for its choice low.
            own, chosen = lead_over(inference, test), lead_of_combination(inference, test)
            p_value = own.p_value
            if p_value is not None and chosen.p_value is not None:
                agree = own.estimate * chosen.estimate < 0
                p_value = max(p_value, chosen.p_value) if agree else 1.0
            return CombinationLead(test, chosen.estimate > 0, p_value)

        @cache
        def closest() -> tuple[bool | None, str | None, float | None]:
            leads = {t: lead_over(inference, t) for t in single if t != self.test}
            is_firm = {t: is_ahead_of(t) and lead.is_firm(True) for t, lead in leads.items()}
            if not leads:
                return None, None, None
            rival = min(leads, key=lambda t: (is_firm[t], leads[t].statistic))
            return is_firm[rival], rival, leads[rival].p_value

        return self._asdict() | {
            "firm": deferred(lambda: closest()[0]),
            "rival": deferred(lambda: closest()[1]),
            "p_value": deferred(lambda: closest()[2]),
            "combinations": deferred(
                lambda: tuple(map(against_first, inference.study.combinations))
            ),
            "beats_chance": deferred(
                lambda: inference.chance and self.test in inference.chance.better
            ),
        }


def first_ranking(plan: DiagnosisPlan, m: tuple[int, ...]) -> Ranking | None:
    """In a validation, the first data set's ranking for this m, or else its last."""
    rankings = getattr(plan.fitted_on, "rankings", ())
    return next((each for each in rankings if each.m == m), rankings[-1] if rankings else None)


def _chosen_before(plan: DiagnosisPlan, m: tuple[int, ...]) -> str | None:
    first = first_ranking(plan, m)
    tests = (first.test, *first.order) if first else ()
    return next((test for test in tests if test in plan.study._single_tests), None)


def validates(plan: DiagnosisPlan) -> bool:
    """Whether other data chose the test, as well as the thresholds."""
    return isinstance(plan.fitted_on, RankedResult)


def first_row(plan: DiagnosisPlan, test: str, m: tuple[int, ...]) -> Any:
    """In a validation, the first data set's row from which a test has its thresholds."""
    return plan.fitted_on._row(test, m if m in plan.fitted_on.plan.m else None)


def predicted_counts(
    plan: DiagnosisPlan, test: str, m: tuple[int, ...]
) -> tuple[Fraction, ...] | None:
    """In a validation, a test's counts in the first data set, corrected for what that chose."""
    row, ranking = first_row(plan, test, m), first_ranking(plan, m)
    # Other analyses rank by other figures, or at other thresholds.
    if ranking is None or analysis_of(plan.fitted_on).name not in ("compare", "accuracy"):
        return None
    if held_out := (ranking if ranking.test == test else row).held_out:
        return tuple(held_out.correct)
    is_chosen = (
        row.method != "given"
        or test in plan.fitted_on.study._fitted_combinations
        or (ranking.test == test and len(ranking.order) > 1)
    )
    return None if is_chosen else tuple(map(Fraction, row.correct))


def by_criterion(
    plan: DiagnosisPlan, rows: Sequence[Performance[Probability]], inference: Inference | None
) -> dict[str, Any]:
    """The fields of a `Ranking` of the tests' performances under one criterion."""
    by_test = {row.test: row for row in rows}
    order = Order.by_bounds(plan, rows[0].m, {row.test: row.bounds for row in rows})
    first, score = by_test[order.test], LowerProbability(plan.rule)
    return order.tested(
        inference,
        lambda other: equations.indication(first.bounds, by_test[other].bounds) != "none",
        lambda own, other: performance.criterion_lead(own, first, by_test[other]),
        lambda own, other: performance.criterion_lead(
            own, by_test[other], first, own.held_out_of_first(first, score)
        ),
    ) | expected(first, inference, score)


def expected(
    row: Performance[Probability], inference: Inference | None, score: Any
) -> dict[str, Any]:
    """The `held_out` and the `interval` of a test that came first by a score."""
    if inference is None:
        return {}
    held_out = cache(lambda: performance.at_counts(row, inference.held_out_of_first(row, score)))
    interval = deferred(lambda: performance.confidence_interval(row, held_out()))
    return {"held_out": deferred(held_out), "interval": interval}


@dataclass(frozen=True)
class LowerProbability:
    """Scores resamples by the logarithm of their lower probability."""

    rule: Rule

    def __call__(self, criterion: Criterion, n: tuple[int, ...], correct: Counts) -> Floats:
        intervals = equations.intervals(self.rule, list(correct.T)).lower
        groups = zip(n, *criterion, intervals, strict=True)
        return np.sum([_log_tails(*group)[k.clip(0)] for *group, k in groups], axis=0)  # type: ignore[no-any-return]


@lru_cache(maxsize=8)
def _log_tails(n: int, m: int, required: int) -> Floats:
    """Tests are ranked under one criterion at a time, and share its groups' tables."""
    return -np.minimum(minus_log_tails(n, m, [required])[0], CEILING)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class ExpectedTotal:
    """The weighted total of correct diagnoses among m per group, or Youden's index."""

    weights: tuple[int, ...] | None = None

    def worth(self, m: tuple[int, ...]) -> list[Fraction]:
        """What each group's proportion correct adds to the total, up to a factor."""
        worth = [1] * len(m) if self.weights is None else list(map(int.__mul__, self.weights, m))
        return [Fraction(each, max(worth)) for each in worth]

    def observed(self, row: Classification) -> Fraction:
        return self.at(row, row.correct)

    def at(self, row: Classification, correct: Sequence[Fraction | int]) -> Fraction:
        groups = zip(self.worth(row.m), correct, row.n, strict=True)
        return sum((worth * s / n for worth, s, n in groups), Fraction(0))

    def __call__(self, criterion: Criterion, n: tuple[int, ...], correct: Counts) -> Floats:
        return (correct / n * np.array(self.worth(criterion.m), dtype=float)).sum(axis=1)  # type: ignore[no-any-return]

    def lead(
        self,
        inference: Inference,
        a: Classification,
        b: Classification,
        held_out_of_b: Sequence[Fraction] | None = None,
    ) -> Difference:
        worth = self.worth(a.m)
        measure = WeightedTotal(tuple(map(float, worth)))
        return inference.lead(a, b, measure, ["youden"] if min(worth) == 1 else [], held_out_of_b)

    def ranked(
        self, plan: DiagnosisPlan, rows: Sequence[Classification], inference: Inference | None
    ) -> dict[str, Any]:
        """The fields of a `Ranking`, up to its held-out figures."""
        by_test = {row.test: row for row in rows}
        totals = {row.test: self.observed(row) for row in rows}
        order = Order.by_value(plan, rows[0].m, totals)
        first = by_test[order.test]
        return order.tested(
            inference,
            lambda other: totals[order.test] > totals[other],
            lambda own, other: self.lead(own, first, by_test[other]),
            lambda own, other: self.lead(
                own, by_test[other], first, own.held_out_of_first(first, self)
            ),
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RankedResult(PlannedResult):
    """A result that puts a test first. `_inference` works out what lies beyond NPI."""

    _inference: Inference | None = field(default=None)

    @property
    def chance(
        self,
    ) -> Annotated[AgainstChance | None, fields.optional(fields.record(AgainstChance))]:
        """Which tests are better than chance, and whose data run the other way."""
        return self._inference.chance if self._inference else None

    @cached_property
    def rankings(self) -> Annotated[tuple[Ranking, ...], fields.rows(Ranking)]:
        """A `Ranking` for each m."""
        rows, steps = self._rows(), len(self.plan.m)
        return tuple(self._ranking(rows[step::steps]) for step in range(steps))

    def _ranking(self, rows: Sequence[Any]) -> Ranking:
        """Of each test's row for one m."""
        raise NotImplementedError


def check_pair_options(plan: DiagnosisPlan, against: str | None, all_pairs: bool) -> None:
    study = plan.study
    check_booleans(all_pairs=all_pairs)
    check_pairs(study, against=against is not None, all_pairs=all_pairs)
    if all_pairs and against is not None:
        raise InputError(f"give only one of {option('against')} and {option('all_pairs')}")
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    if all_pairs:
        _check_verdicts(study, len(plan.m))


def _check_verdicts(study: Study, steps: int) -> None:
    advice = f"compare them with one test, by {option('against')}"
    count = math.comb(len(study.tests), 2) * steps
    limits.check_limit(count, limits.VERDICTS, "a comparison has at most {} verdicts", advice)


def stored_pairs(study: Study, against: str | None, all_pairs: bool) -> int:
    """How many pairs JSON may list."""
    tests = len(study.tests)
    lists_all = against is None and (all_pairs or tests <= limits.TESTS_IN_STORED_PAIRS)
    return math.comb(tests, 2) if lists_all else tests - 1


def pairs_of(study: Study, against: str | None, steps: int = 1) -> list[tuple[str, str]]:
    """The pairs to compare, each in the order of the study's tests."""
    tests = list(study.tests)
    if against is None:
        _check_verdicts(study, steps)
        return list(combinations(tests, 2))
    place = tests.index(against)
    before, after = tests[:place], tests[place + 1 :]
    return [*((test, against) for test in before), *((against, test) for test in after)]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PairwiseResult(RankedResult):
    """A result that also compares the tests in pairs: all of them, or each `against` one."""

    against: fields.OptionalText = None
    all_pairs: fields.Flag = False

    def _lists_pairs(self, most_tests: int) -> bool:
        """Unasked, they are left out if there are more tests than that, or too many verdicts."""
        tests = len(self.study.tests)
        is_few = tests <= most_tests and math.comb(tests, 2) * len(self.plan.m) <= limits.VERDICTS
        return self.all_pairs or self.against is not None or is_few

    def _pairs(self) -> list[tuple[str, str]]:
        return pairs_of(self.study, self.against, len(self.plan.m))
