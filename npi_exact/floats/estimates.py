"""The float path's arithmetic: 192-bit estimates that compare and round as exact values do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, total_ordering
from typing import Any, NamedTuple, TypeAlias

import mpmath

from npi_exact import limits
from npi_exact.core import integers, orderings
from npi_exact.core.arithmetic import TAILS_KEPT, ExactArithmetic, Tails
from npi_exact.core.bounds import Interval, formatted
from npi_exact.core.criterion import Criterion
from npi_exact.core.decimals import Rounded, for_people, round_ratio, rounded
from npi_exact.floats.tails import falling_side

LongFloat: TypeAlias = Any

# A context of our own, so that no global setting changes a result.
context = mpmath.MPContext()
context.prec = 192

# Log-factorials below 2^29 leave 163 good bits, and the sum of under 2^16 terms leaves 128.
# The 28 bits beyond those are a margin.
RELATIVE_ERROR = context.ldexp(1, -100)
_FIXED_POINT = 160
# Two values of -log P whose ratio exceeds this are surely in the order that they show.
_APART = 1 + 4 * RELATIVE_ERROR
# Below this length the exact integers are the quicker way.
_SHORT_BITS = 4_000


def minus_log_tail(n: int, m: int, k: int, v: int) -> LongFloat:
    """-log P, within `RELATIVE_ERROR`, for 1 <= k <= n and 1 <= v <= m.

    Near P = 1 this is nearly 1 - P, so one number holds both tails to full relative accuracy.
    """
    (a, b, c, d), is_complement = falling_side(n, m, k, v)
    # The first term is the hypergeometric probability of this table: see `tails`. The rest are
    # summed in units of it, as integers with `_FIXED_POINT` binary places.
    margins = sum(map(_log_factorial, (a + b, c + d, a + c, b + d)))
    log_first = margins - sum(map(_log_factorial, (a, b, c, d, n + m)))
    total, term = 0, 1 << _FIXED_POINT
    while term:
        total += term
        a, d = a + 1, d + 1
        term = term * (b * c) // (a * d)
        b, c = b - 1, c - 1
    log_sum = log_first + context.log(context.ldexp(total, -_FIXED_POINT))
    return -context.log1p(-context.exp(log_sum)) if is_complement else -log_sum


@lru_cache(maxsize=256)
def _log_factorial(x: int) -> LongFloat:
    return context.loggamma(x + 1)


class _Factor(NamedTuple):
    """One value of Equation (3) that is neither 0 nor 1."""

    n: int
    m: int
    k: int
    v: int


@total_ordering
class Estimate:
    """An approximate probability, from the float path.

    ``float(p)`` is the nearest double. Estimates multiply, and compare with each other and with
    numbers as their exact values would.

    Attributes
    ----------
    log : float
        The natural logarithm, which does not underflow.

    Notes
    -----
    It remembers which values of Equation (3) it is the product of. When floats cannot tell two
    estimates apart, their common factors are cancelled, and then the rest is worked out exactly.

    Examples
    --------
    >>> import npi_exact as npi
    >>> data = {"test": [[1, 2, 3], [4, 5, 6]]}
    >>> p = npi.compare(data, m=1, proportions=1, arithmetic="float").results[0].lower
    >>> p, float(p), round(p.log, 4), p > 0.5
    (~0.5625000000, 0.5625, -0.5754, True)
    """

    __slots__ = ("_factors", "_known_minus_log")

    def __init__(
        self, factors: tuple[_Factor | Fraction, ...], minus_log: LongFloat = None
    ) -> None:
        self._factors, self._known_minus_log = factors, minus_log

    @classmethod
    def _of(cls, short: Fraction) -> "Estimate":
        """The estimate of a short fraction, which is quicker to compare and round as it is."""
        return cls(() if short == 1 else (short,))

    @property
    def _minus_log(self) -> LongFloat:
        """-log P."""
        if self._known_minus_log is None:
            self._known_minus_log = context.fsum(map(_minus_log, self._factors))
        return self._known_minus_log

    @property
    def _short(self) -> Fraction | None:
        """The exact value, if this is just one short fraction."""
        only = self._factors[0] if len(self._factors) == 1 else None
        return only if isinstance(only, Fraction) else None

    @property
    def log(self) -> float:
        """The natural logarithm, which does not underflow."""
        return float(-self._minus_log)

    def __float__(self) -> float:
        return float(self._short or context.exp(-self._minus_log))

    def __bool__(self) -> bool:
        return bool(self._short or self._minus_log != context.inf)

    def __mul__(self, other: "Estimate | int") -> "Estimate":
        if isinstance(other, Estimate):
            return Estimate(self._factors + other._factors, self._minus_log + other._minus_log)
        return self if other == 1 else NotImplemented

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return self._compare(other) == 0 if _is_comparable(other) else NotImplemented

    def __gt__(self, other: object) -> bool:
        return self._compare(other) > 0 if _is_comparable(other) else NotImplemented

    def _compare(self, other: Any) -> int:
        """The sign of this probability less another, as their exact values would give it."""
        if not isinstance(other, Estimate):
            if not 0 <= other <= 1:
                return 1 if other < 0 else -1
            other = Estimate._of(Fraction(other))
        if self._short and other._short:
            return _sign(self._short, other._short)
        if not self or not other:
            return bool(self) - bool(other)
        if sign := _clear_sign(self._minus_log, other._minus_log):
            return sign
        # Too close to tell: cancel the common factors and try again, and then work the rest out.
        mine, theirs = Counter(self._factors), Counter(other._factors)
        rests = [list(rest.elements()) for rest in (mine - theirs, theirs - mine)]
        minus_logs = (context.fsum(map(_minus_log, rest)) for rest in rests)
        return _clear_sign(*minus_logs) or _sign(*map(_exact, rests))

    def _rounded(self, digits: int, complement: bool) -> Rounded | None:
        """P or 1 - P, correctly rounded to `digits` significant digits. None if it is 0."""
        if self._short:
            return rounded(self._short, digits, complement)
        if not self or not self._factors:
            return rounded(Fraction(bool(self)), digits, complement)
        # If both ends of the error bound round alike, so does the exact value.
        ends = {
            _round(-context.expm1(-minus_log) if complement else context.exp(-minus_log), digits)
            for minus_log in (self._minus_log * _APART, self._minus_log / _APART)
        }
        return ends.pop() if len(ends) == 1 else rounded(_exact(self._factors), digits, complement)

    def __repr__(self) -> str:
        return f"~{for_people(self, 10)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, (self._factors,)


def _is_comparable(other: object) -> bool:
    is_nan = isinstance(other, float) and other != other
    return isinstance(other, Estimate | Fraction | int | float) and not is_nan


def _clear_sign(minus_log: LongFloat, other: LongFloat) -> int:
    """1 if the first probability is surely the greater, -1 if the second is, and otherwise 0."""
    if minus_log < other:
        return int(minus_log * _APART < other)
    return -int(other * _APART < minus_log)


def _sign(a: Fraction, b: Fraction) -> int:
    return integers.exceeds(a, b) - integers.exceeds(b, a)


@lru_cache(maxsize=1024)
def _minus_log(factor: _Factor | Fraction) -> LongFloat:
    """-log P, to full relative accuracy near 1 too."""
    if not isinstance(factor, Fraction):
        return minus_log_tail(*factor)
    near = min(factor, 1 - factor)
    value = context.mpf(near.numerator) / near.denominator
    return -context.log(value) if near == factor else -context.log1p(-value)


def _exact(factors: Iterable[_Factor | Fraction]) -> Fraction:
    """The product of the factors, as a fraction."""
    value = Fraction(1)
    for factor in factors:
        if not isinstance(factor, Fraction):
            tail = orderings.Tail(factor.n, factor.m, factor.v)
            factor = integers.fraction(tail[factor.k], tail.total)
        value = integers.product(value, factor)
    return value


def _round(value: LongFloat, digits: int) -> Rounded:
    """A positive long float to so many significant digits."""
    # Scale first: as a fraction, 1e-6000000 would be long.
    power = int(context.log10(value))
    mantissa, exponent = (value / context.power(10, power)).man_exp
    scaled = round_ratio(mantissa << max(exponent, 0), 1 << max(-exponent, 0), digits)
    return Rounded(scaled.digits, scaled.exponent + power)


class EstimatedTail(dict[int, Estimate]):
    """`tail[k]` estimates Equation (3) for k intervals and 1 <= v <= m."""

    def __init__(self, n: int, m: int, v: int) -> None:
        self.n, self.m, self.v = n, m, v

    def __missing__(self, k: int) -> Estimate:
        if 1 <= k <= self.n:
            self[k] = Estimate((_Factor(self.n, self.m, k, self.v),))
        else:
            self[k] = Estimate._of(Fraction(k > self.n))
        return self[k]


@dataclass(frozen=True)
class ApproximateBounds:
    """A lower and an upper probability from the float path."""

    lower: Estimate
    upper: Estimate

    def __iter__(self) -> Iterator[Estimate]:
        return iter((self.lower, self.upper))

    def __hash__(self) -> int:
        # An estimate cannot hash as its fraction would, but equal ones round to the same digits.
        return hash((for_people(self.lower, 10), for_people(self.upper, 10)))

    def __format__(self, specification: str) -> str:
        return formatted(self, specification)


def approximate(exact: Interval[Fraction]) -> ApproximateBounds:
    """Exact bounds in the float path's types."""
    return ApproximateBounds(Estimate._of(exact.lower), Estimate._of(exact.upper))


class FloatArithmetic:
    """Estimates each probability, and settles exactly what the estimates leave open."""

    def __init__(self) -> None:
        self._exact = ExactArithmetic()
        self._tail = lru_cache(TAILS_KEPT)(EstimatedTail)

    def check_size(self, n: Sequence[int], m: Sequence[int], searches: int) -> None:
        limits.check_limit(max(*n, *m), limits.FLOAT_SIZE, "the float path takes n and m up to {}")

    def tails(self, n: Sequence[int], criterion: Criterion) -> Tails:
        """Each group's Equation (3): estimated, unless the exact integers are short."""
        if max(map(limits.binomial_bits, n, criterion.m)) < _SHORT_BITS:
            return self._exact.tails(n, criterion)
        return list(map(self._tail, n, criterion.m, criterion.required))

    def exact_tails(self, n: Sequence[int], criterion: Criterion) -> list[orderings.Tail]:
        for size, m in zip(n, criterion.m, strict=True):
            limits.check_limit(
                limits.binomial_bits(size, m),
                limits.EXACT_BITS,
                "a sum of probabilities is maximised exactly, in at most {} bits",
            )
        return self._exact.tails(n, criterion)

    def bounds(self, lower: Any, upper: Any, tails: Tails) -> ApproximateBounds:
        if isinstance(tails[0], orderings.Tail):
            return approximate(self._exact.bounds(lower, upper, tails))  # type: ignore[arg-type]
        return ApproximateBounds(lower, upper)

    def from_exact(self, bounds: Interval[Fraction]) -> ApproximateBounds:
        return approximate(bounds)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()
