"""Bounds on the area under the ROC curve, and on the volume under the ROC surface.

They are the bounds on the next observations of the groups being in order. Ties count against the
lower probability and for the upper. `curves.py` has two groups, and `volumes.py` three.
A group has at most 10^9 people, so even six times the pairs of two groups fit in 64 bits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, get_args

from npi_exact import limits
from npi_exact.analyses.roc.curves import Curves, curves
from npi_exact.analyses.roc.volumes import Volumes, volumes
from npi_exact.analyses.roc.youden import Youden, youden
from npi_exact.arithmetic.parsing import Number, proportion
from npi_exact.assessment.notes import direction_note, direction_notes
from npi_exact.assessment.result import Result
from npi_exact.diagnosis.equations import Indication, indication
from npi_exact.errors import InputError, concerning, option
from npi_exact.hill.bounds import Bounded, Bounds
from npi_exact.output import fields
from npi_exact.output.forms import optional, record, rows
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.marker import Marker
from npi_exact.studies.study import Study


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
class Accuracy(Bounded[Fraction]):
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
class Ranking(Preference):
    """The preference between two `tests` by their AUC or VUS, and by their `partial` AUC."""

    tests: fields.Pair
    partial: Annotated[Preference | None, optional(record(Preference))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(Result):
    """The result of `roc`. `results` has an `Accuracy` for each test."""

    OPTIONS = ("fpr",)

    fpr: Annotated[Fraction | None, optional(fields.NUMBER)] = None
    measure: Annotated[str, fields.choice("AUC", "VUS")]
    results: Annotated[tuple[Accuracy, ...], rows(Accuracy)]

    @cached_property
    def comparisons(self) -> tuple[Ranking, ...]:
        """A `Ranking` for each pair of tests."""
        return tuple(_ranking(a, b) for a, b in combinations(self.results, 2))

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[Ranking, ...], replace(rows(Ranking), key="comparisons")]:
        return self.comparisons if len(self.results) <= limits.TESTS_IN_STORED_PAIRS else ()

    def plot_bounds(self, ax: Any = None) -> Any:
        """Draw the tests' bounds on the AUC or VUS side by side, in one panel."""
        return self.facet("figure").draw_bounds(self, ax)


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


@concerning("fpr")
def _rate(fpr: Number, study: Study) -> Fraction:
    if len(study.groups) != 2:
        raise InputError(f"{option('fpr')} gives a partial AUC, which needs 2 groups, not 3")
    return proportion(fpr, "the false-positive rate")


def _accuracy(test: str, marker: Marker, fpr: Fraction | None) -> Accuracy:
    if len(marker.n) == 3:
        seven = volumes(*marker.samples)
        bounds = Bounds(seven.lower, seven.upper)
        return Accuracy(test, marker.n, seven.empirical, bounds, marker, volumes=seven)
    found = curves(*marker.samples)
    whole = Area.under(found, Fraction(1))
    partial = None if fpr is None else Area.under(found, fpr)
    return Accuracy(test, marker.n, whole.empirical, whole.bounds, marker, partial, curves=found)


def _direction_notes(study: Study, results: Sequence[Accuracy]) -> list[str]:
    """With two groups, the share of pairs in order is already known: it is the empirical AUC."""
    if len(study.groups) == 3:
        return direction_notes(study)
    return [note for r in results for note in direction_note(study, r.test, r.empirical)]


def _ranking(a: Accuracy, b: Accuracy) -> Ranking:
    whole = _preference({a.test: a.bounds, b.test: b.bounds})
    partial = None
    if a.partial and b.partial:
        partial = _preference({a.test: a.partial.bounds, b.test: b.partial.bounds})
    return Ranking(whole.indication, whole.better, (a.test, b.test), partial)


def _preference(bounds: dict[str, Bounds]) -> Preference:
    """Equations (10) to (12), for areas or volumes."""
    loser, winner = sorted(bounds, key=lambda test: bounds[test].lower)
    strength = indication(bounds[winner], bounds[loser])
    return Preference(strength, None if strength == "none" else winner)
