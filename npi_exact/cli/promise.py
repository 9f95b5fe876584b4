"""Find the largest proportion, common to all groups, that each test gets right among
the future individuals with a given lower probability.

  npi-exact promise --dataset dystrophy -m 20 --probability 0.9
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli.analysis import add_report, analyse
from npi_exact.cli.criterion import add_criterion, criterion_options, require
from npi_exact.cli.inputs import add_study
from npi_exact.diagnostic.promise import promise

USAGE = "DATA -m M --probability P [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add = add_criterion(
        parser, methods="what the thresholds maximise: lower (the default) or youden"
    )
    add("--probability", metavar="P", help="the lower probability to reach, as 0.9")
    add_report(parser)


def run(arguments: Namespace) -> int:
    level = require(arguments, "probability", "0.9")
    return analyse(
        arguments,
        lambda study: promise(study, probability=level, **criterion_options(arguments, study)),
    )
