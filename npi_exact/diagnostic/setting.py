"""The options that all analyses share, checked once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from npi_exact.arithmetic.parsing import Number
from npi_exact.diagnostic.criterion import PerGroup, Sweep, future_sizes
from npi_exact.diagnostic.marker import Marker
from npi_exact.diagnostic.paths import ARITHMETICS
from npi_exact.diagnostic.performance import METHODS, Assessor
from npi_exact.diagnostic.readings import Reading
from npi_exact.diagnostic.rule import Rule
from npi_exact.diagnostic.study import Study
from npi_exact.errors import InputError, one_of, shown

Given: TypeAlias = Mapping[str, Number | Reading | Sequence[Number | Reading]]
_Step = TypeVar("_Step")

# Whoever wants to show progress sets this to a function of (steps done, steps in all).
on_progress: ContextVar[Callable[[int, int], None] | None] = ContextVar("on_progress", default=None)


def tracked(steps: Sequence[_Step]) -> Iterator[_Step]:
    report = on_progress.get()
    for done, step in enumerate(steps):
        if report:
            report(done, len(steps))
        yield step


@dataclass(frozen=True)
class Setting:
    """A study with its rule, its future sizes, and the way its thresholds are chosen."""

    study: Study
    rule: Rule
    sizes: list[tuple[int, ...]]
    method: str
    at: Given
    arithmetic: str

    def assessors(self, searches_per_size: int = 1) -> list[Assessor]:
        path = ARITHMETICS[self.arithmetic]()
        tests = self.study.tests
        for n in {data.n for data in tests.values()}:
            path.admit(n, max(self.sizes), searches_per_size * len(self.sizes) * len(tests))
        return [
            Assessor(test, data, self.rule, path, self.method, self.at.get(test))
            for test, data in tests.items()
        ]

    @property
    def notes(self) -> list[str]:
        return [
            *self.study.notes,
            *(direction_notes(self.study) if self.rule.inside is None else ()),
        ]


def make_setting(
    study: Study,
    m: Sweep | None,
    m_per_group: PerGroup | None,
    thresholds: str | None,
    at: Given | None,
    inside: str | None,
    arithmetic: str,
    default_method: str = "lower",
) -> Setting:
    if at is not None and not isinstance(at, Mapping):
        raise InputError(f"give thresholds by test, as at={{'CK': 53.5}}, not as {shown(at)}")
    for test, value in (at or {}).items():
        study.marker(test)
        if value is None:
            raise InputError(f"a threshold of {shown(test)} must be a number, not None")
    if thresholds is not None:
        one_of("threshold method", thresholds, METHODS)
        study.marker(next(iter(study.tests)))
    if inside is not None and len(study.groups) != 2:
        raise InputError(f"a group inside an interval needs 2 groups, not {len(study.groups)}")
    index = None if inside is None else study.groups.index(one_of("group", inside, study.groups))
    return Setting(
        study,
        Rule.of(len(study.groups), index),
        future_sizes(study, m, m_per_group),
        thresholds or default_method,
        dict(at or {}),
        one_of("arithmetic", arithmetic, ARITHMETICS),
    )


def direction_notes(study: Study) -> list[str]:
    """Direction is never guessed, so say where the data disagree with the one given."""
    return [
        f"The data of {test} run the other way: its median"
        f" {'rises' if data.decreasing else 'falls'} from {study.groups[0]} to {study.groups[-1]}."
        " Check the groups' order. If it is right,"
        f" {'take the test out of' if data.decreasing else 'name the test in'}"
        " --decreasing (in Python, decreasing=)."
        for test, data in study.tests.items()
        if isinstance(data, Marker) and data.runs_backwards()
    ]
