"""Which test is better, over every choice of the first two proportions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, groupby, product
from operator import attrgetter
from typing import Annotated

import numpy as np

from npi_exact import limits
from npi_exact.analyses.map.grid import Grid
from npi_exact.arithmetic.parsing import required
from npi_exact.assessment.performance import Performance, score
from npi_exact.assessment.plan import PlannedResult, ThresholdsByTest, make_plan
from npi_exact.assessment.verdicts import (
    Outcome,
    Verdict,
    column_by_column,
    outcome,
    performance_notes,
    verdict,
)
from npi_exact.diagnosis.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    parse_proportions,
)
from npi_exact.errors import InputError, listed, shown
from npi_exact.frozen import frozen
from npi_exact.output import fields
from npi_exact.output.forms import rows
from npi_exact.progress import tracked
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.sample import Counts
from npi_exact.studies.study import Study


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class VerdictMap(PlannedResult):
    """The result of `verdict_map`.

    A cell with `required` counts (v, w) stands for every alpha in ((v - 1)/m, v/m] and beta in
    ((w - 1)/m, w/m]. `outcomes` has each pair's conclusions, cell by cell, with w running fastest.
    """

    OPTIONS = ("plan", "other_proportions")

    other_proportions: fields.Numbers
    outcomes: Mapping[tuple[str, str], tuple[Outcome, ...]]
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
        raise InputError(f"a map is for one m, not {shown(m)}")
    if len(study.tests) < 2:
        raise InputError(f"a map needs two or more tests, not only {listed(study.tests)}")
    cells = sizes[0] * sizes[1]
    limits.admit(cells, limits.SWEEP_LENGTH, "a map has at most {} cells")
    further = study.groups[2:]
    if further and other_proportions is None:
        raise InputError(
            f"a map varies two proportions: give the other ones, for {listed(further)}"
        )
    if not further and other_proportions is not None:
        raise InputError(f"no group is left for the other proportions {shown(other_proportions)}")
    shares = () if other_proportions is None else parse_proportions(other_proportions, len(further))
    fixed = tuple(map(required, shares, sizes[2:]))
    required_counts = product(range(1, sizes[0] + 1), range(1, sizes[1] + 1), *([v] for v in fixed))
    criteria = tuple(Criterion(sizes, counts) for counts in required_counts)
    limits.admit(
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
        outcomes=frozen(outcomes),
        scorers=scorers,
        criteria=criteria,
    )


def _outcomes(
    kinds: Counts, criteria: Sequence[Criterion], *scorers: Callable[[Criterion], Performance]
) -> tuple[Outcome, ...]:
    """One cell of each kind is judged exactly, and the others of its kind follow it."""
    _, first_cells, which = np.unique(kinds, return_index=True, return_inverse=True)
    judged = []
    for cell in tracked(first_cells.tolist()):
        a, b = (scorer(criteria[cell]) for scorer in scorers)
        judged.append(outcome((a.test, b.test), a.bounds, b.bounds))
    return tuple(judged[kind] for kind in which.tolist())
