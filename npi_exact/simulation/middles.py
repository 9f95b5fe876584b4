"""The values that stand for many gaps at once, as `thresholds.gaps` gives them one by one."""

from functools import cache
from typing import Any

import numpy as np

from npi_exact.floats.tails import Floats
from npi_exact.studies.marker import Marker
from npi_exact.studies.sample import Keys
from npi_exact.thresholds.gaps import Threshold, thresholds_in

# Powers of ten up to this are exact doubles.
_EXACT_POWER = 22


def exact_thresholds(marker: Marker, low: Any, high: Any) -> tuple[Threshold, ...]:
    """One sample's thresholds, from the keys at the ends of its gaps."""
    gaps = [(marker.reading(a), marker.reading(b)) for a, b in zip(low, high, strict=True)]
    return thresholds_in(marker, gaps)


def values_in(marker: Marker, low: Keys, high: Keys) -> Floats:
    """The nearest double to each threshold, in the test's own units. Each row is one sample."""
    values = _clear_middles(low, high)
    is_clear = np.isfinite(values).all(axis=1) & (high[:, :-1] <= low[:, 1:]).all(axis=1)
    values = (-values if marker.decreasing else values) + 0.0

    @cache
    def exactly(lows: tuple[float, ...], highs: tuple[float, ...]) -> list[float]:
        return [float(threshold.value) for threshold in exact_thresholds(marker, lows, highs)]

    for row in np.flatnonzero(~is_clear):
        values[row] = exactly(tuple(low[row].tolist()), tuple(high[row].tolist()))
    return values


@np.errstate(all="ignore")
def _clear_middles(low: Keys, high: Keys) -> Floats:
    """The shortest decimal in each gap's middle tenth, or NaN if rounding could have swayed it."""
    a, b = low.astype(float), high.astype(float)
    middle, reach = (a + b) / 2, (b - a) / 20
    # An end is within half a unit in its last place of its decimal, and a few roundings follow.
    error = 8 * np.finfo(low.dtype).eps * (abs(a) + abs(b))
    values = np.full(a.shape, np.nan)
    # At most one multiple of this power lies in the middle tenth, and it may be of a higher one.
    power = np.floor(np.log10(reach)) + 2
    is_open = (abs(power) <= _EXACT_POWER - 3) & (reach > 4 * error)
    powers = np.array([float(10**i) for i in range(_EXACT_POWER + 1)])
    power = np.where(is_open, power, 0).astype(int)
    for step in range(4):
        up, down = powers[np.maximum(power - step, 0)], powers[np.maximum(step - power, 0)]
        nearest = np.rint(middle * down / up) * up / down
        distance = abs(nearest - middle)
        is_clear = (distance < reach - error) & (distance < up / down / 2 - error)
        values = np.where(is_open & is_clear, nearest, values)
        is_open &= distance > reach + error
    return values
