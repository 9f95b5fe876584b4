"""The decision rule that assigns individuals to groups, and the criterion that it must meet."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.core.parsing import Number, as_list, proportion, required, whole
from npi_exact.errors import InputError, listed, option_context, short_repr

Position: TypeAlias = Literal["first", "middle", "last", "outside"]
Sweep: TypeAlias = int | str | Iterable[int]
PerGroup: TypeAlias = Literal["n"] | str | Iterable[int]
Proportions: TypeAlias = Number | Iterable[Number]

_RANGE = re.compile(r"(-?\d+)\s*(?:\.\.|:|-)\s*(\d+)")


@dataclass(frozen=True)
class Rule:
    """Thresholds cut the scale into segments. `segments[i]` is the group that the i-th means.

    Ordered groups have (0, 1, 2, ...). With group 0 inside an interval it is (1, 0, 1).
    """

    segments: tuple[int, ...]

    @classmethod
    def of(cls, groups: int, inside: int | None = None) -> "Rule":
        """The rule for ordered `groups`, or for two of which one lies `inside` an interval."""
        return cls(tuple(range(groups)) if inside is None else (1 - inside, inside, 1 - inside))

    @cached_property
    def inside(self) -> int | None:
        """The group that lies between two segments of the other, if there is one."""
        return self.segments[1] if self.segments[0] in self.segments[2:] else None

    @cached_property
    def sides(self) -> list[tuple[int, int]]:
        """For each threshold, the group before it and the group after it."""
        return list(pairwise(self.segments))

    @cached_property
    def positions(self) -> tuple[Position, ...]:
        """Where each group's correct results lie on the scale."""
        if self.inside is not None:
            return ("middle", "outside") if self.inside == 0 else ("outside", "middle")
        middles: list[Position] = ["middle"] * (len(self.segments) - 2)
        return ("first", *middles, "last")

    def correct(self, below: Sequence[tuple[Any, Any]], n: Sequence[int]) -> tuple[Any, ...]:
        """Each group's correct count, from how many of each threshold's two groups lie below it."""
        # A segment holds its group's count below its end, less that below its start.
        ends = [*(of_earlier for of_earlier, _ in below), n[self.segments[-1]]]
        counts = [ends[0], *(end - start for end, (_, start) in zip(ends[1:], below, strict=True))]
        if self.inside is not None:
            inside, outside = counts[1], counts[0] + counts[2]
            return (inside, outside) if self.inside == 0 else (outside, inside)
        return tuple(counts)


class Criterion(NamedTuple):
    """In each group, at least `required` of `m` future individuals are diagnosed correctly."""

    m: tuple[int, ...]
    required: tuple[int, ...]

    @classmethod
    def of(cls, m: tuple[int, ...], proportions: Sequence[Fraction]) -> "Criterion":
        """The criterion that requires each group's proportion of its m, rounded up."""
        return cls(m, tuple(map(required, proportions, m)))


def sweep(m: Sweep, name: str = "m", most: int = limits.FUTURE_SIZE) -> list[int]:
    """The distinct sizes of a sweep, in the order given.

    >>> sweep("1..3, 10")
    [1, 2, 3, 10]
    """
    if isinstance(m, str):
        if re.search(r"\d,0\d\d", m):
            raise InputError(
                f"commas separate values of {name}: {short_repr(m)} takes no thousands mark"
            )
        items: Iterable[object] = (size for part in m.split(",") for size in _expand(part, name))
    else:
        items = m if isinstance(m, Iterable) and getattr(m, "ndim", 1) != 0 else [m]
    first = list(islice(items, limits.SWEEP_LENGTH + 1))
    limits.check_sweep_length(len(first), m)
    if not first:
        raise InputError(f"the sweep {short_repr(m)} holds no {name}")
    return list(dict.fromkeys(whole(size, name, 1, most) for size in first))


def _expand(part: str, name: str) -> Iterable[object]:
    """The sizes in one part of a sweep: those of a range such as "1..3", or a single one."""
    match = _RANGE.fullmatch(part.strip())
    if not match:
        return [part]
    first, last = (whole(end, name) for end in match.groups())
    if first > last:
        raise InputError(f"the range {short_repr(part)} of {name} runs backwards")
    return range(first, last + 1)


def comma_list(value: object, name: str) -> list[object]:
    """A list of numbers, given as one or typed as on the command line."""
    return list(value.split(",")) if isinstance(value, str) else as_list(value, name)


def for_each_group(value: object, groups: int, name: str) -> list[object]:
    """One item for each group, from a list of them or from a single one that stands for all."""
    given = comma_list(value, name)
    if len(given) not in (1, groups):
        raise InputError(
            f"{groups} groups need 1 or {groups} {name}, not {len(given)}: {listed(given)}"
        )
    return given * (groups // len(given))


@option_context("proportions")
def parse_proportions(value: Proportions, groups: int) -> tuple[Fraction, ...]:
    """The proportion that each group requires."""
    return tuple(map(proportion, for_each_group(value, groups, "proportions")))
