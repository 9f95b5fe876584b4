"""The paper's examples, recomputed. Each scenario is one example with one set of proportions."""

import tomllib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from npi_exact import datasets
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.assessment.performance import Performance
from npi_exact.assessment.verdicts import column_by_column
from npi_exact.diagnosis.criterion import sweep
from npi_exact.studies.building import from_counts

Claim: TypeAlias = dict[str, Any]

_SWEEP = range(1, 31)
_DATASETS = {"3.1": "example-3.1", "3.2": "dystrophy"}
_SEPSIS_SIZES = (21, 9, 22)


@dataclass(frozen=True)
class Scenario:
    example: str
    proportions: str
    figure: int
    claims: list[Claim]

    @cached_property
    def comparison(self) -> Comparison:
        if self.example in _DATASETS:
            return compare(
                datasets.load(_DATASETS[self.example]), m=_SWEEP, proportions=self.proportions
            )
        # Example 4.1 has only its printed counts, and they change with m.
        printed = [claim for claim in self.claims if claim["kind"] == "printed"]
        parts = [
            self._from_counts(
                {c["test"]: c["counts"] for c in printed if m in sweep(c["m"])}, _SEPSIS_SIZES, m
            )
            for m in _SWEEP
        ]
        return replace(
            parts[0],
            plan=replace(parts[0].plan, m=tuple(part.plan.m[0] for part in parts)),
            results=column_by_column(part.results for part in parts),
        )

    def with_counts(self, counts: list[int], m: int) -> Performance:
        return self._from_counts({"printed": counts}, self.comparison.results[0].n, m).results[0]

    def _from_counts(self, counts: dict[str, list[int]], n: tuple[int, ...], m: int) -> Comparison:
        study = from_counts(
            {test: list(zip(correct, n, strict=True)) for test, correct in counts.items()}
        )
        return compare(study, m=m, proportions=self.proportions)


def scenarios() -> list[Scenario]:
    text = Path(__file__).with_name("claims.toml").read_text(encoding="utf-8")
    return [Scenario(**entry) for entry in tomllib.loads(text)["scenario"]]
