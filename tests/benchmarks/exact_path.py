"""The exact path against the float routes, and against itself."""

import gc
import sys
import timeit

import numpy as np

import npi_exact as npi
from tests.benchmarks import baselines
from tests.benchmarks.measuring import (
    MEANS,
    SWEEP,
    SWEEP_COMMAND,
    Row,
    comparing,
    faster,
    normal,
    peak_megabytes,
    process,
    race,
    shown,
    within,
)


def races():
    small, large, three = normal(1000, MEANS[2]), normal(10**6, MEANS[2]), normal(10**4, MEANS[3])
    for case, groups, baseline, least in (
        ("Two groups, n = 1,000, against SciPy", small, _scipy_route, 120),
        ("Two groups, n = 10^6, against NumPy", large, _numpy_route, 6),
        ("Three groups, n = 10^4, against NumPy", three, _numpy_route, 10),
    ):
        ours = comparing(groups)
        # A race only counts if both find the same thresholds.
        assert [tuple(result["correct"]) for result in ours()["results"]] == baseline(groups)
        yield faster(case, ours, lambda g=groups, b=baseline: b(g), least, 3 if least == 6 else 7)
    case = "Two groups, n = 10^6, over `sort_and_count`"
    yield within(case, comparing(large), lambda: baselines.sort_and_count(*large), 1.5)

    added, given = peak_megabytes(comparing(large)), sum(group.nbytes for group in large) / 1e6
    sizes = (f"{size:.0f} MB" for size in (added, given))
    yield Row("The same, added memory over the input", *sizes, added / given, most=6)


def samples():
    """The closest race on other samples, and also without taking turns, as `timeit` would."""
    times = {"in turns": [], "back to back": []}
    for seed in range(1, 10):
        groups = normal(1000, MEANS[2], seed)
        ours, scipy = race(comparing(groups), lambda g=groups: _scipy_route(g))
        times["in turns"].append((ours, scipy))
        in_a_row = timeit.repeat(comparing(groups), "gc.enable()", number=1, globals={"gc": gc})
        times["back to back"].append((min(in_a_row), scipy))
    for way, pairs in times.items():
        pairs.sort(key=lambda pair: pair[1] / pair[0])
        for name, (ours, scipy) in (("median", pairs[4]), ("worst", pairs[0])):
            case = f"Two groups, n = 1,000, against SciPy, {way}: {name} of 9 more samples"
            yield Row(case, shown(ours), shown(scipy), scipy / ours, least=120)


def _scipy_route(groups):
    return baselines.two_groups(*groups, SWEEP, 0.7, baselines.scipy_tails)


def _numpy_route(groups):
    if len(groups) == 2:
        return baselines.two_groups(*groups, SWEEP, 0.7)
    return baselines.three_groups(*groups, SWEEP, 0.6)


def growth():
    runs = (comparing(normal(n, MEANS[3])) for n in (10**5, 10**4))
    yield within("Three groups, n = 10^5 over 10^4", *runs, 12)
    runs = (comparing(normal(n, MEANS[2]), m=n) for n in (10**5, 10**4))
    yield within("Two groups, n = m = 10^5 over 10^4", *runs, 30)
    counts = npi.from_counts({"A": ["70/82", "32/38"], "B": ["67/82", "31/38"]})
    runs = (lambda m=m: npi.totals(counts, m=m, weights=(2, 1)).to_dict() for m in (1000, 100))
    yield within("Totals, m = 1,000 over 100", *runs, 100)
    five = comparing(normal(200, range(5)))
    yield within("Five groups of 200 over three", five, comparing(normal(200, MEANS[3])), 10)


def start_up():
    numpy = process(sys.executable, "-c", "import numpy")
    case = "A sweep over 30 values of m over `import numpy`"
    yield within(case, process(*SWEEP_COMMAND), numpy, 10, rounds=15)
    yield within(
        "The same with `--no-held-out`",
        process(*SWEEP_COMMAND, "--no-held-out"),
        numpy,
        3,
        rounds=15,
    )


def hard_cases():
    for count, n, size in ((2, 1000, "1,000"), (2, 10**6, "10^6"), (3, 10**4, "10^4")):
        means = np.array(MEANS[count])
        ordinary = normal(n, means)
        for case, run in (
            ("Useless marker", comparing(normal(n, 0 * means))),
            ("Perfect separation", comparing(normal(n, 100 * means))),
            ("Five distinct values", comparing([g.round().clip(-1, 3) for g in ordinary])),
            ("Probabilities near 1", comparing(normal(n, 3 * means), proportions=0.3)),
            ("Best lower probability 0", comparing(normal(n, -100 * means))),
        ):
            yield within(f"{case}, {count} groups, n = {size}", run, comparing(ordinary), 10, 3)
    ordinary = comparing(normal(10**4, MEANS[3]))
    for case, means in (
        ("Best lower probability 0, the middle group beyond the last", (0, 12, 0)),
        ("Three groups in a wrong order", (3, 0, 1.5)),
    ):
        yield within(f"{case}, n = 10^4", comparing(normal(10**4, means)), ordinary, 10, 3)
    near_one = comparing(normal(10**4, (0, 3)), m=10**4, proportions=0.5)
    ordinary = comparing(normal(10**4, MEANS[2]), m=10**4)
    yield within("Probabilities near 1, n = m = 10^4", near_one, ordinary, 10)
