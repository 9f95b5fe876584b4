"""ROC analysis: each test's AUC or VUS, and the verdicts between tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, cast

from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.pairs import PairwiseResult, check_pair_options, comparisons_field
from npi_exact.analyses.pipeline.plan import (
    FITTED_ON,
    PlannedResult,
    ThresholdsByTest,
    make_plan,
    study_of,
)
from npi_exact.analyses.pipeline.ranking import Ranking, rankings_field
from npi_exact.analyses.pipeline.rows import OptionalInterval
from npi_exact.analyses.pipeline.setup import BootstrapOptions, set_up
from npi_exact.analyses.pipeline.verdicts import Conclusion, SignificanceTest, TestedRow, conclusion
from npi_exact.analyses.result import analysis_of
from npi_exact.analyses.roc.areas import (
    FEWEST_CONTROLS,
    Area,
    AreaMeasure,
    AucBounds,
    auc_bounds,
    has_enough_controls,
)
from npi_exact.analyses.roc.youden import next_individual
from npi_exact.core import arithmetic, parsing
from npi_exact.core.decimals import number_text
from npi_exact.core.row import on_first_use
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Study
from npi_exact.errors import InputError, listed, option, option_context
from npi_exact.report import fields
from npi_exact.report.fields import VALUE, optional, record, rows
from npi_exact.stats.confidence import ConfidenceInterval


@dataclass(frozen=True, eq=False, repr=False)
class AucVerdict(TestedRow[AucBounds], Conclusion):
    """The conclusion on two tests by an area under their curves.

    Attributes
    ----------
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    difference : Fraction or None
        The first test's empirical area less the second's, or for a combination its corrected AUC.
        It and the rest are None for NPI alone.
    standard_error, p_value : float or None
        The difference's standard error by DeLong's method, and its two-sided p-value.
    interval : ConfidenceInterval or None
        Its 95% confidence interval, within what is possible. Like the p-value, it is None if the
        standard error is 0.
    firm : bool or None
        Whether the p-value is at most 0.05, whatever the indication. The sign of `difference` says
        for which test.
    """

    @on_first_use
    def difference(self) -> Annotated[Fraction | None, optional(VALUE)]:
        if (pair := self._significance) is None:
            return None
        measure = cast(AreaMeasure, pair.measure)
        return measure.expected(pair.inference, pair.a) - measure.expected(pair.inference, pair.b)

    @on_first_use
    def standard_error(self) -> fields.Approximation:
        return self._significance.difference.standard_error if self._significance else None

    @on_first_use
    def interval(self) -> OptionalInterval:
        pair = self._significance
        if pair is None or (interval := pair.difference.interval) is None:
            return None
        largest = float(cast(AreaMeasure, pair.measure).fpr or 1)  # No area is larger.
        return ConfidenceInterval(max(interval.lower, -largest), min(interval.upper, largest))

    @on_first_use
    def firm(self) -> fields.OptionalFlag:
        return self._significance.difference.is_significant if self._significance else None

    @property
    def _significantly_better(self) -> int | None:
        """Which of the two tests the difference favours, 0 or 1, if it is significant."""
        return int(self.difference < 0) if self.firm and self.difference else None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AucComparison(AucVerdict):
    """The conclusion on two tests by their AUC or VUS.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    indication, better, difference, standard_error, interval, p_value, firm
        As in `AucVerdict`.
    partial : AucVerdict or None
        The conclusion by their partial AUC, if a false-positive rate was given.
    """

    tests: fields.Pair
    partial: Annotated[AucVerdict | None, optional(record(AucVerdict))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(PairwiseResult[AucComparison, AucBounds, Area]):
    """The result of `roc`.

    Attributes
    ----------
    results : tuple of AucBounds
        One for each test.
    comparisons : tuple of AucComparison
        One for each pair of tests.
    rankings : tuple of Ranking
        The one order of the tests.
    chance, bootstrap, against, all_pairs
        As in `Comparison`.
    fitted_on : result or None
        In a validation, the result on the first data set.
    measure : {"AUC", "VUS"}
        The area for two groups, or the volume for three.
    fpr : Fraction or None
        The false-positive rate at which the partial AUC ends, if any.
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
    >>> result = npi.roc({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]})
    >>> result.measure, result.comparisons[0].better, result.comparisons[0].indication
    ('AUC', 'A', 'weak')
    """

    fpr: Annotated[Fraction | None, optional(fields.NUMBER)] = None
    measure: Annotated[Literal["AUC", "VUS"], fields.choice("AUC", "VUS")]
    results: Annotated[tuple[AucBounds, ...], rows(AucBounds)]

    @property
    def fitted_on(self) -> Annotated[PlannedResult | None, optional(FITTED_ON)]:
        """In a validation, the result on the first data set."""
        return self.plan.fitted_on

    @cached_property
    def rankings(
        self,
    ) -> Annotated[tuple[Ranking[AucBounds, Area], ...], rankings_field(Ranking, Area)]:
        return tuple(Ranking(**ranked) for ranked in self._ranked_at_each_m())

    @cached_property
    def comparisons(self) -> Annotated[tuple[AucComparison, ...], comparisons_field(AucComparison)]:
        return self._compared(self._pairs())

    def _compare(self, a: AucBounds, b: AucBounds) -> AucComparison:
        whole = self._verdict(AreaMeasure(), a, b)
        return AucComparison(
            whole.indication,
            whole.better,
            tests=(a.test, b.test),
            partial=self._verdict(AreaMeasure(self.fpr), a, b) if self.fpr else None,
            _significance=whole._significance,
        )

    def _verdict(self, measure: AreaMeasure, a: AucBounds, b: AucBounds) -> AucVerdict:
        """The indication between two tests' bounds on an area, with the test of its difference."""
        by_bounds = conclusion((a.test, b.test), measure.area(a).bounds, measure.area(b).bounds)
        significance = SignificanceTest(measure, self._inference, a, b) if self._inference else None
        return AucVerdict(by_bounds.indication, by_bounds.better, _significance=significance)

    @cached_property
    def _first_by_partial_auc(self) -> list[str]:
        """The single tests with the largest partial AUC, unless the ranking's test is one."""
        single = (row for row in self.results if row.test not in self.study.combinations)
        areas = {row.test: row.partial.empirical for row in single if row.partial}
        largest = max(areas.values(), default=0)
        leaders = [test for test, area in areas.items() if area == largest]
        return [] if self.rankings[0].test in leaders else leaders

    def _measured_rows(self) -> Sequence[AucBounds]:
        return self.results

    def _rows(self) -> list[Classification]:
        """Each test at the thresholds of its empirical Youden index."""
        criterion = next_individual(len(self.study.groups))
        peaks = ((row, row.youden.empirical) for row in self.results)
        return [
            Classification(
                row.test, row.n, criterion.m, "youden", peak.correct, peak.thresholds, criterion
            )
            for row, peak in peaks
        ]

    def plot_bounds(self, ax: Any = None) -> Any:
        """Draw the tests' bounds on the AUC or VUS side by side, in one panel.

        Parameters
        ----------
        ax : Axes, optional
            Matplotlib axes. By default a new figure is made.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        return analysis_of(self).draw(self, ax, "bounds")


def roc(
    data: Study | Data,
    *,
    fpr: parsing.Number | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
    at: ThresholdsByTest | None = None,
    against: str | None = None,
    all_pairs: bool = False,
) -> Roc:
    """Give each test's lower, upper and empirical AUC for two groups, or VUS for three.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    fpr : number, optional
        Also give the partial AUC, over the false-positive rates from 0 to this one.
    groups, decreasing, held_out, resample, seed
        As for `compare`.
    at : mapping or result, optional
        As for `compare`. Youden's index is then taken at those thresholds.
    against, all_pairs
        As for `compare`.

    Returns
    -------
    Roc
        Each test's bounds and Youden indices, and the conclusions between tests.

    References
    ----------
    Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
    inference for diagnostic accuracy. Journal of Statistical Planning and Inference 142, 1141-1150.

    Coolen-Maturi, T., Elkhafifi, F. F. and Coolen, F. P. A. (2014). Three-group ROC analysis: a
    nonparametric predictive approach. Computational Statistics & Data Analysis 78, 69-81.

    Examples
    --------
    >>> import npi_exact as npi
    >>> (result,) = npi.roc({"A": [[1, 3], [2, 4]]}, fpr=0.5).results
    >>> result.empirical, result.bounds
    (Fraction(3, 4), Bounds(lower=1/3, upper=8/9))
    >>> result.partial.bounds, result.youden.upper.index
    (Bounds(lower=1/18, upper=7/18), Fraction(2, 3))
    """
    study = study_of(data, groups, decreasing, at)
    if len(study.groups) > 3:
        raise InputError(f"ROC bounds need 2 or 3 groups, not {len(study.groups)}")
    rate = None if fpr is None else _rate(fpr, study)
    study.marker(next(iter(study.tests)))  # Counts alone have no curve.
    plan = make_plan(study, 1, None, at=at, default_method="youden")
    check_pair_options(plan, against, all_pairs)
    selectors = plan.selectors(arithmetic.ExactArithmetic())
    criteria = [next_individual(len(study.groups))]
    setup = set_up(plan, selectors, criteria, BootstrapOptions(held_out, resample, seed))
    first = plan.fitted_on.results if isinstance(plan.fitted_on, Roc) else ()
    in_first_data_set = {row.test: row for row in first}
    results = tuple(
        auc_bounds(test, rate, plan, setup.inference, in_first_data_set.get(test))
        for test in study.tests
    )
    return Roc(
        **setup.common_fields(*(_few_controls_notes(study, rate) if rate and held_out else ())),
        fpr=rate,
        measure="AUC" if len(study.groups) == 2 else "VUS",
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        _measure=AreaMeasure(),
        _inference=setup.inference,
    )


@option_context("fpr")
def _rate(fpr: parsing.Number, study: Study) -> Fraction:
    if len(study.groups) != 2:
        raise InputError(f"{option('fpr')} gives a partial AUC, which needs 2 groups, not 3")
    return parsing.proportion(fpr, "the false-positive rate")


def _few_controls_notes(study: Study, fpr: Fraction) -> list[str]:
    """A note on the tests whose partial AUC rests on too few people for a standard error."""
    tests = [test for test, data in study.tests.items() if not has_enough_controls(data.n, fpr)]
    if not tests:
        return []
    which = "" if len(tests) == len(study.tests) else f" of {listed(tests)}"
    controls = max(study.tests[test].n[0] for test in tests)
    return [
        f"The partial AUC{which} has no standard error, confidence interval or p-value, as those"
        f" need {FEWEST_CONTROLS} people of {study.groups[0]} in its range, and it has only"
        f" {controls} x {number_text(fpr)}."
    ]
