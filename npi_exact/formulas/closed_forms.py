"""Formulas without a sum."""

from decimal import Decimal
from typing import Any

import mpmath
import sympy
from sympy import Piecewise, binomial

from npi_exact import limits
from npi_exact.arithmetic import parsing
from npi_exact.errors import InputError
from npi_exact.formulas.equations import (
    Expr,
    Formulas,
    group_arguments,
    integer,
    orderings_with_rank,
    share,
    sizes,
)

_GUARD_DIGITS = 30


def rational_bounds(
    correct: Any, *, n: Any, m: int, required: int, position: str = "first"
) -> Formulas:
    """`group_bounds` for a fixed m and required count, as factored rational functions.

    >>> n, s = sympy.symbols("n s")
    >>> rational_bounds(s, n=n, m=2, required=2).lower
    s*(s + 1)/((n + 1)*(n + 2))
    """
    s, n, future, v = group_arguments(correct, n, m, required, position)
    if not (future.is_Integer and v.is_Integer):
        raise InputError(
            f"a rational function needs numbers for m and required, not {m} and {required}"
        )

    def tail(k: Expr) -> Expr:
        # Rising factorials, unlike Equation (3)'s binomials, are right at k = 0 and k = n + 1.
        terms = (
            binomial(future, i) * _rising(k, i) * _rising(n + 1 - k, future - i)
            for i in range(v, future + 1)
        )
        return sympy.factor(sympy.Add(*terms)) / _rising(n + 1, future)

    lower = Piecewise((0, s < 1), (tail(s - 1), True)) if position == "middle" else tail(s)
    return Formulas(lower, tail(s + 1))


def _rising(x: Expr, count: int) -> Expr:
    return sympy.Mul(*(x + i for i in range(count)))


def imprecision(correct: Any, *, n: Any, m: Any, required: Any, position: str = "first") -> Expr:
    """A group's upper probability less its lower: one term of Equation (2) per threshold.

    >>> imprecision(2, n=4, m=3, required=1)
    6/35
    """
    s, n, m, v = group_arguments(correct, n, m, required, position)
    orderings = orderings_with_rank(v, n, m, s + 1)
    if position == "middle":
        orderings += Piecewise((0, s < 1), (orderings_with_rank(v, n, m, s), True))
    return orderings / binomial(n + m, n)


def count_mean(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The mean number of future observations in `intervals` of the n + 1."""
    n, m = sizes(n, m)
    return m * integer(intervals, "intervals", 0, n + 1) / (n + 1)


def count_variance(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The variance of that number.

    >>> n, m, k = sympy.symbols("n m k")
    >>> count_variance(n=n, m=m, intervals=k)
    k*m*(-k + n + 1)*(m + n + 1)/((n + 1)**2*(n + 2))
    """
    n, m = sizes(n, m)
    k = integer(intervals, "intervals", 0, n + 1)
    return sympy.Mul(m, k, n + 1 - k, n + m + 1) / ((n + 1) ** 2 * (n + 2))


def limit(proportion: Any, *, n: Any, intervals: Any) -> Expr:
    """The limit of Equation (3) as m grows with v = ceil(proportion * m).

    It is the regularised incomplete beta tail 1 - I(proportion; k, n + 1 - k).
    """
    n, k = integer(n, "n", 0), integer(intervals, "intervals")
    tail = sympy.betainc_regularized(n + 1 - k, k, 0, 1 - share(proportion))
    return Piecewise((0, k <= 0), (1, k > n), (tail, True))


def limit_decimal(proportion: Any, *, n: int, intervals: int, digits: int = 15) -> Decimal:
    """That limit to any number of significant digits, by mpmath.

    >>> limit_decimal("1/3", n=4, intervals=2, digits=30)
    Decimal('0.592592592592592592592592592593')
    """
    alpha = parsing.proportion(proportion)
    n, k = parsing.whole(n, "n", 0, limits.FLOAT_SIZE), parsing.whole(intervals, "intervals")
    digits = parsing.whole(digits, "digits", least=1)
    if k <= 0 or k > n or alpha == 1:
        return Decimal(int(k > n))
    context = mpmath.MPContext()
    context.dps = digits + _GUARD_DIGITS
    # The beta tail is the chance of fewer than k successes in n trials. That sum has no
    # cancellation, and unlike the hypergeometric series it does not stall at large n.
    misses = alpha.denominator - alpha.numerator
    total, term = context.zero, (context.mpf(misses) / alpha.denominator) ** n
    for j in range(k):
        total += term
        term = term * ((n - j) * alpha.numerator) / ((j + 1) * misses)
    return Decimal(context.nstr(total, digits, strip_zeros=False))
