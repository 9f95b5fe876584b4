"""An analysis, declared once. Its command, reports and schema follow from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from npi_exact.assessment.result import Result
from npi_exact.studies.study import Study


@dataclass(frozen=True)
class Option:
    """A keyword of an analysis, as a user types it.

    Without a `metavar` it is a switch, which sets the keyword to `switch`. One with an `example`
    is required. `parse` turns what was typed into the keyword's value, if text will not do.
    """

    name: str
    help: str
    metavar: str | None = None
    section: str = "future individuals"
    example: str | None = None
    repeatable: bool = False
    switch: bool = True
    parse: Callable[[Any, Study], Any] | None = None


@dataclass(frozen=True)
class Analysis:
    """`run` is the public function, and `result` the class that it returns.

    `figures` names the result's methods that draw, if it has more than `plot`.
    """

    run: Callable[..., Result]
    result: type[Result]
    summary: str
    description: str
    usage: str
    options: tuple[Option, ...] = ()
    figures: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    takes_counts: bool = True

    @property
    def name(self) -> str:
        """The folder, the command and the JSON `kind`."""
        return self.result.kind()
