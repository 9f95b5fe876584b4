"""The usual ways to get a value wrong, each tried against a wrong value."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from npi_exact.errors import InputError
from npi_exact.verify.printed import Printed
from npi_exact.verify.problems import Problem

_CEILINGS: tuple[tuple[str, Callable[[Fraction, int], int]], ...] = (
    ("a float ceiling", lambda share, m: math.ceil(float(share) * m)),
    ("a float ceiling", lambda share, m: math.ceil(Fraction(float(share)) * m)),
    ("a strict ceiling", lambda share, m: math.floor(share * m) + 1),
)
# What sums of doubles, or of exponentials of log-gammas, can be off by.
_FLOAT_NOISE = Fraction(1, 10**11)
_CANCELLATION = "cancellation in 1 - cdf"


def likely_mistake(problem: Problem, printed: Printed) -> str | None:
    """The first mistake, from the most telling, that would give the printed number."""
    if printed.value is None or printed.side:
        return None
    error = abs(printed.value - problem.exact)
    if printed.is_double and error <= _FLOAT_NOISE * problem.exact:
        return "rounding error in floats"
    # An error that is tiny next to 1, but not next to the value.
    cancelled = _FLOAT_NOISE * problem.exact < error <= _FLOAT_NOISE
    if cancelled and printed.value <= 0:
        return _CANCELLATION
    if 0 < problem.exact - printed.value < printed.unit:
        return "truncation in place of rounding"
    for name, value in _wrong_values(problem):
        is_close = printed.is_double and abs(printed.value - value) <= _FLOAT_NOISE * value
        # All small values round to 0, so that they agree with it is no evidence. Likewise for 1.
        is_telling = printed.value not in (0, 1) or printed.value == value
        if is_telling and (is_close or printed.agrees(value)):
            return name
    return _CANCELLATION if cancelled else None


def _wrong_values(problem: Problem) -> Iterator[tuple[str, Fraction]]:
    factors = problem.factors()
    if problem.bound:
        other = {"lower": "upper", "upper": "lower"}[problem.bound]
        swapped = replace(problem, quantity=problem.quantity.replace(problem.bound, other))
        yield "swapped bounds", swapped.exact
        for name, ceiling in _CEILINGS:
            yield name, problem.evaluate(problem.factors(ceiling))
    groups = range(len(factors))
    for moved, step in product([*([group] for group in groups), groups], (1, -1)):
        shifted = [f._replace(k=f.k + step * (group in moved)) for group, f in enumerate(factors)]
        where = "" if len(moved) == len(factors) else f" in group {moved[0] + 1}"
        with suppress(InputError):  # Equation (2) has no interval 0.
            yield f"an off-by-one interval{where}", problem.evaluate(shifted)
