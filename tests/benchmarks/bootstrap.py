"""What the bootstrap adds to a report."""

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
