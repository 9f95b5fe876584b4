"""What only shows in a process of its own."""

import os
import select
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "npi_exact"]
README = ["compare", "--dataset", "dystrophy", "-m", "1..30", "--proportions", "0.5,0.7"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, signals and terminals")


def test_the_readme_command_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *README], capture_output=True, text=True
    )
    imported = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()
    }
    assert "numpy" in imported and "CK better than LD" in run.stdout
    assert not imported & {"sympy", "scipy", "matplotlib", "hypothesis", "mpmath", "pandas"}


def test_standard_input_and_no_progress_off_a_terminal():
    words = [*COMMAND, "roc", "-", "--group", "g", "--order", "a,b", "--tests", "x", "--exact"]
    run = subprocess.run(words, input=b"g\tx\r\na\t1\r\nb\t2\r\n", capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"") and b"1/4" in run.stdout


def test_verify_leaves_no_files(tmp_path):
    subprocess.run(
        [*COMMAND, "verify", "--effort", "4"], cwd=tmp_path, check=True, capture_output=True
    )
    assert list(tmp_path.iterdir()) == []


def test_reference_gives_the_same_bytes_in_every_process():
    first, second = (
        subprocess.check_output([*COMMAND, "reference"], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and first.count(b"\n") > 900


@posix
def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *README], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
def test_progress_on_a_terminal_and_ctrl_c():
    screen, terminal = os.openpty()
    words = [*COMMAND, "verify", "--effort", "1000000"]

    def listen():
        """A background job may inherit a Ctrl-C that is ignored or blocked."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])

    with (
        subprocess.Popen(words, stderr=terminal, preexec_fn=listen) as process,
        os.fdopen(screen, "rb", 0) as shown,
    ):
        try:
            text = b""
            while b"Verifying:" not in text:
                assert select.select([shown], [], [], 60)[0]
                text += shown.read(10_000)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
        while select.select([shown], [], [], 0.2)[0]:
            text += shown.read(10_000)
        os.close(terminal)
    assert b"interrupted" in text and b"Traceback" not in text


@posix
def test_ctrl_c_during_garbage_collection_is_not_lost():
    program = """
import gc, runpy, signal
from npi_exact import cli
signal.signal(signal.SIGINT, signal.default_int_handler)
def main():
    gc.callbacks.append(lambda *_: signal.raise_signal(signal.SIGINT))
    gc.collect()
    return 0
cli.main = main
runpy.run_module("npi_exact", run_name="__main__")
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (130, b"npi-exact: interrupted\n")
