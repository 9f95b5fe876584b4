"""Two tests side by side: the inequalities that give the indication."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations

from npi_exact.derivations.notation import Above, NotAbove
from npi_exact.derivations.steps import Section, Step
from npi_exact.diagnosis.arithmetic import AnyBounds
from npi_exact.diagnosis.equations import Bound, indication
from npi_exact.formulas.equations import Expr


def compared(left: Fraction, right: Fraction) -> Expr:
    """Whichever holds of left > right and left <= right."""
    return (Above if left > right else NotAbove)(left, right)


def pairs(
    bounds: Mapping[str, AnyBounds], groups: int, noun: str = "probability"
) -> Iterator[Section]:
    """A section for each pair of tests."""
    for a, b in combinations(bounds, 2):
        yield Section(
            f"{a} against {b}", tuple(verdict({a: bounds[a], b: bounds[b]}, groups, noun))
        )


def verdict(
    bounds: Mapping[str, AnyBounds], groups: int, noun: str = "probability"
) -> Iterator[Step]:
    """From two tests' bounds on a probability, an area or a volume."""
    a, b = sorted(bounds, key=lambda test: bounds[test].lower, reverse=True)
    strong, lower, upper = (10, 11, 12) if groups <= 2 else (21, 22, 23)

    def inequality(of_a: Bound, of_b: Bound, equation: int, question: str = "") -> Step:
        left, right = getattr(bounds[a], of_a), getattr(bounds[b], of_b)
        verb, outcome = ("is", "holds") if left > right else ("is not", "fails")
        reason = (
            f"The {of_a} {noun} of {a} {verb} above the {of_b} of {b}, so"
            f" Equation ({equation}) {outcome}."
        )
        return Step(reason, (compared(left, right),), question=question)

    by = "" if noun == "probability" else f", by the {noun}"
    question = f"Is either test better{by}? How strong is the indication?"
    yield inequality("lower", "upper", strong, question)
    strength = indication(bounds[a], bounds[b])
    if strength != "strong":
        yield inequality("lower", "lower", lower)
        yield inequality("upper", "upper", upper)
    if strength == "none":
        yield Step(f"Nor is the lower {noun} of {b} the larger, so there is no indication.")
    else:
        yield Step(f"That is a {strength} indication that {a} is better than {b}{by}.")
