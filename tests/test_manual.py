"""Every example in the README and the manual is run, and its output compared."""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import npi_exact as npi
from tests.oracles import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md"]
PAGES += [pytest.param(page, marks=pytest.mark.slow) for page in sorted(DOCS.glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_commands(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in COMMAND.findall(block):
        if command.startswith("Rscript") and not shutil.which("Rscript"):
            pytest.skip("R is not installed")
        # The package is already installed, and uvx would need the network.
        line = command.removeprefix("uvx --from . ").replace("\n> ", "\n")
        run = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True)
        output = run.stdout.decode()
        assert run.returncode in (0, int(" check " in line)), run.stderr
        assert doctest.OutputChecker().check_output(expected, output, FLAGS), command + output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for download in ("markers.xlsx", "reference.R"):
        shutil.copy(DOCS / download, tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "console":
            run_commands(block)
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            )
            names = examples.globs
        elif language == "r":
            assert page.name == "r.md"  # test_r.py runs that page.
        else:
            # The project's own checks cannot run inside the tests, so CI must run them.
            assert language == "sh"
            assert all(line in (ROOT / ".ci" / "run").read_text() for line in block.splitlines())


def test_the_example_workbook_holds_the_bundled_data():
    bundled = pandas.read_csv(ROOT / "npi_exact" / "data" / "bundled" / "dystrophy.csv")
    pandas.testing.assert_frame_equal(pandas.read_excel(DOCS / "markers.xlsx"), bundled)


def test_the_notebook():
    names = {}
    for cell in json.loads((DOCS / "teach-a-derivation.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["first"] * names["second"] == names["result"].lower


def test_the_page_of_proofs_names_real_theorems_and_laws():
    rows = re.findall(
        r"^\| (\w+) \| (`.*?) \|.* \| ([\w-]+) \|$", (DOCS / "proofs.md").read_text("utf-8"), re.M
    )
    assert len(rows) > 20
    for file, theorems, law in rows:
        stated = re.findall(
            r"(?:Theorem|Lemma|Corollary) (\w+)", (ROOT / "proofs" / f"{file}.v").read_text("utf-8")
        )
        assert set(re.findall(r"\w+", theorems)) <= set(stated)
        assert law in npi.verify.LAWS


def test_the_api_page_has_every_public_name():
    page = (DOCS / "api.md").read_text()
    assert [name for name in npi.__all__ if not re.search(rf"(:: |`){name}\b", page)] == [
        "__version__"
    ]
