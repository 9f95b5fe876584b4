"""An analysis's declared options as flags, and back as keywords."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from npi_exact.assessment.declaration import Option
from npi_exact.errors import Advice, InputError
from npi_exact.studies.study import Study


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
