"""Laws of totals, ROC bounds, accuracy, promises, maps and selection."""

import math
import operator
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise, product
from typing import Any

from hypothesis import strategies as st

from npi_exact import events
from npi_exact.analyses.accuracy.mathematics import accuracy
from npi_exact.analyses.map.mathematics import verdict_map
from npi_exact.analyses.promise.mathematics import promise
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.analyses.select.mathematics import BEST, EVENTS, select
from npi_exact.analyses.totals.mathematics import totals
from npi_exact.core.bounds import Bounds
from npi_exact.core.future import count_in
from npi_exact.data.building import from_counts
from npi_exact.verify import enumeration
from npi_exact.verify.enumeration import EnumeratedStudy, orderings, segment
from npi_exact.verify.laws.law import EXACT_PATH, law, same, untied
from npi_exact.verify.strategies import Samples, Shares, futures, methods, results, shares, studies

_LARGEST_RESULT = 5
_weights = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 3), Fraction(1001, 1000)])


@st.composite
def _two_tests(draw: st.DrawFn) -> dict[str, Any]:
    groups = draw(st.integers(2, 3))
    cuts = st.lists(st.integers(-1, 5), min_size=groups - 1, max_size=groups - 1).map(sorted)
    return {
        "data": {test: draw(results(groups, most=3)) for test in "AB"},
        "at": {test: draw(cuts) for test in "AB"},
        "m": [draw(st.integers(1, 2)) for _ in range(groups)],
        "weights": [draw(_weights) for _ in range(groups)],
    }


@law(_two_tests(), cost=2)
def totals_count_orderings(
    data: dict[str, Samples], at: dict[str, list[int]], m: list[int], weights: Shares
) -> None:
    """The bounds on one total beating another are what enumeration gives, and are conjugate."""
    (a_least, a_most), (b_least, b_most) = (
        EnumeratedStudy(data[test], range(len(m))).totals(at[test], m, weights) for test in "AB"
    )
    (lead,) = totals(data, m_per_group=m, weights=weights, at=at, independent=True).comparisons
    for bound, a, b in (("lower", a_least, b_most), ("upper", a_most, b_least)):
        for event, ties_count in (("greater", False), ("at_least", True)):
            ways = sum(a[x] * b[y] for x, y in product(a, b) if x > y or (ties_count and x == y))
            expected = Fraction(ways, a.total() * b.total())
            same(getattr(getattr(lead, event), bound), expected, f"{bound} of {event}")
    swapped = dict(reversed(data.items()))
    (back,) = totals(swapped, m_per_group=m, weights=weights, at=at, independent=True).comparisons
    same(lead.greater, back.at_least.complement(), "A more than B")


@law(_two_tests(), cost=2)
def paired_totals_count_orderings(
    data: dict[str, Samples], at: dict[str, list[int]], m: list[int], weights: Shares
) -> None:
    """The paired bounds put each person's difference at the ends of its interval."""
    people = [list(zip(a, b, strict=False)) for a, b in zip(data["A"], data["B"], strict=True)]
    paired = {test: [[p[i] for p in group] for group in people] for i, test in enumerate("AB")}
    (lead,) = totals(paired, m_per_group=m, weights=weights, at=at).comparisons
    differences = [
        sorted((segment(a, at["A"]) == g) - (segment(b, at["B"]) == g) for a, b in group)
        for g, group in enumerate(people)
    ]
    left_ends, right_ends = [[-1, *d] for d in differences], [[*d, 1] for d in differences]
    for bound, ends in (("lower", left_ends), ("upper", right_ends)):
        terms = (
            [
                weight * sum(group_ends[j - 1] for j in future)
                for future in orderings(len(group_ends) - 1, size)
            ]
            for group_ends, size, weight in zip(ends, m, weights, strict=True)
        )
        leads = list(map(sum, product(*terms)))
        greater, at_least = sum(x > 0 for x in leads), sum(x >= 0 for x in leads)
        same(getattr(lead.greater, bound), Fraction(greater, len(leads)), f"{bound} of greater")
        same(getattr(lead.at_least, bound), Fraction(at_least, len(leads)), f"{bound} of at least")


@law(data=results(2, most=6) | results(3, most=6))
def roc_bounds(data: Samples) -> None:
    """The AUC and VUS bounds are the worst and best placings, and enclose the empirical value."""
    (result,) = roc({"test": data}).results
    same((result.lower, result.upper), enumeration.in_order(data), "the pair of bounds")
    # A tie among t values is in order in 1 of t! equally likely ways.
    in_order = sum(
        Fraction(1, math.prod(math.factorial(values.count(value)) for value in set(values)))
        for values in product(*data)
        if sorted(values) == list(values)
    )
    same(result.empirical, Fraction(in_order) / math.prod(map(len, data)), "the empirical value")
    EXACT_PATH.ordered(result.lower, result.empirical, "lower <= empirical")
    EXACT_PATH.ordered(result.empirical, result.upper, "empirical <= upper")


def _intervals(values: list[int]) -> list[tuple[float, float]]:
    return list(pairwise([-math.inf, *sorted(values), math.inf]))


@law(data=results(2, most=6), fpr=shares, cost=2)
def partial_auc(data: Samples, fpr: Fraction) -> None:
    """The partial AUC counts the pairs of intervals in order, for the top share of X's."""
    x, y = map(_intervals, data)
    lower = upper = Fraction(0)
    for j, (x_low, x_high) in enumerate(reversed(x)):
        # Interval j from the top spans the rates j/(n + 1) to (j + 1)/(n + 1), cut off at fpr.
        width = min(max(fpr - Fraction(j, len(x)), Fraction(0)), Fraction(1, len(x)))
        lower += width * Fraction(sum(x_high < y_low for y_low, _ in y), len(y))
        upper += width * Fraction(sum(x_low <= y_high for _, y_high in y), len(y))
    (result,) = roc({"test": data}, fpr=fpr).results
    assert result.partial
    same((result.partial.lower, result.partial.upper), (lower, upper), "the pair of bounds")


@law(data=results(3, most=5), cost=2)
def seven_volumes(data: Samples) -> None:
    """The outer volumes count triples of intervals that must or may be in order.

    The bounds on the VUS lie between the outer volumes and the inner.
    """
    (result,) = roc({"test": data}).results
    assert result.volumes
    triples = list(product(*map(_intervals, data)))
    must = may = 0
    for (x_low, x_high), (y_low, y_high), (z_low, z_high) in triples:
        must += x_high < y_low and y_high < z_low
        may += max(x_low, y_low) <= min(y_high, z_high)
    same(result.volumes.outer_lower, Fraction(must, len(triples)), "the outer lower volume")
    same(result.volumes.outer_upper, Fraction(may, len(triples)), "the outer upper volume")
    nested = [volume for name, volume in vars(result.volumes).items() if name != "empirical"]
    for smaller, larger in pairwise(nested):
        EXACT_PATH.ordered(smaller, larger, "the volumes rise")


@law(data=results(2, most=6) | results(3, most=5), cost=2)
def youden_bounds(data: Samples) -> None:
    """Each Youden bound is the best sum of the groups' bounds, and its thresholds reach it."""
    trial = EnumeratedStudy(data, range(len(data)))

    def index(thresholds: enumeration.Group, end: int) -> Fraction:
        groups = zip(trial.intervals(thresholds), data, strict=True)
        chances = (Fraction(len(ends[end]), len(values) + 1) for ends, values in groups)
        return sum(chances, Fraction(-1 if len(data) == 2 else 0))

    (result,) = roc({"test": data}).results
    for end, peak in enumerate((result.youden.lower, result.youden.upper)):
        same(peak.index, max(index(choice, end) for choice in trial.every_choice()), "the index")
        reported = [float(threshold.value) for threshold in peak.thresholds]
        same(index(reported, end), peak.index, "the index at its thresholds")
        tied = (choice for choice in trial.every_choice() if index(choice, end) == peak.index)
        largest = max(math.prod(trial.correct(choice)) for choice in tied)
        same(math.prod(trial.correct(reported)), largest, "the product of the correct counts")


def _possible_counts(s: int, n: int, m: int) -> list[range]:
    """For each ordering, its possible numbers of successes: interval s + 1 may hold any."""
    return [
        range(sum(j <= s for j in future), sum(j <= s + 1 for j in future) + 1)
        for future in orderings(n, m)
    ]


def _bounds(outcomes: list[range], event: Collection[int]) -> Bounds:
    """The shares of the outcomes that lie wholly in the event, and that meet it."""
    surely = sum(all(x in event for x in possible) for possible in outcomes)
    possibly = sum(any(x in event for x in possible) for possible in outcomes)
    return Bounds(Fraction(surely, len(outcomes)), Fraction(possibly, len(outcomes)))


@st.composite
def _count_sets(draw: st.DrawFn) -> dict[str, Any]:
    n, m = draw(st.integers(0, 6)), draw(st.integers(1, 6))
    counts = [count for count in range(m + 1) if draw(st.booleans())]
    return {"s": draw(st.integers(0, n)), "n": n, "m": m, "counts": counts}


@law(_count_sets())
def bernoulli_counts(s: int, n: int, m: int, counts: list[int]) -> None:
    """The bounds on a count of successes lying in a set are what enumeration gives."""
    expected = _bounds(_possible_counts(s, n, m), counts)
    same(count_in(counts, successes=s, n=n, m=m), expected, "the pair of bounds")


# TN, FP, FN and TP, with somebody in each group.
_tables = st.tuples(*[st.integers(0, 2)] * 4).filter(lambda t: any(t[:2]) and any(t[2:]))


def _samples(tn: int, fp: int, fn: int, tp: int) -> dict[str, tuple[int, int]]:
    """The successes and the trials of each quantity of a 2x2 table."""
    return {
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
    }


@law(a=_tables, b=_tables, m=st.integers(1, 3), proportion=shares, lead=st.integers(0, 2), cost=2)
def two_by_two_tables(
    a: tuple[int, ...], b: tuple[int, ...], m: int, proportion: Fraction, lead: int
) -> None:
    """A 2x2 table's four bounds, and those on its lead over another, are what enumeration gives."""
    samples = {"A": _samples(*a), "B": _samples(*b)}
    study = from_counts({test: [t["specificity"], t["sensitivity"]] for test, t in samples.items()})
    result = accuracy(study, m=m, proportions=proportion, lead=lead)
    enough = [count for count in range(m + 1) if count >= proportion * m]
    for share in result.results:
        s, n = samples[share.test][share.quantity]
        same(share.next, _bounds(_possible_counts(s, n, 1), [1]), f"the next {share.quantity}")
        same(share.bounds, _bounds(_possible_counts(s, n, m), enough), f"the {share.quantity}")
    for pair in result.comparisons:
        first, second = (_possible_counts(*samples[test][pair.quantity], m) for test in pair.tests)
        leads = [range(x[0] - y[-1], x[-1] - y[0] + 1) for x, y in product(first, second)]
        same(pair.at_least, _bounds(leads, range(lead, m + 1)), f"the lead in {pair.quantity}")
        same(pair.greater, _bounds(leads, range(lead + 1, m + 1)), "the greater lead")


@law(studies().map(lambda case: {"data": case["data"], "m": case["m"]}), level=shares, cost=2)
def largest_promise(data: Samples, m: list[int], level: Fraction) -> None:
    """The promised proportion can be kept, and no larger one can."""
    sixths = (Fraction(i, 6) for i in range(6, 0, -1))
    trial = EnumeratedStudy(data, range(len(data)))
    kept = (p for p in sixths if trial.best_bounds(m, [p] * len(m))[0] >= level / 2)
    expected = next(kept, None)
    (result,) = promise({"test": data}, probability=level / 2, m_per_group=m).results
    same(result.proportion, expected, "the proportion")


@law(studies(groups=(2, 2)), rival=results(2), cost=2)
def map_is_exact(data: Samples, m: list[int], proportions: Shares, rival: Samples) -> None:
    """Any alpha and beta get the verdict of their cell in the map."""
    cells = verdict_map({"A": data, "B": rival}, m_per_group=m).comparisons
    required = tuple(math.ceil(share * size) for share, size in zip(proportions, m, strict=True))
    (cell,) = (cell for cell in cells if cell.required == required)
    a, b = (EnumeratedStudy(test, (0, 1)).best_bounds(m, proportions) for test in (data, rival))
    (lower, upper), (other_lower, other_upper) = max(a, b), min(a, b)
    expected: tuple[str, str | None] = "none", None
    if lower > other_lower and upper > other_upper:
        expected = "strong" if lower > other_upper else "weak", "A" if a > b else "B"
    same((cell.indication, cell.better), expected, "the verdict")


@law(a=results(2, most=8), b=results(2, most=8), m=st.integers(1, 6), method=methods, cost=4)
def map_grid_is_exact(a: Samples, b: Samples, m: int, method: Any) -> None:
    """The cells that doubles sort into kinds have the verdicts that their exact bounds give."""
    result = verdict_map({"A": a, "B": b}, m=m, thresholds=method)
    grouped = [(cell.indication, cell.better) for cell in result.outcomes["A", "B"]]
    same(grouped, [(cell.indication, cell.better) for cell in result.comparisons], "the map")


@st.composite
def _selections(draw: st.DrawFn) -> dict[str, Any]:
    count, m = draw(st.integers(2, 3)), draw(st.integers(1, 3))
    return {
        "data": draw(results(count, most=3, values=_LARGEST_RESULT)),
        "m": m,
        "rank": draw(st.integers(1, m)),
        "subset": draw(st.sets(st.integers(0, count - 1), min_size=1, max_size=count - 1)),
        "event": draw(st.sampled_from(EVENTS)),
        "best": draw(st.sampled_from(BEST)),
    }


_CUT: st.SearchStrategy[Any] = st.none() | st.integers(0, _LARGEST_RESULT)
_SEEN = st.tuples(_CUT, _CUT).map(lambda cuts: cuts if None in cuts else sorted(cuts))


def _selected(data: Samples, subset: set[int], **options: Any) -> Bounds:
    names = [str(g) for g in range(len(data))]
    selections = select({"test": data}, groups=names, subset=list(map(str, subset)), **options)
    (result,) = selections.results
    return result.bounds


def _ends(values: list[int], low: int | None, high: int | None) -> list[Sequence[float]]:
    """Each interval's least and greatest value, from what is known of each observation."""
    known = [(-math.inf, -math.inf)]
    for x in sorted(values):
        if low is not None and x < low:
            known.append((-math.inf, low - 0.25))
        elif high is not None and x > high:
            known.append((high + 0.25, math.inf))
        else:
            known.append((x, x))
    known.append((math.inf, math.inf))
    return [(known[j][0], known[j + 1][1]) for j in range(len(values) + 1)]


@law(_selections(), seen=st.lists(_SEEN, min_size=3, max_size=3), cost=2)
def selection_counts_orderings(
    data: Samples, subset: set[int], seen: list[tuple[int | None, int | None]], **options: Any
) -> None:
    """Bounds on being the best count the orderings in which the subset must win, and may win."""
    seen = seen[: len(data)]
    sign = 1 if options["best"] == "largest" else -1
    by_group = []
    for values, cuts in zip(data, seen, strict=True):
        ends = [sorted(sign * end for end in pair) for pair in _ends(values, *cuts)]
        every = orderings(len(values), options["m"])
        by_group.append([ends[future[options["rank"] - 1] - 1] for future in every])
    contender = min if options["event"] == "all" else max
    must = may = 0
    for z in product(*by_group):
        worst, best = map(contender, zip(*(z[g] for g in subset), strict=True))
        rivals = [pair for g, pair in enumerate(z) if g not in subset]
        must += all(worst > greatest for _, greatest in rivals)
        may += all(best >= least for least, _ in rivals)
    total = math.prod(map(len, by_group))
    below, above = zip(*seen, strict=True)
    selected = _selected(data, subset, cut_below=below, cut_above=above, **options)
    same(selected, Bounds(Fraction(must, total), Fraction(may, total)), "the selection")


@law(_selections(), cost=2)
def selection_is_an_event(data: Samples, subset: set[int], **options: Any) -> None:
    """The bounds on being the best are those of that event, with a tie a win only for the upper."""

    def winning(groups: Samples, beats: Any) -> Bounds:
        z = [
            future.order(options["rank"])
            for future in futures(groups, [options["m"]] * len(groups))
        ]
        rivals = [z[g] for g in range(len(z)) if g not in subset]
        wins = [reduce(operator.and_, (beats(z[g], rival) for rival in rivals)) for g in subset]
        join = operator.and_ if options["event"] == "all" else operator.or_
        return events.bounds(reduce(join, wins))

    is_largest = options["best"] == "largest"
    strict, weak = (operator.gt, operator.ge) if is_largest else (operator.lt, operator.le)
    expected = Bounds(winning(data, strict).lower, winning(data, weak).upper)
    same(_selected(data, subset, **options), expected, "the selection")
    data = untied(data)
    same(_selected(data, subset, **options), winning(data, strict), "the selection without ties")
