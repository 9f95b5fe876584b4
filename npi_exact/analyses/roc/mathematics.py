"""Each test's ROC summaries: the AUC or VUS, and the Youden index.

The bounds on the AUC or VUS are those on the groups' next observations being in order. Ties count
against the lower probability and for the upper. `curves.py` does the counting.

The bounds on the Youden index add the groups' lower or upper probabilities that the next individual
is diagnosed correctly, and the empirical index adds the observed proportions. With two groups, 1 is
subtracted. Each is taken at the thresholds that maximise it, as in:

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np

from npi_exact import limits
from npi_exact.analyses import ranking, sampling_error
from npi_exact.analyses.combining import with_combinations_of
from npi_exact.analyses.inference import Inference, InferenceOptions
from npi_exact.analyses.performance import (
    Classification,
    Conclusion,
    Thresholds,
    conclusion,
    significance,
)
from npi_exact.analyses.plan import (
    FITTED_ON,
    DiagnosisPlan,
    ThresholdsByTest,
    direction_note,
    direction_notes,
    make_plan,
)
from npi_exact.analyses.ranking import Order, PairwiseResult, Ranking
from npi_exact.analyses.result import analysis_of
from npi_exact.analyses.roc.curves import Curves, Volumes, curves, volumes
from npi_exact.analyses.sampling_error import Difference, OptionalInterval, Placements
from npi_exact.core import arithmetic, equations, parsing
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, option, option_context
from npi_exact.frozen import deferred, on_first_use
from npi_exact.report import fields, tables, writers
from npi_exact.report.fields import VALUE, FieldSerializer, Json, Style, optional, record, rows
from npi_exact.thresholds import fitting, methods
from npi_exact.thresholds.gaps import Cut, cut_after


def _sign(index: Fraction) -> str:
    return "-" if index < 0 else ""


def _json(index: Fraction, style: Style) -> Json:
    return {key: _sign(index) + text for key, text in VALUE.json(abs(index), style).items()}


def _text(index: Fraction, style: Style) -> tables.ProbabilityCell:
    return tables.ProbabilityCell(_sign(index) + style.for_people(abs(index)))


def _csv(index: Fraction, style: Style) -> float | writers.NumberText:
    return (
        float(index)
        if style.floats
        else writers.NumberText(f"{_sign(index)}{style.for_parsers(abs(index))}")
    )


_INDEX = FieldSerializer(VALUE.schema, _json, _text, _csv)
_WHOLE = Fraction(1)


@dataclass(frozen=True)
class Peak:
    """The maximum of a Youden index.

    Attributes
    ----------
    index : Fraction
        The largest value of the index.
    thresholds : tuple of Threshold
        The thresholds that reach it.
    correct : tuple of int
        How many observations of each group the thresholds classify correctly.
    """

    index: Annotated[Fraction, _INDEX]
    thresholds: Thresholds
    correct: fields.CountsByGroup


@dataclass(frozen=True)
class HeldOutYouden:
    """The Youden indices at the empirical one's correct counts less their optimism.

    Attributes
    ----------
    correct : tuple of Fraction
        The held-out counts, as the bootstrap estimates them.
    lower, empirical, upper : Fraction
        The three indices at those counts.
    """

    correct: Annotated[tuple[Fraction, ...], fields.each(fields.APPROXIMATION)]
    lower: Annotated[Fraction, _INDEX]
    empirical: Annotated[Fraction, _INDEX]
    upper: Annotated[Fraction, _INDEX]


@dataclass(frozen=True)
class Youden:
    """A test's three Youden indices, each at its own best thresholds.

    Attributes
    ----------
    lower, upper : Peak
        From the lower and the upper probabilities that the next individuals are diagnosed
        correctly.
    empirical : Peak
        From the observed proportions.
    held_out : HeldOutYouden or None
        The indices corrected for the choice of thresholds, if the study was resampled.
    """

    lower: Annotated[Peak, record(Peak)]
    empirical: Annotated[Peak, record(Peak)]
    upper: Annotated[Peak, record(Peak)]
    held_out: Annotated[HeldOutYouden | None, optional(record(HeldOutYouden))] = on_first_use()


def _youden(
    plan: DiagnosisPlan, test: str, curves: Curves | None, inference: Inference | None
) -> Youden:
    """The three indices of two groups, which have `curves`, or of three."""
    marker = plan.study.marker(test)

    def held_out(inference: Inference) -> HeldOutYouden | None:
        counts = inference.held_out(test, _next(len(marker.n)))
        return HeldOutYouden(counts, *_indices(counts, marker.n)) if counts else None

    if test in plan.given:
        cuts = list(plan.given[test].values()) * 3
    elif curves:
        # The two bounds differ by a constant, so they peak together.
        of_bounds = _farthest_from_the_diagonal(marker, curves, [n + 1 for n in marker.n])
        cuts = [of_bounds, _farthest_from_the_diagonal(marker, curves, marker.n), of_bounds]
    else:
        names = "npi-youden", "youden", "npi-youden-upper"
        cuts = [_selector(test, marker, name).cuts(_next(3))[0] for name in names]
    lower, empirical, upper = (
        Peak(_indices(cut.correct, marker.n)[i], cut.thresholds, cut.correct)
        for i, cut in enumerate(cuts)
    )
    return Youden(lower, empirical, upper, deferred(held_out, inference) if inference else None)


def _indices(correct: Sequence[Fraction | int], n: Sequence[int]) -> list[Fraction]:
    """The lower, empirical and upper index. For one individual, Equation (3) is k / (n + 1)."""
    lower, upper = equations.intervals(Rule.of(len(n)), correct)
    return [
        sum(Fraction(max(k, 0), size + extra) for k, size in zip(counts, n, strict=True))
        - Fraction(len(n) == 2)
        for counts, extra in ((lower, 1), (correct, 0), (upper, 1))
    ]


def _next(groups: int) -> Criterion:
    """The criterion that the next individual of each group is diagnosed correctly."""
    return Criterion((1,) * groups, (1,) * groups)


def _farthest_from_the_diagonal(marker: Marker, curves: Curves, out_of: Sequence[int]) -> Cut:
    """What the search would give for two groups. The curve's corners save a second pass over X."""
    (n_x, n_y), (width, height) = marker.n, out_of
    x_up_to = n_x - curves.empirical._edges[::-1]
    y_up_to = np.append(0, n_y - curves.empirical._left[::-1])
    index = x_up_to * height - y_up_to * width
    tied = np.flatnonzero(index == index.max())
    products = x_up_to[tied] * (n_y - y_up_to[tied])
    tied = tied[products == products.max()]
    best = tied[methods.middle_optimum(len(tied), lambda i: x_up_to[tied[i]] + y_up_to[tied[i]])]
    return cut_after(marker, Rule.of(2), [(x_up_to.item(best), y_up_to.item(best))])


def _selector(test: str, marker: Marker, method: str) -> fitting.FittedThresholds:
    rule, exact = Rule.of(len(marker.n)), arithmetic.ExactArithmetic()
    return fitting.FittedThresholds(test, marker, rule, methods.METHODS[method], exact)


@dataclass(frozen=True)
class Area(Bounded[Fraction]):
    """The areas under a test's curves: up to a false-positive rate, or corrected for optimism.

    Attributes
    ----------
    empirical : Fraction
        The area under the empirical curve.
    bounds : Bounds
        The areas under the lower and the upper curve.
    lower, upper : Fraction
        The two ends of `bounds`.
    standard_error : float or None
        That of `empirical`, by DeLong's method. A corrected area has none.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the area.
    """

    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    standard_error: fields.Approximation = on_first_use()
    interval: OptionalInterval = on_first_use()


@dataclass(frozen=True)
class AucBounds(Bounded[Fraction]):
    """One test's lower, upper and empirical AUC or VUS.

    Attributes
    ----------
    test : str
        The test's name.
    n : tuple of int
        The number of observations in each group.
    empirical : Fraction
        The observed AUC or VUS, with ties broken at random.
    bounds : Bounds
        The bounds on the groups' next observations being in order.
    lower, upper : Fraction
        The two ends of `bounds`.
    partial : Area or None
        The partial AUC, if a false-positive rate was given.
    curves : Curves or None
        The ROC curves, for two groups.
    volumes : Volumes or None
        All seven volumes, for three groups.
    youden : Youden
        The Youden indices, with their thresholds.
    standard_error : float or None
        That of `empirical`, by DeLong's method. None if a group has one person.
    interval : ConfidenceInterval or None
        A 95% confidence interval for the AUC or VUS.
    held_out : Area or None
        A combination's AUC among the people left out of each resample, on which `interval` is
        centred.
    predicted : Area or None
        In a validation, what the first data set led one to expect.
    """

    test: fields.Test
    n: fields.CountsByGroup
    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    partial: Annotated[Area | None, optional(record(Area))] = field(default=None, repr=False)
    volumes: Annotated[Volumes | None, optional(record(Volumes))] = field(default=None, repr=False)
    curves: Annotated[Curves | None, optional(record(Curves))] = field(
        default=None, repr=False, compare=False
    )
    youden: Annotated[Youden, record(Youden)] = on_first_use()
    standard_error: fields.Approximation = on_first_use()
    interval: OptionalInterval = on_first_use()
    held_out: Annotated[Area | None, optional(record(Area))] = on_first_use()
    predicted: Annotated[Area | None, optional(record(Area))] = on_first_use()


@dataclass(frozen=True)
class AucVerdict(Conclusion):
    """The conclusion on two tests by an area under their curves.

    Attributes
    ----------
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    difference : Fraction or None
        The first test's empirical area less the second's, or for a combination its held-out AUC. It
        and the rest are None for NPI alone.
    standard_error, p_value : float or None
        The difference's standard error by DeLong's method, and its two-sided p-value.
    interval : ConfidenceInterval or None
        Its 95% confidence interval. Like the p-value, it is None if the standard error is 0.
    firm : bool or None
        Whether the p-value is at most 0.05, in favour of the `better` test.
    """

    difference: Annotated[Fraction | None, optional(_INDEX)] = on_first_use()
    standard_error: fields.Approximation = on_first_use()
    interval: OptionalInterval = on_first_use()
    p_value: fields.Approximation = on_first_use()
    firm: fields.OptionalFlag = on_first_use()


@dataclass(frozen=True, kw_only=True)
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
class Roc(PairwiseResult):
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
    _areas: "_Areas"

    @property
    def fitted_on(self) -> Annotated[Any, optional(FITTED_ON)]:
        """In a validation, the result on the first data set."""
        return self.plan.fitted_on

    @cached_property
    def comparisons(self) -> tuple[AucComparison, ...]:
        """An `AucComparison` for each pair of tests, or for the pairs `against` one test."""
        rows = {row.test: row for row in self.results}
        return tuple(self._compare(rows[a], rows[b]) for a, b in self._pairs())

    def _compare(self, a: AucBounds, b: AucBounds) -> AucComparison:
        tests = a.test, b.test

        def verdict(first: Any, second: Any, fpr: Fraction) -> dict[str, Any]:
            found = conclusion(tests, first.bounds, second.bounds)
            concluded: dict[str, Any] = {"indication": found.indication, "better": found.better}
            if self._inference is None:
                return concluded
            lead = cache(partial(self._areas.lead, *tests, fpr))
            return concluded | {
                "difference": deferred(lambda: _expected(first) - _expected(second)),
                "standard_error": deferred(lambda: lead().standard_error),
                "interval": deferred(lambda: lead().interval),
                **significance(tests, found.better, lead),
            }

        part = AucVerdict(**verdict(a.partial, b.partial, self.fpr)) if self.fpr else None
        return AucComparison(**verdict(a, b, _WHOLE), tests=tests, partial=part)

    @cached_property
    def rankings(self) -> Annotated[tuple[Ranking, ...], rows(Ranking)]:
        """The one order of the tests."""
        bounds, inference = {row.test: row.bounds for row in self.results}, self._inference
        order = Order.by_bounds(self.plan, self.plan.m[0], bounds)
        (first,) = (row for row in self.results if row.test == order.test)
        held_out = cache(partial(self._areas.of_first, first))
        ranked = order.tested(
            inference,
            lambda other: equations.indication(bounds[order.test], bounds[other]) != "none",
            lambda _, other: self._areas.lead(order.test, other, _WHOLE),
            lambda _, other: self._areas.lead(other, order.test, _WHOLE, held_out()),
        )
        if inference is None:
            return (Ranking(**ranked),)
        interval = deferred(lambda: (held_out() or first).interval)
        return (Ranking(**ranked, held_out=deferred(held_out), interval=interval),)

    def _rows(self) -> list[Classification]:
        """Each test at the thresholds of its empirical Youden index."""
        one = _next(len(self.study.groups))
        return [
            Classification(r.test, r.n, one.m, "youden", peak.correct, peak.thresholds, one)
            for r in self.results
            for peak in [r.youden.empirical]
        ]

    def _prediction(self, test: str) -> Area | None:
        """What these data expect of a test's area, unless its choice was not corrected for."""
        (first,), (row,) = self.rankings, (row for row in self.results if row.test == test)
        if test in self.study._fitted_combinations:
            return row.held_out
        if first.test == test and len(self.results) > 1:
            held_out: Area | None = first.held_out
            return held_out
        return Area(row.empirical, row.bounds, row.standard_error, row.interval)

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[AucComparison, ...], replace(rows(AucComparison), key="comparisons")]:
        return self.comparisons if self._lists_pairs(limits.TESTS_IN_STORED_PAIRS) else ()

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
    >>> result
    AucBounds(test='A', n=(2, 2), empirical=Fraction(3, 4), bounds=Bounds(lower=1/3, upper=8/9))
    >>> result.partial.bounds, result.youden.upper.index
    (Bounds(lower=1/18, upper=7/18), Fraction(2, 3))
    """
    study = with_combinations_of(at, as_study(data, groups, decreasing))
    if len(study.groups) > 3:
        raise InputError(f"ROC bounds need 2 or 3 groups, not {len(study.groups)}")
    rate = None if fpr is None else _rate(fpr, study)
    study.marker(next(iter(study.tests)))  # Counts alone have no curve.
    plan = make_plan(study, 1, None, at=at, default_method="youden")
    ranking.check_pair_options(plan, against, all_pairs)
    selectors = plan.selectors(arithmetic.ExactArithmetic())
    criteria = dict.fromkeys(study.tests, (_next(len(study.groups)),))
    options = InferenceOptions(held_out, resample, seed, ranking.validates(plan))
    planned = options.plan(study, plan.rule, selectors, criteria)
    areas = _Areas(planned.inference)
    results = tuple(_auc_bounds(plan, test, rate, planned.inference, areas) for test in study.tests)
    return Roc(
        study=study,
        notes=(*study.notes, *_direction_notes(study, results), *planned.notes),
        plan=plan,
        bootstrap=planned.bootstrap,
        fpr=rate,
        measure="AUC" if len(study.groups) == 2 else "VUS",
        against=against,
        all_pairs=bool(all_pairs),
        results=results,
        _inference=planned.inference,
        _areas=areas,
    )


@option_context("fpr")
def _rate(fpr: parsing.Number, study: Study) -> Fraction:
    if len(study.groups) != 2:
        raise InputError(f"{option('fpr')} gives a partial AUC, which needs 2 groups, not 3")
    return parsing.proportion(fpr, "the false-positive rate")


class _Areas:
    """The sampling error of the tests' areas. Each test's placement values are worked out once."""

    def __init__(self, inference: Any) -> None:
        self._inference: Inference = inference
        self._empirical: dict[tuple[str, Fraction], Fraction] = {}
        self._known: dict[tuple[str, Fraction], Placements] = {}

    def uncertainty(self, test: str, fpr: Fraction, empirical: Fraction) -> dict[str, Any]:
        """The `standard_error` and the `interval` of an area."""
        self._empirical[test, fpr] = empirical
        if not self._can_test(fpr, test):
            return {}
        return {
            "standard_error": deferred(lambda: self._placements(test, fpr).standard_error),
            "interval": deferred(
                lambda: sampling_error.area_interval(self._placements(test, fpr), fpr)
            ),
        }

    def _can_test(self, fpr: Fraction, *tests: str) -> bool:
        """A combination's partial AUC is not corrected for the fitting of its weights."""
        is_combined = set(tests) & set(self._inference.study._fitted_combinations)
        return fpr == 1 or not is_combined

    def lead(self, a: str, b: str, fpr: Fraction, held_out_of_b: Area | None = None) -> Difference:
        first, second = self._placements(a, fpr), self._placements(b, fpr)
        if held_out_of_b:
            second = second._replace(area=held_out_of_b.empirical)
        found = sampling_error.lead_in_area(first, second, self._inference.study.paired)
        can_test = self._can_test(fpr, a, b) and self._inference.can_test(a, b)
        return found if can_test else found._replace(standard_error=None)

    def of_first(self, row: AucBounds) -> Area | None:
        """The held-out area of the test that was chosen."""
        optimism = self._inference.optimism
        left_out = optimism.left_out_area() if optimism and self._inference.chooses_test else None
        return None if left_out is None else self._moved(row.test, row.bounds, left_out)

    def of_combination(self, test: str, bounds: Bounds) -> Area | None:
        area = self._placements(test, _WHOLE).held_out
        return None if area is None else self._moved(test, bounds, area)

    def _moved(self, test: str, bounds: Bounds, left_out: Fraction) -> Area:
        """The bounds move with the share of pairs in order."""
        observed = self._placements(test, _WHOLE)
        area = min(left_out, observed.area)
        loss = (observed.area - area) * math.prod(Fraction(n, n + 1) for n in observed.marker.n)
        moved = Bounds(max(bounds.lower - loss, Fraction(0)), bounds.upper - loss)
        return Area(area, moved, None, sampling_error.area_interval(observed, centre=area))

    def _placements(self, test: str, fpr: Fraction) -> Placements:
        if (test, fpr) not in self._known:
            area = self._empirical[test, fpr]
            self._known[test, fpr] = self._inference.placements(test, area, fpr)
        return self._known[test, fpr]


def _expected(area: Any) -> Fraction:
    expected: Fraction = (getattr(area, "held_out", None) or area).empirical
    return expected


def _auc_bounds(
    plan: DiagnosisPlan, test: str, fpr: Fraction | None, inference: Inference | None, areas: _Areas
) -> AucBounds:
    def uncertainty(rate: Fraction, empirical: Fraction) -> dict[str, Any]:
        return areas.uncertainty(test, rate, empirical) if inference else {}

    marker = plan.study.marker(test)
    found = seven = part = predicted = None
    if len(marker.n) == 3:
        seven = volumes(*marker.samples)
        empirical, bounds = seven.empirical, Bounds(seven.lower, seven.upper)
    else:
        found = curves(*marker.samples)
        empirical, bounds = _area(found, _WHOLE)
        if fpr:
            area, of_part = _area(found, fpr)
            part = Area(area, of_part, **uncertainty(fpr, area))
    if inference and isinstance(plan.fitted_on, Roc):
        predicted = deferred(plan.fitted_on._prediction, test)
    is_combined = inference and test in plan.study._fitted_combinations
    return AucBounds(
        *(test, marker.n, empirical, bounds, part, seven, found),
        youden=deferred(_youden, plan, test, found, inference),
        held_out=deferred(areas.of_combination, test, bounds) if is_combined else None,
        predicted=predicted,
        **uncertainty(_WHOLE, empirical),
    )


def _area(found: Curves, fpr: Fraction) -> tuple[Fraction, Bounds]:
    return found.empirical.area(fpr), Bounds(found.lower.area(fpr), found.upper.area(fpr))


def _direction_notes(study: Study, results: Sequence[AucBounds]) -> list[str]:
    """With two groups, the share of pairs in order is already known: it is the empirical AUC."""
    if len(study.groups) == 3:
        return direction_notes(study)
    return direction_note(study, {r.test: r.empirical for r in results})
