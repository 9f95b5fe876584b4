"""A row of results whose costly attributes wait until they are read."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from npi_exact.core.decimals import brief

_Value = TypeVar("_Value")


class on_first_use(cached_property[_Value]):
    """A costly attribute of a `Row`, which is worked out when it is first read."""


@dataclass(frozen=True, eq=False, repr=False)
class Row:
    """A frozen dataclass that prints, compares and pickles with its `on_first_use` attributes.

    Its private fields hold only what it takes to work those out, and so a pickle leaves them out.
    A subclass is declared with `eq=False, repr=False`, to keep these methods.

    >>> @dataclass(frozen=True, eq=False, repr=False)
    ... class Sum(Row):
    ...     name: str
    ...     _terms: range
    ...     @on_first_use
    ...     def total(self) -> int:
    ...         return sum(self._terms)
    >>> Sum("a", range(5)), Sum("a", range(5)) == Sum("a", range(6))
    (Sum(name='a', total=10), False)
    """

    def __repr__(self) -> str:
        shown = [field.name for field in fields(self) if field.repr and field.name[0] != "_"]
        values = (f"{name}={_shown(getattr(self, name))}" for name in (*shown, *_costly(self)))
        return f"{type(self).__name__}({', '.join(values)})"

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        # The fields come first, so rows that differ in one of them work nothing out.
        names = *_compared(self), *_costly(self)
        return self is other or all(getattr(self, name) == getattr(other, name) for name in names)

    def __hash__(self) -> int:
        return hash(tuple(getattr(self, name) for name in _compared(self)))

    def __getstate__(self) -> dict[str, object]:
        public = [field.name for field in fields(self) if field.name[0] != "_"]
        return {name: getattr(self, name) for name in (*public, *_costly(self))}


def _compared(row: Row) -> list[str]:
    """The names of the public fields that decide equality."""
    return [field.name for field in fields(row) if field.compare and field.name[0] != "_"]


def _costly(row: Row) -> list[str]:
    """The names of the `on_first_use` attributes, those of base classes first."""
    members = {name: x for base in reversed(type(row).__mro__) for name, x in vars(base).items()}
    return [name for name, member in members.items() if isinstance(member, on_first_use)]


def _shown(value: object) -> str:
    """The `repr` of a value. That of a fraction raises past 4,300 digits, so long ones are cut."""
    if isinstance(value, Fraction) and value.denominator > 10**30:
        return brief(value)
    if type(value) is tuple:
        return f"({', '.join(map(_shown, value))}{',' * (len(value) == 1)})"
    return repr(value)
