"""Show which test is better, strongly or weakly, for every alpha and beta: the shares
of the first and the second group to get right.

  npi-exact map --dataset dystrophy --tests CK,LD -m 10 --plot map.png
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli.analysis import add_report, analyse
from npi_exact.cli.criterion import add_criterion, criterion_options
from npi_exact.cli.inputs import add_study, given
from npi_exact.diagnostic.verdict_map import verdict_map

USAGE = "DATA -m M [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add = add_criterion(parser, sweep=False)
    add("--other-proportions", metavar="SHARES", help="the fixed shares of any further groups")
    add_report(parser)


def run(arguments: Namespace) -> int:
    options = given(arguments, ["other_proportions"])
    return analyse(
        arguments,
        lambda study: verdict_map(study, **options, **criterion_options(arguments, study)),
    )
