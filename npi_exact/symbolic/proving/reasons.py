"""What a written proof has to say, and a checked one does not keep."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy

from npi_exact.symbolic.proving import regions, terms
from npi_exact.symbolic.proving.checker import Claim, Goal, Lemma
from npi_exact.symbolic.proving.regions import OutOfReach
from npi_exact.symbolic.proving.terms import Term

_CONVENTIONS: list[tuple[Any, Callable[..., Any], str]] = [
    (
        sympy.binomial,
        lambda a, b: (b < 0) | ((a >= 0) & (a < b)),
        "A binomial coefficient is 0 if its lower index is negative, or exceeds an upper index"
        " that is not.",
    ),
    (
        sympy.binomial,
        lambda a, b: (a < 0) & (b >= 0),
        "With a negative upper index a and b >= 0, C(a, b) is a(a - 1)...(a - b + 1)/b!.",
    ),
    (
        sympy.Tuple,
        lambda _, first, last: last < first - 1,
        "In the claim and its factors, a reversed sum from a to b < a is minus the sum from b + 1"
        " to a - 1.",
    ),
    (
        sympy.Pow,
        lambda base, exponent: bool(base.free_symbols and exponent.free_symbols),
        "A power is split into cases by the signs of its base's linear factors, with 0**0 = 1. So"
        " in a total, each base with a variable is at least 1.",
    ),
    (
        sympy.Product,
        lambda *_: True,
        "An empty product is 1. Any other is taken one linear factor at a time: a factor without"
        " the index gives a power, and one with it gives consecutive integers, whose product is 0"
        " or, up to sign, a quotient of factorials.",
    ),
]


def conventions(claims: Sequence[Claim]) -> Iterator[str]:
    """The sentences on the conventions that may matter somewhere in the claims' ranges."""
    for kind, condition, text in _CONVENTIONS:
        if any(
            _is_ever_met(claim, condition(*node.args), limits)
            for claim in claims
            for side in (claim.left, claim.right)
            for node, limits in _nodes(side, ())
            if isinstance(node, kind)
        ):
            yield text


def has_multiple_sum(goal: Claim | Goal) -> bool:
    """Whether a goal has a sum inside another, or a product of sums.

    Those of a claim count too: they may cancel as it is read, with their indices exchanged.
    """
    if isinstance(goal, Goal):
        return any(term.depth > 1 for term in goal.terms)
    return any(
        (isinstance(node, sympy.Sum) and (len(node.limits) > 1 or node.function.has(sympy.Sum)))
        or (node.is_Mul and sum(factor.has(sympy.Sum) for factor in node.args) > 1)
        or (node.is_Pow and node.base.has(sympy.Sum))
        for side in (goal.left, goal.right)
        for node, _ in _nodes(side, ())
    )


def exchanges(lemma: Lemma, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The parts of multiple sums whose indices are exchanged as a lemma is taken from a goal.

    Each is given before and after. The normal form does this silently: a square less a triangle
    leaves the other triangle, which it then writes as its mirror image.
    """
    total = (
        summand if lemma.x is None else summand.summed_over(lemma.x) for summand in lemma.summands
    )
    for taken in (term for term in terms.normal_form(goal.region, total) if term.depth > 1):
        similar = [term for term in goal.terms if term.similarity == taken.similarity]
        for part in terms.overlaid(goal.region, similar, taken.scaled(-1)):
            before = part._replace(domain=regions.essential(part.domain, goal.region))
            match terms.normal_form(goal.region, [before]):
                case [after] if after.depth == before.depth and after != before:
                    yield before, after


def _nodes(node: Any, around: tuple[Any, ...]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Each part, with the limits of the sums and products around it."""
    if not isinstance(node, sympy.Tuple):
        yield node, around
    if isinstance(node, sympy.Sum | sympy.Product):
        for place, limits in enumerate(node.limits, 1):
            yield limits, node.limits[place:] + around
        yield from _nodes(node.function, node.limits + around)
    else:
        for part in node.args:
            yield from _nodes(part, around)


def _is_ever_met(claim: Claim, condition: Any, limits: tuple[Any, ...]) -> bool:
    """Whether a condition may hold somewhere in a claim's region, within these sums' limits.

    It counts the times that the condition holds, as a sum of its indicator. If that cannot be read,
    the answer is yes.
    """
    indicator = sympy.Piecewise((1, condition), (0, True))
    times = sympy.Sum(indicator, *limits) if limits else indicator
    try:
        cases = claim.reader.cases(times, claim.region, {})
        return any(terms.normal_form(part, value) for part, value in cases)
    except OutOfReach:
        return True
