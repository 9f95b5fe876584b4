"""The public functions and types. `npi_exact` gives each of them on first use."""

from npi_exact.analyses.accuracy.mathematics import accuracy
from npi_exact.analyses.batch import batch
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.map.mathematics import verdict_map
from npi_exact.analyses.performance import Performance, Verdict
from npi_exact.analyses.promise.mathematics import promise
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.analyses.select.mathematics import select
from npi_exact.analyses.totals.mathematics import totals
from npi_exact.core.bounds import Bounds
from npi_exact.core.equations import indication
from npi_exact.core.future import (
    at_least,
    count_distribution,
    count_in,
    order_statistic,
    order_statistic_distribution,
    ordering_probability,
)
from npi_exact.core.order_statistics import joint_order_statistics, prediction_interval
from npi_exact.core.regions import next_in, order_statistic_in
from npi_exact.data.building import from_counts, from_frequencies, study
from npi_exact.data.reader import read
from npi_exact.data.study import Study
from npi_exact.errors import InputError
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
