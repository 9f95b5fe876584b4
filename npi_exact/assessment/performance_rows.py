"""Performances as the rows of a table and of a CSV file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment import phrases
from npi_exact.assessment.performance import Optimum, Performance
from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.assessment.threshold_forms import gap_text
from npi_exact.assessment.verdicts import Verdict
from npi_exact.output.document import Aside, Document, Figures, Numeral, Paragraph
from npi_exact.output.forms import Json, cells, columns, numbered
from npi_exact.output.style import Style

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
            row |= {f"{end}*": held_out.get(end, Figures()) for end in ("Lower", "Upper")}
    if any(result.maximised for result in results):
        for row, result in zip(rows, results, strict=True):
            row["Maximised"] = Numeral(", ".join(map(style.for_people, result.maximised)))
    return rows


def under_table(results: Sequence[Performance], gaps: bool = True) -> Document:
    """What goes under a table with held-out bounds: their key, and the `gaps` that made way."""
    if not any(result.held_out for result in results):
        return []
    by_test: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results if gaps else ():
        for threshold in result.thresholds:
            by_test[result.test][f"{threshold.value} in {gap_text(threshold)}"] = None
    asides = (Aside(f"Gaps of {test}: {'; '.join(own)}.") for test, own in by_test.items())
    return [Paragraph(HELD_OUT_KEY), *asides]


def table_row(result: Performance, style: Style, other: Optimum | None = None) -> dict[str, str]:
    """The row of a performance, or of one of its other optima."""
    choice = other or result
    return {
        **cells(result, style, "test", "m", "required"),
        **cells(choice, style, "thresholds"),
        "Correct": phrases.counts(choice.correct, result.n),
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
