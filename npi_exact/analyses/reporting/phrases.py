"""Numbers, names and lists as the sentences of a report give them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.ranking import RankedResult
from npi_exact.analyses.pipeline.rows import ClassifiedRow, values_text
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.report.fields import (
    Style,
    sizes_text,
    to_decimals,
)
from npi_exact.report.tables import (
    NumericCell,
)
from npi_exact.stats.confidence import LEVEL, ConfidenceInterval
from npi_exact.thresholds.gaps import positive_result

# A sentence names at most so many tests. A panel may have thousands, and JSON has them all.
MOST_TESTS = 12
_Row = TypeVar("_Row")


def some(tests: list[str]) -> str:
    """Tests as a list in words. Past a dozen, the rest are counted: `A, B, ... and 5 more`."""
    more = [f"{len(tests) - MOST_TESTS:,} more"] if len(tests) > MOST_TESTS else []
    return series([*tests[:MOST_TESTS], *more])


def joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def series(items: Sequence[str]) -> str:
    """Items as a list in words: `a, b and c`."""
    return " and ".join(filter(None, (joined(items[:-1]), items[-1])))


def runs(all_sizes: Sequence[tuple[int, ...]]) -> str:
    """Values of m, with consecutive ones merged.

    >>> runs([(m, m) for m in (1, 2, 3, 5, 7, 8)])
    '1-3, 5, 7-8'
    """
    if len(all_sizes) == 1:
        return sizes_text(all_sizes[0])
    # Along a run of consecutive values, a value less its index stays the same.
    ordered = enumerate(sorted(m[0] for m in all_sizes))
    stretches = ([m for _, m in run] for _, run in groupby(ordered, lambda pair: pair[1] - pair[0]))
    return joined(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in stretches)


def the_bounds(bounds: AnyBounds, style: Style) -> str:
    return f"the bounds {style.for_people(bounds.lower)} and {style.for_people(bounds.upper)}"


def midpoint(bounds: AnyBounds) -> NumericCell:
    """The middle of simulated bounds."""
    return to_decimals((float(bounds.lower) + float(bounds.upper)) / 2)


def about(value: AnyBounds | Fraction) -> str:
    """A simulated value, or the middle of simulated bounds, in words."""
    text = to_decimals(value) if isinstance(value, Fraction) else midpoint(value)
    words = {"<": "less than ", ">": "more than "}
    return words[text[0]] + text[1:] if text[0] in words else f"about {text}"


def span(ends: AnyBounds | ConfidenceInterval | None, places: int = 2) -> str:
    """An approximate interval, or simulated bounds, as `0.61 to 0.84`."""
    texts = [to_decimals(x, places) for x in (ends.lower, ends.upper)] if ends else [""]
    # If both ends read "<0.01", say so once.
    is_beyond = texts[0] == texts[-1] and texts[0][:1] in "<>"
    return str(texts[0]) if is_beyond else " to ".join(texts)


def with_ci(interval: ConfidenceInterval | None, places: int = 2, upper_places: int = 0) -> str:
    """An interval in brackets. Its upper end may be one that a table gives to more places."""
    if interval and upper_places:
        ends = to_decimals(interval.lower, places), to_decimals(interval.upper, upper_places)
        return "(95% CI {} to {})".format(*ends)
    return f"(95% CI {span(interval, places)})"


def p_digits(result: RankedResult) -> int:
    """How many significant digits of a p-value to print.

    Only the first is steady if the difference is taken at counts that resampling has corrected.
    """
    is_fitted_here = any(test not in result.plan.given for test in result.study.markers)
    is_fitted_here |= bool(result.study._fitted_combinations)
    return 1 if result.bootstrap and is_fitted_here else 2


def p_number(p_value: float | None, digits: int) -> NumericCell:
    """A p-value for a table, to so many significant digits.

    >>> [p_number(p, 1) for p in (0.00099, 0.0238, 0.52, 0.97, None)]
    ['<0.001', '0.02', '0.5', '>0.9', '']
    """
    if p_value is None or p_value < 0.001:
        return NumericCell("" if p_value is None else "<0.001")
    text = f"{p_value:#.{digits}g}"
    return NumericCell(f">0.{'9' * digits}" if text.startswith("1") else text)


def p_text(p_value: float | None, digits: int) -> str:
    """A p-value for a sentence, as `p = 0.02` or `p < 0.001`."""
    text = p_number(p_value, digits)
    return text and (f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}")


def threshold_text(row: ClassifiedRow, study: Study) -> str:
    """A test's thresholds, as `54.1`, or a binary test's positive result, as `= yes`."""
    positive = None
    if row.thresholds and row.test not in study.combinations:
        positive = positive_result(study.marker(row.test), row.thresholds)
    return values_text(row.thresholds) if positive is None else f"= {positive}"


def named(row: ClassifiedRow, study: Study) -> str:
    """A test with its thresholds, such as `CK at 54.1` or `NS1 = positive`."""
    text = threshold_text(row, study)
    if text.startswith("= ") or not text:
        return f"{row.test} {text}".rstrip()
    return f"{row.test} at {series([str(threshold.value) for threshold in row.thresholds])}"


def meets(row: Performance, groups: Sequence[str]) -> str:
    """What a test does that meets its criterion, such as `correctly classifies ...`."""
    if row.required is None:
        return f"meets the criterion among {_in_groups([f'the next {m}' for m in row.m], groups)}"
    return f"correctly classifies {_in_groups(list(map(at_least_of, row.required, row.m)), groups)}"


def meets_for_any_m(row: Performance) -> str:
    action = (
        "correctly classifies the required number of"
        if row.required
        else "meets the criterion among"
    )
    return f"{action} each group's next m"


def _in_groups(people: Sequence[str], groups: Sequence[str]) -> str:
    """Join each group's people to its name or, if all are alike, to `in each group`."""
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


def has_fitted_thresholds(row: ClassifiedRow, plan: DiagnosisPlan) -> bool:
    return bool(row.thresholds) and row.test not in plan.given


def significance(verdict: Verdict, digits: int) -> str:
    """Whether a verdict is confirmed, such as `not significant (p = 0.5)`."""
    p = p_text(verdict.p_value, digits)
    words = "significant" if verdict.firm else "not significant"
    if not verdict.firm and verdict.p_value is not None and verdict.p_value <= LEVEL:
        words = "but significant the other way"
    return f"{words} ({p})" if p else words


def by_pair(rows: Iterable[_Row]) -> dict[tuple[str, str], list[_Row]]:
    """Rows that stand pair by pair, under their `tests`."""
    return {tests: list(of_pair) for tests, of_pair in groupby(rows, attrgetter("tests"))}


def per_group(numbers: Sequence[Fraction], groups: Sequence[str]) -> str:
    """A number for each group in words, as `0.7 in every group`."""
    if len(set(numbers)) == 1 < len(numbers):
        return f"{number_text(numbers[0])} in every group"
    return series([f"{number_text(x)} for {name}" for x, name in zip(numbers, groups, strict=True)])
