"""The analyses, each in a folder with its mathematics, report and figure, and what they share."""

from npi_exact.analyses import (
    accuracy,
    compare,
    map,
    promise,
    replicate,
    roc,
    select,
    survival,
    totals,
)
from npi_exact.analyses.result import ANALYSES, register

__all__ = ["ANALYSES", "DEFAULT"]

for _folder in (compare, totals, roc, accuracy, promise, map, select, survival, replicate):
    register(_folder.ANALYSIS)
# The paper's own, for commands that take any analysis.
DEFAULT = compare.ANALYSIS
