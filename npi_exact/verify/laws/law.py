"""What a law is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from hypothesis.strategies import SearchStrategy

Cases: TypeAlias = SearchStrategy[dict[str, Any]]
Check: TypeAlias = Callable[..., None]


@dataclass(frozen=True)
class Law:
    """`check(subject, **case)` raises unless the `statement` holds on a case from `cases`.

    `uses` names the functions under test that it calls. A `cost` of 2 halves its cases.
    """

    name: str
    statement: str
    cases: Cases = field(repr=False)
    check: Check = field(repr=False)
    uses: frozenset[str]
    cost: int


REGISTERED: list[Law] = []


def law(cases: Cases, uses: str = "", cost: int = 1) -> Callable[[Check], Check]:
    """Register a function as a law. Its name and docstring are the law's name and statement."""

    def register(check: Check) -> Check:
        name = check.__name__.replace("_", "-")
        statement = " ".join((check.__doc__ or "").split())
        REGISTERED.append(Law(name, statement, cases, check, frozenset(uses.split()), cost))
        return check

    return register
