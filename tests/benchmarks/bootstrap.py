"""What the bootstrap adds to a report."""

import numpy as np

import npi_exact as npi
from tests.benchmarks.measuring import (
    MEANS,
    PROPORTION,
    SWEEP_COMMAND,
    normal,
    process,
    within,
)


def default_reports():
    for count in (2, 3):
        for n in (100, 1000, 10**4):
            yield _default_report(count, n, "10")
            yield _default_report(count, n, "1..30")
    yield _default_report(2, 10**6 // 2, "1..30")


def _default_report(count, n, m):
    data = {name: normal(n, MEANS[count], seed) for seed, name in enumerate("AB")}

    def result(**options):
        return npi.compare(data, m=m, proportions=PROPORTION[count], **options)

    bootstrap = result().to_dict()["bootstrap"]
    resamples = bootstrap["resamples"] if bootstrap else 0
    study = f"two tests, {count} groups of {n:,}, m = {m}"
    return within(
        f"The default report over `held_out=False`, {study}: {resamples:,} resamples",
        lambda: str(result()),
        lambda: str(result(held_out=False)),
        # A resample should cost no more than analysing the study again.
        most=max(resamples, 10),
        rounds=2,
    )


def resampling():
    runs = process(*SWEEP_COMMAND, "--resample", "1000"), process(*SWEEP_COMMAND)
    yield within(
        "A sweep over 30 values of m with `--resample 1000` over without", *runs, 30, rounds=2
    )


def _panel(tests):
    shifts = np.random.default_rng(tests).uniform(0, 1.2, tests)
    return {f"t{seed}": normal(50, (0, shift), seed) for seed, shift in enumerate(shifts)}


def _report(analysis, data, **options):
    return lambda: str(analysis(data, **options))


def default_growth():
    for analysis, options in (
        (npi.compare, {"m": 10, "proportions": 0.7}),
        (npi.roc, {}),
        (npi.accuracy, {}),
        (npi.promise, {"m": 10, "probability": 0.8}),
    ):
        runs = (_report(analysis, _panel(tests), **options) for tests in (1000, 100))
        case = f"`{analysis.__name__}` on 1,000 tests of 50 per group, over 100"
        yield within(case, *runs, 15, rounds=2)
    sizes = ({t: normal(n, MEANS[3], seed) for seed, t in enumerate("AB")} for n in (5000, 500))
    runs = (_report(npi.compare, data, m=10, proportions=0.6) for data in sizes)
    yield within("Default `compare`, three groups of 5,000 over 500", *runs, 12, rounds=2)
    runs = (_report(npi.totals, _panel(tests), m=10) for tests in (100, 10))
    yield within("Default `totals`, 100 tests over 10", *runs, 15, rounds=2)
