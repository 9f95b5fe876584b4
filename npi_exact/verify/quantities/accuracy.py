"""Reference quantities of binary tests. Group 1 is without the disease, and group 2 has it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.analyses.accuracy import mathematics, tables
from npi_exact.core import future, parsing
from npi_exact.data.study import Study
from npi_exact.verify.quantities import criterion, section_two
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

PREVALENCE = q.InputColumn("prevalence", "prevalence", "the share with the disease", q.share)
LEAD = q.InputColumn("lead", "lead", "the least margin in successes", q.count)
_TRIALS = {
    "sensitivity": "people with the disease test positive",
    "specificity": "people without the disease test negative",
    "ppv": "people who test positive have the disease",
    "npv": "people who test negative do not have the disease",
}
_GROUPS = "Group 2 has the disease."


def _share(quantity: Any, correct: list[int], n: list[int], **options: Any) -> tables.Share:
    return mathematics.accuracy(criterion.counted(correct, n), **options).share("test", quantity)


def _at_least(quantity: str, bound: str, m: int, v: int, **table: list[int]) -> Fraction:
    """A bound on at least v successes among m, for one quantity of a 2x2 table."""
    proportion = Fraction(parsing.whole(v, "v", 1, m), m)
    return Fraction(getattr(_share(quantity, m=m, proportions=proportion, **table), bound))


def _at_least_mistakes(quantity: str, bound: str, m: int, v: int, **table: list[int]) -> Mistakes:
    """The values that usual mistakes give in place of `_at_least`."""
    share = _share(quantity, **table)
    k = share.successes + (bound == "upper")
    for intervals in (k + 1, k - 1):
        yield section_two.OFF_BY_ONE, future.at_least(v, n=share.n, m=m, intervals=intervals)
    if share.n:
        yield "a missing n + 1", future.at_least(v, n=share.n - 1, m=m, intervals=k)
    for other in _TRIALS:
        yield f"the {other} in its place", _at_least(other, bound, m, v, **table)


def _predictive(quantity: str, bound: str, **inputs: Any) -> Fraction:
    """A bound on the next individual's predictive value at a given prevalence."""
    return Fraction(getattr(_share(quantity, **inputs).next_at_prevalence, bound))


def _predictive_mistakes(quantity: str, bound: str, **inputs: Any) -> Mistakes:
    share = _share(quantity, **inputs)
    yield "the sample's prevalence", getattr(share.next, bound)
    if share.observed_at_prevalence is not None:
        yield "a missing n + 1", share.observed_at_prevalence


def _table_grid(point: q.GridPoint) -> Iterator[Inputs]:
    n, v = point.n, parsing.required(point.share, point.m)
    # Nobody tests positive, nobody negative, and a table with four different cells.
    for correct in ([n + 2, 0], [0, n], [n, 3 * n // 4]):
        prevalence = point.share / 10
        yield {"correct": correct, "n": [n + 2, n], "m": point.m, "v": v, "prevalence": prevalence}


def _table_cases() -> Iterator[ReferenceCase]:
    for kind, size, k, v in q.extremes():
        row = {"correct": [k, k + 1], "n": [size, size], "m": size, "v": v}
        yield ReferenceCase(kind, row | {"prevalence": Fraction(1, 10**6)})


def _lead(bound: str, study: Study, m: int, lead: int, **options: Any) -> Fraction:
    """A bound on the test's lead in sensitivity, which stands for any one group's."""
    comparisons = mathematics.accuracy(study, m=m, lead=lead, **options).comparisons
    wanted = ("test", "rival"), "sensitivity"
    bounds = next(c.at_least for c in comparisons if (c.tests, c.quantity) == wanted)
    return Fraction(getattr(bounds, bound))


def _independent_lead(bound: str, m: int, lead: int, **counts: int) -> Fraction:
    return _lead(bound, criterion.counted(**q.alike(2, **counts)), m, lead)


def _paired_lead(bound: str, m: int, lead: int, **counts: int) -> Fraction:
    study, thresholds = criterion.paired(**q.alike(2, **counts))
    return _lead(bound, study, m, lead, at=thresholds)


def _lead_mistakes(exact: Callable[..., Fraction], bound: str, lead: int, **rest: int) -> Mistakes:
    yield "more than the lead in place of at least", exact(bound, lead=lead + 1, **rest)


def _lead_grid(point: q.GridPoint) -> Iterator[Inputs]:
    n = point.n
    for s, lead in product(q.few_counts(n), (0, parsing.required(point.share, point.m))):
        independent = {"correct": s, "rival_correct": n // 2, "rival_n": n + 1}
        discordant = {"only_first": s, "only_second": (n - s) // 2}
        yield {"n": n, "m": point.m, "lead": lead} | independent | discordant


def _leads(
    kind: str, people: str, exact: Callable[..., Fraction], *counts: q.InputColumn
) -> Quantity:
    """The declaration of the bounds on a lead, for one `kind` of dependence between the tests."""
    return Quantity(
        name=kind + "_lead_{bound}",
        definition="The {bound} probability that in one group of m the test has at least the lead"
        f" in successes over its rival, {people}.",
        inputs=(*counts, q.ONE_M, LEAD),
        exact=exact,
        grid=_lead_grid,
        hard_cases=lambda: [
            ReferenceCase("edge", r | {"lead": 3}) for r in _lead_grid(q.GridPoint(2, 2, q.ALL))
        ],
        mistakes=partial(_lead_mistakes, exact),
        cost=60,
        largest_m=100,
    )


_of_a_table = partial(
    Quantity, grid=_table_grid, hard_cases=_table_cases, groups=range(2, 3), cost=15
)
QUANTITIES = (
    *(
        _of_a_table(
            name=quantity + "_{bound}",
            definition=f"The {{bound}} probability that at least v of m {trials}. {_GROUPS}",
            inputs=(q.CORRECT, q.N, q.ONE_M, q.V),
            exact=partial(_at_least, quantity),
            mistakes=partial(_at_least_mistakes, quantity),
        )
        for quantity, trials in _TRIALS.items()
    ),
    *(
        _of_a_table(
            name=quantity + "_at_prevalence_{bound}",
            definition=f"The next individual's {quantity.upper()} by Bayes' theorem, from the"
            f" {{bound}} sensitivity and specificity. {_GROUPS}",
            inputs=(q.CORRECT, q.N, PREVALENCE),
            exact=partial(_predictive, quantity),
            mistakes=partial(_predictive_mistakes, quantity),
        )
        for quantity in ("ppv", "npv")
    ),
    _leads(
        "independent",
        "if each has its own people",
        _independent_lead,
        q.ONE_CORRECT,
        q.ONE_N,
        q.RIVAL_CORRECT.of_one_sample("the rival's successes"),
        q.RIVAL_N.of_one_sample("the rival's number of observations"),
    ),
    _leads(
        "paired",
        "on the same people",
        _paired_lead,
        q.ONE_N,
        q.ONLY_FIRST.of_one_sample("the successes of the test alone"),
        q.ONLY_SECOND.of_one_sample("the successes of the rival alone"),
    ),
)
