"""The lower, empirical and upper Youden index, each at the thresholds that maximise it.

The bounds add the groups' lower or upper probabilities that the next individual is diagnosed
correctly, and the empirical index adds the observed shares. With two groups, 1 is subtracted.

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np

from npi_exact.analyses.roc.curves import Curves
from npi_exact.analyses.roc.index_form import INDEX
from npi_exact.assessment.threshold_forms import Thresholds
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import ExactArithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Rule
from npi_exact.output import fields
from npi_exact.output.forms import record
from npi_exact.studies.marker import Marker
from npi_exact.thresholds.choosing import Fitted
from npi_exact.thresholds.gaps import Cut, cut_after
from npi_exact.thresholds.methods import METHODS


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
    chooser = Fitted(test, marker, Rule.of(len(ones)), METHODS[method], ExactArithmetic())
    return chooser.cuts(Criterion(m=ones, required=ones))[0]
