"""Weighted totals: bounds on one test making more correct diagnoses than another.

`core.leads` has the probabilities, and their sources.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Annotated

from npi_exact import limits
from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.measure import ExpectedTotal
from npi_exact.analyses.pipeline.pairs import (
    PairwiseResult,
    check_pair_options,
    comparisons_field,
    pairs_of,
    stored_pairs,
)
from npi_exact.analyses.pipeline.performance import HeldOut, tie_notes
from npi_exact.analyses.pipeline.plan import (
    DiagnosisPlan,
    ThresholdsByTest,
    make_plan,
    study_of,
    with_binary_tests_fixed,
)
from npi_exact.analyses.pipeline.ranking import Ranking, rankings_field
from npi_exact.analyses.pipeline.rows import ClassifiedRow
from npi_exact.analyses.pipeline.setup import BootstrapOptions, set_up
from npi_exact.analyses.pipeline.verdicts import TestedRow, conclusion
from npi_exact.core import bounds, criterion, equations, parsing
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.core.row import on_first_use
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, listed, option, option_context
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.methods import ThresholdMethod

_OnlyOne = Annotated[tuple[int, ...] | None, fields.optional(fields.COUNTS)]


@dataclass(frozen=True)
class HeldOutLead:
    """A `Lead` with the counts corrected for their optimism, as the bootstrap estimates it.

    Attributes
    ----------
    greater, at_least : Bounds
        The bounds on the first test's total being greater than the second's, or at least as great.
    only_first, only_second : tuple of int or None
        With paired bounds, the corrected counts of people whom only that test classifies correctly.
    """

    greater: Annotated[bounds.Bounds, fields.BOUNDS]
    at_least: Annotated[bounds.Bounds, fields.BOUNDS]
    only_first: _OnlyOne
    only_second: _OnlyOne


_OptionalLead = Annotated[HeldOutLead | None, fields.optional(fields.record(HeldOutLead))]


@dataclass(frozen=True, eq=False)
class _LeadCounter:
    """Bounds a lead in the total with these whole `weights`, of tests that may be `paired`.

    A `HeldOutLead` holds just the bounds and the discordant counts, so `observed` gives one too.
    """

    plan: DiagnosisPlan
    weights: tuple[int, ...]
    paired: bool

    def observed(self, a: ClassifiedRow, b: ClassifiedRow) -> HeldOutLead:
        if self.paired:
            return self._bounds(discordance(self.plan.study, self.plan.rule, a, b), a.m)
        return self._bounds(self._independent(a, a.correct, b, b.correct), a.m)

    def held_out(
        self, inference: Inference, a: ClassifiedRow, b: ClassifiedRow
    ) -> HeldOutLead | None:
        """The lead at counts corrected for optimism and rounded. None if nothing was fitted."""
        if self.paired:
            corrected = inference.held_out_discordance(a, b)
            return self._bounds(corrected, a.m) if corrected else None
        if not any(inference.held_out(row.test, row.criterion) for row in (a, b)):
            return None
        of_a, of_b = (list(map(round, inference.expected_counts(row))) for row in (a, b))
        return self._bounds(self._independent(a, of_a, b, of_b), a.m)

    def _independent(
        self, a: ClassifiedRow, correct_a: Sequence[int], b: ClassifiedRow, correct_b: Sequence[int]
    ) -> list[Independent]:
        """Each group's n and its lower and upper k, for two tests taken as independent."""
        k_a, k_b = (
            zip(*equations.intervals(self.plan.rule, correct), strict=True)
            for correct in (correct_a, correct_b)
        )
        return list(map(Independent, a.n, k_a, b.n, k_b))

    def _bounds(self, groups: Sequence[Paired | Independent], m: tuple[int, ...]) -> HeldOutLead:
        """The bounds on a lead of at least 1 and of at least 0, with any discordant counts."""
        greater, at_least = lead_bounds(groups, m, self.weights, margins=(1, 0))
        paired = [group for group in groups if isinstance(group, Paired)]
        only_first = tuple(group.only_a for group in paired)
        only_second = tuple(group.only_b for group in paired)
        return HeldOutLead(greater, at_least, only_first or None, only_second or None)


class _Total(ExpectedTotal):
    """The weighted total. It has no bounds of its own, and so none to correct."""

    def held_out_of_first(self, inference: Inference, row: ClassifiedRow) -> None:
        return None

    def interval(self, inference: Inference, row: ClassifiedRow, was_chosen: bool = False) -> None:
        return None


@dataclass(frozen=True, eq=False, repr=False)
class Lead(TestedRow[Classification]):
    """Bounds on one test's weighted total of correct diagnoses exceeding another's.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    m : tuple of int
        The number of future individuals in each group.
    greater : Bounds
        The bounds on the first test's total being greater than the second's.
    at_least : Bounds
        The bounds on its being at least as great.
    only_first, only_second : tuple of int or None
        With paired bounds, the people of each group whom only that test classified correctly.
    better : str or None
        The test with the larger weighted total at the observed proportions, if they differ.
    p_value : float or None
        The two-sided p-value of the difference in their expected totals, corrected for optimism.
    firm : bool or None
        Whether that is at most 0.05, in favour of the `better` test. Both are None for NPI alone.
    held_out : HeldOutLead or None
        The bounds corrected for optimism, if either test's thresholds were fitted and the study was
        resampled.
    predicted : HeldOutLead or None
        In a validation, the bounds that the first data set led one to expect.
    """

    tests: fields.Pair
    m: fields.FutureSizes
    greater: Annotated[bounds.Bounds, fields.BOUNDS]
    at_least: Annotated[bounds.Bounds, fields.BOUNDS]
    only_first: _OnlyOne = None
    only_second: _OnlyOne = None
    better: fields.OptionalText = None
    _counter: _LeadCounter = field(kw_only=True)

    @on_first_use
    def held_out(self) -> _OptionalLead:
        if (pair := self._significance) is None:
            return None
        return self._counter.held_out(pair.inference, pair.a, pair.b)

    @on_first_use
    def predicted(self) -> _OptionalLead:
        first = self._counter.plan.fitted_on
        if self._significance is None or not isinstance(first, Totals):
            return None
        return first._prediction(self._counter, self.tests, self.m)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Totals(PairwiseResult[Lead, Classification, HeldOut[Fraction]]):
    """The result of `totals`.

    Attributes
    ----------
    results : tuple of Classification
        One for each test and m, test by test.
    comparisons : tuple of Lead
        One for each pair of tests and m, pair by pair.
    rankings : tuple of Ranking
        One for each m.
    chance, bootstrap, against, all_pairs
        As in `Comparison`.
    weights : tuple of Fraction
        The weight of each group.
    proportions : tuple of Fraction or None
        Those for which thresholds were chosen, if any.
    paired : bool
        Whether the bounds use that the tests were made on the same people.
    stored_comparisons : tuple
        Those that JSON and CSV list.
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
    >>> counts = npi.from_counts({"A": ["8/10"] * 2, "B": ["6/10"] * 2})
    >>> result = npi.totals(counts, m=1)
    >>> result.results[0].correct, result.comparisons[0].tests, result.paired
    ((8, 8), ('A', 'B'), False)
    """

    weights: fields.Numbers
    proportions: Annotated[tuple[Fraction, ...] | None, fields.optional(fields.each(fields.NUMBER))]
    paired: fields.Flag = False
    results: Annotated[tuple[Classification, ...], fields.rows(Classification)]

    @cached_property
    def rankings(
        self,
    ) -> Annotated[
        tuple[Ranking[Classification, HeldOut[Fraction]], ...],
        rankings_field(Ranking, HeldOutLead),  # Schema 3 had a corrected lead there.
    ]:
        return tuple(Ranking(**ranked) for ranked in self._ranked_at_each_m())

    @cached_property
    def comparisons(self) -> Annotated[tuple[Lead, ...], comparisons_field(Lead)]:
        return self._compared(self._pairs())

    def _listed(self, most_tests: int) -> tuple[Lead, ...]:
        """The pairs to list: all, or above `most_tests` only those with the first test."""
        return self.comparisons if self._lists_pairs(most_tests) else self._against_first

    @cached_property
    def _against_first(self) -> tuple[Lead, ...]:
        return self._compared(pairs_of(self.study, self._ranking_for(max(self.plan.m)).test))

    @cached_property
    def _counter(self) -> _LeadCounter:
        return _LeadCounter(self.plan, _whole(self.weights), self.paired)

    def _rows(self) -> Sequence[Classification]:
        return self.results

    _measured_rows = _rows

    def _compared(self, pairs: Sequence[tuple[str, str]]) -> tuple[Lead, ...]:
        _check_size(self.plan, self.weights, len(pairs))
        steps = tracked(self._rows_in_pairs(pairs), activity="Comparing")
        return tuple(self._compare(a, b) for a, b in steps)

    def _compare(self, a: Classification, b: Classification) -> Lead:
        tests, observed = (a.test, b.test), self._counter.observed(a, b)
        return Lead(
            tests,
            a.m,
            observed.greater,
            observed.at_least,
            observed.only_first,
            observed.only_second,
            conclusion(tests, self._measure.observed(a), self._measure.observed(b)).better,
            _significance=self._significance(a, b),
            _counter=self._counter,
        )

    def _asks_the_same(self, validation: _LeadCounter, m: tuple[int, ...]) -> bool:
        """Whether a validation has these weights, this pairing, and an m of this sweep."""
        is_alike = (validation.weights, validation.paired) == (self._counter.weights, self.paired)
        return is_alike and m in self.plan.m

    def _in_first_data_set(self, lead: Lead) -> HeldOutLead | None:
        """In a validation, the exact bounds that the same lead had in the first data set."""
        first = self.plan.fitted_on
        if not (isinstance(first, Totals) and first._asks_the_same(self._counter, lead.m)):
            return None
        a, b = (first._row(test, lead.m) for test in lead.tests)
        return first._counter.observed(a, b)

    def _prediction(
        self, validation: _LeadCounter, tests: tuple[str, str], m: tuple[int, ...]
    ) -> HeldOutLead | None:
        """What these data expect of a pair's lead, if the validation asks the same question."""
        counter = self._counter
        if not (self._asks_the_same(validation, m) and self.bootstrap and self._inference):
            return None
        a, b = (self._row(test, m) for test in tests)
        return counter.held_out(self._inference, a, b) or counter.observed(a, b)


def totals(
    data: Study | Data,
    *,
    m: criterion.Sweep | None = None,
    m_per_group: criterion.PerGroup | None = None,
    weights: Iterable[parsing.Number] | None = None,
    independent: bool = False,
    proportions: criterion.Proportions | None = None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
    against: str | None = None,
    all_pairs: bool = False,
) -> Totals:
    """Compare tests by their weighted totals of correct diagnoses among future individuals.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    m, m_per_group
        As for `compare`.
    weights : sequence of numbers, optional
        The weight of a correct diagnosis in each group. By default all are equal.
    independent : bool, default False
        Take the tests as independent, even if the study is paired.
    proportions : number or sequence of numbers, optional
        As for `compare`. They serve only to choose NPI thresholds.
    thresholds : ThresholdMethod, optional
        As for `compare`. The default is `"youden"`, or `"lower"` if `proportions` are given.
    at, inside, groups, decreasing, held_out, resample, seed, against, all_pairs
        As for `compare`.

    Returns
    -------
    Totals
        The bounds for each pair of tests.

    Notes
    -----
    The bounds for independent tests are those of Alabdulhadi, Coolen and Coolen-Maturi (2019). The
    paired bounds are ours.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"A": ["8/10"] * 2, "B": ["6/10"] * 2})
    >>> npi.totals(counts, m=1).comparisons[0].greater
    Bounds(lower=5376/14641, upper=7785/14641)
    """
    default = "youden" if proportions is None else "lower"
    check_booleans(independent=independent)
    study = study_of(data, groups, decreasing, at)
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, default_method=default)
    if thresholds is None and proportions is None:
        plan = with_binary_tests_fixed(plan)
    n_groups = len(study.groups)
    if len(study.tests) < 2:
        raise InputError(f"totals need two or more tests, not only {listed(study.tests)}")
    required_proportions = (
        None if proportions is None else criterion.parse_proportions(proportions, n_groups)
    )
    parsed_weights = _weights(weights, n_groups)
    check_pair_options(plan, against, all_pairs)
    pairs = stored_pairs(study, against, all_pairs)
    _check_size(plan, parsed_weights, pairs)

    selectors = plan.selectors(plan.checked_exact_arithmetic())
    if required_proportions is None and any(selector.needs_criterion for selector in selectors):
        raise InputError(f"thresholds by {plan.thresholds!r} need {option('proportions')}")
    if required_proportions and not (
        plan.fitted_on or any(selector.needs_criterion for selector in selectors)
    ):
        raise InputError(
            f"{option('proportions')} has no effect, as no test's thresholds are fitted to them"
        )
    criteria = [
        criterion.Criterion.of(sizes, required_proportions or [Fraction(1)] * n_groups)
        for sizes in plan.m
    ]
    paired = study.paired and not independent
    options = BootstrapOptions(held_out, resample, seed)
    setup = set_up(plan, selectors, criteria, options, further_fits=2 * pairs if paired else 0)
    results = tuple(
        Classification._of(selector, at_one_m, setup.inference)
        for selector in selectors
        for at_one_m in criteria
    )
    return Totals(
        **setup.common_fields(*tie_notes(results)),
        weights=parsed_weights,
        proportions=required_proportions,
        paired=paired,
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        _measure=_Total(_whole(parsed_weights)),
        _inference=setup.inference,
    )


def _check_size(plan: DiagnosisPlan, weights: Sequence[Fraction], pairs: int) -> None:
    n = max(test.n for test in plan.study.tests.values())
    limits.check_totals_size(n, max(plan.m), _whole(weights), times=pairs * len(plan.m))


def _whole(weights: Sequence[Fraction]) -> tuple[int, ...]:
    """The least whole numbers in the same ratios."""
    unit = Fraction(
        math.gcd(*(w.numerator for w in weights)), math.lcm(*(w.denominator for w in weights))
    )
    return tuple(int(weight / unit) for weight in weights)


@option_context("weights")
def _weights(given: Iterable[parsing.Number] | None, groups: int) -> tuple[Fraction, ...]:
    typed = [1] * groups if given is None else criterion.comma_list(given, "weights")
    weights = tuple(parsing.snapped(weight, "a weight") for weight in typed)
    if len(weights) != groups:
        raise InputError(f"{groups} groups need {groups} weights, not {listed(typed)}")
    if min(weights) < 0 or not any(weights):
        raise InputError(f"weights must not be negative or all 0, as {listed(typed)} are")
    return weights
