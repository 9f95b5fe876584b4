"""The options that analyses of future individuals share, checked once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import (
    Annotated,
    Any,
    ClassVar,
    TypeAlias,
    Union,
)

from npi_exact import limits
from npi_exact.analyses.combining import scores_of, with_combinations_of
from npi_exact.analyses.inputs import SOURCE
from npi_exact.analyses.pipeline.arithmetic import make_arithmetic
from npi_exact.analyses.pipeline.direction import direction_notes
from npi_exact.analyses.pipeline.rows import ClassifiedRow, Resamples, by_test
from npi_exact.analyses.pipeline.validation import FirstCounts
from npi_exact.analyses.result import StudyResult
from npi_exact.core.arithmetic import Arithmetic
from npi_exact.core.criterion import PerGroup, Rule, Sweep, comma_list, sweep
from npi_exact.core.parsing import Number, as_list, whole
from npi_exact.data import readings
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import CorrectCounts, Study
from npi_exact.errors import InputError, listed, one_of, option, option_context, short_repr
from npi_exact.frozen import freeze, thaw
from npi_exact.report.fields import (
    SIZES,
    TEXT,
    FieldSerializer,
    Text,
    defined,
    each,
    object_of,
    optional,
    record,
)
from npi_exact.thresholds.classifying import diagnoses
from npi_exact.thresholds.fitting import FittedThresholds, GivenThresholds, ThresholdSelector
from npi_exact.thresholds.gaps import Cut, Threshold, binary_threshold, cut_at, recoded
from npi_exact.thresholds.methods import Method, OwnRule, ThresholdMethod, find_method

_Point: TypeAlias = Number | readings.Reading | Threshold
ThresholdsByTest: TypeAlias = Union[Mapping[str, _Point | Sequence[_Point]], "PlannedResult"]
FITTED_ON = FieldSerializer(
    defined("FittedOn", object_of(thresholds=TEXT.schema, source=SOURCE)),
    json=lambda result, _: {
        "thresholds": result.plan.thresholds,
        "source": thaw(result.study.source),
    },
)


@dataclass(frozen=True)
class DiagnosisPlan:
    """How a study's tests are to diagnose, and how many future individuals they will meet.

    `m` has each step of the sweep. `thresholds` names the `method` for tests that are not `given`
    for each m. If those were carried over from another result, they were `fitted_on` that.
    A `binary` test has only one threshold, which counts as given.
    """

    study: Study
    rule: Rule
    m: Annotated[tuple[tuple[int, ...], ...], each(SIZES)]
    thresholds: Text
    method: Method = field(repr=False, compare=False)
    given: Annotated[Mapping[str, Mapping[tuple[int, ...], Cut]], each(TEXT)]
    inside: Annotated[str | None, optional(TEXT)]
    arithmetic: Text
    binary: tuple[str, ...] = ()
    fitted_on: Annotated["PlannedResult | None", optional(FITTED_ON)] = None

    @property
    def is_validation(self) -> bool:
        """Whether other data chose the test, as well as the thresholds."""
        return self.fitted_on is not None and self.fitted_on._ranks_tests

    def chosen_before(self, m: tuple[int, ...]) -> str | None:
        """In a validation, the single test of this study that the first data set chose for m."""
        preferred = self.fitted_on._preferred_tests(m) if self.fitted_on else ()
        single = self.study._single_tests
        return next((test for test in preferred if test in single), None)

    def first_row(self, test: str, m: tuple[int, ...]) -> ClassifiedRow:
        """The row of the first data set from which a test has its thresholds."""
        assert self.fitted_on
        return self.fitted_on._row(test, m if m in self.fitted_on.plan.m else None)

    def checked_arithmetic(self, searches_per_size: int = 1) -> Arithmetic:
        """The plan's arithmetic. A request that is too large for it is refused."""
        arithmetic, tests = make_arithmetic(self.arithmetic), self.study.tests
        for n in {test.n for test in tests.values()}:
            arithmetic.check_size(n, max(self.m), searches_per_size * len(self.m) * len(tests))
        return arithmetic

    def checked_exact_arithmetic(self) -> Arithmetic:
        """Exact arithmetic, for an analysis with no float path. Too large a request is refused."""
        searches = len(self.m) * len(self.study.tests)
        for n in {test.n for test in self.study.tests.values()}:
            limits.check_exact_size(
                n, max(self.m), searches, "take a smaller m, or fewer values of m"
            )
        return make_arithmetic("exact")

    def selectors(self, arithmetic: Arithmetic) -> list[ThresholdSelector]:
        """For each test, what gives its thresholds."""
        selectors: list[ThresholdSelector] = []
        for test, data in self.study.tests.items():
            if isinstance(data, CorrectCounts):
                counts = dict.fromkeys(self.m, Cut((), data.correct))
                selectors.append(GivenThresholds(test, data.n, "counts", counts))
            elif test in self.given:
                selectors.append(GivenThresholds(test, data.n, "given", self.given[test]))
            else:
                selectors.append(FittedThresholds(test, data, self.rule, self.method, arithmetic))
        return selectors

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.study.notes, *(() if self.inside else direction_notes(self.study)))


def study_of(
    data: Study | Data, groups: Names | None, decreasing: Names, at: ThresholdsByTest | None
) -> Study:
    """The data as a study. If `at` is another result, it brings its combinations along."""
    study = as_study(data, groups, decreasing)
    return with_combinations_of(at.study, study) if isinstance(at, PlannedResult) else study


def make_plan(
    study: Study,
    m: Sweep | None,
    m_per_group: PerGroup | None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    arithmetic: str = "exact",
    default_method: str = "lower",
) -> DiagnosisPlan:
    """Check the options on m, thresholds and arithmetic against a study, and gather them."""
    rule = _rule(study, inside)
    with option_context("thresholds"):
        method = find_method(default_method if thresholds is None else thresholds, rule)
        if thresholds is not None:
            # This raises for a study of counts alone, which has no thresholds to fit.
            study.marker(next(iter(study.tests)))
    with option_context("arithmetic"):
        one_of("arithmetic", arithmetic, ("exact", "float"))
    sizes = future_sizes(study, m, m_per_group)
    given = _given_cuts(study, rule, sizes, {} if at is None else at)
    if thresholds is not None and len(given) == len(study.tests):
        raise InputError(
            f"{option('thresholds')} has no effect, as {option('at')} gives those of every test"
        )
    return DiagnosisPlan(
        study=study,
        rule=rule,
        given=freeze(given),
        fitted_on=at if isinstance(at, PlannedResult) else None,
        m=sizes,
        thresholds=method.name,
        method=method,
        inside=inside,
        arithmetic=arithmetic,
    )


def with_binary_tests_fixed(plan: DiagnosisPlan) -> DiagnosisPlan:
    """The plan, with each binary test's threshold given as that between its two results.

    Fitting could otherwise call everyone healthy, or everyone diseased, which is not that test.
    """
    binary = {
        test: dict.fromkeys(plan.m, cut_at(test, marker, plan.rule, [threshold]))
        for test, marker in plan.study.markers.items()
        if len(plan.rule.sides) == 1 and test not in (*plan.given, *plan.study.combinations)
        if (threshold := binary_threshold(marker)) is not None
    }
    return replace(plan, given=freeze(binary | dict(plan.given)), binary=tuple(binary))


def check_two_tests(study: Study, **is_given: bool) -> None:
    """Refuse options that compare tests, if the study has only one."""
    for name in is_given:
        if is_given[name] and len(study.tests) < 2:
            raise InputError(f"{option(name)} has no effect with one test, {listed(study.tests)}")


@option_context("m")
def future_sizes(
    study: Study | tuple[int, ...], m: Sweep | None, m_per_group: PerGroup | None
) -> tuple[tuple[int, ...], ...]:
    """For each step of the sweep, the number of future individuals in each group.

    The groups' sizes will do for a `study`.
    """
    observed = {study} if isinstance(study, tuple) else {test.n for test in study.tests.values()}
    groups = len(min(observed))
    if (m is None) == (m_per_group is None):
        raise InputError(
            "give the number of future individuals by one of"
            f" {option('m')} and {option('m_per_group')}"
        )
    if m is not None:
        return tuple((size,) * groups for size in sweep(m))
    if isinstance(m_per_group, str) and m_per_group.strip() == "n":
        if len(observed) > 1:
            raise InputError(f"m = n needs one n for all tests, not {listed(sorted(observed))}")
        m_per_group = observed.pop()
    if isinstance(m_per_group, range):
        raise InputError(f"m per group cannot be {short_repr(m_per_group)}: give a sweep as m")
    typed = comma_list(m_per_group, "m per group")
    sizes = tuple(whole(size, "m", 1, limits.FUTURE_SIZE) for size in typed)
    if len(sizes) != groups:
        raise InputError(f"m per group needs {groups} sizes, not {listed(sizes)}")
    return (sizes,)


@option_context("inside")
def _rule(study: Study, inside: str | None) -> Rule:
    """The rule of ordered groups or, with `inside`, that of one group between two thresholds."""
    if inside is None:
        return Rule.of(len(study.groups))
    if len(study.groups) != 2:
        raise InputError(f"a group inside an interval needs 2 groups, not {len(study.groups)}")
    return Rule.of(2, study.groups.index(one_of("group", inside, study.groups)))


@option_context("at")
def _given_cuts(
    study: Study, rule: Rule, sizes: Sequence[tuple[int, ...]], at: ThresholdsByTest
) -> dict[str, dict[tuple[int, ...], Cut]]:
    """For each test in `at` and each m, the given thresholds and their correct counts."""
    if isinstance(at, PlannedResult):
        return {test: _carried_over(at, study, test, rule, sizes) for test in study.tests}
    if not isinstance(at, Mapping):
        raise InputError(f"give thresholds by test, as at={{'CK': 53.5}}, not as {short_repr(at)}")
    return {
        test: dict.fromkeys(sizes, cut_at(test, study.marker(test), rule, given))
        for test, given in at.items()
    }


def _carried_over(
    result: "PlannedResult", study: Study, test: str, rule: Rule, sizes: Sequence[tuple[int, ...]]
) -> dict[tuple[int, ...], Cut]:
    """For each m, the thresholds that a test has in another result."""
    marker, fitted = study.marker(test), result.study.marker(test)
    if result.plan.rule != rule:
        raise InputError(f"the other result has other groups, or another {option('inside')}")
    ours, theirs = study.groups, result.study.groups
    if ours != theirs and sorted(ours) == sorted(theirs):
        raise InputError(f"the other result has the groups in another order: {listed(theirs)}")
    if fitted.decreasing != marker.decreasing:
        raise InputError(f"test {short_repr(test)} is decreasing in only one of the two studies")

    @cache
    def cut(thresholds: tuple[Threshold, ...]) -> Cut:
        return cut_at(test, marker, rule, recoded(test, thresholds, fitted, marker))

    return {m: cut(result._thresholds(test, m if m in result.plan.m else None)) for m in sizes}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlannedResult(StudyResult):
    """A result that concerns future individuals, and follows a `plan`."""

    plan: Annotated[DiagnosisPlan, record(DiagnosisPlan, merged=True)]
    bootstrap: Annotated[Resamples | None, optional(record(Resamples))] = None
    _ranks_tests: ClassVar[bool] = False

    @property
    def approximate(self) -> bool:
        return self.plan.arithmetic == "float"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle keeps only the values of a rule's function, so first work out all it needs."""
        if isinstance(self.plan.method, OwnRule) and self.plan.method.function:
            self.to_dict()
            repr(getattr(self, "comparisons", None))
        return vars(self)

    def classify(
        self, test: str, values: Iterable[Any], *, m: int | Sequence[int] | None = None
    ) -> list[str | None]:
        """Assign new results of a test to groups, by its thresholds.

        Parameters
        ----------
        test : str
            The test's name.
        values : iterable
            The new results. For a combination, a mapping or a data frame of its tests' results.
        m : int or sequence of int, optional
            Which m of the sweep to use, if the thresholds change along it.

        Returns
        -------
        list of str or None
            The group of each result, or None if the result is missing.
        """
        marker, thresholds = self.study.marker(test), self._thresholds(test, m)
        if test in self.study.combinations and (
            isinstance(values, Mapping) or hasattr(values, "columns")
        ):
            values = scores_of(self.study, test, values)
        names = [*self.study.groups, None]
        return [names[group] for group in diagnoses(marker, self.plan.rule, thresholds, values)]

    def _thresholds(self, test: str, m: int | Sequence[int] | None) -> tuple[Threshold, ...]:
        """A test's thresholds for one m or, if they are the same for all, for any."""
        chosen = self._row(test, m)
        thresholds = chosen.thresholds
        rows = [row for row in self._rows_by_test[test] if m is None or row.m == chosen.m]
        if others := [row for row in rows if row.thresholds != thresholds]:
            advice = (
                "use compare, for one cell"
                if others[-1].m == chosen.m
                else "give m=, one of its sweep"
            )
            raise InputError(f"the thresholds of {short_repr(test)} vary in this result: {advice}")
        return thresholds

    def _rows(self) -> Sequence[ClassifiedRow]:
        """Each test at its thresholds for each m, test by test."""
        raise NotImplementedError

    @cached_property
    def _rows_by_test(self) -> dict[str, list[ClassifiedRow]]:
        return by_test(self._rows())

    def _row(self, test: str, m: int | Sequence[int] | None) -> ClassifiedRow:
        """A test's row for one m, or its last row if m is None."""
        one_of("test", test, self.study.tests)
        sizes = tuple(as_list(m, "m"))
        if len(sizes) == 1:
            sizes *= len(self.study.groups)
        for row in reversed(self._rows_by_test[test]):
            if m is None or row.m == sizes:
                return row
        raise InputError(f"m = {short_repr(m)} is not in the sweep")

    def _preferred_tests(self, m: tuple[int, ...]) -> tuple[str, ...]:
        """The tests in the order in which this result would have a validation report on them."""
        return ()

    def _first_counts(self, test: str, m: tuple[int, ...]) -> FirstCounts | None:
        """The counts that a validation may expect of a test, if their optimism is known."""
        return None
