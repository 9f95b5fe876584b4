"""The command's entry point. It is light, so that Ctrl-C ends even the imports with one line."""

import os
import signal


def _interrupted(*_: object) -> None:
    """An import may turn `KeyboardInterrupt` into another error, and there is nothing to undo."""
    try:
        os.write(2, b"npi-exact: interrupted\n")
    finally:
        os._exit(130)


def main() -> int:
    # A shell's background jobs ignore Ctrl-C, and must go on doing so.
    usual = signal.getsignal(signal.SIGINT)
    sudden = _interrupted if usual is signal.default_int_handler else usual
    signal.signal(signal.SIGINT, sudden)
    from npi_exact import cli

    signal.signal(signal.SIGINT, usual)
    try:
        return cli.main()
    finally:
        signal.signal(signal.SIGINT, sudden)


if __name__ == "__main__":
    raise SystemExit(main())
