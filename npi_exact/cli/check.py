"""Check someone else's numbers, and name the likely mistake behind each wrong one.
Exits with 1 if any disagrees.

The table has the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,
proportion_2, lower and upper (and _3 for a third group). Or it is a table from
`npi-exact reference`, with your results in its `value` column.

A decimal agrees if it is the exact value rounded to the digits shown. A full-length
double may also be off by 4 units in its last place.
"""

from argparse import ArgumentParser, Namespace

from npi_exact import verify
from npi_exact.cli.files import emit
from npi_exact.cli.inputs import add_file_options, given, source
from npi_exact.cli.progress import progress

USAGE = "FILE [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="a CSV, TSV, JSON, xlsx, xls or ods file; - reads CSV from standard input",
    )
    add("--tolerance", metavar="ERROR", help="also accept this relative error, as 1e-9")
    add("--absolute-tolerance", metavar="ERROR", help="also accept this absolute error, as 0.0001")
    add_file_options(add)


def run(arguments: Namespace) -> int:
    options = given(arguments, ("tolerance", "absolute_tolerance", "sheet", "encoding"))
    with progress("Checking"):
        result = verify.check(source(arguments.file), **options)
    emit(str(result), None)
    return int(bool(result.disagreements))
