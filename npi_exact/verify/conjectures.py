"""Trying a user's identity or inequality on every small case."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from npi_exact import limits
from npi_exact.core.decimals import fraction_text
from npi_exact.core.parsing import whole
from npi_exact.errors import InputError, listed, one_of, short_repr
from npi_exact.symbolic.proving.evaluation import UnusableClaim, compiled, exactly, related

Case: TypeAlias = Mapping[str, int]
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
_BARE_COMPARISON = (
    "the claim is false there.\nA pair (left, right) or a SymPy relation would show the sides,"
    " and rule out rounding"
)


def _closed(operation: Callable[..., Any]) -> Callable[..., Any]:
    """An operation of `int`, whose whole result is an `_ExactInt` again."""

    def method(*operands: Any) -> Any:
        result = operation(*operands)
        if isinstance(result, tuple):  # From divmod.
            return tuple(map(_ExactInt, result))
        return _ExactInt(result) if isinstance(result, int) else result

    return method


def _divide(a: Any, b: Any) -> Any:
    if not isinstance(a, int) or not isinstance(b, int):
        return NotImplemented
    return Fraction(a, b) if b else int(a) / 0  # Python's own error.


def _power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if not isinstance(base, int) or not isinstance(exponent, int):
        return NotImplemented
    if base and exponent < 0 and modulus is None:
        return Fraction(base) ** exponent
    return pow(int(base), int(exponent), modulus)


class _ExactInt(int):
    """What a claim's function is given: an int for which `n / 10` and `2**-n` are fractions."""

    __add__ = __radd__ = _closed(int.__add__)
    __mul__ = __rmul__ = _closed(int.__mul__)
    __sub__, __rsub__ = _closed(int.__sub__), _closed(int.__rsub__)
    __floordiv__, __rfloordiv__ = _closed(int.__floordiv__), _closed(int.__rfloordiv__)
    __mod__, __rmod__ = _closed(int.__mod__), _closed(int.__rmod__)
    __divmod__, __rdivmod__ = _closed(int.__divmod__), _closed(int.__rdivmod__)
    __lshift__, __rlshift__ = _closed(int.__lshift__), _closed(int.__rlshift__)
    __rshift__, __rrshift__ = _closed(int.__rshift__), _closed(int.__rrshift__)
    __neg__, __pos__, __abs__ = _closed(int.__neg__), _closed(int.__pos__), _closed(int.__abs__)
    __truediv__, __rtruediv__ = _closed(_divide), _closed(lambda b, a: _divide(a, b))
    __pow__, __rpow__ = _closed(_power), _closed(lambda b, a, *modulus: _power(a, b, *modulus))


class _Sides(NamedTuple):
    """Whether a claim holds in a case, and its two sides or else the `reason` for a failure."""

    holds: bool
    left: Any = None
    right: Any = None
    reason: str = "the claim is false there"


def _judge(claim: Any) -> tuple[list[str], Callable[[Case], _Sides]]:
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

    def sides_at(case: Case) -> _Sides:
        try:
            return decide(case)
        except (ArithmeticError, ValueError) as error:
            if isinstance(error, TypeError):  # The claim is badly written, not false.
                raise
            return _Sides(False, reason=f"it is undefined there ({type(error).__name__}: {error})")

    return names, sides_at


def _compared(left: Any, relation: str, right: Any) -> _Sides:
    left, right = exactly(left), exactly(right)
    return _Sides(related(left, relation, right), left, right)


def _of_relation(claim: Any) -> Callable[[Case], _Sides]:
    if isinstance(claim, Relational):
        left, right = compiled(claim.lhs), compiled(claim.rhs)
        return lambda case: _compared(left(case), claim.rel_op, right(case))
    holds = compiled(claim)
    return lambda case: _Sides(bool(holds(case)))


def _of_function(claim: Callable[..., Any]) -> Callable[[Case], _Sides]:
    def decide(case: Case) -> _Sides:
        result = claim(**{name: _ExactInt(value) for name, value in case.items()})
        if isinstance(result, tuple) and len(result) == 2:
            return _compared(result[0], "==", result[1])
        if isinstance(result, bool | np.bool_ | BooleanAtom):
            return _Sides(bool(result), reason=_BARE_COMPARISON)
        if isinstance(result, Boolean) and not result.free_symbols:
            return _of_relation(result)({})
        raise UnusableClaim(
            f"a claim returns a comparison or its two sides, not {short_repr(result)}"
        )

    return decide


@dataclass(frozen=True, repr=False)
class Conjecture:
    """The result of `conjecture`. It prints as a sentence, and has no truth value.

    Attributes
    ----------
    ranges : str
        The variables' ranges, in words.
    cases : int
        The number of cases tried, up to the first failure.
    counterexample : dict of str to int, or None
        The smallest case in which the claim fails.
    left, right : object
        The two sides there, if the claim is a pair or a SymPy relation. Otherwise None.
    reason : str or None
        How it fails there.

    Examples
    --------
    >>> import npi_exact as npi
    >>> found = npi.verify.conjecture(lambda n: (1 / n, 2 ** (1 - n)))
    >>> found.counterexample, found.left, found.right
    ({'n': 3}, Fraction(1, 3), Fraction(1, 4))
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

    Parameters
    ----------
    claim : SymPy relation or callable
        A function returns a pair of sides that should be equal, or a comparison. The variables
        are any of n, m, k, v, s, r and j.
    up_to : int, default 12
        The largest n and m. Both start at 1. Then k runs over 0..n+1, s over 0..n, j over 1..n+1,
        and v and r over 1..m.
    **ranges : int, iterable of int or callable
        Other values for a variable: a number, a `range`, a list, ``(first, last)``, or a function
        of n and m that returns one of these.

    Returns
    -------
    Conjecture
        The smallest counterexample, or the number of cases in which the claim holds.

    Notes
    -----
    A function is given integers whose quotients and negative powers are fractions, so ``n / 10``
    is exact. A quotient of two plain integers, such as results of `math.comb`, is still a float.
    A pair or a SymPy relation refuses a rounded float, but a bare comparison cannot.

    Examples
    --------
    >>> import npi_exact as npi
    >>> def all_in_k_intervals(n, m, k):
    ...     return npi.at_least(m, n=n, m=m, intervals=k), (k / (n + 1)) ** m
    >>> npi.verify.conjecture(all_in_k_intervals)
    It fails first at n = 1, m = 2, k = 1:
    the left side is 1/3 and the right side is 1/4.
    """
    mentioned, sides_at = _judge(claim)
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
        return f"{name} as given", lambda at: _values(name, given(**{x: at[x] for x in needs}))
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
    pairs = math.prod(map(_count, sizes.values()))
    limits.check_limit(pairs, limits.CONJECTURE_CASES, rule, advice)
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


def _reason(sides: _Sides) -> str:
    if sides.left is None and sides.right is None:
        return sides.reason
    left, right = (
        short_repr(side) if not isinstance(side, Fraction | int) else fraction_text(Fraction(side))
        for side in (sides.left, sides.right)
    )
    return f"the left side is {left} and the right side is {right}"
