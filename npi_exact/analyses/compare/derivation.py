"""A comparison, worked through step by step."""

from collections.abc import Iterator
from typing import Any

import sympy

from npi_exact.analyses.compare.group_steps import GroupSteps, probability
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.compare.report import criterion_sentence
from npi_exact.assessment import phrases
from npi_exact.assessment.performance import Performance
from npi_exact.assessment.threshold_forms import values_text
from npi_exact.assessment.verdicts import Verdict
from npi_exact.derivations.derivation import Derivation
from npi_exact.derivations.notation import Times
from npi_exact.derivations.steps import Section, Step
from npi_exact.errors import InputError, shown
from npi_exact.studies.building import Data
from npi_exact.studies.study import Study


def derive(data: Study | Data, **options: Any) -> Derivation:
    """Work through a comparison for one m. The arguments are those of `compare`.

    >>> derivation = derive({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    >>> derivation.sections[-1].steps[0].evaluated()
    [4/9, 4/9, 4/9, 4/9]
    """
    if options.get("arithmetic", "exact") != "exact":
        raise InputError(
            f"a derivation is exact, so arithmetic cannot be {shown(options['arithmetic'])}"
        )
    comparison = compare(data, **options)
    if len(comparison.plan.m) > 1:
        raise InputError(f"a derivation is for one m, not {shown(options['m'])}")
    sections = [part for result in comparison.results for part in _test(comparison, result)]
    sections += [_pair(comparison, verdict) for verdict in comparison.comparisons]
    opening = [*phrases.plan_sentences(comparison.plan), criterion_sentence(comparison)]
    opening += [
        f"Thresholds of {result.test}: {values_text(result.thresholds)}."
        for result in comparison.results
        if result.thresholds
    ]
    return Derivation(comparison, tuple(opening), tuple(sections))


def _test(comparison: Comparison, result: Performance) -> Iterator[Section]:
    groups = [
        GroupSteps(comparison.study, result, group, proportion)
        for group, proportion in enumerate(comparison.proportions)
    ]
    yield from (group.section() for group in groups)
    steps = []
    for bound, equation in zip(
        ("lower", "upper"), (4, 5) if len(groups) == 2 else (13, 14), strict=True
    ):
        events = Times(*(group.event(bound) for group in groups))
        values = Times(*(sympy.Rational(getattr(b, bound)) for b in result.group_bounds))
        joint = probability(bound, "all", r"\text{all}", events)
        reason = f"The groups are independent, so the {bound} probabilities multiply"
        reason += f": Equation ({equation})."
        steps.append(Step(reason, (joint, events, values, sympy.Rational(getattr(result, bound)))))
    yield Section(f"{result.test}: all groups", tuple(steps))


def _pair(comparison: Comparison, verdict: Verdict) -> Section:
    a, b = map(comparison.performance, verdict.tests)
    if b.lower > a.lower:
        a, b = b, a
    strong, lower, upper = (10, 11, 12) if len(a.n) == 2 else (21, 22, 23)

    def test(first: str, second: str, equation: int) -> Step:
        left, right = sympy.Rational(getattr(a, first)), sympy.Rational(getattr(b, second))
        holds = bool(left > right)
        reason = (
            f"The {first} probability of {a.test} is {'' if holds else 'not '}above the {second}"
            f" probability of {b.test}, so Equation ({equation}) {'holds' if holds else 'fails'}."
        )
        return Step(reason, ((sympy.Gt if holds else sympy.Le)(left, right, evaluate=False),))

    steps = [test("lower", "upper", strong)]
    if verdict.indication != "strong":
        steps += [test("lower", "lower", lower), test("upper", "upper", upper)]
    if verdict.better:
        ending = f"That is a {verdict.indication} indication that {a.test} is better than {b.test}."
    else:
        ending = f"Nor is the lower probability of {b.test} the larger, so there is no indication."
    return Section(" against ".join(verdict.tests), (*steps, Step(ending)))
