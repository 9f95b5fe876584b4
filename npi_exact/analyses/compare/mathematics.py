"""The paper's comparison: which test is more likely to meet a criterion."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

from npi_exact.assessment.performance import Performance, score
from npi_exact.assessment.plan import DiagnosisPlan, PlannedResult, ThresholdsByTest, make_plan
from npi_exact.assessment.verdicts import Verdict, column_by_column, performance_notes, verdicts
from npi_exact.diagnosis.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    parse_proportions,
)
from npi_exact.errors import InputError, concerning, shown
from npi_exact.output import fields
from npi_exact.output.forms import rows
from npi_exact.progress import tracked
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.study import Study
from npi_exact.thresholds.choosing import Chooser


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(PlannedResult):
    """The result of `compare`.

    `results` has a `Performance` for each test and m, and `comparisons` a `Verdict` for each
    pair of tests and m.
    """

    OPTIONS = ("plan", "proportions", "empirical")

    proportions: fields.Numbers
    empirical: fields.Flag
    results: Annotated[tuple[Performance, ...], rows(Performance)]
    comparisons: Annotated[tuple[Verdict, ...], rows(Verdict)]

    def performance(self, test: str, m: int | Sequence[int] | None = None) -> Performance:
        """One test's result for one `m` of the sweep, by default the last."""
        performance: Performance = self._row(test, m)
        return performance

    def plot_thresholds(self, ax: Any = None, *, m: int | None = None) -> Any:
        """Draw each test's bounds against its thresholds for one `m`, by default the last."""
        return self.facet("threshold_figure").draw(self, ax, m)


def compare(
    data: Study | Data,
    *,
    proportions: Proportions,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
    held_out: bool = True,
) -> Comparison:
    """Compare tests by the bounds on enough future individuals being diagnosed correctly.

    :param data: A study, or each test's results as for `study`.
    :param proportions: The share of each group to get right, or one share for all.
        `"empirical"` takes, for each group, the smallest share that any test got right.
    :param m: The number of future individuals in every group, or a sweep over several.
    :param m_per_group: In place of `m`, one number per group, or `"n"` for the observed sizes.
    :param thresholds: What the thresholds maximise: `"lower"` (2-NPI-L and 3-NPI-L, the default),
        `"upper"`, `"youden"` (the default for empirical proportions), `"npi-youden"`,
        `"npi-youden-upper"`, `"liu"`, `"pairwise"`, `"specificity=0.9"` or `"sensitivity=0.9"`.
    :param at: Thresholds for some or all tests, such as `{"CK": 53.5}`.
    :param inside: Of two groups, the one that lies between two thresholds.
    :param groups: As for `study`, if `data` is not yet one.
    :param decreasing: Likewise.
    :param arithmetic: `"exact"`, or `"float"` for sizes at which fractions get too long.
    :param held_out: Where thresholds are fitted, also give the held-out bounds.

    >>> result = compare({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}, m=1, proportions=1)
    >>> result.performance("A").bounds, result.comparisons[0].indication
    (Bounds(lower=4/9, upper=1), 'weak')
    """
    study = as_study(data, groups, decreasing)
    empirical = isinstance(proportions, str) and proportions.strip() == "empirical"
    default = "youden" if empirical else "lower"
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=inside,
        arithmetic=arithmetic,
        default_method=default,
    )
    calculator = plan.admitted_arithmetic()
    choosers = plan.choosers(calculator)
    if empirical:
        shares = _empirical_proportions(plan, choosers)
    else:
        shares = parse_proportions(proportions, len(study.groups))
    table = [
        [score(chooser, plan.rule, criterion, calculator, held_out) for chooser in choosers]
        for criterion in tracked([Criterion.of(sizes, shares) for sizes in plan.m])
    ]
    results = column_by_column(table)
    return Comparison(
        study=study,
        notes=(*plan.notes, *performance_notes(results)),
        plan=plan,
        proportions=shares,
        empirical=empirical,
        results=results,
        comparisons=column_by_column(map(verdicts, table)),
    )


@concerning("proportions")
def _empirical_proportions(plan: DiagnosisPlan, choosers: list[Chooser]) -> tuple[Fraction, ...]:
    """In each group, the smallest share that any test got right."""
    observed = []
    for chooser in choosers:
        if chooser.needs_criterion:
            raise InputError(
                f"empirical proportions need given or Youden thresholds, or others that depend on"
                f" the counts alone, not {chooser.method!r}"
            )
        cut, *_ = chooser.cuts(None)
        for group, correct in zip(plan.study.groups, cut.correct, strict=True):
            if not correct:
                raise InputError(
                    f"the empirical proportion of {shown(chooser.test)} in {shown(group)} is 0;"
                    " a proportion must lie in (0, 1]"
                )
        observed.append(map(Fraction, cut.correct, chooser.n))
    return tuple(map(min, zip(*observed, strict=True)))
