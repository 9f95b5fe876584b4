"""Lines that lie over the groups' weights, in integers.

Each function gives a slope for every group, and a `spare`, such that any choice that reaches the
`best` score has

    spare + sum over the groups of slope * s  >=  0

All rounding adds to the spare.
"""

from collections.abc import Sequence
from typing import NamedTuple

from npi_exact.diagnosis.arithmetic import ByIntervals
from npi_exact.thresholds.objective import Objective

# Slopes stay below 2 to this power, so that times any count they fit 64 bits.
_SLOPE_BITS = 28
_HALVINGS = 5


class Lines(NamedTuple):
    slopes: list[int]
    spare: int


def over_logarithms(objective: Objective, touching: Sequence[int], best: int) -> Lines | None:
    """For weights that multiply. None if one is too steep for its slope's bounds to help.

    A weight's logarithm is concave in the count s, so it lies under the line through any count s0
    with slope log(b / a), where a and b are the weights at s0 and s0 + 1. To match `best` takes

        sum over the groups of slope * (s - s0)  >=  log(best / score at s0)  >=  1 - score / best

    and the slopes have rational bounds:

        2 (b - a) / (b + a)  <=  log(b / a)  <=  (b - a) (b + a) / (2 a b)
    """
    steps, score = [], 1
    for weights, shift, s in zip(objective.weights, objective.shifts, touching, strict=True):
        k = max(s + shift, 1)  # A weight of 0 has no logarithm.
        a = weights[k]
        steps.append((k - shift, a, weights[k + 1]))
        score *= a
    steepest = max([(b - a).bit_length() - a.bit_length() for _, a, b in steps])
    if steepest > 0:
        return None
    scale = _SLOPE_BITS - 2 - steepest
    slopes, spare = [], -int(((best - score) << scale) // best)
    for (s, a, b), n in zip(steps, objective.n, strict=True):
        rise = (b - a) << scale
        least, most = int(2 * rise // (b + a)), int(rise * (b + a) // (2 * a * b)) + 1
        slopes.append(least)
        spare += (most - least) * max(n - s, 0) - least * s
    return Lines(slopes, spare)


def over_weights(
    objective: Objective,
    touching: Sequence[int],
    best: int,
    least: Sequence[int],
    most: Sequence[int],
) -> Lines:
    """For weights that add, at counts from `least` to `most`.

    Past its bend a weight lies under the line through s0 and s0 + 1. Before the bend it is convex,
    so it rises above that line by no more than it does at the least count that could reach `best`.
    """
    rises, above_best = [], -best
    for group, (weights, shift) in enumerate(zip(objective.weights, objective.shifts, strict=True)):
        k, first = max(touching[group], 0) + shift, max(least[group], 0) + shift
        if objective.bends and min(k, first) < (bend := objective.bends[group]):
            needed = weights[most[group] + shift] - (objective.of(most) - best)
            k, first = max(k, bend), _last_short_of(weights, needed, first, bend)
        rise = weights[k + 1] - weights[k]
        at_first = weights[k] - rise * (k - first)
        rises.append(rise)
        above_best += max(at_first, weights[first]) - rise * (first - shift)
    scale = max(max(rises).bit_length() - _SLOPE_BITS + 1, 0)
    slopes = [int(-(-rise >> scale)) for rise in rises]
    return Lines(slopes, int(-(-above_best >> scale)))


def _last_short_of(weights: ByIntervals, needed: int, start: int, stop: int) -> int:
    """Roughly: an index from `start` on, before which no weight is as much as is `needed`."""
    for _ in range(_HALVINGS):
        middle = (start + stop) // 2
        if middle <= start:
            break
        start, stop = (middle, stop) if weights[middle] < needed else (start, middle)
    return start
