"""Bound the probability that enough of the next m people outlive some times."""

from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis
from npi_exact.analyses.survival import report
from npi_exact.analyses.survival.mathematics import Survival, survival

ANALYSIS = Analysis(
    name="survival",
    title="NPI for survival",
    run=survival,
    result=Survival,
    summary="bound the chance that enough future people outlive a time, from censored data",
    description="""\
For each group and time, bound the probability that enough of the next m people
have had no event by then. Without --group, all rows are one group.

  npi-exact survival --dataset gehan --plot survival.png
  npi-exact survival lung.csv --tests time --censored status=1 --group sex \\
      --order 1,2 --times 180,365 -m 10 --proportions 0.5""",
    options=(
        Option("times", "the times to outlive, as 180,365 (default: a few round ones)", "TIMES"),
        Option("m", "the number in every group (default: 1)", "M"),
        Option("proportions", "the share of them, or one for each group (default: 1)", "SHARES"),
    ),
    takes_counts=False,
    needs_groups=False,
    json_options=("proportions",),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
