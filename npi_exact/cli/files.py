"""Writing results: whole or not at all, and never over the input."""

import io
import os
import shutil
from argparse import Namespace
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from npi_exact.cli import streams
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


def named(name: str | Path) -> Path:
    """`~/a.csv` is in the home folder, but `~lab.csv` is a file's own name."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _check_reachable(target: Path) -> None:
    """It is not if its links run in a loop, or its name is too long."""
    try:
        target.stat()
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"cannot write {shown(str(target))}: {error.strerror}") from None


def check_targets(arguments: Namespace) -> None:
    """Before the work starts, so that none is lost."""
    file, output, plot = (getattr(arguments, name, None) for name in ("file", "output", "plot"))
    if plot is not None:
        one_of("kind of figure file", Path(plot).suffix.lower(), _PLOT_SUFFIXES)
    targets = [named(name) for name in (output, plot) if name not in (None, "-")]
    if len(set(map(os.path.realpath, targets))) < len(targets):
        raise InputError(f"--output and --plot both name {shown(plot)}")
    for target in targets:
        if os.path.isdir(target) or not os.path.isdir(target.parent):  # noqa: PTH112
            raise InputError(
                f"cannot write {shown(str(target))}: it is a folder, or its folder is missing"
            )
        _check_reachable(target)
        with suppress(OSError):  # One of them does not exist, so they differ.
            if file is not None and target.is_file():
                read = os.fstat(0) if file == "-" else named(file).stat()
                if os.path.samestat(read, target.stat()):
                    raise InputError(f"{shown(str(target))} is the input, and would be overwritten")


def emit(text: str, output: str | None) -> None:
    if output is None or output == "-":
        streams.write(text)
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
    path = named(path)
    _check_reachable(path)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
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
