"""`roc` against scikit-learn, and `accuracy` against what a user would write with SciPy."""

import numpy as np
from scipy.stats import betabinom
from sklearn.metrics import roc_auc_score, roc_curve

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, faster, normal


def roc():
    yield _roc_race("`roc`, n = 1,000", normal(1_000, MEANS[2]), _roc, least=2)
    x, y = normal(10**6, MEANS[2])
    yield _roc_race("`roc`, n = 10^6", (x, y), _roc, least=5)
    for case, groups in {
        "normal": (x, y),
        "a useless marker": normal(10**6, (0, 0)),
        "the groups reversed": (y, x),
        "five decimals": (x.round(5), y.round(5)),
        "five grades": (x.round().clip(-1, 3), y.round().clip(-1, 3)),
    }.items():
        yield _roc_race(
            f"Its report with a partial AUC, n = 10^6, {case}", groups, _report, least=5
        )


def _roc(data):
    return npi.roc(data, held_out=False)


def _report(data):
    return str(npi.roc(data, fpr=0.25, held_out=False))


def _labelled(groups):
    return np.repeat([0, 1], list(map(len, groups))), np.concatenate(groups)


def _roc_race(case, groups, ours, least):
    labelled = _labelled(groups)
    return faster(case, lambda: ours({"test": groups}), lambda: roc_auc_score(*labelled), least, 3)


def two_by_two():
    for n in (1_000, 10**6):
        yield _accuracy_race(n)


def _accuracy_race(n, m=10, v=7):
    x, y = normal(n, MEANS[2])
    labelled = _labelled((x, y))

    def with_floats():
        fpr, tpr, _ = roc_curve(*labelled)
        best = len(fpr) - 1 - np.argmax((tpr - fpr).round(12)[::-1])  # The lowest of equal optima.
        fp, tp = round(fpr[best] * n), round(tpr[best] * n)
        s, failures = np.array([[tp, n - fp, tp, n - fp], [n - tp, fp, fp, n - tp]])
        return betabinom.sf(v - 1, m, [s, s + 1], [failures + 1, failures])

    def ours():
        return npi.accuracy({"test": [x, y]}, m=m, proportions=v / m, held_out=False)

    assert np.allclose(with_floats().T, [(float(r.lower), float(r.upper)) for r in ours().results])
    return faster(f"`accuracy` without held-out bounds, n = {n:,}", ours, with_floats, 2, rounds=3)
