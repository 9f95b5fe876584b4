"""The 192-bit sibling of the exact arithmetic."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from npi_exact import limits
from npi_exact.diagnosis.arithmetic import TAILS_KEPT, ExactArithmetic, Tails
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.floats.estimates import ApproximateBounds, Estimate, EstimatedTail
from npi_exact.hill.orderings import Tail

# Below this length the exact integers are the quicker way.
_SHORT_BITS = 4_000


class FloatArithmetic:
    """Estimates each probability, and settles exactly what the estimates leave open."""

    def __init__(self) -> None:
        self._exact = ExactArithmetic()
        self._tail = lru_cache(TAILS_KEPT)(EstimatedTail)

    def admit(self, n: Sequence[int], m: Sequence[int], searches: int) -> None:
        limits.admit(max(*n, *m), limits.FLOAT_SIZE, "the float path takes n and m up to {}")

    def tails(self, n: Sequence[int], criterion: Criterion) -> Tails:
        if max(map(limits.binomial_bits, n, criterion.m)) < _SHORT_BITS:
            return self._exact.tails(n, criterion)
        return list(map(self._tail, n, criterion.m, criterion.required))

    def exact_tails(self, n: Sequence[int], criterion: Criterion) -> list[Tail]:
        for size, m in zip(n, criterion.m, strict=True):
            limits.admit(
                limits.binomial_bits(size, m),
                limits.EXACT_BITS,
                "a sum of probabilities is maximised exactly, in at most {} bits",
            )
        return self._exact.tails(n, criterion)

    def bounds(self, lower: Any, upper: Any, tails: Tails) -> ApproximateBounds:
        if isinstance(tails[0], Tail):
            exact = self._exact.bounds(lower, upper, tails)  # type: ignore[arg-type]
            return ApproximateBounds(Estimate.of(exact.lower), Estimate.of(exact.upper))
        return ApproximateBounds(lower, upper)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()
