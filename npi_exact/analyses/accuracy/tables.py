"""A test's 2x2 table, and the bounds on its sensitivity, specificity and predictive values.

Each quantity is a sample of successes and failures, to which Equation (3) applies as it does to a
first or a last group.

Coolen-Maturi, T., Coolen-Schrijner, P. and Coolen, F. P. A. (2012). Nonparametric predictive
inference for binary diagnostic tests. Journal of Statistical Theory and Practice 6, 665-680.

The bounds at another prevalence, and the corrected bounds, are ours.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Annotated, Literal, NamedTuple, TypeAlias, get_args

from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.rows import OptionalInterval, PredictionIntervals, papers_criterion
from npi_exact.analyses.pipeline.validation import FirstCounts
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Criterion
from npi_exact.core.future import checked_sizes
from npi_exact.core.integers import fraction
from npi_exact.core.orderings import Tail
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.stats.clopper_pearson import proportion_interval
from npi_exact.stats.confidence import ConfidenceInterval

Quantity: TypeAlias = Literal["sensitivity", "specificity", "ppv", "npv"]
QuantityField = Annotated[Quantity, fields.choice(*get_args(Quantity))]

# The group whose correct diagnoses are a quantity's successes. The second has the disease.
GROUP: dict[Quantity, int] = {"sensitivity": 1, "specificity": 0, "ppv": 1, "npv": 0}
PREDICTIVE_VALUES = ("ppv", "npv")
TITLES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}


class Trials(NamedTuple):
    successes: int
    n: int


def trials(quantity: Quantity, correct: Sequence[int], n: Sequence[int]) -> Trials:
    """A quantity's successes, out of how many.

    Sensitivity and specificity are out of their own group. A predictive value is out of everyone
    with that diagnosis, and so its failures are the other group's errors.

    >>> trials("ppv", correct=(90, 45), n=(100, 50))
    Trials(successes=45, n=55)
    """
    group = GROUP[quantity]
    failing = 1 - group if quantity in PREDICTIVE_VALUES else group
    return Trials(correct[group], correct[group] + n[failing] - correct[failing])


@dataclass(frozen=True, eq=False, repr=False)
class TwoByTwo(Classification):
    """A test's threshold for one m, and its 2x2 table.

    Attributes
    ----------
    test : str
        The test's name.
    n : tuple of int
        The number of observations in each group.
    m : tuple of int
        The number of future individuals in each group.
    method : str
        Where the thresholds come from: a threshold method, `"given"` or `"counts"`.
    correct : tuple of int
        The true negatives and the true positives.
    thresholds : tuple of Threshold
        The thresholds, in order. A study of counts has none.
    prevalence : Fraction
        The proportion of the sample that has the disease.
    criterion : Criterion
        The `m` and the `required` counts together.
    others : tuple of TiedThresholds
        Up to 100 other thresholds that reach the same maximum.
    held_out : HeldOutCounts or None
        The counts corrected for optimism, if the threshold was fitted and the study was resampled.
    prediction_intervals : tuple of (int, int) or None
        In a validation, each group's 95% NPI prediction interval for `correct`, from the first data
        set: its least and its greatest count. None if that had no corrected counts.
    """

    @property
    def prevalence(self) -> Fraction:
        """The share of the sample that has the disease."""
        return Fraction(self.n[1], sum(self.n))

    @on_first_use
    def prediction_intervals(self) -> PredictionIntervals:
        return self._inference.prediction_intervals(self) if self._inference else None

    def _expected_interval(self, group: int) -> ConfidenceInterval:
        """The interval of a group's proportion correct, at its corrected count if it has one."""
        return proportion_interval((self.held_out or self).correct[group], self.n[group])

    @cached_property
    def _first_counts(self) -> FirstCounts | None:
        return self._inference.first_counts(self) if self._inference else None


_Observed = Annotated[Fraction | None, fields.optional(fields.PROBABILITY, text="none")]


@dataclass(frozen=True)
class Prediction(Bounded[Fraction]):
    """The bounds on one quantity of a 2x2 table.

    Attributes
    ----------
    next : Bounds
        The bounds on a success for the next individual.
    bounds : Bounds
        The bounds on enough successes among the next m.
    lower, upper : Fraction
        The two ends of `bounds`.
    next_at_prevalence : Bounds or None
        A predictive value's `next` at the prevalence that was asked for, if any.
    """

    next: Annotated[Bounds, fields.BOUNDS]
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    next_at_prevalence: Annotated[Bounds | None, fields.optional(fields.BOUNDS)]


_OptionalPrediction = Annotated[Prediction | None, fields.optional(fields.record(Prediction))]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Share(Row, Prediction):
    """One test's sensitivity, specificity, PPV or NPV, as observed and as predicted.

    Attributes
    ----------
    test : str
        The test's name.
    quantity : {"sensitivity", "specificity", "ppv", "npv"}
        Which of the four it is.
    successes, n : int
        The quantity's numerator and denominator in the data.
    observed : Fraction or None
        Their ratio, or None if `n` is 0.
    m, required : int
        The number of future individuals, and how many of them must be successes.
    next : Bounds
        The bounds on a success for the next individual.
    bounds : Bounds
        The bounds on enough successes among the next m.
    lower, upper : Fraction
        The two ends of `bounds`.
    next_at_prevalence : Bounds or None
        A predictive value's `next` at the prevalence that was asked for, if any.
    prevalence : Fraction or None
        For a predictive value, the sample's prevalence, at which it holds.
    table : TwoByTwo
        The 2x2 table that it comes from.
    at_prevalence : Fraction or None
        For a predictive value, the prevalence that was asked for, if any.
    observed_at_prevalence : Fraction or None
        A predictive value's `observed` at the prevalence that was asked for, if any.
    held_out : Prediction or None
        The bounds from the corrected counts, if the threshold was fitted and the study resampled.
    interval : ConfidenceInterval or None
        The 95% Clopper-Pearson interval around `observed`, or None if `n` is 0. It takes the
        threshold as fixed in advance.
    predicted : Prediction or None
        In a validation, the first data set's corrected bounds, uncorrected for the choice of test.
    """

    test: fields.Test
    quantity: QuantityField
    successes: fields.Integer
    n: fields.Integer
    observed: _Observed
    m: fields.FutureSize
    required: fields.RequiredCount
    prevalence: _Observed
    observed_at_prevalence: _Observed
    table: TwoByTwo = field(repr=False, compare=False)
    at_prevalence: Fraction | None = field(repr=False)

    @on_first_use
    def held_out(self) -> _OptionalPrediction:
        held_out = self.table.held_out
        return self._at_counts(self.table.n, held_out.correct) if held_out else None

    @on_first_use
    def interval(self) -> OptionalInterval:
        return proportion_interval(self.successes, self.n) if self.n else None

    @on_first_use
    def predicted(self) -> _OptionalPrediction:
        first = self.table._first_counts
        return self._at_counts(first.n, first.as_fitted) if first else None

    def _at_counts(self, n: Sequence[int], correct: Sequence[Fraction | int]) -> Prediction:
        """This quantity's bounds, had groups of `n` these correct counts."""
        return prediction(
            self.quantity, n, papers_criterion(self.table), self.at_prevalence, correct
        )


def share(table: TwoByTwo, quantity: Quantity, prevalence: Fraction | None) -> Share:
    """One quantity of a 2x2 table. A predictive value is given at another `prevalence` too."""
    is_predictive = quantity in PREDICTIVE_VALUES
    other_prevalence = prevalence if is_predictive else None
    successes, n = trials(quantity, table.correct, table.n)
    proportions_correct = list(map(Fraction, table.correct, table.n)) if other_prevalence else []
    observed = prediction(
        quantity, table.n, papers_criterion(table), other_prevalence, table.correct
    )
    return Share(
        next=observed.next,
        bounds=observed.bounds,
        next_at_prevalence=observed.next_at_prevalence,
        test=table.test,
        quantity=quantity,
        successes=successes,
        n=n,
        observed=Fraction(successes, n) if n else None,
        m=table.m[GROUP[quantity]],
        required=papers_criterion(table).required[GROUP[quantity]],
        prevalence=table.prevalence if is_predictive else None,
        observed_at_prevalence=_bayes(quantity, proportions_correct, other_prevalence)
        if other_prevalence and n
        else None,
        table=table,
        at_prevalence=other_prevalence,
    )


def prediction(
    quantity: Quantity,
    n: Sequence[int],
    criterion: Criterion,
    prevalence: Fraction | None,
    correct: Sequence[Fraction | int],
) -> Prediction:
    """The bounds on one quantity, from the numbers `correct` in groups of `n`.

    With s successes, they are Equation (3) at k = s and at k = s + 1. With no trials they are 0 and
    1. Counts that are corrected for optimism need not be whole. The bounds are then a weighted mean
    over the up to four whole 2x2 tables around them.
    """
    weighted = [
        (trials(quantity, (negatives, positives), n), weight_of_negatives * weight_of_positives)
        for (negatives, weight_of_negatives), (positives, weight_of_positives) in product(
            *map(_whole_neighbours, correct)
        )
    ]

    def bounds(m: int, v: int) -> Bounds:
        """The weighted mean of the tables' bounds on at least v successes among m."""
        tails = {size: Tail(*checked_sizes(size, m), v) for (_, size), _ in weighted}
        # A predictive value's tables differ in their trials, and so in their denominators.
        common = math.lcm(*(tail.total for tail in tails.values()))
        lower = upper = total = 0
        for (s, size), weight in weighted:
            tail = tails[size]
            scale = weight * (common // tail.total)
            lower += scale * tail[s]
            upper += scale * tail[s + 1]
            total += scale * tail.total
        return Bounds(fraction(lower, total), fraction(upper, total))

    by_bayes = None
    if prevalence and quantity in PREDICTIVE_VALUES:
        # A predictive value rises with sensitivity and specificity, so their bounds give its own.
        # For the next individual, those bounds are s / (n + 1) and (s + 1) / (n + 1).
        ends = (
            [Fraction(s + extra, size + 1) for s, size in zip(correct, n, strict=True)]
            for extra in (0, 1)
        )
        by_bayes = Bounds(
            *(_bayes(quantity, proportions_correct, prevalence) for proportions_correct in ends)
        )
    m, v = (sizes[GROUP[quantity]] for sizes in criterion)
    of_next = bounds(1, 1)
    return Prediction(of_next, of_next if m == 1 else bounds(m, v), by_bayes)


def _whole_neighbours(count: Fraction | int) -> list[tuple[int, int]]:
    """The whole numbers on either side of a count, each with its weight in the count as a mean."""
    whole, part = divmod(int(count.numerator), count.denominator)
    return [(whole, count.denominator - part), (whole + 1, part)] if part else [(whole, 1)]


def _bayes(
    quantity: Quantity, proportions_correct: Sequence[Fraction], prevalence: Fraction
) -> Fraction:
    """A predictive value by Bayes' rule, from the specificity and the sensitivity."""
    group, priors = GROUP[quantity], (1 - prevalence, prevalence)
    true, false = (
        priors[group] * proportions_correct[group],
        priors[1 - group] * (1 - proportions_correct[1 - group]),
    )
    return true / (true + false)
