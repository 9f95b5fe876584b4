"""A criterion that a researcher gives as a function of the future numbers correct.

It must be monotone: it never fails because one more diagnosis is correct. Then an ordering surely
meets it if it does with each group's fewest possible correct, and may meet it if it does with the
most. So its lower probability is its probability when each group's count has the distribution of
Equation (3) at that group's lower k, and its upper probability likewise. This extension is ours.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core import orderings, own_functions
from npi_exact.core.criterion import Criterion
from npi_exact.core.integers import fraction
from npi_exact.core.own_functions import FunctionOfCounts, call_text
from npi_exact.errors import InputError, option_context, short_repr


@dataclass(frozen=True)
class OwnCriterion:
    """A criterion as a table: `is_met[i, j, ...]` with i, j, ... correct among each group's `m`."""

    m: tuple[int, ...]
    name: str
    _table: bytes = field(repr=False)
    # Unlike the paper's criterion, it has no required count for each group.
    required = None

    @property
    def is_met(self) -> NDArray[np.bool_]:
        return np.frombuffer(self._table, dtype=bool).reshape([size + 1 for size in self.m])

    @property
    def is_constant(self) -> bool:
        """Whether the criterion is always met, or never.

        It is monotone, so it is enough to compare no correct diagnosis with all of them.
        """
        return self._table[0] == self._table[-1]

    @cached_property
    def least_of_last(self) -> NDArray[np.intp]:
        """The least count in the last group that meets the criterion, or m + 1 if none does.

        It is an array, indexed by the other groups' counts.
        """
        return np.asarray(np.count_nonzero(~self.is_met, axis=-1))

    @cached_property
    def pivotal(self) -> list[tuple[NDArray[np.intp], ...]]:
        """For each group, the counts at which it fails, but is met with one more of that group."""
        return [np.nonzero(np.diff(self.is_met, axis=group)) for group in range(len(self.m))]

    def probability(self, n: Sequence[int], k: Sequence[Fraction | int]) -> Fraction:
        """The probability of meeting it, if each group is correct in k of its n + 1 intervals.

        Between whole k, the probability is interpolated linearly in each group in turn.
        """
        *others, last = map(_orderings_by_count, n, self.m, k)
        # Given the other groups' counts, the last must reach `least_of_last`. Then sum over those
        # counts, a group at a time, weighted by their orderings.
        at_least = np.append(last[::-1].cumsum()[::-1], 0)
        meeting: Any = at_least[self.least_of_last]
        for group in reversed(others):
            meeting = meeting @ group
        return fraction(meeting, math.prod(group.sum() for group in (*others, last)))


AnyCriterion: TypeAlias = Criterion | OwnCriterion


@lru_cache(maxsize=256)
def _orderings_by_count(n: int, m: int, k: Fraction | int) -> NDArray[Any]:
    """The orderings with 0, ..., m future values in k intervals.

    For a fraction k they are interpolated between its two neighbours, and multiplied by its
    denominator to stay whole.
    """
    whole, part = divmod(k.numerator, k.denominator)
    counts = np.array(orderings.count_distribution(n, m, whole), dtype=object)
    if not part:
        return counts
    return np.asarray(counts * (k.denominator - part) + _orderings_by_count(n, m, whole + 1) * part)


@option_context("criterion")
def tabulated(
    function: FunctionOfCounts | OwnCriterion,
    sweep: Sequence[tuple[int, ...]],
    observed: Iterable[tuple[int, ...]],
) -> list[OwnCriterion]:
    """The function's table for each m, for tests with the `observed` sizes.

    A batch passes on the table that it has made.
    """
    if isinstance(function, OwnCriterion):
        return [function]
    if not callable(function):
        raise InputError(f"a criterion is a function of (correct, m), not {short_repr(function)}")
    limits.check_criterion_cells([math.prod(size + 1 for size in m) for m in sweep])
    for n in observed:
        for past, future in zip(n, max(sweep), strict=True):
            limits.check_fraction_size(past, future, future + 1, "take a smaller m")
    criteria = [_tabulated(function, m) for m in sweep]
    if all(criterion.is_constant for criterion in criteria):
        m, is_met = sweep[-1], criteria[-1].is_met.any()
        extreme = call_text(function, (0,) * len(m) if is_met else m, m)
        raise InputError(
            f"the criterion does not depend on the diagnoses: even {extreme} is {is_met}"
        )
    return criteria


def _tabulated(function: FunctionOfCounts, m: tuple[int, ...]) -> OwnCriterion:
    """Call the function at every tuple of counts up to m, and check that it is monotone."""
    ranges = [range(size + 1) for size in m]
    answers = own_functions.answers(function, product(*ranges), m)
    if not set(map(type, answers)) <= {bool, np.bool_}:
        calls = zip(product(*ranges), answers, strict=True)
        correct, answer = next(call for call in calls if not isinstance(call[1], bool | np.bool_))
        raise InputError(
            f"a criterion returns True or False, but {call_text(function, correct, m)} is"
            f" {short_repr(answer)}"
        )
    criterion = OwnCriterion(m, own_functions.description(function), np.array(answers).tobytes())
    for group, step in enumerate(np.eye(len(m), dtype=int)):
        if (falls := np.diff(criterion.is_met.view(np.int8), axis=group) < 0).any():
            fewer = np.argwhere(falls)[0]
            met, failed = (call_text(function, tuple(x.tolist()), m) for x in (fewer, fewer + step))
            raise InputError(
                f"a criterion must not fail because one more diagnosis is correct, but {met} is"
                f" True and {failed} is False. For such an event, see npi_exact.events"
            )
    return criterion
