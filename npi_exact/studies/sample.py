"""One group's results for one test, sorted."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Keys: TypeAlias = NDArray[np.floating[Any]]
Counts: TypeAlias = NDArray[np.int64]


class Sample(NamedTuple):
    """Sorted `keys`. If they have weights, `totals[i]` counts the people of the first i keys."""

    keys: Keys
    totals: Counts | None = None

    @classmethod
    def of(cls, keys: Keys, weights: Counts | None = None) -> "Sample":
        if weights is None:
            ordered, totals = np.sort(keys), None
        else:
            order = np.argsort(keys)
            ordered, totals = keys[order], np.cumsum(np.append(0, weights[order]))
            totals.flags.writeable = False
        ordered.flags.writeable = False
        return cls(ordered, totals)

    @property
    def n(self) -> int:
        return int(self.people(len(self.keys)))

    def people(self, first_keys: Any) -> Any:
        """How many people so many of the first keys stand for. Arrays work too."""
        return first_keys if self.totals is None else self.totals[first_keys]

    def below(self, points: Any) -> Any:
        """How many people lie below each point."""
        return self.people(self.keys.searchsorted(points, "left"))

    def up_to(self, points: Any) -> Any:
        """How many people lie at or below each point."""
        return self.people(self.keys.searchsorted(points, "right"))

    def key_at(self, rank: int) -> float:
        """The paper's x_rank, with x_0 = -inf and x_(n+1) = inf."""
        row = rank if self.totals is None else self.totals.searchsorted(rank)
        if not 1 <= row <= len(self.keys):
            return -math.inf if row < 1 else math.inf
        key: float = self.keys[row - 1]
        return key


def neighbours(samples: Sequence[Sample], counts: Sequence[int]) -> tuple[float, float]:
    """The nearest keys on either side of a point that has `counts` of the samples below it."""
    pairs = list(zip(samples, counts, strict=True))
    below = max(sample.key_at(count) for sample, count in pairs)
    return below, min(sample.key_at(count + 1) for sample, count in pairs)
