"""Equations (4) to (23), in the paper's order.

Thresholds get s of a group's n observations right, and the criterion asks for v right of the next
m. The group's `tail` is Equation (3): `tail[k]` is the probability of at least v in k intervals.
All that is left to the paper's equations is to say which k, and to multiply.

Alabdulhadi, M., Coolen-Maturi, T. and Coolen, F. P. A. Nonparametric predictive inference for
comparison of two diagnostic tests. Sections 3 and 4.
"""

import math
from collections.abc import Sequence
from operator import getitem
from typing import Any, Literal, NamedTuple, TypeAlias

from npi_exact.core.arithmetic import AnyBounds, Arithmetic, Probability, Tails, greater
from npi_exact.core.bounds import Bounds, BoundsOf
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion

Bound: TypeAlias = Literal["lower", "upper"]
Indication: TypeAlias = Literal["strong", "weak", "none"]
IntOrArray: TypeAlias = Any  # A whole number, or an array of them.


def joint(tails: Tails, k: Sequence[IntOrArray]) -> Any:
    """Equations (4) and (5): groups are independent, so their probabilities multiply.

    Equations (13) and (14) say the same of three groups.
    """
    return math.prod(map(getitem, tails, k))


def end_group(s: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
    """Equations (6) to (9): the lower and the upper k of the first or the last group.

    Its s correct observations mark out s whole intervals, from the end of the scale on. The
    threshold cuts one more, which counts toward the upper probability only.
    Equations (15), (16), (19) and (20) say the same of three groups.
    """
    return s, s + 1


def indication(a: AnyBounds, b: AnyBounds) -> Indication:
    """The strongest indication that a test with bounds `a` is better than one with bounds `b`.

    Parameters
    ----------
    a, b : Bounds
        Each test's lower and upper probability of the same event, from either arithmetic.

    Returns
    -------
    {"strong", "weak", "none"}
        Strong if a's lower probability exceeds b's upper. Otherwise weak if both of a's exceed
        their counterparts in b. "none" leaves open whether b is better: swap them to ask.

    Notes
    -----
    Strong is Equation (10), and weak is (11) with (12). For three groups they are (21) to (23).
    Every inequality is strict.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.indication(npi.Bounds(0.5, 0.8), npi.Bounds(0.4, 0.5))
    'weak'
    >>> npi.indication(npi.Bounds(0.5, 1), npi.Bounds(0.4, 1))
    'none'
    """
    if greater(a.lower, b.upper):
        return "strong"
    if greater(a.lower, b.lower) and greater(a.upper, b.upper):
        return "weak"
    return "none"


def middle_group(s: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
    """Equations (17) and (18): s - 1 whole intervals lie between s observations, and two are cut.

    With s = 0 both thresholds cut the same interval.
    """
    return s - 1, s + 1


def outside_group(s: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
    """A group on both sides of an interval has the intervals that a middle group would leave.

    The paper only suggests this case, in Section 3.
    """
    return s, s + 2


_BY_POSITION = {
    "first": end_group,
    "middle": middle_group,
    "last": end_group,
    "outside": outside_group,
}


class Intervals(NamedTuple):
    """Each group's k for the `lower` probability, and for the `upper`."""

    lower: tuple[IntOrArray, ...]
    upper: tuple[IntOrArray, ...]


def intervals(rule: Rule, correct: Sequence[IntOrArray]) -> Intervals:
    """Each group's lower and upper k, from its `correct` count and its place in the rule.

    A k can fall outside 0, ..., n + 1. A tail takes it as the nearer of those two.
    """
    groups = zip(rule.positions, correct, strict=True)
    return Intervals(*zip(*[_BY_POSITION[position](s) for position, s in groups], strict=True))


def bounds(
    k: Intervals, n: Sequence[int], criterion: AnyCriterion, arithmetic: Arithmetic
) -> BoundsOf[Probability]:
    """The lower and upper probability of meeting a criterion. The paper's is met by every group."""
    if isinstance(criterion, OwnCriterion):
        return arithmetic.from_exact(Bounds(*(criterion.probability(n, end) for end in k)))
    tails = arithmetic.tails(n, criterion)
    return arithmetic.bounds(joint(tails, k.lower), joint(tails, k.upper), tails)
