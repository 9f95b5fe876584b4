"""Give each test's lower, upper and empirical AUC or VUS."""

from npi_exact.analyses.roc.mathematics import Roc, roc
from npi_exact.assessment.declaration import Analysis

ANALYSIS = Analysis(
    run=roc,
    result=Roc,
    summary="give each test's lower, upper and empirical AUC or VUS",
    description="""\
Give each test's lower, upper and empirical area under the ROC curve (AUC), or for
three groups its volume under the ROC surface (VUS).

  npi-exact roc --dataset dystrophy --plot roc.pdf""",
    usage="DATA [options]",
    takes_counts=False,
)
