"""How a reference quantity is declared: its input columns, its optima and its test cases.

Its rows in `reference`, their judging in `check` and its law in `run` all follow from that.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from random import Random
from typing import Any, NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.core import criterion, decimals
from npi_exact.core.parsing import exact, proportion, required, whole
from npi_exact.thresholds.methods import GroupCounts


@dataclass(frozen=True)
class InputColumn:
    """An input: a function's `keyword`, and a table's `header`.

    A header such as `n_i` stands for n_1, n_2, ..., and its keyword takes a list by group.
    `read(cell, header)` gives a cell's value, which may not exceed the input named `at_most`.
    Computed probabilities are compared with an input that `is_target`.
    """

    keyword: str
    header: str
    meaning: str
    read: Callable[[str, str], Any]
    at_most: str | None = None
    is_target: bool = False

    @property
    def per_group(self) -> bool:
        return self.header.endswith("_i")

    def of_one_sample(self, meaning: str) -> "InputColumn":
        """This input as a single number, which stands in group 1's column."""
        return replace(self, header=self.headers(1)[0], meaning=meaning)

    def headers(self, groups: int) -> list[str]:
        return numbered(self.header, groups) if self.per_group else [self.header]

    def cells(self, value: Any) -> dict[str, str]:
        if self.per_group:
            return cells_by_group(self.header, value)
        return {self.header: _cell_text(value)}


def numbered(header: str, count: int) -> list[str]:
    return [f"{header.removesuffix('_i')}_{i}" for i in range(1, count + 1)]


def cells_by_group(header: str, values: Sequence[Any]) -> dict[str, str]:
    return dict(zip(numbered(header, len(values)), map(_cell_text, values), strict=True))


def _cell_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell_text, value))
    return decimals.number_text(value) if isinstance(value, Fraction) else str(value)


def implied_cells(inputs: Mapping[str, Any]) -> dict[str, str]:
    """What follows from a row's inputs, and is shown to save the reader from working it out."""
    cells: dict[str, str] = {}
    if "data" in inputs:
        cells |= cells_by_group("n_i", list(map(len, inputs["data"])))
    if "proportions" in inputs:
        counts = list(map(required, inputs["proportions"], inputs["m"]))
        cells |= cells_by_group("required_i", counts)
    return cells


def number(cell: str, header: str) -> Fraction:
    return exact(cell.replace(",", "."), header)


def share(cell: str, header: str) -> Fraction:
    return proportion(cell.replace(",", "."), header)


def whole_numbers(cell: str, header: str) -> list[int]:
    return [whole(word, header, least=0) for word in cell.split()]


def _results(cell: str, header: str) -> list[int | Fraction]:
    """A group's results from a cell, where spaces separate them."""
    return [
        int(word) if word.isdecimal() and len(word) < 19 else exact(word, header)
        for word in cell.split()
    ]


count = partial(whole, least=0)
switch = partial(whole, least=0, most=1)
_positive = partial(whole, least=1)
_future_size = partial(whole, least=1, most=limits.FUTURE_SIZE)

ONE_N = InputColumn("n", "n_1", "the number of observations", count)
ONE_M = InputColumn("m", "m_1", "the number of future observations", _future_size)
N = InputColumn("n", "n_i", "the number observed in group i", _positive)
M = InputColumn("m", "m_i", "the number of future individuals in group i", _future_size)
CORRECT = InputColumn("correct", "correct_i", "how many of n_i the test got right", count, "n")
RIVAL_N = InputColumn("rival_n", "rival_n_i", "n_i of the rival test", _positive)
RIVAL_CORRECT = InputColumn(
    "rival_correct", "rival_correct_i", "correct_i of the rival test", count, at_most="rival_n"
)
PROPORTIONS = InputColumn(
    "proportions", "proportion_i", "the share of m_i that must be right", share
)
DATA = InputColumn("data", "data_i", "group i's results, separated by spaces", _results)
GROUP = InputColumn("group", "group", "the number of the group asked about", _positive)
K = InputColumn("k", "k", "an interval, counted from 1, or a number of intervals", whole)
V = InputColumn("v", "v", "a rank, counted from the smallest, or a least count", whole)
ONLY_FIRST = InputColumn(
    "only_first", "only_first_i", "how many of n_i the test got right, and its rival not", count
)
ONLY_SECOND = InputColumn(
    "only_second", "only_second_i", "how many of n_i the rival got right, and the test not", count
)
ONE_CORRECT = CORRECT.of_one_sample("the number of successes among n_1")


GroupSamples: TypeAlias = Sequence[Sequence[int | Fraction]]
Cutoffs: TypeAlias = Sequence[Fraction | float]


@dataclass(frozen=True, kw_only=True)
class Optima:
    """The best thresholds of a search, and the means to judge someone else's.

    `thresholds` are the chosen ones, and `known` has the counts of the listed optima, the chosen
    first.

    `is_best` says whether thresholds with these counts do as well, and `value` gives the quantity
    at any counts. `data` and the thresholds of `is_best` are mirrored if the test is `decreasing`.
    """

    data: GroupSamples
    rule: criterion.Rule
    decreasing: bool
    thresholds: Sequence[str]
    known: Sequence[GroupCounts]
    is_best: Callable[[Cutoffs, GroupCounts], bool]
    value: Callable[[GroupCounts], Fraction]

    @property
    def chosen_value(self) -> Fraction:
        return self.value(self.known[0])

    def counts_if_best(self, thresholds: Cutoffs) -> GroupCounts | None:
        """The counts at thresholds in the test's own units, unless those are no optimum."""
        places = [-place if self.decreasing else place for place in thresholds]
        if places != sorted(places):
            return None
        counts = self.counts_at(places)
        return counts if self.is_best(places, counts) else None

    def counts_at(self, places: Cutoffs) -> GroupCounts:
        """The correct counts at thresholds that are in the direction of `data`."""
        below = [
            (bisect_right(self._sorted[earlier], place), bisect_right(self._sorted[later], place))
            for (earlier, later), place in zip(self.rule.sides, places, strict=True)
        ]
        return self.rule.correct(below, list(map(len, self.data)))

    def has_counts(self, counts: GroupCounts) -> bool:
        """Whether some optimum gets just these numbers right."""
        return counts in self.known or any(
            self.is_best(places, counts) for places in self._completions([], list(counts))
        )

    @cached_property
    def _sorted(self) -> list[list[int | Fraction]]:
        return list(map(sorted, self.data))

    @cached_property
    def _places(self) -> Cutoffs:
        """The places for a threshold that differ in effect: -inf, and each distinct result."""
        return sorted({-math.inf, *(value for group in self.data for value in group)})

    def _completions(self, placed: Cutoffs, wanted: list[int]) -> Iterator[Cutoffs]:
        """Backtracking: each way to add to the thresholds `placed` and get the `wanted` counts."""
        group, *later = self.rule.segments[len(placed) :]
        start = placed[-1] if placed else -math.inf
        results = self._sorted[group]

        def caught(stop: Fraction | float) -> int:
            """How many of the group lie after the last threshold, and at or before `stop`."""
            return bisect_right(results, stop) - bisect_right(results, start)

        if not later:
            if caught(math.inf) == wanted[group]:
                yield placed
            return
        # A group with a later stretch may leave some of its count to that one.
        least = 0 if group in later else wanted[group]
        first = bisect_left(self._places, least, bisect_left(self._places, start), key=caught)
        for place in self._places[first : bisect_right(self._places, wanted[group], key=caught)]:
            rest = wanted.copy()
            rest[group] -= caught(place)
            yield from self._completions([*placed, place], rest)


Inputs: TypeAlias = dict[str, Any]
# The name of each likely mistake, from the most telling, and the value that it would give.
Mistakes: TypeAlias = Iterator[tuple[str, Fraction]]


class ReferenceCase(NamedTuple):
    """A row's `inputs`, and the `kind` of fault that it is there to find."""

    kind: str
    inputs: Inputs


class GridPoint(NamedTuple):
    """Sizes and a proportion to make rows for. The `seed` picks the made-up data."""

    n: int
    m: int
    share: Fraction
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """A number that another implementation can be held to.

    Attributes
    ----------
    name, definition : str
        Its key in `QUANTITIES`, and what it is.
    inputs : tuple of InputColumn
        Each has a function's `keyword`, a table's `header` and a `meaning`.
    exact : callable
        Gives the value. Like `mistakes` and `search`, it takes the inputs as keywords.
    grid : callable
        Gives the rows at a point of a grid.
    hard_cases : callable
        Gives the standard table's further rows.
    mistakes : callable
        Gives each likely mistake's name, and the value that it leads to.
    variants : callable
        Turns each of the rows above into several.
    search : callable or None
        For a threshold method, gives its optima.
    leeway : callable or None
        For a count that compares probabilities, gives its least and greatest value when each
        probability p may be off by ``error(p)``. It takes `error` before the inputs.
    groups : range
        The numbers of groups that a row may have.
    is_count : bool
        Whether the value is a whole number, which must be matched exactly.
    is_basic : bool
        Whether a user's own grid has it by default.
    cost : int
        A row takes about this many times as long as one of Equation (3).
    largest_m : int
        Past this m a row is slow, so grids have none, and no mistakes are tried.

    Examples
    --------
    >>> import npi_exact as npi
    >>> quantity = npi.verify.QUANTITIES["at_least"]
    >>> [column.keyword for column in quantity.inputs]
    ['n', 'm', 'k', 'v']
    >>> quantity.exact(n=4, m=3, k=2, v=1)
    Fraction(5, 7)
    """

    name: str
    definition: str
    inputs: tuple[InputColumn, ...]
    exact: Callable[..., Fraction]
    grid: Callable[[GridPoint], Iterable[Inputs]]
    hard_cases: Callable[[], Iterable[ReferenceCase]]
    mistakes: Callable[..., Iterable[tuple[str, Fraction]]]
    variants: Callable[[Inputs], Iterable[Inputs]] = lambda row: [row]
    search: Callable[..., Optima] | None = None
    leeway: Callable[..., tuple[int, int]] | None = None
    groups: range = range(2, 1000)
    is_count: bool = False
    is_basic: bool = False
    cost: int = 1
    largest_m: int = limits.FUTURE_SIZE

    def rows_at(self, point: GridPoint) -> list[Inputs]:
        """The inputs of the rows at a point of a grid.

        Parameters
        ----------
        point : GridPoint
            The sizes and the proportion.

        Returns
        -------
        list of dict
            Each row's keywords.
        """
        return [row for base in self.grid(point) for row in self._rows(base)]

    def standard_cases(self) -> list[ReferenceCase]:
        """The rows of the standard table.

        Returns
        -------
        list of ReferenceCase
            Each row's kind and keywords.
        """
        cases = [(kind, base) for kind, point in _STANDARD_POINTS for base in self.grid(point)]
        cases += self.hard_cases()
        return [ReferenceCase(kind, row) for kind, base in cases for row in self._rows(base)]

    def _rows(self, base: Inputs) -> list[Inputs]:
        """The variants of a grid's row, cut down to this quantity's inputs.

        A grid may serve several quantities, and so give more than this one takes.
        """
        return [{c.keyword: row[c.keyword] for c in self.inputs} for row in self.variants(base)]


def by_bound(both: Quantity) -> list[Quantity]:
    """The quantities of a declaration: a lower and an upper one, if its name has `{bound}`.

    Their functions then take the bound first.
    """

    def one(bound: str, other: str) -> Quantity:
        def mistakes(**inputs: Any) -> Mistakes:
            yield "swapped bounds", both.exact(other, **inputs)
            yield from both.mistakes(bound, **inputs)

        return replace(
            both,
            name=both.name.format(bound=bound),
            definition=both.definition.format(bound=bound),
            exact=partial(both.exact, bound),
            mistakes=mistakes,
            search=both.search and partial(both.search, bound),
        )

    return [one("lower", "upper"), one("upper", "lower")] if "{bound}" in both.name else [both]


HALF, ALL = Fraction(1, 2), Fraction(1)
_LONGEST_DATA = 1000

# Proportions and sizes whose product is whole, but not in doubles.
CEILING_TRAPS = [
    (Fraction(percent, 100), m)
    for percent, m in ((28, 25), (56, 25), (14, 50), (7, 100), (55, 100), (80, 5), (10, 10))
]
_TIED_STUDIES = [
    [[1, 2], [3, 4]],
    [[3, 4], [1, 2]],
    [[1, 3], [2, 4]],
    [[1, 7], [7, 9]],
    [[5, 5], [5, 5]],
    [[1, 2, 2], [2, 3, 3, 4], [3, 5, 5]],
    [[1, 2], [3], [4, 5]],
]
_STANDARD_POINTS = [
    *(("edge", GridPoint(n, m, share)) for n, m, share in product((1, 4), (1, 3), (HALF, ALL))),
    ("ordinary", GridPoint(30, 10, Fraction(7, 10))),
]


def extremes() -> Iterator[tuple[str, int, int, int]]:
    """A kind of case, a size n = m, and the k and v that put Equation (3) near 0 or 1."""
    for size in (100, 300, 1000):
        few, most = size // 10, size - size // 10
        yield "far tail", size, few, most
        yield "near 1", size, most, few


def spread(first: int, last: int) -> list[int]:
    """All of a short range; of a long one, its edges and three points between."""
    inner = (first + (last - first) * quarter // 4 for quarter in (1, 2, 3))
    return sorted({first, min(first + 1, last), *inner, max(last - 1, first), last})


def few_counts(n: int) -> list[int]:
    """None, most and all of n."""
    return sorted({0, 3 * n // 4, n})


def synthetic_data(point: GridPoint, *groups: int) -> Iterator[list[list[int]]]:
    """Overlapping results with ties, for each number of `groups`, unless n is too long to list."""
    n, random = point.n, Random(point.seed)
    for count in groups if n <= _LONGEST_DATA else ():
        if point.seed:
            sizes = [random.randint(1, n) for _ in range(count)]
            noise = [random.choices(range(n + 3), k=size) for size in sizes]
        else:
            # Plain arithmetic, so that tables are the same under every Python.
            noise = [
                [(i * i * 31 + i * 17 + g * 7) % (n + 3) for i in range(n)] for g in range(count)
            ]
        yield [sorted(x + g * (n // 3 + 1) for x in group) for g, group in enumerate(noise)]


def alike(groups: int, **values: Any) -> Inputs:
    """Inputs that are the same in each of so many groups."""
    return {keyword: [value] * groups for keyword, value in values.items()}


def data_row(data: list[list[int]], m: int, share: Fraction) -> Inputs:
    return {"data": data} | alike(len(data), m=m, proportions=share)


def data_grid(groups: Sequence[int], point: GridPoint) -> Iterator[Inputs]:
    return (data_row(data, point.m, point.share) for data in synthetic_data(point, *groups))


def tied_cases(groups: Sequence[int]) -> Iterator[ReferenceCase]:
    for data, (m, share) in product(_TIED_STUDIES, ((1, ALL), (5, Fraction(3, 5)))):
        if len(data) in groups:
            yield ReferenceCase("ties", data_row(data, m, share))


def untied(data: GroupSamples, favour: Sequence[int]) -> GroupSamples:
    """Results in the same order, but in which a tie goes to the group with the greater `favour`."""
    ranks = {x: rank for rank, x in enumerate(sorted({x for group in data for x in group}))}
    return [
        [ranks[x] * len(data) + nudge for x in group]
        for group, nudge in zip(data, favour, strict=True)
    ]
