"""Bounds on the area under the ROC curve, and on the volume under the ROC surface.

They are the bounds on the next observations of the groups being in order: Coolen-Maturi,
Coolen-Schrijner and Coolen (2012) for two groups, and Coolen-Maturi, Elkhafifi and Coolen (2014)
for three. Ties count against the lower probability and for the upper.

Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
inference for diagnostic accuracy. Journal of Statistical Planning and Inference 142, 1141-1150.

Coolen-Maturi, T., Elkhafifi, F. F. and Coolen, F. P. A. (2014). Three-group ROC analysis: a
nonparametric predictive approach. Computational Statistics & Data Analysis 78, 69-81.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np

from npi_exact.assessment.notes import direction_notes
from npi_exact.assessment.result import Result
from npi_exact.errors import InputError
from npi_exact.hill.bounds import Bounded, Bounds
from npi_exact.output import fields
from npi_exact.output.forms import rows
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.sample import Counts, Keys
from npi_exact.studies.study import Study


@dataclass(frozen=True)
class Accuracy(Bounded[Fraction]):
    """One test's lower, upper and empirical AUC or VUS. The last breaks ties at random."""

    test: fields.Text
    n: fields.PerGroup
    empirical: Annotated[Fraction, fields.PROBABILITY]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(Result):
    """The result of `roc`. `results` has an `Accuracy` for each test."""

    measure: Annotated[str, fields.choice("AUC", "VUS")]
    results: Annotated[tuple[Accuracy, ...], rows(Accuracy)]


def roc(data: Study | Data, *, groups: Names | None = None, decreasing: Names = ()) -> Roc:
    """Each test's lower, upper and empirical AUC for two groups, or VUS for three.

    The arguments are those of `compare`.

    >>> roc({"A": [[1, 3], [2, 4]]}).results[0]
    Accuracy(test='A', n=(2, 2), empirical=Fraction(3, 4), bounds=Bounds(lower=1/3, upper=8/9))
    """
    study = as_study(data, groups, decreasing)
    if len(study.groups) > 3:
        raise InputError(f"ROC bounds need 2 or 3 groups, not {len(study.groups)}")
    results = []
    for test in study.tests:
        marker = study.marker(test)
        lower, upper, empirical = (_area if len(marker.n) == 2 else _volume)(
            *(sample.keys for sample in marker.samples)
        )
        cells = math.prod(n + 1 for n in marker.n)
        bounds = Bounds(Fraction(lower, cells), Fraction(upper, cells))
        results.append(Accuracy(test, marker.n, empirical / math.prod(marker.n), bounds))
    return Roc(
        study=study,
        notes=(*study.notes, *direction_notes(study)),
        measure="AUC" if len(study.groups) == 2 else "VUS",
        results=tuple(results),
    )


def curves(x: Keys, y: Keys) -> tuple[Counts, Counts]:
    """The heights of the lower and upper ROC curve, out of n_y + 1, over n_x + 1 equal steps.

    The lower curve puts X's masses at their intervals' right ends and Y's at the left ends.
    The upper curve does the reverse.
    """
    above, not_below = _above(y, x)
    return np.append(0, above[::-1]), np.append(not_below[::-1], len(y)) + 1


def _area(x: Keys, y: Keys) -> tuple[int, int, Fraction]:
    """The numerators of the lower, upper and empirical AUC."""
    lower, upper = map(_sum, curves(x, y))
    return lower, upper, Fraction(lower + upper - len(x) - len(y) - 1, 2)


def _volume(x: Keys, y: Keys, z: Keys) -> tuple[int, int, Fraction]:
    """The numerators of the lower, upper and empirical VUS."""
    # Each of Y's masses goes to the worst or best point of its interval, always an observation.
    points = np.unique(np.concatenate([[-np.inf, np.inf], x, y, z], dtype=x.dtype))
    below, not_above = (np.searchsorted(x, points, side) for side in ("left", "right"))
    above, not_below = _above(z, points)
    at_y = np.searchsorted(points, y)
    starts, stops = np.append(0, at_y), np.append(at_y, len(points) - 1)
    worst, best = below * above, (not_above + 1) * (not_below + 1)
    lower = np.minimum(np.minimum.reduceat(worst, starts), worst[stops])
    upper = np.maximum(np.maximum.reduceat(best, starts), best[stops])

    x_ties, z_ties = not_above - below, not_below - above
    sixths = 6 * worst + 3 * (x_ties * above + below * z_ties) + x_ties * z_ties
    return _sum(lower), _sum(upper), Fraction(_sum(sixths[at_y]), 6)


def _above(keys: Keys, points: Keys) -> tuple[Counts, Counts]:
    """How many keys lie above each point, and how many at or above it."""
    return (
        len(keys) - np.searchsorted(keys, points, "right"),
        len(keys) - np.searchsorted(keys, points, "left"),
    )


def _sum(counts: Counts) -> int:
    """In two halves, as the sum can pass 64 bits."""
    high, low = np.divmod(counts, 1 << 32)
    return (int(high.sum()) << 32) + int(low.sum())
