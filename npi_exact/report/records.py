"""Each result as flat rows, for CSV and data frames."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import singledispatch
from typing import Any, TypeAlias

from npi_exact.arithmetic.decimals import number_text
from npi_exact.diagnostic.comparison import Analysis, Comparison
from npi_exact.diagnostic.performance import Performance
from npi_exact.diagnostic.promise import Promises
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.roc import Roc
from npi_exact.diagnostic.totals import Totals
from npi_exact.diagnostic.verdict_map import VerdictMap
from npi_exact.errors import one_of
from npi_exact.report.phrases import Style

Record: TypeAlias = dict[str, Any]
_Show: TypeAlias = Callable[[Any], Any]

_NAME_COLUMNS = ("test", "group_", "inside")


def to_csv(result: Result, style: Style) -> str:
    rows = [
        {key: _inert(cell) if key.startswith(_NAME_COLUMNS) else cell for key, cell in row.items()}
        for row in records(result, style.for_parsers)
    ]
    return csv_text(rows, list(rows[0]))


def csv_text(rows: Iterable[Record], columns: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _inert(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return "'" + name if name.lstrip().startswith(("=", "+", "-", "@")) else name


def to_frame(result: Result, library: str) -> Any:
    """Probabilities are floats. On the exact path, `*_exact` columns hold the fractions."""
    import narwhals

    one_of("data frame library", library, ("pandas", "polars"))
    rows, texts = records(result, float), records(result, Style(exact=True).for_parsers)
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    if not rows[0].get("approximate"):
        for key in [key for key, value in rows[0].items() if isinstance(value, float)]:
            columns[f"{key}_exact"] = [row[key] for row in texts]
    return narwhals.from_dict(columns, backend=library).to_native()  # type: ignore[arg-type]


def numbered(**lists: Iterable[object]) -> Record:
    """One column per group: n_1, n_2 and so on."""
    return {
        f"{key}_{i}": value for key, values in lists.items() for i, value in enumerate(values, 1)
    }


@singledispatch
def records(result: Result, show: _Show) -> list[Record]:
    raise TypeError(f"there are no rows for {type(result).__name__}")


@records.register
def _compared(result: Comparison | VerdictMap, show: _Show) -> list[Record]:
    wins: dict[object, Record] = defaultdict(dict)
    for verdict in result.comparisons:
        for test, other in (verdict.tests, verdict.tests[::-1]):
            strength = verdict.indication if verdict.better == test else "none"
            wins[test, verdict.m, verdict.required][f"over_{other}"] = strength
    rivals = {f"over_{test}": "none" for test in result.study.tests if result.comparisons}
    rows = []
    for r in result.results:
        if isinstance(result, Comparison):
            shares = result.proportions
        else:
            shares = (*map(Fraction, r.required[:2], r.m), *result.other_proportions)
        rows.append(_performance(result, r, shares, show) | rivals | wins[r.test, r.m, r.required])
    return rows


@records.register
def _promises(result: Promises, show: _Show) -> list[Record]:
    return [
        _performance(result, promise.performance, (), show)
        | {"proportion": promise.proportion and number_text(promise.proportion)}
        for promise in result.results
    ]


@records.register
def _totals(result: Totals, show: _Show) -> list[Record]:
    cuts = {(r.test, r.m): r for r in result.results}
    return [
        {
            **numbered(test=lead.tests, group=result.study.groups, m=lead.m),
            **numbered(weight=map(number_text, result.weights)),
            **numbered(first_correct=cuts[lead.tests[0], lead.m].correct),
            **numbered(second_correct=cuts[lead.tests[1], lead.m].correct),
            "greater_lower": show(lead.greater.lower),
            "greater_upper": show(lead.greater.upper),
            "at_least_lower": show(lead.at_least.lower),
            "at_least_upper": show(lead.at_least.upper),
        }
        for lead in result.comparisons
    ]


@records.register
def _roc(result: Roc, show: _Show) -> list[Record]:
    return [
        {"test": r.test, "measure": result.measure}
        | numbered(group=result.study.groups, n=r.n)
        | {"lower": show(r.lower), "empirical": show(r.empirical), "upper": show(r.upper)}
        for r in result.results
    ]


def _performance(
    result: Analysis, r: Performance, shares: Sequence[Fraction], show: _Show
) -> Record:
    groups, inside = result.study.groups, r.rule.inside
    return {
        "test": r.test,
        **numbered(group=groups, n=r.n, m=r.m, proportion=map(number_text, shares)),
        **({} if inside is None else {"inside": groups[inside]}),
        **numbered(required=r.required, threshold=(str(t.value) for t in r.thresholds)),
        **numbered(correct=r.correct),
        "lower": show(r.lower),
        "upper": show(r.upper),
        "other_optima": len(r.others),
        **({"approximate": True} if result.setting.arithmetic == "float" else {}),
    }
