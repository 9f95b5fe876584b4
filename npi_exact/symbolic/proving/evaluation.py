"""SymPy expressions worked out in fractions. `subs` and `doit` agree, but are far slower."""

import math
import numbers
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import sympy
from sympy.core.function import Application
from sympy.core.relational import Relational

from npi_exact.core import integers, parsing
from npi_exact.errors import InputError, short_repr

# From the values of the variables, by name, and of the indices of sums, by symbol.
Compiled: TypeAlias = Callable[[Mapping[Any, Any]], Any]

_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# A float with more significant digits was not typed, but rounded.
_TYPED_DIGITS = 12


class UnusableClaim(InputError, TypeError):
    """A claim cannot be judged as it is written."""


def exactly(value: Any) -> Any:
    """A rational as an int or a Fraction. Other values stay, but a rounded float is refused."""
    if type(value) in (int, Fraction):
        return value
    if isinstance(value, float | np.floating | sympy.Float):
        if not math.isfinite(value) or float(f"{float(value):.{_TYPED_DIGITS}g}") != float(value):
            raise UnusableClaim(
                f"the claim has the rounded float {short_repr(value)}; write Fraction(a, b) or"
                " Rational(a, b) for a / b"
            )
        return parsing.exact(float(value), "a side of the claim")
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return int(value.numerator) if value.denominator == 1 else integers.plain(value)  # type: ignore[arg-type]
    if isinstance(value, sympy.Expr):
        if value.free_symbols:
            raise UnusableClaim(f"a side of the claim still has symbols: {short_repr(value)}")
        return compiled(value)({})
    return value


def related(left: Any, relation: str, right: Any) -> bool:
    if not isinstance(left, sympy.Expr) and not isinstance(right, sympy.Expr):
        return bool(np.all(_RELATIONS[relation](left, right)))
    decided = sympy.Rel(sympy.simplify(left - right), 0, relation)
    if decided not in (sympy.true, sympy.false):
        raise UnusableClaim(f"SymPy cannot decide whether {short_repr(decided)}")
    return bool(decided)


def compiled(node: Any, indices: frozenset[Any] = frozenset()) -> Compiled:
    """The function that works out an expression. An irrational value stays in SymPy's form."""
    if node.is_Symbol:
        return operator.itemgetter(node if node in indices else node.name)
    if node.is_Rational or node.is_Float:
        number = exactly(node)
        return lambda _: number
    if isinstance(node, sympy.Sum | sympy.Product) and not any(
        end.is_infinite for _, *ends in node.limits for end in ends
    ):
        return _repeated(node, indices)
    if isinstance(node, sympy.Piecewise):
        pieces = [(compiled(value, indices), compiled(when, indices)) for value, when in node.args]
        return lambda at: next((value for value, when in pieces if when(at)), _undefined)(at)
    is_plain = isinstance(node, sympy.Add | sympy.Mul | sympy.Pow | Relational | Application)
    if not is_plain or any(isinstance(arg, sympy.Tuple) for arg in node.args):
        variables = {symbol: compiled(symbol, indices) for symbol in node.free_symbols}
        return lambda at: _settled(node.subs({x: get(at) for x, get in variables.items()}).doit())

    parts = [compiled(arg, indices) for arg in node.args]
    if node.is_Add:
        return lambda at: sum([part(at) for part in parts])
    if node.is_Mul:
        return lambda at: math.prod([part(at) for part in parts])
    if isinstance(node, Relational):
        left, right = parts
        return lambda at: related(left(at), node.rel_op, right(at))
    if isinstance(node, sympy.And | sympy.Or):
        join = all if isinstance(node, sympy.And) else any
        return lambda at: join(part(at) for part in parts)
    return lambda at: _applied(node.func, *[part(at) for part in parts])


def _repeated(node: Any, indices: frozenset[Any]) -> Compiled:
    """A sum or a product. As in SymPy, one from a down to b undoes that from b + 1 to a - 1."""
    *inner, (index, *ends) = node.limits
    body = compiled(node.func(node.function, *inner) if inner else node.function, indices | {index})
    first, last = (compiled(end, indices) for end in ends)
    is_sum = isinstance(node, sympy.Sum)

    def value(at: Mapping[Any, Any]) -> Any:
        start, stop = first(at), last(at) + 1
        if start % 1 or stop % 1:
            raise ArithmeticError(f"the limits {start} and {stop - 1} are not whole")
        terms = [body({**at, index: i}) for i in range(*sorted((int(start), int(stop))))]
        if is_sum:
            return sum(terms) if start <= stop else -sum(terms)
        return math.prod(terms) if start <= stop else Fraction(1) / math.prod(terms)

    return value


@lru_cache(maxsize=2**16, typed=True)
def _applied(function: Any, *arguments: Any) -> Any:
    """A power or a function, with SymPy's own conventions, such as C(-1, 0) = 1."""
    return _settled(function(*map(sympy.sympify, arguments)))


def _settled(value: Any) -> Any:
    if value in (sympy.true, sympy.false) and not isinstance(value, sympy.Expr):
        return bool(value)
    if value.has(sympy.nan, sympy.zoo):
        raise ZeroDivisionError("it divides by zero, or meets a pole")
    return exactly(value) if value.is_Rational else value


def _undefined(_: object) -> Any:
    raise ArithmeticError("no piece applies")
