"""The public functions and types. `npi_exact` gives each of them on first use."""

from typing import TYPE_CHECKING

from npi_exact.analyses.accuracy.mathematics import (
    AccuracyRanking,
    BinaryAccuracy,
    QuantityLead,
    accuracy,
)
from npi_exact.analyses.accuracy.tables import Prediction, Share, TwoByTwo
from npi_exact.analyses.batch import Batch, batch
from npi_exact.analyses.combining import combine
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.compare.resampling import Resampling, Spread, VerdictCounts
from npi_exact.analyses.map.mathematics import VerdictMap, verdict_map
from npi_exact.analyses.pipeline.chance import AgainstChance
from npi_exact.analyses.pipeline.classification import Classification, HeldOutCounts, TiedThresholds
from npi_exact.analyses.pipeline.performance import HeldOut, Optimum, Performance
from npi_exact.analyses.pipeline.ranking import CombinationLead, Ranking
from npi_exact.analyses.pipeline.rows import Resamples
from npi_exact.analyses.pipeline.verdicts import Conclusion, Verdict
from npi_exact.analyses.promise.mathematics import Promise, PromiseRanking, Promises, promise
from npi_exact.analyses.replicate.mathematics import Replication, Replications, replicate
from npi_exact.analyses.roc.areas import Area, AucBounds
from npi_exact.analyses.roc.curves import Curve, Curves, Volumes
from npi_exact.analyses.roc.mathematics import (
    AucComparison,
    AucVerdict,
    Roc,
    roc,
)
from npi_exact.analyses.roc.youden import HeldOutYouden, Peak, Youden
from npi_exact.analyses.select.mathematics import Selection, Selections, select
from npi_exact.analyses.survival.mathematics import Survival, SurvivalBounds, survival
from npi_exact.analyses.totals.mathematics import HeldOutLead, Lead, Totals, totals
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
from npi_exact.core.order_statistics import (
    PredictionInterval,
    joint_order_statistics,
    prediction_interval,
)
from npi_exact.core.regions import next_in, order_statistic_in
from npi_exact.data.building import from_counts, from_frequencies, study
from npi_exact.data.combinations import Combination
from npi_exact.data.reader import read
from npi_exact.data.readings import Reading
from npi_exact.data.study import Study
from npi_exact.errors import InputError
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.thresholds.gaps import Threshold
from npi_exact.thresholds.methods import ThresholdMethod
from npi_exact.version import __version__

if TYPE_CHECKING:
    from npi_exact.floats.estimates import Estimate
else:
    # Only `Estimate` needs mpmath, which is slow to import.
    def __getattr__(name: str) -> object:
        if name != "Estimate":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from npi_exact.floats.estimates import Estimate

        return Estimate


__all__ = [
    "AccuracyRanking", "AgainstChance", "Area", "AucBounds", "AucComparison", "AucVerdict", "Batch",
    "BinaryAccuracy", "Bounds", "Classification", "Combination", "CombinationLead", "Comparison",
    "Conclusion", "ConfidenceInterval", "Curve", "Curves", "Estimate", "HeldOut", "HeldOutCounts",
    "HeldOutLead", "HeldOutYouden", "InputError", "Lead", "Optimum", "Peak", "Performance",
    "Prediction", "PredictionInterval", "Promise", "PromiseRanking", "Promises", "QuantityLead",
    "Ranking", "Reading", "Replication", "Replications", "Resamples", "Resampling", "Roc",
    "Selection", "Selections", "Share", "Spread", "Study", "Survival", "SurvivalBounds",
    "Threshold", "ThresholdMethod", "TiedThresholds", "Totals", "TwoByTwo", "Verdict",
    "VerdictCounts", "VerdictMap", "Volumes",
    "Youden", "__version__", "accuracy", "at_least", "batch", "combine", "compare",
    "count_distribution", "count_in", "from_counts", "from_frequencies", "indication",
    "joint_order_statistics", "next_in", "order_statistic", "order_statistic_distribution",
    "order_statistic_in", "ordering_probability", "prediction_interval", "promise", "read",
    "replicate", "roc", "select", "study", "survival", "totals", "verdict_map",
]  # fmt: skip
