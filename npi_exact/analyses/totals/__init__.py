"""Bound the chance that one test makes more correct diagnoses than another."""

from dataclasses import replace

from npi_exact.analyses import options
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis
from npi_exact.analyses.totals import report
from npi_exact.analyses.totals.mathematics import Totals, totals

ANALYSIS = Analysis(
    name="totals",
    title="NPI for the total number of correct diagnoses",
    run=totals,
    result=Totals,
    summary="bound the chance that one test makes more correct diagnoses than another",
    description="""\
For each pair of tests, bound the probability that the first makes more correct
diagnoses than the second among the future individuals, or at least as many.

  npi-exact totals --dataset dystrophy --tests CK,LD -m 10 --weights 1,2""",
    usage="DATA -m M [options]",
    options=(
        replace(
            options.THRESHOLDS,
            help="what the thresholds maximise: youden (the default), or any method of compare;"
            " with proportions the default is lower",
        ),
        options.AT,
        options.INSIDE,
        options.SWEEP,
        options.M_PER_GROUP,
        Option("weights", "the weight of each group, as 2,1 (default: equal)", "NUMBERS"),
        Option("independent", "take the tests as independent, even on the same people"),
        Option("proportions", "only to choose NPI thresholds, as 0.5,0.7", "SHARES"),
        *options.RESAMPLING,
        options.AGAINST,
        options.ALL_PAIRS,
    ),
    validates=True,
    json_options=("plan", "weights", "proportions", "paired", "against", "all_pairs"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
