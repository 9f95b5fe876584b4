"""Calling a researcher's own function of counts: a criterion, or a rule for thresholds."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

# From the numbers correct and the sample sizes, each a tuple with an int for each group.
FunctionOfCounts: TypeAlias = Callable[[tuple[int, ...], tuple[int, ...]], Any]


def name_of(function: FunctionOfCounts) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def description(function: FunctionOfCounts) -> str:
    """The function's name, and the first line of any docstring.

    >>> description(name_of), description(description)
    ('name_of', "description: The function's name, and the first line of any docstring")
    """
    docstring = inspect.getdoc(function) if hasattr(function, "__name__") else None
    summary = (docstring or "").partition("\n")[0].strip().removesuffix(".")
    return f"{name_of(function)}: {summary}" if summary else name_of(function)


def call_text(function: FunctionOfCounts, correct: tuple[int, ...], sizes: tuple[int, ...]) -> str:
    """A call as the user would write it, for messages."""
    return f"{name_of(function)}({correct}, {sizes})"


def answers(
    function: FunctionOfCounts, counts: Iterable[tuple[int, ...]], sizes: tuple[int, ...]
) -> list[Any]:
    """The function at each tuple of counts. An exception of its own gets a note of those counts."""
    values = []
    for correct in counts:
        try:
            values.append(function(correct, sizes))
        except Exception as error:
            error.add_note(f"This was raised by {call_text(function, correct, sizes)}.")
            raise
    return values
