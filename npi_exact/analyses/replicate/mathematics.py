"""Will a new study confirm it? The NPI probability that its hypothesis test is significant.

`core.rejections` has the counting. This asks it of diagnostic tests, and inverts it for a size.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import count, islice, product
from typing import Annotated, Literal, NamedTuple, cast

import numpy as np

from npi_exact import limits
from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.performance import interpolated_bounds, tie_notes
from npi_exact.analyses.pipeline.plan import (
    DiagnosisPlan,
    PlannedResult,
    ThresholdsByTest,
    check_two_tests,
    make_plan,
    study_of,
    with_binary_tests_fixed,
)
from npi_exact.analyses.pipeline.rows import Resamples, Thresholds
from npi_exact.analyses.pipeline.setup import BootstrapOptions, Setup, parse_seed, set_up
from npi_exact.core import equations, rejections
from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.bounds import Bounds
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, for_each_group
from npi_exact.core.integers import fast_integer
from npi_exact.core.parsing import Number, inside_unit_interval, whole
from npi_exact.core.row import Row, on_first_use
from npi_exact.data.building import Data, Names
from npi_exact.data.study import Study
from npi_exact.errors import InputError, one_of, option, option_context, short_repr
from npi_exact.frozen import thaw
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, optional
from npi_exact.stats import sampled_orderings
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.methods import ThresholdMethod

# Fitted thresholds serve the goals among n people per group, but at most so many.
CRITERION_SIZE = 100
_SIZES_ON_CURVE = 250
Sizes = tuple[int, ...]
_SizesByTest = Mapping[str, Sequence[Sizes]]
HypothesisTest = Literal["rank sum", "binomial", "McNemar"]
_OptionalCounts = Annotated[Sizes | None, optional(fields.COUNTS)]
_OptionalNumber = Annotated[Fraction | None, optional(fields.NUMBER)]
_OptionalBounds = Annotated[Bounds | None, optional(fields.BOUNDS)]
_CRITICAL = FieldSerializer({"type": ["integer", "array", "null"]}, lambda c, _: thaw(c))
_WRITTEN = [name for name in fields.names_of(Classification) if name != "m"]
_FOR_ANY_M = FieldSerializer(
    fields.defined("ClassificationForAnyM", fields.schema_of(Classification, _WRITTEN)),
    partial(fields.to_json, names=_WRITTEN),
)


@dataclass(frozen=True, eq=False, repr=False)
class Replication(Row):
    """How likely a new study of one test is to be significant.

    Attributes
    ----------
    test : str
        The test's name.
    n : tuple of int
        The number of observations in each group.
    m : tuple of int or None
        The new study's size in each group. None if these data assure the `power` at no size up to
        20,000.
    bounds : Bounds or None
        On a significant result, if there is an m. If `simulated`, each end is an `Estimate`.
    critical : int, tuple of int or None
        The least significant statistic: the pairs in order, or each group's correct count. None
        where there is none, and in McNemar's test, where it depends on the discordant people. If
        `simulated`, it is approximate above about 150 people per group.
    group : str or None
        In McNemar's test, the group.
    correct : tuple of int or None
        How many observations of each group the thresholds classify correctly.
    thresholds : tuple of Threshold
        The thresholds, in order. The rank-sum test has none.
    held_out : Bounds or None
        The bounds at the corrected counts, if thresholds or weights were fitted and resampled. Then
        a size and its `limit` come from those counts too, and so from a simulation.
    simulated : bool
        Whether the rank sum's bounds come from a sample of the orderings. The result's `bootstrap`
        then has their number and the seed.
    limit : Fraction or None
        With goals, what the lower probability tends to as m grows.
    """

    test: fields.Test
    n: fields.CountsByGroup
    m: _OptionalCounts
    bounds: _OptionalBounds
    critical: Annotated[int | tuple[int | None, ...] | None, _CRITICAL] = None
    group: fields.OptionalText = None
    correct: _OptionalCounts = None
    thresholds: Thresholds = ()
    held_out: _OptionalBounds = None
    simulated: fields.Flag = False
    _find_limit: Callable[[], Fraction] | None = None

    @on_first_use
    def limit(self) -> Annotated[Fraction | None, optional(fields.PROBABILITY)]:
        return self._find_limit() if self._find_limit else None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Replications(PlannedResult):
    """The result of `replicate`.

    Attributes
    ----------
    hypothesis_test : {"rank sum", "binomial", "McNemar"}
        The one-sided test that the new study will make.
    level, goals, power, against
        As given to `replicate`.
    results : tuple of Replication
        One for each test and m and, in McNemar's test, group.
    tests : tuple of Classification
        Each test's thresholds and counts, unless the test is the rank sum.
    study, notes, plan, bootstrap, approximate
        As for `Comparison`.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.replicate({"A": [range(1, 6), range(6, 11)]}, level=0.05)
    >>> result.hypothesis_test, result.results[0].bounds
    ('rank sum', Bounds(lower=1/4, upper=1))
    """

    hypothesis_test: Annotated[HypothesisTest, fields.choice("rank sum", "binomial", "McNemar")]
    level: Annotated[Fraction, fields.NUMBER]
    goals: fields.Numbers
    power: _OptionalNumber
    against: fields.OptionalText
    results: Annotated[tuple[Replication, ...], fields.rows(Replication)]
    tests: Annotated[tuple[Classification, ...], fields.each(_FOR_ANY_M)]

    def _row(self, test: str, m: object) -> Classification:
        """Thresholds do not depend on m."""
        if not self.tests:
            raise InputError("the rank-sum test has no thresholds")
        return self.tests[list(self.study.tests).index(one_of("test", test, self.study.tests))]

    def _rows(self) -> Sequence[Classification]:
        return self.tests

    def _around_size(self, row: Replication) -> list[Replication]:
        """A test's power curve: its rows up to twice the size it needs, or to ten times its n."""
        largest = 2 * row.m[0] if row.m else min(10 * max(row.n), limits.STUDY_SIZE)
        step = -(-largest // _SIZES_ON_CURVE)
        sizes = sorted({*range(1, largest + 1, step), largest, *(row.m or ())})
        goals = _BinomialTests(self.plan, self.goals, self.level)
        return list(goals.at(self._row(row.test, None), [(m,) * len(row.n) for m in sizes]))


def replicate(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    level: Number = 0.025,
    goals: Proportions | None = None,
    power: Number | None = None,
    against: str | None = None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
) -> Replications:
    """Bound the probability that a new study is significant, or find the size that it needs.

    By default it tests whether the AUC is above 1/2, by the rank-sum test.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    m, m_per_group
        The new study's size, as for `compare`. By default it is this study's.
    level : number, default 0.025
        The one-sided level of significance.
    goals : number or sequence of numbers, optional
        Test instead whether every group's proportion correct exceeds its goal, by binomial tests.
    power : number, optional
        With goals, find the least m such that every size from m to 2m has this lower probability.
    against : str, optional
        Test instead whether each test is better than this one in each group, by McNemar's test.
    thresholds : ThresholdMethod, optional
        As for `compare`, with the goals as proportions and m = min(n, 100). Against a test, the
        default is `"youden"`. The thresholds are the same for every m.
    at, inside, groups, decreasing, held_out
        As for `compare`.
    resample, seed : int, optional
        As for `compare`. For the rank-sum test, `resample` asks for a sample of so many orderings.
        By default they are all counted if that is possible, and otherwise 20,000 are sampled.

    Returns
    -------
    Replications
        The bounds for each test and m.

    Notes
    -----
    This use of NPI's reproducibility probability is ours, and no paper's.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"CK": ["70/82", "32/38"]})
    >>> npi.replicate(counts, goals=0.6, power=0.8).results[0].m
    (57, 57)
    """
    study = study_of(data, groups, decreasing, at)
    is_sized = m is not None or m_per_group is not None
    with option_context("level"):
        alpha = inside_unit_interval(level, "the level")
    parsed_goals, parsed_power = _goals(goals, against, study), _power(power, goals, is_sized)
    default = "lower" if parsed_goals else "youden"
    plan = make_plan(
        study, m if is_sized else 1, m_per_group, thresholds, at, inside, "exact", default
    )
    sizes = {test: plan.m if is_sized else (observed.n,) for test, observed in study.tests.items()}
    options = BootstrapOptions(held_out, resample, seed)
    if parsed_goals:
        prospects = _of_binomial_tests(plan, sizes, alpha, options, parsed_goals, parsed_power)
    elif against is not None:
        plan = plan if thresholds else with_binary_tests_fixed(plan)
        prospects = _of_mcnemars_test(plan, sizes, alpha, options, against)
    else:
        _check_rank_sum(study, isinstance(at, Mapping) or (thresholds, inside) != (None, None))
        prospects = _of_rank_sum_test(plan, sizes, alpha, options)
    sizes_found = tuple(dict.fromkeys(row.m for row in prospects.rows if row.m))
    setup = prospects.setup._replace(plan=replace(plan, m=sizes_found))
    common = setup.common_fields(*tie_notes(prospects.tests))
    common["bootstrap"] = prospects.sampled_orderings or common["bootstrap"]
    return Replications(
        **common,
        hypothesis_test=prospects.hypothesis_test,
        level=alpha,
        goals=parsed_goals,
        power=parsed_power,
        against=against,
        results=tuple(prospects.rows),
        tests=prospects.tests,
    )


class _Prospects(NamedTuple):
    """A new study's `rows` under one hypothesis test, and what they rest on."""

    hypothesis_test: HypothesisTest
    rows: Sequence[Replication]
    setup: Setup
    tests: tuple[Classification, ...] = ()
    sampled_orderings: Resamples | None = None


def _of_rank_sum_test(
    plan: DiagnosisPlan, sizes: _SizesByTest, level: Fraction, options: BootstrapOptions
) -> _Prospects:
    """Is the AUC above 1/2? This needs no thresholds."""
    asked = [(test, m) for test in sizes for m in sizes[test]]
    sample = _sample_of_orderings([(plan.study.tests[test].n, m) for test, m in asked], options)
    rows = list(_by_rank_sum(plan.study, asked, level, sample))
    return _Prospects("rank sum", rows, Setup(plan, None, None, ()), sampled_orderings=sample)


def _of_binomial_tests(
    plan: DiagnosisPlan,
    sizes: _SizesByTest,
    level: Fraction,
    options: BootstrapOptions,
    goals: Sequence[Fraction],
    power: Fraction | None,
) -> _Prospects:
    """Is every group's proportion correct above its goal? With a `power`, find the size."""
    _check_binomial_sizes(plan.study, sizes, goals)
    setup, tests = _fix_thresholds(plan, goals, options)
    binomial_tests = _BinomialTests(plan, goals, level)
    if power:
        rows = [binomial_tests.for_power(test, power) for test in tracked(tests)]
    else:
        rows = [row for test in tracked(tests) for row in binomial_tests.at(test, sizes[test.test])]
    return _Prospects("binomial", rows, setup, tests)


def _of_mcnemars_test(
    plan: DiagnosisPlan, sizes: _SizesByTest, level: Fraction, options: BootstrapOptions, rival: str
) -> _Prospects:
    """Is each test more often right than the rival, in each group?"""
    check_two_tests(plan.study, against=True)
    with option_context("against"):
        one_of("test", rival, plan.study.tests)
    if not (plan.study.paired and plan.study.markers):
        raise InputError("McNemar's test needs each person's results of both tests, not unpaired")
    _check_binomial_sizes(plan.study, sizes, goals=())
    setup, tests = _fix_thresholds(plan, (), options)
    rows = list(_by_mcnemar(plan, tests, rival, sizes, level, setup.inference))
    return _Prospects("McNemar", rows, setup, tests)


def _fix_thresholds(
    plan: DiagnosisPlan, goals: Sequence[Fraction], options: BootstrapOptions
) -> tuple[Setup, tuple[Classification, ...]]:
    """Each test at the thresholds that the new study's protocol would fix."""
    selectors = plan.selectors(ExactArithmetic())
    criteria = {selector.test: [_criterion(plan, selector.test, goals)] for selector in selectors}
    setup = set_up(plan, selectors, criteria, options, ranks_tests=False)
    return setup, tuple(
        Classification._of(selector, criteria[selector.test][0], setup.inference)
        for selector in selectors
    )


@option_context("goals")
def _goals(goals: Proportions | None, against: str | None, study: Study) -> tuple[Fraction, ...]:
    if goals is None:
        return ()
    if against is not None:
        raise InputError(f"give {option('goals')} or {option('against')}, not both")
    given = for_each_group(goals, len(study.groups), "goals")
    return tuple(inside_unit_interval(goal, "a goal") for goal in given)


@option_context("power")
def _power(power: Number | None, goals: object, is_sized: bool) -> Fraction | None:
    if power is not None and goals is None:
        raise InputError(f"{option('power')} needs {option('goals')}")
    if power is not None and is_sized:
        raise InputError(f"{option('power')} finds m, so leave m out")
    return None if power is None else inside_unit_interval(power, "the power")


def _check_rank_sum(study: Study, is_given: bool) -> None:
    """Refuse what the rank-sum test cannot use: thresholds, counts alone, or fitted weights."""
    otherwise = f"give {option('goals')} or {option('against')}"
    if is_given:
        raise InputError(f"the rank-sum test has no thresholds to give: {otherwise}")
    if len(study.groups) != 2 or not study.markers:
        raise InputError(f"the rank-sum test needs the results of 2 groups: {otherwise}")
    for name in study._fitted_combinations:
        weights = f"the fitted weights of {short_repr(name)}"
        raise InputError(f"the rank-sum test cannot allow for {weights}: {otherwise}")


def _sample_of_orderings(
    sizes: Sequence[tuple[Sizes, Sizes]], options: BootstrapOptions
) -> Resamples | None:
    """How many orderings to sample, and by what seed.

    None means that every ordering can be counted, for each of these pairs of n and m.
    """
    if options.resample is None and limits.can_count_rank_sums(sizes):
        if options.seed is not None:
            raise InputError(f"{option('seed')} has no effect, as every ordering is counted")
        return None
    typed = limits.SAMPLED_ORDERINGS if options.resample is None else options.resample
    with option_context("resample"):
        orderings = whole(typed, "the number of resamples", least=limits.FEWEST_RESAMPLES)
    limits.check_sampled_orderings([sum(n) + sum(m) for n, m in sizes], orderings)
    return Resamples(orderings, parse_seed(options.seed))


def _check_binomial_sizes(study: Study, sizes: _SizesByTest, goals: Sequence[Fraction]) -> None:
    """Refuse binomial tests that are too large. Without `goals` they are McNemar's, at p = 1/2."""
    for test, test_sizes in sizes.items():
        # A sweep of McNemar's tests counts anew for each m.
        m = [max(sizes_at_step) for sizes_at_step in test_sizes]
        limits.check_exact_size(
            study.tests[test].n, max(test_sizes), len(m) * len(sizes), "take a smaller m"
        )
        denominator = max((goal.denominator for goal in goals), default=2)
        limits.check_binomial_test(
            max(m) if goals else math.isqrt(sum(size * size for size in m)), denominator
        )


def _criterion(plan: DiagnosisPlan, test: str, goals: Sequence[Fraction]) -> Criterion:
    """The criterion to which a test's thresholds are fitted.

    A protocol fixes its thresholds first, so they are chosen for the goals at one m.
    """
    if plan.method.needs_criterion and not goals and test not in plan.given:
        raise InputError(f"the thresholds {plan.thresholds!r} need {option('goals')}")
    is_fitted = test in plan.study.markers and test not in plan.given
    n = tuple(min(size, CRITERION_SIZE) for size in plan.study.tests[test].n)
    m = n if is_fitted and goals else plan.m[0]
    return Criterion.of(m, goals or [Fraction(1)] * len(m))


def _by_rank_sum(
    study: Study, asked: Sequence[tuple[str, Sizes]], level: Fraction, sample: Resamples | None
) -> Iterator[Replication]:
    """The bounds on a significant rank-sum test, for each test and m that was `asked` for."""
    sizes = [(study.tests[test].n, m) for test, m in asked]
    work = [sum(n + m) if sample else math.prod(limits.rank_sum_table(n, m)) for n, m in sizes]
    critical_value = cache(
        sampled_orderings.critical_value if sample else rejections.rank_sum_critical_value
    )
    for test, m in tracked(asked, work):
        marker, critical = study.marker(test), critical_value(m, level)
        x, y = (np.repeat(group.keys, group.frequencies) for group in marker.samples)
        if sample:
            from npi_exact.floats.estimates import approximate

            sampled_bounds = sampled_orderings.rank_sum(
                x, y, m, critical, sample.resamples, sample.seed
            )
            bounds = cast(Bounds, approximate(sampled_bounds))
        else:
            bounds = rejections.rank_sum(x, y, m, critical)
        reachable = critical if critical <= math.prod(m) else None
        yield Replication(test, marker.n, m, bounds, reachable, simulated=sample is not None)


def _by_mcnemar(
    plan: DiagnosisPlan,
    tests: Sequence[Classification],
    against: str,
    sizes: _SizesByTest,
    level: Fraction,
    inference: Inference | None,
) -> Iterator[Replication]:
    """The bounds on McNemar's test favouring each test over `against`, by group and m."""
    (b,) = (classified for classified in tests if classified.test == against)
    for a in tracked([classified for classified in tests if classified is not b]):
        observed = discordance(plan.study, plan.rule, a, b)
        corrected = inference.held_out_discordance(a, b) if inference else None
        for (g, group), m in tracked(list(product(enumerate(plan.study.groups), sizes[a.test]))):
            bounds = rejections.mcnemar(observed[g], m[g], level)
            held_out = rejections.mcnemar(corrected[g], m[g], level) if corrected else None
            yield Replication(
                a.test, a.n, m, bounds, None, group, a.correct, a.thresholds, held_out
            )


class _BinomialTests:
    """A new study's binomial tests of each group's proportion correct against its goal.

    Every group must pass its own test, so their probabilities multiply.
    """

    def __init__(self, plan: DiagnosisPlan, goals: Sequence[Fraction], level: Fraction) -> None:
        self._rule, self._goals = plan.rule, goals
        self._sequences = {goal: rejections.binomial_critical_values(goal, level) for goal in goals}
        self._critical_so_far: dict[Fraction, list[int]] = {goal: [] for goal in goals}

    def _critical_values(self, goal: Fraction, start: int = 0) -> Iterator[int]:
        """A goal's critical values from m = `start` on. Tests and groups share those found."""
        known = self._critical_so_far[goal]
        for m in count(start):
            if m >= len(known):
                known += islice(self._sequences[goal], m + 1 - len(known))
            yield known[m]

    def _intervals(self, test: Classification) -> list[tuple[int, int, Fraction]]:
        """Each group's n, and its k for the lower probability: a whole number, and a part more."""
        lower = equations.intervals(self._rule, (test.held_out or test).correct).lower
        return [
            (n, *divmod(max(Fraction(k), Fraction(0)), 1))
            for n, k in zip(test.n, lower, strict=True)
        ]

    def limit(self, test: Classification) -> Fraction:
        """What a test's lower probability tends to as m grows. It is linear between whole k."""
        probability = Fraction(1)
        for (n, k, part), goal in zip(self._intervals(test), self._goals, strict=True):
            tail = rejections.limit_of_rejection
            probability *= (1 - part) * tail(n, k, goal) + (part and part * tail(n, k + 1, goal))
        return probability

    def at(self, test: Classification, sizes: Sequence[Sizes]) -> Iterator[Replication]:
        """A test's row for each size: the paper's bounds, with the critical values required."""
        limit = cache(partial(self.limit, test))
        for m in tracked(sizes):
            critical = tuple(map(next, map(self._critical_values, self._goals, m)))
            bounds = partial(interpolated_bounds, self._rule, test.n, Criterion(m, critical))
            yield Replication(
                *(test.test, test.n, m, bounds(test.correct)),
                tuple(c if c <= size else None for c, size in zip(critical, m, strict=True)),
                correct=test.correct,
                thresholds=test.thresholds,
                held_out=bounds(test.held_out.correct) if test.held_out else None,
                _find_limit=limit,
            )

    def for_power(self, test: Classification, power: Fraction) -> Replication:
        """A test's row for the least m such that every size from m to 2m has the `power`.

        The lower probability is a sawtooth in m, so every size is tried. The row has no m if the
        limit does not exceed the power, or if the size would pass `limits.STUDY_SIZE`.
        """
        limit, size = cache(partial(self.limit, test)), 1
        groups = zip(self._intervals(test), self._goals, strict=True)
        by_size = zip(*(self._lower(*intervals, goal) for intervals, goal in groups), strict=True)
        for m, by_group in enumerate(by_size if limit() > power else ()):
            orderings, in_all = map(math.prod, zip(*by_group, strict=True))
            if orderings * power.denominator < in_all * power.numerator:
                size = m + 1
            if size > limits.STUDY_SIZE:
                break
            if m == 2 * size:
                return replace(next(self.at(test, [(size,) * len(test.n)])), _find_limit=limit)
        return Replication(
            test.test,
            test.n,
            None,
            None,
            correct=test.correct,
            thresholds=test.thresholds,
            _find_limit=limit,
        )

    def _lower(self, n: int, k: int, part: Fraction, goal: Fraction) -> Iterator[tuple[int, int]]:
        """For m = 0, 1, 2, ...: one group's lower probability, as a numerator and a denominator."""
        at_k, at_next_k = (
            rejections.binomial_rejections(n, intervals, self._critical_values(goal))
            for intervals in (k, k + 1)
        )
        weight_of_next, total = part.numerator, fast_integer(part.denominator)
        weight_of_k = part.denominator - weight_of_next
        for m, orderings in enumerate(at_k, 1):
            yield (
                orderings * weight_of_k + (weight_of_next and weight_of_next * next(at_next_k)),
                total,
            )
            # C(n + m, m) from C(n + m - 1, m - 1).
            total = total * (n + m) // m
