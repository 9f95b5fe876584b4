"""The inverse question: how large a proportion can be promised. It is ours, and no paper's."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import filterfalse, product
from typing import TYPE_CHECKING, Annotated, Generic, Literal, cast

from npi_exact.analyses.pipeline.arithmetic import P_co, ReturnsByArithmetic
from npi_exact.analyses.pipeline.measure import CriterionProbability
from npi_exact.analyses.pipeline.performance import HeldOut, Performance, score
from npi_exact.analyses.pipeline.plan import ThresholdsByTest, make_plan, study_of
from npi_exact.analyses.pipeline.ranking import RankedResult, Ranking, rankings_field
from npi_exact.analyses.pipeline.rows import papers_criterion
from npi_exact.analyses.pipeline.setup import BootstrapOptions, set_up
from npi_exact.analyses.pipeline.verdicts import SignificanceTest
from npi_exact.core.arithmetic import Arithmetic, Probability, greater
from npi_exact.core.criterion import Criterion, PerGroup, Sweep
from npi_exact.core.parsing import Number, proportion
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Study
from npi_exact.errors import InputError
from npi_exact.progress import tracked
from npi_exact.report import fields, tables
from npi_exact.report.fields import optional, record, rows
from npi_exact.thresholds.fitting import ThresholdSelector
from npi_exact.thresholds.methods import ThresholdMethod

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate  # noqa: F401


@dataclass(frozen=True)
class Promise(Generic[P_co]):
    """The largest proportion that one test can promise for one m.

    Attributes
    ----------
    proportion : Fraction or None
        The proportion, or None if the test can promise none.
    performance : Performance
        The test at that proportion or, if there is none, at one correct diagnosis in each group.
    """

    performance: Annotated[Performance[P_co], record(Performance, merged=True)]
    proportion: Annotated[Fraction | None, optional(fields.NUMBER, tables.NumericCell("none"))]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PromiseRanking(Ranking[Performance[Probability], HeldOut[Probability]]):
    """A `Ranking` at the largest proportion that can be promised, once optimism is allowed for.

    Attributes
    ----------
    m, order, unbeaten, test, leaders, firm, rival, p_value, beats_chance
        As in `Ranking`.
    held_out, interval, combinations
        As in `Ranking`.
    proportion : Fraction or None
        The largest at which the first test's corrected lower probability reaches the level. If
        there is none, the ranking is for one correct diagnosis in each group.
    performances : tuple of Performance
        Each test at that proportion.
    combined : tuple of Promise
        Each combination's own largest proportion, by its corrected lower probability.
    """

    proportion: Annotated[Fraction | None, optional(fields.NUMBER)]
    performances: Annotated[tuple[Performance[Probability], ...], rows(Performance)]
    combined: Annotated[tuple[Promise[Probability], ...], rows(Promise)] = ()

    def _promise_of(self, test: str) -> Promise[Probability]:
        return Promise(next(row for row in self.performances if row.test == test), self.proportion)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Promises(RankedResult[Performance[Probability], HeldOut[Probability]], Generic[P_co]):
    """The result of `promise`.

    Attributes
    ----------
    results : tuple of Promise
        One for each test and m, test by test.
    rankings : tuple of PromiseRanking
        For each m, the promise to make, and the test to make it with.
    chance, bootstrap
        As in `Comparison`.
    probability : Fraction
        The lower probability to be reached.
    plan : DiagnosisPlan
        The options, as checked.
    study : Study
        The data.
    notes : tuple of str
        Warnings, and what was done in reading the data.
    approximate : bool
        Whether the probabilities come from the float path.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"CK": ["70/82", "32/38"]})
    >>> result = npi.promise(counts, probability=0.9, m=20)
    >>> performance = result.results[0].performance
    >>> performance.required, performance.lower >= result.probability
    ((13, 13), True)
    """

    probability: Annotated[Fraction, fields.NUMBER]
    results: Annotated[tuple[Promise[P_co], ...], rows(Promise)]
    _selectors: Sequence[ThresholdSelector]
    _arithmetic: Arithmetic

    @cached_property
    def rankings(
        self,
    ) -> Annotated[tuple[PromiseRanking, ...], rankings_field(PromiseRanking, HeldOut)]:
        """For each m, the first single test's promise, and each combination's own."""
        of_combinations = [(test, self._largest_kept(test)) for test in self.study.combinations]
        return tuple(
            replace(
                first, combined=tuple(by_m[m]._promise_of(test) for test, by_m in of_combinations)
            )
            if of_combinations
            else first
            for m, first in self._largest_kept(None).items()
        )

    def _largest_kept(self, combination: str | None) -> dict[tuple[int, ...], PromiseRanking]:
        """For each m, the ranking at the largest proportion that survives correction for optimism.

        It is the promise of a `combination` or, if that is None, of the first single test. The
        answer is mostly just below the uncorrected promise. So the search goes down from there in
        steps that double, and then bisects. Every m of a sweep takes its step at once, as they
        share the work of resampling.
        """
        tests = {combination} if combination else set(self.study._single_tests)
        # The `reached` proportion can be promised, and none above the `highest`.
        reached = dict.fromkeys(self.plan.m, Fraction(0))
        highest = reached.copy()
        for promise in self.results:
            if promise.performance.test in tests:
                m = promise.performance.m
                highest[m] = max(highest[m], promise.proportion or Fraction(0))
        kept, drop = {}, 0
        # Try drop // 2 people fewer than the highest, but never below the middle of the range.
        while trials := {
            m: _step_up(max(highest[m] - Fraction(drop // 2, max(m)), (low + highest[m]) / 2), m)
            for m, low in reached.items()
            if low < highest[m]
        }:
            for m, tried in self._ranked_at(trials).items():
                if self._can_promise(tried, combination):
                    reached[m], kept[m] = trials[m], tried
                else:
                    # The next smaller proportion that asks for fewer people in some group.
                    highest[m] = max(Fraction(math.ceil(trials[m] * x) - 1, x) for x in m)
            drop = max(2 * drop, 1)
        # Where nothing can be promised, the tests are ranked by getting one person right.
        least = self._ranked_at({m: Fraction(0) for m in self.plan.m if m not in kept})
        return {m: kept.get(m) or least[m] for m in self.plan.m}

    def _ranked_at(
        self, proportions: Mapping[tuple[int, ...], Fraction]
    ) -> dict[tuple[int, ...], PromiseRanking]:
        """For each m, the ranking at its proportion, with thresholds fitted to that anew."""
        criteria = [_common(m, tried or Fraction(1, max(m))) for m, tried in proportions.items()]
        inference, rankings = self._inference and self._inference.for_criteria(criteria), {}
        for criterion, tried in zip(criteria, proportions.values(), strict=True):
            options = self.plan.rule, criterion, self._arithmetic, inference
            performances = tuple(score(selector, *options) for selector in self._selectors)
            rankings[criterion.m] = PromiseRanking(
                **self._ranked(criterion.m, performances, inference),
                proportion=tried or None,
                performances=performances,
            )
        return rankings

    def _can_promise(self, tried: PromiseRanking, combination: str | None) -> bool:
        """Whether a test's lower probability reaches the level, as observed and as corrected.

        Its own corrected bounds must do so too, as the table may show them.
        """
        row = tried._promise_of(combination or tried.test).performance
        all_bounds = row, row.held_out, None if combination else tried.held_out
        return not any(bounds and greater(self.probability, bounds.lower) for bounds in all_bounds)

    def _rows(self) -> list[Performance[P_co]]:
        return [promise.performance for promise in self.results]

    _measured_rows = _rows

    def _significance(
        self, a: Performance[Probability], b: Performance[Probability]
    ) -> SignificanceTest[Performance[Probability]] | None:
        """The test of two tests' difference at one proportion, with resamples fitted to that."""
        inference = a._inference or (self._inference and self._inference.under(a.criterion))
        return SignificanceTest(self._measure, inference, a, b) if inference else None

    def _measured_at(
        self, ranking: Ranking[Performance[Probability], HeldOut[Probability]]
    ) -> list[Performance[Probability]]:
        return list(cast(PromiseRanking, ranking).performances)


@ReturnsByArithmetic[Promises[Fraction], "Promises[Estimate]"]()
def promise(
    data: Study | Data,
    *,
    probability: Number,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: Literal["exact", "float"] = "exact",
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
) -> Promises[Probability]:
    """Find the largest proportion, common to all groups, that each test can promise.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    probability : number
        The lower probability with which that proportion must be diagnosed correctly.
    m, m_per_group
        As for `compare`.
    thresholds : ThresholdMethod, optional
        As for `compare`, but not `"upper"`. By default they are optimised for each proportion.
    at, inside, groups, decreasing, arithmetic, held_out, resample, seed
        As for `compare`.

    Returns
    -------
    Promises
        The proportion for each test and m.

    Notes
    -----
    This inverse of `compare` is ours, and no paper's.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"CK": ["70/82", "32/38"]})
    >>> npi.promise(counts, probability=0.9, m=20).results[0].proportion
    Fraction(13, 20)
    """
    study = study_of(data, groups, decreasing, at)
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, arithmetic)
    if plan.thresholds == "upper":
        raise InputError(
            "a promise rests on the lower probability, so thresholds cannot be 'upper'"
        )
    level = proportion(probability, "the probability")
    # Thresholds fitted to another aim may suit a larger proportion better than a smaller.
    is_monotone = plan.thresholds == "lower" or not plan.method.needs_criterion
    largest = max(max(plan.m))
    calculator = plan.checked_arithmetic(largest.bit_length() if is_monotone else largest)
    selectors = plan.selectors(calculator)
    promises = []
    for selector, sizes in tracked(list(product(selectors, plan.m))):
        assess = partial(score, selector, plan.rule, arithmetic=calculator)
        promises.append(_largest(assess, sizes, level, is_monotone))
    # The promised proportions stay fixed in the resamples.
    criteria: dict[str, list[Criterion]] = {test: [] for test in study.tests}
    for promised in promises:
        criteria[promised.performance.test].append(papers_criterion(promised.performance))
    # The search for the promise to make mostly ends within three trials.
    options = BootstrapOptions(held_out, resample, seed)
    setup = set_up(plan, selectors, criteria, options, further_fits=3 * len(selectors))
    return Promises(
        **setup.common_fields(),
        probability=level,
        results=tuple(
            Promise(replace(promised.performance, _inference=setup.inference), promised.proportion)
            for promised in promises
        ),
        _measure=CriterionProbability(plan.rule),
        _inference=setup.inference,
        _selectors=selectors,
        _arithmetic=calculator,
    )


def _common(m: tuple[int, ...], promised: Fraction) -> Criterion:
    """The criterion that asks for the same proportion of every group."""
    return Criterion.of(m, [promised] * len(m))


def _step_up(promised: Fraction, m: tuple[int, ...]) -> Fraction:
    """The largest proportion that asks for no more people than this one."""
    return min(Fraction(math.ceil(promised * size), size) for size in m)


def _largest(
    assess: Callable[[Criterion], Performance],
    m: tuple[int, ...],
    level: Fraction,
    is_monotone: bool,
) -> Promise:
    """The largest proportion whose lower probability reaches the `level`.

    The criterion changes only at multiples of 1 / m, for some group's m. If the probability
    `is_monotone`, never rising with the proportion, bisection finds the last that will do.
    Otherwise all are tried, from the top down.
    """

    def at(promised: Fraction) -> Performance:
        return assess(_common(m, promised))

    def best_multiple(size: int) -> Fraction:
        def falls_short(v: int) -> bool:
            return greater(level, at(Fraction(v, size)).lower)

        if is_monotone:
            return Fraction(bisect_left(range(1, size + 1), True, key=falls_short), size)
        return Fraction(next(filterfalse(falls_short, range(size, 0, -1)), 0), size)

    best = max(map(best_multiple, set(m)))
    return Promise(at(best or Fraction(1, max(m))), best or None)
