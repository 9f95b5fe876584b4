"""A comparison, worked through step by step."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from npi_exact.diagnostic.comparison import Comparison, Verdict, compare
from npi_exact.diagnostic.performance import Performance
from npi_exact.diagnostic.study import Data, Study
from npi_exact.errors import InputError, shown
from npi_exact.symbolic.group_steps import GroupSteps, probability
from npi_exact.symbolic.notation import Times
from npi_exact.symbolic.steps import Section, Step


@dataclass(frozen=True, repr=False)
class Derivation:
    """The `sections` that lead to a `comparison`. Jupyter shows it as mathematics."""

    comparison: Comparison
    sections: tuple[Section, ...]

    def render(self, format: str = "text") -> str:
        """The derivation as `text`, `markdown` or a whole `latex` document."""
        from npi_exact.report.derivations import render

        return render(self, format)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Derivation of {repr(self.comparison)[1:-1]}>"

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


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
    if len(comparison.setting.sizes) > 1:
        raise InputError(f"a derivation is for one m, not {shown(options['m'])}")
    sections = [part for result in comparison.results for part in _test(comparison, result)]
    sections += [_pair(comparison, verdict) for verdict in comparison.comparisons]
    return Derivation(comparison, tuple(sections))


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
