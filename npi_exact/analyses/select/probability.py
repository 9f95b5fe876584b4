"""The probability that a subset S of the groups wins, by each group's r-th smallest future value.

That value, Z, falls in interval j with the probability q(j) of Equation (2). For the lower
probability, S's masses go to their intervals' left ends and the others' to the right ends, and S
must win strictly. The upper takes the other ends, and S wins ties. The Z are independent, so

    P(all of S beat the rest) = sum over t of P(min of S = t) * product of the rest's P(Z < t),

and likewise with the max of S for any of S beating the rest. The distribution function of a maximum
of independent values is the product of theirs, as is the survival function of a minimum. Each Z's
distribution function is a prefix sum of Equation (2), read at t by binary search. All of them count
orderings, so the sums are of integers, and the one division comes last.

If each of many groups is to win alone, their products differ in one factor. So one pass over t
keeps the product of all the distribution functions, and each group divides its own out.

Terminated tails, as in precedence testing, censor a group's results outside [L, U]: only the
numbers l below and u above are known. Its left ends are then -inf (l + 1 times), the results seen,
and just above U (u times). Its right ends are just below L (l times), the results seen, and inf
(u + 1 times). They are from:

Maturi, T. A. (2010). PhD thesis, Durham University.

Censored times have the intervals and the counts of `core.lifetimes`, in place of Equation (2).
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core import criterion, integers, lifetimes, orderings, parsing
from npi_exact.core.bounds import Bounds
from npi_exact.core.lifetimes import Flags
from npi_exact.data.readings import HIGHEST, LOWEST, Reading
from npi_exact.data.study import Counts, Keys, Marker, Sample
from npi_exact.errors import InputError, option, option_context
from npi_exact.progress import tracked

TypedCuts: TypeAlias = parsing.Number | Iterable[parsing.Number | None]
Cuts: TypeAlias = tuple[Reading | None, ...]


class IntervalEnds(NamedTuple):
    """The distinct `places` of a group's ends, from -inf up to inf.

    `left[i]` of its left ends lie at the first i places, and `right[i]` of its right ends. Censored
    times have their flags in their own order, even if the ends are mirrored.
    """

    n: int
    places: Keys
    left: Counts
    right: Counts
    is_censored: Flags | None = None
    is_mirrored: bool = False

    def mirrored(self) -> "IntervalEnds":
        """The ends of the negated results. Left and right ends change places."""
        left, right = (self.n + 1 - ends[::-1] for ends in (self.right, self.left))
        return IntervalEnds(
            self.n, -self.places[::-1], left, right, self.is_censored, is_mirrored=True
        )


def parse_cuts(marker: Marker, typed: TypedCuts | None, name: str) -> Cuts:
    """One cut for each group, or None, in the test's own units."""
    with option_context(name):
        return tuple(
            None if cut is None or not str(cut).strip() else marker.parse_point(cut, "a cut")
            for cut in criterion.for_each_group(typed, len(marker.n), "cuts")
        )


def groups_of(marker: Marker, below: Cuts, above: Cuts) -> list[IntervalEnds]:
    """Each group's ends, in the direction of the marker's keys.

    Cuts and censorings lie between results. So with either, results are replaced by places on a
    scale that has room for them in the right order.
    """
    if not any(below + above) and not marker.censored:
        return [
            _interval_ends(sample, 0, len(sample.keys), -math.inf, math.inf)
            for sample in marker.samples
        ]
    seen = [_seen_range(marker, low, high) for low, high in zip(below, above, strict=True)]
    keys = np.unique(np.concatenate([sample.keys for sample in marker.samples]))
    # A mark lies just below (-1) or just above (1) its cut. Marks and keys get places in order:
    # each key has room before it for all the marks.
    marks = sorted({mark for low, high in seen for mark in ((low, -1), (high, 1))})
    room = len(marks) + 1
    place = {}
    for order, (cut, side) in enumerate(marks):
        keys_before = (bisect_left if side < 0 else bisect_right)(keys, cut, key=marker.reading)
        place[cut, side] = keys_before * room + order
    groups = []
    for group, (low, high) in enumerate(seen):
        sample, is_censored = marker.samples[group], None
        if marker.censored and marker.censored[group].any():
            times, is_censored = marker.lifetimes[group]
            sample = Sample(times)
        places = keys.searchsorted(sample.keys) * float(room) + (room - 1)
        if is_censored is not None:
            places += is_censored / 2  # A censoring lies just above every event at its time.
        floor, ceiling = place[low, -1], place[high, 1]
        start, stop = places.searchsorted([floor, ceiling])
        groups.append(
            _interval_ends(sample._replace(keys=places), start, stop, floor, ceiling, is_censored)
        )
    return groups


def _seen_range(marker: Marker, low: Reading | None, high: Reading | None) -> Sequence[Reading]:
    """The range [L, U] in which a group's results are seen, in the direction of the keys."""
    low, high = low or LOWEST, high or HIGHEST
    if low > high:
        raise InputError(f"{option('cut_below')} {low} lies above {option('cut_above')} {high}")
    for limit in marker.detection_limits:
        if high < limit if limit.side < 0 else low > limit:
            cut = high if limit.side < 0 else low
            raise InputError(f"the order of the cut {cut} and the results {limit} is unknown")
    return sorted(map(marker.oriented, (low, high)))


def _interval_ends(
    sample: Sample,
    start: int,
    stop: int,
    floor: float,
    ceiling: float,
    is_censored: Flags | None = None,
) -> IntervalEnds:
    """The ends, if the keys from `start` to `stop` are seen between `floor` and `ceiling`."""
    n, people = sample.n, sample.people(np.arange(start, stop + 1))
    # The running counts below follow these five stretches of places.
    places = np.hstack([-math.inf, floor, sample.keys[start:stop], ceiling, math.inf])
    left = np.hstack([people[0] + 1, people + 1, n + 1, n + 1])
    ended = people if is_censored is None else lifetimes.last_events(is_censored)[people]
    right = np.hstack([0, ended, ended[-1], n + 1])
    # Ends that tie share a place, so only the last of each run is kept.
    is_last = np.append(places[:-1] != places[1:], True)
    return IntervalEnds(
        n, places[is_last], np.append(0, left[is_last]), np.append(0, right[is_last]), is_censored
    )


# Numbers of orderings: machine words where they fit, and otherwise Python objects.
_Orderings: TypeAlias = NDArray[Any]
_WORD_BITS = 63
# So many long products stay in the processor's cache.
_BLOCK_SIZE = 4096
# A pass over all the intervals is quicker than Equation (3) for each of a tenth of them.
_SPARSE = 10
# What it costs to look up one factor, and to set up one group's, in multiplications of words.
_LOOK_UP, _SET_UP = 100, 30_000
# From so many groups, one running product in Python is quicker than a product for each in NumPy.
_MANY_GROUPS = 30
# What a step of the running product costs besides its arithmetic, in the same unit.
_STEP = 3_000


class _Cdf(NamedTuple):
    """Z's distribution function, as counts of orderings over the first i `places`.

    `left` has Z's masses at the left ends of its intervals, and `right` at the right ends.
    """

    places: Keys
    left: _Orderings
    right: _Orderings

    def positions(self, points: Keys) -> tuple[Counts, Counts]:
        """How many of the places lie below each point, and how many at or below it."""
        below = self.places.searchsorted(points)
        return below, below + (self.places[below] == points)


class SelectionProbability:
    """The groups' r-th smallest of m future values, of which the largest wins."""

    def __init__(self, groups: Sequence[IntervalEnds], m: int, r: int) -> None:
        self._cdfs: list[_Cdf] = []
        tables: dict[int, _Orderings] = {}
        for group in tracked(groups):
            n, places, ends = group.n, group.places, (group.left, group.right)
            table: _Orderings | None
            if group.is_censored is not None:
                table = _censored_tails(group.is_censored, group.is_mirrored, m, r)
            else:
                # Groups of one size share a table of Equation (3), unless few of its k are needed.
                if m > 1 and n < _SPARSE * len(places) and n not in tables:
                    tables[n] = _array(
                        list(accumulate(orderings.terms(r - 1, m - r, n), initial=0))
                    )
                table = tables.get(n)
            left, right = (_tails(n, m, r, k) if table is None else table[k] for k in ends)
            self._cdfs.append(_Cdf(places, left, right))
        # All the orderings: the product of each group's number of them.
        self._total = math.prod(integers.fast_integer(int(cdf.left[-1])) for cdf in self._cdfs)

    def bounds(self, subsets: Sequence[Collection[int]], event: str) -> list[Bounds]:
        """For each subset, bounds on `all` of its groups beating the rest, or on `any` doing so."""
        counts: Iterable[Iterable[int]]
        if _shares_product(subsets):
            lower, upper = (_each_alone(self._cdfs, wins_ties) for wins_ties in (False, True))
            counts = ((lower[g], upper[g]) for (g,) in subsets)
        else:
            counts = (map(_sum_of_products, self.factors(subset, event)) for subset in subsets)
        return [Bounds(*(integers.fraction(x, self._total) for x in both)) for both in counts]

    def factors(self, subset: Collection[int], event: str) -> list[list[_Orderings]]:
        """For each bound and each t: the subset's orderings at t, then each rival's below it."""
        t, at_worst, at_best = _subset_extreme([self._cdfs[g] for g in subset], event)
        lower, upper = [at_worst], [at_best]
        for g, rival in enumerate(self._cdfs):
            if g not in subset:
                below, up_to = rival.positions(t)
                lower.append(rival.right[below])
                upper.append(rival.left[up_to])
        return [lower, upper]


def estimated_work(
    groups: Sequence[IntervalEnds], subsets: Sequence[Collection[int]], m: int
) -> int:
    """Roughly how many multiplications of words one m and rank take. Refuses what will not fit."""
    bits, of_censoring = [], 0
    for group in groups:
        limits.check_fraction_size(group.n, m, count=len(group.places), advice="take a smaller m")
        bits.append(limits.binomial_bits(group.n, m))
        if group.is_censored is not None:
            bits[-1] = limits.censored_bits(group.n, m, int(group.is_censored.sum()))
            rule = "a selection holds at most {} bits for a group of censored times"
            limits.check_limit(group.n * bits[-1], limits.DISTRIBUTION_BITS, rule)
            of_censoring += group.n * m * (_LOOK_UP + bits[-1] // _WORD_BITS)
    words = sum(bits) // _WORD_BITS + 1
    if of_censoring:
        # Numbers this long multiply in far fewer steps than the square of their length.
        words = math.ceil(words**0.8)
    points = sum(len(groups[g].places) for subset in subsets for g in subset)
    if _shares_product(subsets):
        words_of_factor = max(bits) // _WORD_BITS + 1
        # A step multiplies and divides twice for each bound.
        return (
            of_censoring
            + points * (8 * words * words_of_factor + _STEP)
            + len(groups) * (words**2 + _SET_UP)
        )
    products = points * (words**2 + _LOOK_UP * len(groups))
    return of_censoring + products + _SET_UP * len(subsets) * len(groups)


def _shares_product(subsets: Sequence[Collection[int]]) -> bool:
    """Whether so many groups are each to win alone that one running product is quicker."""
    return len(subsets) >= _MANY_GROUPS and all(len(subset) == 1 for subset in subsets)


def _each_alone(cdfs: Sequence[_Cdf], wins_ties: bool) -> list[int]:
    """Each group's winning orderings: for the upper probability if it `wins_ties`, or the lower.

    One pass goes up through all groups' places, and keeps the product of their distribution
    functions. At a group's mass, it adds that mass times the product of the others' factors.
    """
    masses = [np.diff(cdf.right if wins_ties else cdf.left) for cdf in cdfs]
    heights = [(cdf.left if wins_ties else cdf.right)[1:] for cdf in cdfs]
    # A place comes twice: for the group's mass as the winner, and for its new factor as a rival.
    places = np.tile(np.concatenate([cdf.places for cdf in cdfs]), 2)
    groups = np.tile(np.repeat(np.arange(len(cdfs)), [len(cdf.places) for cdf in cdfs]), 2)
    is_mass = np.arange(len(places)) < len(places) // 2
    # At one place, the rivals' factors rise before the mass counts just if it wins ties.
    order = np.lexsort((is_mass == wins_ties, places))
    steps = (column[order].tolist() for column in (groups, is_mass, np.hstack(masses + heights)))

    wins, factors = [0] * len(cdfs), [0] * len(cdfs)
    product, zeros = integers.fast_integer(1), len(cdfs)  # Factors of 0 are only counted.
    for g, is_winner, value in zip(*steps, strict=True):
        if not value:
            continue
        rivals = integers.exact_quotient(product, factors[g] or 1)
        rivals_at_0 = zeros - (not factors[g])
        if not is_winner:
            product, zeros, factors[g] = rivals * value, rivals_at_0, value
        elif not rivals_at_0:
            wins[g] += rivals * value
    return wins


def _tails(n: int, m: int, r: int, intervals: Counts) -> _Orderings:
    """For each k, the orderings with Z in the first k intervals: Equation (3) with v = r."""
    if m == 1:
        return intervals
    tail, counts = orderings.Tail(n, m, r), []
    for k in intervals.tolist():
        counts.append(tail[k])
        tail.clear()  # The next one starts from this one, and need not search the others.
        tail[k] = counts[-1]
    return _array(counts)


def _censored_tails(is_censored: Flags, is_mirrored: bool, m: int, r: int) -> _Orderings:
    """For k = 0, ..., n + 1, the orderings of censored times with Z in the first k intervals.

    The law is not symmetric, so mirrored ends count down from the last interval.
    """
    if is_mirrored:
        return _array(lifetimes.all_survivors(is_censored, m, r)[::-1])
    from_on = lifetimes.all_survivors(is_censored, m, m + 1 - r)
    return _array([from_on[0] - count for count in from_on])


def _array(ascending: list[int]) -> _Orderings:
    """Counts in ascending order as an array: of 64 bits if they fit, or of Python integers."""
    fits = ascending[-1].bit_length() <= _WORD_BITS
    return np.fromiter(ascending, dtype=np.int64 if fits else object)


def _subset_extreme(subset: Sequence[_Cdf], event: str) -> tuple[Keys, _Orderings, _Orderings]:
    """The distribution of the value that must win: the subset's min for `all`, or max for `any`.

    These are its places, and its masses there with the left ends and with the right ends.
    """
    if len(subset) == 1:
        return subset[0].places, np.diff(subset[0].left), np.diff(subset[0].right)
    t = np.unique(np.concatenate([cdf.places for cdf in subset]))
    left: list[_Orderings] = []
    right: list[_Orderings] = []
    for cdf in subset:
        below, up_to = cdf.positions(t)
        for factors, ends in ((left, cdf.left), (right, cdf.right)):
            # The max is at most t if each Z is, and the min is at least t if each Z is.
            factors.append(ends[up_to] if event == "any" else ends[-1] - ends[below])
    with_left, with_right = (
        reduce(np.multiply, _multiply_in_words(factors)) for factors in (left, right)
    )
    if event == "any":
        return t, np.diff(with_left, prepend=0), np.diff(with_right, prepend=0)
    return t, -np.diff(with_left, append=0), -np.diff(with_right, append=0)


def _sum_of_products(factors: Sequence[_Orderings]) -> int:
    """The sum, over the places t, of the product of all the factors at t."""
    masses, *rivals = factors
    if masses.dtype == object:
        # Where no rival has an end, neighbouring masses share one long product.
        changes = np.any([rival[1:] != rival[:-1] for rival in rivals], axis=0)
        starts = np.flatnonzero(np.append(True, changes))
        factors = [np.add.reduceat(masses, starts), *(rival[starts] for rival in rivals)]
    total = 0
    for start in range(0, len(factors[0]), _BLOCK_SIZE):
        *others, last = _multiply_in_words(
            [factor[start : start + _BLOCK_SIZE] for factor in factors]
        )
        total += reduce(np.multiply, others) @ last if others else last.sum()
    return total


def _multiply_in_words(factors: Sequence[_Orderings]) -> list[_Orderings]:
    """Fewer factors with the same product: multiply in 64 bits while that cannot overflow."""
    packed: list[_Orderings] = []
    room = 0
    for factor in factors:
        bits = _WORD_BITS + 1 if factor.dtype == object else int(factor.max()).bit_length()
        if packed and bits <= room:
            packed[-1], room = packed[-1] * factor, room - bits
        else:
            packed.append(factor)
            room = _WORD_BITS - bits
    return [factor.astype(object, copy=False) for factor in packed]
