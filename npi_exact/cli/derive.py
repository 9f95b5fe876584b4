"""Work through a comparison for one m, from the ordered data to the indication.
For tiny n and m it also lists every ordering.

  npi-exact derive --dataset example-3.1 -m 5 --proportions 0.6
  npi-exact derive --counts A=2/4,3/4 -m 3 --proportions 1/3 --output lesson.tex
"""

from argparse import ArgumentParser, Namespace

from npi_exact.analyses import DEFAULT
from npi_exact.cli import files
from npi_exact.cli.inputs import add_study, load_study
from npi_exact.cli.options import add_options, check_required, keywords
from npi_exact.cli.progress import progress
from npi_exact.derivations.printing import WRITERS

USAGE = "DATA -m M --proportions SHARES [options]"
_OPTIONS = [option for option in DEFAULT.options if option.name != "arithmetic"]


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_options(parser, _OPTIONS)
    files.add_output(parser.add_argument_group("output").add_argument, WRITERS)


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, WRITERS)
    check_required(arguments, _OPTIONS)
    files.check_targets(arguments)
    with progress("Deriving"):
        study = load_study(arguments)
        derivation = DEFAULT.result.facet("derivation").derive(
            study, **keywords(arguments, _OPTIONS, study)
        )
        text = derivation.render(format)
    files.emit(text, arguments.output)
    return 0
