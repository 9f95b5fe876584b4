"""Counting the pairs x < y of two samples, and the triples x < y < z of three.

Ties are broken at random, so two equal values are in order half of the time, and three a sixth of
the time. To stay whole numbers, pairs are counted in halves and triples in sixths. The pairs are
the Mann-Whitney statistic, and their share of all pairs is the empirical AUC.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.integers import Integers


class SortedGroup(NamedTuple):
    """A group's sorted `keys`, of which the first i stand for `totals[i]` people.

    Without `totals`, each key is one person. For many resamples at once, it has a column for each.
    """

    keys: NDArray[Any]
    totals: Integers | None = None

    def below_and_up_to(self, points: NDArray[Any]) -> tuple[Integers, Integers]:
        """How many people lie below each point, and how many at or below it."""
        below, up_to = (self.keys.searchsorted(points, side) for side in ("left", "right"))
        return (below, up_to) if self.totals is None else (self.totals[below], self.totals[up_to])


def half_pairs(
    x: SortedGroup, y: NDArray[Any], y_people: Integers | None = None, dtype: Any = np.int64
) -> Integers:
    """Twice the number of pairs with x < y. Each y may stand for so many `y_people`.

    An x below a y is both below it and at or below it, and so counts twice. A tie counts once.
    The sums are quicker in a short `dtype`, which must hold twice the number of all pairs.

    >>> int(half_pairs(SortedGroup(np.array([1, 2])), np.array([2, 3])))
    7
    """
    halves = np.add(*x.below_and_up_to(y), dtype=dtype)
    if y_people is None:
        return np.asarray(halves.sum(axis=0))
    return np.asarray(np.einsum("i...,i...->...", y_people, halves, dtype=dtype))


def sixth_triples(
    x: SortedGroup, y: NDArray[Any], y_people: Integers, z: SortedGroup
) -> NDArray[np.float64]:
    """Six times the number of triples with x < y < z, in doubles, as it can pass 64 bits."""
    x_below, x_up_to = x.below_and_up_to(y)
    z_below, z_up_to = z.below_and_up_to(y)
    all_z = len(z.keys) if z.totals is None else z.totals[-1]
    z_above, z_tied = (all_z - z_up_to).astype(float), (z_up_to - z_below).astype(float)
    # A triple in order counts 6, one with a single tie 3, and one of three equal values 1.
    over_y = "i...,i...,i...->..."
    with_x_below = np.einsum(over_y, y_people, x_below, 6 * z_above + 3 * z_tied, dtype=float)
    with_x_tied = np.einsum(over_y, y_people, x_up_to - x_below, 3 * z_above + z_tied, dtype=float)
    return np.asarray(with_x_below + with_x_tied)


def pairs_by_row(x: Integers, y: Integers, with_ties: bool) -> Integers:
    """In each row, the pairs with x < y or, `with_ties`, x <= y.

    Rows that each have their own order share no sorted keys, so this sorts them all at once and
    takes the rank sum. A value's last bit marks the group that goes second in a tie.
    """
    keys = 2 * np.hstack([x, y])
    marked = slice(x.shape[1], None) if with_ties else slice(x.shape[1])
    keys[:, marked] += 1
    keys.sort(axis=1)
    size = keys[:, marked].shape[1]
    # The marked values' ranks from 0 sum to 0 + 1 + ... + (size - 1), and 1 more for each value of
    # the other group that comes before one of them.
    rank_sums = (keys & 1) @ np.arange(keys.shape[1], dtype=np.int64)
    marked_after_other = rank_sums - size * (size - 1) // 2
    all_pairs = x.shape[1] * y.shape[1]
    return np.asarray(marked_after_other if with_ties else all_pairs - marked_after_other)
