"""Nonparametric predictive inference for diagnostic tests, in exact arithmetic.

Unless you ask for the float path, every probability is a `fractions.Fraction`, and no float or
tolerance decides a count, a threshold or an indication.
"""

from importlib import import_module
from types import ModuleType

from npi_exact.analyses.accuracy.mathematics import accuracy
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.map.mathematics import verdict_map
from npi_exact.analyses.promise.mathematics import promise
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.analyses.select.mathematics import select
from npi_exact.analyses.totals.mathematics import totals
from npi_exact.assessment.performance import Performance
from npi_exact.assessment.verdicts import Verdict
from npi_exact.diagnosis.equations import indication
from npi_exact.errors import InputError
from npi_exact.hill.bernoulli import count_in
from npi_exact.hill.bounds import Bounds
from npi_exact.hill.future import (
    at_least,
    count_distribution,
    order_statistic,
    order_statistic_distribution,
    ordering_probability,
)
from npi_exact.hill.joint import joint_order_statistics
from npi_exact.hill.prediction import prediction_interval
from npi_exact.hill.regions import next_in, order_statistic_in
from npi_exact.simulation.batches import batch
from npi_exact.studies.building import from_counts, from_frequencies, study
from npi_exact.studies.study import Study
from npi_exact.tables.reader import read
from npi_exact.version import __version__

__all__ = [
    "Bounds",
    "Comparison",
    "InputError",
    "Performance",
    "Study",
    "Verdict",
    "__version__",
    "accuracy",
    "at_least",
    "batch",
    "compare",
    "count_distribution",
    "count_in",
    "from_counts",
    "from_frequencies",
    "indication",
    "joint_order_statistics",
    "next_in",
    "order_statistic",
    "order_statistic_distribution",
    "order_statistic_in",
    "ordering_probability",
    "prediction_interval",
    "promise",
    "read",
    "roc",
    "select",
    "study",
    "totals",
    "verdict_map",
]


def __getattr__(name: str) -> ModuleType:
    """Subpackages load on first use, as SymPy and Hypothesis are slow to import."""
    if name in ("datasets", "events", "floats", "symbolic", "verify"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
