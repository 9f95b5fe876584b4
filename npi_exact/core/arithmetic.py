"""What the equations need of an arithmetic, and the exact one. `floats` has its sibling."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

from npi_exact import limits
from npi_exact.core.bounds import Bounds, BoundsOf, Interval
from npi_exact.core.criterion import Criterion
from npi_exact.core.integers import exceeds, fast_fraction, fraction
from npi_exact.core.orderings import Tail

# A fraction or, on the float path, an estimate that compares and rounds as the fraction would.
Probability: TypeAlias = Any
AnyBounds: TypeAlias = Interval[Probability]

TAILS_KEPT = 64


class TailTable(Protocol):
    """Equation (3) for one group as a function of k, or of an array of them."""

    def __getitem__(self, k: Any, /) -> Any: ...


# For each group, Equation (3) as a function of k, up to a constant factor.
Tails: TypeAlias = Sequence[TailTable]


class Arithmetic(Protocol):
    """Works out one request's probabilities. Its tests and groups share what it has counted."""

    def check_size(self, n: Sequence[int], m: Sequence[int], searches: int) -> None:
        """Refuse a request that could not finish."""

    def tails(self, n: Sequence[int], criterion: Criterion) -> Tails:
        """Each group's Equation (3) as a function of k, in this arithmetic's numbers."""

    def exact_tails(self, n: Sequence[int], criterion: Criterion) -> list[Tail]:
        """Each group's Equation (3) in integers, which a sum over groups needs."""

    def bounds(self, lower: Any, upper: Any, tails: Any) -> BoundsOf[Probability]:
        """The probabilities that two products of the `tails` stand for."""

    def from_exact(self, bounds: Bounds) -> BoundsOf[Probability]:
        """Bounds that were worked out in fractions, as this arithmetic gives them."""


class ExactArithmetic:
    """Counts orderings in integers, and divides last."""

    def __init__(self) -> None:
        self._tail = lru_cache(TAILS_KEPT)(Tail)

    def check_size(self, n: Sequence[int], m: Sequence[int], searches: int) -> None:
        limits.check_exact_size(n, m, searches)

    def tails(self, n: Sequence[int], criterion: Criterion) -> list[Tail]:
        return list(map(self._tail, n, criterion.m, criterion.required))

    exact_tails = tails

    def bounds(self, lower: int, upper: int, tails: Sequence[Tail]) -> Bounds:
        orderings = math.prod([tail.total for tail in tails])
        return Bounds(fraction(lower, orderings), fraction(upper, orderings))

    def from_exact(self, bounds: Bounds) -> Bounds:
        return bounds

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a new arithmetic, without the tails that this one has kept."""
        return type(self), ()


def greater(a: Probability, b: Probability) -> bool:
    """a > b in either arithmetic. `Fraction` is slow at great lengths."""
    return exceeds(a, b) if type(a) is type(b) is Fraction else bool(a > b)


def sortable(p: Probability) -> Any:
    """A probability in the form in which it is quickest to compare."""
    return fast_fraction(p) if type(p) is Fraction else p
