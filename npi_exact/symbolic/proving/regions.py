"""Linear forms, and regions: the integer points at which each of some forms is at least 0.

As in linear programming, one inequality of a region is called a row. Variables are known by their
places, so x is an index into a form's coefficients.
"""

import math
import operator
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

# Past so many inequalities, elimination gives up and says that a region may have a point.
_MOST_ROWS = 400
_deadline = ContextVar("deadline", default=math.inf)


class OutOfReach(Exception):
    """A claim is outside the class, or past a limit. The message says which."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within this block, `check_time` raises after so many seconds of the processor's time."""
    token = _deadline.set(min(_deadline.get(), time.process_time() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if time.process_time() > _deadline.get():
        raise OutOfReach("the time limit was reached")


class Linear(tuple[int, ...]):
    """A linear form: a whole coefficient for each variable, and then a constant.

    >>> x, y = Linear.unit(0, 2), Linear.unit(1, 2)
    >>> x * 2 - y + 3, ~(x - y)
    ((2, -1, 3), (-1, 1, -1))
    """

    __slots__ = ()

    @classmethod
    def unit(cls, variable: int, size: int) -> "Linear":
        """The form that is just this variable, among `size` of them."""
        return cls(int(x == variable) for x in range(size + 1))

    @property
    def slope(self) -> tuple[int, ...]:
        """The coefficients of the variables, without the constant."""
        return self[:-1]

    @property
    def constant(self) -> int:
        return self[-1]

    @property
    def variables(self) -> set[int]:
        return {x for x, coefficient in enumerate(self.slope) if coefficient}

    def __add__(self, other: "Linear | int") -> "Linear":  # type: ignore[override]
        if isinstance(other, int):
            return Linear((*self[:-1], self[-1] + other))
        return Linear(map(operator.add, self, other))

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + -other

    def __mul__(self, factor: int) -> "Linear":  # type: ignore[override]
        return Linear([factor * coefficient for coefficient in self])

    def __neg__(self) -> "Linear":
        return Linear(map(operator.neg, self))

    def __invert__(self) -> "Linear":
        """The form that is at least 0 just where this one is not."""
        return -self - 1

    def substituted(self, values: Mapping[int, "Linear"]) -> "Linear":
        """Put linear forms in place of some variables, all at once."""
        result = self
        for x, value in values.items():
            if self[x]:
                result += (value - Linear.unit(x, len(self) - 1)) * self[x]
        return result

    def at(self, point: Sequence[int]) -> int:
        """The form's value at a point."""
        return sum(map(operator.mul, self.slope, point), self.constant)

    def tightened(self) -> "Linear":
        """This inequality in lowest terms over the integers: 2x - 1 >= 0 is x - 1 >= 0."""
        divisor = math.gcd(*self.slope)
        return Linear([c // divisor for c in self]) if divisor > 1 else self


Region: TypeAlias = frozenset[Linear]


def variables_of(forms: Iterable[Linear]) -> set[int]:
    """The variables that have a coefficient other than 0 in any of the forms."""
    return {x for x, column in enumerate(list(zip(*forms, strict=True))[:-1]) if any(column)}


def eliminated(region: Iterable[Linear], x: int) -> Region:
    """A step of Fourier-Motzkin elimination: inequalities without x that follow from these.

    With a, b > 0, the row ax + L >= 0 bounds x from below, and -bx + U >= 0 from above. Then b
    times the first plus a times the second is bL + aU >= 0, which has no x. Some real x fits
    between the bounds just if that holds for every such pair.

    A whole x may not fit, so each row is rounded too: if g divides every coefficient of L, then
    L + c >= 0 is L/g + floor(c/g) >= 0 at integers (a Chvátal-Gomory cut). No integer point is
    lost, but the result may have points that no whole x completes, unless a or b is always 1.

    Here x <= 2y <= x + 1 and 2y <= 5 leave x <= 4, where real numbers would allow 5:

    >>> x, y = Linear.unit(0, 2), Linear.unit(1, 2)
    >>> eliminated(strongest([y * 2 - x, x + 1 - y * 2, -y * 2 + 5]), 1) == {-x + 4}
    True
    """
    rows = [row for row in region if not row[x]]
    for lower in (row for row in region if row[x] > 0):
        rows += (lower * -upper[x] + upper * lower[x] for upper in region if upper[x] < 0)
    return strongest(rows)


def strongest(rows: Iterable[Linear]) -> Region:
    """The region of these rows, as one tightened row for each slope, and none that always holds."""
    # Of rows with one slope, that with the least constant is the strongest, and comes last.
    by_slope = {row.slope: row for row in sorted(map(Linear.tightened, rows), reverse=True)}
    return frozenset(row for slope, row in by_slope.items() if any(slope) or row.constant < 0)


@lru_cache(maxsize=2**16)
def is_empty(region: Region) -> bool:
    """Whether a region is shown to have no integer point.

    True is certain. False may be wrong, which costs work but never a false proof.

    Variables are eliminated, that with the fewest pairs of bounds first. Every new row follows from
    the old ones, so a row such as -1 >= 0 shows that they had no integer point.
    """
    check_time()
    rows = strongest(region)
    if not all(any(row.slope) for row in rows):
        return True
    if not rows or len(rows) > _MOST_ROWS:
        return False
    columns = list(zip(*rows, strict=True))[:-1]
    pairs = {
        x: sum(c > 0 for c in column) * sum(c < 0 for c in column)
        for x, column in enumerate(columns)
        if any(column)
    }
    # A variable that is bounded on one side only can always be chosen, so its rows go at once.
    if free := [x for x, number in pairs.items() if not number]:
        return is_empty(frozenset(row for row in rows if not any(row[x] for x in free)))
    return is_empty(eliminated(rows, min(pairs, key=pairs.__getitem__)))


def holds(region: Region, form: Linear) -> bool:
    """Whether the form is certainly at least 0 throughout the region."""
    return form in region or is_empty(region | {~form})


def is_decided(region: Region, form: Linear) -> bool:
    """Whether the form is certainly at least 0 throughout the region, or certainly never is."""
    return holds(region, form) or holds(region, ~form)


def essential(rows: Iterable[Linear], within: Region = frozenset()) -> Region:
    """The rows, less those that follow from the others `within` a region."""
    kept = strongest(rows)
    for row in sorted(kept):
        if holds(within | (kept - {row}), row):
            kept -= {row}
    return kept


def without(region: Region, rows: Iterable[Linear]) -> list[Region]:
    """Disjoint regions that make up the part of `region` where not all of the `rows` hold."""
    parts = []
    for row in sorted(rows):
        parts.append(region | {~row})
        region |= {row}
    return [part for part in parts if not is_empty(part)]


def is_bounded(rows: Iterable[Linear], variables: Sequence[int]) -> bool:
    """Whether these variables have finitely many values, for any values of the others."""
    # Without constants and other variables, the rows give the directions in which the region never
    # ends (its recession cone). It is bounded if 0 is the only one.
    cone = frozenset(Linear(c * (x in variables) for x, c in enumerate(row)) for row in rows)
    units = [Linear.unit(x, len(row) - 1) for x in variables for row in list(cone)[:1]]
    return len(units) == len(variables) and all(
        holds(cone, unit) and holds(cone, -unit) for unit in units
    )


def points(
    region: Region, variables: Sequence[int], size: int, farthest: float = math.inf
) -> Iterator[tuple[int, ...]]:
    """The region's points, nearest to its lowest corner first. Other variables are 0.

    A point's distance is the sum, over the variables, of how many steps each is from its first
    value. So the points of an unbounded region come up one shell at a time, and each in the end.
    """
    # `projections[d]` bounds variable d by the earlier variables alone.
    projections = [region]
    for x in reversed(variables[1:]):
        projections.insert(0, eliminated(projections[0], x))
    has_more = True

    def at_distance(depth: int, point: list[int], distance: int) -> Iterator[tuple[int, ...]]:
        """The points that complete the first `depth` variables, with this distance left to go."""
        nonlocal has_more
        if depth == len(variables):
            if not distance and all(row.at(point) >= 0 for row in region):
                yield tuple(point)
            return
        x, is_last = variables[depth], depth == len(variables) - 1
        for steps, value in enumerate(_values(projections[depth], x, point)):
            if steps > distance:
                has_more = True
                break
            if steps == distance or not is_last:
                yield from at_distance(
                    depth + 1, [*point[:x], value, *point[x + 1 :]], distance - steps
                )

    for distance in count():
        if not has_more or distance > farthest:
            return
        check_time()
        has_more = False
        yield from at_distance(0, [0] * size, distance)


def ends(rows: Iterable[Linear], x: int, point: Sequence[int]) -> tuple[Any, Any]:
    """The least and the greatest x that the rows allow beside the point, or None for no bound."""
    rest = [(row[x], row.at(point) - row[x] * point[x]) for row in rows]
    return (
        max((-(value // c) for c, value in rest if c > 0), default=None),
        min((value // -c for c, value in rest if c < 0), default=None),
    )


def _values(rows: Region, x: int, point: Sequence[int]) -> Iterable[int]:
    """The values that the rows allow x, from its bound if it has one, or else 0, 1, -1, 2, ..."""
    least, most = ends(rows, x, point)
    if least is not None:
        return count(least) if most is None else range(least, most + 1)
    if most is not None:
        return count(most, -1)
    return ((step + 1) // 2 * (-1) ** (step + 1) for step in count())
