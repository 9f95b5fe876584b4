"""Whether someone's answer to one problem is right, and if not, the likely mistake."""

import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain, product
from typing import Literal, NamedTuple

from npi_exact.core.decimals import for_people, round_ratio
from npi_exact.core.integers import fast_fraction
from npi_exact.core.parsing import DECIMAL, Number, exact, exact_or_infinite, whole
from npi_exact.data.readings import MISSING, SIDES
from npi_exact.errors import InputError, short_repr
from npi_exact.thresholds.methods import GroupCounts
from npi_exact.verify.quantities.criterion import misread
from npi_exact.verify.quantities.quantity import Optima
from npi_exact.verify.reference_values import Problem, StoredProblem

_DOUBLE_DIGITS = 15
# What a few correctly rounded operations, such as a product over the groups, can lose.
_DOUBLE_ULPS = 4
_SMALLEST_FULL_DOUBLE = Fraction(sys.float_info.min)
_LONGEST_EXPONENT = 6
_FRACTION = re.compile(r"-?\d+/0*[1-9]\d*", re.ASCII)
NO_NUMBER = "no number"
# What sums of doubles, or of exponentials of log-gammas, can be off by.
_FLOAT_NOISE = fast_fraction("1/100000000000")
_CANCELLATION = "cancellation in 1 - cdf"
_ROUNDING = "rounding error in floats"
_FEW_DIGITS = "too few digits for the tolerance"
_TRUNCATION = "truncation in place of rounding"
# Each of a quantity's own mistakes works the row out anew, which past this takes seconds.
_LONGEST_BITS = 200_000


@dataclass(frozen=True)
class Printed:
    """A number as someone printed it, which also tells how precise it claims to be.

    `value` is None for an empty cell, NA, NaN or an infinity.

    `unit` is the worth of the last digit shown.
    `side` is -1 for a claim such as `<0.001`, and 1 for `>0.999`.
    """

    text: str
    value: Fraction | None
    unit: Fraction = Fraction(0)
    is_double: bool = False
    side: int = 0

    @property
    def is_bare(self) -> bool:
        """0, 1.0 and the like have lost their trailing zeros, so do not tell their precision."""
        is_whole = self.value is not None and self.value.denominator == 1
        return is_whole and self.unit >= Fraction(1, 10)

    def agrees(self, true: Fraction) -> bool:
        """Whether it is the `true` value, as far as its digits show."""
        if self.value is None:
            return False
        if self.side:
            return (true - self.value) * self.side > 0
        slack = self.unit / 2
        if self.is_double:
            slack += _DOUBLE_ULPS * Fraction(math.ulp(float(true)))
        return abs(self.value - true) <= slack


@dataclass(frozen=True)
class Agreement:
    """When a number is right: within a tolerance if there is one, or else to the digits shown."""

    relative: Fraction | None = None
    absolute: Fraction | None = None

    def holds(self, printed: Printed, true: Fraction) -> bool:
        true = fast_fraction(true)
        if self.relative is None and self.absolute is None:
            return printed.agrees(true)
        if printed.value is None or printed.side:
            return False
        if self.relative and 0 <= true < _SMALLEST_FULL_DOUBLE and _has_underflowed(printed.value):
            return True
        return abs(printed.value - true) <= self.error(true)

    def error(self, true: Fraction) -> Fraction:
        """What the tolerances allow."""
        return max(self.absolute or Fraction(0), (self.relative or 0) * abs(true))


def _has_underflowed(value: Fraction) -> bool:
    """Whether it is a double that is too small to have all its digits."""
    return value == 0 or (0 < value <= _SMALLEST_FULL_DOUBLE and float(value) > 0)


def parse_tolerance(value: Number, name: str) -> Fraction:
    if not 0 <= (number := exact(value, name)) < 1:
        raise InputError(f"{name} must lie in [0, 1), not {short_repr(value)}")
    return number


def parse_printed(text: str, doubles: bool = True) -> Printed:
    """Read a decimal, a fraction, a percentage, or a claim such as `<0.001`.

    With `doubles`, a decimal of 15 or more digits may be a double written out, and is then allowed
    a double's rounding errors.
    """
    cleaned = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if text.casefold() in MISSING or cleaned.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        return Printed(text, None)
    if _FRACTION.fullmatch(cleaned):
        return Printed(text, fast_fraction(cleaned))
    side = SIDES.get(cleaned[0], 0)
    is_percent = cleaned.endswith("%")
    cleaned = cleaned[abs(side) :].removesuffix("%").strip()
    match = DECIMAL.fullmatch(cleaned)
    if not match or len((match["exponent"] or "").lstrip("+-0")) > _LONGEST_EXPONENT:
        raise InputError(f"{short_repr(text)} is not a decimal or a fraction within range")
    sign, digits, exponent = Decimal(cleaned).as_tuple()
    unit = fast_fraction(10) ** int(exponent)
    value = (-1) ** sign * fast_fraction("".join(map(str, digits))) * unit
    scale = 100 if is_percent else 1
    if side or is_percent:
        return Printed(text, value / scale, Fraction(0) if side else unit / scale, side=side)
    double = float(cleaned)
    could_be_double = math.isfinite(double) and abs(Fraction(double) - value) <= unit / 2
    # Python's shortest form may be a little further from its double than the digits suggest.
    could_be_double |= Decimal(repr(double)) == Decimal(cleaned)
    is_full_length = len(digits) >= _DOUBLE_DIGITS or 0 < double < _SMALLEST_FULL_DOUBLE
    return Printed(text, value, unit, doubles and is_full_length and could_be_double)


def with_shared_precision(numbers: Iterable[Printed]) -> list[Printed]:
    """Give a bare 0 or 1 the precision of the table's most precise decimal."""
    numbers = list(numbers)
    decimals = [number for number in numbers if number.unit and not number.is_bare]
    is_double = not decimals or any(number.is_double for number in decimals)
    unit = Fraction(0) if is_double else min(number.unit for number in decimals)
    return [
        replace(number, unit=unit, is_double=is_double) if number.is_bare else number
        for number in numbers
    ]


class Suspects(NamedTuple):
    """The mistakes that give a wrong number, from the most telling, and all that could alter it."""

    explaining: Sequence[str] = ()
    possible: Iterable[str] = ()


def suspects(problem: Problem | StoredProblem, printed: Printed, agreement: Agreement) -> Suspects:
    """The mistakes that would give this wrong number, and all that could affect the problem."""
    if printed.value is None or printed.side:
        return Suspects()
    exact = fast_fraction(problem.exact)
    error = abs(printed.value - exact)
    possible = set() if problem.is_count else {_ROUNDING, _CANCELLATION, _FEW_DIGITS, _TRUNCATION}
    if printed.is_double and error <= _FLOAT_NOISE * abs(exact):
        return Suspects([_ROUNDING], possible)
    # An error that is tiny next to 1, but not next to the value.
    cancelled = _FLOAT_NOISE * abs(exact) < error <= _FLOAT_NOISE
    if cancelled and printed.value <= 0:
        return Suspects([_CANCELLATION], possible)
    # Work the problem out anew under each usual mistake, and see which gives this number.
    mistaken = [(name, value) for name, value in wrong_values(problem) if value != exact]
    names = [name for name, value in mistaken if value == printed.value]
    if not problem.is_count:
        if printed.agrees(exact):
            names.append(_FEW_DIGITS)
        elif 0 < exact - printed.value < printed.unit:
            names.append(_TRUNCATION)
        # All small values round to 0, so that they agree with it is no evidence. Likewise for 1.
        for name, value in mistaken if printed.value not in (0, 1) else ():
            is_close = printed.is_double and abs(printed.value - value) <= _FLOAT_NOISE * abs(value)
            if is_close or agreement.holds(printed, value):
                names.append(name)
        if cancelled:
            names.append(_CANCELLATION)
    return Suspects(list(dict.fromkeys(names)), possible | {name for name, _ in mistaken})


def causes(failures: Sequence[Suspects]) -> dict[str, int]:
    """The mistakes that explain most of the failures that they could affect, and how many.

    The one that explains the most comes first. The next is judged on the failures that are left.
    """
    counts: dict[str, int] = {}
    # Among many failures, a few match some mistake by chance.
    least = len(failures) / 10
    while True:
        explained = Counter(name for failure in failures for name in failure.explaining)
        affected = Counter(name for failure in failures for name in failure.possible)
        for name, count in explained.most_common():
            if 2 * count > affected[name] and count >= least:
                counts[name] = count
                failures = [failure for failure in failures if name not in failure.explaining]
                break
        else:
            return counts


def wrong_values(problem: Problem | StoredProblem) -> Iterator[tuple[str, Fraction]]:
    """Each usual mistake's name, and the value that it gives. A large problem has none."""
    if isinstance(problem, StoredProblem):
        return
    quantity, inputs = problem.quantity, problem.inputs
    if problem.bits > _LONGEST_BITS or problem.largest_m > quantity.largest_m:
        return
    # A mistake may lead to inputs that have no value.
    with suppress(InputError):
        for name, changed in misread(inputs):
            yield name, quantity.exact(**inputs | changed)
    with suppress(InputError):
        yield from quantity.mistakes(**inputs)


class Answer(NamedTuple):
    """A `value` and, for a search, any `correct` counts and `thresholds`, as they were typed."""

    value: Printed
    correct: Sequence[str] = ()
    thresholds: Sequence[str] = ()


@dataclass(frozen=True)
class Fault:
    """What was `printed` for a `part` of an answer, and what was `expected` there.

    `exact` is the row's value.
    """

    part: Literal["value", "correct", "thresholds"]
    printed: str
    expected: str
    exact: Fraction
    likely_mistake: str | None


def fault_in(
    answer: Answer, problem: Problem | StoredProblem, agreement: Agreement
) -> Fault | None:
    """The first part of the answer that is wrong, if any is."""
    exact, optima = problem.exact, problem.optima
    right_values, fault = [exact], None
    if optima:
        theirs, fault = _judge_search(answer, optima, exact)
        right_values = list(map(optima.value, {*optima.known, *theirs}))
    values = chain(right_values, _close_calls(problem, agreement))
    if problem.is_count:
        is_right = not answer.value.side and any(answer.value.value == x for x in values)
    else:
        is_right = any(agreement.holds(answer.value, value) for value in values)
    if is_right:
        return fault
    mistake = NO_NUMBER if answer.value.value is None else None
    return Fault("value", answer.value.text, value_text(exact), exact, mistake)


def _close_calls(problem: Problem | StoredProblem, agreement: Agreement) -> Iterator[Fraction]:
    """Further right values, as a comparison that is within the tolerance may go either way."""
    if isinstance(problem, StoredProblem) or not (agreement.relative or agreement.absolute):
        return
    quantity, inputs = problem.quantity, problem.inputs
    if quantity.leeway:
        least, most = quantity.leeway(agreement.error, **inputs)
        yield from map(Fraction, range(least, most + 1))
    for key, sign in product(
        (column.keyword for column in quantity.inputs if column.is_target), (-1, 1)
    ):
        with suppress(InputError):  # The target may leave its range.
            yield quantity.exact(
                **inputs | {key: inputs[key] + sign * agreement.error(inputs[key])}
            )


def value_text(value: Fraction) -> str:
    """An exact value to 17 significant digits, which is more than a double has."""
    if value < 0:
        return f"-{value_text(-value)}"
    if value < 1:
        return for_people(value, 17)
    return str(value if value.denominator == 1 else round_ratio(*value.as_integer_ratio(), 17))


def _judge_search(
    answer: Answer, optima: Optima, exact: Fraction
) -> tuple[list[GroupCounts], Fault | None]:
    """The counts of the optima that the answer names, and what in it is no optimum.

    Counts and thresholds are judged apart, since a table may keep ours for one of them.
    """
    named_optima, faults = [], []
    part: Literal["correct", "thresholds"]
    for part, typed, ours, judge in (
        ("correct", answer.correct, optima.known[0], _best_counts),
        ("thresholds", answer.thresholds, optima.thresholds, _counts_of_best_thresholds),
    ):
        if not any(typed):
            continue
        try:
            counts = judge(optima, typed) if len(typed) == len(ours) else None
        except InputError:  # NA, say: what a search gave is wrong, and no bad input.
            counts = None
        if counts is None:
            expected = ", ".join(map(str, ours))
            faults.append(Fault(part, ", ".join(typed), expected, exact, "not an optimum"))
        else:
            named_optima.append(counts)
    return named_optima, faults[0] if faults else None


def _best_counts(optima: Optima, typed: Sequence[str]) -> GroupCounts | None:
    """The typed counts, if some optimum has them."""
    counts = tuple(whole(text, "a count", least=0) for text in typed)
    return counts if optima.has_counts(counts) else None


def _counts_of_best_thresholds(optima: Optima, typed: Sequence[str]) -> GroupCounts | None:
    """The counts at the typed thresholds, if those are an optimum."""
    return optima.counts_if_best([exact_or_infinite(t.replace(",", "."), "it") for t in typed])
