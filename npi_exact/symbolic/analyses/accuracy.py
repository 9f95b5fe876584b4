"""Sensitivity, specificity and the predictive values, worked through step by step."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from npi_exact.analyses import phrases
from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy, QuantityLead, accuracy
from npi_exact.analyses.accuracy.tables import GROUP, PREDICTIVE_VALUES, TITLES, Share, TwoByTwo
from npi_exact.core.criterion import Criterion
from npi_exact.core.decimals import number_text
from npi_exact.core.equations import end_group
from npi_exact.core.leads import Independent, Paired
from npi_exact.data.study import CorrectCounts, Study
from npi_exact.report.document import Table
from npi_exact.symbolic.derivations import criterion_steps, lead_steps
from npi_exact.symbolic.derivations.counting import BOUNDS, probability
from npi_exact.symbolic.derivations.criterion_steps import GroupSteps
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.derivations.notation import (
    Minus,
    Named,
    Plus,
    Ratio,
    Times,
    Told,
    say,
    together,
)
from npi_exact.symbolic.derivations.pictures import Alone, Diagnosis
from npi_exact.symbolic.derivations.steps import Section, Step
from npi_exact.thresholds.classifying import discordance

_AMONG = {
    "sensitivity": "those with the disease",
    "specificity": "those without the disease",
    "ppv": "those who test positive",
    "npv": "those who test negative",
}


def derive(study: Study, **options: Any) -> Derivation:
    if len(study.tests) > 1:
        lead_steps.admit(study, **options)
    result, told = accuracy(study, **options), Told()
    sections = []
    for table in result.tables:
        shares = [result.share(table.test, quantity) for quantity in GROUP]
        steps = _table(result, table, told), *(step for s in shares for step in _next(s, told))
        caution = criterion_steps.flattery(table.method, None, told)
        sections.append(Section(f"{table.test}: the next individual", (*steps, *caution)))
        if result.prevalence:
            title = f"{table.test}: at prevalence {number_text(result.prevalence)}"
            sections.append(Section(title, tuple(_by_bayes(shares, result.prevalence, told))))
        sections += [_next_m(result, share, told) for share in shares if share.m > 1]
    sections += [_lead(result, lead, told) for lead in result.comparisons]
    well, ill = study.groups
    opening = *phrases.plan_sentences(result.plan), f"Positive means {ill}, and negative {well}."
    return Derivation.of(
        result, "Sensitivity, specificity and predictive values", opening, sections
    )


def _table(result: BinaryAccuracy, table: TwoByTwo, told: Told) -> Step:
    (tn, tp), (well, ill) = table.correct, table.n
    rows = [["Without the disease", str(tn), str(well - tn)], ["With it", str(ill - tp), str(tp)]]
    step = criterion_steps.counts(Diagnosis.of(result.plan, table), told)
    question = together(step.question, "Make the 2 by 2 table.")
    return replace(step, question=question, table=Table(["", "Negative", "Positive"], rows, "lrr"))


def _next(share: Share, told: Told) -> Iterator[Step]:
    s, n, title = share.successes, share.n, TITLES[share.quantity]
    facts = say(f"{title}: of {_AMONG[share.quantity]}, $s = {s}$ of $n = {n}$ are right.")
    why = told.once(
        "Put these results on a line, the right ones first. They cut it into $n + 1$ intervals, and"
        " Hill's assumption $A(n)$ gives the next result the same probability in each. Of these,"
        " $s$ are surely right, and the one between right and wrong may be."
    )
    caveat = "A predictive value holds only at the sample's prevalence."
    caveat = told.once(caveat) if share.quantity in PREDICTIVE_VALUES else ""
    reasons = together(facts, why, caveat), "With the doubtful interval."
    questions = f"{title}: bound the chance that the next of {_AMONG[share.quantity]} is right.", ""
    for bound, k, reason, question in zip(BOUNDS, end_group(s), reasons, questions, strict=True):
        value = getattr(share.next, bound)
        yield Step(
            reason, (probability(bound, "right", value), Ratio(k, n + 1), value), question=question
        )


def _by_bayes(shares: list[Share], prevalence: Fraction, told: Told) -> Iterator[Step]:
    sensitivity, specificity, *predictive = shares
    priors, chances = (1 - prevalence, prevalence), (specificity.next, sensitivity.next)
    for share in predictive:
        own, title = GROUP[share.quantity], TITLES[share.quantity]
        for bound in BOUNDS:
            true = Times(priors[own], getattr(chances[own], bound))
            false = Times(priors[1 - own], Minus(1, getattr(chances[1 - own], bound)))
            value = getattr(share.next_at_prevalence, bound)
            why = told.once(
                "By Bayes' rule, a predictive value is the chance of a true result, over that of a"
                " true or a false one. It rises with sensitivity and specificity, so their bounds"
                " give its own."
            )
            chain = Named.of(f"{bound} {title}", value), Ratio(true, Plus(true, false)), value
            yield Step(
                why or f"From the {bound} bounds.", chain, question=f"Find the {bound} {title}."
            )


def _next_m(result: BinaryAccuracy, share: Share, told: Told) -> Section:
    """The right and the wrong results are a single group, on either side of a threshold."""
    data, criterion = (
        CorrectCounts((share.successes,), (share.n,)),
        Criterion((share.m,), (share.required,)),
    )
    proportion = result.proportions[GROUP[share.quantity]]
    steps = GroupSteps(Diagnosis(share.test, data, [""], Alone(), criterion), 0, proportion, told)
    opening = say(
        f"In this section $X$ is {_AMONG[share.quantity]}, with the right ones before $c$."
        f" The required share is {number_text(proportion)}."
    )
    return steps.section(f"{share.test}: {TITLES[share.quantity]}, for the next {share.m}", opening)


def _lead(result: BinaryAccuracy, lead: QuantityLead, told: Told) -> Section:
    a, b = (result.share(test, lead.quantity) for test in lead.tests)
    people: Paired | Independent = Independent(
        a.n, end_group(a.successes), b.n, end_group(b.successes)
    )
    if lead.paired:
        tables = {table.test: table for table in result.tables}
        groups = discordance(result.study, result.plan.rule, tables[a.test], tables[b.test])
        people = groups[GROUP[lead.quantity]]
    difference = lead_steps.Difference("", people, lead.m)
    margin, bounds = (result.lead, lead.at_least) if result.lead else (1, lead.greater)
    meaning = say(
        f"$D$ is the number of $m = {lead.m}$ future individuals that %s gets right, less the"
        " number that %s does.",
        *lead.tests,
    )
    steps = (
        *lead_steps.distribution(lead.tests, difference, told, meaning),
        *(lead_steps.table([difference]) if told.is_new("table") else ()),
        *lead_steps.reaching([difference], f"D >= {margin}", margin, bounds, told),
    )
    return Section(f"{a.test} over {b.test}: {TITLES[lead.quantity]}", steps)
