"""The options that name a study or steer an analysis, as flags and back as keywords."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from npi_exact import datasets
from npi_exact.analyses.options import Option
from npi_exact.data.building import from_counts
from npi_exact.data.names import assignments
from npi_exact.data.reader import read
from npi_exact.data.study import Study
from npi_exact.errors import Advice, InputError, short_repr

_SELECTION = ("tests", "order", "decreasing", "leave_out", "unpaired")
_LAYOUT = (
    "group",
    "levels",
    "missing",
    "where",
    "count_column",
    "no_header",
    "person",
    "test_column",
    "value_column",
    "average",
    "sheet",
    "encoding",
    "decimal",
)


class Command(NamedTuple):
    """A command's help, the function that declares its options, and the one that runs it."""

    usage: str
    description: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]


def add_file_options(add: Any) -> None:
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or number")
    add(
        "--encoding", metavar="NAME", help="a text file's encoding, such as cp1252 (default: utf-8)"
    )


def add_study(parser: ArgumentParser, counts: bool = True) -> None:
    add = parser.add_argument_group("data (give one)").add_argument
    add(
        "file",
        nargs="?",
        metavar="FILE",
        help="CSV or other text, xlsx, xls, ods, SPSS, Stata, SAS or R; - is standard input",
    )
    add("--dataset", metavar="NAME", help=f"a bundled data set: {', '.join(datasets.DATASETS)}")
    if counts:
        add(
            "--counts",
            action="append",
            metavar="TEST=COUNTS",
            help="a test's correct counts per group, as IL-6=18/21,11/22; repeat for each test",
        )

    add = parser.add_argument_group(
        "groups and tests (lists take commas, or repeat the option)"
    ).add_argument
    add("--group", metavar="COLUMN", help="the column of group labels")
    add(
        "--order",
        action="append",
        metavar="LABELS",
        help="the groups in order; + merges labels: 1+2,3,4",
    )
    add(
        "--tests",
        action="append",
        metavar="NAMES",
        help="the tests to use; a pattern such as 'IL*', or numeric for all that hold numbers",
    )
    add(
        "--decreasing",
        action="append",
        metavar="NAMES",
        help="tests whose values fall along the groups",
    )
    add("--leave-out", action="append", metavar="LABELS", help="labels whose rows are not used")
    add("--where", action="append", metavar="COLUMN=LABEL", help="use only these rows, as sex=f")
    add(
        "--levels",
        action="append",
        metavar="GRADES",
        help="grades from the lowest, as negative,trace,1+,2+; for one test, TEST=GRADES",
    )
    add(
        "--missing",
        action="append",
        metavar="CODES",
        help="codes for a missing value, as 9999,-99; for one test, TEST=CODES",
    )
    add(
        "--unpaired",
        action="store_true",
        help="let each test keep all its own people, whatever other results they lack",
    )

    add = parser.add_argument_group("the file's layout").add_argument
    add("--person", metavar="COLUMN", help="the column that identifies a person")
    add("--test-column", metavar="COLUMN", help="long form: the column that names each row's test")
    add("--value-column", metavar="COLUMN", help="long form: the column of results")
    add("--average", action="store_true", help="use the exact mean of a person's repeated samples")
    add("--count-column", metavar="COLUMN", help="a frequency table's column of counts")
    add("--no-header", action="store_true", help="the first row is data; name columns by number")
    add_file_options(add)
    add(
        "--decimal", metavar="MARK", help="the decimal mark, . or , where the file does not show it"
    )


def source(file: str) -> Any:
    if file != "-":
        return file
    if sys.stdin is None or sys.stdin.closed:
        raise InputError("standard input is closed, so - has nothing to read")
    return getattr(sys.stdin, "buffer", sys.stdin)


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {
        name: value for name in names if (value := getattr(arguments, name)) not in (None, False)
    }


def load_study(arguments: Namespace) -> Study:
    counts = getattr(arguments, "counts", None)
    if sum(option is not None for option in (arguments.file, arguments.dataset, counts)) != 1:
        choices = (
            "a file, --dataset or --counts" if "counts" in arguments else "a file or --dataset"
        )
        stray = (
            "" if arguments.file is None else f" ({short_repr(arguments.file)} is taken for a file)"
        )
        raise InputError(f"give exactly one source of data: {choices}{stray}")
    if arguments.file is not None:
        return read(source(arguments.file), **given(arguments, _SELECTION + _LAYOUT))
    if counts is None:
        _refuse(arguments, _LAYOUT, "--dataset")
        return datasets.load(arguments.dataset, **given(arguments, _SELECTION))
    _refuse(arguments, (*_LAYOUT, "tests", "decreasing", "leave_out", "unpaired"), "--counts")
    order = arguments.order
    groups = order[0].split(",") if order and len(order) == 1 else order
    by_test = assignments(counts, "counts", "IL-6=18/21,11/22")
    for test in filter(re.compile(r"=\s*\d+/\d+").search, by_test):
        raise InputError(f"repeat --counts for each test: {short_repr(test)} is not one name")
    return from_counts({test: text.split(",") for test, text in by_test.items()}, groups=groups)


def _refuse(arguments: Namespace, names: Iterable[str], option: str) -> None:
    for name in given(arguments, names):
        raise InputError(f"--{name.replace('_', '-')} does not apply to {option}")


def flag(name: str, value: str = "") -> str:
    """How the command line spells an option."""
    dashes = "-" if len(name) == 1 else "--"
    return f"{dashes}{name.replace('_', '-')} {value}".rstrip()


def worded(text: str) -> str:
    return text.worded(flag) if isinstance(text, Advice) else text


def add_options(parser: ArgumentParser, options: Iterable[Option]) -> None:
    for section, members in groupby(options, lambda option: option.section):
        add = parser.add_argument_group(section).add_argument
        for option in members:
            shared: dict[str, Any] = {"dest": option.name}
            shared["help"] = worded(Advice(option.help)).replace("%", "%%")
            if option.metavar is None:
                name = option.name if option.switch else f"no_{option.name}"
                add(flag(name), action="store_const", const=option.switch, **shared)
            elif option.repeatable:
                add(flag(option.name), action="append", metavar=option.metavar, **shared)
            else:
                add(flag(option.name), metavar=option.metavar, **shared)


def check_required(arguments: Namespace, options: Iterable[Option]) -> None:
    for option in options:
        if option.example and getattr(arguments, option.name) is None:
            example = flag(option.name, option.example)
            raise InputError(f"{flag(option.name)} is required, as in {example}")


def keywords(arguments: Namespace, options: Iterable[Option], study: Study) -> dict[str, Any]:
    return {
        option.name: option.parse(typed, study) if option.parse else typed
        for option in options
        if (typed := getattr(arguments, option.name)) is not None
    }
