"""Lets whoever is waiting follow a long job."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

_Step = TypeVar("_Step")

# To show progress, set this to a function of (steps done, steps in all).
on_progress: ContextVar[Callable[[int, int], None] | None] = ContextVar("on_progress", default=None)


def tracked(steps: Sequence[_Step]) -> Iterator[_Step]:
    report = on_progress.get()
    for done, step in enumerate(steps):
        if report:
            report(done, len(steps))
        yield step
