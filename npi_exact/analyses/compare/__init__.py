"""Say which test is more likely to get enough future individuals right."""

from npi_exact.analyses import options
from npi_exact.analyses.compare import report
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis

ANALYSIS = Analysis(
    name="compare",
    title="NPI comparison of diagnostic tests",
    run=compare,
    result=Comparison,
    summary="say which test is more likely to get enough future individuals right",
    description="""\
For each test and m, bound the probability that enough of the next m individuals
of every group are diagnosed correctly, and say which test is better.

  npi-exact compare --dataset dystrophy -m 1..30 --proportions 0.5,0.7
  npi-exact compare lab.xlsx --group stage --order 1+2,3,4 --tests bili,albumin \\
      --decreasing albumin -m 10 --proportions 0.4 --plot figure.png""",
    usage="DATA -m M --proportions SHARES [options]",
    options=(
        options.THRESHOLDS,
        options.AT,
        options.INSIDE,
        options.SWEEP,
        options.M_PER_GROUP,
        options.ARITHMETIC,
        Option(
            "proportions",
            "the share of each group to get right, or one for all: 0.5,0.7 or 7/10 or 70%;"
            " or empirical, for the observed ones",
            "SHARES",
            example="0.5,0.7",
        ),
        *options.RESAMPLING,
        options.AGAINST,
        options.ALL_PAIRS,
    ),
    validates=True,
    json_options=("plan", "proportions", "criterion_name", "empirical", "against", "all_pairs"),
    describe=report.describe,
    records=report.records,
    figures={
        "bounds": f"{__name__}.figure:draw",
        "verdicts": f"{__name__}.figure:draw_verdicts",
        "pairs": f"{__name__}.figure:draw_pairs",
        "thresholds": f"{__name__}.threshold_figure:draw",
        "resampling": f"{__name__}.figure:draw_resampling",
    },
)
