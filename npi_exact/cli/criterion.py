"""The options for the future individuals and the thresholds."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from typing import Any

from npi_exact.cli.inputs import assignments
from npi_exact.diagnostic.study import Study
from npi_exact.errors import InputError, shown
from npi_exact.tables.names import matches

PROPORTIONS = "the share of each group to get right, or one for all: 0.5,0.7 or 7/10 or 70%%"
METHODS = "what the thresholds maximise: lower (the default), upper or youden"


def add_criterion(
    parser: ArgumentParser, *, sweep: bool = True, methods: str = METHODS, floats: bool = True
) -> Any:
    """Add the shared options, and return the function that adds more to their section."""
    add = parser.add_argument_group("thresholds").add_argument
    add("--thresholds", metavar="METHOD", help=methods)
    add(
        "--at",
        action="append",
        metavar="TEST=VALUES",
        help="a test's thresholds, as CK=53.5; repeatable",
    )
    add("--inside", metavar="GROUP", help="of two groups, the one that lies between two thresholds")
    add = parser.add_argument_group("future individuals").add_argument
    add("-m", help="the number in every group" + ", or a sweep: 10 or 5,10,20 or 1..30" * sweep)
    add("--m-per-group", metavar="SIZES", help="in place of -m: 20,10, or n for the observed sizes")
    if floats:
        add(
            "--arithmetic",
            default="exact",
            metavar="KIND",
            help="exact (the default), or float for sizes at which fractions get too long",
        )
    return add


def require(arguments: Namespace, name: str, example: str) -> Any:
    if (value := getattr(arguments, name)) is None:
        raise InputError(f"--{name} is required, as in --{name} {example}")
    return value


def criterion_options(arguments: Namespace, study: Study) -> dict[str, Any]:
    if (arguments.m is None) == (arguments.m_per_group is None):
        raise InputError("give the number of future individuals by one of -m and --m-per-group")
    typed = assignments(arguments.at or (), "--at", "CK=53.5")
    at = {_spelt(test, study.tests): value for test, value in typed.items()}
    if len(at) < len(typed):
        raise InputError(f"--at gives a test twice: {shown(' '.join(arguments.at))}")
    options = {
        "m": arguments.m,
        "m_per_group": arguments.m_per_group,
        "thresholds": arguments.thresholds,
        "at": at,
        "inside": arguments.inside and _spelt(arguments.inside, study.groups),
    }
    return options | ({"arithmetic": arguments.arithmetic} if "arithmetic" in arguments else {})


def _spelt(typed: str, known: Collection[str]) -> str:
    """A name as the study spells it."""
    found = matches(typed, known)
    return list(known)[found[0]] if len(found) == 1 else typed
