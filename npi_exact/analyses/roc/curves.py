"""ROC curves of two groups and ROC surfaces of three, with the areas and volumes under them.

As the threshold falls, it passes X's masses (a step to the right) and Y's (a step up). The lower
curve puts X's masses at their intervals' right ends and Y's at the left ends, so that it steps
right as early as it can. The upper curve does the reverse. A group has at most 10^9 people, so even
six times the pairs of two groups fit in 64 bits.

Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
inference for diagnostic accuracy. Journal of Statistical Planning and Inference 142, 1141-1150.

Coolen-Maturi, T., Elkhafifi, F. F. and Coolen, F. P. A. (2014). Three-group ROC analysis: a
nonparametric predictive approach. Computational Statistics & Data Analysis 78, 69-81.

Coolen-Maturi, T. (2017). Three-group ROC predictive analysis for ordinal outcomes.
Communications in Statistics - Theory and Methods 46, 9476-9493.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.parsing import Number, proportion
from npi_exact.data.study import Counts, Keys, Sample
from npi_exact.report import fields
from npi_exact.report.fields import PROBABILITY, FieldSerializer, record

Coordinates = Annotated[
    Counts, FieldSerializer(fields.COUNTS.schema, json=lambda counts, _: counts.tolist())
]


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """An ROC curve: straight lines from corner to corner, from (0, 0) to (1, 1).

    Attributes
    ----------
    false_positives, true_positives : ndarray of int
        The corners, as counts.
    out_of : tuple of int
        The totals of those two counts.
    points : list of tuple of Fraction
        The corners as exact rates.
    fpr, tpr : ndarray of float
        The false-positive and the true-positive rate of each corner.
    """

    out_of: fields.CountsByGroup
    # Between edges i and i + 1, the curve goes from the height left[i] to right[i].
    _edges: Counts
    _left: Counts
    _right: Counts

    def __post_init__(self) -> None:
        for array in (self._edges, self._left, self._right):
            array.flags.writeable = False

    @property
    def false_positives(self) -> Coordinates:
        return self._corners[0]

    @property
    def true_positives(self) -> Coordinates:
        return self._corners[1]

    @property
    def fpr(self) -> NDArray[np.float64]:
        return self.false_positives / self.out_of[0]

    @property
    def tpr(self) -> NDArray[np.float64]:
        return self.true_positives / self.out_of[1]

    @property
    def points(self) -> list[tuple[Fraction, Fraction]]:
        width, height = self.out_of
        corners = zip(self.false_positives.tolist(), self.true_positives.tolist(), strict=True)
        return [(Fraction(x, width), Fraction(y, height)) for x, y in corners]

    def area(self, fpr: Number = 1) -> Fraction:
        """The area under the curve.

        Parameters
        ----------
        fpr : number, default 1
            Take only the false-positive rates from 0 to this one.

        Returns
        -------
        Fraction
            The area, not rescaled.
        """
        return self._area(proportion(fpr, "the false-positive rate"))

    def _area(self, rate: Fraction) -> Fraction:
        """The exact area under the curve, from a false-positive rate of 0 up to `rate`."""
        # Along the edges' scale, the area ends at stop / unit.
        stop, unit = rate.numerator * self.out_of[0], rate.denominator
        # Whole trapezoids, and then a part of the one that holds the stop. All are doubled.
        last = int(self._edges.searchsorted(-(-stop // unit))) - 1
        widths = self._edges[1 : last + 1] - self._edges[:last]
        whole = int(widths @ (self._left[:last] + self._right[:last]))
        start, end = self._edges.item(last), self._edges.item(last + 1)
        left, right = self._left.item(last), self._right.item(last)
        # The part is w (2 left + slope w), for its width w = part_width / unit.
        part_width, scale = stop - start * unit, (end - start) * unit
        part = part_width * (2 * left * scale + (right - left) * part_width)
        return Fraction(whole * unit * scale + part, 2 * unit * scale * math.prod(self.out_of))

    @cached_property
    def _corners(self) -> tuple[Counts, Counts]:
        """The ends of all the pieces, less those at which the curve does not turn."""
        x = np.repeat(self._edges, 2)
        y = np.concatenate(
            [[0], np.column_stack([self._left, self._right]).ravel(), self.out_of[1:]]
        )
        # Neither coordinate ever falls, so a point is new just when x + y rises.
        moves = np.append(True, np.diff(x + y) > 0)
        x, y = x[moves], y[moves]
        across, up = np.diff(x), np.diff(y)
        # Two steps have the same direction just when their cross product is 0.
        turns = np.concatenate([[True], across[:-1] * up[1:] != up[:-1] * across[1:], [True]])
        x, y = x[turns], y[turns]
        x.flags.writeable = y.flags.writeable = False
        return x, y

    def __repr__(self) -> str:
        return f"<Curve of {len(self.false_positives):,} corners>"


@dataclass(frozen=True)
class Curves:
    """A test's three ROC curves.

    Attributes
    ----------
    lower, upper : Curve
        The NPI lower and upper curve.
    empirical : Curve
        The observed curve, which crosses a tie diagonally.
    """

    lower: Annotated[Curve, record(Curve)]
    empirical: Annotated[Curve, record(Curve)]
    upper: Annotated[Curve, record(Curve)]


def curves(x: Sample, y: Sample) -> Curves:
    """The lower, empirical and upper ROC curves of two groups.

    Over the strip of X's value e, a curve's height counts the y > e, or the y >= e.

    A(n) gives each group one more mass. For the lower curve X's is at inf and Y's at -inf, and
    for the upper the reverse. The empirical curve crosses a tie diagonally.

    >>> lower = curves(Sample.of(np.array([1.0, 3])), Sample.of(np.array([2.0, 4]))).lower
    >>> lower.false_positives.tolist(), lower.true_positives.tolist(), lower.out_of
    ([0, 1, 1, 2, 2, 3, 3], [0, 0, 1, 1, 2, 2, 3], (3, 3))
    """
    edges, above, not_below = _runs(x, y)
    out_of = x.n + 1, y.n + 1
    lowest, highest = np.append(0, above), np.append(not_below, y.n) + 1
    return Curves(
        lower=Curve(out_of, np.append(0, edges + 1), lowest, lowest),
        empirical=Curve((x.n, y.n), edges, above, not_below),
        upper=Curve(out_of, np.append(edges, x.n + 1), highest, highest),
    )


def _runs(x: Sample, y: Sample) -> tuple[Counts, Counts, Counts]:
    """X from the top down, in runs of values that stand alike to all of Y.

    Gives the count of X before each run and after the last, and each run's counts of Y above it
    and of Y at or above it.
    """
    y_rows = y.keys.searchsorted(x.keys, "right")
    is_tied = y.keys[y_rows - 1] == x.keys
    changes = (y_rows[1:] != y_rows[:-1]) | (is_tied[1:] != is_tied[:-1])
    starts = np.flatnonzero(np.append(True, changes))[::-1]
    above = y.n - y.people(y_rows[starts])
    # A second search costs as much as the first, and only ties need it.
    not_below, tied = above.copy(), is_tied[starts]
    not_below[tied] = y.n - y.below(x.keys[starts[tied]])
    return np.append(0, x.n - x.people(starts)), above, not_below


Volume = Annotated[Fraction, PROBABILITY]


@dataclass(frozen=True)
class Volumes:
    """The seven volumes under the ROC surfaces of three groups.

    Attributes
    ----------
    lower, upper : Fraction
        The bounds on the VUS.
    outer_lower, outer_upper : Fraction
        The volumes under the envelopes of the surfaces. They enclose the bounds.
    inner_lower, inner_upper : Fraction
        The volumes with each mass of the middle group at its observation. The bounds enclose them.
    empirical : Fraction
        The observed VUS, with ties broken at random.
    """

    outer_lower: Volume
    lower: Volume
    inner_lower: Volume
    empirical: Volume
    inner_upper: Volume
    upper: Volume
    outer_upper: Volume


def volumes(x: Sample, y: Sample, z: Sample) -> Volumes:
    """Each volume adds, over Y's masses, a number of pairs of X and Z on either side of it."""
    points = np.unique(
        np.concatenate([[-np.inf, np.inf], x.keys, y.keys, z.keys], dtype=x.keys.dtype)
    )
    x_below, x_at = _below_and_at(x, points)
    _, y_at = _below_and_at(y, points)
    z_below, z_at = _below_and_at(z, points)
    z_above = z.n - z_below - z_at
    # The pairs that are surely in order around each point, and those that may be.
    surely = x_below * z_above
    possibly = (1 + x_below + x_at) * (1 + z_above + z_at)

    # Y's intervals. Those between equal observations are points, and the rest run from a start
    # to a stop. An interval's worst and best points are always observations.
    seen = np.flatnonzero(y_at)
    people = y_at[seen]
    starts, stops = np.append(0, seen), np.append(seen, len(points) - 1)
    # `reduceat` takes each interval from its start to just before its stop.
    worst = np.minimum(np.minimum.reduceat(surely, starts), surely[stops])
    best = np.maximum(np.maximum.reduceat(possibly, starts), possibly[stops])
    around_whole = x_below[starts] * z_above[stops]
    surely_at_ties = _sum(surely[seen], people - 1)

    inner_upper = _sum(possibly[seen], people)
    # The upper envelope has one interval more than observations, wherever x <= z.
    pairs_in_order = _sum(1 + x_below + x_at, z_at) + x.n + 1
    # A tie of two values is in order half the time, and a tie of three a sixth of the time.
    sixths = 6 * surely + 3 * (x_at * z_above + x_below * z_at) + x_at * z_at

    cells = math.prod(sample.n + 1 for sample in (x, y, z))
    return Volumes(
        outer_lower=Fraction(_sum(around_whole) + surely_at_ties, cells),
        lower=Fraction(_sum(worst) + surely_at_ties, cells),
        inner_lower=Fraction(_sum(surely[seen], people), cells),
        empirical=Fraction(_sum(sixths[seen], people), 6 * x.n * y.n * z.n),
        inner_upper=Fraction(inner_upper, cells),
        upper=Fraction(_sum(best) + _sum(possibly[seen], people - 1), cells),
        outer_upper=Fraction(inner_upper + pairs_in_order, cells),
    )


def envelopes(x: Sample, y: Sample, z: Sample, i: Counts, k: Counts) -> tuple[Counts, Counts]:
    """The heights of the lower and the upper envelope, out of n_y + 1, over a grid of cells.

    Row k and column i lie over the k-th interval of Z from the top and the i-th of X, both from 1.
    The lower counts Y's intervals that lie wholly between those two, and the upper the ones that
    may.
    """
    x_left, x_right = _keys_at(x, i - 1), _keys_at(x, i)
    z_left, z_right = (_keys_at(z, z.n + end - k)[:, np.newaxis] for end in (1, 2))
    lower = np.maximum(y.below(z_left) - y.up_to(x_right) - 1, 0)
    upper = np.where(x_left <= z_right, y.up_to(z_right) - y.below(x_left) + 1, 0)
    return lower, upper


def _keys_at(sample: Sample, ranks: Counts) -> Keys:
    return np.array([sample.key_at(rank) for rank in ranks], dtype=sample.keys.dtype)


def _below_and_at(sample: Sample, points: Keys) -> tuple[Counts, Counts]:
    """How many lie below each point, and how many at it. The points hold all the keys."""
    rows = np.bincount(points.searchsorted(sample.keys), minlength=len(points))
    up_to = sample.people(np.cumsum(rows))
    below = np.append(0, up_to[:-1])
    return below, up_to - below


def _sum(pairs: Counts, people: Counts | int = 1) -> int:
    """The sum of pairs * people, in two halves, as it can pass 64 bits."""
    high, low = pairs >> 32, pairs & (2**32 - 1)
    return (int((high * people).sum()) << 32) + int((low * people).sum())
