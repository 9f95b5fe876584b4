"""The sentences and table rows that the analyses' reports share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from npi_exact import limits
from npi_exact.analyses.performance import Classification, Performance, Verdict, gap_text
from npi_exact.analyses.plan import DiagnosisPlan
from npi_exact.analyses.ranking import RankedResult, first_row
from npi_exact.analyses.sampling_error import ConfidenceInterval
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.decimals import number_text
from npi_exact.data.combinations import Combination
from npi_exact.data.study import Study
from npi_exact.errors import short_repr
from npi_exact.report import document
from npi_exact.report.fields import (
    Json,
    Style,
    columns,
    numbered,
    sizes_text,
    table_columns,
    to_decimals,
)
from npi_exact.report.tables import (
    Column,
    NumericCell,
    PerGroupCell,
    ProbabilityCell,
    Table,
    column,
    starred,
)

# A panel may have thousands of tests. JSON has them all.
_MOST_TESTS = 12
HELD_OUT_KEY = "* marks held-out values, from a simulation."
_Row = TypeVar("_Row")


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
    sentences += _grade_sentences(study.source.get("levels", {}))
    return sentences + [text for pair in study.combinations.items() for text in _formula(*pair)]


def _formula(name: str, combination: Combination) -> list[str]:
    method = "ridge logistic regression" if combination.by == "logistic" else "a search on the AUC"
    data = "these data" if combination.is_fitted else "the first data set"
    text = f"The weights of {name} were fitted to {data} in floating point, by {method}."
    if any(own.low is not None or own.high is not None for own in combination.components):
        text += " Enter a result beyond a limit of detection as that limit."
    return [f"Score: {name} = {combination.formula}.", text]


def uncorrected_weights(study: Study) -> list[str]:
    """For the opening of an analysis that resamples nothing."""
    return [
        f"The figures of {name} are optimistic, as its weights were fitted to these data."
        for name in study._fitted_combinations
    ]


def with_sizes(blocks: document.Document, study: Study) -> document.Document:
    """Where tests differ in n, a table that lacks it gets a column, or else a line below it."""
    if len({data.n for data in study.tests.values()}) == 1:
        return blocks
    sizes = {test: PerGroupCell(joined(data.n)) for test, data in study.tests.items()}
    line = document.Paragraph(f"n = {some([f'({n}) for {test}' for test, n in sizes.items()])}.")
    shown: document.Document = []
    for block in blocks:
        if not isinstance(block, Table) or block.places("counts"):
            shown.append(block)
        elif places := block.places("test"):
            own = block.columns
            own.insert(places[0] + 1, column("n", (sizes[test] for test in own[places[0]].cells)))
            shown.append(block.with_columns(own))
        else:
            shown += [block, line]
    return shown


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
        f"Results of {some(tests)}, from lower to higher: {scale}."
        for scale, tests in tests_by_scale.items()
    ]


def some(tests: list[str]) -> str:
    more = [f"{len(tests) - _MOST_TESTS:,} more"] if len(tests) > _MOST_TESTS else []
    return series([*tests[:_MOST_TESTS], *more])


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


def counts(correct: Sequence[int], n: Sequence[int]) -> PerGroupCell:
    return PerGroupCell(joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True)))


def _rule_sentence(plan: DiagnosisPlan) -> str:
    if plan.inside is None:
        rule = "a value at or below a threshold goes to the earlier group"
        mirrored = "a value at or above it does"
    else:
        rule = f"a value above the first threshold and at or below the second is {plan.inside}"
        mirrored = "above and below change places"
    cuts = (cut for by_m in plan.given.values() for cut in by_m.values())
    values = (threshold.value for cut in cuts for threshold in cut.thresholds)
    if value := next((x for x in values if x.side and not (x.label or x.inclusive)), None):
        side = "below" if value.side < 0 else "above"
        rule += f" (the threshold {value} lies just {side} {str(value)[1:]})"
    if falling := plan.study.decreasing:
        return f"Rule: {rule}; for {series(falling)} (decreasing), {mirrored}."
    return f"Rule: {rule}."


def _method_sentence(plan: DiagnosisPlan) -> str:
    study, method = plan.study, plan.method
    if not study.markers:
        return "Thresholds: not known; the counts are as given."
    if plan.fitted_on:
        first = plan.fitted_on.plan
        sizes = joined(next(iter(first.study.tests.values())).n)
        return f"{_method_sentence(first)} They come from the first data set (n = {sizes})."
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


def keyed_table(columns: Sequence[Column], caption: str) -> Table:
    """A table whose caption says what its starred columns are."""
    is_starred = any(own.role == "held out" for own in columns)
    return Table.of(columns, f"{caption} {HELD_OUT_KEY}" if is_starred else caption)


def closing(sentences: Iterable[str]) -> document.Document:
    """What a report ends with: its data and its methods."""
    return [document.Heading("Data and methods"), *map(document.Paragraph, sentences)]


def inference_sentences(result: RankedResult, method: str = "the delta method") -> list[str]:
    """How what lies outside NPI was worked out."""
    sentences = []
    if bootstrap := result.bootstrap or getattr(result.plan.fitted_on, "bootstrap", None):
        sizes = {sum(test.n) for test in result.study.tests.values()}
        fewer = bootstrap.resamples < limits.MOST_DEFAULT_RESAMPLES and len(sizes) > 1
        count = f"{'at least ' if fewer else ''}{bootstrap.resamples:,}"
        sentences.append(f"Simulation: {count} bootstrap resamples, seed {bootstrap.seed}.")
        if result._inference:
            sentences[0] += " Held-out values (*) are corrected for optimism."
        if result._inference and result._inference.chooses_test:
            sentences.append(
                "Only the opening also allows for the choice of test, and it errs low."
            )
    if result._inference and len(result.study.tests) > 1:
        sentences.append(
            f"Intervals and two-sided p-values: {method}. Firm means significant at 5%."
        )
    elif result._inference:
        sentences.append(f"Intervals: {method.partition(';')[0]}.")
    if result.chance and not result.chance.better:
        sentences.append("Chance: one-sided Mann-Whitney tests, at 2.5% over all tests together.")
    return sentences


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


def bounds_columns(found: Sequence[Any], style: Style, prefix: str = "") -> list[Column]:
    return [
        column(
            f"{prefix}: {end}" if prefix else end.title(),
            (style.for_people(getattr(own, end)) for own in found),
        )
        for end in ("lower", "upper")
    ]


def held_out_bounds(found: Sequence[AnyBounds | None]) -> list[Column]:
    """Two columns, unless nothing is held out."""
    return [
        starred(end.title(), (to_decimals(getattr(own, end)) if own else "" for own in found))
        for end in (("lower", "upper") if any(found) else ())
    ]


def predictions(found: Sequence[AnyBounds | None]) -> list[Column]:
    return [starred("Predicted", map(span, found))] if any(found) else []


def intervals(rows: Sequence[Any], places: int = 2, is_held_out: bool = False) -> list[Column]:
    cells = [span(row.interval, places) for row in rows]
    return [(starred if is_held_out else column)("95% CI", cells)] if any(cells) else []


def threshold_columns(rows: Sequence[Any], style: Style, gaps: bool = True) -> list[Column]:
    """The values and their gaps. Counts alone have neither."""
    return table_columns(rows, style, "thresholds")[: 1 + gaps]


def correct_counts(rows: Sequence[Any], of: Sequence[Any] = ()) -> Column:
    """Of rows that have `correct` counts, and either their own n or that `of` other rows."""
    cells = (counts(row.correct, own.n) for row, own in zip(rows, of or rows, strict=True))
    return column("Correct", cells, "counts")


def stretches_of_m(stretches: Iterable[Sequence[Any]]) -> Column:
    """For each stretch of a sweep's rows, its values of m."""
    return column("m", (NumericCell(runs([row.m for row in same])) for same in stretches), "m")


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


def validation_counts(
    plan: DiagnosisPlan, rows: Sequence[Any], predicted: Sequence[Column] = ()
) -> list[Column]:
    """The correct counts in both data sets, with what the first `predicted` between them."""
    first = correct_counts([first_row(plan, row.test, row.m) for row in rows])
    return [
        column("Fitting", first.cells),
        *predicted,
        column("Validation", correct_counts(rows).cells),
    ]


def tied_thresholds(rows: Iterable[Classification], style: Style) -> document.Document:
    """Other thresholds that reach the same maximum, each once."""
    tied = {(row.test, other): (row, other) for row in rows for other in row.others}
    return other_optima(list(tied.values()), style, ["test"], [])


def other_optima(
    tied: Sequence[tuple[Any, Any]], style: Style, of_row: Sequence[str], of_optimum: Sequence[str]
) -> document.Document:
    """Each row with one of its other optima. The list stays as it is in the wide layout."""
    if not tied:
        return []
    title, (rows, others) = "Other thresholds that reach the same maximum", zip(*tied, strict=True)
    test, *rest = table_columns(rows, style, *of_row)
    columns = [test._replace(role=""), *rest, *threshold_columns(others, style)]
    columns += [correct_counts(others, rows), *table_columns(others, style, *of_optimum)]
    return [document.Paragraph(f"{title}:"), Table.of(columns, f"{title}.")]


def by_pair(rows: Iterable[_Row]) -> dict[tuple[str, str], list[_Row]]:
    """Rows that stand pair by pair, under their `tests`."""
    return {tests: list(found) for tests, found in groupby(rows, attrgetter("tests"))}


def per_group(numbers: Sequence[Fraction], groups: Sequence[str]) -> str:
    if len(set(numbers)) == 1 < len(numbers):
        return f"{number_text(numbers[0])} in every group"
    return series([f"{number_text(x)} for {name}" for x, name in zip(numbers, groups, strict=True)])


def performance_columns(
    rows: Sequence[Performance], style: Style, gaps: bool = True
) -> list[Column]:
    """From the thresholds on. Held-out bounds take the place of the gaps, to keep it narrow."""
    held_out = held_out_bounds([row.held_out for row in rows])
    maxima = [ProbabilityCell(", ".join(map(style.for_people, row.maximised))) for row in rows]
    return [
        *threshold_columns(rows, style, gaps and not held_out),
        correct_counts(rows),
        *table_columns(rows, style, "bounds"),
        *held_out,
        *intervals(rows, is_held_out=bool(held_out)),
        *([column("Maximised", maxima)] if any(maxima) else []),
    ]


def gap_asides(results: Sequence[Performance]) -> document.Document:
    """The gaps, if they made way for held-out bounds in the table."""
    by_test: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results if any(result.held_out for result in results) else ():
        for threshold in result.thresholds:
            by_test[result.test][f"{threshold.value} in {gap_text(threshold)}"] = None
    return [document.Aside(f"Gaps of {test}: {'; '.join(own)}.") for test, own in by_test.items()]


def record(
    plan: DiagnosisPlan, result: Performance, proportions: Sequence[Fraction], style: Style
) -> Json:
    """A row that was given an interval has all the columns beyond NPI, if only empty ones."""
    beyond = {}
    if result.interval:
        beyond = held_out_columns("held_out", result.held_out, len(result.n), style)
        beyond |= columns(result, style, "interval")
        if plan.fitted_on:
            beyond |= held_out_columns("predicted", result.predicted, len(result.n), style)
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
        **beyond,
    }


def held_out_columns(prefix: str, held_out: object, groups: int, style: Style) -> Json:
    empty = numbered(correct=[None] * groups) | dict.fromkeys(("lower", "upper"))
    return prefixed(prefix, columns(held_out, style, "correct", "bounds") if held_out else empty)


def prefixed(prefix: str, row: Json) -> Json:
    return {f"{prefix}_{name}": value for name, value in row.items()}


def significance_columns(test: str, rival: str, found: Any, style: Style) -> Json:
    """Of the verdict on two tests, as seen from one of them. A test has none on itself."""
    return {
        f"firm_over_{rival}": bool(found and found.better == test and found.firm),
        f"p_value_against_{rival}": found and columns(found, style, "p_value")["p_value"],
    }


def indication_columns(results: Sequence[Performance], verdicts: Sequence[Verdict]) -> list[Json]:
    """For each result, its indication over each test that all are compared with, as `over_CK`.

    If not every test has such a column, `under_CK` has the indications the other way.
    """
    pairs = {verdict.tests for verdict in verdicts}
    meetings = Counter(test for pair in pairs for test in pair)
    tests = dict.fromkeys(result.test for result in results)
    rivals = {f"over_{test}": "none" for test in tests if 0 < meetings[test] == len(tests) - 1}
    if len(rivals) < len(tests):
        rivals |= {"under" + name.removeprefix("over"): "none" for name in rivals}
    found: dict[object, Json] = defaultdict(dict)
    for verdict in verdicts:
        better, worse = verdict.tests if verdict.better == verdict.tests[0] else verdict.tests[::-1]
        for test, name in ((better, f"over_{worse}"), (worse, f"under_{better}")):
            if name in rivals:
                found[test, verdict.m, verdict.required][name] = verdict.indication
    return [rivals | found[result.test, result.m, result.required] for result in results]
