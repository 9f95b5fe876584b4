"""Equations (1) to (9) and (13) to (20) as SymPy expressions, and their closed forms.

Equations (1) to (9) and (13) to (20).

Edges are separate pieces, never left to the sums: `simplify` turns C(-1, 0) = 1 into 0.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import mpmath
import sympy
from sympy import Piecewise, Sum, binomial

from npi_exact import limits
from npi_exact.core import parsing
from npi_exact.core.criterion import Rule
from npi_exact.core.equations import middle_group
from npi_exact.errors import InputError, one_of

Expr: TypeAlias = Any

POSITIONS = ("first", "middle", "last")
# Dummies, so that a user's own i or j is never captured by a sum.
COUNT, INTERVAL = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)


class Formulas(NamedTuple):
    """The expressions for a lower and an upper probability."""

    lower: Expr
    upper: Expr

    def _repr_latex_(self) -> str:
        lower, upper = map(sympy.latex, self)
        return rf"$\displaystyle \underline{{P}} = {lower}, \quad \overline{{P}} = {upper}$"


def integer(value: Any, name: str, least: int | None = None, most: Expr = None) -> Expr:
    """An expression as it is, or a checked whole number."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    limit = int(most) if most is not None and most.is_Integer else None
    number = str(value) if isinstance(value, sympy.Float) else value
    return sympy.Integer(parsing.whole(number, name, least, limit))


def sizes(n: Any, m: Any) -> tuple[Expr, Expr]:
    return integer(n, "n", 0), integer(m, "m", 1)


def share(value: Any) -> Expr:
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    # A substituted Python float keeps its 53 bits, and so its shortest decimal.
    number = float(value) if isinstance(value, sympy.Float) else value
    return sympy.Rational(parsing.proportion(number))


class Required(sympy.Function):  # type: ignore[misc]
    """The ceiling of proportion * m. SymPy's own would make 8 of the float 0.28 times 25."""

    is_integer = is_positive = True

    @classmethod
    def eval(cls, proportion: Expr, m: Expr) -> Expr:
        return sympy.ceiling(share(proportion) * m) if proportion.is_Number else None

    def _latex(self, printer: Any) -> str:
        return str(printer._print(sympy.ceiling(sympy.Mul(*self.args))))


def required(proportion: Any, m: Any) -> Expr:
    """The fewest of `m` individuals that make up at least `proportion` of them.

    >>> alpha = sympy.Symbol("alpha")
    >>> required(alpha, 25).subs(alpha, 0.28)
    7
    """
    return Required(share(proportion), integer(m, "m", 1))


def ordering_probability(*, n: Any, m: Any) -> Expr:
    """Equation (1).

    >>> n, m = sympy.symbols("n m")
    >>> ordering_probability(n=n, m=m)
    1/binomial(m + n, n)
    """
    n, m = sizes(n, m)
    return 1 / binomial(n + m, n)


def orderings_with_rank(r: Expr, n: Expr, m: Expr, j: Expr, choose: Any = binomial) -> Expr:
    """The numerator of Equation (2)."""
    return choose(j + r - 2, j - 1) * choose(n - j + 1 + m - r, n - j + 1)


def orderings_with_count(i: Expr, n: Expr, m: Expr, k: Expr, choose: Any = binomial) -> Expr:
    """The numerator of one term of Equation (3)."""
    return choose(k - 1 + i, i) * choose(n - k + m - i, m - i)


def order_statistic(r: Any, *, n: Any, m: Any, interval: Any) -> Expr:
    """Equation (2), for 1 <= r <= m and 1 <= interval <= n + 1.

    >>> order_statistic(1, n=4, m=3, interval=2)
    2/7
    """
    n, m = sizes(n, m)
    r, j = integer(r, "r", 1, m), integer(interval, "interval", 1, n + 1)
    return orderings_with_rank(r, n, m, j) / binomial(n + m, n)


def at_least(v: Any, *, n: Any, m: Any, intervals: Any) -> Expr:
    """Equation (3).

    >>> k = sympy.Symbol("k")
    >>> [at_least(1, n=4, m=3, intervals=k).subs(k, value).doit() for value in (0, 2, 5)]
    [0, 5/7, 1]
    """
    n, m = sizes(n, m)
    v, k = integer(v, "v"), integer(intervals, "intervals")
    inner = Sum(orderings_with_count(COUNT, n, m, k), (COUNT, v, m)) / binomial(n + m, n)
    return _settled(Piecewise((0, v > m), (1, (v <= 0) | (k > n)), (0, k <= 0), (inner, True)))


def group_bounds(
    correct: Any, *, n: Any, m: Any, required: Any, position: str = "first"
) -> Formulas:
    """One group's bounds, in the paper's form, if `correct` of its `n` observations are right.

    `position` is `"first"` for Equations (6) and (7), or (15) and (16); `"middle"` for (17) and
    (18); `"last"` for (8) and (9), or (19) and (20).

    >>> group_bounds(2, n=4, m=3, required=1)
    Formulas(lower=5/7, upper=31/35)
    """
    s, n, m, v = group_arguments(correct, n, m, required, position)
    if position == "middle":
        return Formulas(*(at_least(v, n=n, m=m, intervals=k) for k in middle_group(s)))
    if position == "first":
        rank, ranges = v, [(1, s), (1, s + 1)]
    else:
        rank, ranges = m - v + 1, [(n - s + 2, n + 1), (n - s + 1, n + 1)]
    term = orderings_with_rank(rank, n, m, INTERVAL)
    lower, upper = (Sum(term, (INTERVAL, *ends)) / binomial(n + m, n) for ends in ranges)
    return Formulas(_settled(Piecewise((0, s <= 0), (lower, True))), _settled(upper))


def group_arguments(correct: Any, n: Any, m: Any, v: Any, position: str) -> tuple[Expr, ...]:
    one_of("position", position, POSITIONS)
    n, m = sizes(n, m)
    return integer(correct, "correct", 0, n), n, m, integer(v, "required", 1, m)


def bounds(
    correct: Sequence[Any], *, n: Sequence[Any], m: Sequence[Any], proportions: Sequence[Any]
) -> Formulas:
    """The joint bounds: Equations (4) and (5), or (13) and (14). Give one entry per group.

    >>> bounds([70, 32], n=[82, 38], m=[1, 1], proportions=[0.5, 0.7])
    Formulas(lower=2240/3237, upper=781/1079)
    """
    columns = [parsing.several(given, "the groups") for given in (correct, n, m, proportions)]
    lengths = list(map(len, columns))
    if len(set(lengths)) > 1 or lengths[0] < 2:
        raise InputError(
            f"correct, n, m and proportions each need one entry per group; they have {lengths}"
        )
    positions = Rule.of(lengths[0]).positions
    groups = [
        group_bounds(s, n=size, m=future, required=required(p, future), position=position)
        for s, size, future, p, position in zip(*columns, positions, strict=True)
    ]
    return Formulas(*(sympy.Mul(*factors) for factors in zip(*groups, strict=True)))


def _settled(expression: Expr) -> Expr:
    """A number, once no symbols are left."""
    return expression if expression.free_symbols else expression.doit()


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
