"""Counting orderings by variable elimination: summing out one variable at a time.

An ordering of a sample is a path on a lattice. It can be read in two ways: each rank has an
interval, or each run of the first few intervals has a count. Either way the variables rise along
the path, and between two that are g + 1 positions and d values apart there are C(g + d, d) ways.

Comparisons link two variables by an inequality between rising functions of them. We want the sum,
over the values that meet the inequalities, of the product of those binomials.

1. Give each variable x a weight w(x) of its own. A step from a path's start or to its end has one
   variable already. An inner step, from x to y, is a sum over t of terms u_t(x) v_t(y), along with
   the inequality x <= y. The terms are carried on an array axis for that step.
2. Take the variable with the fewest neighbours. As the functions rise, each of its inequalities
   says start(y) <= x or x < stop(z), for a rising function of a neighbour.
3. With one of each, and W(k) the sum of w(x) over x < k, summing x out leaves

       W(stop(z)) - W(start(y)),    if start(y) < stop(z)

   Each term joins one neighbour's weight, and the condition is one more inequality. So these are
   two problems of the same form, with one variable fewer.
4. With several, split by which start is the greatest and which stop the least. That too is said by
   such inequalities, strict against the earlier ones so that a tie is counted once.

The work is then linear in the number of values, however the comparisons are joined.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact import limits
from npi_exact.core.integers import Integers
from npi_exact.core.order_statistics import orderings_between
from npi_exact.events.cases import LEAST_BITS, BigInts
from npi_exact.progress import reached

# Up to this gap, repeated cumulative sums are quicker than a recurrence.
_SHORT_GAP = 8
_NUMBERS_AT_ONCE = 2**16


class TooMuchWork(Exception):
    """Elimination would pass its limits, so another method has to try."""


class Path(NamedTuple):
    """One sample's lattice path, from the value 0 at position 0 to `top` at position `length`."""

    sample: Hashable
    length: int
    top: int


# A path and a position on it, or None for a constant.
Variable: TypeAlias = tuple[Path, int] | None


class Monotone(NamedTuple):
    """A function of a variable that never falls, by the variable's value."""

    variable: Variable
    values: Integers

    def plus(self, margin: int) -> "Monotone":
        return Monotone(self.variable, self.values + margin)


# The first side is at most the second.
Inequality: TypeAlias = tuple[Monotone, Monotone]


def fixed(value: int) -> Monotone:
    """A constant, as a side of an inequality."""
    return Monotone(None, np.array([value]))


def value_at(path: Path, position: int) -> Monotone:
    """A path's value at a position: a constant at either end, and otherwise a variable."""
    if position in (0, path.length):
        return fixed(path.top if position else 0)
    _check_size(path.top + 1, LEAST_BITS)
    return Monotone((path, position), np.arange(path.top + 1))


def negated(inequality: Inequality) -> Inequality:
    """The opposite of a <= b, which for whole numbers is b + 1 <= a."""
    return inequality[1].plus(1), inequality[0]


def _check_size(numbers: int, bits: int) -> None:
    if numbers * bits > limits.DISTRIBUTION_BITS:
        raise TooMuchWork


class PathCounter:
    """Counts the combinations of some paths in which inequalities hold, within a budget of bits.

    Without the `expected` cost, this is a dry run to find it. That spends the same bits, but works
    in machine words: it is quick, and its count is void.
    """

    def __init__(self, paths: Iterable[Path], budget: int, expected: int | None) -> None:
        self._paths = list(paths)
        bits = sum(limits.binomial_bits(path.length - 1, path.top) for path in self._paths)
        # Machine words may overflow on the way, which does no harm if the result fits.
        self._dtype: Any = np.int64 if bits + len(self._paths) < 60 else object
        self._bits = max(bits, LEAST_BITS) if self._dtype is object else 64
        self._budget, self._expected, self.spent = budget, expected, 0
        self._dry_run = expected is None
        if self._dry_run:
            self._dtype = np.int64

    def count(self, inequalities: Sequence[Inequality]) -> int:
        """The number of combinations of the paths in which all the inequalities hold.

        This sets up the weights of step 1 above, and `_summed` does the rest.
        """
        used = {side.variable for pair in inequalities for side in pair} - {None}
        # A path goes in steps: from its start, through each position that is used, to its end.
        steps = []
        for path in self._paths:
            positions = {variable[1] for variable in used if variable and variable[0] == path}
            steps += [(path, a, b) for a, b in pairwise(sorted({0, path.length, *positions}))]
        inner = [(path, a, b) for path, a, b in steps if a and b < path.length]
        if len(inner) > 30:  # Each needs an axis, and some of NumPy takes no more than 32.
            raise TooMuchWork
        # Each weight has an axis for its variable, and one for each inner step's terms.
        term_axes = [1] * len(inner)
        one_term = (-1, *term_axes)  # The shape of a factor that is the same in every term.
        weights: dict[Variable, BigInts] = {None: np.ones(1, self._dtype).reshape(one_term)}

        def multiply(variable: Variable, factor: BigInts) -> None:
            weights[variable] = (
                self._times(weights[variable], factor) if variable in weights else factor
            )

        for path, a, b in steps:
            if (path, a, b) in inner:
                shape, factors = list(one_term), self._separated(b - a - 1, path.top)
                for position, factor in zip((a, b), factors, strict=True):
                    shape[1 + inner.index((path, a, b))] = factor.shape[1]
                    multiply((path, position), factor.reshape(shape))
            elif a or b < path.length:
                ways = self._ways(b - a - 1, path.top).reshape(one_term)
                # From the start to the value x the path rises by x, and from there by top - x.
                multiply((path, a or b), ways[::-1] if a else ways)
            else:
                # No position of this path is used, so all its orderings count.
                every = 1 if self._dry_run else math.comb(b - 1 + path.top, path.top)
                multiply(None, np.array([every], self._dtype).reshape(one_term))
        in_order = [(value_at(path, a), value_at(path, b)) for path, a, b in inner]
        total = self._summed(weights, [*inequalities, *in_order])
        return total if self._dtype is object else total % 2**64

    def _ways(self, gap: int, top: int) -> BigInts:
        """C(gap + d, d) for d from 0 to `top`."""
        self._spend(top + 1)
        if self._dry_run:
            return np.ones(top + 1, self._dtype)
        if gap > _SHORT_GAP:
            return np.fromiter(orderings_between(gap, range(top + 1)), object).astype(self._dtype)
        ways = np.ones(top + 1, self._dtype)
        for _ in range(gap):
            ways = ways.cumsum()
        return ways

    def _separated(self, gap: int, top: int) -> tuple[BigInts, BigInts]:
        """C(gap + l - j, gap) as a sum of products: of a column at row j and its mate at row l."""
        self._spend(2 * (top + 1) * (min(gap, top) + 1))
        if gap > top:
            # Fewer terms: one for each value of j. The inequality j <= l drops the other entries.
            values = np.arange(top + 1)
            distances = values[:, np.newaxis] - values
            return np.eye(top + 1, dtype=self._dtype), self._ways(gap, top)[distances]
        # By Vandermonde's identity it is the sum over t of (-1)^t C(j, t) C(l + gap - t, gap - t).
        earlier, later = [np.ones(top + 1, self._dtype)], [np.ones(top + 1, self._dtype)]
        for _ in range(gap):
            earlier.append(earlier[-1] - earlier[-1].cumsum())
            later.append(later[-1].cumsum())
        return np.column_stack(earlier), np.column_stack(later[::-1])

    def _spend(self, numbers: int) -> None:
        """Charge the budget for an array of so many numbers, and show the progress."""
        _check_size(numbers, self._bits)
        if self._expected:
            reached(self.spent / self._expected)
        self.spent += (numbers + 100) * self._bits
        if self.spent > self._budget:
            raise TooMuchWork

    def _times(self, a: BigInts, b: Any) -> BigInts:
        self._spend(math.prod(np.broadcast_shapes(a.shape, b.shape)))
        product: BigInts = a * b
        return product

    def _summed(self, given: Mapping[Variable, BigInts], inequalities: Iterable[Inequality]) -> int:
        """The sum, over all values that meet the inequalities, of the product of the weights."""
        # An inequality in one variable just sets some of its weights to 0.
        weights, links = dict(given), []
        for low, high in inequalities:
            if None not in (low.variable, high.variable) and low.variable != high.variable:
                links.append((low, high))
                continue
            holds, restricted = low.values <= high.values, low.variable or high.variable
            if not holds.any():
                return 0
            if not holds.all():
                weights[restricted] = np.where(
                    holds.reshape(-1, *[1] * (weights[restricted].ndim - 1)), weights[restricted], 0
                )
        if len(weights) == 1:
            return int(weights[None].sum())

        def degree(x: Variable) -> tuple[int, int]:
            below = {low.variable for low, high in links if high.variable == x}
            above = {high.variable for low, high in links if low.variable == x}
            return len(below | above), weights[x].size

        # Steps 2 to 4. `before` is W, and `links` are the inequalities between two variables.
        x = min(filter(None, weights), key=degree)
        of_x = weights.pop(x)
        self._spend(of_x.size)
        before = np.concatenate([np.zeros_like(of_x[:1]), of_x.cumsum(axis=0)])
        starts, stops, others = _ends(x, len(of_x), links)
        total = 0
        for (i, start), (j, stop) in product(enumerate(starts), enumerate(stops)):
            # These are the nearest ends, or the first of those that are.
            case = [(other.plus(k < i), start) for k, other in enumerate(starts) if k != i]
            case += [(stop.plus(k < j), other) for k, other in enumerate(stops) if k != j]
            case.append((start.plus(1), stop))
            upto, below = before[stop.values], before[start.values]
            if None in (start.variable, stop.variable) or start.variable == stop.variable:
                terms = [(start.variable or stop.variable, upto - below)]
            else:
                terms = [(stop.variable, upto), (start.variable, -below)]
            for variable, factor in terms:
                for some, part in _in_slices(weights, variable, factor):
                    total += self._summed(self._joined(some, variable, part), [*others, *case])
        return total

    def _joined(
        self, weights: Mapping[Variable, BigInts], variable: Variable, factor: BigInts
    ) -> dict[Variable, BigInts]:
        """Multiply a variable's weights by a factor. Add a step's terms once both ends are in."""
        joined = self._times(weights[variable], factor)
        others = [weight.shape for other, weight in weights.items() if other != variable]
        axes = (axis for axis in range(1, joined.ndim) if joined.shape[axis] > 1)
        if closed := tuple(axis for axis in axes if all(shape[axis] == 1 for shape in others)):
            joined = joined.sum(axis=closed, keepdims=True)
        return {**weights, variable: joined}


def _in_slices(
    weights: Mapping[Variable, BigInts], variable: Variable, factor: BigInts
) -> Iterator[tuple[Mapping[Variable, BigInts], BigInts]]:
    """Where a large product would span all of several steps, one step's terms one at a time."""
    shape = np.broadcast_shapes(weights[variable].shape, factor.shape)
    axes = [axis for axis in range(1, len(shape)) if shape[axis] > 1]
    # Otherwise the work on a step that it lacks would be repeated for each term.
    spans_all = shape[1:] == np.broadcast_shapes(
        shape[1:], *(w.shape[1:] for w in weights.values())
    )
    if math.prod(shape) <= _NUMBERS_AT_ONCE or len(axes) < 2 or not spans_all:
        yield weights, factor
        return
    axis = max(axes, key=shape.__getitem__)
    for t in range(shape[axis]):
        # Clipping keeps a weight that is the same in every term.
        *some, factor_slice = (w.take([t], axis, mode="clip") for w in (*weights.values(), factor))
        yield dict(zip(weights, some, strict=True)), factor_slice


def _ends(
    x: Variable, size: int, links: Iterable[Inequality]
) -> tuple[list[Monotone], list[Monotone], list[Inequality]]:
    """Where x may start and where it must stop, each as a function of one neighbour.

    The third list has the inequalities in which x has no part.
    """
    starts: dict[Variable, Integers] = {}
    stops: dict[Variable, Integers] = {}
    others = []
    for low, high in links:
        if high.variable == x:
            start = high.values.searchsorted(low.values)
            starts[low.variable] = np.maximum(start, starts.get(low.variable, start))
        elif low.variable == x:
            stop = low.values.searchsorted(high.values, "right")
            stops[high.variable] = np.minimum(stop, stops.get(high.variable, stop))
        else:
            others.append((low, high))
    return (
        [Monotone(*item) for item in starts.items()] or [fixed(0)],
        [Monotone(*item) for item in stops.items()] or [fixed(size)],
        others,
    )
