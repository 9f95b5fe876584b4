"""For each pair of tests, bound the probability that the first makes more correct
diagnoses than the second among the future individuals, or at least as many.

  npi-exact totals --dataset dystrophy --tests CK,LD -m 10 --weights 1,2
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli.analysis import add_report, analyse
from npi_exact.cli.criterion import add_criterion, criterion_options
from npi_exact.cli.inputs import add_study, given
from npi_exact.diagnostic.totals import totals

USAGE = "DATA -m M [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    methods = (
        "what the thresholds maximise: youden (the default), or with --proportions lower (then"
    )
    add = add_criterion(parser, methods=f"{methods} the default) or upper", floats=False)
    add("--weights", metavar="NUMBERS", help="the weight of each group, as 2,1 (default: equal)")
    add("--proportions", metavar="SHARES", help="only to choose NPI thresholds, as 0.5,0.7")
    add_report(parser)


def run(arguments: Namespace) -> int:
    options = given(arguments, ("weights", "proportions"))
    return analyse(
        arguments, lambda study: totals(study, **options, **criterion_options(arguments, study))
    )
