"""From a test's results to keys that sort as they do."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi_exact.arithmetic.integers import plain
from npi_exact.errors import InputError
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import Reading
from npi_exact.studies.sample import Counts, Keys
from npi_exact.studies.values import Indices, Values


def make_marker(
    test: str, groups: Sequence[Values], decreasing: bool, weights: tuple[Counts, ...] | None
) -> Marker:
    """The marker takes over the groups' arrays, which have nothing missing."""
    keys = [group.floats for group in groups]
    levels: Sequence[Fraction | Reading] | None = None
    if grades := groups[0].grades:
        levels = [Reading(Fraction(rank), label=label) for rank, label in enumerate(grades)]
    elif any(group.exact is not None for group in groups) or len({k.dtype for k in keys}) > 1:
        levels, ranks = _ranks(test, Values.joined(groups))
        keys = np.split(ranks, np.cumsum([len(group) for group in groups[:-1]]))
    if decreasing:
        keys = [np.negative(group, out=group) for group in keys]
    return Marker(tuple(keys), decreasing, levels, weights)


@dataclass(frozen=True, eq=False)
class _Levels(Sequence[Fraction | Reading]):
    """Distinct results in order. Few are ever shown, so each becomes a fraction when asked for."""

    values: Values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        level = self.values[index]
        return level if isinstance(level, Reading) else plain(level)


def _ranks(test: str, values: Values) -> tuple[_Levels | None, Keys]:
    """The distinct results in order, and each one's place among them.

    Rounding to the nearest float keeps their order, so only those that share a float are compared.
    """
    if values.exact is None or not np.not_equal(values.exact, None).any():  # type: ignore[call-overload]
        return None, values.floats
    _tie_limits(values.floats, values.exact)
    order = np.argsort(values.floats)
    floats = values.floats[order]
    is_new = np.append(True, floats[1:] != floats[:-1])
    tied = np.flatnonzero(~is_new & np.isfinite(floats))
    unsure = tied[values.exact[order[tied]] != values.exact[order[tied - 1]]]
    for shared in np.unique(floats[unsure]):
        start, stop = floats.searchsorted(shared), floats.searchsorted(shared, "right")
        order[start:stop], is_new[start + 1 : stop] = _settle(values, order[start:stop])
    ranks = np.empty(len(order))
    ranks[order] = is_new.cumsum() - 1
    levels = _Levels(values.take(order[is_new]))
    _check_limits(test, levels)
    return levels, ranks


def _tie_limits(floats: Keys, exact: NDArray[np.object_]) -> None:
    """Of several limits of detection on one side, the widest holds for all."""
    for end, widest in ((-np.inf, max), (np.inf, min)):
        if (beyond := floats == end).any():
            exact[beyond] = widest({id(limit): limit for limit in exact[beyond]}.values())


def _settle(values: Values, rows: Indices) -> tuple[Indices, NDArray[np.bool_]]:
    """The rows in the exact order of their results, and whether each differs from the last."""
    results = np.array([values[row] for row in rows.tolist()], object)
    order = np.argsort(results)
    return rows[order], results[order[1:]] != results[order[:-1]]


def _check_limits(test: str, levels: _Levels) -> None:
    for pair in (levels[:2], levels[-2:]) if len(levels) > 1 else ():
        low, high = (level if isinstance(level, Reading) else Reading(level) for level in pair)
        if low > high:
            raise InputError(f"test {test!r} has both {low} and {high}: their order is unknown")
