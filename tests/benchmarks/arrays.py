"""The plain functions on a long array, and `roc` where a great many thresholds tie."""

from functools import partial

import numpy as np

import npi_exact as npi
from npi_exact.events import Future
from tests.benchmarks.measuring import MEANS, normal, within


def arrays():
    (x,) = normal(10**6, [0])
    for name, call in {
        "next_in": lambda: npi.next_in("(0, 1]", data=x),
        "order_statistic_in": lambda: npi.order_statistic_in(3, "(0, 1]", data=x, m=5),
        "prediction_interval": lambda: npi.prediction_interval(3, data=x, m=5),
        "Future": lambda: Future("X", x, m=5),
    }.items():
        yield within(f"`{name}`, n = 10^6, against `numpy.sort`", call, partial(np.sort, x), 5)
    even = [np.arange(10.0**4) + shift for shift in (0, 3000, 6000)]
    for held_out, case in (True, "with"), (False, "without"):
        yield within(
            f"`roc` {case} held-out bounds, three evenly spaced groups of 10^4, against normal",
            partial(_report, even, held_out),
            partial(_report, normal(10**4, MEANS[3]), held_out),
            most=10,
            rounds=2,
        )


def _report(groups, held_out):
    return str(npi.roc({"test": groups}, held_out=held_out))
