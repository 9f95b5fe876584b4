"""The columns of CSV files and data frames that several analyses have."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.core.decimals import number_text
from npi_exact.core.own_criterion import OwnCriterion
from npi_exact.report.fields import (
    Json,
    Style,
    columns,
    numbered,
)


def record(
    plan: DiagnosisPlan, result: Performance, proportions: Sequence[Fraction], style: Style
) -> Json:
    """One test's performance as a flat row.

    Unless the result is NPI alone, every row has the same further columns, if only empty ones.
    """
    beyond_npi = {}
    if result.interval:
        beyond_npi = held_out_columns("held_out", result.held_out, len(result.n), style)
        beyond_npi |= columns(result, style, "interval")
        if plan.fitted_on:
            beyond_npi |= held_out_columns("predicted", result.predicted, len(result.n), style)
            beyond_npi |= prediction_interval_columns(result.prediction_intervals, len(result.n))
    return {
        "test": result.test,
        **numbered(group=plan.study.groups),
        **columns(result, style, "n", "m"),
        **numbered(proportion=map(number_text, proportions)),
        **({} if plan.inside is None else {"inside": plan.inside}),
        **(
            {"criterion": result.criterion.name}
            if isinstance(result.criterion, OwnCriterion)
            else columns(result, style, "required")
        ),
        **columns(result, style, "thresholds", "correct", "bounds"),
        "other_optima": len(result.others),
        **({"approximate": True} if plan.arithmetic == "float" else {}),
        **columns(result, style, "maximised"),
        **beyond_npi,
    }


def held_out_columns(prefix: str, held_out: object, groups: int, style: Style) -> Json:
    """Corrected counts and bounds under a prefix. If there are none, the columns are empty."""
    empty = numbered(correct=[None] * groups) | dict.fromkeys(("lower", "upper"))
    return prefixed(prefix, columns(held_out, style, "correct", "bounds") if held_out else empty)


def prediction_interval_columns(intervals: Sequence[tuple[int, int]] | None, groups: int) -> Json:
    lower, upper = zip(*intervals, strict=True) if intervals else [(None,) * groups] * 2
    return numbered(prediction_interval_lower=lower, prediction_interval_upper=upper)


def prefixed(prefix: str, row: Json) -> Json:
    return {f"{prefix}_{name}": value for name, value in row.items()}


def significance_columns(rival: str, verdict: Any, is_ahead: bool, style: Style) -> Json:
    """A test's two columns against a rival: whether it is significantly ahead, and the p-value."""
    return {
        f"firm_over_{rival}": is_ahead,
        f"p_value_against_{rival}": verdict and columns(verdict, style, "p_value")["p_value"],
    }


def indication_columns(results: Sequence[Performance], verdicts: Sequence[Verdict]) -> list[Json]:
    """For each result, its indication over each test that all are compared with, as `over_CK`.

    If not every test has such a column, `under_CK` has the indications the other way.
    """
    pairs = {verdict.tests for verdict in verdicts}
    times_compared = Counter(test for pair in pairs for test in pair)
    tests = dict.fromkeys(result.test for result in results)
    # A test has a column if it is compared with every other.
    defaults = {
        f"over_{test}": "none" for test in tests if 0 < times_compared[test] == len(tests) - 1
    }
    if len(defaults) < len(tests):
        defaults |= {"under" + name.removeprefix("over"): "none" for name in defaults}
    by_result: dict[object, Json] = defaultdict(dict)
    for verdict in verdicts:
        better, worse = verdict.tests if verdict.better == verdict.tests[0] else verdict.tests[::-1]
        for test, name in ((better, f"over_{worse}"), (worse, f"under_{better}")):
            if name in defaults:
                by_result[test, verdict.m, verdict.required][name] = verdict.indication
    return [defaults | by_result[result.test, result.m, result.required] for result in results]
