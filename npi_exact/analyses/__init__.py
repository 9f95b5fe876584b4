"""The analyses, each in a folder with its mathematics, report and figure, and what they share."""

from npi_exact.analyses import accuracy, compare, map, promise, roc, select, totals

ANALYSES = {
    folder.ANALYSIS.name: folder.ANALYSIS
    for folder in (compare, totals, roc, accuracy, promise, map, select)
}
# The paper's own, for commands that take any analysis.
DEFAULT = compare.ANALYSIS
