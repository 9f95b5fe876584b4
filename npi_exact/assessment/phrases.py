"""The sentences that reports share."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.assessment.study_phrases import study_sentences
from npi_exact.output.document import ByGroup
from npi_exact.output.fields import sizes_text

_Row = TypeVar("_Row")


def joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def series(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (joined(items[:-1]), items[-1])))


def runs(all_sizes: Sequence[tuple[int, ...]]) -> str:
    """Values of m, with consecutive ones merged.

    >>> runs([(m, m) for m in (1, 2, 3, 5, 7, 8)])
    '1-3, 5, 7-8'
    """
    if len(all_sizes) == 1:
        return sizes_text(all_sizes[0])
    ordered = enumerate(sorted(m[0] for m in all_sizes))
    stretches = ([m for _, m in run] for _, run in groupby(ordered, lambda pair: pair[1] - pair[0]))
    return joined(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in stretches)


def counts(correct: Sequence[int], n: Sequence[int]) -> ByGroup:
    return ByGroup(joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True)))


def _rule_sentence(plan: DiagnosisPlan) -> str:
    if plan.inside is None:
        rule = "a value at or below a threshold goes to the earlier group"
        mirrored = "a value at or above it does"
    else:
        rule = f"a value above the first threshold and at or below the second is {plan.inside}"
        mirrored = "above and below change places"
    if falling := plan.study.decreasing:
        return f"Rule: {rule}; for {series(falling)} (decreasing), {mirrored}."
    return f"Rule: {rule}."


def _method_sentence(plan: DiagnosisPlan) -> str:
    study, method = plan.study, plan.method
    if not study.markers:
        return "Thresholds: not known; the counts are as given."
    aim = f"they maximise {method.maximises}"
    if method.published_as and plan.inside is None and len(study.groups) <= 3:
        aim += f" ({len(study.groups)}-{method.published_as})"
    given = [test for test in plan.given if test not in plan.binary]
    fixed = {"as given": given, "between the two results": plan.binary}
    parts = [
        how if len(tests) == len(study.tests) else f"{how} for {series(tests)}"
        for how, tests in fixed.items()
        if tests
    ]
    if len(plan.given) < len(study.tests):
        parts.append(f"for the rest {aim}" if parts else aim)
    return f"Thresholds: {'; '.join(parts)}."


def plan_sentences(plan: DiagnosisPlan) -> list[str]:
    sentences = [*study_sentences(plan.study), _rule_sentence(plan), _method_sentence(plan)]
    if plan.arithmetic == "float":
        sentences.append(
            "Approximate: from the float path. Every digit shown is correctly rounded."
        )
    return sentences


def by_pair(rows: Iterable[_Row]) -> dict[tuple[str, str], list[_Row]]:
    """Rows that stand pair by pair, under their `tests`."""
    return {tests: list(found) for tests, found in groupby(rows, attrgetter("tests"))}


def per_group(numbers: Sequence[Fraction], groups: Sequence[str]) -> str:
    if len(set(numbers)) == 1 < len(numbers):
        return f"{number_text(numbers[0])} in every group"
    return series([f"{number_text(x)} for {name}" for x, name in zip(numbers, groups, strict=True)])
