"""Hypothesis strategies for laws of your own. They lean toward edges, ties and traps.

>>> from hypothesis import given, settings
>>> from npi_exact import at_least
>>> @settings(database=None, max_examples=20)
... @given(tails())
... def more_intervals_help(case):
...     n, m, k, v = case["n"], case["m"], case["k"], case["v"]
...     assert at_least(v, n=n, m=m, intervals=k) < at_least(v, n=n, m=m, intervals=k + 1)
>>> more_intervals_help()
"""

from npi_exact.laws.claims import future_events
from npi_exact.laws.strategies import (
    counts,
    far_tails,
    intervals,
    results,
    shares,
    studies,
    tails,
)

__all__ = [
    "counts",
    "far_tails",
    "future_events",
    "intervals",
    "results",
    "shares",
    "studies",
    "tails",
]
