"""The options that analyses of future individuals share, checked once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias

from npi_exact.arithmetic.parsing import Number, several
from npi_exact.assessment.notes import direction_notes
from npi_exact.assessment.result import Result
from npi_exact.diagnosis.arithmetic import Arithmetic, ExactArithmetic
from npi_exact.diagnosis.criterion import PerGroup, Sweep, future_sizes
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError, concerning, one_of, shown
from npi_exact.frozen import frozen
from npi_exact.output.fields import SIZES, TEXT, Text
from npi_exact.output.forms import each, optional, record
from npi_exact.studies.readings import Reading
from npi_exact.studies.study import Study, Tally
from npi_exact.thresholds.choosing import Chooser, Fitted, Given
from npi_exact.thresholds.classifying import diagnoses
from npi_exact.thresholds.gaps import Cut, Threshold, cut_at
from npi_exact.thresholds.methods import Method, find_method

_Point: TypeAlias = Number | Reading | Threshold
ThresholdsByTest: TypeAlias = Mapping[str, _Point | Sequence[_Point]]


def make_arithmetic(name: str) -> Arithmetic:
    if name == "exact":
        return ExactArithmetic()
    from npi_exact.floats.arithmetic import FloatArithmetic  # mpmath is slow to import.

    return FloatArithmetic()


@dataclass(frozen=True)
class DiagnosisPlan:
    """How a study's tests are to diagnose, and how many future individuals they will meet.

    `m` has each step of the sweep. `thresholds` is the method for tests that are not `given`.
    A `binary` test has only one threshold, which counts as given.
    """

    study: Study
    rule: Rule
    m: Annotated[tuple[tuple[int, ...], ...], each(SIZES)]
    thresholds: Text
    given: Annotated[Mapping[str, Cut], each(TEXT)]
    inside: Annotated[str | None, optional(TEXT)]
    arithmetic: Text
    binary: tuple[str, ...] = ()

    @property
    def method(self) -> Method:
        return find_method(self.thresholds, self.rule)

    def admitted_arithmetic(self, searches_per_size: int = 1) -> Arithmetic:
        """The arithmetic for one request, unless that is too large for it."""
        arithmetic, tests = make_arithmetic(self.arithmetic), self.study.tests
        for n in {test.n for test in tests.values()}:
            arithmetic.admit(n, max(self.m), searches_per_size * len(self.m) * len(tests))
        return arithmetic

    def choosers(self, arithmetic: Arithmetic) -> list[Chooser]:
        """For each test, what gives its thresholds."""
        choosers: list[Chooser] = []
        for test, data in self.study.tests.items():
            if isinstance(data, Tally):
                choosers.append(Given(test, data.n, "counts", Cut((), data.correct)))
            elif test in self.given:
                choosers.append(Given(test, data.n, "given", self.given[test]))
            else:
                choosers.append(Fitted(test, data, self.rule, self.method, arithmetic))
        return choosers

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.study.notes, *(() if self.inside else direction_notes(self.study)))


def make_plan(
    study: Study,
    *,
    m: Sweep | None,
    m_per_group: PerGroup | None,
    thresholds: str | None,
    at: ThresholdsByTest | None,
    inside: str | None,
    arithmetic: str = "exact",
    default_method: str = "lower",
) -> DiagnosisPlan:
    rule = _rule(study, inside)
    with concerning("thresholds"):
        method = find_method(default_method if thresholds is None else thresholds, rule)
        if thresholds is not None:
            study.marker(next(iter(study.tests)))
    with concerning("arithmetic"):
        one_of("arithmetic", arithmetic, ("exact", "float"))
    return DiagnosisPlan(
        study=study,
        rule=rule,
        given=frozen(_given_cuts(study, rule, {} if at is None else at)),
        m=future_sizes(study, m, m_per_group),
        thresholds=method.name,
        inside=inside,
        arithmetic=arithmetic,
    )


@concerning("inside")
def _rule(study: Study, inside: str | None) -> Rule:
    if inside is None:
        return Rule.of(len(study.groups))
    if len(study.groups) != 2:
        raise InputError(f"a group inside an interval needs 2 groups, not {len(study.groups)}")
    return Rule.of(2, study.groups.index(one_of("group", inside, study.groups)))


@concerning("at")
def _given_cuts(study: Study, rule: Rule, at: ThresholdsByTest) -> dict[str, Cut]:
    if not isinstance(at, Mapping):
        raise InputError(f"give thresholds by test, as at={{'CK': 53.5}}, not as {shown(at)}")
    return {test: cut_at(test, study.marker(test), rule, given) for test, given in at.items()}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlannedResult(Result):
    """A result that concerns future individuals, and follows a `plan`."""

    OPTIONS: ClassVar[tuple[str, ...]] = ("plan",)

    plan: Annotated[DiagnosisPlan, record(DiagnosisPlan, merged=True)]

    @property
    def approximate(self) -> bool:
        return self.plan.arithmetic == "float"

    def classify(
        self, test: str, values: Iterable[Any], *, m: int | Sequence[int] | None = None
    ) -> list[str | None]:
        """The group to which each new result of a test is assigned, or None if it is missing.

        If the thresholds change along the sweep, `m` says which to use.
        """
        marker, chosen = self.study.marker(test), self._row(test, m)
        thresholds = chosen.thresholds
        rows = [
            row for row in self._rows() if row.test == test and (m is None or row.m == chosen.m)
        ]
        if others := [row for row in rows if row.thresholds != thresholds]:
            advice = "use compare, for one cell" if others[-1].m == chosen.m else "give m="
            raise InputError(f"the thresholds of {shown(test)} vary in this result: {advice}")
        names = [*self.study.groups, None]
        return [names[group] for group in diagnoses(marker, self.plan.rule, thresholds, values)]

    def _rows(self) -> Sequence[Any]:
        """The rows that have a `test`, an `m` and `thresholds`."""
        return self.results  # type: ignore[attr-defined, no-any-return]

    def _row(self, test: str, m: int | Sequence[int] | None) -> Any:
        one_of("test", test, self.study.tests)
        sizes = tuple(several(m, "m"))
        if len(sizes) == 1:
            sizes *= len(self.study.groups)
        for row in reversed(self._rows()):
            if row.test == test and (m is None or row.m == sizes):
                return row
        raise InputError(f"m = {shown(m)} is not in the sweep")
