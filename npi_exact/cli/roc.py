"""Give each test's lower, upper and empirical area under the ROC curve (AUC), or for
three groups its volume under the ROC surface (VUS).

  npi-exact roc --dataset dystrophy --plot roc.pdf
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli.analysis import add_report, analyse
from npi_exact.cli.inputs import add_study
from npi_exact.diagnostic.roc import roc

USAGE = "DATA [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, counts=False)
    add_report(parser)


def run(arguments: Namespace) -> int:
    return analyse(arguments, roc)
