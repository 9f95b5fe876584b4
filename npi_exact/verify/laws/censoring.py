"""Laws of right-censored times."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

from hypothesis import strategies as st

from npi_exact.analyses.select.mathematics import BEST, EVENTS, select
from npi_exact.analyses.survival.mathematics import survival
from npi_exact.core.bounds import Bounds
from npi_exact.core.regions import order_statistic_in
from npi_exact.data.building import study
from npi_exact.data.study import Study
from npi_exact.verify.enumeration import censored_orderings
from npi_exact.verify.laws.law import law, same

# Each person's time, and whether it is censored.
_Times: TypeAlias = list[tuple[int, bool]]
# Times are whole numbers, so this much above one is just above it, and below the next half.
_JUST = 0.125
_halves = st.integers(0, 11).map(lambda halves: Fraction(halves, 2))


def _times(most: int) -> st.SearchStrategy[_Times]:
    return st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=most)


_ranks = st.integers(1, 3).flatmap(
    lambda m: st.fixed_dictionaries({"m": st.just(m), "rank": st.integers(1, m)})
)


def _study(groups: list[_Times]) -> Study:
    return study(
        {"time": [[time for time, _ in group] for group in groups]},
        censored=[[flag for _, flag in group] for group in groups],
        groups=list(map(str, range(len(groups)))),
    )


def _ranges(
    times: _Times, m: int, rank: int, start: float, open_ends: bool
) -> Counter[tuple[float, float]]:
    """How many orderings give the future time of this rank each least and greatest value.

    With `open_ends`, it cannot equal an event's time unless another event does.
    """
    times = sorted(times)
    places = [start, *(time + _JUST * flag for time, flag in times), math.inf]
    margins = [_JUST * (open_ends and places[1:].count(place) < 2) for place in places]
    ranges: Counter[tuple[float, float]] = Counter()
    for ordering in censored_orderings(tuple(flag for _, flag in times), m):
        i, j = ordering[rank - 1]
        is_point = places[i] == places[j]
        ranges[
            places[i] + margins[i] * (not is_point), places[j] - margins[j] * (not is_point)
        ] += 1
    return ranges


def _share_between(ranges: Counter[tuple[float, float]], low: Fraction, high: float) -> Bounds:
    """The shares of orderings in which the future time must lie in (low, high], and may."""
    must = sum(ways for (least, most), ways in ranges.items() if low < least and most <= high)
    may = sum(ways for (least, most), ways in ranges.items() if low < most and least <= high)
    return Bounds(Fraction(must, ranges.total()), Fraction(may, ranges.total()))


@law(_ranks, times=_times(5), time=_halves, width=_halves.filter(bool))
def survival_counts_orderings(
    times: _Times, m: int, rank: int, time: Fraction, width: Fraction
) -> None:
    """Bounds from censored times count all orderings of the past and future lifetimes."""
    share = Fraction(m + 1 - rank, m)
    (row,) = survival(_study([times]), times=time, m=m, proportions=share).results
    expected = _share_between(_ranges(times, m, rank, 0, open_ends=True), time, math.inf)
    same(row.bounds, expected, "the survival")
    values, flags = zip(*times, strict=True)
    region = f"({time}, {time + width}]"
    ranges = _ranges(times, m, rank, -math.inf, open_ends=True)
    expected = _share_between(ranges, time, float(time + width))
    same(order_statistic_in(rank, region, data=values, censored=flags, m=m), expected, region)


_selections: dict[str, Any] = {
    "groups": st.lists(_times(4), min_size=2, max_size=3),
    "winners": st.integers(1, 2),
    "event": st.sampled_from(EVENTS),
    "best": st.sampled_from(BEST),
    "cut_above": st.none() | st.integers(0, 5),
}


def _selected(data: Study, winners: int, **options: Any) -> Bounds:
    return select(data, subset=data.groups[:-1][:winners], **options).results[0].bounds


@law(_ranks, **_selections, cost=2)
def censored_selection_counts_orderings(groups: list[_Times], winners: int, **options: Any) -> None:
    """Bounds on being the best count all orderings of censored times. A cut censors too."""
    winners, cut = min(winners, len(groups) - 1), options["cut_above"]
    seen = [[(cut, True) if cut is not None and t > cut else (t, c) for t, c in g] for g in groups]
    by_group = [_ranges(g, options["m"], options["rank"], -math.inf, False) for g in seen]
    sign = 1 if options["best"] == "largest" else -1
    contender = min if options["event"] == "all" else max
    must = may = total = 0
    for ranges in product(*by_group):
        ways = math.prod(
            counts[of_group] for counts, of_group in zip(by_group, ranges, strict=True)
        )
        ends = [sorted(sign * end for end in of_group) for of_group in ranges]
        worst, best = map(contender, zip(*ends[:winners], strict=True))
        must += ways * all(worst > greatest for _, greatest in ends[winners:])
        may += ways * all(best >= least for least, _ in ends[winners:])
        total += ways
    expected = Bounds(Fraction(must, total), Fraction(may, total))
    same(_selected(_study(groups), winners, **options), expected, "the selection")


@law(_ranks, **_selections, time=_halves.filter(bool), cost=2)
def no_censoring(groups: list[_Times], winners: int, time: Fraction, **options: Any) -> None:
    """If no time is censored, every result is that of A(n)."""
    values = [[t for t, _ in group] for group in groups]
    flagged = _study([[(t, False) for t in group] for group in values])
    plain = study({"time": values}, groups=flagged.groups)
    expected = _selected(plain, winners, **options)
    same(_selected(flagged, winners, **options), expected, "the selection")
    m, rank, region = options["m"], options["rank"], f"({time}, inf)"
    expected = order_statistic_in(rank, region, data=values[0], m=m)
    flags = [False] * len(values[0])
    same(order_statistic_in(rank, region, data=values[0], m=m, censored=flags), expected, region)
    rows = survival(flagged, times=time, m=m, proportions=Fraction(m + 1 - rank, m)).results
    same(rows[0].bounds, expected, "the survival")
