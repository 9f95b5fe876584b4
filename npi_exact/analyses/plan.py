"""The options that analyses of future individuals share, checked once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import (
    Annotated,
    Any,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    Union,
    cast,
    overload,
)

import numpy as np

from npi_exact import limits
from npi_exact.analyses.combining import scores_of
from npi_exact.analyses.inference import Resamples
from npi_exact.analyses.result import StudyResult
from npi_exact.analyses.sampling_error import empirical_auc
from npi_exact.core.arithmetic import Arithmetic, ExactArithmetic
from npi_exact.core.criterion import PerGroup, Rule, Sweep, comma_list, sweep
from npi_exact.core.decimals import for_people
from npi_exact.core.parsing import Number, as_list, whole
from npi_exact.data import readings
from npi_exact.data.study import CorrectCounts, Sample, Study
from npi_exact.errors import Advice, InputError, listed, one_of, option, option_context, short_repr
from npi_exact.frozen import freeze, thaw
from npi_exact.report.fields import SIZES, TEXT, FieldSerializer, Text, each, optional, record
from npi_exact.thresholds.classifying import diagnoses
from npi_exact.thresholds.fitting import FittedThresholds, GivenThresholds, ThresholdSelector
from npi_exact.thresholds.gaps import Cut, Threshold, binary_threshold, cut_at
from npi_exact.thresholds.methods import Method, find_method

_Point: TypeAlias = Number | readings.Reading | Threshold
ThresholdsByTest: TypeAlias = Union[Mapping[str, _Point | Sequence[_Point]], "PlannedResult"]
# Any least specificity or sensitivity works, but a `Literal` can only list the usual ones.
ThresholdMethod: TypeAlias = Literal[
    "lower", "upper", "youden", "npi-youden", "npi-youden-upper", "liu", "pairwise",
    "specificity=0.8", "specificity=0.85", "specificity=0.9", "specificity=0.95",
    "sensitivity=0.8", "sensitivity=0.85", "sensitivity=0.9", "sensitivity=0.95",
    "specificity=0.99", "sensitivity=0.99",
]  # fmt: skip

# So many bins of a group give a quick lower bound on the empirical AUC.
_BINS = 64
_MOST_NAMED = 12


_Arguments = ParamSpec("_Arguments")
_Exact = TypeVar("_Exact", covariant=True)
_Approximate = TypeVar("_Approximate", covariant=True)


class _WithArithmetic(Protocol[_Arguments, _Exact, _Approximate]):
    @overload
    def __call__(
        self,
        data: Any,
        *,
        arithmetic: Literal["float"],
        thresholds: ThresholdMethod | None = None,
        **options: Any,
    ) -> _Approximate: ...
    @overload
    def __call__(self, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Exact: ...


class ReturnsByArithmetic(Generic[_Exact, _Approximate]):
    """A decorator that only tells a type checker what a function returns in either arithmetic."""

    def __call__(
        self, function: Callable[_Arguments, Any]
    ) -> _WithArithmetic[_Arguments, _Exact, _Approximate]:
        return cast(Any, function)  # type: ignore[no-any-return]


def direction_notes(study: Study) -> list[str]:
    """Direction is never guessed, so say where the data disagree with the one given."""
    shares = {}
    for test, data in study.tests.items():
        if isinstance(data, CorrectCounts):
            if len(data.n) == 2:  # The AUC of a binary test.
                shares[test] = sum(map(Fraction, data.correct, data.n), Fraction(0)) / 2
        elif not _is_clearly_in_order(data.samples[0], data.samples[-1]):
            shares[test] = empirical_auc(data.samples[0], data.samples[-1])
    return direction_note(study, shares)


def direction_note(study: Study, shares: Mapping[str, Fraction]) -> list[str]:
    """One note at most, from each test's share of its first and last groups' pairs in order."""
    tests = [test for test, share in shares.items() if share < Fraction(1, 2)]
    if not tests:
        return []
    names = ", ".join(tests[:_MOST_NAMED])
    if len(tests) > _MOST_NAMED:
        names += f" and {len(tests) - _MOST_NAMED:,} more"
    values = ", ".join(for_people(shares[test]) for test in tests[:_MOST_NAMED])
    falling, which = set(study.decreasing), "the test" if len(tests) == 1 else "each test"
    mends = {f"take {which} out of" if test in falling else f"name {which} in" for test in tests}
    mend = f"{', or '.join(sorted(mends))} {option('decreasing')}"
    if not study.markers:
        mend = "check that the counts are of correct diagnoses"
    note = (
        f"The data of {names} run the other way: the proportion of pairs from {study.groups[0]} and"
        f" {study.groups[-1]} that are in order is {values}. Check the groups' order."
        f" If it is right, {mend}."
    )
    return [Advice(note)]


def _is_clearly_in_order(x: Sample, y: Sample) -> bool:
    """Whether most pairs are in order even if each bin of y is moved down to its first value."""
    starts = np.arange(0, len(y.keys), len(y.keys) // _BINS + 1)
    people = y.people(np.append(starts[1:], len(y.keys))) - y.people(starts)
    return 2 * int(people @ x.below(y.keys[starts])) >= x.n * y.n


def make_arithmetic(name: str) -> Arithmetic:
    if name == "exact":
        return ExactArithmetic()
    from npi_exact.floats.estimates import FloatArithmetic

    return FloatArithmetic()


FITTED_ON = FieldSerializer(
    {"type": "object"},
    json=lambda result, _: {
        "thresholds": result.plan.thresholds,
        "source": thaw(result.study.source),
    },
)


@dataclass(frozen=True)
class DiagnosisPlan:
    """How a study's tests are to diagnose, and how many future individuals they will meet.

    `m` has each step of the sweep. `thresholds` is the method for tests that are not `given`
    for each m. If those were carried over from another result, they were `fitted_on` that.
    A `binary` test has only one threshold, which counts as given.
    """

    study: Study
    rule: Rule
    m: Annotated[tuple[tuple[int, ...], ...], each(SIZES)]
    thresholds: Text
    given: Annotated[Mapping[str, Mapping[tuple[int, ...], Cut]], each(TEXT)]
    inside: Annotated[str | None, optional(TEXT)]
    arithmetic: Text
    binary: tuple[str, ...] = ()
    fitted_on: Annotated[Any, optional(FITTED_ON)] = None

    @property
    def method(self) -> Method:
        return find_method(self.thresholds, self.rule)

    def checked_arithmetic(self, searches_per_size: int = 1) -> Arithmetic:
        """The arithmetic for one request, unless that is too large for it."""
        arithmetic, tests = make_arithmetic(self.arithmetic), self.study.tests
        for n in {test.n for test in tests.values()}:
            arithmetic.check_size(n, max(self.m), searches_per_size * len(self.m) * len(tests))
        return arithmetic

    def checked_exact_arithmetic(self) -> Arithmetic:
        """For an analysis that has no float path to advise."""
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


def make_plan(
    study: Study,
    m: Sweep | None,
    m_per_group: PerGroup | None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    arithmetic: str = "exact",
    default_method: str = "lower",
) -> DiagnosisPlan:
    rule = _rule(study, inside)
    with option_context("thresholds"):
        method = find_method(default_method if thresholds is None else thresholds, rule)
        if thresholds is not None:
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
        inside=inside,
        arithmetic=arithmetic,
    )


def with_binary_tests_fixed(plan: DiagnosisPlan) -> DiagnosisPlan:
    """A binary test has its threshold between its two results, however badly that does."""
    binary = {
        test: dict.fromkeys(plan.m, cut_at(test, marker, plan.rule, [threshold]))
        for test, marker in plan.study.markers.items()
        if len(plan.rule.sides) == 1 and test not in (*plan.given, *plan.study.combinations)
        if (threshold := binary_threshold(marker)) is not None
    }
    return replace(plan, given=freeze(binary | dict(plan.given)), binary=tuple(binary))


def check_pairs(study: Study, **is_given: bool) -> None:
    """Refuse options that concern pairs of tests, if there is no pair."""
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
    if inside is None:
        return Rule.of(len(study.groups))
    if len(study.groups) != 2:
        raise InputError(f"a group inside an interval needs 2 groups, not {len(study.groups)}")
    return Rule.of(2, study.groups.index(one_of("group", inside, study.groups)))


@option_context("at")
def _given_cuts(
    study: Study, rule: Rule, sizes: Sequence[tuple[int, ...]], at: ThresholdsByTest
) -> dict[str, dict[tuple[int, ...], Cut]]:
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
    cut = cache(partial(cut_at, test, marker, rule))
    return {m: cut(result._thresholds(test, m if m in result.plan.m else None)) for m in sizes}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlannedResult(StudyResult):
    """A result that concerns future individuals, and follows a `plan`."""

    plan: Annotated[DiagnosisPlan, record(DiagnosisPlan, merged=True)]
    bootstrap: Annotated[Resamples | None, optional(record(Resamples))] = None

    @property
    def approximate(self) -> bool:
        return self.plan.arithmetic == "float"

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
        thresholds: tuple[Threshold, ...] = chosen.thresholds
        rows = [
            row for row in self._rows() if row.test == test and (m is None or row.m == chosen.m)
        ]
        if others := [row for row in rows if row.thresholds != thresholds]:
            advice = (
                "use compare, for one cell"
                if others[-1].m == chosen.m
                else "give m=, one of its sweep"
            )
            raise InputError(f"the thresholds of {short_repr(test)} vary in this result: {advice}")
        return thresholds

    def _rows(self) -> Sequence[Any]:
        """The rows that have a `test`, an `m` and `thresholds`."""
        return self.results  # type: ignore[attr-defined, no-any-return]

    def _row(self, test: str, m: int | Sequence[int] | None) -> Any:
        one_of("test", test, self.study.tests)
        sizes = tuple(as_list(m, "m"))
        if len(sizes) == 1:
            sizes *= len(self.study.groups)
        for row in reversed(self._rows()):
            if row.test == test and (m is None or row.m == sizes):
                return row
        raise InputError(f"m = {short_repr(m)} is not in the sweep")
