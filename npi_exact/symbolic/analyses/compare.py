"""A comparison, worked through step by step."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from npi_exact import limits
from npi_exact.analyses import phrases
from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.compare.report import criterion_sentence
from npi_exact.analyses.performance import Verdict
from npi_exact.analyses.phrases import study_sentences
from npi_exact.analyses.plan import ThresholdsByTest, future_sizes
from npi_exact.core.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    parse_proportions,
)
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.errors import InputError, option, short_repr
from npi_exact.symbolic.derivations import criterion_steps
from npi_exact.symbolic.derivations import criterion_steps as verdict_steps
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.derivations.notation import Told
from npi_exact.symbolic.derivations.pictures import Alone, Diagnosis
from npi_exact.symbolic.derivations.steps import Section, Step
from npi_exact.thresholds.gaps import cut_at


def derive_one_group(
    study: Study,
    *,
    proportions: Proportions,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    at: ThresholdsByTest | None = None,
    **others: object,
) -> Derivation:
    for name in others:
        raise InputError(f"{option(name)} does not apply to a single group")
    (sizes,), shares = future_sizes(study, m, m_per_group), parse_proportions(proportions, 1)
    thresholds = {}
    for test, given in (at or {}).items():
        marker = study.marker(test)
        (threshold,) = cut_at(test, marker, Alone(), given).thresholds
        thresholds[test] = (marker.oriented(threshold.value),)
    for test in study.markers.keys() - thresholds.keys():
        raise InputError(
            f"a single group cannot choose a threshold: give one for {short_repr(test)} with"
            f" {option('at')}"
        )
    sections, bounds, told = [], {}, Told()
    for test, data in study.tests.items():
        limits.check_fraction_size(max(data.n), max(sizes), count=1)
        criterion = Criterion.of(sizes, shares)
        diagnosis = Diagnosis(
            test, data, study.groups, Alone(), criterion, thresholds.get(test, ())
        )
        (section,) = criterion_steps.groups(diagnosis, shares, told)
        sections.append(replace(section, movable=diagnosis))
        bounds[test] = diagnosis.bounds
    mirrored = " (at or above, for a decreasing test)" if study.decreasing else ""
    opening = (
        *study_sentences(study),
        f"Rule: a value at or below the threshold is right{mirrored}.",
        "Criterion: the share right among m future individuals is at least"
        f" {number_text(*shares)}.",
    )
    sections += verdict_steps.pairs(bounds, groups=1)
    return Derivation(
        "Will enough of one group be right?", opening, tuple(sections), notes=study.notes
    )


def derive(study: Study, **options: Any) -> Derivation:
    if len(study.groups) == 1:
        return derive_one_group(study, **options)
    comparison, told = compare(study, **options), Told()
    sections: list[Section] = []
    for result in comparison.results:
        diagnosis = Diagnosis.of(comparison.plan, result, result.required)
        sections += criterion_steps.worked(diagnosis, comparison.proportions, told)
        caution = criterion_steps.flattery(result.method, result.held_out, told)
        sections[-1] = sections[-1].then(*caution)
    for verdict in comparison.comparisons:
        bounds = {test: comparison.performance(test).bounds for test in verdict.tests}
        (pair,) = verdict_steps.pairs(bounds, len(study.groups))
        sections.append(pair.then(*_held_out(verdict)))
    opening = (*phrases.plan_sentences(comparison.plan), criterion_sentence(comparison))
    return Derivation.of(comparison, "Will enough future diagnoses be right?", opening, sections)


def _held_out(verdict: Verdict) -> Iterator[Step]:
    """What the held-out bounds say, if it is something else."""
    other = verdict.held_out
    if other and (other.indication, other.better) != (verdict.indication, verdict.better):
        says = (
            f"a {other.indication} indication for {other.better}"
            if other.better
            else "no indication"
        )
        yield Step(f"The held-out bounds, however, give {says}.")
