import numpy as np
import pytest
from matplotlib import pyplot

import npi_exact as npi

DYSTROPHY = npi.datasets.load("dystrophy", tests="CK,LD")


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_an_uneven_sweep_is_spaced_evenly():
    result = npi.compare(DYSTROPHY, m=[1000, 1, 5], proportions=(0.5, 0.7), held_out=False)
    ax = result.plot()
    lower = [float(result.performance("CK", m).lower) for m in (1, 5, 1000)]
    assert ax.lines[0].get_ydata().tolist() == lower
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["1", "5", "1000"]
    assert ax.get_xticks().tolist() == [0, 1, 2]
    assert ax.lines[0].get_xdata().tolist() == [0, 1, 2]


@pytest.mark.parametrize("decreasing", [(), "A"])
def test_the_curve_peaks_at_the_marked_optimum(decreasing):
    groups = [
        np.random.default_rng(mean).normal(mean, 1, 3000) * (-1 if decreasing else 1)
        for mean in (0, 1)
    ]
    result = npi.compare({"A": groups}, m=[5, 9], proportions=0.6, decreasing=decreasing)
    best = result.performance("A", 5)
    lower, _, mark = result.plot_thresholds(m=5).lines
    peak = np.argmax(lower.get_ydata())
    assert lower.get_ydata()[peak] == pytest.approx(float(best.lower), rel=1e-9)
    low, high = sorted(lower.get_xdata()[peak : peak + 2])
    assert low < mark.get_xdata()[0] < high


def test_thresholds_on_the_users_axes():
    _, axes = pyplot.subplots(1, 2)
    npi.compare(DYSTROPHY, m=3, proportions=0.5).plot_thresholds(axes)
    assert [ax.get_title() for ax in axes] == ["CK, m = 3", "LD, m = 3"]


def test_the_heat_map_peaks_at_the_optimum():
    result = npi.compare(npi.datasets.load("pbc"), m=10, proportions=0.4)
    for ax, best in zip(result.plot_thresholds(), result.results, strict=True):
        assert ax.collections[0].get_array().max() == pytest.approx(float(best.lower), rel=1e-9)
        assert ax.lines[0].get_xydata().tolist() == [
            [float(t.value.number) for t in best.thresholds]
        ]


def test_the_map_has_alpha_across():
    counts = npi.from_counts({"A": ["9/9", "6/9"], "B": ["6/9", "9/9"]})
    ax = npi.verdict_map(counts, m=2).plot()
    marks = {line.get_marker(): line.get_xydata().tolist() for line in ax.lines}
    assert (marks["o"], marks["s"]) == ([[0.75, 0.25]], [[0.25, 0.75]])
    assert "not corrected" in ax.texts[-1].get_text()


def test_names_stay_text_and_a_lower_probability_of_zero_draws():
    names = [r"$\nothing$", "_hidden"]
    study = npi.study({name: [[5, 5], [5, 5]] for name in names}, groups=[r"$\a$", r"$\b$"])
    compared = npi.compare(study, m=[1, 2], proportions=1)
    promised = npi.promise(study, m=[1, 2], probability=0.5)
    for ax in (compared.plot(verdicts=True), promised.plot(pyplot.subplots()[1])):
        ax.figure.canvas.draw()
        assert {text.get_text() for text in ax.texts} >= set(names)
    for ax, first in (
        (npi.compare(study, m=1, proportions=1).plot(verdicts=True), names[0]),
        (npi.totals(study, m=1).plot(), " more than ".join(names)),
    ):
        ax.figure.canvas.draw()
        assert ax.get_yticklabels()[0].get_text() == first
    assert legend(npi.verdict_map(study, m=1).plot()) == ["no indication"]
    axes = compared.plot_thresholds()
    assert len(legend(axes[0])) == 1 and axes[0].get_title().startswith(names[0])
