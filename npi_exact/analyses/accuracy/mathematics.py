"""Sensitivity, specificity and the predictive values of tests with a yes or no answer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, permutations
from typing import Annotated

from npi_exact import limits
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    PREDICTIVE_VALUES,
    Quantity,
    QuantityField,
    Share,
    TwoByTwo,
    share,
    trials,
)
from npi_exact.analyses.pipeline.measure import ExpectedTotal
from npi_exact.analyses.pipeline.pairs import ComparingResult, comparisons_field
from npi_exact.analyses.pipeline.performance import HeldOut, tie_notes
from npi_exact.analyses.pipeline.plan import (
    DiagnosisPlan,
    ThresholdsByTest,
    check_two_tests,
    make_plan,
    study_of,
    with_binary_tests_fixed,
)
from npi_exact.analyses.pipeline.ranking import Ranking, rankings_field
from npi_exact.analyses.pipeline.rows import OptionalInterval
from npi_exact.analyses.pipeline.setup import BootstrapOptions, set_up
from npi_exact.core import bounds, equations
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.core.parsing import Number, exact, proportion, whole
from npi_exact.core.row import on_first_use
from npi_exact.data.building import Data, Names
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
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.stats.clopper_pearson import proportion_interval
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.stats.out_of_bag import interval_after_choice
from npi_exact.thresholds.classifying import discordance
from npi_exact.thresholds.methods import ThresholdMethod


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
    pair_count = (math.perm if margin else math.comb)(len(tests), 2)
    pair_count = pair_count if against is None else len(tests) - 1
    n, m = max(sum(test.n) for test in tests.values()), max(map(max, plan.m))
    try:
        limits.check_totals_size([n], [m], [1], times=len(GROUP) * pair_count * len(plan.m))
    except InputError:
        remedies = {
            f"the leads over one test, by {option('against')}": pair_count >= len(tests) > 2,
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
    """One test's lead over another in each quantity, for each m.

    Two tests call different people positive, so their predictive values are never paired.
    """
    steps = list(zip(first, second, strict=True))
    # Along a sweep the thresholds often stay the same, and their people are counted once.
    distinct = {(a.thresholds, b.thresholds): (a, b) for a, b in steps if paired}
    discordant = {key: discordance(plan.study, plan.rule, *both) for key, both in distinct.items()}
    for quantity, group in GROUP.items():
        is_paired = paired and quantity not in PREDICTIVE_VALUES
        for a, b in steps:
            outcomes: Paired | Independent
            if is_paired:
                outcomes = discordant[a.thresholds, b.thresholds][group]
            else:
                (s_a, n_a), (s_b, n_b) = (
                    trials(quantity, table.correct, table.n) for table in (a, b)
                )
                outcomes = Independent(n_a, equations.end_group(s_a), n_b, equations.end_group(s_b))
            m = a.m[group]
            # A lead of more than d is one of at least d + 1.
            greater, at_least = lead_bounds([outcomes], [m], [1], margins=(lead + 1, lead))
            yield QuantityLead((a.test, b.test), quantity, m, greater, at_least, is_paired)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AccuracyRanking(Ranking[TwoByTwo, HeldOut[Fraction]]):
    """A `Ranking` by Youden's index.

    Its `held_out` and `interval` are for the required numbers being correct in both groups.

    Attributes
    ----------
    m, order, unbeaten, test, leaders, firm, rival, p_value, beats_chance
        As in `Ranking`.
    held_out, interval, combinations
        As in `Ranking`.
    specificity_interval, sensitivity_interval : ConfidenceInterval or None
        The first test's Clopper-Pearson intervals. Their lower ends are at the ranking's corrected
        counts, and their upper ends at the test's own.
    """

    @on_first_use
    def specificity_interval(self) -> OptionalInterval:
        return self._proportion_interval(GROUP["specificity"])

    @on_first_use
    def sensitivity_interval(self) -> OptionalInterval:
        return self._proportion_interval(GROUP["sensitivity"])

    def _proportion_interval(self, group: int) -> ConfidenceInterval | None:
        """The interval of the first test's proportion correct in a group, after its choice."""
        if self._inference is None:
            return None
        table = self._rows[self.test]
        as_chosen = proportion_interval((self.held_out or table).correct[group], table.n[group])
        return interval_after_choice(as_chosen, table._expected_interval(group))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BinaryAccuracy(ComparingResult[QuantityLead, TwoByTwo, HeldOut[Fraction]]):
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
    _shows_leads: bool = False

    @cached_property
    def rankings(
        self,
    ) -> Annotated[tuple[AccuracyRanking, ...], rankings_field(AccuracyRanking, HeldOut)]:
        return tuple(AccuracyRanking(**ranked) for ranked in self._ranked_at_each_m())

    @cached_property
    def comparisons(self) -> Annotated[tuple[QuantityLead, ...], comparisons_field(QuantityLead)]:
        tables = self._measured_by_test
        return tuple(
            lead
            for a, b in tracked(_pairs(self.plan, self.lead, self.against))
            for lead in _leads(self.plan, tables[a], tables[b], self.lead, self.paired)
        )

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

    @cached_property
    def _shares(self) -> dict[tuple[str, tuple[int, ...], Quantity], Share]:
        return {(row.test, row.table.m, row.quantity): row for row in self.results}

    def _share_of(self, table: TwoByTwo, quantity: Quantity) -> Share:
        return self._shares[table.test, table.m, quantity]

    def _rows(self) -> Sequence[TwoByTwo]:
        return self.tables

    _measured_rows = _rows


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
    The bounds at another prevalence, the paired leads and the corrected bounds are ours.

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
    study = study_of(data, groups, decreasing, at)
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
    check_two_tests(study, **asked)
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    # Independence says how to bound the leads. It does not ask for every pair of a large panel.
    shows_leads = asked["lead"] or asked["against"]
    shows_leads |= bool(independent) and len(study.tests) <= limits.TESTS_IN_PAIRS
    required_proportions = parse_proportions(1 if proportions is None else proportions, 2)
    other_prevalence = None if prevalence is None else _prevalence(prevalence)
    with option_context("lead"):
        margin = whole(0 if lead is None else lead, "the lead", least=0)
    if asked["lead"] or asked["against"]:
        _pairs(plan, margin, against)  # Refuse at once what is too large.
    paired = study.paired and not independent

    criteria = [Criterion.of(sizes, required_proportions) for sizes in plan.m]
    selectors = plan.selectors(plan.checked_exact_arithmetic())
    setup = set_up(plan, selectors, criteria, BootstrapOptions(held_out, resample, seed))
    tables = {
        selector.test: [
            TwoByTwo._of(selector, criterion, setup.inference) for criterion in criteria
        ]
        for selector in selectors
    }
    all_tables = tuple(chain.from_iterable(tables.values()))
    return BinaryAccuracy(
        **setup.common_fields(*tie_notes(all_tables)),
        _measure=ExpectedTotal(),
        _inference=setup.inference,
        _shows_leads=shows_leads,
        against=against,
        proportions=required_proportions,
        lead=margin,
        prevalence=other_prevalence,
        paired=paired,
        tables=all_tables,
        results=tuple(
            share(table, quantity, other_prevalence)
            for test in tracked(list(tables))
            for quantity in GROUP
            for table in tables[test]
        ),
    )


@option_context("prevalence")
def _prevalence(given: Number) -> Fraction:
    if not 0 < exact(given, "the prevalence") < 1 or proportion(given) == 1:
        raise InputError(
            f"the prevalence must lie strictly between 0 and 1, not {short_repr(given)}"
        )
    return proportion(given)
