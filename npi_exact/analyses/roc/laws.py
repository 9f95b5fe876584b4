"""Laws of the AUC and the VUS."""

import math
from fractions import Fraction
from itertools import product

from npi_exact.analyses.roc.mathematics import roc
from npi_exact.laws import enumeration
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import (
    Data,
    cases,
    results,
)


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
