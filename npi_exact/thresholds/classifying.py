"""Applying thresholds: to a study's own people, and to new results."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.criterion import Rule
from npi_exact.core.leads import Paired
from npi_exact.data.readings import Reading
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError
from npi_exact.thresholds.gaps import Threshold

NO_DIAGNOSIS = -1


def assigned_groups(rule: Rule, keys: Any, cuts: Any) -> NDArray[np.integer[Any]]:
    """The group of each key. A key at or below a cut lies before it.

    The last axis of `cuts` has the thresholds in order. With a row of them for each of many
    samples, the result has a row for each too.

    >>> assigned_groups(Rule.of(3), np.array([1, 2, 3, 4]), np.array([2, 3])).tolist()
    [0, 0, 1, 2]
    """
    first, *rest = (keys > cut[..., np.newaxis] for cut in np.moveaxis(cuts, -1, 0))
    segments: NDArray[np.integer[Any]] = sum(rest, first.astype(np.min_scalar_type(len(rest) + 1)))
    # Around a group inside an interval, the segments alternate between the two groups.
    return segments if rule.inside is None else (segments & 1) ^ rule.segments[0]


def are_right(
    marker: Marker, rule: Rule, thresholds: Sequence[Threshold], group: int
) -> NDArray[np.bool_]:
    """For each person of a group, whether the thresholds assign them to it."""
    counts = (marker.count_up_to(group, marker.oriented(t.value)) for t in thresholds)
    last_keys = [marker.samples[group].key_at(count) for count in counts]
    return np.asarray(assigned_groups(rule, marker.keys[group], np.array(last_keys)) == group)


class _Classified(Protocol):
    @property
    def test(self) -> str: ...

    @property
    def thresholds(self) -> Sequence[Threshold]: ...


def discordance(study: Study, rule: Rule, a: _Classified, b: _Classified) -> tuple[Paired, ...]:
    """In each group of a paired study, how many people only one of two tests gets right."""
    first, second = study.marker(a.test), study.marker(b.test)
    groups = []
    for group, n in enumerate(first.n):
        by_a = are_right(first, rule, a.thresholds, group)
        by_b = are_right(second, rule, b.thresholds, group)
        alone = by_a & ~by_b, by_b & ~by_a
        counts = (x.sum() if first.weights is None else first.weights[group] @ x for x in alone)
        groups.append(Paired(n, *map(int, counts)))
    return tuple(groups)


def diagnoses(
    marker: Marker, rule: Rule, thresholds: Sequence[Threshold], values: Iterable[Any]
) -> list[int]:
    """The group to which each new result is assigned, or `NO_DIAGNOSIS` if it is missing."""
    points = [marker.oriented(threshold.value) for threshold in thresholds]
    if (
        isinstance(values, str)
        or not isinstance(values, Iterable)
        or hasattr(values, "columns")
        or getattr(values, "ndim", 1) != 1
    ):
        raise InputError("give the results to classify as a list, or an array of one dimension")
    if not hasattr(values, "dtype"):
        values = list(values)
        is_floats = set(map(type, values)) == {float}
    else:
        is_floats = "float" in str(values.dtype).lower() and not np.ma.isMaskedArray(values)
    is_plain = is_floats and not marker.grades and not marker.notation.numbers
    # Finite floats are compared all at once. Anything else is read exactly, once for each value.
    if is_plain and not np.isinf(floats := np.asarray(values)).any():
        keys = -floats if marker.decreasing else floats
        cuts = np.array([_last_float(point, keys.dtype) for point in points])
        groups = np.where(np.isnan(keys), np.int64(NO_DIAGNOSIS), assigned_groups(rule, keys, cuts))
        return list(groups.tolist())

    @lru_cache(maxsize=None, typed=True)
    def diagnosis(value: Any) -> int:
        reading = marker.parse_result(value)
        if reading is None:
            return NO_DIAGNOSIS
        return rule.segments[sum(_is_past(marker, reading, point) for point in points)]

    results = list(values)
    if not all(value is np.ma.masked or isinstance(value, Hashable) for value in results):
        raise InputError("give the results to classify as a list of single results")
    return [NO_DIAGNOSIS if value is np.ma.masked else diagnosis(value) for value in results]


@np.errstate(over="ignore")
def _last_float(point: Reading, width: np.dtype[Any]) -> Any:
    """The largest float whose shortest decimal is at or below a point."""
    largest = float(np.finfo(width).max)
    nearest = width.type(max(-largest, min(point.number, largest)))
    while point < nearest and nearest > -math.inf:
        nearest = np.nextafter(nearest, width.type(-math.inf))
    return nearest


def _is_past(marker: Marker, reading: Reading, point: Reading) -> bool:
    """Whether a result lies past a threshold, in the test's direction.

    A result beyond a limit of detection is a range, which must lie on one side.
    """
    oriented = marker.oriented(reading)
    is_past = oriented > point
    # A result such as <5 is not surely past a lower point, nor >5 surely short of a higher one.
    if oriented.side and is_past == (oriented.side < 0) and not point.is_infinite:
        raise InputError(
            f"the result {reading} may lie on either side of the threshold {marker.oriented(point)}"
        )
    return is_past
