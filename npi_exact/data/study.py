"""A study: each test's results on ordered groups, person by person and sorted."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core.integers import fast_fraction, plain
from npi_exact.core.lifetimes import Flags
from npi_exact.core.parsing import shortest_decimal
from npi_exact.data import readings
from npi_exact.data.combinations import Combination
from npi_exact.data.names import NameIndex, match_key
from npi_exact.data.readings import MAYBE_RESULTS, MISSING, R_INTEGER_NA, Reading, ResultFormat
from npi_exact.errors import InputError, listed, one_of, short_repr
from npi_exact.frozen import freeze

Keys: TypeAlias = NDArray[np.floating[Any]]
Counts: TypeAlias = NDArray[np.int64]


class Sample(NamedTuple):
    """One group's sorted `keys`. With weights, `totals[i]` counts the people of the first i."""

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

    @property
    def frequencies(self) -> Counts:
        """How many people each key stands for."""
        return np.asarray(np.diff(self.people(np.arange(len(self.keys) + 1))))

    def people(self, first_keys: Any) -> Any:
        """How many people so many of the first keys stand for. Arrays work too.

        Counts get multiplied, so they have 64 bits even where NumPy's indices have 32.
        """
        return np.int64(first_keys) if self.totals is None else self.totals[first_keys]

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


class Lifetimes(NamedTuple):
    """One group's sorted times as `keys`, and which of them are censored."""

    keys: Keys
    is_censored: Flags


def neighbours(samples: Sequence[Sample], counts: Sequence[int]) -> tuple[float, float]:
    """The nearest keys on either side of a point that has `counts` of the samples below it."""
    pairs = list(zip(samples, counts, strict=True))
    below = max(sample.key_at(count) for sample, count in pairs)
    return below, min(sample.key_at(count + 1) for sample, count in pairs)


@dataclass(frozen=True, eq=False)
class Marker:
    """One test's results in every group.

    Only the order of results matters, so each is held as a key that NumPy can sort.
    `keys` has an array for each group, in the people's own order. Keys are compared, never added
    or rounded. They are the user's own floats, or else ranks in `levels`. A decreasing test's keys
    are negated, so that keys always rise with the groups. With `weights`, each key stands for so
    many people, and for at least one. `covered` counts the people whose measured value was tied
    with a limit of detection. If there are such limits, `as_reported` has each person's own number
    or limit, before any was tied with another's; it is infinite for a word. `rows` has the people's
    rows, if they were read from a table. If the results are times, `censored` says which are.
    """

    keys: tuple[Keys, ...] = field(repr=False)
    decreasing: bool
    levels: Sequence[Fraction | Reading] | None = field(default=None, repr=False)
    weights: tuple[Counts, ...] | None = field(default=None, repr=False)
    notation: ResultFormat = field(default_factory=ResultFormat, repr=False)
    covered: int = field(default=0, repr=False)
    as_reported: tuple[Keys, ...] | None = field(default=None, repr=False)
    rows: tuple[NDArray[np.integer[Any]], ...] | None = field(default=None, repr=False)
    censored: tuple[Flags, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for array in (*self.keys, *(self.weights or ()), *(self.censored or ())):
            array.flags.writeable = False

    @cached_property
    def n(self) -> tuple[int, ...]:
        if self.weights is None:
            return tuple(map(len, self.keys))
        return tuple(int(weights.sum()) for weights in self.weights)

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        """Each group's results, sorted."""
        return tuple(map(Sample.of, self.keys, self.weights or [None] * len(self.keys)))

    @cached_property
    def lifetimes(self) -> tuple[Lifetimes, ...]:
        """Each group's times in order, person by person. Events come before censorings."""
        groups = []
        for group, keys in enumerate(self.keys):
            limits.check_limit(
                self.n[group], limits.CENSORED_PEOPLE, "a group has at most {} times"
            )
            flags = self.censored[group] if self.censored else np.zeros(len(keys), dtype=bool)
            if self.weights:
                keys, flags = keys.repeat(self.weights[group]), flags.repeat(self.weights[group])
            events, censorings = np.sort(keys[~flags]), np.sort(keys[flags])
            is_censored = np.zeros(len(keys), dtype=bool)
            # A censoring stands after the events up to its time, and the earlier censorings.
            places = events.searchsorted(censorings, "right") + np.arange(len(censorings))
            is_censored[places] = True
            times = np.empty_like(keys)
            times[~is_censored], times[is_censored] = events, censorings
            groups.append(Lifetimes(times, is_censored))
        return tuple(groups)

    def check_times(self, test: str) -> None:
        """Refuse results that cannot be times to an event."""
        faults = {
            "has grades": self.grades,
            "has limits of detection": self.detection_limits,
            "is decreasing": self.decreasing,
        }
        for fault in filter(faults.__getitem__, faults):
            raise InputError(f"{short_repr(test)} cannot be times to an event, as it {fault}")
        if (first := self.reading(key := min(times.min() for times in self.keys))) < 0:
            raise InputError(
                f"{self.first_row(key)}the time {first} of {short_repr(test)} is negative"
            )

    @cached_property
    def grades(self) -> tuple[Reading, ...]:
        """A graded test's levels, lowest first. A measurement has none."""
        first = None if self.levels is None else self.levels[0]
        if not isinstance(first, Reading) or first.label is None or first.side:
            return ()
        return tuple(level for level in self.levels or () if isinstance(level, Reading))

    @property
    def detection_limits(self) -> list[Reading]:
        """The readings, such as `<0.2`, that stand for values beyond what the test can measure."""
        ends = (self.levels[0], self.levels[-1]) if self.levels is not None else ()
        return sorted({level for level in ends if isinstance(level, Reading) and level.side})

    @cached_property
    def binary_results(self) -> tuple[Reading, Reading] | None:
        """The negative and the positive result, if they are 0 and 1, or words like no and yes."""
        if self.grades:
            ranks = [readings.binary_rank(str(grade)) for grade in self.grades]
            return (self.grades[0], self.grades[1]) if ranks == [0, 1] else None
        codes = 0, -1 if self.decreasing else 1
        if self.levels is None and all(np.isin(keys, codes).all() for keys in self.keys):
            return Reading(Fraction(0)), Reading(Fraction(1))
        return None

    def first_row(self, key: float) -> str:
        """How an error about the results with this key begins: `row 7: `, if that is known."""
        if self.rows is None:
            return ""
        has_key = [keys == key for keys in self.keys]
        if self.as_reported:  # Of all who are tied at a limit, those whose own result it is.
            limit = float(self.oriented(self.reading(key)))
            with_reported = zip(has_key, self.as_reported, strict=True)
            has_key = [
                is_tied & ((of_group == limit) | np.isinf(of_group))
                for is_tied, of_group in with_reported
            ]
        rows = np.concatenate(
            [group_rows[of_group] for group_rows, of_group in zip(self.rows, has_key, strict=True)]
        )
        return f"row {rows.min()}: " if len(rows) else ""

    def oriented(self, reading: Reading) -> Reading:
        """A reading turned from the test's own units to the direction of the keys, or back."""
        return -reading if self.decreasing else reading

    def reading(self, key: float) -> Reading:
        """The exact value that a key stands for, in the direction of the keys."""
        if abs(key) == math.inf:
            return Reading(float(key))
        if self.levels is None:
            return Reading(plain(fast_fraction(shortest_decimal(self.keys[0].dtype.type(key)))))
        level = self.levels[abs(int(key))]
        return self.oriented(level if isinstance(level, Reading) else Reading(plain(level)))

    def parse_point(self, value: object, name: str) -> Reading:
        """A point of the scale as a user gives it: a number or, for grades, a label."""
        if not self.grades:
            return readings.parse_threshold(self.notation.without_unit(value), name)
        labels = {str(grade): grade for grade in self.grades}
        labels = labels | {end: Reading(float(end)) for end in ("-inf", "inf") if end not in labels}
        text, names = str(value).strip(), list(labels)
        if names[:2] == ["False", "True"] and match_key(text) in ("0", "1"):
            return self.grades[int(match_key(text))]
        places = NameIndex(names).find(text)
        return labels[names[places[0]] if len(places) == 1 else one_of("grade", text, labels)]

    def parse_result(self, value: object) -> Reading | None:
        """A new result, read as the study's own were, or None if it is missing."""
        is_r_na = isinstance(value, int | np.integer) and value == R_INTEGER_NA
        if is_r_na or readings.is_missing(value):
            return None
        text = str(value) if isinstance(value, str | int | float | np.number | Decimal) else None
        if text is not None and not NameIndex(map(str, self.grades)).find(text):
            if not self.grades and (word := self.notation.word(text)):
                return word
            if self.notation.missing.has(text) or match_key(text) in MISSING - MAYBE_RESULTS:
                return None
        if text and (rank := readings.binary_rank(text)) is not None and self.binary_results:
            return self.binary_results[rank]
        if self.grades:
            return self.parse_point(value, "a result")
        parsed = readings.parse_value(self.notation.without_unit(value), "a result")
        if parsed is None or isinstance(parsed, Reading):
            return parsed
        return readings.parse_threshold(parsed, "a result")

    def count_up_to(self, group: int, reading: Reading) -> int:
        """How many of a group lie at or before a reading, in the direction of the keys."""
        sample = self.samples[group]
        first, stop = 0, len(sample.keys)
        if self.levels is None and sample.keys.dtype == float and -1e300 < reading.number < 1e300:
            # Rounding keeps order, so only keys that equal the rounded reading are in doubt.
            near = float(reading.number)
            first, stop = sample.keys.searchsorted([near, math.nextafter(near, math.inf)]).tolist()
        return int(sample.people(bisect_right(sample.keys, reading, first, stop, key=self.reading)))

    def neighbours(self, groups: Sequence[int], counts: Sequence[int]) -> tuple[Reading, Reading]:
        """The nearest values on either side of a point that has `counts` of `groups` below it."""
        below, above = neighbours([self.samples[group] for group in groups], counts)
        return self.reading(below), self.reading(above)


class CorrectCounts(NamedTuple):
    """A test known only by how many of each group it got right."""

    correct: tuple[int, ...]
    n: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Study:
    """Diagnostic tests' results on ordered groups.

    Make one with `study`, `from_counts`, `from_frequencies`, `read` or `datasets.load`.

    Attributes
    ----------
    groups : tuple of str
        The groups' names, in order.
    tests : mapping
        Each test by name: its results, or only its correct counts. Either has the group sizes `n`.
    left_out : int
        How many people were left out of all tests, for a missing result or group.
    notes : tuple of str
        What a user should know about how the data were read. Reports print these.
    source : mapping
        A record of where the data came from, such as a file's name and SHA-256 digest.
    paired : bool
        Whether all tests were made on the same people, and the study knows who is who.
    combinations : mapping
        For each test that `combine` added, its `Combination`.
    markers : dict
        The `tests` that have their results.
    decreasing : list of str
        The tests whose values fall from the first group to the last.

    Examples
    --------
    >>> import npi_exact as npi
    >>> study = npi.study({"CK": [[20, 28, None], [41, 167]], "H": [[7, 8, 9], [8, 11]]})
    >>> study.tests["H"].n, study.left_out, study.paired
    ((2, 2), 1, True)
    """

    groups: tuple[str, ...]
    tests: Mapping[str, Marker | CorrectCounts]
    left_out: int = 0
    notes: tuple[str, ...] = ()
    source: Mapping[str, Any] = field(default_factory=dict)
    paired: bool = False
    combinations: Mapping[str, Combination] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tests", freeze(self.tests))
        object.__setattr__(self, "source", freeze(self.source))
        object.__setattr__(self, "combinations", freeze(self.combinations))

    @property
    def markers(self) -> dict[str, Marker]:
        """The tests that have their data."""
        return {name: test for name, test in self.tests.items() if isinstance(test, Marker)}

    @property
    def decreasing(self) -> list[str]:
        """The tests whose values fall from the first group to the last."""
        return [name for name, marker in self.markers.items() if marker.decreasing]

    @property
    def _is_censored(self) -> bool:
        return any(marker.censored for marker in self.markers.values())

    @property
    def _fitted_combinations(self) -> list[str]:
        """The combinations whose weights were fitted to these very data."""
        return [name for name, combination in self.combinations.items() if combination.is_fitted]

    @property
    def _single_tests(self) -> list[str]:
        return [test for test in self.tests if test not in self.combinations]

    def marker(self, test: str) -> Marker:
        """Get a test's results, and refuse a test that has only counts.

        Parameters
        ----------
        test : str
            The test's name.

        Returns
        -------
        Marker
            The test's results in each group.
        """
        marker = self.tests[one_of("test", test, self.tests)]
        if isinstance(marker, CorrectCounts):
            raise InputError(
                f"this needs the data of test {short_repr(test)}, not its counts alone"
            )
        return marker

    def __repr__(self) -> str:
        return f"<Study of {listed(self.tests)} in groups {listed(self.groups)}>"
