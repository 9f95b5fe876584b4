"""Scores of the correct counts that are no product or sum over the groups.

One is the bound of a researcher's own criterion, and the other their own function. Each gives
*losses* in floating point, which rule out most choices, and exact ranks to settle the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any, Protocol

import numpy as np

from npi_exact import limits
from npi_exact.core import own_functions
from npi_exact.core.arithmetic import sortable
from npi_exact.core.own_criterion import OwnCriterion
from npi_exact.core.own_functions import FunctionOfCounts, call_text
from npi_exact.data.study import Counts
from npi_exact.errors import InputError, short_repr
from npi_exact.floats import own_criterion
from npi_exact.floats.log_tails import plus_error_bound
from npi_exact.floats.tails import Floats

# An array of all losses is worth making if a request is for this share of it.
_WORTH_A_TABLE = 1 / 64


class CountScore(Protocol):
    """`correct` has an array of counts for each group. The arrays broadcast together."""

    def losses(self, correct: Sequence[Counts]) -> Floats:
        """Numbers that fall as the score rises."""

    def most_allowed(self, least: Floats) -> Floats:
        """The largest loss whose score may be as good as that of the `least`."""

    def ranks(self, correct: Counts) -> Counts:
        """For each column of counts, a whole number that compares as its exact score does."""


class CriterionBound:
    """The lower or upper probability of a criterion. A group with s correct has k = s + shift."""

    def __init__(self, criterion: OwnCriterion, n: tuple[int, ...], shifts: Sequence[int]) -> None:
        self._criterion, self._n, self._shifts = criterion, n, shifts
        self._table: Floats | None = None
        self._exact = cache(lambda k: sortable(criterion.probability(n, k)))

    def losses(self, correct: Sequence[Counts]) -> Floats:
        """The negative logarithm of the bound at each tuple of counts.

        A request that is large beside the table of all tuples has that table made. Otherwise each
        distinct tuple is worked out alone.
        """
        criterion, n, tuples = self._criterion, self._n, np.broadcast(*correct)
        cells = math.prod(max(sizes) + 1 for sizes in zip(n, criterion.m, strict=True))
        if self._table is None and cells <= min(limits.SCORE_TABLE, tuples.size / _WORTH_A_TABLE):
            every_count = [np.arange(size + 1) for size in n]
            self._table = own_criterion.on_grid(criterion, n, self._intervals(every_count))
        if self._table is not None:
            return self._table.take(_places(correct, n))
        counts, which = distinct_columns(_as_columns(correct))
        losses = own_criterion.at_each(criterion, n, self._intervals(list(counts)))
        return losses.take(which).reshape(tuples.shape)

    def most_allowed(self, least: Floats) -> Floats:
        return np.where(np.isinf(least), np.inf, plus_error_bound(least, sum(self._criterion.m)))

    def ranks(self, correct: Counts) -> Counts:
        """Ranks of the exact bounds. A loss of 0 or infinity shows that one is exactly 1 or 0."""
        counts, which = distinct_columns(correct)
        losses = self.losses(list(counts))
        exact = (losses == 0).astype(int).astype(object)
        is_between = (losses > 0) & (losses < np.inf)
        intervals = np.transpose(self._intervals(list(counts[:, is_between]))).tolist()
        exact[is_between] = [self._exact(tuple(k)) for k in intervals]
        return _dense_ranks(exact).take(which)

    def _intervals(self, correct: Sequence[Counts]) -> list[Counts]:
        return [s + shift for s, shift in zip(correct, self._shifts, strict=True)]


@dataclass(eq=False)
class FunctionScore:
    """A function of the correct counts and the groups' sizes. It is called once for each tuple.

    Rounding to a float never swaps two values, so a larger loss surely has a smaller value.
    """

    function: FunctionOfCounts | None
    n: tuple[int, ...]
    values: dict[tuple[int, ...], Any] = field(default_factory=dict)
    # The losses of all tuples, with NaN for those that are not yet known.
    _table: Floats | None = field(default=None, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle cannot hold a lambda, so it has only the values."""
        return FunctionScore, (None, self.n, self.values)

    def losses(self, correct: Sequence[Counts]) -> Floats:
        """The function's values as floats, negated. A large request keeps them in a table."""
        tuples, shape = np.broadcast(*correct), [size + 1 for size in self.n]
        is_worth = math.prod(shape) <= min(limits.SCORE_TABLE, tuples.size / _WORTH_A_TABLE)
        if self._table is None and is_worth:
            self._table = np.full(math.prod(shape), np.nan)
        if self._table is None:
            counts, which = distinct_columns(_as_columns(correct))
            return self._rounded(counts).take(which).reshape(tuples.shape)
        places = _places(correct, self.n)
        if np.isnan((losses := self._table.take(places)).min()):
            new = np.unique(places[np.isnan(losses)])
            self._table[new] = self._rounded(np.array(np.unravel_index(new, shape)))
            losses = self._table.take(places)
        return losses

    def most_allowed(self, least: Floats) -> Floats:
        return least

    def ranks(self, correct: Counts) -> Counts:
        counts, which = distinct_columns(correct)
        return _dense_ranks(np.array(self._values_at(counts), dtype=object)).take(which)

    def _rounded(self, counts: Counts) -> Floats:
        return -np.array(list(map(_nearest_float, self._values_at(counts))))

    def _values_at(self, counts: Counts) -> list[Any]:
        """The function's value at each column of counts, checked to be a number, and kept."""
        tuples = list(zip(*counts.tolist(), strict=True))
        if new := [correct for correct in tuples if correct not in self.values]:
            if self.function is None:
                raise InputError(
                    "this needs the thresholds' function, which a pickle does not keep"
                )
            answers = own_functions.answers(self.function, new, self.n)
            for correct, answer in zip(new, answers, strict=True):
                if (
                    isinstance(answer, bool)
                    or not isinstance(answer, Real | Decimal)
                    or answer != answer
                ):
                    call = call_text(self.function, correct, self.n)
                    raise InputError(f"a rule returns a number, but {call} is {short_repr(answer)}")
                self.values[correct] = answer.item() if isinstance(answer, np.generic) else answer
        return [self.values[correct] for correct in tuples]


def _nearest_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _places(correct: Sequence[Counts], n: Sequence[int]) -> Counts:
    """Where these counts stand in a flat table of all tuples."""
    places = correct[0]
    for s, size in zip(correct[1:], n[1:], strict=True):
        places = places * (size + 1)
        places += s
    return places


def _as_columns(correct: Sequence[Counts]) -> Counts:
    """Each group's counts, broadcast together, as one row for each group."""
    return np.reshape(np.broadcast_arrays(*correct), (len(correct), -1))


def _dense_ranks(values: Any) -> Counts:
    """Each value's place among the distinct values, from the least."""
    rank = {value: place for place, value in enumerate(sorted(set(values)))}
    return np.array([rank[value] for value in values], dtype=np.int64)


def distinct(columns: Counts) -> tuple[list[tuple[int, ...]], Counts]:
    """The different columns of an array as tuples, and which of them each column is."""
    unique, which = distinct_columns(columns)
    return list(zip(*unique.tolist(), strict=True)), which


def distinct_columns(columns: Counts) -> tuple[Counts, Counts]:
    """The different columns of an array as an array, and which of them each column is."""
    unique, which = np.unique(_codes(columns), return_inverse=True)
    examples = np.empty_like(unique)
    examples[which] = np.arange(len(which))
    return columns.take(examples, axis=1), which


def first_of_each(columns: Counts) -> Counts:
    """The place of each different column of an array, in their lexicographic order."""
    return np.asarray(np.unique(_codes(columns), return_index=True)[1])


def _codes(columns: Counts) -> Counts:
    """A number for each column of counts. They sort as the columns do."""
    codes = np.zeros(columns.shape[1], dtype=np.int64)
    for row in columns:
        if codes.max(initial=0) >> 31:  # Renumber, to make room for the next row.
            codes = np.unique(codes, return_inverse=True)[1].astype(np.int64)
        codes = codes * (row.max(initial=0) + 1) + row
    return codes
