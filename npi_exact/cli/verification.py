"""The commands `verify`, `reference`, `check` and `reproduce`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from npi_exact import verify
from npi_exact.cli import inputs, outputs
from npi_exact.cli.inputs import Command, given, source, worded
from npi_exact.errors import InputError, short_repr
from npi_exact.progress import progress_bar
from npi_exact.report import text, writers
from npi_exact.verify import checking, reference_values
from npi_exact.verify.quantities import listing, matching, patterns_of
from npi_exact.verify.reproduction import describe, figures, reproduce


def _verify_arguments(parser: ArgumentParser) -> None:
    from npi_exact.verify.runner import DEFAULT_EFFORT  # Hypothesis is slow to import.

    add = parser.add_argument
    add("--seed", default=0, metavar="N", help="picks the cases (default: 0)")
    add(
        "--effort", default=DEFAULT_EFFORT, metavar="N", help="cases per law (default: %(default)s)"
    )
    add("--law", action="append", metavar="NAME", help="try only this law; repeatable")


def _run_verify(arguments: Namespace) -> int:
    with progress_bar("Verifying"):
        result = verify.run(seed=arguments.seed, effort=arguments.effort, laws=arguments.law)
    outputs.emit(str(result), None)
    return int(bool(result.broken))


VERIFY = Command(
    usage="[options]",
    description="""\
Test the package against the laws of NPI, on generated cases. Exits with 1 if a law
is broken, and prints the smallest counterexample. Laws about the formulas are also
proved for all n and m, where the table says so. The Python code is only tested.

  npi-exact verify --seed 7 --effort 500
""",
    add_arguments=_verify_arguments,
    run=_run_verify,
)


_REFERENCE_FORMATS = ("csv", "json")
_OF_THE_TABLE = ("n", "m", "proportions", "digits")


def _reference_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--quantities", metavar="NAMES", help="only these, as lower,upper or 'best_*'")
    add("--list", action="store_true", help="show each quantity's definition and inputs")
    add = parser.add_argument_group("a grid of your own (default: the standard grid)").add_argument
    add("-n", help="the numbers of observations, as 10,50 or 1..8")
    add("-m", help="the numbers of future individuals, likewise")
    add("--proportions", metavar="SHARES", help="the proportions, each used for all groups")
    add = parser.add_argument_group("output").add_argument
    outputs.add_output(add, _REFERENCE_FORMATS)
    add("--digits", metavar="N", help="significant digits of the decimals (default: 20)")


def _run_reference(arguments: Namespace) -> int:
    format = outputs.chosen_format(arguments, _REFERENCE_FORMATS)
    outputs.check_targets(arguments)
    if arguments.list:
        if given(arguments, (*_OF_THE_TABLE, "format")):
            raise InputError("--list takes no option but --quantities and --output")
        chosen = matching(patterns_of(arguments.quantities))
        outputs.emit(text.to_text(listing(chosen)), arguments.output)
        return 0
    with progress_bar("Computing"):
        rows = verify.reference(**given(arguments, ("quantities", *_OF_THE_TABLE)))
    outputs.emit(reference_values.reference_text(rows, format), arguments.output)
    return 0


REFERENCE = Command(
    usage="[options]",
    description="""\
Write exact values of everything that the package computes, to test another
implementation against. The same options give the same bytes.

  npi-exact reference --list
  npi-exact reference --output reference.csv
  npi-exact reference -n 10,50 -m 1..5 --proportions 0.6,0.8 --format json

A grid of your own has order_statistic, at_least, lower, upper, best_lower and best_upper,
unless you choose others: --quantities '*' gives all.
""",
    add_arguments=_reference_arguments,
    run=_run_reference,
)


_KEYWORDS = ("quantities", "tolerance", "absolute_tolerance", "column", "sheet", "encoding")


def _check_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="a CSV, TSV, JSON, xlsx, xls or ods file; - reads CSV from standard input",
    )
    add("--quantities", metavar="NAMES", help="check only these, as lower,upper or 'best_*'")
    add("--tolerance", metavar="ERROR", help="judge by this relative error, as 1e-9")
    add("--absolute-tolerance", metavar="ERROR", help="judge by this absolute error, as 0.0001")
    add("--column", metavar="NAME", help="check this column of a reference table, not value")
    inputs.add_flags(add, inputs.FILE_OPTIONS)
    outputs.add_output(parser.add_argument_group("output").add_argument, checking.FORMATS)


def _run_check(arguments: Namespace) -> int:
    format = outputs.chosen_format(arguments, checking.FORMATS)
    outputs.check_targets(arguments)
    with progress_bar("Checking"):
        result = verify.check(source(arguments.file), **given(arguments, _KEYWORDS))
    outputs.emit(result.render("json" if format == "json" else "table"), arguments.output)
    for note in result.notes:
        outputs.note(worded(note))
    return 0 if result.passed else 1


CHECK = Command(
    usage="FILE [options]",
    description="""\
Check someone else's numbers, and name the likely cause of the wrong ones.
Exits with 1 if any is wrong or missing.

The table is one from `npi-exact reference`, with your results in its `value` column.
A search's correct_i and threshold_i are judged too, and any equal optimum is right.
Or it has the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,
proportion_2, lower and upper (and _3 for a third group).

Without a tolerance, a decimal agrees if it is the exact value rounded to the digits
shown. A full-length double may also be off by 4 units in its last place.

  npi-exact check mine.csv --quantities lower,upper --tolerance 1e-9
""",
    add_arguments=_check_arguments,
    run=_run_check,
)


_REPRODUCE_FORMATS = ("table", "markdown", "html")


def _reproduce_arguments(parser: ArgumentParser) -> None:
    outputs.add_output(parser.add_argument, _REPRODUCE_FORMATS)
    parser.add_argument(
        "--figures", metavar="FOLDER", help="also redraw Figures 1 to 4 there, as PNG"
    )


def _run_reproduce(arguments: Namespace) -> int:
    """Run `reproduce`, and draw the paper's figures into a folder if one is named."""
    format = outputs.chosen_format(arguments, _REPRODUCE_FORMATS)
    outputs.check_targets(arguments)
    if folder := arguments.figures and outputs.named(arguments.figures):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {short_repr(str(folder))}: {error.strerror}") from None
        outputs.check_writable(folder / "figure-1.png")
    with progress_bar("Reproducing"):
        reproduction = reproduce()
        if folder:
            outputs.without_windows()
            for number, axes in figures(reproduction):
                picture = outputs.figure_bytes(axes, ".png")
                outputs.write_whole(folder / f"figure-{number}.png", picture)
    write = writers.WRITERS[format]
    if format == "html":
        write = partial(writers.to_html, title="Reproduction of the paper's results")
    outputs.emit(write(describe(reproduction)), arguments.output)
    return 0


REPRODUCE = Command(
    usage="[options]",
    description="""\
Recompute every statement in the paper's three examples, and mark it as reproduced,
differing or not checkable.

  npi-exact reproduce --figures figures
""",
    add_arguments=_reproduce_arguments,
    run=_run_reproduce,
)
