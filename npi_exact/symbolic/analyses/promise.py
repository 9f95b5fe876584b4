"""A promise, worked through: its proportion reaches the probability, and the next one does not."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from npi_exact.analyses import phrases
from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.performance import values_text
from npi_exact.analyses.promise.mathematics import Promise, Promises, promise
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.symbolic.derivations import criterion_steps, derivation
from npi_exact.symbolic.derivations.notation import compared
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.derivations.sentences import Explanations
from npi_exact.symbolic.derivations.steps import Section, Step, prefixed


def derive(study: Study, *, probability: Any, **options: Any) -> derivation.Derivation:
    result, seen = promise(study, probability=probability, **options), Explanations()
    sections: list[Section] = []
    for found in result.results:
        row = found.performance
        share = found.proportion or Fraction(1, max(row.m))
        trial = f"Try the proportion {number_text(share)}."
        diagnosis = Diagnosis.of(result.plan, row, row.required)
        sections += criterion_steps.groups(diagnosis, [share for _ in row.m], seen, trial)
        caution = criterion_steps.optimism_warning(row.method, row.held_out, seen)
        sections.append(criterion_steps.all_groups(diagnosis, seen, *caution))
        steps = _largest(result, found, share, options, seen)
        sections.append(Section(f"{row.test}: the promise", tuple(steps)))
    aim = (
        "Wanted: the largest proportion of every group's m future individuals that is correctly"
        f" classified with a lower probability of at least {number_text(result.probability)}."
    )
    opening = *phrases.plan_sentences(result.plan), aim
    return derivation.derivation_of(result, "What proportion can be promised?", opening, sections)


def _largest(
    result: Promises, found: Promise, tried: Fraction, options: dict[str, Any], seen: Explanations
) -> Iterator[Step]:
    """The questions are the same whether or not the proportion that was `tried` is reached."""
    row, level = found.performance, result.probability
    reason = f"The lower probability reaches {number_text(level)}."
    conclusion = f"So the most that {row.test} can promise is {number_text(tried)}."
    if found.proportion is None:
        reason = "Even one right in each group falls short."
        conclusion = f"So {row.test} can promise nothing."
    yield Step(reason, (compared(level, row.lower),), question="Can this proportion be promised?")
    if tried < 1:
        share = min(Fraction(math.floor(tried * m) + 1, m) for m in row.m)
        harder = compare(result.study, proportions=share, **options).performance(row.test)
        cut = f", with the cut at {values_text(harder.thresholds)}" if harder.thresholds else ""
        trial = f"Now try the proportion {number_text(share)}{cut}."
        reason = (
            "It is the next that asks for more. Correctly classified in the data:"
            f" {phrases.counts(harder.correct, harder.n)}. The steps are the same."
        )
        lower, _ = criterion_steps.product(Diagnosis.of(result.plan, harder, harder.required), seen)
        question = "Find the lower probability. Can that be promised?"
        yield prefixed(trial, replace(lower, reason=reason, question=question))
        yield Step("That falls short, as larger ones do.", (compared(level, harder.lower),))
    yield Step(conclusion)
