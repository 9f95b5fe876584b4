"""The exact path and the float path, behind one interface."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from npi_exact import limits
from npi_exact.arithmetic.integers import binomial_bits, exceeds, fraction
from npi_exact.diagnostic.criterion import Criterion
from npi_exact.diagnostic.objective import Weights
from npi_exact.errors import InputError, shown
from npi_exact.hill.bounds import Bounds
from npi_exact.hill.orderings import Tail, is_within_reach

if TYPE_CHECKING:
    from npi_exact.floats.estimates import ApproximateBounds, Estimate

Probability: TypeAlias = "Fraction | Estimate"
AnyBounds: TypeAlias = "Bounds | ApproximateBounds"

_TAILS_KEPT = 64
# Below this length the exact integers are the quicker way to search, on the float path too.
_SHORT_BITS = 4_000


class Exact:
    """Works out one request's probabilities. Its tests and groups share what it has counted."""

    name = "exact"

    def __init__(self) -> None:
        self._tail = lru_cache(_TAILS_KEPT)(Tail)

    def admit(self, n: Sequence[int], m: Sequence[int], times: int) -> None:
        """Refuse a request that could not finish: `times` searches with these sizes."""
        once = all(map(is_within_reach, n, m))
        if not once or sum(map(binomial_bits, n, m)) * times > limits.EXACT_BITS_IN_ALL:
            repeated = f", {times:,} times over," * once
            raise InputError(
                f"n = {shown(max(n))} with m = {max(m)}{repeated} is too large for exact"
                ' arithmetic; take the float path with --arithmetic float or arithmetic="float"'
            )

    def weights(self, n: Sequence[int], criterion: Criterion) -> Sequence[Weights]:
        """Each group's probability by its number of intervals, up to a constant factor."""
        return list(map(self._tail, n, *criterion))

    def bounds(
        self, n: Sequence[int], criterion: Criterion, lower: Sequence[int], upper: Sequence[int]
    ) -> AnyBounds:
        """The joint bounds of groups with these numbers of intervals: Equations (4) and (5)."""
        least = most = total = 1
        for tail, low, high in zip(map(self._tail, n, *criterion), lower, upper, strict=True):
            least, most, total = least * tail[low], most * tail[high], total * tail.total
        return Bounds(fraction(least, total), fraction(most, total))


class Float(Exact):
    name = "float"

    def __init__(self) -> None:
        from npi_exact.floats.estimates import EstimatedTail

        super().__init__()
        self._estimated = lru_cache(_TAILS_KEPT)(EstimatedTail)

    def admit(self, n: Sequence[int], m: Sequence[int], times: int) -> None:
        if (largest := max(*n, *m)) > limits.FLOAT_SIZE:
            raise InputError(
                f"the float path takes n and m up to {limits.FLOAT_SIZE:,}, not {shown(largest)}"
            )

    def weights(self, n: Sequence[int], criterion: Criterion) -> Sequence[Weights]:
        if max(map(binomial_bits, n, criterion.m)) < _SHORT_BITS:
            return super().weights(n, criterion)
        return list(map(self._estimated, n, *criterion))

    def bounds(
        self, n: Sequence[int], criterion: Criterion, lower: Sequence[int], upper: Sequence[int]
    ) -> AnyBounds:
        from npi_exact.floats.estimates import joint_bounds

        return joint_bounds(list(map(self._estimated, n, *criterion)), lower, upper)


ARITHMETICS = {kind.name: kind for kind in (Exact, Float)}


def greater(a: Any, b: Any) -> bool:
    """a > b for two probabilities of either path. `Fraction` is slow at great lengths."""
    return exceeds(a, b) if type(a) is type(b) is Fraction else bool(a > b)
