"""The float path: Equation (3) on arrays of doubles, for n and m up to 10^7.

The relative error is at most 1e-9 on both P and 1 - P, and on their logarithms where they are
too small for a double. Arguments are whole numbers, and broadcast as NumPy's do.
"""

from npi_exact.floats.tails import (
    at_least,
    bounds,
    fewer_than,
    log_at_least,
    log_bounds,
    log_fewer_than,
)

__all__ = ["at_least", "bounds", "fewer_than", "log_at_least", "log_bounds", "log_fewer_than"]


def __dir__() -> list[str]:
    return __all__
