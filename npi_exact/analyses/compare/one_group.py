"""The derivation for a single group: Equations (6) and (7), with nothing to multiply."""

from dataclasses import replace

from npi_exact import limits
from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment.plan import ThresholdsByTest
from npi_exact.assessment.study_phrases import study_sentences
from npi_exact.derivations import criterion_steps, verdict_steps
from npi_exact.derivations.derivation import Derivation
from npi_exact.derivations.diagnosis import Alone, Diagnosis
from npi_exact.derivations.prose import Told
from npi_exact.diagnosis.criterion import (
    Criterion,
    PerGroup,
    Proportions,
    Sweep,
    future_sizes,
    parse_proportions,
)
from npi_exact.errors import InputError, option, shown
from npi_exact.studies.study import Study
from npi_exact.thresholds.gaps import cut_at


def derive(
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
            f"a single group cannot choose a threshold: give one for {shown(test)} with"
            f" {option('at')}"
        )
    sections, bounds, told = [], {}, Told()
    for test, data in study.tests.items():
        limits.admit_fractions(max(data.n), max(sizes), count=1)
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
