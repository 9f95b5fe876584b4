"""Trying a user's identity or inequality on every small case."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, NoReturn

import numpy as np
import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from npi_exact import limits
from npi_exact.core.parsing import whole
from npi_exact.errors import InputError, listed, short_repr
from npi_exact.symbolic.proving import evaluation, grammar
from npi_exact.symbolic.proving.evaluation import Assignment, Sides, case_text
from npi_exact.symbolic.proving.grammar import UnusableClaim
from npi_exact.symbolic.proving.ranges import (
    EndsOrValues,
    in_natural_order,
    interval,
    natural_range,
)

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
    """True division of two integers, as a fraction."""
    if not isinstance(a, int) or not isinstance(b, int):
        return NotImplemented
    return Fraction(a, b) if b else int(a) / 0  # Python's own error.


def _power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    """A power of an integer, which is a fraction if the exponent is negative."""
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


def _judge(claim: Any) -> tuple[set[str], Callable[[Assignment], Sides]]:
    """The names of a claim's variables, and the function that judges it in a case."""
    if isinstance(claim, Boolean) and not isinstance(claim, sympy.Symbol):
        grammar.check(claim)
        return {symbol.name for symbol in claim.free_symbols}, evaluation.judge(claim)
    if callable(claim) and not isinstance(claim, sympy.Basic):
        return _variables(claim), _of_function(claim)
    raise InputError(
        f"a claim is a function or a SymPy relation, not {short_repr(claim)};"
        " in SymPy, write Eq(left, right) for left == right"
    )


def _variables(function: Callable[..., Any]) -> set[str]:
    """A function's parameters that have no default. It must take each of them by name."""
    needed = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty
    ]
    for parameter in needed:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"a function must take each variable by its name, unlike {parameter}")
    return {parameter.name for parameter in needed}


def _of_function(claim: Callable[..., Any]) -> Callable[[Assignment], Sides]:
    """The judge of a claim that is a function, which returns a comparison or its two sides."""

    def decide(case: Assignment) -> Sides:
        result = claim(**{name: _ExactInt(value) for name, value in case.items()})
        if isinstance(result, tuple) and len(result) == 2:
            return evaluation.compared(result[0], "==", result[1])
        if isinstance(result, bool | np.bool_ | BooleanAtom):
            return Sides(bool(result), reason=_BARE_COMPARISON)
        if isinstance(result, Boolean) and not result.free_symbols:
            grammar.check(result)
            return evaluation.judge(result)({})
        raise UnusableClaim(
            f"a claim returns a comparison or its two sides, not {short_repr(result)}"
        )

    return evaluation.false_where_undefined(decide)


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
    >>> result = npi.verify.conjecture(lambda n: (1 / n, 2 ** (1 - n)))
    >>> result.counterexample, result.left, result.right
    ({'n': 3}, Fraction(1, 3), Fraction(1, 4))
    """

    ranges: str
    cases: int
    counterexample: dict[str, int] | None = None
    left: Any = None
    right: Any = None
    reason: str | None = None
    _suggests_prove: bool = field(default=False, compare=False)

    def __repr__(self) -> str:
        if self.counterexample is None:
            cases = "1 case" if self.cases == 1 else f"all {self.cases:,} cases"
            more = ", but `prove` may show it for all integers" if self._suggests_prove else ""
            beyond = f"Nothing is shown beyond that range{more}."
            return f"It holds in {cases} with {self.ranges}.\n{beyond}"
        return f"It fails first at {case_text(self.counterexample)}:\n{self.reason}."

    def __bool__(self) -> NoReturn:
        raise TypeError("ask whether its `counterexample` is None")


def conjecture(
    claim: Any, *, up_to: int = 12, **ranges: EndsOrValues | Callable[..., EndsOrValues]
) -> Conjecture:
    """Try a claim exactly on every case in a range, smallest first. That can refute, not prove.

    Cases come in order of the sum of the sizes, such as n + m, and then of each variable. A case in
    which the claim is undefined, as by dividing by zero, refutes it.

    Parameters
    ----------
    claim : SymPy relation or callable
        A function returns a pair of sides that should be equal, or a comparison. The variables
        have any names.
    up_to : int, default 12
        The largest n and m. Both start at 1. Then k runs over 0..n+1, s over 0..n, j over 1..n+1,
        and v and r over 1..m. So it is with a suffix, as in s1 and n1. Any other variable runs
        from 0 to `up_to`.
    **ranges : int, iterable of int or callable
        Other values for a variable: a number, a `range`, a list, ``(first, last)``, or a function
        of other variables that returns one of these. An end may be a SymPy expression in other
        variables. If the last is None, there are `up_to` values.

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
    if unused := ranges.keys() - mentioned:
        raise InputError(f"a range is given for {listed(sorted(unused))}, but the claim has none")
    names = in_natural_order(mentioned)
    up_to = whole(up_to, "up_to", least=1)
    domains = _in_order({name: _domain(name, ranges.get(name), names, up_to) for name in names})
    signs = _signs(claim, ranges.values())
    texts = [*(domain.text for domain in domains.values()), *map(str, signs)]
    described = ", ".join(texts) or "no variables"
    conditions = list(map(evaluation.compiled, signs))

    tried = 0
    for case in _cases(domains):
        if not all(is_met(case) for is_met in conditions):
            continue
        tried += 1
        try:
            sides = sides_at(case)
        except Exception as error:
            error.add_note(f"The claim was tried at {case_text(case)}.")
            raise
        if not sides.holds:
            return Conjecture(described, tried, case, sides.left, sides.right, sides.described())
    if not tried:
        raise InputError(f"there is no case with {described}")
    return Conjecture(described, tried, _suggests_prove=isinstance(claim, Relational | sympy.And))


def _signs(claim: Any, ranges: Iterable[Any]) -> list[Any]:
    """What is assumed of the symbols, as inequalities. SymPy may have simplified by it."""
    ends = (end for span in ranges for end in (span if isinstance(span, tuple) else [span]))
    parts = [x for x in (claim, *ends) if isinstance(x, sympy.Basic) and x.free_symbols]
    if parts:
        grammar.check(*parts)
    assumed = {x.name: grammar.assumed(x) for part in parts for x in part.free_symbols}
    return [
        relation(sympy.Symbol(name), end)
        for name in in_natural_order(assumed)
        for relation, end in zip((sympy.Ge, sympy.Le), assumed[name], strict=True)
        if end is not None
    ]


class _Domain(NamedTuple):
    """A variable's range in words, and its values as a function of the variables that it needs."""

    text: str
    needs: set[str]
    values: Callable[[Assignment], Sequence[int]]


def _domain(name: str, given: Any, names: Sequence[str], up_to: int) -> _Domain:
    """A variable's values: its natural range, an interval, a function of others, or a list."""
    if given is None:
        first, size, more = natural_range(name) or (0, None, 0)
        if size is not None and size in names:
            text = f"{name} = {first}..{size}" + (f"+{more}" if more else "")
            return _Domain(text, {size}, lambda at: range(first, at[size] + more + 1))
        given = first, up_to + more
    if (ends := _ends(name, given, up_to)) and (symbols := sympy.Tuple(*ends).free_symbols):
        start, stop = sympy.Tuple(*ends)
        low, high = evaluation.compiled(start), evaluation.compiled(stop)
        return _Domain(
            f"{name} = {start}" if start == stop else f"{name} = {start}..{stop}",
            {x.name for x in symbols},
            lambda at: range(math.ceil(low(at)), math.floor(high(at)) + 1),
        )
    if callable(given):
        needs = _variables(given)
        return _Domain(
            f"{name} as given",
            needs,
            lambda at: _values(name, given(**{x: at[x] for x in needs}), up_to),
        )
    values = _values(name, given, up_to)
    is_run = _count(values) > 1 and values[-1] - values[0] == _count(values) - 1
    text = f"{name} = {values[0]}..{values[-1]}" if is_run else f"{name} in {{{listed(values)}}}"
    return _Domain(text, set(), lambda _: values)


def _ends(name: str, given: Any, up_to: int) -> tuple[Any, Any] | None:
    """The two ends of an interval, or None if the range is given in another way.

    It needs a first value, and has `up_to` values if it has no last.
    """
    what = f"a value of {name}"
    if not (ends := interval(given, what)):
        return None
    first, last = ends
    first = first if isinstance(first, sympy.Expr) else whole(first, what)
    return first, first + up_to - 1 if last is None else last


def _in_order(domains: Mapping[str, _Domain]) -> dict[str, _Domain]:
    """The variables' domains, each after those of the variables that it needs."""
    for name, domain in domains.items():
        if unknown := sorted(domain.needs - domains.keys()):
            raise InputError(
                f"the range of {name} cannot depend on {listed(unknown)}, which the claim lacks"
            )
    ordered: dict[str, _Domain] = {}
    while waiting := [name for name in domains if name not in ordered]:
        ready = [name for name in waiting if domains[name].needs <= ordered.keys()]
        if not ready:
            raise InputError(f"there is a cycle among the ranges of {listed(waiting)}")
        ordered[ready[0]] = domains[ready[0]]
    return ordered


def _values(name: str, given: Any, up_to: int) -> Sequence[int]:
    """The values of a range that depends on no other variable, in rising order."""
    if isinstance(given, range):
        return given if given.step > 0 else given[::-1]
    what = f"a value of {name}"
    if ends := _ends(name, given, up_to):
        return range(whole(ends[0], what), whole(ends[1], what) + 1)
    return sorted({whole(value, what) for value in given})


def _count(values: Sequence[int]) -> int:
    """The number of values. `len` would refuse a very long range."""
    return values.index(values[-1]) + 1 if values else 0


def _cases(domains: Mapping[str, _Domain]) -> Iterator[dict[str, int]]:
    """Every case, smallest first, once all are known to be within the limit."""
    sizes = {
        x: domain.values({}) for x, domain in domains.items() if not domain.needs and _is_size(x)
    }
    others = [name for name in domains if name not in sizes]
    # To count the cases, only the variables that some range needs have to be listed.
    needed = [name for name in others if any(name in domain.needs for domain in domains.values())]
    rest = [domains[name] for name in others if name not in needed]

    def completed(known: dict[str, int], names: Sequence[str]) -> Iterator[dict[str, int]]:
        """Each way to give values to these variables too, after the `known` ones."""
        if not names:
            yield known
            return
        values = domains[names[0]].values(known)
        _check_count(_count(values))
        for value in values:
            yield from completed({**known, names[0]: value}, names[1:])

    _check_count(math.prod(map(_count, sizes.values())))
    count = 0
    # The largest come first, so that too many are soon known to be so.
    for point in product(*map(reversed, sizes.values())):
        for known in completed(dict(zip(sizes, point, strict=True)), needed):
            count += math.prod(_count(domain.values(known)) for domain in rest)
            _check_count(count)
    for point in sorted(product(*sizes.values()), key=sum):
        for case in completed(dict(zip(sizes, point, strict=True)), others):
            yield {name: case[name] for name in domains}


def _is_size(name: str) -> bool:
    """Whether a variable is like n and m, in that no other variable is its natural end."""
    natural = natural_range(name)
    return natural is None or natural[1] is None


def _check_count(count: int) -> None:
    advice = "there may be more; lower up_to, or narrow a range"
    rule = "a conjecture is tried on at most {} cases"
    limits.check_limit(count, limits.CONJECTURE_CASES, rule, advice)
