"""The reference quantity of the map of verdicts."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from npi_exact.analyses.map.mathematics import verdict_map
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import counted
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase


def _cells(
    m: list[int], better: str = "test", least: tuple[str, ...] = ("weak", "strong"), **counts: Any
) -> Fraction:
    """How many cells of the map have one of the `least` indications for the `better` test."""
    cells = verdict_map(counted(**counts), m_per_group=m).comparisons
    return Fraction(sum(cell.better == better and cell.indication in least for cell in cells))


def _mistakes(**inputs: Any) -> Mistakes:
    yield "strong indications alone", _cells(least=("strong",), **inputs)
    yield "the tests swapped", _cells(better="rival", **inputs)


def _row(correct: list[int], rival: list[int], n: int, m: int) -> Inputs:
    return {"correct": correct, "rival_correct": rival} | q.alike(2, n=n, rival_n=n, m=m)


def _grid(point: q.GridPoint) -> Iterator[Inputs]:
    n, half = point.n, point.n // 2
    for rival in ([half, n], [half, half], [0, 0]):
        yield _row([n, 3 * n // 4], rival, n, point.m)


QUANTITIES = (
    Quantity(
        name="map_cells_won",
        definition="Of the m_1 times m_2 pairs of required counts, how many give a weak or a strong"
        " indication that the test is better than its rival.",
        inputs=(q.CORRECT, q.N, q.RIVAL_CORRECT, q.RIVAL_N, q.M),
        exact=_cells,
        grid=_grid,
        hard_cases=lambda: [ReferenceCase("ties", _row([9, 6], [6, 9], 9, m)) for m in (2, 7)],
        mistakes=_mistakes,
        groups=range(2, 3),
        is_count=True,
        cost=200,
        largest_m=20,
    ),
)
