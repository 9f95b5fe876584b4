"""Plant mutants in a copy of the project, one at a time, and see whether the tests notice.

python -m tests.mutation --sample 200 --seed 1 npi_exact/core
"""

import argparse
import importlib
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.mutation.mutants import mutants_of

ROOT = Path(__file__).resolve().parents[2]
CORE = ["npi_exact/core", "npi_exact/thresholds"]
STATISTICS = ["npi_exact/stats"]
# A survivor costs a run of them all, so these are the quick ones that bear on the mutated code.
CORE_TESTS = [
    *CORE,
    "tests/core",
    "tests/thresholds",
    "tests/analyses/test_batch.py",
    "tests/analyses/test_conventions.py",
    "tests/analyses/test_own_functions.py",
    "tests/analyses/test_paired_totals.py",
    "tests/analyses/test_replicate.py",
    "tests/analyses/test_survival.py",
    "tests/analyses/test_extensions.py::test_totals_against_summing_every_outcome",
    "tests/verify/test_own_functions.py",
    "tests/verify/test_reference_values.py",
    "tests/verify/test_rejection_laws.py",
]
STATISTICS_TESTS = [
    *STATISTICS,
    "tests/analyses/test_statistical_parts.py",
    "tests/analyses/test_sampling_error.py",
    "tests/analyses/test_chance.py",
    "tests/analyses/test_bootstrap.py",
    "tests/analyses/test_misleading_figures.py",
    "tests/analyses/test_new_people.py",
    "tests/analyses/test_prediction_intervals.py",
    "tests/analyses/test_combining.py",
    "tests/analyses/test_sampled_orderings.py",
]
# Imported once, before the runs fork.
SLOW_LIBRARIES = ["matplotlib.pyplot", "pandas", "scipy.stats", "sympy"]
MEMORY = 3 * 2**30


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", default=CORE, help="files or folders to mutate (default: the core)")
    add("--sample", type=int, help="try only so many mutants, drawn at random")
    add("--seed", type=int, default=1, help="picks the sample and its order")
    add("--minutes", type=float, default=float("inf"), help="start no mutant after this long")
    add("--tests", nargs="+", help="what pytest is to run (default: the nearest quick tests)")
    options = parser.parse_args()
    if options.tests is None:
        in_statistics = all("stats" in Path(name).parts for name in options.paths)
        options.tests = STATISTICS_TESTS if in_statistics else CORE_TESTS
    return options


def run_tests(copy, tests, seconds):
    os.chdir(copy)
    sys.path.insert(0, str(copy))
    os.environ["PYTHONPATH"] = str(copy)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
        del sys.modules[name]
    if seconds:
        # The processor's time, so that a busy machine does not pass for a caught mutant.
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, 2 * seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Python would trust a cached mutant of the same length and the same second.
        sys.dont_write_bytecode = True
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.exit(pytest.main(["-xq", "-m", "", "--tb=line", "-p", "no:cacheprovider", *tests]))


def outcome(copy, tests, seconds=None):
    """`survived`, `caught` or `timed out`. A run without a time limit shows its output."""
    process = multiprocessing.get_context("fork").Process(
        target=run_tests, args=(copy, tests, seconds)
    )
    process.start()
    process.join()
    return {0: "survived", -signal.SIGXCPU: "timed out"}.get(process.exitcode, "caught")


def main():
    options = arguments()
    paths = [Path(name).resolve() for name in options.paths]
    files = sorted({f for path in paths for f in (path.rglob("*.py") if path.is_dir() else [path])})
    for library in SLOW_LIBRARIES:
        importlib.import_module(library)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "project"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build", "__pycache__"))
        mutants = [m for file in files for m in mutants_of(copy / file.relative_to(ROOT))]
        random.Random(options.seed).shuffle(mutants)
        start = time.monotonic()
        if outcome(copy, options.tests) != "survived":
            sys.exit("The tests fail without any mutant.")
        patience = round(2 * os.times().children_user) + 5
        outcomes = Counter()
        for mutant in mutants[: options.sample]:
            if time.monotonic() - start > 60 * options.minutes:
                break
            original = mutant.path.read_bytes()
            mutant.path.write_text(mutant.source(), "utf-8")
            folder = mutant.path.parent.name
            nearest_first = sorted(options.tests, key=lambda name: folder not in name)
            outcomes[result := outcome(copy, nearest_first, patience)] += 1
            mutant.path.write_bytes(original)
            place = f"{mutant.path.relative_to(copy)}:{mutant.line}"
            print(f"{result:9}  {place}  {mutant.before}  ->  {mutant.after}", flush=True)
    counts = ", ".join(f"{outcomes[name]} {name}" for name in ("caught", "timed out", "survived"))
    print(f"Tried {outcomes.total()} of {len(mutants)} mutants: {counts}.")


if __name__ == "__main__":
    main()
