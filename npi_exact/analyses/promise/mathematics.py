"""The inverse question: how large a proportion can be promised. It is ours, and no paper's."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import filterfalse
from typing import Annotated, Any

from npi_exact.analyses.performance import Performance, score
from npi_exact.analyses.plan import PlannedResult, ThresholdsByTest, make_plan
from npi_exact.analyses.promise import report
from npi_exact.core.arithmetic import greater
from npi_exact.core.criterion import Criterion, PerGroup, Sweep
from npi_exact.core.parsing import Number, proportion
from npi_exact.data.building import Data, Names, as_study
from npi_exact.data.study import Study
from npi_exact.errors import InputError
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.document import Document, NumericCell
from npi_exact.report.fields import Json, Style, optional, record, rows


@dataclass(frozen=True)
class Promise:
    """The largest `proportion` that a test can promise, and its `performance` at that proportion.

    If it can promise none, `proportion` is None, and `performance` is for one correct per group.
    """

    performance: Annotated[Performance, record(Performance, merged=True)]
    proportion: Annotated[Fraction | None, optional(fields.NUMBER, NumericCell("none"))]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Promises(PlannedResult):
    """The result of `promise`. `results` has a `Promise` for each test and m."""

    KIND = "promise"
    OPTIONS = ("plan", "probability")

    probability: Annotated[Fraction, fields.NUMBER]
    results: Annotated[tuple[Promise, ...], rows(Promise)]

    def _rows(self) -> list[Performance]:
        return [promise.performance for promise in self.results]

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.promise import figure

        return figure.draw(self, ax)

    def _describe(self, style: Style) -> Document:
        return report.describe(self, style)

    def _records(self, style: Style) -> list[Json]:
        return report.records(self, style)


def promise(
    data: Study | Data,
    *,
    probability: Number,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: str | None = None,
    at: ThresholdsByTest | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
    held_out: bool = True,
) -> Promises:
    """The largest proportion, common to all groups, whose lower probability reaches `probability`.

    Thresholds are optimised for it, unless they are given by `at` or chosen by another method.
    The other arguments are those of `compare`.

    >>> from npi_exact import from_counts
    >>> counts = from_counts({"CK": ["70/82", "32/38"]})
    >>> promise(counts, probability=0.9, m=20).results[0].proportion
    Fraction(13, 20)
    """
    study = as_study(data, groups, decreasing)
    plan = make_plan(
        study,
        m=m,
        m_per_group=m_per_group,
        thresholds=thresholds,
        at=at,
        inside=inside,
        arithmetic=arithmetic,
    )
    if plan.thresholds == "upper":
        raise InputError(
            "a promise rests on the lower probability, so thresholds cannot be 'upper'"
        )
    level = proportion(probability, "the probability")
    # Thresholds fitted to another aim may suit a larger proportion better than a smaller.
    falls = plan.thresholds == "lower" or not plan.method.needs_criterion
    largest = max(max(plan.m))
    calculator = plan.admitted_arithmetic(largest.bit_length() if falls else largest)
    jobs = [(chooser, sizes) for chooser in plan.choosers(calculator) for sizes in plan.m]
    results = tuple(
        _largest(
            partial(score, chooser, plan.rule, arithmetic=calculator, held_out=held_out),
            sizes,
            level,
            falls,
        )
        for chooser, sizes in tracked(jobs)
    )
    return Promises(study=study, notes=plan.notes, plan=plan, probability=level, results=results)


def _largest(
    assess: Callable[[Criterion], Performance], m: tuple[int, ...], level: Fraction, falls: bool
) -> Promise:
    """The lower probability steps only at multiples of 1/m. If it `falls` with them, bisect."""

    def at(share: Fraction) -> Performance:
        return assess(Criterion.of(m, [share] * len(m)))

    def best_multiple(size: int) -> Fraction:
        def falls_short(v: int) -> bool:
            return greater(level, at(Fraction(v, size)).lower)

        if falls:
            return Fraction(bisect_left(range(1, size + 1), True, key=falls_short), size)
        return Fraction(next(filterfalse(falls_short, range(size, 0, -1)), 0), size)

    best = max(map(best_multiple, set(m)))
    return Promise(at(best or Fraction(1, max(m))), best or None)
