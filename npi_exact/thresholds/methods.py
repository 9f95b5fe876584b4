"""The ways to choose thresholds. Each says what to maximise, and the one search does the rest.

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import Tails
from npi_exact.diagnosis.equations import Bound
from npi_exact.diagnosis.rule import Rule
from npi_exact.thresholds.objective import Objective

Sizes: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Method:
    """A method whose `objective` depends on the counts alone, or that maximises a `bound`."""

    name: str
    maximises: str
    published_as: str = ""
    bound: Bound | None = None
    objective: Callable[[Rule, Sizes], Objective] | None = None


def probability(rule: Rule, n: Sizes, tails: Tails, bound: Bound) -> Objective:
    """The joint lower or upper probability: 2-NPI-L and 3-NPI-L, or their -U twins."""
    shifts = getattr(equations.intervals(rule, [0] * len(n)), bound)
    return Objective(rule, n, tails, shifts)


def youden(rule: Rule, n: Sizes) -> Objective:
    """The sum of s / n over a common denominator, plus 1 to keep each weight true."""
    common = math.lcm(*n)
    weights = [range(1, 2 * common + 2, common // size) for size in n]
    return Objective(rule, n, weights, [0] * len(n), operator.add)


METHODS = {
    method.name: method
    for method in (
        Method("lower", "the lower probability", "NPI-L", bound="lower"),
        Method("upper", "the upper probability", "NPI-U", bound="upper"),
        Method("youden", "Youden's index", objective=youden),
    )
}
