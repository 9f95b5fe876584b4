"""Which test is better, over every choice of the first two proportions.

A verdict depends only on how one test's lower and upper probability compare with the other's:
four comparisons. So we group the cells by those comparisons in floating point, and then evaluate
one cell of each group exactly. This is a floating-point filter, as in exact geometric computation.

The floats are -log P, and `floats.log_tails` bounds their error. A cell with a comparison
that lies within that error is a group of its own.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import (
    TYPE_CHECKING,
    Annotated,
    Generic,
    Literal,
    NamedTuple,
)

import numpy as np

from npi_exact import limits
from npi_exact.analyses.pipeline.arithmetic import P_co, ReturnsByArithmetic
from npi_exact.analyses.pipeline.chance import AgainstChance, against_chance
from npi_exact.analyses.pipeline.performance import Performance, performance_notes, score
from npi_exact.analyses.pipeline.plan import (
    DiagnosisPlan,
    PlannedResult,
    ThresholdsByTest,
    make_plan,
    study_of,
)
from npi_exact.analyses.pipeline.rows import by_test, column_by_column
from npi_exact.analyses.pipeline.verdicts import Conclusion, Verdict, conclusion, verdict
from npi_exact.core import equations
from npi_exact.core.arithmetic import Arithmetic, Probability
from npi_exact.core.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Rule,
    Sweep,
    parse_proportions,
)
from npi_exact.core.parsing import required
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Counts, Study
from npi_exact.errors import InputError, listed, short_repr
from npi_exact.floats.log_tails import minus_log_tails, plus_error_bound
from npi_exact.floats.tails import Floats
from npi_exact.frozen import freeze
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.candidates import corners
from npi_exact.thresholds.corners import near_best
from npi_exact.thresholds.fitting import GivenThresholds, ThresholdSelector
from npi_exact.thresholds.methods import ThresholdMethod

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate  # noqa: F401


# With larger tables of logarithms, a search for each cell is the quicker way.
_LARGEST_TABLE = 10**7
# Stands for a correct count or an optimum that is not yet found.
_UNKNOWN = -1
# The outcomes of comparing two probabilities in floating point.
_OUTCOMES = _EQUAL, _LARGER, _SMALLER, _UNCLEAR = 0, 1, 2, 3


class _GroupFactor(NamedTuple):
    """One group's factor of a bound: its n, and in each cell the k of Equation (3) and -log T."""

    n: int
    k: Counts
    minus_log: Floats


# A lower or an upper probability in every cell, as one factor for each group.
_Factors = list[_GroupFactor]


class _Grid:
    """The cells of a map, and each test's bounds on all of them in floating point.

    The cells' `criteria` run through the required counts v and w of the first two groups. Those of
    any further groups are fixed.
    """

    def __init__(self, plan: DiagnosisPlan, criteria: Sequence[Criterion]) -> None:
        self._plan, self._criteria = plan, criteria
        self._m, self._fixed = criteria[0].m, criteria[0].required[2:]
        self._shape = self._m[:2]
        self._tables: dict[tuple[int, int], Floats] = {}
        # For each test whose `bounds` were found: the clear optimum of each cell, if it has one.
        self.clear_optima: dict[str, Counts] = {}

    def bounds(self, selector: ThresholdSelector) -> list[_Factors] | None:
        """A test's lower and upper probability, or None if the tables would be too large."""
        if max(selector.n) * max(self._shape) > _LARGEST_TABLE:
            return None
        correct = self._correct_counts(selector)
        v, w = np.indices(self._shape)
        bounds = []
        for intervals in equations.intervals(self._plan.rule, list(correct)):
            factors = []
            for group, (n, k) in enumerate(zip(selector.n, intervals, strict=True)):
                # A further group has one required count, and so its table has one row.
                row = (v, w)[group] if group < 2 else 0
                k = k.clip(0, n + 1)
                factors.append(_GroupFactor(n, k, self._minus_log_table(group, n)[row, k]))
            bounds.append(factors)
        return bounds

    def patterns(self, a: list[_Factors] | None, b: list[_Factors] | None) -> Counts:
        """A number for each cell. Cells with the same number have the same verdict."""
        unique = -1 - np.arange(len(self._criteria))  # Negative, so that no pattern is among them.
        if a is None or b is None:
            return unique
        outcomes = np.array([_compare_in_floats(x, y).ravel() for x, y in product(a, b)])
        # One number for each combination of the four comparisons' outcomes.
        pattern = np.ravel_multi_index(tuple(outcomes), [len(_OUTCOMES)] * len(outcomes))
        is_unclear = (outcomes == _UNCLEAR).any(axis=0)
        return np.where(is_unclear, unique, pattern)

    def _minus_log_table(self, group: int, n: int) -> Floats:
        """A row for each required count that the group takes, and a column for each k."""
        if (group, n) not in self._tables:
            m = self._m[group]
            required = range(1, m + 1) if group < 2 else [self._fixed[group - 2]]
            self._tables[group, n] = minus_log_tails(n, m, required)
        return self._tables[group, n]

    def _correct_counts(self, selector: ThresholdSelector) -> Counts:
        """Each group's correct count in every cell. The exact search fills what floats leave."""
        correct = np.full((len(selector.n), *self._shape), _UNKNOWN)
        if not selector.needs_criterion:
            correct.T[:] = selector.cuts(None)[0].correct
        elif selector.method in ("lower", "upper") and len(self._plan.rule.sides) == 1:
            self._fill_clear_optima(selector, correct)
        elif selector.method in ("lower", "upper") and len(selector.n) == 3:
            self._fill_clear_pairs(selector, correct)
        by_cell = correct.reshape(len(selector.n), -1)
        for cell in tracked(np.flatnonzero(by_cell[0] == _UNKNOWN).tolist()):
            by_cell[:, cell] = selector.cuts(self._criteria[cell])[0].correct
        return correct

    def _fill_clear_optima(self, selector: ThresholdSelector, correct: Counts) -> None:
        """Try every threshold, and fill the cells in which one beats the rest beyond the error."""
        rule, n = self._plan.rule, selector.n
        candidates = corners(*self._plan.study.marker(selector.test).samples)
        counts = np.array(rule.correct([(candidates.earlier, candidates.later)], n))
        intervals = equations.intervals(rule, list(counts))
        k = intervals.lower if selector.method == "lower" else intervals.upper
        first, second = (self._minus_log_table(group, n[group])[:, k[group]] for group in (0, 1))
        optima = self.clear_optima[selector.test] = np.empty(self._shape, dtype=np.int64)
        for v, of_first in enumerate(first):
            totals = of_first + second  # A row for each w, and a column for each candidate.
            may_be_best = totals <= plus_error_bound(totals.min(axis=1, keepdims=True), sum(n))
            is_clear = may_be_best.sum(axis=1) == 1
            optima[v] = np.where(is_clear, may_be_best.argmax(axis=1), _UNKNOWN)
        correct[:] = np.where(optima == _UNKNOWN, _UNKNOWN, counts[:, optima])

    def _fill_clear_pairs(self, selector: ThresholdSelector, correct: Counts) -> None:
        """For three groups, fill the cells in which one pair of thresholds is clearly the best."""
        n, samples = selector.n, self._plan.study.marker(selector.test).samples
        # For each threshold's candidates, how many of the two groups beside it lie below them.
        below = [(c.earlier[:, None], c.later[:, None]) for c in map(corners, samples, samples[1:])]
        intervals = equations.intervals(self._plan.rule, [np.arange(size + 1) for size in n])
        # -log T for each group, by its required count and its number correct.
        first, middle, last = (
            self._minus_log_table(group, n[group])[:, k.clip(0)]
            for group, k in enumerate(getattr(intervals, selector.method))
        )
        optima = self.clear_optima[selector.test] = np.full(self._shape, _UNKNOWN)
        for v, w in tracked(list(np.ndindex(self._shape))):
            rows, later, counts = near_best([first[v], middle[w], last[0]], below)
            # Around a nearly empty middle group, the thresholds may be out of order.
            if len(rows) == 1 and counts[1, 0] > 1:
                correct[:, v, w] = counts[:, 0]
                # One number that tells this pair of thresholds from every other.
                optima[v, w] = later[0, 0] * (n[2] + 1) + later[1, 0]


class _Scorer:
    """A test's performance in any cell. Cells with the same clear optimum share one search."""

    def __init__(
        self, selector: ThresholdSelector, rule: Rule, arithmetic: Arithmetic, optima: Counts | None
    ) -> None:
        self._selector, self._rule, self._arithmetic = selector, rule, arithmetic
        self._optima = optima
        self._selector_by_optimum: dict[int, ThresholdSelector] = {}

    def __call__(self, criterion: Criterion) -> Performance[Probability]:
        return score(self._selector_for(criterion), self._rule, criterion, self._arithmetic)

    def _selector_for(self, criterion: Criterion) -> ThresholdSelector:
        """The selector for a cell: the thresholds of its clear optimum, or else the search."""
        selector, (v, w, *_) = self._selector, criterion.required
        optimum = _UNKNOWN if self._optima is None else int(self._optima[v - 1, w - 1])
        if optimum == _UNKNOWN:
            return selector
        if optimum not in self._selector_by_optimum:
            cut, *tied = selector.cuts(criterion)
            known = GivenThresholds(selector.test, selector.n, selector.method, {criterion.m: cut})
            self._selector_by_optimum[optimum] = selector if tied else known
        return self._selector_by_optimum[optimum]


def _compare_in_floats(a: _Factors, b: _Factors) -> Counts:
    """In each cell, the outcome of comparing the probability a with b."""
    # A positive factor that both have is cancelled, as its error could hide all the rest.
    is_common = []
    for x, y in zip(a, b, strict=True):
        both_are_1 = (x.k > x.n) & (y.k > y.n)
        is_common.append(both_are_1 | ((x.n == y.n) & (x.k == y.k) & (x.k > 0)))
    minus_log_a = np.where(is_common, 0, [factor.minus_log for factor in a]).sum(axis=0)
    minus_log_b = np.where(is_common, 0, [factor.minus_log for factor in b]).sum(axis=0)
    people = sum(factor.n for factor in (*a, *b))
    both_are_0 = np.minimum(minus_log_a, minus_log_b) == math.inf
    is_equal = np.all(is_common, axis=0) | both_are_0
    is_larger = minus_log_b > plus_error_bound(minus_log_a, people)
    is_smaller = minus_log_a > plus_error_bound(minus_log_b, people)
    return np.select([is_equal, is_larger, is_smaller], [_EQUAL, _LARGER, _SMALLER], _UNCLEAR)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class VerdictMap(PlannedResult, Generic[P_co]):
    """The result of `verdict_map`.

    A cell with `required` counts (v, w) stands for every alpha in ((v - 1)/m, v/m] and beta in
    ((w - 1)/m, w/m]. Cells are listed with w running fastest.

    Attributes
    ----------
    results : tuple of Performance
        One for each test and cell, test by test. They are worked out when first read.
    comparisons : tuple of Verdict
        One for each pair of tests and cell, pair by pair.
    outcomes : mapping
        For each pair of tests, the `Conclusion` in every cell. It is quicker than `comparisons`.
    other_proportions : tuple of Fraction
        The fixed proportions of the third and later groups.
    bootstrap : None
        A map is not resampled.
    plan : DiagnosisPlan
        The options, as checked.
    study : Study
        The data.
    notes : tuple of str
        Warnings, and what was done in reading the data.
    approximate : bool
        Whether the probabilities come from the float path.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    >>> [cell.better for cell in npi.verdict_map(counts, m=2).outcomes["A", "B"]]
    [None, 'B', 'A', None]
    """

    other_proportions: fields.Numbers
    outcomes: Mapping[tuple[str, str], tuple[Conclusion, ...]]
    _scorers: tuple[Callable[[Criterion], Performance[P_co]], ...]
    _criteria: Sequence[Criterion]

    @cached_property
    def results(self) -> Annotated[tuple[Performance[P_co], ...], fields.rows(Performance)]:
        """A `Performance` for each test and cell, worked out when first read."""
        table = [[scorer(cell) for scorer in self._scorers] for cell in tracked(self._criteria)]
        return column_by_column(table)

    @cached_property
    def comparisons(self) -> Annotated[tuple[Verdict, ...], fields.rows(Verdict)]:
        """A `Verdict` for each pair of tests and cell."""
        pairs = combinations(by_test(self.results).values(), 2)
        return tuple(in_cell for a, b in pairs for in_cell in map(verdict, a, b))

    @cached_property
    def _chance(self) -> AgainstChance | None:
        return against_chance(self.plan)

    def _rows(self) -> Sequence[Performance[P_co]]:
        return self.results


@ReturnsByArithmetic[VerdictMap[Fraction], "VerdictMap[Estimate]"]()
def verdict_map(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    other_proportions: Proportions | None = None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: Literal["exact", "float"] = "exact",
) -> VerdictMap[Probability]:
    """Find the better test for every alpha and beta, the first two groups' proportions.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    m, m_per_group
        As for `compare`, but for one m and not a sweep.
    other_proportions : number or sequence of numbers, optional
        The fixed proportions of the third and later groups, if there are any.
    thresholds, at, inside, groups, decreasing, arithmetic
        As for `compare`.

    Returns
    -------
    VerdictMap
        The verdict on each pair of tests in every cell.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    >>> [(cell.required, cell.better) for cell in npi.verdict_map(counts, m=2).comparisons]
    [((1, 1), None), ((1, 2), 'B'), ((2, 1), 'A'), ((2, 2), None)]
    """
    study = study_of(data, groups, decreasing, at)
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, arithmetic)
    sizes, *further_sizes = plan.m
    if further_sizes:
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
    fixed_proportions = (
        () if other_proportions is None else parse_proportions(other_proportions, len(further))
    )
    fixed = tuple(map(required, fixed_proportions, sizes[2:]))
    required_counts = product(range(1, sizes[0] + 1), range(1, sizes[1] + 1), *([v] for v in fixed))
    criteria = tuple(Criterion(sizes, counts) for counts in required_counts)
    limits.check_limit(
        cells * math.comb(len(study.tests), 2), limits.VERDICTS, "a map has at most {} verdicts"
    )
    calculator = plan.checked_arithmetic(searches_per_size=cells)
    selectors = plan.selectors(calculator)
    grid = _Grid(plan, criteria)
    bounds = list(map(grid.bounds, tracked(selectors)))
    scorers = tuple(
        _Scorer(selector, plan.rule, calculator, grid.clear_optima.get(selector.test))
        for selector in selectors
    )
    tests = zip(study.tests, scorers, bounds, strict=True)
    outcomes = {
        (a, b): _outcomes(grid.patterns(a_bounds, b_bounds), criteria, a_scorer, b_scorer)
        for (a, a_scorer, a_bounds), (b, b_scorer, b_bounds) in combinations(tests, 2)
    }
    return VerdictMap(
        study=study,
        notes=(*plan.notes, *performance_notes([scorer(criteria[0]) for scorer in scorers])),
        plan=plan,
        other_proportions=fixed_proportions,
        outcomes=freeze(outcomes),
        _scorers=scorers,
        _criteria=criteria,
    )


def _outcomes(
    patterns: Counts, criteria: Sequence[Criterion], *scorers: Callable[[Criterion], Performance]
) -> tuple[Conclusion, ...]:
    """Evaluate one cell of each pattern exactly, and give its conclusion to the others."""
    _, first_cells, which = np.unique(patterns, return_index=True, return_inverse=True)
    judged = []
    for cell in tracked(first_cells.tolist()):
        a, b = (scorer(criteria[cell]) for scorer in scorers)
        judged.append(conclusion((a.test, b.test), a.bounds, b.bounds))
    return tuple(judged[i] for i in which.tolist())
