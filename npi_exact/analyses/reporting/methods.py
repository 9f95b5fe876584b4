"""The closing section of a report: its data and its methods."""

from collections.abc import Iterable, Mapping
from typing import Any

from npi_exact import limits
from npi_exact.analyses.pipeline.chance import has_small_group
from npi_exact.analyses.pipeline.plan import DiagnosisPlan, PlannedResult
from npi_exact.analyses.pipeline.ranking import RankedResult
from npi_exact.analyses.reporting import scores
from npi_exact.analyses.reporting.phrases import MOST_TESTS, joined, some
from npi_exact.data.study import Study
from npi_exact.errors import short_repr
from npi_exact.report import document
from npi_exact.report.document import Caveat


def study_sentences(study: Study) -> list[str]:
    """What a report says of its data: the source, the groups, and who was left out."""
    # Where the tests differ in n, the tables give the sizes.
    first_sizes, *other_sizes = {test.n for test in study.tests.values()}
    groups = [f"{name} (n = {n})" for name, n in zip(study.groups, first_sizes, strict=True)]
    left_out = f"; {study.left_out} left out for missing values" if study.left_out else ""
    sentences = [
        f"Groups, in order: {', '.join(study.groups if other_sizes else groups)}{left_out}."
    ]
    if "credit" in study.source:
        sentences.insert(0, f"Data: {study.source['credit']}")
    if where := study.source.get("where"):
        conditions = (f"{column} is {' or '.join(labels)}" for column, labels in where.items())
        sentences.append(f"Only the rows where {' and '.join(conditions)}.")
    if without_group := study.source.get("no_group"):
        spellings = _taken_as_missing(without_group["spellings"])
        sentences.append(f"The group is missing for {without_group['people']}. {spellings}")
    if missing := study.source.get("missing"):
        sentences.append(_missing_sentence(missing, study))
    sentences += _censoring_sentences(study)
    sentences += _grade_sentences(study.source.get("levels", {}))
    return sentences + [
        text for pair in study.combinations.items() for text in scores.sentences(*pair)
    ]


def uncorrected_weights(study: Study) -> list[Caveat]:
    """A caveat on each fitted combination, for an analysis that resamples nothing."""
    return [
        Caveat(f"The figures of {name} are optimistic, as its weights were fitted to these data.")
        for name in study._fitted_combinations
    ]


def _censoring_sentences(study: Study) -> list[str]:
    """Which labels meant a censoring, how many were censored, and what is assumed of them."""
    if not study._is_censored:
        return []
    (marker,), sentences = study.markers.values(), []
    if status := study.source.get("censored"):
        censored, events = (
            some([f"{label} ({count:,})" for label, count in status[kind].items()] or ["nothing"])
            for kind in ("censored", "events")
        )
        sentences.append(
            f"Labels in {status['column']}: {censored} for a censoring; {events} for an event."
        )
    counts = {
        g: int(times.is_censored.sum())
        for g, times in zip(study.groups, marker.lifetimes, strict=True)
    }
    return [
        *sentences,
        f"Censored: {_by_group(counts)}. By rc-A(n) (Coolen and Yan, 2004), a censored person's"
        " remaining time is taken to be exchangeable with that of everyone still at risk. For m"
        " above 1 this is our extension of it.",
    ]


def _missing_sentence(missing: Mapping[str, Any], study: Study) -> str:
    """How many results of each test are missing, and which spellings were taken as missing."""
    lacking = missing["results"]
    most_lacking = sorted(lacking, key=lambda test: -sum(lacking[test].values()))[:MOST_TESTS]
    parts = [f"{test} for {_by_group(lacking[test])}" for test in lacking if test in most_lacking]
    if more := len(lacking) - len(parts):
        parts.append(f"{more:,} more test(s), for fewer")
    sentence = f"Results missing: {'; '.join(parts)}."
    if len(study.tests) > 1 and not study.paired:
        sentence += " Each test keeps its own people."
    elif len(study.tests) > 1:
        sentence += f" Left out of every test: {_by_group(missing['left_out'])}."
    return f"{sentence} {_taken_as_missing(missing['spellings'])}"


def _taken_as_missing(spellings: Iterable[str]) -> str:
    texts = (short_repr(text) if text else "no entry" for text in spellings)
    return f"Taken as missing: {', '.join(texts)}."


def _by_group(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} in {group}" for group, count in counts.items())


def _grade_sentences(levels: Mapping[str, Iterable[str]]) -> list[str]:
    """The order of each scale of grades, with the tests that use it."""
    tests_by_scale: dict[str, list[str]] = {}
    for test, grades in levels.items():
        tests_by_scale.setdefault(" < ".join(grades), []).append(test)
    return [
        f"Results of {some(tests)}, from lower to higher: {scale}."
        for scale, tests in tests_by_scale.items()
    ]


def rule(plan: DiagnosisPlan) -> str:
    """Which side of a threshold a result goes to."""
    if plan.inside is None:
        text = "a value at or below a threshold goes to the earlier group"
        mirrored = "a value at or above it does"
    else:
        text = f"a value above the first threshold and at or below the second is {plan.inside}"
        mirrored = "above and below change places"
    cuts = (cut for by_m in plan.given.values() for cut in by_m.values())
    values = (threshold.value for cut in cuts for threshold in cut.thresholds)
    # A threshold such as "<5" lies beside a number, which takes a word of explanation.
    if value := next(
        (given for given in values if given.side and not (given.label or given.inclusive)), None
    ):
        side = "below" if value.side < 0 else "above"
        text += f" (the threshold {value} lies just {side} {str(value)[1:]})"
    if decreasing := plan.study.decreasing:
        text += f"; for {some(decreasing)} (decreasing), {mirrored}"
    return text


def rule_sentence(plan: DiagnosisPlan) -> str:
    return f"Rule: {rule(plan)}."


def _method_sentence(plan: DiagnosisPlan) -> str:
    """Where the thresholds came from: given, carried over, or fitted to maximise something."""
    study, method = plan.study, plan.method
    if not study.markers:
        return "Thresholds: not known; the counts are as given."
    if plan.fitted_on:
        first = plan.fitted_on.plan
        sizes = joined(next(iter(first.study.tests.values())).n)
        return f"{_method_sentence(first)} They come from the first data set (n = {sizes})."
    aim = f"they maximise {method.maximises}"
    if method.published_as and plan.inside is None and len(study.groups) <= 3:
        aim += f" (the method published as {len(study.groups)}-{method.published_as})"
    given = [test for test in plan.given if test not in plan.binary]
    fixed = {"as given": given, "between the two results": plan.binary}
    parts = [
        how if len(tests) == len(study.tests) else f"{how} for {some(list(tests))}"
        for how, tests in fixed.items()
        if tests
    ]
    if len(plan.given) < len(study.tests):
        parts.append(f"for the rest {aim}" if parts else aim)
    return f"Thresholds: {'; '.join(parts)}."


def plan_sentences(plan: DiagnosisPlan, with_rule: bool = True) -> list[str]:
    """The data and the thresholds. A table with a column of thresholds has the rule beneath it."""
    sentences = study_sentences(plan.study)
    sentences += [rule_sentence(plan)] if with_rule and plan.study.markers else []
    sentences.append(_method_sentence(plan))
    if plan.arithmetic == "float":
        sentences.append(
            "Approximate: from the float path. Every digit shown is correctly rounded."
        )
    return sentences


def closing(study: Study, sentences: Iterable[str]) -> document.Document:
    """What a report ends with: its data, its methods, and the terms of any score."""
    tables = [scores.table(study, name) for name in study.combinations]
    return [document.Heading("Data and methods"), *map(document.Paragraph, sentences), *tables]


def simulation_sentence(result: PlannedResult) -> list[str]:
    """How the figures that are corrected for optimism were simulated, here or on first data."""
    first = result.plan.fitted_on
    if not (bootstrap := result.bootstrap or (first and first.bootstrap)):
        return []
    sizes = {sum(test.n) for test in result.study.tests.values()}
    # Tests of different sizes may have different numbers, of which the result records the least.
    fewer = bootstrap.resamples < limits.MOST_DEFAULT_RESAMPLES and len(sizes) > 1
    count = f"{'at least ' if fewer else ''}{bootstrap.resamples:,}"
    return [f"Correction for optimism: {count} bootstrap resamples, seed {bootstrap.seed}."]


def inference_sentences(result: RankedResult, method: str) -> list[str]:
    """How what lies outside NPI was worked out. `method` is that of intervals and p-values."""
    sentences, inference = simulation_sentence(result), result._inference
    if inference is None:
        return sentences
    if inference.chooses_test and result.rankings[0].held_out:
        sentences[0] += " It errs low for a chosen test."
    what = "Intervals and p-values" if len(result.study.tests) > 1 else "Intervals"
    sentences.append(f"{what}: {method}.")
    if result.chance and not result.chance.better:
        sentences.append(
            "Chance: one-sided tests at 2.5% over all tests together, by Fisher's exact test for"
            " two values, and otherwise by both the Mann-Whitney and DeLong's test."
        )
        if has_small_group(result.study):
            sentences[-1] += " With fewer than 10 people in a group, that level is unreliable."
    return sentences
