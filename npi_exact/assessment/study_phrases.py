"""What every report says first: whose results it rests on, and who was left out."""

from collections.abc import Iterable, Mapping
from typing import Any

from npi_exact.errors import shown
from npi_exact.studies.study import Study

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
    texts = (shown(text) if text else "no entry" for text in spellings)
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
