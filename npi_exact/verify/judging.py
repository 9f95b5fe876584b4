"""Whether someone's answer to one problem is right."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from npi_exact.arithmetic.decimals import for_people, round_ratio
from npi_exact.arithmetic.parsing import exact_or_infinite, whole
from npi_exact.errors import InputError
from npi_exact.quantities.optima import Counts, Optima
from npi_exact.verify.mistakes import likely_mistake
from npi_exact.verify.printed import Agreement, Printed
from npi_exact.verify.problems import Problem


class Answer(NamedTuple):
    """A `value` and, for a search, any `correct` counts and `thresholds`, as they were typed."""

    value: Printed
    correct: Sequence[str] = ()
    thresholds: Sequence[str] = ()


@dataclass(frozen=True)
class Fault:
    """What was `printed` for a `part` of an answer, and what was `expected` there.

    The part is `value`, `correct` or `thresholds`. `exact` is the row's value.
    """

    part: str
    printed: str
    expected: str
    exact: Fraction
    likely_mistake: str | None


def fault_in(answer: Answer, problem: Problem, agreement: Agreement) -> Fault | None:
    """The first part of the answer that is wrong, if any is."""
    exact, optima = problem.exact, problem.optima
    right_values, fault = [exact], None
    if optima:
        theirs, fault = _judge_search(answer, optima, exact)
        right_values = list(map(optima.value, {*optima.known, *theirs}))
    if problem.quantity.is_count:
        is_right = answer.value.value in right_values and not answer.value.side
    else:
        is_right = any(agreement.holds(answer.value, value) for value in right_values)
    if is_right:
        return fault
    mistake = likely_mistake(problem, answer.value, agreement)
    return Fault("value", answer.value.text, value_text(exact), exact, mistake)


def value_text(value: Fraction) -> str:
    if value < 0:
        return f"-{value_text(-value)}"
    if value < 1:
        return for_people(value, 17)
    return str(value if value.denominator == 1 else round_ratio(*value.as_integer_ratio(), 17))


def _judge_search(
    answer: Answer, optima: Optima, exact: Fraction
) -> tuple[list[Counts], Fault | None]:
    """The counts of the optima that the answer names, and what in it is no optimum.

    Counts and thresholds are judged apart, since a table may keep ours for one of them.
    """
    found, faults = [], []
    for part, typed, ours, judge in (
        ("correct", answer.correct, optima.known[0], _best_counts),
        ("thresholds", answer.thresholds, optima.thresholds, _counts_of_best_thresholds),
    ):
        if not any(typed):
            continue
        try:
            counts = judge(optima, typed) if len(typed) == len(ours) else None
        except InputError:  # NA, say: what a search gave is wrong, and no bad input.
            counts = None
        if counts is None:
            expected = ", ".join(map(str, ours))
            faults.append(Fault(part, ", ".join(typed), expected, exact, "not an optimum"))
        else:
            found.append(counts)
    return found, next(iter(faults), None)


def _best_counts(optima: Optima, typed: Sequence[str]) -> Counts | None:
    counts = tuple(whole(text, "a count", least=0) for text in typed)
    return counts if optima.has_counts(counts) else None


def _counts_of_best_thresholds(optima: Optima, typed: Sequence[str]) -> Counts | None:
    return optima.counts_if_best([exact_or_infinite(t.replace(",", "."), "it") for t in typed])
