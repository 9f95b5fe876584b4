"""Which pairs of tests a result compares, and which of those its reports list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Generic, TypeVar

from npi_exact import limits
from npi_exact.analyses.pipeline.plan import DiagnosisPlan, check_two_tests
from npi_exact.analyses.pipeline.ranking import CorrectedT, RankedResult, RowT
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, one_of, option, option_context
from npi_exact.report import fields

PairT = TypeVar("PairT")


def check_pair_options(plan: DiagnosisPlan, against: str | None, all_pairs: bool = False) -> None:
    """Refuse options on pairs that conflict, name no test, or ask for too many verdicts."""
    study = plan.study
    check_booleans(all_pairs=all_pairs)
    check_two_tests(study, against=against is not None, all_pairs=all_pairs)
    if all_pairs and against is not None:
        raise InputError(f"give only one of {option('against')} and {option('all_pairs')}")
    with option_context("against"):
        if against is not None:
            one_of("test", against, study.tests)
    if all_pairs:
        _check_verdicts(study, len(plan.m))


def _check_verdicts(study: Study, steps: int) -> None:
    """Refuse to compare all pairs at so many `steps` of a sweep, if that is past the limit."""
    advice = f"compare them with one test, by {option('against')}"
    count = math.comb(len(study.tests), 2) * steps
    limits.check_limit(count, limits.VERDICTS, "a comparison has at most {} verdicts", advice)


def stored_pairs(study: Study, against: str | None, all_pairs: bool) -> int:
    """How many pairs JSON may list."""
    tests = len(study.tests)
    lists_all = against is None and (all_pairs or tests <= limits.TESTS_IN_STORED_PAIRS)
    return math.comb(tests, 2) if lists_all else tests - 1


def pairs_of(study: Study, against: str | None, steps: int = 1) -> list[tuple[str, str]]:
    """The pairs to compare, each in the order of the study's tests."""
    tests = list(study.tests)
    if against is None:
        _check_verdicts(study, steps)
        return list(combinations(tests, 2))
    place = tests.index(against)
    before, after = tests[:place], tests[place + 1 :]
    return [*((test, against) for test in before), *((against, test) for test in after)]


def comparisons_field(row_type: type) -> fields.FieldSerializer:
    """The serializer of a result's `comparisons`, of which JSON has the stored ones."""
    return replace(fields.rows(row_type), attribute="stored_comparisons")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ComparingResult(RankedResult[RowT, CorrectedT], Generic[PairT, RowT, CorrectedT]):
    """A result that also compares the tests in pairs: all of them, or each `against` one."""

    against: fields.OptionalText = None

    @cached_property
    def comparisons(self) -> tuple[PairT, ...]:
        """A row for each pair of tests and m. Each analysis declares the type of its own."""
        raise NotImplementedError

    @property
    def stored_comparisons(self) -> tuple[PairT, ...]:
        """The comparisons that JSON and CSV list."""
        return self._listed(limits.TESTS_IN_STORED_PAIRS)

    def _lists_pairs(self, most_tests: int) -> bool:
        """Whether to list the comparisons: if they were asked for, or of `most_tests` or fewer."""
        raise NotImplementedError

    def _listed(self, most_tests: int) -> tuple[PairT, ...]:
        """The comparisons, or none if they were not asked for and there are over `most_tests`."""
        return self.comparisons if self._lists_pairs(most_tests) else ()

    def _rows_in_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[RowT, RowT]]:
        """Both tests' rows for each m, pair by pair."""
        rows = self._measured_by_test
        return [both for a, b in pairs for both in zip(rows[a], rows[b], strict=True)]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PairwiseResult(ComparingResult[PairT, RowT, CorrectedT]):
    """A result that has a verdict by its measure, and a test of significance, for each pair."""

    all_pairs: fields.Flag = False

    def _lists_pairs(self, most_tests: int) -> bool:
        tests = len(self.study.tests)
        is_few = tests <= most_tests and math.comb(tests, 2) * len(self.plan.m) <= limits.VERDICTS
        return self.all_pairs or self.against is not None or is_few

    def _pairs(self) -> list[tuple[str, str]]:
        return pairs_of(self.study, self.against, len(self.plan.m))

    def _compare(self, a: RowT, b: RowT) -> PairT:
        """The comparison of two tests' rows for one m."""
        raise NotImplementedError

    def _compared(self, pairs: Sequence[tuple[str, str]]) -> tuple[PairT, ...]:
        return tuple(self._compare(a, b) for a, b in self._rows_in_pairs(pairs))
