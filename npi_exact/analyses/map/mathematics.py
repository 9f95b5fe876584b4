"""Which test is better, over every choice of the first two proportions."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated

from npi_exact import limits
from npi_exact.arithmetic.parsing import required
from npi_exact.assessment.performance import Performance, score
from npi_exact.assessment.plan import PlannedResult, ThresholdsByTest, make_plan
from npi_exact.assessment.verdicts import Verdict, column_by_column, performance_notes, verdicts
from npi_exact.diagnosis.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    parse_proportions,
)
from npi_exact.errors import InputError, listed, shown
from npi_exact.output import fields
from npi_exact.output.forms import rows
from npi_exact.progress import tracked
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.study import Study


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class VerdictMap(PlannedResult):
    """The result of `verdict_map`.

    `comparisons` has a `Verdict` for each pair of tests and each cell. A cell with `required`
    counts (v, w) stands for every alpha in ((v - 1)/m, v/m] and beta in ((w - 1)/m, w/m].
    """

    OPTIONS = ("plan", "other_proportions")

    other_proportions: fields.Numbers
    results: Annotated[tuple[Performance, ...], rows(Performance)]
    comparisons: Annotated[tuple[Verdict, ...], rows(Verdict)]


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
    criteria = [
        Criterion(sizes, (v, w, *fixed))
        for v, w in product(range(1, sizes[0] + 1), range(1, sizes[1] + 1))
    ]
    calculator = plan.admitted_arithmetic(searches_per_size=cells)
    choosers = plan.choosers(calculator)
    table = [
        [score(chooser, plan.rule, criterion, calculator) for chooser in choosers]
        for criterion in tracked(criteria)
    ]
    results = column_by_column(table)
    return VerdictMap(
        study=study,
        notes=(*plan.notes, *performance_notes(results)),
        plan=plan,
        other_proportions=shares,
        results=results,
        comparisons=column_by_column(map(verdicts, table)),
    )
