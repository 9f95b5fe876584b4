"""How thresholds assign individuals to groups, and what that makes of each group's bounds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

Bound: TypeAlias = Literal["lower", "upper"]


@dataclass(frozen=True)
class Rule:
    """Thresholds cut the scale into stretches. `stretches[i]` is the group that the i-th means.

    Ordered groups have (0, 1, 2, ...). With group 0 inside an interval it is (1, 0, 1).
    """

    stretches: tuple[int, ...]

    @classmethod
    def of(cls, groups: int, inside: int | None = None) -> "Rule":
        return cls(tuple(range(groups)) if inside is None else (1 - inside, inside, 1 - inside))

    @property
    def inside(self) -> int | None:
        return self.stretches[1] if self.stretches[0] == self.stretches[-1] else None

    @cached_property
    def sides(self) -> list[tuple[int, int]]:
        """For each threshold, the group before it and the group after it."""
        return list(pairwise(self.stretches))

    @cached_property
    def shifts(self) -> dict[Bound, tuple[int, ...]]:
        """For each group, the k of Equation (3) less its number s of correct observations.

        s observations mark out s - 1 whole intervals in a stretch between two thresholds, and s
        in one that runs to an end of the scale. Each threshold cuts one more interval, which
        counts toward the upper probability only.
        """
        groups = range(max(self.stretches) + 1)
        inner, ends = self.stretches[1:-1], (self.stretches[0], self.stretches[-1])
        return {
            "lower": tuple(-inner.count(group) for group in groups),
            "upper": tuple(inner.count(group) + ends.count(group) for group in groups),
        }

    def correct(self, below: list[tuple[int, int]], n: tuple[int, ...]) -> tuple[int, ...]:
        """Each group's correct count, from how many of each threshold's two groups lie below it."""
        counts = [0] * len(n)
        counts[self.stretches[-1]] = n[self.stretches[-1]]
        for (earlier, later), (of_earlier, of_later) in zip(self.sides, below, strict=True):
            counts[earlier] = counts[earlier] + of_earlier
            counts[later] = counts[later] - of_later
        return tuple(counts)
