"""A comparison, worked through step by step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from npi_exact import limits
from npi_exact.analyses.compare import mathematics, report
from npi_exact.analyses.pipeline import plan
from npi_exact.analyses.pipeline.rows import papers_criterion
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.analyses.reporting import methods, phrases
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Sweep, parse_proportions
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.errors import InputError, option, short_repr
from npi_exact.symbolic.derivations import criterion_steps
from npi_exact.symbolic.derivations.derivation import Derivation, derivation_of
from npi_exact.symbolic.derivations.pictures import Diagnosis, SingleGroupRule
from npi_exact.symbolic.derivations.sentences import Explanations
from npi_exact.symbolic.derivations.steps import Section, Step
from npi_exact.thresholds.gaps import cut_at


def _derive_one_group(
    study: Study,
    *,
    proportions: Proportions,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    at: Mapping[str, Any] | None = None,
    **others: object,
) -> Derivation:
    """Derive the bounds for a single group, at given thresholds or from counts."""
    for name in others:
        raise InputError(f"{option(name)} does not apply to a single group")
    (sizes,), required_proportions = (
        plan.future_sizes(study, m, m_per_group),
        parse_proportions(proportions, 1),
    )
    rule, thresholds = SingleGroupRule(), {}
    for test, given in (at or {}).items():
        marker = study.marker(test)
        (threshold,) = cut_at(test, marker, rule, given).thresholds
        thresholds[test] = (marker.oriented(threshold.value),)
    for test in study.markers.keys() - thresholds.keys():
        raise InputError(
            f"a single group cannot choose a threshold: give one for {short_repr(test)} with"
            f" {option('at')}"
        )
    sections, bounds, seen = [], {}, Explanations()
    for test, data in study.tests.items():
        limits.check_exact_size(data.n, sizes, searches=1, advice="take a smaller n or m")
        criterion = Criterion.of(sizes, required_proportions)
        diagnosis = Diagnosis(test, data, study.groups, rule, criterion, thresholds.get(test, ()))
        (section,) = criterion_steps.groups(diagnosis, required_proportions, seen)
        sections.append(replace(section, movable=diagnosis))
        bounds[test] = diagnosis.bounds
    mirrored = " (at or above, for a decreasing test)" if study.decreasing else ""
    opening = (
        *methods.study_sentences(study),
        f"Rule: a value at or below the threshold is right{mirrored}.",
        "Criterion: the proportion correctly classified among m future individuals is at least"
        f" {number_text(*required_proportions)}.",
    )
    for a, b in combinations(bounds, 2):
        steps = criterion_steps.verdict({a: bounds[a], b: bounds[b]}, groups=1)
        sections.append(Section(f"{a} against {b}", tuple(steps)))
    title = "Will enough of one group be right?"
    return Derivation(title, opening, tuple(sections), notes=study.notes, study=study)


def derive(study: Study, **options: Any) -> Derivation:
    """Derive each test's bounds group by group, and then the verdict on each pair."""
    if len(study.groups) == 1:
        return _derive_one_group(study, **options)
    comparison, seen = mathematics.compare(study, **options), Explanations()
    assert comparison.proportions  # A derivation takes no criterion of one's own.
    sections: list[Section] = []
    for result in comparison.results:
        diagnosis = Diagnosis.of(comparison.plan, result, papers_criterion(result).required)
        sections += criterion_steps.groups(diagnosis, comparison.proportions, seen)
        caution = criterion_steps.optimism_warning(result.method, result.held_out, seen)
        sections.append(criterion_steps.all_groups(diagnosis, seen, *caution))
    for verdict in comparison.comparisons:
        bounds = {test: comparison.performance(test).bounds for test in verdict.tests}
        steps = *criterion_steps.verdict(bounds, len(study.groups)), *_significance(verdict)
        sections.append(Section(" against ".join(bounds), steps))
    opening = (*methods.plan_sentences(comparison.plan), report.criterion_sentence(comparison))
    return derivation_of(comparison, "Will enough future diagnoses be right?", opening, sections)


def _significance(verdict: Verdict) -> Iterator[Step]:
    if verdict.better and verdict.firm is not None:
        significance = phrases.significance(verdict, digits=1)
        yield Step(
            "By a test of significance, which is no part of NPI, this indication is"
            f" {significance}."
        )
