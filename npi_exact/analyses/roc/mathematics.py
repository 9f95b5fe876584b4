"""Bounds on the area under the ROC curve, and on the volume under the ROC surface.

They are the bounds on the next observations of the groups being in order. Ties count against the
lower probability and for the upper. `curves.py` has two groups, and `volumes.py` three.
A group has at most 10^9 people, so even six times the pairs of two groups fit in 64 bits.

The lower, empirical and upper Youden index, each at the thresholds that maximise it.

The bounds add the groups' lower or upper probabilities that the next individual is diagnosed
correctly, and the empirical index adds the observed shares. With two groups, 1 is subtracted.

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, get_args

import numpy as np

from npi_exact import limits
from npi_exact.analyses.performance import Thresholds
from npi_exact.analyses.plan import direction_note, direction_notes
from npi_exact.analyses.result import Result
from npi_exact.analyses.roc import report
from npi_exact.analyses.roc.curves import Curves, Volumes, curves, volumes
from npi_exact.core import equations
from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.equations import Indication, indication
from npi_exact.core.parsing import Number, proportion
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, option, option_context
from npi_exact.report import fields
from npi_exact.report.document import Document, ProbabilityCell
from npi_exact.report.fields import VALUE, FieldSerializer, Json, Style, optional, record, rows
from npi_exact.report.writers import NumberText
from npi_exact.thresholds.fitting import FittedThresholds
from npi_exact.thresholds.gaps import Cut, cut_after
from npi_exact.thresholds.methods import METHODS


def _sign(index: Fraction) -> str:
    return "-" if index < 0 else ""


def _json(index: Fraction, style: Style) -> Json:
    return {key: _sign(index) + text for key, text in VALUE.json(abs(index), style).items()}


def _text(index: Fraction, style: Style) -> ProbabilityCell:
    return ProbabilityCell(_sign(index) + style.for_people(abs(index)))


def _csv(index: Fraction, style: Style) -> float | NumberText:
    return (
        float(index)
        if style.floats
        else NumberText(f"{_sign(index)}{style.for_parsers(abs(index))}")
    )


INDEX = FieldSerializer(VALUE.schema, _json, _text, _csv)


@dataclass(frozen=True)
class Peak:
    """The largest `index`, the `thresholds` that reach it, and how many they get `correct`."""

    index: Annotated[Fraction, INDEX]
    thresholds: Thresholds
    correct: fields.PerGroup


@dataclass(frozen=True)
class Youden:
    """The `Peak` of the `lower`, the `empirical` and the `upper` Youden index."""

    lower: Annotated[Peak, record(Peak)]
    empirical: Annotated[Peak, record(Peak)]
    upper: Annotated[Peak, record(Peak)]


def youden(test: str, marker: Marker, curves: Curves | None) -> Youden:
    """The three indices of two groups, which have `curves`, or of three."""
    rule, n = Rule.of(len(marker.n)), marker.n
    intervals = [size + 1 for size in n]
    if curves:
        # The two bounds differ by a constant, so they peak together.
        lower = upper = _farthest_from_the_diagonal(marker, curves, intervals)
        empirical = _farthest_from_the_diagonal(marker, curves, n)
    else:
        lower, empirical, upper = (
            _searched(test, marker, method)
            for method in ("npi-youden", "youden", "npi-youden-upper")
        )
    return Youden(
        lower=_peak(lower, equations.intervals(rule, lower.correct).lower, intervals),
        empirical=_peak(empirical, empirical.correct, n),
        upper=_peak(upper, equations.intervals(rule, upper.correct).upper, intervals),
    )


def _peak(cut: Cut, counts: Sequence[int], out_of: Sequence[int]) -> Peak:
    """For one future individual, Equation (3) is k / (n + 1)."""
    total = sum(
        (Fraction(max(k, 0), size) for k, size in zip(counts, out_of, strict=True)), Fraction(0)
    )
    return Peak(total - 1 if len(counts) == 2 else total, cut.thresholds, cut.correct)


def _farthest_from_the_diagonal(marker: Marker, curves: Curves, out_of: Sequence[int]) -> Cut:
    """The earliest best threshold of two groups. The curve's corners save a second pass over X."""
    (n_x, n_y), (width, height) = marker.n, out_of
    x_up_to = n_x - curves.empirical.edges[::-1]
    y_up_to = np.append(0, n_y - curves.empirical.left[::-1])
    best = np.argmax(x_up_to * height - y_up_to * width)
    return cut_after(marker, Rule.of(2), [(x_up_to.item(best), y_up_to.item(best))])


def _searched(test: str, marker: Marker, method: str) -> Cut:
    ones = (1,) * len(marker.n)
    chooser = FittedThresholds(test, marker, Rule.of(len(ones)), METHODS[method], ExactArithmetic())
    return chooser.cuts(Criterion(m=ones, required=ones))[0]


@dataclass(frozen=True)
class Area(Bounded[Fraction]):
    """The areas under a test's lower, upper and `empirical` curve, up to a false-positive rate."""

    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]

    @classmethod
    def under(cls, found: Curves, fpr: Fraction) -> "Area":
        bounds = Bounds(found.lower.area(fpr), found.upper.area(fpr))
        return cls(found.empirical.area(fpr), bounds)


@dataclass(frozen=True)
class AucBounds(Bounded[Fraction]):
    """One test's lower, upper and empirical AUC or VUS. The last breaks ties at random.

    Two groups have their `curves` and, if a false-positive rate is given, a `partial` AUC.
    Three groups have all seven `volumes`.
    """

    test: fields.Text
    n: fields.PerGroup
    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    marker: Marker = field(repr=False, compare=False)
    partial: Annotated[Area | None, optional(record(Area))] = field(default=None, repr=False)
    volumes: Annotated[Volumes | None, optional(record(Volumes))] = field(default=None, repr=False)
    curves: Annotated[Curves | None, optional(record(Curves))] = field(
        default=None, repr=False, compare=False
    )

    @cached_property
    def youden(self) -> Annotated[Youden, record(Youden)]:
        """The lower, empirical and upper Youden index, with their thresholds."""
        return youden(self.test, self.marker, self.curves)


@dataclass(frozen=True)
class Preference:
    """Which of two tests is `better`, if either, and how strong the `indication` is."""

    indication: Annotated[Indication, fields.choice(*get_args(Indication))]
    better: Annotated[str | None, optional(fields.TEXT)]


@dataclass(frozen=True)
class AucComparison(Preference):
    """The preference between two `tests` by their AUC or VUS, and by their `partial` AUC."""

    tests: fields.Pair
    partial: Annotated[Preference | None, optional(record(Preference))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(Result):
    """The result of `roc`. `results` has an `AucBounds` for each test."""

    KIND = "roc"
    OPTIONS = ("fpr",)

    fpr: Annotated[Fraction | None, optional(fields.NUMBER)] = None
    measure: Annotated[str, fields.choice("AUC", "VUS")]
    results: Annotated[tuple[AucBounds, ...], rows(AucBounds)]

    @cached_property
    def comparisons(self) -> tuple[AucComparison, ...]:
        """A `AucComparison` for each pair of tests."""
        return tuple(_ranking(a, b) for a, b in combinations(self.results, 2))

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[AucComparison, ...], replace(rows(AucComparison), key="comparisons")]:
        return self.comparisons if len(self.results) <= limits.TESTS_IN_STORED_PAIRS else ()

    def plot_bounds(self, ax: Any = None) -> Any:
        """Draw the tests' bounds on the AUC or VUS side by side, in one panel."""
        from npi_exact.analyses.roc import figure

        return figure.draw_bounds(self, ax)

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.roc import figure

        return figure.draw(self, ax)

    def _describe(self, style: Style) -> Document:
        return report.describe(self, style)

    def _records(self, style: Style) -> list[Json]:
        return report.records(self, style)


def roc(
    data: Study | Data,
    *,
    fpr: Number | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> Roc:
    """Each test's lower, upper and empirical AUC for two groups, or VUS for three.

    `fpr` adds the partial AUC, over the false-positive rates from 0 to `fpr`. The other arguments
    are those of `compare`.

    >>> (result,) = roc({"A": [[1, 3], [2, 4]]}, fpr=0.5).results
    >>> result
    Accuracy(test='A', n=(2, 2), empirical=Fraction(3, 4), bounds=Bounds(lower=1/3, upper=8/9))
    >>> result.partial.bounds, result.youden.upper.index
    (Bounds(lower=1/18, upper=7/18), Fraction(2, 3))
    """
    study = as_study(data, groups, decreasing)
    if len(study.groups) > 3:
        raise InputError(f"ROC bounds need 2 or 3 groups, not {len(study.groups)}")
    rate = None if fpr is None else _rate(fpr, study)
    results = tuple(_accuracy(test, study.marker(test), rate) for test in study.tests)
    return Roc(
        study=study,
        notes=(*study.notes, *_direction_notes(study, results)),
        fpr=rate,
        measure="AUC" if len(study.groups) == 2 else "VUS",
        results=results,
    )


@option_context("fpr")
def _rate(fpr: Number, study: Study) -> Fraction:
    if len(study.groups) != 2:
        raise InputError(f"{option('fpr')} gives a partial AUC, which needs 2 groups, not 3")
    return proportion(fpr, "the false-positive rate")


def _accuracy(test: str, marker: Marker, fpr: Fraction | None) -> AucBounds:
    if len(marker.n) == 3:
        seven = volumes(*marker.samples)
        bounds = Bounds(seven.lower, seven.upper)
        return AucBounds(test, marker.n, seven.empirical, bounds, marker, volumes=seven)
    found = curves(*marker.samples)
    whole = Area.under(found, Fraction(1))
    partial = None if fpr is None else Area.under(found, fpr)
    return AucBounds(test, marker.n, whole.empirical, whole.bounds, marker, partial, curves=found)


def _direction_notes(study: Study, results: Sequence[AucBounds]) -> list[str]:
    """With two groups, the share of pairs in order is already known: it is the empirical AUC."""
    if len(study.groups) == 3:
        return direction_notes(study)
    return [note for r in results for note in direction_note(study, r.test, r.empirical)]


def _ranking(a: AucBounds, b: AucBounds) -> AucComparison:
    whole = _preference({a.test: a.bounds, b.test: b.bounds})
    partial = None
    if a.partial and b.partial:
        partial = _preference({a.test: a.partial.bounds, b.test: b.partial.bounds})
    return AucComparison(whole.indication, whole.better, (a.test, b.test), partial)


def _preference(bounds: dict[str, Bounds]) -> Preference:
    """Equations (10) to (12), for areas or volumes."""
    loser, winner = sorted(bounds, key=lambda test: bounds[test].lower)
    strength = indication(bounds[winner], bounds[loser])
    return Preference(strength, None if strength == "none" else winner)
