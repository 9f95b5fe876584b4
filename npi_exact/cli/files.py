"""Writing results: whole or not at all, and never over the input."""

import io
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from npi_exact.errors import InputError, listed, one_of, shown

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html"}
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_output(add: Any, formats: Collection[str]) -> None:
    first, *rest = formats
    add("--format", help=f"{first} (the default), {', '.join(rest)}; or as --output's suffix says")
    add("--output", "-o", metavar="FILE", help="write the result there, not to standard output")


def chosen_format(arguments: Namespace, formats: Collection[str]) -> str:
    if arguments.format is not None:
        return one_of("format", arguments.format, formats)
    suffix = Path(arguments.output or "").suffix.lower()
    if suffix in (".tsv", ".xlsx", ".xls", ".ods", ".docx", *_PLOT_SUFFIXES):
        raise InputError(f"--output writes no {suffix} files; the formats are {listed(formats)}")
    implied = _SUFFIXES.get(suffix)
    return one_of("format", implied, formats) if implied else next(iter(formats))


def check_targets(arguments: Namespace) -> None:
    """Before the work starts, so that none is lost."""
    file, output, plot = (getattr(arguments, name, None) for name in ("file", "output", "plot"))
    if plot is not None:
        one_of("kind of figure file", Path(plot).suffix.lower(), _PLOT_SUFFIXES)
    targets = [Path(name).expanduser() for name in (output, plot) if name not in (None, "-")]
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError(f"--output and --plot both name {shown(plot)}")
    for target in targets:
        if os.path.isdir(target) or not os.path.isdir(target.parent):  # noqa: PTH112
            raise InputError(
                f"cannot write {shown(str(target))}: it is a folder, or its folder is missing"
            )
        with suppress(OSError):  # One of them does not exist, so they differ.
            if file is not None and target.is_file():
                read = os.fstat(0) if file == "-" else Path(file).expanduser().stat()
                if os.path.samestat(read, target.stat()):
                    raise InputError(f"{shown(str(target))} is the input, and would be overwritten")


def emit(text: str, output: str | None) -> None:
    data = text.encode(errors="backslashreplace")
    if output not in (None, "-"):
        write_whole(Path(str(output)), data)
        return
    try:
        # Unbuffered output may take only a part at a time.
        rest = memoryview(data)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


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
    path = path.expanduser()
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        draft = target.with_name(f".npi-exact-{os.urandom(6).hex()}")
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {shown(str(path))}: {error.strerror}") from None
