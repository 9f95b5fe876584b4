"""Wald's test and interval for a difference, and the variance on which they rest.

To first order, a test's measure is a sum of one mean for each group: the mean of its people's
*influence values*. So the variance of the measure is the sum, over the groups, of their variance
divided by n. For the difference of two tests on the same people, take each person's difference in
influence values. `delong` has the influence values of an area, and `delta_method` those of a
function of the proportions correct.
"""

import math
from typing import NamedTuple

import numpy as np

from npi_exact.data.study import Counts
from npi_exact.floats.distributions import critical_t, two_sided_p
from npi_exact.floats.tails import Floats
from npi_exact.stats.confidence import LEVEL, ConfidenceInterval


class Difference(NamedTuple):
    """One test's measure less another's. Without a positive standard error it is not tested."""

    estimate: float
    standard_error: float | None
    degrees_of_freedom: float = math.inf

    @property
    def statistic(self) -> float:
        return self.estimate / self.standard_error if self.standard_error else 0.0

    @property
    def p_value(self) -> float | None:
        """Two-sided, by Student's t, which is normal with infinite degrees of freedom."""
        return two_sided_p(self.statistic, self.degrees_of_freedom) if self.standard_error else None

    @property
    def is_significant(self) -> bool:
        p_value = self.p_value
        return p_value is not None and p_value <= LEVEL

    @property
    def interval(self) -> ConfidenceInterval | None:
        if not self.standard_error:
            return None
        margin = critical_t(self.degrees_of_freedom) * self.standard_error
        return ConfidenceInterval(self.estimate - margin, self.estimate + margin)

    def untested(self) -> "Difference":
        """The estimate alone, for a difference whose p-value would mislead."""
        return self._replace(standard_error=None)


def variance(values: Floats, people: Floats | Counts | None = None) -> float:
    """The variance, with the divisor n, of values that may each stand for so many `people`."""
    offsets = values - values[0]  # Measured from one of them, equal values give exactly 0.
    weights = np.full(len(values), 1 / len(values)) if people is None else people / people.sum()
    return float((offsets - offsets @ weights) ** 2 @ weights)
