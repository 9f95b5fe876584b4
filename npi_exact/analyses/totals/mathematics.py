"""Weighted totals: bounds on one test making more correct diagnoses than another.

`core.leads` has the probabilities, and their sources.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations
from operator import mul
from typing import Annotated, Any

import numpy as np

from npi_exact import limits
from npi_exact.analyses.bootstrap import BootstrapOptions
from npi_exact.analyses.performance import Classification, Firm, tie_notes
from npi_exact.analyses.plan import (
    DiagnosisPlan,
    PlannedResult,
    ThresholdMethod,
    ThresholdsByTest,
    make_plan,
    with_binary_tests_fixed,
)
from npi_exact.analyses.result import HidesInternals
from npi_exact.analyses.totals import report
from npi_exact.core import bounds, criterion, equations, parsing
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, listed, option, option_context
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


@dataclass(frozen=True)
class Lead(HidesInternals):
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
    firm : bool or None
        Whether that test stays ahead in 97.5% of bootstrap resamples, once corrected for optimism.
        None if nothing was resampled.
    held_out : HeldOutLead or None
        The held-out bounds, if either test's thresholds were fitted and the study was resampled.
    """

    tests: fields.Pair
    m: fields.FutureSizes
    greater: Annotated[bounds.Bounds, fields.BOUNDS]
    at_least: Annotated[bounds.Bounds, fields.BOUNDS]
    _rows: tuple[Classification, Classification] = field(repr=False, compare=False)
    _weights: Sequence[int] = field(repr=False, compare=False)
    only_first: _OnlyOne = None
    only_second: _OnlyOne = None

    @property
    def better(self) -> Annotated[str | None, fields.optional(fields.TEXT)]:
        first, second = (sum(map(mul, self._worth(row), row.correct)) for row in self._rows)
        return None if first == second else self.tests[first < second]

    @cached_property
    def firm(self) -> Firm:
        better, worse = self._rows if self.better == self.tests[0] else self._rows[::-1]
        if (bootstrap := better.bootstrap) is None:
            return None

        def total(row: Classification, unseen: Any) -> Any:
            counts = bootstrap.replicates(row.test, row.criterion).corrected - unseen
            return (counts * np.array(self._worth(row), dtype=float)).sum(axis=1)

        leads = total(better, bootstrap.unseen) - total(worse, 0)
        return self.better is not None and bootstrap.stays_ahead(leads)

    @cached_property
    def held_out(
        self,
    ) -> Annotated[HeldOutLead | None, fields.optional(fields.record(HeldOutLead))]:
        a, b = self._rows
        if not (a.bootstrap and a.bootstrap.fits(*self.tests)):
            return None
        groups: Sequence[Paired | Independent]
        alone: Sequence[Any] = None, None
        if self.only_first and self.only_second:
            observed = self.only_first, self.only_second
            alone = a.bootstrap.held_out_discordance(self.tests, a.criterion, observed)
            groups = list(map(Paired, a.n, *alone))
        else:
            corrected = (replace(row, correct=(row.held_out or row).correct) for row in (a, b))
            groups = _independent(a.bootstrap.rule, *corrected)
        greater, at_least = lead_bounds(groups, self.m, self._weights, margins=(1, 0))
        return HeldOutLead(greater, at_least, *alone)

    def _worth(self, row: Classification) -> list[Fraction]:
        """What one correct observation of each group adds to the expected total, up to a factor."""
        most = max(self._weights)
        return [
            Fraction(w * m, n * most) for w, m, n in zip(self._weights, self.m, row.n, strict=True)
        ]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Totals(PlannedResult):
    """The result of `totals`.

    Attributes
    ----------
    results : tuple of Classification
        One for each test and m, test by test.
    comparisons : tuple of Lead
        One for each pair of tests and m, pair by pair.
    weights : tuple of Fraction
        The weight of each group.
    proportions : tuple of Fraction or None
        Those for which thresholds were chosen, if any.
    paired : bool
        Whether the bounds use that the tests were made on the same people.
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

    KIND = "totals"
    TITLE = "NPI for the total number of correct diagnoses"
    OPTIONS = ("plan", "weights", "proportions", "paired")

    weights: fields.Numbers
    proportions: Annotated[tuple[Fraction, ...] | None, fields.optional(fields.each(fields.NUMBER))]
    paired: fields.Flag = False
    results: Annotated[tuple[Classification, ...], fields.rows(Classification)]
    comparisons: Annotated[tuple[Lead, ...], fields.rows(Lead)]

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.totals import figure

        return figure.draw(self, ax)

    _describe = report.describe
    _records = report.records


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
    at, inside, groups, decreasing, held_out, resample, seed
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
    study = as_study(data, groups, decreasing)
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, default_method=default)
    if thresholds is None and proportions is None:
        plan = with_binary_tests_fixed(plan)
    count = len(study.groups)
    if len(study.tests) < 2:
        raise InputError(f"totals need two or more tests, not only {listed(study.tests)}")
    shares = None if proportions is None else criterion.parse_proportions(proportions, count)
    rational = _weights(weights, count)
    unit = Fraction(
        math.gcd(*(w.numerator for w in rational)), math.lcm(*(w.denominator for w in rational))
    )
    whole_weights = [int(weight / unit) for weight in rational]
    pairs = math.comb(len(study.tests), 2)
    n = max(test.n for test in study.tests.values())
    limits.check_totals_size(n, max(plan.m), whole_weights, times=pairs * len(plan.m))

    selectors = plan.selectors(plan.checked_exact_arithmetic())
    if shares is None and any(selector.needs_criterion for selector in selectors):
        raise InputError(f"thresholds by {plan.thresholds!r} need {option('proportions')}")
    if shares and not any(selector.needs_criterion for selector in selectors):
        raise InputError(
            f"{option('proportions')} has no effect, as no test's thresholds are fitted to them"
        )
    criteria = [criterion.Criterion.of(sizes, shares or [Fraction(1)] * count) for sizes in plan.m]
    paired = study.paired and not independent
    person_by_person = pairs * (len(criteria) if shares else 1) if paired else 0
    bootstrap, notes = BootstrapOptions(held_out, resample, seed).plan(
        study, plan.rule, selectors, dict.fromkeys(study.tests, criteria), person_by_person
    )
    by_test = [
        [Classification._of(selector, each, bootstrap) for each in criteria]
        for selector in selectors
    ]
    by_pair = [both for a, b in combinations(by_test, 2) for both in zip(a, b, strict=True)]
    results = tuple(chain.from_iterable(by_test))
    return Totals(
        study=study,
        notes=(*plan.notes, *notes, *tie_notes(results)),
        bootstrap=bootstrap,
        plan=plan,
        weights=rational,
        proportions=shares,
        paired=paired,
        results=results,
        comparisons=tuple(_leads(plan, tracked(by_pair), whole_weights, paired)),
    )


@option_context("weights")
def _weights(given: Iterable[parsing.Number] | None, groups: int) -> tuple[Fraction, ...]:
    typed = [1] * groups if given is None else criterion.comma_list(given, "weights")
    weights = tuple(parsing.snapped(weight, "a weight") for weight in typed)
    if len(weights) != groups:
        raise InputError(f"{groups} groups need {groups} weights, not {listed(typed)}")
    if min(weights) < 0 or not any(weights):
        raise InputError(f"weights must not be negative or all 0, as {listed(typed)} are")
    return weights


def _independent(rule: criterion.Rule, a: Classification, b: Classification) -> list[Independent]:
    k_a, k_b = (zip(*equations.intervals(rule, test.correct), strict=True) for test in (a, b))
    return list(map(Independent, a.n, k_a, b.n, k_b))


def _leads(
    plan: DiagnosisPlan,
    pairs: Iterable[tuple[Classification, ...]],
    weights: list[int],
    paired: bool,
) -> Iterator[Lead]:
    """The lead of each pair of tests. Along a sweep, thresholds often stay."""
    known: dict[object, tuple[Paired, ...]] = {}
    for a, b in pairs:
        groups: Sequence[Paired | Independent]
        only_first = only_second = None
        if paired:
            key = a.test, a.thresholds, b.test, b.thresholds
            groups = known[key] = known.get(key) or discordance(plan.study, plan.rule, a, b)
            _, only_first, only_second = zip(*groups, strict=True)
        else:
            groups = _independent(plan.rule, a, b)
        greater, at_least = lead_bounds(groups, a.m, weights, margins=(1, 0))
        yield Lead(
            (a.test, b.test), a.m, greater, at_least, (a, b), weights, only_first, only_second
        )
