"""SymPy expressions worked out in fractions. `subs` and `doit` agree, but are far slower."""

import math
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.functions.combinatorial.factorials import CombinatorialFunction
from sympy.logic.boolalg import Boolean

from npi_exact import limits
from npi_exact.core import integers
from npi_exact.core.decimals import fraction_text
from npi_exact.errors import short_repr
from npi_exact.symbolic.proving import grammar
from npi_exact.symbolic.proving.grammar import UnusableClaim
from npi_exact.symbolic.proving.regions import check_time

# The value of each variable in one case.
Assignment: TypeAlias = dict[str, int]
# From the values of the variables, by name, and of the indices of sums, by symbol.
Compiled: TypeAlias = Callable[[Mapping[Any, Any]], Any]

# The most by which a factorial's argument may move, for its value to follow from the last.
_SMALL_STEP = 8
_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Sides(NamedTuple):
    """Whether a claim holds in a case, and its two sides or else the `reason` for a failure."""

    holds: bool
    left: Any = None
    right: Any = None
    reason: str = "the claim is false there"

    def described(self) -> str:
        if self.left is None and self.right is None:
            return self.reason
        left, right = (
            fraction_text(Fraction(side)) if isinstance(side, Fraction | int) else short_repr(side)
            for side in (self.left, self.right)
        )
        return f"the left side is {left} and the right side is {right}"


def case_text(case: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in case.items()) or "its only case"


def compared(left: Any, relation: str, right: Any) -> Sides:
    """Whether two values stand in a relation, with both as exact numbers."""
    left, right = exactly(left), exactly(right)
    return Sides(related(left, relation, right), left, right)


def judge(claim: Any) -> Callable[[Mapping[str, Any]], Sides]:
    """The function that judges a SymPy relation, or several that are joined, in a case."""
    if isinstance(claim, Relational):
        left, right = compiled(claim.lhs), compiled(claim.rhs)
        return false_where_undefined(lambda case: compared(left(case), claim.rel_op, right(case)))
    if isinstance(claim, sympy.And):
        parts = list(map(judge, claim.args))
        # Of the parts that fail, one that has two sides to show comes first.
        return lambda case: min(
            (part(case) for part in parts), key=lambda sides: (sides.holds, sides.left is None)
        )
    holds = compiled(claim)
    return false_where_undefined(lambda case: Sides(holds(case)))


def false_where_undefined(decide: Callable[[Any], Sides]) -> Callable[[Any], Sides]:
    """A judge for which a claim is false wherever it is undefined, as at a division by 0."""

    def sides_at(case: Any) -> Sides:
        try:
            return decide(case)
        except (ArithmeticError, ValueError) as error:
            if _is_left_open(error):
                raise
            return Sides(False, reason=f"it is undefined there ({type(error).__name__}: {error})")

    return sides_at


def _is_left_open(error: Exception) -> bool:
    """Whether the error says only that a value was not worked out, and not that there is none."""
    return isinstance(error, TypeError | OverflowError)


def exactly(value: Any) -> Any:
    """A rational as an int or a Fraction. Other values stay, but a rounded float is refused."""
    if type(value) in (int, Fraction):
        return value
    if isinstance(value, float | np.floating | sympy.Float):
        return grammar.typed_decimal(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return int(value.numerator) if value.denominator == 1 else integers.plain(value)  # type: ignore[arg-type]
    if isinstance(value, sympy.Expr | Boolean):
        grammar.check(value)
        if value.free_symbols:
            raise UnusableClaim(f"a side of the claim still has symbols: {short_repr(value)}")
        return compiled(value)({})
    return value


def related(left: Any, relation: str, right: Any) -> bool:
    """Whether a relation such as "<=" holds. For irrational values SymPy must decide it."""
    if not isinstance(left, sympy.Expr) and not isinstance(right, sympy.Expr):
        return bool(np.all(_RELATIONS[relation](left, right)))
    decided = sympy.Rel(sympy.simplify(left - right), 0, relation)
    if decided not in (sympy.true, sympy.false):
        raise UnusableClaim(f"SymPy cannot decide whether {short_repr(decided)}")
    return bool(decided)


def compiled(node: Any, indices: frozenset[Any] = frozenset()) -> Compiled:
    """The function that works out what `grammar` allows. An irrational stays in SymPy's form."""
    if node.is_Symbol:
        return operator.itemgetter(node if node in indices else node.name)
    if node.is_Rational or node.is_Float:
        number = exactly(node)
        return lambda _: number
    if isinstance(node, sympy.Sum | sympy.Product):
        return _repeated(node, node.limits, indices)
    if isinstance(node, sympy.Piecewise):
        pieces = [(compiled(value, indices), compiled(when, indices)) for value, when in node.args]
        return lambda at: next((value for value, when in pieces if when(at)), _undefined)(at)
    if node.is_Atom:  # A constant, such as pi or true.
        return lambda _: _settled(node)

    if node.is_Mul or isinstance(node, sympy.binomial):
        binomials, others = sympy.sift(
            sympy.Mul.make_args(node),
            lambda factor: isinstance(factor, sympy.binomial),
            binary=True,
        )
        factors = [compiled(factor, indices) for factor in others]
        factors += [_Binomials(binomials, indices)] if binomials else []
        return lambda at: math.prod([factor(at) for factor in factors])

    parts = [compiled(arg, indices) for arg in node.args]
    if node.is_Add:
        return lambda at: sum([part(at) for part in parts])
    if isinstance(node, Relational):
        left, right = parts
        return lambda at: related(left(at), node.rel_op, right(at))
    if isinstance(node, sympy.And | sympy.Or):
        return _joined(parts, decisive=isinstance(node, sympy.Or))
    if isinstance(node, sympy.Implies):
        premise, conclusion = parts
        return _joined([lambda at: not premise(at), conclusion], decisive=True)
    if isinstance(node, sympy.ITE):
        condition, if_true, if_false = parts
        return lambda at: if_true(at) if condition(at) else if_false(at)
    return lambda at: _applied(node.func, *[part(at) for part in parts])


class _Binomials:
    """A product of binomial coefficients. In a sum, each term's follows from the last by a ratio.

    As C(n, k) = n! / (k! (n - k)!), a small step in n and k changes only a few factors.
    """

    def __init__(self, nodes: Sequence[Any], indices: frozenset[Any]) -> None:
        self._arguments = [[compiled(x, indices) for x in node.args] for node in nodes]
        self._last: tuple[list[tuple[int, int]], int] | None = None

    def __call__(self, at: Mapping[Any, Any]) -> Any:
        """The product at these values of the variables."""
        pairs = [(n(at), k(at)) for n, k in self._arguments]
        if not all(_is_whole(n) and _is_whole(k) and 0 <= k <= n for n, k in pairs):
            return _product_of_binomials(pairs)  # The formula in factorials does not hold.
        pairs = [(int(n), int(k)) for n, k in pairs]
        product = self._from_last(pairs)
        if product is None:
            product = _product_of_binomials(pairs)
        self._last = pairs, product
        return product

    def _from_last(self, pairs: list[tuple[int, int]]) -> int | None:
        """The product at these pairs (n, k) from its last value, or None if they moved too far."""
        if self._last is None:
            return None
        last_pairs, last_product = self._last
        numerator = denominator = 1
        for (n, k), (last_n, last_k) in zip(pairs, last_pairs, strict=True):
            for above, below in ((n, last_n), (last_k, k), (last_n - last_k, n - k)):
                if abs(above - below) > _SMALL_STEP:
                    return None
                # The ratio of above! to below!.
                numerator *= math.prod(range(below + 1, above + 1))
                denominator *= math.prod(range(above + 1, below + 1))
        return last_product * numerator // denominator


def _product_of_binomials(pairs: Sequence[tuple[Any, Any]]) -> Any:
    return math.prod(_applied(sympy.binomial, n, k) for n, k in pairs)


def _is_whole(value: Any) -> bool:
    return type(value) in (int, Fraction) and value.denominator == 1


def _joined(parts: Sequence[Compiled], decisive: bool) -> Compiled:
    """Or, which one true part decides, or And, which one false part does, in Kleene's logic.

    The other parts may then be undefined. SymPy sorts them, so their order must not matter.
    """

    def value(at: Mapping[Any, Any]) -> bool:
        errors = []
        for part in parts:
            try:
                if bool(part(at)) == decisive:
                    return decisive
            except (ArithmeticError, ValueError) as error:
                errors.append(error)
        if errors:
            raise max(errors, key=_is_left_open)  # A part that is left open might have decided it.
        return not decisive

    return value


def _repeated(node: Any, spans: Sequence[Any], indices: frozenset[Any]) -> Compiled:
    """A sum or a product. As in SymPy, one from a down to b undoes that from b + 1 to a - 1."""
    if not spans:
        return compiled(node.function, indices)
    *inner, (index, *ends) = spans
    body = _repeated(node, inner, indices | {index})
    first, last = (compiled(end, indices) for end in ends)
    is_sum = isinstance(node, sympy.Sum)

    def value(at: Mapping[Any, Any]) -> Any:
        start, stop = first(at), last(at) + 1
        if start % 1 or stop % 1:
            raise ArithmeticError(f"the limits {start} and {stop - 1} are not whole")
        if abs(stop - start) > limits.CONJECTURE_CASES:
            raise UnusableClaim(f"a sum has more than {limits.CONJECTURE_CASES:,} terms")
        terms = []
        for i in range(*sorted((int(start), int(stop)))):
            check_time()
            terms.append(body({**at, index: i}))
        if is_sum:
            return sum(terms) if start <= stop else -sum(terms)
        return math.prod(terms) if start <= stop else Fraction(1) / math.prod(terms)

    return value


@lru_cache(maxsize=2**16, typed=True)
def _applied(function: Any, *arguments: Any) -> Any:
    """A power or a function, with SymPy's own conventions, such as C(-1, 0) = 1."""
    # A value has about as many bits as its last argument times the bits of its largest.
    *first, last = (abs(Fraction(x if type(x) in (int, Fraction) else 0)) for x in (0, *arguments))
    if issubclass(function, sympy.Pow | CombinatorialFunction | sympy.gamma):
        bits = max(x.numerator.bit_length() + x.denominator.bit_length() for x in (*first, last))
        if last * bits > limits.EXACT_BITS:
            raise UnusableClaim(
                f"{function.__name__} is too large to work out at {short_repr(last)}"
            )
    value = function(*map(sympy.sympify, arguments))
    if function is sympy.betainc_regularized:
        return _incomplete_beta(value)
    return _settled(value)


def _incomplete_beta(node: Any) -> Any:
    """The regularised incomplete beta function, which SymPy leaves as it is.

    For whole a and b, I_x(a, b) is the probability of at least a successes in a + b - 1 trials.
    """
    a, b, start, stop = node.args
    if not (a.is_positive and b.is_positive):
        raise UnusableClaim(f"the first two arguments of {short_repr(node)} must be positive")
    if not (a.is_Integer and b.is_Integer):
        return _settled(node)
    i, n = sympy.Dummy("i"), a + b - 1
    first, last = (x**i * (1 - x) ** (n - i) for x in (start, stop))
    return compiled(sympy.Sum(sympy.binomial(n, i) * (last - first), (i, a, n)))({})


def _settled(value: Any) -> Any:
    """A value from SymPy as a Boolean or a fraction, if it is one. A pole is an error."""
    if value in (sympy.true, sympy.false) and not isinstance(value, sympy.Expr):
        return bool(value)
    if value.has(sympy.nan, sympy.zoo):
        raise ZeroDivisionError("it divides by zero, or meets a pole")
    if value.is_real is False:
        raise UnusableClaim(f"{short_repr(value)} is not a real number")
    return exactly(value) if value.is_Rational else value


def _undefined(_: object) -> Any:
    raise ArithmeticError("no piece applies")
