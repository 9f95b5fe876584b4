"""Many small searches: simulation studies, maps and panels."""

from functools import partial

import numpy as np

import npi_exact as npi
from tests.benchmarks import baselines
from tests.benchmarks.measuring import MEANS, faster, normal, within


def batches():
    for samples, n, count in (
        (10**5, 30, 2),
        (10**4, 100, 2),
        (10**5, 20, 3),
        (1000, 30, 2),
        (5000, 10, 2),
        (20_000, 60, 2),
    ):
        groups = normal((samples, n), MEANS[count])
        baseline = baselines.many_samples if count == 2 else baselines.many_samples_of_three
        ours, theirs = (
            partial(npi.batch, groups, m=10, proportions=0.7),
            partial(baseline, *groups, 10, 0.7),
        )
        # The floats take either of two mirrored optima, and those have the same product.
        tails = baselines.numpy_tails(n, 10, 7)
        shifts = [0, -1, 0] if count == 3 else 0
        assert np.allclose(*(tails[s + shifts].prod(axis=1) for s in (ours().correct, theirs())))
        yield faster(f"`batch`, {samples:,} samples, {count} groups of {n}", ours, theirs, 2)


def maps():
    dystrophy = npi.datasets.load("dystrophy", tests="CK,LD")
    made = {name: normal(1000, MEANS[2], seed) for seed, name in enumerate("AB")}
    for case, data in (
        ("dystrophy", {test: marker.keys for test, marker in dystrophy.markers.items()}),
        ("n = 1,000", made),
    ):
        yield within(
            f"A map at m = 100 as text over `best_lower_map`, {case}",
            lambda data=data: str(npi.verdict_map(data, m=100)),
            lambda data=data: [baselines.best_lower_map(*own, 100) for own in data.values()],
            5,
        )


def panels():
    def rendering(tests, format):
        data = {f"t{seed}": normal(50, MEANS[2], seed) for seed in range(tests)}
        return lambda: npi.compare(data, m=10, proportions=0.7, held_out=False).render(format)

    for few in (40, 200):
        for format in ("table", "json"):
            runs = rendering(10 * few, format), rendering(few, format)
            yield within(f"{10 * few:,} tests over {few}, as {format}", *runs, 15, rounds=2)
