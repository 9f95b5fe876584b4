"""A study: tests on ordered groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npi_exact.errors import InputError, listed, one_of, shown
from npi_exact.frozen import frozen
from npi_exact.studies.marker import Marker


class Tally(NamedTuple):
    """A test known only by how many of each group it got right."""

    correct: tuple[int, ...]
    n: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Study:
    """Tests on ordered groups. Make one with `study`, `from_counts`, `read` or `datasets.load`.

    It is `paired` if all tests were made on the same people, and it knows who is who.
    """

    groups: tuple[str, ...]
    tests: Mapping[str, Marker | Tally]
    left_out: int = 0
    notes: tuple[str, ...] = ()
    source: Mapping[str, Any] = field(default_factory=dict)
    paired: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "tests", frozen(self.tests))
        object.__setattr__(self, "source", frozen(self.source))

    @property
    def markers(self) -> dict[str, Marker]:
        """The tests that have their data."""
        return {name: test for name, test in self.tests.items() if isinstance(test, Marker)}

    @property
    def decreasing(self) -> list[str]:
        """The tests whose values fall from the first group to the last."""
        return [name for name, marker in self.markers.items() if marker.decreasing]

    def marker(self, test: str) -> Marker:
        marker = self.tests[one_of("test", test, self.tests)]
        if isinstance(marker, Tally):
            raise InputError(f"this needs the data of test {shown(test)}, not its counts alone")
        return marker

    def __repr__(self) -> str:
        return f"<Study of {listed(self.tests)} in groups {listed(self.groups)}>"
