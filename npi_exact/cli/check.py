"""Check someone else's numbers, and name the likely mistake behind each wrong one.
Exits with 1 if any is wrong or missing.

The table is one from `npi-exact reference`, with your results in its `value` column.
A search's correct_i and threshold_i are judged too, and any equal optimum is right.
Or it has the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,
proportion_2, lower and upper (and _3 for a third group).

Without a tolerance, a decimal agrees if it is the exact value rounded to the digits
shown. A full-length double may also be off by 4 units in its last place.

  npi-exact check mine.csv --quantities lower,upper --tolerance 1e-9
"""

from argparse import ArgumentParser, Namespace

from npi_exact import verify
from npi_exact.cli import files, streams
from npi_exact.cli.inputs import add_file_options, given, source
from npi_exact.cli.options import worded
from npi_exact.cli.progress import progress
from npi_exact.verify.check_report import FORMATS

USAGE = "FILE [options]"
_KEYWORDS = ("quantities", "tolerance", "absolute_tolerance", "column", "sheet", "encoding")


def add_arguments(parser: ArgumentParser) -> None:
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
    add_file_options(add)
    files.add_output(parser.add_argument_group("output").add_argument, FORMATS)


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, FORMATS)
    files.check_targets(arguments)
    with progress("Checking"):
        result = verify.check(source(arguments.file), **given(arguments, _KEYWORDS))
    files.emit(result.render(format), arguments.output)
    for note in result.notes:
        streams.note(worded(note))
    return 0 if result.passed else 1
