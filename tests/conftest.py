import shlex
from typing import NamedTuple

import hypothesis
import matplotlib
import pytest
from matplotlib import pyplot

from npi_exact.cli import main

matplotlib.use("agg")
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(shlex.split(line))
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")
