"""Numbers, names and lists as the sentences of a report give them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from npi_exact.analyses.pipeline.classification import Classification
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.ranking import RankedResult
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.decimals import number_text
from npi_exact.report.fields import (
    Style,
    sizes_text,
    to_decimals,
)
from npi_exact.report.tables import (
    NumericCell,
)
from npi_exact.stats.confidence import ConfidenceInterval

# A panel may have thousands of tests. JSON has them all.
MOST_TESTS = 12
_Row = TypeVar("_Row")


def some(tests: list[str]) -> str:
    more = [f"{len(tests) - MOST_TESTS:,} more"] if len(tests) > MOST_TESTS else []
    return series([*tests[:MOST_TESTS], *more])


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


def the_bounds(bounds: AnyBounds, style: Style) -> str:
    return f"the bounds {style.for_people(bounds.lower)} and {style.for_people(bounds.upper)}"


def about(bounds: AnyBounds) -> str:
    """The middle of simulated bounds."""
    text = to_decimals((float(bounds.lower) + float(bounds.upper)) / 2)
    words = {"<": "less than ", ">": "more than "}
    return words[text[0]] + text[1:] if text[0] in words else f"about {text}"


def span(ends: AnyBounds | ConfidenceInterval | None, places: int = 2) -> str:
    """An approximate interval, or simulated bounds."""
    texts = [to_decimals(x, places) for x in (ends.lower, ends.upper)] if ends else [""]
    is_beyond = texts[0] == texts[-1] and texts[0][:1] in "<>"
    return str(texts[0]) if is_beyond else " to ".join(texts)


def with_ci(interval: ConfidenceInterval | None, places: int = 2) -> str:
    return f"(95% CI {span(interval, places)})"


def p_digits(result: RankedResult) -> int:
    """Only the first digit is steady where a lead is taken at held-out counts."""
    is_fitted_here = any(test not in result.plan.given for test in result.study.markers)
    is_fitted_here |= bool(result.study._fitted_combinations)
    return 1 if result.bootstrap and is_fitted_here else 2


def p_number(p_value: float | None, digits: int) -> NumericCell:
    """
    >>> [p_number(p, 1) for p in (0.00099, 0.0238, 0.52, 0.97, None)]
    ['<0.001', '0.02', '0.5', '>0.9', '']
    """
    if p_value is None or p_value < 0.001:
        return NumericCell("" if p_value is None else "<0.001")
    text = f"{p_value:#.{digits}g}"
    return NumericCell(f">0.{'9' * digits}" if text.startswith("1") else text)


def p_text(p_value: float | None, digits: int) -> str:
    text = p_number(p_value, digits)
    return text and (f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}")


def named(row: Performance | Classification) -> str:
    """A test with its thresholds, such as `CK at 54.1`."""
    values = [str(threshold.value) for threshold in row.thresholds]
    return f"{row.test} at {series(values)}" if values else row.test


def enough(row: Performance, groups: Sequence[str]) -> str:
    """Whom a criterion wants classified correctly."""
    people = list(map(at_least_of, row.required, row.m))
    if len(set(people)) == 1:
        return f"{people[0]} in each group"
    return series(
        [f"{who} in {group_name(name)}" for who, name in zip(people, groups, strict=True)]
    )


def at_least_of(required: int, m: int) -> str:
    if m == 1:
        return "the next individual"
    return f"{'all' if required == m else f'at least {required}'} of the next {m}"


def group_name(name: str) -> str:
    return f"group {name.removeprefix('group ')}"


def is_fitted(row: Performance | Classification) -> bool:
    return row.method not in ("given", "counts")


def firmness(found: Any, digits: int) -> str:
    """Of a verdict that was tested, such as `not firm (p = 0.5)`."""
    p = p_text(found.p_value, digits)
    return f"{'firm' if found.firm else 'not firm'}{f' ({p})' if p else ''}"


def by_pair(rows: Iterable[_Row]) -> dict[tuple[str, str], list[_Row]]:
    """Rows that stand pair by pair, under their `tests`."""
    return {tests: list(found) for tests, found in groupby(rows, attrgetter("tests"))}


def per_group(numbers: Sequence[Fraction], groups: Sequence[str]) -> str:
    if len(set(numbers)) == 1 < len(numbers):
        return f"{number_text(numbers[0])} in every group"
    return series([f"{number_text(x)} for {name}" for x, name in zip(numbers, groups, strict=True)])
