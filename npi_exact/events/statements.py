"""What an event says, in two kinds of condition joined by "all" and "any", with no "not"."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from npi_exact.events.samples import Point, Sample


class Rank(NamedTuple):
    """The r-th smallest future value of a sample."""

    sample: Sample
    r: int


class Below(NamedTuple):
    """How many future values of a sample lie below a number, or also at it if `inclusive`."""

    sample: Sample
    number: Point
    inclusive: bool


@dataclass(frozen=True)
class Precedes:
    """first < second if `strict`, and otherwise first <= second."""

    first: Rank | Point
    second: Rank | Point
    strict: bool


@dataclass(frozen=True)
class Reaches:
    """A sum of counts, each times a whole number, is at least `least`."""

    terms: tuple[tuple[Below, int], ...]
    least: int


@dataclass(frozen=True)
class Junction:
    """All of the parts hold if `needs_all`, and otherwise at least one."""

    needs_all: bool
    parts: tuple["Statement", ...]


Condition: TypeAlias = Precedes | Reaches
Statement: TypeAlias = Condition | Junction

ALWAYS, NEVER = Junction(True, ()), Junction(False, ())


def joined(needs_all: bool, statements: Iterable[Statement]) -> Statement:
    """Their junction, with no repeated part and no needless nesting."""
    parts: list[Statement] = []
    for statement in statements:
        if not isinstance(statement, Junction):
            parts.append(statement)
        elif statement.needs_all == needs_all:
            parts.extend(statement.parts)
        elif statement.parts:
            parts.append(statement)
        else:
            return statement  # NEVER decides "all", and ALWAYS decides "any".
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Junction(needs_all, distinct)


def reaches(multiples: Mapping[Below, int], least: Fraction | int) -> Statement:
    """That the sum of the counts' multiples is at least `least`, in lowest terms."""
    terms = {}
    for count, multiple in multiples.items():
        if count.number == math.inf:
            least -= multiple * count.sample.m
        elif multiple and count.number != -math.inf:
            terms[count] = multiple
    if least <= sum(min(multiple, 0) * count.sample.m for count, multiple in terms.items()):
        return ALWAYS
    if least > sum(max(multiple, 0) * count.sample.m for count, multiple in terms.items()):
        return NEVER
    unit = math.gcd(*terms.values())
    reduced = tuple((count, multiple // unit) for count, multiple in terms.items())
    return Reaches(reduced, math.ceil(Fraction(least, unit)))


def as_order(condition: Condition) -> Condition:
    """One count against a number, said of an order statistic: #{X <= c} >= r iff X(r) <= c."""
    if isinstance(condition, Precedes) or len(condition.terms) > 1:
        return condition
    ((count, sign),) = condition.terms
    if sign > 0:
        return Precedes(Rank(count.sample, condition.least), count.number, not count.inclusive)
    return Precedes(count.number, Rank(count.sample, 1 - condition.least), count.inclusive)


def negation(statement: Statement) -> Statement:
    if isinstance(statement, Precedes):
        return Precedes(statement.second, statement.first, not statement.strict)
    if isinstance(statement, Reaches):
        terms = tuple((count, -multiple) for count, multiple in statement.terms)
        return Reaches(terms, 1 - statement.least)
    return Junction(not statement.needs_all, tuple(map(negation, statement.parts)))


def rewritten(statement: Statement, rewrite: Callable[[Condition], Condition]) -> Statement:
    if isinstance(statement, Junction):
        return joined(statement.needs_all, (rewritten(part, rewrite) for part in statement.parts))
    return rewrite(statement)


def conditions_in(statement: Statement) -> Iterator[Condition]:
    if isinstance(statement, Junction):
        for part in statement.parts:
            yield from conditions_in(part)
    else:
        yield statement


def mentions(statement: Statement) -> Iterator[Rank | Below]:
    """The order statistics and counts that a statement speaks of."""
    for condition in conditions_in(statement):
        if isinstance(condition, Reaches):
            yield from (count for count, _ in condition.terms)
        else:
            yield from (end for end in (condition.first, condition.second) if isinstance(end, Rank))


def samples_in(statement: Statement) -> list[Sample]:
    return list(dict.fromkeys(mention.sample for mention in mentions(statement)))
