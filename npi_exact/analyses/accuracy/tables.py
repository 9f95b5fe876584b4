"""A test's 2x2 table, and the four samples of successes and failures that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, TypeAlias, get_args

from npi_exact.assessment.classification import Classification
from npi_exact.diagnosis.rule import Rule
from npi_exact.output import fields
from npi_exact.output.forms import optional, record
from npi_exact.studies.marker import Marker
from npi_exact.studies.study import Study
from npi_exact.thresholds.gaps import Cut, cut_at, thresholds_in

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
    """A predictive value fails on the other group's errors, and the other two on their own's.

    >>> trials("ppv", correct=(90, 45), n=(100, 50))
    Trials(successes=45, n=55)
    """
    group = GROUP[quantity]
    failing = 1 - group if quantity in PREDICTIVE_VALUES else group
    return Trials(correct[group], correct[group] + n[failing] - correct[failing])


@dataclass(frozen=True)
class HeldOutTable:
    """The TN and TP that are `surely`, and `possibly`, right at a threshold fitted without them."""

    surely: fields.PerGroup
    possibly: fields.PerGroup


@dataclass(frozen=True)
class TwoByTwo(Classification):
    """A test's threshold for one m, and its table: `correct` has TN and TP, out of `n`."""

    held_out: Annotated[HeldOutTable | None, optional(record(HeldOutTable))]

    @property
    def prevalence(self) -> Fraction:
        """The share of the sample that has the disease."""
        return Fraction(self.n[1], sum(self.n))


def binary_cuts(study: Study) -> dict[str, Cut]:
    """A binary test has its threshold between its two results, however badly that does."""
    return {
        test: cut_at(test, marker, Rule.of(2), [threshold])
        for test, marker in study.markers.items()
        if (threshold := _between_two_results(marker)) is not None
    }


def _between_two_results(marker: Marker) -> object:
    """The threshold of a test with two grades or two values, or of one coded as 0 and 1."""
    if marker.grades:
        negative = marker.grades[-1] if marker.decreasing else marker.grades[0]
        return negative if len(marker.grades) == 2 else None
    low = min(sample.keys[0] for sample in marker.samples)
    high = max(sample.keys[-1] for sample in marker.samples)
    if any(sample.up_to(low) < sample.below(high) for sample in marker.samples):
        return None
    negative, positive = (marker.oriented(marker.reading(key)) for key in (low, high))
    if negative in (0, 1) and positive in (0, 1):
        return Fraction(1, 2)
    gap = marker.reading(low), marker.reading(high)
    return thresholds_in(marker, [gap])[0] if low < high else None
