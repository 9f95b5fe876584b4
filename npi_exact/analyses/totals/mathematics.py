"""Weighted totals: bounds on one test making more correct diagnoses than another.

Alabdulhadi, M. H., Coolen, F. P. A. and Coolen-Maturi, T. (2019). Nonparametric predictive
comparison of two diagnostic tests based on total numbers of correctly diagnosed individuals.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import accumulate, combinations
from typing import Annotated, TypeAlias

from npi_exact import limits
from npi_exact.arithmetic.integers import convolve, fraction
from npi_exact.arithmetic.parsing import Number, exact
from npi_exact.assessment.plan import DiagnosisPlan, PlannedResult, ThresholdsByTest, make_plan
from npi_exact.assessment.threshold_forms import Thresholds
from npi_exact.assessment.verdicts import column_by_column
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    comma_list,
    parse_proportions,
)
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError, listed
from npi_exact.hill.bounds import Bounds
from npi_exact.hill.orderings import count_distribution
from npi_exact.output import fields
from npi_exact.output.forms import each, optional, rows
from npi_exact.progress import tracked
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.study import Study

# Numbers of orderings, by the value of a weighted difference of counts.
_Distribution: TypeAlias = dict[int, int]


@dataclass(frozen=True)
class Classification:
    """A test's thresholds for one m, and how many of each group they get right."""

    test: fields.Text
    n: fields.PerGroup
    m: fields.FutureSizes
    method: fields.Text
    correct: fields.PerGroup
    thresholds: Thresholds


@dataclass(frozen=True)
class Lead:
    """Bounds on the first test's total being `greater` than the second's, or `at_least` it."""

    tests: fields.Pair
    m: fields.FutureSizes
    greater: Annotated[Bounds, fields.BOUNDS]
    at_least: Annotated[Bounds, fields.BOUNDS]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Totals(PlannedResult):
    """The result of `totals`. `comparisons` has a `Lead` for each pair of tests and m."""

    OPTIONS = ("plan", "weights", "proportions")

    weights: fields.Numbers
    proportions: Annotated[tuple[Fraction, ...] | None, optional(each(fields.NUMBER))]
    results: Annotated[tuple[Classification, ...], rows(Classification)]
    comparisons: Annotated[tuple[Lead, ...], rows(Lead)]


def totals(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    weights: Iterable[Number] | None = None,
    proportions: Proportions | None = None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> Totals:
    """Compare tests by their weighted totals of correct diagnoses among future individuals.

    `weights` has one number per group, by default all equal. `proportions` serve only to choose
    NPI thresholds: without them, data are cut by Youden's method. The rest is as for `compare`.

    >>> from npi_exact import from_counts
    >>> lead = totals(from_counts({"A": ["8/10"] * 2, "B": ["6/10"] * 2}), m=1).comparisons[0]
    >>> lead.greater
    Bounds(lower=5376/14641, upper=7785/14641)
    """
    default = "youden" if proportions is None else "lower"
    study = as_study(data, groups, decreasing)
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=inside,
        default_method=default,
    )
    count = len(study.groups)
    if len(study.tests) < 2:
        raise InputError(f"totals need two or more tests, not only {listed(study.tests)}")
    shares = None if proportions is None else parse_proportions(proportions, count)
    rational = _weights(weights, count)
    unit = Fraction(
        math.gcd(*(w.numerator for w in rational)), math.lcm(*(w.denominator for w in rational))
    )
    whole_weights = [int(weight / unit) for weight in rational]
    _admit(plan, whole_weights)

    choosers = plan.choosers(plan.admitted_arithmetic())
    table, leads = [], []
    for sizes in tracked(plan.m):
        criterion = Criterion.of(sizes, shares) if shares else None
        row = []
        for chooser in choosers:
            cut, *_ = chooser.cuts(criterion)
            row.append(
                Classification(
                    chooser.test, chooser.n, sizes, chooser.method, cut.correct, cut.thresholds
                )
            )
        table.append(row)
        leads.append([_lead(a, b, plan.rule, whole_weights) for a, b in combinations(row, 2)])
    return Totals(
        study=study,
        notes=plan.notes,
        plan=plan,
        weights=rational,
        proportions=shares,
        results=column_by_column(table),
        comparisons=column_by_column(leads),
    )


def _weights(given: Iterable[Number] | None, groups: int) -> tuple[Fraction, ...]:
    typed = [1] * groups if given is None else comma_list(given, "weights")
    weights = tuple(exact(weight, "a weight") for weight in typed)
    if len(weights) != groups:
        raise InputError(f"{groups} groups need {groups} weights, not {listed(typed)}")
    if min(weights) < 0 or not any(weights):
        raise InputError(f"weights must not be negative or all 0, as {listed(typed)} are")
    return weights


def _admit(plan: DiagnosisPlan, weights: Sequence[int]) -> None:
    """Refuse at once if the distributions would not fit in memory."""
    m = max(plan.m)
    n = max(data.n for data in plan.study.tests.values())
    spans = [2 * size + 1 for size in m]
    convolved = sorted(zip(weights, spans, strict=True))[:-1]
    values = min(sum(w * span for w, span in convolved), math.prod(span for _, span in convolved))
    bits = max(values, *spans) * 2 * sum(map(limits.binomial_bits, n, m))
    if max(bits, bits * len(plan.m) // 100) > limits.DISTRIBUTION_BITS:
        raise InputError(
            f"totals for m = {max(m)} with n = {max(n)} and these weights are too large to work"
            " out exactly; take a smaller m, a shorter sweep or simpler weights"
        )


def _lead(a: Classification, b: Classification, rule: Rule, weights: Sequence[int]) -> Lead:
    """The lower bounds take `a` at its worst and `b` at its best, and the upper the reverse."""
    (a_worst, a_best), (b_worst, b_best) = (equations.intervals(rule, p.correct) for p in (a, b))
    lower = _chances(a, a_worst, b, b_best, weights)
    upper = _chances(a, a_best, b, b_worst, weights)
    return Lead((a.test, b.test), a.m, *map(Bounds, lower, upper))


def _chances(
    a: Classification,
    a_intervals: Sequence[int],
    b: Classification,
    b_intervals: Sequence[int],
    weights: Sequence[int],
) -> tuple[Fraction, Fraction]:
    """The probabilities that a's total less b's is positive, and that it is not negative."""
    differences = []
    groups = zip(weights, a.m, a.n, a_intervals, b.n, b_intervals, strict=True)
    for weight, m, a_n, a_k, b_n, b_k in sorted(groups):
        if weight:
            counts = convolve(
                count_distribution(a_n, m, a_k), count_distribution(b_n, m, b_k)[::-1]
            )
            differences.append({weight * (i - m): count for i, count in enumerate(counts)})
    # The heaviest group is not convolved: only its tail sums are needed.
    *others, last = differences
    rest = reduce(_add, others) if others else {0: 1}
    values = list(last)
    from_here = list(accumulate(reversed(last.values()), initial=0))[::-1]
    total = sum(rest.values()) * from_here[0]
    greater, at_least = (
        sum(count * from_here[bisect_left(values, least - value)] for value, count in rest.items())
        for least in (1, 0)
    )
    return fraction(greater, total), fraction(at_least, total)


def _add(a: _Distribution, b: _Distribution) -> _Distribution:
    """The distribution of a sum of independent terms."""
    spans = [range(min(terms), max(terms) + 1) for terms in (a, b)]
    if sum(span.stop - span.start for span in spans) <= len(a) * len(b):
        counts = convolve([a.get(i, 0) for i in spans[0]], [b.get(i, 0) for i in spans[1]])
        return dict(enumerate(counts, spans[0].start + spans[1].start))
    # Weights such as 1 and 1.000001 leave nearly all values unused.
    sums: _Distribution = defaultdict(int)
    for i, a_count in a.items():
        for j, b_count in b.items():
            sums[i + j] += a_count * b_count
    return sums
