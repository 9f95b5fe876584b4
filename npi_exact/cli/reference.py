"""Write exact values of Equations (2) and (3), of the bounds and of threshold searches,
to test another implementation against. The same options give the same bytes.

  npi-exact reference --output reference.csv
  npi-exact reference -n 10,50 -m 1..5 --proportions 0.6,0.8 --format json
"""

from argparse import ArgumentParser, Namespace

from npi_exact import verify
from npi_exact.cli import files
from npi_exact.cli.inputs import given
from npi_exact.cli.progress import progress
from npi_exact.verify.reference_values import reference_text

USAGE = "[options]"
_FORMATS = ("csv", "json")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("a grid of your own (default: the standard grid)").add_argument
    add("-n", help="the numbers of observations, as 10,50 or 1..8")
    add("-m", help="the numbers of future individuals, likewise")
    add("--proportions", metavar="SHARES", help="the proportions, each used for all groups")
    add = parser.add_argument_group("output").add_argument
    files.add_output(add, _FORMATS)
    add("--digits", metavar="N", help="significant digits of the decimals (default: 20)")


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, _FORMATS)
    files.check_targets(arguments)
    with progress("Computing"):
        rows = verify.reference(**given(arguments, ("n", "m", "proportions", "digits")))
    files.emit(reference_text(rows, format), arguments.output)
    return 0
