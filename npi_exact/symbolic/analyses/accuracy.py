"""Sensitivity, specificity and the predictive values, worked through step by step."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy, QuantityLead, accuracy
from npi_exact.analyses.accuracy.tables import GROUP, PREDICTIVE_VALUES, TITLES, Share, TwoByTwo
from npi_exact.analyses.reporting import methods
from npi_exact.core import decimals, leads
from npi_exact.core.criterion import Criterion
from npi_exact.core.equations import end_group
from npi_exact.data.study import CorrectCounts, Study
from npi_exact.report.tables import Table
from npi_exact.symbolic.derivations import criterion_steps, derivation, lead_steps, pictures
from npi_exact.symbolic.derivations.counting import BOUNDS
from npi_exact.symbolic.derivations.notation import Minus, Plus, Ratio, Times
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, equate
from npi_exact.thresholds.classifying import discordance

_AMONG = {
    "sensitivity": "those with the disease",
    "specificity": "those without the disease",
    "ppv": "those who test positive",
    "npv": "those who test negative",
}


def derive(study: Study, **options: Any) -> derivation.Derivation:
    """Derive each test's bounds on the four quantities, and then its leads over the others."""
    if len(study.tests) > 1:
        lead_steps.check_m(study, **options)
    result, seen = accuracy(study, **options), Explanations()
    sections = []
    for table in result.tables:
        shares = [result.share(table.test, quantity) for quantity in GROUP]
        steps = _table(result, table, seen), *(step for s in shares for step in _next(s, seen))
        caution = criterion_steps.optimism_warning(table.method, None, seen)
        sections.append(Section(f"{table.test}: the next individual", (*steps, *caution)))
        if result.prevalence:
            title = f"{table.test}: at prevalence {decimals.number_text(result.prevalence)}"
            sections.append(Section(title, tuple(_by_bayes(shares, result.prevalence, seen))))
        sections += [_next_m(result, share, seen) for share in shares if share.m > 1]
    sections += [_lead(result, lead, seen) for lead in result.stored_comparisons]
    well, ill = study.groups
    opening = *methods.plan_sentences(result.plan), f"Positive means {ill}, and negative {well}."
    title = "Sensitivity, specificity and predictive values"
    return derivation.derivation_of(result, title, opening, sections)


def _table(result: BinaryAccuracy, table: TwoByTwo, seen: Explanations) -> Step:
    """The step that makes a test's 2x2 table."""
    (tn, tp), (well, ill) = table.correct, table.n
    rows = [["Without the disease", str(tn), str(well - tn)], ["With it", str(ill - tp), str(tp)]]
    step = criterion_steps.counts(pictures.Diagnosis.of(result.plan, table), seen)
    question = paragraph(step.question, "Make the 2 by 2 table.")
    return replace(step, question=question, table=Table(["", "Negative", "Positive"], rows, "lrr"))


def _next(share: Share, seen: Explanations) -> Iterator[Step]:
    """The steps to a quantity's bounds for the next individual: s / (n + 1), (s + 1) / (n + 1)."""
    s, n, title = share.successes, share.n, TITLES[share.quantity]
    facts = prose(f"{title}: of {_AMONG[share.quantity]}, $s = {s}$ of $n = {n}$ are right.")
    why = seen.once(
        "Put these results on a line, the right ones first. They cut it into $n + 1$ intervals, and"
        " Hill's assumption $A(n)$ gives the next result the same probability in each. Of these,"
        " $s$ are surely right, and the one between right and wrong may be."
    )
    caveat = "A predictive value holds only at the sample's prevalence."
    caveat = seen.once(caveat) if share.quantity in PREDICTIVE_VALUES else ""
    reasons = (
        paragraph(facts, why, caveat),
        "The upper probability adds the interval that may be right.",
    )
    among = _AMONG[share.quantity]
    questions = f"{title}: find the NPI bounds for the next of {among} to be right.", ""
    for bound, k, reason, question in zip(BOUNDS, end_group(s), reasons, questions, strict=True):
        chain = equate(f"{bound} P(right)", Ratio(k, n + 1), getattr(share.next, bound))
        yield Step(reason, chain, question=question)


def _by_bayes(shares: list[Share], prevalence: Fraction, seen: Explanations) -> Iterator[Step]:
    """The steps to the bounds on the predictive values at another prevalence."""
    sensitivity, specificity, *predictive = shares
    priors, chances = (1 - prevalence, prevalence), (specificity.next, sensitivity.next)
    for share in predictive:
        group, title = GROUP[share.quantity], TITLES[share.quantity]
        for bound in BOUNDS:
            true = Times(priors[group], getattr(chances[group], bound))
            false = Times(priors[1 - group], Minus(1, getattr(chances[1 - group], bound)))
            value = getattr(share.next_at_prevalence, bound)
            why = seen.once(
                "By Bayes' rule, a predictive value is the chance of a true result, over that of a"
                " true or a false one. It rises with sensitivity and specificity, so their bounds"
                " give its own."
            )
            chain = equate(f"{bound} {title}", Ratio(true, Plus(true, false)), value)
            question = f"Find the {bound} {title}."
            yield Step(why or f"Use Bayes' rule with the {bound} bounds.", chain, question=question)


def _next_m(result: BinaryAccuracy, share: Share, seen: Explanations) -> Section:
    """The section on a quantity's bounds among the next m.

    The right and the wrong results are taken as a single group, on either side of a threshold.
    """
    data = CorrectCounts((share.successes,), (share.n,))
    criterion = Criterion((share.m,), (share.required,))
    proportion = result.proportions[GROUP[share.quantity]]
    diagnosis = pictures.Diagnosis(share.test, data, [""], pictures.SingleGroupRule(), criterion)
    steps = criterion_steps.GroupSteps(diagnosis, 0, proportion, seen)
    opening = prose(
        f"In this section $X$ is {_AMONG[share.quantity]}, with the right ones before $c$."
        f" The required proportion is {decimals.number_text(proportion)}."
    )
    return steps.section(f"{share.test}: {TITLES[share.quantity]}, for the next {share.m}", opening)


def _lead(result: BinaryAccuracy, lead: QuantityLead, seen: Explanations) -> Section:
    """The section on one test's lead over another in a quantity."""
    a, b = (result.share(test, lead.quantity) for test in lead.tests)
    k_a, k_b = end_group(a.successes), end_group(b.successes)
    people: leads.Paired | leads.Independent = leads.Independent(a.n, k_a, b.n, k_b)
    if lead.paired:
        tables = {table.test: table for table in result.tables}
        groups = discordance(result.study, result.plan.rule, tables[a.test], tables[b.test])
        people = groups[GROUP[lead.quantity]]
    difference = lead_steps.GroupDifference("", people, lead.m)
    margin, bounds = (result.lead, lead.at_least) if result.lead else (1, lead.greater)
    meaning = prose(
        f"$D$ is the number that %s gets right, of the next $m = {lead.m}$ of"
        f" {_AMONG[lead.quantity]}, less the number that %s does.",
        *lead.tests,
    )
    steps = (
        *lead_steps.distribution(lead.tests, difference, seen, meaning),
        *(lead_steps.table([difference]) if seen.is_new("table") else ()),
        *lead_steps.tail_bounds([difference], f"D >= {margin}", margin, bounds, seen),
    )
    return Section(f"{a.test} over {b.test}: {TITLES[lead.quantity]}", steps)
