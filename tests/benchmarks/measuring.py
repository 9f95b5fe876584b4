"""Timing, and the rows of the report."""

import gc
import subprocess
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import npi_exact as npi

SWEEP = range(1, 31)
MEANS = {2: (0, 1.2), 3: (0, 1.5, 3)}
PROPORTION = {2: 0.7, 3: 0.6}
SWEEP_COMMAND = [
    Path(sys.executable).with_name("npi-exact"),
    *("compare", "--dataset", "dystrophy", "-m", "1..30", "--proportions", "0.5,0.7"),
]


class Row(NamedTuple):
    case: str
    ours: str
    other: str
    ratio: float
    least: float | None = None
    most: float | None = None

    def __str__(self):
        target = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        met = self.ratio >= self.least if self.least else self.ratio <= self.most
        cells = [self.case, self.ours, self.other, f"{self.ratio:.3g}", target]
        return f"| {' | '.join(cells)} | {'met' if met else 'MISSED'} |"


def race(*runs, rounds=5):
    """Each run's least time. They take turns, so that they meet the same machine."""
    best = [float("inf")] * len(runs)
    for _ in range(rounds):
        for i, run in enumerate(runs):
            gc.collect()
            start = time.perf_counter()
            run()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def peak_megabytes(run):
    tracemalloc.start()
    run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def process(*words):
    return partial(subprocess.run, words, check=True, capture_output=True)


def shown(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def faster(case, ours, other, least, rounds=5):
    a, b = race(ours, other, rounds=rounds)
    return Row(case, shown(a), shown(b), b / a, least=least)


def within(case, ours, other, most, rounds=5):
    a, b = race(ours, other, rounds=rounds)
    return Row(case, shown(a), shown(b), a / b, most=most)


def normal(n, means, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(mean, 1, n) for mean in means]


def comparing(groups, m=SWEEP, proportions=None, held_out=False, **options):
    """A call from arrays to JSON. Caches live inside one call, so none is warm."""
    share = proportions or PROPORTION.get(len(groups), 0.5)
    options |= {"held_out": held_out}
    return lambda: npi.compare({"test": groups}, m=m, proportions=share, **options).to_dict()
