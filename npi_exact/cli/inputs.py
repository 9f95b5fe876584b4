"""The options that name a study or steer an analysis, as flags and back as keywords."""

import re
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from npi_exact import datasets
from npi_exact.analyses.combining import combine
from npi_exact.analyses.options import Option
from npi_exact.data.building import from_counts
from npi_exact.data.names import assignments, is_pattern, match_key
from npi_exact.data.reader import read
from npi_exact.data.study import Study
from npi_exact.errors import Advice, InputError, short_repr

_listing = partial(Option, repeatable=True)
FILE_OPTIONS = (
    Option("sheet", "a workbook's sheet, by name or number", "NAME"),
    Option("encoding", "the file's encoding, such as cp1252 (default: utf-8)", "NAME"),
)
_GROUPS_AND_TESTS = (
    Option("group", "the column of group labels; without it, --order names columns", "COLUMN"),
    _listing("order", "the groups in order; + merges labels: 1+2,3,4", "LABELS"),
    _listing(
        "tests",
        "the tests to use; a pattern such as 'IL*', or numeric for all that hold numbers",
        "NAMES",
    ),
    _listing("decreasing", "tests whose values fall along the groups", "NAMES"),
    _listing("leave_out", "labels whose rows are not used; a pattern such as 'L*'", "LABELS"),
    _listing("where", "use only these rows, as sex=f", "COLUMN=LABEL"),
    _listing(
        "levels",
        "grades from the lowest, as negative,trace,1+,2+; for one test, TEST=GRADES",
        "GRADES",
    ),
    _listing(
        "missing", "codes for a missing value, as 9999,-99; for one test, TEST=CODES", "CODES"
    ),
    _listing("below", "words for a result below all others; for one test, TEST=WORDS", "WORDS"),
    _listing("above", "words for a result above all others, as Undetermined", "WORDS"),
    Option("censored", "for survival and select: who is censored, as status=0", "COLUMN=LABELS"),
    Option("unpaired", "let each test keep all its own people, whatever other results they lack"),
)
_LAYOUT = (
    Option("person", "the column that identifies a person; none if each row is one", "COLUMN"),
    Option("test_column", "long form: the column that names each row's test", "COLUMN"),
    Option("value_column", "long form: the column of results", "COLUMN"),
    Option("average", "use the exact mean of a person's repeated samples"),
    Option("count_column", "a frequency table's column of counts; none ignores a weight", "COLUMN"),
    Option("no_header", "the first row is data; name columns by number"),
    *FILE_OPTIONS,
    Option("decimal", "the decimal mark, . or , where the file does not show it", "MARK"),
)
COMBINING = (
    _listing("combine", "add a test that combines these, as panel=CK,H,PK,LD", "NAME=TESTS"),
    Option("combine_by", "logistic (the default), or auc", "METHOD"),
)
OF_A_FILE = [option.name for option in (*_GROUPS_AND_TESTS, *_LAYOUT)]
_OF_A_DATASET = ("tests", "order", "decreasing", "leave_out", "unpaired", "censored")


class Command(NamedTuple):
    """A command's help, the function that declares its options, and the one that runs it."""

    usage: str
    description: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]


def add_study(parser: ArgumentParser, counts: bool = True) -> None:
    """Declare the options that say where a study comes from, and how to read it."""
    add = parser.add_argument_group("data (give one)").add_argument
    formats = "CSV or other text, xlsx, xls, ods, SPSS, Stata, SAS or R; - is standard input"
    add("file", nargs="?", metavar="FILE", help=formats)
    add("--dataset", metavar="NAME", help=f"a bundled data set: {', '.join(datasets.DATASETS)}")
    if counts:
        form = "a test's correct counts per group, as IL-6=18/21,11/22; repeat for each test"
        add("--counts", action="append", metavar="TEST=COUNTS", help=form)
    title = "groups and tests (lists take commas, or repeat the option)"
    add_flags(parser.add_argument_group(title).add_argument, _GROUPS_AND_TESTS)
    add_flags(parser.add_argument_group("the file's layout").add_argument, _LAYOUT)
    add_flags(parser.add_argument_group("combining tests").add_argument, COMBINING)


def source(file: str) -> Any:
    """A file's name or, for `-`, standard input."""
    if file != "-":
        return file
    if sys.stdin is None or sys.stdin.closed:
        raise InputError("standard input is closed, so - has nothing to read")
    return getattr(sys.stdin, "buffer", sys.stdin)


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of the named options, without those that the user did not give."""
    return {name: x for name in names if (x := getattr(arguments, name)) not in (None, False)}


def load_study(arguments: Namespace, needs_groups: bool = True) -> Study:
    """Read the study that the arguments name, with any combinations and their tests."""
    items = [item.partition("=") for item in arguments.combine or ()]
    for name, sign, tests in items:
        if not tests:
            raise InputError(f"write --combine as panel=CK,H, not as {short_repr(name + sign)}")
    if arguments.combine_by and not items:
        raise InputError("--combine-by has no effect without --combine")
    if items and not arguments.tests and arguments.dataset in datasets.DATASETS:
        arguments.tests = list(datasets.DATASETS[arguments.dataset].tests)
    # A test that only a combination names must be read too.
    named = [test for item in arguments.tests or () for test in item.split(",")]
    for *_, tests in items if arguments.file or arguments.dataset else ():
        if more := [test for test in tests.split(",") if not _chooses_among(test, named)]:
            arguments.tests = [*(arguments.tests or ()), ",".join(more)]
    study = _read_study(arguments, needs_groups)
    for name, _, tests in items:
        study = combine(study, tests, name=name.strip(), by=arguments.combine_by or "logistic")
    return study


def _chooses_among(typed: str, named: list[str]) -> bool:
    """Whether a part of a combination is a pattern for tests that are named, and not for more."""
    pattern = match_key(typed).replace("[", "[[]")
    fits = (is_pattern(test) or fnmatchcase(match_key(test), pattern) for test in named)
    return is_pattern(typed) and bool(named) and (pattern == "numeric" or any(fits))


def _read_study(arguments: Namespace, needs_groups: bool) -> Study:
    """The study from the one source that was given: a file, a bundled data set, or counts."""
    file, counts = arguments.file, getattr(arguments, "counts", None)
    if sum(option is not None for option in (file, arguments.dataset, counts)) != 1:
        others = ", --dataset or --counts" if "counts" in arguments else " or --dataset"
        stray = "" if file is None else f" ({short_repr(file)} is taken for a file)"
        raise InputError(f"give exactly one source of data: a file{others}{stray}")
    options = given(arguments, OF_A_FILE)
    if file is not None:
        if needs_groups and "group" not in options:
            options.setdefault("order", [])  # Without one, the whole file would be one group.
        return read(source(file), **options)
    chosen, allowed = ("--dataset", _OF_A_DATASET) if counts is None else ("--counts", ("order",))
    for name in options:
        if name not in allowed:
            raise InputError(f"{flag(name)} does not apply to {chosen}")
    if counts is None:
        return datasets.load(arguments.dataset, **options)
    order = arguments.order
    groups = order[0].split(",") if order and len(order) == 1 else order
    by_test = assignments(counts, "counts", "IL-6=18/21,11/22")
    for test in filter(re.compile(r"=\s*\d+/\d+").search, by_test):
        raise InputError(f"repeat --counts for each test: {short_repr(test)} is not one name")
    return from_counts({test: text.split(",") for test, text in by_test.items()}, groups=groups)


def load_validation(arguments: Namespace, study: Study) -> Study | None:
    """The file of `--validate`, which is read as the `study` was."""
    if getattr(arguments, "validate", None) is None:
        return None
    study.marker(next(iter(study.tests)))  # Counts alone have no thresholds to carry over.
    options = given(arguments, OF_A_FILE)
    options["tests"] = study._single_tests
    if arguments.dataset is not None:
        dataset = datasets.DATASETS[arguments.dataset]
        options = {"group": dataset.group, "order": dataset.order} | options
    options["decreasing"] = study.decreasing
    with in_validation_file(arguments):
        return read(source(arguments.validate), **options)


@contextmanager
def in_validation_file(arguments: Namespace) -> Iterator[None]:
    """Make any error inside this block name the file of `--validate`."""
    try:
        yield
    except InputError as error:
        name = short_repr(arguments.validate)
        raise InputError(f"in the file to validate on, {name}: {error.advice.template}") from None


def flag(name: str, value: str = "") -> str:
    """How the command line spells an option."""
    if re.search(r"[\s#()]", value):  # A column's name, which a shell would split.
        value = shlex.quote(value)
    dashes = "-" if len(name) == 1 else "--"
    return f"{dashes}{name.replace('_', '-')} {value}".rstrip()


def worded(text: str) -> str:
    return text.worded(flag) if isinstance(text, Advice) else text


def add_options(parser: ArgumentParser, options: Iterable[Option]) -> None:
    for section, members in groupby(options, lambda option: option.section):
        add_flags(parser.add_argument_group(section).add_argument, members)


def add_flags(add: Callable[..., Any], options: Iterable[Option]) -> None:
    """Declare options as flags. One without a `metavar` is a switch."""
    for option in options:
        shared = {"dest": option.name, "help": worded(Advice(option.help)).replace("%", "%%")}
        if option.metavar is None:
            name = option.name if option.switch else f"no_{option.name}"
            add(flag(name), action="store_const", const=option.switch, **shared)
        else:
            action = "append" if option.repeatable else None
            add(flag(option.name), action=action, metavar=option.metavar, **shared)


def check_required(arguments: Namespace, options: Iterable[Option]) -> None:
    """Refuse the command if a required option is missing. Those are the ones with an example."""
    for option in options:
        if option.example and getattr(arguments, option.name) is None:
            example = flag(option.name, option.example)
            raise InputError(f"{flag(option.name)} is required, as in {example}")


def keywords(arguments: Namespace, options: Iterable[Option], study: Study) -> dict[str, Any]:
    """The options that were given, as keywords for the analysis's function."""
    return {
        option.name: option.parse(typed, study) if option.parse else typed
        for option in options
        if (typed := getattr(arguments, option.name)) is not None
    }
