"""The paper's comparison: which test is more likely to meet a criterion."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any, Literal, TypeAlias

from npi_exact.arithmetic.parsing import several
from npi_exact.diagnostic.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    parse_proportions,
    rounding_notes,
)
from npi_exact.diagnostic.paths import AnyBounds, greater
from npi_exact.diagnostic.performance import Assessor, Performance
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.setting import Given, Setting, make_setting, tracked
from npi_exact.diagnostic.study import Data, Names, Study, as_study
from npi_exact.errors import InputError, one_of, shown

Indication: TypeAlias = Literal["strong", "weak", "none"]


def indication(a: AnyBounds, b: AnyBounds) -> Indication:
    """The strongest indication that a test with bounds `a` is better than one with bounds `b`.

    Strong is Equation (10) or (21). Weak is (11) with (12), or (22) with (23).

    >>> from npi_exact import Bounds
    >>> indication(Bounds(0.5, 0.8), Bounds(0.4, 0.5)), indication(Bounds(0.5, 1), Bounds(0.4, 1))
    ('weak', 'none')
    """
    if greater(a.lower, b.upper):
        return "strong"
    return "weak" if greater(a.lower, b.lower) and greater(a.upper, b.upper) else "none"


@dataclass(frozen=True)
class Verdict:
    """Which of two tests is `better`, if either, and how strongly."""

    tests: tuple[str, str]
    m: tuple[int, ...]
    required: tuple[int, ...]
    indication: Indication
    better: str | None


def verdicts(performances: Sequence[Performance]) -> list[Verdict]:
    """One verdict for each pair of tests under the same criterion."""
    found = []
    for a, b in combinations(performances, 2):
        winner, loser = (a, b) if greater(a.lower, b.lower) else (b, a)
        strength = indication(winner.bounds, loser.bounds)
        better = None if strength == "none" else winner.test
        found.append(Verdict((a.test, b.test), a.m, a.required, strength, better))
    return found


def assess(
    assessors: Sequence[Assessor], criteria: Sequence[Criterion]
) -> tuple[tuple[Performance, ...], tuple[Verdict, ...]]:
    """Every test's performances, test by test, and every pair's verdicts, pair by pair."""
    rows = [[assessor(criterion) for assessor in assessors] for criterion in tracked(criteria)]
    by_test, by_pair = zip(*rows, strict=True), zip(*map(verdicts, rows), strict=True)
    return sum(by_test, ()), sum(by_pair, ())


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Result):
    """A result that concerns future individuals."""

    setting: Setting
    notes: tuple[str, ...]

    @property
    def study(self) -> Study:  # type: ignore[override]
        return self.setting.study


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Analysis):
    """The result of `compare`.

    `results` has a `Performance` for each test and m, and `comparisons` a `Verdict` for each
    pair of tests and m.
    """

    proportions: tuple[Fraction, ...]
    empirical: bool
    results: tuple[Performance, ...]
    comparisons: tuple[Verdict, ...]

    def performance(self, test: str, m: int | Sequence[int] | None = None) -> Performance:
        """One test's result for one `m` of the sweep, by default the last."""
        one_of("test", test, self.study.tests)
        sizes = tuple(several(m, "m"))
        if len(sizes) == 1:
            sizes *= len(self.study.groups)
        for result in reversed(self.results):
            if result.test == test and (m is None or result.m == sizes):
                return result
        raise InputError(f"m = {shown(m)} is not in the sweep")

    def plot_thresholds(self, ax: Any = None, *, m: int | None = None) -> Any:
        """Draw each test's bounds against its thresholds for one `m`, by default the last."""
        from npi_exact.report.figures import plot_thresholds

        return plot_thresholds(self, ax, m)


def compare(
    data: Study | Data,
    *,
    proportions: Proportions,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: str | None = None,
    at: Given | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
) -> Comparison:
    """Compare tests by the bounds on enough future individuals being diagnosed correctly.

    :param data: A study, or each test's results as for `study`.
    :param proportions: The share of each group to get right, or one share for all.
        `"empirical"` takes, for each group, the smallest share that any test got right.
    :param m: The number of future individuals in every group, or a sweep over several.
    :param m_per_group: In place of `m`, one number per group, or `"n"` for the observed sizes.
    :param thresholds: What the thresholds maximise: `"lower"` (2-NPI-L and 3-NPI-L, the default),
        `"upper"`, or `"youden"` (the default for empirical proportions).
    :param at: Thresholds for some or all tests, such as `{"CK": 53.5}`.
    :param inside: Of two groups, the one that lies between two thresholds.
    :param groups: As for `study`, if `data` is not yet one.
    :param decreasing: Likewise.
    :param arithmetic: `"exact"`, or `"float"` for sizes at which fractions get too long.

    >>> result = compare({"A": [[1, 2], [3, 4]], "B": [[1, 3], [2, 4]]}, m=1, proportions=1)
    >>> result.performance("A").bounds, result.comparisons[0].indication
    (Bounds(lower=4/9, upper=1), 'weak')
    """
    study = as_study(data, groups, decreasing)
    empirical = isinstance(proportions, str) and proportions.strip() == "empirical"
    default = "youden" if empirical else "lower"
    setting = make_setting(study, m, m_per_group, thresholds, at, inside, arithmetic, default)
    shares = None if empirical else parse_proportions(proportions, len(study.groups))
    assessors = setting.assessors()
    shares = shares or _empirical_proportions(assessors, study.groups)
    results, comparisons = assess(assessors, [Criterion.of(m, shares) for m in setting.sizes])
    notes = (*setting.notes, *rounding_notes(shares), *zero_notes(results))
    return Comparison(setting, notes, shares, empirical, results, comparisons)


def _empirical_proportions(
    assessors: list[Assessor], groups: Sequence[str]
) -> tuple[Fraction, ...]:
    observed = []
    for assessor in assessors:
        if assessor.fixed is None:
            raise InputError(
                f"empirical proportions need given or Youden thresholds, not {assessor.method!r}"
            )
        for group, correct in zip(groups, assessor.fixed.correct, strict=True):
            if not correct:
                raise InputError(
                    f"the empirical proportion of {shown(assessor.test)} in {shown(group)} is 0;"
                    " a proportion must lie in (0, 1]"
                )
        observed.append(map(Fraction, assessor.fixed.correct, assessor.n))
    return tuple(map(min, zip(*observed, strict=True)))


def zero_notes(results: Sequence[Performance]) -> list[str]:
    """Say why a lower probability is 0. That does not depend on the criterion."""
    notes = []
    for result in {result.test: result for result in results}.values():
        if not result.lower:
            cause = "No thresholds give" if result.method == "lower" else "These counts do not give"
            notes.append(
                f"{cause} {result.test} a positive lower probability. That takes a correct"
                " observation in each group, and two in a group between thresholds."
            )
    return notes
