"""A comparison, worked through step by step."""

from collections.abc import Iterator
from typing import Any

from npi_exact.analyses.compare import one_group
from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.compare.report import criterion_sentence
from npi_exact.assessment import phrases
from npi_exact.assessment.verdicts import Verdict
from npi_exact.derivations import criterion_steps, verdict_steps
from npi_exact.derivations.derivation import Derivation
from npi_exact.derivations.diagnosis import Diagnosis
from npi_exact.derivations.prose import Told
from npi_exact.derivations.steps import Section, Step
from npi_exact.studies.study import Study


def derive(study: Study, **options: Any) -> Derivation:
    if len(study.groups) == 1:
        return one_group.derive(study, **options)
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
