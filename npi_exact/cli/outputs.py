"""What a command writes: standard output and error, and files."""

import errno
import io
import os
import re
import shutil
import stat
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import Any

from npi_exact.errors import InputError, listed, one_of, short_repr
from npi_exact.report.document import Paragraph
from npi_exact.report.text import printable, to_text


@contextmanager
def guarded() -> Iterator[None]:
    """Run a command so that a closed or broken output stream causes no further error.

    Messages are dropped if standard error is closed, and so is what a stream would not take.
    """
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
    """Write text to standard output, in UTF-8.

    A terminal gets control characters spelt out. A file or a pipe gets the text as it is.
    """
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
        if error.errno == errno.EINVAL and sys.platform == "win32":  # Its way to say the same.
            raise BrokenPipeError from None
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def tell(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr)


def note(text: str) -> None:
    """Write a note to standard error: as one line in a log, and wrapped on a terminal."""
    line = f"Note: {printable(text)}"
    tell(to_text([Paragraph(line)]).rstrip() if sys.stderr.isatty() else line)


_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html"}
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_output(add: Any, formats: Collection[str]) -> None:
    first, *rest = formats
    add("--format", help=f"{first} (the default), {', '.join(rest)}; or as --output's suffix says")
    add("--output", "-o", metavar="FILE", help="write the result there, not to standard output")


def chosen_format(arguments: Namespace, formats: Collection[str]) -> str:
    """The format that `--format` names, or that the suffix of `--output` implies."""
    if arguments.format is not None:
        return one_of("format", arguments.format, formats)
    suffix = Path(arguments.output or "").suffix.lower()
    if suffix in (".tsv", ".xlsx", ".xls", ".ods", ".docx", *_PLOT_SUFFIXES):
        raise InputError(f"--output writes no {suffix} files; the formats are {listed(formats)}")
    implied = _SUFFIXES.get(suffix)
    return one_of("format", implied, formats) if implied else next(iter(formats))


def named(name: str | Path) -> Path:
    """The path of a name. `~/a.csv` is in the home folder, but `~lab.csv` is a file's own name."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {short_repr(str(path))}: {error.strerror}") from None


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Opening it anew could empty it."""
    while os.path.realpath(path.parent) != os.path.realpath("/dev/fd"):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdecimal() else None


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".npi-exact-{os.urandom(6).hex()}")


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, without changing what is there."""
    with _writing(path):
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            draft = _draft_beside(Path(os.path.realpath(path)))
            draft.touch()
            draft.unlink()
            return
        if (descriptor := _descriptor(path)) is not None:
            os.write(descriptor, b"")
        elif not mode & 0o222:  # The administrator could, but hardly means to.
            raise PermissionError(errno.EACCES, "it is read-only")
        elif not stat.S_ISFIFO(mode):  # Its reader would take the closing for the end.
            os.close(os.open(path, os.O_WRONLY))


def check_targets(arguments: Namespace) -> None:
    """Refuse an output that cannot be written, or that is an input, before any work is done."""
    names = "output", "plot", "file", "validate"
    output, plot, *files = (getattr(arguments, name, None) for name in names)
    if plot is not None:
        one_of("kind of figure file", Path(plot).suffix.lower(), _PLOT_SUFFIXES)
    targets = [named(name) for name in (output, plot) if name not in (None, "-")]
    if len(set(map(os.path.realpath, targets))) < len(targets):
        raise InputError(f"--output and --plot both name {short_repr(plot)}")
    for target in targets:
        if os.path.isdir(target) or not os.path.isdir(target.parent):  # noqa: PTH112
            raise InputError(
                f"cannot write {short_repr(str(target))}: it is a folder, or its folder is missing"
            )
        check_writable(target)
        for file in files:
            with suppress(OSError):  # One of them does not exist, so they differ.
                if file is not None and target.is_file():
                    read = os.fstat(0) if file == "-" else named(file).stat()
                    if os.path.samestat(read, target.stat()):
                        name = short_repr(str(target))
                        raise InputError(f"{name} is the input, and would be overwritten")


def emit(text: str, output: str | None) -> None:
    if output is None or output == "-":
        write(text)
    else:
        write_whole(Path(output), text.encode(errors="backslashreplace"))


def figure_bytes(axes: Any, suffix: str) -> bytes:
    from matplotlib import pyplot

    figure = getattr(axes, "flat", [axes])[0].figure
    image = io.BytesIO()
    figure.savefig(image, format=suffix[1:].lower(), dpi=200)
    pyplot.close(figure)
    return image.getvalue()


def without_windows() -> None:
    import matplotlib

    matplotlib.use("agg")


def write_whole(path: Path, data: bytes) -> None:
    """Write a file by way of a complete draft, so that a full disk cannot ruin the old one."""
    path = named(path)
    check_writable(path)
    with _writing(path):
        if (descriptor := _descriptor(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(data)
        else:
            try:
                _replace(Path(os.path.realpath(path)), data)
            except PermissionError:  # The file may be changed, but its folder may not.
                path.write_bytes(data)


def _replace(target: Path, data: bytes) -> None:
    draft = _draft_beside(target)
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
