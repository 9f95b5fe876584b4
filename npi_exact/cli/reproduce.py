"""Recompute every statement in the paper's three examples, and mark it as reproduced,
differing or not checkable.

  npi-exact reproduce --figures figures
"""

from argparse import ArgumentParser, Namespace

from npi_exact.cli import files
from npi_exact.cli.progress import progress
from npi_exact.errors import InputError, shown
from npi_exact.output.formats import WRITERS
from npi_exact.reproduction.report import describe, figures, reproduce

USAGE = "[options]"
_FORMATS = ("table", "markdown", "html")


def add_arguments(parser: ArgumentParser) -> None:
    files.add_output(parser.add_argument, _FORMATS)
    parser.add_argument(
        "--figures", metavar="FOLDER", help="also redraw Figures 1 to 4 there, as PNG"
    )


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, _FORMATS)
    files.check_targets(arguments)
    with progress("Reproducing"):
        reproduction = reproduce()
        if arguments.figures:
            folder = files.named(arguments.figures)
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot make {shown(str(folder))}: {error.strerror}") from None
            files.without_windows()
            for number, axes in figures(reproduction):
                files.write_whole(folder / f"figure-{number}.png", files.figure_bytes(axes, ".png"))
    files.emit(WRITERS[format](describe(reproduction)), arguments.output)
    return 0
