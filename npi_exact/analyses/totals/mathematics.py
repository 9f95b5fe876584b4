"""Weighted totals: bounds on one test making more correct diagnoses than another.

`core.leads` has the probabilities, and their sources.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any

from npi_exact import limits
from npi_exact.analyses import ranking
from npi_exact.analyses.combining import with_combinations_of
from npi_exact.analyses.inference import InferenceOptions
from npi_exact.analyses.optimism import Optimism, discordance_at
from npi_exact.analyses.performance import (
    Classification,
    held_out_discordance,
    significance,
    tie_notes,
)
from npi_exact.analyses.plan import (
    DiagnosisPlan,
    ThresholdMethod,
    ThresholdsByTest,
    make_plan,
    with_binary_tests_fixed,
)
from npi_exact.analyses.ranking import ExpectedTotal, PairwiseResult, Ranking
from npi_exact.core import bounds, criterion, equations, parsing
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, listed, option, option_context
from npi_exact.frozen import deferred, on_first_use
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.classifying import discordance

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

    def _reversed(self) -> "HeldOutLead":
        """The second test has more just when the first has not at least as many."""
        greater, at_least = self.at_least.complement(), self.greater.complement()
        return HeldOutLead(greater, at_least, self.only_second, self.only_first)


_OptionalLead = Annotated[HeldOutLead | None, fields.optional(fields.record(HeldOutLead))]


@dataclass(frozen=True)
class Lead:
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
        The held-out bounds, if either test's thresholds were fitted and the study was resampled.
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
    p_value: fields.Approximation = on_first_use()
    firm: fields.OptionalFlag = on_first_use()
    held_out: _OptionalLead = on_first_use()
    predicted: _OptionalLead = on_first_use()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Totals(PairwiseResult):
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
    def comparisons(self) -> tuple[Lead, ...]:
        """A `Lead` for each pair of tests and m, or for the pairs `against` one test."""
        return self._leads(self._pairs())

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[Lead, ...], replace(fields.rows(Lead), key="comparisons")]:
        return self._listed(limits.TESTS_IN_STORED_PAIRS)

    def _listed(self, most_tests: int) -> tuple[Lead, ...]:
        """Of more tests than that, only the pairs with the one that is first for the largest m."""
        return self.comparisons if self._lists_pairs(most_tests) else self._against_first

    @cached_property
    def _against_first(self) -> tuple[Lead, ...]:
        first = max(self.rankings, key=attrgetter("m")).test
        return self._leads(ranking.pairs_of(self.study, first))

    @cached_property
    def _total(self) -> ExpectedTotal:
        return ExpectedTotal(_whole(self.weights))

    def _leads(self, pairs: Sequence[tuple[str, str]]) -> tuple[Lead, ...]:
        _check_size(self.plan, self.weights, len(pairs))
        by_test = {test: list(own) for test, own in groupby(self.results, attrgetter("test"))}
        steps = [both for a, b in pairs for both in zip(by_test[a], by_test[b], strict=True)]
        return tuple(self._lead(a, b) for a, b in tracked(steps, activity="Comparing"))

    def _lead(self, a: Classification, b: Classification) -> Lead:
        tests, total, inference = (a.test, b.test), self._total, self._inference
        first, second = map(total.observed, (a, b))
        better = None if first == second else tests[first < second]
        held_out = predicted = None
        if inference and inference.optimism and any(map(inference.optimism.is_fitted, tests)):
            held_out = deferred(self._held_out, inference.optimism, a, b)
        if inference and isinstance(self.plan.fitted_on, Totals):
            predicted = deferred(self.plan.fitted_on._prediction, self, tests, a.m)
        return Lead(
            tests,
            a.m,
            **vars(self._bounds(self._groups(a, b), a.m)),
            better=better,
            **significance(
                tests, better, partial(total.lead, inference, a, b) if inference else None
            ),
            held_out=held_out,
            predicted=predicted,
        )

    def _groups(self, a: Classification, b: Classification) -> Sequence[Paired | Independent]:
        if self.paired:
            return discordance(self.study, self.plan.rule, a, b)
        return _independent(self.plan.rule, a.n, a.correct, b.n, b.correct)

    def _bounds(self, groups: Sequence[Any], m: tuple[int, ...]) -> HeldOutLead:
        greater, at_least = lead_bounds(groups, m, _whole(self.weights), margins=(1, 0))
        _, only_first, only_second = zip(*groups, strict=True) if self.paired else [None] * 3
        return HeldOutLead(greater, at_least, only_first, only_second)

    def _held_out(self, optimism: Optimism, a: Classification, b: Classification) -> HeldOutLead:
        if self.paired and (a.held_out or b.held_out):
            return self._bounds(held_out_discordance(optimism, a, b), a.m)
        return self._at_counts(a, (a.held_out or a).correct, b, (b.held_out or b).correct)

    def _at_counts(
        self, a: Classification, of_a: Sequence[Any], b: Classification, of_b: Sequence[Any]
    ) -> HeldOutLead:
        """The lead at other correct counts. Paired tests keep their number of discordant people."""
        if not self.paired:
            whole_a, whole_b = list(map(round, of_a)), list(map(round, of_b))
            return self._bounds(_independent(self.plan.rule, a.n, whole_a, b.n, whole_b), a.m)
        observed = discordance(self.study, self.plan.rule, a, b)
        return self._bounds(list(map(discordance_at, observed, of_a, of_b)), a.m)

    def _ranking(self, rows: Sequence[Classification]) -> Ranking:
        total, inference = self._total, self._inference
        ranked = total.ranked(self.plan, rows, inference)
        if not (inference and inference.chooses_test and (optimism := inference.optimism)):
            return Ranking(**ranked)
        single = [test for test in ranked["order"] if test not in self.study.combinations]
        a, b = (next(row for row in rows if row.test == test) for test in single[:2])
        return Ranking(**ranked, held_out=deferred(self._after_choice, optimism, a, b))

    def _after_choice(
        self, optimism: Optimism, a: Classification, b: Classification
    ) -> HeldOutLead:
        """The first test's lead over the second. Their being ranked can shrink it, down to 0."""
        own: list[Any] = [(row.held_out or row).correct for row in (a, b)]
        ranked = [
            optimism.held_out_of_rank(row.test, row.criterion, self._total, rank)
            for rank, row in enumerate((a, b))
        ]
        before, after = (self._total.at(a, x) - self._total.at(b, y) for x, y in (own, ranked))
        if after >= before or before <= 0:
            return self._held_out(optimism, a, b)
        share = min(before / (before - after), Fraction(1))
        of_a, of_b = (
            [x + share * (y - x) for x, y in zip(*both, strict=True)]
            for both in zip(own, ranked, strict=True)
        )
        return self._at_counts(a, of_a, b, of_b)

    def _prediction(
        self, validation: "Totals", tests: tuple[str, str], m: tuple[int, ...]
    ) -> HeldOutLead | None:
        """What these data expect of a pair's lead, if the validation asks the same question."""
        is_alike = (validation.weights, validation.paired) == (self.weights, self.paired)
        if not (is_alike and m in self.plan.m and self.bootstrap):
            return None
        (first,) = (each for each in self.rankings if each.m == m)
        single = [test for test in first.order if test not in self.study.combinations]
        if first.held_out and set(single[:2]) == set(tests):
            found: HeldOutLead = first.held_out
            return found if tests[0] == first.test else found._reversed()
        a, b = (self._row(test, m) for test in tests)
        return self._lead(a, b).held_out or self._bounds(self._groups(a, b), m)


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
    study = with_combinations_of(at, as_study(data, groups, decreasing))
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, default_method=default)
    if thresholds is None and proportions is None:
        plan = with_binary_tests_fixed(plan)
    count = len(study.groups)
    if len(study.tests) < 2:
        raise InputError(f"totals need two or more tests, not only {listed(study.tests)}")
    shares = None if proportions is None else criterion.parse_proportions(proportions, count)
    rational = _weights(weights, count)
    ranking.check_pair_options(plan, against, all_pairs)
    pairs = ranking.stored_pairs(study, against, all_pairs)
    _check_size(plan, rational, pairs)

    selectors = plan.selectors(plan.checked_exact_arithmetic())
    if shares is None and any(selector.needs_criterion for selector in selectors):
        raise InputError(f"thresholds by {plan.thresholds!r} need {option('proportions')}")
    if shares and not (plan.fitted_on or any(each.needs_criterion for each in selectors)):
        raise InputError(
            f"{option('proportions')} has no effect, as no test's thresholds are fitted to them"
        )
    criteria = [criterion.Criterion.of(sizes, shares or [Fraction(1)] * count) for sizes in plan.m]
    paired = study.paired and not independent
    options = InferenceOptions(held_out, resample, seed, ranking.validates(plan))
    by_test = dict.fromkeys(study.tests, criteria)
    planned = options.plan(study, plan.rule, selectors, by_test, 2 * pairs if paired else 0)
    results = tuple(
        Classification._of(selector, each, planned.inference)
        for selector in selectors
        for each in criteria
    )
    return Totals(
        study=study,
        notes=(*plan.notes, *planned.notes, *tie_notes(results)),
        bootstrap=planned.bootstrap,
        plan=plan,
        weights=rational,
        proportions=shares,
        paired=paired,
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        _inference=planned.inference,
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


def _independent(
    rule: criterion.Rule,
    n_a: Sequence[int],
    correct_a: Sequence[int],
    n_b: Sequence[int],
    correct_b: Sequence[int],
) -> list[Independent]:
    k_a, k_b = (zip(*equations.intervals(rule, s), strict=True) for s in (correct_a, correct_b))
    return list(map(Independent, n_a, k_a, n_b, k_b))
