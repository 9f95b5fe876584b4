"""Thresholds as gaps between observations, and as values that can be typed back in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from npi_exact.core.criterion import Rule, comma_list
from npi_exact.core.decimals import shortest_in_middle
from npi_exact.data.names import NameIndex
from npi_exact.data.readings import HIGHEST, LOWEST, Reading
from npi_exact.data.study import Keys, Marker
from npi_exact.errors import InputError, listed, option, short_repr
from npi_exact.floats.tails import Floats

# A lone < or > is a limit of detection.
_INCLUSIVE = re.compile(r"\s*([<>]=|[≤≥])(.*)")


@dataclass(frozen=True)
class Threshold:
    """A threshold: a gap between observations, and a value that stands for it.

    Every value in the gap classifies the data alike. All are in the test's own units.

    Attributes
    ----------
    low, high : Reading or None
        The gap's ends, which are neighbouring values of the two groups that the threshold
        separates. An unbounded end is None.
    value : Reading
        The value that was given, or else the shortest decimal in the gap's middle tenth.
    texts : tuple of str
        `low`, `high` and `value` as they are typed.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.compare({"A": [[10, 22.5], [101, 130]]}, m=1, proportions=1)
    >>> result.performance("A").thresholds[0].texts
    ('22.5', '101', '60')
    """

    low: Reading | None
    high: Reading | None
    value: Reading

    @cached_property
    def texts(self) -> tuple[str | None, str | None, str]:
        low, high = (None if end is None else str(end) for end in (self.low, self.high))
        return low, high, str(self.value)


class Cut(NamedTuple):
    """A test's thresholds, and how many of each group they classify correctly."""

    thresholds: tuple[Threshold, ...]
    correct: tuple[int, ...]


def cut_after(marker: Marker, rule: Rule, below: list[tuple[int, int]]) -> Cut:
    """The cut whose thresholds have these counts of their two groups at or below them."""
    gaps = list(map(marker.neighbours, rule.sides, below))
    return Cut(thresholds_in(marker, gaps), rule.correct(below, marker.n))


def thresholds_in(marker: Marker, gaps: Sequence[tuple[Reading, Reading]]) -> tuple[Threshold, ...]:
    """The thresholds that stand for gaps, which are given in the direction of the keys."""
    # Gaps may overlap, and the values must still be in order.
    ceilings = list(accumulate((high for _, high in reversed(gaps)), min))[::-1]
    values = [LOWEST]
    for (low, high), ceiling in zip(gaps, ceilings, strict=True):
        # No value lies between two grades, so the one before the gap stands for it.
        value = low if marker.grades else _between(low, high)
        # If that value would pass a later gap or fall before the last value, take one from the part
        # of the gap that is still in order.
        if ceiling.side < 0 or not values[-1] <= value < ceiling:
            floor = max(low, values[-1])
            value = floor if marker.grades else _between(floor, ceiling)
        values.append(value)
    limits = list(map(marker.oriented, marker.detection_limits))
    return _in_test_units(
        marker, gaps, [_within_detection_limits(limits, value) for value in values[1:]]
    )


def _within_detection_limits(limits: Sequence[Reading], value: Reading) -> Reading:
    """The threshold `value`, or the end of the scale if it is past a limit of detection.

    A number past a limit, even another group's, could not classify a result such as <5.
    """
    for limit in limits:
        if not value.side and limit.side * value.number > limit.side * limit.number:
            return LOWEST if limit.side < 0 else HIGHEST
    return value


def cut_at(test: str, marker: Marker, rule: Rule, given: object) -> Cut:
    """The cut at thresholds given in the test's own units, first group first."""
    name = f"a threshold of {short_repr(test)}"
    # A grade's label may hold commas.
    is_one = _is_grade(marker, given) or (isinstance(given, str) and _INCLUSIVE.match(given))
    typed = []
    for item in [given] if is_one else comma_list(given, "thresholds"):
        match = isinstance(item, str) and not _is_grade(marker, item) and _INCLUSIVE.match(item)
        if not match:
            typed.append(marker.parse_point(_value(item), name))
            continue
        if len(rule.sides) > 1:
            raise InputError(f"{short_repr(item)} says what is positive, which needs one threshold")
        check_sign(test, marker, match[1])
        typed.append(_just_before(marker, marker.parse_point(match[2], name)))
    text = ", ".join(map(str, typed))
    if len(typed) != len(rule.sides):
        raise InputError(
            f"test {short_repr(test)} needs {len(rule.sides)} threshold(s),"
            f" not {len(typed)}: {text}"
        )
    values = [marker.oriented(value) for value in typed]
    if any(first > second for first, second in pairwise(values)):
        order = "fall, as the test is decreasing" if marker.decreasing else "rise"
        raise InputError(
            f"the thresholds of {short_repr(test)} are out of order: {text} must {order}"
        )
    below = [
        (marker.count_up_to(earlier, value), marker.count_up_to(later, value))
        for (earlier, later), value in zip(rule.sides, values, strict=True)
    ]
    gaps = list(map(marker.neighbours, rule.sides, below))
    for value, (low, high) in zip(values, gaps, strict=True):
        # A gap that ends in a result such as >100 does not say on which side that lies.
        if (low.side > 0 or high.side < 0) and not value.is_infinite:
            limit = marker.oriented(low if low.side > 0 else high)
            keys = np.concatenate(marker.keys)
            row = marker.first_row(keys.max() if low.side > 0 else keys.min())
            raise InputError(
                f"{row}test {short_repr(test)} has results {limit}, which may lie on either side of"
                f" the threshold {marker.oriented(value)}"
            )
    return Cut(_in_test_units(marker, gaps, values), rule.correct(below, marker.n))


def recoded(
    test: str, thresholds: Sequence[Threshold], first: Marker, second: Marker
) -> list[object]:
    """The `first` data set's thresholds for a `second`, which may code a binary test otherwise."""
    if first.binary_results and second.binary_results and (first.grades or second.grades):
        low, high = sorted(map(first.oriented, first.binary_results))
        values = (first.oriented(threshold.value) for threshold in thresholds)
        before, after = second.oriented(LOWEST), second.oriented(HIGHEST)
        return [
            before if x < low else binary_threshold(second) if x < high else after for x in values
        ]
    known = NameIndex(map(str, first.grades))
    places = [place for grade in second.grades for place in known.find(str(grade))]
    if places != sorted(places):
        raise InputError(
            f"the grades of {short_repr(test)} were in the order {listed(known.names)} in the first"
            f" data set: give that as {option('levels')}"
        )
    return list(thresholds)


def _is_grade(marker: Marker, given: object) -> bool:
    return isinstance(given, str) and given.strip() in map(str, marker.grades)


def check_sign(test: str, marker: Marker, sign: str) -> None:
    """Refuse a threshold such as ">=5" whose sign contradicts the test's direction.

    The sign says which results are positive.
    """
    if (sign[0] in "<≤") != marker.decreasing:
        side, fact = ("low", "is") if marker.decreasing else ("high", "is not")
        raise InputError(
            f"the sign {sign} contradicts test {short_repr(test)}, whose {side} results are"
            f" positive, as it {fact} named in {option('decreasing')}"
        )


def _just_before(marker: Marker, point: Reading) -> Reading:
    """The threshold past which lie this point and all later ones, in any data."""
    oriented = marker.oriented(point)
    if marker.grades:
        earlier = (grade for grade in map(marker.oriented, marker.grades) if grade < oriented)
        return marker.oriented(max(earlier, default=LOWEST))
    if oriented.side or oriented.is_infinite:
        raise InputError(f"a finite number must follow the sign, not {point}")
    return marker.oriented(Reading(oriented.number, -1))


def _value(given: object) -> object:
    """A given threshold's value. It may be an earlier result's, in Python or from its JSON."""
    if isinstance(given, Threshold):
        return given.value
    return given.get("value", given) if isinstance(given, Mapping) else given


def _in_test_units(
    marker: Marker, gaps: Sequence[tuple[Reading, Reading]], values: Sequence[Reading]
) -> tuple[Threshold, ...]:
    """The thresholds of these gaps and values, with a decreasing test's sign turned back."""
    thresholds = []
    for gap, value in zip(gaps, values, strict=True):
        ends = [None if end.is_infinite else marker.oriented(end) for end in gap]
        low, high = ends[::-1] if marker.decreasing else ends
        thresholds.append(Threshold(low, high, marker.oriented(value)))
    return tuple(thresholds)


def _between(low: Reading, high: Reading) -> Reading:
    """A short threshold, well clear of both: `low` is at or below it, and `high` above it."""
    # No number is known to lie beyond a limit of detection's values.
    if high.side < 0:
        return LOWEST
    if low.side > 0 or low == HIGHEST:
        return HIGHEST
    a, b = low.number, high.number
    if a == b:
        return Reading(a, high.side - 1)
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return Reading(shortest_in_middle(a, b, 10))
    # An unbounded gap has no middle, so any round number at a fair distance will do.
    end = Fraction(b if isinstance(a, float) else a)
    reach = 2 * max(abs(end), Fraction(1))
    segment = (end - reach, end) if isinstance(a, float) else (end, end + reach)
    return Reading(shortest_in_middle(*segment, 2))


# Powers of ten up to this are exact doubles.
_EXACT_POWER = 22


def exact_thresholds(marker: Marker, low: Any, high: Any) -> tuple[Threshold, ...]:
    """One sample's thresholds, from the keys at the ends of its gaps."""
    gaps = [(marker.reading(a), marker.reading(b)) for a, b in zip(low, high, strict=True)]
    return thresholds_in(marker, gaps)


def threshold_values(marker: Marker, low: Keys, high: Keys) -> Floats:
    """The nearest double to each threshold, in the test's own units. Each row is one sample.

    `low` and `high` are the ends of the gaps, with a column for each threshold. The results must be
    plain numbers, as in a batch, with no grades or limits of detection.
    """
    values = _shortest_decimals(low, high)
    # Doubles settle a sample if its decimals are sure and its gaps do not overlap.
    is_certain = np.isfinite(values).all(axis=1) & (high[:, :-1] <= low[:, 1:]).all(axis=1)
    values = (-values if marker.decreasing else values) + 0.0  # That turns -0.0 into 0.0.

    @cache
    def exactly(lows: tuple[float, ...], highs: tuple[float, ...]) -> list[float]:
        return [float(threshold.value) for threshold in exact_thresholds(marker, lows, highs)]

    for row in np.flatnonzero(~is_certain):
        values[row] = exactly(tuple(low[row].tolist()), tuple(high[row].tolist()))
    return values


@np.errstate(all="ignore")
def _shortest_decimals(low: Keys, high: Keys) -> Floats:
    """The shortest decimal in each gap's middle tenth, or NaN if rounding could have swayed it.

    It follows `shortest_in_middle`, in doubles. A multiple is taken only if it is surely in the
    middle tenth and surely the nearest, and passed over only if it is surely outside.
    """
    a, b = low.astype(float), high.astype(float)
    middle, reach = (a + b) / 2, (b - a) / 20
    # An end is within half a unit in its last place of its decimal, and a few roundings follow.
    error = 8 * np.finfo(low.dtype).eps * (abs(a) + abs(b))
    values = np.full(a.shape, np.nan)
    # At most one multiple of this power lies in the middle tenth, and it may be of a higher one.
    power = np.floor(np.log10(reach)) + 2
    is_open = (abs(power) <= _EXACT_POWER - 3) & (reach > 4 * error)
    powers = np.array([float(10**i) for i in range(_EXACT_POWER + 1)])
    power = np.where(is_open, power, 0).astype(int)
    for step in range(4):
        up, down = powers[np.maximum(power - step, 0)], powers[np.maximum(step - power, 0)]
        nearest = np.rint(middle * down / up) * up / down
        distance = abs(nearest - middle)
        is_certain = (distance < reach - error) & (distance < up / down / 2 - error)
        values = np.where(is_open & is_certain, nearest, values)
        is_open &= distance > reach + error
    return values


def positive_result(marker: Marker, thresholds: Sequence[Threshold]) -> Reading | None:
    """A binary test's positive result, if these thresholds are one between its two results."""
    if len(thresholds) != 1 or len(marker.n) != 2 or binary_threshold(marker) is None:
        return None
    low, high = thresholds[0].low, thresholds[0].high
    return None if low is None or high is None else low if marker.decreasing else high


def binary_threshold(marker: Marker) -> object:
    """The threshold of a test with two grades or two values, or of one coded as 0 and 1."""
    if marker.grades:
        negative = marker.grades[-1] if marker.decreasing else marker.grades[0]
        return negative if len(marker.grades) == 2 else None
    low = min(sample.keys[0] for sample in marker.samples)
    high = max(sample.keys[-1] for sample in marker.samples)
    # Some result lies strictly between the least and the largest.
    if any(sample.up_to(low) < sample.below(high) for sample in marker.samples):
        return None
    negative, positive = (marker.oriented(marker.reading(key)) for key in (low, high))
    if negative in (0, 1) and positive in (0, 1):
        return Fraction(1, 2)
    gap = marker.reading(low), marker.reading(high)
    return thresholds_in(marker, [gap])[0] if low < high else None
