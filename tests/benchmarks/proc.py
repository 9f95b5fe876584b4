"""Races with the R package pROC. R's time leaves out its start, and the reading of the data."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import npi_exact as npi
from tests.benchmarks.measuring import Row, normal, race, shown

PROGRAM = """
suppressMessages(library(pROC))
d <- read.csv("{file}")
curve <- function(x) roc(d$group, x, levels = 0:1, direction = "<")
cat(min(replicate({rounds}, system.time({{ {work} }})[["elapsed"]])))
"""
AREAS = "a <- curve(d$A); b <- curve(d$B); ci.auc(a); ci.auc(b); roc.test(a, b)"
SCREEN = """
curves <- lapply(d[-1], curve)
lapply(curves, ci.auc)
lapply(curves[-1], roc.test, curves[[1]])
"""
BEST = 'ci.coords(curve(d$A), "best", best.policy = "random", boot.n = 1000, progress = "none")'


def _against_r(case, data, ours, work, least):
    columns = [np.repeat([0, 1], len(data["A"][0])), *map(np.concatenate, data.values())]
    with tempfile.TemporaryDirectory() as folder:
        file, header = Path(folder, "data.csv"), ",".join(["group", *data])
        np.savetxt(file, np.transpose(columns), delimiter=",", header=header, comments="")
        program = PROGRAM.format(file=file.as_posix(), rounds=3, work=work)
        theirs = float(subprocess.check_output(["Rscript", "-e", program]))
    (seconds,) = race(ours)
    return Row(case, shown(seconds), shown(theirs), theirs / seconds, least=least)


def proc():
    probe = ["Rscript", "-e", "library(pROC)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        yield "The races with pROC are skipped, as R or pROC is not installed."
        return
    for n in (10**4, 10**5):
        data = {"A": normal(n, (0, 1.2), 1), "B": normal(n, (0, 1), 2)}

        def areas(data=data):
            result = npi.roc(data)
            return [row.interval for row in result.results], result.comparisons[0].p_value

        yield _against_r(f"Two AUCs' intervals and p-value, n = {n:,}", data, areas, AREAS, 3)
    one = {"A": normal(1000, (0, 1.2), 3)}
    case = "A default `accuracy` report, n = 1,000"
    yield _against_r(case, one, lambda: str(npi.accuracy(one)), BEST, 30)
    for markers, n in ((1000, 50), (100, 1000)):
        shifts = np.random.default_rng(n).uniform(0, 1.2, markers - 1)
        data = {f"t{seed}": normal(n, (0, shift), seed) for seed, shift in enumerate(shifts, 1)}
        data = {"A": normal(n, (0, 1))} | data

        def intervals_and_p_values(data=data):
            result = npi.roc(data, against="A")
            return [row.interval for row in result.results], [c.p_value for c in result.comparisons]

        case = f"{markers:,} markers, n = {n:,}"
        yield _against_r(
            f"`roc`'s report, {case}", data, lambda data=data: str(npi.roc(data)), SCREEN, 1
        )
        yield _against_r(f"Intervals and p-values, {case}", data, intervals_and_p_values, SCREEN, 3)
