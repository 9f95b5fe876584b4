"""Equations (1) to (9) and (13) to (20).

Edges are separate pieces, never left to the sums: `simplify` turns C(-1, 0) = 1 into 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import Piecewise, Sum, binomial

from npi_exact.arithmetic import parsing
from npi_exact.diagnosis.equations import middle_group
from npi_exact.diagnosis.rule import Rule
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
