"""A large new study's rank sum, from a sample of the orderings."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import norm

import npi_exact as npi
from npi_exact.core import rejections
from npi_exact.stats import sampled_orderings


def normal(n, shift, decimals=6):
    return [np.random.default_rng(g).normal(g * shift, size=n).round(decimals) for g in (0, 1)]


@pytest.mark.parametrize(
    ("data", "m"),
    [
        (normal(20, 0.7), (20, 20)),
        (normal(30, 0.8, decimals=0), (25, 8)),
        ([[0] * 9 + [1] * 3, [0] * 2 + [1] * 5], (12, 30)),
        ([[1], [2]], (6, 6)),
    ],
)
def test_a_sample_agrees_with_the_count_of_all_orderings(data, m):
    (exact,), (sampled,) = (
        npi.replicate({"A": data}, m_per_group=m, resample=size).results for size in (None, 50_000)
    )
    assert (exact.simulated, sampled.simulated, sampled.critical) == (False, True, exact.critical)
    for p, estimate in zip(exact.bounds, sampled.bounds, strict=True):
        assert abs(float(estimate) - p) <= 4 * float(p * (1 - p) / 50_000) ** 0.5


def test_a_large_study_agrees_with_the_normal_limit():
    """The new AUC varies about this one by twice its own variance: once for each study."""
    x, y = normal(1500, 0.12)
    (row,) = npi.replicate({"A": [x, y]}).results
    auc, variance = np.mean(x[:, None] < y), 3001 / (12 * 1500**2)
    power = norm.cdf((auc - 0.5 - 1.96 * variance**0.5) / (2 * variance) ** 0.5)
    assert row.simulated and float(row.bounds.lower) - 0.02 < power < float(row.bounds.upper) + 0.02


@pytest.mark.parametrize("level", ["0.001", "0.025", "0.2"])
def test_the_approximate_critical_value(level, monkeypatch):
    monkeypatch.setattr(sampled_orderings, "_EXACT_STEPS", 0)
    for m, tolerance in ((60, 60), 1), ((12, 1000), 6):
        exact = rejections.rank_sum_critical_value(m, Fraction(level))
        assert abs(sampled_orderings.critical_value(m, Fraction(level)) - exact) <= tolerance


def test_the_approximate_critical_value_is_right_on_average(monkeypatch):
    monkeypatch.setattr(sampled_orderings, "_EXACT_STEPS", 0)
    errors = [
        sampled_orderings.critical_value(m, level) - rejections.rank_sum_critical_value(m, level)
        for m in ((40, 40), (45, 50), (60, 60))
        for level in map(Fraction, ("0.01", "0.025", "0.05", "0.1"))
    ]
    assert abs(np.mean(errors)) < 0.25


def test_simulated_bounds_are_labelled_seeded_and_short():
    def run(**options):
        return npi.replicate({"A": normal(120, 0.4), "B": normal(120, 3)}, **options)

    result = run()
    assert result.to_dict() == run(seed=1, resample=20_000).to_dict() != run(seed=2).to_dict()
    for format in ("table", "markdown", "html", "latex", "csv", "json"):
        assert "simulated" in result.render(format).lower()
    assert "simulated bounds are >0.99 and >0.99" in " ".join(str(result).split())
    assert result.to_dict()["results"][0]["bounds"]["lower"]["exact"] is None
    assert result.to_dict()["bootstrap"] == {"resamples": 20_000, "seed": 1}
    assert result.to_frame().simulated.all()
    assert any(
        "simulated" in text.get_text()
        for text in result.plot().findobj(lambda a: hasattr(a, "get_text"))
    )


def test_the_exact_function_names_an_m_that_would_do():
    with pytest.raises(npi.InputError, match=r"m of at most (\d+), or sample") as refusal:
        npi.reproducibility.rank_sum(*normal(300, 0.2))
    largest = int(str(refusal.value).split("at most ")[1].split(",")[0])
    fits = [npi.limits.can_count_rank_sums([((300, 300), (m, m))]) for m in (largest, largest + 1)]
    assert fits == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 3}, "no effect, as every ordering is counted"),
        ({"resample": 10}, "at least 100"),
        ({"m": 10**6}, "at most 1,000,000 people"),
        ({"m": "1..5000"}, "take fewer values of m"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.replicate({"A": normal(10, 1)}, **options)
