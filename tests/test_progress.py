"""Each activity's bar rises once, in small steps, to near its end."""

from collections import defaultdict

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.progress import Progress, current_progress

_random = np.random.default_rng(1)
PANEL = {f"t{i}": [_random.normal(mean, 1, 20) for mean in (0, 1)] for i in range(40)}
ONE = npi.datasets.load("dystrophy", tests="CK")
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
        ("Computing", lambda: npi.replicate(ONE, goals=0.6, m="1..100", held_out=False)),
        ("Computing", lambda: npi.replicate(TWO, against="H", m="1..20", held_out=False)),
        ("Computing", lambda: npi.replicate(ONE, m=200)),
        ("Computing", lambda: npi.select(npi.datasets.load("pbc", tests="time"), m=5, rank=3)),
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


def test_an_event_moves_the_bar():
    x, y = (
        npi.events.Future(name, data, m=20) for name, data in zip("XY", PANEL["t0"], strict=True)
    )
    token = current_progress.set(bar := Recorded())
    npi.events.bounds((x.order(5) < y.order(5)) & (y.order(12) < x.order(15)))
    current_progress.reset(token)
    steps = np.diff([0, *bar.shares["Computing"], 1])
    assert steps.min() >= -1e-12 and steps.max() < 0.1
