"""An ordinal scale, on which a future value is one of the grades and never lies between two."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi_exact.core import parsing
from npi_exact.errors import InputError, listed, short_repr


def _grade(value: Any) -> Any:
    """A label as it is, and a number exactly."""
    if isinstance(value, Number) and not isinstance(value, bool):
        return parsing.exact(value, "a grade")
    if not isinstance(value, Hashable):
        raise InputError(f"a grade is a number or a label, not {short_repr(value)}")
    return value


class Grades:
    """The `levels` of a scale from the lowest. A grade's *rank* is its place in them, from 0."""

    def __init__(self, levels: Iterable[Any]) -> None:
        if isinstance(levels, str | set | frozenset):
            raise InputError(f"give the levels as a list from the lowest, not {short_repr(levels)}")
        self.levels = tuple(map(_grade, parsing.as_list(levels, "the levels")))
        self._ranks = {level: rank for rank, level in enumerate(self.levels)}
        if len(self._ranks) < max(len(self.levels), 1):
            raise InputError(f"the levels must name each grade once, not {self._listed or 'none'}")
        self.are_numbers = all(isinstance(level, Fraction) for level in self.levels)
        if self.are_numbers and self.levels != tuple(sorted(self.levels)):
            raise InputError(f"levels that are numbers must rise, unlike {self._listed}")

    @property
    def _listed(self) -> str:
        return listed(self.levels)

    def rank(self, value: Any) -> int:
        """The place of a grade among the levels, from 0."""
        if (rank := self._ranks.get(_grade(value))) is None:
            raise InputError(f"{short_repr(value)} is not among the levels {self._listed}")
        return rank

    def ends(self, data: Iterable[Any]) -> NDArray[np.int64]:
        """The ranks of x_0, ..., x_(n+1): the lowest grade, the sorted data, and the highest."""
        counts = np.zeros(len(self.levels), np.int64)
        try:
            observed = Counter(parsing.as_list(data, "the data"))
        except TypeError:
            raise InputError(f"give the data as a list of grades, not {short_repr(data)}") from None
        for value, count in observed.items():
            counts[self.rank(value)] += count
        ranks = np.arange(len(counts))
        return np.concatenate([ranks[:1], ranks.repeat(counts), ranks[-1:]])

    def count_below(self, value: Any, inclusive: bool) -> int:
        """How many grades lie below a value, or also at it. A number need not be a grade."""
        if not self.are_numbers:
            return self.rank(value) + inclusive
        number = parsing.exact_or_infinite(value, "what a grade is compared with")
        return (bisect_right if inclusive else bisect_left)(self.levels, number)


def grades_of(levels: Iterable[Any] | None, support: Any) -> Grades | None:
    """The ordinal scale with these `levels`, or None for a continuous scale."""
    if levels is not None and parsing.support_ends(support) != [-np.inf, np.inf]:
        raise InputError("give levels or a support, not both: the levels have the scale's ends")
    return None if levels is None else Grades(levels)
