"""Which test is better, over every choice of the first two proportions.

All cells of a map at once. Doubles sort them into kinds, and integers judge one of each kind.

`floats.costs` has the error that the doubles allow for. A cell that they cannot place is a kind of
its own.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, groupby, product
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import numpy as np

from npi_exact import limits
from npi_exact.analyses.map import report
from npi_exact.analyses.performance import (
    Conclusion,
    Performance,
    Verdict,
    column_by_column,
    conclusion,
    performance_notes,
    score,
    verdict,
)
from npi_exact.analyses.plan import DiagnosisPlan, PlannedResult, ThresholdsByTest, make_plan
from npi_exact.core import equations
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.core.parsing import required
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Counts, Study
from npi_exact.errors import InputError, listed, short_repr
from npi_exact.floats.costs import allowance, costs
from npi_exact.floats.tails import Floats
from npi_exact.frozen import freeze
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.document import Document
from npi_exact.report.fields import Json, Style, rows
from npi_exact.thresholds.candidates import corners
from npi_exact.thresholds.fitting import ThresholdSelector

# With larger tables of costs, a search for each cell is the quicker way.
_LARGEST_TABLE = 10**7
_UNCLEAR = 3


class _GroupCosts(NamedTuple):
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

    def bounds(self, chooser: ThresholdSelector) -> list[list[_GroupCosts]] | None:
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
                factors.append(_GroupCosts(n, k, self._table(group, n)[rows[group], k]))
            bounds.append(factors)
        return bounds

    def kinds(self, a: list[list[_GroupCosts]] | None, b: list[list[_GroupCosts]] | None) -> Counts:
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

    def _correct(self, chooser: ThresholdSelector) -> Counts:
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

    def _fill_clear_optima(self, chooser: ThresholdSelector, correct: Counts) -> None:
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


def _signs(a: list[_GroupCosts], b: list[_GroupCosts]) -> Any:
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


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class VerdictMap(PlannedResult):
    """The result of `verdict_map`.

    A cell with `required` counts (v, w) stands for every alpha in ((v - 1)/m, v/m] and beta in
    ((w - 1)/m, w/m]. `outcomes` has each pair's conclusions, cell by cell, with w running fastest.
    """

    KIND = "map"
    OPTIONS = ("plan", "other_proportions")

    other_proportions: fields.Numbers
    outcomes: Mapping[tuple[str, str], tuple[Conclusion, ...]]
    scorers: tuple[Callable[[Criterion], Performance], ...]
    criteria: Sequence[Criterion]

    @cached_property
    def results(self) -> Annotated[tuple[Performance, ...], rows(Performance)]:
        """A `Performance` for each test and cell, worked out when first read."""
        table = [[scorer(cell) for scorer in self.scorers] for cell in tracked(self.criteria)]
        return column_by_column(table)

    @cached_property
    def comparisons(self) -> Annotated[tuple[Verdict, ...], rows(Verdict)]:
        """A `Verdict` for each pair of tests and cell."""
        by_test = [list(own) for _, own in groupby(self.results, attrgetter("test"))]
        return tuple(found for a, b in combinations(by_test, 2) for found in map(verdict, a, b))

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.map import figure

        return figure.draw(self, ax)

    def _describe(self, style: Style) -> Document:
        return report.describe(self, style)

    def _records(self, style: Style) -> list[Json]:
        return report.records(self, style)


def verdict_map(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    other_proportions: Proportions | None = None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
) -> VerdictMap:
    """The verdict for every alpha and beta, the first two groups' proportions, for one m.

    Further groups keep their `other_proportions`. The rest is as for `compare`.

    >>> from npi_exact import from_counts
    >>> counts = from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    >>> [(cell.required, cell.better) for cell in verdict_map(counts, m=2).comparisons]
    [((1, 1), None), ((1, 2), 'B'), ((2, 1), 'A'), ((2, 2), None)]
    """
    study = as_study(data, groups, decreasing)
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=inside,
        arithmetic=arithmetic,
    )
    sizes, *more = plan.m
    if more:
        raise InputError(f"a map is for one m, not {short_repr(m)}")
    if len(study.tests) < 2:
        raise InputError(f"a map needs two or more tests, not only {listed(study.tests)}")
    cells = sizes[0] * sizes[1]
    limits.check_limit(cells, limits.SWEEP_LENGTH, "a map has at most {} cells")
    further = study.groups[2:]
    if further and other_proportions is None:
        raise InputError(
            f"a map varies two proportions: give the other ones, for {listed(further)}"
        )
    if not further and other_proportions is not None:
        raise InputError(
            f"no group is left for the other proportions {short_repr(other_proportions)}"
        )
    shares = () if other_proportions is None else parse_proportions(other_proportions, len(further))
    fixed = tuple(map(required, shares, sizes[2:]))
    required_counts = product(range(1, sizes[0] + 1), range(1, sizes[1] + 1), *([v] for v in fixed))
    criteria = tuple(Criterion(sizes, counts) for counts in required_counts)
    limits.check_limit(
        cells * math.comb(len(study.tests), 2), limits.VERDICTS, "a map has at most {} verdicts"
    )
    calculator = plan.admitted_arithmetic(searches_per_size=cells)
    choosers = plan.choosers(calculator)
    scorers = tuple(
        partial(score, chooser, plan.rule, arithmetic=calculator) for chooser in choosers
    )
    grid = Grid(plan, criteria)
    tests = zip(study.tests, scorers, map(grid.bounds, choosers), strict=True)
    outcomes = {
        (a, b): _outcomes(grid.kinds(a_bounds, b_bounds), criteria, a_scorer, b_scorer)
        for (a, a_scorer, a_bounds), (b, b_scorer, b_bounds) in combinations(tests, 2)
    }
    return VerdictMap(
        study=study,
        notes=(*plan.notes, *performance_notes([scorer(criteria[0]) for scorer in scorers])),
        plan=plan,
        other_proportions=shares,
        outcomes=freeze(outcomes),
        scorers=scorers,
        criteria=criteria,
    )


def _outcomes(
    kinds: Counts, criteria: Sequence[Criterion], *scorers: Callable[[Criterion], Performance]
) -> tuple[Conclusion, ...]:
    """One cell of each kind is judged exactly, and the others of its kind follow it."""
    _, first_cells, which = np.unique(kinds, return_index=True, return_inverse=True)
    judged = []
    for cell in tracked(first_cells.tolist()):
        a, b = (scorer(criteria[cell]) for scorer in scorers)
        judged.append(conclusion((a.test, b.test), a.bounds, b.bounds))
    return tuple(judged[kind] for kind in which.tolist())
