"""DeLong's method: the standard error of an AUC, a partial AUC or a VUS, and of a difference.

A person's *placement value* is the proportion of the other groups' people with whom they are in
order. Up to a constant it is their influence value, from which `wald` explains the variance.

DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under two or more
correlated receiver operating characteristic curves. Biometrics 44, 837-845.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from npi_exact.core.concordance import SortedGroup, half_pairs
from npi_exact.data.study import Counts, Keys, Marker, Sample
from npi_exact.floats.tails import Floats
from npi_exact.stats import wald

# A variance below this is what rounding leaves of equal influence values.
_ROUNDING = 1e-26


def empirical_auc(x: Sample, y: Sample) -> Fraction:
    """The proportion of pairs with x < y, where a tie counts half."""
    return Fraction(int(half_pairs(SortedGroup(*x), y.keys, y.frequencies)), 2 * x.n * y.n)


class Placements(NamedTuple):
    """Each group's placement `values`. With `frequencies`, each stands for so many of its `n`."""

    values: Sequence[Floats]
    frequencies: Sequence[Counts] | None
    n: tuple[int, ...]

    @property
    def group_variances(self) -> list[float]:
        """Each group's sample variance, with the divisor n - 1."""
        frequencies: Sequence[Counts | None] = self.frequencies or [None] * len(self.n)
        groups = zip(self.values, frequencies, self.n, strict=True)
        return [wald.variance(values, people) * n / (n - 1) for values, people, n in groups]

    @property
    def variance(self) -> float:
        """The variance of the area. Every group must have two people or more."""
        return sum(s2 / n for s2, n in zip(self.group_variances, self.n, strict=True))

    @property
    def standard_error(self) -> float | None:
        return math.sqrt(self.variance) if min(self.n) > 1 else None


def sorted_placements(samples: Sequence[Sample], fpr: Fraction = Fraction(1)) -> Placements:
    """The placement values of two groups' AUC up to a false-positive rate, or of three's VUS."""
    frequencies = [sample.frequencies for sample in samples]
    x, y, *third = (
        _Distribution(sample.keys, people / sample.n)
        for sample, people in zip(samples, frequencies, strict=True)
    )
    values = _volume_placements(x, y, third[0]) if third else _area_placements(x, y, float(fpr))
    return Placements(values, frequencies, tuple(sample.n for sample in samples))


def placements(marker: Marker, fpr: Fraction = Fraction(1)) -> Placements:
    """A test's placement values in the order of its people, so that two tests' can be paired."""
    by_person = [np.empty(len(keys)) for keys in marker.keys]
    by_result = sorted_placements(marker.samples, fpr).values
    for values, keys, in_order in zip(by_person, marker.keys, by_result, strict=True):
        values[np.argsort(keys)] = in_order
    return Placements(by_person, marker.weights, marker.n)


def difference(
    estimate: Fraction, a: Placements, b: Placements, paired: bool, added_variance: float = 0.0
) -> wald.Difference:
    """Test an `estimate` of a's area less b's, with t on the smallest group's n - 1.

    Unpaired tests both take the larger variance in each group, as a small group can show none by
    chance.
    """
    smallest = min(*a.n, *b.n)
    if smallest == 1:
        return wald.Difference(float(estimate), None)
    if paired:
        variance = a._replace(values=list(map(np.subtract, a.values, b.values))).variance
    else:
        groups = zip(map(max, a.group_variances, b.group_variances), a.n, b.n, strict=True)
        variance = sum(larger * (1 / n_a + 1 / n_b) for larger, n_a, n_b in groups)
    variance += added_variance
    standard_error = math.sqrt(variance) if variance > _ROUNDING else 0.0
    return wald.Difference(float(estimate), standard_error, smallest - 1)


class _Split(NamedTuple):
    """Sums over a group: `below` each of some points, `tied` with it, and `above` it."""

    below: Floats
    tied: Floats
    above: Floats


class _Distribution(NamedTuple):
    """A group's sorted `keys`, and the probability mass of each."""

    keys: Keys
    masses: Floats

    def around(self, other: "_Distribution") -> "_Around":
        """Where this group's keys lie with respect to each of the other's."""
        return _Around(self.masses, *SortedGroup(self.keys).below_and_up_to(other.keys))


class _Around(NamedTuple):
    """A group's `masses`, and how many of them lie `below`, and `up_to`, each of some points."""

    masses: Floats
    below: Counts
    up_to: Counts

    def sums(self, values: Floats | int = 1) -> _Split:
        """The sums of the masses, times any `values`, below, at and above each point."""
        so_far = np.zeros(len(self.masses) + 1)
        (self.masses * values).cumsum(out=so_far[1:])
        below, up_to = so_far[self.below], so_far[self.up_to]
        return _Split(below, up_to - below, so_far[-1] - up_to)


def _area_placements(x: _Distribution, y: _Distribution, fpr: float) -> list[Floats]:
    """The influence values of the area over the false-positive rates up to `fpr`.

    As the threshold falls, a y turns positive once the x above it have, at a random place among
    those that tie with it. It then adds to the area all the rates that are left up to `fpr`. An x
    delays each y below it, and so takes from the area if that y turns positive before `fpr`.
    """
    _, x_tied, x_above = x.around(y).sums()
    rates_left = np.maximum(fpr - x_above, 0)
    # For each y, the probability that it turns positive before `fpr`.
    in_time = np.divide(rates_left, x_tied, out=(rates_left > 1e-12) * 1.0, where=x_tied > 0)
    in_time = np.minimum(in_time, 1)
    # Among tied x, a y's place is uniform, and its mean delay gives the term in_time^2 / 2.
    half_square, y_around_x = in_time**2 / 2, y.around(x)
    of_x = -y_around_x.sums(in_time).below - y_around_x.sums(half_square).tied
    of_y = rates_left * in_time - x_tied * half_square
    return [of_x, of_y]


def _volume_placements(x: _Distribution, y: _Distribution, z: _Distribution) -> list[Floats]:
    """Each person's proportion of the other two groups' pairs with which they are in order.

    Two results that tie are in order half of the time, and three a sixth of the time.
    """
    (x_below, x_tied, _), (_, z_tied, z_above) = x.around(y).sums(), z.around(y).sums()
    # For each y, the chance that an x comes before it, and that a z comes after it. Where the
    # person on y's other side ties with it, that tie must fall right too.
    x_before, x_before_and_tied_z_after = x_below + x_tied / 2, x_below / 2 + x_tied / 6
    z_after, z_after_and_tied_x_before = z_above + z_tied / 2, z_above / 2 + z_tied / 6
    y_around_x, y_around_z = y.around(x), y.around(z)
    return [
        y_around_x.sums(z_after).above + y_around_x.sums(z_after_and_tied_x_before).tied,
        x_below * z_after + x_tied * z_after_and_tied_x_before,
        y_around_z.sums(x_before).below + y_around_z.sums(x_before_and_tied_z_after).tied,
    ]
