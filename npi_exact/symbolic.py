"""The paper's formulas as SymPy expressions, their closed forms, and worked derivations.

Every argument is a symbol, an expression or a number. After substituting numbers, `.doit()`
works out the sums and gives exactly the numeric result, at the edges too.
"""

from npi_exact.analyses.compare.derivation import derive
from npi_exact.derivations.derivation import Derivation
from npi_exact.formulas.closed_forms import (
    count_mean,
    count_variance,
    imprecision,
    limit,
    limit_decimal,
    rational_bounds,
)
from npi_exact.formulas.equations import (
    at_least,
    bounds,
    group_bounds,
    order_statistic,
    ordering_probability,
    required,
)

__all__ = [
    "Derivation",
    "at_least",
    "bounds",
    "count_mean",
    "count_variance",
    "derive",
    "group_bounds",
    "imprecision",
    "limit",
    "limit_decimal",
    "order_statistic",
    "ordering_probability",
    "rational_bounds",
    "required",
]
