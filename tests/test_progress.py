"""Each activity's bar rises once, in small steps, to near its end."""

from collections import defaultdict

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.progress import Progress, current_progress

_random = np.random.default_rng(1)
PANEL = {f"t{i}": [_random.normal(mean, 1, 20) for mean in (0, 1)] for i in range(40)}
TWO = npi.datasets.load("dystrophy", tests="CK,H")


class Recorded(Progress):
    def __init__(self):
        super().__init__("Computing")
        self.shares = defaultdict(list)

    def show(self, activity, share):
        super().show(activity, share)
        self.shares[activity].append(share)


@pytest.mark.parametrize(
    ("activity", "run"),
    [
        ("Computing", lambda: npi.replicate(TWO, m=(5, 10))),
        ("Computing", lambda: npi.compare(PANEL, m=(5, 6), proportions=0.6, held_out=False)),
        ("Resampling", lambda: npi.compare(PANEL, m=5, proportions=0.6)),
        ("Computing", lambda: npi.replicate(PANEL, goals=0.6)),
        ("Refitting weights", lambda: npi.roc(npi.combine(TWO, by="auc"))),
        ("Resampling", lambda: npi.roc(PANEL)),
        ("Resampling", lambda: npi.accuracy(PANEL)),
        ("Resampling", lambda: npi.accuracy({"A": [range(500), range(300, 800)]}, resample=30_000)),
    ],
)
def test_a_bar_rises_steadily(activity, run):
    token = current_progress.set(bar := Recorded())
    run().render(layout="long")
    current_progress.reset(token)
    steps = np.diff([0, *bar.shares[activity], 1])
    assert steps.min() >= -1e-12 and steps.max() < 0.1
