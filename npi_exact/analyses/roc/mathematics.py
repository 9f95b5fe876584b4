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

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np

from npi_exact import limits
from npi_exact.analyses import plan, result
from npi_exact.analyses.bootstrap import Bootstrap, BootstrapOptions
from npi_exact.analyses.performance import Conclusion, Firm, Thresholds, conclusion
from npi_exact.analyses.roc import report
from npi_exact.analyses.roc.curves import Curves, ResampledAreas, Volumes, curves, volumes
from npi_exact.core import arithmetic, equations, parsing
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, option, option_context
from npi_exact.report import document, fields, writers
from npi_exact.report.fields import VALUE, FieldSerializer, Json, Style, optional, record, rows
from npi_exact.thresholds import fitting, methods
from npi_exact.thresholds.gaps import Cut, cut_after


def _sign(index: Fraction) -> str:
    return "-" if index < 0 else ""


def _json(index: Fraction, style: Style) -> Json:
    return {key: _sign(index) + text for key, text in VALUE.json(abs(index), style).items()}


def _text(index: Fraction, style: Style) -> document.ProbabilityCell:
    return document.ProbabilityCell(_sign(index) + style.for_people(abs(index)))


def _csv(index: Fraction, style: Style) -> float | writers.NumberText:
    return (
        float(index)
        if style.floats
        else writers.NumberText(f"{_sign(index)}{style.for_parsers(abs(index))}")
    )


_INDEX = FieldSerializer(VALUE.schema, _json, _text, _csv)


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
    correct: fields.PerGroup


@dataclass(frozen=True)
class HeldOutYouden:
    """The Youden indices at the empirical one's correct counts less their optimism.

    Attributes
    ----------
    correct : tuple of int
        The held-out counts, as the bootstrap estimates them.
    lower, empirical, upper : Fraction
        The three indices at those counts.
    """

    correct: fields.PerGroup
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
    _test: str = field(repr=False, compare=False)
    _bootstrap: Bootstrap | None = field(repr=False, compare=False)

    @cached_property
    def held_out(self) -> Annotated[HeldOutYouden | None, optional(record(HeldOutYouden))]:
        test, bootstrap, observed = self._test, self._bootstrap, self.empirical.correct
        if not (bootstrap and (s := bootstrap.held_out(test, _next(len(observed)), observed))):
            return None
        return HeldOutYouden(s, *_indices(s, bootstrap.study.tests[test].n))


def _youden(
    test: str, marker: Marker, curves: Curves | None, bootstrap: Bootstrap | None
) -> Youden:
    """The three indices of two groups, which have `curves`, or of three."""
    if curves:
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
    return Youden(lower, empirical, upper, test, bootstrap)


def _indices(correct: Sequence[int], n: Sequence[int]) -> list[Fraction]:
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
    x_up_to = n_x - curves.empirical.edges[::-1]
    y_up_to = np.append(0, n_y - curves.empirical.left[::-1])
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
    """A partial AUC: the areas under a test's curves, up to a false-positive rate.

    Attributes
    ----------
    empirical : Fraction
        The area under the empirical curve.
    bounds : Bounds
        The areas under the lower and the upper curve.
    lower, upper : Fraction
        The two ends of `bounds`.
    """

    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]


@dataclass(frozen=True)
class AucBounds(Bounded[Fraction], result.HidesInternals):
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
    """

    test: fields.Text
    n: fields.PerGroup
    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    marker: Marker = field(repr=False, compare=False)
    bootstrap: Bootstrap | None = field(repr=False, compare=False)
    partial: Annotated[Area | None, optional(record(Area))] = field(default=None, repr=False)
    volumes: Annotated[Volumes | None, optional(record(Volumes))] = field(default=None, repr=False)
    curves: Annotated[Curves | None, optional(record(Curves))] = field(
        default=None, repr=False, compare=False
    )

    @cached_property
    def youden(self) -> Annotated[Youden, record(Youden)]:
        """The lower, empirical and upper Youden index, with their thresholds."""
        return _youden(self.test, self.marker, self.curves, self.bootstrap)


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
    firm : bool or None
        Whether the better test stays ahead in 97.5% of bootstrap resamples. It is False if there is
        no indication, and None if nothing was resampled.
    """

    _is_firm: Callable[[], bool] | None = field(repr=False, compare=False)

    @cached_property
    def firm(self) -> Firm:
        return self._is_firm and self.better is not None and self._is_firm()


@dataclass(frozen=True)
class AucComparison(AucVerdict):
    """The conclusion on two tests by their AUC or VUS.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    firm : bool or None
        Whether the better test stays ahead in 97.5% of bootstrap resamples. It is False if there is
        no indication, and None if nothing was resampled.
    partial : AucVerdict or None
        The conclusion by their partial AUC, if a false-positive rate was given.
    """

    tests: fields.Pair
    partial: Annotated[AucVerdict | None, optional(record(AucVerdict))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(result.Result):
    """The result of `roc`.

    Attributes
    ----------
    results : tuple of AucBounds
        One for each test.
    comparisons : tuple of AucComparison
        One for each pair of tests.
    measure : {"AUC", "VUS"}
        The area for two groups, or the volume for three.
    fpr : Fraction or None
        The false-positive rate at which the partial AUC ends, if any.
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

    KIND = "roc"
    TITLE = "NPI for ROC analysis"
    OPTIONS = ("fpr",)

    fpr: Annotated[Fraction | None, optional(fields.NUMBER)] = None
    measure: Annotated[Literal["AUC", "VUS"], fields.choice("AUC", "VUS")]
    results: Annotated[tuple[AucBounds, ...], rows(AucBounds)]
    bootstrap: Annotated[Bootstrap | None, optional(record(Bootstrap))] = None

    @cached_property
    def comparisons(self) -> tuple[AucComparison, ...]:
        """An `AucComparison` for each pair of tests."""
        return tuple(self._compare(a, b) for a, b in combinations(self.results, 2))

    def _compare(self, a: AucBounds, b: AucBounds) -> AucComparison:
        tests = a.test, b.test

        def verdict(first: Bounds, second: Bounds, fpr: Fraction) -> tuple[Any, ...]:
            found = conclusion(tests, first, second)
            better, worse = tests if found.better == a.test else tests[::-1]
            is_firm = self._areas and partial(self._areas.is_firm, better, worse, fpr)
            return found.indication, found.better, is_firm

        part = None
        if self.fpr and a.partial and b.partial:
            part = AucVerdict(*verdict(a.partial.bounds, b.partial.bounds, self.fpr))
        indication, better, is_firm = verdict(a.bounds, b.bounds, Fraction(1))
        return AucComparison(indication, better, is_firm, tests, part)

    @cached_property
    def _areas(self) -> ResampledAreas | None:
        return ResampledAreas(self.bootstrap) if self.bootstrap else None

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[AucComparison, ...], replace(rows(AucComparison), key="comparisons")]:
        return self.comparisons if len(self.results) <= limits.TESTS_IN_STORED_PAIRS else ()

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
        from npi_exact.analyses.roc import figure

        return figure.draw_bounds(self, ax)

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.roc import figure

        return figure.draw(self, ax)

    _describe = report.describe
    _records = report.records


def roc(
    data: Study | Data,
    *,
    fpr: parsing.Number | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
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
    study = as_study(data, groups, decreasing)
    if len(study.groups) > 3:
        raise InputError(f"ROC bounds need 2 or 3 groups, not {len(study.groups)}")
    rate = None if fpr is None else _rate(fpr, study)
    selectors = [_selector(test, study.marker(test), "youden") for test in study.tests]
    count = len(study.groups)
    bootstrap, notes = BootstrapOptions(held_out, resample, seed).plan(
        study, Rule.of(count), selectors, dict.fromkeys(study.tests, (_next(count),)), pairs=0
    )
    results = tuple(_auc_bounds(test, study.marker(test), rate, bootstrap) for test in study.tests)
    return Roc(
        study=study,
        notes=(*study.notes, *_direction_notes(study, results), *notes),
        bootstrap=bootstrap,
        fpr=rate,
        measure="AUC" if len(study.groups) == 2 else "VUS",
        results=results,
    )


@option_context("fpr")
def _rate(fpr: parsing.Number, study: Study) -> Fraction:
    if len(study.groups) != 2:
        raise InputError(f"{option('fpr')} gives a partial AUC, which needs 2 groups, not 3")
    return parsing.proportion(fpr, "the false-positive rate")


def _auc_bounds(
    test: str, marker: Marker, fpr: Fraction | None, bootstrap: Bootstrap | None
) -> AucBounds:
    if len(marker.n) == 3:
        seven = volumes(*marker.samples)
        bounds = Bounds(seven.lower, seven.upper)
        return AucBounds(test, marker.n, seven.empirical, bounds, marker, bootstrap, volumes=seven)
    found = curves(*marker.samples)
    whole = _area(found, Fraction(1))
    part = None if fpr is None else _area(found, fpr)
    return AucBounds(
        test, marker.n, whole.empirical, whole.bounds, marker, bootstrap, part, curves=found
    )


def _area(found: Curves, fpr: Fraction) -> Area:
    return Area(found.empirical.area(fpr), Bounds(found.lower.area(fpr), found.upper.area(fpr)))


def _direction_notes(study: Study, results: Sequence[AucBounds]) -> list[str]:
    """With two groups, the share of pairs in order is already known: it is the empirical AUC."""
    if len(study.groups) == 3:
        return plan.direction_notes(study)
    return plan.direction_note(study, {r.test: r.empirical for r in results})
