"""A law, and the implementation that it is tried on: property-based testing."""

import math
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

from hypothesis import strategies as st

from npi_exact.analyses.pipeline.performance import Performance, score
from npi_exact.core import arithmetic, decimals, equations
from npi_exact.core.bounds import Bounds
from npi_exact.core.criterion import Criterion, Rule, parse_proportions
from npi_exact.core.future import at_least, order_statistic
from npi_exact.errors import short_repr
from npi_exact.thresholds import fitting, gaps

CaseStrategy: TypeAlias = st.SearchStrategy[dict[str, Any]]
# A SymPy relation, and those of its variables' ranges that are not the natural ones.
RangedClaim: TypeAlias = tuple[Any, Mapping[str, Any]]

# Doubles lose their relative accuracy below this.
_SMALLEST_DOUBLE = Fraction(1, 10**300)


@dataclass(frozen=True)
class Law:
    """A property that must hold on every case that a Hypothesis strategy draws.

    Attributes
    ----------
    name, statement : str
        Its key in `LAWS`, and what it says.
    cases : hypothesis.strategies.SearchStrategy
        Draws a case, as a dictionary of keywords.
    check : callable
        ``check(implementation, **case)`` raises unless the statement holds.
    uses : frozenset of str
        The arguments of `run` whose functions it calls.
    cost : int
        It is tried on ``effort // cost`` cases.
    examples : tuple of dict
        Cases that are always tried, before any that is drawn.
    claims : callable
        Builds what the law says of the formulas in `symbolic`, as pairs of a relation and its
        ranges for `prove`. A law that is only about code has none.
    part : str or None
        Which part of the law those claims cover, if not all that it says of the formulas.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.verify.LAWS["reflection"].statement
    'q(r, j) = q(m + 1 - r, n + 2 - j).'
    """

    name: str
    statement: str
    cases: CaseStrategy = field(repr=False)
    check: Callable[..., None] = field(repr=False)
    uses: frozenset[str]
    cost: int
    examples: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    claims: Callable[[], Sequence[RangedClaim]] = field(default=tuple, repr=False)
    part: str | None = None


def law(
    base: CaseStrategy | None = None,
    *,
    uses: str = "",
    cost: int = 1,
    claims: Callable[[], Sequence[RangedClaim]] = tuple,
    part: str | None = None,
    **more: st.SearchStrategy[Any],
) -> Callable[[Callable[..., None]], Law]:
    """Make a function a law. Its name and docstring are the law's name and statement.

    Its keywords are drawn from `base`, a strategy for several of them, and from `more`. A law that
    `uses` functions which a user may replace takes their `Implementation` first.
    """
    cases = st.fixed_dictionaries(more)
    if base is not None:
        cases = st.builds(operator.or_, base, cases) if more else base

    def make(function: Callable[..., None]) -> Law:
        name = function.__name__.replace("_", "-")
        statement = " ".join((function.__doc__ or "").split())
        check = function if uses else lambda _, **case: function(**case)
        return Law(
            name, statement, cases, check, frozenset(uses.split()), cost, claims=claims, part=part
        )

    return make


class Broken(Exception):
    """A law does not hold on a case. The message says how."""


def performance(
    correct: Sequence[int], *, n: Sequence[int], m: Sequence[int], proportions: Sequence[Any]
) -> Performance:
    """A test known by its counts, scored as every analysis scores one."""
    criterion = Criterion.of(tuple(m), parse_proportions(proportions, len(n)))
    cuts = {criterion.m: gaps.Cut((), tuple(correct))}
    counts = fitting.GivenThresholds("test", tuple(n), "counts", cuts)
    return score(counts, Rule.of(len(n)), criterion, arithmetic.ExactArithmetic())


OURS: Mapping[str, Callable[..., Any]] = {
    "order_statistic": order_statistic,
    "at_least": at_least,
    "bounds": performance,
    "indication": equations.indication,
}


@dataclass(frozen=True)
class Implementation:
    """Calls the functions under test, and judges their values within the relative `tolerance`."""

    functions: Mapping[str, Callable[..., Any]]
    tolerance: Fraction = Fraction(0)

    def order_statistic(self, r: int, n: int, m: int, j: int) -> Fraction:
        return returned_number(self.functions["order_statistic"](r, n=n, m=m, interval=j))

    def at_least(self, v: int, n: int, m: int, k: int) -> Fraction:
        return returned_number(self.functions["at_least"](v, n=n, m=m, intervals=k))

    def bounds(self, groups: Sequence[tuple[int, int, int, Fraction]]) -> tuple[Fraction, Fraction]:
        """The tested bounds, for groups that are given as (correct, n, m, proportion)."""
        correct, n, m, exact = map(list, zip(*groups, strict=True))
        # Code that returns floats gets its proportions as its users would type them.
        proportions = list(map(float, exact)) if self.tolerance else exact
        match self.functions["bounds"](correct, n=n, m=m, proportions=proportions):
            case object(lower=lower, upper=upper):
                pass
            case pair:
                lower, upper = pair
        return returned_number(lower), returned_number(upper)

    def indication(self, a: Bounds, b: Bounds) -> str:
        return str(self.functions["indication"](a, b))

    def equal(self, got: Fraction, expected: Fraction | int, what: str) -> None:
        """Raise `Broken` unless two values are equal, within the tolerance."""
        if abs(got - expected) > self._slack(got, expected):
            raise Broken(f"{what} is {_text(got)}, not {_text(expected)}")

    def ordered(self, smaller: Fraction | int, larger: Fraction | int, what: str) -> None:
        """Raise `Broken` unless one value is at most another, within the tolerance."""
        if smaller - larger > self._slack(smaller, larger):
            raise Broken(f"{what}, but {_text(smaller)} > {_text(larger)}")

    def _slack(self, a: Fraction | int, b: Fraction | int) -> Fraction:
        size = max(abs(Fraction(a)), abs(Fraction(b)))
        return self.tolerance and max(self.tolerance * size, _SMALLEST_DOUBLE)


EXACT_PATH = Implementation(OURS)
FLOAT_PATH = Implementation({}, tolerance=Fraction(1, 10**9))


def same(got: object, expected: object, what: str) -> None:
    """Raise `Broken` unless two values are exactly equal."""
    if got != expected:
        raise Broken(f"{what} is {got}, not {expected}")


def returned_number(value: Any) -> Fraction:
    """The exact value of whatever kind of number a tested function returned."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        raise Broken(f"the function returned {short_repr(value)}")
    # A Decimal's own digits, where it has more than a double.
    return Fraction(*getattr(value, "as_integer_ratio", float(value).as_integer_ratio)())


def _text(value: Fraction | int) -> str:
    return decimals.brief(Fraction(value), 17) if value >= 0 else f"-{_text(-value)}"


def untied(data: list[list[int]]) -> list[list[int]]:
    """Small groups with their ties broken."""
    return [[100 * x + 10 * i + g for i, x in enumerate(group)] for g, group in enumerate(data)]
