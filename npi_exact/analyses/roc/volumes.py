"""The seven volumes of three groups, and the envelopes of their ROC surfaces.

Coolen-Maturi, T., Elkhafifi, F. F. and Coolen, F. P. A. (2014). Three-group ROC analysis: a
nonparametric predictive approach. Computational Statistics & Data Analysis 78, 69-81.

Coolen-Maturi, T. (2017). Three-group ROC predictive analysis for ordinal outcomes.
Communications in Statistics - Theory and Methods 46, 9476-9493.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np

from npi_exact.output.fields import PROBABILITY
from npi_exact.studies.sample import Counts, Keys, Sample

Volume = Annotated[Fraction, PROBABILITY]


@dataclass(frozen=True)
class Volumes:
    """The seven volumes. But for the `empirical` one, they stand from smallest to largest.

    `lower` and `upper` bound the VUS. The outer two are the volumes under the envelopes, and the
    inner two take each of Y's masses at its observation.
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
    x_below, x_at = _tally(x, points)
    _, y_at = _tally(y, points)
    z_below, z_at = _tally(z, points)
    z_above = z.n - z_below - z_at
    # The pairs that are surely in order around each point, and those that may be.
    surely = x_below * z_above
    possibly = (1 + x_below + x_at) * (1 + z_above + z_at)

    # Y's intervals. Those between equal observations are points, and the rest run from a start
    # to a stop. An interval's worst and best points are always observations.
    seen = np.flatnonzero(y_at)
    people = y_at[seen]
    starts, stops = np.append(0, seen), np.append(seen, len(points) - 1)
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


def _tally(sample: Sample, points: Keys) -> tuple[Counts, Counts]:
    """How many lie below each point, and how many at it. The points hold all the keys."""
    rows = np.bincount(points.searchsorted(sample.keys), minlength=len(points))
    up_to = sample.people(np.cumsum(rows))
    below = np.append(0, up_to[:-1])
    return below, up_to - below


def _sum(pairs: Counts, people: Counts | int = 1) -> int:
    """The sum of pairs * people, in two halves, as it can pass 64 bits."""
    high, low = pairs >> 32, pairs & (2**32 - 1)
    return (int((high * people).sum()) << 32) + int((low * people).sum())
