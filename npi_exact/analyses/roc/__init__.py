"""Give each test's lower, upper and empirical AUC or VUS."""

from npi_exact.analyses import options
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis
from npi_exact.analyses.roc import report
from npi_exact.analyses.roc.mathematics import Roc, roc

ANALYSIS = Analysis(
    name="roc",
    title="NPI for ROC analysis",
    run=roc,
    result=Roc,
    summary="give each test's lower, upper and empirical AUC or VUS",
    description="""\
Give each test's lower, upper and empirical area under the ROC curve (AUC), or for
three groups its volumes under the ROC surface (VUS), and its Youden index. Say
which of each pair of tests is better.

  npi-exact roc --dataset dystrophy --fpr 0.25 --plot roc.pdf""",
    options=(
        Option(
            "fpr",
            "also the area over false-positive rates up to this one, as 0.25",
            "RATE",
            section="partial AUC",
        ),
        *options.RESAMPLING,
        options.AGAINST,
        options.ALL_PAIRS,
    ),
    validates=True,
    takes_counts=False,
    json_options=("fpr", "against", "all_pairs", "fitted_on"),
    describe=report.describe,
    records=report.records,
    figures={"curves": f"{__name__}.figure:draw", "bounds": f"{__name__}.figure:draw_bounds"},
)
