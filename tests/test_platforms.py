"""Results do not depend on the width of NumPy's index type, or on Git's line endings."""

import hashlib
import shutil
import subprocess

import numpy as np
import pytest

import npi_exact as npi
from tests.oracles import ROOT


class Narrow(np.ndarray):
    """Sorted keys as a 32-bit platform searches them."""

    def searchsorted(self, *arguments):
        return np.asarray(self).searchsorted(*arguments).astype(np.int32)


def optima(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.normal(g, 1, rng.integers(100, 400)) for g in range(2 + seed % 2)]
    methods = "lower", "npi-youden", "youden"
    options = {"m": 10, "proportions": 0.5, "held_out": False}
    return [npi.compare({"A": groups}, thresholds=x, **options).results[0].correct for x in methods]


def areas():
    x = np.arange(70_000.0)
    (area,) = npi.roc({"A": [x, x + 9_000.5]}, held_out=False).results
    (volume,) = npi.roc({"A": [x, x + 9_000.5, x + 20_000.25]}, held_out=False).results
    notes = npi.accuracy({"A": [x + 9_000.5, x]}, held_out=False).notes
    return area.bounds, area.youden, area.curves.lower.points[:9], volume.volumes, notes


def test_a_32_bit_index_type_changes_nothing(monkeypatch):
    expected = list(map(optima, range(60))), areas()
    sort = np.sort
    monkeypatch.setattr(np, "sort", lambda *x, **options: sort(*x, **options).view(Narrow))
    for name in ("flatnonzero", "bincount", "argsort"):
        wide = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *x, f=wide, **own: f(*x, **own).astype(np.int32))
    assert (list(map(optima, range(60))), areas()) == expected


@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs a clone")
def test_a_checkout_with_crlf_has_the_same_bundled_data(tmp_path):
    name = "npi_exact/data/bundled/dystrophy.csv"
    command = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/", name]
    subprocess.run(command, cwd=ROOT, check=True)
    digest = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
    assert digest == npi.datasets.load("dystrophy").source["sha256"]
