"""Bound each test's sensitivity, specificity and predictive values."""

from dataclasses import replace

from npi_exact.analyses import options
from npi_exact.analyses.accuracy import report
from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy, accuracy
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis

ANALYSIS = Analysis(
    name="accuracy",
    title="NPI for diagnostic accuracy",
    run=accuracy,
    result=BinaryAccuracy,
    summary="bound each test's sensitivity, specificity, PPV and NPV",
    description="""\
Give each test's sensitivity, specificity, PPV and NPV: as observed, for the next
individual, and for a proportion of the next m. Bound one test leading another.
The first group is the one without the disease, so counts are TN/well,TP/ill.

  npi-exact accuracy --counts A=90/100,45/50 --prevalence 0.01
  npi-exact accuracy --dataset dystrophy --tests CK,LD -m 10 --proportions 0.8 --lead 1""",
    options=(
        replace(
            options.THRESHOLDS,
            help="what the thresholds maximise, as for compare (default: youden)",
        ),
        options.AT,
        replace(options.SWEEP, help="the number for each quantity, or a sweep (default: 1)"),
        options.M_PER_GROUP,
        Option(
            "proportions",
            "the share of the m to get right (default: all); or two, as 0.9,0.8: for specificity"
            " and NPV, and for sensitivity and PPV",
            "SHARES",
        ),
        Option(
            "prevalence", "also the next individual's PPV and NPV at this one, as 0.01", "SHARE"
        ),
        Option(
            "lead", "also bound each test leading another by this margin, as 0", "D", "comparisons"
        ),
        Option(
            "independent",
            "take the tests as independent, even on the same people",
            section="comparisons",
        ),
        Option(
            "against",
            "bound each test's lead over this one only",
            "TEST",
            section="comparisons",
            parse=lambda typed, study: options.spelt(typed, study.tests),
        ),
        *options.RESAMPLING,
    ),
    validates=True,
    json_options=("plan", "proportions", "lead", "prevalence", "paired", "against"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
