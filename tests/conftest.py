import re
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

# Besides those marked so, a test is slow if it needs another program or its ID has one of these.
SLOW = (
    "mypy",
    "cli/test_process.py",
    "test_a_32_bit_index_type_changes_nothing",
    "test_a_name_for_an_open_file_adds_to_a_log",
    "test_a_proof_does_not_serve_a_mutant",
    "test_any_mix_of_symbols_and_numbers_at_the_edges",
    "test_closed_streams",
    "test_factors_of_a_high_degree_multiply_back",
    "test_frequencies_are_their_rows",
    "test_more_samples_than_are_fitted_at_once",
    "test_no_mutant_is_proved",
    "test_random_claims_agree_with_plain_python",
    "test_random_events[True]",
    "test_random_studies_with_ties",
    "test_resampling_against_drawing_the_people_and_comparing",
    "test_same_thresholds_indications_and_digits[products underflow]",
    "test_the_papers_figures",
    "test_the_vus_of_millions_does_not_overflow",
)


def needs_another_program(item):
    """Whether the test starts a browser or R, or is skipped without R or LaTeX."""
    reasons = " ".join(mark.kwargs.get("reason", "") for mark in item.iter_markers("skipif"))
    return bool({"browser", "run_r"} & set(item.fixturenames) or re.search(r"\bR\b|LaTeX", reasons))


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if needs_another_program(item) or any(part in item.nodeid for part in SLOW):
            item.add_marker(pytest.mark.slow)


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
