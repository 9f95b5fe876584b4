"""Laws of the AUC, the VUS, the curves and the Youden index."""

import math
from fractions import Fraction
from itertools import pairwise, product

from npi_exact.analyses.roc.mathematics import roc
from npi_exact.laws import enumeration
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import Data, cases, results, shares


@law(cases(data=results(2, most=6) | results(3, most=6)))
def roc_bounds(tested: Implementation, data: Data) -> None:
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
    tested.ordered(result.lower, result.empirical, "lower <= empirical")
    tested.ordered(result.empirical, result.upper, "empirical <= upper")


def _intervals(values: list[int]) -> list[tuple[float, float]]:
    return list(pairwise([-math.inf, *sorted(values), math.inf]))


@law(cases(data=results(2, most=6), fpr=shares), cost=2)
def partial_auc(_: Implementation, data: Data, fpr: Fraction) -> None:
    """The partial AUC counts the pairs of intervals in order, for the top share of X's."""
    x, y = map(_intervals, data)
    lower = upper = Fraction(0)
    for j, (x_low, x_high) in enumerate(reversed(x)):
        width = min(max(fpr - Fraction(j, len(x)), Fraction(0)), Fraction(1, len(x)))
        lower += width * Fraction(sum(x_high < y_low for y_low, _ in y), len(y))
        upper += width * Fraction(sum(x_low <= y_high for _, y_high in y), len(y))
    (result,) = roc({"test": data}, fpr=fpr).results
    assert result.partial
    same((result.partial.lower, result.partial.upper), (lower, upper), "the pair of bounds")


@law(cases(data=results(3, most=5)), cost=2)
def seven_volumes(tested: Implementation, data: Data) -> None:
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
        tested.ordered(smaller, larger, "the volumes rise")


@law(cases(data=results(2, most=6) | results(3, most=5)), cost=2)
def youden_bounds(_: Implementation, data: Data) -> None:
    """Each Youden bound is the best sum of the groups' bounds, and its thresholds reach it."""
    trial = enumeration.Trial(data, range(len(data)))

    def index(thresholds: enumeration.Group, end: int) -> Fraction:
        groups = zip(trial.intervals(thresholds), data, strict=True)
        chances = (Fraction(len(ends[end]), len(values) + 1) for ends, values in groups)
        return sum(chances, Fraction(-1 if len(data) == 2 else 0))

    (result,) = roc({"test": data}).results
    for end, peak in enumerate((result.youden.lower, result.youden.upper)):
        same(peak.index, max(index(choice, end) for choice in trial.every_choice()), "the index")
        reported = [float(threshold.value) for threshold in peak.thresholds]
        same(index(reported, end), peak.index, "the index at its thresholds")
