"""One test's results, person by person."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from npi_exact.arithmetic.integers import fast_fraction, plain
from npi_exact.arithmetic.parsing import shortest_decimal
from npi_exact.errors import one_of
from npi_exact.studies.readings import Reading, parse_threshold
from npi_exact.studies.sample import Counts, Keys, Sample, neighbours
from npi_exact.studies.spelling import Index, fold


@dataclass(frozen=True, eq=False)
class Marker:
    """Only the order of results matters, so each is held as a key that NumPy can sort.

    `keys` has an array for each group, in the people's own order. Keys are compared, never added
    or rounded. They are the user's own floats, or else ranks in `levels`. A decreasing test's keys
    are negated, so that keys always rise with the groups. With `weights`, each key stands for so
    many people, and for at least one.
    """

    keys: tuple[Keys, ...] = field(repr=False)
    decreasing: bool
    levels: Sequence[Fraction | Reading] | None = field(default=None, repr=False)
    weights: tuple[Counts, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for array in (*self.keys, *(self.weights or ())):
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
    def grades(self) -> tuple[Reading, ...]:
        """A graded test's levels, lowest first. A measurement has none."""
        first = None if self.levels is None else self.levels[0]
        if not isinstance(first, Reading) or first.label is None:
            return ()
        return tuple(level for level in self.levels or () if isinstance(level, Reading))

    @property
    def detection_limits(self) -> list[Reading]:
        """The readings, such as `<0.2`, that stand for values beyond what the test can measure."""
        ends = (self.levels[0], self.levels[-1]) if self.levels is not None else ()
        return sorted({level for level in ends if isinstance(level, Reading) and level.side})

    def oriented(self, reading: Reading) -> Reading:
        """From the test's own units to the direction of the keys, or back."""
        return -reading if self.decreasing else reading

    def reading(self, key: float) -> Reading:
        """The exact value that a key stands for, in the direction of the keys."""
        if abs(key) == math.inf:
            return Reading(float(key))
        if self.levels is None:
            return Reading(plain(fast_fraction(shortest_decimal(self.keys[0].dtype.type(key)))))
        level = self.levels[abs(int(key))]
        return self.oriented(level if isinstance(level, Reading) else Reading(plain(level)))

    def typed(self, value: object, name: str) -> Reading:
        """A point of the scale as a user gives it: a number or, for grades, a label."""
        if not self.grades:
            return parse_threshold(value, name)
        labels = {str(grade): grade for grade in self.grades}
        labels = labels | {end: Reading(float(end)) for end in ("-inf", "inf") if end not in labels}
        text, names = str(value).strip(), list(labels)
        if names[:2] == ["False", "True"] and fold(text) in ("0", "1"):
            return self.grades[int(fold(text))]
        found = Index(names).find(text)
        return labels[names[found[0]] if len(found) == 1 else one_of("grade", text, labels)]

    def count_up_to(self, group: int, reading: Reading) -> int:
        """How many of a group lie at or before a reading, in the direction of the keys."""
        sample = self.samples[group]
        return int(sample.people(bisect_right(sample.keys, reading, key=self.reading)))

    def neighbours(self, groups: Sequence[int], counts: Sequence[int]) -> tuple[Reading, Reading]:
        """The nearest values on either side of a point that has `counts` of `groups` below it."""
        below, above = neighbours([self.samples[group] for group in groups], counts)
        return self.reading(below), self.reading(above)
