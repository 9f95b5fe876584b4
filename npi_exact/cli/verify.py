"""Test the package against the laws of NPI, on generated cases. Exits with 1 if a law
is broken, and prints the smallest counterexample.

  npi-exact verify --seed 7 --effort 500
"""

from argparse import ArgumentParser, Namespace

from npi_exact import verify
from npi_exact.cli.files import emit
from npi_exact.cli.progress import progress
from npi_exact.verify.runner import DEFAULT_EFFORT

USAGE = "[options]"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", default=0, metavar="N", help="picks the cases (default: 0)")
    add(
        "--effort", default=DEFAULT_EFFORT, metavar="N", help="cases per law (default: %(default)s)"
    )
    add("--law", action="append", metavar="NAME", help="try only this law; repeatable")


def run(arguments: Namespace) -> int:
    with progress("Verifying"):
        result = verify.run(seed=arguments.seed, effort=arguments.effort, laws=arguments.law)
    emit(str(result), None)
    return int(bool(result.broken))
