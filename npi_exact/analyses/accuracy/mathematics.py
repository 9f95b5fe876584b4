"""Sensitivity, specificity and the predictive values of tests with a yes or no answer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, combinations, groupby, permutations
from operator import attrgetter
from typing import Annotated, Any

from npi_exact import limits
from npi_exact.analyses import ranking
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    PREDICTIVE_VALUES,
    Prediction,
    Quantity,
    QuantityField,
    Share,
    TwoByTwo,
    prediction,
    share,
    trials,
)
from npi_exact.analyses.combining import with_combinations_of
from npi_exact.analyses.inference import InferenceOptions
from npi_exact.analyses.performance import HeldOut, interpolated_bounds, tie_notes
from npi_exact.analyses.plan import (
    DiagnosisPlan,
    ThresholdMethod,
    ThresholdsByTest,
    check_pairs,
    make_plan,
    with_binary_tests_fixed,
)
from npi_exact.analyses.ranking import ExpectedTotal, RankedResult, Ranking
from npi_exact.analyses.sampling_error import (
    ObservedCounts,
    OptionalInterval,
    criterion_interval,
    proportion_interval,
)
from npi_exact.core import bounds, equations
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.core.parsing import Number, exact, proportion, whole
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import (
    InputError,
    check_booleans,
    listed,
    one_of,
    option,
    option_context,
    short_repr,
)
from npi_exact.frozen import deferred, on_first_use
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.thresholds.classifying import discordance


@dataclass(frozen=True)
class QuantityLead:
    """Bounds on one test's lead: its successes among m future individuals, less another's.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    quantity : {"sensitivity", "specificity", "ppv", "npv"}
        What counts as a success.
    m : int
        The number of future individuals.
    greater : Bounds
        The bounds on the first test's lead exceeding the result's `lead`.
    at_least : Bounds
        The bounds on its reaching that.
    paired : bool
        Whether both tests meet the same m individuals.
    """

    tests: fields.Pair
    quantity: QuantityField
    m: fields.FutureSize
    greater: Annotated[bounds.Bounds, fields.BOUNDS]
    at_least: Annotated[bounds.Bounds, fields.BOUNDS]
    paired: fields.Flag


def _pairs(plan: DiagnosisPlan, margin: int, against: str | None) -> list[tuple[str, str]]:
    """The pairs whose leads are bounded, unless their distributions are too large.

    With no margin, the second test's lead is the complement of the first's.
    """
    tests = plan.study.tests
    if len(tests) < 2:
        return []
    pairs = (math.perm if margin else math.comb)(len(tests), 2)
    pairs = pairs if against is None else len(tests) - 1
    n, m = max(sum(test.n) for test in tests.values()), max(map(max, plan.m))
    try:
        limits.check_totals_size([n], [m], [1], times=len(GROUP) * pairs * len(plan.m))
    except InputError:
        remedies = {
            f"the leads over one test, by {option('against')}": pairs >= len(tests) > 2,
            "a smaller m": m > 1,
            "a shorter sweep": len(plan.m) > 1,
            "fewer tests": len(tests) > 2,
        }
        raise InputError(
            f"one test's lead over another for m = {m} with n = {n} is too large to work out"
            f" exactly for {len(tests):,} tests;"
            f" take {', or '.join(remedy for remedy in remedies if remedies[remedy])}"
        ) from None
    if against is not None:
        return [(test, against) for test in tests if test != against]
    return list((permutations if margin else combinations)(tests, 2))


def _leads(
    plan: DiagnosisPlan,
    first: Sequence[TwoByTwo],
    second: Sequence[TwoByTwo],
    lead: int,
    paired: bool,
) -> Iterator[QuantityLead]:
    """Two tests' leads over a sweep. They call different people positive, so no PPV is paired."""
    steps = list(zip(first, second, strict=True))
    # Along a sweep, thresholds often stay.
    distinct = {(a.thresholds, b.thresholds): (a, b) for a, b in steps if paired}
    discordant = {key: discordance(plan.study, plan.rule, *both) for key, both in distinct.items()}
    for quantity, group in GROUP.items():
        is_paired = paired and quantity not in PREDICTIVE_VALUES
        for a, b in steps:
            people: Paired | Independent
            if is_paired:
                people = discordant[a.thresholds, b.thresholds][group]
            else:
                (s_a, n_a), (s_b, n_b) = (trials(quantity, t.correct, t.n) for t in (a, b))
                people = Independent(n_a, equations.end_group(s_a), n_b, equations.end_group(s_b))
            m = a.m[group]
            greater, at_least = lead_bounds([people], [m], [1], margins=(lead + 1, lead))
            yield QuantityLead((a.test, b.test), quantity, m, greater, at_least, is_paired)


@dataclass(frozen=True)
class AccuracyRanking(Ranking):
    """A `Ranking` by Youden's index.

    Its `held_out` and `interval` are for the required numbers being correct in both groups.

    Attributes
    ----------
    m, order, unbeaten, test, leaders, firm, rival, p_value, beats_chance
        As in `Ranking`.
    held_out, interval, combinations
        As in `Ranking`.
    specificity_interval, sensitivity_interval : ConfidenceInterval or None
        The first test's Clopper-Pearson intervals, at the held-out counts if there are any.
    """

    specificity_interval: OptionalInterval = on_first_use()
    sensitivity_interval: OptionalInterval = on_first_use()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BinaryAccuracy(RankedResult):
    """The result of `accuracy`.

    Attributes
    ----------
    tables : tuple of TwoByTwo
        One for each test and m.
    results : tuple of Share
        One for each test, quantity and m.
    comparisons : tuple of QuantityLead
        One for each pair of tests, quantity and m, or for each test's lead over `against`. They are
        worked out when first read.
    rankings : tuple of AccuracyRanking
        One for each m.
    chance, bootstrap
        As in `Comparison`.
    against : str or None
        The one test over which the others' leads are bounded, if any.
    proportions : tuple of Fraction
        The proportion of successes required: for specificity and NPV, and for sensitivity and PPV.
    lead : int
        By how many successes one test is to lead another.
    prevalence : Fraction or None
        The prevalence that was asked for, if any.
    fitted : list of str
        The tests whose thresholds were chosen on the data.
    paired : bool
        Whether the bounds use that the tests were made on the same people.
    stored_comparisons : tuple
        Those that JSON and CSV list.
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
    >>> counts = npi.from_counts({"A": ["90/100", "45/50"]})
    >>> result = npi.accuracy(counts)
    >>> result.tables[0].prevalence, [share.quantity for share in result.results]
    (Fraction(1, 3), ['sensitivity', 'specificity', 'ppv', 'npv'])
    """

    proportions: fields.Numbers
    lead: fields.Integer
    prevalence: Annotated[Fraction | None, fields.optional(fields.NUMBER)]
    paired: fields.Flag
    tables: Annotated[tuple[TwoByTwo, ...], fields.rows(TwoByTwo)]
    results: Annotated[tuple[Share, ...], fields.rows(Share)]
    against: Annotated[str | None, fields.optional(fields.TEXT)] = None
    _shows_leads: bool = False

    @cached_property
    def comparisons(self) -> tuple[QuantityLead, ...]:
        by_test = {test: list(own) for test, own in groupby(self.tables, attrgetter("test"))}
        return tuple(
            found
            for a, b in tracked(_pairs(self.plan, self.lead, self.against))
            for found in _leads(self.plan, by_test[a], by_test[b], self.lead, self.paired)
        )

    @property
    def stored_comparisons(
        self,
    ) -> Annotated[tuple[QuantityLead, ...], replace(fields.rows(QuantityLead), key="comparisons")]:
        return self.comparisons if self._lists_pairs(limits.TESTS_IN_STORED_PAIRS) else ()

    def _lists_pairs(self, most_tests: int) -> bool:
        return self._shows_leads or len(self.study.tests) <= most_tests

    @property
    def fitted(self) -> list[str]:
        """The tests whose thresholds were chosen on the data."""
        return [test for test in self.study.markers if test not in self.plan.given]

    def share(self, test: str, quantity: Quantity, m: int | None = None) -> Share:
        """One quantity of one test.

        Parameters
        ----------
        test : str
            The test's name.
        quantity : {"sensitivity", "specificity", "ppv", "npv"}
            Which of the four to give.
        m : int, optional
            An m of the sweep. By default the last.

        Returns
        -------
        Share
            The row of `results`.
        """
        wanted = one_of("test", test, self.study.tests), one_of("quantity", quantity, GROUP)
        for result in reversed(self.results):
            if (result.test, result.quantity) == wanted and m in (None, result.m):
                return result
        raise InputError(f"m = {short_repr(m)} is not in the sweep")

    def _rows(self) -> Sequence[TwoByTwo]:
        return self.tables

    def _ranking(self, rows: Sequence[TwoByTwo]) -> AccuracyRanking:
        youden, inference = ExpectedTotal(), self._inference
        ranked = youden.ranked(self.plan, rows, inference)
        if inference is None:
            return AccuracyRanking(**ranked)
        (table,) = (row for row in rows if row.test == ranked["test"])
        held_out = cache(lambda: inference.held_out_of_first(table, youden))

        def counts() -> Sequence[Any]:
            return held_out() or table.correct

        def both() -> bounds.Bounds:
            return interpolated_bounds(self.plan.rule, table.n, table.criterion, counts())

        return AccuracyRanking(
            **ranked,
            held_out=deferred(lambda: held_out() and HeldOut(tuple(counts()), both())),
            interval=deferred(
                lambda: criterion_interval(
                    table.criterion, ObservedCounts(table.n, table.correct, counts()), both()
                )
            ),
            specificity_interval=deferred(lambda: proportion_interval(counts()[0], table.n[0])),
            sensitivity_interval=deferred(lambda: proportion_interval(counts()[1], table.n[1])),
        )


def accuracy(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    proportions: Proportions | None = None,
    lead: int | str | None = None,
    against: str | None = None,
    prevalence: Number | None = None,
    independent: bool = False,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> BinaryAccuracy:
    """Bound each test's sensitivity, specificity, PPV and NPV, and its lead over the others.

    The first group is the one without the disease. Of two values in `m_per_group` or `proportions`,
    the first is for specificity and NPV, and the second for sensitivity and PPV.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    m : int, str or iterable of int, optional
        The number of future individuals for each quantity, or a sweep. By default 1.
    m_per_group : sequence of int or "n", optional
        In place of `m`, two numbers, or `"n"` for the groups' observed sizes.
    proportions : number or sequence of numbers, optional
        The proportion of them that must be successes. By default all.
    lead : int, optional
        By how many successes one test is to lead another. Give it to have the leads in the short
        report. `comparisons` has them anyway, by default for a margin of 0. Unless they are asked
        for, other reports have them for up to 12 tests, and JSON and CSV for up to 32.
    against : str, optional
        Bound each test's lead over this one only.
    prevalence : number, optional
        One at which to give the next individual's PPV and NPV too.
    independent : bool, default False
        Take the tests as independent, even if the study is paired.
    thresholds : ThresholdMethod, optional
        As for `compare`, but by default `"youden"`. A binary test needs none.
    at, held_out, resample, seed, groups, decreasing
        As for `compare`.

    Returns
    -------
    BinaryAccuracy
        Each test's 2x2 table and bounds, and the leads.

    Notes
    -----
    The bounds at another prevalence, the paired leads and the held-out bounds are ours.

    References
    ----------
    Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
    inference for binary diagnostic tests. Journal of Statistical Theory and Practice 6, 665-680.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"A": ["90/100", "45/50"]})
    >>> ppv = npi.accuracy(counts).share("A", "ppv")
    >>> ppv.observed, ppv.next
    (Fraction(9, 11), Bounds(lower=45/56, upper=23/28))
    """
    check_booleans(independent=independent)
    study = with_combinations_of(at, as_study(data, groups, decreasing))
    if len(study.groups) != 2:
        raise InputError(
            "sensitivity and specificity need 2 groups, without and with the disease, not"
            f" {len(study.groups)}: {listed(study.groups)}. In {option('order')}, + merges labels"
        )
    if m is None and m_per_group is None:
        if proportions is not None:
            raise InputError(f"proportions need {option('m')}, the number of future individuals")
        m = 1
    plan = make_plan(study, m, m_per_group, thresholds, at, default_method="youden")
    if thresholds is None:
        plan = with_binary_tests_fixed(plan)
    asked = {"lead": lead is not None, "against": against is not None, "independent": independent}
    check_pairs(study, **asked)
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    # Independence says how to bound the leads. It does not ask for every pair of a large panel.
    shows_leads = asked["lead"] or asked["against"]
    shows_leads |= bool(independent) and len(study.tests) <= limits.TESTS_IN_PAIRS
    shares = parse_proportions(1 if proportions is None else proportions, 2)
    elsewhere = None if prevalence is None else _prevalence(prevalence)
    with option_context("lead"):
        margin = whole(0 if lead is None else lead, "the lead", least=0)
    if asked["lead"] or asked["against"]:
        _pairs(plan, margin, against)  # Refuse at once what is too large.
    paired = study.paired and not independent

    criteria = [Criterion.of(sizes, shares) for sizes in plan.m]
    selectors = plan.selectors(plan.checked_exact_arithmetic())
    options = InferenceOptions(held_out, resample, seed, ranking.validates(plan))
    planned = options.plan(study, plan.rule, selectors, dict.fromkeys(study.tests, criteria))
    tables = {
        selector.test: [TwoByTwo._of(selector, each, planned.inference) for each in criteria]
        for selector in selectors
    }

    def row(table: TwoByTwo, quantity: Quantity) -> Share:
        if not (plan.fitted_on and held_out):
            return share(table, quantity, elsewhere)
        return share(
            table, quantity, elsewhere, deferred(_predicted, plan, table, quantity, elsewhere)
        )

    all_tables = tuple(chain.from_iterable(tables.values()))
    return BinaryAccuracy(
        study=study,
        notes=(*plan.notes, *planned.notes, *tie_notes(all_tables)),
        bootstrap=planned.bootstrap,
        _inference=planned.inference,
        _shows_leads=shows_leads,
        against=against,
        plan=plan,
        proportions=shares,
        lead=margin,
        prevalence=elsewhere,
        paired=paired,
        tables=all_tables,
        results=tuple(
            row(table, quantity)
            for test in tracked(list(tables))
            for quantity in GROUP
            for table in tables[test]
        ),
    )


def _predicted(
    plan: DiagnosisPlan, table: TwoByTwo, quantity: Quantity, prevalence: Fraction | None
) -> Prediction | None:
    counts = ranking.predicted_counts(plan, table.test, table.m)
    n = plan.fitted_on.study.tests[table.test].n
    return prediction(quantity, n, table.criterion, prevalence, counts) if counts else None


@option_context("prevalence")
def _prevalence(given: Number) -> Fraction:
    if not 0 < exact(given, "the prevalence") < 1 or proportion(given) == 1:
        raise InputError(
            f"the prevalence must lie strictly between 0 and 1, not {short_repr(given)}"
        )
    return proportion(given)
