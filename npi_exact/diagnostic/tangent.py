"""A head start for the search: rule out, in one array pass, what cannot match a known choice.

The logarithm of a group's weight is concave in its count s, so it lies under the line through
the known count s0 with slope log(b / a), where a and b are the weights at s0 and s0 + 1. A choice
that matches the known one therefore has sum(slope * (s - s0)) >= 0. That sum splits into one
term per threshold, and the slope has rational bounds:

    2 (b - a) / (b + a)  <=  log(b / a)  <=  (b - a) (b + a) / (2 a b)

Along a sweep, the last optimum is nearly the next, and few candidates are left.
"""

from npi_exact.diagnostic.candidates import Candidates
from npi_exact.diagnostic.objective import Objective, Place

# Slopes become integers below this, so that times any count they fit 64 bits.
_SLOPE_BITS = 28


def narrow(chain: list[Candidates], objective: Objective, known: list[Place]) -> list[Candidates]:
    """The candidates that could score as much as `known`. The weights are positive integers."""
    rule, n = objective.rule, objective.n
    correct = rule.correct([place[1:] for place in known], n)
    steps = [
        (weights[s + shift], weights[s + shift + 1])
        for weights, shift, s in zip(objective.weights, objective.shifts, correct, strict=True)
    ]
    steepest = max((((b - a).bit_length() - a.bit_length()) for a, b in steps if b > a), default=1)
    if steepest > 0:
        return chain
    scale = _SLOPE_BITS - 2 - steepest
    slopes, spare = [], 0
    for (a, b), size, s in zip(steps, n, correct, strict=True):
        rise = (b - a) << scale
        least, most = int(2 * rise // (b + a)), int(rise * (b + a) // (2 * a * b)) + 1
        slopes.append(least)
        spare += (most - least) * (size - s)

    gains, tops = [], []
    for candidates, (before, after), place in zip(chain, rule.sides, known, strict=True):
        gains.append(slopes[before] * candidates.earlier - slopes[after] * candidates.later)
        tops.append(gains[-1].item(gains[-1].argmax()))
        spare += tops[-1] - (slopes[before] * place.earlier - slopes[after] * place.later)
    return [
        candidates.take((gain >= top - spare).nonzero()[0])
        for candidates, gain, top in zip(chain, gains, tops, strict=True)
    ]
