"""Each result as a JSON document. `schema.json` describes them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from typing import Any, TypeAlias

from npi_exact.arithmetic.decimals import for_parsers, fraction_text, number_text
from npi_exact.diagnostic.comparison import Comparison, Verdict
from npi_exact.diagnostic.paths import AnyBounds, Probability
from npi_exact.diagnostic.performance import Optimum, Performance
from npi_exact.diagnostic.promise import Promises
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.roc import Roc
from npi_exact.diagnostic.setting import Setting
from npi_exact.diagnostic.totals import Classification, Totals
from npi_exact.diagnostic.verdict_map import VerdictMap
from npi_exact.report.phrases import decreasing_tests
from npi_exact.version import __version__

Json: TypeAlias = dict[str, Any]

SCHEMA = 1


def to_dict(result: Result, digits: int = 15) -> Json:
    study = result.study
    kind, options, body = _parts(result, digits)
    return {
        "schema": SCHEMA,
        "version": __version__,
        "kind": kind,
        "groups": list(study.groups),
        "inputs": {
            "tests": list(study.tests),
            "decreasing": decreasing_tests(study),
            "left_out": study.left_out,
            "source": dict(study.source),
        },
        "options": options,
        "approximate": options.get("arithmetic") == "float",
        "notes": list(result.notes),
        **body,
    }


@singledispatch
def _parts(result: Result, digits: int) -> tuple[str, Json, Json]:
    raise TypeError(f"there is no JSON form for {type(result).__name__}")


@_parts.register
def _comparison(result: Comparison, digits: int) -> tuple[str, Json, Json]:
    options = {"proportions": _numbers(result.proportions), "empirical": result.empirical}
    return "compare", _options(result.setting) | options, _compared(result, digits)


@_parts.register
def _map(result: VerdictMap, digits: int) -> tuple[str, Json, Json]:
    options = {"other_proportions": _numbers(result.other_proportions)}
    return "map", _options(result.setting) | options, _compared(result, digits)


@_parts.register
def _totals(result: Totals, digits: int) -> tuple[str, Json, Json]:
    options = {
        "weights": _numbers(result.weights),
        "proportions": result.proportions and _numbers(result.proportions),
    }
    leads = [
        {
            "tests": list(lead.tests),
            "m": list(lead.m),
            "greater": _bounds(lead.greater, digits),
            "at_least": _bounds(lead.at_least, digits),
        }
        for lead in result.comparisons
    ]
    results = [_test(r) | _cut(r) for r in result.results]
    return "totals", _options(result.setting) | options, {"results": results, "comparisons": leads}


@_parts.register
def _roc(result: Roc, digits: int) -> tuple[str, Json, Json]:
    results = [
        {"test": r.test, "n": list(r.n), "empirical": _probability(r.empirical, digits)}
        | _bounds(r.bounds, digits)
        for r in result.results
    ]
    return "roc", {}, {"measure": result.measure, "results": results}


@_parts.register
def _promises(result: Promises, digits: int) -> tuple[str, Json, Json]:
    results = [
        _performance(promise.performance, digits)
        | {"proportion": promise.proportion and number_text(promise.proportion)}
        for promise in result.results
    ]
    options = {"probability": number_text(result.probability)}
    return "promise", _options(result.setting) | options, {"results": results}


def _options(setting: Setting) -> Json:
    inside = setting.rule.inside
    return {
        "m": list(map(list, setting.sizes)),
        "thresholds": setting.method,
        "given": list(setting.at),
        "inside": None if inside is None else setting.study.groups[inside],
        "arithmetic": setting.arithmetic,
    }


def _compared(result: Comparison | VerdictMap, digits: int) -> Json:
    return {
        "results": [_performance(r, digits) for r in result.results],
        "comparisons": list(map(_verdict, result.comparisons)),
    }


def _verdict(verdict: Verdict) -> Json:
    return {
        "tests": list(verdict.tests),
        "m": list(verdict.m),
        "required": list(verdict.required),
        "indication": verdict.indication,
        "better": verdict.better,
    }


def _performance(result: Performance, digits: int) -> Json:
    return {
        **_test(result),
        "required": list(result.required),
        **_cut(result),
        **_bounds(result.bounds, digits),
        "others": [_cut(other) | _bounds(other.bounds, digits) for other in result.others],
    }


def _test(result: Performance | Classification) -> Json:
    return {"test": result.test, "n": list(result.n), "m": list(result.m), "method": result.method}


def _cut(cut: Optimum | Classification) -> Json:
    thresholds = [dict(zip(("from", "to", "value"), t.texts, strict=True)) for t in cut.thresholds]
    return {"correct": list(cut.correct), "thresholds": thresholds}


def _bounds(bounds: AnyBounds, digits: int) -> Json:
    return {
        "lower": _probability(bounds.lower, digits),
        "upper": _probability(bounds.upper, digits),
    }


def _probability(p: Probability, digits: int) -> Json:
    exact = fraction_text(p) if type(p) is Fraction else None
    return {"exact": exact, "decimal": for_parsers(p, digits)}


def _numbers(values: Sequence[Fraction]) -> list[str]:
    return list(map(number_text, values))
