"""What a first data set leads one to expect of a test in a second."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from npi_exact import limits
from npi_exact.core import equations
from npi_exact.core.criterion import Rule
from npi_exact.core.orderings import Tail
from npi_exact.floats.log_tails import minus_log_tails, plus_error_bound

_LOWER_LEVEL, _UPPER_LEVEL = Fraction(1, 40), Fraction(39, 40)


class FirstCounts(NamedTuple):
    """How many of the first data set's groups of `n` a test is expected to classify correctly.

    `as_fitted` allows for the fitting of its thresholds and weights. `as_chosen` also allows for
    the choice of this test among others, and is None if that choice was not corrected for.
    """

    n: tuple[int, ...]
    as_fitted: tuple[Fraction, ...]
    as_chosen: tuple[Fraction, ...] | None


def prediction_intervals(
    rule: Rule, first: FirstCounts, m: Sequence[int]
) -> tuple[tuple[int, int], ...] | None:
    """For each group, the 95% NPI prediction interval for the number correct among its next m.

    The lower end is the 2.5% quantile of the count in the intervals that are surely right, and the
    upper end the 97.5% quantile of that in those that may be. Counts are rounded outwards. The
    correction for choosing a test errs low, and so it moves only the lower end.

    >>> held_out = (Fraction("69.6"),) * 2
    >>> prediction_intervals(Rule.of(2), FirstCounts((82, 82), held_out, held_out), (100, 10))
    ((71, 94), (6, 10))
    """
    if first.as_chosen is None or max(m) > limits.FLOAT_SIZE:
        return None
    surely = equations.intervals(rule, list(map(math.floor, first.as_chosen))).lower
    possibly = equations.intervals(rule, list(map(math.ceil, first.as_fitted))).upper
    return tuple(
        (_quantile(n, size, fewest, _LOWER_LEVEL), _quantile(n, size, most, _UPPER_LEVEL))
        for n, size, fewest, most in zip(first.n, m, surely, possibly, strict=True)
    )


def _quantile(n: int, m: int, k: int, level: Fraction) -> int:
    """The least c such that P(at most c of the next m fall in k intervals) reaches the level.

    At most c fall below the k-th observation just when at least k observations fall below the
    (c + 1)-th future value. That is Equation (3) at c + 1 intervals, with past and future swapped.
    Floats rule out each c that is clearly too small, and integers settle any that are in doubt.
    """
    if not 0 < k <= n:
        return 0 if k <= 0 else m
    minus_log_cdf, minus_log_level = minus_log_tails(m, n, [k])[0, 1:], -math.log(level)
    c = int((minus_log_cdf <= plus_error_bound(minus_log_level, m)).argmax())
    while plus_error_bound(minus_log_cdf[c], m) >= minus_log_level:
        swapped = Tail(m, n, k)
        if swapped[c + 1] * level.denominator >= swapped.total * level.numerator:
            break
        c += 1
    return c
