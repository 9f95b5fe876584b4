"""Judging a claim in one case: whether it holds, and what its two sides are."""

import dis
import inspect
import sys
from collections.abc import Callable, Mapping
from itertools import pairwise
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from npi_exact.errors import InputError, shown
from npi_exact.verify.evaluation import Unusable, compiled, exactly, related

Case: TypeAlias = Mapping[str, int]

# From this Python on, a comparison is judged as it is, and its sides are not shown.
_UNTESTED_BYTECODE = (3, 15)


class Sides(NamedTuple):
    """`undefined` is the error, if the claim has no value."""

    holds: bool
    left: Any = None
    right: Any = None
    undefined: str | None = None


def judge(claim: Any) -> tuple[list[str], Callable[[Case], Sides]]:
    """The names of a claim's variables, and the function that judges it in a case."""
    if isinstance(claim, Boolean) and not isinstance(claim, sympy.Symbol):
        names, decide = sorted(symbol.name for symbol in claim.free_symbols), _of_relation(claim)
    elif callable(claim) and not isinstance(claim, sympy.Basic):
        parameters = inspect.signature(claim).parameters.values()
        names, decide = [p.name for p in parameters if p.default is p.empty], _of_function(claim)
    else:
        raise InputError(
            f"a claim is a function or a SymPy relation, not {shown(claim)};"
            " in SymPy, write Eq(left, right) for left == right"
        )

    def sides_at(case: Case) -> Sides:
        try:
            return decide(case)
        except (ArithmeticError, ValueError) as error:
            if isinstance(error, TypeError):  # The claim is badly written, not false.
                raise
            return Sides(False, undefined=f"{type(error).__name__}: {error}")

    return names, sides_at


def _compared(left: Any, relation: str, right: Any) -> Sides:
    left, right = exactly(left), exactly(right)
    return Sides(related(left, relation, right), left, right)


def _of_relation(claim: Any) -> Callable[[Case], Sides]:
    if isinstance(claim, Relational):
        left, right = compiled(claim.lhs), compiled(claim.rhs)
        return lambda case: _compared(left(case), claim.rel_op, right(case))
    holds = compiled(claim)
    return lambda case: Sides(bool(holds(case)))


def _of_function(claim: Callable[..., Any]) -> Callable[[Case], Sides]:
    function, relation = _returning_sides(claim)

    def decide(case: Case) -> Sides:
        result = function(**case)
        if isinstance(result, slice):
            return _compared(result.start, relation, result.stop)
        if isinstance(result, tuple) and len(result) == 2:
            return _compared(result[0], "==", result[1])
        if isinstance(result, bool | np.bool_):
            return Sides(bool(result))
        if isinstance(result, Boolean) and not result.free_symbols:
            return _of_relation(result)({})
        raise Unusable(f"a claim returns a comparison or its two sides, not {shown(result)}")

    return decide


def _returning_sides(claim: Callable[..., Any]) -> tuple[Callable[..., Any], str]:
    """A copy of a function that returns `slice(a, b)` in place of `a == b`, and that operator.

    A comparison's result has lost its sides, and at the prompt there is no source to rewrite, as
    pytest would. So the one instruction is swapped for another that takes the same two operands.
    """
    if not isinstance(claim, FunctionType) or sys.version_info >= _UNTESTED_BYTECODE:
        return claim, "=="
    steps = pairwise(dis.get_instructions(claim))
    found = [(a, b) for a, b in steps if (a.opname, b.opname) == ("COMPARE_OP", "RETURN_VALUE")]
    if len({comparison.argval for comparison, _ in found}) != 1:
        return claim, "=="
    code = bytearray(claim.__code__.co_code)
    for comparison, following in found:
        padding = [dis.opmap["NOP"], 0] * ((following.offset - comparison.offset) // 2 - 1)
        code[comparison.offset : following.offset] = [dis.opmap["BUILD_SLICE"], 2, *padding]
    changed = claim.__code__.replace(co_code=bytes(code))
    copy = FunctionType(changed, claim.__globals__, None, claim.__defaults__, claim.__closure__)
    copy.__kwdefaults__ = claim.__kwdefaults__
    return copy, comparison.argval
