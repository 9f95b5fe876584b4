"""A promise, worked through: its proportion reaches the probability, and the next one does not."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias

from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.rows import papers_criterion, values_text
from npi_exact.analyses.promise.mathematics import Promise, Promises, promise
from npi_exact.analyses.reporting import methods
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.symbolic.derivations import criterion_steps, derivation
from npi_exact.symbolic.derivations.notation import compared
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph
from npi_exact.symbolic.derivations.steps import Section, Step, prefixed

_ByProportion: TypeAlias = Callable[[Fraction], Comparison[Fraction]]
_MOST_LISTED = 20


def derive(study: Study, *, probability: Any, **options: Any) -> derivation.Derivation:
    """Derive each test's bounds at one proportion in full, and then find its promise."""
    result, seen = promise(study, probability=probability, **options), Explanations()
    npi_alone: dict[str, Any] = options | {"held_out": False}

    @cache
    def at(proportion: Fraction) -> Comparison[Fraction]:
        return compare(study, proportions=proportion, **npi_alone)

    sections: list[Section] = []
    for promised in result.results:
        # The proportion that is worked in full owes nothing to the answer, so it gives no hint.
        m = max(promised.performance.m)
        proportion = Fraction(m // 2 + 1, m)
        row = at(proportion).performance(promised.performance.test)
        trial = f"Start with the proportion {number_text(proportion)}."
        diagnosis = Diagnosis.of(result.plan, row, papers_criterion(row).required)
        sections += criterion_steps.groups(diagnosis, [proportion for _ in row.m], seen, trial)
        sections.append(criterion_steps.all_groups(diagnosis, seen))
        sections.append(
            Section(f"{row.test}: the promise", tuple(_largest(result, promised, at, seen)))
        )
    aim = (
        "Wanted: the largest proportion of every group's m future individuals that is correctly"
        f" classified with a lower probability of at least {number_text(result.probability)}."
    )
    opening = *methods.plan_sentences(result.plan), aim
    return derivation.derivation_of(result, "What proportion can be promised?", opening, sections)


def _thresholds(row: Performance[Fraction], at: _ByProportion) -> str:
    """A test's thresholds for every proportion, which a reader needs in order to try others.

    It lists them all, so as to give no hint of the answer.
    """
    if row.method != "lower":
        return ""
    rule = "Thresholds are chosen afresh for each proportion, to maximise the lower probability."
    if max(row.m) > _MOST_LISTED:
        return rule
    proportions = sorted({Fraction(v, m) for m in row.m for v in range(1, m + 1)})
    runs = groupby(
        proportions, lambda proportion: values_text(at(proportion).performance(row.test).thresholds)
    )
    cuts = (f"at {cut} up to the proportion {number_text(max(run))}" for cut, run in runs)
    return f"{rule} {row.test} is cut {'; then '.join(cuts)}."


def _largest(
    result: Promises, promise: Promise, at: _ByProportion, seen: Explanations
) -> Iterator[Step]:
    """The steps that show that the promised proportion will do, and that the next will not."""
    row, level = promise.performance, result.probability
    reached = promise.proportion or Fraction(0)
    question = paragraph(
        _thresholds(row, at), f"What is the most that can be promised for {row.test}?"
    )
    reason = "Proportions matter only through the required counts, so try those in turn."
    yield Step(reason, question=question)

    def trial(words: str, proportion: Fraction, performance: Performance[Fraction]) -> Step:
        cut = (
            f", with the cut at {values_text(performance.thresholds)}"
            if performance.thresholds
            else ""
        )
        lower, _ = criterion_steps.in_brief(
            Diagnosis.of(result.plan, performance, papers_criterion(performance).required), seen
        )
        return replace(prefixed(f"{words} {number_text(proportion)}{cut}.", lower), question="")

    if reached:
        yield trial("Take the proportion", reached, row)
        yield Step(
            f"The lower probability reaches {number_text(level)}.", (compared(level, row.lower),)
        )
    if reached < 1:
        proportion = min(Fraction(math.floor(reached * m) + 1, m) for m in row.m)
        harder = at(proportion).performance(row.test)
        yield trial("The next proportion is" if reached else "The least is", proportion, harder)
        yield Step("That falls short, as larger ones do.", (compared(level, harder.lower),))
    if reached:
        yield Step(f"So the most that {row.test} can promise is {number_text(reached)}.")
    else:
        yield Step(f"So {row.test} can promise nothing.")
    yield from criterion_steps.optimism_warning(row.method, row.held_out, seen)
