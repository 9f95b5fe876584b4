"""Bounds on one test leading another, in each quantity. `diagnosis.leads` has the mathematics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from npi_exact import limits
from npi_exact.analyses.accuracy.tables import (
    GROUP,
    PREDICTIVE_VALUES,
    QuantityField,
    TwoByTwo,
    trials,
)
from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.diagnosis.equations import end_group
from npi_exact.diagnosis.leads import Independent, Paired, lead_bounds
from npi_exact.errors import InputError
from npi_exact.hill.bounds import Bounds
from npi_exact.output import fields
from npi_exact.thresholds.classifying import discordance


@dataclass(frozen=True)
class QuantityLead:
    """The first test's successes among `m`, less the second's, against the result's `lead`.

    `greater` bounds the difference exceeding it, and `at_least` reaching it. If they are `paired`,
    both tests meet the same m individuals.
    """

    tests: fields.Pair
    quantity: QuantityField
    m: fields.Count
    greater: Annotated[Bounds, fields.BOUNDS]
    at_least: Annotated[Bounds, fields.BOUNDS]
    paired: fields.Flag


def admit(plan: DiagnosisPlan, pairs: int) -> None:
    """Refuse at once if the distributions of so many pairs' leads are too large."""
    n, m = max(sum(test.n) for test in plan.study.tests.values()), max(map(max, plan.m))
    try:
        limits.admit_totals([n], [m], [1], times=len(GROUP) * pairs * len(plan.m))
    except InputError:
        raise InputError(
            f"one test's lead over another for m = {m} with n = {n} is too large to work out"
            " exactly; take a smaller m, a shorter sweep or fewer tests"
        ) from None


def leads(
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
                people = Independent(n_a, end_group(s_a), n_b, end_group(s_b))
            m = a.m[group]
            greater, at_least = lead_bounds([people], [m], [1], margins=(lead + 1, lead))
            yield QuantityLead((a.test, b.test), quantity, m, greater, at_least, is_paired)
