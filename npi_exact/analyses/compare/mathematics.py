"""The paper's comparison: which test is more likely to meet a criterion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, groupby
from operator import attrgetter
from typing import Annotated, Any

from npi_exact import limits
from npi_exact.analyses.bootstrap import Resampling, resampled
from npi_exact.analyses.compare import report
from npi_exact.analyses.performance import (
    Performance,
    Verdict,
    best_first,
    column_by_column,
    performance_notes,
    score,
    unbeaten,
    verdict,
)
from npi_exact.analyses.plan import DiagnosisPlan, PlannedResult, ThresholdsByTest, make_plan
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, one_of, option, option_context, short_repr
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.document import Document
from npi_exact.report.fields import Json, Style, each, optional, record, rows
from npi_exact.thresholds.fitting import ThresholdSelector

_NAMES = each(fields.TEXT)


@dataclass(frozen=True)
class Ranking:
    """The tests for one m: in `order` of their lower probability, and those that are `unbeaten`.

    No other test has a weak or a strong indication over an unbeaten one.
    """

    m: fields.FutureSizes
    order: Annotated[tuple[str, ...], _NAMES]
    unbeaten: Annotated[tuple[str, ...], _NAMES]
    performances: tuple[Performance, ...] = field(repr=False)

    @cached_property
    def unbeaten_held_out(self) -> Annotated[tuple[str, ...] | None, optional(_NAMES)]:
        """The same on the held-out bounds, if there are any."""
        if not any(result.held_out for result in self.performances):
            return None
        return unbeaten({r.test: (r.held_out or r).bounds for r in self.performances})


def rank(results: Sequence[Performance]) -> Ranking:
    by_test = {result.test: result for result in results}
    bounds = {result.test: result.bounds for result in results}
    order = best_first(bounds)
    return Ranking(results[0].m, order, unbeaten(bounds), tuple(by_test[test] for test in order))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(PlannedResult):
    """The result of `compare`.

    `results` has a `Performance` for each test and m. `resampling` is None unless it was asked for.
    """

    KIND = "compare"
    OPTIONS = ("plan", "proportions", "empirical", "against", "all_pairs")

    proportions: fields.Numbers
    empirical: fields.Flag
    against: Annotated[str | None, optional(fields.TEXT)] = None
    all_pairs: fields.Flag = False
    results: Annotated[tuple[Performance, ...], rows(Performance)]
    resampling: Annotated[Resampling | None, optional(record(Resampling))] = None

    @cached_property
    def comparisons(self) -> tuple[Verdict, ...]:
        """A `Verdict` for each pair of tests and m, or for the pairs `against` one test."""
        by_test = {test: list(own) for test, own in groupby(self.results, attrgetter("test"))}
        pairs = _pairs(self.study, self.against, len(self.plan.m))
        return tuple(found for a, b in pairs for found in map(verdict, by_test[a], by_test[b]))

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[Verdict, ...], replace(rows(Verdict), key="comparisons")]:
        return self.comparisons if self.lists_pairs(limits.TESTS_IN_STORED_PAIRS) else ()

    @cached_property
    def rankings(self) -> tuple[Ranking, ...]:
        """For each m, the tests from the largest lower probability down, and the unbeaten ones."""
        steps = len(self.plan.m)
        return tuple(rank(self.results[step::steps]) for step in range(steps))

    @property
    def stored_rankings(
        self,
    ) -> Annotated[tuple[Ranking, ...], replace(rows(Ranking), key="rankings")]:
        return self.rankings if len(self.study.tests) > 1 else ()

    def lists_pairs(self, most_tests: int) -> bool:
        return _lists_pairs(self.study, self.against, self.all_pairs, most_tests)

    def performance(self, test: str, m: int | Sequence[int] | None = None) -> Performance:
        """One test's result for one `m` of the sweep, by default the last."""
        performance: Performance = self._row(test, m)
        return performance

    def plot_pairs(self, ax: Any = None) -> Any:
        """Draw each pair of tests in a panel of its own, all on one scale."""
        from npi_exact.analyses.compare import figure

        return figure.draw_pairs(self, ax)

    def plot_resampling(self, ax: Any = None) -> Any:
        """Draw how often each verdict came up among the resamples, and the thresholds' spread."""
        from npi_exact.analyses.compare import figure

        return figure.draw_resampling(self, ax)

    def plot_thresholds(self, ax: Any = None, *, m: int | None = None) -> Any:
        """Draw each test's bounds against its thresholds for one `m`, by default the last."""
        from npi_exact.analyses.compare import threshold_figure

        return threshold_figure.draw(self, ax, m)

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.compare import figure

        return figure.draw(self, ax)

    def _describe(self, style: Style) -> Document:
        return report.describe(self, style)

    def _records(self, style: Style) -> list[Json]:
        return report.records(self, style)


def compare(
    data: Study | Data,
    *,
    proportions: Proportions,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
    against: str | None = None,
    all_pairs: bool = False,
) -> Comparison:
    """Compare tests by the bounds on enough future individuals being diagnosed correctly.

    :param data: A study, or each test's results as for `study`.
    :param proportions: The share of each group to get right, or one share for all.
        `"empirical"` takes, for each group, the smallest share that any test got right.
    :param m: The number of future individuals in every group, or a sweep over several.
    :param m_per_group: In place of `m`, one number per group, or `"n"` for the observed sizes.
    :param thresholds: What the thresholds maximise: `"lower"` (2-NPI-L and 3-NPI-L, the default),
        `"upper"`, `"youden"` (the default for empirical proportions), `"npi-youden"`,
        `"npi-youden-upper"`, `"liu"`, `"pairwise"`, `"specificity=0.9"` or `"sensitivity=0.9"`.
    :param at: Thresholds for some or all tests, such as `{"CK": 53.5}`.
    :param inside: Of two groups, the one that lies between two thresholds.
    :param groups: As for `study`, if `data` is not yet one.
    :param decreasing: Likewise.
    :param arithmetic: `"exact"`, or `"float"` for sizes at which fractions get too long.
    :param held_out: Where thresholds are fitted, also give the held-out bounds.
    :param resample: The number of resamples of the people on which to repeat the comparison.
    :param seed: Picks the resamples. By default it is 1.
    :param against: Compare each test with this one only.
    :param all_pairs: Report every pair, even of so many tests that they would be ranked.

    >>> result = compare({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}, m=1, proportions=1)
    >>> result.performance("A").bounds, result.comparisons[0].indication
    (Bounds(lower=4/9, upper=1), 'weak')
    """
    study = as_study(data, groups, decreasing)
    empirical = isinstance(proportions, str) and proportions.strip() == "empirical"
    default = "youden" if empirical else "lower"
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=inside,
        arithmetic=arithmetic,
        default_method=default,
    )
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    if seed is not None and resample is None:
        raise InputError(f"{option('seed')} needs {option('resample')}")
    calculator = plan.admitted_arithmetic()
    choosers = plan.choosers(calculator)
    if empirical:
        shares = _empirical_proportions(plan, choosers)
    else:
        shares = parse_proportions(proportions, len(study.groups))
    criteria = [Criterion.of(sizes, shares) for sizes in plan.m]
    resampling = None
    if resample is not None:
        is_listed = _lists_pairs(study, against, all_pairs, limits.TESTS_IN_STORED_PAIRS)
        pairs = _pairs(study, against, len(criteria)) if is_listed else []
        resampling = resampled(plan, criteria, pairs, resample, 1 if seed is None else seed)
    table = [
        [score(chooser, plan.rule, criterion, calculator, held_out) for chooser in choosers]
        for criterion in tracked(criteria)
    ]
    results = column_by_column(table)
    return Comparison(
        study=study,
        notes=(*plan.notes, *performance_notes(results)),
        plan=plan,
        proportions=shares,
        empirical=empirical,
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        resampling=resampling,
    )


def _lists_pairs(study: Study, against: str | None, all_pairs: bool, most_tests: int) -> bool:
    return all_pairs or against is not None or len(study.tests) <= most_tests


def _pairs(study: Study, against: str | None, steps: int) -> list[tuple[str, str]]:
    """The pairs to compare, each in the order of the study's tests."""
    tests = list(study.tests)
    if against is None:
        advice = f"compare them with one test, by {option('against')}"
        count = math.comb(len(tests), 2) * steps
        limits.check_limit(count, limits.VERDICTS, "a comparison has at most {} verdicts", advice)
        return list(combinations(tests, 2))
    place = tests.index(against)
    before, after = tests[:place], tests[place + 1 :]
    return [*((test, against) for test in before), *((against, test) for test in after)]


@option_context("proportions")
def _empirical_proportions(
    plan: DiagnosisPlan, choosers: list[ThresholdSelector]
) -> tuple[Fraction, ...]:
    """In each group, the smallest share that any test got right."""
    observed = []
    for chooser in choosers:
        if chooser.needs_criterion:
            raise InputError(
                f"empirical proportions need given or Youden thresholds, or others that depend on"
                f" the counts alone, not {chooser.method!r}"
            )
        cut, *_ = chooser.cuts(None)
        for group, correct in zip(plan.study.groups, cut.correct, strict=True):
            if not correct:
                raise InputError(
                    f"the empirical proportion of {short_repr(chooser.test)} in {short_repr(group)} is 0;"
                    " a proportion must lie in (0, 1]"
                )
        observed.append(map(Fraction, cut.correct, chooser.n))
    return tuple(map(min, zip(*observed, strict=True)))
