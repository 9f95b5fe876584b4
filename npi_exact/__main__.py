"""The command's entry point. It is light, so that Ctrl-C ends even the imports with one line."""

import gc
import os
import signal
import sys


def _interrupted(*_: object) -> None:
    """An import may turn `KeyboardInterrupt` into another error, and there is nothing to undo."""
    try:
        os.write(2, b"npi-exact: interrupted\n")
    finally:
        os._exit(130)


def _unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that arrives during garbage collection, where Hypothesis runs code."""
    if event.exc_type is KeyboardInterrupt:
        _interrupted()
    sys.__unraisablehook__(event)


def main() -> int:
    """Import the command line quickly and run it, with Ctrl-C handled at every stage."""
    # A shell's background jobs ignore Ctrl-C, and must go on doing so.
    usual = signal.getsignal(signal.SIGINT)
    sudden = _interrupted if usual is signal.default_int_handler else usual
    signal.signal(signal.SIGINT, sudden)
    sys.unraisablehook = _unraisable
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No command needs NumPy to start threads.
    # Imports make many objects and no garbage. Searching those would take a tenth of a command.
    gc.disable()
    from npi_exact import cli

    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, usual)
    try:
        return cli.main()
    finally:
        signal.signal(signal.SIGINT, sudden)
        gc.freeze()  # Spares a last search for garbage.


if __name__ == "__main__":
    raise SystemExit(main())
