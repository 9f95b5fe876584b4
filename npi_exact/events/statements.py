"""Future samples, their common scale, and what an event says about them.

A statement is in negation normal form: conditions joined by "all" and "any", with no "not". A
condition either orders two values (`Precedes`) or bounds a sum of counts (`SumAtLeast`).
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact.core import future, parsing
from npi_exact.core.grades import grades_of
from npi_exact.core.integers import Integers
from npi_exact.core.observations import NumberArray, as_values, common_dtype, sorted_observations
from npi_exact.core.parsing import Number, exact_or_infinite
from npi_exact.errors import InputError, short_repr

# A number, which is a float only if it is infinite.
Scalar: TypeAlias = Fraction | float


class FutureSample:
    """`m` future observations, which follow `n` past ones. `_ends` are x_0, ..., x_(n+1).

    On an ordinal scale those are the ranks of its `_grades`.
    """

    def __init__(
        self,
        name: str,
        data: Iterable[Any],
        m: int = 1,
        support: tuple[Number, Number] = (-math.inf, math.inf),
        *,
        levels: Iterable[Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise InputError(
                f"a future sample needs a name first, such as 'X', not {short_repr(name)}"
            )
        self.name, self._grades = name, grades_of(levels, support)
        ends = self._grades.ends(data) if self._grades else _ends(name, data, support)
        self._ends: NumberArray = ends
        self.n, self.m = future.checked_sizes(len(ends) - 2, m)


def _ends(name: str, data: Iterable[Number], support: tuple[Number, Number]) -> NumberArray:
    """The observations in order, between the two ends of the support."""
    bounds = parsing.support_ends(support)
    observed, outer = common_dtype([sorted_observations(data, name), as_values(bounds)])
    if len(observed) and not outer[0] <= observed[0] <= observed[-1] <= outer[1]:
        raise InputError(f"some observations of {name} lie outside {short_repr(support)}")
    return np.concatenate([outer[:1], observed, outer[1:]])


def point(value: Any, name: str) -> Scalar:
    """A number that an event mentions. It may be a threshold's value, as `compare` gives it."""
    is_plain_reading = getattr(value, "side", None) == 0 and value.label is None
    return exact_or_infinite(value.number if is_plain_reading else value, name)


class CommonScale:
    """Numbers the *places* of the line: 2i is its i-th known value, and 2i + 1 the gap above it.

    A sample's j-th interval covers the places `first[sample][j]` to `last[sample][j]`. It holds
    an end only if that value was observed more than once in the sample's pool, or is both its ends,
    or is a grade.
    """

    def __init__(
        self, pools: Sequence[Sequence[FutureSample]], numbers: Collection[Scalar]
    ) -> None:
        samples = [sample for pool in pools for sample in pool]
        arrays = common_dtype([as_values(numbers), *(sample._ends for sample in samples)])
        known, ranks = np.unique(np.concatenate(arrays), return_inverse=True)
        of_numbers, *of_samples = np.split(2 * ranks, np.cumsum(list(map(len, arrays[:-1]))))
        self.place: dict[Scalar, int] = dict(zip(numbers, of_numbers.tolist(), strict=True))
        self.first: dict[FutureSample, Integers] = {}
        self.last: dict[FutureSample, Integers] = {}
        ends = dict(zip(samples, of_samples, strict=True))
        for pool in pools:
            observed = np.concatenate([ends[sample][1:-1] for sample in pool])
            is_untied = np.bincount(observed, minlength=2 * len(known)) < 2
            for sample in pool:
                # Known values have the even places, and the gaps between them the odd ones. An
                # interval leaves out an end that was observed only once, and so starts in the gap
                # after it, or stops in the gap before it.
                left, right = ends[sample][:-1], ends[sample][1:]
                may_be_open = (left < right) & (sample._grades is None)
                self.first[sample] = np.where(may_be_open & is_untied[left], left + 1, left)
                self.last[sample] = np.where(may_be_open & is_untied[right], right - 1, right)

    def last_counted(self, count: "CountBelow") -> int:
        """The last place that a count includes."""
        return self.place[count.number] - (not count.inclusive)


class Rank(NamedTuple):
    """The r-th smallest future value of a sample."""

    sample: FutureSample
    r: int


class CountBelow(NamedTuple):
    """How many future values of a sample lie below a number, or also at it if `inclusive`."""

    sample: FutureSample
    number: Scalar
    inclusive: bool


@dataclass(frozen=True)
class Precedes:
    """first < second if `strict`, and otherwise first <= second."""

    first: Rank | Scalar
    second: Rank | Scalar
    strict: bool


@dataclass(frozen=True)
class SumAtLeast:
    """A sum of counts, each times a whole number, is at least `least`."""

    terms: tuple[tuple[CountBelow, int], ...]
    least: int


@dataclass(frozen=True)
class Junction:
    """A conjunction of the parts if `needs_all`, and otherwise a disjunction."""

    needs_all: bool
    parts: tuple["Statement", ...]

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """The hash, kept: joining k alternatives one by one asks for it k times."""
        return hash((self.needs_all, self.parts))


Condition: TypeAlias = Precedes | SumAtLeast
Statement: TypeAlias = Condition | Junction

ALWAYS, NEVER = Junction(True, ()), Junction(False, ())


def joined(needs_all: bool, statements: Iterable[Statement]) -> Statement:
    """The conjunction or disjunction of statements, with no repeats and no needless nesting."""
    parts: list[Statement] = []
    for statement in statements:
        if statement == (NEVER if needs_all else ALWAYS):
            return statement
        if isinstance(statement, Junction) and statement.needs_all == needs_all:
            parts.extend(statement.parts)
        else:
            parts.append(statement)
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Junction(needs_all, distinct)


def sum_at_least(multiples: Mapping[CountBelow, int], least: Fraction | int) -> Statement:
    """The statement that a sum of multiples of counts is at least `least`, in lowest terms.

    A count up to infinity is m, and one up to minus infinity is 0.
    """
    terms = {}
    for count, multiple in multiples.items():
        if count.number == math.inf:
            least -= multiple * count.sample.m
        elif multiple and count.number != -math.inf:
            terms[count] = multiple
    # Each count lies from 0 to m, which may settle the matter.
    if least <= sum(min(multiple, 0) * count.sample.m for count, multiple in terms.items()):
        return ALWAYS
    if least > sum(max(multiple, 0) * count.sample.m for count, multiple in terms.items()):
        return NEVER
    unit = math.gcd(*terms.values())
    reduced = tuple((count, multiple // unit) for count, multiple in terms.items())
    return SumAtLeast(reduced, math.ceil(Fraction(least, unit)))


def count_below(sample: FutureSample, value: Any, inclusive: bool, name: str) -> CountBelow:
    """The future values below what the user gave, or also at it.

    On an ordinal scale that is always said as those up to some grade. So a value between two grades
    counts as the higher one, and cannot make an event possible that no grade does.
    """
    if sample._grades is None:
        return CountBelow(sample, point(value, name), inclusive)
    return _up_to_grade(sample, sample._grades.count_below(value, inclusive) - 1)


def _up_to_grade(sample: FutureSample, rank: int) -> CountBelow:
    """The count up to the grade of a rank: none before the lowest, and all at the highest."""
    assert sample._grades
    beyond = {-1: -math.inf, len(sample._grades.levels) - 1: math.inf}
    return CountBelow(sample, beyond.get(rank, Fraction(rank)), inclusive=True)


def through_grades(condition: Condition) -> Statement:
    """Rewrite X(r) < Y(s) on an ordinal scale: some grade has X(r) at most it and Y(s) above.

    Other conditions stay. Said directly, X < Y < Z would be possible within two grades.
    """
    match condition:
        case Precedes(Rank(x, r), Rank(y, s), strict=True) if x._grades:
            ways = (
                [
                    sum_at_least({_up_to_grade(x, g): 1}, r),
                    sum_at_least({_up_to_grade(y, g): -1}, 1 - s),
                ]
                for g in range(len(x._grades.levels) - 1)
            )
            return joined(False, (joined(True, parts) for parts in ways))
    return condition


def as_order(condition: Condition) -> Condition:
    """One count against a number, said of an order statistic: #{X <= c} >= r iff X(r) <= c."""
    if isinstance(condition, Precedes) or len(condition.terms) > 1:
        return condition
    ((count, sign),) = condition.terms
    if sign > 0:
        return Precedes(Rank(count.sample, condition.least), count.number, not count.inclusive)
    return Precedes(count.number, Rank(count.sample, 1 - condition.least), count.inclusive)


def negation(statement: Statement) -> Statement:
    """The opposite of a statement, by De Morgan's laws and the opposite of each condition."""
    if isinstance(statement, Precedes):
        return Precedes(statement.second, statement.first, not statement.strict)
    if isinstance(statement, SumAtLeast):
        terms = tuple((count, -multiple) for count, multiple in statement.terms)
        return SumAtLeast(terms, 1 - statement.least)
    return Junction(not statement.needs_all, tuple(map(negation, statement.parts)))


def substituted(statement: Statement, new: Mapping[Condition, Statement]) -> Statement:
    """The statement with some conditions replaced by `new` statements."""
    if isinstance(statement, Junction):
        return joined(statement.needs_all, (substituted(part, new) for part in statement.parts))
    return new.get(statement, statement)


def conditions_in(statement: Statement) -> Iterator[Condition]:
    if isinstance(statement, Junction):
        for part in statement.parts:
            yield from conditions_in(part)
    else:
        yield statement


def mentions(statement: Statement) -> Iterator[Rank | CountBelow]:
    """The order statistics and counts that a statement speaks of."""
    for condition in conditions_in(statement):
        if isinstance(condition, SumAtLeast):
            yield from (count for count, _ in condition.terms)
        else:
            yield from (end for end in (condition.first, condition.second) if isinstance(end, Rank))


def samples_in(statement: Statement) -> list[FutureSample]:
    return list(dict.fromkeys(mention.sample for mention in mentions(statement)))
