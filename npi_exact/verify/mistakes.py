"""The usual ways to get a value wrong, each tried against a wrong value."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from npi_exact.arithmetic.integers import fast_fraction
from npi_exact.errors import InputError
from npi_exact.verify.printed import Agreement, Printed
from npi_exact.verify.problems import Problem

NO_NUMBER = "no number"
# What sums of doubles, or of exponentials of log-gammas, can be off by.
_FLOAT_NOISE = fast_fraction("1/100000000000")
_CANCELLATION = "cancellation in 1 - cdf"
# Each of a quantity's own mistakes works the row out anew, which past this takes seconds.
_LONGEST_BITS = 200_000


def likely_mistake(problem: Problem, printed: Printed, agreement: Agreement) -> str | None:
    """The first mistake, from the most telling, that would give the printed number."""
    if printed.value is None:
        return NO_NUMBER
    if printed.side:
        return None
    exact = fast_fraction(problem.exact)
    error = abs(printed.value - exact)
    if printed.is_double and error <= _FLOAT_NOISE * abs(exact):
        return "rounding error in floats"
    # An error that is tiny next to 1, but not next to the value.
    cancelled = _FLOAT_NOISE * abs(exact) < error <= _FLOAT_NOISE
    if cancelled and printed.value <= 0:
        return _CANCELLATION
    mistaken = list(wrong_values(problem))
    named = next((name for name, value in mistaken if value == printed.value), None)
    if named or problem.quantity.is_count:
        return named
    if printed.agrees(exact):
        return "too few digits for the tolerance"
    if 0 < exact - printed.value < printed.unit:
        return "truncation in place of rounding"
    # All small values round to 0, so that they agree with it is no evidence. Likewise for 1.
    for name, value in mistaken if printed.value not in (0, 1) else ():
        is_close = printed.is_double and abs(printed.value - value) <= _FLOAT_NOISE * abs(value)
        if is_close or agreement.holds(printed, value):
            return name
    return _CANCELLATION if cancelled else None


def wrong_values(problem: Problem) -> Iterator[tuple[str, Fraction]]:
    # A mistake may lead to inputs that have no value.
    with suppress(InputError):
        if problem.bits <= _LONGEST_BITS and problem.largest_m <= problem.quantity.largest_m:
            yield from problem.quantity.mistakes(**problem.inputs)
