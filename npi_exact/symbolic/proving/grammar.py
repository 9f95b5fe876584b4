"""What a claim may contain. `prove`, `conjecture`, `closed_form` and `recurrence` check it first.

SymPy rewrites an expression as it is built, so this also refuses what may no longer be as typed.
"""

import math
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from npi_exact.errors import InputError, short_repr
from npi_exact.symbolic.proportions import Required

_CONNECTIVES = sympy.And, sympy.Or, sympy.Not, sympy.Implies, sympy.Equivalent, sympy.Xor, sympy.ITE
_OPERATIONS = (
    *(sympy.Rational, sympy.Add, sympy.Mul, sympy.Pow, sympy.Max, sympy.Min, sympy.Abs),
    *(sympy.floor, sympy.ceiling, sympy.Mod, sympy.KroneckerDelta),
    *(sympy.binomial, sympy.factorial, sympy.gamma, sympy.ff, sympy.rf),
    # These are only worked out case by case.
    *(sympy.NumberSymbol, sympy.sign, sympy.exp, sympy.log, sympy.betainc_regularized, Required),
    *(sympy.factorial2, sympy.fibonacci, sympy.harmonic, sympy.catalan),
)
_SIGNS = "positive", "nonnegative", "negative", "nonpositive"
# A float with more significant digits was not typed, but rounded.
_TYPED_DIGITS = 12


class UnusableClaim(InputError, TypeError):
    """A claim cannot be judged as it is written."""


class Unsupported(UnusableClaim):
    """A claim has a part that is not listed here."""


def check(claim: Any, *ends: Any) -> None:
    """Refuse a claim or an expression, with the ends of its ranges, unless it reads as typed."""
    (_number if isinstance(claim, sympy.Expr) else _condition)(claim)
    for end in ends:
        _number(end)
    for x, y in combinations(sympy.Tuple(claim, *ends).free_symbols, 2):
        if x.name == y.name and (x.is_Dummy or y.is_Dummy or assumed(x) != assumed(y)):
            raise UnusableClaim(f"variables are told apart by name, and two are called {x.name}")


def check_formula(node: Any) -> None:
    """Refuse what `evaluate` cannot work out. Unlike a claim, it may have any known function."""
    parts = node.args
    if isinstance(node, sympy.Piecewise):
        _check_no_index_escaped(node)
        parts = [part for piece in node.args for part in piece]
        is_known = not any(condition.is_Symbol for _, condition in node.args)
    elif isinstance(node, sympy.Sum | sympy.Product):
        parts = [node.function, *(part for limits in node.limits for part in limits)]
        is_known = all(len(limits) == 3 for limits in node.limits)
    elif isinstance(node, _CONNECTIVES):
        is_known = not any(part.is_Symbol for part in parts)
    elif isinstance(node, sympy.Function) and not isinstance(node, AppliedUndef):
        # An integral transform is a function too, but it binds a variable.
        is_known = all(
            isinstance(part, sympy.Expr) and part.free_symbols <= node.free_symbols
            for part in parts
        )
    else:
        is_constant = node.is_Atom and node.is_number
        is_known = is_constant or isinstance(
            node, (sympy.Symbol, Relational, BooleanAtom, *_OPERATIONS)
        )
    if not is_known:
        raise Unsupported(
            f"the formula has {short_repr(node)}, of type {type(node).__name__}, which `evaluate`"
            " cannot work out; try `doit` first"
        )
    for part in parts:
        check_formula(part)


def check_value(symbol: Any, value: Fraction) -> None:
    """Refuse a value against a symbol's assumptions, by which SymPy may have simplified."""
    if sympy.failing_assumptions(sympy.Rational(value), **symbol.assumptions0):
        raise InputError(
            f"{symbol.name} = {short_repr(sympy.Rational(value))} contradicts the assumptions of"
            " that symbol; use a plain symbol"
        )


def assumed(symbol: Any) -> tuple[int | None, int | None]:
    """The least and the greatest integer that the symbol's sign allows. None is no bound."""
    return (
        1 if symbol.is_positive else 0 if symbol.is_nonnegative else None,
        -1 if symbol.is_negative else 0 if symbol.is_nonpositive else None,
    )


def typed_decimal(value: Any) -> Fraction:
    """The decimal that a float stands for.

    One with too many digits to have been typed is refused.
    """
    if math.isfinite(value):
        text = f"{float(value):.{_TYPED_DIGITS}g}"
        # SymPy's floats may have more or fewer digits than a double.
        printed = str(value) if isinstance(value, sympy.Float) else repr(float(value))
        if Fraction(printed) == Fraction(text) and float(text) == float(value):
            return Fraction(text)
    raise UnusableClaim(
        f"the claim has the rounded float {short_repr(value)}; write Fraction(a, b) or"
        " Rational(a, b) for a / b"
    )


def _condition(node: Any) -> None:
    """Refuse a condition unless it is made of relations and connectives."""
    if not isinstance(node, (Relational, BooleanAtom, *_CONNECTIVES)):
        raise _unsupported(node, "conditions")
    for part in node.args:
        (_number if isinstance(node, Relational) else _condition)(part)


def _number(node: Any) -> None:
    """Refuse an expression unless all its parts are among those listed here."""
    if isinstance(node, sympy.Symbol):
        _symbol(node)
    elif isinstance(node, sympy.Float):
        typed_decimal(node)
    elif isinstance(node, sympy.Piecewise):
        _piecewise(node)
    elif isinstance(node, sympy.Sum | sympy.Product):
        _repeated(node)
    elif isinstance(node, _OPERATIONS):
        for part in node.args:
            _number(part)
    else:
        raise _unsupported(node, "expressions")


def _symbol(x: Any) -> None:
    """Refuse a symbol that is assumed to be more than an integer with a sign.

    A range can state a sign, but no other assumption by which SymPy may have simplified.
    """
    signs = {sign: True for sign in _SIGNS if x.assumptions0.get(sign)}
    if not x.assumptions0.items() <= sympy.Symbol("x", integer=True, **signs).assumptions0.items():
        raise UnusableClaim(
            f"{x.name} may be assumed to be an integer and to have a sign, but no more; use a"
            " plain symbol, and write 2*a for an even number"
        )


def _piecewise(node: Any) -> None:
    _check_no_index_escaped(node)
    for value, condition in node.args:
        _number(value)
        _condition(condition)


def _check_no_index_escaped(node: Any) -> None:
    """Refuse a Piecewise whose condition has the index of a sum that stands inside it.

    `Sum` lifts a Piecewise out of an inner sum, even if its conditions have that sum's index.
    """
    indices = {x for repeated in node.atoms(sympy.Sum, sympy.Product) for x in repeated.variables}
    for _, condition in node.args:
        if escaped := sorted(x.name for x in condition.free_symbols & indices):
            raise UnusableClaim(
                f"{escaped[0]} is in a condition outside its own sum, where SymPy moves it from a"
                " nested sum; write one Sum(term, inner limits, outer limits) with every factor in"
                " the term, and give each index a name of its own"
            )


def _repeated(node: Any) -> None:
    """Refuse a sum or a product whose index is ambiguous, or has a sign that its limits lack."""
    _number(node.function)
    for index, *ends in node.limits:
        if len(ends) != 2 or not index.is_Symbol:
            raise _unsupported(node, "expressions")
        for part in (index, *ends):
            _number(part)
        if any(str(x) == str(index) and x != index for x in node.free_symbols):
            raise UnusableClaim(f"an index and another symbol are both called {index.name}")
        # A reversed sum runs from last + 1 to first - 1.
        (first, last), (least, most) = ends, assumed(index)
        gaps = [] if least is None else [first - least, last + 1 - least]
        gaps += [] if most is None else [most - last, most - first + 1]
        if not all(gap.is_nonnegative for gap in gaps):
            raise UnusableClaim(
                f"the index {index.name} is assumed to have a sign that its limits do not ensure;"
                " use a plain symbol"
            )


def _unsupported(node: Any, kind: str) -> Unsupported:
    return Unsupported(
        f"{short_repr(node)} is outside the class of {kind} that a claim may contain; work it out"
        " in a function, and give that to `conjecture`"
    )
