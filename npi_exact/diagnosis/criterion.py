"""The future side of a comparison: how many individuals, and how many must be right."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.arithmetic.parsing import Number, proportion, required, several, whole
from npi_exact.errors import InputError, concerning, listed, option, shown
from npi_exact.studies.study import Study

Sweep: TypeAlias = int | str | Iterable[int]
PerGroup: TypeAlias = Literal["n"] | str | Iterable[int]
Proportions: TypeAlias = Number | Iterable[Number]

_RANGE = re.compile(r"(-?\d+)\s*(?:\.\.|:|-)\s*(\d+)")


class Criterion(NamedTuple):
    """In each group, at least `required` of `m` future individuals are diagnosed correctly."""

    m: tuple[int, ...]
    required: tuple[int, ...]

    @classmethod
    def of(cls, m: tuple[int, ...], proportions: Sequence[Fraction]) -> "Criterion":
        return cls(m, tuple(map(required, proportions, m)))


@concerning("m")
def future_sizes(
    study: Study, m: Sweep | None, m_per_group: PerGroup | None
) -> tuple[tuple[int, ...], ...]:
    """For each step of the sweep, the number of future individuals in each group."""
    if (m is None) == (m_per_group is None):
        raise InputError(
            "give the number of future individuals by one of"
            f" {option('m')} and {option('m_per_group')}"
        )
    if m is not None:
        return tuple((size,) * len(study.groups) for size in sweep(m))
    if isinstance(m_per_group, str) and m_per_group.strip() == "n":
        observed = {test.n for test in study.tests.values()}
        if len(observed) > 1:
            raise InputError(f"m = n needs one n for all tests, not {listed(sorted(observed))}")
        m_per_group = observed.pop()
    if isinstance(m_per_group, range):
        raise InputError(f"m per group cannot be {shown(m_per_group)}: give a sweep as m")
    typed = comma_list(m_per_group, "m per group")
    sizes = tuple(whole(size, "m", 1, limits.FUTURE_SIZE) for size in typed)
    if len(sizes) != len(study.groups):
        raise InputError(f"m per group needs {len(study.groups)} sizes, not {listed(sizes)}")
    return (sizes,)


def sweep(m: Sweep, name: str = "m", most: int = limits.FUTURE_SIZE) -> list[int]:
    """The distinct sizes of a sweep, in the order given.

    >>> sweep("1..3, 10")
    [1, 2, 3, 10]
    """
    if isinstance(m, str):
        if re.search(r"\d,0\d\d", m):
            raise InputError(
                f"commas separate values of {name}: {shown(m)} takes no thousands mark"
            )
        items: Iterable[object] = (size for part in m.split(",") for size in _expand(part, name))
    else:
        items = m if isinstance(m, Iterable) and getattr(m, "ndim", 1) != 0 else [m]
    first = list(islice(items, limits.SWEEP_LENGTH + 1))
    limits.admit_sweep(len(first), m)
    if not first:
        raise InputError(f"the sweep {shown(m)} holds no {name}")
    return list(dict.fromkeys(whole(size, name, 1, most) for size in first))


def _expand(part: str, name: str) -> Iterable[object]:
    match = _RANGE.fullmatch(part.strip())
    if not match:
        return [part]
    first, last = (whole(end, name) for end in match.groups())
    if first > last:
        raise InputError(f"the range {shown(part)} of {name} runs backwards")
    return range(first, last + 1)


def comma_list(value: object, name: str) -> list[object]:
    """A list of numbers, given as one or typed as on the command line."""
    return list(value.split(",")) if isinstance(value, str) else several(value, name)


@concerning("proportions")
def parse_proportions(value: Proportions, groups: int) -> tuple[Fraction, ...]:
    """One proportion per group. A single one stands for all."""
    given = comma_list(value, "proportions")
    if len(given) not in (1, groups):
        raise InputError(
            f"{groups} groups need 1 or {groups} proportions, not {len(given)}: {listed(given)}"
        )
    return tuple(map(proportion, given)) * (groups // len(given))
