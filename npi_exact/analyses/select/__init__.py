"""Bound the chance that a group, or a subset of the groups, gives the best future result."""

from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis
from npi_exact.analyses.select import report
from npi_exact.analyses.select.mathematics import Selections, select

_EVENT, _TAILS = "the event", "terminated tails (one value, or one per group; empty for none)"

ANALYSIS = Analysis(
    name="select",
    title="NPI for the selection of groups",
    run=select,
    result=Selections,
    summary="bound the chance that a group, or a subset of the groups, is the best",
    description="""\
Compare the groups by the r-th smallest of m future results from each. Bound the
probability that a group is the best, or that a subset holds all the best or the best one.

  npi-exact select --dataset pbc --tests bili -m 5 --rank 3""",
    usage="DATA [-m M --rank R] [options]",
    options=(
        Option("m", "the number in every group (default: 1), or a sweep: 5,10 or 1..30", "M"),
        Option("rank", "compare the R-th smallest of them: 3 or 1,3,5 (default: each rank)", "R"),
        Option("subset", "the groups that are to win (default: each in turn)", "GROUPS", _EVENT),
        Option("event", "all of them beat the rest (the default), or any does", "all|any", _EVENT),
        Option("best", "largest, or smallest (the default for a decreasing test)", "END", _EVENT),
        Option("cut_below", "results below this are only counted", "VALUES", _TAILS),
        Option("cut_above", "results above this are only counted", "VALUES", _TAILS),
    ),
    takes_counts=False,
    json_options=("cut_below", "cut_above"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
