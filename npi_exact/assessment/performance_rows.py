"""Performances as the rows of a table and of a CSV file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment import phrases
from npi_exact.assessment.performance import Optimum, Performance
from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.assessment.verdicts import Verdict
from npi_exact.output.forms import Json, cells, columns, numbered
from npi_exact.output.style import Style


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
    }


def indication_columns(results: Iterable[Performance], verdicts: Iterable[Verdict]) -> list[Json]:
    """For each result, its indication over every test, as `over_CK` and so on."""
    rivals: Json = {}
    wins: dict[object, Json] = defaultdict(dict)
    for verdict in verdicts:
        first, second = verdict.tests
        rivals |= {f"over_{first}": "none", f"over_{second}": "none"}
        loser = second if verdict.better == first else first
        wins[verdict.better, verdict.m, verdict.required][f"over_{loser}"] = verdict.indication
    return [rivals | wins[result.test, result.m, result.required] for result in results]
