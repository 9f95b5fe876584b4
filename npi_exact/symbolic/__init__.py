"""The paper's formulas as SymPy expressions, their closed forms, and worked derivations.

Every argument is a symbol, an expression or a number. After substituting numbers, `.doit()`
works out the sums and gives exactly the numeric result, at the edges too.
"""

from dataclasses import replace
from typing import Any

from npi_exact.analyses import DEFAULT
from npi_exact.data.building import Data, Names, name_list, study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, one_of, option_context
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.formulas import (
    at_least,
    bounds,
    count_mean,
    count_variance,
    group_bounds,
    imprecision,
    limit,
    limit_decimal,
    order_statistic,
    ordering_probability,
    rational_bounds,
    required,
)
from npi_exact.symbolic.topics import TOPICS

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


def derive(
    data: Study | Data | None = None,
    *,
    of: str = DEFAULT.name,
    exercise: bool = False,
    groups: Names | None = None,
    decreasing: Names = (),
    **options: Any,
) -> Derivation:
    """Work through an analysis for one m, or through a part of Section 2.

    :param data: A study, or each test's results as for `study`. It may have a single group.
    :param of: An analysis's command, and then the `options` are that analysis's. Or `"orderings"`
        (`n`, `m`), `"order-statistic"` (also `rank`, `interval`) or `"at-least"` (also `least`,
        `intervals`). For those three, one test in a single group can stand in for `n`.
    :param exercise: Write it as questions, with the solutions after them.

    >>> derivation = derive({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    >>> derivation.sections[-1].steps[0].evaluated()
    [4/9, 4/9, 4/9, 4/9]
    >>> derive(of="at-least", n=4, m=3, least=1, intervals=2).sections[0].steps[2].evaluated()
    [5/7, 5/7, 5/7, 5/7]
    """
    with option_context("of"):
        topic = TOPICS[one_of("derivation", of, TOPICS)]
    options = topic.checked(options)
    if data is not None and not isinstance(data, Study):
        data = study(data, groups=groups, decreasing=decreasing)
    elif groups is not None or name_list(decreasing):
        raise InputError("a study has its groups and directions: give them where it is made")
    return replace(topic.derive(data, **options), exercise=exercise)
