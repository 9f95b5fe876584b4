"""The table that answers a report's question: the first test on top, and each other against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from npi_exact.analyses.pipeline.performance import HeldOut, Performance
from npi_exact.analyses.pipeline.ranking import CorrectedT, RankedResult, Ranking, RowT
from npi_exact.analyses.pipeline.verdicts import Conclusion, conclusion
from npi_exact.analyses.reporting import phrases, shared_columns
from npi_exact.core.arithmetic import Probability
from npi_exact.errors import Advice, option
from npi_exact.report.fields import Style
from npi_exact.report.tables import Column, Table, column, under

MOST_TESTS_IN_TABLE = 20
# A longer name would widen the columns that it spans.
_LONGEST_NAME_IN_HEADING = 14


@dataclass(frozen=True)
class Answer(Generic[RowT, CorrectedT]):
    """A result's tests for its largest m, as a report shows them.

    They are compared with the test that the user asked for as `against`, or else with the first.
    """

    result: RankedResult[RowT, CorrectedT]
    style: Style
    against: str | None = None

    @cached_property
    def ranking(self) -> Ranking[RowT, CorrectedT]:
        return max(self.result.rankings, key=lambda ranking: ranking.m)

    @cached_property
    def by_test(self) -> dict[str, RowT]:
        return {row.test: row for row in self.result._measured_at(self.ranking)}

    @property
    def first(self) -> RowT:
        return self.by_test[self.ranking.test]

    @property
    def comparator(self) -> RowT:
        """The row of the test that every other is compared with."""
        return self.first if self.against is None else self.by_test[self.against]

    @property
    def combinations(self) -> list[RowT]:
        return [self.by_test[name] for name in self.result.study.combinations]

    @cached_property
    def rows(self) -> list[RowT]:
        """The rows in the table's order: any combinations, the first test, and then the rest."""
        on_top = [*self.result.study.combinations, self.ranking.test]
        order = list(dict.fromkeys([*on_top, *self.ranking.order]))
        # The comparator is shown even if the table is cut off before it.
        shown = set(shown_tests([self.comparator.test, *order], self.style))
        return [self.by_test[test] for test in order if test in shown]

    def p_values(self, digits: Sequence[int] = (), measure: str = "") -> list[Column]:
        """The column of p-values against the comparator, with so many `digits` in each row."""
        comparator, result = self.comparator, self.result
        digits = digits or [phrases.p_digits(result)] * len(self.rows)
        cells = [
            ""
            if row is comparator
            else phrases.p_number(result._p_value(self.ranking, comparator, row), row_digits)
            for row, row_digits in zip(self.rows, digits, strict=True)
        ]
        means = p_value_meaning(f"its difference{measure} from {comparator.test}")
        if result.study.combinations and not result.plan.is_validation:
            means += f" For a combination it allows for the choice of {self.ranking.test}."
        return [column("p", cells, means=means)] if any(cells) else []

    def comparison(self, columns: Sequence[Column]) -> list[Column]:
        """Put columns under the heading "Against" the comparator. A study of one test has none."""
        name = self.comparator.test
        if len(self.by_test) == 1:
            return []
        is_spanned = len(columns) > 1 and len(name) <= _LONGEST_NAME_IN_HEADING
        return under(f"Against {name}", columns) if is_spanned else list(columns)

    def table(self, columns: Sequence[Column], caption: str) -> Table:
        return Table.of(columns, caption, left_off(len(self.rows), len(self.by_test), self.style))


def shown_tests(tests: Sequence[str], style: Style) -> list[str]:
    """The tests that a table shows: the first 20 in the short layout, and otherwise all."""
    distinct = list(dict.fromkeys(tests))
    return distinct[:MOST_TESTS_IN_TABLE] if style.layout == "short" else distinct


def left_off(shown: int, tests: int, style: Style) -> list[str]:
    """The note of a table that lacks some tests."""
    note = f"These are {shown} of the {tests:,} tests. {option('layout', 'long')} has all."
    return [style.worded(Advice(note))] if shown < tests else []


def p_value_meaning(difference: str) -> str:
    return f"The two-sided p-value of {difference}. Up to 0.05 is significant."


INDICATIONS = (
    "Strong: one test's lower probability is above the other's upper. Weak: both its bounds are"
    " larger. Unlike p, this ignores chance."
)


def indications(pairs: Sequence[tuple[str, Conclusion] | None]) -> Column:
    """The column of indications against the comparator, with cells such as `worse (weak)`."""

    def cell(test: str, conclusion: Conclusion) -> str:
        side = "better" if conclusion.better == test else "worse"
        return "none" if conclusion.better is None else f"{side} ({conclusion.indication})"

    return column("Indication", (cell(*pair) if pair else "" for pair in pairs), means=INDICATIONS)


def criterion_table(
    answer: Answer[Performance[Probability], HeldOut[Probability]], more: Sequence[Column] = ()
) -> Table:
    """Each test's bounds on meeting one criterion. `more` columns follow its threshold."""
    rows, plan, comparator = answer.rows, answer.result.plan, answer.comparator
    meets = phrases.meets(answer.first, plan.study.groups)
    predicted = [shared_columns.ranges(row.prediction_intervals) for row in rows]
    *first_data, correct = shared_columns.observed_counts(rows, plan)
    columns = [
        *shared_columns.tests_and_thresholds(rows, plan),
        *more,
        *first_data,
        *shared_columns.prediction_intervals(predicted, plan),
        correct,
        *shared_columns.criterion_bounds(rows, plan, answer.style, meets),
    ]
    conclusions = [
        None
        if row is comparator
        else (row.test, conclusion((row.test, comparator.test), row, comparator))
        for row in rows
    ]
    # A validation needs the room of the intervals and the indications for its prediction.
    if any(predicted) and answer.style.layout == "short":
        columns += answer.comparison(answer.p_values())
    else:
        columns += shared_columns.criterion_intervals(rows, plan.study)
        columns += answer.comparison([indications(conclusions), *answer.p_values()])
    return answer.table(columns, f"The probability that each test {meets}.")
