"""The command line. Analyses declare their commands, and each other one is a module here."""

import argparse
import re
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from npi_exact.analyses import ANALYSES
from npi_exact.cli import analysis, streams
from npi_exact.cli.options import worded
from npi_exact.errors import InputError, unknown
from npi_exact.output.text import printable
from npi_exact.version import __version__

_OTHER_COMMANDS = {
    "derive": "work through an analysis step by step, as a handout",
    "verify": "test the package against the laws of NPI",
    "reference": "write exact reference values for other implementations",
    "check": "check someone else's numbers against the exact ones",
    "reproduce": "recompute the statements in the paper's examples",
}
COMMANDS = (*ANALYSES, *_OTHER_COMMANDS)
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _Once(argparse.Action):
    """By default a repeated option would drop its first value in silence."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) is not self.default:
            raise InputError(f"{option} is given twice")
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self.register("action", None, _Once)
        # So that -1..5 and -,+ are values, not unknown options.
        self._negative_number_matcher = re.compile(r"-[^-A-Za-z]")

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def command_parser(name: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"npi-exact {name}", formatter_class=argparse.RawDescriptionHelpFormatter)
    if name in ANALYSES:
        declared = ANALYSES[name]
        parser.usage, parser.description = f"%(prog)s {declared.usage}", declared.description
        analysis.add_arguments(declared, parser)
        parser.set_defaults(run=partial(analysis.run, declared))
    else:
        module = import_module(f"{__name__}.{name}")
        parser.usage, parser.description = f"%(prog)s {module.USAGE}", module.__doc__
        module.add_arguments(parser)
        parser.set_defaults(run=module.run)
    return parser


def main_parser() -> argparse.ArgumentParser:
    jobs = {name: declared.summary for name, declared in ANALYSES.items()} | _OTHER_COMMANDS
    parser = _Parser(
        prog="npi-exact",
        usage="%(prog)s COMMAND [options]",
        description="Nonparametric predictive comparison of diagnostic tests, in exact arithmetic."
        "\n\ncommands:\n" + "\n".join(f"  {name:<11}{job}" for name, job in jobs.items()),
        epilog="npi-exact COMMAND --help describes a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"npi-exact {__version__}")
    return parser


def _run(words: Sequence[str]) -> int:
    name, *rest = words or ["--help"]
    if name not in COMMANDS:
        if name.startswith("-"):
            main_parser().parse_args([name])
        raise unknown("command", name, COMMANDS)
    parser = command_parser(name)
    arguments, extra = parser.parse_known_args(rest)
    if extra and extra[0].startswith("-"):
        raise unknown("option", extra[0].partition("=")[0], parser._option_string_actions)
    if extra:
        raise InputError(f"unexpected argument {extra[0]!r}; a list takes commas, not spaces")
    return int(arguments.run(arguments))


def main(words: Sequence[str] | None = None) -> int:
    with streams.guarded():
        try:
            return _run(sys.argv[1:] if words is None else words)
        except InputError as error:
            streams.tell(f"npi-exact: error: {printable(worded(error.advice))}")
            return BAD_INPUT
        except KeyboardInterrupt:
            streams.tell("npi-exact: interrupted")
            return INTERRUPTED
        except BrokenPipeError:
            return CLOSED_PIPE
