"""The command of any analysis: read, compute, report."""

import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from npi_exact.analyses.result import Analysis, Result, write
from npi_exact.cli import inputs, outputs
from npi_exact.data.study import Study
from npi_exact.errors import InputError, one_of
from npi_exact.progress import progress_bar
from npi_exact.report import fields, writers


def _add_arguments(analysis: Analysis, parser: ArgumentParser) -> None:
    """Declare an analysis's options: its data, its own, and those of its output."""
    inputs.add_study(parser, counts=analysis.takes_counts)
    if analysis.validates:
        add = parser.add_argument_group("validation").add_argument
        add(
            "--validate",
            metavar="FILE",
            help="choose the test and thresholds on the data, and test them on FILE",
        )
    inputs.add_options(parser, analysis.options)
    add = parser.add_argument_group("output").add_argument
    outputs.add_output(add, writers.FORMATS)
    add("--digits", metavar="N", help="significant digits (default: 4; in JSON and CSV, 15)")
    add("--exact", action="store_true", help="show probabilities as exact fractions")
    add(
        "--layout",
        help="short (the default); long, with everything; or wide, with tests as columns",
    )
    add("--label", metavar="NAME", help=f"of the table in LaTeX (default: tab:{analysis.name})")
    if analysis.figures:
        add("--plot", metavar="FILE", help="also draw a figure: .png, .svg or .pdf")
    if len(analysis.figures) > 1:
        first, *rest = analysis.figures
        add("--plot-kind", metavar="KIND", help=f"{first} (the default), {', '.join(rest)}")


def _run(analysis: Analysis, arguments: Namespace) -> int:
    """Run an analysis's command. All options are checked before any data are read."""
    format = outputs.chosen_format(arguments, writers.FORMATS)
    plot, kind = (getattr(arguments, name, None) for name in ("plot", "plot_kind"))
    if kind is not None:
        if not plot:
            raise InputError("--plot-kind needs --plot, the file to draw in")
        one_of("kind of plot", kind, analysis.figures)
    approximate = getattr(arguments, "arithmetic", None) == "float"
    style = fields.Style.checked(arguments.digits, arguments.exact, approximate)
    style = style.for_tables(format, arguments.layout or "short", arguments.label)
    inputs.check_required(arguments, analysis.options)
    outputs.check_targets(arguments)
    with progress_bar("Reading"):
        study = inputs.load_study(arguments, analysis.needs_groups)
        second = inputs.load_validation(arguments, study)
    with progress_bar("Computing"):
        keywords = inputs.keywords(arguments, analysis.options, study)
        if second is None:
            result = analysis.run(study, **keywords)
        else:
            result = _validated(analysis, arguments, study, second, keywords)
    notes = list(map(inputs.worded, result.notes))
    with progress_bar("Writing"):
        # On a terminal the notes would otherwise show twice.
        is_on_screen = format == "table" and arguments.output is None
        text = write(result, format, replace(style, spelling=inputs.flag, notes=not is_on_screen))
        if plot:
            notes += _write_figure(partial(analysis.draw, result, kind=kind), Path(plot))
    outputs.emit(text, arguments.output)
    for note in notes:
        outputs.note(note)
    return 0


def _validated(
    analysis: Analysis, arguments: Namespace, study: Study, second: Study, keywords: dict[str, Any]
) -> Result:
    """Choose the test and its thresholds on the first study, and score them on the second."""
    scoring = {k: x for k, x in keywords.items() if k not in ("thresholds", "at")}
    fitted: Any = analysis.run(study, **keywords)
    if "proportions" in scoring:  # Empirical ones are those of the first data set.
        scoring["proportions"] = fitted.proportions
    with inputs.in_validation_file(arguments):
        result = analysis.run(second, **scoring, at=fitted)
    notes = (
        f"In the data that the thresholds were fitted on: {inputs.worded(note)}"
        for note in fitted.notes
    )
    return replace(result, notes=(*notes, *result.notes))


def _write_figure(draw: Callable[[], Any], path: Path) -> list[str]:
    """Draw a figure into a file, and return its warnings as notes, each once."""
    outputs.without_windows()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        outputs.write_whole(path, outputs.figure_bytes(draw(), path.suffix))
    return list(dict.fromkeys(str(warning.message) for warning in caught))


def command(analysis: Analysis) -> inputs.Command:
    add_arguments, run = partial(_add_arguments, analysis), partial(_run, analysis)
    return inputs.Command(analysis.usage, analysis.description, add_arguments, run)
