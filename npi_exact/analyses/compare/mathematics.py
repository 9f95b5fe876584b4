"""The paper's comparison: which test is more likely to meet a criterion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Required, Unpack, overload

from npi_exact import limits
from npi_exact.analyses.bootstrap import BootstrapOptions
from npi_exact.analyses.compare import report
from npi_exact.analyses.compare.resampling import Resampling, summarise
from npi_exact.analyses.performance import (
    Firm,
    HeldOut,
    P_co,
    Performance,
    Verdict,
    at_counts,
    best_first,
    column_by_column,
    performance_notes,
    score,
    unbeaten,
    verdict,
)
from npi_exact.analyses.plan import (
    DiagnosisPlan,
    PlannedResult,
    SharedOptions,
    ThresholdMethod,
    ThresholdsByTest,
    check_pairs,
    make_plan,
)
from npi_exact.analyses.result import HidesInternals
from npi_exact.core.arithmetic import Probability
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, one_of, option, option_context, short_repr
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.fitting import ThresholdSelector

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate

_NAMES = fields.each(fields.TEXT)


@dataclass(frozen=True)
class Ranking(HidesInternals):
    """The order of the tests for one m.

    Attributes
    ----------
    m : tuple of int
        The number of future individuals in each group.
    order : tuple of str
        The tests, from the largest lower probability down.
    unbeaten : tuple of str
        The tests over which no other has a weak or a strong indication.
    firm : bool or None
        Whether the first test is firmly better than every other. None if nothing was resampled.
    held_out : HeldOut or None
        The first test's held-out bounds, corrected for its being chosen as the best too.
    """

    m: fields.FutureSizes
    order: Annotated[tuple[str, ...], _NAMES]
    unbeaten: Annotated[tuple[str, ...], _NAMES]
    performances: tuple[Performance, ...] = field(repr=False)

    @cached_property
    def firm(self) -> Firm:
        best, *others = self.performances
        return all(verdict(best, other).firm for other in others) if best.bootstrap else None

    @cached_property
    def held_out(self) -> Annotated[HeldOut | None, fields.optional(fields.record(HeldOut))]:
        best, *others = self.performances
        if not (others and best.bootstrap and best.bootstrap.corrects):
            return best.held_out
        counts = best.bootstrap.held_out_of_best(best.test, best.criterion, best.correct)
        return at_counts(best, counts)


def _ranking(results: Sequence[Performance[Probability]]) -> Ranking:
    by_test = {result.test: result for result in results}
    bounds = {result.test: result.bounds for result in results}
    order = best_first(bounds)
    return Ranking(results[0].m, order, unbeaten(bounds), tuple(by_test[test] for test in order))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(PlannedResult, Generic[P_co]):
    """The result of `compare`.

    Attributes
    ----------
    results : tuple of Performance
        One for each test and m, test by test.
    comparisons : tuple of Verdict
        One for each pair of tests and m, pair by pair.
    rankings : tuple of Ranking
        One for each m.
    resampling : Resampling or None
        The verdicts and thresholds in the resamples, if `resample` was given.
    proportions : tuple of Fraction
        The proportion of each group to be diagnosed correctly.
    empirical : bool
        Whether those proportions are the observed ones.
    against : str or None
        The one test with which the others are compared, if any.
    all_pairs : bool
        Whether reports list every pair, however many there are.
    study : Study
        The data.
    notes : tuple of str
        Warnings, and what was done in reading the data.
    approximate : bool
        Whether the probabilities come from the float path.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    >>> result = npi.compare(counts, m=2, proportions=(1, 0.5))
    >>> result.rankings[0].order, result.comparisons[0].better
    (('A', 'B'), 'A')
    """

    KIND = "compare"
    TITLE = "NPI comparison of diagnostic tests"
    OPTIONS = ("plan", "proportions", "empirical", "against", "all_pairs")

    proportions: fields.Numbers
    empirical: fields.Flag
    against: Annotated[str | None, fields.optional(fields.TEXT)] = None
    all_pairs: fields.Flag = False
    results: Annotated[tuple[Performance[P_co], ...], fields.rows(Performance)]
    _is_asked_to_resample: bool = False

    @cached_property
    def resampling(
        self,
    ) -> Annotated[Resampling | None, fields.optional(fields.record(Resampling))]:
        if not (self._is_asked_to_resample and self.bootstrap):
            return None
        is_listed = self.lists_pairs(limits.TESTS_IN_STORED_PAIRS)
        pairs = _pairs(self.study, self.against, len(self.plan.m)) if is_listed else []
        return summarise(self.bootstrap, pairs)

    @cached_property
    def comparisons(self) -> tuple[Verdict, ...]:
        """A `Verdict` for each pair of tests and m, or for the pairs `against` one test."""
        by_test = {test: list(own) for test, own in groupby(self.results, attrgetter("test"))}
        pairs = _pairs(self.study, self.against, len(self.plan.m))
        return tuple(found for a, b in pairs for found in map(verdict, by_test[a], by_test[b]))

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[Verdict, ...], replace(fields.rows(Verdict), key="comparisons")]:
        return self.comparisons if self.lists_pairs(limits.TESTS_IN_STORED_PAIRS) else ()

    @cached_property
    def rankings(self) -> tuple[Ranking, ...]:
        """For each m, the tests from the largest lower probability down, and the unbeaten ones."""
        steps = len(self.plan.m)
        return tuple(_ranking(self.results[step::steps]) for step in range(steps))

    @property
    def stored_rankings(
        self,
    ) -> Annotated[tuple[Ranking, ...], replace(fields.rows(Ranking), key="rankings")]:
        return self.rankings if len(self.study.tests) > 1 else ()

    def lists_pairs(self, most_tests: int) -> bool:
        return self.all_pairs or self.against is not None or len(self.study.tests) <= most_tests

    def performance(self, test: str, m: int | Sequence[int] | None = None) -> Performance[P_co]:
        """One test's result for one m.

        Parameters
        ----------
        test : str
            The test's name.
        m : int or sequence of int, optional
            An m of the sweep, or one for each group. By default the last.

        Returns
        -------
        Performance
            The row of `results`.
        """
        performance: Performance[P_co] = self._row(test, m)
        return performance

    def plot_pairs(self, ax: Any = None) -> Any:
        """Draw each pair of tests in a panel of its own, all on one scale.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes, one for each panel. By default a new figure is made.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        from npi_exact.analyses.compare import figure

        return figure.draw_pairs(self, ax)

    def plot_resampling(self, ax: Any = None) -> Any:
        """Draw how often each verdict came up among the resamples, and the thresholds' spread.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes, one for each panel. By default a new figure is made.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        from npi_exact.analyses.compare import figure

        return figure.draw_resampling(self, ax)

    def plot_thresholds(self, ax: Any = None, *, m: int | None = None) -> Any:
        """Draw each test's bounds against its thresholds.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes, one for each panel. By default a new figure is made.
        m : int, optional
            An m of the sweep. By default the last.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        from npi_exact.analyses.compare import threshold_figure

        return threshold_figure.draw(self, ax, m)

    def plot(self, ax: Any = None, *, verdicts: bool = False) -> Any:
        """Draw an interval for each test at a single m, or a band for each test over m.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes. Several get a pair of tests each. By default a new figure is made.
        verdicts : bool, default False
            Show the verdicts too, and which of them are firm.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        from npi_exact.analyses.compare import figure

        check_booleans(verdicts=verdicts)
        return figure.draw(self, ax, verdicts)

    _describe = report.describe
    _records = report.records


class _ComparisonOptions(SharedOptions, total=False):
    proportions: Required[Proportions]
    held_out: bool
    resample: int | None
    seed: int | None
    against: str | None
    all_pairs: bool


@overload
def compare(
    data: Study | Data, *, arithmetic: Literal["exact"] = ..., **options: Unpack[_ComparisonOptions]
) -> Comparison[Fraction]: ...
@overload
def compare(
    data: Study | Data, *, arithmetic: Literal["float"], **options: Unpack[_ComparisonOptions]
) -> "Comparison[Estimate]": ...
def compare(
    data: Study | Data,
    *,
    proportions: Proportions,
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
    against: str | None = None,
    all_pairs: bool = False,
) -> Comparison[Probability]:
    """Compare tests by the bounds on enough future individuals being diagnosed correctly.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    proportions : number, sequence of numbers or "empirical"
        The proportion of each group to be diagnosed correctly, or one for all. `"empirical"` takes,
        in each group, the smallest observed proportion of any test.
    m : int, str or iterable of int, optional
        The number of future individuals in every group, or a sweep such as `range(1, 31)` or
        `"1..30"`. Give either this or `m_per_group`.
    m_per_group : sequence of int or "n", optional
        One number for each group, or `"n"` for the observed sizes.
    thresholds : ThresholdMethod, optional
        What the thresholds maximise: `"lower"` (2-NPI-L and 3-NPI-L, the default), `"upper"`,
        `"youden"` (the default for empirical proportions), `"npi-youden"`, `"npi-youden-upper"`,
        `"liu"` or `"pairwise"`. `"specificity=0.9"` maximises the sensitivity at that specificity
        or more, and `"sensitivity=0.9"` does the reverse. See the Notes.
    at : mapping or result, optional
        Thresholds for some or all tests, such as `{"CK": 53.5}`. Or another result, to validate
        on these data the thresholds that it has for each m.
    inside : str, optional
        Of two groups, the one that lies between two thresholds.
    groups, decreasing : str or sequence of str, optional
        As for `study`, if `data` is not yet one.
    arithmetic : {"exact", "float"}, default "exact"
        Probabilities are `Fraction` objects, or on the float path `Estimate` objects. That is for
        sizes at which fractions get too long.
    held_out : bool, default True
        Resample the people, for the held-out bounds and to say which verdicts are firm.
    resample : int, optional
        The number of resamples. By default it is 1,000, or fewer for a large study and none for a
        very large one. Give it to have `resampling` too.
    seed : int, optional
        Picks the resamples. By default it is 1.
    against : str, optional
        Compare each test with this one only.
    all_pairs : bool, default False
        Report every pair, even of so many tests that they would be ranked.

    Returns
    -------
    Comparison
        Each test's bounds, and the verdicts between tests.

    Notes
    -----
    Any least specificity or sensitivity may be given. A type checker knows 0.8, 0.85, 0.9, 0.95 and
    0.99. For another, write `typing.cast(npi.ThresholdMethod, "specificity=0.87")`.

    The held-out bounds and the bootstrap are ours, and not the paper's.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.compare({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}, m=1, proportions=1)
    >>> result.performance("A").bounds, result.comparisons[0].indication
    (Bounds(lower=4/9, upper=1), 'weak')
    """
    check_booleans(all_pairs=all_pairs)
    study = as_study(data, groups, decreasing)
    empirical = isinstance(proportions, str) and proportions.strip() == "empirical"
    default = "youden" if empirical else "lower"
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, arithmetic, default)
    check_pairs(study, against=against is not None, all_pairs=all_pairs)
    if all_pairs and against is not None:
        raise InputError(f"give only one of {option('against')} and {option('all_pairs')}")
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    calculator = plan.checked_arithmetic()
    selectors = plan.selectors(calculator)
    if empirical:
        shares = _empirical_proportions(plan, selectors)
    else:
        shares = parse_proportions(proportions, len(study.groups))
    criteria = [Criterion.of(sizes, shares) for sizes in plan.m]
    bootstrap, notes = BootstrapOptions(held_out, resample, seed).plan(
        study, plan.rule, selectors, dict.fromkeys(study.tests, criteria), pairs=0
    )
    if bootstrap and resample is not None:
        with option_context("resample"):
            for n in {test.n for test in study.tests.values()}:
                # Resamples are compared exactly, on the float path too.
                searches = bootstrap.resamples * len(criteria)
                limits.check_exact_size(n, max(plan.m), searches, "leave this option out")
    table = [
        [score(selector, plan.rule, criterion, calculator, bootstrap) for selector in selectors]
        for criterion in tracked(criteria)
    ]
    results = column_by_column(table)
    return Comparison(
        study=study,
        notes=(*plan.notes, *notes, *performance_notes(results)),
        plan=plan,
        proportions=shares,
        empirical=empirical,
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        bootstrap=bootstrap,
        _is_asked_to_resample=resample is not None,
    )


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
    plan: DiagnosisPlan, selectors: list[ThresholdSelector]
) -> tuple[Fraction, ...]:
    """In each group, the smallest proportion that any test got right."""
    observed = []
    for selector in selectors:
        if selector.needs_criterion:
            raise InputError(
                f"empirical proportions need given or Youden thresholds, or others that depend on"
                f" the counts alone, not {selector.method!r}"
            )
        cut, *_ = selector.cuts(None)
        for group, correct in zip(plan.study.groups, cut.correct, strict=True):
            if not correct:
                raise InputError(
                    f"the empirical proportion of {short_repr(selector.test)} in"
                    f" {short_repr(group)} is 0; a proportion must lie in (0, 1]"
                )
        observed.append(map(Fraction, cut.correct, selector.n))
    return tuple(map(min, zip(*observed, strict=True)))
