"""A line of progress for long work, on a terminal only."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from npi_exact.diagnostic.setting import on_progress

_QUIET_SECONDS, _REFRESH_SECONDS = 1.0, 0.2


@contextmanager
def progress(activity: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    start, finished, steps = time.monotonic(), threading.Event(), ""

    def count(done: int, total: int) -> None:
        nonlocal steps
        steps = f" {done:,} of {total:,},"

    def show() -> None:
        line = ""
        while not finished.wait(_REFRESH_SECONDS if line else _QUIET_SECONDS):
            line = f"{activity}:{steps} {time.monotonic() - start:.0f} s".ljust(len(line))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * (len(line) + 2)}\r", end="", file=sys.stderr, flush=True)

    # A thread of its own, as a single step can take long.
    thread = threading.Thread(target=show, daemon=True)
    token = on_progress.set(count)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        on_progress.reset(token)
