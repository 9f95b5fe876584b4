"""The bounds on the AUC or the VUS, worked through step by step."""

import math
from typing import Any

from npi_exact import limits
from npi_exact.analyses.roc import area_steps
from npi_exact.analyses.roc.mathematics import Accuracy, roc
from npi_exact.assessment.study_phrases import study_sentences
from npi_exact.derivations import scale, verdict_steps
from npi_exact.derivations.derivation import Derivation
from npi_exact.derivations.notation import Named, Plus, Times
from npi_exact.derivations.prose import Told, say, together
from npi_exact.derivations.steps import Section, Step
from npi_exact.studies.study import Study

_LARGEST_GROUP = 20_000


def derive(study: Study, **options: Any) -> Derivation:
    largest = max(max(test.n) for test in study.tests.values())
    limits.admit(largest, _LARGEST_GROUP, "a derivation of roc takes groups of at most {} people")
    result, told = roc(study, **options), Told()
    sections = []
    for row in result.results:
        steps = (
            area_steps.area(row, result.fpr, told)
            if result.measure == "AUC"
            else area_steps.volume(row, told)
        )
        sections.append(
            Section(row.test, (_cells(study, row, told), *steps, *area_steps.youden(row, told)))
        )
    rows = {row.test: row for row in result.results}
    for pair in result.comparisons:
        groups = len(study.groups)
        verdict = [
            *verdict_steps.verdict({t: rows[t].bounds for t in pair.tests}, groups, result.measure)
        ]
        if partial := {t: area.bounds for t in pair.tests if (area := rows[t].partial)}:
            verdict += verdict_steps.verdict(partial, groups, "partial AUC")
        sections.append(Section(" against ".join(pair.tests), tuple(verdict)))
    meaning = f"The {result.measure} is the probability that the groups' next results are in order."
    if result.comparisons:
        meaning += " Tests are compared by the inequalities that the paper has for its criterion."
    return Derivation.of(
        result, f"Bounds on the {result.measure}", [*study_sentences(study), meaning], sections
    )


def _cells(study: Study, row: Accuracy, told: Told) -> Step:
    falls = (
        f"{row.test} is decreasing, so read smaller as larger here."
        if row.marker.decreasing
        else ""
    )
    facts = together(scale.introduced(study.groups, told), falls)
    why = told.once(
        "A group's $n$ results cut the line into $n + 1$ intervals, and Hill's assumption $A(n)$"
        " gives its next result the same probability in each. A cell is one interval from each"
        " group. The groups are independent, so all cells are equally likely."
    )
    cells = math.prod(n + 1 for n in row.n)
    chain = Named.of("N", cells), Times(*(Plus(n, 1) for n in row.n)), cells
    question = together(facts, "In how many ways can each group's next result take an interval?")
    reason = together(facts, why, say("There are $N$ cells."))
    return Step(reason, chain, question=question, figure=scale.plain_figure(row.marker, told))
