"""Laws of promises."""

from fractions import Fraction

from npi_exact.analyses.promise.mathematics import promise
from npi_exact.laws.enumeration import Trial
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import Data, extended, shares, studies


@law(
    extended(studies().map(lambda case: {"data": case["data"], "m": case["m"]}), level=shares),
    cost=2,
)
def largest_promise(_: Implementation, data: Data, m: list[int], level: Fraction) -> None:
    """The promised proportion can be kept, and no larger one can."""
    sixths = (Fraction(i, 6) for i in range(6, 0, -1))
    trial = Trial(data, range(len(data)))
    kept = (p for p in sixths if trial.best_bounds(m, [p] * len(m))[0] >= level / 2)
    expected = next(kept, None)
    (result,) = promise({"test": data}, probability=level / 2, m_per_group=m).results
    same(result.proportion, expected, "the proportion")
