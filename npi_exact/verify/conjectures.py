"""Trying a user's identity or inequality on every small case."""

import dis
import inspect
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from npi_exact import limits
from npi_exact.core.decimals import fraction_text
from npi_exact.core.parsing import whole
from npi_exact.errors import InputError, listed, one_of, short_repr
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
            f"a claim is a function or a SymPy relation, not {short_repr(claim)};"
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
        raise Unusable(f"a claim returns a comparison or its two sides, not {short_repr(result)}")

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


Values: TypeAlias = int | Iterable[int]
_Range: TypeAlias = Callable[[Mapping[str, int]], Sequence[int]]

_SIZES = ("n", "m")
# Each other variable runs from a first value to a size plus so many.
_NATURAL = {
    "k": (0, "n", 1),
    "v": (1, "m", 0),
    "s": (0, "n", 0),
    "r": (1, "m", 0),
    "j": (1, "n", 1),
}
_VARIABLES = (*_SIZES, *_NATURAL)


@dataclass(frozen=True, repr=False)
class Conjecture:
    """How a claim fared on its `cases`, which came from `ranges`.

    `counterexample` is the smallest case in which it fails, or None. There its sides were `left`
    and `right`, if it compares two; `reason` says so in words.
    """

    ranges: str
    cases: int
    counterexample: dict[str, int] | None = None
    left: Any = None
    right: Any = None
    reason: str | None = None

    def __repr__(self) -> str:
        if self.counterexample is None:
            cases = "1 case" if self.cases == 1 else f"all {self.cases:,} cases"
            return f"It holds in {cases} with {self.ranges}.\nNothing is shown beyond that range."
        return f"It fails first at {_case_text(self.counterexample)}:\n{self.reason}."

    def __bool__(self) -> NoReturn:
        raise TypeError("ask whether its `counterexample` is None")


def conjecture(
    claim: Any, *, up_to: int = 12, **ranges: Values | Callable[..., Values]
) -> Conjecture:
    """Try a claim exactly on every case in a range, smallest first. That can refute, not prove.

    Cases come in order of n + m, and then of n, k, v, s, r and j. A case in which the claim is
    undefined, as by dividing by zero, refutes it.

    :param claim: A SymPy relation, or a function that returns a comparison or the two sides of an
        identity. Its variables are any of n, m, k, v, s, r and j.
    :param up_to: The largest n and m. Both start at 1. Then k runs over 0..n+1, s over 0..n,
        j over 1..n+1, and v and r over 1..m.
    :param ranges: Other values for a variable: a number, a `range`, a list, `(first, last)`, or a
        function of n and m that returns one of these.

    >>> from npi_exact import at_least
    >>> conjecture(lambda n, m, k: at_least(m, n=n, m=m, intervals=k) == Fraction(k, n + 1) ** m)
    It fails first at n = 1, m = 2, k = 1:
    the left side is 1/3 and the right side is 1/4.
    """
    mentioned, sides_at = judge(claim)
    for name in (*mentioned, *ranges):
        one_of("variable", name, _VARIABLES)
    if unused := ranges.keys() - mentioned:
        raise InputError(f"a range is given for {listed(sorted(unused))}, but the claim has none")
    names = [name for name in _VARIABLES if name in mentioned]
    up_to = whole(up_to, "up_to", least=1)
    spans = {name: _span(name, ranges.get(name), names, up_to) for name in names}
    described = ", ".join(text for text, _ in spans.values()) or "no variables"

    tried = 0
    for case in _cases({name: values for name, (_, values) in spans.items()}):
        tried += 1
        try:
            sides = sides_at(case)
        except Exception as error:
            error.add_note(f"The claim was tried at {_case_text(case)}.")
            raise
        if not sides.holds:
            return Conjecture(described, tried, case, sides.left, sides.right, _reason(sides))
    if not tried:
        raise InputError(f"there is no case with {described}")
    return Conjecture(described, tried)


def _span(name: str, given: Any, names: Sequence[str], up_to: int) -> tuple[str, _Range]:
    """A variable's range in words, and its values as a function of the sizes."""
    if callable(given):
        needs = list(inspect.signature(given).parameters)
        if name in _SIZES or not set(needs) <= set(_SIZES) & set(names):
            raise InputError(f"the range of {name} cannot depend on {listed(needs)}")
        return f"{name} as given", lambda sizes: _values(
            name, given(**{x: sizes[x] for x in needs})
        )
    if given is not None:
        values = _values(name, given)
    elif name in _SIZES:
        values = range(1, up_to + 1)
    else:
        first, size, more = _NATURAL[name]
        if size in names:
            last = f"{size}+{more}" if more else size
            return f"{name} = {first}..{last}", lambda sizes: range(first, sizes[size] + more + 1)
        values = range(first, up_to + more + 1)
    if _count(values) > 1 and values[-1] - values[0] == _count(values) - 1:
        return f"{name} = {values[0]}..{values[-1]}", lambda _: values
    return f"{name} in {{{listed(values)}}}", lambda _: values


def _values(name: str, given: Any) -> Sequence[int]:
    if isinstance(given, range):
        return given if given.step > 0 else given[::-1]
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = [whole(value, f"a value of {name}") for value in (given if several else [given])]
    if isinstance(given, tuple) and len(values) == 2:
        return range(values[0], values[1] + 1)
    return sorted(set(values))


def _count(values: Sequence[int]) -> int:
    """Like `len`, which refuses very long ranges."""
    return values.index(values[-1]) + 1 if values else 0


def _cases(ranges: Mapping[str, _Range]) -> Iterator[dict[str, int]]:
    """Every case, smallest first, once all are known to be within the limit."""
    rule, advice = "a conjecture is tried on at most {} cases", "lower up_to, or narrow a range"
    sizes = {name: ranges[name]({}) for name in _SIZES if name in ranges}
    others = [values for name, values in ranges.items() if name not in sizes]
    limits.check_limit(
        math.prod(map(_count, sizes.values())), limits.CONJECTURE_CASES, rule, advice
    )
    count = 0
    # The largest come first, so that too many are soon known to be so.
    for pair in product(*map(reversed, sizes.values())):
        known = dict(zip(sizes, pair, strict=True))
        count += math.prod(_count(values(known)) for values in others)
        limits.check_limit(count, limits.CONJECTURE_CASES, rule, f"there may be more; {advice}")
    for pair in sorted(product(*sizes.values()), key=sum):
        known = dict(zip(sizes, pair, strict=True))
        for rest in product(*(values(known) for values in others)):
            yield dict(zip(ranges, (*pair, *rest), strict=True))


def _case_text(case: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in case.items()) or "its only case"


def _reason(sides: Sides) -> str:
    if sides.undefined:
        return f"it is undefined there ({sides.undefined})"
    if sides.left is None and sides.right is None:
        return "the claim is false there"
    left, right = (
        short_repr(side) if not isinstance(side, Fraction | int) else fraction_text(Fraction(side))
        for side in (sides.left, sides.right)
    )
    return f"the left side is {left} and the right side is {right}"
