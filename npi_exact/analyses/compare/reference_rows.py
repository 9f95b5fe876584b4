"""A reference row with data, as `compare` fits it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.assessment.performance import Performance
from npi_exact.diagnosis.rule import Rule
from npi_exact.quantities.criterion import Demand
from npi_exact.quantities.optima import Counts, Data, Optima


@dataclass(frozen=True)
class Search:
    """One row's data and criterion. A method that needs no criterion has none in its row."""

    data: Data
    m: Sequence[int] = ()
    proportions: Sequence[Fraction] = ()
    decreasing: int = 0
    inside: int | None = None
    least_share: Fraction | None = None

    @property
    def n(self) -> list[int]:
        return list(map(len, self.data))

    @property
    def demand(self) -> Demand:
        return Demand(Rule.of(len(self.data), self.inside), self.n, self.m, self.proportions)

    def by(self, method: str) -> Performance:
        """The result of a threshold method. `{}` in its name stands for the least share."""
        (result,) = compare(
            {"test": self.data},
            m_per_group=self.m or [1] * len(self.data),
            proportions=self.proportions or 1,
            thresholds=method.format(self.least_share),
            inside=None if self.inside is None else f"group {self.inside + 1}",
            decreasing=["test"] if self.decreasing else [],
        ).results
        return result

    def optima(
        self,
        method: str,
        score: Callable[[Counts], Fraction],
        value: Callable[[Counts], Fraction] | None = None,
    ) -> Optima:
        """What the method finds. It maximises the `score`, which is the `value` by default."""
        found = self.by(method)
        best = score(found.correct)
        return Optima(
            data=[[-x for x in group] for group in self.data] if self.decreasing else self.data,
            rule=self.demand.rule,
            decreasing=bool(self.decreasing),
            thresholds=[str(threshold.value) for threshold in found.thresholds],
            known=[choice.correct for choice in found.optima],
            is_best=lambda _, counts: score(counts) == best,
            value=value or score,
        )
