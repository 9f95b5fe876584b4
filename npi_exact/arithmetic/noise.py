"""The fraction that a computed float stands for.

`1 - 0.85` is 0.15000000000000002, and of 20 individuals that would require 4 in place of 3.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np


class _Width(NamedTuple):
    """Decimals of `short` digits were typed. `noise` is the error allowed, by largest denominator.

    A grid or a running sum drifts far, but only from very simple fractions. A quotient s / n may
    have a large denominator, but is rounded once. So no allowance reaches a fraction of the next.
    """

    short: int
    noise: dict[int, float]


_BY_BYTES = {
    2: _Width(2, {20: 2.0**-10}),
    4: _Width(5, {100: 2.0**-19, 1000: 2.0**-22, 4000: 2.0**-25}),
    8: _Width(9, {10**5: 2.0**-44, 10**7: 2.0**-54}),
}


def meant_by(value: float | np.floating[Any], shortest: Fraction) -> Fraction:
    """A simple fraction within rounding noise of a float, or else its `shortest` decimal."""
    width = _BY_BYTES[min(getattr(value, "itemsize", 8), 8)]
    if Fraction(f"{float(shortest):.{width.short}g}") == shortest:
        return shortest
    held = Fraction(*value.as_integer_ratio())
    for largest, noise in width.noise.items():
        simple = held.limit_denominator(largest)
        if simple and abs(held - simple) <= noise * max(1, abs(float(value))):
            return simple
    return shortest
