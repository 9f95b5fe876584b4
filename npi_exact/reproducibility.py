"""The NPI probability that a repeat of a hypothesis test reaches the same decision.

Every test is exact and one-sided, at the `level` 0.025 by default. The repeat has `m` values in
each sample, by default as many as were observed. The test of tied data is conditional on their
ties, with midranks. The repeat's test is that for untied data.

References
----------
Coolen, F. P. A. and Bin Himd, S. (2014). Nonparametric predictive inference for reproducibility of
basic nonparametric tests. Journal of Statistical Theory and Practice 8, 591-618.

Coolen, F. P. A. and Alqifari, H. N. (2018). Nonparametric predictive inference for reproducibility
of two basic tests based on order statistics. Revstat 16, 167-185.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from npi_exact import limits
from npi_exact.core import equations, rejections, tied_ranks
from npi_exact.core.bounds import Bounds
from npi_exact.core.concordance import SortedGroup, half_pairs
from npi_exact.core.criterion import comma_list
from npi_exact.core.integers import fraction
from npi_exact.core.observations import NumberArray, common_dtype, sorted_observations
from npi_exact.core.orderings import Tail
from npi_exact.core.parsing import Number, inside_unit_interval, whole
from npi_exact.core.row import Row, on_first_use
from npi_exact.errors import InputError, listed

__all__ = ["Reproducibility", "binomial", "precedence", "rank_sum", "signed_rank"]


@dataclass(frozen=True, eq=False, repr=False)
class Reproducibility(Row):
    """A hypothesis test on the data, and what a repeat of it would find.

    Attributes
    ----------
    statistic : Fraction
        Of the data. A tie counts half.
    critical : int, Fraction or None
        The least attainable statistic at which the test on the data rejects, which ties can make
        a half. None if it never does.
    rejected : bool
        Whether the statistic reaches that.
    bounds : Bounds
        On the repeat's reaching the same decision: the reproducibility probability.
    future_critical : int or None
        The critical value of the repeat.
    rejection : Bounds
        On the repeat's rejecting.
    """

    statistic: Fraction
    future_critical: int | None
    rejection: Bounds
    _find_critical: Callable[[], int | Fraction | None]
    _clear_decision: bool | None

    @on_first_use
    def critical(self) -> int | Fraction | None:
        # A large study's own null distribution can cost far more than a small repeat.
        value = self._find_critical()
        return int(value) if value is not None and value.denominator == 1 else value

    @on_first_use
    def rejected(self) -> bool:
        if self._clear_decision is not None:
            return self._clear_decision
        return self.critical is not None and self.statistic >= self.critical

    @property
    def bounds(self) -> Bounds:
        return self.rejection if self.rejected else self.rejection.complement()

    def __repr__(self) -> str:
        shown = f"statistic={self.statistic}, rejected={self.rejected}, bounds={self.bounds!r}"
        return f"Reproducibility({shown})"


def _result(
    statistic: Fraction,
    sizes: tuple[Any, Any],
    critical_value: Callable[[Any], int],
    largest: Callable[[Any], int],
    rejection: Callable[[int], Bounds],
    is_clear: bool | None = None,
    tied_critical_value: Callable[[], Fraction | None] | None = None,
) -> Reproducibility:
    """A test's result for the `sizes` n and m, from the functions that make up the test.

    `critical_value` and `largest` take a size, and give the least statistic that rejects and the
    most there can be. `rejection` takes a critical value. `is_clear` is the observed decision, if
    that is known without a critical value. Tied data have their own, from `tied_critical_value`.
    """
    (n, m), critical = sizes, cache(critical_value)

    def attainable(size: Any) -> int | None:
        return critical(size) if critical(size) <= largest(size) else None

    observed = tied_critical_value or partial(attainable, n)
    return Reproducibility(statistic, attainable(m), rejection(critical(m)), observed, is_clear)


def binomial(
    successes: int, n: int, *, p: Number = "1/2", level: Number = 0.025, m: int | None = None
) -> Reproducibility:
    """Is the probability of success above `p`? This is the sign test, and a quantile test.

    Parameters
    ----------
    successes, n : int
        The successes observed, and the trials.
    p : number, default 1/2
        The probability of success under the null hypothesis.
    level : number, default 0.025
        The one-sided level of significance.
    m : int, optional
        The trials of the repeat. By default n.

    Returns
    -------
    Reproducibility
        Its statistic is the number of successes.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.reproducibility.binomial(15, 20, level=0.05)
    >>> result.critical, result.rejected, result.bounds.lower
    (15, True, Fraction(1, 2))
    """
    n = whole(n, "n", least=1)
    successes, m = whole(successes, "the successes", 0, n), whole(n if m is None else m, "m", 1)
    null, alpha = inside_unit_interval(p, "p"), inside_unit_interval(level, "the level")
    limits.check_binomial_test(max(n, m), null.denominator)

    def critical(size: int) -> int:
        return next(islice(rejections.binomial_critical_values(null, alpha), size, None))

    def rejection(least: int) -> Bounds:
        tail = Tail(n, m, least)
        return Bounds(*(fraction(tail[k], tail.total) for k in equations.end_group(successes)))

    return _result(Fraction(successes), (n, m), critical, int, rejection)


def rank_sum(
    x: Iterable[Number],
    y: Iterable[Number],
    *,
    level: Number = 0.025,
    m: int | tuple[int, int] | None = None,
) -> Reproducibility:
    """Does Y tend to exceed X? This is the test of Wilcoxon, Mann and Whitney.

    Parameters
    ----------
    x, y : iterable of numbers
        The two samples.
    level : number, default 0.025
        The one-sided level of significance.
    m : int or (int, int), optional
        The size of both future samples, or of each. By default the observed sizes.

    Returns
    -------
    Reproducibility
        Its statistic is the number of pairs with X < Y.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.reproducibility.rank_sum(range(1, 6), range(6, 11), level=0.05)
    Reproducibility(statistic=25, rejected=True, bounds=Bounds(lower=1/4, upper=1))
    """
    (first, second), n, sizes = _two_samples(x, y, m)
    alpha = inside_unit_interval(level, "the level")
    limits.check_rank_sum(n, sizes)
    statistic = _pairs_in_order(first, second)

    def critical(size: tuple[int, ...]) -> int:
        limits.check_rank_sum_null(size)
        return rejections.rank_sum_critical_value(size, alpha)

    def tied_critical() -> Fraction | None:
        limits.check_tied_rank_sum(n, sum(tied_ranks.rank_sum_scores(ties, n)[0][-min(n) :]))
        return tied_ranks.rank_sum_critical_value(ties, n, alpha)

    rejection, ties = partial(rejections.rank_sum, first, second, sizes), _ties(first, second)
    is_clear = tied_ranks.clear_rank_sum_decision(statistic, ties, n, alpha)
    tied = tied_critical if len(ties) < sum(n) else None
    return _result(statistic, (n, sizes), critical, math.prod, rejection, is_clear, tied)


def precedence(
    x: Iterable[Number],
    y: Iterable[Number],
    r: int,
    *,
    level: Number = 0.025,
    m: int | tuple[int, int] | None = None,
) -> Reproducibility:
    """Does Y tend to exceed X, as judged by the time of the r-th smallest Y?

    Parameters
    ----------
    x, y : iterable of numbers
        The two samples.
    r : int
        The rank of that Y, in the data and in the repeat.
    level, m
        As for `rank_sum`.

    Returns
    -------
    Reproducibility
        Its statistic is the number of X's below that Y.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.reproducibility.precedence(range(1, 6), range(6, 11), 1, level=0.05).critical
    4
    """
    (first, second), n, sizes = _two_samples(x, y, m)
    r, alpha = whole(r, "r", 1, min(n[1], sizes[1])), inside_unit_interval(level, "the level")
    for past, future in (*zip(n, sizes, strict=True), n, sizes):
        limits.check_fraction_size(past, future, max(*n, sizes[0]), "take a smaller m")
    critical = partial(rejections.precedence_critical_value, r=r, level=alpha)
    rejection = partial(rejections.precedence, first, second, sizes, r)
    statistic = _pairs_in_order(first, second[r - 1 : r])
    ties = _ties(first, second)

    def tied_critical() -> Fraction | None:
        limits.check_tied_precedence(ties, r)
        return tied_ranks.precedence_critical_value(ties, n, r, alpha)

    tied = tied_critical if len(ties) < sum(n) else None
    return _result(statistic, (n, sizes), critical, lambda size: size[0], rejection, None, tied)


def signed_rank(
    values: Iterable[Number], *, level: Number = 0.025, m: int | None = None
) -> Reproducibility:
    """Do the values, such as paired differences, tend to exceed 0? This is Wilcoxon's test.

    Parameters
    ----------
    values : iterable of numbers
        The sample. A zero is ranked too, and half its rank counts.
    level : number, default 0.025
        The one-sided level of significance.
    m : int, optional
        The size of the future sample. By default the observed size.

    Returns
    -------
    Reproducibility
        Its statistic is the sum of the positive values' ranks by absolute value.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.reproducibility.signed_rank([-2, 1, 3, 4, 5, 6], level=0.05)
    Reproducibility(statistic=19, rejected=True, bounds=Bounds(lower=43/132, upper=47/66))
    """
    (sample,) = _samples(values=values)
    n, alpha = len(sample), inside_unit_interval(level, "the level")
    m = whole(n if m is None else m, "m", least=1)
    limits.check_signed_rank(n, m)
    # The sum of the positive ranks counts the pairs i <= j with a positive mean (the Walsh
    # averages).
    statistic = (
        _pairs_in_order(-sample[::-1], sample) + _pairs_in_order(0 * sample[:1], sample)
    ) / 2
    critical = partial(rejections.signed_rank_critical_value, level=alpha)
    rejection = partial(rejections.signed_rank, sample, m)
    ties, zeros = _ties(abs(sample)), int((sample == 0).sum())
    tied_critical = partial(tied_ranks.signed_rank_critical_value, ties, zeros, alpha)
    tied = tied_critical if zeros or len(ties) < n else None
    return _result(
        statistic, (n, m), critical, lambda k: math.comb(k + 1, 2), rejection, None, tied
    )


def _ties(*samples: NumberArray) -> list[int]:
    """The size of each run of equal values in the pooled samples, in rising order."""
    return list(np.unique(np.concatenate(samples), return_counts=True)[1].tolist())


def _samples(**given: Iterable[Number]) -> list[NumberArray]:
    """Each sample, sorted and in one type of number. An empty one is refused."""
    samples = {name: sorted_observations(values, name) for name, values in given.items()}
    for name in (name for name, sample in samples.items() if not len(sample)):
        raise InputError(f"{name} holds no observation")
    return common_dtype(list(samples.values()))


def _two_samples(
    x: Iterable[Number], y: Iterable[Number], m: object
) -> tuple[list[NumberArray], tuple[int, ...], tuple[int, ...]]:
    """The sorted samples, their sizes, and those of the repeat."""
    samples = _samples(x=x, y=y)
    n = tuple(map(len, samples))
    sizes = n if m is None else tuple(whole(size, "m", least=1) for size in comma_list(m, "m"))
    if len(sizes) not in (1, 2):
        raise InputError(f"give one m, or one for each sample, not {listed(sizes)}")
    return samples, n, (sizes[0], sizes[-1])


def _pairs_in_order(x: NumberArray, y: NumberArray) -> Fraction:
    """The number of pairs with x below y, where a tie counts as half."""
    return Fraction(int(half_pairs(SortedGroup(x), y)), 2)
