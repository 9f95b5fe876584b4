"""The cases that laws are tried on. They lean toward edges, ties and traps."""

import math
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from hypothesis import strategies as st

from npi_exact.hill.bounds import Bounds
from npi_exact.laws.law import Cases

Data: TypeAlias = list[list[int]]
Shares: TypeAlias = list[Fraction]

# Proportions and sizes whose product is whole, but whose float product is a hair above it.
CEILING_TRAPS = [
    (Fraction(percent, 100), m)
    for m in range(1, 101)
    for percent in range(1, 100)
    if math.ceil(percent / 100 * m) > math.ceil(Fraction(percent * m, 100))
]

shares = st.integers(1, 20).map(lambda twentieths: Fraction(twentieths, 20))


class Group(NamedTuple):
    correct: int
    n: int
    m: int
    proportion: Fraction

    @property
    def required(self) -> int:
        return math.ceil(self.proportion * self.m)

    def __repr__(self) -> str:
        return f"({self.correct}/{self.n} correct, m={self.m}, proportion={self.proportion})"


def cases(**arguments: st.SearchStrategy[Any]) -> Cases:
    return st.fixed_dictionaries(arguments)


@st.composite
def tails(draw: st.DrawFn, most: int = 30, edges: bool = False) -> dict[str, Any]:
    """The arguments of Equation (3), with 1 <= k <= n unless `edges`."""
    n, m = draw(st.integers(1, most)), draw(st.integers(1, most))
    k, v = draw(st.integers(1 - edges, n + edges)), draw(st.integers(1, m))
    return {"n": n, "m": m, "k": k, "v": v}


@st.composite
def far_tails(draw: st.DrawFn) -> dict[str, Any]:
    """Most of the future observations in few of the intervals, or the reverse."""
    n, m = draw(st.integers(1, 300)), draw(st.integers(1, 300))
    k, v = draw(st.integers(1, n // 5 + 1)), m - draw(st.integers(0, m // 5))
    if draw(st.booleans()):
        k, v = n + 1 - k, m + 1 - v
    return {"n": n, "m": m, "k": k, "v": v}


@st.composite
def _group(draw: st.DrawFn, most: int) -> Group:
    n = draw(st.integers(1, most))
    # Counted down from n, as a single 0 would hide what the other groups do.
    return Group(n - draw(st.integers(0, n)), n, draw(st.integers(1, most)), draw(shares))


def counts(most: int = 20) -> st.SearchStrategy[list[Group]]:
    """Two or three groups, known by their counts."""
    return st.lists(_group(most), min_size=2, max_size=3)


def results(groups: int, most: int = 4, values: int = 5) -> st.SearchStrategy[list[list[int]]]:
    """A test's results, from so few values that they are full of ties."""
    return st.tuples(
        *(
            st.lists(st.integers(0, values) | st.integers(i, i + 1), min_size=1, max_size=most)
            for i in range(groups)
        )
    ).map(list)


@st.composite
def studies(
    draw: st.DrawFn, groups: tuple[int, int] = (2, 3), most: int = 5, values: int = 5
) -> dict[str, Any]:
    """One test's results, and a criterion."""
    count = draw(st.integers(*groups))
    return {
        "data": draw(results(count, most, values)),
        "m": [draw(st.integers(1, 3)) for _ in range(count)],
        "proportions": [draw(shares) for _ in range(count)],
    }


def extended(base: Cases, **more: st.SearchStrategy[Any]) -> Cases:
    return st.builds(dict.__or__, base, cases(**more))


methods = st.sampled_from(["lower", "upper", "youden"])
# Quarters, so that ends often meet.
intervals = st.lists(st.integers(0, 4), min_size=2, max_size=2).map(
    lambda ends: Bounds(Fraction(min(ends), 4), Fraction(max(ends), 4))
)
