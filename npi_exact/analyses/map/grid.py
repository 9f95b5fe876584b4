"""All cells of a map at once. Doubles sort them into kinds, and integers judge one of each kind.

`floats.costs` has the error that the doubles allow for. A cell that they cannot place is a kind of
its own.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.floats.costs import allowance, costs
from npi_exact.floats.tails import Floats
from npi_exact.progress import tracked
from npi_exact.studies.sample import Counts
from npi_exact.thresholds.candidates import corners
from npi_exact.thresholds.choosing import Chooser

# With larger tables of costs, a search for each cell is the quicker way.
_LARGEST_TABLE = 10**7
_UNCLEAR = 3


class _Factor(NamedTuple):
    """One group's part of a bound: its n, and in each cell its k and the cost of that."""

    n: int
    k: Counts
    cost: Floats


class Grid:
    """The cells' `criteria` run through the first two groups' required counts. The rest stay."""

    def __init__(self, plan: DiagnosisPlan, criteria: Sequence[Criterion]) -> None:
        self._plan, self._criteria = plan, criteria
        self._m, self._fixed = criteria[0].m, criteria[0].required[2:]
        self.shape = self._m[:2]
        self._tables: dict[tuple[int, int], Floats] = {}

    def bounds(self, chooser: Chooser) -> list[list[_Factor]] | None:
        """A test's lower and upper probability in every cell, group by group, if that is quick."""
        if max(chooser.n) * max(self.shape) > _LARGEST_TABLE:
            return None
        correct = self._correct(chooser)
        v, w = np.indices(self.shape)
        rows = [v, w, *[np.zeros_like(v)] * len(self._fixed)]
        bounds = []
        for intervals in equations.intervals(self._plan.rule, list(correct)):
            factors = []
            for group, (n, k) in enumerate(zip(chooser.n, intervals, strict=True)):
                k = k.clip(0, n + 1)
                factors.append(_Factor(n, k, self._table(group, n)[rows[group], k]))
            bounds.append(factors)
        return bounds

    def kinds(self, a: list[list[_Factor]] | None, b: list[list[_Factor]] | None) -> Counts:
        """A number for each cell. Two tests' bounds lie in the same order where it is the same."""
        own_kinds = -1 - np.arange(math.prod(self.shape))
        if a is None or b is None:
            return own_kinds
        signs = np.array([_signs(mine, theirs).ravel() for mine in a for theirs in b])
        return np.where((signs == _UNCLEAR).any(axis=0), own_kinds, [1, 3, 9, 27] @ signs)

    def _table(self, group: int, n: int) -> Floats:
        if (group, n) not in self._tables:
            m = self._m[group]
            required = range(1, m + 1) if group < 2 else [self._fixed[group - 2]]
            self._tables[group, n] = costs(n, m, required)
        return self._tables[group, n]

    def _correct(self, chooser: Chooser) -> Counts:
        """Each group's correct count in every cell."""
        correct = np.full((len(chooser.n), *self.shape), -1)
        if not chooser.needs_criterion:
            correct.T[:] = chooser.cuts(None)[0].correct
        elif chooser.method in ("lower", "upper") and len(self._plan.rule.sides) == 1:
            self._fill_clear_optima(chooser, correct)
        by_cell = correct.reshape(len(chooser.n), -1)
        for cell in tracked(np.flatnonzero(by_cell[0] < 0).tolist()):
            by_cell[:, cell] = chooser.cuts(self._criteria[cell])[0].correct
        return correct

    def _fill_clear_optima(self, chooser: Chooser, correct: Counts) -> None:
        rule, places = self._plan.rule, corners(*self._plan.study.marker(chooser.test).samples)
        counts = np.array(rule.correct([(places.earlier, places.later)], chooser.n))
        k = getattr(equations.intervals(rule, list(counts)), chooser.method)
        first, second = (self._table(group, n)[:, k[group]] for group, n in enumerate(chooser.n))
        for v, own in enumerate(first):
            totals = own + second
            is_near = totals <= allowance(totals.min(axis=1, keepdims=True), sum(chooser.n))
            correct[:, v] = np.where(
                is_near.sum(axis=1) == 1, counts[:, is_near.argmax(axis=1)], -1
            )


def _signs(a: list[_Factor], b: list[_Factor]) -> Any:
    """In each cell, 0 if two probabilities are equal, 1 or 2 as a or b is larger, or `_UNCLEAR`."""
    # A factor that both have is cancelled, as it could hide all the rest.
    shared = [
        np.where(x.k > x.n, y.k > y.n, (x.k == y.k) & (x.n == y.n) & (x.k > 0))
        for x, y in zip(a, b, strict=True)
    ]
    mine, theirs = (np.where(shared, 0, [factor.cost for factor in p]).sum(axis=0) for p in (a, b))
    people = sum(factor.n for factor in (*a, *b))
    are_equal = np.all(shared, axis=0) | (np.minimum(mine, theirs) == math.inf)
    outcomes = [are_equal, theirs > allowance(mine, people), mine > allowance(theirs, people)]
    return np.select(outcomes, [0, 1, 2], _UNCLEAR)
