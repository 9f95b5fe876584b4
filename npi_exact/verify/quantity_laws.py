"""Holding a user's function to a quantity's exact values."""

import inspect
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from hypothesis import strategies as st

from npi_exact.arithmetic.parsing import several
from npi_exact.errors import InputError, one_of
from npi_exact.laws.implementation import Broken, Implementation, returned_number
from npi_exact.laws.law import Law
from npi_exact.laws.strategies import shares
from npi_exact.quantities.grids import standard_cases
from npi_exact.quantities.quantity import Inputs, Point, Quantity
from npi_exact.verify.judging import Answer, fault_in, value_text
from npi_exact.verify.printed import Agreement, Printed
from npi_exact.verify.problems import Problem
from npi_exact.verify.quantities import QUANTITIES

_POINTS = st.builds(Point, st.integers(1, 12), st.integers(1, 6), shares, st.integers(1, 1000))


def law_of_quantity(name: str, function: Callable[..., Any]) -> Law:
    """The function is right on the quantity's standard rows, and on generated ones."""
    quantity = QUANTITIES[one_of("quantity", name, QUANTITIES)]
    keywords = [column.keyword for column in quantity.inputs]
    try:
        inspect.signature(function).bind(**dict.fromkeys(keywords))
    except (TypeError, ValueError) as error:
        call = ", ".join(f"{keyword}=..." for keyword in keywords)
        raise InputError(f"{name} must take the call f({call}): {error}") from None

    def inputs(row: Inputs) -> Inputs:
        return Problem.of(quantity, row).inputs

    return Law(
        name=name,
        statement=quantity.definition,
        cases=_POINTS.flatmap(lambda point: st.sampled_from(list(quantity.grid(point)))).map(
            inputs
        ),
        check=partial(_check, quantity),
        uses=frozenset([name]),
        cost=1,
        examples=tuple(inputs(row) for _, row in standard_cases(quantity)),
    )


def _check(quantity: Quantity, tested: Implementation, **inputs: Any) -> None:
    # Code that returns floats gets its inputs as its users would type them.
    typed = {key: _copied(value, bool(tested.tolerance)) for key, value in inputs.items()}
    answer = _answer(tested.functions[quantity.name](**typed))
    if fault := fault_in(answer, Problem(quantity, inputs), Agreement(tested.tolerance)):
        hint = f" ({fault.likely_mistake})" if fault.likely_mistake else ""
        raise Broken(f"it gave {fault.part} {fault.printed}, not {fault.expected}{hint}")


def _copied(value: Any, in_floats: bool) -> Any:
    """A copy, which the function may sort or empty."""
    if isinstance(value, list):
        return [_copied(item, in_floats) for item in value]
    return float(value) if in_floats and isinstance(value, Fraction) else value


def _answer(returned: Any) -> Answer:
    """From a number, or a search's mapping of `value` and any of `correct` and `thresholds`."""
    parts = returned if isinstance(returned, Mapping) else {"value": returned}
    value = returned_number(parts["value"])
    printed = Printed(value_text(value), value, is_double=isinstance(parts["value"], float))
    correct, thresholds = (several(parts.get(part, ()), part) for part in ("correct", "thresholds"))
    return Answer(printed, list(map(str, correct)), list(map(str, thresholds)))
