"""Laws of the map of verdicts."""

import math

from hypothesis import strategies as st

from npi_exact.analyses.map.mathematics import verdict_map
from npi_exact.laws.enumeration import Trial
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import (
    Data,
    Shares,
    cases,
    extended,
    methods,
    results,
    studies,
)


@law(extended(studies(groups=(2, 2)), rival=results(2)), cost=2)
def map_is_exact(
    _: Implementation, data: Data, m: list[int], proportions: Shares, rival: Data
) -> None:
    """Any alpha and beta get the verdict of their cell in the map."""
    cells = verdict_map({"A": data, "B": rival}, m_per_group=m).comparisons
    required = tuple(math.ceil(share * size) for share, size in zip(proportions, m, strict=True))
    (cell,) = (cell for cell in cells if cell.required == required)
    (low, _name), (high, better) = sorted(
        [
            (Trial(data, (0, 1)).best_bounds(m, proportions), "A"),
            (Trial(rival, (0, 1)).best_bounds(m, proportions), "B"),
        ]
    )
    strength = (
        "strong"
        if high[0] > low[1]
        else "weak"
        if high[0] > low[0] and high[1] > low[1]
        else "none"
    )
    same(
        (cell.indication, cell.better),
        (strength, None if strength == "none" else better),
        "the verdict",
    )


@law(cases(a=results(2, most=8), b=results(2, most=8), m=st.integers(1, 6), method=methods), cost=4)
def map_grid_is_exact(_: Implementation, a: Data, b: Data, m: int, method: str) -> None:
    """The cells that doubles sort into kinds have the verdicts that their exact bounds give."""
    result = verdict_map({"A": a, "B": b}, m=m, thresholds=method)
    same(
        [(cell.indication, cell.better) for cell in result.outcomes["A", "B"]],
        [(cell.indication, cell.better) for cell in result.comparisons],
        "the map",
    )
