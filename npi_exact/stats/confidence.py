"""The level of significance, and a confidence interval at that level."""

from dataclasses import dataclass

LEVEL = 0.05


@dataclass(frozen=True)
class ConfidenceInterval:
    """A two-sided 95% confidence interval.

    Attributes
    ----------
    lower, upper : float
        Its ends. Those of a Clopper-Pearson interval are right to ten significant digits.
    """

    lower: float
    upper: float
