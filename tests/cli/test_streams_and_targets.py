"""Odd places to write to, and an early Ctrl-C."""

import contextlib
import errno
import io
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from npi_exact.cli import main, outputs

# Its lower probability is 0, which gets a note.
LINE = "compare --counts A=0/1,1/1 -m 1 --proportions 1"
posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell, links and signals")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_redirected_output():
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(LINE.split()) == 0
    assert "0/1, 1/1" in out.getvalue()


def test_control_characters_reach_files_and_not_the_terminal(cli):
    name = "a\x1b[2J\x07\r\x9bb"
    words = ["compare", f"--counts={name}=1/1,1/1", "-m", "1", "--proportions=1", "--format=csv"]
    with contextlib.redirect_stdout(Terminal()) as screen:
        main(words)
    assert screen.getvalue().replace("\n", "").isprintable()
    assert r"a\x1b[2J\x07\r\x9bb" in screen.getvalue() and screen.getvalue().count("\n") == 2
    with contextlib.redirect_stdout(io.StringIO()) as pipe:
        main(words)
    main([*words, "-o", "a.csv"])
    assert name in pipe.getvalue() and name.encode() in Path("a.csv").read_bytes()


def test_a_note_on_a_terminal_fits_it():
    with contextlib.redirect_stderr(Terminal()) as screen:
        main(LINE.split())
    lines = screen.getvalue().splitlines()
    assert lines[0].startswith("Note: ") and len(lines) == 2 and max(map(len, lines)) <= 100


def test_a_tilde_may_start_a_files_name(cli, monkeypatch, tmp_path):
    assert cli(f"{LINE} -o ~lab.csv --plot ~lab.svg").status == 0
    assert Path("~lab.csv").read_text().startswith("test,") and Path("~lab.svg").exists()
    Path("~in.csv").write_text("g,x\na,1\nb,2\n")
    assert "is the input" in cli("roc ~in.csv --group g --order a,b --tests x -o ~in.csv").err
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert cli(f"{LINE} -o ~/home.csv").status == 0 and Path("home.csv").exists()


@posix
@pytest.mark.parametrize("target", ["-o loop.svg --format csv", "--plot loop.svg", "-o loop.svg/a"])
def test_a_loop_of_links(cli, target):
    Path("loop.svg").symlink_to("loop.svg")
    status, out, err = cli(f"{LINE} {target}")
    assert (status, out, err.count("\n")) == (2, "", 1) and "cannot write" in err
    assert Path("loop.svg").is_symlink()


@posix
@pytest.mark.parametrize(
    ("redirection", "status", "message"),
    [
        (">&-", 2, "npi-exact: error: cannot write to standard output: it is closed\n"),
        (
            "1</dev/null",
            2,
            "npi-exact: error: cannot write to standard output: Bad file descriptor\n",
        ),
        ("2>&-", 0, ""),
        ("2</dev/null", 0, ""),
    ],
)
def test_closed_streams(redirection, status, message):
    line = f'"{sys.executable}" -m npi_exact {LINE} {redirection}'
    run = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (status, message)
    assert "Note" not in run.stdout and ("0/1, 1/1" in run.stdout) == (status == 0)


@posix
def test_ctrl_c_during_the_imports():
    program = f"""
import os, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        os.kill(os.getpid(), {int(signal.SIGINT)})
sys.addaudithook(interrupt)
runpy.run_module("npi_exact", run_name="__main__")
"""
    run = subprocess.run([sys.executable, "-c", program, *LINE.split()], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b"npi-exact: interrupted\n")


def in_shell(line, folder):
    command = f'"{sys.executable}" -m npi_exact {line}'
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@posix
@pytest.mark.parametrize(
    "target", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "link >>"]
)
def test_a_name_for_an_open_file_adds_to_a_log(tmp_path, target):
    (tmp_path / "log").write_text("before\n")
    (tmp_path / "link").symlink_to("/dev/stdout")
    assert in_shell(f"{LINE} -o {target} log", tmp_path).returncode == 0
    log = (tmp_path / "log").read_text()
    assert log.startswith("before\n") and "0/1, 1/1" in log


@pytest.mark.parametrize("target", ["-o kept.csv", "--plot kept.svg"])
def test_a_read_only_file_is_kept(cli, target):
    path = Path(target.split()[1])
    path.write_text("mine")
    path.chmod(0o444)
    run = cli(f"{LINE} {target}")
    assert (run.status, path.read_text()) == (2, "mine") and "read-only" in run.err


@pytest.fixture
def read_only_folder():
    """With a file that may be written. Permissions do not bind root, so it acts as another user."""
    with tempfile.TemporaryDirectory() as name:
        folder, user = Path(name), os.geteuid()
        (folder / "open.csv").touch()
        (folder / "open.csv").chmod(0o666)
        folder.chmod(0o555)
        os.seteuid(user or 65534)
        yield folder
        os.seteuid(user)
        folder.chmod(0o755)


@posix
def test_a_writable_file_in_a_read_only_folder(read_only_folder):
    outputs.write_whole(read_only_folder / "open.csv", b"written")
    assert [path.read_text() for path in read_only_folder.iterdir()] == ["written"]


@posix
def test_an_unwritable_path_is_refused_before_the_data_are_read(read_only_folder, capsys):
    assert main(["roc", "absent.csv", "-o", str(read_only_folder / "new.csv")]) == 2
    assert "new.csv': Permission denied" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--tests CK", "--group g", "--order a,b", "--unpaired"])
def test_a_derivation_without_data_refuses_options_for_data(cli, option):
    run = cli(f"derive --of orderings -n 3 -m 2 {option}")
    assert run.status == 2 and f"{option.split()[0]} has no effect" in run.err


def test_on_windows_a_closed_pipe_is_an_invalid_argument(monkeypatch):
    class Closed(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch, pytest.raises(BrokenPipeError):
        patch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
        patch.setattr(sys, "platform", "win32")
        outputs.emit("text", None)
