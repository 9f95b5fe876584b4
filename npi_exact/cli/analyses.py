"""The command of any analysis: read, compute, report."""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from npi_exact.analyses.options import Analysis
from npi_exact.cli import inputs, outputs
from npi_exact.errors import InputError, one_of
from npi_exact.report import fields, writers


def _add_arguments(analysis: Analysis, parser: ArgumentParser) -> None:
    inputs.add_study(parser, counts=analysis.takes_counts)
    inputs.add_options(parser, analysis.options)
    add = parser.add_argument_group("output").add_argument
    outputs.add_output(add, writers.FORMATS)
    add("--digits", metavar="N", help="significant digits (default: 4; in JSON and CSV, 15)")
    add("--exact", action="store_true", help="show probabilities as exact fractions")
    add("--layout", help="long (the default), or wide: tests as columns, m as rows")
    add("--label", metavar="NAME", help=f"of the table in LaTeX (default: tab:{analysis.name})")
    add("--plot", metavar="FILE", help="also draw a figure: .png, .svg or .pdf")
    if analysis.figures:
        first, *rest = analysis.figures
        add("--plot-kind", metavar="KIND", help=f"{first} (the default), {', '.join(rest)}")


def _run(analysis: Analysis, arguments: Namespace) -> int:
    format, draw = outputs.chosen_format(arguments, writers.FORMATS), _figure(analysis, arguments)
    approximate = getattr(arguments, "arithmetic", None) == "float"
    style = fields.Style.checked(arguments.digits, arguments.exact, approximate)
    style = style.for_tables(format, arguments.layout or "long", arguments.label)
    inputs.check_required(arguments, analysis.options)
    outputs.check_targets(arguments)
    with outputs.progress("Reading"):
        study = inputs.load_study(arguments)
    with outputs.progress("Computing"):
        result = analysis.run(study, **inputs.keywords(arguments, analysis.options, study))
    notes = list(map(inputs.worded, result.notes))
    with outputs.progress("Writing"):
        # On a terminal the notes would otherwise show twice.
        is_on_screen = format == "table" and arguments.output is None
        text = result.write(format, replace(style, spelling=inputs.flag, notes=not is_on_screen))
        if arguments.plot:
            notes += _write_figure(partial(draw, result), Path(arguments.plot))
    outputs.emit(text, arguments.output)
    for note in notes:
        outputs.note(note)
    return 0


def _write_figure(draw: Callable[[], Any], path: Path) -> list[str]:
    """What would be warnings in Python come back as notes, each once."""
    outputs.without_windows()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        outputs.write_whole(path, outputs.figure_bytes(draw(), path.suffix))
    return list(dict.fromkeys(str(warning.message) for warning in caught))


def _figure(analysis: Analysis, arguments: Namespace) -> Callable[[Any], Any]:
    kind = getattr(arguments, "plot_kind", None)
    if kind is None:
        return analysis.result.plot
    if not arguments.plot:
        raise InputError("--plot-kind needs --plot, the file to draw in")
    return analysis.figures[one_of("kind of plot", kind, analysis.figures)]


def command(analysis: Analysis) -> inputs.Command:
    add_arguments, run = partial(_add_arguments, analysis), partial(_run, analysis)
    return inputs.Command(analysis.usage, analysis.description, add_arguments, run)
