"""Trying a user's identity or inequality on every small case."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NoReturn, TypeAlias

from npi_exact import limits
from npi_exact.arithmetic.decimals import fraction_text
from npi_exact.arithmetic.parsing import whole
from npi_exact.errors import InputError, listed, one_of, shown
from npi_exact.verify.sides import Sides, judge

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
    limits.admit(math.prod(map(_count, sizes.values())), limits.CONJECTURE_CASES, rule, advice)
    count = 0
    # The largest come first, so that too many are soon known to be so.
    for pair in product(*map(reversed, sizes.values())):
        known = dict(zip(sizes, pair, strict=True))
        count += math.prod(_count(values(known)) for values in others)
        limits.admit(count, limits.CONJECTURE_CASES, rule, f"there may be more; {advice}")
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
        shown(side) if not isinstance(side, Fraction | int) else fraction_text(Fraction(side))
        for side in (sides.left, sides.right)
    )
    return f"the left side is {left} and the right side is {right}"
