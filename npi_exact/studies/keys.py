"""From a test's results to keys that sort as they do."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from npi_exact.arithmetic.integers import fast_fraction, plain
from npi_exact.arithmetic.parsing import shortest_decimal
from npi_exact.errors import InputError
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import Reading, Value
from npi_exact.studies.sample import Keys

Results: TypeAlias = Keys | Sequence[Value]


def make_marker(test: str, groups: Sequence[Results], decreasing: bool) -> Marker:
    arrays = [_as_floats(group) for group in groups]
    levels = None
    if (
        any(array is None for array in arrays)
        or len({a.dtype for a in arrays if a is not None}) > 1
    ):
        levels, keys = _ranks(test, groups)
    else:
        keys = [array for array in arrays if array is not None]
    oriented = [np.negative(group) if decreasing else group.copy() for group in keys]
    return Marker(tuple(oriented), decreasing, levels)


def _as_floats(group: Results) -> Keys | None:
    if isinstance(group, np.ndarray):
        return group
    return np.array(group) if set(map(type, group)) == {float} else None


def _ranks(test: str, groups: Sequence[Results]) -> tuple[list[Fraction | Reading], list[Keys]]:
    """The distinct values in order, and each result's place among them."""
    values = [value for group in groups for value in group]
    censored = {value for value in values if isinstance(value, Reading)}
    measured = [
        fast_fraction(value if isinstance(value, Fraction) else shortest_decimal(value))
        for value in values
        if not isinstance(value, Reading)
    ]
    distinct, places = np.unique(np.array(measured, dtype=object), return_inverse=True)
    # Of several limits on one side, the widest holds for all.
    floor = sorted(value for value in censored if value.side < 0)[-1:]
    ceiling = sorted(value for value in censored if value.side > 0)[:1]
    inner = [Reading(plain(value)) for value in (*distinct[:1], *distinct[-1:])]
    ends = [*floor, *inner, *ceiling]
    for low, high in (ends[:2], ends[-2:]) if len(ends) > 1 else ():
        if low > high:
            raise InputError(f"test {test!r} has both {low} and {high}: their order is unknown")

    levels = [*floor, *distinct, *ceiling]
    sides = np.array([value.side if isinstance(value, Reading) else 0 for value in values])
    ranks = np.where(sides > 0, len(levels) - 1.0, 0.0)
    ranks[sides == 0] = places + len(floor)
    return levels, np.split(ranks, np.cumsum([len(group) for group in groups[:-1]]))
