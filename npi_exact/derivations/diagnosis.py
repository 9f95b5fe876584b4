"""One test at its thresholds, group by group: what the steps and the pictures are about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.derivations.line_picture import Shading
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import AnyBounds, ExactArithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Position, Rule
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import Reading
from npi_exact.studies.study import Tally
from npi_exact.thresholds.gaps import Threshold


class Thresholded(Protocol):
    @property
    def test(self) -> str: ...

    @property
    def m(self) -> tuple[int, ...]: ...

    @property
    def thresholds(self) -> Sequence[Threshold]: ...


@dataclass(frozen=True)
class Alone(Rule):
    """The rule for a single group, which is right at or below its threshold."""

    stretches: tuple[int, ...] = (0, 0)
    positions = ("first",)


def letters(groups: int) -> list[str]:
    return list("XYZ"[:groups]) if groups <= 3 else [f"G{g + 1}" for g in range(groups)]


@dataclass(frozen=True)
class Group:
    """`edges` counts the results before each of the group's thresholds. The rest is the paper's."""

    name: str
    letter: str
    position: Position
    edges: tuple[int, ...]
    n: int
    s: int
    m: int
    v: int
    k: tuple[int, int]
    bounds: AnyBounds

    @property
    def shading(self) -> Shading:
        cut = tuple(edge + 1 for edge in self.edges)
        before, after = range(1, cut[0]), range(cut[-1] + 1, self.n + 2)
        sure = {
            "first": (before,),
            "middle": (range(cut[0] + 1, cut[-1]),),
            "last": (after,),
            "outside": (before, after),
        }
        return Shading(sure[self.position], cut)


@dataclass(frozen=True)
class Diagnosis:
    """The `thresholds` run in the direction of the test's keys. Counts alone have none."""

    test: str
    data: Marker | Tally
    names: Sequence[str]
    rule: Rule
    criterion: Criterion
    thresholds: tuple[Reading, ...] = ()

    @classmethod
    def of(cls, plan: DiagnosisPlan, row: Thresholded, required: Sequence[int] = ()) -> "Diagnosis":
        """From an analysis's row. Without `required` counts, all are to be right."""
        data, values = plan.study.tests[row.test], [t.value for t in row.thresholds]
        thresholds = tuple(map(data.oriented, values)) if isinstance(data, Marker) else ()
        criterion = Criterion(row.m, tuple(required or row.m))
        return cls(row.test, data, plan.study.groups, plan.rule, criterion, thresholds)

    @property
    def decreasing(self) -> bool:
        return isinstance(self.data, Marker) and self.data.decreasing

    @cached_property
    def groups(self) -> list[Group]:
        groups = []
        for g, letter in enumerate(letters(len(self.names))):
            n, m, v = self.data.n[g], self.criterion.m[g], self.criterion.required[g]
            lower, upper = self._intervals.lower[g], self._intervals.upper[g]
            k = equations.Intervals((lower,), (upper,))
            groups.append(
                Group(
                    name=self.names[g],
                    letter=letter,
                    position=self.rule.positions[g],
                    edges=self._edges(g),
                    n=n,
                    s=self._correct[g],
                    m=m,
                    v=v,
                    k=(max(lower, 0), min(upper, n + 1)),
                    bounds=equations.bounds(k, [n], Criterion((m,), (v,)), ExactArithmetic()),
                )
            )
        return groups

    @cached_property
    def bounds(self) -> AnyBounds:
        return equations.bounds(self._intervals, self.data.n, self.criterion, ExactArithmetic())

    @cached_property
    def _intervals(self) -> equations.Intervals:
        return equations.intervals(self.rule, self._correct)

    @cached_property
    def _correct(self) -> list[int]:
        if isinstance(self.data, Tally):
            return list(self.data.correct)
        counts = []
        for g, (position, n) in enumerate(zip(self.rule.positions, self.data.n, strict=True)):
            *_, start, stop = 0, *self._edges(g)
            counts.append(stop - start if position in ("first", "middle") else n - stop + start)
        return counts

    def _edges(self, group: int) -> tuple[int, ...]:
        if isinstance(self.data, Marker):
            return tuple(
                self.data.count_up_to(group, threshold)
                for threshold, sides in zip(self.thresholds, self.rule.sides, strict=True)
                if group in sides
            )
        # From counts alone any placing will do, as only the number of intervals matters.
        position, n, s = self.rule.positions[group], self.data.n[group], self.data.correct[group]
        enclosed = s if position in ("first", "middle") else n - s
        if position in ("first", "last"):
            return (enclosed,)
        return (n - enclosed) // 2, (n + enclosed) // 2
