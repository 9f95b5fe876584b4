"""Standard output and error, which may be a terminal, closed, full, or text in memory."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress

from npi_exact.errors import InputError
from npi_exact.output.document import Paragraph
from npi_exact.output.text import printable, to_text


@contextmanager
def guarded() -> Iterator[None]:
    """Messages are dropped if standard error is closed, and so is what a stream would not take."""
    is_closed = sys.stderr is None or sys.stderr.closed
    try:
        with redirect_stderr(io.StringIO() if is_closed else sys.stderr):
            yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                if stream is not None and not stream.closed:
                    stream.flush()
            except OSError:
                # Or Python would complain again as it flushes on its way out.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write(text: str) -> None:
    """A terminal gets control characters spelt out. A file or a pipe gets the text as it is."""
    if sys.stdout is None or sys.stdout.closed:
        raise InputError("cannot write to standard output: it is closed")
    if sys.stdout.isatty():
        text = "\n".join(map(printable, re.split("\r?\n", text)))
    if not hasattr(sys.stdout, "buffer"):
        sys.stdout.write(text)
        return
    try:
        sys.stdout.flush()
        # Unbuffered output may take only a part at a time.
        rest = memoryview(text.encode(errors="backslashreplace"))
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def tell(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr)


def note(text: str) -> None:
    """In a log it is one line, and on a terminal as many as it needs."""
    line = f"Note: {printable(text)}"
    tell(to_text([Paragraph(line)]).rstrip() if sys.stderr.isatty() else line)
