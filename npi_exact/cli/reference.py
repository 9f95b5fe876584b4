"""Write exact values of everything that the package computes, to test another
implementation against. The same options give the same bytes.

  npi-exact reference --list
  npi-exact reference --output reference.csv
  npi-exact reference -n 10,50 -m 1..5 --proportions 0.6,0.8 --format json

A grid of your own has order_statistic, at_least, lower, upper, best_lower and best_upper,
unless you choose others: --quantities '*' gives all.
"""

from argparse import ArgumentParser, Namespace

from npi_exact import verify
from npi_exact.cli import files
from npi_exact.cli.inputs import given
from npi_exact.cli.progress import progress
from npi_exact.errors import InputError
from npi_exact.output.text import to_text
from npi_exact.verify.quantities import listing, matching, patterns_of
from npi_exact.verify.reference_values import reference_text

USAGE = "[options]"
_FORMATS = ("csv", "json")
_OF_THE_TABLE = ("n", "m", "proportions", "digits")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--quantities", metavar="NAMES", help="only these, as lower,upper or 'best_*'")
    add("--list", action="store_true", help="show each quantity's definition and inputs")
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
    if arguments.list:
        if given(arguments, (*_OF_THE_TABLE, "format")):
            raise InputError("--list takes no option but --quantities and --output")
        chosen = matching(patterns_of(arguments.quantities))
        files.emit(to_text(listing(chosen)), arguments.output)
        return 0
    with progress("Computing"):
        rows = verify.reference(**given(arguments, ("quantities", *_OF_THE_TABLE)))
    files.emit(reference_text(rows, format), arguments.output)
    return 0
