"""A line of progress for long work, on a terminal only."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from npi_exact.progress import on_progress

_QUIET_SECONDS = 1.0


@contextmanager
def progress(activity: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    steps: dict[str, Any] = {"completed": 0, "total": None}
    # A thread of its own, as a single step can take long.
    thread = threading.Thread(target=_show, args=(activity, steps, finished), daemon=True)
    token = on_progress.set(lambda done, total: steps.update(completed=done, total=total))
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        on_progress.reset(token)


def _show(activity: str, steps: dict[str, Any], finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, force_interactive=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(f"{activity}:", total=None)
        while not finished.wait(0.2):
            bar.update(task, **steps)
