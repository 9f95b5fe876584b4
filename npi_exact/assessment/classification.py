"""A test's thresholds and counts, without bounds."""

from dataclasses import dataclass

from npi_exact.assessment.threshold_forms import Thresholds
from npi_exact.output import fields


@dataclass(frozen=True)
class Classification:
    """A test's thresholds for one m, and how many of each group they get right."""

    test: fields.Text
    n: fields.PerGroup
    m: fields.FutureSizes
    method: fields.Text
    correct: fields.PerGroup
    thresholds: Thresholds
