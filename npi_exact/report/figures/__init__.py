"""Figures. Shape, weight or lightness carries every distinction, so none rests on colour alone."""

from typing import Any

from npi_exact.diagnostic.comparison import Comparison
from npi_exact.diagnostic.promise import Promises
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.roc import Roc
from npi_exact.diagnostic.totals import Totals
from npi_exact.diagnostic.verdict_map import VerdictMap
from npi_exact.report.figures.maps import plot_map
from npi_exact.report.figures.roc import plot_roc
from npi_exact.report.figures.sweeps import plot_comparison, plot_promises, plot_totals
from npi_exact.report.figures.thresholds import plot_thresholds

__all__ = ["plot", "plot_thresholds"]

_PLOTS: dict[type, Any] = {
    Comparison: plot_comparison,
    Totals: plot_totals,
    Promises: plot_promises,
    Roc: plot_roc,
    VerdictMap: plot_map,
}


def plot(result: Result, ax: Any) -> Any:
    return _PLOTS[type(result)](result, ax)
