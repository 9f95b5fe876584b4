"""Right-censored times: the orderings of m future lifetimes, by rc-A(n).

Sort the n observations by time, with events before censorings at equal times. Observation j has
r = n - j + 1 people at risk. A censored person's remaining time is exchangeable with that of all
who are still at risk. So all orderings of the past and future times that agree with the data are
equally likely, and they number N = C(n + m, m) times the product of r over the censorings.

A future time is in *interval* j if j is the last observation that it outlives. That interval runs
from observation j to the next event, and interval 0 from the start of the scale. Let T(j) count the
orderings with at least v future times in the intervals from j on. Any k future times all outlive
the first of r people with the probability r / (r + k). Over the events before j those factors would
telescope to a ratio of binomials, were it not for the censorings, whose factors are divided out:

    P(k given times all lie from j on) = C(n - j + k, k) / C(n + k, k) * product of (r + k) / r

with the product over the censorings before j. Inclusion and exclusion over k = v, ..., m then gives
T(j). The signs alternate, so this needs exact arithmetic. For m = 1 it is the published rc-A(n);
for a larger m it is our extension. Without censoring it is Equation (3).

Coolen, F. P. A. and Yan, K. J. (2004). Nonparametric predictive inference with right-censored data.
Journal of Statistical Planning and Inference 126, 25-54.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core import integers, orderings
from npi_exact.core.integers import binomial, exact_quotient, fast_fraction, fast_integer
from npi_exact.core.parsing import as_list
from npi_exact.errors import InputError, short_repr
from npi_exact.progress import tracked

# For each observation in order, whether it is censored.
Flags: TypeAlias = NDArray[np.bool_]
# Going back through the observations, a common divisor is taken out once it has so many bits.
_DIVISOR_BITS = 512


def is_flag_array(flags: Any) -> bool:
    """Whether this is an array or a series of Booleans, none of them missing."""
    is_boolean = getattr(flags, "dtype", None) == np.dtype(bool)
    return is_boolean and flags.ndim == 1 and not np.ma.is_masked(flags)


def parse_flags(censored: Iterable[Any], n: int, whose: str = "the data") -> Flags:
    """A user's `n` flags of censoring, as an array.

    Codings disagree on whether 1 is an event or a censoring, so only Booleans will do.
    """
    flags = censored
    if not is_flag_array(censored):
        for flag in (flags := as_list(censored, "censored")):
            if not isinstance(flag, bool | np.bool_):
                raise InputError(
                    f"censored takes True or False for each time, not {short_repr(flag)}"
                )
    array = np.array(flags, dtype=bool)
    if len(array) != n:
        raise InputError(f"censored has {len(array):,} flags for the {n:,} times of {whose}")
    return array


def last_events(is_censored: Flags) -> NDArray[np.int64]:
    """For j = 0, ..., n: the number of the last event up to observation j, or 0 if there is none.

    That many intervals have ended by then.
    """
    numbers = np.arange(len(is_censored) + 1)
    numbers[1:][is_censored] = 0
    return np.maximum.accumulate(numbers)


def _at_risk_when_censored(is_censored: Flags) -> NDArray[np.int64]:
    """The number at risk, r = n - j + 1, at each censored observation j."""
    return len(is_censored) - np.flatnonzero(is_censored)


def count_orderings(is_censored: Flags, m: int) -> int:
    """N, the number of orderings that agree with the data."""
    factors = integers.product_of(_at_risk_when_censored(is_censored))
    return orderings.count_orderings(len(is_censored), m) * factors


def _coefficients(n: int, m: int, v: int) -> list[int]:
    """For k = v, ..., m: (-1)^(k - v) C(k - 1, v - 1) C(m, k), times C(n + m, m) / C(n + k, k)."""
    return [
        (-1) ** (k - v) * binomial(k - 1, v - 1) * binomial(n + m, m - k) for k in range(v, m + 1)
    ]


class _CensoringFactors(dict[int, tuple[Fraction, list[int]]]):
    """The products of (r + k) / r over the censorings before j, for each of the `sizes` k.

    `self[j]` has the first of them, and whole numbers in the proportions of all. That is much
    quicker than a long fraction for each. Each j continues an earlier one.
    """

    def __init__(self, is_censored: Flags, sizes: Sequence[int]) -> None:
        self[1] = fast_fraction(1), [1] * len(sizes)
        self._is_censored, self._sizes = is_censored, sizes

    def __missing__(self, j: int) -> tuple[Fraction, list[int]]:
        """Extend the nearest earlier products by the censorings between it and j."""
        start = max(known for known in self if known < j)
        first, proportions = self[start]
        censorings = start + np.flatnonzero(self._is_censored[start - 1 : j - 1])
        if len(at_risk := len(self._is_censored) + 1 - censorings):
            products = [integers.product_of(at_risk + k) for k in tracked(self._sizes)]
            first *= fast_fraction(products[0]) / integers.product_of(at_risk)
            proportions = integers.reduced(list(map(mul, proportions, products)))
        self[j] = first, proportions
        return self[j]


class Survivors:
    """`self[j]` is T(j) / N: the probability of at least v future times in the intervals from j."""

    def __init__(self, is_censored: Flags, m: int, v: int) -> None:
        self._n, self._m, self._v = len(is_censored), m, v
        # Without censoring, that is Equation (3) for the last n + 1 - j intervals.
        self._tail = None if is_censored.any() else orderings.Tail(self._n, m, v)
        if self._tail is None:
            self._coefficients = _coefficients(self._n, m, v)
            self._factors = _CensoringFactors(is_censored, range(v, m + 1))

    def __getitem__(self, j: int) -> Fraction:
        n, m = self._n, self._m
        if self._tail is not None:
            return integers.fraction(self._tail[n + 1 - j], self._tail.total)
        if not 1 <= j <= n:
            return Fraction(j < 1)
        # Inclusion and exclusion over k = v, ..., m. The k-th product over the censorings is first
        # * factors[k - v] / factors[0].
        first, factors = self._factors[j]
        terms = zip(range(self._v, m + 1), self._coefficients, factors, strict=True)
        count = sum(
            coefficient * binomial(n - j + k, k) * factor for k, coefficient, factor in terms
        )
        total = orderings.count_orderings(n, m) * factors[0]
        return integers.plain(first * (fast_fraction(count) / total))


def all_survivors(is_censored: Flags, m: int, v: int) -> list[int]:
    """T(j) for j = 0, ..., n + 1.

    Going back from j = n, the k-th term gains r + k at an event, and all terms share the rest: the
    `later` censorings' product of r, and a `divisor` that waits until it is worth dividing by.
    """
    censorings = _at_risk_when_censored(is_censored)
    products = [integers.product_of(censorings + k) for k in range(v, m + 1)]
    terms = list(map(mul, _coefficients(len(is_censored), m, v), products))
    counts, later, divisor = [0], fast_integer(1), fast_integer(1)
    for at_risk, was_censored in enumerate(tracked(is_censored[::-1].tolist()), 1):
        factors = range(at_risk + v, at_risk + m + 1)
        if was_censored:
            later *= at_risk
            total = sum(map(exact_quotient, terms, factors))
        else:
            total = sum(terms)
            terms = list(map(mul, terms, factors))
        counts.append(exact_quotient(total, divisor) * later)
        divisor *= at_risk
        if divisor.bit_length() > _DIVISOR_BITS:
            terms = [exact_quotient(term, divisor) for term in terms]
            divisor = fast_integer(1)
    return [count_orderings(is_censored, m), *reversed(counts)]


class KaplanMeier:
    """`self[j]` is the product of (r - 1) / r over the events up to the event j, or 1 for j = 0.

    Over all observations that product would telescope to (n - j) / n. So it is (n - j) / n, divided
    by the censorings' product of (r - 1) / r, which is `_CensoringFactors` with k = -1.
    """

    def __init__(self, is_censored: Flags) -> None:
        self._n, self._factors = len(is_censored), _CensoringFactors(is_censored, [-1])

    def __getitem__(self, j: int) -> Fraction:
        of_censorings, _ = self._factors[max(j, 1)]
        return integers.plain(fast_fraction(self._n - j) / self._n / of_censorings)
