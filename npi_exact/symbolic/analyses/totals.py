"""Weighted totals, worked through step by step."""

import math
from collections.abc import Iterator
from typing import Any

from npi_exact.analyses.reporting import methods, phrases
from npi_exact.analyses.totals.mathematics import Lead, Totals, totals
from npi_exact.core.decimals import number_text
from npi_exact.core.leads import Independent, Paired
from npi_exact.data.study import Study
from npi_exact.symbolic.derivations import criterion_steps, derivation, lead_steps
from npi_exact.symbolic.derivations.lead_steps import GroupDifference
from npi_exact.symbolic.derivations.notation import Minus
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, equate


def derive(study: Study, **options: Any) -> derivation.Derivation:
    """Derive each test's counts, and then the bounds on each pair's lead in the total."""
    lead_steps.check_m(study, **options)
    result, seen = totals(study, **options), Explanations()
    tests = {row.test: Diagnosis.of(result.plan, row) for row in result.results}
    sections = []
    for row in result.results:
        counts = criterion_steps.counts(tests[row.test], seen)
        caution = criterion_steps.optimism_warning(row.method, None, seen)
        sections.append(Section(row.test, (counts, *caution)))
    for lead in result.comparisons:
        steps = _steps(result, lead, *(tests[test] for test in lead.tests), seen=seen)
        sections.append(Section(" against ".join(lead.tests), tuple(steps)))
    weights = f"Weights: {phrases.per_group(result.weights, study.groups)}."
    opening = *methods.plan_sentences(result.plan), weights
    return derivation.derivation_of(result, "Which test will get more right?", opening, sections)


def _steps(
    result: Totals, lead: Lead, a: Diagnosis, b: Diagnosis, *, seen: Explanations
) -> Iterator[Step]:
    """The steps for one pair: each group's difference, and the bounds on their weighted sum."""
    # With whole weights, to exceed 0 is to reach 1.
    unit = math.lcm(*(weight.denominator for weight in result.weights))
    differences, terms = [], []
    for g, (of_a, of_b, weight) in enumerate(zip(a.groups, b.groups, result.weights, strict=True)):
        people: Paired | Independent = Independent(of_a.n, of_a.k, of_b.n, of_b.k)
        if lead.only_first and lead.only_second:
            people = Paired(of_a.n, lead.only_first[g], lead.only_second[g])
        if weight:
            differences.append(GroupDifference(of_a.letter, people, of_a.m, int(weight * unit)))
            name = differences[-1].name
            terms.append(name if weight == 1 else f"{number_text(weight)} * {name}")
    opening = prose(
        "In each group, take the future individuals that %s gets right, less those that %s does."
        f" The lead in the weighted total is $D = {' + '.join(terms)}$.",
        *lead.tests,
    )
    for difference in differences:
        group = prose(
            f"${difference.name}$ is that difference among $m = {difference.m}$ of group"
            f" ${difference.group}$."
        )
        yield from lead_steps.distribution(lead.tests, difference, seen, paragraph(opening, group))
        opening = ""
    yield from lead_steps.table(differences)
    yield from lead_steps.tail_bounds(differences, "D > 0", 1, lead.greater, seen)
    yield from lead_steps.tail_bounds(differences, "D >= 0", 0, lead.at_least, seen)
    yield from _answer(lead)


def _answer(lead: Lead) -> Iterator[Step]:
    """The steps to the bounds on the second test leading, and to which is the likelier to."""
    (a, b), ahead, not_behind = lead.tests, lead.greater, lead.at_least
    for bound, other, value in (
        ("lower", "upper", not_behind.upper),
        ("upper", "lower", not_behind.lower),
    ):
        reason = prose(f"%s leads unless $D >= 0$, so take that {other} probability from 1.", b)
        chain = equate(f"{bound} P(D < 0)", Minus(1, value), 1 - value)
        yield Step(reason, chain, question=prose(f"Find the {bound} probability of $D < 0$."))
    reason = prose(
        "The bounds on $D > 0$ and on $D < 0$ overlap, so they do not say which test is the more"
        " likely to get more right."
    )
    if ahead.lower > 1 - not_behind.lower or 1 - not_behind.upper > ahead.upper:
        first, second = (a, b) if ahead.lower > 1 - not_behind.lower else (b, a)
        reason = (
            f"The lower probability that {first} leads is above the upper that {second} does. So"
            f" {first} is the more likely to get more right, in the weighted total."
        )
    question = (
        "Is one test the more likely to lead, wherever in their bounds the probabilities lie?"
    )
    yield Step(reason, question=question)
