"""The inverse question: how large a proportion can be promised. It is ours, and no paper's."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import filterfalse, product
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Required, Unpack, overload

from npi_exact.analyses.bootstrap import BootstrapOptions
from npi_exact.analyses.performance import P_co, Performance, score
from npi_exact.analyses.plan import (
    PlannedResult,
    SharedOptions,
    ThresholdMethod,
    ThresholdsByTest,
    make_plan,
)
from npi_exact.analyses.promise import report
from npi_exact.core.arithmetic import Probability, greater
from npi_exact.core.criterion import Criterion, PerGroup, Sweep
from npi_exact.core.parsing import Number, proportion
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError
from npi_exact.progress import tracked
from npi_exact.report import document, fields
from npi_exact.report.fields import optional, record, rows

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate


@dataclass(frozen=True)
class Promise(Generic[P_co]):
    """The largest proportion that one test can promise for one m.

    Attributes
    ----------
    proportion : Fraction or None
        The proportion, or None if the test can promise none.
    performance : Performance
        The test at that proportion or, if there is none, at one correct diagnosis in each group.
    """

    performance: Annotated[Performance[P_co], record(Performance, merged=True)]
    proportion: Annotated[Fraction | None, optional(fields.NUMBER, document.NumericCell("none"))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Promises(PlannedResult, Generic[P_co]):
    """The result of `promise`.

    Attributes
    ----------
    results : tuple of Promise
        One for each test and m, test by test.
    probability : Fraction
        The lower probability to be reached.
    study : Study
        The data.
    notes : tuple of str
        Warnings, and what was done in reading the data.
    approximate : bool
        Whether the probabilities come from the float path.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"CK": ["70/82", "32/38"]})
    >>> result = npi.promise(counts, probability=0.9, m=20)
    >>> performance = result.results[0].performance
    >>> performance.required, performance.lower >= result.probability
    ((13, 13), True)
    """

    KIND = "promise"
    TITLE = "NPI for the number of correct diagnoses that can be promised"
    OPTIONS = ("plan", "probability")

    probability: Annotated[Fraction, fields.NUMBER]
    results: Annotated[tuple[Promise[P_co], ...], rows(Promise)]

    def _rows(self) -> list[Performance[P_co]]:
        return [promise.performance for promise in self.results]

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.promise import figure

        return figure.draw(self, ax)

    _describe = report.describe
    _records = report.records


class _PromisesOptions(SharedOptions, total=False):
    probability: Required[Number]
    held_out: bool
    resample: int | None
    seed: int | None


@overload
def promise(
    data: Study | Data, *, arithmetic: Literal["exact"] = ..., **options: Unpack[_PromisesOptions]
) -> Promises[Fraction]: ...
@overload
def promise(
    data: Study | Data, *, arithmetic: Literal["float"], **options: Unpack[_PromisesOptions]
) -> "Promises[Estimate]": ...
def promise(
    data: Study | Data,
    *,
    probability: Number,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: ThresholdMethod | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: Literal["exact", "float"] = "exact",
    held_out: bool = True,
    resample: int | None = None,
    seed: int | None = None,
) -> Promises[Probability]:
    """Find the largest proportion, common to all groups, that each test can promise.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`.
    probability : number
        The lower probability with which that proportion must be diagnosed correctly.
    m, m_per_group
        As for `compare`.
    thresholds : ThresholdMethod, optional
        As for `compare`, but not `"upper"`. By default they are optimised for each proportion.
    at, inside, groups, decreasing, arithmetic, held_out, resample, seed
        As for `compare`.

    Returns
    -------
    Promises
        The proportion for each test and m.

    Notes
    -----
    This inverse of `compare` is ours, and no paper's.

    Examples
    --------
    >>> import npi_exact as npi
    >>> counts = npi.from_counts({"CK": ["70/82", "32/38"]})
    >>> npi.promise(counts, probability=0.9, m=20).results[0].proportion
    Fraction(13, 20)
    """
    study = as_study(data, groups, decreasing)
    plan = make_plan(study, m, m_per_group, thresholds, at, inside, arithmetic)
    if plan.thresholds == "upper":
        raise InputError(
            "a promise rests on the lower probability, so thresholds cannot be 'upper'"
        )
    level = proportion(probability, "the probability")
    # Thresholds fitted to another aim may suit a larger proportion better than a smaller.
    is_monotone = plan.thresholds == "lower" or not plan.method.needs_criterion
    largest = max(max(plan.m))
    calculator = plan.checked_arithmetic(largest.bit_length() if is_monotone else largest)
    selectors = plan.selectors(calculator)
    found = []
    for selector, sizes in tracked(list(product(selectors, plan.m))):
        assess = partial(score, selector, plan.rule, arithmetic=calculator)
        found.append(_largest(assess, sizes, level, is_monotone))
    # The promised proportions stay fixed in the resamples.
    criteria: dict[str, list[Criterion]] = {test: [] for test in study.tests}
    for each in found:
        criteria[each.performance.test].append(each.performance.criterion)
    options = BootstrapOptions(held_out, resample, seed)
    bootstrap, notes = options.plan(study, plan.rule, selectors, criteria)
    return Promises(
        study=study,
        notes=(*plan.notes, *notes),
        plan=plan,
        bootstrap=bootstrap,
        probability=level,
        results=tuple(
            replace(each, performance=replace(each.performance, bootstrap=bootstrap))
            for each in found
        ),
    )


def _largest(
    assess: Callable[[Criterion], Performance],
    m: tuple[int, ...],
    level: Fraction,
    is_monotone: bool,
) -> Promise:
    """The lower probability steps only at multiples of 1/m. If it never rises, use bisection."""

    def at(share: Fraction) -> Performance:
        return assess(Criterion.of(m, [share] * len(m)))

    def best_multiple(size: int) -> Fraction:
        def falls_short(v: int) -> bool:
            return greater(level, at(Fraction(v, size)).lower)

        if is_monotone:
            return Fraction(bisect_left(range(1, size + 1), True, key=falls_short), size)
        return Fraction(next(filterfalse(falls_short, range(size, 0, -1)), 0), size)

    best = max(map(best_multiple, set(m)))
    return Promise(at(best or Fraction(1, max(m))), best or None)
