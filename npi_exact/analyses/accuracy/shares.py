"""Bounds on one quantity of a 2x2 table. Its successes and failures are an end group.

Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
inference for binary diagnostic tests. Journal of Statistical Theory and Practice 6, 665-680.

The bounds at another prevalence, and the held-out bounds, are ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from npi_exact.analyses.accuracy.tables import (
    GROUP,
    PREDICTIVE_VALUES,
    Quantity,
    QuantityField,
    Trials,
    TwoByTwo,
    trials,
)
from npi_exact.hill.bounds import Bounded, Bounds
from npi_exact.hill.future import at_least
from npi_exact.output import fields
from npi_exact.output.forms import optional, record

_Observed = Annotated[Fraction | None, optional(fields.PROBABILITY, text="none")]


@dataclass(frozen=True)
class Prediction(Bounded[Fraction]):
    """Bounds on a success for the `next` individual, and on enough of them among the next m.

    `next_at_prevalence` is a predictive value's `next`, at the prevalence that was asked for.
    """

    next: Annotated[Bounds, fields.BOUNDS]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    next_at_prevalence: Annotated[Bounds | None, optional(fields.BOUNDS)]


@dataclass(frozen=True, kw_only=True)
class Share(Prediction):
    """One test's `quantity`, which was `observed` as `successes` in `n`.

    `next` bounds a success for the next individual, and `bounds` at least `required` of the next
    `m`. A predictive value holds at the sample's `prevalence`, and the fields that end in
    `at_prevalence` have it at the one asked for. If the threshold was fitted to the data,
    `held_out` has the `Prediction` from the held-out counts.
    """

    test: fields.Text
    quantity: QuantityField
    successes: fields.Count
    n: fields.Count
    observed: _Observed
    m: fields.Count
    required: fields.Count
    prevalence: _Observed
    observed_at_prevalence: _Observed
    held_out: Annotated[Prediction | None, optional(record(Prediction))]


def share(
    table: TwoByTwo, quantity: Quantity, required: Sequence[int], prevalence: Fraction | None
) -> Share:
    m, v = table.m[GROUP[quantity]], required[GROUP[quantity]]
    is_predictive = quantity in PREDICTIVE_VALUES
    elsewhere = prevalence if is_predictive else None

    def prediction(worst: Sequence[int], best: Sequence[int]) -> Prediction:
        """Every bound rises with TN and TP, so the lower takes the `worst` of them."""
        low, high = trials(quantity, worst, table.n), trials(quantity, best, table.n)
        by_bayes = _bayes_bounds(quantity, worst, best, table.n, elsewhere) if elsewhere else None
        return Prediction(_bounds(low, high, m=1, v=1), _bounds(low, high, m, v), by_bayes)

    successes, n = trials(quantity, table.correct, table.n)
    chances, held_out = list(map(Fraction, table.correct, table.n)), table.held_out
    return Share(
        **vars(prediction(table.correct, table.correct)),
        test=table.test,
        quantity=quantity,
        successes=successes,
        n=n,
        observed=Fraction(successes, n) if n else None,
        m=m,
        required=v,
        prevalence=table.prevalence if is_predictive else None,
        observed_at_prevalence=_bayes(quantity, chances, elsewhere) if elsewhere and n else None,
        held_out=prediction(held_out.surely, held_out.possibly) if held_out else None,
    )


def _bounds(worst: Trials, best: Trials, m: int, v: int) -> Bounds:
    """At least v successes in m: Equation (3) with k = s and k = s + 1. With n = 0 it is [0, 1]."""
    return Bounds(
        at_least(v, n=worst.n, m=m, intervals=worst.successes),
        at_least(v, n=best.n, m=m, intervals=best.successes + 1),
    )


def _bayes(quantity: Quantity, chances: Sequence[Fraction], prevalence: Fraction) -> Fraction:
    """A predictive value, from each group's chance of a correct diagnosis."""
    group, priors = GROUP[quantity], (1 - prevalence, prevalence)
    true, false = priors[group] * chances[group], priors[1 - group] * (1 - chances[1 - group])
    return true / (true + false)


def _bayes_bounds(
    quantity: Quantity,
    worst: Sequence[int],
    best: Sequence[int],
    n: Sequence[int],
    prevalence: Fraction,
) -> Bounds:
    """A predictive value rises with both sensitivity and specificity, so their bounds give its."""
    lower = [Fraction(s, size + 1) for s, size in zip(worst, n, strict=True)]
    upper = [Fraction(s + 1, size + 1) for s, size in zip(best, n, strict=True)]
    return Bounds(_bayes(quantity, lower, prevalence), _bayes(quantity, upper, prevalence))
