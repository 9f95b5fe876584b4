"""Probabilities that are held as floats, yet compare and round as the exact ones do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce, total_ordering
from typing import Any, NamedTuple

from npi_exact.arithmetic.decimals import Rounded, for_people, round_ratio
from npi_exact.arithmetic.integers import exceeds, fraction, product
from npi_exact.floats.precise import RELATIVE_ERROR, LongFloat, context, minus_log_tail
from npi_exact.hill.orderings import Tail

_APART = 1 + 4 * RELATIVE_ERROR


class _Factor(NamedTuple):
    """One value of Equation (3) that is not 1."""

    n: int
    m: int
    k: int
    v: int


@total_ordering
class Estimate:
    """An approximate probability, from the float path. `float(p)` is the nearest double.

    It remembers which values of Equation (3) it is the product of. When floats cannot tell two
    estimates apart, their common factors are cancelled, and then the rest is worked out exactly.
    """

    __slots__ = ("_cost", "_factors")

    def __init__(self, factors: tuple[tuple[_Factor, LongFloat], ...], cost: LongFloat) -> None:
        self._factors, self._cost = factors, cost  # A cost is -log P.

    @property
    def log(self) -> float:
        """The natural logarithm, which does not underflow."""
        return float(-self._cost)

    def __float__(self) -> float:
        return float(context.exp(-self._cost))

    def __bool__(self) -> bool:
        return bool(self._cost != context.inf)

    def __mul__(self, other: "Estimate | int") -> "Estimate":
        if isinstance(other, Estimate):
            return Estimate(self._factors + other._factors, self._cost + other._cost)
        return self if other == 1 else NotImplemented

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return self._compare(other) == 0 if _is_comparable(other) else NotImplemented

    def __gt__(self, other: object) -> bool:
        return self._compare(other) > 0 if _is_comparable(other) else NotImplemented

    def _compare(self, other: Any) -> int:
        if not isinstance(other, Estimate):
            return self._compare_with_number(other)
        if not self or not other:
            return bool(self) - bool(other)
        if sign := _clear_sign(self._cost, other._cost):
            return sign
        mine, theirs = Counter(self._factors), Counter(other._factors)
        rests = [list(rest.elements()) for rest in (mine - theirs, theirs - mine)]
        costs = (context.fsum(cost for _, cost in rest) for rest in rests)
        return _clear_sign(*costs) or _sign(*map(_exact, rests))

    def _compare_with_number(self, number: Fraction | int | float) -> int:
        if not 0 < number < 1:
            mine = 0 if not self else 0.5 if self._factors else 1
            return (mine > number) - (mine < number)
        level = Fraction(number)
        near = min(level, 1 - level)
        value = context.mpf(near.numerator) / near.denominator
        cost = -context.log(value) if near == level else -context.log1p(-value)
        return _clear_sign(self._cost, cost) or _sign(_exact(self._factors), level)

    def rounded(self, digits: int, *, complement: bool = False) -> Rounded | None:
        """P or 1 - P, correctly rounded to `digits` significant digits. None if it is 0."""
        if not self or not self._factors:
            return round_ratio(1, 1, digits) if bool(self) != complement else None
        ends = {
            _round(-context.expm1(-cost) if complement else context.exp(-cost), digits)
            for cost in (self._cost * _APART, self._cost / _APART)
        }
        if len(ends) == 1:
            return ends.pop()
        value = _exact(self._factors)
        numerator = value.denominator - value.numerator if complement else value.numerator
        return round_ratio(numerator, value.denominator, digits)

    def __repr__(self) -> str:
        return f"~{for_people(self, 10)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _product, ([factor for factor, _ in self._factors],)


def _is_comparable(other: object) -> bool:
    return isinstance(other, Estimate | Fraction | int | float) and not (
        isinstance(other, float) and other != other
    )


def _clear_sign(cost: LongFloat, other_cost: LongFloat) -> int:
    """1 if the first probability is surely the greater, -1 if the second is, and otherwise 0."""
    if cost < other_cost:
        return int(cost * _APART < other_cost)
    return -int(other_cost * _APART < cost)


def _sign(a: Fraction, b: Fraction) -> int:
    return exceeds(a, b) - exceeds(b, a)


def _exact(factors: Iterable[tuple[_Factor, LongFloat]]) -> Fraction:
    tails = ((Tail(n, m, v), k) for (n, m, k, v), _ in factors)
    return reduce(product, (fraction(tail[k], tail.total) for tail, k in tails), Fraction(1))


def _round(value: LongFloat, digits: int) -> Rounded:
    # Scale first: as a fraction, 1e-6000000 would be long.
    power = int(context.log10(value))
    mantissa, exponent = (value / context.power(10, power)).man_exp
    rounded = round_ratio(mantissa << max(exponent, 0), 1 << max(-exponent, 0), digits)
    return Rounded(rounded.digits, rounded.exponent + power)


def _estimate(factor: _Factor) -> Estimate:
    n, m, k, v = factor
    if k > n:
        return Estimate((), context.zero)
    cost = context.inf if k <= 0 else minus_log_tail(n, m, k, v)
    return Estimate(((factor, cost),), cost)


def _product(factors: Iterable[_Factor]) -> Estimate:
    return reduce(Estimate.__mul__, map(_estimate, factors), Estimate((), context.zero))


class EstimatedTail(dict[int, Estimate]):
    """`tail[k]` estimates Equation (3) for k intervals and 1 <= v <= m."""

    def __init__(self, n: int, m: int, v: int) -> None:
        self.n, self.m, self.v = n, m, v

    def __missing__(self, k: int) -> Estimate:
        self[k] = _estimate(_Factor(self.n, self.m, k, self.v))
        return self[k]


@dataclass(frozen=True)
class ApproximateBounds:
    """A lower and an upper probability from the float path."""

    lower: Estimate
    upper: Estimate


def joint_bounds(
    tails: Sequence[EstimatedTail], lower: Sequence[int], upper: Sequence[int]
) -> ApproximateBounds:
    return ApproximateBounds(
        *(
            reduce(Estimate.__mul__, (tail[k] for tail, k in zip(tails, intervals, strict=True)))
            for intervals in (lower, upper)
        )
    )
