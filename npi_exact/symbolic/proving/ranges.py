"""The ranges that `conjecture`, `prove`, `closed_form` and `recurrence` take, and their defaults.

A number, `(first, last)` and a `range` of step 1 are intervals. An end may be an expression in
other variables, or None for no bound. Any other iterable lists values, and a function computes a
range from other variables: only `conjecture`, which tries each case, can use those two.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import sympy

from npi_exact.core import parsing
from npi_exact.errors import InputError, short_repr
from npi_exact.symbolic.proving import grammar

Ends: TypeAlias = int | tuple[Any, Any] | range
EndsOrValues: TypeAlias = Ends | Iterable[int]

# Each natural range runs from a first value to a size plus so many.
NATURAL_RANGES = {
    "n": (1, None, 0),
    "m": (1, None, 0),
    "k": (0, "n", 1),
    "v": (1, "m", 0),
    "s": (0, "n", 0),
    "r": (1, "m", 0),
    "j": (1, "n", 1),
}


class Range(NamedTuple):
    """None is no bound."""

    symbol: Any
    first: Any
    last: Any


def natural_range(name: str) -> tuple[int, str | None, int] | None:
    """A variable's default range, by its letter: a first value, a size, and what to add to that.

    The size has the same suffix, so s1 goes up to n1.
    """
    match = re.fullmatch(r"([a-z])(\d*|_.+)", name)
    if not match or match[1] not in NATURAL_RANGES:
        return None
    first, size, more = NATURAL_RANGES[match[1]]
    return first, size and size + match[2], more


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Variables' names with the sizes first, as other ranges depend on them."""
    letters = list(NATURAL_RANGES)
    return sorted(
        names, key=lambda x: (letters.index(x[0]) if natural_range(x) else len(letters), x)
    )


def interval(given: Any, what: str) -> tuple[Any, Any] | None:
    """The two ends, unless it lists or computes its values. An error calls an end `what`."""
    if isinstance(given, range) and given.step == 1:
        return given.start, given.stop - 1
    if not isinstance(given, tuple) or len(given) != 2:
        if (isinstance(given, Iterable) or callable(given)) and not isinstance(
            given, str | sympy.Expr
        ):
            return None
        given = given, given

    def end(value: Any, infinity: Any) -> Any:
        if value is None or value == infinity:
            return None
        is_symbolic = isinstance(value, sympy.Expr) and not value.is_Number
        return value if is_symbolic else parsing.whole(value, what)

    return end(given[0], -sympy.oo), end(given[1], sympy.oo)


def parse_ranges(expression: Any, given: Mapping[str, Ends]) -> list[Range]:
    """Each variable's given range, or else its natural one, within its assumptions.

    The expression and the ranges are refused unless `grammar` allows them.
    """
    ends = {name: _ends(name, typed) for name, typed in given.items()}
    mentioned = [expression, *(end for pair in ends.values() for end in pair if end is not None)]
    grammar.check(*mentioned)
    symbols = {name: sympy.Symbol(name) for name in given}
    symbols |= {
        x.name: x for formula in reversed(mentioned) for x in sympy.ordered(formula.free_symbols)
    }
    natural = [
        name for name in in_natural_order(symbols) if name not in given or natural_range(name)
    ]
    ranges = []
    for name in dict.fromkeys([*natural, *given]):
        symbol, (first, last) = symbols[name], ends.get(name, (None, None))
        if name not in given and (implied := natural_range(name)):
            start, size, more = implied
            first = sympy.Integer(start)
            last = symbols[size] + more if size in symbols else None
        # SymPy may have simplified the claim by what it was told of the symbol.
        least, most = grammar.assumed(symbol)
        first = first if least is None else sympy.Max(least, least if first is None else first)
        last = last if most is None else sympy.Min(most, most if last is None else last)
        ranges.append(Range(symbol, first, last))
    return ranges


def _ends(name: str, given: Any) -> tuple[Any, ...]:
    if not (ends := interval(given, f"an end of the range of {name}")):
        raise InputError(f"give the range of {name} as (first, last), not as {short_repr(given)}")
    return tuple(map(sympy.sympify, ends))
