"""The sentences and table rows that the analyses' reports share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from npi_exact.analyses.performance import Optimum, Performance, Verdict, gap_text
from npi_exact.analyses.plan import DiagnosisPlan
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.errors import short_repr
from npi_exact.report import document
from npi_exact.report.fields import Json, Style, cells, columns, numbered, sizes_text

# A panel may have thousands of tests. JSON has them all.
_MOST_TESTS = 12


def study_sentences(study: Study) -> list[str]:
    first, *rest = {test.n for test in study.tests.values()}
    groups = [f"{name} (n = {n})" for name, n in zip(study.groups, first, strict=True)]
    left_out = f"; {study.left_out} left out for missing values" if study.left_out else ""
    sentences = [f"Groups, in order: {', '.join(study.groups if rest else groups)}{left_out}."]
    if "credit" in study.source:
        sentences.insert(0, f"Data: {study.source['credit']}")
    if where := study.source.get("where"):
        conditions = (f"{column} is {' or '.join(labels)}" for column, labels in where.items())
        sentences.append(f"Only the rows where {' and '.join(conditions)}.")
    if lost := study.source.get("no_group"):
        sentences.append(f"The group is missing for {lost['people']}. {_taken(lost['spellings'])}")
    if missing := study.source.get("missing"):
        sentences.append(_costs(missing, study))
    return sentences + _grade_sentences(study.source.get("levels", {}))


def _costs(missing: Mapping[str, Any], study: Study) -> str:
    """What each test cost each group, and the spellings that were taken as missing."""
    lacking = missing["results"]
    costliest = sorted(lacking, key=lambda test: -sum(lacking[test].values()))[:_MOST_TESTS]
    costs = [f"{test} for {_by_group(lacking[test])}" for test in lacking if test in costliest]
    if more := len(lacking) - len(costs):
        costs.append(f"{more:,} more test(s), for fewer")
    sentence = f"Results missing: {'; '.join(costs)}."
    if len(study.tests) > 1 and not study.paired:
        sentence += " Each test keeps its own people."
    elif len(study.tests) > 1:
        sentence += f" Left out of every test: {_by_group(missing['left_out'])}."
    return f"{sentence} {_taken(missing['spellings'])}"


def _taken(spellings: Iterable[str]) -> str:
    texts = (short_repr(text) if text else "no entry" for text in spellings)
    return f"Taken as missing: {', '.join(texts)}."


def _by_group(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} in {group}" for group, count in counts.items())


def _grade_sentences(levels: Mapping[str, Iterable[str]]) -> list[str]:
    tests_by_scale: dict[str, list[str]] = {}
    for test, grades in levels.items():
        tests_by_scale.setdefault(" < ".join(grades), []).append(test)
    return [
        f"Results of {_some(tests)}, from lower to higher: {scale}."
        for scale, tests in tests_by_scale.items()
    ]


def _some(tests: list[str]) -> str:
    more = f" and {len(tests) - _MOST_TESTS:,} more" if len(tests) > _MOST_TESTS else ""
    return ", ".join(tests[:_MOST_TESTS]) + more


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


def counts(correct: Sequence[int], n: Sequence[int]) -> document.PerGroupCell:
    return document.PerGroupCell(joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True)))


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


HELD_OUT_KEY = (
    "Lower and Upper are the paper's bounds, which fitted thresholds flatter; * marks the held-out."
)


def table_rows(results: Sequence[Performance], style: Style) -> list[dict[str, str]]:
    """Held-out bounds take the place of the gaps, to keep the table narrow."""
    rows = [table_row(result, style) for result in results]
    if any(result.held_out for result in results):
        for row, result in zip(rows, results, strict=True):
            del row["Gap"]
            held_out = cells(result.held_out, style, "bounds") if result.held_out else {}
            row |= {
                f"{end}*": held_out.get(end, document.NumericCell()) for end in ("Lower", "Upper")
            }
    if any(result.maximised for result in results):
        for row, result in zip(rows, results, strict=True):
            row["Maximised"] = document.ProbabilityCell(
                ", ".join(map(style.for_people, result.maximised))
            )
    return rows


def under_table(results: Sequence[Performance], gaps: bool = True) -> document.Document:
    """What goes under a table with held-out bounds: their key, and the `gaps` that made way."""
    if not any(result.held_out for result in results):
        return []
    by_test: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results if gaps else ():
        for threshold in result.thresholds:
            by_test[result.test][f"{threshold.value} in {gap_text(threshold)}"] = None
    asides = (document.Aside(f"Gaps of {test}: {'; '.join(own)}.") for test, own in by_test.items())
    return [document.Paragraph(HELD_OUT_KEY), *asides]


def table_row(result: Performance, style: Style, other: Optimum | None = None) -> dict[str, str]:
    """The row of a performance, or of one of its other optima."""
    choice = other or result
    return {
        **cells(result, style, "test", "m", "required"),
        **cells(choice, style, "thresholds"),
        "Correct": counts(choice.correct, result.n),
        **cells(choice, style, "bounds"),
    }


def record(
    plan: DiagnosisPlan, result: Performance, proportions: Sequence[Fraction], style: Style
) -> Json:
    return {
        "test": result.test,
        **numbered(group=plan.study.groups),
        **columns(result, style, "n", "m"),
        **numbered(proportion=map(number_text, proportions)),
        **({} if plan.inside is None else {"inside": plan.inside}),
        **columns(result, style, "required", "thresholds", "correct", "bounds"),
        "other_optima": len(result.others),
        **({"approximate": True} if plan.arithmetic == "float" else {}),
        **columns(result, style, "maximised"),
        **_held_out_columns(result, style),
    }


def _held_out_columns(result: Performance, style: Style) -> Json:
    found = (
        columns(result.held_out, style, "surely", "possibly", "bounds") if result.held_out else {}
    )
    return {f"held_out_{name}": value for name, value in found.items()}


def indication_columns(results: Sequence[Performance], verdicts: Sequence[Verdict]) -> list[Json]:
    """For each result, its indication over each test that all are compared with, as `over_CK`.

    If not every test has such a column, `under_CK` has the indications the other way.
    """
    pairs = {verdict.tests for verdict in verdicts}
    meetings = Counter(test for pair in pairs for test in pair)
    tests = dict.fromkeys(result.test for result in results)
    rivals = {f"over_{test}": "none" for test in tests if 0 < meetings[test] == len(tests) - 1}
    if len(rivals) < len(tests):
        rivals |= {"under" + column.removeprefix("over"): "none" for column in rivals}
    found: dict[object, Json] = defaultdict(dict)
    for verdict in verdicts:
        better, worse = verdict.tests if verdict.better == verdict.tests[0] else verdict.tests[::-1]
        for test, column in ((better, f"over_{worse}"), (worse, f"under_{better}")):
            if column in rivals:
                found[test, verdict.m, verdict.required][column] = verdict.indication
    return [rivals | found[result.test, result.m, result.required] for result in results]
