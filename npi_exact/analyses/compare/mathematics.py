"""The paper's comparison: which test is more likely to meet a criterion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, cast

import numpy as np

from npi_exact import limits
from npi_exact.analyses.compare.resampling import Resampling, summarise
from npi_exact.analyses.pipeline.arithmetic import P_co, ReturnsByArithmetic
from npi_exact.analyses.pipeline.measure import CriterionProbability
from npi_exact.analyses.pipeline.pairs import (
    PairwiseResult,
    check_pair_options,
    comparisons_field,
    stored_pairs,
)
from npi_exact.analyses.pipeline.performance import HeldOut, Performance, performance_notes, score
from npi_exact.analyses.pipeline.plan import DiagnosisPlan, ThresholdsByTest, make_plan, study_of
from npi_exact.analyses.pipeline.ranking import Ranking, rankings_field
from npi_exact.analyses.pipeline.resampler import Resampler
from npi_exact.analyses.pipeline.rows import column_by_column
from npi_exact.analyses.pipeline.setup import BootstrapOptions, set_up
from npi_exact.analyses.pipeline.verdicts import Verdict, verdict
from npi_exact.analyses.result import analysis_of
from npi_exact.core.arithmetic import Probability
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion, tabulated
from npi_exact.core.own_functions import FunctionOfCounts
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, option, option_context, short_repr
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.fields import sizes_text
from npi_exact.thresholds.fitting import ThresholdSelector
from npi_exact.thresholds.methods import ThresholdMethod, for_own_criterion

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate  # noqa: F401


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(PairwiseResult[Verdict, Performance[P_co], HeldOut[P_co]], Generic[P_co]):
    """The result of `compare`.

    Attributes
    ----------
    results : tuple of Performance
        One for each test and m, test by test.
    comparisons : tuple of Verdict
        One for each pair of tests and m, pair by pair.
    rankings : tuple of Ranking
        One for each m.
    chance : AgainstChance or None
        The tests that are better than chance, and those whose data run the other way.
    bootstrap : Resamples or None
        The number of resamples and their seed.
    resampling : Resampling or None
        The verdicts and thresholds in the resamples, if `resample` was given.
    proportions : tuple of Fraction or None
        The proportion of each group to be diagnosed correctly. A criterion of one's own has None.
    criterion_name : str or None
        The name of one's own criterion, and the first line of its docstring.
    empirical : bool
        Whether those proportions are the observed ones.
    against : str or None
        The one test with which the others are compared, if any.
    all_pairs : bool
        Whether reports list every pair, however many there are.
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
    >>> counts = npi.from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    >>> result = npi.compare(counts, m=2, proportions=(1, 0.5))
    >>> result.rankings[0].order, result.comparisons[0].better
    (('A', 'B'), 'A')
    """

    proportions: Annotated[tuple[Fraction, ...] | None, fields.optional(fields.each(fields.NUMBER))]
    criterion_name: fields.OptionalText = None
    empirical: fields.Flag
    results: Annotated[tuple[Performance[P_co], ...], fields.rows(Performance)]
    _to_tabulate: Resampler | None = None

    @cached_property
    def rankings(
        self,
    ) -> Annotated[
        tuple[Ranking[Performance[P_co], HeldOut[P_co]], ...], rankings_field(Ranking, HeldOut)
    ]:
        return tuple(Ranking(**ranked) for ranked in self._ranked_at_each_m())

    @cached_property
    def resampling(
        self,
    ) -> Annotated[Resampling | None, fields.optional(fields.record(Resampling))]:
        if self._to_tabulate is None:
            return None
        is_listed = self._lists_pairs(limits.TESTS_IN_STORED_PAIRS)
        return summarise(self._to_tabulate, self._pairs() if is_listed else [])

    @cached_property
    def comparisons(self) -> Annotated[tuple[Verdict, ...], comparisons_field(Verdict)]:
        return self._compared(self._pairs())

    def _compare(self, a: Performance[P_co], b: Performance[P_co]) -> Verdict:
        return verdict(a, b, self._significance(a, b))

    def _rows(self) -> Sequence[Performance[P_co]]:
        return self.results

    _measured_rows = _rows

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
        return cast(Performance[P_co], self._row(test, m))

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
        return analysis_of(self).draw(self, ax, "pairs")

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
        return analysis_of(self).draw(self, ax, "resampling")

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
        return analysis_of(self).draw(self, ax, "thresholds", m=m)

    def plot(self, ax: Any = None, *, verdicts: bool = False) -> Any:
        """Draw an interval for each test at a single m, or a band for each test over m.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes. Several get a pair of tests each. By default a new figure is made.
        verdicts : bool, default False
            Show the verdicts too, and which of them are significant.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        check_booleans(verdicts=verdicts)
        return analysis_of(self).draw(self, ax, "verdicts" if verdicts else "bounds")


@ReturnsByArithmetic[Comparison[Fraction], "Comparison[Estimate]"]()
def compare(
    data: Study | Data,
    *,
    proportions: Proportions | None = None,
    criterion: FunctionOfCounts | None = None,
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
    criterion : function, optional
        In place of `proportions`: whether `(correct, m)` is enough. Each is a tuple with an int for
        each group. It must never fail because one more diagnosis is correct.
    m : int, str or iterable of int, optional
        The number of future individuals in every group, or a sweep such as `range(1, 31)` or
        `"1..30"`. Give either this or `m_per_group`.
    m_per_group : sequence of int or "n", optional
        One number for each group, or `"n"` for the observed sizes.
    thresholds : ThresholdMethod, optional
        What the thresholds maximise: `"lower"` (2-NPI-L and 3-NPI-L, the default), `"upper"`,
        `"youden"` (the default for empirical proportions), `"npi-youden"`, `"npi-youden-upper"`,
        `"liu"` or `"pairwise"`. `"specificity=0.9"` maximises the sensitivity at that specificity
        or more, and `"sensitivity=0.9"` does the reverse. See the Notes. A function of
        `(correct, n)`, the observed counts and sizes, is maximised too.
    at : mapping or result, optional
        Thresholds for some or all tests, such as `{"CK": 53.5}`. Or another result, to validate
        on these data the test and the thresholds that it chose for each m.
    inside : str, optional
        Of two groups, the one that lies between two thresholds.
    groups, decreasing : str or sequence of str, optional
        As for `study`, if `data` is not yet one.
    arithmetic : {"exact", "float"}, default "exact"
        Probabilities are `Fraction` objects, or on the float path `Estimate` objects. That is for
        sizes at which fractions get too long.
    held_out : bool, default True
        Correct for optimism, and give confidence intervals and p-values. False is NPI alone.
    resample : int, optional
        The number of resamples, from 100. By default it is 1,000, or fewer for a large study and
        none for a very large one. Give it to have `resampling` too.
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

    The corrected bounds, the intervals and the p-values are not the paper's.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.compare({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}, m=1, proportions=1)
    >>> result.performance("A").bounds, result.comparisons[0].indication
    (Bounds(lower=4/9, upper=1), 'weak')
    """
    study = study_of(data, groups, decreasing, at)
    empirical = isinstance(proportions, str) and proportions.strip() == "empirical"
    default = "youden" if empirical else "lower"
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, arithmetic, default)
    check_pair_options(plan, against, all_pairs)
    check_one_criterion(proportions, criterion)
    if criterion is not None:
        with option_context("thresholds"):
            plan = replace(plan, method=for_own_criterion(plan.method))
    calculator = plan.checked_arithmetic()
    selectors = plan.selectors(calculator)
    required_proportions: tuple[Fraction, ...] | None = None
    criteria: list[AnyCriterion]
    if criterion is not None:
        criteria = [*tabulated(criterion, plan.m, {selector.n for selector in selectors})]
    else:
        assert proportions is not None
        if empirical:
            required_proportions = _empirical_proportions(plan, selectors)
        else:
            required_proportions = parse_proportions(proportions, len(study.groups))
        criteria = [Criterion.of(sizes, required_proportions) for sizes in plan.m]
    # The table of recurring indications refits the two tests of each pair.
    tabulates = resample is not None
    setup = set_up(
        plan,
        selectors,
        criteria,
        BootstrapOptions(held_out, resample, seed),
        further_fits=2 * stored_pairs(study, against, all_pairs) if tabulates else 0,
        tabulates_resamples=tabulates,
    )
    if setup.resampler and tabulates:
        _check_tabulation(plan, min(setup.resampler.resamples.values()))
    table = [
        [
            score(selector, plan.rule, at_one_m, calculator, setup.inference)
            for selector in tracked(selectors)
        ]
        for at_one_m in tracked(criteria)
    ]
    results = column_by_column(table)
    return Comparison(
        **setup.common_fields(*_criterion_notes(criteria, study), *performance_notes(results)),
        proportions=required_proportions,
        criterion_name=criteria[0].name if isinstance(criteria[0], OwnCriterion) else None,
        empirical=empirical,
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        _measure=CriterionProbability(plan.rule),
        _inference=setup.inference,
        _to_tabulate=setup.resampler if tabulates else None,
    )


def check_one_criterion(proportions: object, criterion: object) -> None:
    if (proportions is None) == (criterion is None):
        raise InputError(f"give one of {option('proportions')} and {option('criterion')}")


def _criterion_notes(criteria: Sequence[AnyCriterion], study: Study) -> Iterator[str]:
    """Notes on a user's criterion that is constant, or that a useless test can meet."""
    own_criteria = [criterion for criterion in criteria if isinstance(criterion, OwnCriterion)]
    if constant := [sizes_text(criterion.m) for criterion in own_criteria if criterion.is_constant]:
        yield f"The criterion does not depend on the diagnoses for m = {', '.join(constant)}."
    for group, only in zip(study.groups, np.eye(len(study.groups), dtype=int), strict=True):
        # A row of the identity, times m: all of this group are right, and nobody else.
        if any(
            criterion.is_met[tuple(only * criterion.m)]
            for criterion in own_criteria
            if not criterion.is_constant
        ):
            yield (
                f"Assigning everyone to {group} meets the criterion, so even a useless test can"
                " have a large probability."
            )


@option_context("resample")
def _check_tabulation(plan: DiagnosisPlan, resamples: int) -> None:
    """Refuse too large a table of resamples. They are compared exactly, on the float path too."""
    for n in {test.n for test in plan.study.tests.values()}:
        limits.check_exact_size(n, max(plan.m), resamples * len(plan.m), "leave this option out")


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
