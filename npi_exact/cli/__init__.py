"""The command line. Analyses declare their commands, and the others are declared here."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from npi_exact.analyses import ANALYSES
from npi_exact.cli import analyses, outputs
from npi_exact.cli.inputs import Command, worded
from npi_exact.errors import InputError, unknown
from npi_exact.report.text import printable
from npi_exact.version import __version__

_OTHER_COMMANDS = {
    "derive": "work through an analysis step by step, as a handout",
    "verify": "test the package against the laws of NPI",
    "reference": "write exact reference values for other implementations",
    "check": "check someone else's numbers against the exact ones",
    "reproduce": "recompute the statements in the paper's examples",
}
_FLAG = re.compile(r"--?[a-z][a-z-]*")
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _Once(argparse.Action):
    """Store an option's value, and refuse a second. By default the first would be dropped."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) is not self.default:
            raise InputError(f"{option} is given twice")
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    """A parser that takes no abbreviations, and raises `InputError` in place of exiting."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def commands() -> list[str]:
    return [*ANALYSES, *_OTHER_COMMANDS]


def _command(name: str) -> Command:
    """The command of this name.

    SymPy and the verification layer are slow to import, so only their commands load them.
    """
    if name in ANALYSES:
        return analyses.command(ANALYSES[name])
    if name == "derive":
        from npi_exact.cli.derive import DERIVE

        return DERIVE
    from npi_exact.cli.verification import CHECK, REFERENCE, REPRODUCE, VERIFY

    return {"verify": VERIFY, "reference": REFERENCE, "check": CHECK, "reproduce": REPRODUCE}[name]


def command_parser(name: str) -> argparse.ArgumentParser:
    command = _command(name)
    parser = _Parser(
        prog=f"npi-exact {name}", usage=f"%(prog)s {command.usage}", description=command.description
    )
    command.add_arguments(parser)
    parser.set_defaults(run=command.run)
    return parser


def _with_values_attached(words: Sequence[str]) -> list[str]:
    """The arguments, with each value that starts with a minus joined to its option by `=`.

    argparse would otherwise take a value such as -1..5 or -,+ for an option.
    """
    attached: list[str] = []
    for word in words:
        if attached and _FLAG.fullmatch(attached[-1]) and re.match(r"-[^-A-Za-z]", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def main_parser() -> argparse.ArgumentParser:
    jobs = {name: declared.summary for name, declared in ANALYSES.items()} | _OTHER_COMMANDS
    parser = _Parser(
        prog="npi-exact",
        usage="%(prog)s COMMAND [options]",
        description="Nonparametric predictive comparison of diagnostic tests, in exact arithmetic."
        "\n\ncommands:\n" + "\n".join(f"  {name:<11}{job}" for name, job in jobs.items()),
        epilog="npi-exact COMMAND --help describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"npi-exact {__version__}")
    return parser


def _run(words: Sequence[str]) -> int:
    """Run a command, and return its exit status. An unknown option gets its near matches."""
    name, *rest = words or ["--help"]
    if name not in commands():
        if name.startswith("-"):
            main_parser().parse_args([name])
        raise unknown("command", name, commands())
    parser = command_parser(name)
    arguments, extra = parser.parse_known_args(_with_values_attached(rest))
    if extra and extra[0].startswith("-"):
        headings = re.findall(r"^  (-.*?)(?:  |$)", parser.format_help(), re.MULTILINE)
        flags = [flag for heading in headings for flag in _FLAG.findall(heading)]
        raise unknown("option", extra[0].partition("=")[0], flags)
    if extra:
        raise InputError(f"unexpected argument {extra[0]!r}; a list takes commas, not spaces")
    return int(arguments.run(arguments))


def main(words: Sequence[str] | None = None) -> int:
    """Run the command line. Bad input and interruptions become one line and an exit status."""
    with outputs.guarded():
        try:
            return _run(sys.argv[1:] if words is None else words)
        except InputError as error:
            outputs.tell(f"npi-exact: error: {printable(worded(error.advice))}")
            return BAD_INPUT
        except KeyboardInterrupt:
            outputs.tell("npi-exact: interrupted")
            return INTERRUPTED
        except BrokenPipeError:
            return CLOSED_PIPE
