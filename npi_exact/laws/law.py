"""What a law is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypeAlias

from hypothesis.strategies import SearchStrategy

Cases: TypeAlias = SearchStrategy[dict[str, Any]]
Check: TypeAlias = Callable[..., None]


@dataclass(frozen=True)
class Law:
    """`check(tested, **case)` raises unless the `statement` holds on a case from `cases`.

    `uses` names the functions under test that it calls. A `cost` of 2 halves its cases.
    The `examples` are always tried, before any of those.
    """

    name: str
    statement: str
    cases: Cases = field(repr=False)
    check: Check = field(repr=False)
    uses: frozenset[str]
    cost: int
    examples: tuple[dict[str, Any], ...] = field(default=(), repr=False)


def law(cases: Cases, uses: str = "", cost: int = 1) -> Callable[[Check], Law]:
    """Make a function a law. Its name and docstring are the law's name and statement."""

    def make(check: Check) -> Law:
        name = check.__name__.replace("_", "-")
        statement = " ".join((check.__doc__ or "").split())
        return Law(name, statement, cases, check, frozenset(uses.split()), cost)

    return make


def laws_in(module: ModuleType) -> list[Law]:
    return [value for value in vars(module).values() if isinstance(value, Law)]
