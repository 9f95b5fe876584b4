"""Sensitivity, specificity and the predictive values of tests with a yes or no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, combinations, permutations
from typing import Annotated

from npi_exact.analyses.accuracy import comparisons
from npi_exact.analyses.accuracy.comparisons import QuantityLead
from npi_exact.analyses.accuracy.shares import Share, share
from npi_exact.analyses.accuracy.tables import GROUP, HeldOutTable, TwoByTwo, binary_cuts
from npi_exact.arithmetic.parsing import Number, exact, proportion, whole
from npi_exact.assessment.plan import PlannedResult, ThresholdsByTest, make_plan
from npi_exact.diagnosis.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.errors import InputError, concerning, listed, one_of, option, shown
from npi_exact.frozen import frozen
from npi_exact.output import fields
from npi_exact.output.forms import optional, rows
from npi_exact.progress import tracked
from npi_exact.studies.building import Data, Names, as_study
from npi_exact.studies.study import Study
from npi_exact.thresholds.choosing import Chooser, Fitted


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BinaryAccuracy(PlannedResult):
    """The result of `accuracy`.

    `tables` has a `TwoByTwo` for each test and m, `results` a `Share` for each test, quantity
    and m, and `comparisons` a `QuantityLead` for each pair of tests, quantity and m.
    """

    OPTIONS = ("plan", "proportions", "lead", "prevalence", "paired")

    proportions: fields.Numbers
    lead: fields.Count
    prevalence: Annotated[Fraction | None, optional(fields.NUMBER)]
    paired: fields.Flag
    tables: Annotated[tuple[TwoByTwo, ...], rows(TwoByTwo)]
    results: Annotated[tuple[Share, ...], rows(Share)]
    comparisons: Annotated[tuple[QuantityLead, ...], rows(QuantityLead)]

    @property
    def fitted(self) -> list[str]:
        """The tests whose thresholds were chosen on the data."""
        return [test for test in self.study.markers if test not in self.plan.given]

    def share(self, test: str, quantity: str, m: int | None = None) -> Share:
        """A test's `sensitivity`, `specificity`, `ppv` or `npv`, by default for the last `m`."""
        wanted = one_of("test", test, self.study.tests), one_of("quantity", quantity, GROUP)
        for result in reversed(self.results):
            if (result.test, result.quantity) == wanted and m in (None, result.m):
                return result
        raise InputError(f"m = {shown(m)} is not in the sweep")

    def _rows(self) -> Sequence[TwoByTwo]:
        return self.tables


def accuracy(
    data: Study | Data,
    *,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    proportions: Proportions | None = None,
    lead: int | str = 0,
    prevalence: Number | None = None,
    independent: bool = False,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    held_out: bool = True,
    groups: Names | None = None,
    decreasing: Names = (),
) -> BinaryAccuracy:
    """Bound each test's sensitivity, specificity, PPV and NPV, and its lead over the others.

    The first group is the one without the disease. Of two values in `m_per_group` or
    `proportions`, the first is for specificity and NPV, and the second for sensitivity and PPV.

    :param m: The number of future individuals for each quantity, or a sweep. By default 1.
    :param proportions: The share of them to get right. By default all.
    :param lead: By how many successes one test is to lead another.
    :param prevalence: One at which to give the next individual's PPV and NPV too.
    :param independent: Take the tests as independent, even if the study is paired.
    :param thresholds: As for `compare`, but by default Youden's method. A binary test needs none.

    The other arguments are those of `compare`.

    >>> from npi_exact import from_counts
    >>> ppv = accuracy(from_counts({"A": ["90/100", "45/50"]})).share("A", "ppv")
    >>> ppv.observed, ppv.next
    (Fraction(9, 11), Bounds(lower=45/56, upper=23/28))
    """
    study = as_study(data, groups, decreasing)
    if len(study.groups) != 2:
        raise InputError(
            "sensitivity and specificity need 2 groups, without and with the disease, not"
            f" {len(study.groups)}: {listed(study.groups)}. In {option('order')}, + merges labels"
        )
    if m is None and m_per_group is None:
        if proportions is not None:
            raise InputError(f"proportions need {option('m')}, the number of future individuals")
        m = 1
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=None,
        default_method="youden",
    )
    if thresholds is None:
        binary = {test: cut for test, cut in binary_cuts(study).items() if test not in plan.given}
        plan = replace(plan, given=frozen(binary | dict(plan.given)), binary=tuple(binary))
    shares = parse_proportions(1 if proportions is None else proportions, 2)
    elsewhere = None if prevalence is None else _prevalence(prevalence)
    with concerning("lead"):
        margin = whole(lead, "the lead", least=0)
    # With no margin, the second test's lead is the complement of the first's.
    pairs = list((permutations if margin else combinations)(study.tests, 2))
    if pairs:
        comparisons.admit(plan, len(pairs))
    paired = study.paired and not independent

    criteria = [Criterion.of(sizes, shares) for sizes in plan.m]
    tables = {
        chooser.test: [_table(chooser, criterion, held_out) for criterion in criteria]
        for chooser in plan.choosers(plan.admitted_arithmetic())
    }
    return BinaryAccuracy(
        study=study,
        notes=plan.notes,
        plan=plan,
        proportions=shares,
        lead=margin,
        prevalence=elsewhere,
        paired=paired,
        tables=tuple(chain.from_iterable(tables.values())),
        results=tuple(
            share(table, quantity, criterion.required, elsewhere)
            for test in tracked(list(tables))
            for quantity in GROUP
            for table, criterion in zip(tables[test], criteria, strict=True)
        ),
        comparisons=tuple(
            found
            for a, b in tracked(pairs)
            for found in comparisons.leads(plan, tables[a], tables[b], margin, paired)
        ),
    )


def _table(chooser: Chooser, criterion: Criterion, held_out: bool) -> TwoByTwo:
    cut, *_ = chooser.cuts(criterion)
    counts = None
    if held_out and isinstance(chooser, Fitted):
        counts = HeldOutTable(*chooser.held_out(criterion))
    return TwoByTwo(
        chooser.test, chooser.n, criterion.m, chooser.method, cut.correct, cut.thresholds, counts
    )


@concerning("prevalence")
def _prevalence(given: Number) -> Fraction:
    if not 0 < exact(given, "the prevalence") < 1 or proportion(given) == 1:
        raise InputError(f"the prevalence must lie strictly between 0 and 1, not {shown(given)}")
    return proportion(given)
