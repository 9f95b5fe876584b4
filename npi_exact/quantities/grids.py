"""What the quantities' grids share: edges, ties, traps and made-up data."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random

from npi_exact.quantities.optima import Data
from npi_exact.quantities.quantity import Case, Inputs, Point, Quantity

HALF, ALL = Fraction(1, 2), Fraction(1)
LONGEST_DATA = 1000

# Proportions and sizes whose product is whole, but not in doubles.
CEILING_TRAPS = [
    (Fraction(percent, 100), m)
    for percent, m in ((28, 25), (56, 25), (14, 50), (7, 100), (55, 100), (80, 5), (10, 10))
]
TIED_STUDIES = [
    [[1, 2], [3, 4]],
    [[3, 4], [1, 2]],
    [[1, 3], [2, 4]],
    [[1, 7], [7, 9]],
    [[5, 5], [5, 5]],
    [[1, 2, 2], [2, 3, 3, 4], [3, 5, 5]],
    [[1, 2], [3], [4, 5]],
]
_STANDARD_POINTS = [
    *(("edge", Point(n, m, share)) for n, m, share in product((1, 4), (1, 3), (HALF, ALL))),
    ("ordinary", Point(30, 10, Fraction(7, 10))),
]


def standard_cases(quantity: Quantity) -> Iterator[Case]:
    for kind, point in _STANDARD_POINTS:
        yield from (Case(kind, inputs) for inputs in quantity.grid(point))
    yield from quantity.hard_cases()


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


def made_studies(point: Point, *groups: int) -> Iterator[list[list[int]]]:
    """Overlapping results with ties, for each number of `groups`, unless n is too long to list."""
    n, random = point.n, Random(point.seed)
    for count in groups if n <= LONGEST_DATA else ():
        if point.seed:
            sizes = [random.randint(1, n) for _ in range(count)]
            noise = [random.choices(range(n + 3), k=size) for size in sizes]
        else:
            # Plain arithmetic, so that tables are the same under every Python.
            noise = [
                [(i * i * 31 + i * 17 + g * 7) % (n + 3) for i in range(n)] for g in range(count)
            ]
        yield [sorted(x + g * (n // 3 + 1) for x in group) for g, group in enumerate(noise)]


def data_row(data: list[list[int]], m: int, share: Fraction) -> Inputs:
    return {"data": data, "m": [m] * len(data), "proportions": [share] * len(data)}


def data_grid(groups: Sequence[int], point: Point) -> Iterator[Inputs]:
    return (data_row(data, point.m, point.share) for data in made_studies(point, *groups))


def tied_cases(groups: Sequence[int]) -> Iterator[Case]:
    for data, (m, share) in product(TIED_STUDIES, ((1, ALL), (5, Fraction(3, 5)))):
        if len(data) in groups:
            yield Case("ties", data_row(data, m, share))


def untied(data: Data, favour: Sequence[int]) -> Data:
    """Results in the same order, but in which a tie goes to the group with the greater `favour`."""
    ranks = {x: rank for rank, x in enumerate(sorted({x for group in data for x in group}))}
    return [
        [ranks[x] * len(data) + nudge for x in group]
        for group, nudge in zip(data, favour, strict=True)
    ]
