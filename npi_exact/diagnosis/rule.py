"""How thresholds assign individuals to groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, TypeAlias

Position: TypeAlias = Literal["first", "middle", "last", "outside"]


@dataclass(frozen=True)
class Rule:
    """Thresholds cut the scale into stretches. `stretches[i]` is the group that the i-th means.

    Ordered groups have (0, 1, 2, ...). With group 0 inside an interval it is (1, 0, 1).
    """

    stretches: tuple[int, ...]

    @classmethod
    def of(cls, groups: int, inside: int | None = None) -> "Rule":
        return cls(tuple(range(groups)) if inside is None else (1 - inside, inside, 1 - inside))

    @cached_property
    def inside(self) -> int | None:
        return self.stretches[1] if self.stretches[0] == self.stretches[-1] else None

    @cached_property
    def sides(self) -> list[tuple[int, int]]:
        """For each threshold, the group before it and the group after it."""
        return list(pairwise(self.stretches))

    @cached_property
    def positions(self) -> tuple[Position, ...]:
        """Where each group's correct results lie on the scale."""
        if self.inside is not None:
            return ("middle", "outside") if self.inside == 0 else ("outside", "middle")
        middles: list[Position] = ["middle"] * (len(self.stretches) - 2)
        return ("first", *middles, "last")

    def correct(self, below: Sequence[tuple[Any, Any]], n: Sequence[int]) -> tuple[Any, ...]:
        """Each group's correct count, from how many of each threshold's two groups lie below it."""
        counts = [0] * len(n)
        counts[self.stretches[-1]] = n[self.stretches[-1]]
        for (earlier, later), (of_earlier, of_later) in zip(self.sides, below, strict=True):
            counts[earlier] = counts[earlier] + of_earlier
            counts[later] = counts[later] - of_later
        return tuple(counts)
