"""Equations (1) to (9) and (13) to (20) as SymPy expressions, and their closed forms.

Edges are separate pieces, never left to the sums: `simplify` turns C(-1, 0) = 1 into 0.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypeAlias, cast, get_args

import mpmath
import sympy
from sympy import Expr, Piecewise, Sum, binomial
from sympy.printing.printer import Printer

from npi_exact import limits
from npi_exact.core import criterion, equations, parsing
from npi_exact.errors import InputError, one_of

GroupPosition: TypeAlias = Literal["first", "middle", "last"]

_GUARD_DIGITS = 30
# Dummies, so that a user's own i or j is never captured by a sum.
_COUNT, _INTERVAL = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)


class Formulas(NamedTuple):
    """The expressions for a lower and an upper probability, as a named tuple.

    Attributes
    ----------
    lower : sympy.Expr
        The lower probability.
    upper : sympy.Expr
        The upper probability.

    Examples
    --------
    >>> import npi_exact as npi
    >>> lower, upper = npi.symbolic.group_bounds(2, n=4, m=3, required=1)
    >>> upper - lower
    6/35
    """

    lower: Expr
    upper: Expr

    def _repr_latex_(self) -> str:
        lower, upper = map(sympy.latex, self)
        return rf"$\displaystyle \underline{{P}} = {lower}, \quad \overline{{P}} = {upper}$"


def _integer(value: Any, name: str, least: int | None = None, most: Expr | None = None) -> Expr:
    """An expression as it is, or a checked whole number."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    limit = int(most) if most is not None and most.is_Integer else None
    number = str(value) if isinstance(value, sympy.Float) else value
    return sympy.Integer(parsing.whole(number, name, least, limit))


def _sizes(n: Any, m: Any) -> tuple[Expr, Expr]:
    return _integer(n, "n", 0), _integer(m, "m", 1)


def _proportion(value: Any) -> Expr:
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    # A substituted Python float keeps its 53 bits, and so its shortest decimal.
    number = float(value) if isinstance(value, sympy.Float) else value
    return sympy.Rational(parsing.proportion(number))


class Required(sympy.Function):  # type: ignore[misc]
    """The ceiling of proportion * m. SymPy's own would make 8 of the float 0.28 times 25."""

    is_integer = is_positive = True

    @classmethod
    def eval(cls, proportion: Expr, m: Expr) -> Expr | None:
        return sympy.ceiling(_proportion(proportion) * m) if proportion.is_Number else None

    def _latex(self, printer: Any) -> str:
        return str(Printer.doprint(printer, sympy.ceiling(sympy.Mul(*self.args))))


def required(proportion: Any, m: Any) -> Expr:
    """The fewest of `m` individuals that make up at least `proportion` of them.

    Parameters
    ----------
    proportion : number, str or sympy.Expr
        Above 0 and at most 1. A float means the decimal that was typed.
    m : int or sympy.Expr
        The number of future observations.

    Returns
    -------
    sympy.Expr
        The ceiling of proportion * m, which stays exact if a float is substituted.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> alpha = sympy.Symbol("alpha")
    >>> npi.symbolic.required(alpha, 25).subs(alpha, 0.28)
    7
    """
    return Required(_proportion(proportion), _integer(m, "m", 1))


def ordering_probability(*, n: Any, m: Any) -> Expr:
    """The probability of each ordering of past and future observations: Equation (1).

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.

    Returns
    -------
    sympy.Expr
        One over the number of orderings.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m = sympy.symbols("n m")
    >>> npi.symbolic.ordering_probability(n=n, m=m)
    1/binomial(m + n, n)
    """
    n, m = _sizes(n, m)
    return 1 / binomial(n + m, n)


def orderings_with_rank(r: Expr, n: Expr, m: Expr, j: Expr, choose: Any = binomial) -> Expr:
    """The numerator of Equation (2)."""
    return choose(j + r - 2, j - 1) * choose(n - j + 1 + m - r, n - j + 1)


def orderings_with_count(i: Expr, n: Expr, m: Expr, k: Expr, choose: Any = binomial) -> Expr:
    """The numerator of one term of Equation (3)."""
    return choose(k - 1 + i, i) * choose(n - k + m - i, m - i)


def order_statistic(r: Any, *, n: Any, m: Any, interval: Any) -> Expr:
    """The probability that a future order statistic falls in an interval: Equation (2).

    Parameters
    ----------
    r : int or sympy.Expr
        The rank among the future observations, from 1 (the smallest) to `m`.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    interval : int or sympy.Expr
        The interval, from 1 (the lowest) to n + 1.

    Returns
    -------
    sympy.Expr
        The probability.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.order_statistic(1, n=4, m=3, interval=2)
    2/7
    """
    n, m = _sizes(n, m)
    r, j = _integer(r, "r", 1, m), _integer(interval, "interval", 1, n + 1)
    return orderings_with_rank(r, n, m, j) / binomial(n + m, n)


def at_least(v: Any, *, n: Any, m: Any, intervals: Any) -> Expr:
    """The probability of at least `v` future observations in so many intervals: Equation (3).

    Parameters
    ----------
    v : int or sympy.Expr
        The least number of future observations.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        A number or, while symbols remain, a piecewise sum that ``.doit()`` works out.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> k = sympy.Symbol("k")
    >>> formula = npi.symbolic.at_least(1, n=4, m=3, intervals=k)
    >>> [formula.subs(k, value).doit() for value in (0, 2, 5)]
    [0, 5/7, 1]
    """
    n, m = _sizes(n, m)
    v, k = _integer(v, "v"), _integer(intervals, "intervals")
    inner = Sum(orderings_with_count(_COUNT, n, m, k), (_COUNT, v, m)) / binomial(n + m, n)
    return _settled(Piecewise((0, v > m), (1, (v <= 0) | (k > n)), (0, k <= 0), (inner, True)))


def group_bounds(
    correct: Any, *, n: Any, m: Any, required: Any, position: GroupPosition = "first"
) -> Formulas:
    """Bounds on enough of one group being correctly classified, in the paper's form.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    required : int or sympy.Expr
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability.

    Notes
    -----
    The first group has Equations (6) and (7), or (15) and (16); a middle group (17) and (18); and
    the last (8) and (9), or (19) and (20).

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.group_bounds(2, n=4, m=3, required=1)
    Formulas(lower=5/7, upper=31/35)
    """
    s, n, m, v = _group_arguments(correct, n, m, required, position)
    if position == "middle":
        return Formulas(*(at_least(v, n=n, m=m, intervals=k) for k in equations.middle_group(s)))
    if position == "first":
        rank, ranges = v, [(1, s), (1, s + 1)]
    else:
        rank, ranges = m - v + 1, [(n - s + 2, n + 1), (n - s + 1, n + 1)]
    term = orderings_with_rank(rank, n, m, _INTERVAL)
    lower, upper = (Sum(term, (_INTERVAL, *ends)) / binomial(n + m, n) for ends in ranges)
    return Formulas(_settled(Piecewise((0, s <= 0), (lower, True))), _settled(upper))


def _group_arguments(correct: Any, n: Any, m: Any, v: Any, position: str) -> tuple[Expr, ...]:
    one_of("position", position, get_args(GroupPosition))
    n, m = _sizes(n, m)
    return _integer(correct, "correct", 0, n), n, m, _integer(v, "required", 1, m)


def bounds(
    correct: Sequence[Any], *, n: Sequence[Any], m: Sequence[Any], proportions: Sequence[Any]
) -> Formulas:
    """Bounds on every group meeting the criterion: Equations (4) and (5), or (13) and (14).

    Parameters
    ----------
    correct : sequence of int or sympy.Expr
        For each group in order, its number of correctly classified observations.
    n : sequence of int or sympy.Expr
        Each group's number of past observations.
    m : sequence of int or sympy.Expr
        Each group's number of future observations.
    proportions : sequence of number, str or sympy.Expr
        The proportion of each group's future observations that must be correctly classified.

    Returns
    -------
    Formulas
        The products of the groups' `lower` and `upper` probabilities.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.bounds([70, 32], n=[82, 38], m=[1, 1], proportions=[0.5, 0.7])
    Formulas(lower=2240/3237, upper=781/1079)
    """
    columns = [parsing.as_list(given, "the groups") for given in (correct, n, m, proportions)]
    lengths = list(map(len, columns))
    if len(set(lengths)) > 1 or lengths[0] < 2:
        raise InputError(
            f"correct, n, m and proportions each need one entry per group; they have {lengths}"
        )
    positions = cast(Sequence[GroupPosition], criterion.Rule.of(lengths[0]).positions)
    groups = [
        group_bounds(s, n=size, m=future, required=required(p, future), position=position)
        for s, size, future, p, position in zip(*columns, positions, strict=True)
    ]
    return Formulas(*(sympy.Mul(*factors) for factors in zip(*groups, strict=True)))


def _settled(expression: Expr) -> Expr:
    """A number, once no symbols are left."""
    return expression if expression.free_symbols else expression.doit()


def rational_bounds(
    correct: Any, *, n: Any, m: int, required: int, position: GroupPosition = "first"
) -> Formulas:
    """`group_bounds` for a fixed m and required count, as factored rational functions.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int
        The number of future observations.
    required : int
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, s = sympy.symbols("n s")
    >>> npi.symbolic.rational_bounds(s, n=n, m=2, required=2).lower
    s*(s + 1)/((n + 1)*(n + 2))
    """
    s, n, future, v = _group_arguments(correct, n, m, required, position)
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


def imprecision(
    correct: Any, *, n: Any, m: Any, required: Any, position: GroupPosition = "first"
) -> Expr:
    """A group's upper probability less its lower.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    required : int or sympy.Expr
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    sympy.Expr
        The difference in closed form: one term of Equation (2) for each threshold.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.imprecision(2, n=4, m=3, required=1)
    6/35
    """
    s, n, m, v = _group_arguments(correct, n, m, required, position)
    orderings = orderings_with_rank(v, n, m, s + 1)
    if position == "middle":
        orderings += Piecewise((0, s < 1), (orderings_with_rank(v, n, m, s), True))
    return orderings / binomial(n + m, n)


def count_mean(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The mean number of future observations in `intervals` of the n + 1.

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The mean of the beta-binomial distribution with parameters m, k and n + 1 - k.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, k = sympy.symbols("n m k")
    >>> npi.symbolic.count_mean(n=n, m=m, intervals=k)
    k*m/(n + 1)
    """
    n, m = _sizes(n, m)
    return m * _integer(intervals, "intervals", 0, n + 1) / (n + 1)


def count_variance(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The variance of the number of future observations in `intervals` of the n + 1.

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The variance of the beta-binomial distribution with parameters m, k and n + 1 - k.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, k = sympy.symbols("n m k")
    >>> npi.symbolic.count_variance(n=n, m=m, intervals=k)
    k*m*(-k + n + 1)*(m + n + 1)/((n + 1)**2*(n + 2))
    """
    n, m = _sizes(n, m)
    k = _integer(intervals, "intervals", 0, n + 1)
    return sympy.Mul(m, k, n + 1 - k, n + m + 1) / ((n + 1) ** 2 * (n + 2))


def limit(proportion: Any, *, n: Any, intervals: Any) -> Expr:
    """The limit of Equation (3) as m grows with v = ceil(proportion * m).

    Parameters
    ----------
    proportion : number, str or sympy.Expr
        Above 0 and at most 1. A float means the decimal that was typed.
    n : int or sympy.Expr
        The number of past observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The regularised incomplete beta tail 1 - I(proportion; k, n + 1 - k).

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.limit("1/3", n=4, intervals=2).evalf(6)
    0.592593
    """
    n, k = _integer(n, "n", 0), _integer(intervals, "intervals")
    tail = sympy.betainc_regularized(n + 1 - k, k, 0, 1 - _proportion(proportion))
    return Piecewise((0, k <= 0), (1, k > n), (tail, True))


def limit_decimal(proportion: Any, *, n: int, intervals: int, digits: int = 15) -> Decimal:
    """`limit` to any number of significant digits, by mpmath.

    Parameters
    ----------
    proportion : number or str
        Above 0 and at most 1. A float means the decimal that was typed.
    n : int
        The number of past observations.
    intervals : int
        How many of the n + 1 intervals count: k.
    digits : int, default 15
        The number of significant digits.

    Returns
    -------
    decimal.Decimal
        The rounded limit.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.limit_decimal("1/3", n=4, intervals=2, digits=30)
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
