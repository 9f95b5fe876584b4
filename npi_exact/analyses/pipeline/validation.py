"""What a first data set leads one to expect of a test in a second."""

from fractions import Fraction
from typing import NamedTuple


class FirstCounts(NamedTuple):
    """How many of the first data set's groups of `n` a test is expected to classify correctly.

    `own` allows for the fitting of its thresholds and weights. `as_chosen` also allows for the
    choice of this test among others, and is None if that choice was not corrected for.
    """

    n: tuple[int, ...]
    own: tuple[Fraction, ...]
    as_chosen: tuple[Fraction, ...] | None
