"""The paper's formulas as SymPy expressions, their closed forms, and worked derivations.

Every argument is a symbol, an expression or a number. Given numbers for the symbols,
`evaluate` gives exactly the numeric result, at the edges too.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from npi_exact.data.building import Data, Names, name_list, study
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, one_of, option_context
from npi_exact.symbolic.topics import TOPICS, TopicName

if TYPE_CHECKING:
    from npi_exact.symbolic.derivations.derivation import Derivation
    from npi_exact.symbolic.derivations.steps import Section, Step
    from npi_exact.symbolic.formulas import (
        Formulas,
        at_least,
        bounds,
        count_in,
        count_mean,
        count_variance,
        evaluate,
        group_bounds,
        imprecision,
        joint_order_statistics,
        limit,
        limit_decimal,
        order_statistic,
        ordering_probability,
        precedence,
        rational_bounds,
        required,
    )
    from npi_exact.symbolic.proving.closed_forms import (
        ClosedForm,
        Recurrence,
        closed_form,
        recurrence,
    )
    from npi_exact.symbolic.r_code import to_r
else:
    # SymPy is slow to import, so it loads on first use: the command refuses bad options before.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        match name:
            case "Derivation":
                import npi_exact.symbolic.derivations.derivation as module
            case "Section" | "Step":
                import npi_exact.symbolic.derivations.steps as module
            case "closed_form" | "ClosedForm" | "recurrence" | "Recurrence":
                import npi_exact.symbolic.proving.closed_forms as module
            case "to_r":
                import npi_exact.symbolic.r_code as module
            case _:
                import npi_exact.symbolic.formulas as module
        return getattr(module, name)


__all__ = [
    "ClosedForm",
    "Derivation",
    "Formulas",
    "Recurrence",
    "Section",
    "Step",
    "at_least",
    "bounds",
    "closed_form",
    "count_in",
    "count_mean",
    "count_variance",
    "derive",
    "evaluate",
    "group_bounds",
    "imprecision",
    "joint_order_statistics",
    "limit",
    "limit_decimal",
    "order_statistic",
    "ordering_probability",
    "precedence",
    "rational_bounds",
    "recurrence",
    "required",
    "to_r",
]


def __dir__() -> list[str]:
    return __all__


def derive(
    data: Study | Data | None = None,
    *,
    of: TopicName = "compare",
    exercise: bool = False,
    groups: Names | None = None,
    decreasing: Names = (),
    **options: Any,
) -> "Derivation":
    """Work through an analysis for one m, or through a part of the paper's Section 2.

    Parameters
    ----------
    data : Study or mapping, optional
        A study, or each test's results as for `study`. It may have a single group.
    of : str, default "compare"
        An analysis: "compare", "totals", "roc", "accuracy", "promise", "map" or "select". Or a part
        of Section 2: "orderings", "order-statistic" or "at-least".
    exercise : bool, default False
        Write it as questions, with the solutions after them.
    groups : str or iterable of str, optional
        The groups' names, as for `study`. Not with a `Study`.
    decreasing : str or iterable of str, optional
        The tests whose results fall from group to group, as for `study`. Not with a `Study`.
    **options
        The options of the analysis. Section 2 takes `n` and `m`; "order-statistic" also `rank` and
        `interval`; and "at-least" also `least` and `intervals`. There, one test in a single group
        can stand in for `n`.

    Returns
    -------
    Derivation
        The steps. Print it, or `render` it in another format.

    Examples
    --------
    >>> import npi_exact as npi
    >>> derivation = npi.symbolic.derive({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    >>> derivation.sections[-1].steps[0].evaluated()
    [4/9, 4/9, 4/9, 4/9]
    >>> derivation = npi.symbolic.derive(of="at-least", n=4, m=3, least=1, intervals=2)
    >>> derivation.sections[0].steps[2].evaluated()
    [5/7, 5/7, 5/7, 5/7]
    """
    check_booleans(exercise=exercise)
    with option_context("of"):
        topic = TOPICS[one_of("derivation", of, TOPICS)]
    options = topic.checked(options)
    if data is not None and not isinstance(data, Study):
        data = study(data, groups=groups, decreasing=decreasing)
    elif groups is not None or name_list(decreasing):
        raise InputError("a study has its groups and directions: give them where it is made")
    return replace(topic.derive(data, **options), exercise=exercise)
