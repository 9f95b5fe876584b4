"""Long integers and fractions, at the speed of GMP."""

import numbers
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, cast

import gmpy2
import numpy as np
from numpy.typing import NDArray

# These return GMP's types. They act as `int` and `Fraction` do, and never reach a user.
binomial: Callable[[int, int], int] = gmpy2.comb
fast_integer: Callable[[int | str], int] = gmpy2.mpz
fast_fraction: Callable[[Fraction | int | str], Fraction] = gmpy2.mpq
# It adds in place, which saves copying a long integer.
mutable_integer: Callable[[int], int] = gmpy2.xmpz
exact_quotient: Callable[[int, int], int] = gmpy2.divexact

# A double holds every integer up to this one.
LARGEST_EXACT_INTEGER = 2**53
# Up to this length, Python's own integers are as quick.
_SHORT_BITS = 600


Integers: TypeAlias = NDArray[np.int64]


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """`Fraction` trusts a Rational to be reduced, and so skips its own quadratic gcd."""

    numerator: int
    denominator: int


def fraction(numerator: int, denominator: int) -> Fraction:
    """The quotient, as a `Fraction` of plain ints."""
    if denominator.bit_length() < _SHORT_BITS:
        return Fraction(int(numerator), int(denominator))
    return plain(gmpy2.mpq(numerator, denominator))


def plain(value: Fraction) -> Fraction:
    """A `Fraction` of plain ints, from any rational in lowest terms."""
    return Fraction(cast(Any, _LowestTerms(int(value.numerator), int(value.denominator))))


def product(a: Fraction, b: Fraction) -> Fraction:
    return plain(fast_fraction(a) * fast_fraction(b))


def product_of(factors: Integers) -> int:
    """The product of positive whole numbers, in pairs: it is quickest for factors of one length."""
    while len(factors) > 1 and factors.max() < 2**31:  # In machine words, while they hold it.
        half = len(factors) // 2
        factors = np.append(factors[:half] * factors[half : 2 * half], factors[2 * half :])
    level = list(map(fast_integer, factors.tolist())) or [fast_integer(1)]
    while len(level) > 1:
        unpaired = level[-1:] if len(level) % 2 else []
        level = [*map(operator.mul, level[::2], level[1::2]), *unpaired]
    return level[0]


def reduced(numbers: Sequence[int]) -> list[int]:
    """The numbers, divided by their greatest common divisor."""
    divisor = gmpy2.gcd(*numbers)
    return [exact_quotient(number, divisor) for number in numbers]


def difference(a: Fraction, b: Fraction) -> Fraction:
    return plain(fast_fraction(a) - fast_fraction(b))


def exceeds(a: Fraction, b: Fraction) -> bool:
    """a > b, by GMP's multiplication, which is far quicker than Python's on long integers."""
    return fast_integer(a.numerator) * b.denominator > fast_integer(b.numerator) * a.denominator


def integer_text(value: int) -> str:
    """An integer's digits. Python's `str` refuses more than 4,300."""
    return str(fast_integer(value))


def digit_count(value: int) -> int:
    """The number of decimal digits, or one more."""
    return int(gmpy2.num_digits(value))


def digit_sum(value: int, width: int) -> int:
    """The sum of an integer's digits of `width` bits."""
    return int(sum(gmpy2.unpack(gmpy2.mpz(value), width)))


def convolve(a: Sequence[int], b: Sequence[int]) -> list[int]:
    """Convolve non-negative integers with one long multiplication (Kronecker substitution).

    >>> [int(term) for term in convolve([1, 2], [3, 4, 0])]
    [3, 10, 8, 0]
    """
    # Each sequence becomes the digits of one integer, lowest first. No term of the product exceeds
    # sum(a) * sum(b), so digits of this many bits never carry.
    width = max(sum(a) * sum(b), sum(a), sum(b), 1).bit_length()
    terms = gmpy2.unpack(gmpy2.pack(list(a), width) * gmpy2.pack(list(b), width), width)
    return [*terms, *[0] * (len(a) + len(b) - 1 - len(terms))]
