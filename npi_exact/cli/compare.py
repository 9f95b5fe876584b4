"""For each test and m, bound the probability that enough of the next m individuals
of every group are diagnosed correctly, and say which test is better.

  npi-exact compare --dataset dystrophy -m 1..30 --proportions 0.5,0.7
  npi-exact compare lab.xlsx --group stage --order 1+2,3,4 --tests bili,albumin \\
      --decreasing albumin -m 10 --proportions 0.4 --plot figure.png
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from npi_exact.cli.analysis import add_report, analyse
from npi_exact.cli.criterion import PROPORTIONS, add_criterion, criterion_options, require
from npi_exact.cli.inputs import add_study
from npi_exact.diagnostic.comparison import Comparison, compare
from npi_exact.diagnostic.study import Study
from npi_exact.errors import InputError, one_of

USAGE = "DATA -m M --proportions SHARES [options]"
_FIGURES: dict[str, Callable[[Comparison], object]] = {
    "bounds": Comparison.plot,
    "thresholds": Comparison.plot_thresholds,
}


def add_inputs(parser: ArgumentParser, *, sweep: bool = True, floats: bool = True) -> None:
    add_study(parser)
    add = add_criterion(parser, sweep=sweep, floats=floats)
    add(
        "--proportions",
        metavar="SHARES",
        help=f"{PROPORTIONS}; or empirical, for the observed ones",
    )


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_report(parser)(
        "--plot-kind",
        metavar="KIND",
        help="bounds, over m (the default); or thresholds, the bounds against them for the last m",
    )


def compute(arguments: Namespace, study: Study) -> Comparison:
    proportions = require(arguments, "proportions", "0.5,0.7")
    return compare(study, proportions=proportions, **criterion_options(arguments, study))


def run(arguments: Namespace) -> int:
    if arguments.plot_kind and not arguments.plot:
        raise InputError("--plot-kind needs --plot, the file to draw in")
    kind = one_of("kind of plot", arguments.plot_kind or "bounds", _FIGURES)
    return analyse(arguments, lambda study: compute(arguments, study), _FIGURES[kind])
