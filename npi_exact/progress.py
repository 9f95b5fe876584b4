"""Lets whoever is waiting follow a long job."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate
from typing import TypeVar

_Step = TypeVar("_Step")
_WHOLE = (0.0, 1.0)
_QUIET_SECONDS = 1.0


class Progress:
    """What is being done, and the `share` of it that is done, if that is known."""

    def __init__(self, activity: str) -> None:
        self.activity = self.default_activity = activity
        self.share: float | None = None
        # The start and the width of the part of the bar that the innermost step may fill.
        self.span = _WHOLE

    def show(self, activity: str, share: float) -> None:
        self.activity, self.share = activity, share


# To follow progress, set this, and read it from another thread.
current_progress: ContextVar[Progress | None] = ContextVar("current_progress", default=None)


def tracked(
    steps: Sequence[_Step], weights: Sequence[float] = (), activity: str = ""
) -> Iterator[_Step]:
    """Yield the steps, and fill the progress bar by their `weights` as they are taken.

    Steps within a step fill its part of the bar.
    """
    if (bar := current_progress.get()) is None:
        yield from steps
        return
    weights = weights or [1] * len(steps)
    start, width = outer = bar.span
    is_within = outer is not _WHOLE
    activity = bar.activity if is_within else activity or bar.default_activity
    unit = width / (sum(weights) or 1)
    try:
        for step, weight, before in zip(
            steps, weights, accumulate(weights, initial=0), strict=False
        ):
            bar.span = start + unit * before, unit * weight
            shown = (bar.share or 0) if is_within else 0  # A step's second loop does not go back.
            bar.show(activity, max(bar.span[0], shown))
            yield step
    finally:
        bar.span = outer


def reached(share: float) -> None:
    """Say that so much of the current step is done."""
    if bar := current_progress.get():
        start, width = bar.span
        bar.show(bar.activity, max(start + width * min(share, 1), bar.share or 0))


class DeferredProgress:
    """The progress of an `activity` that is done bit by bit, whenever a result is first read."""

    def __init__(self, activity: str, expected: int) -> None:
        self._activity, self._expected, self._done = activity, expected, 0

    def add(self, work: int) -> None:
        if (bar := current_progress.get()) and self._done < self._expected:
            self._done += work
            if bar.span is _WHOLE:  # Within a tracked step, that step's bar stands for this too.
                bar.show(self._activity, min(self._done / self._expected, 1))


@contextmanager
def progress_bar(activity: str) -> Iterator[None]:
    """Show a bar if the work is slow, standard error is a terminal, and nobody follows it yet."""
    if current_progress.get() or not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    state = Progress(activity)
    # A thread of its own, as a single step can take long.
    thread = threading.Thread(target=_show, args=(state, finished), daemon=True)
    token = current_progress.set(state)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        current_progress.reset(token)


def _show(state: Progress, finished: threading.Event) -> None:
    """Draw the bar until the work is finished. Work that takes under a second gets none."""
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True, force_interactive=True)
    with Bar(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(f"{state.activity}:", total=None)
        while not finished.wait(0.2):
            total = None if state.share is None else 1
            bar.update(task, description=f"{state.activity}:", completed=state.share, total=total)
