"""Work through a comparison for one m, from the ordered data to the indication.
For tiny n and m it also lists every ordering.

  npi-exact derive --dataset example-3.1 -m 5 --proportions 0.6
  npi-exact derive --counts A=2/4,3/4 -m 3 --proportions 1/3 --output lesson.tex
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli import files
from npi_exact.cli.compare import add_inputs
from npi_exact.cli.criterion import criterion_options, require
from npi_exact.cli.inputs import load_study
from npi_exact.cli.progress import progress
from npi_exact.report.derivations import WRITERS
from npi_exact.symbolic import derive

USAGE = "DATA -m M --proportions SHARES [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser, sweep=False, floats=False)
    files.add_output(parser.add_argument_group("output").add_argument, WRITERS)


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, WRITERS)
    proportions = require(arguments, "proportions", "0.5,0.7")
    files.check_targets(arguments)
    with progress("Deriving"):
        study = load_study(arguments)
        derivation = derive(study, proportions=proportions, **criterion_options(arguments, study))
        text = derivation.render(format)
    files.emit(text, arguments.output)
    return 0
