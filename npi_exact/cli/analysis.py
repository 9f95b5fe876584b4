"""What the commands that analyse a study share: read, compute, report."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from npi_exact.cli import files
from npi_exact.cli.inputs import load_study
from npi_exact.cli.progress import progress
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.study import Study
from npi_exact.report.formats import FORMATS, make_style, render
from npi_exact.report.text import printable


def add_report(parser: ArgumentParser) -> Any:
    add = parser.add_argument_group("output").add_argument
    files.add_output(add, FORMATS)
    add("--digits", metavar="N", help="significant digits (default: 4; in JSON and CSV, 15)")
    add("--exact", action="store_true", help="show probabilities as exact fractions")
    add("--plot", metavar="FILE", help="also draw a figure: .png, .svg or .pdf")
    return add


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {printable(note)}", file=sys.stderr)


def analyse(
    arguments: Namespace,
    compute: Callable[[Study], Result],
    draw: Callable[[Any], Any] = Result.plot,
) -> int:
    format = files.chosen_format(arguments, FORMATS)
    digits, exact = make_style(
        arguments.digits, arguments.exact, getattr(arguments, "arithmetic", "exact")
    )
    files.check_targets(arguments)
    with progress("Reading"):
        study = load_study(arguments)
    with progress("Computing"):
        result = compute(study)
    with progress("Writing"):
        # On a terminal the notes would otherwise show twice.
        notes = format != "table" or arguments.output is not None
        text = render(result, format, digits=digits, exact=exact, notes=notes)
        if arguments.plot:
            files.without_windows()
            path = Path(arguments.plot)
            files.write_whole(path, files.figure_bytes(draw(result), path.suffix))
    files.emit(text, arguments.output)
    print_notes(result.notes)
    return 0
