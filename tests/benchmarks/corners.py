"""Requests that are ordinary but large: panels of tests, many groups, and a map as JSON."""

import json
import tracemalloc
from functools import partial

import numpy as np

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, Row, normal, within


def _accuracy(tests, format, **options):
    data = {f"t{seed}": normal(50, MEANS[2], seed) for seed in range(tests)}
    return lambda: npi.accuracy(data, held_out=False, **options).render(format)


def _best_in_floats(groups):
    """What a user would write for m = 1: each group's lower and upper probability, in NumPy."""
    ends = np.column_stack([np.sort(groups), np.full(len(groups), np.inf)])
    lower, upper = np.ones((2, *ends.shape))
    lower[:, -1] = 0
    for g, rival in enumerate(ends[:, :-1]):
        for products, side, more in ((lower, "left", 0), (upper, "right", 1)):
            factors = (rival.searchsorted(ends, side) + more) / ends.shape[1]
            factors[g] = 1
            products *= factors
    return np.column_stack([lower.mean(axis=1), upper.mean(axis=1)])


def _panels():
    for format, options in (("json", {}), ("json", {"against": "t0"}), ("csv", {"against": "t0"})):
        case = f"`accuracy`, 400 tests over 40, as {format}{', against one' if options else ''}"
        runs = (_accuracy(tests, format, **options) for tests in (400, 40))
        yield within(case, *runs, 15, rounds=2)


def _selection():
    groups = normal(30, np.zeros(1000))
    ours, floats = partial(npi.select, {"test": groups}), partial(_best_in_floats, groups)
    found = [[float(row.lower), float(row.upper)] for row in ours().results]
    assert np.allclose(found, floats(), rtol=1e-9, atol=1e-250)
    yield within("`select`, 1,000 groups of 30; NumPy's floats", ours, floats, 0.5, rounds=2)


def _map():
    def ours():
        return npi.verdict_map(study, m=100).render("json")

    study = npi.datasets.load("dystrophy", tests="CK,LD")
    result = npi.verdict_map(study, m=100)
    text = result.render("json")
    dumping = partial(json.dumps, json.loads(text), indent=1)
    case = "A map at m = 100 as JSON"
    yield within(f"{case}; `json.dumps` with the same indent", ours, dumping, 5, rounds=2)
    tracemalloc.start()  # Tracing is slow, so it leaves out the search.
    result.render("json")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    sizes = (f"{size / 1e6:.0f} MB" for size in (peak, len(text)))
    yield Row(f"{case}: peak memory in writing; its text", *sizes, peak / len(text), most=10)


def corners():
    yield from _panels()
    yield from _selection()
    yield from _map()
