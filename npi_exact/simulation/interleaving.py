"""How two groups' results interleave, in each of many samples."""

from typing import Any, NamedTuple

import numpy as np

from npi_exact.studies.sample import Counts, Keys


class Interleaving(NamedTuple):
    """`values` has a row for each sample, with the later group first, and `order` sorts each row.

    `earlier_below[l, row]` counts the earlier group's results below result l + 1 of the later
    group: the most that a threshold can have below it, along with l of the later group.
    """

    values: Keys
    order: Counts
    earlier_below: Counts

    def gap_after(self, rows: Counts, count: Counts) -> tuple[Keys, Keys]:
        """The results on either side of a threshold that has `count` of both groups below it."""
        size = self.values.shape[1]
        starts = rows * size
        low, high = (
            self.values.take(starts + self.order.take(starts + place))
            for place in (np.maximum(count - 1, 0), np.minimum(count, size - 1))
        )
        return np.where(count > 0, low, -np.inf), np.where(count < size, high, np.inf)


class Interleaver:
    """Interleaves chunk after chunk in the same arrays: fresh ones cost more than the sort."""

    def __init__(self, most_samples: int, people: int, dtype: np.dtype[Any]) -> None:
        self._values = np.empty((most_samples, people), dtype)
        self._keys, self._spare = np.empty((2, most_samples, people), np.int64)
        self._counter = np.arange(most_samples * people)

    def interleave(self, earlier: Keys, later: Keys) -> Interleaving:
        (samples, n_earlier), n_later = earlier.shape, later.shape[1]
        values = np.concatenate([later, earlier], axis=1, out=self._values[:samples])
        order = _stable_order(values, self._keys[:samples], self._spare[:samples])
        places = np.flatnonzero(order < n_later)
        # Less the later results before it, and the earlier ones of the rows above.
        places -= self._counter[: len(places)]
        below = np.empty((n_later + 1, samples), dtype=np.int64)
        np.subtract(places.reshape(samples, -1).T, np.arange(samples) * n_earlier, out=below[:-1])
        below[-1] = n_earlier
        return Interleaving(values, order, below)


def _stable_order(values: Keys, keys: Counts, spare: Counts) -> Counts:
    """A stable `argsort` of each row, at the speed of `sort`: a key ends in its column's number."""
    columns = values.shape[1]
    last_bits = (1 << (columns - 1).bit_length()) - 1
    # Doubles of one sign sort as their bits do. Rounding may join values, but never swaps them.
    with np.errstate(over="ignore"):
        np.subtract(values, values.min(), out=keys.view(np.float64))
    keys &= np.iinfo(np.int64).max - last_bits
    keys |= np.arange(columns)
    keys.sort(axis=1)
    flat = keys.ravel()
    differences = np.bitwise_xor(flat[1:], flat[:-1], out=spare.ravel()[1:])
    are_alike = differences.view(np.uint64).min() <= last_bits
    keys &= last_bits
    if are_alike:  # They may be ties, or may differ in bits that were lost.
        places = np.add(keys, np.arange(0, keys.size, columns)[:, np.newaxis], out=spare)
        ordered = values.take(places)
        wrong = (ordered[:, 1:] < ordered[:, :-1]).any(axis=1)
        keys[wrong] = np.argsort(values[wrong], axis=1, kind="stable")
    return keys
